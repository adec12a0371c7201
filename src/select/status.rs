//! Whether a run counts, and on which scale. A new rule is one function and one line of [`RULES`].

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::replaced::{outdone, replaced};
use super::revision::{revision_rank, shape};
use crate::model::{Contents, Kernel, Outcome, Run, Sizes};

/// A run with under half the timings of the fullest weighs this much beside it, so it cannot move that one's times.
const SHORT_WEIGHT: f64 = 0.25;

/// A run, by its position in the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunRef {
    pub device: usize,
    pub index: usize,
}

impl RunRef {
    pub fn get(self, contents: &Contents) -> &Run {
        &contents.devices[self.device].runs[self.index]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// Its times are multiplied by `scale`, and have `weight` in the median with other runs'.
    Counts {
        weight: f64,
        scale: f64,
    },
    Aside(Aside),
}

/// Why a stored run has no say, in words for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aside(pub &'static str);

impl Aside {
    pub const OUTDONE: Self = Self("another file of winners counts in its place");
    pub const COPIED: Self = Self("the same as a run under another name of the device");
    pub const OUTDATED: Self = Self("of another revision");
    pub const OTHER_PROBLEM: Self = Self("of another problem size");
}

/// Says which of a place's runs go. It sees only those that no earlier rule has set aside.
type Rule = fn(&Kernel, &[&Entry<'_>]) -> Vec<bool>;

const RULES: [(Aside, Rule); 6] = [
    (Aside("replaced by a later import"), |kernel, entries| {
        named(entries, &replaced(kernel, &runs(entries)))
    }),
    (Aside::OUTDONE, |kernel, entries| {
        named(entries, &outdone(kernel, &runs(entries)))
    }),
    (Aside::COPIED, copied),
    (Aside("everything in it failed"), crashed),
    (Aside::OUTDATED, outdated),
    (Aside::OTHER_PROBLEM, of_another_problem),
];

/// A run of one place, precision, set of keys and part.
pub struct Entry<'a> {
    pub at: RunRef,
    pub run: &'a Run,
    pub size: Vec<u64>,
    pub status: Status,
    /// The number of each measurement's configuration, once the part's space is known.
    pub configs: Vec<u32>,
}

/// A configuration, the values that it had for parameters since removed, and a time: infinite for a failure.
pub type Time = ((u32, u32), f64);

impl<'a> Entry<'a> {
    pub fn new(at: RunRef, run: &'a Run, size: Vec<u64>) -> Self {
        let status = Status::Counts {
            weight: 1.0,
            scale: 1.0,
        };
        Self {
            at,
            run,
            size,
            status,
            configs: Vec::new(),
        }
    }

    pub fn counts(&self) -> bool {
        matches!(self.status, Status::Counts { .. })
    }

    /// As the tuner wrote them.
    pub fn times<'b>(&'b self, kernel: &'b Kernel) -> impl Iterator<Item = Time> + 'b {
        let measurements = &self.run.measurements;
        let outcomes = self.configs.iter().zip(measurements.outcomes()).enumerate();
        outcomes.filter_map(|(row, (&config, &outcome))| {
            Some((
                (config, measurements.variant(row)),
                time_of(kernel, outcome)?,
            ))
        })
    }
}

/// Infinite for a failure. None for an untimed winner, and for a time too short to measure.
pub fn time_of(kernel: &Kernel, outcome: Outcome) -> Option<f64> {
    match outcome {
        Outcome::Time(time) => (time > 0.0 || kernel.score).then_some(time),
        Outcome::Failed => Some(f64::INFINITY),
        Outcome::Winner => None,
    }
}

/// Whether nothing in the run worked, which more often tells of a broken set-up than of its configurations.
pub fn all_failed(kernel: &Kernel, run: &Run) -> bool {
    let works = |&outcome: &Outcome| {
        outcome == Outcome::Winner || time_of(kernel, outcome).is_some_and(f64::is_finite)
    };
    !run.measurements.outcomes().iter().any(works)
}

/// Applies the rules to the runs of one place.
pub fn set_aside(kernel: &Kernel, entries: &mut [Entry<'_>]) {
    for (aside, rule) in RULES {
        let counting = Vec::from_iter(entries.iter().filter(|entry| entry.counts()));
        let verdicts = rule(kernel, &counting);
        let counting = entries.iter_mut().filter(|entry| entry.counts());
        for (entry, _) in counting.zip(verdicts).filter(|(_, goes)| *goes) {
            entry.status = Status::Aside(aside);
        }
    }
}

fn runs<'a>(entries: &[&Entry<'a>]) -> Vec<&'a Run> {
    entries.iter().map(|entry| entry.run).collect()
}

