//! Scores fallbacks on devices that were left out of choosing them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::Result;
use crate::model::{Database, Kernel, Part, Policy};
use crate::parallel;
use crate::runtime::{self, Level, NOWHERE};
use crate::select::{
    Census, Chooser, Context, Election, Evidence, LEADERS, PartEvidence, Profile, voters_at,
};
use crate::table::Directory;
use crate::text::StableHash;

/// The level name of the row that a lookup would really give: the narrowest that is left.
pub const RESOLVED: &str = "resolved";
const LEVELS: [&str; 4] = [RESOLVED, "architecture", "vendor", "global"];
const POLICIES: [Policy; 2] = [Policy::Portable, Policy::Clblast];

pub struct Protocol {
    /// Device, architecture or vendor.
    pub leave_out: Level,
    /// The probability with which the other devices keep each measurement.
    pub sample: f64,
    pub seeds: std::ops::Range<u64>,
    /// Cards that help to choose, and are never scored.
    pub train_only: Vec<u16>,
}

/// How one level's rows did under one policy.
#[derive(Serialize)]
pub struct Score {
    /// Null for all kernels together, each with the same weight.
    pub kernel: Option<String>,
    pub level: &'static str,
    pub policy: &'static str,
    /// Over the cases that the device measured. A failure is 0.
    pub mean: Option<f64>,
    /// The same, with an unmeasured case as 0.
    pub mean_strict: f64,
    /// The best of the first three candidates, with unmeasured ones as 0.
    pub best_of_three: f64,
    pub worst: Option<f64>,
    pub worst_device: Option<String>,
    /// The share of cases that the device measured.
    pub coverage: f64,
    pub cases: usize,
    pub failed: usize,
    pub unmeasured: usize,
    pub devices: Vec<DeviceScore>,
}

#[derive(Serialize)]
pub struct DeviceScore {
    pub device: String,
    pub mean: Option<f64>,
    pub cases: usize,
    pub unmeasured: usize,
}

/// One row, tried on one device.
#[derive(Clone, Copy)]
struct Case {
    level: &'static str,
    policy: Policy,
    card: u16,
    efficiency: Option<f64>,
    best_of_three: f64,
}

pub fn evaluate(
    database: &Database,
    census: &Census,
    kernels: &[&Kernel],
    protocol: &Protocol,
) -> Result<Vec<Score>> {
    let cases = parallel::try_map(kernels, |kernel| {
        let contexts = POLICIES.map(|policy| Context::new(database, census, kernel, policy));
        let mut cases = Vec::new();
        for evidence in Evidence::gather(&contexts[0], true) {
            for (part, found) in kernel.parts.iter().zip(&evidence.parts) {
                cases.extend(trials(&contexts, &evidence, part, found, protocol)?);
            }
        }
        Ok(cases)
    })?;
    let mut scores = Vec::new();
    for (kernel, cases) in kernels.iter().zip(&cases) {
        scores.extend(tally(&census.directory, Some(&kernel.name), &[cases]));
    }
    scores.extend(tally(
        &census.directory,
        None,
        &cases.iter().collect::<Vec<_>>(),
    ));
    Ok(scores)
}

