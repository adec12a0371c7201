//! Nothing is lost between an import and somebody else's checkout of it.

use std::fs;

use crate::common::{Project, assert_has};

fn results(device: &str, times: [u32; 2]) -> String {
    let [small, large] = times;
    format!("kernel,device,TILE,time_ms\nk,{device},16,{small}\nk,{device},32,{large}")
}

/// Lays the database out as format 2 did: one description above a device's batches, and no `.gitignore`.
fn to_format_2(project: &Project) {
    for name in project.snapshot("data").into_keys() {
        if let Some((device, _)) = name
            .strip_suffix("/device.toml")
            .and_then(|batch| batch.rsplit_once('/'))
        {
            let above = project.path(&format!("data/{device}/device.toml"));
            fs::rename(project.path(&format!("data/{name}")), above).unwrap();
        }
    }
    fs::remove_file(project.path("data/.gitignore")).unwrap();
    project.write(
        "data/tunedb.toml",
        project
            .read("data/tunedb.toml")
            .replace("format = 3", "format = 2"),
    );
}

#[test]
fn measurements_get_past_the_projects_gitignore() {
    for is_old in [false, true] {
        let project = Project::with_csv(&results("G1", [2, 1]));
        if is_old {
            to_format_2(&project);
        }
        project.write(".gitignore", "*.csv\n*.toml\n*.lock\n.*\ndevices/\n");
        project.import_csv(&results("G2", [1, 2]));
        project.ok("export shipped");
        project.commit();
        project.ok("check");
        project.git("clone -q . clone");
        for folder in ["data", "shipped"] {
            assert_eq!(
                project.snapshot(&format!("clone/{folder}")),
                project.snapshot(folder)
            );
        }
    }
}

#[test]
fn an_ignored_database_is_an_error() {
    for (file, rule) in [(".gitignore", "data/"), ("data/.gitignore", "*.csv")] {
        let project = Project::new();
        project.write(file, rule);
        project.commit();
        assert_has(
            &project.import_csv(&results("G1", [2, 1])),
            &["git ignores"],
        );
        assert_has(
            &project.fails(1, "check"),
            &["git ignores", "git check-ignore -v data/devices/"],
        );
        project.git("add -f data");
        project.ok("check");
    }
}

#[test]
fn any_import_can_be_reverted() {
    for is_old in [false, true] {
        let project = Project::with_csv(&results("G1", [1, 2]));
        project.write(".gitignore", "input.csv");
        project.commit();
        project.import_csv(&results("G2", [1, 20]));
        if is_old {
            to_format_2(&project);
        }
        project.commit();
        project.import_csv(&results("G2", [3, 2]));
        assert_has(&project.read("data/tunedb.toml"), &["format = 3"]);
        project.commit();
        assert_eq!(project.rows("list runs").len(), 3);
        project.git("revert --no-edit HEAD^");
        assert_eq!(project.lookup("k --device G2"), "device: TILE=32");
        project.ok("check");
    }
}

#[test]
fn a_device_of_format_2_keeps_its_description_as_long_as_it_needs_it() {
    let project = Project::with_csv(&results("G1", [1, 2]));
    to_format_2(&project);
    let old = project.rows("list runs")[0]["run"]
        .as_str()
        .unwrap()
        .to_owned();
    project.import_csv(&results("G1", [3, 2]));
    project.import_csv(&results("G1", [4, 2]));
    project.ok(&format!("remove --run {old}"));
    assert_eq!(project.lookup("k --device G1"), "device: TILE=32");
    project.ok("remove --device G1");
    assert!(!project.path("data/devices").exists());
}

#[test]
fn a_sparse_checkout_that_lacks_a_device_is_refused() {
    let project = Project::with_csv(&results("G1", [1, 2]));
    project.import_csv(&results("G2", [2, 1]));
    project.ok("generate");
    project.write("other/file", "");
    project.commit();
    project.git("worktree add -q linked");
    for tree in [".", "linked"] {
        let before = project.snapshot(&format!("{tree}/generated"));
        let sparse = |rule: &str| {
            project.git(&format!(
                "-C {tree} sparse-checkout set --no-cone '/*' '{rule}'"
            ))
        };
        sparse("!/data/devices/g2-*");
        for line in ["generate", "update input.csv", "export out", "lookup k"] {
            let message = project.fails(2, &format!("{line} --db {tree}/data"));
            assert_has(&message, &["devices/g2-", "git sparse-checkout add data"]);
        }
        assert_eq!(project.snapshot(&format!("{tree}/generated")), before);
        sparse("!/other");
        project.ok(&format!("generate --check --db {tree}/data"));
    }
}
