//! Branches that each import, merged with plain git.

use crate::common::{Project, assert_has, repo, run, words};

/// Runs each of two lists of commands on a branch of its own, and merges them. Says whether that went cleanly.
fn merge(project: &Project, branches: [&[&str]; 2]) -> bool {
    project.commit();
    for (branch, commands) in ["one", "two"].into_iter().zip(branches) {
        project.git(&format!("checkout -q -b {branch} main"));
        commands.iter().for_each(|command| _ = project.ok(command));
        project.commit();
    }
    let line =
        "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false merge one";
    run(&mut project.program("git", line)).status == 0
}

fn with_files(project: Project) -> Project {
    let files = [
        ("base", "k,GeForce X,1,1\nk,GeForce X,2,1.01"),
        ("again", "k,GeForce X,1,1.02\nk,GeForce X,2,0.99"),
        ("more", "k,GeForce X,1,1.02\nk,GeForce X,3,0.995"),
        ("other", "j,GeForce X,1,1"),
        ("third", "i,GeForce X,1,1"),
        ("y", "k,GeForce Y,1,1"),
        ("y2", "k,GeForce Y,2,3"),
        ("z", "k,GeForce Z,1,1"),
    ];
    for (name, rows) in files {
        project.write(
            &format!("{name}.csv"),
            format!("kernel,device,A,time_ms\n{rows}\n"),
        );
    }
    project.ok("import base.csv");
    project
}

#[test]
fn imports_merge_whatever_they_add() {
    for [one, two] in [
        ["y.csv", "z.csv"],
        ["other.csv", "third.csv"],
        ["again.csv", "more.csv"],
        ["y.csv", "y2.csv"],
        ["again.csv other.csv", "again.csv more.csv"],
    ] {
        let project = with_files(Project::new());
        assert!(
            merge(
                &project,
                [&[&format!("import {one}")], &[&format!("import {two}")]]
            ),
            "{one} {two}"
        );
        project.ok("check");
        assert_eq!(project.lookup("k --device 'GeForce X'"), "device: A=1");
        let in_turn = with_files(Project::new());
        in_turn.ok(&format!("import {one} {two}"));
        assert_eq!(project.rows("list runs"), in_turn.rows("list runs"));
        for project in [&project, &in_turn] {
            project.ok("reselect");
        }
        assert_eq!(project.snapshot("data"), in_turn.snapshot("data"));
    }
}

#[test]
fn a_run_that_both_branches_imported_is_removed_from_both() {
    let project = with_files(Project::new());
    assert!(merge(
        &project,
        [
            &["import other.csv again.csv"],
            &["import other.csv more.csv"]
        ]
    ));
    assert_has(&project.ok("remove j"), &["Removed 1 run"]);
    assert_eq!(project.rows("list runs").len(), 3);
}

#[test]
fn a_rename_merges_with_an_import_under_the_old_names() {
    let project = with_files(Project::new());
    assert!(merge(
        &project,
        [
            &["rename parameter k A B", "rename kernel k q"],
            &["import y.csv"]
        ]
    ));
    assert_eq!(project.lookup("q --device 'GeForce Y'"), "device: B=1");
    project.ok("check");
}

#[test]
fn format_1_moves_on_with_its_first_import_on_each_branch_and_keeps_its_files() {
    let project = Project::bare();
    project.copy_from(repo("tests/format-1"), ".");
    let (before, runs) = (project.snapshot("data"), project.rows("list runs"));
    let own = runs
        .iter()
        .find(|run| run["kernel"] == "k" && !run["device"].is_null())
        .unwrap();
    let field = |name: &str| own[name].as_str().unwrap_or_default();
    for a in [11, 12] {
        let row = ["device", "vendor", "type", "architecture", "precision"]
            .map(field)
            .join(",");
        project.write(
            &format!("{a}.csv"),
            format!(
                "kernel,device,vendor,type,architecture,precision,A,time_ms\nk,{row},{a},{a}\n"
            ),
        );
    }
    assert!(merge(&project, [&["import 11.csv"], &["import 12.csv"]]));
    let after = project.snapshot("data");
    let changed = Vec::from_iter(
        before
            .keys()
            .filter(|path| before.get(*path) != after.get(*path)),
    );
    assert_eq!(changed, ["tunedb.toml"]);
    assert_has(&project.read("data/tunedb.toml"), &["format = 3"]);
    assert_eq!(
        after.len(),
        before.len() + 7 + usize::from(!before.contains_key(".lock"))
    );

    project.ok("reselect");
    let now = project.rows("list runs");
    assert!(now.len() == runs.len() + 2 && runs.iter().all(|run| now.contains(run)));
    assert_has(&project.ok("import input.csv"), &["Added 0 runs"]);
}

#[test]
fn the_advice_on_a_conflict_leads_out_of_it() {
    let project = Project::new();
    project.import_csv("kernel,device,precision,A,time_ms\nk,X,f16,1,1\nk,X,f32,1,1\nk,X,f64,1,1");
    assert!(!merge(
        &project,
        [&["remove --precision f16"], &["remove --precision f32"]]
    ));
    let message = project.fails(2, "table");
    let advice = message
        .split('`')
        .find_map(|piece| piece.strip_prefix("git "))
        .unwrap();
    assert_eq!(words(advice)[0], "restore");
    project.git(advice);
    project.ok("check");
    assert_eq!(project.rows("list runs").len(), 2);
}
