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
    for page in ["docs/importing.md", "docs/reviewing.md", "docs/devices.md"] {
        run_transcripts(page);
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let text = heading.trim_start_matches('#').trim().to_lowercase();
    text.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "")
        .replace(' ', "-")
}

#[test]
fn the_manuals_links_lead_somewhere() {
    let manual = fs::read_dir(repo("docs")).unwrap();
    let others = [
        "README.md",
        "CHANGELOG.md",
        "examples/wgpu-matmul/README.md",
    ];
    let pages = manual
        .map(|entry| entry.unwrap().path())
        .chain(others.map(|page| repo(page).into()))
        .filter(|path| path.extension().is_some_and(|end| end == "md"));
    let mut broken = Vec::new();
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1);
        let links = links.filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let has_anchor = || {
                let text = fs::read_to_string(&target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                headings.any(|heading| anchor(heading) == wanted)
            };
            if !target.exists() || !(wanted.is_empty() || has_anchor()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
