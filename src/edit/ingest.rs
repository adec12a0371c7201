//! Fits the runs that importers have read to their kernels, and adds them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::admit::{self, Refused};
use super::known::{self, Novelty};
use super::supersede::Arrival;
use crate::answer::stated;
use crate::error::{Error, Result};
use crate::import::Draft;
use crate::model::{Contents, DeviceInfo, DeviceRuns, Kernel, Parameter, Run};
use crate::store::layout::folder_for;
use crate::store::parse_overrides;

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

impl NewKernel {
    fn new(kernel: &Kernel, note: &str) -> Self {
        let typed = |p: &Parameter| {
            format!(
                "{} ({}{})",
                p.name,
                if p.optional { "optional " } else { "" },
                p.kind.name()
            )
        };
        let mut notes: Vec<String> = note.trim().lines().map(str::to_owned).collect();
        if !notes.is_empty() {
            notes.push(format!(
                "types: {}",
                Vec::from_iter(kernel.parameters.iter().map(typed)).join(", ")
            ));
        }
        Self {
            name: kernel.name.clone(),
            file: kernel.file.clone().into(),
            notes,
        }
    }
}

#[derive(Default)]
pub struct Ingested {
    pub kernels: Vec<NewKernel>,
    /// One for each file that does not fit. Such a file adds nothing.
    pub errors: Vec<Error>,
    /// The files that are stored as an earlier release read them.
    pub read_otherwise: BTreeSet<String>,
    pub arrivals: Vec<Arrival>,
}

/// Each device's share of an import.
type Tallies = BTreeMap<DeviceInfo, ImportedDevice>;

fn tally<'a>(tallies: &'a mut Tallies, device: &DeviceInfo) -> &'a mut ImportedDevice {
    tallies
        .entry(device.clone())
        .or_insert_with(|| ImportedDevice {
            device: stated(&device.name),
            vendor: stated(&device.vendor),
            architecture: stated(&device.architecture),
            title: device.to_string(),
            ..ImportedDevice::default()
        })
}

pub fn ingest(
    contents: &mut Contents,
    mut drafts: Vec<Draft>,
    tallies: &mut Tallies,
) -> Result<Ingested> {
    let mut result = Ingested::default();
    drafts
        .par_iter_mut()
        .for_each(|draft| draft.run.seal(&draft.device));
    follow_renames(contents, &mut drafts);
    drafts.sort_by(|a, b| (&a.run.kernel, &a.path).cmp(&(&b.run.kernel, &b.path)));
    let novelties = known::novelties(contents, &drafts);
    let refused = update_kernels(contents, &drafts, &novelties, &mut result)?;
    let mut arrivals: BTreeMap<DeviceInfo, Vec<Arc<Run>>> = BTreeMap::new();
    for (draft, novelty) in drafts.into_iter().zip(novelties) {
        if refused.contains_key(&draft.path) {
            tally(tallies, &draft.device).skipped += 1;
        } else if novelty == Novelty::StoredOtherwise {
            tally(tallies, &draft.device).known += 1;
            result.read_otherwise.insert(draft.path);
        } else {
            result.arrivals.push(Arrival {
                id: draft.run.id.clone(),
                kernel: draft.run.kernel.clone(),
                file: draft.path,
                source: draft.run.source.clone(),
                is_from_table: draft.is_from_table,
                is_new: novelty == Novelty::New,
            });
            arrivals
                .entry(draft.device)
                .or_default()
                .push(Arc::new(draft.run));
        }
    }
    let errors = refused.into_iter().map(|(path, error)| error.in_file(path));
    result.errors = errors.collect();
    for (device, runs) in arrivals {
        let at = contents
            .devices
            .binary_search_by(|entry| entry.device.cmp(&device))
            .unwrap_or_else(|at| {
                contents.devices.insert(
                    at,
                    DeviceRuns {
                        device: device.clone(),
                        folder: folder_for(&device),
                        runs: Vec::new(),
                    },
                );
                at
            });
        add_runs(
            &mut contents.devices[at].runs,
            runs,
            tally(tallies, &device),
        );
    }
    Ok(result)
}

/// Puts the drafts into today's terms. One that is stored under other names gets the stored run's id.
fn follow_renames(contents: &Contents, drafts: &mut [Draft]) {
    let mut kernels = contents.kernels_by_any_name();
    kernels.retain(|_, kernel| !kernel.former.is_empty());
    let id_today = |device: &DeviceInfo, run: &Run| {
        let mut run = run.clone();
        run.seal(device);
        run.id
    };
    let stored = contents
        .runs()
        .filter(|(_, run)| kernels.contains_key(run.kernel.as_str()));
    let stored = Vec::from_iter(stored.map(|(device, run)| (id_today(device, run), &run.id)));
    let ids = BTreeSet::from_iter(stored.iter().map(|(_, id)| *id));
    let stored = BTreeMap::from_iter(stored);
    for Draft {
        device,
        run,
        objection,
        ..
    } in drafts
    {
        let Some(kernel) = kernels.get(run.kernel.as_str()) else {
            continue;
        };
        if let Some(error) = kernel.former.clash(run) {
            objection.get_or_insert(error);
        }
        kernel.former.update(&kernel.name, run);
        if !ids.contains(&run.id) && !run.measurements.is_empty() {
            stored
                .get(&id_today(device, run))
                .inspect(|id| run.id.clone_from(id));
        }
    }
}

/// Makes and amends kernels for the files that bring something new, and gives those that do not fit.
fn update_kernels(
    contents: &mut Contents,
    drafts: &[Draft],
    novelties: &[Novelty],
    result: &mut Ingested,
) -> Result<Refused> {
    let all = || drafts.iter().zip(novelties);
    let new = all().filter(|(_, novelty)| **novelty == Novelty::New);
    let new_files: BTreeSet<&String> = new.map(|(draft, _)| &draft.path).collect();
    let arriving: Vec<&Draft> = all()
        .filter(|(draft, novelty)| {
            **novelty != Novelty::StoredOtherwise && new_files.contains(&draft.path)
        })
        .map(|(draft, _)| draft)
        .collect();
    let mut refused = admit::objections(contents, &arriving);
    let mut has_amended = false;
    for kernel in admit::kernels(&contents.kernels, &arriving, &mut refused) {
        if contents.kernels.contains_key(&kernel.name) {
            has_amended = true;
        } else {
            let first = arriving.partition_point(|draft| draft.run.kernel < kernel.name);
            let first = arriving[first..]
                .iter()
                .find(|draft| !refused.contains_key(&draft.path));
            let note = first.map_or("", |draft| &draft.shape.note);
            result.kernels.push(NewKernel::new(&kernel, note));
        }
        contents.kernels.insert(kernel.name.clone(), kernel);
    }
    // Bans and pins know parameters by their place, which a new one shifts, and one may have been waiting for its kernel.
    if has_amended || !contents.overrides.strays.is_empty() {
        let old = &contents.overrides;
        contents.overrides = parse_overrides(&old.text, &old.file, &contents.kernels)?;
    }
    Ok(refused)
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
