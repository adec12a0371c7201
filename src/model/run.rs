//! Runs: what one tuner measured on one device.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{DeviceInfo, Measurements, Outcome, Value};

pub type Sizes = BTreeMap<String, u64>;
pub type Keys = BTreeMap<String, String>;

/// The stage of a run that stopped early: it covers none of the kernel's stages.
pub const CUT_OFF: &str = "cut-off";
/// The stage of a run that holds every stage's measurements.
pub const ALL_STAGES: &str = "all";
/// The entry of a run's header that names its file of winners, where those count all together or not at all.
pub const WHOLE: &str = "file";

/// One tuner's output for one device, kernel, precision and problem. Empty text means not stated.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// A hash of the device and of everything below but `source` and `filing`.
    pub id: String,
    pub kernel: String,
    pub precision: String,
    pub backend: String,
    pub revision: String,
    pub stage: String,
    pub sizes: Sizes,
    pub keys: Keys,
    /// The file's other fields: tuner, driver, clock, compute units.
    pub header: BTreeMap<String, String>,
    /// The name of the file it came from, without folders.
    pub source: String,
    pub measurements: Measurements,
    pub filing: Filing,
    /// The run as it came and is stored, if its kernel has since renamed or removed something. The id is that one's.
    pub reported: Option<Arc<Run>>,
}

/// What the database knows of a run that its tuner did not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filing {
    /// The folders within its device's that hold it: none until it is saved, and several after some merges.
    pub batches: BTreeSet<String>,
    /// Whether only a source has brought it, so that it goes when its file does.
    pub is_mirrored: bool,
    /// The ids of older runs. `runs.csv` has them under `replaces`. A run that was withdrawn has its own id here.
    pub supersedes: BTreeSet<String>,
    /// Rows of its kernel that its import left standing.
    pub kept: Vec<Kept>,
}

/// A row that stays, for as long as its rival is not clearly better.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kept {
    /// Of several notes on one row, that with the highest step holds.
    pub step: u64,
    /// The device or the group, as the table shows it.
    pub place: DeviceInfo,
    pub backend: String,
    pub precision: String,
    pub sizes: Sizes,
    pub keys: Keys,
    pub params: BTreeMap<String, Value>,
}

impl Run {
    /// What was measured, and for which problem. Runs of one card that agree on this say the same.
    pub fn content(&self) -> (&str, &str, &str, &Sizes, &Keys, &Measurements) {
        (
            &self.kernel,
            &self.precision,
            &self.backend,
            &self.sizes,
            &self.keys,
            &self.measurements,
        )
    }

    /// Puts the measurements in their stored order, and names the run by its content.
    pub fn seal(&mut self, device: &DeviceInfo) {
        self.measurements.canonicalise();
        let mut hash = device.hash();
        for field in [
            &self.kernel,
            &self.precision,
            &self.backend,
            &self.revision,
            &self.stage,
        ] {
            hash.text(field);
        }
        hash.number(self.sizes.len() as u64);
        for (axis, size) in &self.sizes {
            hash.text(axis).number(*size);
        }
        for map in [&self.keys, &self.header] {
            hash.number(map.len() as u64);
            for (name, value) in map {
                hash.text(name).text(value);
            }
        }
        self.measurements.hash_into(&mut hash);
        self.id = hash.hex(12);
    }

    /// A copy in the terms that it came in.
    pub fn as_reported(&self) -> Self {
        Self {
            source: self.source.clone(),
            filing: self.filing.clone(),
            ..self.reported.as_deref().unwrap_or(self).clone()
        }
    }

    pub fn is_timed(&self) -> bool {
        self.measurements
            .outcomes()
            .iter()
            .any(|outcome| *outcome != Outcome::Winner)
    }

    /// What the runs of one file of winners share, if they are [one whole](WHOLE).
    pub fn whole(&self) -> Option<&String> {
        self.header.get(WHOLE).filter(|_| !self.is_timed())
    }

    /// Whether a newer table took the place of this run's, and has no row for it.
    pub fn is_withdrawn(&self) -> bool {
        self.filing.supersedes.contains(&self.id)
    }

    /// The order of runs in the store.
    pub fn order(&self) -> impl Ord + '_ {
        (
            &self.kernel,
            &self.precision,
            &self.backend,
            &self.keys,
            &self.sizes,
            &self.stage,
            &self.id,
        )
    }
}

/// The one spelling of a key's value: `True` is `true`, and `[128, 128]` is `[128,128]`.
pub fn key_value(text: &str) -> String {
    let text = text.trim();
    if text.starts_with(['[', '(']) {
        text.replace(' ', "")
    } else if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
        text.to_ascii_lowercase()
    } else {
        text.to_owned()
    }
}
