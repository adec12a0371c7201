//! Gives a lookup's numbers a kernel's own types. Only this is compiled anew for each kernel, so it does little.

use super::doubt::Doubt;
use super::lookup::{Candidates, Hit, lookup};
use super::places::{Device, Level};
use super::table::{Needs, Question, Table};

/// A configuration, and where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice<P, T, M> {
    /// The parameters.
    pub params: P,
    /// How closely the row fits the device.
    pub level: Level,
    /// The precision that was measured: another than the one asked for if that one has no data.
    pub measured: M,
    /// The problem that was tuned.
    pub problem: T,
    /// False if no row has the keys asked for, so that the closest were taken.
    pub keys_match: bool,
    /// False if nothing suits the device's limits and features, and the constraints at this size. Do not run it then.
    pub fits: bool,
    pub(crate) needs: &'static Needs,
    pub(crate) async_mma: bool,
}

pub type ChoiceOf<K> = Choice<K, <K as Kernel>::Problem, <K as Kernel>::Precision>;

/// What a kernel's module adds to its `Params`.
pub trait Kernel: Copy + PartialEq + 'static {
    /// A place and its values, as people read them.
    type Row: 'static;
    type Problem;
    type Precision: Copy + AsRef<str>;

    /// A row's own configuration, and any configuration by its number.
    fn own(sheet: &Sheet<Self>, block: usize, row: usize) -> Self;
    fn listed(config: u32) -> Self;
    fn problem(size: &[u64], keys: &'static [&'static str]) -> Self::Problem;
}

/// The rows for one precision and one value of each key.
pub struct Sheet<K: Kernel> {
    pub table: Table<'static>,
    pub measured: K::Precision,
    pub keys: &'static [&'static str],
    pub rows: &'static [K::Row],
    /// With axes: which of `rows` each block is, and which line in there each row.
    pub lines: [&'static [u32]; 2],
}

/// How a precision is answered.
pub struct Route<K: Kernel> {
    pub sheets: &'static [Sheet<K>],
    pub from: Level,
    pub bytes: u8,
    pub needs: &'static [Needs],
}

/// A question, and the sheet that answers it.
pub struct Search<K: Kernel, const AXES: usize, const KEYS: usize = 0> {
    pub route: &'static Route<K>,
    pub sheet: &'static Sheet<K>,
    pub device: Device,
    pub size: [u64; AXES],
    pub other_keys: Option<[u32; KEYS]>,
}

impl<K: Kernel, const AXES: usize> Search<K, AXES> {
    #[inline]
    pub fn new(route: &'static Route<K>, device: Device, size: [u64; AXES]) -> Self {
        Self {
            route,
            sheet: &route.sheets[0],
            device,
            size,
            other_keys: None,
        }
    }
}

impl<K: Kernel, const AXES: usize, const KEYS: usize> Search<K, AXES, KEYS> {
    #[inline]
    pub fn question(&self) -> Question<'_> {
        Question {
            device: &self.device,
            from: self.route.from,
            size: &self.size,
            keys: self.other_keys.as_ref().map_or(&[], |keys| keys),
            bytes: self.route.bytes,
            needs: self.route.needs,
        }
    }

    #[inline]
    pub fn choice(&self, hit: &Hit) -> ChoiceOf<K> {
        let (sheet, table) = (self.sheet, &self.sheet.table);
        let size = if AXES == 0 {
            &[]
        } else {
            table.size(table.row_sizes[hit.row])
        };
        Choice {
            params: if hit.rank == 0 {
                K::own(sheet, hit.block, hit.row)
            } else {
                K::listed(hit.config)
            },
            level: hit.level,
            measured: sheet.measured,
            problem: K::problem(size, sheet.keys),
            keys_match: self.other_keys.is_none(),
            fits: hit.doubt < Doubt::Hardware,
            needs: &self.route.needs[table.classes[hit.config as usize] as usize],
            async_mma: self.device.hardware.async_mma,
        }
    }

    #[inline]
    pub fn best(&self) -> ChoiceOf<K> {
        self.choice(&lookup(&self.sheet.table, &self.question()))
    }

    #[inline]
    pub fn all(self) -> impl Iterator<Item = ChoiceOf<K>> + use<K, AXES, KEYS> {
        let mut candidates = Candidates::new(&self.sheet.table, &self.question());
        core::iter::from_fn(move || {
            Some(self.choice(&candidates.next(&self.sheet.table, &self.question())?))
        })
    }
}