fn named(entries: &[&Entry<'_>], ids: &BTreeSet<&String>) -> Vec<bool> {
    entries
        .iter()
        .map(|entry| ids.contains(&entry.run.id))
        .collect()
}

/// A run's id includes its device's name, so one file under two spellings of a card is stored twice.
fn copied(_: &Kernel, entries: &[&Entry<'_>]) -> Vec<bool> {
    let has_spellings = entries
        .iter()
        .any(|entry| entry.at.device != entries[0].at.device);
    let mut first = BTreeMap::new();
    let is_copy = |&&Entry { at, run, .. }: &&Entry<'_>| {
        let mut hash = crate::hash::StableHash::new();
        run.measurements.hash_into(&mut hash);
        let content = (
            hash.finish(),
            run.sizes.clone(),
            run.stage.clone(),
            run.revision.clone(),
        );
        *first.entry(content).or_insert(at.device) != at.device
    };
    Vec::from_iter(entries.iter().filter(|_| has_spellings).map(is_copy))
}

/// Only where another run shows that the kernel can work.
fn crashed(kernel: &Kernel, entries: &[&Entry<'_>]) -> Vec<bool> {
    let working = entries
        .iter()
        .filter(|entry| !all_failed(kernel, entry.run));
    let served = BTreeSet::from_iter(working.map(|entry| &entry.size));
    Vec::from_iter(
        entries
            .iter()
            .map(|entry| all_failed(kernel, entry.run) && served.contains(&entry.size)),
    )
}

/// Of each shape, only the revision that comes first counts.
fn outdated(kernel: &Kernel, entries: &[&Entry<'_>]) -> Vec<bool> {
    if entries
        .iter()
        .all(|entry| entry.run.revision == entries[0].run.revision)
    {
        return Vec::new();
    }
    let mut first = BTreeMap::new();
    for Entry { run, size, .. } in entries {
        let rank = (
            !all_failed(kernel, run),
            revision_rank(kernel, &run.revision),
            &run.revision,
        );
        let best = first.entry(shape(kernel, size)).or_insert(None);
        *best = best.take().max(Some(rank));
    }
    let goes = |entry: &&Entry<'_>| {
        first[&shape(kernel, &entry.size)]
            .as_ref()
            .is_some_and(|best| *best.2 != entry.run.revision)
    };
    entries.iter().map(goes).collect()
}

/// Where runs differ in a size that is no axis of the kernel, the one with the most measurements decides.
fn of_another_problem(_: &Kernel, entries: &[&Entry<'_>]) -> Vec<bool> {
    let mut problems: BTreeMap<&[u64], BTreeMap<&Sizes, usize>> = BTreeMap::new();
    for Entry { run, size, .. } in entries.iter().filter(|entry| entry.run.is_timed()) {
        *problems
            .entry(size)
            .or_default()
            .entry(&run.sizes)
            .or_default() += run.measurements.len();
    }
    let fullest = |size: &[u64]| {
        problems[size]
            .iter()
            .max_by_key(|problem| problem.1)
            .map(|problem| *problem.0)
    };
    Vec::from_iter(
        entries
            .iter()
            .map(|entry| entry.run.is_timed() && fullest(&entry.size) != Some(&entry.run.sizes)),
    )
}

/// Gives the runs of one problem their weights and scales.
///
/// A machine may be throttled, and a program times its trials in its own way. So the fullest run sets the clock, and
/// each other is scaled by the median ratio over the configurations that it shares with those scaled before it.
pub fn put_on_one_scale(kernel: &Kernel, entries: &mut [Entry<'_>]) {
    if entries.len() < 2 || kernel.score {
        return;
    }
    let mut open = Vec::from_iter(
        entries
            .iter_mut()
            .filter(|entry| entry.counts())
            .map(|entry| {
                let times = Vec::from_iter(entry.times(kernel).filter(|time| time.1.is_finite()));
                let best = times.iter().map(|time| time.1.to_bits()).min();
                (entry, times, best)
            }),
    );
    // Of equally full runs, the fastest is the least disturbed.
    open.sort_by_key(|(_, times, best)| (std::cmp::Reverse(times.len()), *best));
    let fullest = open.first().map_or(0, |first| first.1.len());
    let mut known: FxHashMap<(u32, u32), f64> = FxHashMap::default();
    while !open.is_empty() {
        // One that shares nothing waits for a run that links it. If none does, its clock is taken as it is.
        let shares = |times: &[Time]| times.iter().any(|time| known.contains_key(&time.0));
        let (entry, times, _) =
            open.remove(open.iter().position(|run| shares(&run.1)).unwrap_or(0));
        let ratios = times
            .iter()
            .filter_map(|(config, time)| Some(known.get(config)? / time));
        let scale = agreed_scale(ratios.collect());
        let weight = if 2 * times.len() < fullest {
            SHORT_WEIGHT
        } else {
            1.0
        };
        entry.status = Status::Counts { weight, scale };
        for (config, time) in times.into_iter().filter(|_| !open.is_empty()) {
            known.entry(config).or_insert(time * scale);
        }
    }
}

/// The median ratio, unless the ratios scatter too much to tell it from 1.
fn agreed_scale(mut ratios: Vec<f64>) -> f64 {
    let count = ratios.len();
    if count == 0 {
        return 1.0;
    }
    ratios.sort_by(f64::total_cmp);
    // Of two in the middle, the smaller correction: one may be an outlier.
    let scale = 1.0_f64.clamp(ratios[(count - 1) / 2], ratios[count / 2]);
    let gap = |ratio: f64| (ratio / scale).max(scale / ratio) - 1.0;
    let mut gaps = Vec::from_iter(ratios.into_iter().map(gap));
    gaps.sort_by(f64::total_cmp);
    let standard_error = gaps[count / 2] / (count as f64).sqrt();
    if gap(1.0) > standard_error {
        scale
    } else {
        1.0
    }
}
