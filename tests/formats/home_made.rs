//! Tables that were not made for tunedb.

use serde_json::{Value, json};

use crate::common::assert_has;
use crate::support::{Db, assert_refused, params};

const NAMED: [&str; 4] = ["--kernel", "k", "--device", "Card"];

fn flags(more: &str) -> Vec<&str> {
    NAMED.into_iter().chain(more.split_whitespace()).collect()
}

#[track_caller]
fn winner(table: &str, more: &str) -> Value {
    Db::with("a.csv", table, &flags(more)).winner("k", "Card", &[])
}

#[test]
fn one_time_with_its_unit_needs_no_flag() {
    for (name, stored) in [
        ("latency_ms", "7"),
        ("time (ms)", "7"),
        ("us", "0.007"),
        ("Computation duration (us)", "0.007"),
        ("Elapsed [s]", "7000"),
    ] {
        let db = Db::with("a.csv", format!("BM,{name}\n64,9\n128,7\n"), &NAMED);
        assert_eq!(db.winner("k", "Card", &[]), params("BM=128"));
        let time = db.records("k.csv")[1]
            .rsplit(',')
            .nth(1)
            .unwrap()
            .parse::<f64>();
        assert_eq!(time, stored.parse(), "{name}");
    }
}

#[test]
fn of_several_statistics_the_median_counts_and_of_several_times_none() {
    assert_eq!(
        winner(
            "BM,min_ms,median_ms,max_ms,compile_ms\n1,1,3,9,50\n2,2,2,9,60\n",
            ""
        ),
        params("BM=2")
    );
    let two = "BM,cpu_ms,gpu_ms\n1,1.5,3.5\n2,2.5,2.5\n";
    assert_refused(
        "a.csv",
        two,
        &NAMED,
        &["several columns give a time", "--column gpu_ms=time_ms"],
    );
    assert_eq!(winner(two, "--column gpu_ms=time_ms"), params("BM=2"));
}

#[test]
fn any_column_takes_any_role_and_the_kernel_remembers() {
    let table =
        "op,card,M,type,Time\nk,Card,64,a,2\nk,Card,64,b,1\nk,Card,4096,a,8\nk,Card,4096,b,9\n";
    let roles = [
        "op=kernel",
        "card=device",
        "m=size.m",
        "type=parameter",
        "Time=time_us",
    ];
    let db = Db::with(
        "a.csv",
        table,
        &roles.map(|role| ["--column", role]).concat(),
    );
    db.import("b.csv", table.replace("Card", "Other"), &[]);
    for device in ["Card", "Other"] {
        assert_eq!(
            db.winner("k", device, &["--size", "m=64"]),
            json!({"type": "b"})
        );
        assert_eq!(
            db.winner("k", device, &["--size", "m=4096"]),
            json!({"type": "a"})
        );
    }
    assert_refused(
        "a.csv",
        table,
        &["--column", "Time=speed"],
        &["speed", "time_ms"],
    );
    assert_refused("a.csv", table, &["--column", "Time"], &["NAME=ROLE"]);
}

#[test]
fn the_highest_rate_wins_and_is_not_mixed_with_times() {
    let table = "BM,GFLOPS\n32,0\n64,900\n128,1200\n256,\n";
    assert_refused("a.csv", table, &NAMED, &["--column GFLOPS=rate"]);
    let db = Db::with("a.csv", table, &flags("--column GFLOPS=rate"));
    assert_eq!(db.winner("k", "Card", &[]), params("BM=128"));
    db.0.write("b.csv", "kernel,device,BM,time_ms\nk,Card,64,1\n");
    assert_has(&db.0.fails(2, "import b.csv"), &["gflops", "time"]);
}

