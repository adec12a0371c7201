//! A kernel's rows as files: one for each device, precision and shape.

use std::collections::{BTreeMap, BTreeSet};

use super::layout;
use super::names::{self, HALVES, Project};
use crate::answer::{Params, Request};
use crate::devices::Level;
use crate::error::Result;
use crate::generate::{Entry, File, Pattern};
use crate::model::{Kernel, Run};
use crate::select::{KernelTable, Origin, Table, revision_rank};

/// The runs of a file that came in, by batch size.
type Stored<'a> = BTreeMap<u64, &'a Run>;

/// With `asked`, the files of that device alone. Kernels that the loaders do not know get none.
pub fn files(
    project: Project,
    table: &Table,
    source: &KernelTable,
    asked: Option<&Request>,
) -> Result<Vec<File>> {
    let kernel = &source.kernel;
    if !names::is_moe(kernel) && !names::is_gemm(kernel) {
        return Ok(Vec::new());
    }
    let (outer, inner) = (&kernel.axes[0], &kernel.axes[1]);
    let pattern = format!("{{spelling}}{{precision}}{{keys}}{{size.{outer}}}{{size.{inner}}}");
    let stored = stored_files(table, kernel);
    // Only this loader expects anything but batch sizes in a file.
    let with_version =
        project == Project::Vllm && names::is_moe(kernel) && names::backend(kernel).is_none();
    let (mut files, mut copies) = (Vec::new(), Vec::new());
    for (subject, precisions) in Pattern(&pattern).files(table, &[source], asked)? {
        let device = subject.device.as_ref().map_or("", |device| &device.name);
        let has_rows = |half: &&str| precisions.contains_key(&Some((*half).to_owned()));
        let half = HALVES.into_iter().find(has_rows);
        for (precision, entries) in &precisions {
            let precision = precision.as_deref().unwrap_or_default();
            // Another backend is not known to run beyond the architectures that it was tuned on.
            let is_near = |entry: &Entry<'_>| entry.row.place().level <= Level::Architecture;
            let mut entries = Vec::from_iter(entries);
            entries.retain(|entry| names::backend(kernel).is_none() || is_near(entry));
            let Some(first) = entries.first() else {
                continue;
            };
            let rows =
                BTreeMap::from_iter(entries.iter().map(|entry| (entry.size[2], &entry.params)));
            let problem = (
                device,
                precision,
                first.keys.clone(),
                first.size[..2].to_vec(),
            );
            let came = stored
                .get(&problem)
                .and_then(|own| closest(kernel, own, &rows));
            let runs = came.into_iter().flatten();
            let headers = runs.map(|(&size, run)| (size, &run.header)).collect();
            let text = layout::write(&rows, &headers, with_version);
            let is_pin = |entry: &&Entry<'_>| entry.row.row.origin == Origin::Pinned;
            let file = |path: String| File {
                path,
                kernel: kernel.name.clone(),
                text: text.clone(),
                is_pinned: entries.iter().all(is_pin),
                notes: entries.iter().flat_map(|own| own.notes.clone()).collect(),
            };
            let name =
                |device| project.file_name(kernel, device, precision, &subject.size, &subject.key);
            let (own, loaded) = (name(device), project.renames(kernel, device).map(name));
            let came_as = came.and_then(|runs| runs.values().next());
            let came_as = came_as.map(|run| format!("{}.json", names::stem(&run.source)));
            let came_as = came_as.filter(|name| *name != own && names::are_alike(name, &own));
            copies.extend(came_as.map(file));
            if HALVES.contains(&precision) && Some(precision) != half {
                continue;
            }
            match loaded {
                Some(loaded) if asked.is_some() => files.push(file(loaded)),
                loaded => {
                    copies.extend(loaded.map(file));
                    files.push(file(own));
                }
            }
        }
    }
    // A second name gives way to the file whose own it is.
    let mut taken = BTreeSet::from_iter(files.iter().map(|file| file.path.to_lowercase()));
    copies.retain(|copy| taken.insert(copy.path.to_lowercase()));
    files.append(&mut copies);
    Ok(files)
}

/// A device's name, a precision, keys and a shape.
type Problem<'a> = (&'a str, &'a str, Vec<String>, Vec<u64>);

/// A problem's files, by their revision and by what the runs of one share.
type Versions<'a> = BTreeMap<(&'a String, Option<&'a String>), Stored<'a>>;

fn stored_files<'a>(table: &'a Table, kernel: &Kernel) -> BTreeMap<Problem<'a>, Versions<'a>> {
    let mut files: BTreeMap<Problem<'a>, Versions<'a>> = BTreeMap::new();
    for entry in &table.contents.devices {
        let runs = || entry.runs_of(&kernel.name).map(|(_, run)| run);
        let replaced = BTreeSet::from_iter(runs().flat_map(|run| &run.filing.supersedes));
        for run in runs().filter(|run| !run.is_timed() && !replaced.contains(&run.id)) {
            if let Some(size) = kernel.size_of(run) {
                let (keys, shape) = (kernel.key_values(&run.keys), size[..2].to_vec());
                let versions = files.entry((&entry.device.name, &run.precision, keys, shape));
                let file = versions.or_default().entry((&run.revision, run.whole()));
                file.or_default().insert(size[2], run);
            }
        }
    }
    files
}

/// The file that has the most of these rows, and then that of the revision that counts.
fn closest<'f, 'a>(
    kernel: &Kernel,
    files: &'f Versions<'a>,
    rows: &BTreeMap<u64, &Params>,
) -> Option<&'f Stored<'a>> {
    let is_row = |(size, run): &(&u64, &&Run)| {
        let chosen = |name: &str| Some(rows.get(size)?.get(name)?.to_string());
        let mut columns = run.measurements.columns().iter().enumerate();
        columns.all(|(at, name)| chosen(name) == Some(run.measurements.value(0, at).to_string()))
    };
    let best = files.iter().max_by_key(|((revision, _), runs)| {
        let shared = runs.iter().filter(is_row).count();
        (shared, revision_rank(kernel, revision))
    });
    best.map(|(_, runs)| runs)
}
