//! Finds the nearest of a place's tuned sizes.

use super::table::{Distance, Match, Table};

type Span = core::ops::Range<usize>;

/// A tuned size within this factor of the asked one, on every axis, keeps its level.
pub const NEAR_ENOUGH: f64 = 4.0;
/// A size this near a tuned one gets that one's winner.
pub const ALL_BUT_TUNED: f64 = 1.1;
/// Only this many axes split a search tree. Later ones still count in the distance.
pub const SPLIT_AXES: usize = 8;

/// The larger over the smaller, each plus 1 so that a size may be 0.
#[allow(clippy::cast_precision_loss)]
#[inline]
pub fn ratio(a: u64, b: u64) -> f64 {
    (a.max(b) as f64 + 1.0) / (a.min(b) as f64 + 1.0)
}

/// The first index in `0..count` for which `before` is false.
#[inline]
pub fn partition(count: usize, before: impl Fn(usize) -> bool) -> usize {
    let (mut base, mut size) = (0, count);
    while size > 1 {
        let half = size / 2;
        base += half * usize::from(before(base + half));
        size -= half;
    }
    base + usize::from(count > 0 && before(base))
}

impl Distance {
    /// `tuned` gives the size on each axis.
    #[allow(clippy::cast_precision_loss, clippy::float_cmp)]
    #[inline]
    pub fn between(tuned: impl Fn(usize) -> u64, asked: &[u64], matching: &[Match]) -> Self {
        let [mut first, mut unserved, mut buckets, mut log, mut linear] = [1.0; 5];
        let (mut has_first, mut is_far) = (false, false);
        for (axis, (&asked, &rule)) in asked.iter().zip(matching).enumerate() {
            let tuned = tuned(axis);
            has_first |= rule == Match::First;
            if tuned == asked {
                continue;
            }
            let factor = ratio(tuned, asked);
            match rule {
                Match::First => first *= factor,
                Match::Log => log *= factor,
                Match::Linear => {
                    linear *= 1.0 + tuned.abs_diff(asked) as f64 / (asked as f64 + 1.0)
                }
                Match::AtMost | Match::AtLeast => {
                    let serves = (tuned > asked) == (rule == Match::AtMost);
                    unserved *= if serves { 1.0 } else { 2.0 };
                    buckets *= factor;
                    continue;
                }
            }
            is_far |= factor > NEAR_ENOUGH;
        }
        // A program that picks a device's file by the axes that match first takes all other sizes from that file.
        let is_its_file = has_first && first == 1.0;
        Self {
            factors: [first, unserved, buckets, log * linear],
            is_far: [is_far, is_far && !is_its_file].map(|is_far| is_far || unserved > 1.0),
            is_between: first > 1.0 || log > ALL_BUT_TUNED,
        }
    }
}

/// A table's [`Near`](super::table::Near), for a kernel with axes.
pub fn near(
    table: &Table<'_>,
    block: usize,
    row: Option<usize>,
    asked: &[u64],
) -> (usize, Distance) {
    let start = table.starts[block] as usize;
    let sizes = Sizes {
        rows: &table.row_sizes[start..table.starts[block + 1] as usize],
        sizes: table.sizes,
        varying: table.varying[block],
        matching: table.matching,
    };
    let Some(row) = row else {
        let row = sizes.nearest(asked);
        return (start + row, sizes.distance(row, asked));
    };
    // Once the nearest row is of no use, no axis comes first: a similar shape is better than a far size of the same.
    let mut distance = sizes.distance(row - start, asked);
    let tuned = table.size(table.row_sizes[row]).iter().zip(asked);
    let apart = tuned.map(|(&tuned, &asked)| ratio(tuned, asked)).product();
    distance.factors = [1.0, distance.factors[1], 1.0, apart];
    distance.is_far[1] = distance.is_far[0];
    (row, distance)
}

/// The axis among `varying`, a bit for each, that splits a search tree after `axis` did.
#[inline]
pub fn split_axis(varying: u8, axis: usize) -> usize {
    let later = u32::from(varying) >> (axis + 1) << (axis + 1);
    let next = if later == 0 { varying.into() } else { later };
    next.trailing_zeros() as usize % SPLIT_AXES
}

/// One place's sizes, sorted by the axes that match first. Those that agree on these form a k-d tree: the middle one
/// splits the others by one axis, and each half is split by the next axis in turn.
pub struct Sizes<'a> {
    /// Where each row's size starts in `sizes`.
    pub rows: &'a [u32],
    pub sizes: &'a [u64],
    /// A bit for each axis that splits.
    pub varying: u8,
    pub matching: &'a [Match],
}

