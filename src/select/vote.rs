//! The one vote on every answer that nobody measured: a group's fallback, and a device's untuned sizes.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chooser::Chooser;
use super::frontier::{LEADERS, shortlist};
use super::policy::{Ranking, Tally};
use super::profile::Profile;
use super::rank::Say;
use super::voters::{Electorate, REACH, Voters};
use crate::devices::{Level, PlaceId};

/// How often the global list goes on to the best of what it does not cover yet.
const FURTHER_ROUNDS: usize = 4;

pub struct Vote<'a> {
    pub chooser: &'a Chooser<'a>,
    pub voters: Voters<'a>,
    tally: Tally<'a>,
    /// The features that each place has shown to have.
    features: FxHashMap<PlaceId, u32>,
}

/// The votes at one size.
pub struct Election<'a> {
    vote: &'a Vote<'a>,
    pub electorate: Electorate<'a>,
}

type Filter<'f> = &'f dyn Fn(u32) -> bool;

impl<'a> Vote<'a> {
    /// `profiles` are sorted by place.
    pub fn new(chooser: &'a Chooser<'a>, profiles: Vec<&'a Profile>) -> Self {
        let context = chooser.context;
        let mut features: FxHashMap<PlaceId, u32> = FxHashMap::default();
        for profile in profiles
            .iter()
            .filter(|_| !context.kernel.requires.is_empty())
        {
            let needed = profile
                .usable()
                .map(|config| chooser.facts(config).needs.features);
            *features.entry(profile.place).or_default() |= needed.fold(0, |all, bits| all | bits);
        }
        let tally = context
            .policy
            .tally(context.kernel, &chooser.evidence.space, &profiles);
        Self {
            chooser,
            voters: Voters::new(context.directory, profiles),
            tally,
            features,
        }
    }

    pub fn at(&self, size: &[u64]) -> Election<'_> {
        Election {
            vote: self,
            electorate: self.voters.around(size, REACH),
        }
    }
}

impl Election<'_> {
    /// A device's configuration for the untuned sizes around this one.
    pub fn between(&self, place: PlaceId, allowed: Filter<'_>) -> Option<u32> {
        let ranking = (self.vote.tally)(&self.electorate.says(place, false), allowed);
        ranking.configs.first().map(|best| best.0)
    }

    /// A group's candidates, and who voted. There are none if all that its devices ran is ruled out.
    pub fn fallback(&self, group: PlaceId) -> (Ranking, Vec<Say>) {
        let (chooser, says) = (self.vote.chooser, self.electorate.says(group, true));
        let level = chooser.context.directory.get(group).level;
        let present = Vec::from_iter(self.electorate.present(group));
        let failed = present
            .iter()
            .filter(|_| chooser.context.policy.is_careful());
        let failed = FxHashSet::from_iter(failed.flat_map(|profile| profile.failures()));
        let own = chooser.vetoes.site([group]);
        let everywhere = chooser
            .vetoes
            .site(present.iter().map(|profile| profile.place).chain([group]));
        // A fallback avoids what is ruled out on any device of its group, and options that only some of them take.
        // A group should have a row, so each of these gives way when it leaves nothing.
        let ranking = [(true, true), (true, false), (false, true), (false, false)]
            .into_iter()
            .find_map(|(is_safe, is_general)| {
                let allowed = |config: u32| {
                    chooser.allows(config, if is_safe { &everywhere } else { &own })
                        && !(is_safe && !failed.is_empty() && failed.contains(&config))
                        && !(is_general && chooser.widest(config) < level)
                };
                self.list(
                    &says,
                    &allowed,
                    if level == Level::Global {
                        FURTHER_ROUNDS
                    } else {
                        0
                    },
                )
            });
        (ranking.unwrap_or_default(), says)
    }

    fn list(&self, says: &[Say], allowed: Filter<'_>, further_rounds: usize) -> Option<Ranking> {
        let chooser = self.vote.chooser;
        let covers = |a: &(u32, f32), b: &(u32, f32)| chooser.facts(a.0).covers(chooser.facts(b.0));
        let mut ranking = (self.vote.tally)(says, allowed);
        ranking.configs.first()?;
        let mut seen = FxHashSet::default();
        let all = self
            .with_rare_features(says, allowed)
            .into_iter()
            .chain(ranking.configs);
        ranking.configs = shortlist(all.filter(|entry| seen.insert(entry.0)), LEADERS, covers);
        // A vote looks at the best alone, and those may all be over some device's limits.
        let mut is_covered = vec![false; chooser.facts.len()];
        let mut listed = 0;
        for _ in 0..further_rounds {
            for (is_covered, (facts, _)) in is_covered.iter_mut().zip(&chooser.facts) {
                let mut new = ranking.configs[listed..].iter();
                *is_covered = *is_covered || new.any(|entry| chooser.facts(entry.0).covers(facts));
            }
            listed = ranking.configs.len();
            let is_open = |config: u32| {
                !is_covered[chooser.classes[config as usize] as usize] && allowed(config)
            };
            ranking.configs.extend(shortlist(
                (self.vote.tally)(says, &is_open).configs,
                0,
                covers,
            ));
            if ranking.configs.len() == listed {
                break;
            }
        }
        Some(ranking)
    }

    /// What wins among the devices that have some feature, where it needs one that other voters lack. Those could not
    /// run it, so they cannot speak against it.
    fn with_rare_features(&self, says: &[Say], allowed: Filter<'_>) -> Vec<(u32, f32)> {
        let Vote {
            chooser,
            tally,
            features,
            ..
        } = self.vote;
        let has = |say: &Say| {
            features
                .get(&self.electorate.profile(say).place)
                .copied()
                .unwrap_or(0)
        };
        let mut kinds = Vec::from_iter(BTreeSet::from_iter(
            says.iter().filter(|say| say.is_member).map(has),
        ));
        kinds.sort_by_key(|kind| kind.count_zeros());
        let mut list = Vec::new();
        for &kind in kinds.iter().filter(|_| kinds.len() > 1) {
            let able = Vec::from_iter(says.iter().copied().filter(|say| kind & !has(say) == 0));
            let runs_on =
                |kind: u32, config: u32| chooser.facts(config).needs.features & !kind == 0;
            let is_rare = |entry: &(u32, f32)| {
                kinds
                    .iter()
                    .all(|&other| kind & !other == 0 || !runs_on(other, entry.0))
            };
            let ranking = tally(&able, &|config| runs_on(kind, config) && allowed(config)).configs;
            list.extend(
                ranking
                    .into_iter()
                    .take_while(is_rare)
                    .take(usize::from(able.len() < says.len()) * LEADERS),
            );
        }
        list
    }
}
