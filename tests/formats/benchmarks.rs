//! criterion, Google Benchmark and hyperfine. The fields are those that each tool writes, cut to what is read.

use crate::common::{assert_has, repo};
use crate::general_tuners::T4_FLAGS;
use crate::support::{Db, assert_refused, params};

pub const DEVICE: [&str; 2] = ["--device", "Card"];

fn criterion(results: &[(&str, f64)]) -> Db {
    let db = Db::new();
    let estimates = |time: f64| {
        format!(r#"{{"mean": {{"point_estimate": 1.0}}, "median": {{"point_estimate": {time}}}}}"#)
    };
    for (at, &(id, time)) in results.iter().enumerate() {
        let benchmark = format!(r#"{{"group_id": "g", "full_id": "{id}"}}"#);
        // The run before the latest would have another winner.
        for (folder, time) in [("new", time), ("base", 1.0 / time)] {
            db.0.write(
                &format!("criterion/{at}/{folder}/benchmark.json"),
                &benchmark,
            );
            db.0.write(
                &format!("criterion/{at}/{folder}/estimates.json"),
                estimates(time),
            );
            db.0.write(
                &format!("criterion/{at}/{folder}/raw.csv"),
                "group,sample_measured_value\ng,1\n",
            );
        }
        db.0.write(
            &format!("criterion/{at}/change/estimates.json"),
            estimates(-0.1),
        );
    }
    db
}

#[test]
fn criterions_ids_give_kernels_parameters_and_sizes() {
    let db = criterion(&[
        ("flip/TILE=16/64", 100.0),
        ("flip/TILE=32/64", 150.0),
        ("flip/TILE=16/4096", 9000.0),
        ("flip/TILE=32/4096", 7000.0),
        ("sum/scalar/64", 30.0),
        ("sum/simd/64", 20.0),
        ("blur/BX=2,BY=4/n=64", 20.0),
        ("fib 20", 5.0),
    ]);
    let printed = db.0.fails(
        0,
        "import criterion --device Card --axes n --column variant=parameter",
    );
    assert_has(&printed, &["fib 20", "0 files skipped"]);
    let at = |kernel, size| db.winner(kernel, "Card", &["--size", size]);
    assert_eq!(at("flip", "n=64"), params("TILE=16"));
    assert_eq!(at("flip", "n=4096"), params("TILE=32"));
    assert_eq!(at("sum", "n=64"), params(r#"variant="simd""#));
    assert_eq!(at("blur", "n=64"), params("BX=2 BY=4"));
    assert!(
        db.records("flip.csv")
            .iter()
            .any(|record| record.ends_with(",0.007,ok"))
    );
}

#[test]
fn a_bare_number_is_a_size_unless_it_is_said_to_be_tuned() {
    let db = criterion(&[("unroll/2", 30.0), ("unroll/4", 20.0)]);
    assert_has(
        &db.0.fails(2, "import criterion --device Card"),
        &["parameter.NAME", "--column size0=parameter"],
    );
    db.0.ok("import criterion --device Card --column size0=parameter.U");
    assert_eq!(db.winner("unroll", "Card", &[]), params("U=4"));
}

#[test]
fn half_of_a_criterion_benchmark_is_refused() {
    let db = criterion(&[("k/T=1", 1.0), ("k/T=2", 2.0)]);
    std::fs::remove_file(db.0.path("criterion/0/new/estimates.json")).unwrap();
    assert_has(
        &db.0.fails(2, "import criterion --device Card"),
        &["new", "estimates.json"],
    );
}

pub const GOOGLE: &str = r#"{"context": {"host_name": "node7"}, "benchmarks": [
{"name": "BM_a/TILE:4/64/real_time", "skipped": true, "real_time": 0.0, "time_unit": "us"},
{"name": "BM_a/TILE:8/64/real_time", "real_time": 0.1, "cpu_time": 0.1, "time_unit": "us"},
{"name": "BM_a/TILE:8/64/real_time", "real_time": 0.9, "cpu_time": 0.1, "time_unit": "us"},
{"name": "BM_a/TILE:8/64/real_time", "real_time": 0.8, "cpu_time": 0.1, "time_unit": "us"},
{"name": "x_stddev", "run_name": "BM_a/TILE:8/64/real_time", "aggregate_name": "stddev", "real_time": 0.01, "time_unit": "us"},
{"name": "BM_a/TILE:16/64/min_time:0.100/real_time", "real_time": 500, "cpu_time": 900, "time_unit": "ns"},
{"name": "BM_a/TILE:32/64/real_time", "error_occurred": true, "real_time": 0.001, "time_unit": "us"},
{"name": "x_median", "run_name": "BM_b<1, float>/64", "aggregate_name": "median", "real_time": 7, "time_unit": "ns"},
{"name": "x_median", "run_name": "BM_b<4, float>/64", "aggregate_name": "median", "real_time": 3, "time_unit": "ns"},
{"name": "BM_b<4, float>_BigO", "run_name": "BM_b<4, float>", "aggregate_name": "BigO", "time_unit": "ns"}
]}"#;

#[test]
fn google_benchmarks_repeats_are_pooled_and_its_errors_fail() {
    let db = Db::with("a.json", GOOGLE, &["--device", "Card", "--axes", "n"]);
    assert_eq!(
        db.winner("BM_a", "Card", &["--size", "n=64"]),
        params("TILE=16")
    );
    assert_eq!(
        db.winner("BM_b", "Card", &["--size", "n=64"])["template0"],
        4
    );
    assert_eq!(db.records("bm_a.csv").len(), 5);
    assert_refused("a.json", GOOGLE, &[], &["--device"]);
}

#[test]
fn the_kernel_flag_picks_one_benchmark_or_makes_them_variants() {
    let db = Db::with("a.json", GOOGLE, &["--device", "Card", "--kernel", "BM_b"]);
    assert_eq!(db.records("runs.csv").len(), 1);
    let two = r#"{"benchmarks": [{"name": "naive/64", "real_time": 3}, {"name": "tiled/64", "real_time": 2}]}"#;
    let db = Db::with("a.json", two, &T4_FLAGS);
    assert_eq!(
        db.winner("blur", "Card", &["--size", "size0=64"])["benchmark"],
        "tiled"
    );
}

pub const HYPERFINE: &str = r#"{"results": [
{"command": "blur 1", "mean": 0.1, "median": 0.5, "times": [], "exit_codes": [0, 0], "parameters": {"block": "1"}},
{"command": "blur 2", "mean": 0.9, "median": 0.4, "times": [], "exit_codes": [0, 0], "parameters": {"block": "2"}},
{"command": "blur 3", "mean": 0.1, "median": 0.1, "times": [], "exit_codes": [0, 1], "parameters": {"block": "3"}},
{"command": "blur 4", "mean": 0.1, "median": 0.1, "times": [], "exit_codes": [null], "parameters": {"block": "4"}}
]}"#;

