//! Replaces a file whole, so that no reader and no crash meets half of it.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};

/// Ends the name of a file that is still being written.
pub const UNFINISHED: &str = ".tunedb-unfinished";

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let draft = path.with_file_name(format!(".{name}.{}{UNFINISHED}", std::process::id()));
    let folder = path.parent().unwrap_or(Path::new(""));
    let written = fs::create_dir_all(folder)
        .and_then(|()| fs::write(&draft, bytes))
        .and_then(|()| fs::rename(&draft, path));
    written.map_err(|error| {
        _ = fs::remove_file(&draft);
        Error::io("write the file", path, &error)
    })
}
