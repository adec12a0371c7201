//! What happens to any file between the tuner and the import.

use std::io::{Cursor, Write};

use crate::common::assert_has;
use crate::support::{Db, assert_refused, assert_same};
use crate::{
    benchmarks, clblast_console, clblast_json, clblast_tables, general_tuners, katago, layouts,
    leela, plain, triton, vllm,
};

/// A name, a text and flags for each format.
fn samples() -> Vec<(&'static str, String, &'static [&'static str])> {
    vec![
        ("a", clblast_json::TUNER.into(), &[]),
        ("a", clblast_tables::NEWEST.into(), &[]),
        ("a", clblast_console::LOG.into(), &clblast_console::DEVICE),
        ("a", leela::log(), &[]),
        ("a", leela::tuning_file(), &[]),
        (katago::NAME, katago::FILE.into(), &[]),
        ("a", general_tuners::CACHE.into(), &[]),
        ("a", general_tuners::T4.into(), &general_tuners::T4_FLAGS),
        ("a", general_tuners::KTT.into(), &[]),
        ("a", general_tuners::WISDOM.into(), &[]),
        (triton::NAME, triton::FILE.into(), &triton::FLAGS),
        ("a", triton::PRINTED.into(), &triton::FLAGS),
        ("a", benchmarks::GOOGLE.into(), &benchmarks::DEVICE),
        ("a", benchmarks::HYPERFINE.into(), &general_tuners::T4_FLAGS),
        (vllm::NAME, vllm::FILE.into(), &[]),
        ("a", plain::CSV.into(), &[]),
        ("a", plain::json_lines(), &[]),
        ("a", layouts::MARKDOWN.into(), &general_tuners::T4_FLAGS),
        (
            "a",
            layouts::NVBENCH.into(),
            &["--axes", "Elements", "--column", "T=precision"],
        ),
        ("a", layouts::DIVAN.into(), &layouts::DIVAN_FLAGS),
    ]
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    for (name, text, flags) in samples() {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_same(name, &text, windows, flags);
        assert_same(name, &text, utf16, flags);
        assert_same(name, &text, text.replace('\n', "\r"), flags);
    }
}

#[test]
fn a_log_may_have_prefixes_and_text_round_it() {
    let logs = [
        (clblast_console::LOG.into(), &clblast_console::DEVICE[..]),
        (leela::log(), &[]),
        (triton::PRINTED.into(), &triton::FLAGS),
    ];
    for (log, flags) in logs {
        for prefix in ["> ", "\u{a0}", "[12:00:01] (INFO) ", "tuner-1  | ", "17\t"] {
            let prefixed: String = log
                .lines()
                .map(|line| format!("{prefix}{line}\n"))
                .collect();
            assert_same("a", &log, prefixed, flags);
        }
        assert_same(
            "a",
            &log,
            format!("Hello,\n\n```\n{log}```\nIs | this | good?\n"),
            flags,
        );
    }
}

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn what_lies_beside_results_is_skipped() {
    let quoted = format!("# Results\n\n```\n{}```\n", plain::CSV);
    let source =
        "printf(\"Started OpenCL SGEMM tuner.\\n\");\nprintf(\"* Parameters explored: \");";
    let archive = zip(&[
        ("results/a.csv", plain::CSV),
        ("__MACOSX/results/._a.csv", "{\"cut"),
        ("notes.md", &quoted.replace("Card", "Example")),
        ("README.md", &leela::log()),
        ("tuner.cpp", source),
        (
            "package.json",
            r#"{"name": "x", "results": [], "config": {"kernel_family": 1}}"#,
        ),
        ("sales.csv", "device,price\nCard,100\n"),
        ("steps.csv", "step,time_ms\n1,100\n"),
        ("events.jsonl", "{\"time\": 1, \"event\": \"start\"}\n"),
        (".env", "VERSION=3\n"),
        ("empty", ""),
    ]);
    assert_eq!(
        Db::with("a.zip", archive, &[]).files(),
        Db::with("a.csv", plain::CSV, &[]).files()
    );
}

#[test]
fn containers_that_cannot_be_read_say_what_to_do() {
    assert_refused("a.json", "", &[], &["is empty"]);
    assert_refused("a.xlsx", zip(&[("xl/workbook.xml", "")]), &[], &["CSV"]);
    assert_refused(
        "a.7z",
        b"7z\xbc\xaf\x27\x1c\0\x04",
        &[],
        &["7z", "unpack it"],
    );
}

#[test]
fn tables_in_a_folder_that_cannot_be_read_are_named_with_a_remedy() {
    let db = Db::new();
    db.0.write("in/good.csv", plain::CSV);
    db.0.write("in/book.xlsx", zip(&[("xl/workbook.xml", "")]));
    db.0.write("in/rates.csv", "BM,GFLOPS\n64,900\n");
    db.0.write("in/times.tsv", "BM\tlatency_ms\n64\t0.9\n");
    let printed = db.0.fails(0, "import in");
    assert_has(
        &printed,
        &[
            "book.xlsx",
            "save it as CSV",
            "rates.csv",
            "times.tsv",
            "import it on its own",
        ],
    );
    assert!(!printed.contains("not tuner output"), "{printed}");
    std::fs::remove_file(db.0.path("in/good.csv")).unwrap();
    assert_has(
        &db.0.fails(2, "import in"),
        &["rates.csv", "--column GFLOPS=rate"],
    );
}

const ARC: &str = "kernel,device,A,note,time_ms\nk,Intel® Arc™ A770,1,,1\n";

#[test]
fn a_stray_byte_that_is_not_stored_changes_nothing() {
    let (head, tail) = ARC.split_once(",,").unwrap();
    assert_same(
        "a.csv",
        ARC,
        [b"Caf\xe9 results\n", ARC.as_bytes()].concat(),
        &[],
    );
    assert_same(
        "a.csv",
        ARC,
        [head.as_bytes(), b",\xff,", tail.as_bytes()].concat(),
        &[],
    );
}

#[test]
fn a_stray_byte_that_would_be_stored_asks_for_the_encoding() {
    let windows = b"Caf\xe9\nkernel,device,A,note,time_ms\nk,Intel\xae Arc\x99 A770,1,,1\n";
    assert_refused("a.csv", windows, &[], &["line 3", "--encoding"]);
    assert_refused(
        "a.csv",
        b"kernel,device,A,t (\xb5s)\nk,X,1,1\n",
        &[],
        &["line 1", "--encoding"],
    );
    assert_refused("a.csv", windows, &["--encoding", "klingon"], &["klingon"]);
    let db = Db::with("a.csv", windows, &["--encoding", "windows-1252"]);
    assert_eq!(db.files(), Db::with("a.csv", ARC, &[]).files());
}
