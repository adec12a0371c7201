//! Tries fallbacks on devices that were left out of choosing them.

use std::collections::{BTreeMap, BTreeSet};

use super::scores::{Case, RESOLVED};
use crate::devices::{Directory, Level, PlaceId};
use crate::error::Result;
use crate::hash::StableHash;
use crate::model::{Contents, Kernel};
use crate::parallel;
use crate::select::{
    Chooser, Context, Evidence, LEADERS, Policy, Portable, Profile, SizeIndex, Vetoes, Vote,
};

/// Beyond this many, several are left out together, so that the time grows no faster than the devices.
const MOST_ROUNDS: usize = 12;

pub struct LeaveOut<'a> {
    pub level: Level,
    pub policies: &'a [&'static dyn Policy],
    /// The probability with which the other devices keep a measurement, for each of the seeds.
    pub sample: f64,
    pub seeds: &'a [u64],
    pub train_only: &'a [PlaceId],
}

/// One part's evidence, with some devices left out.
pub struct Round<'a> {
    /// The vote among the others.
    pub vote: Vote<'a>,
    /// Each size of the others, with those left out who get its rows.
    pub sizes: BTreeMap<&'a [u64], Vec<&'a Profile>>,
}

/// The row of each level above each device that was left out.
pub fn row_cases(round: &Round<'_>) -> Vec<Case> {
    let mut cases = Vec::new();
    for (size, profiles) in &round.sizes {
        cases.extend(try_on(&round.vote, size, profiles));
    }
    cases
}

pub type Scorer<'a, T> = &'a (dyn Fn(&Round<'_>) -> Vec<T> + Sync);

/// What `score` makes of every round.
pub fn device_cases<T: Send>(
    contents: &Contents,
    directory: &Directory,
    kernel: &Kernel,
    leave_out: &LeaveOut<'_>,
    score: Scorer<'_, T>,
) -> Result<Vec<T>> {
    // Every policy is scored on the same profiles, and this one tells a short run from a whole one.
    let scored = Evidence::gather(&Context::new(contents, directory, kernel, &Portable));
    let mut cases = Vec::new();
    for &policy in leave_out.policies {
        let context = Context::new(contents, directory, kernel, policy);
        let own = (policy.name() != Portable.name()).then(|| Evidence::gather(&context));
        for (own, scored) in own.as_ref().unwrap_or(&scored).iter().zip(&scored) {
            let vetoes = Vetoes::new(&context, &own.precision, &own.keys);
            for index in 0..kernel.parts.len() {
                let chooser = Chooser::new(&vetoes, own, index)?;
                cases.extend(rounds(
                    &chooser,
                    &scored.parts[index].profiles,
                    leave_out,
                    score,
                ));
            }
        }
    }
    Ok(cases)
}

/// `profiles` are the ones to score on.
fn rounds<T: Send>(
    chooser: &Chooser<'_>,
    profiles: &[Profile],
    leave_out: &LeaveOut<'_>,
    score: Scorer<'_, T>,
) -> Vec<T> {
    let context = chooser.context;
    let directory = context.directory;
    // What is left out together. A device that states no architecture or vendor is on its own.
    let unit = |profile: &Profile| {
        let card = directory.card_of(profile.place);
        let group = directory.enclosing(card, leave_out.level);
        group
            .filter(|&group| directory.is_group(group))
            .unwrap_or(card)
    };
    let is_scored = |profile: &&Profile| {
        profile.knows_best()
            && !leave_out
                .train_only
                .contains(&directory.card_of(profile.place))
    };
    let units: BTreeSet<PlaceId> = profiles.iter().filter(is_scored).map(unit).collect();
    // Siblings stand side by side, and so fall into different rounds.
    let round_of: BTreeMap<PlaceId, usize> =
        units.into_iter().zip((0..MOST_ROUNDS).cycle()).collect();
    let rounds = Vec::from_iter(0..round_of.len().min(MOST_ROUNDS));
    let seeds = leave_out.seeds.iter().take(if leave_out.sample < 1.0 {
        usize::MAX
    } else {
        1
    });

    let cases = parallel::map(&Vec::from_iter(seeds), |&&seed| {
        let thin = |profile: &Profile| thinned(context, profile, seed, leave_out.sample);
        let mut known: Vec<Profile> = chooser.evidence.profiles.iter().map(thin).collect();
        known.retain(|profile| profile.usable().next().is_some());

        parallel::map(&rounds, |round| {
            let is_out = |profile: &Profile| round_of.get(&unit(profile)) == Some(round);
            let others = Vec::from_iter(known.iter().filter(|profile| !is_out(profile)));
            let sizes = Vec::from_iter(BTreeSet::from_iter(
                others.iter().map(|profile| &profile.size[..]),
            ));
            let tuned = SizeIndex::new(
                sizes.iter().map(|size| (PlaceId(0), *size)),
                &context.rules.matching,
            );
            let mut by_size: BTreeMap<&[u64], Vec<&Profile>> = BTreeMap::new();
            for profile in profiles
                .iter()
                .filter(is_scored)
                .filter(|profile| is_out(profile) && !sizes.is_empty())
            {
                by_size
                    .entry(sizes[tuned.find(0, &profile.size)])
                    .or_default()
                    .push(profile);
            }
            score(&Round {
                vote: Vote::new(chooser, others),
                sizes: by_size,
            })
        })
    });
    cases.into_iter().flatten().flatten().collect()
}

/// The profile of a device that timed only a share of its configurations.
fn thinned(context: &Context<'_>, profile: &Profile, seed: u64, share: f64) -> Profile {
    let mut hash = StableHash::new();
    hash.number(seed)
        .text(&context.kernel.name)
        .text(&context.directory.title(profile.place));
    profile.size.iter().for_each(|&size| _ = hash.number(size));
    let draw = |config: u32| {
        let bits = StableHash::new()
            .number(hash.finish())
            .number(config.into())
            .finish();
        (bits >> 11) as f64 / (1u64 << 53) as f64
    };
    profile.thinned(|config| draw(config) < share)
}

/// The row of each level above each device, scored by the device's own measurements.
fn try_on(vote: &Vote<'_>, size: &[u64], profiles: &[&Profile]) -> Vec<Case> {
    let (chooser, election) = (vote.chooser, vote.at(size));
    let (directory, space) = (chooser.context.directory, &chooser.evidence.space);
    let mut leaders: BTreeMap<PlaceId, Vec<Option<u32>>> = BTreeMap::new();
    let mut cases = Vec::new();
    for profile in profiles {
        let start = cases.len();
        for group in directory.groups_of(profile.place) {
            let leaders = leaders.entry(group).or_insert_with(|| {
                election
                    .fallback(group)
                    .0
                    .numbers(space)
                    .take(LEADERS)
                    .collect()
            });
            let level = directory.get(group).level.as_str();
            let Some(case) = Case::new(chooser.context, profile, level, leaders) else {
                continue;
            };
            cases.extend((cases.len() == start).then_some(Case {
                level: RESOLVED,
                ..case
            }));
            cases.push(case);
        }
    }
    cases
}
