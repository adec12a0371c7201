//! The catalogue: the built-in entries with a user's on top, and the rules that recognise a device.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::patterns::{compile, compile_ids};
use super::vendor_file::{VendorFile, vendor_files};
use crate::model::Hardware;
use crate::runtime::clue::{Clue, Rule};
use crate::runtime::hardware::recognise;
use crate::runtime::key::Key;
use crate::runtime::names::{Folded, architecture_key, fold_type, vendor_key};
use crate::runtime::query::Limits;
use crate::runtime::words::LEADING;

/// An architecture, or a pattern for a series of them.
#[derive(Clone, Default)]
pub struct Architecture {
    pub label: String,
    pub pattern: String,
    pub vendor: String,
    pub kind: String,
    /// As it is shown; empty if it stands alone.
    pub generation: String,
    pub limits: Limits,
}

/// Where a rule comes from, for people.
#[derive(Clone)]
pub struct Reason {
    pub clue: Clue,
    pub architecture: Key,
    /// As it was written.
    pub pattern: String,
    pub is_users: bool,
}

#[derive(Clone, Default)]
pub struct Catalogue {
    /// The rules that fold a query, in the order of their clues.
    pub folding: Vec<Rule>,
    /// The rules that give an architecture: users' first, then by note, by id and by name.
    pub placing: Vec<Rule>,
    /// For each of those, its patterns as written and as compiled, and whether it is a user's.
    pub(super) origins: Vec<(Vec<(String, String)>, bool)>,
    pub(super) architectures: Vec<Architecture>,
    /// A generation's other names.
    pub(super) other_names: BTreeMap<String, Vec<String>>,
    /// How each folded vendor is shown.
    pub vendors: BTreeMap<String, String>,
}

pub fn built_in() -> &'static Arc<Catalogue> {
    static BUILT_IN: LazyLock<Arc<Catalogue>> = LazyLock::new(|| {
        let (files, mut catalogue) = (vendor_files(), Catalogue::default());
        catalogue.folding = files.iter().flat_map(VendorFile::folding_rules).collect();
        catalogue.folding.sort_by_key(|rule| rule.clue);
        files.into_iter().for_each(|file| catalogue.add_file(file));
        Arc::new(catalogue.sorted())
    });
    &BUILT_IN
}

impl Catalogue {
    pub fn with(users: &[Hardware]) -> Arc<Self> {
        if users.is_empty() {
            return Arc::clone(built_in());
        }
        let mut catalogue = Self::clone(built_in());
        users.iter().for_each(|entry| catalogue.add(entry, true));
        Arc::new(catalogue.sorted())
    }

    fn add_file(&mut self, file: VendorFile) {
        let vendor = file.key();
        self.vendors.insert(vendor.clone(), file.vendor.clone());
        let limits = Limits::new(
            file.max_work_group.unwrap_or(u32::MAX),
            file.max_local_memory.unwrap_or(u32::MAX),
        );
        let blank = Architecture {
            vendor,
            kind: "gpu".to_owned(),
            limits,
            ..Architecture::default()
        };
        self.add_rule(
            Clue::Note,
            &blank,
            "=",
            compiled(&file.spelled_notes),
            false,
        );
        for entry in file.hardware {
            let pattern = format!("{}$", Key::squash(&entry.architecture));
            if self.architectures.iter().all(|own| own.pattern != pattern) {
                let label = entry.architecture.clone();
                self.architectures.push(Architecture {
                    label,
                    pattern,
                    ..blank.clone()
                });
            }
            self.add(&entry, false);
        }
        for (generation, series) in &file.series {
            self.architectures
                .extend(series.iter().map(|models| Architecture {
                    pattern: compile(models),
                    generation: generation.clone(),
                    ..blank.clone()
                }));
        }
        self.other_names.extend(file.generations);
    }

    /// What an entry leaves out, it takes from the known architecture of that name.
    fn add(&mut self, entry: &Hardware, is_users: bool) {
        let vendor = vendor_key(&self.folding, &entry.vendor);
        let key = architecture_key(&self.folding, &entry.architecture, &vendor).to_string();
        let (vendor, pattern) = (vendor.to_string(), format!("{key}$"));
        if !vendor.is_empty() {
            self.vendors
                .entry(vendor.clone())
                .or_insert_with(|| entry.vendor.clone());
        }
        let is_it = |known: &Architecture| {
            Key::verbatim(&key).is(known.pattern.as_bytes())
                && (vendor.is_empty() || known.vendor == vendor)
        };
        let at = self.architectures.iter().position(is_it);
        let mut new = at.map_or_else(Architecture::default, |at| self.architectures[at].clone());
        let is_new = new.pattern != pattern;
        if is_new {
            (new.label, new.pattern) = (entry.architecture.trim().to_owned(), pattern);
        }
        let kind = fold_type(&entry.kind).to_string();
        for (field, given) in [
            (&mut new.vendor, &vendor),
            (&mut new.kind, &kind),
            (&mut new.generation, &entry.generation),
        ] {
            if !given.is_empty() {
                field.clone_from(given);
            }
        }
        new.limits.async_mma = entry.async_mma.unwrap_or(new.limits.async_mma);
        new.limits.work_group = entry.max_work_group.unwrap_or(new.limits.work_group);
        new.limits.local_memory = entry.max_local_memory.unwrap_or(new.limits.local_memory);

        let ids = entry
            .ids
            .iter()
            .map(|ids| (ids.to_string(), compile_ids(ids)));
        self.add_rule(Clue::Note, &new, &key, compiled(&entry.notes), is_users);
        self.add_rule(Clue::Id, &new, &key, ids.collect(), is_users);
        let clue = if is_users { Clue::Word } else { Clue::Product };
        self.add_rule(clue, &new, &key, name_patterns(entry, is_users), is_users);
        match at {
            _ if key.is_empty() => {}
            Some(at) if !is_new => self.architectures[at] = new,
            _ => self
                .architectures
                .insert(at.unwrap_or(self.architectures.len()), new),
        }
    }

