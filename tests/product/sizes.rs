//! Which row answers at a size, and that it is one which the device can run.

use insta::assert_snapshot;

use crate::common::{Project, assert_has};

/// Kernel `k`, with more lines at the head of its file.
pub fn with(columns: &str, rows: &str, head: &str) -> Project {
    let rows: String = rows
        .lines()
        .map(|row| format!("k,{}\n", row.trim()))
        .collect();
    let project = Project::with_csv(&format!("kernel,{columns}\n{rows}"));
    project.prepend("data/kernels/k.toml", head);
    project
}

pub fn notes(project: &Project, query: &str) -> String {
    project.json(&format!("lookup k {query}"))["notes"].to_string()
}

fn assert_answers(project: &Project, device: &str, answers: &[(&str, &str)]) {
    for (size, expected) in answers {
        let query = format!("k --device '{device}' --size {size}");
        assert_eq!(project.lookup(&query), *expected, "{query}");
    }
}

#[test]
fn all_axes_weigh_together_in_whichever_order() {
    for axes in ["size.m,size.n", "size.n,size.m"] {
        let project = with(
            &format!("device,{axes},A,time_ms"),
            "X,100,1000,1,1\nX,110,10,2,1",
            "",
        );
        let (a, b) = (&axes[5..6], &axes[12..]);
        assert_answers(
            &project,
            "X",
            &[
                (&format!("{a}=110,{b}=900"), "device: A=1"),
                (&format!("{a}=100,{b}=12"), "device: A=2"),
            ],
        );
    }
}

#[test]
fn a_tuned_size_gets_its_winner_and_the_sizes_between_what_does_well_around() {
    let rows = "X,64,1,1.0\nX,64,2,1.02\nX,128,1,3\nX,128,2,1\nX,32,1,3\nX,32,2,1";
    let project = with("device,size.m,A,time_ms", rows, "");
    assert_answers(
        &project,
        "X",
        &[
            ("m=64", "device: A=1"),
            ("m=65", "device: A=1"),
            ("m=80", "device: A=2"),
        ],
    );
    project.ok("export small");
    assert_eq!(
        project.lookup("k --device X --size m=80 --db small"),
        "device: A=2"
    );
}

#[test]
fn buckets_serve_up_to_or_from_their_size() {
    let rows = "X,512,1,1\nX,4096,2,1";
    let project = with("device,size.n,A,time_ms", rows, "match = { n = 'at-most' }");
    assert_answers(
        &project,
        "X",
        &[
            ("n=1", "device: A=1"),
            ("n=512", "device: A=1"),
            ("n=513", "device: A=2"),
            ("n=5000", "device: A=2"),
        ],
    );
    assert_eq!(notes(&project, "--device X --size n=1"), "[]");
    assert_has(
        &notes(&project, "--device X --size n=5000"),
        &["does not serve n=5000"],
    );
    let project = with(
        "device,size.n,A,time_ms",
        rows,
        "match = { n = 'at-least' }",
    );
    assert_answers(
        &project,
        "X",
        &[
            ("n=4095", "device: A=1"),
            ("n=4096", "device: A=2"),
            ("n=1", "device: A=1"),
        ],
    );
}

#[test]
fn a_bucket_must_serve_on_every_axis() {
    let head = "match = { m = 'at-most', n = 'at-most' }";
    let project = with(
        "device,size.m,size.n,A,time_ms",
        "X,16,512,1,1\nX,1024,8192,2,1",
        head,
    );
    assert_answers(
        &project,
        "X",
        &[("m=8,n=500", "device: A=1"), ("m=8,n=513", "device: A=2")],
    );
}

