//! Kernel Tuner, T4, KTT and Kernel Launcher.

use serde_json::json;

use crate::support::{Db, assert_refused, params};

pub const CACHE: &str = r#"{"device_name": "Card", "kernel_name": "blur", "problem_size": [64, 32],
"tune_params_keys": ["block", "acc", "scale", "PRECISION"], "tune_params": {"block": [1, 2]},
"cache": {
"1,a,1.0,32": {"block": 1, "acc": "a", "scale": 1.0, "PRECISION": 32, "time": 1e20},
"2,a,1.0,32": {"block": 2, "acc": "a", "scale": 1.0, "PRECISION": 32, "time": "RuntimeFailedConfig"},
"3,a,1.0,32": {"block": 3, "acc": "a", "scale": 1.0, "PRECISION": 32, "time": 0.1, "__error__": "X"},
"4,a,1.0,32": {"block": 4, "acc": "a", "scale": 1.0, "PRECISION": 32, "time": NaN},
"5,a,1.0,64": {"time": 0.2},
"6,b,2.0,32": {"block": 6, "acc": "b", "scale": 2.0, "PRECISION": 32, "time": 0.7, "extra": {"a": {}}},
"7,b,2.0,32": {"block": 7, "acc": "b", "scale": 2.0, "PRECISION": 32, "time": 0.5, "extra": {}}
}}
"#;

fn blur(db: &Db, precision: &str) -> serde_json::Value {
    db.winner("blur", "Card", &["--precision", precision])
}

#[test]
fn a_cache_gives_typed_winners_by_precision() {
    let db = Db::with("a.json", CACHE, &[]);
    assert_eq!(
        blur(&db, "f32"),
        json!({"block": 7, "acc": "b", "scale": 2.0})
    );
    assert_eq!(blur(&db, "f64")["block"], 5);
}

#[test]
fn a_cache_left_open_gives_its_whole_entries() {
    let open = CACHE.trim_end().strip_suffix("}}").unwrap().trim_end();
    let mid_entry = &CACHE[..CACHE.find("5, \"extra").unwrap()];
    for (text, block) in [(open, 7), (&format!("{open},"), 7), (mid_entry, 6)] {
        assert_eq!(blur(&Db::with("a.json", text, &[]), "f32")["block"], block);
    }
}

#[test]
fn a_fault_within_a_cache_is_not_taken_for_its_end() {
    assert_refused("a.json", CACHE.replace("\"6,b", "6,b"), &[], &["line 9"]);
}

#[test]
fn a_useless_device_name_asks_for_the_flag() {
    for name in ["", "x86_64"] {
        assert_refused("a.json", CACHE.replace("Card", name), &[], &["--device"]);
    }
}

pub const T4: &str = r#"{"metadata": {"timeunit": "miliseconds"}, "results": [
{"configuration": {"tile": 1}, "invalidity": "correctness", "correctness": 1,
 "measurements": [{"name": "time", "value": 0.01, "unit": ""}]},
{"configuration": {"tile": 2}, "invalidity": "compile", "measurements": [{"name": "time", "value": "X"}]},
{"configuration": {"tile": 3}, "invalidity": "correct", "measurements": [{"name": "time", "value": 2, "unit": ""}]},
{"configuration": {"tile": 4}, "invalidity": "correct",
 "measurements": [{"name": "energy", "value": 9000}, {"name": "TotalDuration", "value": 900, "unit": "Microseconds"}]}
]}"#;
pub const T4_FLAGS: [&str; 4] = ["--device", "Card", "--kernel", "blur"];

#[test]
fn t4_compares_times_across_units() {
    let db = Db::with("a.json", T4, &T4_FLAGS);
    assert_eq!(db.winner("blur", "Card", &[]), params("tile=4"));
    assert_refused("a.json", T4, &[], &["--device", "--kernel"]);
    assert_refused(
        "a.json",
        T4.replace("Microseconds", "cycles"),
        &T4_FLAGS,
        &["line 6", "cycles"],
    );
}

