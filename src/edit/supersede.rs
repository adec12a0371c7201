//! Notes which stored runs the arriving ones supersede.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::corrections::{corrected_files, job};
use crate::devices::Directory;
use crate::model::{Contents, DeviceInfo, Kernel, Run};
use crate::select::{all_failed, revision_rank, shape};

/// A run of an import, which the database now holds.
pub struct Arrival {
    pub run: Arc<Run>,
    pub file: String,
    pub is_from_table: bool,
    pub is_editable: bool,
    pub is_new: bool,
}

#[derive(Default)]
pub struct Superseded {
    /// How many stored runs counted until now, and no longer do.
    pub newly: usize,
    /// The files that came again and do not count, each with how many of its runs do not.
    pub known: BTreeMap<String, usize>,
    /// The devices and groups that an earlier table has rows for, and the arriving one has not.
    pub lacking: BTreeSet<DeviceInfo>,
}

/// Whether `new` supersedes `old`, a run of the same place, precision and keys, and of the same size or shape.
fn supersedes(kernel: &Kernel, new: &Run, old: &Run, by_force: bool) -> bool {
    let mut parts = kernel.parts.iter();
    parts.any(|part| kernel.tunes(new, part) && kernel.tunes(old, part))
        && if by_force {
            // Those of a revision that comes later are out of the way, and stay for `set-revision`.
            revision_rank(kernel, &old.revision) >= revision_rank(kernel, &new.revision)
                && !all_failed(kernel, new)
        } else {
            !new.is_timed()
                && !old.is_timed()
                && new.revision == old.revision
                && (new.sizes == old.sizes || new.whole().is_some())
        }
}

/// Untimed winners supersede older ones, a whole file of them all those of its shape, and a corrected table its
/// earlier version.
///
/// `by_force`, all arrivals supersede all older runs, though never each other, and a table withdraws the rows that it lacks.
pub fn supersede(
    contents: &mut Contents,
    directory: &Directory,
    arrivals: &[Arrival],
    by_force: bool,
) -> Superseded {
    if arrivals.is_empty() {
        return Superseded::default();
    }
    // A file with any new run is a newer file, also where it goes back to an earlier winner.
    let news = arrivals.iter().filter(|arrival| arrival.is_new || by_force);
    let files = FxHashSet::from_iter(news.map(|arrival| &arrival.file));
    let ids_of = |wanted: &dyn Fn(&&Arrival) -> bool| {
        FxHashSet::from_iter(arrivals.iter().filter(wanted).map(|own| &own.run.id))
    };
    let fresh = ids_of(&|arrival| files.contains(&arrival.file));
    let from_tables = ids_of(&|arrival| arrival.is_from_table);
    let corrected = corrected_files(contents, arrivals);
    let corrections = ids_of(&|arrival| corrected.contains(&arrival.file));
    let kernels = BTreeSet::from_iter(arrivals.iter().map(|arrival| &arrival.run.kernel));

    // The runs that could take each other's place: by size, and by shape for a whole file.
    let mut rivals: BTreeMap<_, Vec<(&DeviceInfo, &Run)>> = BTreeMap::new();
    let mut tables = BTreeSet::new();
    for (device, entry) in contents.devices.iter().enumerate() {
        for run in entry
            .runs
            .iter()
            .filter(|run| kernels.contains(&run.kernel))
        {
            let kernel = &contents.kernels[&run.kernel];
            let place = directory.place_of(device, &run.backend);
            let sheet = (&run.kernel, &run.precision, kernel.key_values(&run.keys));
            let size = kernel.size_of(run);
            let mut add = |size, shape| {
                let key = (place, sheet.clone(), size, shape);
                rivals.entry(key).or_default().push((&entry.device, run));
            };
            if let Some(size @ [_, ..]) = size.as_deref().filter(|_| !run.is_timed()) {
                add(None, Some(shape(kernel, size)));
            }
            add(size, None);
            tables.extend(from_tables.contains(&run.id).then(|| table_of(run)));
        }
    }
    let mut result = Superseded::default();
    let mut changes = Changes::new();
    for ((_, (kernel, ..), _, shape), runs) in &rivals {
        let kernel = &contents.kernels[*kernel];
        let all = runs.iter().map(|own| own.1);
        let (mut new, old): (Vec<_>, Vec<_>) = all.clone().partition(|run| fresh.contains(&run.id));
        new.retain(|run| shape.is_none() || run.whole().is_some());
        // One run speaks for its whole file.
        let mut wholes = BTreeSet::new();
        for new in new {
            let is_outdone = |run: &&Run| {
                supersedes(kernel, new, run, by_force)
                    || corrections.contains(&new.id) && job(new) == job(run)
            };
            let rivals = all
                .clone()
                .filter(|run| run.filing.supersedes.contains(&new.id));
            for run in rivals.filter(is_outdone) {
                list_of(&mut changes, run).remove(&new.id);
            }
            if shape.is_none() || wholes.insert((new.whole(), &new.revision)) {
                for old in old.iter().copied().filter(is_outdone) {
                    list_of(&mut changes, new).insert(old.id.clone());
                }
            }
        }
        if shape.is_none() && !runs.iter().any(|(_, run)| from_tables.contains(&run.id)) {
            for &(device, run) in runs {
                if tables.contains(&table_of(run)) && !run.is_withdrawn() {
                    result.lacking.insert(device.clone());
                    list_of(&mut changes, run).extend(by_force.then(|| run.id.clone()));
                }
            }
        }
    }
    drop(tables);

    let superseded = |contents: &Contents| {
        let runs = contents.runs();
        BTreeSet::from_iter(runs.flat_map(|(_, run)| run.filing.supersedes.clone()))
    };
    let before = superseded(contents);
    for run in contents.runs_mut() {
        let ids = changes.remove(&run.id);
        if let Some(ids) = ids.filter(|ids| *ids != run.filing.supersedes) {
            Arc::make_mut(run).filing.supersedes = ids;
        }
    }
    let after = superseded(contents);
    result.newly = after.difference(&before).count();
    for Arrival { run, file, .. } in arrivals.iter().filter(|arrival| !arrival.is_new) {
        if after.contains(&run.id) {
            *result.known.entry(file.clone()).or_default() += 1;
        }
    }
    result
}

/// What each run is to supersede, by its id.
type Changes = BTreeMap<String, BTreeSet<String>>;

fn list_of<'a>(changes: &'a mut Changes, run: &Run) -> &'a mut BTreeSet<String> {
    let list = changes.entry(run.id.clone());
    list.or_insert_with(|| run.filing.supersedes.clone())
}

/// What the rows of all versions of one table have in common.
fn table_of(run: &Run) -> impl Ord + '_ {
    let labels = [&run.kernel, &run.precision, &run.backend, &run.revision];
    (labels, &run.keys, &run.sizes, &run.header)
}
