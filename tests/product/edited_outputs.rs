//! Generated files that people and git have changed.

use crate::common::{Project, assert_has, run};

const RESULTS: &str = "kernel,device,A,time_ms\nk,X,11,1\nk,Y,22,1\nl,X,33,1";

/// `out/k.rs` has a banner, and `out/k.txt` has none.
fn generated() -> Project {
    let project = Project::with_csv(RESULTS);
    let rows = "{% for row in rows %}{% if row.device %}A = {{ row.values.A }}\n.\n.\n.\n{% endif %}{% endfor %}";
    project.write(
        "set/{kernel}.rs.tera",
        format!("// {{{{ banner }}}}\n{rows}"),
    );
    project.write("set/{kernel}.txt.tera", rows);
    project.write(
        "data/tunedb.toml",
        "format = 3\n[[output]]\ntemplate = '../set'\nout = '../out'\n",
    );
    project.write("x.csv", "kernel,device,A,time_ms\nk,X,44,0.1\n");
    project.write("y.csv", "kernel,device,A,time_ms\nk,Y,55,0.1\n");
    project.ok("generate");
    project.commit();
    project
}

#[test]
fn an_edit_is_overwritten_only_by_force() {
    for file in ["out/k.rs", "out/k.txt"] {
        for is_committed in [false, true] {
            let project = generated();
            let written = project.read(file);
            project.write(file, written.replace("A = 11", "A = 12"));
            if is_committed {
                project.commit();
            }
            let before = ["data", "out"].map(|folder| project.snapshot(folder));
            for (status, line) in [
                (2, "generate"),
                (2, "update x.csv"),
                (1, "generate --check"),
            ] {
                assert_has(
                    &project.fails(status, line),
                    &[file, "was edited", "--force"],
                );
            }
            assert_eq!(
                ["data", "out"].map(|folder| project.snapshot(folder)),
                before
            );
            project.ok("generate --force");
            assert_eq!(project.read(file), written);
        }
    }
}

#[test]
fn an_edited_file_is_not_deleted_either() {
    for (edited, other) in [("out/l.rs", "out/l.txt"), ("out/l.txt", "out/l.rs")] {
        let project = generated();
        project.write(edited, project.read(edited) + "mine");
        project.ok("remove --kernel l");
        assert_has(
            &project.fails(0, "generate"),
            &[edited, "stays because it was edited"],
        );
        assert!(project.read(edited).ends_with("mine") && !project.path(other).exists());
    }
}

#[test]
fn other_white_space_is_no_edit() {
    let project = generated();
    for file in ["out/k.rs", "out/k.txt"] {
        project.write(
            file,
            project.read(file).replace(" = ", "=").replace('\n', "\r\n"),
        );
    }
    project.ok("update x.csv");
    assert_has(&project.read("out/k.txt"), &["A = 44"]);
}

#[test]
fn what_git_merged_is_regenerated() {
    // The first pair changes one line of `k.txt` in two ways, and the second two lines, which git joins by itself.
    for other in [
        "kernel,device,A,time_ms\nk,X,66,0.01\n",
        "kernel,device,A,time_ms\nk,Y,66,0.1\n",
    ] {
        let project = generated();
        project.write("other.csv", other);
        project.commit();
        for (branch, file) in [("one", "x.csv"), ("two", "other.csv")] {
            project.git(&format!("checkout -q -b {branch} main"));
            project.ok(&format!("update {file}"));
            project.commit();
        }
        run(&mut project.program(
            "git",
            "-c user.name=test -c user.email=test@example.invalid merge one",
        ));
        assert_has(&project.read("out/k.rs"), &["<<<<<<<"]);
        project.ok("update y.csv");
        project.ok("generate --template set --out fresh");
        assert_eq!(project.snapshot("out"), project.snapshot("fresh"));
    }
}

#[test]
fn check_tells_another_version_from_other_data() {
    let project = generated();
    let (own, written) = (tunedb::Generator::version(), project.read("out/l.rs"));
    assert_has(
        &written,
        &[concat!(", version ", env!("CARGO_PKG_VERSION"), "+")],
    );
    let older = written.replace(own, "0.0.7+abcd");

    // The version alone changes nothing.
    project.write("out/l.rs", &older);
    assert_has(
        &project.fails(0, "generate --check"),
        &["0.0.7+abcd", "both give the same"],
    );
    project.ok("generate");
    assert_eq!(project.read("out/l.rs"), older);

    project.ok("import x.csv");
    assert_has(
        &project.fails(1, "generate --check"),
        &["another version", "0.0.7+abcd", own],
    );
    project.ok("generate");
    assert_eq!(project.read("out/l.rs"), written);

    project.ok("import y.csv");
    let said = project.fails(1, "generate --check");
    assert!(said.contains("do not match the database") && !said.contains("version"));
}
