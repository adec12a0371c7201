//! How far a profile's vote is believed: less for a short run, such as a list of trials, and not at all for a winner
//! that seems to have done no work.
//!
//! Nothing in a file says that a run is short, so it is known by how little of the space it covers.

use std::collections::{BTreeMap, BTreeSet};

use super::context::Context;
use super::profile::{Extent, Profile};
use super::rank::Adviser;
use super::size_index::SizeIndex;
use super::space::Space;

/// With more timings than this, a run's best is as good as the device's.
const MOST_TIMINGS: usize = 100;
/// With fewer, a run cannot show that it is a whole one.
const LEAST_TIMINGS: usize = 16;
/// Another device confirms a doubted configuration if it reaches this efficiency there.
const CONFIRMING: f64 = 0.5;
/// How many fully tuned devices judge a short run.
const JUDGES: usize = 8;
/// A short run that would have left its judges below this has missed the good configurations.
const LEAST_REACH: f32 = 0.85;
/// What even the best short run is taken to reach.
const MOST_REACH: f32 = 0.97;
/// A short run's share of a vote.
const WEIGHT: f64 = 0.5;
/// A device that timed the very same configurations at this many sizes has timed all that it can run.
const SWEEP: usize = 4;

/// Keeps what is far ahead in a single run out of the votes, if other devices vote too and none of them likes it.
pub fn doubt_outliers(context: &Context<'_>, profiles: &mut [Profile]) {
    let cards = Vec::from_iter(
        profiles
            .iter()
            .map(|profile| context.directory.card_of(profile.place)),
    );
    if cards.iter().all(|&card| card == cards[0]) {
        return;
    }
    let unrepeated = |profile: &Profile| {
        let ahead = profile.far_ahead().into_iter().flat_map(|found| found.0);
        Vec::from_iter(
            ahead
                .filter(|reading| reading.spread == 0.0)
                .map(|reading| reading.config),
        )
    };
    let suspects = Vec::from_iter(profiles.iter().map(unrepeated));
    let mut fans = BTreeMap::from_iter(
        suspects
            .iter()
            .flatten()
            .map(|&config| (config, BTreeSet::new())),
    );
    if fans.is_empty() {
        return;
    }
    for (profile, card) in profiles.iter().zip(cards) {
        for config in profile.usable() {
            let likes = || {
                profile
                    .efficiency(config)
                    .is_none_or(|efficiency| efficiency >= CONFIRMING)
            };
            fans.get_mut(&config)
                .filter(|_| likes())
                .map(|fans| fans.insert(card));
        }
    }
    for (profile, mut doubted) in profiles.iter_mut().zip(suspects) {
        let own = context.directory.card_of(profile.place);
        doubted.retain(|config| fans[config].iter().all(|&card| card == own));
        if !doubted.is_empty() {
            profile.doubt(doubted);
        }
    }
}

