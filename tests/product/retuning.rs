//! Tuning again: newer winners, revisions, and rows that hold still.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Project, assert_has, shared};
use crate::fixtures::table;

const HEAD: &str = "kernel,device,A,time_ms\n";

/// Writes a file in vLLM's format, with a `BLOCK_SIZE_M` for each batch size, and gives its folder.
fn vllm<'a>(project: &Project, folder: &'a str, shape: &str, rows: &[(u32, u32)]) -> &'a str {
    let row = |(m, block): &(u32, u32)| {
        format!(
            r#""{m}": {{"BLOCK_SIZE_M": {block}, "BLOCK_SIZE_N": 64, "BLOCK_SIZE_K": 64, "num_warps": 4}}"#
        )
    };
    let path = format!("{folder}/{shape},device_name=NVIDIA_H200,dtype=fp8_w8a8.json");
    project.write(
        &path,
        format!("{{{}}}", Vec::from_iter(rows.iter().map(row)).join(",")),
    );
    folder
}

fn block(project: &Project, size: &str) -> Value {
    project.json(&format!(
        "lookup fused_moe --device 'NVIDIA H200' --size {size}"
    ))["params"]["BLOCK_SIZE_M"]
        .clone()
}

/// Imports times of kernel `k`, each `device,A,time`.
fn timed(project: &Project, rows: &str) -> String {
    project.import_csv(
        &(HEAD.to_owned() + &String::from_iter(rows.split(' ').map(|row| format!("k,{row}\n")))),
    )
}

#[test]
fn a_newer_winner_replaces_the_older_which_stays_stored() {
    let project = Project::new();
    for (folder, first) in [("old", 16), ("new", 64)] {
        project.ok(&format!(
            "import {}",
            vllm(&project, folder, "E=8,N=512", &[(1, first), (64, 32)])
        ));
    }
    assert_eq!(block(&project, "E=8,N=512,M=1"), 64);
    assert_eq!(project.rows("list runs").len(), 4);
    assert_eq!(project.ok("check"), "0 errors, 0 warnings\n");

    let before = project.snapshot("data");
    assert_has(
        &project.fails(0, "import old"),
        &["Added 0 runs", "superseded", "--replace"],
    );
    project.ok("import old new");
    assert_eq!(project.snapshot("data"), before);

    assert_has(
        &project.ok("import old --replace"),
        &["replaced: 2 older runs"],
    );
    assert_eq!(block(&project, "E=8,N=512,M=1"), 16);
    assert_has(
        &project.ok("explain fused_moe --device 'NVIDIA H200' --size E=8,N=512,M=1"),
        &["replaced by a later import"],
    );

    // A file that is new as a whole may go back to an earlier winner.
    project.ok(&format!(
        "import {}",
        vllm(&project, "third", "E=8,N=512", &[(1, 64), (64, 128)])
    ));
    assert_eq!(block(&project, "E=8,N=512,M=1"), 64);
}

/// The batch sizes that the H200 has rows for, each with its `BLOCK_SIZE_M`.
fn whole_file(project: &Project) -> Vec<(u64, u64)> {
    let rows = project.rows("table fused_moe").into_iter();
    let pair = |row: Value| {
        row["size"]["M"]
            .as_u64()
            .zip(row["params"]["BLOCK_SIZE_M"].as_u64())
    };
    rows.filter(|row| row["level"] == "device")
        .filter_map(pair)
        .collect()
}

#[test]
fn a_file_of_winners_replaces_all_of_the_older_one() {
    let project = Project::new();
    let import = |folder, rows: &[_], flags| {
        project.ok(&format!(
            "import {} {flags}",
            vllm(&project, folder, "E=8,N=512", rows)
        ))
    };
    let first = [(1, 16), (8, 16), (64, 16)];
    import("first", &first, "");
    import("other", &[(2, 32), (8, 16)], "");
    assert_eq!(whole_file(&project), [(2, 32), (8, 16)]);
    import("fewer", &[(8, 16)], "");
    assert_eq!(whole_file(&project), [(8, 16)]);
    import("first", &first, "--replace");
    assert_eq!(whole_file(&project), [(1, 16), (8, 16), (64, 16)]);
    assert_eq!(project.ok("check"), "0 errors, 0 warnings\n");
}

