//! A database as it was at a git revision, read without touching the work tree or the index.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use super::Memory;
use super::files::{JOURNAL, committed_journal, is_database_path};
use super::layout::SETTINGS;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::project::{PENDING, Project};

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
    let project = Project::around(root)?;
    let git = Git::new(&project, root);
    read_files(
        &git,
        (revision, &commit(&git, revision)?),
        name,
        matters,
        &|_| true,
    )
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
    let project = Project::around(root)?;
    let git = Git::new(&project, root);
    let commit = commit(&git, revision)?;
    let changed = git.list(&["diff-index", "--name-only", &commit], "")?;
    // git does not look at a file that it was told to take for unchanged, and gives it another tag than `H`.
    let listed = git.list(&["ls-files", "-v", "--cached", "--others"], "")?;
    let unknown = listed.iter().filter(|entry| !entry.starts_with('H'));
    for path in changed
        .iter()
        .map(String::as_str)
        .chain(unknown.filter_map(|entry| entry.get(2..)))
    {
        let path = git.name(path);
        // These decide how every device's files are read.
        if path == SETTINGS || path.starts_with("kernels/") || path.starts_with(PENDING) {
            folders.clear();
        }
        folders.remove(folder(path));
    }
    // A link, or another spelling, would have no files listed under this name.
    let tracked = BTreeSet::from_iter(
        listed
            .iter()
            .filter_map(|entry| Some(folder(git.name(entry.get(2..)?)))),
    );
    folders.retain(|name| tracked.contains(name));
    let is_wanted = |path: &str| !folders.contains(folder(path));
    Ok((
        read_files(&git, (revision, &commit), "", &is_database_path, &is_wanted)?,
        folders,
    ))
}

fn commit(git: &Git<'_>, revision: &str) -> Result<String> {
    let unknown = |error: Error| {
        error
            .reworded(|cause| {
                format!("`{revision}` is neither a database folder nor a git revision ({cause})")
            })
            .with_remedy("check the name; a shallow clone may have to fetch the revision first")
    };
    let commit = git.run(
        &[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ],
        b"",
    );
    let commit = String::from_utf8_lossy(&commit.map_err(unknown)?)
        .trim()
        .to_owned();
    if !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(unknown(Error::not_found("it names no single commit")));
    }
    Ok(commit)
}

fn read_files(
    git: &Git<'_>,
    (revision, commit): (&str, &str),
    name: &str,
    matters: &dyn Fn(&str) -> bool,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Memory> {
    let listing = git.list(&["ls-tree", "-r", commit], name)?;
    let mut entries = Vec::new();
    for (fields, path) in listing.iter().filter_map(|entry| entry.split_once('\t')) {
        let path = git.name(path);
        let shown = || format!("{revision}:{path}");
        if path == format!("{PENDING}/{JOURNAL}") {
            return Err(committed_journal().in_file(shown()));
        }
        // The modes of plain files start so. What a checkout finds behind a link or a submodule is not in the revision.
        match fields.split_once(" blob ") {
            Some((mode, id)) if mode.starts_with("100") => {
                entries.extend(is_wanted(path).then_some((id, path)))
            }
            _ if !matters(path) => {}
            _ => {
                return Err(Error::new(
                    "this is a link or a submodule, so its changes cannot be seen",
                )
                .in_file(shown())
                .with_remedy("commit the files themselves, or compare two folders"));
            }
        }
    }
    let ids: String = entries.iter().flat_map(|(id, _)| [id, "\n"]).collect();
    let blobs = git.run(
        &["cat-file", "--batch=%(objectsize)", "--buffer"],
        ids.as_bytes(),
    )?;

    let mut files = BTreeMap::new();
    let mut at = 0;
    for (_, path) in entries {
        let range = next_blob(&blobs, at).ok_or_else(|| {
            Error::new("git does not have this file's content")
                .in_file(format!("{revision}:{path}"))
                .with_remedy("fetch the revision")
        })?;
        at = range.end + 1;
        files.insert(path.to_owned(), range);
    }
    Ok(Memory {
        name: revision.to_owned(),
        blobs,
        files,
    })
}

/// Each blob follows a line with its size.
fn next_blob(blobs: &[u8], at: usize) -> Option<Range<usize>> {
    let line = blobs.get(at..)?.split(|&byte| byte == b'\n').next()?;
    let start = at + line.len() + 1;
    let end = start + str::from_utf8(line).ok()?.parse::<usize>().ok()?;
    (end <= blobs.len()).then_some(start..end)
}
