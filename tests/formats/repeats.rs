//! What is no repeat of a measurement is never pooled with it.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::common::assert_has;
use crate::general_tuners::CACHE;
use crate::questions::NAMED;
use crate::support::{Db, assert_refused, last_line, params};
use crate::triton;

#[test]
fn one_flag_does_not_stand_for_several_devices_or_precisions() {
    let table = "kernel,device,TILE,time_ms\nk,RTX 3060,16,0.4\nk,RTX 3060,64,0.2\nk,RX 6600,16,0.5\nk,RX 6600,64,2\n";
    let (db, command) = Db::advised("a.csv", table, &["--device", "Card"]);
    assert_eq!(command, "tunedb import a.csv");
    assert_eq!(db.winner("k", "RX 6600", &[]), params("TILE=16"));
    Db::with(
        "a.csv",
        table.replace("RX 6600", "NVIDIA RTX 3060"),
        &["--device", "Card"],
    );

    let db = Db::new();
    db.0.write("in/a.json", CACHE);
    db.0.write("in/b.json", CACHE.replace("Card", "Other"));
    assert_has(
        &db.asks("in", &["--device", "Card"]),
        &["several devices: Card, Other"],
    );
    assert_refused(
        "a.json",
        CACHE,
        &["--precision", "f32"],
        &["several precisions: f32, f64"],
    );
}

#[test]
fn cards_of_one_name_differ_by_their_compute_units() {
    let db = Db::with("a.csv", "cu_num,splitK,us\n80,8,10.4\n", &NAMED);
    db.0.write("b.csv", "cu_num,splitK,us\n304,2,14.1\n");
    assert_has(
        &db.0.fails(2, "import b.csv --kernel k --device Card"),
        &["compute units", "--device"],
    );
}

fn hyperfine(results: &[(&str, u32, f64)]) -> String {
    let result = |&(command, tile, median): &(&str, u32, f64)| {
        let parameters = if tile == 0 {
            json!({})
        } else {
            json!({"TILE": tile.to_string()})
        };
        json!({"command": command.replace("{}", &tile.to_string()), "median": median, "times": [], "parameters": parameters})
    };
    json!({"results": Vec::from_iter(results.iter().map(result))}).to_string()
}

#[test]
fn hyperfines_commands_are_told_apart_in_any_file_and_order() {
    let (rows, tiles) = ("python3 rows.py --tile={}", "python3 ./tiles.py --tile={}");
    let db = Db::new();
    db.0.write(
        "in/a.json",
        hyperfine(&[
            (rows, 3, 0.5),
            (tiles, 3, 0.3),
            (rows, 8, 0.4),
            (tiles, 8, 0.9),
        ]),
    );
    db.0.write(
        "in/b.json",
        hyperfine(&[
            (tiles, 3, 0.3),
            (rows, 3, 0.5),
            (tiles, 8, 0.9),
            (rows, 8, 0.4),
        ]),
    );
    db.0.write("in/c.json", hyperfine(&[(rows, 3, 0.5), (rows, 8, 0.4)]));
    assert_has(
        &db.asks("in", &NAMED),
        &["rows.py, tiles.py", "--column command=parameter"],
    );
    assert_eq!(
        db.winner("k", "Card", &[]),
        params(r#"TILE=3 command="tiles.py""#)
    );

    // One import after another.
    let db = Db::with(
        "a.json",
        hyperfine(&[(rows, 3, 0.5), (rows, 8, 0.4)]),
        &NAMED,
    );
    db.import(
        "b.json",
        hyperfine(&[(rows, 16, 0.6), (rows, 32, 0.7)]),
        &NAMED,
    );
    db.0.write("c.json", hyperfine(&[(tiles, 3, 0.3), (tiles, 8, 0.9)]));
    assert_has(
        &db.0.fails(2, "import c.json --kernel k --device Card"),
        &["another command"],
    );
}

#[test]
fn hyperfines_reference_is_no_configuration() {
    let file = hyperfine(&[
        ("vendor-blur", 0, 0.1),
        ("blur {}", 16, 0.5),
        ("blur {}", 32, 0.4),
    ]);
    assert_eq!(
        Db::with("a.json", file, &NAMED).winner("k", "Card", &[]),
        params("TILE=32")
    );
}

fn google(results: &[(&str, u32)]) -> String {
    let result = |(name, time): &(&str, u32)| json!({"name": name, "real_time": time});
    json!({"benchmarks": Vec::from_iter(results.iter().map(result))}).to_string()
}

#[test]
fn a_fixtures_methods_and_element_types_are_no_rivals() {
    let methods = google(&[
        ("Grid/Fill/TILE:8", 10),
        ("Grid/Fill/TILE:16", 12),
        ("Grid/Solve/TILE:8", 90),
        ("Grid/Solve/TILE:16", 70),
    ]);
    let (db, added) = Db::advised("a.json", &methods, &["--device", "Card"]);
    assert_eq!(added, "--column variant=key");
    assert_eq!(
        db.winner("Grid", "Card", &["--key", "variant=Solve"]),
        params("TILE=16")
    );

    let types = google(&[
        ("sum<4, float>", 100),
        ("sum<8, float>", 120),
        ("sum<4, double>", 260),
        ("sum<8, double>", 200),
    ]);
    let db = Db::with("a.json", types, &["--device", "Card"]);
    assert_eq!(
        db.winner("sum", "Card", &["--precision", "f64"]),
        params("template0=8")
    );
}

fn write_aged(db: &Db, path: &str, text: &str, minutes: u64) {
    db.0.write(path, text);
    let file = std::fs::File::options()
        .write(true)
        .open(db.0.path(path))
        .unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60 * minutes))
        .unwrap();
}

