//! Makes the rows of one part: each device's own, and each group's fallback.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::chooser::Chooser;
use super::frontier::{LEADERS, shortlist};
use super::incumbent::{Claim, inherited_stands};
use super::profile::Profile;
use super::reasons::Basis;
use super::sheet::{Origin, PackedRow, SheetBuilder};
use super::veto::Veto;
use super::vote::{Election, Vote};
use crate::devices::{Level, PlaceId};
use crate::model::Value;
use crate::parallel;

/// The most vetoes that a row records.
const MOST_PASSED_OVER: usize = 8;

/// A row whose candidates are numbers in the part's space, and a configuration that nobody ran to go before them.
type Draft = (PackedRow, Option<Vec<Value>>);

/// What was tuned at one size, as indexes.
#[derive(Default)]
struct AtSize {
    profiles: Vec<usize>,
    inherited: Vec<usize>,
}

/// One part's rows at the levels from `from` on. None if nothing is left for a global row.
pub fn part_rows(chooser: &Chooser<'_>, from: Level) -> Option<SheetBuilder> {
    let (context, evidence, directory) =
        (chooser.context, chooser.evidence, chooser.context.directory);
    let mut sizes: BTreeMap<&[u64], AtSize> = BTreeMap::new();
    for (at, profile) in evidence.profiles.iter().enumerate() {
        sizes.entry(&profile.size).or_default().profiles.push(at);
    }
    for (at, profile) in evidence.inherited.iter().enumerate() {
        sizes.entry(&profile.size).or_default().inherited.push(at);
    }
    let vote = Vote::new(chooser, evidence.profiles.iter().collect());
    let drafts = parallel::map(&Vec::from_iter(sizes), |(size, tuned)| {
        let election = vote.at(size);
        let places = tuned.profiles.iter().map(|&at| evidence.profiles[at].place);
        let places = places.chain(
            tuned
                .inherited
                .iter()
                .map(|&at| evidence.inherited[at].place),
        );
        let groups = BTreeSet::from_iter(places.flat_map(|place| directory.groups_of(place)));
        let groups = groups
            .into_iter()
            .filter(|&group| directory.get(group).level >= from);
        let own = tuned.profiles.iter().filter(|_| from == Level::Device);
        let own = own.map(|&at| (own_row(chooser, &election, at), None));
        Vec::from_iter(own.chain(
            groups.map(|group| fallback(chooser, &election, (group, size), &tuned.inherited)),
        ))
    });

    // For the rest of a group, another size's row is better than one with options that only some of it take.
    let level = |row: &PackedRow| directory.get(row.place).level;
    let general = |(row, _): &Draft| Some(chooser.widest(*row.candidates.first()?) >= level(row));
    let mut has_general: BTreeMap<PlaceId, Option<bool>> = BTreeMap::new();
    for draft in drafts.iter().flatten() {
        let any = has_general.entry(draft.0.place).or_default();
        *any = general(draft).max(*any);
    }
    (*has_general.get(&directory.root())?)?;
    let (mut builder, mut numbers) = (context.new_sheet(), FxHashMap::default());
    for draft in drafts.into_iter().flatten() {
        let is_general = general(&draft);
        let (mut row, composed) = draft;
        let mut configs = Vec::from_iter(composed.map(|config| builder.number(config)));
        for (rank, number) in std::mem::take(&mut row.candidates).into_iter().enumerate() {
            let config = || evidence.space.config(number);
            configs.push(match is_general {
                Some(false) if has_general[&row.place] == Some(true) => break,
                Some(false) => {
                    let adapted = context.adapted(config(), level(&row));
                    row.origin = if rank == 0 && adapted != config() {
                        Origin::Adapted
                    } else {
                        row.origin
                    };
                    builder.number(adapted)
                }
                _ => *numbers
                    .entry(number)
                    .or_insert_with(|| builder.number(config())),
            });
        }
        configs
            .into_iter()
            .for_each(|config| _ = row.rank_of(config));
        builder.set(row);
    }
    Some(builder)
}

fn own_row(chooser: &Chooser<'_>, election: &Election<'_>, at: usize) -> PackedRow {
    let profile = &chooser.evidence.profiles[at];
    let site = chooser.vetoes.site([profile.place]);
    let untried = (!profile.winners.is_empty()).then(|| chooser.vetoes.untried_site(profile.place));
    let veto = |config: u32| {
        let untried = untried
            .as_ref()
            .filter(|_| profile.reading(config).is_none());
        untried.unwrap_or(&site).veto(chooser.facts(config))
    };
    let timed = chooser.context.policy.rank_own(profile);
    let ranking = match profile.winner_stands() {
        true => Vec::from_iter(profile.untimed().chain(timed)),
        false => Vec::from_iter(timed.into_iter().chain(profile.untimed())),
    };
    let allowed = ranking
        .iter()
        .copied()
        .filter(|&config| chooser.classes[config as usize] != 0 && veto(config).is_none());
    let list = shortlist(allowed, LEADERS, |&a, &b| {
        chooser.facts(a).covers(chooser.facts(b))
    });
    let is_timed = list
        .first()
        .is_some_and(|&first| profile.reading(first).is_some());
    let origin = if is_timed {
        Origin::Measured
    } else {
        Origin::Winner
    };
    let mut row = PackedRow::new(profile.place, &profile.size, origin, list);

    row.reasons.parts = vec![Basis {
        source: chooser.source,
        profiles: vec![at as u32],
        inherited: Vec::new(),
    }];
    let ahead = ranking
        .iter()
        .map_while(|&config| Some((config, veto(config)?)));
    let failed = profile
        .winners
        .iter()
        .filter(|&&winner| profile.has_failed(winner));
    row.reasons.passed_over = passed_over(
        chooser,
        ahead.chain(failed.map(|&winner| (winner, Veto::Failure(profile.place)))),
    );
    // An untimed winner costs as much as what it follows, or else nothing.
    row.reasons.costs = Vec::from_iter(row.candidates.iter().scan(0.0, |cost, &config| {
        *cost = profile
            .reading(config)
            .map_or(*cost, |reading| reading.time);
        Some(*cost)
    }));
    // A device's own runs are believed for itself.
    if !profile.size.is_empty()
        && row
            .candidates
            .first()
            .is_some_and(|first| !profile.doubted.contains(first))
    {
        let allowed = |config: u32| {
            chooser.classes[config as usize] != 0
                && veto(config).is_none()
                && !profile.has_failed(config)
        };
        row.between = election
            .between(profile.place, &allowed)
            .map_or(0, |config| row.rank_of(config));
    }
    row
}