#[test]
fn two_branches_retunes_merge_into_one_of_them() {
    let project = Project::new();
    vllm(&project, "base", "E=8,N=512", &[(1, 16), (8, 16), (64, 16)]);
    vllm(
        &project,
        "one",
        "E=8,N=512",
        &[(1, 16), (8, 128), (512, 32)],
    );
    vllm(&project, "two", "E=8,N=512", &[(1, 64), (8, 16), (256, 32)]);
    project.ok("import base");
    project.commit();
    for branch in ["one", "two"] {
        project.git(&format!("checkout -q -b retune-{branch} main"));
        project.ok(&format!("import {branch}"));
        project.commit();
    }
    project.git("merge retune-one");
    assert_eq!(whole_file(&project), [(1, 16), (8, 128), (512, 32)]);
    assert_has(
        &project.fails(1, "check --strict"),
        &["neither is the newer", "--replace"],
    );
    project.ok("import two --replace");
    assert_eq!(whole_file(&project), [(1, 64), (8, 16), (256, 32)]);
    project.ok("check --strict");
}

#[test]
fn a_table_withdraws_the_devices_that_it_lacks_only_with_replace() {
    let project = Project::new();
    project.write(
        "old.hpp",
        table(&[("GeForce X", 7), ("GeForce Y", 8), ("", 3)], 2),
    );
    project.write("new.hpp", table(&[("GeForce X", 7), ("", 3)], 2));
    project.write(
        "back.hpp",
        table(&[("GeForce X", 6), ("GeForce Y", 8), ("", 3)], 2),
    );
    project.ok("import old.hpp");
    project.import_csv("kernel,precision,device,A,time_ms\nk,f32,Radeon Z,5,1");
    let answer = |device: &str| project.lookup(&format!("k --precision f32 --device '{device}'"));
    assert_has(
        &project.fails(0, "import new.hpp"),
        &["lacks", "GeForce Y", "--replace"],
    );
    assert_eq!(answer("GeForce Y"), "device: A=8");

    assert_has(
        &project.ok("import new.hpp --replace"),
        &["withdrawn: GeForce Y"],
    );
    assert!(answer("GeForce Y").ends_with(": A=3"));
    assert_eq!(
        [answer("GeForce X"), answer("Radeon Z")],
        ["device: A=7", "device: A=5"]
    );
    assert!(!project.fails(0, "import new.hpp").contains("GeForce Y"));
    project.ok("check");

    project.ok("import back.hpp");
    assert_eq!(answer("GeForce Y"), "device: A=8");
}

#[test]
fn winners_of_one_import_do_not_depend_on_their_order() {
    let [first, second] = ["a b", "b a"].map(|order| {
        let project = Project::new();
        vllm(&project, "a", "E=8,N=512", &[(1, 64)]);
        vllm(&project, "b", "E=8,N=512", &[(1, 16)]);
        project.ok(&format!("import {order}"));
        project.snapshot("data")
    });
    assert_eq!(first, second);
}

#[test]
fn a_newer_table_replaces_rows_and_fallbacks_and_removing_it_brings_them_back() {
    let project = Project::new();
    project.write("k.hpp", table(&[("GeForce X", 1), ("", 2)], 3));
    project.ok("import k.hpp");
    let before = project.snapshot("data");
    let known = project.rows("list runs");
    project.write("k.hpp", table(&[("NVIDIA GeForce X", 4), ("", 5)], 6));
    assert_eq!(project.json("import k.hpp")["replaced"], 3);
    let answers = ["--device 'GeForce X'", "--vendor NVIDIA", ""]
        .map(|who| project.lookup(&format!("k {who}")));
    assert_eq!(answers, ["device: A=4", "vendor: A=5", "global: A=6"]);

    for run in project
        .rows("list runs")
        .iter()
        .filter(|run| !known.contains(run))
    {
        project.ok(&format!("remove --run {}", run["run"].as_str().unwrap()));
    }
    assert_eq!(project.snapshot("data"), before);
}

