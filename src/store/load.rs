//! Reads a database folder into the model.

use std::collections::BTreeSet;

use super::device_folder::load_device;
use super::files::Files;
use super::layout::{SETTINGS, SHELVES, kernel_path};
use super::records::damaged;
use super::{kernel_file, overrides_file, settings_file};
use crate::error::{Error, Result};
use crate::model::{Contents, Kernel};
use crate::parallel;

/// Reads what can be read, and lists the faults of the rest.
///
/// `only` names the kernels whose measurements are wanted. Every kernel's file and every run's header is read anyway.
pub fn load(
    files: &dyn Files,
    only: Option<&[String]>,
    policies: &[&str],
) -> Result<(Contents, Vec<Error>)> {
    let mut errors = Vec::new();
    let mut contents = Contents::default();
    let settings = files.text(SETTINGS)?.unwrap_or_default();
    contents.settings = settings_file::parse(&settings, &files.show(SETTINGS), policies)?;

    let mut unreadable = BTreeSet::new();
    for name in files
        .list("kernels")?
        .iter()
        .filter(|name| name.ends_with(".toml"))
    {
        let path = format!("kernels/{name}");
        match load_kernel(files, &path) {
            Ok(kernel) => _ = contents.kernels.insert(kernel.name.clone(), kernel),
            Err(error) => {
                errors.push(error);
                unreadable.insert(path);
            }
        }
    }
    match overrides_file::load(files, &contents) {
        Ok(overrides) => contents.overrides = overrides,
        Err(error) => errors.push(error),
    }

    if let Some(names) = only {
        let found: Result<_> = names
            .iter()
            .map(|name| Ok(contents.kernel(name)?.name.clone()))
            .collect();
        // A kernel that seems unknown may just have a broken file.
        contents.only = Some(found.map_err(|unknown| errors.first().cloned().unwrap_or(unknown))?);
    }
    let kernels = contents.kernels_by_any_name();
    let mut folders = Vec::new();
    for shelf in SHELVES {
        folders.extend(
            files
                .list(shelf)?
                .iter()
                .map(|name| format!("{shelf}/{name}")),
        );
    }
    let mut devices = Vec::new();
    for (device, faults) in parallel::map(&folders, |folder| {
        load_device(files, folder, &contents, &kernels)
    }) {
        devices.extend(device);
        errors.extend(faults);
    }
    devices.sort_by(|a, b| a.device.cmp(&b.device));
    for pair in devices
        .windows(2)
        .filter(|pair| pair[0].device == pair[1].device)
    {
        let error = Error::new(format!(
            "this folder holds the same device as {}",
            pair[0].folder
        ));
        errors.push(
            error
                .in_file(files.show(&pair[1].folder))
                .with_remedy("delete the copy; an alias joins two names"),
        );
    }
    contents.devices = devices;

    let used: BTreeSet<&str> = contents
        .runs()
        .map(|(_, run)| run.kernel.as_str())
        .collect();
    for path in used
        .iter()
        .filter(|name| !contents.kernels.contains_key(**name))
        .map(|name| kernel_path(name))
    {
        if !unreadable.contains(&path) {
            errors.push(
                damaged("the file is missing, and devices have runs of its kernel")
                    .in_file(files.show(&path)),
            );
        }
    }
    Ok((contents, errors))
}

fn load_kernel(files: &dyn Files, path: &str) -> Result<Kernel> {
    let kernel = kernel_file::parse(&files.text(path)?.unwrap_or_default(), &files.show(path))?;
    let home = kernel_path(&kernel.name);
    if home == path {
        return Ok(kernel);
    }
    Err(
        Error::new(format!("kernel `{}` belongs in {home}", kernel.name))
            .in_file(&kernel.file)
            .with_remedy("rename the file"),
    )
}
