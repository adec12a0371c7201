//! Changes to a database folder, all or nothing.
//!
//! New files are written under `.pending/`. Renaming the journal into place commits them; from then on readers see
//! them there, until this writer or the next has moved them home. Each of those steps is on the disk before the next
//! begins, so a power cut is no worse than a killed process.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::files::{Folder, JOURNAL, Journal, LOCK, require_database};
use super::layout::{GIT_IGNORE, NOT_IGNORED};
use crate::atomic;
use crate::error::{Error, Result};
use crate::project::{self, PENDING, refuse_links, unless_missing};

pub struct Transaction {
    folder: Folder,
    changes: Mutex<Journal>,
    staged: AtomicUsize,
    recovered: bool,
}

impl Transaction {
    /// Waits for other readers and writers, then completes whatever a dead writer committed.
    pub fn begin(root: &Path, waiting: &dyn Fn()) -> Result<Self> {
        require_database(root)?;
        let path = root.join(LOCK);
        let failed =
            |error: std::io::Error| Error::io("lock the database for writing", &path, error);
        // Windows cannot lock a file that is open only for appending.
        let lock = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(TryLockError::WouldBlock) => {
                waiting();
                lock.lock().map_err(failed)?;
            }
        }
        let mut folder = Folder::locked(root, Some(lock))?;
        let journal = std::mem::take(&mut folder.journal);
        apply(root, &journal)?;
        // `init` and `export` write a folder's first files before there is a lock, and may have been killed.
        let paths = project::entries(root).map(|name| root.join(name));
        for path in paths.filter(|path| atomic::is_unfinished(path)) {
            _ = fs::remove_file(path);
        }
        Ok(Self {
            folder,
            changes: Mutex::default(),
            staged: AtomicUsize::new(0),
            recovered: !journal.is_empty(),
        })
    }

    /// The database as it was before this transaction.
    pub fn files(&self) -> &Folder {
        &self.folder
    }

    /// Whether beginning completed the work of a writer that died.
    pub fn recovered(&self) -> bool {
        self.recovered
    }

    fn pending(&self) -> PathBuf {
        self.folder.root.join(PENDING)
    }

    fn stage(&self, target: &str, bytes: &[u8]) -> Result<usize> {
        let number = self.staged.fetch_add(1, Ordering::Relaxed);
        let path = self.pending().join(number.to_string());
        let write = || fs::write(&path, bytes);
        write()
            .or_else(|_| fs::create_dir_all(self.pending()).and_then(|()| write()))
            .map_err(|error| Error::io("write the file", &self.folder.root.join(target), error))?;
        Ok(number)
    }

    /// Stages a file's new bytes, or with none its deletion.
    pub fn put(&self, path: &str, bytes: Option<&[u8]>) -> Result<()> {
        refuse_links(&self.folder.root, path)?;
        let number = bytes.map(|bytes| self.stage(path, bytes)).transpose()?;
        self.changes().insert(path.to_owned(), number);
        Ok(())
    }

    fn changes(&self) -> MutexGuard<'_, Journal> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    ///  The lock is held until the transaction is dropped.
    pub fn commit(&self) -> Result<()> {
        let mut changes = std::mem::take(&mut *self.changes());
        if changes.is_empty() {
            return Ok(());
        }
        let root = &self.folder.root;
        if root.join(GIT_IGNORE).symlink_metadata().is_err() {
            let number = self.stage(GIT_IGNORE, NOT_IGNORED.as_bytes())?;
            changes.insert(GIT_IGNORE.to_owned(), Some(number));
        }
        let text = String::from_iter(changes.iter().map(|(path, number)| match number {
            Some(number) => format!("{number} {path}\n"),
            None => format!("delete {path}\n"),
        }));
        let staged = |number: usize| self.pending().join(number.to_string());
        let draft = self.stage(PENDING, text.as_bytes())?;
        atomic::flush_files(&Vec::from_iter((0..=draft).map(staged)))?;
        atomic::flush_folders(&[root.clone(), self.pending()])?;
        fs::rename(staged(draft), self.pending().join(JOURNAL))
            .map_err(|error| Error::io("commit", &staged(draft), error))?;
        let saved = format!("the change is saved under {PENDING}, and the next write completes it");
        apply(root, &changes).map_err(|error| error.reworded(|cause| format!("{cause}; {saved}")))
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !self.pending().join(JOURNAL).exists() {
            _ = fs::remove_dir_all(self.pending());
        }
    }
}

/// Moves a committed transaction's files home. It may be interrupted and repeated at any point.
fn apply(root: &Path, journal: &Journal) -> Result<()> {
    let pending = root.join(PENDING);
    if !journal.is_empty() {
        atomic::flush_folders(std::slice::from_ref(&pending))?;
        move_home(root, journal)?;
        let journal = pending.join(JOURNAL);
        fs::remove_file(&journal)
            .map_err(|error| Error::io("delete the journal", &journal, error))?;
        // If the journal came back, it would claim the next transaction's files.
        atomic::flush_folders(std::slice::from_ref(&pending))?;
    }
    unless_missing(fs::remove_dir_all(&pending), "delete the folder", &pending).map(drop)
}

fn move_home(root: &Path, journal: &Journal) -> Result<()> {
    let pending = root.join(PENDING);
    let mut made = PathBuf::new();
    for (path, number) in journal {
        let target = root.join(path);
        let parent = target.parent().unwrap_or(root);
        if parent != made {
            refuse_links(root, path)?;
        }
        let Some(number) = number else {
            unless_missing(fs::remove_file(&target), "delete the file", &target)?;
            // Only empty folders go, as they would in git.
            _ = parent
                .ancestors()
                .take_while(|folder| *folder != root)
                .try_for_each(fs::remove_dir);
            made.clear();
            continue;
        };
        if parent != made {
            fs::create_dir_all(parent)
                .map_err(|error| Error::io("make the folder", parent, error))?;
            parent.clone_into(&mut made);
        }
        let moved = fs::rename(pending.join(number.to_string()), &target);
        unless_missing(moved, "replace the file", &target)?;
    }
    let above = journal
        .keys()
        .flat_map(|path| Path::new(path).ancestors().skip(1));
    let mut folders = BTreeSet::from_iter(above.map(|folder| root.join(folder)));
    folders.retain(|folder| folder.is_dir());
    atomic::flush_folders(&Vec::from_iter(folders))
}
