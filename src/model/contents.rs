//! All that a database holds, in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;

use super::{DeviceInfo, Hardware, Kernel, Overrides, Parameter, Run, Type, Value, precision};
use crate::error::{Error, Result};
use crate::text;

/// One thing that `generate` writes. Paths are relative to the database folder.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    pub template: String,
    pub out: String,
}

/// A folder of the project, whose results the database mirrors.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceEntry {
    /// Relative to the database folder.
    pub path: String,
    /// The options of an import, each with its values as the command line would have them.
    pub options: BTreeMap<String, Vec<String>>,
    /// Where the entry starts in `tunedb.toml`.
    pub line: usize,
}

/// What `tunedb.toml` says.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The version of the folder's layout.
    pub format: u64,
    /// The policy's name.
    pub policy: String,
    /// A row stays until its rival is better by more than this. With 0, no row is kept.
    pub keep_within_percent: f64,
    pub sources: Vec<SourceEntry>,
    pub outputs: Vec<Output>,
    /// Another name for a device, and the name that it stands for.
    pub aliases: BTreeMap<String, String>,
    /// Rules that come before those of the built-in catalogue.
    pub hardware: Vec<Hardware>,
    /// The folder holds a table in place of measurements.
    pub exported: bool,
    /// The table keeps only the runners-up that lookups cannot do without.
    pub omits_runners_up: bool,
    /// How many trials generated code offers a device.
    pub trials: usize,
    /// A line for the head of generated files.
    pub notice: String,
    /// The file's path, for messages, and its text.
    pub file: String,
    pub text: String,
}

/// Generated code keeps a device's trials on the stack.
const MOST_TRIALS: usize = 200;