#[test]
fn replace_sets_timed_runs_aside_and_later_ones_join_the_new() {
    let project = Project::new();
    timed(&project, "X,1,1 X,2,2 Y,1,1");
    project.write("slow.csv", format!("{HEAD}k,X,1,9\nk,X,2,8.5\n"));
    assert_eq!(project.json("import slow.csv --replace")["replaced"], 1);
    assert_eq!(project.lookup("k --device X"), "device: A=2");
    timed(&project, "X,3,8.4 X,4,20");
    assert_eq!(
        project.candidates("k --device X")[..3],
        ["A=2", "A=3", "A=1"]
    );
    assert_eq!(project.lookup("k --device Y"), "device: A=1");
}

#[test]
fn a_revision_counts_for_its_own_shape_and_for_all_of_it() {
    let project = Project::new();
    vllm(&project, "a", "E=8,N=512", &[(1, 16), (64, 16)]);
    vllm(&project, "b", "E=256,N=512", &[(1, 32), (64, 32)]);
    vllm(&project, "c", "E=256,N=512", &[(1, 128)]);
    for line in [
        "c --revision 3.10.0",
        "a --revision 3.1.0",
        "b --revision 3.9",
    ] {
        assert!(
            !project
                .fails(0, &format!("import {line}"))
                .contains("warning")
        );
    }
    assert_eq!(block(&project, "E=8,N=512,M=1"), 16);
    assert_eq!(block(&project, "E=256,N=512,M=64"), 128);

    let project = Project::with_csv(
        "kernel,device,revision,size.m,A,time_ms\nk,X,1,8,1,1\nk,X,1,64,2,1\nk,X,2,64,3,5",
    );
    assert_eq!(
        [8, 64].map(|m| project.lookup(&format!("k --device X --size m={m}"))),
        ["device: A=1", "device: A=3"]
    );
}

#[test]
fn a_run_in_which_everything_failed_voids_nothing() {
    for flags in ["", "--revision 2", "--replace"] {
        let project = Project::new();
        timed(&project, "X,1,1 X,2,2");
        if flags.contains("revision") {
            project.ok("set-revision k 2");
        }
        project.write(
            "crash.csv",
            "kernel,device,A,time_ms,status\nk,X,1,,failed\nk,X,2,,failed\n",
        );
        assert_has(
            &project.fails(0, &format!("import crash.csv {flags}")),
            &["warning", "everything failed"],
        );
        assert_eq!(project.lookup("k --device X"), "device: A=1", "{flags}");
    }
}

#[test]
fn rows_stay_within_the_margin_and_small_gains_do_not_add_up() {
    let project = Project::new();
    timed(&project, "GeForce,1,1.00 GeForce,9,2");
    let rows = || {
        BTreeSet::from_iter(
            project
                .rows("table")
                .iter()
                .map(|row| row["params"]["A"].to_string()),
        )
    };
    assert_has(
        &timed(&project, "GeForce,2,0.98 GeForce,9,2"),
        &["kept", "3 rows"],
    );
    assert_eq!(rows(), ["1".to_owned()].into());
    assert_eq!(
        project.candidates("k --device GeForce")[..2],
        ["A=1", "A=2"]
    );
    assert_has(
        &project.ok("explain k --device GeForce"),
        &["not clearly faster", "reselect"],
    );
    timed(&project, "GeForce,3,0.96 GeForce,9,2");
    assert_eq!(rows(), ["3".to_owned()].into());
    // The old note on A=1 must not bring it back.
    timed(&project, "GeForce,1,0.90 GeForce,9,2");
    assert_eq!(rows(), ["3".to_owned()].into());

    project.write(
        "data/tunedb.toml",
        project
            .read("data/tunedb.toml")
            .replace("keep_within_percent = 3", ""),
    );
    assert_eq!(rows(), ["1".to_owned()].into());
    project.prepend("data/tunedb.toml", "keep_within_percent = -1");
    assert_has(
        &project.fails(2, "table"),
        &["tunedb.toml: line 1", "keep_within_percent"],
    );
}

