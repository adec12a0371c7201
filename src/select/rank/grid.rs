//! Configurations as bare numbers, and small helpers for lists of them.

/// The distinct configurations of one kernel, numbered 0..n in ascending order of their values.
pub struct Grid {
    /// The number of parameters.
    pub width: usize,
    /// `width` codes a configuration: each value's index among its parameter's sorted values.
    pub codes: Vec<u32>,
    /// Per parameter and code, the numeric value; `None` for a string or an absent value.
    pub numbers: Vec<Vec<Option<f64>>>,
}

impl Grid {
    /// The codes of one configuration; empty if there is no such configuration.
    pub(super) fn row(&self, config: u32) -> &[u32] {
        let start = (config as usize).saturating_mul(self.width);
        let end = start.saturating_add(self.width);
        self.codes.get(start..end).unwrap_or(&[])
    }

    pub(super) fn values(&self, parameter: usize) -> &[Option<f64>] {
        self.numbers.get(parameter).map_or(&[], Vec::as_slice)
    }
}

/// Orders by falling efficiency, then by rising configuration.
pub(super) fn best_first(a: &(u32, f32), b: &(u32, f32)) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

/// Cuts a list down to its `count` best entries, in no particular order.
pub(super) fn keep_best(list: &mut Vec<(u32, f32)>, count: usize) {
    if list.len() > count {
        list.select_nth_unstable_by(count, best_first);
        list.truncate(count);
    }
}

/// A fixed shuffle of the integers, for samples that must not follow the grid's order.
pub fn scramble(number: u64) -> u64 {
    let mixed = number.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 16
}

pub(super) fn fourth_power(value: f32) -> f32 {
    (value * value) * (value * value)
}
