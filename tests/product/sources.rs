//! Folders of results that the database mirrors.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Project, assert_has, repo};
use crate::fixtures::table;

/// A database without outputs, whose source `results` has these further lines.
fn with_source(options: &str) -> Project {
    let project = Project::new();
    set_source(&project, &format!("path = '../results'\n{options}"));
    fs::create_dir(project.path("results")).unwrap();
    project
}

fn set_source(project: &Project, lines: &str) {
    project.write(
        "data/tunedb.toml",
        format!("format = 3\n[[source]]\n{lines}\n"),
    );
}

/// Writes a file in which `tile` is the device's best.
fn put(project: &Project, file: &str, device: &str, tile: u32) {
    project.write(
        file,
        format!("kernel,device,TILE,time_ms\nk,{device},{tile},1\nk,{device},1,2\n"),
    );
}

/// Each run's device and file.
fn runs(project: &Project) -> Vec<String> {
    let text = |run: &Value, key: &str| run[key].as_str().unwrap().to_owned();
    let runs = project.rows("list runs");
    runs.iter()
        .map(|run| text(run, "device") + " " + &text(run, "source"))
        .collect()
}

#[test]
fn new_changed_and_deleted_files_are_followed() {
    let project = with_source("");
    for (file, device) in [("a", "G1"), ("b", "G2"), ("deep/c", "G3")] {
        put(&project, &format!("results/{file}.csv"), device, 16);
    }
    project.write("results/notes.txt", "From Tuesday.");
    assert_has(
        &project.ok("update"),
        &["new: results/a.csv, results/b.csv, results/deep/c.csv"],
    );

    put(&project, "results/a.csv", "G1", 64);
    put(&project, "results/d.csv", "G4", 8);
    fs::remove_file(project.path("results/b.csv")).unwrap();
    let before = project.snapshot("data");
    assert_has(
        &project.ok("update --dry-run"),
        &[
            "new: results/d.csv",
            "changed: results/a.csv",
            "deleted: results/b.csv",
            "unchanged: 1 file",
            "removed: 2 runs",
        ],
    );
    assert_eq!(project.snapshot("data"), before);
    project.ok("update");
    assert_eq!(runs(&project), ["G1 a.csv", "G3 c.csv", "G4 d.csv"]);
    assert_eq!(project.lookup("k --device G1"), "device: TILE=64");

    // Other line ends are no change, and an unchanged file is not even found to be known.
    project.write(
        "results/a.csv",
        project.read("results/a.csv").replace('\n', "\r\n"),
    );
    let before = project.snapshot("data");
    let summary = project.json("update");
    assert_eq!(summary["known"], 0);
    assert_eq!(
        summary["sources"],
        json!({"new": [], "changed": [], "deleted": [], "unchanged": 3, "removed": 0})
    );
    assert_eq!(project.snapshot("data"), before);

    project.write("data/tunedb.toml", "format = 3\n");
    project.ok("update");
    assert!(runs(&project).is_empty() && !project.path("data/mirrored").exists());
    assert_has(&project.fails(2, "update"), &["no source is listed"]);
}

#[test]
fn a_run_stays_while_any_file_gives_it_or_it_was_imported_by_hand() {
    let project = with_source("");
    for (file, device) in [
        ("results/a", "G1"),
        ("results/b", "G1"),
        ("results/c", "G2"),
        ("results/d", "G3"),
        ("x", "G2"),
        ("y", "G3"),
        ("z", "G4"),
    ] {
        put(&project, &format!("{file}.csv"), device, 16);
    }
    project.ok("import x.csv z.csv");
    project.ok("update");
    project.ok("import y.csv");
    project.ok("reselect");
    for file in ["a", "c", "d"] {
        fs::remove_file(project.path(&format!("results/{file}.csv"))).unwrap();
    }
    assert_has(
        &project.fails(0, "update"),
        &["also imported by hand", "(x.csv)", "(d.csv)"],
    );
    assert_eq!(
        Vec::from_iter(runs(&project).iter().map(|run| &run[..2])),
        ["G1", "G2", "G3", "G4"]
    );
    fs::rename(project.path("results/b.csv"), project.path("results/e.csv")).unwrap();
    assert_eq!(project.json("update")["sources"]["removed"], 0);
    assert_eq!(runs(&project)[0], "G1 e.csv");
    fs::remove_file(project.path("results/e.csv")).unwrap();
    project.ok("update");
    assert_eq!(runs(&project).len(), 3);
    put(&project, "results/f.csv", "G5", 16);
    assert_has(
        &project.fails(0, "import results/f.csv"),
        &["is in a source"],
    );
}

