//! Fallbacks from untimed winners alone, scored on an H100's real timings.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;

use tunedb::{Database, Request, Table};

use crate::common::{Project, shared};

const H100: &str = "NVIDIA H100 80GB HBM3";
const PARAMETERS: [&str; 6] = [
    "BLOCK_SIZE_M",
    "BLOCK_SIZE_N",
    "BLOCK_SIZE_K",
    "GROUP_SIZE_M",
    "num_warps",
    "num_stages",
];

/// For each E, N and M, the time of each configuration; none if it cannot launch.
type Truth = BTreeMap<[u64; 3], BTreeMap<[u64; 6], Option<f64>>>;

fn unzipped(path: &str) -> impl Read + use<> {
    flate2::read::GzDecoder::new(File::open(shared(path)).unwrap())
}

fn truth() -> Truth {
    let mut truth = Truth::new();
    for record in csv::Reader::from_reader(unzipped("shapes/experts-h100.csv.gz"))
        .into_records()
        .flatten()
    {
        let number = |at: usize| record[at].parse().unwrap();
        let times = truth
            .entry(std::array::from_fn(|at| number(3 + at)))
            .or_default();
        times.insert(
            std::array::from_fn(|at| number(6 + at)),
            record[12].parse().ok().filter(|_| &record[13] == "ok"),
        );
    }
    truth
}

/// The table of vLLM's files without a dtype, less those that `is_left_out` picks.
fn table(is_left_out: &dyn Fn(&str) -> bool) -> Table {
    let project = Project::new();
    for entry in tar::Archive::new(unzipped("upstream/vllm-0.35.0.tar.gz"))
        .entries()
        .unwrap()
    {
        let mut entry = entry.unwrap();
        let path = entry.path().unwrap().to_str().unwrap().to_owned();
        let name = path.strip_prefix("vllm/fused_moe/").unwrap_or("");
        if name.ends_with(".json") && !name.contains("dtype") && !is_left_out(name) {
            project.write(
                &format!("in/{name}"),
                std::io::read_to_string(&mut entry).unwrap(),
            );
        }
    }
    project.ok("import in");
    Database::open(project.path("data"))
        .unwrap()
        .select()
        .unwrap()
}

/// By the memory that Triton takes on this card.
fn launches([m, n, k, _, _, stages]: [u64; 6]) -> bool {
    (m + n) * k * 2 * (stages - u64::from(m < 64)) <= 232_448
}

/// The efficiency of a configuration, or of the most similar one that was timed.
fn efficiency(times: &BTreeMap<[u64; 6], Option<f64>>, mut config: [u64; 6]) -> f64 {
    config[3] = if config[3] > 1 { 16 } else { 1 };
    let apart = |other: &[u64; 6]| {
        let gaps = config
            .iter()
            .zip(other)
            .map(|(&a, &b)| (a.max(1) as f64 / b as f64).ln().abs());
        gaps.sum::<f64>()
    };
    let worked = || {
        times
            .iter()
            .filter_map(|(config, time)| Some((config, (*time)?)))
    };
    let nearest = worked()
        .min_by(|a, b| apart(a.0).total_cmp(&apart(b.0)))
        .unwrap();
    worked().map(|found| found.1).fold(f64::INFINITY, f64::min) / nearest.1
}

fn request([e, n, m]: [u64; 3]) -> Request {
    Request::new("fused_moe")
        .device(H100)
        .precision("bf16")
        .size("E", e)
        .size("N", n)
        .size("M", m)
}

