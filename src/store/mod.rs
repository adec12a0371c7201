//! Reads and writes a database folder. `docs/database.md` has the format.

#[cfg(feature = "cli")]
pub mod edit;
pub mod export;
mod files;
#[cfg(feature = "cli")]
pub mod git;
pub mod kernel_file;
mod load;
mod measurements_file;
#[cfg(feature = "cli")]
mod memory;
pub mod overrides_file;
mod records;
mod runs_file;
pub mod settings_file;
mod toml_file;
#[cfg(feature = "cli")]
mod transaction;
#[cfg(feature = "cli")]
pub mod write;

pub use files::{Files, Folder};
pub use load::{Wanted, load, load_leniently};
#[cfg(feature = "cli")]
pub use memory::Memory;
#[cfg(feature = "cli")]
pub use transaction::Transaction;

use crate::naming::kernel_stem;

pub const SETTINGS: &str = "tunedb.toml";
pub const OVERRIDES: &str = "overrides.toml";
const DEVICE: &str = "device.toml";
const RUNS: &str = "runs.csv";
/// Devices, and groups with inherited fallbacks.
const SHELVES: [&str; 2] = ["devices", "inherited"];
const RESTORE: &str = "restore the file from version control";

pub fn kernel_path(kernel: &str) -> String {
    format!("kernels/{}.toml", kernel_stem(kernel))
}

fn measurements_name(kernel: &str) -> String {
    format!("{}.csv", kernel_stem(kernel))
}
