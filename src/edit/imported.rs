//! What an import reports.

use std::fmt;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use crate::error::Error;
use crate::review::finding::Finding;

/// What an import added. Its JSON keys are a promise.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// How many runs were new.
    pub added: usize,
    /// How many the database had already.
    pub known: usize,
    /// How many stored runs the import took the place of. They stay stored.
    pub replaced: usize,
    /// How many of the known runs do not count, since later ones took their place.
    pub superseded: usize,
    /// The devices and groups that lost rows, since a table that lacks them replaced an earlier one.
    pub withdrawn: Vec<String>,
    /// How many rows the import left standing, though another configuration is now a little faster.
    pub rows_kept: usize,
    /// How many files gave nothing.
    pub skipped: usize,
    /// Those files.
    pub skipped_files: Vec<Skipped>,
    /// The kernels that the database had not met. JSON has their names.
    #[serde(serialize_with = "names")]
    pub new_kernels: Vec<NewKernel>,
    /// The runs of each device.
    pub devices: Vec<ImportedDevice>,
    /// What [`Edit::mirror`](crate::Edit::mirror) found in the sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Mirrored>,
    /// Doubts about how the files were read, and options without effect. [`Edit::warnings`](crate::Edit::warnings) has those about the results.
    #[serde(skip)]
    pub warnings: Vec<Finding>,
}

fn names<S: Serializer>(kernels: &[NewKernel], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(kernels.iter().map(|kernel| &kernel.name))
}

/// A file that an import took nothing from.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Its path, through any archives.
    pub file: String,
    /// Why.
    pub why: SkipReason,
}

/// Why a file was skipped. It shows and serialises as a few words.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SkipReason {
    /// It is no tuner's output.
    Foreign,
    /// It is a tuner's, and holds no results.
    Empty,
    /// It is broken, or does not fit its kernel.
    Broken(Error),
    /// It is a table or a workbook in a folder, and cannot be read as it is. The error says what to do.
    Unread(Error),
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Foreign => "not tuner output",
            Self::Empty => "no results",
            Self::Broken(_) => "broken",
            Self::Unread(_) => "cannot be read as it is",
        })
    }
}

impl Serialize for SkipReason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One device's share of an import. The device is as its tuner described it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ImportedDevice {
    /// Its name; none for the fallbacks of an imported table.
    pub device: Option<String>,
    /// Its vendor.
    pub vendor: Option<String>,
    /// Its architecture.
    pub architecture: Option<String>,
    /// How many runs were new.
    pub added: usize,
    /// How many the database had already.
    pub known: usize,
    /// How many were in files that do not fit their kernel.
    pub skipped: usize,
    /// How many measurements the new runs hold.
    pub measurements: usize,
    /// The device, for people.
    #[serde(skip)]
    pub title: String,
}

/// A kernel that an import met for the first time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewKernel {
    /// Its name.
    pub name: String,
    /// Its file.
    pub file: PathBuf,
    /// For people: how its columns were read, where that was a guess worth checking.
    pub notes: Vec<String>,
}

/// How the sources differed from what the database had of them. Files are named from the project's top.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Mirrored {
    /// The files that were read for the first time.
    pub new: Vec<String>,
    /// Those that were read again, since they or their source's options have changed, or their runs were removed.
    pub changed: Vec<String>,
    /// Those that are gone, or are in no source any more.
    pub deleted: Vec<String>,
    /// How many were not read again.
    pub unchanged: usize,
    /// How many runs went with the changed and the deleted files.
    pub removed: usize,
}
