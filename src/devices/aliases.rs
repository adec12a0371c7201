//! Follows the names that a database says are one product.

use std::collections::BTreeMap;

use super::catalogue::Catalogue;
use super::rule::NameRule;
use crate::runtime::hardware::consult;
use crate::runtime::key::Key;
use crate::runtime::names::Folded;
use crate::runtime::query::Query;

/// Names by the key of the name that leads to them, each with the architecture that this one's note states.
type Index<'a> = BTreeMap<Key, Vec<(Key, &'a str)>>;

pub struct Aliases<'a> {
    pub rule: &'a dyn NameRule,
    pub catalogue: &'a Catalogue,
    next: Index<'a>,
    /// Each alias, under the name where it ends.
    by_end: Index<'a>,
}

impl<'a> Aliases<'a> {
    pub fn new(
        rule: &'a dyn NameRule,
        catalogue: &'a Catalogue,
        pairs: &'a BTreeMap<String, String>,
    ) -> Self {
        let mut aliases = Self {
            rule,
            catalogue,
            next: Index::new(),
            by_end: Index::new(),
        };
        aliases.next = aliases.index(pairs.iter().map(|(alias, name)| (&**alias, &**name)));
        aliases.by_end = aliases.index(pairs.keys().map(|alias| (aliases.end(alias), &**alias)));
        aliases
    }

    /// Where a name's aliases end. In a ring, that is its smallest name.
    pub fn end(&self, name: &'a str) -> &'a str {
        let mut trail = Vec::new();
        let mut last = name;
        while let Some(next) = self.find(&self.next, last).next() {
            if let Some(start) = trail.iter().position(|&seen| seen == next) {
                return trail[start..].iter().min().copied().unwrap_or(name);
            }
            trail.push(next);
            last = next;
        }
        last
    }

    /// The aliases that end at a name.
    pub fn of(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.find(&self.by_end, name)
    }

    /// The architecture that the note on a generic name states, or the empty key.
    pub fn noted(&self, name: &str) -> Key {
        let mut keys = Folded::of(&Query::new(name));
        if self.rule.infers_architectures() {
            consult(&self.catalogue.placing, &mut keys, 0);
        }
        keys.architecture
    }

    fn index(&self, pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Index<'a> {
        let mut index = Index::new();
        for (from, to) in pairs {
            let entry = index.entry(self.rule.name_key(from)).or_default();
            entry.push((self.noted(from), to));
        }
        index
    }

    /// With a note, a generic name means only one of the products that share it.
    fn find(&self, index: &Index<'a>, name: &str) -> impl Iterator<Item = &'a str> {
        let namesakes = index.get(&self.rule.name_key(name)).into_iter().flatten();
        namesakes
            .filter(move |(noted, _)| noted.is_empty() || *noted == self.noted(name))
            .map(|&(_, to)| to)
    }
}