#[test]
fn measured_noise_holds_a_row_but_a_disturbed_run_does_not() {
    for (repeat, expected) in [
        ("X,1,1.2 X,2,0.99", "device: A=1"),
        ("X,1,3 X,2,1.05", "device: A=2"),
    ] {
        let project = Project::new();
        timed(&project, "X,1,1.0 X,2,1.05");
        timed(&project, repeat);
        assert_eq!(project.lookup("k --device X"), expected);
    }
}

#[test]
fn a_kept_row_yields_to_a_ban_a_constraint_and_a_failure() {
    let kept = || {
        let project = Project::new();
        timed(&project, "X,1,1.00 X,2,1.01");
        timed(&project, "X,1,1.02 X,2,0.99");
        assert_eq!(project.lookup("k --device X"), "device: A=1");
        project
    };
    let assert_gone = |project: &Project| {
        assert!(
            project
                .rows("table")
                .iter()
                .all(|row| row["params"]["A"] == 2)
        )
    };
    let project = kept();
    project.ok("generate");
    let (before, overrides) = (
        project.snapshot("generated"),
        project.read("data/overrides.toml"),
    );
    project.ok("ban k --where 'A == 1' --device X --reason x");
    assert_gone(&project);
    project.write("data/overrides.toml", overrides);
    project.ok("generate");
    assert_eq!(project.snapshot("generated"), before);

    project.prepend("data/kernels/k.toml", "constraints = [\"A > 1\"]");
    assert_gone(&project);
    let project = kept();
    project.import_csv("kernel,device,A,time_ms,status\nk,X,1,,failed\nk,X,2,1,ok");
    assert_gone(&project);
}

#[test]
fn after_reselect_any_order_of_imports_gives_the_same_bytes() {
    let imported = |imports: &[&str]| {
        let project = Project::new();
        project.write("a.csv", format!("{HEAD}k,X,1,1.00\nk,X,2,1.01\n"));
        project.write("b.csv", format!("{HEAD}k,X,1,1.02\nk,X,2,0.99\nj,X,1,1\n"));
        project.write("c.csv", format!("{HEAD}k,Y,1,1\nk,Y,2,1\nj,X,1,1\n"));
        imports
            .iter()
            .for_each(|files| _ = project.ok(&format!("import {files}")));
        project
    };
    let at_once = imported(&["a.csv b.csv c.csv"]).snapshot("data");
    for imports in [["a.csv", "b.csv", "c.csv"], ["c.csv", "b.csv", "a.csv"]] {
        let project = imported(&imports);
        let diff = project.json("reselect");
        assert_eq!(diff["changes"][0]["cause"], "reselect");
        assert_eq!(project.snapshot("data"), at_once);
    }
}

