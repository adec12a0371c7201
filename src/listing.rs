//! What a database holds: its devices, kernels and runs. Their JSON keys are a promise.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use crate::answer::{Params, stated};
use crate::database::Database;
use crate::devices::{PlaceId, take_census};
use crate::error::Result;
use crate::model::{DeviceInfo, Kernel, Outcome, Run, precision};

/// A tuned device, with all the spellings of its name taken together.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceSummary {
    /// The name that tunedb shows.
    pub device: String,
    /// Such as `NVIDIA`.
    pub vendor: Option<String>,
    /// `GPU`, `CPU` or `accelerator`.
    #[serde(rename = "type")]
    pub device_type: String,
    /// Such as `SM9.0`.
    pub architecture: Option<String>,
    /// The names that tuners gave it.
    pub spellings: Vec<String>,
    /// The kernels that it has runs of.
    pub kernels: Vec<String>,
    /// The precisions that it has runs in.
    pub precisions: Vec<String>,
    /// How many runs it has.
    pub runs: usize,
    /// How many measurements those hold.
    pub measurements: usize,
}

/// A kernel, and how much of it has been tuned.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KernelSummary {
    /// Its name.
    pub kernel: String,
    /// Its parameters' names, sorted.
    pub parameters: Vec<String>,
    /// The sizes that its rows are looked up by.
    pub axes: Vec<String>,
    /// Its keys' names, sorted.
    pub keys: Vec<String>,
    /// The current revision, if its file names one.
    pub revision: Option<String>,
    /// The precisions that it has runs in.
    pub precisions: Vec<String>,
    /// How many devices have runs of it.
    pub devices: usize,
    /// How many runs it has.
    pub runs: usize,
    /// How many measurements those hold.
    pub measurements: usize,
}

/// One tuner's output for one device, kernel, precision and problem. The device is as the tuner described it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunSummary {
    /// A hash of its content.
    #[serde(rename = "run")]
    pub id: String,
    /// The device's name; none for a fallback that was inherited from an imported table.
    pub device: Option<String>,
    /// The device's vendor.
    pub vendor: Option<String>,
    /// The device's type.
    #[serde(rename = "type")]
    pub device_type: Option<String>,
    /// The device's architecture.
    pub architecture: Option<String>,
    /// The kernel's name.
    pub kernel: String,
    /// Such as `f32`.
    pub precision: String,
    /// Such as `Vulkan`.
    pub backend: Option<String>,
    /// The revision of the kernel that was timed.
    pub revision: Option<String>,
    /// The stage, for a tuner that works in several.
    pub stage: Option<String>,
    /// The problem's sizes.
    pub size: BTreeMap<String, u64>,
    /// The problem's keys.
    #[serde(rename = "key")]
    pub keys: BTreeMap<String, String>,
    /// How many measurements it holds.
    pub measurements: usize,
    /// The name of the file that it came from.
    pub source: String,
    /// That file's other fields: tuner, driver, clock.
    pub header: BTreeMap<String, String>,
    /// The device, for people.
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    run: Arc<Run>,
}

impl RunSummary {
    pub(crate) fn new(device: &DeviceInfo, run: &Arc<Run>) -> Self {
        Self {
            id: run.id.clone(),
            device: stated(&device.name),
            vendor: stated(&device.vendor),
            device_type: stated(&device.kind),
            architecture: stated(&device.architecture),
            kernel: run.kernel.clone(),
            precision: run.precision.clone(),
            backend: stated(&run.backend),
            revision: stated(&run.revision),
            stage: stated(&run.stage),
            size: run.sizes.clone(),
            keys: run.keys.clone(),
            measurements: run.measurements.len(),
            source: run.source.clone(),
            header: run.header.clone(),
            title: device.to_string(),
            run: run.clone(),
        }
    }

    /// Each measurement: a configuration as the tuner gave it, and what became of it.
    pub fn results(&self) -> impl Iterator<Item = (Params, Outcome)> + '_ {
        let measurements = &self.run.measurements;
        let outcomes = measurements.outcomes().iter().enumerate();
        outcomes.map(|(row, &outcome)| (Params::of(measurements.row(row)), outcome))
    }
}

