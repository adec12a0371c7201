use crate::support::{Db, assert_refused, assert_same, params};

pub const NEWEST: &str = r#"// A table for tests.
const DatabaseEntry XdotDouble = {
  "Xdot", Precision::kDouble, {"WGS1", "WGS2"}, {
    { // NVIDIA GPUs
      kDeviceTypeGPU, "NVIDIA", {
        { "default", {
          { Name{"GeForce Test      "}, Params{ 512, 32, 0, 0 } },
          // { Name{"GeForce Retired"}, Params{ 1, 1, 0, 0 } },
          { kDeviceNameDefault        , Params{ 256, 64, 0, 0 } },
        } },
      }
    },
    { // Default
      kDeviceTypeAll, "default", {
        { "default", { { kDeviceNameDefault, Params{ 64, 128, 0, 0 } }, } },
      }
    },
  }
};
"#;

const MIDDLE: &str = r#"const Database::DatabaseEntry XdotDouble = {
  "Xdot", Precision::kDouble, {"WGS1", "WGS2"}, {
    { kDeviceTypeGPU, "NVIDIA", { { "GeForce Test", { 8*8*8, 32 } }, { "default", { 256, 64 } }, } },
    { kDeviceTypeAll, "default", { { "default", { 64, 128 } } } },
  }
};"#;

const OLDEST: &str = r#"const Database::DatabaseEntry Database::XdotDouble = {
  "Xdot", Precision::kDouble, {
    { kDeviceTypeGPU, kDeviceVendorNVIDIA, {
        { "GeForce Test", { {"WGS2",32}, {"WGS1",512} } },
        { kDefaultDevice, { {"WGS1",256}, {"WGS2",64} } }, } },
    { /* Intel */ kDeviceTypeGPU, kDeviceVendorIntel, { } },
    { kDeviceTypeAll, kDeviceVendorAll, { { kDefaultDevice, { {"WGS1",64}, {"WGS2",128} } } } },
  }
};"#;

const F64: [&str; 2] = ["--precision", "f64"];

#[test]
fn rows_and_fallbacks_are_kept() {
    let db = Db::with("xdot.hpp", NEWEST, &[]);
    assert_eq!(
        db.winner("xdot", "GeForce Test", &F64),
        params("WGS1=512 WGS2=32")
    );
    assert_eq!(
        db.lookup("xdot", "GeForce Retired", &F64)["params"],
        params("WGS1=256 WGS2=64")
    );
    assert_eq!(
        db.lookup("xdot", "Other", &F64)["params"],
        params("WGS1=64 WGS2=128")
    );
}

#[test]
fn every_layout_and_any_white_space_give_the_same() {
    let lines: Vec<&str> = NEWEST
        .lines()
        .filter(|line| !line.contains("Retired"))
        .collect();
    let spread = lines.join("\n").replace(", ", "\n\t,\n");
    for text in [MIDDLE, OLDEST, &lines.join(" "), &spread] {
        assert_same("xdot.hpp", NEWEST, text, &[]);
    }
}

#[test]
fn an_architecture_keeps_its_fallback() {
    let db = Db::with(
        "xdot.hpp",
        NEWEST.replacen("{ \"default\", {", "{ \"SM6.1\", {", 1),
        &[],
    );
    let answer = db.lookup(
        "xdot",
        "GeForce New",
        &["--precision", "f64", "--architecture", "6.1"],
    );
    assert_eq!(answer["level"], "architecture");
    assert_eq!(answer["params"], params("WGS1=256 WGS2=64"));
}

#[test]
fn an_old_table_may_have_todays_parameters_in_some_rows_only() {
    let db = Db::with(
        "xdot.h",
        OLDEST.replace("{\"WGS2\",32}", "{\"VW\",2}, {\"WGS2\",32}"),
        &[],
    );
    assert_eq!(
        db.winner("xdot", "GeForce Test", &F64),
        params("VW=2 WGS1=512 WGS2=32")
    );
}

#[test]
fn a_family_is_named_as_its_folder_and_its_other_files_add_nothing() {
    let db = Db::new();
    db.0.write("in/a.hpp", "extern const DatabaseEntry XgemvFastRotDouble;");
    db.0.write(
        "in/a.cpp",
        "#include \"database/kernels/xgemv_fast_rot/a.hpp\"",
    );
    db.0.write("in/a_64.hpp", NEWEST.replace("Xdot", "XgemvFastRot"));
    db.import_path("in/a_64.hpp", &["in/a.hpp", "in/a.cpp"]);
    assert_eq!(
        db.winner("xgemv_fast_rot", "GeForce Test", &F64)["WGS1"],
        512
    );
}

#[test]
fn diffs_and_broken_tables_are_refused() {
    let diff = format!("--- a/xdot.hpp\n+++ b/xdot.hpp\n@@ -0,0 +1,19 @@\n{NEWEST}");
    assert_refused("a.txt", diff, &[], &["diff", "src/database/kernels"]);
    assert_refused("a.hpp", &NEWEST[..230], &[], &["line 7", "cut off"]);
    assert_refused(
        "a.hpp",
        NEWEST.replace("32, 0", "32, 7"),
        &[],
        &["line 7", "then zeros"],
    );
    assert_refused(
        "a.hpp",
        NEWEST.replace("512, 32, 0, 0", "512"),
        &[],
        &["line 7", "each parameter"],
    );
    assert_refused(
        "a.hpp",
        NEWEST.replace("Params{", &"{".repeat(100_000)),
        &[],
        &["line 7", "braces"],
    );
}
