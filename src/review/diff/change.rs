//! What differs between two tables. The JSON keys are a promise.

use serde::Serialize;

use super::effect::{Effect, Verdict};
use crate::answer::{Location, Params};
use crate::devices::Level;
use crate::review::finding::Finding;
use crate::select::Origin;

/// What differs between two tables, from [`Table::diff`](crate::Table::diff).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The changes, counted.
    pub summary: DiffSummary,
    /// One for each row that differs, the riskiest first.
    pub changes: Vec<Change>,
    /// The other answers that differ: those for some limits, features, backends or sizes, or from borrowed rows.
    pub conditional: Vec<Change>,
    /// What [`check`](crate::check) finds only on the new side. [`Database::diff`](crate::Database::diff) alone looks.
    pub findings: Vec<Finding>,
}

/// The changes of a [`Diff`], counted.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct DiffSummary {
    /// The devices that only the new table has.
    pub devices_added: Vec<String>,
    /// The devices that only the old one has.
    pub devices_removed: Vec<String>,
    /// The devices of both whose results differ.
    pub devices_retuned: Vec<String>,
    /// For people: the new names under which some of those were reported.
    pub spellings_added: Vec<String>,
    /// Groups' rows with another configuration.
    pub fallbacks_moved: usize,
    /// Devices' rows with another configuration.
    pub device_rows_changed: usize,
    /// Rows that only the new table has.
    pub rows_added: usize,
    /// Rows that only the old one has.
    pub rows_removed: usize,
    /// For people: what else differs, such as outputs, templates, kernels' files, bans and pins.
    pub other_changes: Vec<String>,
}

/// One row that differs, or a place without a row to which a lookup gives something else.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What the row is for.
    #[serde(flatten)]
    pub location: Location,
    /// For people, in [`Diff::conditional`]: when it holds, such as `m < 16, with subgroups`. Empty for always.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub condition: String,
    /// Whether its condition is a limit of under 32 threads or 16 KiB, which hardly any device has. That is no regression.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unlikely: bool,
    /// Its old configuration; none for a new row.
    pub old: Option<Params>,
    /// Its new configuration; none for a removed row.
    pub new: Option<Params>,
    /// What a lookup here gave. For a new row, that was a wider row's.
    pub resolved_old: Option<Params>,
    /// What a lookup here gives. For a removed row, that is a wider row's.
    pub resolved_new: Option<Params>,
    /// Where the row comes from.
    pub origin: Origin,
    /// The known devices that have no row of their own and get this one.
    pub affected: Vec<String>,
    /// For people: why it changed. Empty if that is not known.
    pub cause: String,
    /// The tuner files whose new runs have a say in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// What that gains or loses.
    #[serde(flatten)]
    pub effect: Effect,
}

impl Change {
    pub(crate) fn is_moved(&self) -> bool {
        self.old.is_some() && self.new.is_some()
    }

    /// Losses first, the largest leading. Then rows that existed before new ones, and among those: the unknown, what
    /// costs some device most, and the widest.
    pub(crate) fn risk(&self) -> impl Ord + use<> {
        let hundredths = |percent: f64| (percent.max(0.0) * 100.0) as i64;
        let effect = &self.effect;
        let loss = match effect.verdict {
            Verdict::Fails | Verdict::Unanswered => i64::MAX,
            Verdict::Slower => hundredths(effect.time_change_percent.unwrap_or(0.0)),
            _ => 0,
        };
        let beyond_noise = effect.measured.iter().filter(|device| !device.within_noise);
        let worst = beyond_noise
            .map(|device| hundredths(device.time_change_percent))
            .max()
            .unwrap_or(0);
        let existing = self.old.is_some().then_some((
            effect.verdict == Verdict::Unknown,
            worst,
            self.location.level,
        ));
        std::cmp::Reverse((
            !self.unlikely,
            loss,
            existing,
            self.location.level == Level::Device,
        ))
    }
}
