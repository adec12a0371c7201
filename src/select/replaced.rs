//! Which of one place's runs later imports have replaced, and which of several files of winners counts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::revision::shape;
use super::status::all_failed;
use crate::model::{Kernel, Run};

/// The ids of the replaced among `runs`, which are of one place, precision, set of keys and part.
pub fn replaced<'a>(kernel: &Kernel, runs: &[&'a Run]) -> BTreeSet<&'a String> {
    let named = BTreeSet::from_iter(runs.iter().flat_map(|run| &run.filing.supersedes));
    if named.is_empty() {
        return named;
    }
    let current = || {
        runs.iter()
            .filter(|run| !named.contains(&run.id) && !all_failed(kernel, run))
    };
    let sizes = BTreeSet::from_iter(current().map(|run| kernel.size_of(run)));
    let wholes = current().filter(|run| run.whole().is_some());
    let shapes = BTreeSet::from_iter(wholes.map(|run| shape_of(kernel, run)));
    // After a merge, two runs may replace each other. Both count then.
    let has_successor =
        |run: &Run| sizes.contains(&kernel.size_of(run)) || shapes.contains(&shape_of(kernel, run));
    let gone = runs
        .iter()
        .filter(|run| run.is_withdrawn() || named.contains(&run.id) && has_successor(run));
    gone.map(|run| &run.id).collect()
}

/// The ids of the runs whose file gives way to another of the same shape and revision, though neither is the newer.
///
/// The file with the most winners counts, and then that with the smaller values, which are the likelier to fit.
pub fn outdone<'a>(kernel: &Kernel, runs: &[&'a Run]) -> BTreeSet<&'a String> {
    let mut shapes: BTreeMap<_, BTreeMap<&String, Vec<&Run>>> = BTreeMap::new();
    for (file, &run) in runs.iter().filter_map(|run| Some((run.whole()?, run))) {
        let files = shapes
            .entry((shape_of(kernel, run), &run.revision))
            .or_default();
        files.entry(file).or_default().push(run);
    }
    let winner = |run: &&Run| {
        let columns = kernel
            .parameter_names()
            .filter_map(|name| run.measurements.column(name));
        (
            kernel.size_of(run),
            Vec::from_iter(columns.map(|column| run.measurements.value(0, column))),
        )
    };
    let mut outdone = BTreeSet::new();
    for files in shapes.into_values().filter(|files| files.len() > 1) {
        let mut files = Vec::from_iter(files.into_values());
        files.sort_by_cached_key(|runs| {
            let winners = BTreeSet::from_iter(runs.iter().map(winner));
            (Reverse(winners.len()), winners)
        });
        outdone.extend(files[1..].iter().flatten().map(|&run| &run.id));
    }
    outdone
}

fn shape_of<'a>(kernel: &'a Kernel, run: &Run) -> Vec<(&'a String, u64)> {
    shape(kernel, &kernel.size_of(run).unwrap_or_default())
}