/// Some runs, summed up.
#[derive(Default)]
struct Totals<'a> {
    cards: BTreeSet<PlaceId>,
    spellings: BTreeSet<&'a String>,
    kernels: BTreeSet<&'a String>,
    precisions: BTreeSet<(usize, &'a str)>,
    runs: usize,
    measurements: usize,
}

impl Totals<'_> {
    fn precisions(&self) -> Vec<String> {
        self.precisions
            .iter()
            .map(|(_, name)| (*name).to_owned())
            .collect()
    }
}

impl Database {
    /// The tuned devices, by vendor, type, architecture and name.
    ///
    /// # Errors
    ///
    /// If the database is an export.
    pub fn devices(&self) -> Result<Vec<DeviceSummary>> {
        self.contents.require_measurements()?;
        let directory = take_census(&self.contents, self.policy())?;
        let cards = self.totals(&directory.homes, |card, _| card).into_iter();
        let summary = |(card, totals): (Option<PlaceId>, Totals<'_>)| {
            let label = &directory.get(card?).label;
            Some(DeviceSummary {
                device: label.name.clone(),
                vendor: stated(&label.vendor),
                device_type: label.kind.clone(),
                architecture: stated(&label.architecture),
                precisions: totals.precisions(),
                spellings: totals.spellings.into_iter().cloned().collect(),
                kernels: totals.kernels.into_iter().cloned().collect(),
                runs: totals.runs,
                measurements: totals.measurements,
            })
        };
        Ok(cards.filter_map(summary).collect())
    }

    /// The kernels, by name.
    ///
    /// # Errors
    ///
    /// If the database has more devices than tunedb can number.
    pub fn kernels(&self) -> Result<Vec<KernelSummary>> {
        let directory = take_census(&self.contents, self.policy())?;
        let mut all = self.totals(&directory.homes, |_, run| &run.kernel);
        let summary = |kernel: &Kernel| {
            let totals = all.remove(&kernel.name).unwrap_or_default();
            KernelSummary {
                kernel: kernel.name.clone(),
                parameters: kernel.parameter_names().map(str::to_owned).collect(),
                axes: kernel.axes.clone(),
                keys: kernel.keys.keys().cloned().collect(),
                revision: stated(&kernel.revision),
                precisions: totals.precisions(),
                devices: totals.cards.len(),
                runs: totals.runs,
                measurements: totals.measurements,
            }
        };
        Ok(self
            .contents
            .loaded_kernels()
            .into_iter()
            .map(summary)
            .collect())
    }

    /// The runs, by device and kernel.
    ///
    /// # Errors
    ///
    /// If the database is an export.
    pub fn runs(&self) -> Result<Vec<RunSummary>> {
        self.contents.require_measurements()?;
        let runs = self
            .contents
            .runs()
            .filter(|(_, run)| self.contents.is_loaded(&run.kernel));
        Ok(runs
            .map(|(device, run)| RunSummary::new(device, run))
            .collect())
    }

    /// Sums up the runs `by` their card, which an inherited fallback lacks, or by something of their own.
    fn totals<'a, K: Ord>(
        &'a self,
        homes: &[PlaceId],
        by: fn(Option<PlaceId>, &'a Run) -> K,
    ) -> BTreeMap<K, Totals<'a>> {
        let mut all: BTreeMap<K, Totals<'_>> = BTreeMap::new();
        for (entry, &home) in self.contents.devices.iter().zip(homes) {
            let card = (!entry.device.is_group()).then_some(home);
            for run in entry
                .runs
                .iter()
                .filter(|run| self.contents.is_loaded(&run.kernel))
            {
                let totals = all.entry(by(card, run)).or_default();
                totals.cards.extend(card);
                totals.spellings.insert(&entry.device.name);
                totals.kernels.insert(&run.kernel);
                totals.precisions.insert(precision::order(&run.precision));
                totals.runs += 1;
                totals.measurements += run.measurements.len();
            }
        }
        all
    }
}