#[test]
fn stale_fallbacks_are_named_with_a_command_that_drops_just_those() {
    let project = Project::new();
    for fallback in [7, 1] {
        project.write(
            "k.hpp",
            table(
                &[
                    ("GeForce A", 2),
                    ("GeForce B", 2),
                    ("GeForce C", 2),
                    ("", fallback),
                ],
                2,
            ),
        );
        project.ok("import k.hpp");
    }
    project.write(
        "new.csv",
        "kernel,precision,device,A,time_ms\nk,f32,GeForce D,1,1.5\nk,f32,GeForce D,2,1\n",
    );
    let words = [
        "k f32, other NVIDIA GPUs: 50% slower, timed on 1 of 4 devices",
        "`tunedb remove --stale --kernel k`",
    ];
    assert_has(&project.fails(0, "update new.csv"), &words);
    assert_has(&project.fails(0, "check"), &words);
    project.ok("remove --stale --kernel k");
    assert_eq!(project.lookup("k --vendor NVIDIA"), "vendor: A=2");
    assert_eq!(project.json("lookup k")["origin"], "inherited");
    assert_eq!(project.ok("check"), "0 errors, 0 warnings\n");
}

#[test]
#[ignore = "needs ../shared"]
fn a_repeat_and_a_sibling_move_no_row_within_noise() {
    let project = Project::new();
    let update = |name: &str| {
        project.json(&format!(
            "update '{}'",
            shared(&format!("samples/clblast/{name}"))
        ))
    };
    update("h100");
    let verdicts = |diff: Value| {
        let moved = diff["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|change| !change["old"].is_null());
        Vec::from_iter(moved.map(|change| change["verdict"].as_str().unwrap().to_owned()))
    };
    assert_eq!(verdicts(update("h100-repeat")), [""; 0]);
    let moved = verdicts(update("h200"));
    assert!(
        moved.len() > 30 && moved.iter().all(|verdict| verdict == "faster"),
        "{moved:?}"
    );
    // What was held back is no real gain.
    assert!(!verdicts(project.json("reselect")).contains(&"faster".to_owned()));
}

#[test]
fn a_ban_in_one_precision_leaves_the_rows_that_others_borrow_kept() {
    let project = Project::new();
    for times in [
        "1,1.00\nk,f32,GeForce,2,1.01",
        "1,1.02\nk,f32,GeForce,2,0.99",
    ] {
        project.import_csv(&format!(
            "kernel,precision,device,A,time_ms\nk,f32,GeForce,{times}"
        ));
    }
    assert_eq!(project.lookup("k --precision f16"), "global: A=1");
    project.ok("ban k --where 'A == 2' --vendor AMD --precision f32 --reason x");
    assert_eq!(project.lookup("k --precision f16"), "global: A=1");
}

#[test]
fn a_corrected_table_replaces_its_earlier_version_and_a_repeat_does_not() {
    for (file, others, winner) in [
        ("a.csv", "k,Y,1,5\nk,Y,2,6", "device: A=1"),
        ("b.csv", "k,Y,1,5\nk,Y,2,6", "device: A=2"),
        ("a.csv", "k,Y,1,5.1\nk,Y,2,6.1", "device: A=2"),
    ] {
        let project = Project::new();
        let table =
            |time, others| format!("kernel,device,A,time_ms\nk,X,1,2.5\nk,X,2,{time}\n{others}");
        project.write("a.csv", table(2.0, "k,Y,1,5\nk,Y,2,6"));
        project.ok("import a.csv");
        project.write(file, table(2.8, others));
        project.ok(&format!("import {file}"));
        assert_eq!(project.lookup("k --device X"), winner, "{file} {others}");
    }
}

#[test]
fn a_winner_that_an_old_failure_holds_back_is_named() {
    let project = Project::with_csv("kernel,device,A,time_ms,status\nk,X,1,,failed\nk,X,2,2,ok");
    project.write("new.csv", "kernel,device,A,time_ms\nk,X,1,1\nk,X,2,2.1");
    assert_has(
        &project.fails(0, "import new.csv"),
        &["A=1", "also failed", "--replace"],
    );
    assert_eq!(project.lookup("k --device X"), "device: A=2");
    project.ok("import new.csv --replace");
    assert_eq!(project.lookup("k --device X"), "device: A=1");
    assert!(!project.ok("check").contains("also failed"));
}
