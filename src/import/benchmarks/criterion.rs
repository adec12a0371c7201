//! criterion's output folder. A benchmark's id is in one file and its time in another, so they are read together.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::ids;
use crate::error::{Error, Result};
use crate::import::plain::Table;
use crate::import::question::{Advice, Change, Question};
use crate::import::{Input, Shared, ages, json, json_text, split_path};
use crate::text;

/// What each folder holds, by its path: `transpose/TILE=16/64/new`.
#[derive(Default)]
pub struct Folders(BTreeMap<String, Folder>);

#[derive(Default)]
struct Folder {
    id: Option<String>,
    /// In nanoseconds, with when it was written.
    time: Option<(f64, u64)>,
}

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

fn parent(path: &str) -> &str {
    split_path(path).0
}

impl Folders {
    /// False for a file that is not one of the two.
    pub fn read(&mut self, input: &Input<'_>) -> Result<bool> {
        let mut folder = Folder::default();
        match input.name() {
            "benchmark.json" if json_text::has_key(input.text, "group_id") => {
                folder.id = Some(json::parse::<Id>(input.text)?.full_id);
            }
            "estimates.json" if input.text.contains("\"point_estimate\"") => {
                let found: Estimates = json::parse(input.text)?;
                folder.time = Some((found.median.point_estimate, input.written));
            }
            _ => return Ok(false),
        }
        self.0.insert(parent(input.path).to_owned(), folder);
        Ok(true)
    }

    pub fn merge(&mut self, other: Self) {
        for (path, Folder { id, time }) in other.0 {
            let own = self.0.entry(path).or_default();
            (own.id, own.time) = (id.or(own.id.take()), time.or(own.time));
        }
    }

    /// The folder that holds all benchmarks, and a test for the reports and raw samples that belong to them.
    pub fn extent(&self) -> Option<(&str, impl Fn(&str) -> bool)> {
        let benchmarks = BTreeSet::from_iter(self.0.keys().map(|path| parent(path)));
        let mut root = self.0.keys().next()?.as_str();
        while !benchmarks.iter().all(|folder| folder.starts_with(root)) {
            root = parent(root);
        }
        let is_part = move |path: &str| benchmarks.contains(parent(parent(path)));
        Some((if root.is_empty() { "criterion" } else { root }, is_part))
    }

    /// Each benchmark's latest run.
    fn latest(&self) -> Result<Vec<Timed<'_>>> {
        // Beside `new` lie the run before it, saved baselines, and `change`, which holds ratios and no id.
        let is_new = |path: &str| split_path(path).1 == "new";
        let mut runs: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (path, _) in self
            .0
            .iter()
            .filter(|own| own.1.id.is_some() || is_new(own.0))
        {
            runs.entry(parent(path)).or_default().push(path);
        }
        if runs.is_empty() {
            let error = Error::new("criterion's estimates do not name their benchmark");
            return Err(error.with_remedy("import criterion's whole folder"));
        }
        let latest = |(benchmark, saved): (&str, Vec<&str>)| {
            let path = saved.iter().find(|path| is_new(path) || saved.len() == 1);
            let folder = path.map(|path| &self.0[*path]);
            let found = folder.and_then(|folder| folder.id.as_deref().zip(folder.time));
            let (id, (time, written)) = found.ok_or_else(|| {
                Error::new("expected benchmark.json and estimates.json of the latest run, in `new`")
                    .in_file(path.unwrap_or(&benchmark))
                    .with_remedy("run the benchmark again, and import criterion's whole folder")
            })?;
            Ok(Timed { id, time, written })
        };
        runs.into_iter().map(latest).collect()
    }

    pub fn table(&self, root: &str, shared: &Shared, question: &mut Question) -> Result<Table> {
        let mut benchmarks = self.latest()?;
        if let Some(advice) =
            leftovers(&mut benchmarks).filter(|_| question.options.within.is_none())
        {
            question.add(vec![advice], [&root.to_owned()]);
        }
        let input = Input::new("", &question.options, shared);
        ages::keep_recent(&mut benchmarks, Timed::dated, &input);
        benchmarks.sort_by_key(|benchmark| benchmark.id);
        let mut table = Table::new("criterion");
        for Timed { id, time, .. } in benchmarks {
            let time = time.to_string();
            ids::push(&mut table, id, 0, &[("time_ns", &time)], input.options)?;
        }
        table.close(root);
        Ok(table)
    }
}

struct Timed<'a> {
    id: &'a str,
    time: f64,
    written: u64,
}

impl Timed<'_> {
    fn dated(&self) -> (&str, u64) {
        (self.id.split('/').next().unwrap_or_default(), self.written)
    }
}

/// criterion never deletes the folder of a benchmark that is gone. It writes each result as it has it, so a long
/// pause parts one run from the next.
fn leftovers(benchmarks: &mut [Timed<'_>]) -> Option<Advice> {
    benchmarks.sort_by_key(|benchmark| std::cmp::Reverse(benchmark.written));
    let ages = ages::of(benchmarks, Timed::dated);
    // It takes a hundred samples, and some seconds to warm up and to analyse them.
    let is_pause = |newer: &Timed<'_>, older: &Timed<'_>| {
        (newer.written - older.written) as f64 > 60.0 + 300.0 * newer.time / 1e9
    };
    let (mut run, mut latest) = (0, BTreeMap::new());
    let (mut kept, mut old) = (0, Vec::new());
    for (at, benchmark) in benchmarks.iter().enumerate() {
        run += usize::from(at > 0 && is_pause(&benchmarks[at - 1], benchmark));
        if *latest.entry(benchmark.dated().0).or_insert(run) == run {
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
