//! Bans, pins, removals and edits.

use insta::assert_snapshot;

use crate::common::{Project, assert_has};
use crate::fixtures::THREE;

#[test]
fn a_ban_promotes_the_runner_up_and_deleting_it_restores_the_bytes() {
    let project = Project::with_csv(THREE);
    project.ok("generate");
    project.commit();
    let (before, overrides) = (
        project.snapshot("generated"),
        project.read("data/overrides.toml"),
    );

    project.ok("ban k --where 'A == 1' --device 'NVIDIA GeForce GTX 1080' --reason 'wrong sums'");
    assert_eq!(
        project.candidates("k --device 'GeForce GTX 1080'"),
        ["A=2", "A=4"]
    );
    assert_eq!(
        project.lookup("k --device 'GeForce RTX 3090'"),
        "device: A=1"
    );
    for change in project.json("diff HEAD")["changes"].as_array().unwrap() {
        assert_eq!(change["cause"], "override: ban `A == 1` (wrong sums)");
    }
    assert_has(
        &project.ok("explain k --device 'GeForce GTX 1080'"),
        &["banned by `A == 1`: wrong sums"],
    );
    project.ok("generate");
    assert_ne!(project.snapshot("generated"), before);

    project.write("data/overrides.toml", overrides);
    project.ok("generate");
    assert_eq!(project.snapshot("generated"), before);
}

#[test]
fn a_vendors_ban_holds_for_its_untuned_devices() {
    let project = Project::with_csv(THREE);
    project.ok("ban k --where 'A == 2' --vendor Intel --reason hangs");
    assert_eq!(project.lookup("k --vendor Apple"), "global: A=2");
    for query in [
        "--device 'Intel(R) Arc(TM) A770 Graphics'",
        "--vendor 0x8086 --precision f64",
        "--vendor GenuineIntel --type CPU",
    ] {
        let list = project.candidates(&format!("k {query}"));
        assert!(
            !list.is_empty() && !list.contains(&"A=2".to_owned()),
            "{query}: {list:?}"
        );
    }
}

#[test]
fn a_ban_may_name_a_precision_without_data() {
    let project = Project::with_csv(THREE);
    project.ok("ban k --where 'A == 2' --precision half --reason overflows");
    assert_eq!(project.lookup("k --precision f32"), "global: A=2");
    assert!(
        !project
            .candidates("k --precision f16")
            .contains(&"A=2".to_owned())
    );
}

#[test]
fn a_ban_of_everything_stops_generate_and_a_faulty_one_is_not_saved() {
    let project = Project::with_csv(THREE);
    let before = project.snapshot("data");
    project.record(2, "ban k --where '4 / (A - 2) > 1' --reason x");
    project.fails(2, "ban k --where 'A > 1' --device '' --reason x");
    assert_eq!(project.snapshot("data"), before);
    project.ok("ban k --where 'A > 0' --reason x");
    project.record(2, "generate");
    assert_snapshot!(project.transcript());
}

#[test]
fn a_pin_is_labelled_and_has_no_vote() {
    let project = Project::with_csv(THREE);
    for device in ["GeForce GTX 1080", "GeForce RTX 3090"] {
        project.ok(&format!(
            "pin k A=4 --device '{device}' --reason 'vendor advice'"
        ));
    }
    assert_eq!(
        project.candidates("k --device 'GeForce GTX 1080'")[..2],
        ["A=4", "A=1"]
    );
    assert_eq!(
        project.json("lookup k --device 'GeForce GTX 1080'")["origin"],
        "pinned"
    );
    assert_eq!(project.lookup("k --vendor NVIDIA"), "vendor: A=1");

    for (scope, expected) in [
        ("--vendor Apple", "vendor"),
        ("--architecture sm_120", "architecture"),
        ("", "global"),
    ] {
        project.ok(&format!("pin k A=32 {scope} --reason x"));
        assert_eq!(
            project.lookup(&format!("k {scope}")),
            format!("{expected}: A=32")
        );
    }
    project.prepend("data/kernels/k.toml", "constraints = [\"A < 64\"]");
    assert_has(
        &project.fails(2, "pin k A=64 --reason x"),
        &["breaks the constraint `A < 64`"],
    );
}

