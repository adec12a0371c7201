//! The default policy: folded names, and fallbacks that were measured and suit the most devices.

use super::policy::{Policy, Ranking, Tally};
use super::profile::Profile;
use super::rank::{Ranker, Voter};
use super::space::Space;
use crate::devices::{Level, NameRule};
use crate::model::Kernel;

pub struct Portable;

impl NameRule for Portable {}

impl Policy for Portable {
    fn name(&self) -> &'static str {
        "portable"
    }

    fn is_careful(&self) -> bool {
        true
    }

    fn rank_own(&self, profile: &Profile) -> Vec<u32> {
        profile
            .fastest_first()
            .iter()
            .map(|reading| reading.config)
            .collect()
    }

    fn tally<'a>(&self, _: &'a Kernel, space: &'a Space, voters: &[&'a Profile]) -> Tally<'a> {
        let voters: Vec<&Voter> = voters.iter().map(|profile| &profile.voter).collect();
        let ranker = Ranker::new(&space.grid, &voters);
        Box::new(move |says, allowed| Ranking {
            configs: ranker.rank(says, allowed),
            composed: None,
        })
    }

    fn model_for<'a>(&self, wanted: &'a str) -> &'a str {
        wanted
    }

    fn carries_from(&self) -> Level {
        Level::Architecture
    }

    fn fills_precisions(&self) -> bool {
        false
    }
}
