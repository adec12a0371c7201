//! Imports tuner files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use super::import_request::Import;
use super::ingest::{ImportedDevice, NewKernel, ingest};
use super::kept::note_kept_rows;
use super::meanings::keep_meanings;
use super::state::Edit;
use super::supersede::supersede;
use crate::database::Database;
use crate::devices::take_census;
use crate::error::{Error, Result};
use crate::import::{Intake, Warning};
use crate::model::{Contents, DeviceInfo, Kernel, Parameter, Type};
use crate::review::finding::Finding;
use crate::store::save::migrate;
use crate::text;

/// What an import added. Its JSON keys are a promise.
#[derive(Clone, Debug, Serialize)]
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
    /// Doubts about how the files were read, and options without effect. [`Edit::warnings`] has those about the results.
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

impl Edit {
    /// Adds the runs of tuner files. Those that the database has already change nothing.
    ///
    /// An untimed winner takes the place of an older one for the same device, problem and revision, and a file of
    /// vLLM's that of all of an older file.
    ///
    /// # Errors
    ///
    /// If no file is tuner output, or one is broken or does not fit its kernel. All of those are reported at once.
    pub fn import(&mut self, import: &Import) -> Result<Imported> {
        let intake = import.read(for_readers(&self.after.contents))?;
        self.take(intake, import.skip_bad, import.replace)
    }

    pub(super) fn take(
        &mut self,
        mut intake: Intake,
        skip_bad: bool,
        replace: bool,
    ) -> Result<Imported> {
        let mut contents = self.whole_contents()?;
        // To replace anything, winners must be stored as they are read today.
        for draft in intake.drafts.iter_mut().filter(|_| replace) {
            draft.is_reread &= draft.run.is_timed();
        }
        let mut ingested = ingest(&mut contents, intake.drafts)?;
        let errors = [intake.errors, ingested.errors].concat();
        if !skip_bad {
            Error::check_all(errors.clone())?;
        }
        keep_meanings(&self.after.contents, &contents)?;
        let skipped = |files: Vec<String>, why: SkipReason| {
            files.into_iter().map(move |file| Skipped {
                file,
                why: why.clone(),
            })
        };
        let refused = |errors: Vec<Error>, why: fn(Error) -> SkipReason| {
            errors.into_iter().map(move |error| Skipped {
                file: error.file().unwrap_or(Path::new("")).display().to_string(),
                why: why(error),
            })
        };
        let mut warnings = intake.warnings;
        if !ingested.read_otherwise.is_empty() {
            let files = text::some_of(&Vec::from_iter(ingested.read_otherwise), 3);
            let cause = format!("already stored, as an earlier release read it: {files}");
            let remedy = "to have a file read anew, `tunedb remove` its runs first";
            warnings.insert(Warning::new("read-otherwise", cause, remedy));
        }
        let directory = take_census(&contents, self.after.policy())?;
        let superseded = supersede(&mut contents, &directory, &ingested.arrivals, replace);
        if !superseded.known.is_empty() {
            let files = text::some_of(&Vec::from_iter(superseded.known.keys()), 3);
            let cause = format!("already known, and superseded by a later import: {files}");
            let remedy = "to make these runs the current ones again, import them with --replace";
            warnings.insert(Warning::new("superseded", cause, remedy));
        }
        // Devices come before the fallbacks of groups.
        let mut lacking = Vec::from_iter(superseded.lacking);
        lacking.sort_by_key(DeviceInfo::is_group);
        let mut lacking = Vec::from_iter(lacking.iter().map(DeviceInfo::to_string));
        if !replace && !lacking.is_empty() {
            let names = text::some_of(&std::mem::take(&mut lacking), 20);
            let cause = format!(
                "an earlier table has rows that this one lacks, and they still count: {names}"
            );
            let remedy = "if they were withdrawn, import this table with --replace";
            warnings.insert(Warning::new("lacking-rows", cause, remedy));
        }
        let rows_kept = note_kept_rows(&self.after, &mut contents, &ingested.arrivals)?;
        migrate(&mut contents)?;
        let skipped_files: Vec<Skipped> = skipped(intake.foreign, SkipReason::Foreign)
            .chain(skipped(intake.empty, SkipReason::Empty))
            .chain(refused(intake.unread, SkipReason::Unread))
            .chain(refused(errors, SkipReason::Broken))
            .collect();
        for kernel in &mut ingested.kernels {
            kernel.file = self.root.join(&kernel.file);
        }
        let devices: Vec<ImportedDevice> = ingested.devices.into_values().collect();
        self.adopt(Database::of(contents), None);
        Ok(Imported {
            added: devices.iter().map(|device| device.added).sum(),
            known: devices.iter().map(|device| device.known).sum(),
            replaced: superseded.newly,
            superseded: superseded.known.values().sum(),
            withdrawn: lacking,
            rows_kept,
            skipped: skipped_files.len(),
            skipped_files,
            new_kernels: ingested.kernels,
            devices,
            warnings: warnings
                .into_iter()
                .map(|warning| Finding::new(warning.code, warning.cause, warning.remedy))
                .collect(),
        })
    }
}

/// The kernels under every name that they have had, each with its former parameters too, so that an old file is read
/// as it was.
fn for_readers(contents: &Contents) -> BTreeMap<String, Kernel> {
    let widened = |(name, kernel): (&str, &Kernel)| {
        let mut wide = kernel.clone();
        for old in kernel
            .former
            .parameters
            .keys()
            .chain(kernel.former.removed.keys())
        {
            let now = kernel.parameter(kernel.former.parameter(old));
            let kind = now.map_or(Type::INTEGER, |now| kernel.parameters[now].kind);
            wide.parameters.push(Parameter::new(old, kind));
        }
        (name.to_owned(), wide)
    };
    contents
        .kernels_by_any_name()
        .into_iter()
        .map(widened)
        .collect()
}