/// `tables` are the fallbacks that imported tables have at this size, for any group.
fn fallback(
    chooser: &Chooser<'_>,
    election: &Election<'_>,
    (group, size): (PlaceId, &[u64]),
    tables: &[usize],
) -> Draft {
    let (evidence, directory) = (chooser.evidence, chooser.context.directory);
    let (ranking, says) = election.fallback(group);
    let present = Vec::from_iter(election.electorate.present(group));
    let site = chooser
        .vetoes
        .site(present.iter().map(|profile| profile.place).chain([group]));
    let veto = |config: u32| site.veto_after(chooser.facts(config), config, &present);

    // A table may hold nothing but vendors' fallbacks; the global row is then one of those.
    let mut inherited = Vec::from_iter(
        tables
            .iter()
            .copied()
            .filter(|&at| evidence.inherited[at].place == group),
    );
    if inherited.is_empty() && group == directory.root() && ranking.configs.is_empty() {
        inherited = tables.to_vec();
    }
    inherited.retain(|_| ranking.configs.is_empty() || inherited_stands(directory, &present));
    let claims = Vec::from_iter(
        inherited
            .iter()
            .flat_map(|&at| evidence.inherited[at].winners.iter().copied()),
    );
    let standing = Vec::from_iter(
        claims
            .iter()
            .filter(|&&config| veto(config).is_none())
            .map(|&config| (config, 1.0)),
    );
    let mut seen = FxHashSet::default();
    let all = standing
        .iter()
        .chain(&ranking.configs)
        .filter(|entry| seen.insert(entry.0));
    let list = shortlist(all, LEADERS, |a, b| {
        chooser.facts(a.0).covers(chooser.facts(b.0))
    });

    let is_allowed = |config: &Vec<Value>| {
        let facts = chooser.vetoes.facts(config, evidence.space.parameters());
        standing.is_empty()
            && facts.is_ok_and(|facts| chooser.vetoes.site([group]).veto(&facts).is_none())
    };
    let members = Vec::from_iter(
        says.iter()
            .filter(|say| say.is_member)
            .map(|say| say.voter as u32),
    );
    let is_timed = |first: &&(u32, f32)| {
        members
            .iter()
            .any(|&at| evidence.profiles[at as usize].reading(first.0).is_some())
    };
    let rival = ranking
        .composed
        .clone()
        .or_else(|| Some(evidence.space.config(ranking.configs.first()?.0)));
    let composed = ranking.composed.clone().filter(is_allowed);
    let origin = match () {
        () if !standing.is_empty() => Origin::Inherited,
        () if composed.is_some() => Origin::Adapted,
        () if list.first().is_some_and(is_timed) => Origin::Measured,
        () => Origin::Winner,
    };
    let mut row = PackedRow::new(
        group,
        size,
        origin,
        list.iter().map(|entry| entry.0).collect(),
    );

    let favourites = claims
        .iter()
        .copied()
        .chain(present.iter().filter_map(|profile| profile.favourite));
    row.reasons.passed_over = passed_over(
        chooser,
        favourites.filter_map(|config| Some((config, veto(config)?))),
    );
    row.reasons.held = rival
        .filter(|_| origin == Origin::Inherited)
        .map(|rival| (Claim::Untimed, rival));
    let inherited = inherited.iter().map(|&at| at as u32).collect();
    row.reasons.parts = vec![Basis {
        source: chooser.source,
        profiles: members,
        inherited,
    }];
    let usual = usual_time(&present);
    let costs = list
        .iter()
        .map(|entry| usual / f64::from(entry.1).clamp(0.01, 1.0));
    // The order of the list holds, though an estimate may say otherwise.
    row.reasons.costs = Vec::from_iter(composed.iter().map(|_| usual).chain(costs).scan(
        0.0,
        |most: &mut f64, cost| {
            *most = most.max(cost);
            Some(*most)
        },
    ));
    (row, composed)
}

/// The mean of the devices' best times; 1 without any.
fn usual_time(profiles: &[&Profile]) -> f64 {
    let times = profiles
        .iter()
        .filter_map(|profile| Some(profile.reading(profile.favourite?)?.time));
    let (sum, count) = times.fold((0.0, 0.0), |(sum, count), time| (sum + time, count + 1.0));
    if count > 0.0 { sum / count } else { 1.0 }
}

fn passed_over(
    chooser: &Chooser<'_>,
    vetoed: impl Iterator<Item = (u32, Veto)>,
) -> Vec<(Vec<Value>, Veto)> {
    let mut seen = FxHashSet::default();
    let distinct = vetoed
        .filter(|entry| seen.insert(entry.0))
        .take(MOST_PASSED_OVER);
    distinct
        .map(|(config, veto)| (chooser.evidence.space.config(config), veto))
        .collect()
}