#[test]
fn hyperfines_fastest_command_that_succeeded_wins() {
    let winner = |text: &str| Db::with("a.json", text, &T4_FLAGS).winner("blur", "Card", &[]);
    assert_eq!(winner(HYPERFINE), params("block=2"));
    let (db, _) = Db::advised("a.json", &HYPERFINE.replace("block", "kernel"), &T4_FLAGS);
    assert_eq!(db.winner("blur", "Card", &[]), params("kernel=2"));
}

/// `measured/` was written by criterion 0.5, Google Benchmark 1.7 and hyperfine 1.15, on loops of known length.
#[test]
fn what_the_tools_really_write_is_read() {
    let db = Db::new();
    for (path, flags) in [
        ("criterion", ["--axes", "n"]),
        ("google-benchmark.json", ["--axes", "n"]),
        (
            "hyperfine.json",
            ["--kernel=sleep", "--column=mode=parameter"],
        ),
    ] {
        db.import_path(
            repo(&format!("tests/formats/measured/{path}")),
            &[DEVICE, flags].concat(),
        );
    }
    let at = |kernel| db.winner(kernel, "Card", &["--size", "n=64"]);
    assert_eq!(at("transpose"), params("TILE=64"));
    assert_eq!(at("BM_flip"), params("TILE=32"));
    // Those with `template0=8` and `TILE=x` stopped with an error, at once.
    assert_eq!(at("BM_sum"), params("template0=4"));
    assert_eq!(
        db.winner("sleep", "Card", &[]),
        params(r#"TILE="1" mode="a""#)
    );
}
