//! Where a database's files come from.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::layout::{GIT_IGNORE, MIRRORED, OVERRIDES, SETTINGS, SHELVES, TABLE};
use super::toml_file;
use crate::error::{Error, ErrorKind, Result};
use crate::git::Git;
use crate::project::{self, PENDING, Project, unless_missing};
use crate::{naming, text};

/// An empty file that readers and writers lock. The system frees a dead process's lock.
pub(super) const LOCK: &str = ".lock";
/// A transaction's new files, beside it under [`PENDING`], count from the moment that this exists.
pub(super) const JOURNAL: &str = "journal";

/// Whether a database or an export keeps its content at this path. Its folder may hold other things too.
pub fn is_database_path(path: &str) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    let names = [SETTINGS, OVERRIDES, GIT_IGNORE, MIRRORED, "kernels", TABLE];
    naming::is_inside(path)
        && !project::is_reserved(Path::new(path))
        && (names.contains(&first) || SHELVES.contains(&first))
}

/// Paths are relative to the database, with `/` between their pieces.
pub trait Files: Sync {
    /// None if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;
    /// The names in a folder, hidden ones apart; none if it is missing.
    fn list(&self, folder: &str) -> Result<BTreeSet<String>>;
    /// The path as messages should show it.
    fn show(&self, path: &str) -> String;
    /// The path of each entry of a folder whose name has this `end`.
    fn entries(&self, folder: &str, end: &str) -> Result<Vec<String>> {
        let names = self
            .list(folder)?
            .into_iter()
            .filter(|name| name.ends_with(end));
        Ok(names.map(|name| format!("{folder}/{name}")).collect())
    }

    fn text(&self, path: &str) -> Result<Option<String>> {
        let Some(bytes) = self.read(path)? else {
            return Ok(None);
        };
        let text = if path.ends_with(".toml") {
            toml_file::decode(&bytes).map_err(|error| error.in_file(self.show(path)))?
        } else {
            text::decode(&bytes)
        };
        Ok(Some(text.replace("\r\n", "\n")))
    }
}

/// For each path that a transaction changes: the number of its new file, or none to delete it.
pub(super) type Journal = BTreeMap<String, Option<usize>>;

/// A database on disk, which no writer changes while this exists.
pub struct Folder {
    pub(super) root: PathBuf,
    project: Project,
    /// A transaction that was committed, and interrupted before its files were all in place.
    pub(super) journal: Journal,
    _lock: Option<File>,
}

impl Folder {
    /// Waits for any writer, and writes nothing itself.
    pub fn open(root: &Path, waiting: &dyn Fn()) -> Result<Self> {
        require_database(root)?;
        // Without the file, or on a disk without locks, no writer can be at work either.
        let lock = File::open(root.join(LOCK)).ok();
        if let Some(lock) = &lock
            && matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
        {
            waiting();
            lock.lock_shared()
                .map_err(|error| Error::io("lock the database", root, error))?;
        }
        Self::locked(root, lock)
    }

    pub(super) fn locked(root: &Path, lock: Option<File>) -> Result<Self> {
        let mut folder = Self {
            root: root.to_owned(),
            project: Project::around(root)?,
            journal: Journal::new(),
            _lock: lock,
        };
        Git::new(&folder.project, root).require_checked_out(is_database_path)?;
        folder.journal = folder.read_journal()?;
        Ok(folder)
    }

    /// An error if git would leave some of the database's files out of a commit.
    pub fn require_not_ignored(&self) -> Result<()> {
        let git = Git::new(&self.project, &self.root);
        // Where git does not work, nothing is committed either.
        let mut ignored = git.ignored().unwrap_or_default();
        ignored.retain(|name| {
            is_database_path(name) && (name.ends_with(".csv") || name.ends_with(".toml"))
        });
        let Some(first) = ignored.first() else {
            return Ok(());
        };
        let files = text::count(ignored.len(), "file");
        Err(Error::new(format!(
            "git ignores {files} of the database, so a commit would lack them"
        ))
        .in_file(self.root.display())
        .with_remedy(format!(
            "delete the rule that `git check-ignore -v {}` shows, or undo it with a `!` line",
            self.show(first)
        )))
    }

    fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.project.check_links(&self.root, path)?;
        let path = self.root.join(path);
        unless_missing(fs::read(&path), "read the file", &path)
    }

    fn read_journal(&self) -> Result<Journal> {
        let path = format!("{PENDING}/{JOURNAL}");
        project::refuse_links(&self.root, &path)?;
        let Some(bytes) = self.read_file(&path)? else {
            return Ok(Journal::new());
        };
        let unsure = |error: Error| {
            let reworded = error.reworded(|cause| {
                format!("cannot tell whether this journal came with a commit ({cause})")
            });
            reworded
                .in_file(self.show(&path))
                .with_remedy("make `git status` work in this checkout")
        };
        let is_local = Git::new(&self.project, &self.root).is_local(PENDING);
        if !is_local.map_err(unsure)? {
            return Err(committed_journal().in_file(self.show(&path)));
        }
        let entry = |line: &str| match line.split_once(' ')? {
            (_, path) if !is_database_path(path) => None,
            ("delete", path) => Some((path.to_owned(), None)),
            (number, path) => Some((path.to_owned(), Some(number.parse().ok()?))),
        };
        let remedy = format!("delete {PENDING}, and restore the database from version control");
        let damaged = Error::new("the journal of an interrupted command is damaged")
            .of_kind(ErrorKind::Damaged)
            .in_file(self.show(&path))
            .with_remedy(remedy);
        let read = |(line, number)| entry(line).ok_or_else(|| damaged.clone().at_line(number));
        text::decode(&bytes).lines().zip(1..).map(read).collect()
    }
}

/// Such a journal would change the database in a way that a review of its files does not show.
pub(super) fn committed_journal() -> Error {
    Error::new("git tracks this journal, and tunedb follows only one that was written in this checkout")
        .of_kind(ErrorKind::Damaged)
        .with_remedy(format!(
            "take {PENDING} out of git with `git rm -r`; if it is from an interrupted command of your own, add --cached and run that command again"
        ))
}

pub(super) fn require_database(root: &Path) -> Result<()> {
    if root.join(SETTINGS).is_file() {
        return project::refuse_links(root, LOCK);
    }
    let error = Error::not_found(format!("no database here: {SETTINGS} is missing"));
    let remedy = "check the path, or make a database with `tunedb init`";
    Err(error.in_file(root.display()).with_remedy(remedy))
}

impl Files for Folder {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let pending = match self.journal.get(path) {
            Some(None) => return Ok(None),
            Some(Some(number)) => self.read_file(&format!("{PENDING}/{number}"))?,
            None => None,
        };
        pending.map_or_else(|| self.read_file(path), |bytes| Ok(Some(bytes)))
    }

    fn list(&self, folder: &str) -> Result<BTreeSet<String>> {
        self.project.check_links(&self.root, folder)?;
        let path = self.root.join(folder);
        let name = |entry: fs::DirEntry| entry.file_name().display().to_string();
        let listed = fs::read_dir(&path).and_then(|all| all.map(|entry| entry.map(name)).collect());
        let listed = unless_missing(listed, "list the folder", &path)?;
        let mut names: BTreeSet<String> = listed.unwrap_or_default();
        let prefix = format!("{folder}/");
        for (path, number) in self.journal.range(prefix.clone()..) {
            let Some(below) = path.strip_prefix(&prefix) else {
                break;
            };
            match number {
                Some(_) => names.insert(below.split('/').next().unwrap_or(below).to_owned()),
                None => names.remove(below),
            };
        }
        names.retain(|name| !name.starts_with('.'));
        Ok(names)
    }

    fn show(&self, path: &str) -> String {
        self.root.join(path).display().to_string()
    }
}