/// Finds the short ones among `profiles`, which are sorted by place, and says how far each counts.
pub fn discount_short(context: &Context<'_>, space: &Space, profiles: &mut [Profile]) {
    let fullest = profiles
        .iter()
        .map(|profile| profile.readings.len())
        .max()
        .unwrap_or(0);
    let configs = |profile: &Profile| {
        let timed = profile
            .readings
            .iter()
            .take(MOST_TIMINGS)
            .map(|reading| reading.config);
        (profile.place, Vec::from_iter(timed))
    };
    let mut sweeps: BTreeMap<_, usize> = BTreeMap::new();
    for profile in profiles.iter() {
        *sweeps.entry(configs(profile)).or_default() += 1;
    }
    let mut short = Vec::new();
    for (at, profile) in profiles.iter_mut().enumerate() {
        let timed = profile.readings.len();
        // A tuner that works in stages says itself how far it got.
        let mut stages = profile
            .runs
            .iter()
            .map(|run| &run.get(context.contents).stage);
        if !(1..=MOST_TIMINGS).contains(&timed) || stages.any(|stage| !stage.is_empty()) {
            continue;
        }
        let filled = share_of_grid(space, profile);
        // A small device runs few configurations, but all of those.
        let is_complete =
            (timed >= LEAST_TIMINGS || sweeps[&configs(profile)] >= SWEEP) && filled >= 0.5;
        let is_scattered = filled < 0.25;
        let beside = if is_scattered {
            space.count() as usize
        } else {
            fullest
        };
        match profile.winners.first() {
            Some(&winner) if is_scattered && profile.reading(winner).is_none() => {
                keep_winners(profile)
            }
            None if !is_complete && 2 * timed < beside => short.push(at),
            _ => {}
        }
    }
    if short.is_empty() {
        return;
    }
    let verdicts = reaches(context, space, profiles, &short);
    for (at, reach) in short.into_iter().zip(verdicts) {
        let (profile, Some(reach)) = (&mut profiles[at], reach) else {
            continue;
        };
        // So many failures are more likely rows that nobody timed.
        let failed = profile.failures().count();
        let is_sound = reach >= LEAST_REACH && 3 * failed <= profile.readings.len();
        profile.extent = if is_sound {
            Extent::Short
        } else {
            Extent::Stray
        };
        profile.voter.weight *= WEIGHT;
        for (_, efficiency) in &mut profile.voter.measured {
            *efficiency *= MOST_REACH * reach;
        }
    }
}

/// What the device has run, as a share of all combinations of the values in there.
fn share_of_grid(space: &Space, profile: &Profile) -> f64 {
    let timed = profile.readings.iter().map(|reading| reading.config);
    let configs = BTreeSet::from_iter(timed.chain(profile.winners.iter().copied()));
    let values = |column: usize| {
        BTreeSet::from_iter(configs.iter().map(|&config| space.codes(config)[column])).len()
    };
    let combinations = (0..space.grid.width)
        .map(values)
        .fold(1, usize::saturating_mul);
    configs.len() as f64 / combinations as f64
}

/// The winners of a whole tuning run stay the device's row, and its vote.
fn keep_winners(profile: &mut Profile) {
    profile.voter.winners = profile.untimed().collect();
    profile.voter.measured.clear();
    profile.extent = Extent::Short;
}

/// For each of `short`, how well the other devices would have done with what it tried. None if none can tell.
fn reaches(
    context: &Context<'_>,
    space: &Space,
    profiles: &[Profile],
    short: &[usize],
) -> Vec<Option<f32>> {
    let is_whole = |(at, profile): &(usize, &Profile)| {
        short.binary_search(at).is_err() && profile.usable().next().is_some()
    };
    let whole = Vec::from_iter(
        profiles
            .iter()
            .enumerate()
            .filter(is_whole)
            .map(|entry| entry.1),
    );
    let index = SizeIndex::of(whole.iter().copied(), &context.rules.matching);
    let adviser = Adviser::new(
        &space.grid,
        &Vec::from_iter(whole.iter().map(|profile| &profile.voter)),
    );
    let reach = |&at: &usize| {
        let (profile, blocks) = (&profiles[at], index.blocks.len());
        let spread = (0..blocks).step_by(blocks.div_ceil(JUDGES).max(1));
        let mut judges = Vec::from_iter(spread.map(|block| index.find(block, &profile.size)));
        // Estimates from a handful of timings tell nothing.
        let can_tell = |judge: &Profile| {
            space.count() as usize >= LEAST_TIMINGS
                || profile
                    .usable()
                    .all(|config| judge.reading(config).is_some())
        };
        judges.retain(|&judge| {
            index.is_near(&whole[judge].size, &profile.size) && can_tell(whole[judge])
        });
        (!judges.is_empty()).then(|| adviser.reach(&judges, &Vec::from_iter(profile.usable())))
    };
    short.iter().map(reach).collect()
}
