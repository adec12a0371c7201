//! What an importer gets, and what it gives.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::limits::{Amount, Budget};
use super::plain::Table;
use super::{Draft, Options};
use crate::error::Result;
use crate::model::Role;

/// One tuner's file format.
pub struct Format {
    /// As `--from` takes it.
    pub name: &'static str,
    /// Whether the content is of this format, even if it is broken. Every file is asked, so this is quick.
    pub detect: fn(&Input<'_>) -> bool,
    pub read: fn(&Input<'_>) -> Result<Found>,
}

/// What a file holds.
pub enum Found {
    /// None means a file without results.
    Runs(Vec<Draft>),
    /// Their columns are judged once every file is read.
    Tables(Vec<Table>),
    /// Tables in a folder that may be anything.
    Unproven(Vec<Table>),
}

/// One file, unpacked and decoded.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// For messages. Folders and archives end in `/`.
    pub path: &'a str,
    pub text: &'a str,
    /// The user named this very file, so it must be tuner output.
    pub is_named: bool,
    /// When it was written, in seconds.
    pub written: u64,
    pub options: &'a Options,
    pub shared: &'a Shared,
}

impl<'a> Input<'a> {
    /// Without its text.
    pub fn new(path: &'a str, options: &'a Options, shared: &'a Shared) -> Self {
        Self {
            path,
            text: "",
            is_named: false,
            written: 0,
            options,
            shared,
        }
    }

    /// A warning about this file, or about the whole import if there is no path.
    pub fn warn(&self, code: &'static str, cause: &str, remedy: &str) {
        let colon = if self.path.is_empty() { "" } else { ": " };
        let warning = Warning::new(code, [self.path, colon, cause].concat(), remedy);
        self.shared.notes().warnings.insert(warning);
    }

    /// A reader that can make many runs of one file calls this before each.
    pub fn begin_run(&self) -> Result<()> {
        self.shared.budget.spend(Amount::RunsBegun, 1)
    }

    /// Likewise for the rows of tables.
    pub fn begin_rows(&self, count: usize) -> Result<()> {
        self.shared.budget.spend(Amount::RowsBegun, count)
    }

    /// The role that a flag gives to a column of this file. Asking notes that the flag had an effect.
    pub fn role(&self, column: &str) -> Option<&'a Role> {
        let role = self.options.role(column)?;
        let column = column.to_lowercase();
        self.shared.notes().columns_met.insert(column);
        Some(role)
    }

    /// The file's name, without a `.gz`.
    pub fn name(&self) -> &str {
        let name = split_path(self.path).1;
        name.strip_suffix(".gz").unwrap_or(name)
    }
}

/// The folder, if any, and the name. The path may be of another system.
pub fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

/// What all the files of one import add to, from any thread.
#[derive(Default)]
pub struct Shared {
    pub budget: Budget,
    notes: Mutex<Notes>,
}

impl Shared {
    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// They are sorted, so the order of threads does not show.
#[derive(Default)]
pub struct Notes {
    pub warnings: BTreeSet<Warning>,
    /// The columns named by flags that some file had, in lower case.
    pub columns_met: BTreeSet<String>,
}

/// A doubt that does not stop the import.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    /// Its kind, for programs.
    pub code: &'static str,
    pub cause: String,
    pub remedy: String,
}

impl Warning {
    pub fn new(code: &'static str, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            code,
            cause: cause.into(),
            remedy: remedy.into(),
        }
    }
}
