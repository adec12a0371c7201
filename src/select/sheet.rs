//! A sheet: the rows of one kernel for one precision and one value of each key.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::marks::Marking;
use super::pack::Packed;
use super::reasons::Reasons;
use super::rules::Rules;
use super::size_index::SizeIndex;
use crate::devices::PlaceId;
use crate::error::Result;
use crate::model::Value;
use crate::runtime::table::Needs;

#[derive(Clone, Default)]
pub struct Sheet {
    pub precision: String,
    /// The precision that was measured. It differs where another's rows were selected again for this one.
    pub measured: String,
    pub keys: Vec<String>,
    /// Without repeats. Rows refer to these by index.
    pub configs: Vec<Vec<Value>>,
    /// Sorted by place, then size.
    pub rows: Vec<PackedRow>,
    /// The least demanding configurations, most demanding first.
    pub frontier: Vec<u32>,
    pub marks: Vec<Marking>,
    pub rules: Arc<Rules>,
    /// Rows without a candidate, for their reasons.
    pub lost: Vec<PackedRow>,
    /// What lookups give the places that bans name and that have no rows. They are for outputs, and no lookup reads them.
    pub substitutes: Vec<PackedRow>,
    /// These two follow from the rest.
    pub index: SizeIndex,
    pub packed: OnceLock<Packed>,
}

/// A row as a sheet holds it, with numbers for its place and its configurations.
#[derive(Clone)]
pub struct PackedRow {
    pub place: PlaceId,
    pub size: Vec<u64>,
    pub origin: Origin,
    /// The row's own configuration, then its runners-up.
    pub candidates: Vec<u32>,
    /// The rank of the candidate for the untuned sizes around this one.
    pub between: usize,
    /// What else a device of the group should time, if the table has trials.
    pub trials: Vec<u32>,
    /// An export has none.
    pub reasons: Reasons,
}

impl PackedRow {
    pub fn new(place: PlaceId, size: &[u64], origin: Origin, candidates: Vec<u32>) -> Self {
        Self {
            place,
            size: size.to_vec(),
            origin,
            candidates,
            between: 0,
            trials: Vec::new(),
            reasons: Reasons::default(),
        }
    }

    /// The rank of `config`, which becomes the last candidate if it is none yet.
    pub fn rank_of(&mut self, config: u32) -> usize {
        let rank = self.candidates.iter().position(|&known| known == config);
        self.candidates.extend(rank.is_none().then_some(config));
        rank.unwrap_or(self.candidates.len() - 1)
    }

    /// Makes `config` the row's own. The untuned sizes keep theirs.
    pub fn put_first(&mut self, config: u32) {
        let rank = self.rank_of(config);
        let between = self.candidates[self.between];
        self.candidates[..=rank].rotate_right(1);
        self.between = self.rank_of(between);
    }
}

/// Where a configuration comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// Chosen from measurements.
    Measured,
    /// A tuner's choice, saved without a time.
    Winner,
    /// A fallback of an imported table.
    Inherited,
    /// Some part of it was filled in from a wider level.
    Joined,
    /// Put together: without options that only some devices take, or by the policy.
    Adapted,
    /// It stands in for a wider row that is banned here.
    Substitute,
    /// A pin in `overrides.toml`.
    Pinned,
    /// What the kernel's file declares, for want of measurements.
    Default,
    /// Not a row's own configuration, but a later one of its candidates.
    RunnerUp,
}

impl Origin {
    /// Those that a row can have.
    pub(crate) const OF_ROWS: [Self; 8] = [
        Self::Measured,
        Self::Winner,
        Self::Inherited,
        Self::Joined,
        Self::Adapted,
        Self::Substitute,
        Self::Pinned,
        Self::Default,
    ];

