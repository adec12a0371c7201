//! Finds the runs that the database has already.
//!
//! A run's id is a hash of its content, so a reader that learns to read a file better gives its runs new ids. Such a
//! reader marks its drafts as reread. They are known if the same results are stored: the same times, or the
//! same winners for the same problems.

use std::collections::{BTreeMap, BTreeSet};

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

/// Puts sealed drafts into today's terms. One that is stored under other names gets the stored run's id.
pub fn follow_renames(contents: &Contents, drafts: &mut [Draft]) {
    let mut kernels = contents.kernels_by_any_name();
    kernels.retain(|_, kernel| !kernel.former.is_empty());
    let id_today = |device: &DeviceInfo, run: &Run| {
        let mut run = run.clone();
        run.seal(device);
        run.id
    };
    let stored = contents
        .runs()
        .filter(|(_, run)| kernels.contains_key(&*run.kernel));
    let stored = Vec::from_iter(stored.map(|(device, run)| (id_today(device, run), &run.id)));
    let ids = BTreeSet::from_iter(stored.iter().map(|(_, id)| *id));
    let stored = BTreeMap::from_iter(stored);
    for draft in drafts {
        let run = &mut draft.run;
        let Some(kernel) = kernels.get(&*run.kernel) else {
            continue;
        };
        draft.objection = draft.objection.take().or(kernel.former.clash(run));
        kernel.former.update(&kernel.name, run);
        if !ids.contains(&run.id)
            && !run.measurements.is_empty()
            && let Some(id) = stored.get(&id_today(&draft.device, run))
        {
            run.id.clone_from(id);
        }
    }
}

/// `drafts` are sealed.
pub fn novelties(contents: &Contents, drafts: &[Draft]) -> Vec<Novelty> {
    let ids = FxHashSet::from_iter(contents.runs().map(|(device, run)| (device, &*run.id)));
    let is_stored = |draft: &Draft| ids.contains(&(&draft.device, draft.run.id.as_str()));
    let is_in_doubt = |draft: &&Draft| draft.is_reread && !is_stored(draft);
    let kernels =
        FxHashSet::from_iter(drafts.iter().filter(is_in_doubt).map(|own| &own.run.kernel));
    let mut results: FxHashMap<_, Vec<(&Run, usize)>> = FxHashMap::default();
    for (device, run) in contents.runs() {
        // No earlier release stored whole files, or mirrored.
        if kernels.contains(&run.kernel) && run.whole().is_none() && !run.filing.is_mirrored {
            for row in 0..run.measurements.len() {
                let alike = results.entry(key(device, run, row)).or_default();
                alike.push((run, row));
            }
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
    let new_files = new_files(drafts, &novelties);
    for (draft, novelty) in drafts.iter().zip(&mut novelties) {
        let is_newer = !draft.run.is_timed() && new_files.contains(&draft.path);
        if *novelty == Novelty::StoredOtherwise && is_newer {
            *novelty = Novelty::New;
        }
    }
    novelties
}

/// The paths of the files that bring any new run.
pub fn new_files<'a>(drafts: &'a [Draft], novelties: &[Novelty]) -> FxHashSet<&'a String> {
    let all = drafts.iter().zip(novelties);
    all.filter_map(|(draft, novelty)| (*novelty == Novelty::New).then_some(&draft.path))
        .collect()
}

/// What every reading of one measurement agrees on: its time, or else all that it is a winner of.
fn key<'a>(device: &DeviceInfo, run: &'a Run, row: usize) -> (&'a str, String, String) {
    let mark = match run.measurements.outcomes()[row] {
        Outcome::Time(time) => time.to_string(),
        _ => {
            // A vLLM file that serves both half precisions may be stored under `f16` alone.
            let precision = Some(&*run.precision).filter(|name| *name != "bf16");
            let (sizes, keys) = (pairs(&run.sizes), pairs(&run.keys));
            let settings = pairs(run.measurements.row(row));
            [precision.unwrap_or("f16"), &sizes, &keys, &settings].join(";")
        }
    };
    (&run.kernel, ascii(&device.name), mark)
}

/// What a reading says of one measurement, whatever it takes each fact for. A better reading says no less.
fn facts(run: &Run, row: usize) -> BTreeSet<String> {
    let mut all = vec![run.backend.clone(), run.revision.clone()];
    all.extend(run.is_timed().then(|| run.precision.clone()));
    all.extend(run.measurements.row(row).map(|own| own.1.to_string()));
    all.extend(run.sizes.values().map(u64::to_string));
    all.extend(run.keys.values().cloned());
    let stated = all.iter().filter(|fact| !fact.is_empty());
    BTreeSet::from_iter(stated.map(|fact| Value::from_loose_text(&ascii(fact)).to_string()))
}

/// The part of a text that no encoding changes.
fn ascii(text: &str) -> String {
    text.chars().filter(char::is_ascii_graphic).collect()
}
