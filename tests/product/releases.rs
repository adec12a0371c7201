//! What users made with an earlier release keeps working.
//!
//! Each archive in `../shared/releases` holds a database, its export, a template and a program, with `answers.json`:
//! what that release made of them. Fallbacks may improve between releases, so the answers hold only devices' own rows.

use std::collections::BTreeSet;
use std::fs::{self, File};

use serde_json::{Value, json};

use crate::common::{Project, repo, shared, succeed};

/// The files under `../shared` that the releases' databases were made from, with their flags.
const INPUTS: [&str; 14] = [
    "samples/clblast/h100",
    "samples/clblast/pocl-epyc",
    "samples/clblast-console/h100_xgemv_32.log --device 'NVIDIA Log Card'",
    "samples/kernel-tuner --device 'AMD EPYC' --type CPU --kernel scale_add",
    "samples/triton/h100 --device 'NVIDIA H100 80GB HBM3' --axes m,n,k",
    "seeds/000_bae99035a7f84998.txt",
    "seeds/003_6f6b5a5fc77ef874.txt",
    "public/katago",
    "public/ktt/TuningOutput.json",
    "public/leela/AlphaZeroChess",
    "public/leela/LCPlay",
    "public/vllm/fused_moe/E=128,N=192,device_name=NVIDIA_H200.json",
    "public/vllm/fused_moe/E=128,N=384,device_name=NVIDIA_H200,dtype=fp8_w8a8,block_shape=[128,128].json",
    "public/wisdom/vector_add.wisdom",
];

struct Release {
    project: Project,
    answers: Value,
}

impl Release {
    fn answer(&self, name: &str) -> Vec<&str> {
        let lines = self.answers[name].as_array().unwrap().iter();
        lines.map(|line| line.as_str().unwrap()).collect()
    }
}

/// Each is unpacked when its turn comes: Cargo takes a binary for fresh if it is newer than the sources.
fn releases() -> impl Iterator<Item = Release> {
    let unpack = |entry: std::io::Result<fs::DirEntry>| {
        let (project, path) = (Project::bare(), entry.unwrap().path());
        let archive = flate2::read::GzDecoder::new(File::open(path).unwrap());
        let mut archive = tar::Archive::new(archive);

        archive.set_preserve_mtime(false);
        archive.unpack(project.path("")).unwrap();
        let answers = serde_json::from_str(&project.read("answers.json")).unwrap();
        Release { project, answers }
    };
    let releases = Vec::from_iter(fs::read_dir(shared("releases")).unwrap());
    assert!(!releases.is_empty());
    releases.into_iter().map(unpack)
}