    fn add_rule(
        &mut self,
        clue: Clue,
        of: &Architecture,
        means: &str,
        patterns: Vec<(String, String)>,
        is_users: bool,
    ) {
        let compiled = patterns.iter().map(|pattern| pattern.1.clone());
        if let Some(rule) = Rule::new(clue, &of.vendor, compiled, means) {
            self.placing.push(Rule {
                kind: of.kind.clone(),
                ..rule
            });
            self.origins.push((patterns, is_users));
        }
    }

    fn sorted(mut self) -> Self {
        let mut rules: Vec<_> = self.placing.into_iter().zip(self.origins).collect();
        rules.sort_by_key(|(rule, (_, is_users))| (!is_users).then_some(rule.clue));
        (self.placing, self.origins) = rules.into_iter().unzip();
        self
    }

    pub(super) fn architecture(&self, vendor: &Key, key: &Key) -> Option<&Architecture> {
        let of_vendor = |known: &Architecture| {
            known.vendor.is_empty() || known.vendor.as_bytes() == vendor.bytes()
        };
        (self.architectures.iter())
            .find(|known| key.is(known.pattern.as_bytes()) && of_vendor(known))
    }

    /// How an architecture is shown, if it has an entry of its own.
    pub fn label(&self, vendor: &Key, key: &Key) -> Option<&str> {
        let label = &self.architecture(vendor, key)?.label;
        (!label.is_empty()).then_some(label)
    }

    /// Each rule on names, with its patterns as they were written.
    #[cfg(feature = "review")]
    pub fn names(&self) -> impl Iterator<Item = (&Rule, impl Iterator<Item = &str>)> {
        let rules = self.placing.iter().zip(&self.origins);
        let on_names = rules.filter(|(rule, _)| matches!(rule.clue, Clue::Word | Clue::Product));
        on_names.map(|(rule, (patterns, _))| (rule, patterns.iter().map(|pattern| &*pattern.0)))
    }

    /// The pattern by which [`recognise`] knows a device.
    pub fn reason(&self, asked: &Folded, device_id: u32) -> Option<Reason> {
        let (rule, architecture) = recognise(&self.placing, asked, device_id)?;
        let at = self
            .placing
            .iter()
            .position(|other| std::ptr::eq(other, rule))?;
        let (patterns, is_users) = &self.origins[at];
        let (pattern, _) = patterns.iter().find(|(_, patterns)| {
            let alone = Rule {
                patterns: patterns.clone(),
                ..rule.clone()
            };
            recognise(&[alone], asked, device_id).is_some()
        })?;
        Some(Reason {
            clue: rule.clue,
            architecture,
            pattern: pattern.clone(),
            is_users: *is_users,
        })
    }
}

/// Each pattern as it was written, and as it is matched.
fn compiled(patterns: &[String]) -> Vec<(String, String)> {
    Vec::from_iter(patterns.iter().map(|own| (own.clone(), compile(own))))
}

/// The exceptions, then the names. A user's may start at any word, and with the vendor, which folding drops.
fn name_patterns(entry: &Hardware, is_users: bool) -> Vec<(String, String)> {
    let mut all = compiled(&[&entry.except[..], &entry.names].concat());
    for (at, (_, pattern)) in all.iter_mut().enumerate() {
        let dropped = pattern.len() - Key::verbatim(&*pattern).after(LEADING).bytes().len();
        // A pattern may be too long for a key, or hold nothing but the vendor.
        let is_whole = |rest: &&str| is_users && rest.contains(char::is_alphanumeric);
        let rest = pattern.get(dropped..).filter(is_whole).unwrap_or(pattern);
        *pattern = match at < entry.except.len() {
            true if is_users => format!("!{rest} !*.{rest}"),
            true => format!("!{rest}"),
            false => rest.to_owned(),
        };
    }
    all
}

#[cfg(test)]
mod tests {
    use super::{Clue, Key, built_in};

    /// Generated code may carry any rule without the others, so none may count on coming second.
    #[test]
    fn no_name_matches_two_rules() {
        let rules = built_in().placing.iter();
        let rules: Vec<_> = rules.filter(|rule| rule.clue == Clue::Product).collect();
        for rule in &rules {
            let patterns = rule.patterns.split(' ');
            for (pattern, digit) in
                patterns.flat_map(|pattern| ('0'..='9').map(move |digit| (pattern, digit)))
            {
                let name = Key::squash(&pattern.replace(['#', '?'], &digit.to_string()));
                let matching = rules.iter().filter(|other| {
                    other.vendor == rule.vendor && name.is(other.patterns.as_bytes())
                });
                assert!(matching.count() <= 1, "{name}");
            }
        }
    }
}
