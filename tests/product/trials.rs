//! `suggest`, `evaluate --trials`, and what the short runs that they lead to do to a database.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;

use crate::common::{Project, assert_has, shared, show};

const HEADER: &str = "kernel,precision,device,A,B,C,time_ms\n";
const NEW: &str = "k --precision f32 --device 'GeForce RTX 3070'";
/// Each device with its best A, B and C.
const TUNED: [(&str, [u32; 3]); 4] = [
    ("GeForce RTX 3060", [16, 4, 2]),
    ("GeForce GTX 1080", [8, 4, 4]),
    ("Radeon RX 6800", [2, 16, 8]),
    ("Radeon RX 7900 XTX", [2, 32, 8]),
];

/// A bowl: each doubling away from `best` costs a fifth.
fn time(config: [u32; 3], best: [u32; 3]) -> f64 {
    let apart = config
        .iter()
        .zip(best)
        .map(|(own, best)| own.ilog2().abs_diff(best.ilog2()));
    1.0 + 0.2 * f64::from(apart.sum::<u32>())
}

fn run(device: &str, timings: impl IntoIterator<Item = ([u32; 3], f64)>) -> String {
    let line = |([a, b, c], time): ([u32; 3], f64)| format!("k,f32,{device},{a},{b},{c},{time}\n");
    timings.into_iter().map(line).collect()
}

/// Four devices, each tuned over all 144 configurations.
pub fn tuned() -> Project {
    let space = || (0..144).map(|n| [1 << (n % 6), 1 << (n / 6 % 6), 1 << (n / 36)]);
    let whole = |(device, best)| run(device, space().map(|config| (config, time(config, best))));
    let project = Project::with_csv(&(HEADER.to_owned() + &TUNED.map(whole).concat()));
    project.prepend("data/kernels/k.toml", "work_group_size = \"A * B\"");
    project
}

pub fn suggest(project: &Project, line: &str) -> Vec<String> {
    let answers = project.rows(&format!("suggest {line}"));
    answers
        .iter()
        .map(|answer| show(&answer["params"]))
        .collect()
}

fn configs(project: &Project, line: &str) -> Vec<[u32; 3]> {
    let config = |answer: &Value| {
        ["A", "B", "C"].map(|name| answer["params"][name].as_u64().unwrap() as u32)
    };
    project
        .rows(&format!("suggest {line}"))
        .iter()
        .map(config)
        .collect()
}

/// Times the suggestions on a device whose best is `best`, as a user would: by filling in the file.
fn fill_in(project: &Project, line: &str, best: [u32; 3]) -> Vec<[u32; 3]> {
    let (configs, csv) = (
        configs(project, line),
        project.ok(&format!("suggest {line} --format csv")),
    );
    let mut lines = csv.lines();
    let mut filled = format!("{}\n", lines.next().unwrap());
    for (line, &config) in lines.zip(&configs) {
        writeln!(filled, "{line}{}", time(config, best)).unwrap();
    }
    project.import_csv(&filled);
    configs
}

fn fallbacks(project: &Project) -> Vec<Value> {
    let mut rows = project.rows("table");
    rows.retain(|row| row["level"] != "device");
    rows
}

#[test]
fn a_list_starts_with_the_row_leans_on_siblings_and_only_grows_at_its_end() {
    let project = tuned();
    let all = suggest(&project, &format!("{NEW} --count 500"));
    assert_eq!((all.len(), BTreeSet::from_iter(&all).len()), (144, 144));
    assert_eq!(suggest(&project, &format!("{NEW} --count 7")), all[..7]);
    assert_eq!(
        project.json(&format!("suggest {NEW}"))[0],
        project.json(&format!("lookup {NEW}"))
    );

    let mean_a = |line: &str| {
        configs(&project, &format!("{line} --count 8"))
            .iter()
            .map(|c| c[0].ilog2())
            .sum::<u32>()
    };
    assert!(mean_a(NEW) > mean_a("k --device 'Radeon RX 6700 XT'") + 4);
    // A stranger's first few cover both vendors.
    let few = configs(&project, "k --vendor Apple --count 5");
    for (_, best) in TUNED {
        assert!(
            few.iter().any(|&config| time(config, best) < 1.3),
            "{few:?}"
        );
    }
}

