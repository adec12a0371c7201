//! The files of `src/runtime/` that a table needs, for generated code to carry as they are.

use serde::Serialize;

use crate::model::Kernel;
use crate::select::Table;

#[derive(Serialize)]
pub struct File {
    name: &'static str,
    text: String,
}

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../runtime/", $name, ".rs")))),*] };
}

pub const FILES: [(&str, &str); 19] = files!(
    "key" "clue" "words" "query" "names" "places" "locate" "identify" "exact" "hardware"
    "table" "doubt" "lookup" "choice" "params" "keys" "sizes" "trials" "harness"
);

/// `has_hardware` says whether a rule about hardware can matter to the table.
pub fn files(table: &Table, has_hardware: bool) -> Vec<File> {
    let kernels = || table.contents.kernels.values();
    let is_needed = |name: &str| match name {
        "identify" | "exact" => name == table.directory.rule.module(),
        "hardware" => has_hardware,
        "keys" => kernels().any(|kernel| !kernel.keys.is_empty()),
        "sizes" => kernels().any(|kernel| !kernel.axes.is_empty()),
        "trials" | "harness" => has_harness(table),
        _ => true,
    };
    // Git may have checked the files out with other line ends.
    let file = |(name, text): (&'static str, &str)| File {
        name,
        text: text.replace("\r\n", "\n"),
    };
    FILES
        .into_iter()
        .filter(|file| is_needed(file.0))
        .map(file)
        .collect()
}

pub fn has_harness(table: &Table) -> bool {
    table.trials > 0 || table.contents.kernels.values().any(Kernel::declares_space)
}
