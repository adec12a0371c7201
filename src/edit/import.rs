//! Imports tuner files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::admit::{Refused, admit};
use super::import_request::Import;
use super::imported::{Imported, ImportedDevice, SkipReason, Skipped};
use super::kept::note_kept_rows;
use super::known::{Novelty, follow_renames, novelties};
use super::meanings::{keep_meanings, keep_modules};
use super::state::Edit;
use super::supersede::{Arrival, supersede};
use crate::answer::stated;
use crate::database::Database;
use crate::devices::take_census;
use crate::error::{Error, Result};
use crate::import::{Draft, Intake, Warning};
use crate::model::{Contents, DeviceInfo, DeviceRuns, Run};
use crate::review::finding::Finding;
use crate::store::layout::folder_for;
use crate::store::save::migrate;
use crate::text;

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
        let contents = &self.after.contents;
        let mut intake = import.read(contents)?;
        intake
            .warnings
            .extend(import.paths_in_sources(&self.root, &contents.settings));
        self.take(intake, import)
    }

    pub(super) fn take(&mut self, intake: Intake, import: &Import) -> Result<Imported> {
        let mut importing = Importing::new(self.whole_contents()?);
        importing.add(intake, import)?;
        let (contents, imported) = importing.finish(&self.after, &self.root)?;
        self.adopt(contents);
        Ok(imported)
    }
}

/// An import under way, on a copy of a database's contents. It reads and writes no file.
#[derive(Default)]
pub struct Importing {
    pub contents: Contents,
    pub imported: Imported,
    warnings: BTreeSet<Warning>,
    /// Those that came without `replace`, and those that came with it.
    arrivals: [Vec<Arrival>; 2],
    devices: BTreeMap<DeviceInfo, ImportedDevice>,
    errors: Vec<Error>,
}

impl Importing {
    pub fn new(contents: Contents) -> Self {
        Self {
            contents,
            ..Self::default()
        }
    }

    /// Adds what was read with the options of `import`, and gives the runs that the database has taken or had.
    pub fn add(&mut self, intake: Intake, import: &Import) -> Result<&[Arrival]> {
        let mut drafts = intake.drafts;
        drafts.par_iter_mut().for_each(|draft| {
            draft.run.seal(&draft.device);
            // To replace anything or to be replaced, winners must be stored as they are read today.
            draft.is_reread &=
                draft.run.is_timed() || !(import.replace || draft.run.filing.is_mirrored);
        });
        follow_renames(&self.contents, &mut drafts);
        drafts.sort_by_cached_key(|draft| (draft.run.kernel.clone(), draft.path.clone()));
        let novelties = novelties(&self.contents, &drafts);
        let (kernels, refused) = admit(&mut self.contents, &drafts, &novelties)?;
        self.imported.new_kernels.extend(kernels);
        let arrivals = self.store(drafts.into_iter().zip(novelties), &refused);

        let mut errors = intake.errors;
        errors.extend(refused.into_iter().map(|(path, error)| error.in_file(path)));
        if !import.options.skip_bad {
            self.errors.extend(errors.clone());
        }
        let file = |error: &Error| error.file().unwrap_or(Path::new("")).display().to_string();
        let foreign = intake
            .foreign
            .into_iter()
            .map(|file| (file, SkipReason::Foreign));
        let empty = intake
            .empty
            .into_iter()
            .map(|file| (file, SkipReason::Empty));
        let unread = intake
            .unread
            .into_iter()
            .map(|error| (file(&error), SkipReason::Unread(error)));
        let broken = errors
            .into_iter()
            .map(|error| (file(&error), SkipReason::Broken(error)));
        for (file, why) in foreign.chain(empty).chain(unread).chain(broken) {
            self.imported.skipped_files.push(Skipped { file, why });
        }
        self.warnings.extend(intake.warnings);
        let all = &mut self.arrivals[usize::from(import.replace)];
        let first = all.len();
        all.extend(arrivals);
        Ok(&all[first..])
    }

    fn store(
        &mut self,
        drafts: impl Iterator<Item = (Draft, Novelty)>,
        refused: &Refused,
    ) -> Vec<Arrival> {
        let (mut arrivals, mut read_otherwise) = (Vec::new(), BTreeSet::new());
        let mut by_device: BTreeMap<DeviceInfo, Vec<Arc<Run>>> = BTreeMap::new();
        for (draft, novelty) in drafts {
            if refused.contains_key(&draft.path) {
                tally(&mut self.devices, &draft.device).skipped += 1;
            } else if novelty == Novelty::StoredOtherwise {
                tally(&mut self.devices, &draft.device).known += 1;
                read_otherwise.insert(draft.path);
            } else {
                let run = Arc::new(draft.run);
                by_device.entry(draft.device).or_default().push(run.clone());
                arrivals.push(Arrival {
                    run,
                    file: draft.path,
                    is_from_table: draft.is_from_table,
                    is_editable: draft.is_editable,
                    is_new: novelty == Novelty::New,
                });
            }
        }
        for (device, runs) in by_device {
            let (all, tally) = (
                &mut self.contents.devices,
                tally(&mut self.devices, &device),
            );
            let at = all.partition_point(|entry| entry.device < device);
            if all.get(at).is_none_or(|entry| entry.device != device) {
                let (folder, runs) = (folder_for(&device), Vec::new());
                all.insert(
                    at,
                    DeviceRuns {
                        device,
                        folder,
                        runs,
                    },
                );
            }
            add_runs(&mut all[at].runs, runs, tally);
        }
        self.warn(
            (
                "read-otherwise",
                "already stored, as an earlier release read it",
            ),
            text::some_of(&Vec::from_iter(read_otherwise), 3),
            "to have a file read anew, `tunedb remove` its runs first",
        );
        arrivals
    }

