//! Tables that are not laid out as CSV: nested JSON, Markdown, nvbench, divan and hyperfine 2.

use serde_json::json;

use crate::common::repo;
use crate::questions::NAMED;
use crate::support::{Db, assert_refused, params};

#[test]
fn json_rows_may_stand_at_any_depth_and_have_nested_fields() {
    let row = |block, ms| json!({"config": {"block": block}, "timing": {"median_ms": ms, "std_ms": 0.01}});
    let rows = json!([row(32, 0.5), row(64, 0.3)]);
    let wrapped = json!({"gpu": "Card", "kernel": "k", "host": "node7", "total_s": 9.5, "best": row(1, 0.1), "rows": rows});
    for document in [rows.clone(), wrapped, json!({"data": {"runs": rows}})] {
        for text in [format!("{document}"), format!("{document:#}")] {
            assert_eq!(
                Db::with("a.json", &text, &NAMED).winner("k", "Card", &[]),
                params("block=64"),
                "{text}"
            );
        }
    }
    let by_size = json!({"sweeps": [{"n": 64, "results": [row(32, 0.1), row(64, 0.2)]}, {"n": 512, "results": rows}]});
    let (db, added) = Db::advised("a.json", &format!("{by_size:#}"), &NAMED);
    assert_eq!(added, "--axes n");
    assert_eq!(
        db.winner("k", "Card", &["--size", "n=64"]),
        params("block=32")
    );

    let by_name = json!({"rows": {"ms": 2.5}, "tiles": {"ms": 1.5}});
    let (db, _) = Db::advised("a.json", &format!("{by_name:#}"), &NAMED);
    assert_eq!(db.winner("k", "Card", &[]), json!({"entry": "tiles"}));
}

#[test]
fn json_may_have_a_list_for_each_column() {
    let lists = json!({"host": "node7", "block": [16, 32], "time_ms": [1.5, 1.2]});
    let pandas = json!({"block": {"0": 16, "1": 32}, "time_ms": {"0": 1.5, "1": 1.2}});
    for document in [lists, pandas] {
        assert_eq!(
            Db::with("a.json", document.to_string(), &NAMED).winner("k", "Card", &[]),
            params("block=32")
        );
    }
}

#[test]
fn markdown_may_be_typed_as_people_do() {
    let table = "| N | Tile | Time (ms) |\n|---|---|---|\n| 64 | 8 | 1.5 |\n| 4096 | 8 | 1,126.00 |\n| | 16 | 803.5 ⭐ |\n";
    let (db, _) = Db::advised("a.md", table, &NAMED);
    assert_eq!(
        db.winner("k", "Card", &["--size", "N=4096"]),
        params("Tile=16")
    );
}

pub const MARKDOWN: &str = "## Times\n\n| Tool | Version |\n|---|---|\n| cc | 13 |\n\n\
    | BX | `BY` | Time (ms) |\n|:--|:-:|--:|\n| 32 | 32 | 4.1 |\n| **32** | **8** | **3.6** |\n| 8 | 8 | – |\n";

#[test]
fn markdown_tables_are_read_and_their_headings_keep_them_apart() {
    assert_eq!(
        Db::with("README.md", MARKDOWN, &NAMED).winner("k", "Card", &[]),
        params("BX=32 BY=8")
    );
    let two = format!(
        "{MARKDOWN}\n{}",
        MARKDOWN.replace("Times", "Cold").replace("4.1", "0.1")
    );
    let (db, added) = Db::advised("a.md", &two, &NAMED);
    assert_eq!(added, "--column section=key");
    assert_eq!(
        db.winner("k", "Card", &["--key", "section=Times"]),
        params("BX=32 BY=8")
    );
    assert_refused(
        "a.md",
        MARKDOWN.replace("| 4.1 ", ""),
        &NAMED,
        &["line 9", "2 cells"],
    );
}

