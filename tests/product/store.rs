//! The database folder: canonical, versioned, and never misread.

use insta::assert_snapshot;

use crate::common::{Project, assert_has, repo, succeed};
use crate::fixtures::{THREE, device_file, tuner_json};

#[test]
fn a_bad_file_stops_the_whole_import() {
    let project = Project::with_csv(THREE);
    let before = project.snapshot("data");
    let good = tuner_json("k", "K", "X", &[("A=1", 1.0)]);
    project.write("in/good.json", &good);
    project.write("in/cut.json", &good[..good.len() - 20]);
    project.write(
        "in/contradiction.json",
        good.replace("\"PRECISION\": 32", "\"PRECISION\": 64"),
    );
    project.write("in/README.md", "Results from Tuesday.");
    project.record(2, "import in");
    project.record(2, "import in/README.md");
    project.record(0, "import in --skip-bad --dry-run");
    assert_eq!(project.snapshot("data"), before);

    let summary = project.json("import in --skip-bad");
    assert_eq!([&summary["added"], &summary["skipped"]], [1, 3]);
    assert_snapshot!(project.transcript());
}

#[test]
fn an_import_that_would_change_a_type_prints_the_edit() {
    let project = Project::with_csv(THREE);
    project.write("new.csv", "kernel,device,A,time_ms\nk,X,0.5,1\n");
    project.record(2, "import new.csv");
    assert_snapshot!(project.transcript());
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let project = Project::new();
    project.write("data/tunedb.toml", "format = 99\nsomething_new = true\n");
    for command in ["table", "check", "generate"] {
        assert_has(
            &project.fails(2, command),
            &["format version 99", "upgrade tunedb"],
        );
    }
}

/// The fixture was written by the first release. It must never be regenerated.
#[test]
fn a_database_of_format_1_opens_whole() {
    let project = Project::bare();
    project.copy_from(repo("tests/format-1"), ".");
    let before = project.snapshot("data");
    assert_has(&project.ok("import input.csv"), &["Added 0 runs"]);
    assert_eq!(project.snapshot("data"), before);
    for database in ["data", "exported"] {
        let lookup = |query: &str| project.lookup(&format!("{query} --db {database}"));
        assert_eq!(
            lookup("blur --device 'Other Name' --backend Vulkan --size w=64 --key edge=wrap"),
            "device: ACC==half FAST=true GAIN=0.5 TILE=8 UNROLL=1"
        );
        assert_eq!(
            lookup("blur --device 'Radeon X' --size w=64 --key edge=wrap"),
            "device: ACC=a,b FAST=false GAIN=2.0 TILE=4 UNROLL=1 WAVES=2"
        );
        assert_eq!(lookup("k --vendor NVIDIA"), "vendor: A=3");
        assert_eq!(lookup("k --vendor Apple"), "vendor: A=5");
    }
}

#[test]
fn a_file_cut_anywhere_is_reported_and_never_read_as_less() {
    let project = Project::with_csv("kernel,device,A,time_ms\nk,X,1,10.25\nk,X,2,1.5\nother,X,1,2");
    for name in ["k.csv", "runs.csv", "device.toml"] {
        let path = device_file(&project, "x-", name);
        let whole = project.read(&path);
        // Losing only the last line feed loses nothing.
        for length in (0..whole.len() - 1)
            .step_by(3)
            .chain(whole.match_indices('\n').map(|(at, _)| at + 1))
            .filter(|&length| length < whole.len())
        {
            project.write(&path, &whole[..length]);
            assert_has(&project.fails(2, "table"), &[name, "line"]);
        }
        std::fs::remove_file(project.path(&path)).unwrap();
        assert_has(&project.fails(2, "table"), &[name, "missing"]);
        project.write(&path, whole);
    }
    std::fs::remove_file(project.path("data/kernels/k.toml")).unwrap();
    assert_has(&project.fails(2, "table"), &["k.toml", "missing"]);
}

#[test]
fn a_checkout_with_crlf_reads_the_same() {
    let project = Project::with_csv(THREE);
    project.ok("ban k --where 'A == 4' --reason x");
    project.ok("generate");
    let table = project.ok("table");
    for folder in ["data", "generated"] {
        for (name, bytes) in project.snapshot(folder) {
            project.write(
                &format!("{folder}/{name}"),
                String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
            );
        }
    }
    assert_eq!(project.ok("table"), table);
    project.ok("generate --check");
    assert_has(&project.import_csv(THREE), &["Added 0 runs"]);
}

#[test]
fn hand_edited_toml_may_be_saved_in_any_way_and_gets_suggestions() {
    let project = Project::with_csv(THREE);
    let text = format!(
        "\u{feff}constraints = [\"A != 2\"]\r\n{}",
        project.read("data/kernels/k.toml")
    );
    for bytes in [
        text.clone().into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        project.write("data/kernels/k.toml", bytes);
        assert_eq!(project.lookup("k"), "global: A=1");
    }
    project.write(
        "data/kernels/k.toml",
        text.replace("constraints = [\"A !", "constrains = [\"A !"),
    );
    assert_has(
        &project.fails(2, "table"),
        &["k.toml: line 1", "did you mean `constraints`"],
    );
}

