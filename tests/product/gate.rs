//! What a review stops and what it passes: changes under a condition, new findings, and raw files.

use crate::common::{Project, assert_has};

const GATE: &str = "diff HEAD --fail-on-regression 10";

/// A card's times for 32 configurations.
fn times(device: &str, time: impl Fn(f64) -> f64) -> String {
    let rows = (1..=32).map(|a| format!("k,{device},{a},{}\n", time(a.into())));
    "kernel,device,A,time_ms\n".to_owned() + &String::from_iter(rows)
}

fn committed(kernel: &str, csv: &str) -> Project {
    let project = Project::new();
    project.write("data/kernels/k.toml", format!("name = 'k'\n{kernel}\n"));
    project.import_csv(csv);
    project.commit();
    project
}

#[test]
fn a_change_is_listed_with_its_condition() {
    let project = committed(
        "work_group_size = 'A'\naxes = ['m']\n[parameters]\nA = 'integer'\n[requires]\nwide = 'A == 512'",
        "kernel,device,size.m,A,time_ms\nk,X,20,2048,1\nk,X,20,1024,2\nk,X,20,512,3\nk,X,20,64,9",
    );
    for (ban, words) in [
        ("size.m < 16 && A == 2048", "m < 16: A 2048 -> 1024"),
        (
            "A == 1024",
            "up to 1,024 threads (limits below 2,048): A 1024 -> 512",
        ),
        (
            "A == 64",
            "without wide, up to 64 threads (limits below 1,024): A=64",
        ),
    ] {
        project.write(
            "data/overrides.toml",
            format!("[[ban]]\nkernel = 'k'\nwhere = '{ban}'\nreason = 'x'\n"),
        );
        assert_has(&project.fails(1, GATE), &[words]);
        assert_eq!(project.json("diff HEAD")["changes"], serde_json::json!([]));
    }
}

#[test]
fn a_fallback_that_wins_the_vote_is_no_regression() {
    let project = committed(
        "[parameters]\nA = 'integer'",
        "kernel,device,A,time_ms\nk,X,1,1\nk,X,2,3.9",
    );
    let settings = project.read("data/tunedb.toml");
    project.write(
        "data/tunedb.toml",
        settings.replace("keep_within_percent = 3", ""),
    );
    let rows = ["Y", "Z"].map(|name| format!("k,{name},1,1.65\nk,{name},2,1\n"));
    project.import_csv(&format!("kernel,device,A,time_ms\n{}", rows.concat()));
    assert_has(
        &project.ok(GATE),
        &["better by the vote: time +12.7%", "input.csv"],
    );
}

#[test]
fn a_run_far_from_its_kin_stops_the_gate_once() {
    for (device, time, code) in [
        (
            "GeForce RTX 3060",
            (|a| a * 5.0) as fn(f64) -> f64,
            "odd-scale",
        ),
        ("GeForce RTX 3060", |a| 33.0 - a, "odd-ranking"),
        ("GeForce RTX 3080", |a| a * 40.0, "odd-scale"),
        ("GeForce RTX 3080", |a| 33.0 - a, "odd-ranking"),
        ("GeForce RTX 4090", |a| a * 1000.0, "odd-scale"),
    ] {
        let project = committed(
            "[parameters]\nA = 'integer'",
            &times("GeForce RTX 3060", |a| a),
        );
        project.write("bad.csv", times(device, time));
        project.ok("import bad.csv");
        assert_has(&project.fails(1, GATE), &["New findings", "in: bad.csv"]);
        assert_has(&project.json("diff HEAD")["findings"].to_string(), &[code]);
        project.commit();
        project.import_csv(&times("Radeon RX 6600", |a| a * 1.2));
        project.ok(GATE);
    }
}

#[test]
fn a_replacement_is_held_against_what_it_replaces() {
    let project = committed("[parameters]\nA = 'integer'", &times("X", |a| a));
    project.write("input.csv", times("X", |a| a / 1000.0));
    project.ok("import input.csv --replace");
    assert_has(
        &project.fails(1, GATE),
        &["1000 times shorter than those that it replaces"],
    );
    project.git("clean -fdq");
    project.write("input.csv", times("X", |a| if a == 9.0 { 0.6 } else { a }));
    project.ok("import input.csv");
    assert_has(&project.fails(1, GATE), &["its winner is 15 times faster"]);
}