#[test]
#[ignore = "needs ../shared"]
fn a_releases_database_and_export_open_whole() {
    // The answers' objects are in alphabetical order.
    let canonical = |mut row: Value| {
        row.sort_all_objects();
        row.to_string()
    };
    for release in releases() {
        let runs = release.project.rows("list runs");
        let describe =
            |run: &Value| format!("{} {}", run["run"].as_str().unwrap(), run["measurements"]);
        let mut runs: Vec<String> = runs.iter().map(describe).collect();
        runs.sort();
        assert_eq!(runs, release.answer("runs"));

        for (folder, answer) in [("data", "device rows"), ("export", "exported rows")] {
            let fields = [
                "kernel",
                "precision",
                "device",
                "backend",
                "size",
                "key",
                "params",
            ];
            let rows = release.project.rows(&format!("table --db {folder}"));
            let found: BTreeSet<String> = rows
                .iter()
                .filter(|row| row["level"] == "device")
                .map(|row| canonical(json!(fields.map(|field| &row[field]))))
                .collect();
            let expected: BTreeSet<String> = release
                .answer(answer)
                .iter()
                .map(|row| canonical(serde_json::from_str(row).unwrap()))
                .collect();
            let different: Vec<_> = found.symmetric_difference(&expected).collect();
            assert!(different.is_empty(), "{folder}: {different:#?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_releases_program_prints_what_it_printed() {
    for release in releases() {
        crate::builder::write_manifest(&release.project, "release");
        let output = succeed(crate::builder::cargo("run -q").current_dir(release.project.path("")));
        assert_eq!(
            output.lines().collect::<Vec<_>>(),
            release.answer("program")
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_releases_use_of_the_library_prints_what_it_printed() {
    let releases = releases().filter(|release| release.project.path("library.rs").exists());
    let run = |release: Release| {
        let project = &release.project;
        project.write("src/main.rs", project.read("library.rs"));
        fs::remove_file(project.path("build.rs")).unwrap();
        fs::copy(repo("Cargo.lock"), project.path("Cargo.lock")).unwrap();
        let dependency = format!(
            "{{ path = {:?}, default-features = false, features = ['import'] }}",
            repo("")
        );
        project.write("Cargo.toml", format!("[package]\nname = 'library-user'\nedition = '2024'\n[dependencies]\ntunedb = {dependency}\n"));
        let output = succeed(crate::builder::cargo("run -q").current_dir(project.path("")));
        assert_eq!(
            output.lines().collect::<Vec<_>>(),
            release.answer("library")
        );
    };
    assert!(releases.map(run).count() > 0);
}

#[test]
#[ignore = "needs ../shared"]
fn a_releases_template_renders_what_it_rendered() {
    for release in releases() {
        release.project.ok("generate --template template --out out");
        // The answer is the lines after the banner, sorted.
        let text = release.project.read("out/blur.txt");
        let mut lines: Vec<&str> = text
            .lines()
            .skip(1)
            .filter(|line| !line.is_empty())
            .collect();
        lines.sort_unstable();
        assert_eq!(lines, release.answer("template"));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_releases_inputs_are_already_known() {
    for release in releases() {
        let (project, mut known) = (&release.project, 0);
        let before = project.snapshot("data");
        let inputs = INPUTS.map(|input| {
            let (path, flags) = input.split_once(' ').unwrap_or((input, ""));
            format!("'{}' {flags}", shared(path))
        });
        for input in inputs.iter().map(String::as_str).chain(["plain.csv"]) {
            let summary = project.json(&format!("import {input}"));
            assert_eq!(summary["added"], 0, "{input}");
            known += summary["known"].as_u64().unwrap();
        }
        // A file of vLLM's without a dtype was one run, and is now read as two.
        assert!(
            known >= release.answer("runs").len() as u64,
            "an input is not listed"
        );
        assert!(project.snapshot("data") == before);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_releases_flags_are_still_there() {
    for release in releases() {
        for flag in release.answer("flags") {
            let (command, flag) = flag.split_once(' ').unwrap();
            let help = release.project.ok(&format!("{command} --help"));
            assert!(
                help.split_whitespace().any(|word| word == flag),
                "{command} {flag}"
            );
        }
    }
}

/// The path of every key in `value`, as `.rows[].name`, and of every scalar with its type, as `.rows[].name:str`.
fn json_keys(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Bool(_) => vec![format!("{path}:bool")],
        Value::Number(_) => vec![format!("{path}:number")],
        Value::String(_) => vec![format!("{path}:str")],
        Value::Array(items) => items
            .iter()
            .flat_map(|item| json_keys(item, &format!("{path}[]")))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| (format!("{path}.{name}"), value))
            .flat_map(|(path, value)| json_keys(value, &path).into_iter().chain([path]))
            .collect(),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_releases_json_keys_are_still_there() {
    let lines = [
        "check",
        "diff empty",
        "evaluate xger",
        "explain xger --device 'NVIDIA H100 80GB HBM3'",
        "generate --out out --template markdown",
        "import --dry-run plain.csv",
        "list devices",
        "list kernels",
        "list runs",
        "lookup blur --size m=64 --key transposed=false",
        "lookup xger --device 'NVIDIA H100 80GB HBM3'",
        "lookup xger --device 'NVIDIA H100 80GB HBM3' --all",
        "remove --dry-run --device 'GeForce RTX 3060'",
        "remove --dry-run --vendor AMD",
        "table",
    ];
    for release in releases() {
        let keys = lines.iter().flat_map(|line| {
            // The answers name a command by its first two words.
            let name: String = line
                .split(' ')
                .take(2)
                .flat_map(|word| [word, " "])
                .collect();
            json_keys(&release.project.json(line), &name)
        });
        let keys: BTreeSet<String> = keys.collect();
        let mut lost = release.answer("JSON keys");
        lost.retain(|key| !keys.contains(*key));
        assert!(lost.is_empty(), "{lost:#?}");
    }
}
