//! Saves what changed in a database.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::layout::{
    DEVICE, KEPT, MIRRORED, OVERRIDES, RUNS, SETTINGS, by_file, in_batch, kernel_path,
};
use super::settings_file::FORMAT;
use super::{measurements_file, runs_file, toml_text};
use crate::error::Result;
use crate::hash::StableHash;
use crate::model::{Contents, DeviceRuns, Filing, Run};
use crate::parallel;

/// The files that people also edit and in which `new` differs from `old`, each with its new text or none.
pub fn changed_texts<'a>(
    old: &'a Contents,
    new: &'a Contents,
) -> impl Iterator<Item = (String, Option<&'a String>)> {
    // By path, since a renamed kernel may keep its file.
    let mut kernels: BTreeMap<String, [Option<&String>; 2]> = BTreeMap::new();
    for (side, contents) in [old, new].into_iter().enumerate() {
        for (name, kernel) in &contents.kernels {
            kernels.entry(kernel_path(name)).or_default()[side] = Some(&kernel.text);
        }
    }
    let others = [
        (
            SETTINGS.to_owned(),
            [old, new].map(|side| Some(&side.settings.text)),
        ),
        (
            OVERRIDES.to_owned(),
            [old, new].map(|side| Some(&side.overrides.text)),
        ),
    ];
    kernels
        .into_iter()
        .chain(others)
        .filter(|(_, [old, new])| old != new)
        .map(|(path, [_, new])| (path, new))
}

/// Takes a path, and the file's bytes or none to delete it.
type Put<'a> = &'a (dyn Fn(&str, Option<&[u8]>) -> Result<()> + Sync);

/// Stages every file in which `new` differs from `old`.
pub fn save(old: &Contents, new: &Contents, put: Put<'_>) -> Result<()> {
    for (path, text) in changed_texts(old, new) {
        put(&path, text.map(String::as_bytes))?;
    }

    let mut folders: BTreeMap<&str, [Option<&DeviceRuns>; 2]> = BTreeMap::new();
    for (side, contents) in [old, new].into_iter().enumerate() {
        for entry in &contents.devices {
            folders.entry(&entry.folder).or_default()[side] = Some(entry);
        }
    }
    // A device at a time, so that the text of a large import is never all in memory.
    parallel::try_map(&Vec::from_iter(folders), |&(folder, sides)| {
        save_device(folder, sides, put)
    })
    .map(drop)
}

/// In the terms that they came in, and in the order that those give.
fn as_stored<'a>(runs: impl IntoIterator<Item = &'a Arc<Run>>) -> Vec<Arc<Run>> {
    let stored = |run: &Arc<Run>| match run.reported {
        Some(_) => Arc::new(run.as_reported()),
        None => run.clone(),
    };
    let mut runs = Vec::from_iter(runs.into_iter().map(stored));
    runs.sort_by(|a, b| a.order().cmp(&b.order()));
    runs
}

/// A device's runs by batch. Those that were never saved make a new one, and the mirrored among them another.
fn batches(entry: Option<&DeviceRuns>) -> BTreeMap<String, Vec<Arc<Run>>> {
    let runs = || entry.into_iter().flat_map(|entry| &entry.runs);
    let mut batches: BTreeMap<String, Vec<Arc<Run>>> = BTreeMap::new();
    let new_name = |is_mirrored: bool| {
        let is_new =
            |filing: &Filing| filing.batches.is_empty() && filing.is_mirrored == is_mirrored;
        let new = as_stored(runs().filter(|run| is_new(&run.filing)));
        // The ids stand for the measurements, so batches of one name hold the same bytes.
        let lists = [
            runs_file::write(&new),
            runs_file::write_kept(&new).unwrap_or_default(),
        ];
        StableHash::new()
            .text(&String::from_utf8_lossy(&lists.concat()))
            .hex(8)
    };
    let new_names = [new_name(false), format!("{MIRRORED}-{}", new_name(true))];
    for run in runs() {
        let own = &run.filing.batches;
        let new = own
            .is_empty()
            .then(|| &new_names[usize::from(run.filing.is_mirrored)]);
        for name in own.iter().chain(new) {
            batches.entry(name.clone()).or_default().push(run.clone());
        }
    }
    batches
}

/// `sides` are the device before and after.
fn save_device(folder: &str, sides: [Option<&DeviceRuns>; 2], put: Put<'_>) -> Result<()> {
    let described = sides[1].map(|entry| toml_text::device(&entry.device));
    let sides = sides.map(batches);
    // The batches of formats 1 and 2 share one description, which goes with the last of them.
    if !sides[0].is_empty() && sides[0].keys().all(|batch| !sides[1].contains_key(batch)) {
        put(&in_batch(folder, "", DEVICE), None)?;
    }
    for batch in BTreeSet::from_iter(sides.iter().flat_map(BTreeMap::keys)) {
        let put = |name: &str, bytes: Option<&[u8]>| put(&in_batch(folder, batch, name), bytes);
        let runs = sides
            .each_ref()
            .map(|side| side.get(batch).map_or(&[][..], Vec::as_slice));
        match runs {
            [[], _] => put(DEVICE, described.as_deref().map(str::as_bytes))?,
            [_, []] if !batch.is_empty() => put(DEVICE, None)?,
            _ => {}
        }
        save_batch(runs, &put)?;
    }
    Ok(())
}

fn save_batch([before, after]: [&[Arc<Run>]; 2], put: Put<'_>) -> Result<()> {
    if before
        .iter()
        .map(Arc::as_ptr)
        .eq(after.iter().map(Arc::as_ptr))
    {
        return Ok(());
    }
    let [before, after] = [before, after].map(as_stored);
    let files = [&before, &after].map(|runs| by_file(runs.iter().cloned(), |run| run));
    for name in BTreeSet::from_iter(files.iter().flat_map(BTreeMap::keys)) {
        let ids = |side: usize| {
            files[side]
                .get(name)
                .into_iter()
                .flatten()
                .map(|run| &run.id)
        };
        if ids(0).ne(ids(1)) {
            put(
                name,
                files[1]
                    .get(name)
                    .map(|runs| measurements_file::write(runs))
                    .as_deref(),
            )?;
        }
    }
    let lists = |runs: &[Arc<Run>]| {
        let list = (!runs.is_empty()).then(|| runs_file::write(runs));
        [(RUNS, list), (KEPT, runs_file::write_kept(runs))]
    };
    for (old, (name, bytes)) in lists(&before).into_iter().zip(lists(&after)) {
        if old.1 != bytes {
            put(name, bytes.as_deref())?;
        }
    }
    Ok(())
}

/// Moves a database on to the newest format, once it holds what an older one cannot. Its files stay where they are.
pub fn migrate(contents: &mut Contents) -> Result<()> {
    let format = contents.settings.format;
    let is_new = |run: &Run| {
        let filing = &run.filing;
        filing.batches.is_empty()
            || run.is_withdrawn()
            || format == 1 && !filing.supersedes.is_empty()
    };
    if format < FORMAT && contents.runs().any(|(_, run)| is_new(run)) {
        contents.settings.text = toml_text::with_format(&contents.settings, FORMAT)?;
        contents.settings.format = FORMAT;
    }
    Ok(())
}