impl Settings {
    pub fn check(&self) -> Result<()> {
        if self.trials > MOST_TRIALS {
            let error =
                Error::new(format!("`trials` cannot be {}", self.trials)).in_file(&self.file);
            return Err(error.with_remedy(format!("give a number up to {MOST_TRIALS}, such as 20")));
        }
        let mut names = self.aliases.keys().chain(self.aliases.values());
        if names.any(|name| name.trim().is_empty()) {
            let error = Error::new("an alias has an empty name").in_file(&self.file);
            return Err(error.with_remedy("write \"other name\" = \"name to show\""));
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct DeviceRuns {
    pub device: DeviceInfo,
    /// Relative to the database folder.
    pub folder: String,
    /// In the order of [`Run::order`]. They are shared, so that an edit copies no measurements.
    pub runs: Vec<Arc<Run>>,
}

impl DeviceRuns {
    /// The runs of one kernel, with their indexes.
    pub fn runs_of(&self, kernel: &str) -> impl Iterator<Item = (usize, &Run)> {
        let first = self
            .runs
            .partition_point(|run| run.kernel.as_str() < kernel);
        let runs = self.runs.iter().map(|run| &**run).enumerate().skip(first);
        runs.take_while(move |(_, run)| run.kernel == kernel)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub settings: Settings,
    pub kernels: BTreeMap<String, Kernel>,
    pub overrides: Overrides,
    /// Sorted by device.
    pub devices: Vec<DeviceRuns>,
    /// The kernels whose measurements were read, if not all were. The others' runs are here, and empty.
    pub only: Option<BTreeSet<String>>,
}

impl Contents {
    /// The kernel of this name; letter case and punctuation may differ.
    pub fn kernel(&self, name: &str) -> Result<&Kernel> {
        let squash = |text: &str| text.to_lowercase().replace(['_', '-'], "");
        let all = self.kernels.values();
        let mut alike = all.filter(|kernel| squash(&kernel.name) == squash(name));
        let only = || alike.next().filter(|_| alike.next().is_none());
        self.kernels.get(name).or_else(only).ok_or_else(|| {
            let remedy = match self.kernels_by_any_name().get(name) {
                Some(kernel) => format!("it is now called `{}`", kernel.name),
                None => text::suggest(name, self.kernels.keys().map(String::as_str)),
            };
            Error::not_found(format!("the database has no kernel `{name}`")).with_remedy(remedy)
        })
    }

    /// Each kernel under its name, and under its former ones.
    pub fn kernels_by_any_name(&self) -> BTreeMap<&str, &Kernel> {
        let mut all = BTreeMap::new();
        for kernel in self.kernels.values() {
            all.extend(kernel.former.names.iter().map(|name| (&**name, kernel)));
        }
        all.extend(self.kernels.iter().map(|(name, kernel)| (&**name, kernel)));
        all
    }

    /// Whether the measurements of the kernel of exactly this name were read.
    pub fn is_loaded(&self, kernel: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(kernel))
    }

    pub fn loaded_kernels(&self) -> Vec<&Kernel> {
        self.kernels
            .values()
            .filter(|kernel| self.is_loaded(&kernel.name))
            .collect()
    }

    /// Like [`Self::kernel`], for a caller that needs its measurements.
    pub fn loaded_kernel(&self, name: &str) -> Result<&Kernel> {
        let kernel = self.kernel(name)?;
        if self.is_loaded(&kernel.name) {
            return Ok(kernel);
        }
        Err(Error::not_found(format!(
            "kernel `{}` was left out when the database was opened",
            kernel.name
        ))
        .with_remedy("add it to `Source::kernels`"))
    }

    /// For whatever reads or changes measurements.
    pub fn require_measurements(&self) -> Result<()> {
        if !self.settings.exported {
            return Ok(());
        }
        Err(
            Error::new("this database was exported, and holds no measurements")
                .in_file(&self.settings.file)
                .with_remedy("use the database that it was exported from"),
        )
    }

    pub fn runs(&self) -> impl Iterator<Item = (&DeviceInfo, &Arc<Run>)> {
        self.devices
            .iter()
            .flat_map(|entry| entry.runs.iter().map(|run| (&entry.device, run)))
    }

    pub fn runs_mut(&mut self) -> impl Iterator<Item = &mut Arc<Run>> {
        self.devices.iter_mut().flat_map(|entry| &mut entry.runs)
    }

    /// The runs of one kernel, on every device.
    pub fn runs_of<'a>(&'a self, kernel: &'a str) -> impl Iterator<Item = &'a Run> {
        let runs = self.devices.iter().flat_map(|entry| entry.runs_of(kernel));
        runs.map(|(_, run)| run)
    }

    pub fn precisions(&self) -> BTreeSet<&str> {
        self.runs().map(|(_, run)| run.precision.as_str()).collect()
    }

    /// Those that runs and overrides name, and the standard ones, in their usual order.
    pub fn askable_precisions(&self) -> Vec<String> {
        let bans = self.overrides.bans.iter().map(|ban| &ban.scope);
        let scopes = bans.chain(self.overrides.pins.iter().map(|pin| &pin.scope));
        let mut all = self.precisions();
        all.extend(
            scopes
                .map(|scope| scope.precision.as_str())
                .filter(|name| !name.is_empty()),
        );
        all.extend(precision::STANDARD.map(|standard| standard.0));
        all.insert(precision::ANY);
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|name| precision::order(name));
        all.into_iter().map(str::to_owned).collect()
    }

    /// For each of a kernel's parameters that is a string, every value that it has anywhere.
    pub fn strings(&self, kernel: &Kernel) -> Vec<BTreeSet<String>> {
        let values = |(index, parameter): (usize, &Parameter)| {
            if parameter.kind != Type::String {
                return BTreeSet::new();
            }
            let pins = self.overrides.pins.iter();
            let pins = pins.filter(|pin| pin.kernel == kernel.name);
            let mut values = BTreeSet::from_iter(pins.map(|pin| pin.config[index].clone()));
            values.extend(parameter.values.iter().chain([&parameter.default]).cloned());
            for Run { measurements, .. } in self.runs_of(&kernel.name) {
                let column = measurements.column(&parameter.name).into_iter();
                values.extend(column.flat_map(|column| measurements.values(column)));
            }
            values.remove(&Value::Absent);
            values.iter().map(Value::to_string).collect()
        };
        kernel.parameters.iter().enumerate().map(values).collect()
    }
}
