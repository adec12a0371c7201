//! What a lookup reads: one kernel's rows for one precision and one value of each key, as numbers.

use super::places::{Device, Level, PlaceId, Step};

/// The tool borrows this from vectors, and generated code holds it in a `static`. A configuration is a number, and a
/// list is its start in `lists`. A *block* is one place's rows: one for each size. The global place always has one.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// The place of each block, sorted.
    pub places: &'a [u16],
    /// Each row's list: the rank of the candidate for untuned sizes, then the candidates, best first.
    pub rows: &'a [u32],
    /// Each row's list of trials, if there are any.
    pub trials: &'a [u32],
    /// The list of the least demanding configurations, which are tried when no row has one that is sure to run.
    pub frontier: u32,
    /// What rules a configuration out, and what only speaks against one. Both are sorted by place.
    pub vetoes: &'a [Mark],
    pub hints: &'a [Mark],
    /// With axes: each block's first row and then the end, and a bit for each axis that splits its search tree.
    pub starts: &'a [u32],
    pub varying: &'a [u8],
    /// With axes: where each row's size starts in `sizes`.
    pub row_sizes: &'a [u32],
    pub sizes: &'a [u64],
    pub matching: &'a [Match],
    pub near: Near,
    /// One after another: a length, and that many numbers. The first list is empty.
    pub lists: &'a [u32],
    /// For each configuration, its index in a question's `needs`.
    pub classes: &'a [u32],
    pub size_rules: &'a dyn SizeRules,
    /// The [`id`](super::key::id) of the backend that all the kernel's runs state, or 0.
    pub backend: u32,
}

/// Gives a row of a block, or without one the block's nearest, with its distance from a size.
pub type Near = fn(&Table<'_>, usize, Option<usize>, &[u64]) -> (usize, Distance);

/// The constraints and bans that name a size, which alone cannot be worked out in advance.
pub trait SizeRules: Sync {
    fn forbids(&self, rule: u32, config: u32, size: &[u64], bytes: u8) -> bool;
}

pub type Forbids = fn(u32, u32, &[u64], u8) -> bool;

impl SizeRules for Forbids {
    fn forbids(&self, rule: u32, config: u32, size: &[u64], bytes: u8) -> bool {
        self(rule, config, size, bytes)
    }
}

/// How one axis matches. All but `Log` and `Linear` are settled before the other axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// By ratio.
    Log,
    /// By difference.
    Linear,
    /// By ratio, on its own.
    First,
    /// A row serves the sizes up to its own.
    AtMost,
    /// A row serves the sizes from its own on.
    AtLeast,
}

/// How far a tuned size is from the one asked for.
#[derive(Clone, Copy)]
pub struct Distance {
    /// Products of factors, one for each axis: those that match first, unserved buckets, all buckets, the rest.
    pub factors: [f64; 4],
    /// Whether a wider level is worth a look, and whether it is for a device's own row too.
    pub is_far: [bool; 2],
    /// Whether the row was not tuned for this size, so that its winner may owe its lead to another.
    pub is_between: bool,
}

/// What a configuration needs of a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Needs {
    /// On most hardware, and on that with `async_mma`.
    pub local_memory: [u64; 2],
    pub work_group: u32,
    /// A bit for each of the database's features.
    pub features: u32,
}

pub const fn needs(work_group: u32, local_memory: [u64; 2], features: u32) -> Needs {
    Needs {
        local_memory,
        work_group,
        features,
    }
}

impl Needs {
    /// Whether this fits wherever `other` does.
    pub fn is_within(&self, other: &Self) -> bool {
        self.local_memory[0] <= other.local_memory[0]
            && self.local_memory[1] <= other.local_memory[1]
            && self.work_group <= other.work_group
            && self.features & !other.features == 0
    }
}

/// A place, a list of conditions, and what holds there if they are met.
///
/// A condition is two numbers: 0 for the backend or a key's index plus 1, and the id of the value that it must have.
#[derive(Clone, Copy, Debug)]
pub struct Mark(pub u16, pub u32, pub Says);

/// Lists of configurations are sorted.
#[derive(Clone, Copy, Debug)]
pub enum Says {
    Banned(u32),
    /// The number of one of the rules on sizes.
    Rule(u32),
    /// Where a size starts in `sizes`, and the list of what failed at it.
    Failed(u32, u32),
    /// The device is timed, and these configurations of wider rows worked on it.
    Ran(u32),
    /// The device has untimed winners alone.
    Winners,
    /// Other devices have run configurations with these features, and none of this group has.
    Lacks(u32),
}

pub struct Question<'a> {
    pub device: &'a Device,
    /// Rows of narrower levels do not count.
    pub from: Level,
    pub size: &'a [u64],
    /// The id of each key's value; none if they are the table's own.
    pub keys: &'a [u32],
    /// The size of one element, and what configurations need with it.
    pub bytes: u8,
    pub needs: &'a [Needs],
}

impl Question<'_> {
    /// One of the device's steps, if its rows count.
    #[inline]
    pub fn step(&self, slot: usize) -> Option<Step> {
        self.device
            .step(slot)
            .filter(|step| step.level >= self.from)
    }
}

impl<'a> Table<'a> {
    pub const EMPTY: Self = Self {
        places: &[],
        rows: &[],
        trials: &[],
        frontier: 0,
        vetoes: &[],
        hints: &[],
        starts: &[],
        varying: &[],
        row_sizes: &[],
        sizes: &[],
        matching: &[],
        near: |_, block, _, _| (block, Distance::NONE),
        lists: &[0],
        classes: &[],
        size_rules: &((|_, _, _, _| false) as Forbids),
        backend: 0,
    };

    #[inline]
    pub fn list(&self, start: u32) -> &'a [u32] {
        &self.lists[start as usize + 1..][..self.lists[start as usize] as usize]
    }

    /// The size at `start`.
    #[inline]
    pub fn size(&self, start: u32) -> &'a [u64] {
        &self.sizes[start as usize..][..self.matching.len()]
    }

    /// The first block of a place from `place` on; there may be none.
    #[inline]
    pub fn block_from(&self, place: PlaceId) -> usize {
        // No place has two blocks, so the places without one say how far before its number a place's block can be.
        let last = self.places.len() - 1;
        let end = self.places.len().min(place.0.into());
        let start = end.saturating_sub(usize::from(self.places[last]) - last);
        start + self.places[start..end].partition_point(|&other| other < place.0)
    }

    #[inline]
    pub fn needs<'q>(&self, config: u32, asked: &Question<'q>) -> &'q Needs {
        &asked.needs[self.classes[config as usize] as usize]
    }
}

impl Distance {
    pub const NONE: Self = Self {
        factors: [1.0; 4],
        is_far: [false; 2],
        is_between: false,
    };
}