    /// Warns of some files or devices, if `names` has any.
    pub fn warn(&mut self, (code, cause): (&'static str, &str), names: String, remedy: &str) {
        let warning = Warning::new(code, format!("{cause}: {names}"), remedy);
        self.warnings.extend((!names.is_empty()).then_some(warning));
    }

    /// Settles what the new runs do to those of `before`, which is the database at `root`.
    pub fn finish(mut self, before: &Database, root: &Path) -> Result<(Contents, Imported)> {
        Error::check_all(std::mem::take(&mut self.errors))?;
        keep_meanings(&before.contents, &self.contents)?;
        let directory = take_census(&self.contents, before.policy())?;
        let plain = supersede(&mut self.contents, &directory, &self.arrivals[0], false);
        let forced = supersede(&mut self.contents, &directory, &self.arrivals[1], true);
        self.warn(
            (
                "superseded",
                "already known, and superseded by a later import",
            ),
            text::some_of(&Vec::from_iter(plain.known.keys()), 3),
            "to make these runs the current ones again, import them with --replace",
        );
        let cause = "an earlier table has rows that this one lacks, and they still count";
        self.warn(
            ("lacking-rows", cause),
            text::some_of(&titles(plain.lacking), 20),
            "if they were withdrawn, import this table with --replace",
        );
        let (mut contents, mut imported) = (self.contents, self.imported);
        let mut new = Vec::from_iter(self.arrivals.into_iter().flatten());
        new.retain(|own| own.is_new && before.contents.kernels.contains_key(&own.run.kernel));
        let mut unsure = BTreeSet::from_iter(new.iter().map(|own| own.run.kernel.clone()));
        imported.rows_kept = note_kept_rows(&before.contents, &mut contents, &new, &mut unsure)?;
        keep_modules(&before.contents, &contents, unsure, &new)?;
        migrate(&mut contents)?;

        for kernel in &mut imported.new_kernels {
            kernel.file = root.join(&kernel.file);
        }
        imported.added = self.devices.values().map(|device| device.added).sum();
        imported.known = self.devices.values().map(|device| device.known).sum();
        imported.replaced = plain.newly + forced.newly;
        imported.superseded = plain.known.values().chain(forced.known.values()).sum();
        imported.withdrawn = titles(forced.lacking);
        imported.skipped = imported.skipped_files.len();
        imported.devices = self.devices.into_values().collect();
        let finding = |warning: Warning| Finding::new(warning.code, warning.cause, warning.remedy);
        imported.warnings = self.warnings.into_iter().map(finding).collect();
        Ok((contents, imported))
    }
}

fn tally<'a>(
    all: &'a mut BTreeMap<DeviceInfo, ImportedDevice>,
    device: &DeviceInfo,
) -> &'a mut ImportedDevice {
    all.entry(device.clone()).or_insert_with(|| ImportedDevice {
        device: stated(&device.name),
        vendor: stated(&device.vendor),
        architecture: stated(&device.architecture),
        title: device.to_string(),
        ..ImportedDevice::default()
    })
}

fn add_runs(stored: &mut Vec<Arc<Run>>, runs: Vec<Arc<Run>>, tally: &mut ImportedDevice) {
    let mut indexes: BTreeMap<String, usize> =
        stored.iter().map(|run| run.id.clone()).zip(0..).collect();
    for run in runs {
        if let Some(&at) = indexes.get(&run.id) {
            tally.known += 1;
            let known = &mut stored[at];
            if known.filing.is_mirrored && !run.filing.is_mirrored {
                // It is to outlive its file now, so it moves to a batch of those imported by hand.
                let filing = &mut Arc::make_mut(known).filing;
                filing.is_mirrored = false;
                filing.batches.clear();
            }
            // Keeping the smallest name makes the order of imports irrelevant.
            if run.source < known.source && run.filing.is_mirrored == known.filing.is_mirrored {
                Arc::make_mut(known).source.clone_from(&run.source);
            }
            continue;
        }
        tally.added += 1;
        tally.measurements += run.measurements.len();
        indexes.insert(run.id.clone(), stored.len());
        stored.push(run);
    }
    stored.sort_by(|a, b| a.order().cmp(&b.order()));
}

/// Devices come before the fallbacks of groups.
fn titles(devices: BTreeSet<DeviceInfo>) -> Vec<String> {
    let mut devices = Vec::from_iter(devices);
    devices.sort_by_key(DeviceInfo::is_group);
    devices.iter().map(DeviceInfo::to_string).collect()
}