#[test]
fn suggestions_keep_to_limits_features_constraints_and_bans() {
    let project = tuned();
    project.prepend(
        "data/kernels/k.toml",
        "constraints = [\"A != 4\"]\nrequires = { wide = \"C == 8\" }",
    );
    project.ok("ban k --where 'B == 2' --vendor NVIDIA --reason x");
    let found = configs(&project, &format!("{NEW} --max-work-group 32 --count 500"));
    assert!(
        found
            .iter()
            .all(|&[a, b, c]| a != 4 && b != 2 && c != 8 && a * b <= 32)
    );
    assert_eq!(found.len(), 13 * 3);
    let wide = configs(&project, "k --vendor AMD --features wide --count 500");
    assert!(wide.iter().any(|c| c[2] == 8) && wide.iter().any(|c| c[1] == 2));
    project.fails(1, &format!("suggest {NEW} --max-work-group 0"));
}

#[test]
fn a_second_round_goes_on_from_the_first() {
    // The second has no data of its own but the first round's.
    for line in [
        NEW,
        "k --precision f16 --device 'GeForce RTX 3070' --backend Vulkan",
    ] {
        let (project, best) = (tuned(), [32, 2, 1]);
        let line = format!("{line} --count 8");
        let rounds = [(); 3].map(|()| fill_in(&project, &line, best)).concat();
        assert_eq!(BTreeSet::from_iter(&rounds).len(), 24);
        let [a, b, c] = rounds
            .into_iter()
            .min_by(|&a, &b| time(a, best).total_cmp(&time(b, best)).then(a.cmp(&b)))
            .unwrap();
        assert!(time([a, b, c], best) < 1.3);
        assert_eq!(
            project.lookup(line.trim_end_matches(" --count 8")),
            format!("device: A={a} B={b} C={c}")
        );
    }
    let done = tuned().run("suggest k --device 'GeForce RTX 3060'");
    assert_eq!(done.out.trim(), "[]");
    assert_has(&done.err, &["0 configurations"]);
}

#[test]
fn winners_other_sizes_and_parts_give_trials_too() {
    let project = Project::with_csv(
        "kernel,device,size.m,key.t,A,status
        s,X,8,no,1,winner
        s,X,16,no,2,winner
        s,X,64,no,3,winner
        s,Y,8,no,4,winner
        s,Y,8,yes,5,winner",
    );
    let line = "s --device X --size m=8 --key t=no";
    assert_eq!(suggest(&project, line), ["A=1", "A=2", "A=4", "A=3", "A=5"]);
    let csv = project.ok(&format!("suggest {line} --count 1 --format csv"));
    assert_eq!(
        csv,
        "kernel,device,precision,size.m,key.t,A,status,time_ms\ns,X,any,8,no,1,suggested,\n"
    );

    let two = project.rows(&format!(
        "--db '{}' suggest xdot --precision f32 --vendor AMD --count 5",
        crate::common::repo("data")
    ));
    for name in ["WGS1", "WGS2"] {
        let values = BTreeSet::from_iter(
            two.iter()
                .map(|answer| answer["params"][name].as_u64().unwrap()),
        );
        assert!(values.len() >= 4, "{name}: {values:?}");
    }
}

const POOR: [[u32; 3]; 4] = [[1, 1, 1], [32, 32, 1], [2, 1, 2], [32, 16, 8]];

#[test]
fn a_poor_or_half_filled_short_run_moves_no_fallback() {
    let project = tuned();
    let before = fallbacks(&project);
    project.import_csv(
        &(HEADER.to_owned()
            + &run(
                "GeForce RTX 4090",
                POOR.into_iter().zip([1.0, 2.0, 3.0, 4.0]),
            )),
    );
    assert_eq!(
        project.lookup("k --device 'GeForce RTX 4090'"),
        "device: A=1 B=1 C=1"
    );
    let csv = project.ok(&format!("suggest {NEW} --format csv"));
    project.import_csv(&format!("{}1.5", csv.trim_end()));
    project.ok("reselect");
    assert_eq!(fallbacks(&project), before);
}

#[test]
fn evaluate_neither_scores_nor_trusts_a_poor_short_run() {
    let project = tuned();
    let portable = || {
        let mut report = project.json("evaluate k");
        let scores = report["scores"].as_array_mut().unwrap();
        assert!(scores.iter().all(|score| score["cases"] == 4), "{scores:?}");
        scores.retain(|score| score["policy"] == "portable");
        report
    };
    let before = portable();
    project.import_csv(
        &(HEADER.to_owned() + &run("Arc A770", POOR.into_iter().zip([1.0, 2.0, 3.0, 4.0]))),
    );
    assert_eq!(portable(), before);
}

