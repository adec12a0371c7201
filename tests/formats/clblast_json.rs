use crate::support::{Db, assert_refused, assert_same, params};

pub const TUNER: &str = r#"{
  "kernel_family": "xger",
  "precision": "32",
  "best_kernel": "Xger",
  "best_parameters": {"WGS1": 8},
  "arg_m": "1024",
  "arg_alpha": "2.00",
  "clblast_device_type": "GPU",
  "clblast_device_vendor": "AMD",
  "clblast_device_architecture": "Fiji",
  "clblast_device_name": "Radeon Test",
  "device": "Fiji",
  "results": [
    {"kernel": "Xger", "time": 0.500, "parameters": {"PRECISION": 32,"WGS1": 8,"WGS2": 1,"WPT": 1}},
    {"kernel": "Xger", "time": 0.250, "parameters": {"WPT": 2,"WGS2": 4,"WGS1": 16,"PRECISION": 32}},
    {"kernel": "Xger", "time": -1.000, "parameters": {"PRECISION": 32,"WGS1": 4,"WGS2": 1,"WPT": 1}}
  ]
}
"#;

const WINNER: &str = "WGS1=16 WGS2=4 WPT=2";

fn winner(db: &Db, device: &str) -> serde_json::Value {
    db.winner("xger", device, &["--precision", "f32"])
}

#[test]
fn the_fastest_result_wins_and_no_failure_does() {
    for failure in [
        "-1.000",
        "0.000",
        "3.4e38",
        "inf",
        "-nan",
        "-nan(ind)",
        "1.#INF",
    ] {
        let db = Db::with("a.json", TUNER.replace("-1.000", failure), &[]);
        assert_eq!(winner(&db, "Radeon Test"), params(WINNER), "{failure}");
    }
}

#[test]
fn results_that_are_all_spelled_alike_give_the_same() {
    let clean = TUNER.replace("-1.000", "0.000");
    let shuffled = r#""WPT": 2,"WGS2": 4,"WGS1": 16,"PRECISION": 32"#;
    let alike = clean.replace(shuffled, r#""PRECISION": 32,"WGS1": 16,"WGS2": 4,"WPT": 2"#);
    assert_same("a.json", &clean, &alike, &[]);
    let contradiction = alike.replace("32,\"WGS1\": 4", "64,\"WGS1\": 4");
    assert_refused("a.json", contradiction, &[], &["line 16", "contradicts"]);
    assert_refused(
        "a.json",
        alike.trim_end().trim_end_matches('}'),
        &[],
        &["cut off"],
    );
}

#[test]
fn a_file_from_cltune_has_only_the_raw_device() {
    let lines = TUNER
        .lines()
        .filter(|line| !line.contains("clblast_") && !line.contains("best_"));
    let db = Db::with("a.json", lines.collect::<Vec<_>>().join("\n"), &[]);
    assert_eq!(winner(&db, "Fiji"), params(WINNER));
}

#[test]
fn a_drivers_string_need_not_be_escaped() {
    assert_same(
        "a.json",
        TUNER,
        TUNER.replace("Radeon Test", "Radeon Test\0"),
        &[],
    );
    let escaped = TUNER.replace("Radeon Test", r#"Radeon \"X\" \\ Y"#);
    assert_same(
        "a.json",
        &escaped,
        TUNER.replace("Radeon Test", r#"Radeon "X" \ Y"#),
        &[],
    );
}

#[test]
fn broken_files_are_refused_with_their_line() {
    let contradiction = TUNER.replace("\"PRECISION\": 32}", "\"PRECISION\": 64}");
    assert_refused("a.json", contradiction, &[], &["line 15", "contradicts"]);
    assert_refused(
        "a.json",
        &TUNER[..TUNER.len() - 30],
        &[],
        &["line 16", "cut off"],
    );
    assert_refused("a.json", &TUNER[..60], &[], &["line 4", "cut off"]);
    assert_refused(
        "a.json",
        TUNER.replace("\"WPT\": 2", "\"WPT\": 2.5"),
        &[],
        &["line 15", "2.5"],
    );
}

fn database(results: &str) -> String {
    format!(
        r#"{{"sections": [{{{results}, "arg_alpha": "2.000000", "arg_m": "1024", "device": "Fiji",
        "clblast_device_architecture": "Fiji", "clblast_device_name": "Radeon Test",
        "clblast_device_type": "GPU", "clblast_device_vendor": "AMD",
        "kernel": "Xger", "kernel_family": "xger", "precision": "32"}}]}}"#
    )
}

#[test]
fn both_layouts_of_the_database_give_the_tuners_own_run() {
    let pairs = r#""results": [["8,1,1", 0.5], ["16,4,2", 0.25], ["4,1,1", -1.0]],
        "parameter_names": ["WGS1", "WGS2", "WPT"]"#;
    let objects = r#""results": [{"time": 0.5, "parameters": {"WGS1": 8, "WGS2": 1, "WPT": 1}},
        {"time": 0.25, "parameters": {"WGS1": 16, "WGS2": 4, "WPT": 2}},
        {"time": 3.4e38, "parameters": {"WGS1": 4, "WGS2": 1, "WPT": 1}}]"#;
    assert_same("a.json", TUNER, database(pairs), &[]);
    assert_same("a.json", TUNER, database(objects), &[]);
    let short = database(&pairs.replace("16,4,2", "16,4"));
    assert_refused("a.json", short, &[], &["16,4", "parameter_names"]);
}