#[test]
fn pins_of_one_configuration_each_keep_their_reason() {
    let project = Project::with_csv(THREE);
    let vendors = ["AMD", "NVIDIA"];
    for vendor in vendors {
        project.ok(&format!(
            "pin k A=8 --vendor {vendor} --reason for-{vendor}"
        ));
    }
    for vendor in vendors {
        let reason = format!("for-{vendor}");
        assert_eq!(
            project.json(&format!("explain k --vendor {vendor}"))["reason"],
            *reason
        );
        assert_has(
            &project.ok("report --out -"),
            &[&format!("other {vendor} GPUs: {reason}")],
        );
    }
}

#[test]
fn removing_a_device_undoes_its_import() {
    let project = Project::with_csv(THREE);
    let before = project.snapshot("data");
    project.import_csv("kernel,precision,device,A,time_ms\nk,f32,Apple M1,1,1\nk,f16,Apple M1,2,1\nother,f32,Apple M1,2,1");
    let with = project.snapshot("data");
    assert_has(
        &project.ok("remove --device 'apple m1' --dry-run"),
        &["would remove 3 runs"],
    );
    project.fails(2, "remove");
    assert_eq!(project.snapshot("data"), with);

    project.ok("remove --kernel other");
    project.ok("remove --precision half");
    let runs = project.rows("list runs");
    let run = runs.iter().find(|run| run["device"] == "Apple M1").unwrap();
    project.ok(&format!("remove --run {}", run["run"].as_str().unwrap()));
    assert_eq!(project.snapshot("data"), before);
}

#[test]
fn old_and_new_files_import_side_by_side_after_a_parameter_is_added() {
    let project = Project::with_csv(THREE);
    project.prepend("data/kernels/k.toml", "# Keep this remark.");
    project.write(
        "new.csv",
        "kernel,precision,device,A,UNROLL,time_ms\nk,f32,GeForce GTX 1080,1,4,0.5\n",
    );
    project.record(2, "import new.csv");

    project.ok("add-parameter k UNROLL --default 1");
    project.ok("import new.csv");
    assert_has(&project.import_csv(THREE), &["Added 0 runs"]);
    assert_eq!(
        project.candidates("k --device 'GeForce GTX 1080'")[..2],
        ["A=1 UNROLL=4", "A=1 UNROLL=1"]
    );
    assert_has(
        &project.read("data/kernels/k.toml"),
        &["# Keep this remark."],
    );
    assert_snapshot!(project.transcript());
}

#[test]
fn an_alias_joins_two_names() {
    let project = Project::with_csv(
        "kernel,device,A,time_ms\nk,Instinct MI325X,1,2\nk,Instinct MI325 OAM,2,1",
    );
    project.ok("alias 'Instinct MI325 OAM' 'Instinct MI325X'");
    assert_eq!(project.rows("list devices").len(), 1);
    for name in ["AMD Instinct MI325X", "AMD_Instinct_MI325_OAM"] {
        assert_eq!(
            project.lookup(&format!("k --device '{name}'")),
            "device: A=2"
        );
    }
    assert_has(
        &project.read("data/tunedb.toml"),
        &["# How rows are chosen"],
    );
}

#[test]
fn an_entry_that_would_break_the_file_is_not_saved() {
    let project = Project::with_csv(THREE);
    project.write("data/overrides.toml", "ban = []\npin = []\n");
    let before = project.snapshot("data");
    for line in ["ban k --where 'A == 1' --reason x", "pin k A=1 --reason x"] {
        assert_has(
            &project.fails(2, line),
            &["cannot add the entry", "[[ban]]"],
        );
    }
    assert_eq!(project.snapshot("data"), before);
}

#[test]
fn removing_a_kernel_names_its_file_and_the_overrides_that_it_leaves() {
    let project = Project::with_csv(THREE);
    project.ok("ban k --where 'A == 1' --reason slow");
    let said = project.fails(0, "remove k");
    assert_has(
        &said,
        &[
            "k.toml goes too",
            "overrides.toml",
            "there is no kernel `k`",
        ],
    );
    project.import_csv(THREE);
    assert_has(&project.read("data/overrides.toml"), &["A == 1"]);
    project.ok("generate");
}
