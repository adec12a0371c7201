//! Tries lists of trials on devices that were left out of choosing them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::by_device::Round;
use crate::devices::Level;
use crate::review::mean::{rounded, rounded_mean};
use crate::select::{Profile, Proposer, Subject};

/// What a device reaches by keeping the fastest of its first trials. The figures are efficiencies, and a trial that
/// failed on the device, or that it never measured, counts as 0.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TrialScore {
    /// None for all kernels together, each with the same weight.
    pub kernel: Option<String>,
    /// How many trials it timed.
    pub trials: usize,
    /// The mean over the cases.
    pub mean: f64,
    /// The lowest of any case.
    pub worst: f64,
    /// The mean to expect of as many random picks from what the device measured.
    pub random: f64,
    /// How many cases there were.
    pub cases: usize,
}

/// For each number of trials from 1, what one device reaches with the list and at random.
pub type Curve = Vec<[f64; 2]>;

pub fn curves(round: &Round<'_>, count: usize) -> Vec<Curve> {
    let chooser = round.vote.chooser;
    let (directory, space) = (chooser.context.directory, &chooser.evidence.space);
    let proposer = Proposer::new(chooser.context, space, round.vote.voters.profiles.clone());
    let mut curves = Vec::new();
    for (size, profiles) in &round.sizes {
        let election = round.vote.at(size);
        let (mut firsts, mut lists) = (BTreeMap::new(), FxHashMap::default());
        for profile in profiles {
            let mut groups = directory.groups_of(profile.place);
            let first = |group| {
                *firsts
                    .entry(group)
                    .or_insert_with(|| election.fallback(group).0.numbers(space).next())
            };
            let Some(first) = groups.find_map(first) else {
                continue;
            };
            let subject = Subject {
                device: directory.identify(&directory.get(profile.place).query()),
                size: &profile.size,
                measured: &[],
                first,
            };
            let site = chooser.vetoes.site([profile.place]);
            // The device has no say, so it gets what the others of its groups get.
            let groups = Vec::from_iter(
                subject
                    .device
                    .steps()
                    .filter(|step| step.level > Level::Device),
            );
            let rest = lists
                .entry((&profile.size, groups, first, site.conditions()))
                .or_insert_with(|| {
                    proposer.trials(
                        &subject,
                        &|config| chooser.allows(config, &site),
                        count.saturating_sub(1),
                    )
                });
            let mut trials = [first].into_iter().chain(rest.iter().copied().map(Some));
            let mut best = 0.0f64;
            let step = |random: f64| {
                let efficiency = trials
                    .next()
                    .flatten()
                    .and_then(|config| profile.efficiency(config));
                best = best.max(efficiency.unwrap_or(0.0));
                [best, random]
            };
            curves.push(at_random(profile, count).map(step).collect());
        }
    }
    curves
}

/// The expected best of 1 to `count` configurations, picked without repeats.
fn at_random(profile: &Profile, count: usize) -> impl Iterator<Item = f64> {
    let mut all = Vec::from_iter(profile.voter.measured.iter().map(|m| f64::from(m.1)));
    all.sort_by(|a, b| b.total_cmp(a));
    (1..=count).map(move |picks| {
        let (mut expected, mut none_better) = (0.0, 1.0);
        for (better, efficiency) in all.iter().enumerate() {
            let picked = (picks as f64 / (all.len() - better) as f64).min(1.0);
            expected += none_better * picked * efficiency;
            none_better *= 1.0 - picked;
        }
        expected
    })
}

/// `kernels` holds each kernel's curves.
pub fn tally_curves(name: Option<&String>, kernels: &[&Vec<Curve>]) -> Vec<TrialScore> {
    let all = || kernels.iter().copied().flatten();
    let score = |at: usize| {
        let over_kernels = |which: usize| {
            let means = kernels
                .iter()
                .map(|curves| rounded_mean(curves.iter().map(|curve| curve[at][which])));
            rounded_mean(means.flatten())
        };
        Some(TrialScore {
            kernel: name.cloned(),
            trials: at + 1,
            mean: over_kernels(0)?,
            worst: rounded(all().map(|curve| curve[at][0]).reduce(f64::min)?),
            random: over_kernels(1)?,
            cases: all().count(),
        })
    };
    (0..all().next().map_or(0, Vec::len))
        .filter_map(score)
        .collect()
}
