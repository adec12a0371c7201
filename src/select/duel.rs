//! Two configurations, on the devices that timed both. The diff and the keeping of rows both judge by this.

use std::collections::BTreeMap;

use super::evidence::Evidence;
use super::profile::SCORE_RANGE;
use crate::devices::{Directory, PlaceId};
use crate::model::{Kernel, Value};

/// Repeats that differ by more than this tell of a disturbed run, and excuse no larger loss.
const MOST_NOISE: f64 = 0.25;

/// What one device measured.
#[derive(Clone, Copy)]
pub struct Timing {
    pub place: PlaceId,
    /// The old configuration's, then the new one's. Infinite if it failed.
    pub times: [f64; 2],
    /// The new time over the old.
    pub ratio: f64,
    /// How much repeats differ, as a fraction.
    noise: f64,
}

impl Timing {
    pub fn both_worked(&self) -> bool {
        self.times.iter().all(|time| time.is_finite())
    }
}

/// How the new configuration does against the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duel {
    Won,
    Drawn,
    Lost,
}

/// By the geometric mean over the devices on which both worked, if there are any.
///
/// A difference counts if it is more than `percent`, and more than the noise.
pub fn duel(timings: &[Timing], percent: f64) -> Option<Duel> {
    let worked = || timings.iter().filter(|timing| timing.both_worked());
    worked().next()?;
    // Above 1 if the mean ratio is above the margin. Roots keep the product in range, and unlike logarithms are the
    // same on every system.
    let over_margin = |sign: f64| -> f64 {
        let margin = |timing: &Timing| 1.0 + sign * (timing.noise.max(percent / 100.0) + 1e-9);
        let factors = worked().map(|timing| timing.ratio / margin(timing));
        factors
            .map(|factor| factor.sqrt().sqrt().sqrt().sqrt())
            .product()
    };
    Some(match () {
        () if over_margin(-1.0) < 1.0 => Duel::Won,
        () if over_margin(1.0) > 1.0 => Duel::Lost,
        () => Duel::Drawn,
    })
}

/// The geometric mean of the new time over the old, to show. No row depends on it.
pub fn mean_ratio(timings: &[Timing]) -> Option<f64> {
    let worked = timings.iter().filter(|timing| timing.both_worked());
    let logs = Vec::from_iter(worked.map(|timing| timing.ratio.ln()));
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

/// The devices at or below `place` that timed both `configs` at `size`. The parts in which those differ are summed.
pub fn timings(
    kernel: &Kernel,
    directory: &Directory,
    evidence: &Evidence,
    (place, size): (PlaceId, &[u64]),
    configs: [&[Value]; 2],
) -> Vec<Timing> {
    let differs = |&index: &usize| configs[0][index] != configs[1][index];
    let mut parts = Vec::from_iter(&evidence.parts);
    parts.retain(|part| part.space.parameters().iter().any(differs));
    // For each device: the times, the noise, and how many parts it timed.
    let mut totals = BTreeMap::<PlaceId, ([f64; 2], f64, usize)>::new();
    for part in &parts {
        let [Some(old), Some(new)] = configs.map(|config| part.space.find(config)) else {
            return Vec::new();
        };
        for profile in part.witnesses(directory, place, size) {
            if let (Some(old), Some(new)) = (profile.reading(old), profile.reading(new)) {
                let (times, noise, timed) = totals.entry(profile.place).or_default();
                *times = [times[0] + old.time, times[1] + new.time];
                *noise = noise.max(f64::from(old.spread.max(new.spread)) - 1.0);
                *timed += 1;
            }
        }
    }
    totals.retain(|_, (times, _, timed)| {
        *timed == parts.len() && times.iter().any(|time| time.is_finite())
    });
    let timing = |(place, ([old, new], noise, _)): (PlaceId, ([f64; 2], f64, usize))| Timing {
        place,
        times: [old, new],
        ratio: if kernel.score {
            (1.0 + (new - old) / SCORE_RANGE).max(1e-4)
        } else {
            new / old
        },
        noise: noise.min(MOST_NOISE),
    };
    totals.into_iter().map(timing).collect()
}