#[test]
fn axes_take_the_columns_of_their_names() {
    let table = "N,block,time_ms\n100,256,1\n100,128,2\n9000,256,55\n9000,128,52\n";
    let db = Db::with("a.csv", table, &flags("--axes n"));
    db.import("b.csv", table, &["--kernel", "k", "--device", "Other"]);
    assert_eq!(
        db.winner("k", "Other", &["--size", "n=9000"]),
        params("block=128")
    );
    assert_eq!(Db::advised("a.csv", table, &NAMED).1, "--axes N");
    assert_refused("a.csv", table, &flags("--axes n,q --skip-bad"), &["`q`"]);
}

#[test]
fn results_statistics_and_timestamps_are_no_parameters() {
    let table = "id,TILE,time_ms,gflops,stddev,GB/s,bw,errRatio,p90,when,hostname,iterations,notes\n\
        0,16,1.5,700,0.01,3,10.5,0,2,2026-01-02T10:00:00,box,100,first\n\
        1,32,2.5,400,0.02,2,9.5,0,3,2026-01-02T10:00:01,box,100,\n";
    assert_eq!(winner(table, ""), params("TILE=16"));
}

#[test]
fn parameters_with_such_words_in_their_names_stay() {
    let table = "max_threads,USE_MEAN,runtime,S,scale,time_ms\n64,0,cuda,4,2,2\n128,1,hip,8,3,1\n";
    assert_eq!(
        Db::advised("a.csv", table, &NAMED)
            .0
            .winner("k", "Card", &[]),
        params(r#"max_threads=128 USE_MEAN=1 runtime="hip" S=8 scale=3"#)
    );
}

#[test]
fn a_column_that_only_looks_like_a_result_stops_the_import() {
    for (name, first, second) in [
        ("repeat", "2", "8"),
        ("BW", "16", "32"),
        ("NS", "2", "4"),
        ("mine", "700.2", "400.1"),
    ] {
        let table = format!("TILE,{name},time_ms\n16,{first},1\n32,{second},2\n");
        let (ignore, keep) = (
            format!("--column {name}=ignore"),
            format!("--column {name}=parameter"),
        );
        assert_refused(
            "a.csv",
            &table,
            &NAMED,
            &[&format!("cannot tell the role of `{name}`")],
        );
        assert_eq!(winner(&table, &ignore), params("TILE=16"));
        assert_eq!(
            winner(&table, &keep),
            params(&format!("TILE=16 {name}={first}"))
        );
    }
}

#[test]
fn repeats_are_pooled_by_their_median() {
    for name in ["iteration", "rep", "Trial", "seed"] {
        let table =
            format!("TILE,{name},time_ms\n16,0,0.9\n16,1,3\n16,2,3.1\n32,0,1\n32,1,1\n32,2,9\n");
        assert_eq!(winner(&table, ""), params("TILE=32"), "{name}");
    }
}

#[test]
fn a_wrong_result_never_wins() {
    for (name, wrong, right) in [
        ("correct", "False", "True"),
        ("is_valid", "0", "1"),
        ("passed", "no", "yes"),
        ("error", "mismatch at 3", ""),
    ] {
        let table = format!("TILE,{name},time_ms\n16,{wrong},1\n32,{right},2\n");
        assert_eq!(winner(&table, ""), params("TILE=32"), "{name}");
    }
}

#[test]
fn a_kernel_keeps_a_parameter_that_looks_like_a_result() {
    let db = Db::with(
        "a.csv",
        "TILE,gflops,time_ms\n16,1.5,2\n",
        &flags("--column gflops=parameter"),
    );
    let file = db.0.read("data/kernels/k.toml");
    db.0.write(
        "data/kernels/k.toml",
        file.split("[columns]").next().unwrap(),
    );
    db.import("b.csv", "TILE,gflops,time_ms\n32,2.5,1\n", &NAMED);
    assert_eq!(db.winner("k", "Card", &[]), params("TILE=32 gflops=2.5"));
}

#[test]
fn a_hand_kept_table_needs_no_times() {
    let table = "kernel,device,size.k,SG,status\ngemv,Apple M2,512,4,winner\n";
    assert_eq!(
        Db::with("a.csv", table, &[]).winner("gemv", "Apple M2", &["--size", "k=512"]),
        params("SG=4")
    );
    assert_refused(
        "a.csv",
        format!("{table}gemv,Apple M2,64,2,ok\n"),
        &[],
        &["line 3", "time"],
    );
}

#[test]
fn skipped_is_no_failure() {
    let db = Db::with("a.csv", "TILE,time_ms\n8,1\n16,5\n", &NAMED);
    db.import(
        "b.csv",
        "TILE,time_ms,status\n8,,skipped\n16,5.1,ok\n",
        &NAMED,
    );
    db.import("c.csv", "TILE,time_ms\n8,skipped\n16,5.2\n", &NAMED);
    assert_eq!(db.winner("k", "Card", &[]), params("TILE=8"));
}

#[test]
fn each_of_joined_files_is_read_by_its_own_header() {
    let table = "kernel,device,BM,BN,time_ms\nk,Card,16,128,1.5\n\u{feff}latency_us,Kernel,device,BN,BM\n900,k,Card,256,32\n";
    assert_eq!(
        Db::with("a.csv", table, &[]).winner("k", "Card", &[]),
        params("BM=32 BN=256")
    );
    assert_refused(
        "a.csv",
        table.replace("1.5\n", "1.5"),
        &[],
        &["line 2", "header"],
    );
}

#[test]
fn an_empty_size_is_refused_unless_it_is_another_kernels() {
    let table = "kernel,device,size.m,size.n,T,time_ms\nk,Card,8,8,16,1\nother,Card,8,,16,1\n";
    assert_eq!(
        Db::with("a.csv", table, &[]).winner("other", "Card", &["--size", "m=8"]),
        params("T=16")
    );
    assert_refused(
        "a.csv",
        table.replace("other", "k"),
        &[],
        &["line 3", "size.n"],
    );
}

#[test]
fn a_type_that_is_no_devices_asks_for_its_role() {
    let table = "type,TILE,time_ms\nfloat,16,1.5\nhalf,32,1\n";
    assert_refused(
        "a.csv",
        table,
        &NAMED,
        &["no type of device", "--column type=precision"],
    );
    let db = Db::with("a.csv", table, &flags("--column type=precision"));
    assert_eq!(
        db.winner("k", "Card", &["--precision", "f32"]),
        params("TILE=16")
    );
}

#[test]
fn text_that_looks_like_a_number_stays_text() {
    assert_eq!(
        winner("variant,time_ms\n1.10,1\n1.1,2\nx,3\n", ""),
        json!({"variant": "1.10"})
    );
    assert_eq!(
        winner("variant,time_ms\n007,1\n7,2\n", ""),
        json!({"variant": "007"})
    );
    assert_eq!(
        winner("variant,time_ms\n0.50,1\n0.25,2\n", ""),
        json!({"variant": 0.5})
    );
    let unclear = "variant,time_ms\n1.9,2\n1.10,1\n";
    assert_refused("a.csv", unclear, &NAMED, &["--column variant=text"]);
    assert_eq!(
        winner(unclear, "--column variant=text"),
        json!({"variant": "1.10"})
    );
}

#[test]
fn a_flag_without_effect_draws_a_warning() {
    let table = "size.m,size.n,TILE,time_ms\n1,1,8,1\n";
    let db = Db::with("a.csv", table, &NAMED);
    for flag in ["--ignore gflops", "--column Time=time_us", "--axes n"] {
        let printed = db.messages("a.csv", table, &flags(flag));
        assert_has(
            &printed,
            &[
                &format!("warning: {}", flag.split(' ').next().unwrap()),
                "no effect",
            ],
        );
    }
    assert!(
        !db.messages("a.csv", table, &flags("--axes m,n"))
            .contains("warning")
    );
}

#[test]
fn a_json_list_is_a_table_too() {
    let list = r#"[{"gpu": "Card", "dtype": "torch.float16", "BM": 64, "latency_ms": 0.9, "correct": true},
        {"gpu": "Card", "dtype": "torch.float16", "BM": 128, "latency_ms": 0.7, "correct": false}]"#;
    let db = Db::with("a.json", list, &["--kernel", "k"]);
    assert_eq!(
        db.winner("k", "Card", &["--precision", "f16"]),
        params("BM=64")
    );
}

