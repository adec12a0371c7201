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
        let generations = self.generations().into_iter();
        Vec::from_iter(generations.map(|members| self.rules_of(&members, tuned)))
    }

    fn rules_of(&self, members: &[&Architecture], tuned: &[Key]) -> Vec<Rule> {
        let tuned_of = |member: &&Architecture| {
            let found = tuned.iter().filter(|key| key.is(member.pattern.as_bytes()));
            found.map(Key::to_string).collect()
        };
        let of_members: Vec<Vec<String>> = members.iter().map(tuned_of).collect();
        // A run may state the generation as its architecture.
        let names = self.names_of(&members[0].generation);
        let by_name = names.iter().filter(|name| tuned.contains(name));
        let mut by_name = Vec::from_iter(by_name.map(Key::to_string));
        by_name.retain(|name| !of_members.concat().contains(name));
        let rule = |clue, of: &Architecture, patterns: Vec<String>, mut means: Vec<String>| {
            means.extend(by_name.clone());
            means.dedup();
            let mut rule = Rule::new(clue, &of.vendor, patterns, &means.join(" "))?;
            (rule.kind, rule.limits) = (of.kind.clone(), of.limits);
            Some(rule)
        };
        let (mut rules, mut all, mut limits) = (Vec::new(), Vec::new(), Limits::NONE);
        for (at, member) in members.iter().enumerate() {
            let mut order: Vec<usize> = (0..members.len()).collect();
            order.sort_by_key(|other| other.abs_diff(at));
            let nearest = order.iter().flat_map(|&other| of_members[other].clone());
            let nearest = nearest.take(VENDOR - ARCHITECTURE).collect();
            let patterns = vec![member.pattern.clone()];
            rules.extend(rule(Clue::Architecture, member, patterns, nearest));
            match member.pattern.strip_suffix('$') {
                Some(key) => all.push(key.to_owned()),
                None => all.extend(of_members[at].clone()),
            }
            limits.work_group = limits.work_group.min(member.limits.work_group);
            limits.local_memory = limits.local_memory.min(member.limits.local_memory);
            limits.async_mma |= member.limits.async_mma;
        }
        let patterns = names.iter().map(|name| format!("{name}$")).collect();
        let whole = rule(Clue::Generation, members[0], patterns, all);
        rules.extend(whole.map(|rule| Rule { limits, ..rule }));
        rules
    }
}