#[test]
fn a_source_takes_every_option_of_import() {
    let project = with_source(
        "kernel = 'mm'\ndevice = 'G1'\nprecision = 32\nrevision = 2\naxes = ['m']\nignore = 'note'\ncolumn = { t = 'time_us' }\nsize = { n = 8 }\nkey = 'shape=[1, 2]'\nskip_bad = true",
    );
    project.write("results/a.csv", "m,TILE,note,t\n4,16,x,2\n4,32,y,1\n");
    project.ok("update");
    let by_hand = Project::new();
    by_hand.copy_from(project.path("results"), "results");
    by_hand.ok("import results --kernel mm --device G1 --precision 32 --revision 2 --axes m --ignore note --column t=time_us --size n=8 --key 'shape=[1, 2]'");
    assert_eq!(project.rows("list runs"), by_hand.rows("list runs"));

    project.write(
        "data/tunedb.toml",
        project.read("data/tunedb.toml").replace("G1", "G2"),
    );
    project.ok("update");
    assert_eq!(runs(&project), ["G2 a.csv"]);

    let help = project.ok("import --help");
    let flags = help
        .lines()
        .filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next());
    let is_option = |flag: &str| {
        tunedb::Import::OPTIONS
            .iter()
            .any(|option| option.name == flag)
    };
    let mut others = Vec::from_iter(flags.filter(|flag| !is_option(flag)));
    others.sort_unstable();
    assert_eq!(others, ["db", "dry-run", "format"]);
    assert_has(&project.fails(2, "update --device G3"), &["[[source]]"]);
}

#[test]
fn a_file_in_two_sources_gets_the_inner_ones_options() {
    let project =
        with_source("device = 'Outer'\n[[source]]\npath = '../results/inner'\ndevice = 'Inner'");
    put(&project, "results/a.csv", "G", 16);
    put(&project, "results/inner/b.csv", "G", 32);
    project.ok("update");
    assert_eq!(runs(&project), ["Inner b.csv", "Outer a.csv"]);
}

#[test]
fn a_faulty_source_changes_nothing() {
    let project = with_source("");
    put(&project, "results/a.csv", "G1", 16);
    project.ok("update");
    let before = project.snapshot("data/devices");
    for (lines, cause) in [
        ("path = '../reslts'", "reslts: the source is missing"),
        (
            "path = '../..'",
            "line 2: the source `../..` leads out of the project",
        ),
        ("path = '.'", "is part of the database"),
        ("kernel = 'k'", "line 2: the source has no `path`"),
        (
            "path = '../results'\ndevise = 'X'",
            "did you mean `device`?",
        ),
        (
            "path = '../results'\nfrom = 'cvs'",
            "line 2: unknown format",
        ),
        ("path = '../results'\nrevision = 3.10", "double quotes"),
        ("path = '../results'\nreplace = 'yes'", "true or false"),
        (
            "path = '../results'\n[[source]]\npath = '../results/'",
            "listed twice",
        ),
        (
            "path = '../results'\n[[output]]\ntemplate = 'rust'\nout = '../results/code'",
            "both a source and an output",
        ),
    ] {
        set_source(&project, lines);
        assert_has(&project.fails(2, "update"), &[cause]);
        assert_eq!(project.snapshot("data/devices"), before);
    }
    set_source(&project, "path = '../results'");
    project.write("set/results/x.tera", "");
    for line in ["generate --out results", "generate --template set --out ."] {
        assert_has(&project.fails(2, line), &["both a source and an output"]);
    }
    project.ok("generate --template markdown --out .");
}