impl Sizes<'_> {
    #[inline]
    fn size(&self, row: usize, axis: usize) -> u64 {
        self.sizes[self.rows[row] as usize + axis]
    }

    #[inline]
    pub fn distance(&self, row: usize, asked: &[u64]) -> Distance {
        Distance::between(|axis| self.size(row, axis), asked, self.matching)
    }

    /// The smaller of two that are equally near.
    pub fn nearest(&self, asked: &[u64]) -> usize {
        if self.varying.is_power_of_two() && asked.len() <= SPLIT_AXES {
            return self.nearest_along(self.varying.trailing_zeros() as usize, asked);
        }
        let size = |row: usize| (0..asked.len()).map(move |axis| self.size(row, axis));
        let mut best: Option<([f64; 4], usize)> = None;
        self.search(asked, &mut |row, factors| {
            let wins = |(least, other): ([f64; 4], usize)| match factors.partial_cmp(&least) {
                Some(core::cmp::Ordering::Equal) => size(row).lt(size(other)),
                order => order == Some(core::cmp::Ordering::Less),
            };
            if best.is_none_or(wins) {
                best = Some((factors, row));
            }
            best.map_or(factors, |best| best.0)
        });
        best.map_or(0, |best| best.1)
    }

    /// A tree that only `axis` splits is a sorted list, so the nearest is just below or just above.
    fn nearest_along(&self, axis: usize, asked: &[u64]) -> usize {
        let rows = self.settle(asked);
        let above = self.first_from(rows.start..rows.end - 1, axis, asked[axis]);
        let (asked, matching) = (&[asked[axis]], &[self.matching[axis]]);
        let factors = |row| Distance::between(|_| self.size(row, axis), asked, matching).factors;
        above - usize::from(above > rows.start && factors(above - 1) <= factors(above))
    }

    /// Shows rows to `visit`, which says how far away a row may be and still matter.
    pub fn search(&self, asked: &[u64], visit: &mut impl FnMut(usize, [f64; 4]) -> [f64; 4]) {
        let rows = self.settle(asked);
        // The point nearest to `asked` that any of the rows may have.
        let corner = core::array::from_fn(|axis| match asked.get(axis) {
            Some(_) if self.varying >> axis & 1 == 0 => self.size(rows.start, axis),
            size => size.copied().unwrap_or(0),
        });
        self.descend(rows, SPLIT_AXES - 1, corner, asked, visit);
    }

    /// The rows that are nearest on the axes that match first.
    fn settle(&self, asked: &[u64]) -> Span {
        let mut rows = 0..self.rows.len();
        for axis in (0..asked.len()).filter(|&axis| self.matching[axis] == Match::First) {
            rows = self.narrow(rows, axis, asked[axis]);
        }
        rows
    }

    /// Where the sizes from `least` on start among `rows`, which are sorted on `axis`.
    #[inline]
    fn first_from(&self, rows: Span, axis: usize, least: u64) -> usize {
        rows.start + partition(rows.len(), |at| self.size(rows.start + at, axis) < least)
    }

    /// Those of `rows`, which are sorted on `axis`, that are nearest on it.
    fn narrow(&self, rows: Span, axis: usize, asked: u64) -> Span {
        let size = |row: usize| self.size(row, axis);
        let first_from = |rows: Span, least: u64| self.first_from(rows, axis, least);
        if size(rows.start) == size(rows.end - 1) {
            return rows;
        }
        let at = first_from(rows.clone(), asked);
        let below = || size(at) != asked && ratio(size(at - 1), asked) <= ratio(size(at), asked);
        if at == rows.end || at > rows.start && below() {
            first_from(rows.start..at, size(at - 1))..at
        } else {
            let above = size(at).checked_add(1);
            at..above.map_or(rows.end, |above| first_from(at..rows.end, above))
        }
    }

    /// `rows` are not empty. Gives what `visit` last did.
    fn descend(
        &self,
        rows: Span,
        split_last: usize,
        mut corner: [u64; SPLIT_AXES],
        asked: &[u64],
        visit: &mut impl FnMut(usize, [f64; 4]) -> [f64; 4],
    ) -> [f64; 4] {
        let (middle, axis) = (
            rows.start + rows.len() / 2,
            split_axis(self.varying, split_last),
        );
        let split = self.size(middle, axis);
        let (mut near, mut far) = (rows.start..middle, middle + 1..rows.end);
        if asked[axis] > split {
            (near, far) = (far, near);
        }
        let mut limit = [f64::INFINITY; 4];
        if !near.is_empty() {
            limit = self.descend(near, axis, corner, asked, visit);
        }
        // Without an axis that splits, the halves are in no order.
        if self.varying != 0 {
            corner[axis] = split;
        }
        let least = |axis: usize| *corner.get(axis).unwrap_or(&asked[axis]);
        if Distance::between(least, asked, self.matching).factors <= limit {
            limit = visit(middle, self.distance(middle, asked).factors);
            if !far.is_empty() {
                limit = self.descend(far, axis, corner, asked, visit);
            }
        }
        limit
    }
}
