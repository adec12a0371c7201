//! What selection makes: every row with its candidates, and the places that rows belong to.

mod directory;
mod request;
mod vendors;

use std::collections::BTreeSet;

pub use directory::{Directory, Place};
pub use request::{Answer, Candidate, Request, closest_sheet};

use crate::error::{Error, Result};
use crate::model::{Kernel, Policy, Settings, Value, precision};
use crate::runtime::{self, Level, Spot};

pub struct Table {
    pub settings: Settings,
    pub directory: Directory,
    /// Every precision that the database names, in their usual order.
    pub precisions: Vec<String>,
    pub kernels: Vec<KernelTable>,
}

pub struct KernelTable {
    pub kernel: Kernel,
    /// Sorted by precision, then keys.
    pub sheets: Vec<Sheet>,
    /// The precisions without sheets of their own.
    pub stand_ins: Vec<StandIn>,
    /// For each string parameter, every value that a run has, so that new data never takes a constant away.
    pub strings: Vec<BTreeSet<String>>,
    /// The parts that nobody has tuned. Their parameters are absent from every row.
    pub untuned: Vec<String>,
    /// Precisions without data that no other's configurations suit. Lookups in the rest still work.
    pub unanswered: Vec<(String, Error)>,
}

/// A precision that is answered from another's sheets.
#[derive(Clone, Debug, PartialEq)]
pub struct StandIn {
    pub precision: String,
    pub source: String,
    /// Narrower levels do not carry over.
    pub from: Level,
}

impl StandIn {
    /// The narrowest level whose rows carry over from one precision to another.
    pub fn narrowest(policy: Policy, source: &str, wanted: &str) -> Level {
        match policy {
            _ if source == precision::ANY || wanted == precision::ANY => Level::Device,
            Policy::Portable => Level::Architecture,
            Policy::Clblast => Level::Global,
        }
    }
}

/// One kernel's rows for one precision and one value of each key.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub precision: String,
    /// The precision that was measured. It differs where another's rows were selected again for this one.
    pub measured: String,
    pub keys: Vec<String>,
    /// Without repeats. Rows refer to these by index.
    pub configs: Vec<Vec<Value>>,
    /// Sorted by place, then size.
    pub rows: Vec<Row>,
    /// Configurations that other rows hold and a place must not get, sorted by place.
    pub banned: Vec<(u16, u32)>,
    pub has_floor: bool,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub place: u16,
    pub size: Vec<u64>,
    pub origin: Origin,
    /// The row's own configuration, then its runners-up.
    pub candidates: Vec<u32>,
}

/// Where a row's configuration comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Chosen from measurements.
    Measured,
    /// A tuner's choice, saved without a time.
    Winner,
    /// A fallback of an imported table.
    Inherited,
    /// Another row's, with a part filled in from a wider level.
    Joined,
    /// Put together: without one vendor's parameters, or from CLBlast's minimums.
    Adapted,
    /// Stands in for a wider row that is banned here.
    Substitute,
    Pinned,
}

impl Origin {
    pub const NAMES: [(Self, &str); 7] = [
        (Self::Measured, "measured"),
        (Self::Winner, "winner"),
        (Self::Inherited, "inherited"),
        (Self::Joined, "joined"),
        (Self::Adapted, "adapted"),
        (Self::Substitute, "substitute"),
        (Self::Pinned, "pinned"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl Sheet {
    pub fn chosen(&self, row: &Row) -> &[Value] {
        &self.configs[row.candidates[0] as usize]
    }

    pub fn row_at(&self, place: u16, size: &[u64]) -> Result<usize, usize> {
        self.rows
            .binary_search_by(|row| (row.place, row.size.as_slice()).cmp(&(place, size)))
    }

    /// The row that answers for `device`, and the configuration that it gives.
    pub fn resolve(&self, device: runtime::Device, from: Level, size: &[u64]) -> (&Row, &[Value]) {
        let hit = runtime::lookup(self, device, from, size);
        let row = &self.rows[hit.row];
        (row, &self.configs[row.candidates[hit.rank] as usize])
    }
}

impl runtime::Sheet for Sheet {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn first_row(&self, first: u16, last: u16) -> Option<usize> {
        let row = self.rows.partition_point(|row| row.place < first);
        (self.rows.get(row)?.place <= last).then_some(row)
    }

    fn place(&self, row: usize) -> u16 {
        self.rows[row].place
    }

    fn size(&self, row: usize) -> &[u64] {
        &self.rows[row].size
    }

    fn ranks(&self, row: usize) -> usize {
        self.rows[row].candidates.len()
    }

    fn is_same(&self, a: Spot, b: Spot) -> bool {
        self.rows[a.0].candidates[a.1] == self.rows[b.0].candidates[b.1]
    }

    fn has_bans(&self) -> bool {
        !self.banned.is_empty()
    }

    fn is_banned(&self, place: u16, (row, rank): Spot) -> bool {
        self.banned
            .contains(&(place, self.rows[row].candidates[rank]))
    }

    fn has_floor(&self) -> bool {
        self.has_floor
    }
}

impl KernelTable {
    /// Why no code can be generated for this kernel yet, if none can.
    pub fn gap(&self) -> Option<String> {
        let name = &self.kernel.name;
        if self.sheets.is_empty() {
            Some(format!("kernel `{name}` has no successful measurement"))
        } else {
            self.untuned
                .first()
                .map(|part| format!("no device has tuned part `{part}` of kernel `{name}`"))
        }
    }

    /// Adjacent sheets of one precision.
    pub fn by_precision(&self) -> impl Iterator<Item = &[Sheet]> {
        self.sheets.chunk_by(|a, b| a.precision == b.precision)
    }

    pub fn sheets_of(&self, precision: &str) -> Option<&[Sheet]> {
        self.by_precision()
            .find(|sheets| sheets[0].precision == precision)
    }
}

impl Table {
    /// Generated code answers in every precision, so it needs them all.
    pub fn require_answers(&self) -> Result<()> {
        let firsts = self
            .kernels
            .iter()
            .filter_map(|kernel| kernel.unanswered.first());
        Error::check_all(firsts.map(|(_, error)| error.clone()).collect())
    }

    /// Whether the row comes from a device's own runs.
    pub fn is_tuned(&self, row: &Row) -> bool {
        self.directory.get(row.place).level == Level::Device && row.origin != Origin::Substitute
    }

    pub fn kernel(&self, name: &str) -> Option<&KernelTable> {
        self.kernels.iter().find(|table| table.kernel.name == name)
    }
}
