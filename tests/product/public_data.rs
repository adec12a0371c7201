//! Real measurements and other people's files, which this repository does not hold.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use serde_json::Value;

use crate::common::{Project, assert_has, shared, show, succeed};

const EXPECTED_INPUT: [&str; 4] = [
    "samples/clblast/h100",
    "samples/clblast/h200",
    "samples/clblast/pocl-epyc",
    "public/clblast",
];

fn importing(policy: &str, paths: &[&str]) -> Project {
    let project = Project::with_policy(policy);
    succeed(
        project
            .command("import")
            .args(paths.iter().map(|path| shared(path))),
    );
    project
}

pub type Record = BTreeMap<String, String>;

fn records(path: &str) -> Vec<Record> {
    let file = std::fs::File::open(shared(path)).unwrap();
    let reader: Box<dyn Read> = if path.ends_with(".gz") {
        Box::new(flate2::read::GzDecoder::new(file))
    } else {
        Box::new(file)
    };
    csv::Reader::from_reader(reader)
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn assert_gives_the_scripts_rows(project: &Project) {
    let expected = records("expected/clblast-policy.csv");
    assert_eq!(expected.len(), 469);
    for row in &expected {
        let mut command = project.command("lookup");
        command.arg(&row["kernel"]);
        let flags = ["precision", "type", "vendor", "architecture", "device"]
            .into_iter()
            .filter(|flag| !["default", "All"].contains(&row[*flag].as_str()));
        let answer: Value = serde_json::from_str(&succeed(
            command.args(flags.map(|flag| format!("--{flag}={}", row[flag]))),
        ))
        .unwrap();
        let found = show(&answer["params"]);
        assert!(
            row["params"] == found || row["ties"].split('|').any(|tie| tie == found),
            "{row:?} gave {found}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_clblast_policy_gives_the_scripts_rows() {
    let project = importing("clblast", &EXPECTED_INPUT);
    assert_eq!(project.rows("table").len(), 469);
    assert_gives_the_scripts_rows(&project);
    assert_gives_the_scripts_rows(&importing("clblast", &["public/clblast-database"]));
}

#[test]
#[ignore = "needs ../shared"]
fn the_stand_in_writes_the_scripts_rows() {
    let project = Project::with_policy("clblast");
    project.write("root/include/clblast.h", "");
    project.write("root/scripts/database/database.json", "{\"sections\": []}");
    zip::ZipArchive::new(
        std::fs::File::open(shared("public/clblast/Adreno_740_tuning_results.zip")).unwrap(),
    )
    .unwrap()
    .extract(project.path("zip"))
    .unwrap();
    let folders = EXPECTED_INPUT[..3]
        .iter()
        .chain(&["public/clblast/adreno-730"])
        .map(|path| shared(path));
    for folder in folders.chain(["zip/Adreno_740_tuning_results".to_owned()]) {
        succeed(project.command("clblast").arg(folder).arg("root"));
    }
    project.ok("import root/src/database/kernels");
    assert_gives_the_scripts_rows(&project);
}

/// A table in the simplest text that the importer takes, so that no file of CLBlast's is needed.
fn as_tables(rows: &[Record]) -> String {
    let words = BTreeMap::from([
        ("16", "Half"),
        ("32", "Single"),
        ("64", "Double"),
        ("3232", "ComplexSingle"),
        ("6464", "ComplexDouble"),
    ]);
    let table = |rows: &[Record]| {
        let symbol: String = rows[0]["kernel"]
            .split('_')
            .map(|word| word[..1].to_uppercase() + &word[1..])
            .collect();
        let side = |row: &Record, index: usize| {
            row["params"]
                .split(' ')
                .map(|pair| pair.split('=').nth(index).unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        let line = |row: &Record| {
            let name = if row["device"] == "default" {
                "kDeviceNameDefault".to_owned()
            } else {
                format!("Name{{{:?}}}", row["device"])
            };
            format!(
                "{{ kDeviceType{}, {:?}, {{ {{ {:?}, {{ {{ {name}, Params{{ {} }} }} }} }} }} }},\n",
                row["type"],
                row["vendor"],
                row["architecture"],
                side(row, 1).join(", ")
            )
        };
        let (word, lines) = (
            words[rows[0]["precision"].as_str()],
            rows.iter().map(line).collect::<String>(),
        );
        format!(
            "const DatabaseEntry {symbol}{word} = {{ \"{symbol}\", Precision::k{word}, {{\"{}\"}}, {{\n{lines}}} }};\n",
            side(&rows[0], 0).join("\", \"")
        )
    };
    rows.chunk_by(|a, b| (&a["kernel"], &a["precision"]) == (&b["kernel"], &b["precision"]))
        .map(table)
        .collect()
}

pub fn with_clblasts_rows(policy: &str) -> (Project, Vec<Record>) {
    let (project, rows) = (
        Project::with_policy(policy),
        records("public/clblast-tables/rows-eeff2514.csv.gz"),
    );
    project.write("tables.hpp", as_tables(&rows));
    project.ok("import tables.hpp");
    (project, rows)
}

#[test]
#[ignore = "needs ../shared"]
fn clblasts_rows_survive_a_round_trip() {
    let (first, expected) = with_clblasts_rows("clblast");
    first.ok("generate --template clblast --out out");
    let second = Project::with_policy("clblast");
    second.copy_from(first.path("out"), "in");
    second.ok("import in");
    let numbers = BTreeMap::from([
        ("f16", "16"),
        ("f32", "32"),
        ("f64", "64"),
        ("c32", "3232"),
        ("c64", "6464"),
    ]);
    let found = second.rows("table");
    let found = found.iter().map(|row| {
        let names = ["kernel", "vendor", "architecture", "device"]
            .map(|field| row[field].as_str().unwrap_or("default"));
        format!(
            "{} {} {names:?} {}",
            numbers[row["precision"].as_str().unwrap()],
            row["type"].as_str().unwrap_or("All").to_lowercase(),
            show(&row["params"])
        )
    });
    let expected = expected.iter().map(|row| {
        format!(
            "{} {} {:?} {}",
            row["precision"],
            row["type"].to_lowercase(),
            ["kernel", "vendor", "architecture", "device"].map(|field| &row[field]),
            row["params"]
        )
    });
    let (found, expected): (BTreeSet<String>, BTreeSet<String>) =
        (found.collect(), expected.collect());
    assert_eq!(expected.len(), 12_231);
    assert_eq!(
        found
            .symmetric_difference(&expected)
            .take(5)
            .collect::<Vec<_>>(),
        Vec::<&String>::new()
    );
}

#[test]
#[ignore = "needs ../shared"]
fn clblasts_rows_work_under_the_portable_policy() {
    let (project, _) = with_clblasts_rows("portable");
    assert_eq!(
        project.json("lookup xgemm --device 'NVIDIA GeForce GTX 1080'")["device"],
        "GeForce GTX 1080"
    );
    let report = project.fails(0, "check");
    let broken: Vec<&str> = report
        .lines()
        .filter(|line| line.contains(" breaks `") && line.contains(" xgemm "))
        .collect();
    assert_eq!(broken.len(), 2, "{report}");
    assert_has(
        &broken.concat(),
        &[
            "xgemm c32, other Intel accelerators",
            "xgemm c64, other NVIDIA SM2.0 GPUs",
        ],
    );
    assert_eq!(
        project.json("lookup xgemm --precision c64 --architecture 2.0")["origin"],
        "winner"
    );
    project.ok("generate");
    succeed(&mut project.program("rustc", "--edition 2024 --crate-type lib --crate-name tables --emit metadata -D warnings generated/mod.rs"));
}

#[test]
#[ignore = "needs ../shared"]
fn each_device_gets_its_fastest_and_the_adrenos_stay_apart() {
    let project = importing("portable", &["samples/clblast", "public/clblast"]);
    assert_eq!(project.rows("list devices").len(), 5);
    let mut best: BTreeMap<(String, String), Vec<(f64, Value)>> = BTreeMap::new();
    for bytes in crate::common::snapshot(shared("samples/clblast/h200").as_ref()).into_values() {
        let file: Value = serde_json::from_slice(&bytes).unwrap();
        let family = file["kernel_family"].as_str().unwrap();
        let kernel = if family.starts_with("xdot") {
            family
        } else {
            family
                .trim_end_matches(char::is_numeric)
                .trim_end_matches('_')
        };
        let results = file["results"].as_array().unwrap().iter().map(|result| {
            (
                result["time"].as_f64().unwrap(),
                result["parameters"].clone(),
            )
        });
        best.entry((
            kernel.to_owned(),
            file["precision"].as_str().unwrap().to_owned(),
        ))
        .or_default()
        .extend(results);
    }
    for ((kernel, precision), results) in best {
        let kernel = kernel
            .trim_end_matches(char::is_numeric)
            .trim_end_matches('_');
        let row = project.json(&format!(
            "lookup {kernel} --device 'NVIDIA H200' --precision {precision}"
        ));
        let is_row = |params: &Value| {
            params
                .as_object()
                .unwrap()
                .iter()
                .all(|(name, value)| name == "PRECISION" || row["params"][name] == *value)
        };
        // A configuration that two stages timed has the mean of the two.
        let time = |of: &dyn Fn(&Value) -> bool| {
            let times: Vec<f64> = results
                .iter()
                .filter(|(_, params)| of(params))
                .map(|(time, _)| *time)
                .collect();
            times.iter().sum::<f64>() / times.len() as f64
        };
        let fastest = results
            .iter()
            .map(|(_, params)| time(&|other| other == params))
            .fold(f64::INFINITY, f64::min);
        assert_eq!(time(&is_row), fastest, "{kernel} {precision}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_h200s_diff_is_exactly_the_rows_that_differ() {
    let project = importing("portable", &["samples/clblast/h100"]);
    project.commit();
    let key = |row: &Value, params: &str| {
        format!(
            "{:?} {}",
            ["kernel", "precision", "level", "device"].map(|field| &row[field]),
            row[params]
        )
    };
    let rows = || {
        project
            .rows("table")
            .iter()
            .map(|row| key(row, "params"))
            .collect::<BTreeSet<_>>()
    };
    let before = rows();
    succeed(
        project
            .command("import")
            .arg(shared("samples/clblast/h200")),
    );
    let diff = project.json("diff HEAD");
    assert_eq!(
        diff["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|change| key(change, "new"))
            .collect::<BTreeSet<_>>(),
        &rows() - &before
    );
    assert!(diff["summary"]["fallbacks_moved"].as_u64().unwrap() > 0);
    assert_eq!(diff["summary"]["device_rows_changed"], 0);
}

#[test]
#[ignore = "needs ../shared"]
fn a_device_far_faster_than_its_peers_is_found() {
    assert_has(
        &importing("portable", &["public/kernel-tuner/pnpoly"]).ok("check"),
        &["RTX 2080 Ti: the best time", "548 times faster"],
    );
}

/// Prints the table of docs/selection.md.
#[test]
#[ignore = "needs ../shared"]
fn fallbacks_beat_clblasts_on_devices_left_out() {
    let project = importing("portable", &["public/whole-spaces"]);
    for (sample, floor, floor_of_three) in
        [("1", 0.88, 0.92), ("0.1", 0.82, 0.89), ("0.02", 0.79, 0.86)]
    {
        let mut means: BTreeMap<(String, &str), f64> = BTreeMap::new();
        for kernel in ["convolution_a", "convolution_b", "dedispersion", "gemm"] {
            let partial = if kernel == "gemm" {
                "--train-only 'GeForce RTX 3060 Laptop GPU'"
            } else {
                ""
            };
            let scores = project.json(&format!(
                "evaluate {kernel} --sample {sample} --seeds 100 {partial}"
            ));
            for score in scores["scores"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|score| score["level"] == "global" && score["kernel"] == kernel)
            {
                for figure in ["mean_strict", "best_of_three"] {
                    *means
                        .entry((score["policy"].as_str().unwrap().to_owned(), figure))
                        .or_default() += score[figure].as_f64().unwrap() / 4.0;
                }
            }
        }
        let mean = |policy: &str, figure: &'static str| means[&(policy.to_owned(), figure)];
        let (first, three, clblast) = (
            mean("portable", "mean_strict"),
            mean("portable", "best_of_three"),
            mean("clblast", "mean_strict"),
        );
        println!(
            "p = {sample}: clblast {clblast:.3}, portable {first:.3}, best of three {three:.3}"
        );
        assert!(first >= floor && three >= floor_of_three && first > clblast);
    }
}
