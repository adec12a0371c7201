//! Picks the rules that can change what a table answers, which are all that generated code carries.

use std::collections::BTreeSet;

use super::entries::Catalogue;
use crate::devices::place::Place;
use crate::runtime::clue::{Clue, Rule};
use crate::runtime::key::Key;
use crate::runtime::names::Folded;
use crate::runtime::query::{Limits, Query};

/// Stands for any architecture that nothing was tuned on.
const UNTUNED: &str = "?";

impl Catalogue {
    /// `tuned` are the places' architectures, or none if the policy has no use for hardware. No row needs more than
    /// `demand`. Code that `writes_runs` must know a generic name before its vendor has a row.
    pub fn needed_rules(
        &self,
        places: &[Place],
        tuned: Option<&[Key]>,
        demand: Limits,
        writes_runs: bool,
    ) -> Vec<Rule> {
        // The vendors of all ways in which a place could be asked for; those with a GPU; those with a generic name.
        let [mut present, mut with_gpus, mut shared] = [const { BTreeSet::new() }; 3];
        for place in places {
            let by_architecture = Query::default().architecture(&place.label.architecture);
            let names = place.names().map(|name| Query::new(name));
            for query in names.chain([place.query(), by_architecture]) {
                let asked = Folded::by(&self.folding, &query);
                present.insert(asked.vendor.to_string());
                with_gpus.extend((place.label.kind != "CPU").then(|| asked.vendor.to_string()));
                shared.extend(asked.generic.then(|| asked.vendor.to_string()));
            }
        }
        let hardware = tuned.map(|tuned| self.hardware_rules(tuned, demand, &with_gpus, shared));
        let hardware = hardware.unwrap_or_default();
        let folding = self.folding.iter().filter_map(|rule| {
            let is_placed = hardware
                .iter()
                .any(|own| own.vendor == rule.vendor && own.kind != "cpu");
            match rule.clue {
                _ if is_placed || with_gpus.contains(&rule.vendor) => Some(rule.clone()),
                Clue::Vendor => Some(rule.clone()),
                Clue::Generic if writes_runs => Some(rule.clone()),
                Clue::Brand | Clue::Tail if present.contains(&rule.vendor) => Some(rule.clone()),
                // Its own name must still keep Apple's A16 from the rows of NVIDIA's.
                Clue::Brand => {
                    let brands = rule.patterns.split(' ');
                    let own = brands.filter(|brand| brand.starts_with(&rule.vendor));
                    Rule::new(Clue::Brand, &rule.vendor, own.map(str::to_owned), "")
                }
                _ => None,
            }
        });
        [folding.collect(), hardware].concat()
    }

    /// `shared` are the vendors that have a card with a generic name.
    fn hardware_rules(
        &self,
        tuned: &[Key],
        demand: Limits,
        with_gpus: &BTreeSet<String>,
        mut shared: BTreeSet<String>,
    ) -> Vec<Rule> {
        let matters = |rule: &Rule| {
            let is_tight = rule.limits.work_group < demand.work_group
                || rule.limits.local_memory < demand.local_memory
                || rule.limits.async_mma && demand.async_mma;
            let is_users = rule.kind != "gpu" && rule.limits != Limits::NONE;
            is_tight || is_users || (rule.clue == Clue::Architecture && !rule.means.is_empty())
        };
        let generations = self.generation_rules(tuned).into_iter();
        let facts: Vec<Rule> = generations
            .filter(|rules| rules.iter().any(matters))
            .flatten()
            .collect();
        let is_known = |rule: &Rule| {
            let means = Key::verbatim(&rule.means);
            facts.iter().any(|fact| means.is(fact.patterns.as_bytes()))
        };
        let on_gpus = facts.iter().filter(|fact| fact.kind != "cpu");
        shared.extend(on_gpus.map(|fact| fact.vendor.clone()));

        let mut placing = Vec::new();
        for (rule, (_, is_users)) in self.placing.iter().zip(&self.origins) {
            let order = (!is_users).then_some((rule.clue, &rule.vendor));
            let (is_shared, mut rule) = (shared.contains(&rule.vendor), rule.clone());
            let is_spelled = rule.means == "=" && (is_shared || with_gpus.contains(&rule.vendor));
            if *is_users || is_known(&rule) || is_spelled {
                placing.push(((order, false), rule));
            } else if rule.clue != Clue::Product && is_shared {
                // A note or an id comes before the name, and tells a generic name from a tuned namesake.
                UNTUNED.clone_into(&mut rule.means);
                placing.push(((order, true), rule));
            }
        }
        placing.sort_by_key(|own| own.0);
        let mut rules = Vec::from_iter(placing.into_iter().map(|own| own.1).chain(facts));
        rules.dedup_by(|next, kept| {
            let [own, other] = [&*next, &*kept]
                .map(|own| (own.clue, &own.vendor, &own.means, &own.kind, own.limits));
            // An exception would reach the patterns after it.
            let is_same = own == other && !kept.patterns.contains('!');
            if is_same {
                kept.patterns.extend([" ", &next.patterns]);
                kept.openings |= next.openings;
            }
            is_same
        });
        rules
    }
}
