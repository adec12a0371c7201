//! This repository's own data, generated code and documents.

use std::fs;

use crate::common::{Project, assert_has, repo};

#[test]
fn generated_is_fresh_and_data_is_clean() {
    let project = Project::bare();
    project.ok(&format!("generate --check --db '{}'", repo("data")));
    project.ok(&format!("check --db '{}'", repo("data")));
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let project = Project::bare();
    let help = project.ok("--help");
    let commands = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = commands.filter(|command| *command != "help").collect();
    assert!(commands.len() >= 18);
    for command in commands {
        assert_has(
            &project.ok(&format!("{command} --help")),
            &[&format!("Example:\n  tunedb {command}")],
        );
    }
    assert_has(
        &project.ok("completions zsh"),
        &["#compdef tunedb", "--fail-on-regression"],
    );
}

/// Whether `actual` is `expected`, in which a line of `...` stands for any lines.
fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match expected.split_first() {
        None => actual.is_empty(),
        Some((line, rest)) if line.trim() == "..." => {
            (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..]))
        }
        Some((line, rest)) => actual.first() == Some(line) && matches(rest, &actual[1..]),
    }
}

/// Runs a document's `console` blocks in a fresh copy of this repository's data.
fn run_transcripts(document: &str) -> Project {
    let project = Project::bare();
    project.copy_from(repo("data"), "data");
    project.copy_from(repo("examples/h200"), "examples/h200");
    // The README's first command may have been run in this checkout.
    project.run("remove --device 'NVIDIA H200'");
    project.ok("generate");
    project.commit();
    let text = fs::read_to_string(repo(document))
        .unwrap()
        .replace("\r\n", "\n");
    let blocks = text
        .split("```console")
        .skip(1)
        .map(|block| block.split("```").next().unwrap());
    let steps: Vec<&str> = blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .collect();
    assert!(!steps.is_empty(), "{document}");
    for step in steps {
        let lines: Vec<&str> = step.trim_end().lines().collect();
        let output = project.run(
            lines[0]
                .trim_start_matches("cargo run --release -- ")
                .trim_start_matches("tunedb "),
        );
        assert!(
            output.status < 2 && matches(&lines[1..], &output.out.lines().collect::<Vec<_>>()),
            "{document}: {}\n{}{}",
            lines[0],
            output.out,
            output.err
        );
    }
    project
}

#[test]
fn the_readme_shows_what_really_happens() {
    let project = run_transcripts("README.md");
    let readme = fs::read_to_string(repo("README.md")).unwrap();
    let rows: Vec<&str> = readme
        .lines()
        .filter(|line| line.contains("(At::"))
        .collect();
    assert!(!rows.is_empty());
    assert_has(&project.read("generated/xdot.rs"), &rows);
}

#[test]
fn the_manual_shows_what_really_happens() {
    for page in ["docs/after-tuning.md", "docs/reviewing.md"] {
        run_transcripts(page);
    }
}