#[test]
#[ignore = "needs ../shared"]
fn vllms_winners_give_an_h100_good_answers_that_all_launch() {
    let truth = truth();
    let is_timed = |name: &str| {
        truth
            .keys()
            .any(|[e, n, _]| name.starts_with(&format!("E={e},N={n},")))
    };
    type IsHidden<'a> = &'a dyn Fn(&str) -> bool;
    let trials: [(&str, IsHidden); 3] = [
        ("shapes", &is_timed),
        ("card", &|name| name.contains("H100")),
        ("generation", &|name| {
            ["H100", "H200", "H20"]
                .iter()
                .any(|card| name.contains(card))
        }),
    ];
    let mut means = Vec::new();
    for (name, is_left_out) in trials {
        let (table, mut sum, mut untimed) = (table(is_left_out), 0.0, 0);
        for (&size, times) in &truth {
            let answer = table.lookup(&request(size)).unwrap();
            let mut config = PARAMETERS.map(|name| {
                answer
                    .params
                    .get(name)
                    .unwrap()
                    .to_string()
                    .parse()
                    .unwrap()
            });
            assert!(
                answer.fits && launches(config),
                "{name} left out: {answer:?}"
            );
            sum += efficiency(times, config);
            config[3] = if config[3] > 1 { 16 } else { 1 };
            untimed += usize::from(!times.contains_key(&config));
        }
        means.push(sum / truth.len() as f64);
        println!(
            "{name} left out: {:.4}, {untimed} answers outside the timed space",
            means[means.len() - 1]
        );
    }
    let mean = means.iter().sum::<f64>() / 3.0;
    println!("mean: {mean:.4}");
    assert!(mean >= 0.955);
}

#[test]
#[ignore = "needs ../shared"]
fn vllms_memory_formula_tells_exactly_what_launches_on_an_h100() {
    let project = Project::new();
    let configs = truth().pop_first().unwrap().1;
    let row = |(m, config): (usize, &[u64; 6])| {
        let values = PARAMETERS
            .iter()
            .zip(config)
            .map(|(name, value)| format!("\"{name}\": {value}"));
        format!("\"{}\": {{{}}}", m + 1, Vec::from_iter(values).join(", "))
    };
    let rows = Vec::from_iter(configs.keys().enumerate().map(row)).join(", ");
    project.write(
        "in/E=8,N=512,device_name=NVIDIA_H100_80GB_HBM3.json",
        format!("{{{rows}}}"),
    );
    project.ok("import in");
    let kept = Vec::from_iter(
        project
            .rows("table --precision bf16")
            .into_iter()
            .filter(|row| row["level"] == "device"),
    );
    let kept = Vec::from_iter(
        kept.iter()
            .map(|row| PARAMETERS.map(|name| row["params"][name].as_u64().unwrap())),
    );
    assert_eq!(
        kept,
        Vec::from_iter(
            configs
                .iter()
                .filter(|found| found.1.is_some())
                .map(|found| *found.0)
        )
    );
    assert!(project.run("check").out.contains("too little local memory"));
}

/// The mean over kernels of what CLBlast's own NVIDIA row reaches, and of what its devices' winners vote for.
#[test]
#[ignore = "needs ../shared"]
fn clblasts_winners_vote_for_a_better_row_than_its_tables_have() {
    const KERNELS: [&str; 9] = [
        "copy",
        "pad",
        "transpose",
        "padtranspose",
        "xaxpy",
        "xger",
        "xgemv",
        "xgemv_fast",
        "xgemv_fast_rot",
    ];
    let (project, _) = crate::public_data::with_clblasts_rows("portable");
    let score = || {
        let table = Database::open(project.path("data"))
            .unwrap()
            .select()
            .unwrap();
        let efficiency = |(kernel, precision): (&str, &str)| {
            let answer = table
                .lookup(&Request::new(kernel).vendor("NVIDIA").precision(precision))
                .unwrap();
            let file = File::open(shared(&format!(
                "samples/clblast/h100/clblast_{kernel}_{precision}.json"
            )))
            .unwrap();
            let run: serde_json::Value =
                serde_json::from_reader(std::io::BufReader::new(file)).unwrap();
            let results = run["results"].as_array().unwrap().iter();
            let time = |result: &serde_json::Value| result["time"].as_f64().unwrap();
            let is_it = |result: &&serde_json::Value| {
                answer
                    .params
                    .iter()
                    .all(|(name, value)| result["parameters"][name] == serde_json::json!(value))
            };
            results.clone().find(is_it).map_or(0.0, |own| {
                results.map(time).fold(f64::INFINITY, f64::min) / time(own)
            })
        };
        let cases = KERNELS
            .into_iter()
            .flat_map(|kernel| ["32", "64", "3232", "6464"].map(|precision| (kernel, precision)));
        cases.map(efficiency).sum::<f64>() / (4 * KERNELS.len()) as f64
    };
    let theirs = score();
    project.ok("remove --inherited");
    let ours = score();
    println!("CLBlast's NVIDIA row: {theirs:.3}; the vote: {ours:.3}");
    assert!(ours > theirs && ours >= 0.86);
}
