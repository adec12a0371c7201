//! Trials from the declared space, for what other devices' times cannot tell.

use std::collections::BTreeSet;

use super::context::Context;
use super::evidence::PartEvidence;
use crate::hash::StableHash;
use crate::model::{Part, Value};

/// A larger space is sampled: this many draws, of which the first `SAMPLE` that meet the constraints are kept.
const DRAWS: usize = 1 << 15;
const SAMPLE: usize = 4096;

/// With however many devices tuned, at least one trial in this many is new ground, while there is any.
const RAREST: usize = 4;

/// One part's declared configurations, in a fixed random order, each with whether anybody has timed it.
pub struct Spread<'a> {
    parameters: &'a [usize],
    configs: Vec<(Vec<Value>, bool)>,
    /// One trial in this many is spread.
    period: usize,
}

impl<'a> Spread<'a> {
    pub fn new(
        context: &Context<'_>,
        part: &'a Part,
        precision: &str,
        evidence: Option<&PartEvidence>,
    ) -> Self {
        let (kernel, parameters) = (context.kernel, &part.parameters[..]);
        let mut configs = Vec::from_iter(kernel.combinations(parameters, DRAWS).0);
        configs
            .sort_by_cached_key(|config| StableHash::new().text(&kernel.describe(config)).finish());
        configs.dedup();
        let is_allowed = |config: &Vec<Value>| {
            matches!(kernel.first_broken(parameters, config, precision), Ok(None))
        };
        let judged = configs.into_iter().filter(is_allowed).map(|config| {
            let is_known = evidence.is_some_and(|known| known.space.find(&config).is_some());
            (config, is_known)
        });
        let profiles = evidence.iter().flat_map(|known| &known.profiles);
        let devices = BTreeSet::from_iter(profiles.map(|profile| profile.place));
        Self {
            parameters,
            configs: judged.take(SAMPLE).collect(),
            period: RAREST.min(1 + devices.len()),
        }
    }

    /// Up to `count` trials to follow `row`: the `proposed` ones, and among and after them declared ones that `suit`.
    pub fn mix(
        &self,
        row: &[Value],
        proposed: Vec<Vec<Value>>,
        suits: &dyn Fn(&[Value]) -> bool,
        count: usize,
    ) -> Vec<Vec<Value>> {
        let mut proposed = proposed.into_iter().peekable();
        let mut open = Vec::from_iter(
            self.configs
                .iter()
                .map(|(config, known)| (*known, 0, config)),
        );
        let mut trials = vec![row.to_vec()];
        while trials.len() <= count {
            // The square makes sharing many values with one trial worse than sharing one with each of many.
            let last = &trials[trials.len() - 1];
            open.retain_mut(|(_, likeness, config)| {
                let shared = self.parameters.iter().filter(|&&at| config[at] == last[at]);
                let shared = shared.count();
                *likeness += shared * shared;
                shared < self.parameters.len()
            });
            // Another precision's proposal may have been taken as new ground already.
            while proposed.next_if(|config| trials.contains(config)).is_some() {}
            let is_last_resort = proposed.peek().is_none();
            let mut next = None;
            while next.is_none() && (is_last_resort || trials.len() % self.period == 0) {
                let eligible = (0..open.len()).filter(|&at| is_last_resort || !open[at].0);
                let Some(at) = eligible.min_by_key(|&at| (open[at].0, open[at].1)) else {
                    break;
                };
                let (config, mut whole) = (open.remove(at).2, row.to_vec());
                (self.parameters.iter()).for_each(|&at| whole[at].clone_from(&config[at]));
                next = Some(whole).filter(|whole| suits(whole));
            }
            match next.or_else(|| proposed.next()) {
                Some(next) => trials.push(next),
                None => break,
            }
        }
        trials.split_off(1)
    }
}
