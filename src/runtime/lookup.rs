//! Finds the row for a device and a problem.

use super::*;

/// A tuned size within this factor of the asked one, on every axis, keeps its level.
pub const NEAR_ENOUGH: u64 = 4;

/// One kernel's rows for one precision and one set of keys, sorted by place, then size.
/// The last row is a global one.
pub trait Sheet {
    fn rows(&self) -> usize;
    /// The first row of the places `first..=last`.
    fn first_row(&self, first: u16, last: u16) -> Option<usize>;
    fn place(&self, row: usize) -> u16;
    fn size(&self, row: usize) -> &[u64];
    /// How many configurations the row has: its own, and its runners-up.
    fn ranks(&self, row: usize) -> usize;
    fn is_same(&self, a: Spot, b: Spot) -> bool;
    fn has_bans(&self) -> bool;
    fn is_banned(&self, place: u16, spot: Spot) -> bool;
    /// Whether each global row ends in a configuration that fits wherever any other does.
    fn has_floor(&self) -> bool;
}

/// A row, and the rank of one of its configurations.
pub type Spot = (usize, usize);

/// One configuration of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub row: usize,
    pub rank: usize,
    pub level: Level,
}

/// How many places a lookup tries.
pub const STEPS: usize = 6;

/// The first and last place of each step, narrowest first.
#[inline]
pub fn steps(device: Device) -> [(u16, u16, Level); STEPS] {
    let only = |place: u16, level: Level| (place, place, level);
    [
        only(device.backend, Level::Device),
        (device.card, device.last_backend, Level::Device),
        only(device.architecture, Level::Architecture),
        only(device.namesake, Level::Device),
        only(device.vendor, Level::Vendor),
        only(device.global, Level::Global),
    ]
}

/// The row of the places `first..=last` whose size is nearest.
#[inline(never)]
pub fn row_among(
    sheet: &(impl Sheet + ?Sized),
    first: u16,
    last: u16,
    size: &[u64],
) -> Option<usize> {
    if first == NOWHERE {
        return None;
    }
    let mut best = sheet.first_row(first, last)?;
    for row in (best + 1..sheet.rows()).take_while(|&row| sheet.place(row) <= last) {
        if is_nearer(sheet.size(row), sheet.size(best), size) {
            best = row;
        }
    }
    Some(best)
}

/// The step that answers, and its row. Levels narrower than `from` are passed over.
pub fn find(
    sheet: &(impl Sheet + ?Sized),
    device: Device,
    from: Level,
    size: &[u64],
) -> (usize, Hit) {
    let mut best: Option<(usize, Hit)> = None;
    for (step, &(first, last, level)) in steps(device).iter().enumerate() {
        let found = row_among(sheet, first, last, size).filter(|_| level >= from);
        let Some(row) = found else { continue };
        let nearer = |(_, hit): (usize, Hit)| is_nearer(sheet.size(row), sheet.size(hit.row), size);
        if best.is_none_or(nearer) {
            best = Some((
                step,
                Hit {
                    row,
                    rank: 0,
                    level,
                },
            ));
            if is_within(sheet.size(row), size, NEAR_ENOUGH) {
                break;
            }
        }
    }
    let (row, level) = (sheet.rows().saturating_sub(1), Level::Global);
    best.unwrap_or((
        STEPS - 1,
        Hit {
            row,
            rank: 0,
            level,
        },
    ))
}

/// Always the first of [`candidates`]. Without sizes or bans, that is the first row on the way.
#[inline]
pub fn lookup(sheet: &(impl Sheet + ?Sized), device: Device, from: Level, size: &[u64]) -> Hit {
    if !size.is_empty() || sheet.has_bans() {
        return first_candidate(sheet, device, from, size);
    }
    for &(first, last, level) in &steps(device)[..STEPS - 1] {
        if first == NOWHERE || level < from {
            continue;
        }
        if let Some(row) = sheet.first_row(first, last) {
            return Hit {
                row,
                rank: 0,
                level,
            };
        }
    }
    Hit {
        row: sheet.rows().saturating_sub(1),
        rank: 0,
        level: Level::Global,
    }
}

#[inline(never)]
fn first_candidate(
    sheet: &(impl Sheet + ?Sized),
    device: Device,
    from: Level,
    size: &[u64],
) -> Hit {
    let first = candidates(sheet, device, from, size).next();
    first.unwrap_or_else(|| find(sheet, device, from, size).1)
}

/// The ratio of two sizes on a log(1 + x) scale, as larger and smaller. Integers keep ties exact.
fn ratio(a: u64, b: u64) -> (u128, u128) {
    let scale = |size: u64| u128::from(size.saturating_add(1));
    (scale(a.max(b)), scale(a.min(b)))
}

/// Whether `a` is nearer to `target` than `b` is, axis by axis.
#[inline(never)]
pub fn is_nearer(a: &[u64], b: &[u64], target: &[u64]) -> bool {
    for ((&a, &b), &target) in a.iter().zip(b).zip(target) {
        let (a, b) = (ratio(a, target), ratio(b, target));
        if a.0 * b.1 != b.0 * a.1 {
            return a.0 * b.1 < b.0 * a.1;
        }
    }
    false
}

pub fn is_within(size: &[u64], target: &[u64], factor: u64) -> bool {
    let mut ratios = size.iter().zip(target).map(|(&a, &b)| ratio(a, b));
    ratios.all(|(larger, smaller)| larger <= smaller * u128::from(factor))
}

/// Among `count` sets of keys, the first that differs least, and whether it matches.
pub fn closest_keys(count: usize, differences: impl Fn(usize) -> usize) -> (usize, bool) {
    let best = (0..count).map(|index| (differences(index), index)).min();
    best.map_or((0, false), |(differences, index)| (index, differences == 0))
}
