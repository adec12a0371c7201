//! Reads one device's folder.
//!
//! Each import adds a *batch*: a folder of its own, named by its content. It holds all that it needs, the device's
//! description too. So two branches write no common file, and a commit can be reverted whatever came after it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::files::Files;
use super::layout::{DEVICE, KEPT, MIRRORED, RUNS, by_file, in_batch};
use super::records::damaged;
use super::{measurements_file, runs_file, toml_file};
use crate::error::{Error, Result, refuse};
use crate::model::{Contents, DeviceInfo, DeviceRuns, Kernel, Run};

/// By every name that they have had.
type Kernels<'a> = BTreeMap<&'a str, &'a Kernel>;

fn missing(files: &dyn Files, path: &str) -> Error {
    damaged("the file is missing").in_file(files.show(path))
}

pub fn require(files: &dyn Files, path: &str) -> Result<Vec<u8>> {
    files.read(path)?.ok_or_else(|| missing(files, path))
}

/// What can be read. The faults of the rest join `errors`.
pub fn load_device(
    files: &dyn Files,
    folder: &str,
    contents: &Contents,
    kernels: &Kernels<'_>,
    errors: &mut Vec<Error>,
) -> Result<Option<DeviceRuns>> {
    let is_table = |name: &String| name.ends_with(".csv");
    let (tables, others): (BTreeSet<_>, BTreeSet<_>) =
        files.list(folder)?.into_iter().partition(is_table);
    let mut batches = vec![("", tables)];
    // Formats 1 and 2 describe the device once, above its batches.
    let mut described = Vec::from_iter(others.contains(DEVICE).then_some(""));
    for name in others.iter().filter(|name| *name != DEVICE) {
        let inside = files.list(&format!("{folder}/{name}"))?;
        described.extend(inside.contains(DEVICE).then_some(name.as_str()));
        batches.push((name, inside.into_iter().filter(is_table).collect()));
    }
    batches.retain(|(batch, tables)| {
        !tables.is_empty() || !batch.is_empty() && described.contains(batch)
    });
    if batches.is_empty() && others.contains(DEVICE) {
        return Err(damaged("the device's runs are missing")
            .in_file(files.show(folder))
            .with_remedy("restore them from version control; if they were removed on purpose, delete this folder"));
    }
    if batches.is_empty() {
        return Ok(None);
    }

    let first = in_batch(folder, described.first().unwrap_or(&""), DEVICE);
    let bytes = files.read(&first)?;
    let blamed = in_batch(folder, batches[0].0, DEVICE);
    let device = parse(
        &bytes.ok_or_else(|| missing(files, &blamed))?,
        &files.show(&first),
    )?;
    for batch in described.iter().skip(1) {
        let path = in_batch(folder, batch, DEVICE);
        if parse(&require(files, &path)?, &files.show(&path))? != device {
            let cause = format!("the file describes another device than {first} does");
            return Err(damaged(cause).in_file(files.show(&path)));
        }
    }
    let mut runs = Vec::new();
    for (batch, tables) in batches {
        let path = |name: &str| in_batch(folder, batch, name);
        for mut run in load_batch(files, &path, tables, contents, kernels, errors)? {
            run.filing.batches.insert(batch.to_owned());
            run.filing.is_mirrored = batch.starts_with(MIRRORED);
            runs.push(run);
        }
    }
    runs.sort_by(|a, b| (a.order(), &a.source).cmp(&(b.order(), &b.source)));
    // Two branches may each have imported the same run.
    runs.dedup_by(|copy, run| {
        let same = copy.id == run.id;
        if same {
            run.filing.batches.append(&mut copy.filing.batches);
            run.filing.is_mirrored &= copy.filing.is_mirrored;
            run.filing.supersedes.append(&mut copy.filing.supersedes);
            run.filing.kept.append(&mut copy.filing.kept);
            run.filing.kept.sort();
            run.filing.kept.dedup();
        }
        same
    });
    Ok(Some(DeviceRuns {
        device,
        folder: folder.to_owned(),
        runs: runs.into_iter().map(Arc::new).collect(),
    }))
}

fn parse(bytes: &[u8], file: &str) -> Result<DeviceInfo> {
    let text = toml_file::decode(bytes).map_err(|error| error.in_file(file))?;
    if !toml_file::parse::<toml::Table>(&text, file)?.contains_key("name") {
        // The name is written last, so that it guards the other fields.
        let error = damaged("`name` is missing; the file may be cut off");
        return Err(error.in_file(file).at_line(text.lines().count().max(1)));
    }
    toml_file::parse(&text, file)
}

/// `unclaimed` are the names of the batch's files, and `path` says where one is.
fn load_batch(
    files: &dyn Files,
    path: &dyn Fn(&str) -> String,
    mut unclaimed: BTreeSet<String>,
    contents: &Contents,
    kernels: &Kernels<'_>,
    errors: &mut Vec<Error>,
) -> Result<Vec<Run>> {
    let list = files.show(&path(RUNS));
    let mut runs = runs_file::parse(&require(files, &path(RUNS))?, &list)?;
    runs.sort_by(|a, b| a.0.order().cmp(&b.0.order()));
    unclaimed.remove(RUNS);
    if unclaimed.remove(KEPT) {
        let bytes = require(files, &path(KEPT))?;
        errors.extend(runs_file::parse_kept(&bytes, &files.show(&path(KEPT)), &mut runs).err());
    }
    let count = runs.len();
    let mut loaded = Vec::with_capacity(count);
    for (name, mut runs) in by_file(runs, |(run, _)| run) {
        unclaimed.remove(&name);
        if let Some(kernel) = kernels.get(runs[0].0.kernel.as_str()) {
            let path = path(&name);
            let read = measure(
                files,
                &path,
                kernel,
                contents.is_loaded(&kernel.name),
                &mut runs,
            );
            for (run, _) in runs.iter_mut().filter(|_| read.is_err()) {
                kernel.former.update(&kernel.name, run);
                run.measurements = Default::default();
            }
            errors.extend(read.err().map(|error| error.in_file(files.show(&path))));
        }
        loaded.extend(runs.into_iter().map(|(run, _)| run));
    }
    if let Some(name) = unclaimed.first() {
        let cause = format!("no run is listed for {name}; the file may be cut off");
        errors.push(damaged(cause).in_file(list).at_line(count + 1));
    }
    Ok(loaded)
}

/// Puts one file's runs into today's terms, with their measurements if those are wanted.
fn measure(
    files: &dyn Files,
    path: &str,
    kernel: &Kernel,
    is_wanted: bool,
    runs: &mut [(Run, usize)],
) -> Result<()> {
    if is_wanted {
        measurements_file::parse(&require(files, path)?, &files.show(path), kernel, runs)?;
    }
    for (run, _) in runs {
        kernel.former.update(&kernel.name, run);
        if let Some(parameter) = kernel.lacking(run).find(|_| !run.measurements.is_empty()) {
            let remedy =
                "give it the value that older runs get (`default = ...`), or `optional = true`";
            let cause = format!("run {} has no value for `{}`", run.id, parameter.name);
            return refuse(cause, format!("in {}, {remedy}", kernel.file));
        }
    }
    Ok(())
}
