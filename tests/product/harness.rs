//! The tuning harness in generated code, and the tutorial that is built on it.

use std::process::Command;

use crate::common::{Project, assert_has, repo, run, succeed, words};
use crate::declared::{TILES, declared};

/// What `body` prints, and what it says on the side. The tables are another crate, which is `no_std`.
fn tune(project: &Project, body: &str) -> [String; 2] {
    project.ok("generate");
    let tables = "#![no_std] #[path = \"generated/mod.rs\"] pub mod tuning;";
    project.write("tables.rs", tables);
    let main = format!("use tables::tuning::*; fn main() {{ {body} }}");
    project.write("main.rs", main);
    for line in [
        "--crate-type lib tables.rs",
        "--extern tables=libtables.rlib main.rs",
    ] {
        succeed(&mut project.program("rustc", &format!("--edition 2021 -D warnings {line}")));
    }
    let output = run(&mut project.program(project.path("main"), ""));
    assert_eq!(output.status, 0, "{}", output.err);
    [output.out, output.err]
}

#[test]
fn only_what_may_run_is_timed_and_failures_are_recorded() {
    let head = r#"axes = ["n"]
        constraints = ["divides(A, size.n)", "B * bytes <= 32"]
        keys = { shift = "string" }
        requires = { wide = "A == 4 && B == 4" }"#;
    let project = declared(head, TILES);
    project.ok("ban k --where 'A == 4 && B == 2' --vendor AMD --reason x");
    let [csv, said] = tune(
        &project,
        r#"let tuner = Tuner::new(Query::new("Radeon X").features(&[]), host!());
        for shift in ["-1", "-x"] {
            let best = k::tune(&tuner, Precision::F64, k::Problem { n: 12, shift }, |trial| {
                match (trial.params.a, trial.params.b) {
                    (1, 1) => panic!("out of bounds"),
                    (1, 2) => None,
                    (a, b) => Some(f64::from(20 - a * b - b)),
                }
            });
            assert_eq!(best.map(|best| (best.params.a, best.params.b)), Some((2, 4)));
        }"#,
    );
    assert_has(
        &said,
        &["B=1) panicked", "B=2) failed", "7 timed", "2 failed"],
    );
    let lints = "--edition 2021 --crate-type lib --emit metadata -D warnings -D clippy::pedantic";
    succeed(&mut project.program("clippy-driver", &format!("{lints} tables.rs")));
    project.write("mine.csv", &csv);
    project.ok("update mine.csv");
    for shift in ["-1", "-x"] {
        let asked = "lookup k --device 'Radeon X' --precision f64 --size n=12";
        let answer = project.json(&format!("{asked} --key shift={shift}"));
        assert_eq!(answer["params"], serde_json::json!({"A": 2, "B": 4}));
        assert_eq!(answer["notes"], serde_json::json!([]), "{csv}");
    }
}

/// The clock is made up: it slows down by a thousandth with each sample, and every third is disturbed.
#[test]
fn drift_and_noise_favour_none_and_the_hopeless_are_given_up() {
    let project = declared("", TILES);
    project.prepend("data/tunedb.toml", "trials = 6");
    let [csv, _] = tune(
        &project,
        r#"let (tuner, mut clock, mut counts) = (Tuner::new(Query::new("X"), host!()), 0, [0; 16]);
        let best = k::tune(&tuner, Precision::F32, |trial| {
            let at = k::SPACE.iter().position(|one| *one == trial.params)?;
            assert_eq!(trial.is_first, counts[at] == 0);
            (clock, counts[at]) = (clock + 1, counts[at] + 1);
            let time = match at { 15 => 0.993, 3 => 5000.0, 4 => 9.0, _ => 1.0 };
            Some(time * (1.0 + f64::from(clock) / 1e3) * if clock % 3 == 0 { 1.5 } else { 1.0 })
        });
        assert_eq!(best.unwrap().params, k::SPACE[15]);
        assert!(counts[3] == 1 && counts[4] == 3 && counts[0] == counts[15], "{counts:?}");
        k::tune_trials(&tuner, Precision::F16, 4, |trial| Some(trial.time(|| trial.params.a)));"#,
    );
    let trials = Vec::from_iter(csv.lines().filter(|line| line.contains("f16")));
    assert_eq!(trials.len(), 4);
    assert!(
        trials[0].contains(",2,1,") && !trials[0].ends_with(','),
        "{csv}"
    );
}

#[test]
fn two_chips_of_one_name_stay_apart() {
    let project = declared("", TILES);
    let [csv, _] = tune(
        &project,
        r#"for (id, best) in [(0x1681, 4), (0x164e, 8)] {
            let query = Query::new("AMD Radeon(TM) Graphics").vendor_id(0x1002).device_id(id);
            k::tune(&Tuner::new(query, host!()), Precision::F32, |trial| Some(if trial.params.a == best { 1.0 } else { 2.0 }));
        }"#,
    );
    project.import_csv(&csv);
    for (id, best) in [("0x1681", 4), ("0x164e", 8)] {
        let asked = format!("lookup k --device 'AMD Radeon(TM) Graphics' --device-id {id}");
        assert_eq!(project.json(&asked)["params"]["A"], best);
    }
}

#[test]
fn the_tutorial_works() {
    let (project, mut folder) = (Project::bare(), String::new());
    let page = std::fs::read_to_string(repo("docs/tutorial.md")).unwrap();
    let cargo = |folder: &str, line: &str| {
        let mut command = Command::new(env!("CARGO"));
        command.args(words(line)).current_dir(project.path(folder));
        succeed(command.env("CARGO_TARGET_DIR", project.path("target")))
    };
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "sh" {
            let path = text.split_whitespace().nth(1).unwrap();
            let lines = text.lines().skip(1).filter(|line| !line.is_empty()).count();
            assert!(path != "examples/tune.rs" || lines <= 15);
            project.write(&format!("{folder}/{path}"), text);
            continue;
        }
        for line in text.lines() {
            match (line.split_once(' ').unwrap(), line.split_once(" > ")) {
                (("cd", name), _) => name.clone_into(&mut folder),
                (("tunedb", line), _) => {
                    succeed(project.command(line).current_dir(project.path(&folder)));
                }
                (_, Some((line, file))) => {
                    project.write(&format!("{folder}/{file}"), cargo(&folder, &line[6..]));
                }
                ((_, line), None) => _ = cargo(&folder, line),
            }
        }
    }
    // Each size is right, and comes from this processor's own row.
    project.write(
        "tiles/examples/multiply.rs",
        r#"use tiles::tuning::{Level, Precision, Query, cpu, multiply::{Problem, lookup}};
        fn main() { for n in [64, 100, 33] {
            let (a, mut c) = (vec![1.0; n * n], vec![0.0; n * n]);
            tiles::multiply(n, &a, &a, &mut c);
            assert_eq!(c, vec![n as f32; n * n]);
            let choice = lookup(Query::cpu(cpu!()).identify(), Precision::F32, Problem { n: n as u64 });
            assert!(choice.fits && choice.level == Level::Device);
        } }"#,
    );
    cargo("tiles", "run --example multiply");
    succeed(&mut project.program("git", "-C tiles add -A"));
    let commit = "-C tiles -c user.name=t -c user.email=t@example.invalid commit -m tuned";
    succeed(&mut project.program("git", commit));
    cargo("tiles", "package --offline");
}
