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

/// Reads what can be read of the files that people edit, and lists the faults of the rest.
///
/// `only` names the kernels whose measurements are wanted.
pub fn outline(
    files: &dyn Files,
    only: Option<&[String]>,
    policies: &[&str],
) -> Result<(Contents, Vec<Error>)> {
    let (mut contents, mut errors) = (Contents::default(), Vec::new());
    let settings = files.text(SETTINGS)?.unwrap_or_default();
    contents.settings = settings_file::parse(&settings, &files.show(SETTINGS), policies)?;
    for path in files.entries("kernels", ".toml")? {
        match load_kernel(files, &path) {
            Ok(kernel) => _ = contents.kernels.insert(kernel.name.clone(), kernel),
            Err(error) => errors.push(error),
        }
    }
    match overrides_file::load(files, &contents) {
        Ok(overrides) => contents.overrides = overrides,
        Err(error) => errors.push(error),
    }
    if let Some(names) = only {
        let found = names
            .iter()
            .map(|name| Ok(contents.kernel(name)?.name.clone()));
        // A kernel that seems unknown may just have a broken file.
        let blame = |unknown| errors.first().cloned().unwrap_or(unknown);
        contents.only = Some(found.collect::<Result<_>>().map_err(blame)?);
    }
    Ok((contents, errors))
}

/// The [`outline`], with the runs. Every run's header is read, whichever its kernel.
pub fn load(
    files: &dyn Files,
    only: Option<&[String]>,
    policies: &[&str],
) -> Result<(Contents, Vec<Error>)> {
    let (mut contents, mut errors) = outline(files, only, policies)?;
    let kernels = contents.kernels_by_any_name();
    let folders = [
        files.entries(SHELVES[0], "")?,
        files.entries(SHELVES[1], "")?,
    ]
    .concat();
    let load = |folder: &String| {
        let mut faults = Vec::new();
        let device = load_device(files, folder, &contents, &kernels, &mut faults);
        (
            device.map_err(|error| faults.push(error)).ok().flatten(),
            faults,
        )
    };
    let (devices, faults): (Vec<_>, Vec<_>) = parallel::map(&folders, load).into_iter().unzip();
    errors.extend(faults.concat());
    contents.devices.extend(devices.into_iter().flatten());
    contents.devices.sort_by(|a, b| a.device.cmp(&b.device));
    for (first, copy) in contents.devices.iter().zip(contents.devices.iter().skip(1)) {
        if first.device == copy.device {
            let error = Error::new(format!(
                "this folder holds the same device as {}",
                first.folder
            ));
            let error = error.in_file(files.show(&copy.folder));
            errors.push(error.with_remedy("delete the copy; an alias joins two names"));
        }
    }
    let used = contents.runs().map(|(_, run)| &run.kernel);
    let unknown = BTreeSet::from_iter(used.filter(|name| !contents.kernels.contains_key(*name)));
    for file in unknown.iter().map(|name| files.show(&kernel_path(name))) {
        if errors
            .iter()
            .all(|known| known.file() != Some(file.as_ref()))
        {
            let error = damaged("the file is missing, and devices have runs of its kernel");
            errors.push(error.in_file(file));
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
    let error = Error::new(format!("kernel `{}` belongs in {home}", kernel.name));
    Err(error.in_file(&kernel.file).with_remedy("rename the file"))
}
