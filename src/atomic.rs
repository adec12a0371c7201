//! Writes files so that no reader, no crash and no power cut meets half of one.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Ends the name of a file that is still being written.
const UNFINISHED: &str = ".tunedb-unfinished";
/// A flush waits for the disk and not for a core, and a disk serves many together as fast as one.
const FLUSHES_AT_ONCE: usize = 32;

/// Whether [`write`] made the file and has not put it in place, as when its process was killed.
pub fn is_unfinished(path: &Path) -> bool {
    path.to_string_lossy().ends_with(UNFINISHED)
}

/// Replaces a file whole.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let attempt = || {
        fs::create_dir_all(folder)?;
        // tempfile's own files are for their owner alone; this one gets the usual permissions.
        let mut file = tempfile::Builder::new()
            .prefix(".")
            .suffix(UNFINISHED)
            .make_in(folder, |path| File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    // A second process may have swept the file away as a dead process's.
    let written = match attempt() {
        Err(error) if error.kind() == ErrorKind::NotFound => attempt(),
        written => written,
    };
    written.map_err(|error| Error::io("write the file", path, error))
}

/// Replaces each file whole, in no particular order.
pub fn write_each(files: &[(PathBuf, String)]) -> Result<()> {
    side_by_side(files, |(path, text)| write(path, text.as_bytes()))
}

/// Returns once the disk holds what these files do.
pub fn flush_files(paths: &[PathBuf]) -> Result<()> {
    // Windows flushes only a file that is open for writing.
    flush(paths, File::options().write(true))
}

/// Returns once the disk holds the names that these folders do. Only Unix has a way to ask for that.
pub fn flush_folders(paths: &[PathBuf]) -> Result<()> {
    flush(
        if cfg!(unix) { paths } else { &[] },
        File::options().read(true),
    )
}

fn flush(paths: &[PathBuf], options: &fs::OpenOptions) -> Result<()> {
    side_by_side(paths, |path| {
        // An empty path stands for the current folder.
        let flushed = options
            .open(Path::new(".").join(path))
            .and_then(|file| file.sync_all());
        flushed.map_err(|error| Error::io("flush it to the disk", path, error))
    })
}

fn side_by_side<T: Sync>(items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    let shares = items.chunks(items.len().div_ceil(FLUSHES_AT_ONCE).max(1));
    std::thread::scope(|scope| {
        let threads = shares.map(|share| scope.spawn(|| share.iter().try_for_each(&work)));
        Vec::from_iter(threads).into_iter().try_for_each(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