#[test]
fn times_on_different_scales_give_no_speed_up() {
    let project = committed(
        "[parameters]\nA = 'integer'",
        "kernel,device,A,time_ms\nk,X,1,2\nk,X,2,3",
    );
    project.import_csv("kernel,device,A,time_ms\nk,X,3,1\nk,X,4,1.5");
    assert_eq!(
        project.json("diff HEAD")["changes"][0]["verdict"],
        "unknown"
    );
    assert_eq!(
        project
            .ok("diff HEAD")
            .matches("no device timed both")
            .count(),
        1
    );
}

#[test]
fn a_winner_that_triton_cannot_compile_stops_the_gate() {
    let project = Project::new();
    project.commit();
    project.import_csv("kernel,device,BLOCK_SIZE_M,num_warps,status\nk,X,64,6,winner");
    assert_has(
        &project.fails(1, GATE),
        &["num_warps=6 is not a power of two"],
    );
}

#[test]
fn raw_files_are_reviewed_at_any_revision_and_nothing_is_written() {
    let project = Project::new();
    let settings = project.read("data/tunedb.toml");
    project.write(
        "data/tunedb.toml",
        settings + "\n[[source]]\npath = '../results'\n",
    );
    project.write("results/a.csv", times("X", |a| a));
    project.ok("update");
    project.commit();
    project.write("results/b.csv", times("Y", |a| a + 1.0));
    assert_has(&project.ok("diff HEAD"), &["1 device added: Y"]);
    project.commit();
    assert_has(&project.ok("diff HEAD^ HEAD"), &["1 device added: Y"]);
    assert_eq!(project.ok("diff HEAD"), "No changes\n");
    assert_has(
        &project.fails(1, "generate --check"),
        &["results/b.csv", "tunedb update"],
    );
    project.ok("ban k --where 'A == 1' --reason x --dry-run");
    assert_eq!(project.git("status --porcelain"), "");

    project.write("results/a.csv", times("X", |a| a) + "k,X,\"33");
    assert_has(&project.fails(1, "check"), &["a.csv"]);
    assert_has(&project.fails(2, "diff HEAD"), &["a.csv"]);
    project.commit();
    project.write("results/a.csv", times("X", |a| a));
    assert_eq!(project.ok("diff HEAD"), "No changes\n");
}

#[test]
fn a_time_edited_by_hand_is_seen_though_git_is_told_to_look_away() {
    let project = committed(
        "[parameters]\nA = 'integer'",
        "kernel,device,A,time_ms\nk,X,1,2.5\nk,X,2,3\nk,Y,1,1",
    );
    let listed = project.git("ls-files data/devices");
    let file = listed
        .lines()
        .find(|file| file.ends_with("k.csv") && project.read(file).contains("2.5"))
        .unwrap();
    for flag in ["--no-assume-unchanged", "--assume-unchanged"] {
        project.git(&format!("update-index {flag} {file}"));
        project.write(file, project.read(file).replace("2.5", "3.5"));
        assert_has(
            &project.ok("diff HEAD"),
            &["1 device row changed", "A 1 -> 2"],
        );
    }
}

const THREADS: &str = "work_group_size = 'A'\n[parameters]\nA = 'integer'";

#[test]
fn an_answer_under_a_backend_is_judged_by_that_backends_times() {
    let rows = |backend, time| {
        format!("k,X,{backend},1024,1\nk,X,{backend},256,1.1\nk,X,{backend},64,{time}\n")
    };
    let csv = format!(
        "kernel,device,backend,A,time_ms\n{}{}",
        rows("vulkan", 2.2),
        rows("cuda", 3.3)
    );
    let project = committed(THREADS, &csv);
    project.ok("ban k --where 'A == 256' --backend vulkan --reason x");
    let said = project.fails(1, GATE);
    assert_has(&said, &["under vulkan, up to 256 threads", "time +100.0%"]);
    assert!(!said.contains("unknown"), "{said}");
}

