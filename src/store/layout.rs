//! The names of a database's files.

use std::collections::BTreeMap;

use crate::hash::StableHash;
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
/// An export's folder of rows, and its list of places. No kernel's file has that name.
pub const TABLE: &str = "table";
pub const PLACES: &str = "table/places.csv";
/// Stands there for the parent of the global place.
pub const NO_PARENT: u16 = u16::MAX;
pub const GIT_IGNORE: &str = ".gitignore";
/// What that file says.
pub const NOT_IGNORED: &str = "# The database belongs in git, whatever the project ignores elsewhere.\n\
    !*/\n!*.csv\n!*.toml\n!/.lock\n!.gitattributes\n!/.gitignore\n";

pub fn kernel_path(kernel: &str) -> String {
    format!("kernels/{}.toml", kernel_stem(kernel))
}

pub fn rows_path(kernel: &str) -> String {
    format!("{TABLE}/{}.csv", kernel_stem(kernel))
}

/// A name that the same content gets in every checkout, and other content in none.
pub fn name_for(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    StableHash::new().text(&text).hex(8)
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
    let group = format!("{} {} {}", device.vendor, device.kind, device.architecture);
    let (shelf, words, unnamed) = match device.is_group() {
        true => (SHELVES[1], &group, "global"),
        false => (SHELVES[0], &device.name, "device"),
    };
    let slug = naming::slug(words, "-");
    let slug = if slug.is_empty() { unnamed } else { &slug };
    format!("{shelf}/{slug}-{}", device.hash().hex(8))
}

/// The path of a file of one batch. Format 1 has a single batch, without a name, in the device's folder itself.
pub fn in_batch(folder: &str, batch: &str, name: &str) -> String {
    match batch {
        "" => format!("{folder}/{name}"),
        _ => format!("{folder}/{batch}/{name}"),
    }
}
