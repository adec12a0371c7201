//! Saves what changed in a database.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::layout::{
    DEVICE, KEPT, MIRRORED, OVERRIDES, RUNS, SETTINGS, by_file, in_batch, kernel_path, name_for,
};
use super::settings_file::FORMAT;
use super::{measurements_file, runs_file, toml_text};
use crate::error::Result;
use crate::model::{Contents, DeviceRuns, Run};
use crate::parallel;

/// The files that people also edit and in which `new` differs from `old`, each with its new text or none.
pub fn changed_texts<'a>(
    old: &'a Contents,
    new: &'a Contents,
) -> impl Iterator<Item = (String, Option<&'a String>)> {
    let texts = |contents: &'a Contents| {
        let kernels = contents.kernels.values();
        let others = [
            (SETTINGS, &contents.settings.text),
            (OVERRIDES, &contents.overrides.text),
        ];
        // By path, since a renamed kernel may keep its file.
        let kernels = kernels.map(|kernel| (kernel_path(&kernel.name), &kernel.text));
        kernels.chain(others.map(|(path, text)| (path.to_owned(), text)))
    };
    let changed = paired([old, new].map(texts))
        .into_iter()
        .filter(|(_, [old, new])| old != new);
    changed.map(|(path, [_, new])| (path, new))
}

/// What each key has before and after.
fn paired<K: Ord, T>(sides: [impl IntoIterator<Item = (K, T)>; 2]) -> BTreeMap<K, [Option<T>; 2]> {
    let mut pairs: BTreeMap<K, [Option<T>; 2]> = BTreeMap::new();
    for (side, entries) in sides.into_iter().enumerate() {
        for (key, value) in entries {
            pairs.entry(key).or_default()[side] = Some(value);
        }
    }
    pairs
}

/// Takes a path, and the file's bytes or none to delete it.
type Put<'a> = &'a (dyn Fn(&str, Option<&[u8]>) -> Result<()> + Sync);

/// Stages every file in which `new` differs from `old`.
pub fn save(old: &Contents, new: &Contents, put: Put<'_>) -> Result<()> {
    for (path, text) in changed_texts(old, new) {
        put(&path, text.map(String::as_bytes))?;
    }

    let folders = paired([old, new].map(|side| side.devices.iter().map(|own| (&own.folder, own))));
    // A device at a time, so that the text of a large import is never all in memory.
    let save = |&(folder, sides): &(&String, _)| save_device(folder, sides, put);
    parallel::try_map(&Vec::from_iter(folders), save).map(drop)
}

/// In the terms that they came in, and in the order that those give.
fn as_stored(runs: &[Arc<Run>]) -> Vec<Arc<Run>> {
    let stored = |run: &Arc<Run>| match run.reported {
        Some(_) => Arc::new(run.as_reported()),
        None => run.clone(),
    };
    let mut runs = Vec::from_iter(runs.iter().map(stored));
    runs.sort_by(|a, b| a.order().cmp(&b.order()));
    runs
}

/// A device's runs by batch. Those that were never saved make a new one, and the mirrored among them another.
fn batches(entry: Option<&DeviceRuns>) -> BTreeMap<String, Vec<Arc<Run>>> {
    let (mut batches, mut new) = (BTreeMap::<_, Vec<_>>::new(), [Vec::new(), Vec::new()]);
    for run in entry.into_iter().flat_map(|entry| &entry.runs) {
        for name in &run.filing.batches {
            batches.entry(name.clone()).or_default().push(run.clone());
        }
        if run.filing.batches.is_empty() {
            new[usize::from(run.filing.is_mirrored)].push(run.clone());
        }
    }
    let starts = [String::new(), format!("{MIRRORED}-")];
    for (start, runs) in starts.into_iter().zip(new).filter(|new| !new.1.is_empty()) {
        // The ids stand for the measurements, so batches of one name hold the same bytes.
        let lists = lists(&as_stored(&runs)).map(|list| list.1.unwrap_or_default());
        batches
            .entry(start + &name_for(&lists.concat()))
            .or_default()
            .extend(runs);
    }
    batches
}

fn lists(runs: &[Arc<Run>]) -> [(&'static str, Option<Vec<u8>>); 2] {
    let list = (!runs.is_empty()).then(|| runs_file::write(runs));
    [(RUNS, list), (KEPT, runs_file::write_kept(runs))]
}

/// `sides` are the device before and after.
fn save_device(folder: &str, sides: [Option<&DeviceRuns>; 2], put: Put<'_>) -> Result<()> {
    let described = sides[1].map(|entry| toml_text::device(&entry.device));
    let sides = sides.map(batches);
    // The batches of formats 1 and 2 share one description, which goes with the last of them.
    if !sides[0].is_empty() && sides[0].keys().all(|batch| !sides[1].contains_key(batch)) {
        put(&in_batch(folder, "", DEVICE), None)?;
    }
    for (batch, runs) in paired(sides) {
        let put = |name: &str, bytes: Option<&[u8]>| put(&in_batch(folder, &batch, name), bytes);
        match runs {
            [None, _] => put(DEVICE, described.as_deref().map(str::as_bytes))?,
            [_, None] if !batch.is_empty() => put(DEVICE, None)?,
            _ => {}
        }
        save_batch(runs.map(Option::unwrap_or_default), &put)?;
    }
    Ok(())
}

fn save_batch(sides: [Vec<Arc<Run>>; 2], put: Put<'_>) -> Result<()> {
    let [old, new] = sides.each_ref().map(|runs| runs.iter().map(Arc::as_ptr));
    if old.eq(new) {
        return Ok(());
    }
    let [before, after] = sides.map(|runs| as_stored(&runs));
    for (name, sides) in paired([&before, &after].map(|runs| by_file(runs.clone(), |run| run))) {
        let [old, new] = sides
            .each_ref()
            .map(|runs| runs.iter().flatten().map(|run| &run.id));
        if old.ne(new) {
            put(
                &name,
                sides[1].as_deref().map(measurements_file::write).as_deref(),
            )?;
        }
    }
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
        contents.settings.text =
            toml_text::with_value(&contents.settings.text, "format", FORMAT as i64)?;
        contents.settings.format = FORMAT;
    }
    Ok(())
}
