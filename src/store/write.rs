//! Makes a database, and saves changed runs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::files::LOCK;
use super::{DEVICE, OVERRIDES, RUNS, SETTINGS, SHELVES, Transaction, measurements_name};
use super::{measurements_file, overrides_file, runs_file, settings_file};
use crate::error::{Error, Result};
use crate::escape::toml_string;
use crate::model::{DeviceRuns, Policy, Reported};
use crate::naming;

const GIT_ATTRIBUTES: &str = "* text=auto eol=lf\n# Reviewers read `tunedb diff`, so measurements may stay folded.\n*.csv linguist-generated\n";

pub fn init(root: &Path, policy: Policy) -> Result<()> {
    if root.join(SETTINGS).exists() {
        let error = Error::new("there is a database here already").in_file(root.display());
        return Err(error.remedy("import into it, or name another folder with --db"));
    }
    fs::create_dir_all(root).map_err(|error| Error::io("make the folder", root, &error))?;
    // The settings come last: until they exist, this is no database.
    let settings = settings_file::template(policy);
    let files = [
        (LOCK, ""),
        (".gitattributes", GIT_ATTRIBUTES),
        (OVERRIDES, overrides_file::TEMPLATE),
        (SETTINGS, &settings),
    ];
    let mut missing = files
        .into_iter()
        .filter(|(name, _)| !root.join(name).exists());
    missing.try_for_each(|(name, text)| crate::atomic::write(&root.join(name), text.as_bytes()))
}

/// Readable, safe on every system, and by its hash different for every spelling.
pub fn folder_for(device: &Reported) -> String {
    let Reported {
        name,
        vendor,
        kind,
        architecture,
    } = device;
    let words = if device.is_group() {
        format!("{vendor} {kind} {architecture}")
    } else {
        name.clone()
    };
    let slug = Some(naming::slug(&words, "-")).filter(|slug| !slug.is_empty());
    let shelf = SHELVES[usize::from(device.is_group())];
    let unnamed = if device.is_group() {
        "global"
    } else {
        "device"
    };
    format!(
        "{shelf}/{}-{}",
        slug.as_deref().unwrap_or(unnamed),
        device.hash().hex(8)
    )
}

/// Stages a device's list of runs, and its measurements of the `changed` kernels.
pub fn save_device(
    transaction: &Transaction,
    entry: &DeviceRuns,
    changed: &BTreeSet<String>,
) -> Result<()> {
    let path = |name: &str| format!("{}/{name}", entry.folder);
    for kernel in changed {
        let file = path(&measurements_name(kernel));
        match entry
            .runs
            .chunk_by(|a, b| a.kernel == b.kernel)
            .find(|runs| runs[0].kernel == *kernel)
        {
            Some(runs) => transaction.put(&file, measurements_file::write(runs).as_bytes())?,
            None => transaction.delete(&file),
        }
    }
    if entry.runs.is_empty() {
        transaction.delete(&path(RUNS));
        transaction.delete(&path(DEVICE));
        return Ok(());
    }
    let Reported {
        name,
        vendor,
        kind,
        architecture,
    } = &entry.device;
    let [name, vendor, kind, architecture] =
        [name, vendor, kind, architecture].map(|field| toml_string(field));
    let device =
        format!("vendor = {vendor}\ntype = {kind}\narchitecture = {architecture}\nname = {name}\n");
    transaction.put(&path(DEVICE), device.as_bytes())?;
    transaction.put(&path(RUNS), runs_file::write(&entry.runs).as_bytes())
}