#[test]
fn a_good_short_run_speaks_for_its_architecture_and_yields_to_a_whole_one() {
    let (project, best) = (tuned(), [8, 4, 2]);
    fill_in(
        &project,
        "k --precision f32 --device 'GeForce RTX 4090'",
        best,
    );
    assert_eq!(
        project.lookup("k --device 'GeForce RTX 4070'"),
        "architecture: A=8 B=4 C=2"
    );
    fill_in(&project, NEW, best);
    project.ok("reselect");
    assert_eq!(
        project.lookup("k --device 'GeForce RTX 3080'"),
        "architecture: A=16 B=4 C=2"
    );
}

#[test]
fn all_that_a_small_device_can_run_is_no_short_run() {
    let project = tuned();
    let small = (0..18).map(|n| [1 << (n % 3), 1 << (n / 3 % 3), 1 << (n / 9)]);
    project.import_csv(
        &(HEADER.to_owned()
            + &run(
                "Mali-G78",
                small.map(|config| (config, time(config, [2, 1, 1]))),
            )),
    );
    assert_eq!(project.lookup("k --vendor ARM"), "vendor: A=2 B=1 C=1");
}

#[test]
fn a_short_run_displaces_no_fuller_result() {
    let project = tuned();
    // Its clock is slower, or faster, and it is wrong about the order.
    for (config, time) in [([16, 4, 2], 9.0), ([1, 1, 1], 0.01)] {
        project.import_csv(&(HEADER.to_owned() + &run("GeForce RTX 3060", [(config, time)])));
        project.ok("reselect");
        assert_eq!(
            project.lookup("k --device 'GeForce RTX 3060'"),
            "device: A=16 B=4 C=2"
        );
    }

    project.import_csv("kernel,precision,device,A,B,C,status\nk,f32,Arc A770,4,8,4,winner");
    let before = project.rows("table");
    project.import_csv(
        &(HEADER.to_owned() + &run("Arc A770", POOR.into_iter().zip([1.0, 2.0, 3.0, 4.0]))),
    );
    project.ok("reselect");
    assert_eq!(project.rows("table"), before);
    // The suggestions time the winner too, so they can beat it.
    let tried = fill_in(
        &project,
        "k --precision f32 --device 'Arc A770' --count 140",
        [4, 8, 2],
    );
    assert_eq!(tried[0], [4, 8, 4]);
    let answer = project.json("lookup k --device 'Arc A770'");
    assert_eq!(answer["origin"], "measured");
}

#[test]
fn evaluate_gives_the_curve_beside_random_search() {
    let project = tuned();
    let report = project.json("evaluate k --trials 144");
    let figure = |trials: usize, name: &str| report["trials"][trials - 1][name].as_f64().unwrap();
    assert_eq!(
        figure(1, "mean"),
        report["scores"][0]["mean_strict"].as_f64().unwrap()
    );
    assert!(figure(10, "mean") > figure(1, "mean") && figure(10, "mean") > figure(10, "random"));
    assert_eq!([figure(144, "worst"), figure(144, "random")], [1.0; 2]);
    assert_has(&project.ok("evaluate --trials 7"), &["suggested", "random"]);
    assert_has(
        &project.fails(2, "evaluate --trials 7 --leave-out size"),
        &["--trials"],
    );
}

#[test]
#[ignore = "needs ../shared"]
fn trials_come_near_the_best_of_whole_spaces() {
    let project = Project::new();
    project.ok(&format!("import '{}'", shared("public/whole-spaces")));
    for (sample, floors) in [
        ("1", [0.955, 0.97]),
        ("0.1", [0.95, 0.955]),
        ("0.02", [0.9, 0.92]),
    ] {
        let mut means = [[0.0; 2]; 20];
        for kernel in [
            "convolution_a",
            "convolution_b",
            "dedispersion",
            "gemm --train-only 'GeForce RTX 3060 Laptop GPU'",
        ] {
            let report = project.json(&format!(
                "evaluate {kernel} --trials 20 --sample {sample} --seeds 20"
            ));
            for (sums, score) in means.iter_mut().zip(report["trials"].as_array().unwrap()) {
                sums[0] += score["mean"].as_f64().unwrap() / 4.0;
                sums[1] += score["random"].as_f64().unwrap() / 4.0;
            }
        }
        println!(
            "p = {sample}: [suggested, random] after 1, 5, 10 and 20 trials {:.3?}",
            [0, 4, 9, 19].map(|at| means[at])
        );
        assert!(means[9][0] >= floors[0] && means[19][0] >= floors[1]);
    }
}