#[test]
fn file_names_are_safe_on_every_system() {
    let project = Project::with_csv(
        "kernel,device,A,time_ms\ncon,../..,1,1\n../up,NUL,1,1\nruns,card,1,1\nruns,CARD,1,2\n行列,a:b*?,1,1",
    );
    project.ok("generate");
    let paths: Vec<String> = project.snapshot("").into_keys().collect();
    let lower: std::collections::BTreeSet<String> =
        paths.iter().map(|path| path.to_lowercase()).collect();
    assert_eq!(lower.len(), paths.len());
    for path in paths.iter().filter(|path| *path != "input.csv") {
        assert!(
            path.starts_with("data/") || path.starts_with("generated/"),
            "{path}"
        );
        assert!(
            path.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte)),
            "{path}"
        );
        assert!(
            !path
                .split(['/', '.'])
                .any(|piece| ["con", "nul"].contains(&piece)),
            "{path}"
        );
    }
    assert_eq!(project.lookup("con --device ../.."), "device: A=1");
    project.write("twin.csv", "kernel,device,A,time_ms\nRuns,X,1,1\n");
    assert_has(
        &project.fails(2, "import twin.csv"),
        &["would share its file", "--kernel"],
    );
}

#[test]
fn the_database_is_found_by_flag_variable_or_nearness() {
    let project = Project::with_csv(THREE);
    project.ok("--db other init");
    project.write("deep/down/file", "");
    let list = |flags: &str| project.command(&format!("list kernels {flags}"));
    let from_below = succeed(list("").current_dir(project.path("deep/down")));
    assert_has(&from_below, &["f32"]);
    assert_eq!(succeed(list("").env("TUNEDB_DIR", "other")), "");
    let by_flag = succeed(list("--db data").env("TUNEDB_DIR", "other"));
    assert_has(&by_flag, &["f32"]);
    assert_has(&project.fails(2, "init"), &["already"]);
}

#[test]
fn an_export_generates_the_same_bytes() {
    let project = Project::bare();
    project.copy_from(repo("data"), "data");
    project.ok("ban xdot --where 'WGS1 >= 512' --vendor Intel --reason x");
    project.ok("export small");
    for template in ["rust", "markdown", "clblast"] {
        project.ok(&format!("generate --template {template} --out whole"));
        project.ok(&format!(
            "generate --template {template} --out from-export --db small"
        ));
    }
    assert_eq!(project.snapshot("whole"), project.snapshot("from-export"));
    assert_eq!(project.ok("diff small data"), "No changes\n");
    assert_has(&project.fails(2, "export data"), &["holds measurements"]);
    assert_has(
        &project.fails(2, "remove --kernel xdot --db small"),
        &["was exported"],
    );

    let rows = project.read("small/table/xdot.csv");
    project.write("small/table/xdot.csv", rows.strip_suffix("end\n").unwrap());
    assert_has(
        &project.fails(2, "table --db small"),
        &["xdot.csv: line", "cut off"],
    );
}

#[test]
fn an_invalid_byte_in_a_toml_file_is_refused_outside_comments() {
    for (path, line) in [
        ("data/overrides.toml", &b"device = \"Card #2 \xae\"\n"[..]),
        ("data/tunedb.toml", b"notice = \"\xa9 2024\"\n"),
        ("data/kernels/k.toml", b"revision = \"\xe9\"\n"),
    ] {
        let project = Project::with_csv(THREE);
        let (table, text) = (project.ok("table"), project.read(path));
        project.write(path, [&b"# M\xfcller\n"[..], text.as_bytes()].concat());
        assert_eq!(project.ok("table"), table);
        project.write(
            path,
            [&b"# M\xfcller\n"[..], line, text.as_bytes()].concat(),
        );
        let name = path.rsplit('/').next().unwrap();
        assert_has(
            &project.fails(2, "table"),
            &[name, "line 2", "not valid UTF-8"],
        );
    }
}

#[test]
fn a_time_among_words_draws_a_warning() {
    for (cell, status, warns) in [
        ("about 0.4", "", true),
        ("ca. 12 ms", "", true),
        ("about 0.4", "failed", false),
        ("CUDA error 700", "", false),
        ("timeout", "", false),
    ] {
        let project = Project::new();
        project.write(
            "a.csv",
            format!("kernel,device,A,time_ms,status\nk,X,1,5,\nk,X,2,{cell},{status}\n"),
        );
        let output = project.run("import a.csv");
        let warning = format!("a.csv: line 3: `{cell}` is not a number, so it counts as a failure");
        assert_eq!(
            (output.status, output.err.contains(&warning)),
            (0, warns),
            "{}",
            output.err
        );
    }
}
