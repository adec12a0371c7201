//! Real processes, killed and crowded.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::common::{BINARY, Project, assert_has, run};
use crate::fixtures::THREE;

fn many(prefix: &str, devices: usize) -> String {
    let rows = (0..devices).flat_map(|device| {
        ["k", "l", "m"].map(|kernel| format!("{kernel},f32,{prefix} {device},{},1\n", device + 1))
    });
    format!(
        "kernel,precision,device,A,time_ms\n{}",
        rows.collect::<String>()
    )
}

fn spawn(project: &Project, line: &str) -> Child {
    project
        .command(line)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

/// Kills the command as soon as `sign` holds. False if it finished first.
fn kill_at(project: &Project, line: &str, sign: impl Fn() -> bool) -> bool {
    let mut child = spawn(project, line);
    while child.try_wait().unwrap().is_none() && !sign() {}
    _ = child.kill();
    !child.wait().unwrap().success()
}

#[test]
fn a_killed_writer_leaves_the_old_database_or_the_new() {
    let start = || {
        let project = Project::with_csv(&many("Radeon", 40));
        project.write("new.csv", many("GeForce", 40));
        project
    };
    let mut kills = 0;
    for line in ["import new.csv", "remove --vendor AMD --kernel l"] {
        let finished = start();
        let old = finished.ok("list runs");
        finished.ok(line);
        let new = finished.ok("list runs");
        // While it stages its first file, a later one, and once it has committed.
        for sign in ["0", "60", "journal"] {
            let project = start();
            kills += usize::from(kill_at(&project, line, || {
                project.path("data/.pending").join(sign).exists()
            }));
            let seen = project.ok("list runs");
            assert!(seen == old || seen == new, "{line}, killed at {sign}");
            project.run(line);
            assert_eq!(
                project.snapshot("data"),
                finished.snapshot("data"),
                "{line}, killed at {sign}"
            );
        }
    }
    assert!(kills > 0, "no process was killed in time");
}

#[test]
fn a_killed_generate_leaves_whole_files() {
    let rows: String = (0..40).map(|kernel| format!("k{kernel},X,1,1\n")).collect();
    let project = Project::with_csv(&format!("kernel,device,A,time_ms\n{rows}"));
    project.ok("generate --out whole");
    let whole = project.snapshot("whole");
    kill_at(&project, "generate", || {
        project.path("generated/k1.rs").exists()
    });
    for (name, bytes) in project
        .snapshot("generated")
        .into_iter()
        .filter(|(name, _)| name.ends_with(".rs"))
    {
        assert_eq!(bytes, whole[&name]);
    }
    project.ok("generate");
    assert_eq!(project.snapshot("generated"), whole);
}

#[test]
fn a_write_that_fails_changes_nothing() {
    let project = Project::with_csv(THREE);
    project.ok("generate");
    let rows: String = (0..500)
        .map(|value| format!("k,f32,Big,{value},1\n"))
        .collect();
    project.write(
        "big.csv",
        format!("kernel,precision,device,A,time_ms\nk,f32,Small,1,1\n{rows}"),
    );
    let before = project.snapshot("");
    // A limit on the size of files fails a write halfway, as a full disk does.
    let output = run(project
        .program("sh", "-c")
        .arg("trap '' XFSZ; ulimit -f 4; exec \"$0\" update big.csv")
        .arg(BINARY));
    assert_eq!(output.status, 2);
    assert_has(&output.err, &["cannot write the file", "free some space"]);
    assert_eq!(project.snapshot(""), before);
}

#[test]
fn a_read_only_checkout_reads_and_refuses_to_write() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    let project = Project::with_csv(THREE);
    project.write("new.csv", many("GeForce", 1));
    fs::copy(BINARY, project.path("tunedb")).unwrap();
    let chmod =
        |mode: &str| crate::common::succeed(&mut project.program("chmod", &format!("-R {mode} .")));
    chmod("a+rX,a-w");
    let before = project.snapshot("data");
    let attempt = |line: &str| {
        // Through a shell, which waits out another test's fork that still holds the copy open.
        let mut command = project.program("sh", "-c");
        command.arg(format!("until ./tunedb --version >/dev/null 2>&1 || [ $((n += 1)) -gt 500 ]; do :; done; exec ./tunedb {line}"));
        if fs::metadata(project.path("")).unwrap().uid() == 0 {
            // Permissions do not bind root.
            command.uid(65534).gid(65534);
        }
        run(&mut command)
    };
    let (read, write) = (attempt("lookup k"), attempt("import new.csv"));
    chmod("u+w");
    assert_eq!(
        (read.status, write.status),
        (0, 2),
        "{}{}",
        read.err,
        write.err
    );
    assert_has(&write.err, &["check the permissions"]);
    assert_eq!(project.snapshot("data"), before);
}

#[test]
fn writers_at_once_lose_nothing_and_readers_see_whole_imports() {
    let project = Project::new();
    (0..4).for_each(|number| {
        project.write(
            &format!("{number}.csv"),
            many(&format!("GeForce {number} of"), 20),
        )
    });
    let mut writers: Vec<Child> = (0..4)
        .map(|number| spawn(&project, &format!("import {number}.csv")))
        .collect();
    while writers
        .iter_mut()
        .any(|writer| writer.try_wait().unwrap().is_none())
    {
        assert_eq!(project.json("list runs").as_array().unwrap().len() % 60, 0);
    }
    assert_eq!(project.json("list runs").as_array().unwrap().len(), 240);
}

#[test]
fn a_second_writer_says_that_it_waits() {
    let project = Project::new();
    project.write("new.csv", many("GeForce", 1));
    let lock = File::open(project.path("data/.lock")).unwrap();
    lock.lock().unwrap();
    let mut writer = project
        .command("import new.csv")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_has(
        &BufReader::new(writer.stderr.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap(),
        &["Waiting"],
    );
    assert!(!project.path("data/devices").exists());
    lock.unlock().unwrap();
    assert!(writer.wait().unwrap().success());
}

#[test]
fn a_planted_journal_cannot_reach_outside() {
    let project = Project::with_csv(THREE);
    project.write("precious", "");
    project.write("data/.pending/journal", "delete ../precious\n");
    assert_has(
        &project.fails(2, "import input.csv"),
        &["journal", "line 1"],
    );
    assert!(project.path("precious").exists());
}

#[test]
fn a_closed_pipe_is_quiet() {
    let project = Project::with_csv(THREE);
    for line in ["table", "table --format json", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = run(project.command(line).stdout(writer));
        assert_eq!((output.status, output.err.as_str()), (0, ""), "{line}");
    }
}
