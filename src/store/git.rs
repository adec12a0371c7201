//! A database as it was at a git revision, read without touching the work tree or the index.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::files::{Files, JOURNAL, committed_journal, is_database_path};
use super::layout::{RUNS, SETTINGS};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::project::{PENDING, Project};

/// Files that are held in one buffer.
#[derive(Default)]
pub struct Memory {
    /// Goes before each path in messages.
    name: String,
    /// The folder and the commit that they are from.
    root: PathBuf,
    commit: String,
    blobs: Vec<u8>,
    files: BTreeMap<String, Range<usize>>,
}

impl Memory {
    /// Whether none of the files is a database's.
    pub fn is_no_database(&self) -> bool {
        let is_own = |path: &String| path == SETTINGS || path.ends_with(RUNS);
        !self.paths().any(is_own)
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    #[cfg(fuzzing)]
    pub fn insert(&mut self, path: &str, bytes: &[u8]) {
        self.files.insert(
            path.to_owned(),
            self.blobs.len()..self.blobs.len() + bytes.len(),
        );
        self.blobs.extend(bytes);
    }
}

impl Files for Memory {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let range = self.files.get(path);
        Ok(range.map(|range| self.blobs[range.clone()].to_vec()))
    }

    fn list(&self, folder: &str) -> Result<BTreeSet<String>> {
        let prefix = format!("{folder}/");
        let later = self.files.range(prefix.clone()..);
        let below = later.map_while(|(path, _)| path.strip_prefix(&prefix));
        let names = below.filter_map(|path| path.split('/').next());
        Ok(names
            .filter(|name| !name.starts_with('.'))
            .map(str::to_owned)
            .collect())
    }

    fn show(&self, path: &str) -> String {
        format!("{}:{path}", self.name)
    }
}

/// The files that `revision` has where the database folder `root` is now.
pub fn read(root: &Path, revision: &str) -> Result<Memory> {
    read_part(root, "", revision, &is_database_path)
}

/// Only the file or folder `name` in `root`. A link or a submodule is an error if it `matters`.
pub fn read_part(
    root: &Path,
    name: &str,
    revision: &str,
    matters: &dyn Fn(&str) -> bool,
) -> Result<Memory> {
    Memory::at(root, revision)?.filled(name, matters, &|_| true)
}

/// As [`read`], without those of the devices' `folders` that the work tree has just the same. Also gives those.
#[cfg(feature = "import")]
pub fn read_beside<'f>(
    root: &Path,
    revision: &str,
    mut folders: BTreeSet<&'f str>,
) -> Result<(Memory, BTreeSet<&'f str>)> {
    fn folder(path: &str) -> &str {
        path.match_indices('/')
            .nth(1)
            .map_or(path, |(end, _)| &path[..end])
    }
    let (project, old) = (Project::around(root)?, Memory::at(root, revision)?);
    let git = Git::new(&project, root);
    let changed = git.list(&["diff-index", "--name-only", &old.commit], "")?;
    // git does not look at a file that it was told to take for unchanged, and gives it another tag than `H`.
    let listed = git.list(&["ls-files", "-v", "--cached", "--others"], "")?;
    let unknown = listed.iter().filter(|entry| !entry.starts_with('H'));
    let unknown = unknown.filter_map(|entry| entry.get(2..));
    for path in changed.iter().map(String::as_str).chain(unknown) {
        let path = git.name(path);
        // These decide how every device's files are read.
        if path == SETTINGS || path.starts_with("kernels/") || path.starts_with(PENDING) {
            folders.clear();
        }
        folders.remove(folder(path));
    }
    // A link, or another spelling, would have no files listed under this name.
    let names = listed.iter().filter_map(|entry| entry.get(2..));
    let tracked = BTreeSet::from_iter(names.map(|path| folder(git.name(path))));
    folders.retain(|name| tracked.contains(name));
    let old = old.filled("", &is_database_path, &|path| {
        !folders.contains(folder(path))
    })?;
    Ok((old, folders))
}

impl Memory {
    /// Finds the commit, and holds no files yet.
    fn at(root: &Path, revision: &str) -> Result<Self> {
        let unknown = |error: Error| {
            let neither = format!("`{revision}` is neither a database folder nor a git revision");
            let error = error.reworded(|cause| format!("{neither} ({cause})"));
            error
                .with_remedy("check the name; a shallow clone may have to fetch the revision first")
        };
        let name = format!("{revision}^{{commit}}");
        let command = ["rev-parse", "--verify", "--end-of-options", &name];
        let commit = Git::new(&Project::around(root)?, root).run(&command, b"");
        let commit = String::from_utf8_lossy(commit.map_err(unknown)?.trim_ascii()).into_owned();
        if !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(unknown(Error::not_found("it names no single commit")));
        }
        Ok(Self {
            name: revision.to_owned(),
            root: root.to_owned(),
            commit,
            ..Self::default()
        })
    }

    fn filled(
        mut self,
        name: &str,
        matters: &dyn Fn(&str) -> bool,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let project = Project::around(&self.root)?;
        let git = Git::new(&project, &self.root);
        let listing = git.list(&["ls-tree", "-r", &self.commit], name)?;
        let mut entries = Vec::new();
        for (fields, path) in listing.iter().filter_map(|entry| entry.split_once('\t')) {
            let path = git.name(path);

            if path == format!("{PENDING}/{JOURNAL}") {
                return Err(committed_journal().in_file(self.show(path)));
            }
            // The modes of plain files start so. What a checkout finds behind a link or a submodule is not in the revision.
            match fields.split_once(" blob ") {
                Some((mode, id)) if mode.starts_with("100") => {
                    entries.extend(is_wanted(path).then_some((id, path)))
                }
                _ if !matters(path) => {}
                _ => {
                    let error =
                        Error::new("this is a link or a submodule, so its changes cannot be seen");
                    let remedy = "commit the files themselves, or compare two folders";
                    return Err(error.in_file(self.show(path)).with_remedy(remedy));
                }
            }
        }
        let ids: String = entries.iter().flat_map(|(id, _)| [id, "\n"]).collect();
        let command = ["cat-file", "--batch=%(objectsize)", "--buffer"];
        self.blobs = git.run(&command, ids.as_bytes())?;
        let mut at = 0;
        for (_, path) in entries {
            let range = next_blob(&self.blobs, at).ok_or_else(|| {
                let error = Error::new("git does not have this file's content");
                error
                    .in_file(self.show(path))
                    .with_remedy("fetch the revision")
            })?;
            at = range.end + 1;
            self.files.insert(path.to_owned(), range);
        }
        Ok(self)
    }
}

/// Each blob follows a line with its size.
fn next_blob(blobs: &[u8], at: usize) -> Option<Range<usize>> {
    let line = blobs.get(at..)?.split(|&byte| byte == b'\n').next()?;
    let start = at + line.len() + 1;
    let end = start + str::from_utf8(line).ok()?.parse::<usize>().ok()?;
    (end <= blobs.len()).then_some(start..end)
}
