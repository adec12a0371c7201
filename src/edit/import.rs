//! Imports tuner files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use super::import_request::Import;
use super::ingest::{ImportedDevice, NewKernel, ingest};
use super::kept::note_kept_rows;
use super::meanings::{keep_meanings, keep_modules};
use super::mirror::Mirrored;
use super::state::Edit;
use super::supersede::{Arrival, supersede};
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
    /// What [`Edit::mirror`] found in the sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Mirrored>,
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
        let mut intake = import.read(
            for_readers(&self.after.contents),
            &self.after.contents.devices,
        )?;
        intake
            .warnings
            .extend(import.paths_in_sources(&self.root, &self.after.contents.settings));
        self.take(intake, import)
    }

    pub(super) fn take(&mut self, intake: Intake, import: &Import) -> Result<Imported> {
        let mut importing = Importing::new(self.whole_contents()?);
        importing.add(intake, import)?;
        let (contents, imported) = importing.finish(&self.after, &self.root)?;
        self.adopt(Database::of(contents), None);
        Ok(imported)
    }
}

/// An import under way, on a copy of a database's contents. It reads and writes no file.
pub(super) struct Importing {
    pub contents: Contents,
    pub warnings: BTreeSet<Warning>,
    /// Those that came without `replace`, and those that came with it.
    arrivals: [Vec<Arrival>; 2],
    devices: BTreeMap<DeviceInfo, ImportedDevice>,
    kernels: Vec<NewKernel>,
    pub skipped: Vec<Skipped>,
    errors: Vec<Error>,
}

impl Importing {
    pub fn new(contents: Contents) -> Self {
        Self {
            contents,
            warnings: BTreeSet::new(),
            arrivals: Default::default(),
            devices: BTreeMap::new(),
            kernels: Vec::new(),
            skipped: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// Adds what was read with the options of `import`, and gives the runs that the database has taken or had.
    pub fn add(&mut self, mut intake: Intake, import: &Import) -> Result<&[Arrival]> {
        // To replace anything or to be replaced, winners must be stored as they are read today.
        for draft in &mut intake.drafts {
            draft.is_reread &=
                draft.run.is_timed() || !(import.replace || draft.run.filing.is_mirrored);
        }
        let ingested = ingest(&mut self.contents, intake.drafts, &mut self.devices)?;
        let errors = [intake.errors, ingested.errors].concat();
        if !import.skip_bad {
            self.errors.extend(errors.clone());
        }
        for (files, why) in [
            (intake.foreign, SkipReason::Foreign),
            (intake.empty, SkipReason::Empty),
        ] {
            self.skipped.extend(files.into_iter().map(|file| Skipped {
                file,
                why: why.clone(),
            }));
        }
        let refused = |why: fn(Error) -> SkipReason| {
            move |error: Error| Skipped {
                file: error.file().unwrap_or(Path::new("")).display().to_string(),
                why: why(error),
            }
        };
        self.skipped
            .extend(intake.unread.into_iter().map(refused(SkipReason::Unread)));
        self.skipped
            .extend(errors.into_iter().map(refused(SkipReason::Broken)));
        self.warnings.extend(intake.warnings);
        if !ingested.read_otherwise.is_empty() {
            let files = text::some_of(&Vec::from_iter(ingested.read_otherwise), 3);
            let cause = format!("already stored, as an earlier release read it: {files}");
            let remedy = "to have a file read anew, `tunedb remove` its runs first";
            self.warnings
                .insert(Warning::new("read-otherwise", cause, remedy));
        }
        self.kernels.extend(ingested.kernels);
        let arrivals = &mut self.arrivals[usize::from(import.replace)];
        let first = arrivals.len();
        arrivals.extend(ingested.arrivals);
        Ok(&arrivals[first..])
    }

    /// Settles what the new runs do to those of `before`, which is the database at `root`.
    pub fn finish(mut self, before: &Database, root: &Path) -> Result<(Contents, Imported)> {
        Error::check_all(self.errors)?;
        let mut contents = self.contents;
        keep_meanings(&before.contents, &contents)?;
        let directory = take_census(&contents, before.policy())?;
        let [plain, forced] = [false, true].map(|by_force| {
            supersede(
                &mut contents,
                &directory,
                &self.arrivals[usize::from(by_force)],
                by_force,
            )
        });
        if !plain.known.is_empty() {
            let files = text::some_of(&Vec::from_iter(plain.known.keys()), 3);
            let cause = format!("already known, and superseded by a later import: {files}");
            let remedy = "to make these runs the current ones again, import them with --replace";
            self.warnings
                .insert(Warning::new("superseded", cause, remedy));
        }
        if !plain.lacking.is_empty() {
            let names = text::some_of(&titles(plain.lacking), 20);
            let cause = format!(
                "an earlier table has rows that this one lacks, and they still count: {names}"
            );
            let remedy = "if they were withdrawn, import this table with --replace";
            self.warnings
                .insert(Warning::new("lacking-rows", cause, remedy));
        }
        let arrivals = Vec::from_iter(self.arrivals.into_iter().flatten());
        let new = arrivals.iter().filter(|arrival| arrival.is_new);
        let mut unsure = BTreeSet::from_iter(new.map(|arrival| arrival.kernel.clone()));
        unsure.retain(|kernel| before.contents.kernels.contains_key(kernel));
        let rows_kept = note_kept_rows(before, &mut contents, &arrivals, &mut unsure)?;
        keep_modules(&before.contents, &contents, unsure, &arrivals)?;
        migrate(&mut contents)?;
        for kernel in &mut self.kernels {
            kernel.file = root.join(&kernel.file);
        }
        let devices: Vec<ImportedDevice> = self.devices.into_values().collect();
        let finding = |warning: Warning| Finding::new(warning.code, warning.cause, warning.remedy);
        let imported = Imported {
            added: devices.iter().map(|device| device.added).sum(),
            known: devices.iter().map(|device| device.known).sum(),
            replaced: plain.newly + forced.newly,
            superseded: plain.known.values().chain(forced.known.values()).sum(),
            withdrawn: titles(forced.lacking),
            rows_kept,
            skipped: self.skipped.len(),
            skipped_files: self.skipped,
            new_kernels: self.kernels,
            devices,
            sources: None,
            warnings: self.warnings.into_iter().map(finding).collect(),
        };
        Ok((contents, imported))
    }
}

/// Devices come before the fallbacks of groups.
fn titles(devices: BTreeSet<DeviceInfo>) -> Vec<String> {
    let mut devices = Vec::from_iter(devices);
    devices.sort_by_key(DeviceInfo::is_group);
    devices.iter().map(DeviceInfo::to_string).collect()
}

/// The kernels under every name that they have had, each with its former parameters too, so that an old file is read
/// as it was.
pub(super) fn for_readers(contents: &Contents) -> BTreeMap<String, Kernel> {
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