/// Cut to the fields that are read.
pub const NVBENCH: &str = r#"{"devices": [{"id": 0, "name": "Card"}, {"id": 1, "name": "Other"}],
"benchmarks": [{"name": "copy", "states": [
{"device": 0, "axis_values": [{"name": "T{ct}", "value": "F32"}, {"name": "Elements", "value": "1024"}, {"name": "Threads", "value": "64"}],
 "summaries": [{"tag": "nv/cold/time/cpu/mean", "data": [{"name": "value", "value": "0.1"}]}, {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "0.003"}]}]},
{"device": 0, "axis_values": [{"name": "T{ct}", "value": "F32"}, {"name": "Elements", "value": "1024"}, {"name": "Threads", "value": "256"}],
 "summaries": [{"tag": "nv/cold/time/cpu/mean", "data": [{"name": "value", "value": "0.2"}]}, {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "0.002"}]}]},
{"device": 0, "axis_values": [{"name": "T{ct}", "value": "F32"}, {"name": "Elements", "value": "1024"}, {"name": "Threads", "value": "512"}],
 "summaries": null, "is_skipped": true, "skip_reason": "too large"},
{"device": 1, "axis_values": [{"name": "T{ct}", "value": "F64"}, {"name": "Elements", "value": "1024"}, {"name": "Threads", "value": "64"}],
 "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "0.001"}]}]}
]}]}"#;

#[test]
fn nvbenchs_axes_are_columns_and_its_gpu_time_counts() {
    let (db, added) = Db::advised("a.json", NVBENCH, &[]);
    assert_eq!(added, "--axes Elements --column T=precision");
    assert_eq!(
        db.winner(
            "copy",
            "Card",
            &["--size", "Elements=1024", "--precision", "f32"]
        ),
        params("Threads=256")
    );
    assert_eq!(db.records("copy.csv").len(), 3);
}

/// Written by divan 0.1, on sleeps of known length.
pub const DIVAN: &str = include_str!("measured/divan.txt");
pub const DIVAN_FLAGS: [&str; 4] = ["--device", "Card", "--column", "variant=parameter"];

#[test]
fn divans_tree_gives_ids() {
    let db = Db::with("a.txt", DIVAN, &DIVAN_FLAGS);
    assert_eq!(
        db.winner("blur", "Card", &["--size", "size0=64"]),
        json!({"variant": "rows"})
    );
    assert_eq!(
        db.winner("blur", "Card", &["--size", "size0=512"]),
        json!({"variant": "tiles"})
    );
    assert_eq!(
        db.winner("sum", "Card", &["--precision", "f32"]),
        params("lanes=8")
    );
    assert_eq!(
        db.winner("sum", "Card", &["--precision", "f64"]),
        params("lanes=4")
    );
    assert_eq!(db.winner("spin", "Card", &[]), params("threads=1"));

    let (db, added) = Db::advised(
        "a.txt",
        DIVAN,
        &["--device", "Card", "--kernel", "transpose"],
    );
    assert_eq!(added, "--column size0=parameter");
    db.0.ok("remove transpose");
    db.0.ok("import a.txt --device Card --kernel transpose --column size0=parameter.TILE --axes n");
    assert_eq!(
        db.winner("transpose", "Card", &["--size", "n=1000"]),
        params("TILE=64")
    );
}

/// hyperfine 2.0 timed sleeps of known length. The shortest exited with an error.
#[test]
fn hyperfine_2_is_read() {
    let db = Db::new();
    db.import_path(repo("tests/formats/measured/hyperfine-2.json"), &NAMED);
    assert_eq!(db.winner("k", "Card", &[]), params("TILE=2"));
}

#[test]
fn google_benchmarks_csv_has_its_ids() {
    let table = "Run on (8 X 3000 MHz CPU s)\nname,iterations,real_time,cpu_time,time_unit,error_occurred\n\
        \"BM_a/TILE:8/64\",10,900,900,us,\n\"BM_a/TILE:16/64\",10,1.2,1.2,ms,\n\"BM_a/TILE:16/64_stddev\",10,0.1,0.1,ms,\n\
        \"BM_a/TILE:32/64\",,,,,true\n";
    let db = Db::with("a.csv", table, &["--device", "Card", "--axes", "n"]);
    assert_eq!(
        db.winner("BM_a", "Card", &["--size", "n=64"]),
        params("TILE=8")
    );
}

#[test]
fn what_only_resembles_a_format_is_refused() {
    let ids = json!({"benchmarks": [{"name": r#"{"algo":"scan","cfg":{"bs":128,"ipt":4}}/manual_time"#, "real_time": 52.0}]});
    assert_refused("a.json", ids.to_string(), &NAMED, &["is JSON"]);
    let flags = [&NAMED[..], &["--from", "vllm"]].concat();
    assert_refused(
        "{K=512,N=2048}_NVIDIA_H200.json",
        r#"{"8": {"BLOCK_M": 16}}"#,
        &flags,
        &["name is not of vLLM's form"],
    );
}