pub const KTT: &str = r#"{
"Metadata": {"ComputeApi": "Vulkan", "Device": "Card", "KttVersion": "2.1.0", "TimeUnit": "Nanoseconds"},
"Results": [
{"KernelName": "blur", "Status": "ComputationFailed", "TotalDuration": 0.0,
 "Configuration": [{"Name": "W", "Value": 1, "ValueType": "Double"}]},
{"KernelName": "blur", "Status": "ValidationFailed", "TotalDuration": 5.0,
 "Configuration": [{"Name": "W", "Value": 2, "ValueType": "Double"}]},
{"KernelName": "blur", "Status": "Ok", "TotalDuration": 2500.0,
 "Configuration": [{"Name": "W", "Value": 3, "ValueType": "Double"}]}
]}"#;

#[test]
fn ktt_failures_have_short_durations_and_never_win() {
    let db = Db::with("a.json", KTT, &[]);
    assert_eq!(db.winner("blur", "Card", &[]), params("W=3.0"));
    assert!(db.records("blur.csv")[2].ends_with(",0.0025,ok"));
    assert!(db.records("runs.csv")[0].to_lowercase().contains("vulkan"));
}

pub const WISDOM: &str = r#"{"version": "1.0", "tunable_parameters": ["x", "fast"], "key": "blur@double"}
# A comment.
{"config": [1, true], "problem_size": [100, 8], "time": 2.0, "environment": {"device_name": "Card"}}
{"config": [2, false], "problem_size": [100, 8], "time": 1.0, "environment": {"device_name": "Card"}}

{"config": [3, true], "problem_size": [9000, 8], "time": 50, "environment": {"device_name": "Card", "hostname": "node7"}}
"#;

#[test]
fn wisdom_has_a_winner_for_each_size_and_keeps_no_host() {
    let db = Db::with("a.wisdom", WISDOM, &["--axes", "n,k"]);
    let at = |size| db.winner("blur", "Card", &["--precision", "f64", "--size", size]);
    assert_eq!(at("n=120,k=8"), params("fast=false x=2"));
    assert_eq!(at("n=8000,k=8"), params("fast=true x=3"));
    assert!(db.files().values().all(|text| !text.contains("node7")));
    assert_refused(
        "a.wisdom",
        WISDOM.replace("[2, false]", "[2]"),
        &[],
        &["line 4"],
    );
}

#[test]
fn a_list_of_results_has_its_parameters_before_its_measurements() {
    let list = r#"[
{"tile": 1, "ms": 3, "time": 9.5, "times": [9, 10], "benchmark_time": 20, "my metric": 7, "timestamp": "2026-01-02"},
{"tile": 2, "ms": 3, "time": 4.25, "times": [4, 4.5], "benchmark_time": 9, "my metric": 8, "timestamp": "2026-01-02"},
{"tile": 3, "ms": 3, "my metric": "InvalidConfig", "benchmark_time": 0},
{"tile": 4, "ms": 3, "time": 0.1, "__error__": "RuntimeFailedConfig"},
{"tile": 5, "ms": 3, "time": 1e20}]"#;
    let sorted =
        r#"[{"GFLOP/s": 1.5, "tile": 1, "time": 9.5}, {"GFLOP/s": 3.5, "tile": 2, "time": 4.25}]"#;
    for (text, winner) in [(list, "ms=3 tile=2"), (sorted, "tile=2")] {
        let db = Db::with("a.json", text, &T4_FLAGS);
        assert_eq!(db.winner("blur", "Card", &[]), params(winner));
    }
    assert_refused("a.json", list, &[], &["--device", "--kernel"]);
}

#[test]
fn the_numbers_of_a_problem_size_count_beside_its_expressions() {
    let db = Db::new();
    for (size, time) in [("512", "0.7"), ("65536", "0.3")] {
        let cache = CACHE.replace("[64, 32]", &format!("[{size}, \"tiles\"]"));
        db.import("a.json", cache.replace("0.7", time), &["--axes", "x"]);
    }
    let at =
        |size| db.winner("blur", "Card", &["--precision", "f32", "--size", size])["block"].clone();
    assert_eq!([at("x=512"), at("x=65536")], [7, 6]);
}

