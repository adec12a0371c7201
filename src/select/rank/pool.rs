//! Picks the candidates worth a close look.

use super::grid::{keep_best, scramble};
use super::voter::{Voter, clean, winner_efficiency};
use rustc_hash::FxHashMap;

/// The most candidates that a group has.
pub(super) const POOL: usize = 128;
/// The most configurations that one device nominates.
const NOMINEES: usize = 256;

/// The nominees with the most summed efficiency, in ascending order.
pub(super) fn gather(voters: &[(&Voter, f64)], allowed: &dyn Fn(u32) -> bool) -> Vec<u32> {
    let mut totals: FxHashMap<u32, f64> = FxHashMap::default();
    let mut best = Vec::new();
    for (voter, vote) in voters {
        let timed = voter.measured.iter().map(|m| (m.0, clean(m.1)));
        let untimed = voter
            .winners
            .iter()
            .enumerate()
            .map(|(place, &w)| (w, winner_efficiency(place)));
        best.clear();
        best.extend(timed.chain(untimed).filter(|m| m.1 > 0.0 && allowed(m.0)));
        keep_best(&mut best, NOMINEES);

        for &(config, efficiency) in &best {
            *totals.entry(config).or_default() += vote * f64::from(efficiency);
        }
    }
    let mut pool: Vec<(u32, f64)> = totals.into_iter().collect();
    if pool.len() > POOL {
        // Many lone winners tie; cutting by number would keep only one corner of the space.
        // The order is total, so the map's own order leaves no trace.
        let shuffled = |config: u32| (scramble(config.into()), config);
        pool.select_nth_unstable_by(POOL, |a, b| {
            b.1.total_cmp(&a.1)
                .then_with(|| shuffled(a.0).cmp(&shuffled(b.0)))
        });
        pool.truncate(POOL);
    }
    let mut pool: Vec<u32> = pool.into_iter().map(|entry| entry.0).collect();
    pool.sort_unstable();
    pool
}
