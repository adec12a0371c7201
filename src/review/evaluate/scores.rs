//! Sums up how rows did on measurements that had no part in choosing them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::devices::{Directory, PlaceId};
use crate::registry::POLICIES;
use crate::review::mean::rounded_mean;
use crate::select::{Context, Profile};

/// The level name of the row that a lookup would really give: the narrowest that is left.
pub const RESOLVED: &str = "resolved";
const LEVELS: [&str; 4] = [RESOLVED, "architecture", "vendor", "global"];

/// How one level's rows did under one policy. A *case* is one row tried on one device.
///
/// The figures are efficiencies: the device's best time over the row's, and 0 for a failure.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// None for all kernels together, each with the same weight.
    pub kernel: Option<String>,
    /// A level's name, or `resolved` for the row that a lookup would give.
    pub level: &'static str,
    /// The policy's name.
    pub policy: &'static str,
    /// The mean over the cases that the device measured.
    pub mean: Option<f64>,
    /// The same, with an unmeasured case as 0.
    pub mean_strict: f64,
    /// The best of the first three candidates, with unmeasured ones as 0.
    pub best_of_three: f64,
    /// The lowest mean of any device.
    pub worst: Option<f64>,
    /// That device.
    pub worst_device: Option<String>,
    /// The share of cases that the device measured.
    pub coverage: f64,
    /// How many cases there were.
    pub cases: usize,
    /// How many of them failed on the device.
    pub failed: usize,
    /// How many of them it never measured.
    pub unmeasured: usize,
    /// Each device's share.
    pub devices: Vec<DeviceScore>,
}

/// One device's share of a [`Score`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceScore {
    /// Its name.
    pub device: String,
    /// The mean over the cases that it measured.
    pub mean: Option<f64>,
    /// How many cases it had.
    pub cases: usize,
    /// How many of them it never measured.
    pub unmeasured: usize,
}

/// One row, tried on one device.
#[derive(Clone, Copy)]
pub struct Case {
    pub level: &'static str,
    pub policy: &'static str,
    pub card: PlaceId,
    pub efficiency: Option<f64>,
    pub best_of_three: f64,
}

impl Case {
    /// `leaders` are the numbers of the first candidates, where any run has them. Without one there is no case.
    pub fn new(
        context: &Context<'_>,
        profile: &Profile,
        level: &'static str,
        leaders: &[Option<u32>],
    ) -> Option<Self> {
        let efficiency = |number: &Option<u32>| profile.efficiency((*number)?);
        Some(Self {
            level,
            policy: context.policy.name(),
            card: context.directory.card_of(profile.place),
            efficiency: efficiency(leaders.first()?),
            best_of_three: leaders.iter().filter_map(efficiency).fold(0.0, f64::max),
        })
    }
}

/// `kernels` holds each kernel's cases.
pub fn tally(directory: &Directory, name: Option<&String>, kernels: &[&Vec<Case>]) -> Vec<Score> {
    let score = |(level, policy): (&'static str, &'static str)| {
        let chosen = |cases: &&Vec<Case>| {
            cases
                .iter()
                .filter(|case| case.level == level && case.policy == policy)
                .copied()
                .collect()
        };
        let kernels: Vec<Vec<Case>> = kernels.iter().map(chosen).collect();
        let over_kernels = |value: fn(&Case) -> Option<f64>| {
            rounded_mean(
                kernels
                    .iter()
                    .filter_map(|cases| rounded_mean(cases.iter().filter_map(value))),
            )
        };
        let all = || kernels.iter().flatten();
        let mut by_card: BTreeMap<PlaceId, Vec<Option<f64>>> = BTreeMap::new();
        all().for_each(|case| by_card.entry(case.card).or_default().push(case.efficiency));
        let device = |(card, cases): (PlaceId, Vec<Option<f64>>)| DeviceScore {
            device: directory.title(card),
            mean: rounded_mean(cases.iter().flatten().copied()),
            cases: cases.len(),
            unmeasured: cases.iter().filter(|case| case.is_none()).count(),
        };
        let devices: Vec<DeviceScore> = by_card.into_iter().map(device).collect();
        let worst = devices
            .iter()
            .filter_map(|score| Some((score.mean?, &score.device)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        Some(Score {
            kernel: name.cloned(),
            level,
            policy,
            mean: over_kernels(|case| case.efficiency),
            mean_strict: over_kernels(|case| case.efficiency.or(Some(0.0)))?,
            best_of_three: over_kernels(|case| Some(case.best_of_three))?,
            worst: worst.map(|worst| worst.0),
            worst_device: worst.map(|worst| worst.1.clone()),
            coverage: rounded_mean(
                all().map(|case| f64::from(u8::from(case.efficiency.is_some()))),
            )?,
            cases: all().count(),
            failed: all().filter(|case| case.efficiency == Some(0.0)).count(),
            unmeasured: all().filter(|case| case.efficiency.is_none()).count(),
            devices,
        })
    };
    LEVELS
        .into_iter()
        .flat_map(|level| POLICIES.map(|policy| (level, policy.name())))
        .filter_map(score)
        .collect()
}
