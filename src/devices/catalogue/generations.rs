//! The rules that lead from an architecture to the tuned ones of its generation.

use super::entries::{Architecture, Catalogue};
use crate::runtime::clue::{Clue, Rule};
use crate::runtime::key::Key;
use crate::runtime::places::{ARCHITECTURE, VENDOR};
use crate::runtime::query::Limits;

impl Catalogue {
    /// The architectures of each generation, in order. One without a generation is its own.
    fn generations(&self) -> Vec<Vec<&Architecture>> {
        let mut generations: Vec<Vec<&Architecture>> = Vec::new();
        for new in &self.architectures {
            let is_its = |known: &&mut Vec<&Architecture>| {
                let is_open = known[0].vendor.is_empty() || new.vendor.is_empty();
                !new.generation.is_empty()
                    && known[0].generation.eq_ignore_ascii_case(&new.generation)
                    && (is_open || known[0].vendor == new.vendor)
            };
            match generations.iter_mut().find(is_its) {
                Some(known) => known.push(new),
                None => generations.push(vec![new]),
            }
        }
        generations
    }

    /// Every name of a generation, folded.
    fn names_of(&self, generation: &str) -> Vec<Key> {
        let others = self.other_names.get(generation).into_iter().flatten();
        let names = others
            .map(String::as_str)
            .chain([generation])
            .map(Key::squash);
        names.filter(|name| !name.is_empty()).collect()
    }

    /// The generation that an architecture belongs to, or that a name of it stands for.
    pub fn generation(&self, vendor: &Key, key: &Key) -> Option<&str> {
        let is_named = |known: &&Architecture| self.names_of(&known.generation).contains(key);
        let known = self
            .architecture(vendor, key)
            .or_else(|| self.architectures.iter().find(is_named))?;
        (!known.generation.is_empty()).then_some(&known.generation)
    }

    /// Whether `stated`, as it was written, is `architecture` or a name for its whole generation.
    pub fn agrees(&self, vendor: &Key, architecture: &Key, stated: &Key) -> bool {
        let generation = self.generation(vendor, architecture).unwrap_or_default();
        stated == architecture || self.names_of(generation).contains(stated)
    }

    /// Whether `name` stands for the whole generation of `architecture`, and for no one architecture.
    pub fn is_generation_of(&self, vendor: &Key, architecture: &Key, name: &Key) -> bool {
        self.architecture(vendor, name).is_none() && self.agrees(vendor, architecture, name)
    }

    /// For each generation, a rule for each of its architectures and one for itself, given those that are `tuned`.
    pub fn generation_rules(&self, tuned: &[Key]) -> Vec<Vec<Rule>> {
        let rules = |members: Vec<&Architecture>| {
            let tuned_of = |member: &&Architecture| {
                let found = tuned.iter().filter(|key| key.is(member.pattern.as_bytes()));
                found.map(Key::to_string).collect()
            };
            let of_members: Vec<Vec<String>> = members.iter().map(tuned_of).collect();
            // A run may state the generation as its architecture.
            let names = self.names_of(&members[0].generation);
            let by_name: Vec<String> = names
                .iter()
                .filter(|name| tuned.contains(name))
                .map(Key::to_string)
                .collect();
            let rule =
                |clue, member: &Architecture, patterns: Vec<String>, mut means: Vec<String>| {
                    means.extend(
                        by_name
                            .iter()
                            .filter(|name| !of_members.concat().contains(name))
                            .cloned(),
                    );
                    means.dedup();
                    let rule = Rule::new(clue, &member.vendor, patterns, &means.join(" "))?;
                    Some(Rule {
                        kind: member.kind.clone(),
                        limits: member.limits,
                        ..rule
                    })
                };
            let of_member = |(at, member): (usize, &&Architecture)| {
                let mut order: Vec<usize> = (0..members.len()).collect();
                order.sort_by_key(|other| other.abs_diff(at));
                let nearest = order
                    .into_iter()
                    .flat_map(|other| of_members[other].clone());
                let nearest = nearest.take(VENDOR - ARCHITECTURE).collect();
                rule(
                    Clue::Architecture,
                    member,
                    vec![member.pattern.clone()],
                    nearest,
                )
            };
            let least = |limit: fn(&Limits) -> u32| {
                members
                    .iter()
                    .map(|member| limit(&member.limits))
                    .fold(u32::MAX, u32::min)
            };
            let limits = Limits {
                work_group: least(|limits| limits.work_group),
                local_memory: least(|limits| limits.local_memory),
                async_mma: members.iter().any(|member| member.limits.async_mma),
            };
            let all = members.iter().zip(&of_members).flat_map(|(member, tuned)| {
                match member.pattern.strip_suffix('$') {
                    Some(key) => vec![key.to_owned()],
                    None => tuned.clone(),
                }
            });
            let patterns = names.iter().map(|name| format!("{name}$")).collect();
            let whole = rule(Clue::Generation, members[0], patterns, all.collect());
            let each = members.iter().enumerate().filter_map(of_member);
            each.chain(whole.map(|rule| Rule { limits, ..rule }))
                .collect()
        };
        self.generations().into_iter().map(rules).collect()
    }
}