#[test]
fn two_versions_in_tritons_cache_are_parted_by_their_age() {
    let (db, old) = (Db::new(), triton::FILE.replace("0.5,", "0.01,"));
    write_aged(&db, "cache/A/mm.autotune.json", &old, 150);
    write_aged(&db, "cache/B/mm.autotune.json", triton::FILE, 0);
    assert!(last_line(&db.asks("cache", &triton::FLAGS)).ends_with("--within 2h"));
    assert_eq!(db.records("runs.csv").len(), 1);
    assert!(
        db.records("mm.csv")
            .iter()
            .all(|record| !record.contains("0.01"))
    );

    // The same entry, saved twice, is a repeat.
    let db = Db::new();
    write_aged(&db, "in/monday/A/mm.autotune.json", &old, 150);
    write_aged(&db, "in/tuesday/A/mm.autotune.json", triton::FILE, 0);
    db.import_path("in", &triton::FLAGS);
}

#[test]
fn leftovers_in_criterions_folder_are_left_out_or_kept_on_request() {
    let folder = |ids: &[(&str, u32, u64)]| {
        let db = Db::new();
        for &(id, time, minutes) in ids {
            let benchmark = json!({"group_id": "k", "full_id": id}).to_string();
            write_aged(
                &db,
                &format!("c/{id}/new/benchmark.json"),
                &benchmark,
                minutes,
            );
            let estimates = json!({"median": {"point_estimate": time}}).to_string();
            write_aged(
                &db,
                &format!("c/{id}/new/estimates.json"),
                &estimates,
                minutes,
            );
        }
        db
    };
    let mixed = [
        ("k/TILE=16", 300, 0),
        ("k/TILE=32", 200, 0),
        ("k/TILE=128", 100, 30),
        ("other/TILE=8", 9, 900),
    ];
    let db = folder(&mixed);
    assert_has(
        &db.asks("c", &["--device", "Card"]),
        &["k/TILE=128", "--within"],
    );
    assert_eq!(db.winner("k", "Card", &[]), params("TILE=32"));
    assert_eq!(db.winner("other", "Card", &[]), params("TILE=8"));
    let db = folder(&mixed);
    db.0.ok("import c --device Card --within 1d");
    assert_eq!(db.winner("k", "Card", &[]), params("TILE=128"));
}