#[cfg(unix)]
#[test]
fn a_link_in_a_source_leads_no_further_than_the_project() {
    let (project, outside) = (with_source(""), Project::bare());
    put(&project, "elsewhere/a.csv", "G1", 16);
    put(&outside, "secret.csv", "G2", 16);
    let link = |target, name| std::os::unix::fs::symlink(target, project.path(name)).unwrap();
    link(project.path("elsewhere"), "results/near");
    link(project.path("results"), "results/loop");
    link(project.path("nowhere"), "results/dangling");
    project.ok("update");
    link(outside.path(""), "results/far");
    assert_has(&project.fails(2, "update"), &["far: the link leads out"]);
    assert_eq!(runs(&project), ["G1 a.csv"]);
}

#[test]
fn a_file_that_breaks_stops_the_update_or_keeps_its_runs() {
    for broken in ["kernel,device,TILE,time_ms\nk,G1,16,1,1,1\n", "Lost.", ""] {
        let project = with_source("");
        put(&project, "results/a.csv", "G1", 16);
        project.ok("update");
        project.write("results/a.csv", broken);
        put(&project, "results/b.csv", "G2", 16);
        assert_has(&project.fails(2, "update"), &["results/a.csv"]);
        for _ in 0..2 {
            assert_has(
                &project.fails(0, "update --skip-bad"),
                &["skipped results/a.csv"],
            );
            assert_eq!(runs(&project), ["G1 a.csv", "G2 b.csv"]);
        }
        put(&project, "results/a.csv", "G1", 32);
        project.ok("update");
        assert_eq!(project.candidates("k --device G1")[0], "TILE=32");
        assert_eq!(runs(&project).len(), 2);
    }
}

#[test]
fn damaged_lists_and_removed_runs_are_mended() {
    let project = with_source("");
    project.write(
        "results/a.csv",
        "kernel,device,TILE,time_ms\nk,G1,16,1\nk,G2,16,1\n",
    );
    project.ok("update");
    let whole = project.snapshot("data");
    let list = format!(
        "data/{}",
        whole
            .keys()
            .find(|name| name.starts_with("mirrored/") && name.ends_with(".csv"))
            .unwrap()
    );
    let text = project.read(&list);
    let (start, rest) = text.split_once(' ').unwrap();
    for damaged in [String::new(), format!("{start}{}", &rest[12..])] {
        project.write(&list, damaged);
        project.ok("update");
        assert_eq!(project.snapshot("data"), whole);
    }
    project.ok("remove --device G1");
    project.ok("update");
    assert_eq!(runs(&project).len(), 2);
}