#[test]
fn impossible_times_that_hide_each_other_draw_a_warning() {
    let table = |times: &[f64]| {
        times
            .iter()
            .enumerate()
            .fold("TILE,time_ms\n".to_owned(), |text, (at, time)| {
                format!("{text}{at},{time}\n")
            })
    };
    let printed = |times: &[f64]| Db::new().messages("a.csv", table(times), &NAMED);
    assert_has(
        &printed(&[0.003, 0.004, 0.41, 0.45, 0.47, 0.5]),
        &["warning", "TILE=0", "TILE=1"],
    );
    assert!(!printed(&[0.41, 0.45, 0.47, 0.5, 30.0]).contains("warning"));
}

#[test]
fn rows_of_totals_and_units_are_no_measurements() {
    assert_eq!(
        winner("variant,TILE,time_ms\nsimd,8,1.5\nTotal,8,1.5\n", "")["variant"],
        "simd"
    );
    assert_refused(
        "a.csv",
        "TILE,time_ms\n,ms\n8,1\n",
        &NAMED,
        &["line 2", "units"],
    );
}

#[test]
fn verdicts_counters_and_moments_are_known_by_their_words_or_their_values() {
    for (name, cells) in [
        ("test_passed", ["1", "1", "1", "0"]),
        ("isOk", ["yes", "yes", "yes", "no"]),
        ("outcome", ["PASS", "PASS", "PASS", "FAIL"]),
        ("check", ["ok", "ok", "ok", "mismatch"]),
    ] {
        let [a, b, c, d] = cells;
        let table = format!(
            "kernel,device,T,time_ms,{name}\nk,X,1,2,{a}\nk,X,1,2,{b}\nk,X,2,3,{c}\nk,X,3,1,{d}\n"
        );
        assert_eq!(
            Db::with("a.csv", table, &[]).winner("k", "X", &[]),
            params("T=1"),
            "{name}"
        );
    }
    for (name, [a, b, c]) in [
        ("iter_idx", ["0", "1", "2"]),
        ("Sample ID", ["1", "2", "3"]),
        ("when", ["1700000001", "1700000768", "1700000009"]),
        ("begun", ["12:00:01", "12:00:02", "12:00:03"]),
        ("timestamp_ms", ["5", "9", "12"]),
    ] {
        let table = format!(
            "kernel,device,T,time_ms,{name}\nk,X,1,1,{a}\nk,X,1,5,{b}\nk,X,1,5,{c}\nk,X,2,3,{a}\n"
        );
        assert_eq!(
            Db::with("a.csv", table, &[]).winner("k", "X", &[]),
            params("T=2"),
            "{name}"
        );
    }
    let table = "kernel,device,match,ver,time_ms\nk,X,yes,1.10,1\nk,X,no,1.20,2\n";
    assert_refused("a.csv", table, &[], &["match=correct", "ver=text"]);
}

#[test]
fn a_rate_is_never_pooled_with_a_time() {
    let db = Db::with("a.csv", "kernel,device,T,time_ms\nk,X,1,5\n", &[]);
    db.0.write("b.csv", "kernel,device,T,GFLOPS\nk,X,2,100\n");
    assert_has(
        &db.0.fails(2, "import b.csv --column GFLOPS=rate"),
        &["`gflops`", "time"],
    );
    db.0.ok("import b.csv --column GFLOPS=rate --device Y");
}