fn trials(
    contexts: &[Context<'_>; 2],
    evidence: &Evidence,
    part: &Part,
    found: &PartEvidence,
    protocol: &Protocol,
) -> Result<Vec<Case>> {
    let (kernel, directory) = (contexts[0].kernel, contexts[0].directory);
    let chooser = |context| Chooser::new(context, part, found, &evidence.precision, &evidence.keys);
    let choosers = [chooser(&contexts[0])?, chooser(&contexts[1])?];
    // What is left out together. A device that states no architecture or vendor is on its own.
    let unit = |profile: &Profile| {
        let card = directory.card_of(profile.place);
        match runtime::enclosing(directory, card, protocol.leave_out) {
            group if group != NOWHERE && directory.is_group(group) => group,
            _ => card,
        }
    };
    let is_scored = |profile: &&Profile| {
        profile.readings.iter().any(|reading| !reading.failed())
            && !protocol
                .train_only
                .contains(&directory.card_of(profile.place))
    };
    let units: BTreeSet<u16> = found.profiles.iter().filter(is_scored).map(unit).collect();
    let units: Vec<u16> = units.into_iter().collect();
    let seeds: Vec<u64> = protocol
        .seeds
        .clone()
        .take(if protocol.sample < 1.0 { usize::MAX } else { 1 })
        .collect();

    let cases = parallel::map(&seeds, |&seed| {
        let thin = |profile: &Profile| {
            let mut hash = StableHash::new();
            hash.number(seed)
                .text(&kernel.name)
                .text(&directory.get(profile.place).title());
            profile.size.iter().for_each(|&size| _ = hash.number(size));
            let draw = |config: u32| {
                (StableHash::new()
                    .number(hash.finish())
                    .number(config.into())
                    .finish()
                    >> 11) as f64
                    / (1u64 << 53) as f64
            };
            profile.thinned(kernel.score, |config| draw(config) < protocol.sample)
        };
        let thinned: Vec<Profile> = found
            .profiles
            .iter()
            .map(thin)
            .filter(|profile| profile.usable().next().is_some())
            .collect();
        parallel::map(&units, |&left_out| {
            let mut cases = Vec::new();
            let tuned_sizes = || {
                thinned
                    .iter()
                    .filter(|profile| unit(profile) != left_out)
                    .map(|profile| &profile.size[..])
            };
            let mut by_size: BTreeMap<&[u64], Vec<&Profile>> = BTreeMap::new();
            for profile in found
                .profiles
                .iter()
                .filter(is_scored)
                .filter(|profile| unit(profile) == left_out)
            {
                let nearest = tuned_sizes().reduce(|best, next| {
                    if runtime::is_nearer(next, best, &profile.size) {
                        next
                    } else {
                        best
                    }
                });
                nearest
                    .into_iter()
                    .for_each(|size| by_size.entry(size).or_default().push(profile));
            }
            for (size, profiles) in by_size {
                let mut voters = voters_at(&thinned, size);
                voters.retain(|voter| unit(voter) != left_out);
                for chooser in &choosers {
                    let election = Election::new(chooser, voters.clone());
                    cases.extend(
                        profiles
                            .iter()
                            .flat_map(|profile| try_on(chooser, &election, profile)),
                    );
                }
            }
            cases
        })
    });
    Ok(cases.into_iter().flatten().flatten().collect())
}

/// The row of each level above a device, scored by the device's own measurements.
fn try_on(chooser: &Chooser<'_>, election: &Election<'_>, profile: &Profile) -> Vec<Case> {
    let directory = chooser.context.directory;
    let mut cases = Vec::new();
    for group in directory
        .lineage(profile.place)
        .filter(|&place| directory.is_group(place))
    {
        let Some(listed) = election.list(group, &[]) else {
            continue;
        };
        let efficiency = |config: &Vec<_>| {
            chooser
                .evidence
                .space
                .find(config)
                .and_then(|number| profile.efficiency(number))
        };
        let case = Case {
            level: directory.get(group).level.as_str(),
            policy: chooser.context.policy,
            card: directory.card_of(profile.place),
            efficiency: efficiency(&listed.configs[0]),
            best_of_three: listed
                .configs
                .iter()
                .take(LEADERS)
                .filter_map(efficiency)
                .fold(0.0, f64::max),
        };
        cases.extend(cases.is_empty().then_some(Case {
            level: RESOLVED,
            ..case
        }));
        cases.push(case);
    }
    cases
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| (sum / f64::from(count) * 1e4).round() / 1e4)
}

/// `kernels` holds each kernel's cases.
fn tally(directory: &Directory, name: Option<&String>, kernels: &[&Vec<Case>]) -> Vec<Score> {
    let score = |(level, policy): (&'static str, Policy)| {
        let chosen = |cases: &&Vec<Case>| {
            cases
                .iter()
                .filter(|case| case.level == level && case.policy == policy)
                .copied()
                .collect()
        };
        let kernels: Vec<Vec<Case>> = kernels.iter().map(chosen).collect();
        let over_kernels = |value: fn(&Case) -> Option<f64>| {
            mean(
                kernels
                    .iter()
                    .filter_map(|cases| mean(cases.iter().filter_map(value))),
            )
        };
        let all = || kernels.iter().flatten();
        let mut by_card: BTreeMap<u16, Vec<Option<f64>>> = BTreeMap::new();
        all().for_each(|case| by_card.entry(case.card).or_default().push(case.efficiency));
        let device = |(card, cases): (u16, Vec<Option<f64>>)| DeviceScore {
            device: directory.get(card).title(),
            mean: mean(cases.iter().flatten().copied()),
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
            policy: policy.name(),
            mean: over_kernels(|case| case.efficiency),
            mean_strict: over_kernels(|case| case.efficiency.or(Some(0.0)))?,
            best_of_three: over_kernels(|case| Some(case.best_of_three))?,
            worst: worst.map(|worst| worst.0),
            worst_device: worst.map(|worst| worst.1.clone()),
            coverage: mean(all().map(|case| f64::from(u8::from(case.efficiency.is_some()))))?,
            cases: all().count(),
            failed: all().filter(|case| case.efficiency == Some(0.0)).count(),
            unmeasured: all().filter(|case| case.efficiency.is_none()).count(),
            devices,
        })
    };
    LEVELS
        .into_iter()
        .flat_map(|level| POLICIES.map(|policy| (level, policy)))
        .filter_map(score)
        .collect()
}
