//! Finds the runs that the database has already.
//!
//! A run's id is a hash of its content, so a reader that learns to read a file better gives its runs new ids. Such a
//! reader marks its drafts as reread. They are known if the same results are stored: the same times, or the
//! same winners for the same problems.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::import::Draft;
use crate::model::{Contents, DeviceInfo, Outcome, Run, Value, pairs};

#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    New,
    Stored,
    /// Stored under another id, as an earlier release read it.
    StoredOtherwise,
}

/// `drafts` are sealed.
pub fn novelties(contents: &Contents, drafts: &[Draft]) -> Vec<Novelty> {
    let ids: FxHashSet<(&DeviceInfo, &str)> = contents
        .runs()
        .map(|(device, run)| (device, run.id.as_str()))
        .collect();
    let is_stored = |draft: &Draft| ids.contains(&(&draft.device, draft.run.id.as_str()));
    let reread = drafts
        .iter()
        .filter(|draft| draft.is_reread && !is_stored(draft));
    let kernels: FxHashSet<&str> = reread.map(|draft| &*draft.run.kernel).collect();
    let mut results: FxHashMap<_, Vec<(&Run, usize)>> = FxHashMap::default();
    for (device, run) in contents
        .runs()
        .filter(|(_, run)| kernels.contains(&*run.kernel))
        // No earlier release stored such runs.
        .filter(|(_, run)| run.whole().is_none() && !run.filing.is_mirrored)
    {
        for row in 0..run.measurements.len() {
            results
                .entry(key(device, run, row))
                .or_default()
                .push((run, row));
        }
    }
    let novelty = |draft: &Draft| {
        let (device, run) = (&draft.device, &draft.run);
        // A better reading may find more failures.
        let mut rows = (0..run.measurements.len())
            .filter(|&row| run.measurements.outcomes()[row] != Outcome::Failed)
            .peekable();
        let is_found = |row: usize| {
            let mut alike = results.get(&key(device, run, row)).into_iter().flatten();
            let own = facts(run, row);
            alike.any(|&(stored, at)| facts(stored, at).is_subset(&own))
        };
        if is_stored(draft) {
            Novelty::Stored
        } else if draft.is_reread && rows.peek().is_some() && rows.all(is_found) {
            Novelty::StoredOtherwise
        } else {
            Novelty::New
        }
    };
    let mut novelties: Vec<Novelty> = drafts.iter().map(novelty).collect();
    // Equal times are no accident, but a winner may well win again in a newer file.
    let new = drafts
        .iter()
        .zip(&novelties)
        .filter(|(_, novelty)| **novelty == Novelty::New);
    let new_files: FxHashSet<&str> = new.map(|(draft, _)| draft.path.as_str()).collect();
    for (draft, novelty) in drafts.iter().zip(&mut novelties) {
        if *novelty == Novelty::StoredOtherwise
            && !draft.run.is_timed()
            && new_files.contains(&*draft.path)
        {
            *novelty = Novelty::New;
        }
    }
    novelties
}

/// What every reading of one measurement agrees on: its time, or else all that it is a winner of.
fn key<'a>(device: &DeviceInfo, run: &'a Run, row: usize) -> (&'a str, String, String) {
    let measurements = &run.measurements;
    let mark = match measurements.outcomes()[row] {
        Outcome::Time(time) => time.to_string(),
        _ => {
            let values =
                (0..measurements.columns().len()).map(|column| measurements.value(row, column));
            let settings = measurements.columns().iter().zip(values);
            // A vLLM file that serves both half precisions may be stored under `f16` alone.
            let precision = if run.precision == "bf16" {
                "f16"
            } else {
                &run.precision
            };
            [
                precision,
                &pairs(&run.sizes),
                &pairs(&run.keys),
                &pairs(settings),
            ]
            .join(";")
        }
    };
    (&run.kernel, ascii(&device.name), mark)
}

/// What a reading says of one measurement, whatever it takes each fact for. A better reading says no less.
fn facts(run: &Run, row: usize) -> BTreeSet<String> {
    let measurements = &run.measurements;
    let values =
        (0..measurements.columns().len()).map(|column| measurements.value(row, column).to_string());
    let sizes = run.sizes.values().map(u64::to_string);
    let precision = Some(&run.precision).filter(|_| run.is_timed());
    let labels = [&run.backend, &run.revision]
        .into_iter()
        .chain(precision)
        .chain(run.keys.values());
    let all = values
        .chain(sizes)
        .chain(labels.cloned())
        .filter(|fact| !fact.is_empty());
    all.map(|fact| Value::from_loose_text(&ascii(&fact)).to_string())
        .collect()
}

/// The part of a text that no encoding changes.
fn ascii(text: &str) -> String {
    text.chars().filter(char::is_ascii_graphic).collect()
}