#[test]
fn archives_and_runs_made_of_several_files_are_followed_too() {
    let project = with_source("device = 'Card'");
    project.copy_from(
        repo("tests/formats/measured/criterion"),
        "results/criterion",
    );
    let archive = |tile: u32| {
        let mut archive =
            zip::ZipWriter::new(fs::File::create(project.path("results/a.zip")).unwrap());
        archive
            .start_file("in/a.csv", zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::Write::write_all(
            &mut archive,
            format!("kernel,TILE,time_ms\nk,{tile},1\n").as_bytes(),
        )
        .unwrap();
        archive.finish().unwrap();
    };
    archive(16);
    project.ok("update");
    archive(32);
    assert_eq!(
        project.json("update")["sources"]["changed"],
        json!(["results/a.zip"])
    );
    fs::remove_dir_all(project.path("results/criterion/transpose/TILE=16")).unwrap();
    project.ok("update");
    let fresh = Project::new();
    fresh.copy_from(project.path("results"), "results");
    fresh.ok("import results --device Card");
    assert_eq!(project.ok("table"), fresh.ok("table"));
    assert_eq!(runs(&project).len(), runs(&fresh).len());
}

#[test]
fn a_table_that_loses_a_device_takes_its_row_along() {
    let project = with_source("");
    project.write(
        "results/k.hpp",
        table(&[("GeForce X", 7), ("GeForce Y", 8), ("", 3)], 2),
    );
    project.ok("update");
    project.write("results/k.hpp", table(&[("GeForce X", 7), ("", 4)], 2));
    assert!(!project.fails(0, "update").contains("warning"));
    let fresh = Project::new();
    fresh.copy_from(project.path("results"), "results");
    fresh.ok("import results");
    assert_eq!(project.rows("list runs"), fresh.rows("list runs"));
}

#[test]
fn branches_that_change_a_source_merge_cleanly() {
    for is_first in [true, false] {
        let project = with_source("");
        put(&project, "results/a.csv", "G1", 16);
        put(&project, "results/b.csv", "G2", 16);
        if !is_first {
            project.ok("update");
        }
        project.commit();
        for (branch, changed, device) in [("one", "a", "G1"), ("two", "b", "G2")] {
            project.git(&format!("checkout -q -b {branch} main"));
            put(
                &project,
                &format!("results/{branch}.csv"),
                "G3",
                branch.as_bytes()[0].into(),
            );
            if !is_first {
                put(&project, &format!("results/{changed}.csv"), device, 32);
            }
            project.ok("update");
            project.commit();
        }
        project.git("merge one");
        let merged = runs(&project);
        assert_eq!(merged.len(), 4);
        assert_eq!(project.json("update")["sources"]["unchanged"], 4);
        assert_eq!(runs(&project), merged);
        project.ok("check");
    }
}

#[test]
fn a_file_that_a_checkout_may_never_have_had_keeps_its_runs() {
    let project = with_source("");
    project.write(".gitignore", "private.csv");
    put(&project, "results/private.csv", "G1", 16);
    put(&project, "results/a.csv", "G2", 16);
    put(&project, "results/b.csv", "G3", 16);
    project.commit();
    assert_has(
        &project.fails(0, "update"),
        &["even if they are deleted: results/private.csv\n"],
    );
    project.commit();
    project.git("clone -q . clone");
    project.git("-C clone rm -q results/b.csv");
    assert_has(
        &project.fails(0, "update --db clone/data"),
        &[
            "ignored by git",
            "results/private.csv",
            "deleted: results/b.csv",
        ],
    );
    assert_eq!(project.rows("list runs --db clone/data").len(), 2);

    project.git("sparse-checkout set --no-cone '/*' '!/results/a.csv'");
    assert_has(
        &project.fails(2, "update"),
        &["results/a.csv: the sparse checkout"],
    );

    // Where the database is ignored too, as in a scratch folder, a missing file was deleted.
    let scratch = with_source("");
    scratch.write(".gitignore", "data/\nresults/\n");
    scratch.commit();
    put(&scratch, "results/a.csv", "G1", 16);
    scratch.ok("update");
    fs::remove_file(scratch.path("results/a.csv")).unwrap();
    scratch.ok("update");
    assert!(runs(&scratch).is_empty());
}

#[test]
fn an_update_reports_what_a_diff_does_though_it_compares_fewer_kernels() {
    let head = "kernel,device,vendor,architecture,TILE,time_ms\n";
    let project = with_source("");
    let rows = "k,Card 1,NVIDIA,,16,1\nl,Card 1,NVIDIA,,32,1\nl,Card 2,NVIDIA,SM8.6,64,1\nl,Card 3,AMD,,8,1\n";
    project.write("results/base.csv", format!("{head}{rows}"));
    project.ok("update");
    project.ok("ban l --where 'TILE == 8' --vendor Intel --reason x");
    // A known device, a new one, one of a vendor with a ban, and a card's architecture.
    for (at, row) in [
        "Card 2,NVIDIA,SM8.6",
        "Card 4,AMD,gfx1030",
        "Card 5,Intel,",
        "Card 1,NVIDIA,SM7.5",
    ]
    .iter()
    .enumerate()
    {
        project.commit();
        project.write(
            &format!("results/{at}.csv"),
            format!("{head}k,{row},4,0.5\n"),
        );
        let (update, diff) = (project.json("update"), project.json("diff HEAD"));
        assert_eq!(
            [&update["summary"], &update["changes"]],
            [&diff["summary"], &diff["changes"]],
            "{row}"
        );
        assert_ne!(diff["changes"], json!([]));
    }
}
