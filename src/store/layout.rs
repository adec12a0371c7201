//! The names of a database's files.

use std::collections::BTreeMap;

use crate::model::{DeviceInfo, Run};
use crate::naming::{self, kernel_stem};

pub const SETTINGS: &str = "tunedb.toml";
pub const OVERRIDES: &str = "overrides.toml";
pub const DEVICE: &str = "device.toml";
pub const RUNS: &str = "runs.csv";
/// No kernel's file has a hyphen in its name.
pub const KEPT: &str = "kept-rows.csv";
/// The folders for devices, and for groups with inherited fallbacks.
pub const SHELVES: [&str; 2] = ["devices", "inherited"];
/// The folder that lists the sources' files, and the start of the name of a batch that came from those.
pub const MIRRORED: &str = "mirrored";
pub const GIT_IGNORE: &str = ".gitignore";
/// What that file says.
pub const NOT_IGNORED: &str = "# The database belongs in git, whatever the project ignores elsewhere.\n\
    !*/\n!*.csv\n!*.toml\n!/.lock\n!.gitattributes\n!/.gitignore\n";

pub fn kernel_path(kernel: &str) -> String {
    format!("kernels/{}.toml", kernel_stem(kernel))
}

/// Sorts a batch's runs by the name of the file that has their measurements. `Gemm`, renamed `gemm`, keeps its file.
pub fn by_file<T>(
    runs: impl IntoIterator<Item = T>,
    run: fn(&T) -> &Run,
) -> BTreeMap<String, Vec<T>> {
    let mut files: BTreeMap<String, Vec<T>> = BTreeMap::new();
    let mut runs = runs.into_iter().peekable();
    while let Some(first) = runs.peek() {
        let kernel = run(first).kernel.clone();
        let alike = std::iter::from_fn(|| runs.next_if(|next| run(next).kernel == kernel));
        files
            .entry(format!("{}.csv", kernel_stem(&kernel)))
            .or_default()
            .extend(alike);
    }
    files
}

/// Readable, safe on every system, and by its hash different for every spelling.
pub fn folder_for(device: &DeviceInfo) -> String {
    let DeviceInfo {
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

/// The path of a file of one batch. Format 1 has a single batch, without a name, in the device's folder itself.
pub fn in_batch(folder: &str, batch: &str, name: &str) -> String {
    match batch {
        "" => format!("{folder}/{name}"),
        _ => format!("{folder}/{batch}/{name}"),
    }
}