#[test]
fn an_old_failure_stands_under_the_objective() {
    for failure in [r#""InvalidConfig""#, "-1e20"] {
        let failed = HEAT.replace(
            r#""time": 0.6, "GFLOP/s": 1800"#,
            &format!(r#""GFLOP/s": {failure}"#),
        );
        assert_eq!(
            Db::with("a.json", failed, &[]).winner("heat", "Card", &[]),
            params("steps=2")
        );
    }
    let lacking = HEAT.replace(r#", "GFLOP/s": 1800"#, "");
    assert_refused("a.json", lacking, &[], &["line 4", "--column time=time_ms"]);
}

/// A launch with more steps does more work, so the shortest time is not the best.
const HEAT: &str = r#"{"device_name": "Card", "kernel_name": "heat", "tune_params_keys": ["steps"], "objective": "GFLOP/s", "cache": {
"1": {"steps": 1, "time": 0.3, "GFLOP/s": 900},
"2": {"steps": 2, "time": 0.4, "GFLOP/s": 1350},
"4": {"steps": 4, "time": 0.6, "GFLOP/s": 1800}}}"#;

#[test]
fn results_are_ranked_by_the_tuners_objective() {
    let winner = |db: Db| db.winner("heat", "Card", &[])["steps"].clone();
    assert_eq!(winner(Db::with("a.json", HEAT, &[])), 4);
    assert_eq!(
        winner(Db::with("a.json", HEAT, &["--column", "time=time_ms"])),
        1
    );
    assert_eq!(
        winner(Db::with(
            "a.json",
            HEAT.replace("GFLOP/s", "energy").replace("900", "1900"),
            &[]
        )),
        2
    );
    // The file does not say in which direction another objective goes.
    let own = HEAT.replace("GFLOP/s", "merit");
    assert_eq!(Db::advised("a.json", &own, &[]).1, "--column merit=cost");
    let db = Db::with("a.json", &own, &["--column", "merit=rate"]);
    db.import("b.json", own.replace("Card", "Other"), &[]);
    assert_eq!(db.winner("heat", "Other", &[]), params("steps=4"));

    let entry = |tile, time, rate| {
        format!(
            r#"{{"configuration": {{"tile": {tile}}}, "invalidity": "correct", "objectives": ["GB/s"],
        "measurements": [{{"name": "time", "value": {time}}}, {{"name": "GB/s", "value": {rate}}}]}}"#
        )
    };
    let t4 = format!(
        r#"{{"results": [{}, {}]}}"#,
        entry(1, 1, 10),
        entry(2, 2, 30)
    );
    assert_eq!(
        Db::with("a.json", t4, &T4_FLAGS).winner("blur", "Card", &[]),
        params("tile=2")
    );
}

#[test]
fn ktt_names_the_device_in_its_t4_files() {
    let file = T4.replace(
        r#"{"timeunit""#,
        r#"{"device": "Card", "compute_api": "CUDA", "timeunit""#,
    );
    let db = Db::with("a.json", file, &["--kernel", "blur"]);
    assert_eq!(db.winner("blur", "Card", &[]), params("tile=4"));
    assert!(db.records("runs.csv")[0].contains("CUDA"));
}

#[test]
fn superseded_wisdom_is_left_out() {
    let db = Db::new();
    db.0.write("in/a.wisdom", WISDOM);
    db.0.write(
        "in/a.wisdom.backup",
        WISDOM
            .replace("[1, true]", "[9, true]")
            .replace("2.0", "0.5"),
    );
    db.import_path("in", &["--axes", "n,k"]);
    assert_eq!(
        db.winner(
            "blur",
            "Card",
            &["--precision", "f64", "--size", "n=100,k=8"]
        )["x"],
        2
    );
}
