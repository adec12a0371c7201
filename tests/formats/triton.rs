use crate::support::{Db, assert_refused, assert_same, params};

pub const NAME: &str = "mm.autotune.json";
pub const FLAGS: [&str; 4] = ["--device", "NVIDIA Card", "--axes", "m"];
pub const FILE: &str = r#"{"key": [64, true, "torch.float16", "torch.int32", "torch.float16"], "configs_timings": [
[{"kwargs": {"B": 8}, "num_warps": 2, "maxnreg": null, "pre_hook": null}, [Infinity, Infinity, Infinity]],
[{"kwargs": {"B": 16}, "num_warps": 4, "maxnreg": null, "pre_hook": null}, [0.5, 0.1, 0.6]],
[{"kwargs": {"B": 32}, "num_warps": 8, "maxnreg": null, "pre_hook": null}, [0.4, 0.3, 0.9]]]}"#;

#[test]
fn the_lowest_median_wins_under_its_own_key() {
    let db = Db::with(NAME, FILE, &FLAGS);
    db.import(
        NAME,
        FILE.replace("true", "false").replace("0.5,", "0.2,"),
        &FLAGS,
    );
    let under = |key| {
        db.winner(
            "mm",
            "NVIDIA Card",
            &["--precision", "f16", "--size", "m=64", "--key", key],
        )
    };
    assert_eq!(under("key0=true"), params("B=32 num_warps=8"));
    assert_eq!(under("key0=false"), params("B=16 num_warps=4"));
}

#[test]
fn a_key_written_as_strings_is_the_same_key() {
    assert_same(
        NAME,
        FILE,
        FILE.replace("64, true", r#""64", "True""#),
        &FLAGS,
    );
}

#[test]
fn mixed_tensor_types_are_all_in_the_precision() {
    let db = Db::with(NAME, FILE.replace("int32", "float32"), &FLAGS);
    assert!(db.records("runs.csv")[0].contains(",f16_f32_f16,"));
}

#[test]
fn it_asks_for_what_the_file_lacks() {
    assert_refused(NAME, FILE, &[], &["--device"]);
    assert_refused("renamed.json", FILE, &FLAGS, &["--kernel"]);
}