#[test]
fn a_first_axis_is_settled_before_a_linear_one() {
    let rows = "X,8,1,1,1\nX,8,100,2,1\nX,9,40,3,1";
    let project = with(
        "device,size.e,size.m,A,time_ms",
        rows,
        "match = { e = 'first', m = 'linear' }",
    );
    assert_answers(
        &project,
        "X",
        &[
            ("e=8,m=40", "device: A=1"),
            ("e=8,m=51", "device: A=2"),
            ("e=20,m=1", "device: A=3"),
        ],
    );
}

#[test]
fn a_timed_device_takes_a_far_nearer_wider_row_only_if_it_has_run_that() {
    let project = with(
        "device,size.m,A,time_ms",
        "GeForce X,2048,1,1\nGeForce X,2048,3,9\nGeForce X,8192,2,1\nGeForce Y,1,3,1\nGeForce Y,40,4,1\nGeForce Y,600,3,1",
        "",
    );
    let answers = [
        ("m=4000", "device: A=1"),
        ("m=4200", "device: A=2"),
        ("m=600", "device: A=1"),
        ("m=2", "vendor: A=3"),
        ("m=40", "device: A=1"),
        ("m=900000", "device: A=2"),
    ];
    assert_answers(&project, "GeForce X", &answers);
    assert_eq!(
        project.candidates("k --device 'GeForce X' --size m=40"),
        ["A=1", "A=3"]
    );
    project.record(0, "lookup k --device 'GeForce X' --size m=40 --format text");
    project.record(0, "explain k --device 'GeForce X' --size m=40");
    project.record(2, "lookup k");
    project.record(2, "lookup k --size q=1");
    assert_snapshot!(project.transcript());
}

#[test]
fn a_device_with_only_winners_stays_with_its_vendor_and_type() {
    let project = with(
        "device,vendor,type,size.m,A,status",
        "X,AMD,GPU,1,1,winner\nY,AMD,GPU,100,2,winner\nZ,NVIDIA,GPU,10000,3,winner\nW,AMD,CPU,1000000,4,winner",
        "",
    );
    assert_answers(
        &project,
        "X",
        &[
            ("m=100", "vendor: A=2"),
            ("m=10000", "vendor: A=2"),
            ("m=1000000", "vendor: A=2"),
        ],
    );
    assert_answers(&project, "Nobody", &[("m=10000", "global: A=3")]);
}

#[test]
fn only_options_that_the_file_gives_to_a_vendor_are_taken_off() {
    let project = with(
        "device,variant,TILE,STAGES,time_ms",
        "Apple M2,simd,16,,1\nGeForce X,cmma,,4,1",
        "",
    );
    let whole = [
        "global: TILE=16 variant=simd",
        "global: STAGES=4 variant=cmma",
    ];
    assert!(whole.contains(&project.lookup("k").as_str()));

    let project = with("device,A,waves,time_ms", "Radeon X,1,2,1\nRadeon X,1,,", "");
    let file = project.read("data/kernels/k.toml");
    project.write(
        "data/kernels/k.toml",
        file.replace("optional = true", "optional = true, vendor = 'AMD'"),
    );
    assert_eq!(
        [project.lookup("k --vendor AMD"), project.lookup("k")],
        ["vendor: A=1 waves=2", "global: A=1"]
    );
}

const TILES: &str = "X,64,32,1\nX,64,16,2\nX,64,16000,2.5\nX,64,64,3\nX,64,8,4\nX,64,4,5";

#[test]
fn a_constraint_holds_at_the_size_asked_for() {
    let project = with(
        "device,size.n,NR,time_ms",
        TILES,
        "constraints = ['divides(NR, size.n)']",
    );
    assert_answers(
        &project,
        "X",
        &[
            ("n=64", "device: NR=32"),
            ("n=72", "device: NR=8"),
            ("n=68", "device: NR=4"),
        ],
    );
    assert_answers(&project, "Nobody", &[("n=80", "global: NR=16")]);
    project.record(1, "lookup k --device X --size n=7");
    project.record(0, "explain k --device X --size n=72");
    project.prepend("data/kernels/k.toml", "local_memory = 'size.n'");
    project.record(2, "lookup k --size n=8");
    assert_snapshot!(project.transcript());
}

