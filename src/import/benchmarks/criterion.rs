//! criterion's output folder. A benchmark's id is in one file and its time in another, so they are read together.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::ids::{self, Benchmark};
use crate::error::{Error, Result};
use crate::import::plain::Table;
use crate::import::question::{Change, Question};
use crate::import::{Input, ages, json, json_text};
use crate::text;

/// One of the two files of a benchmark.
pub enum Half {
    Id(String),
    /// With when the file was written.
    Nanoseconds(f64, u64),
}

/// The halves, by their folder: `transpose/TILE=16/64/new`.
pub type Halves = Vec<(String, Half)>;

#[derive(Deserialize)]
struct Id {
    full_id: String,
}

#[derive(Deserialize)]
struct Estimates {
    #[serde(alias = "Median")]
    median: Estimate,
}

#[derive(Deserialize)]
struct Estimate {
    point_estimate: f64,
}

/// The folder of `path`, or nothing.
pub fn parent(path: &str) -> &str {
    path.rsplit_once(['/', '\\']).map_or("", |split| split.0)
}

/// None for any other file.
pub fn half(input: &Input<'_>) -> Option<Result<Half>> {
    match input.name() {
        "benchmark.json" if json_text::has_key(input.text, "group_id") => {
            Some(json::parse(input.text).map(|id: Id| Half::Id(id.full_id)))
        }
        "estimates.json" if input.text.contains("\"point_estimate\"") => {
            let median =
                |found: Estimates| Half::Nanoseconds(found.median.point_estimate, input.written);
            Some(json::parse(input.text).map(median))
        }
        _ => None,
    }
}

pub fn table(halves: &Halves, input: &Input<'_>, question: &mut Question) -> Result<Table> {
    let mut folders: BTreeMap<&str, (Option<&String>, Option<_>)> = BTreeMap::new();
    for (folder, half) in halves {
        let both = folders.entry(folder).or_default();
        match half {
            Half::Id(id) => both.0 = Some(id),
            Half::Nanoseconds(time, written) => both.1 = Some((*time, *written)),
        }
    }
    // Beside `new` lie the run before it, saved baselines, and `change`, which holds ratios and no id.
    let is_new = |folder: &str| folder.rsplit(['/', '\\']).next() == Some("new");
    let mut latest: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (folder, _) in folders
        .iter()
        .filter(|(folder, both)| both.0.is_some() || is_new(folder))
    {
        latest.entry(parent(folder)).or_default().push(folder);
    }
    let mut benchmarks = Vec::new();
    for saved in latest.values() {
        let folder = saved
            .iter()
            .find(|folder| is_new(folder))
            .or(saved.first().filter(|_| saved.len() == 1));
        let Some((Some(id), Some((time, written)))) = folder.map(|folder| folders[folder]) else {
            return Err(Error::new(
                "expected benchmark.json and estimates.json of the latest run, in `new`",
            )
            .in_file(folder.copied().unwrap_or(parent(saved[0])))
            .with_remedy("run the benchmark again, and import criterion's whole folder"));
        };
        benchmarks.push(Timed { id, time, written });
    }
    if benchmarks.is_empty() {
        return Err(
            Error::new("criterion's estimates do not name their benchmark")
                .with_remedy("import criterion's whole folder"),
        );
    }
    if let Some(advice) = leftovers(&mut benchmarks).filter(|_| input.options.within.is_none()) {
        question.add(vec![advice], [input.path.to_owned()]);
    }
    ages::keep_recent(
        &mut benchmarks,
        Timed::describe,
        &Input {
            options: &question.options,
            ..*input
        },
    );
    benchmarks.sort_by_key(|benchmark| benchmark.id);
    let benchmark = |timed: &Timed<'_>| Benchmark {
        id: timed.id.to_owned(),
        line: 0,
        outcome: vec![("time_ns".to_owned(), timed.time.to_string())],
    };
    ids::table("criterion", benchmarks.iter().map(benchmark), input.options)
}

struct Timed<'a> {
    id: &'a str,
    time: f64,
    written: u64,
}

impl Timed<'_> {
    fn describe(&self) -> (&str, u64) {
        (self.id.split('/').next().unwrap_or_default(), self.written)
    }
}

/// criterion never deletes the folder of a benchmark that is gone. It writes each result as it has it, so a long
/// pause parts one run from the next.
fn leftovers(benchmarks: &mut [Timed<'_>]) -> Option<(Change, String)> {
    benchmarks.sort_by_key(|benchmark| std::cmp::Reverse(benchmark.written));
    let ages = ages::of(benchmarks.iter().map(Timed::describe));
    // It takes a hundred samples, and some seconds to warm up and to analyse them.
    let is_pause = |newer: &Timed<'_>, older: &Timed<'_>| {
        (newer.written - older.written) as f64 > 60.0 + 300.0 * newer.time / 1e9
    };
    let (mut run, mut latest) = (0, BTreeMap::new());
    let (mut kept, mut old) = (0, Vec::new());
    for (at, benchmark) in benchmarks.iter().enumerate() {
        run += usize::from(at > 0 && is_pause(&benchmarks[at - 1], benchmark));
        if *latest.entry(benchmark.describe().0).or_insert(run) == run {
            kept = kept.max(ages[at]);
        } else {
            old.push((ages[at], benchmark.id));
        }
    }
    let youngest = old.iter().map(|old| old.0).min()?;
    let age = ages::between(kept, youngest).or(ages::between(0, youngest))?;
    let ids = text::some_of(&Vec::from_iter(old.iter().map(|old| old.1)), 3);
    let why = format!(
        "an earlier run left {ids} in the folder; --within keeps the latest results, or with a longer time, all"
    );
    Some((Change::Within(age), why))
}
