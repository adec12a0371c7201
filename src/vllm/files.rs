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
    let pattern = format!(
        "{{spelling}}{{precision}}{{keys}}{{size.{}}}{{size.{}}}",
        kernel.axes[0], kernel.axes[1]
    );
    let stored = stored_files(table, kernel);
    // Only this loader expects anything but batch sizes in a file.
    let with_version =
        project == Project::Vllm && names::is_moe(kernel) && names::backend(kernel).is_none();
    let (mut files, mut copies) = (Vec::new(), Vec::new());
    for (subject, precisions) in Pattern(&pattern).files(table, &[source], asked)? {
        let device = subject.device.as_ref().map_or("", |device| &device.name);
        let half = HALVES
            .into_iter()
            .find(|&half| precisions.contains_key(&Some(half.to_owned())));
        for (precision, entries) in &precisions {
            let precision = precision.as_deref().unwrap_or_default();
            // Another backend is not known to run beyond the architectures that it was tuned on.
            let is_near = |entry: &&Entry<'_>| entry.row.place().level <= Level::Architecture;
            let entries = Vec::from_iter(
                entries
                    .iter()
                    .filter(|entry| names::backend(kernel).is_none() || is_near(entry)),
            );
            let Some(first) = entries.first() else {
                continue;
            };
            let rows =
                BTreeMap::from_iter(entries.iter().map(|entry| (entry.size[2], &entry.params)));
            let came = stored.get(&(
                device,
                precision,
                first.keys.clone(),
                first.size[..2].to_vec(),
            ));
            let came = came.and_then(|files| closest(kernel, files, &rows));
            let headers = came
                .into_iter()
                .flatten()
                .map(|(&size, run)| (size, &run.header));
            let text = layout::write(&rows, &headers.collect(), with_version);
            let file = |path: String| File {
                path,
                kernel: kernel.name.clone(),
                text: text.clone(),
                is_pinned: entries
                    .iter()
                    .all(|entry| entry.row.row.origin == Origin::Pinned),
                notes: entries
                    .iter()
                    .flat_map(|entry| entry.notes.clone())
                    .collect(),
            };
            let name =
                |device| project.file_name(kernel, device, precision, &subject.size, &subject.key);
            let (own, loaded) = (name(device), project.renames(kernel, device).map(name));
            let came_as = came.and_then(|runs| runs.values().next());
            let came_as = came_as.map(|run| format!("{}.json", names::stem(&run.source)));
            copies.extend(
                came_as
                    .filter(|name| *name != own && names::are_alike(name, &own))
                    .map(file),
            );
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
    files.extend(
        copies
            .into_iter()
            .filter(|copy| taken.insert(copy.path.to_lowercase())),
    );
    Ok(files)
}

/// A device's name, a precision, keys and a shape.
type Problem<'a> = (&'a str, &'a str, Vec<String>, Vec<u64>);

fn stored_files<'a>(table: &'a Table, kernel: &Kernel) -> BTreeMap<Problem<'a>, Vec<Stored<'a>>> {
    let mut files: BTreeMap<Problem<'a>, BTreeMap<_, Stored<'a>>> = BTreeMap::new();
    for entry in &table.contents.devices {
        let runs = Vec::from_iter(entry.runs_of(&kernel.name).map(|(_, run)| run));
        let replaced = BTreeSet::from_iter(runs.iter().flat_map(|run| &run.filing.supersedes));
        for run in runs
            .into_iter()
            .filter(|run| !run.is_timed() && !replaced.contains(&run.id))
        {
            if let Some(size) = kernel.size_of(run) {
                let problem = (
                    &*entry.device.name,
                    &*run.precision,
                    kernel.key_values(&run.keys),
                    size[..2].to_vec(),
                );
                let file = files
                    .entry(problem)
                    .or_default()
                    .entry((&run.revision, run.whole()));
                file.or_default().insert(size[2], run);
            }
        }
    }
    let listed = |(problem, files): (_, BTreeMap<_, _>)| (problem, files.into_values().collect());
    files.into_iter().map(listed).collect()
}

/// The file that has the most of these rows, and then that of the revision that counts.
fn closest<'f, 'a>(
    kernel: &Kernel,
    files: &'f [Stored<'a>],
    rows: &BTreeMap<u64, &Params>,
) -> Option<&'f Stored<'a>> {
    let is_row = |(size, run): &(&u64, &&Run)| {
        let mut columns = run.measurements.columns().iter().enumerate();
        rows.get(size).is_some_and(|row| {
            columns.all(|(at, name)| {
                row.get(name).map(ToString::to_string)
                    == Some(run.measurements.value(0, at).to_string())
            })
        })
    };
    files.iter().max_by_key(|runs| {
        let revision = runs
            .values()
            .next()
            .map(|run| revision_rank(kernel, &run.revision));
        (runs.iter().filter(is_row).count(), revision)
    })
}