#[test]
fn a_loss_under_a_limit_that_no_device_has_is_listed_and_passes() {
    let project = committed(
        THREADS,
        "kernel,device,A,time_ms\nk,X,1,3\nk,X,32,2\nk,X,256,1",
    );
    project.ok("ban k --where 'A == 1' --reason x");
    assert_has(&project.ok(GATE), &["up to 1 thread (limits below 32)"]);
    assert_eq!(
        project.json("diff HEAD")["conditional"][0]["unlikely"],
        true
    );
    project.ok("ban k --where 'A == 32' --reason x");
    assert_has(&project.fails(1, GATE), &["no answer is left"]);
}

#[test]
fn banning_a_winner_that_did_no_work_is_no_regression() {
    for (time, status) in [(0.01, 0), (0.5, 1)] {
        let project = committed(THREADS, &times("X", |a| if a == 32.0 { time } else { a }));
        project.ok("ban k --where 'A == 32' --reason x");
        project.fails(status, GATE);
    }
}

#[test]
fn a_kernel_that_stays_without_runs_leaves_no_answer() {
    let project = committed(THREADS, &times("X", |a| a));
    project.ok("remove --device X");
    assert_has(&project.fails(1, GATE), &["no answer is left"]);
    project.ok("remove k");
    project.ok(GATE);
}

#[test]
fn a_name_that_an_alias_or_a_rule_moves_is_asked_about() {
    let project = committed(
        THREADS,
        "kernel,device,A,time_ms\nk,GeForce GTX 1080,16,1\nk,GeForce GTX 1080,64,3\nk,GeForce RTX 4090,16,3\nk,GeForce RTX 4090,64,1",
    );
    let settings = project.read("data/tunedb.toml");
    for entry in [
        "'GeForce RTX 4080' = 'GeForce GTX 1080'",
        "[[hardware]]\narchitecture = 'SM6.1'\nnames = ['RTX 4080']",
    ] {
        project.write("data/tunedb.toml", format!("{settings}{entry}\n"));
        assert_has(&project.ok("diff HEAD"), &["RTX 4080\n", "A 64 -> 16"]);
    }
    project.write(
        "data/tunedb.toml",
        format!("{settings}'GeForce GTX 1080' = 'Old card'\n"),
    );
    assert_eq!(
        project.json("diff HEAD")["summary"]["devices_added"],
        serde_json::json!([])
    );
}

#[test]
fn a_rule_on_a_remainder_holds_beyond_the_first_size() {
    let project = committed(
        "axes = ['m']\n[parameters]\nA = 'integer'",
        "kernel,device,size.m,A,time_ms\nk,X,4096,1,1\nk,X,4096,2,2",
    );
    project.ok("ban k --where 'A == 1 && size.m % 1000 == 7' --reason x");
    assert_has(
        &project.fails(1, GATE),
        &["at some sizes, m >= 7: A 1 -> 2"],
    );
}

#[test]
fn a_mild_ranking_that_is_turned_round_stops_the_gate() {
    let time = |a: f64| 1.0 + a / 80.0;
    let project = committed(THREADS, &times("GeForce RTX 3060", time));
    project.import_csv(&times("GeForce RTX 3080", |a| 1.0 / time(a)));
    assert_has(&project.fails(1, GATE), &["rank quite differently"]);
}

#[test]
fn a_spoiled_file_of_vllms_stops_the_gate() {
    let sound = r#"{"1": {"BLOCK_SIZE_M": 16, "BLOCK_SIZE_N": 32, "BLOCK_SIZE_K": 64, "GROUP_SIZE_M": 1, "num_warps": 4}}"#;
    for (from, to, words) in [
        (r#""BLOCK_SIZE_N": 32,"#, "", "it has no BLOCK_SIZE_N"),
        ("num_warps", "num_warp", "num_warp is not num_warps"),
        ("4}}", r#"4, "kpack": 2}}"#, "kpack is for AMD devices"),
    ] {
        let project = Project::new();
        project.write("a/E=8,N=64,device_name=NVIDIA_H200.json", sound);
        project.ok("import a");
        project.commit();
        project.write(
            "b/E=8,N=128,device_name=NVIDIA_H200.json",
            sound.replace(from, to),
        );
        project.ok("import b");
        assert_has(&project.fails(1, GATE), &[words]);
        project.write(
            "b/E=8,N=256,device_name=NVIDIA_H200.json",
            "<html>404</html>",
        );
        assert_has(&project.fails(2, "import b"), &["N=256", "invalid JSON"]);
    }
}
