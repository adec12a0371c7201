//! Picks the rules that can change what a table answers, which are all that generated code carries.

use std::collections::BTreeSet;

use super::entries::Catalogue;
use crate::devices::place::Place;
use crate::runtime::clue::{Clue, Rule};
use crate::runtime::key::Key;
use crate::runtime::names::Folded;
use crate::runtime::places::Level;
use crate::runtime::query::{Limits, Query};

/// Stands for any architecture that nothing was tuned on.
const UNTUNED: &str = "?";

/// `tuned` are the places' architectures, or none if the policy has no use for hardware. No row needs more than `demand`.
/// Code that `writes_runs` must know a generic name before its vendor has a row.
pub fn needed_rules(
    catalogue: &Catalogue,
    places: &[Place],
    tuned: Option<&[Key]>,
    demand: Limits,
    writes_runs: bool,
) -> Vec<Rule> {
    // Each way in which a place could be asked for, and whether it is a processor.
    let mut asked = Vec::new();
    for place in places {
        let names = place
            .spellings
            .iter()
            .filter(|_| place.level == Level::Device);
        let by_architecture = Query::default().architecture(&place.label.architecture);
        let queries = names
            .map(|name| Query::new(name))
            .chain([place.query(), by_architecture]);
        asked.extend(queries.map(|query| {
            (
                Folded::by(&catalogue.folding, &query),
                place.label.kind == "CPU",
            )
        }));
    }
    let vendors = |keep: &dyn Fn(&Folded, bool) -> bool| -> BTreeSet<String> {
        let kept = asked.iter().filter(|(asked, is_cpu)| keep(asked, *is_cpu));
        kept.map(|(asked, _)| asked.vendor.to_string()).collect()
    };
    let (present, with_gpus) = (vendors(&|_, _| true), vendors(&|_, is_cpu| !is_cpu));
    let hardware = tuned.map_or_else(Vec::new, |tuned| {
        hardware_rules(
            catalogue,
            tuned,
            demand,
            &with_gpus,
            vendors(&|asked, _| asked.generic),
        )
    });

    let folding = catalogue.folding.iter().filter_map(|rule| {
        let is_placed = hardware
            .iter()
            .any(|other| other.vendor == rule.vendor && other.kind != "cpu");
        match rule.clue {
            _ if is_placed || with_gpus.contains(&rule.vendor) => Some(rule.clone()),
            Clue::Vendor => Some(rule.clone()),
            Clue::Generic if writes_runs => Some(rule.clone()),
            Clue::Brand | Clue::Tail if present.contains(&rule.vendor) => Some(rule.clone()),
            // Its own name must still keep Apple's A16 from the rows of NVIDIA's.
            Clue::Brand => {
                let own = rule
                    .patterns
                    .split(' ')
                    .filter(|brand| brand.starts_with(&rule.vendor));
                Rule::new(Clue::Brand, &rule.vendor, own.map(str::to_owned), "")
            }
            _ => None,
        }
    });
    folding
        .collect::<Vec<_>>()
        .into_iter()
        .chain(hardware)
        .collect()
}

/// `shared` are the vendors that have a card with a generic name.
fn hardware_rules(
    catalogue: &Catalogue,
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
    let generations = catalogue.generation_rules(tuned).into_iter();
    let facts: Vec<Rule> = generations
        .filter(|rules| rules.iter().any(matters))
        .flatten()
        .collect();
    let is_known = |rule: &Rule| {
        facts
            .iter()
            .any(|fact| Key::verbatim(&rule.means).is(fact.patterns.as_bytes()))
    };
    shared.extend(
        facts
            .iter()
            .filter(|fact| fact.kind != "cpu")
            .map(|fact| fact.vendor.clone()),
    );

    let mut placing = Vec::new();
    for (rule, (_, is_users)) in catalogue.placing.iter().zip(&catalogue.origins) {
        let order = (!is_users).then(|| (rule.clue, rule.vendor.clone()));
        if *is_users
            || is_known(rule)
            || (rule.means == "="
                && with_gpus
                    .union(&shared)
                    .any(|vendor| *vendor == rule.vendor))
        {
            placing.push(((order, false), rule.clone()));
        } else if rule.clue != Clue::Product && shared.contains(&rule.vendor) {
            // A note or an id comes before the name, and tells a generic name from a tuned namesake.
            placing.push((
                (order, true),
                Rule {
                    means: UNTUNED.to_owned(),
                    ..rule.clone()
                },
            ));
        }
    }
    placing.sort_by(|a, b| a.0.cmp(&b.0));
    let mut rules: Vec<Rule> = placing
        .into_iter()
        .map(|(_, rule)| rule)
        .chain(facts)
        .collect();
    rules.dedup_by(|next, kept| {
        let rest = |rule: &Rule| {
            (
                rule.clue,
                rule.vendor.clone(),
                rule.means.clone(),
                rule.kind.clone(),
                rule.limits,
            )
        };
        // An exception would reach the patterns after it.
        let is_same = rest(next) == rest(kept) && !kept.patterns.contains('!');
        if is_same {
            kept.patterns.extend([" ", &next.patterns]);
            kept.openings |= next.openings;
        }
        is_same
    });
    rules
}
