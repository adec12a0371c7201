//! `evaluate`.

use std::collections::BTreeSet;

use clap::ValueEnum;
use serde_json::json;
use tunedb::{Evaluation, Level, Score, TrialScore};

use crate::failure::Result;
use crate::flags::Reporting;
use crate::folder::Folder;
use crate::print::{self, BOLD, count, paint};

#[derive(Clone, Copy, ValueEnum)]
enum LeaveOut {
    Device,
    Architecture,
    Vendor,
    /// A fifth of the sizes at a time
    Size,
}

#[derive(clap::Args)]
pub struct Args {
    /// Only this kernel
    kernel: Option<String>,
    /// What is left out together
    #[arg(long, value_enum, default_value = "device")]
    leave_out: LeaveOut,
    /// The other devices keep each measurement with this probability
    #[arg(long, value_name = "FRACTION", default_value_t = 1.0)]
    sample: f64,
    /// Seeds the sampling, or the dealing of sizes into fifths
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Averages over this many seeds, counting up from --seed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    /// A device that helps to choose and is never scored; may be repeated
    #[arg(long, value_name = "DEVICE")]
    train_only: Vec<String>,
    /// Scores the first N of `suggest`'s trials, beside random search
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    trials: Option<u16>,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(folder: &Folder, args: &Args) -> Result<()> {
    let levels = [Level::Device, Level::Architecture, Level::Vendor];
    let level = levels.get(args.leave_out as usize).copied();
    let leave_out = level.map_or("size", Level::as_str);
    let first = args.seed.min(u64::MAX - args.seeds);
    let evaluation = level
        .map_or_else(Evaluation::of_sizes, Evaluation::new)
        .sample(args.sample, first..first + args.seeds);
    let evaluation = args
        .train_only
        .iter()
        .map(String::as_str)
        .fold(evaluation, Evaluation::train_only);
    let database = folder.open(args.kernel.as_slice())?;
    let curve = args
        .trials
        .map(|count| database.evaluate_trials(&evaluation, count.into()))
        .transpose()?;
    let scores = database.evaluate(&evaluation)?;
    let mut json = json!({ "leave_out": leave_out, "sample": args.sample, "seed": args.seed, "seeds": args.seeds, "scores": scores });
    if let Some(curve) = &curve {
        json["trials"] = json!(curve);
    }
    print::either(args.reporting.format, &json, || match &curve {
        Some(curve) if !curve.is_empty() => curve_for_people(curve, leave_out),
        _ => for_people(&scores, level),
    })
}

fn curve_for_people(curve: &[TrialScore], leave_out: &str) -> String {
    let most = curve[curve.len() - 1].trials;
    let kernels = curve.len() / most - 1;
    let is_shown = |score: &&TrialScore| {
        [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, most].contains(&score.trials)
            && (kernels > 1 || score.kernel.is_some())
    };
    let row = |score: &TrialScore| {
        let kernel = title(&score.kernel, kernels);
        let figures = [score.mean, score.worst, score.random].map(|figure| format!("{figure:.3}"));
        [&[kernel, score.trials.to_string()][..], &figures].concat()
    };
    let headings = ["kernel", "trials", "suggested", "worst case", "random"];
    format!(
        "{}\nMean efficiency of the fastest trial, with one {leave_out} left out at a time.\n\
         A trial that failed on the device, or that it never measured, counts as 0.\n",
        print::columns("", &headings, curve.iter().filter(is_shown).map(row))
    )
}

/// A score without a kernel is that of all `kernels`.
fn title(kernel: &Option<String>, kernels: usize) -> String {
    let all = || paint(BOLD, count(kernels, "kernel"));
    kernel.clone().unwrap_or_else(all)
}

/// `level` is what was left out, unless sizes were.
fn for_people(scores: &[Score], level: Option<Level>) -> String {
    if scores.is_empty() {
        let need = match level {
            Some(level) => format!(
                "a timed device must be left out, and another {level} must have the same kernel and precision"
            ),
            None => "a kernel must have size axes, and times at two sizes or more".to_owned(),
        };
        return format!("Nothing to evaluate: {need}.\n");
    }
    let mut policies = Vec::new();
    for score in scores {
        policies.extend((!policies.contains(&score.policy)).then_some(score.policy));
    }
    let figure =
        |figure: Option<f64>| figure.map_or("-".to_owned(), |figure| format!("{figure:.3}"));
    let cells = |score: &Score| {
        let device = score.worst_device.as_deref().unwrap_or_default();
        [
            figure(score.mean),
            figure(Some(score.mean_strict)),
            figure(Some(score.best_of_three)),
            format!("{}/{}", score.cases - score.unmeasured, score.cases),
            format!("{} {device}", figure(score.worst)),
        ]
    };
    let kernels = BTreeSet::from_iter(scores.iter().flat_map(|score| &score.kernel)).len();
    let pairs = scores
        .chunk_by(|a, b| (&a.kernel, a.level) == (&b.kernel, b.level))
        .filter(|pair| kernels > 1 || pair[0].kernel.is_some());
    let rows = pairs.map(|pair| {
        let kernel = title(&pair[0].kernel, kernels);
        let mut row = vec![("kernel", kernel), ("level", pair[0].level.to_owned())];
        for &policy in &policies {
            let headings = [policy, "strict", "top 3", "coverage", "worst device"];
            let own = pair.iter().find(|score| score.policy == policy).map(cells);
            row.extend(headings.into_iter().zip(own.unwrap_or_default()));
        }
        row
    });
    let left_out = level.map_or("a fifth of the sizes".to_owned(), |level| {
        format!("one {level}")
    });
    format!(
        "{}\nMean efficiency of the row that a device gets with {left_out} left out at a time; a failure counts as 0.\n\
         coverage: the rows that the device measured. strict: the mean with unmeasured rows as 0.\n\
         top 3: the best of the first three candidates, likewise. resolved: the narrowest level that is left.\n",
        print::headed("", rows)
    )
}