    /// Its name in JSON and in templates.
    pub const fn as_str(self) -> &'static str {
        [
            "measured",
            "winner",
            "inherited",
            "joined",
            "adapted",
            "substitute",
            "pinned",
            "default",
            "runner-up",
        ][self as usize]
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl serde::Serialize for Origin {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Sheet {
    pub fn chosen(&self, row: &PackedRow) -> &[Value] {
        &self.configs[row.candidates[0] as usize]
    }

    /// Whether its rows are only defaults and pins.
    pub fn is_untuned(&self) -> bool {
        (self.rows.iter()).all(|row| matches!(row.origin, Origin::Default | Origin::Pinned))
    }

    pub fn needs(&self, config: &[Value], bytes: u64) -> Result<Needs> {
        self.rules.needs(config, bytes, &self.keys)
    }

    pub fn row_at(&self, place: PlaceId, size: &[u64]) -> Result<usize, usize> {
        self.rows
            .binary_search_by(|row| (row.place, row.size.as_slice()).cmp(&(place, size)))
    }

    pub fn lost_at(&self, place: PlaceId, size: &[u64]) -> Option<&PackedRow> {
        let found = self
            .lost
            .binary_search_by(|row| (row.place, &row.size[..]).cmp(&(place, size)));
        Some(&self.lost[found.ok()?])
    }

    /// The number of a row's candidate. The frontier follows the row's own.
    pub fn candidate(&self, row: &PackedRow, rank: usize) -> u32 {
        let beyond = || &self.frontier[rank - row.candidates.len()];
        *row.candidates.get(rank).unwrap_or_else(beyond)
    }

    /// The row that a lookup numbers so.
    pub fn row(&self, row: usize) -> &PackedRow {
        &self.rows[self.index.order[row]]
    }

    /// The rows and the substitutes, in order.
    pub fn listed(&self) -> Vec<&PackedRow> {
        let mut rows = Vec::from_iter(self.rows.iter().chain(&self.substitutes));
        rows.sort_by_key(|row| row.place);
        rows
    }

    /// The rows of the places `first..=last`.
    pub fn rows_of(&self, first: PlaceId, last: PlaceId) -> &[PackedRow] {
        let rows = &self.rows[..self.rows.partition_point(|row| row.place <= last)];
        &rows[rows.partition_point(|row| row.place < first)..]
    }

    /// Must follow any change of the rows or the marks.
    pub fn reindex(&mut self) {
        let sizes = self.rows.iter().map(|row| (row.place, &row.size[..]));
        self.index = SizeIndex::new(sizes, &self.rules.matching);
        self.packed = OnceLock::new();
    }
}

/// A sheet that rows can be added to.
pub struct SheetBuilder {
    /// All but the rows.
    pub sheet: Sheet,
    rows: BTreeMap<(PlaceId, Vec<u64>), PackedRow>,
    numbers: FxHashMap<Vec<Value>, u32>,
}

impl SheetBuilder {
    pub fn new(mut sheet: Sheet) -> Self {
        let rows = std::mem::take(&mut sheet.rows).into_iter();
        Self {
            rows: rows
                .map(|row| ((row.place, row.size.clone()), row))
                .collect(),
            numbers: sheet.configs.iter().cloned().zip(0..).collect(),
            sheet,
        }
    }

    pub fn finish(mut self) -> Sheet {
        let (rows, lost): (_, Vec<_>) = self
            .rows
            .into_values()
            .partition(|row| !row.candidates.is_empty());
        self.sheet.rows = rows;
        self.sheet.lost.extend(lost);
        self.sheet.reindex();
        self.sheet
    }

    /// The rest of the sheet, and its rows to change.
    pub fn split(&mut self) -> (&Sheet, impl Iterator<Item = &mut PackedRow>) {
        (&self.sheet, self.rows.values_mut())
    }

    pub fn get(&self, place: PlaceId, size: &[u64]) -> Option<&PackedRow> {
        self.rows.get(&(place, size.to_vec()))
    }

    pub fn sizes_at(&self, place: PlaceId) -> Vec<Vec<u64>> {
        let rows = self.rows.range((place, Vec::new())..).map(|(_, row)| row);
        let own = rows
            .take_while(|row| row.place == place)
            .filter(|row| !row.candidates.is_empty());
        own.map(|row| row.size.clone()).collect()
    }

    pub fn number(&mut self, config: Vec<Value>) -> u32 {
        let configs = &mut self.sheet.configs;
        *self.numbers.entry(config).or_insert_with_key(|config| {
            configs.push(config.clone());
            configs.len() as u32 - 1
        })
    }

    /// Adds a row, or replaces the one at its place and size.
    pub fn set(&mut self, row: PackedRow) {
        self.rows.insert((row.place, row.size.clone()), row);
    }
}
