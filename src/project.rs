//! The folder that a database may reach. A checkout may be a stranger's, with paths and links that lead anywhere.

use std::io;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Component, Path, PathBuf, Prefix};

use crate::error::{Error, Result};

/// Holds a transaction's new files, in the database folder.
pub const PENDING: &str = ".pending";

/// The git work tree around a folder, or else that folder's parent.
#[derive(Clone, Debug)]
pub struct Project {
    /// Absolute, and without links.
    top: PathBuf,
    is_work_tree: bool,
}

/// Where a path leads, once its links are followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Inside,
    Outside,
    /// Into a [reserved](is_reserved) folder, or somewhere that cannot be told.
    Forbidden,
}

impl Project {
    pub fn around(folder: &Path) -> Result<Self> {
        let real = real(folder).map_err(|error| Error::io("find the folder", folder, error))?;
        let work_tree = real.ancestors().find(|above| above.join(".git").exists());
        Ok(Self {
            top: work_tree.or(real.parent()).unwrap_or(&real).to_owned(),
            is_work_tree: work_tree.is_some(),
        })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.is_work_tree.then_some(&self.top)
    }

    /// A path from the project's top; none if it leads elsewhere.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        Some(real(path).ok()?.strip_prefix(&self.top).ok()?.to_owned())
    }

    pub fn reach(&self, path: &Path) -> Reach {
        // Windows sends the user's credentials to a server as soon as a path on it is looked at.
        if share(path).is_some_and(|named| Some(named) != share(&self.top)) {
            return Reach::Forbidden;
        }
        let Ok(real) = real(path) else {
            return Reach::Forbidden;
        };
        match real.strip_prefix(&self.top) {
            Ok(below) if !is_reserved(below) => Reach::Inside,
            Err(_) if !is_reserved(&real) => Reach::Outside,
            _ => Reach::Forbidden,
        }
    }

    /// Lets `folder/name` be read, unless a link below `folder` takes it out of the project.
    pub fn check_links(&self, folder: &Path, name: &str) -> Result<()> {
        match first_link(folder, name) {
            Some(link) if self.reach(&folder.join(name)) != Reach::Inside => refuse_link(
                &link,
                "the link leads out of the project, into .git, or nowhere",
            ),
            _ => Ok(()),
        }
    }
}

/// Lets `folder/name` be written, unless there is a link below `folder` on the way.
pub fn refuse_links(folder: &Path, name: &str) -> Result<()> {
    let cause = "tunedb writes here, and will not do so through a link";
    first_link(folder, name).map_or(Ok(()), |link| refuse_link(&link, cause))
}

fn refuse_link(link: &Path, cause: &str) -> Result<()> {
    let error = Error::new(cause).in_file(link.display());
    Err(error.with_remedy("delete the link, or replace it with a copy of what it stands for"))
}

/// Whether a path passes through git's folder or a transaction's, in any spelling that Windows or macOS takes for it.
pub fn is_reserved(path: &Path) -> bool {
    path.iter().any(|piece| {
        let piece = piece.to_string_lossy().to_lowercase();
        let name = piece.split(':').next().unwrap_or_default();
        [".git", "git~1", PENDING].contains(&name.trim_end_matches(['.', ' ']))
    })
}

/// The names in a folder; none if it cannot be listed.
pub fn entries(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().display().to_string())
}

/// None if there is no such file or folder. `action` is for the message of any other error.
pub fn unless_missing<T>(result: io::Result<T>, action: &str, path: &Path) -> Result<Option<T>> {
    match result {
        Ok(found) => Ok(Some(found)),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        Err(error) => Err(Error::io(action, path, error)),
    }
}

/// The part of `path` below `folder`, with `/` between its pieces.
pub fn name_in(folder: &Path, path: &Path) -> String {
    slashed(path.strip_prefix(folder).unwrap_or(path))
}

/// A relative path, with `/` between its pieces.
pub fn slashed(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|piece| piece.to_string_lossy())).join("/")
}

/// The way from `folder` to `path`, if that is `folder` or below it once links are followed.
pub fn below(folder: &Path, path: &Path) -> Option<PathBuf> {
    let (folder, path) = (real(folder).ok()?, real(path).ok()?);
    Some(path.strip_prefix(folder).ok()?.to_owned())
}

/// A path from `tunedb.toml`, without a needless `data/..`.
pub fn resolve(root: &Path, path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix(".."), root.parent()) {
        (Ok(rest), Some(above)) if root.file_name().is_some() && !root.is_symlink() => {
            Some(above.join(rest))
                .filter(|path| path != "")
                .unwrap_or(".".into())
        }
        _ => root.join(path),
    }
}

fn first_link(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    let is_link = |piece| {
        path.push(piece);
        path.is_symlink()
    };
    name.split('/').any(is_link).then_some(path)
}

/// The server and share of a Windows network path.
fn share(path: &Path) -> Option<[&std::ffi::OsStr; 2]> {
    match path.components().next()? {
        Component::Prefix(prefix) => match prefix.kind() {
            Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                Some([server, share])
            }
            _ => None,
        },
        _ => None,
    }
}

/// Like [`Path::canonicalize`], for a path whose last pieces may not exist yet.
fn real(path: &Path) -> io::Result<PathBuf> {
    // An empty path stands for the current folder.
    let path = std::path::absolute(Path::new(".").join(path))?;
    let mut above = path.ancestors();
    let existing = above.find(|above| above.symlink_metadata().is_ok());
    let existing = existing.ok_or(NotFound)?;
    let rest = path.components().skip(existing.components().count());
    // Making the folders of `missing/../other` would make `missing` too, wherever that is.
    if rest.clone().any(|piece| piece == Component::ParentDir) {
        return Err(NotFound.into());
    }
    let mut real = existing.canonicalize()?;
    real.extend(rest);
    Ok(real)
}

#[cfg(test)]
mod tests {
    use super::is_reserved;

    #[test]
    fn gits_folder_is_known_in_every_spelling() {
        for path in [
            ".git",
            "a/.GIT/b",
            ".git. /b",
            "GIT~1/b",
            ".git::$INDEX_ALLOCATION/b",
        ] {
            assert!(is_reserved(path.as_ref()), "{path}");
        }
        assert!(!is_reserved(".github/git/a.git".as_ref()));
    }
}
