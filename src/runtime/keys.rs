//! Finds the sheet for a problem's keys.

use super::choice::{Kernel, Search};
use super::key::id;

/// The index of the first of `sheets` with the fewest keys that differ from `asked`, and whether none does. They are
/// sorted by their keys.
pub fn closest_keys<S, K: AsRef<str>>(
    sheets: &[S],
    keys: impl Fn(&S) -> &[K],
    asked: &[K],
) -> (usize, bool) {
    // Keys are often empty, and `memcmp` can take longer over those than a whole lookup.
    let compare = |(a, b): (&K, &K)| a.as_ref().bytes().cmp(b.as_ref().bytes());
    let differing = |sheet| {
        keys(sheet)
            .iter()
            .zip(asked)
            .map(compare)
            .filter(|order| order.is_ne())
    };
    let exact = sheets.binary_search_by(|sheet| {
        differing(sheet)
            .next()
            .unwrap_or(core::cmp::Ordering::Equal)
    });
    let differences = || sheets.iter().map(|sheet| differing(sheet).count());
    // Without an exact match, nothing is closer than one difference, so the search can stop there.
    let found = exact
        .ok()
        .or_else(|| differences().position(|count| count == 1));
    let closest = || differences().zip(0..).min().map_or(0, |closest| closest.1);
    (found.unwrap_or_else(closest), exact.is_ok())
}

impl<K: Kernel, const AXES: usize> Search<K, AXES> {
    #[inline]
    pub fn keys<const KEYS: usize>(self, keys: [&str; KEYS]) -> Search<K, AXES, KEYS> {
        let (index, is_exact) = closest_keys(self.route.sheets, |sheet| sheet.keys, &keys);
        Search {
            route: self.route,
            sheet: &self.route.sheets[index],
            device: self.device,
            size: self.size,
            other_keys: (!is_exact).then(|| keys.map(|key| id(key.as_bytes()))),
        }
    }
}

pub const fn bool_key(flag: bool) -> &'static str {
    ["false", "true"][flag as usize]
}
