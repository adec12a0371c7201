//! Finds the database folder, and opens it.

use std::path::{Component, Path, PathBuf};

use super::print;
use crate::error::{Error, Result};
use crate::review::State;
use crate::store::{self, Files, Folder, SETTINGS, Transaction, Wanted};
use crate::{open, select};

const USUAL: &str = "data";

pub struct Workspace {
    pub root: PathBuf,
}

fn from_environment() -> Option<PathBuf> {
    std::env::var_os("TUNEDB_DIR")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

impl Workspace {
    /// Where a new database goes.
    pub fn named(flag: Option<PathBuf>) -> Self {
        Self {
            root: flag
                .or_else(from_environment)
                .unwrap_or_else(|| USUAL.into()),
        }
    }

    pub fn find(flag: Option<PathBuf>) -> Result<Self> {
        // Relative, so that messages are short and the same on every machine.
        let upwards = || {
            let depth = std::env::current_dir().ok()?.ancestors().count();
            let mut candidates = (0..depth).map(|up| {
                std::iter::repeat_n("..", up)
                    .collect::<PathBuf>()
                    .join(USUAL)
            });
            candidates.find(|folder| folder.join(SETTINGS).is_file())
        };
        let missing = || {
            Error::new(format!("no {USUAL}/{SETTINGS} here or above"))
                .remedy("make a database with `tunedb init`, or name one with --db")
        };
        flag.or_else(from_environment)
            .or_else(upwards)
            .map(|root| Self { root })
            .ok_or_else(missing)
    }

    fn waiting(&self) {
        print::message(format!(
            "Waiting for another process that holds the lock on {}",
            self.root.display()
        ));
    }

    pub fn read(&self) -> Result<Folder> {
        Folder::open(&self.root, &|| self.waiting())
    }

    pub fn write(&self) -> Result<Transaction> {
        Transaction::begin(&self.root, &|| self.waiting())
    }

    pub fn state(&self, wanted: Wanted<'_>) -> Result<State> {
        state(self.read()?, wanted)
    }

    /// A path from `tunedb.toml`, without a needless `data/..`.
    pub fn resolve(&self, path: &str) -> PathBuf {
        match (
            Path::new(path).strip_prefix(".."),
            self.root.components().next_back(),
        ) {
            (Ok(rest), Some(Component::Normal(_))) if !self.root.is_symlink() => {
                let joined = self.root.parent().unwrap_or(Path::new("")).join(rest);
                if joined.as_os_str().is_empty() {
                    ".".into()
                } else {
                    joined
                }
            }
            _ => self.root.join(path),
        }
    }
}

pub fn state(files: impl Files, wanted: Wanted<'_>) -> Result<State> {
    let database = store::load(&files, wanted)?;
    let selection = if database.settings.exported {
        open::select(&files, &database, wanted)?
    } else {
        // Selection needs neither the lock nor a revision's bytes.
        drop(files);
        select::select(&database, &open::kernels(&database, wanted)?)?
    };
    Ok(State {
        database,
        selection,
    })
}

pub fn only(kernel: &Option<String>) -> Wanted<'_> {
    if kernel.is_some() {
        Wanted::Only(kernel.as_slice())
    } else {
        Wanted::All
    }
}