#[test]
fn a_ban_on_sizes_changes_the_row_and_holds_in_its_scope_alone() {
    let project = with(
        "device,size.n,NR,time_ms",
        &format!("{TILES}\nY,64,32,1"),
        "",
    );
    project.ok("ban k --where 'size.n < 100 && NR > 16' --device X --reason spills");
    assert_answers(
        &project,
        "X",
        &[
            ("n=64", "device: NR=16"),
            ("n=99", "device: NR=16"),
            ("n=100", "device: NR=32"),
        ],
    );
    assert_answers(&project, "Y", &[("n=64", "device: NR=32")]);
    assert_eq!(project.rows("table")[0]["params"]["NR"], 16);
    project.ok("check --strict");
    project.ok("export small");
    assert_eq!(
        project.lookup("k --device X --size n=99 --db small"),
        "device: NR=16"
    );
}

#[test]
fn a_ban_that_empties_one_size_leaves_the_others() {
    let project = with(
        "device,size.m,A,time_ms",
        "Apple M1,60,4,1\nApple M1,1,1,1",
        "",
    );
    project.ok("ban k --where 'A == 4' --vendor NVIDIA --reason x");
    assert_eq!(project.candidates("k --vendor NVIDIA --size m=60"), ["A=1"]);
}

#[test]
fn notes_name_a_far_size_another_backend_and_a_size_without_axes() {
    let project = with("device,backend,size.m,A,time_ms", "X,Vulkan,64,1,1", "");
    assert_eq!(
        notes(&project, "--device X --backend vulkan --size m=250"),
        "[]"
    );
    assert_has(
        &notes(&project, "--device X --backend DX12 --size m=300"),
        &["tuned at m=64, more than 4 times", "under Vulkan, not DX12"],
    );
    let project = with("device,A,time_ms", "X,1,1", "");
    assert_has(&notes(&project, "--size m=8"), &["no size axes"]);
}

#[test]
fn a_device_that_can_run_few_variants_is_not_taken_for_a_short_run() {
    let mut rows = String::new();
    for m in [1, 2, 4, 8] {
        rows += &format!("Small,{m},v0,2\nSmall,{m},v1,1\n");
        rows.extend((0..30).map(|variant| format!("Large,{m},v{variant},{}\n", 40 - variant)));
    }
    let project = with("device,size.m,variant,time_ms", &rows, "");
    let score = &project.json("evaluate --leave-out size")["scores"][0];
    assert_eq!(
        (&score["cases"], &score["mean_strict"]),
        (&8.into(), &1.0.into())
    );
}

#[test]
fn evaluate_scores_sizes_that_were_left_out() {
    let rows = "X,1,1,1\nX,1,2,2\nX,2,1,1\nX,2,2,2\nX,1000,1,4\nX,1000,2,1";
    let project = with("device,size.m,A,time_ms", rows, "");
    // The two small sizes stand in for each other, and give the large one a quarter of its best.
    assert_eq!(
        project.json("evaluate --leave-out size")["scores"][0]["mean_strict"],
        0.75
    );
}

#[test]
fn a_size_that_was_taken_for_a_parameter_can_become_an_axis() {
    let project = Project::with_csv("kernel,device,A,time_ms\nother,X,1,1\n");
    project.write(
        "r.csv",
        "kernel,device,n,A,time_ms\nk,X,8,1,1\nk,X,8,2,2\nk,X,64,1,9\nk,X,64,2,8\n",
    );
    project.ok("import r.csv --column n=parameter");
    assert_has(
        &project.fails(2, "import r.csv --axes n"),
        &["`tunedb remove k`"],
    );
    project.ok("remove k");
    project.ok("import r.csv --axes n");
    assert_eq!(project.lookup("k --device X --size n=64"), "device: A=2");
}
