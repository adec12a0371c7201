//! All that differs between two ways of choosing rows.

use super::profile::{Profile, Series};
use super::rank::Say;
use super::space::Space;
use super::status::Entry;
use crate::devices::{Level, NameRule};
use crate::model::{Kernel, Value, precision};

#[derive(Default)]
pub struct Ranking {
    /// Best first, each with the efficiency to expect of it.
    pub configs: Vec<(u32, f32)>,
    /// A configuration that nobody ran, to go before them.
    pub composed: Option<Vec<Value>>,
}

impl Ranking {
    /// All in order, by their numbers in `space`; none for one that nobody ran.
    pub fn numbers(self, space: &Space) -> impl Iterator<Item = Option<u32>> {
        let composed = self.composed.map(|config| space.find(&config));
        composed
            .into_iter()
            .chain(self.configs.into_iter().map(|entry| Some(entry.0)))
    }
}

/// Counts a vote among the configurations that the filter allows.
pub type Tally<'a> = Box<dyn Fn(&[Say], &dyn Fn(u32) -> bool) -> Ranking + Sync + 'a>;

/// A way of choosing rows, which `tunedb.toml` names.
pub trait Policy: NameRule {
    fn name(&self) -> &'static str;

    /// Whether rows keep clear of what may not run: broken constraints, other devices' failures, another vendor's
    /// parameters, and devices' limits. Bans hold under every policy.
    fn is_careful(&self) -> bool;

    /// The times of a profile's runs, if the policy groups them in its own way.
    fn series(&self, _kernel: &Kernel, _runs: &[Entry<'_>], _profile: &Profile) -> Vec<Series> {
        Vec::new()
    }

    /// The configurations that worked on a device, best first.
    fn rank_own(&self, profile: &Profile) -> Vec<u32>;

    /// Prepares for votes among `voters`.
    fn tally<'a>(&self, kernel: &'a Kernel, space: &'a Space, voters: &[&'a Profile]) -> Tally<'a>;

    /// The precision whose rows suit one without data best, were it there.
    fn model_for<'a>(&self, wanted: &'a str) -> &'a str;

    /// The narrowest level whose rows carry over between two precisions, neither of which is `any`.
    fn carries_from(&self) -> Level;

    /// Whether a kernel gets rows of its own in every precision that some other kernel was measured in.
    fn fills_precisions(&self) -> bool;
}

impl dyn Policy {
    /// The narrowest level whose rows carry over from one precision to another.
    pub fn narrowest(&self, source: &str, wanted: &str) -> Level {
        if source == precision::ANY || wanted == precision::ANY {
            Level::Device
        } else {
            self.carries_from()
        }
    }
}
