//! Tells a table that somebody edited from one that was timed again.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::supersede::Arrival;
use crate::model::{Contents, Outcome, Run, Value};

/// The arriving tables in which most times are, to the last digit, those that a file of the same name gave before.
///
/// `contents` hold the arrivals. No repeat of a measurement gives such times, so these files are corrections.
pub fn corrected_files<'a>(contents: &Contents, arrivals: &'a [Arrival]) -> FxHashSet<&'a String> {
    let tables = || arrivals.iter().filter(|own| own.is_editable);
    let new = FxHashSet::from_iter(tables().filter(|own| own.is_new).map(|own| &own.run.id));
    let names = FxHashSet::from_iter(tables().map(|own| &own.run.source));
    let mut earlier: FxHashMap<_, Vec<&Run>> = FxHashMap::default();
    let mut devices = FxHashMap::default();
    for (device, run) in contents.runs().filter(|own| names.contains(&own.1.source)) {
        devices.insert(&run.id, device);
        if !new.contains(&run.id) {
            earlier.entry((device, job(run))).or_default().push(run);
        }
    }
    if earlier.is_empty() {
        return FxHashSet::default();
    }
    // For each file, how many of its times are old, and how many it has.
    let mut counts: BTreeMap<&String, [usize; 2]> = BTreeMap::new();
    for Arrival { run, file, .. } in tables() {
        let own = FxHashSet::from_iter(times(run));
        let rivals = devices
            .get(&run.id)
            .and_then(|&device| earlier.get(&(device, job(run))));
        let shared = |old: &&Run| times(old).filter(|time| own.contains(time)).count();
        let count = counts.entry(file).or_default();
        count[0] += rivals.into_iter().flatten().map(shared).max().unwrap_or(0);
        count[1] += times(run).count();
    }
    counts.retain(|_, [old, all]| 2 * *old > *all);
    counts.into_keys().collect()
}

/// What one version of a run has in common with the next, on one device.
pub fn job(run: &Run) -> impl Eq + std::hash::Hash + '_ {
    let labels = [&run.kernel, &run.precision, &run.backend, &run.revision];
    (&run.source, labels, &run.stage, &run.sizes, &run.keys)
}

fn times(run: &Run) -> impl Iterator<Item = (Vec<(&String, Value)>, u64)> {
    let outcomes = run.measurements.outcomes().iter().enumerate();
    outcomes.filter_map(|(row, outcome)| match outcome {
        Outcome::Time(time) => Some((run.measurements.row(row).collect(), time.to_bits())),
        _ => None,
    })
}
