//! Decides which of the described devices are one card.

use std::collections::{BTreeMap, BTreeSet};

use super::aliases::Aliases;
use super::catalogue::Catalogue;
use super::rule::NameRule;
use crate::model::DeviceInfo;
use crate::runtime::hardware::{consult, recognise};
use crate::runtime::key::Key;
use crate::runtime::names::Folded;
use crate::runtime::query::Query;
use crate::runtime::words::{CUT_NAME, cut_name, read_name};

/// A described device on its way into the tree. Those with equal keys become one place.
pub struct Member {
    pub stated: DeviceInfo,
    /// How to show it.
    pub label: DeviceInfo,
    pub keys: Folded,
    /// Its name, and every alias of that.
    pub spellings: BTreeSet<String>,
    pub backends: BTreeSet<String>,
    /// Whether the architecture comes from the catalogue, and a query may state another.
    pub unstated: bool,
}

impl Member {
    pub fn new(aliases: &Aliases<'_>, stated: &DeviceInfo, backends: BTreeSet<String>) -> Self {
        let (rule, catalogue) = (aliases.rule, aliases.catalogue);
        let mut label = stated.clone();
        if !stated.is_group() {
            label.name = aliases.end(&stated.name).to_owned();
        }
        let spellings = aliases.of(&label.name).chain([&*label.name, &stated.name]);
        let spellings: BTreeSet<String> = spellings.map(str::to_owned).collect();

        let mut keys = Folded::of(&label.query());
        if keys.vendor.is_empty() {
            keys.vendor = read_name(&catalogue.folding, &stated.name).brand;
        }
        if rule.infers_architectures() {
            consult(&catalogue.placing, &mut keys, 0);
        }
        // An alias's note counts as stated, or the name would lead the other products here too.
        if keys.architecture.is_empty() && spellings.len() > 1 {
            let mut notes = BTreeSet::from_iter(spellings.iter().map(|name| aliases.noted(name)));
            notes.remove(&Key::EMPTY);
            if let (Some(only), true) = (notes.pop_first(), notes.is_empty()) {
                keys.architecture = only;
            }
        }
        rule.settle(&mut label, &mut keys);
        Self {
            stated: stated.clone(),
            label,
            keys,
            spellings,
            backends,
            unstated: false,
        }
    }

    /// Takes from the catalogue what is still open.
    fn look_up(&mut self, catalogue: &Catalogue) {
        // An alias may stand for a name that says more.
        let (own, mut stated) = (Folded::of(&Query::new(&self.stated.name)), self.keys);
        (stated.name, stated.note) = (own.name, own.note);
        let find = |keys: &Folded| recognise(&catalogue.placing, keys, 0);
        let Some((rule, architecture)) = find(&self.keys).or_else(|| find(&stated)) else {
            return;
        };
        let (keys, label) = (&mut self.keys, &mut self.label);
        if keys.vendor.is_empty() && !rule.vendor.is_empty() {
            keys.vendor = Key::verbatim(&rule.vendor);
            label.vendor.clone_from(&catalogue.vendors[&rule.vendor]);
        }
        if keys.kind.is_empty() {
            keys.kind = Key::verbatim(&rule.kind);
        }
        if keys.architecture.is_empty() && !architecture.is_empty() {
            (keys.architecture, self.unstated) = (architecture, !keys.generic);
            label.architecture = architecture.to_string();
        }
        if keys.architecture == architecture && self.stated.architecture.is_empty() {
            let known = catalogue.label(&keys.vendor, &architecture);
            label.architecture = known.unwrap_or(&label.architecture).to_owned();
        }
    }
}

/// A name that an imported table cut short joins the one full name that it starts.
pub fn join_cut_names(rule: &dyn NameRule, members: &mut [Member]) {
    let mut full: BTreeMap<Key, BTreeSet<Key>> = BTreeMap::new();
    for Member { label, keys, .. } in members.iter() {
        if label.name.len() > CUT_NAME {
            let cut = rule.name_key(cut_name(&label.name));
            full.entry(cut).or_default().insert(keys.name);
        }
    }
    full.retain(|_, names| names.len() == 1);
    for Member { label, keys, .. } in members {
        let whole = full.get(&keys.name).filter(|_| may_be_cut(&label.name));
        keys.name = *whole.and_then(BTreeSet::first).unwrap_or(&keys.name);
    }
}

/// A cut may also drop a space.
pub fn may_be_cut(name: &str) -> bool {
    (CUT_NAME - 1..=CUT_NAME).contains(&name.len())
}

/// A device that leaves a field out takes it from the devices of its name, if the first `stored` agree on it, and
/// else from the catalogue.
pub fn fill_gaps(
    rule: &dyn NameRule,
    catalogue: &Catalogue,
    members: &mut [Member],
    stored: usize,
) {
    let infers = rule.infers_architectures();
    let fill = |members: &mut [Member], field| fill(members, stored, field);
    fill(members, Field::Vendor);
    fill(members, Field::Type);
    for member in members.iter_mut() {
        let by_pocl = |name: &String| name.starts_with("pthread-") || name.starts_with("cpu-");
        let is_cpu = member.spellings.iter().any(by_pocl) || (infers && member.keys.is_processor());
        if is_cpu && member.keys.kind.is_empty() {
            member.keys.kind = Key::verbatim("cpu");
        }
    }
    if infers {
        fill(members, Field::Architecture);
    }
    for member in members.iter_mut() {
        if infers {
            member.look_up(catalogue);
        }
        if member.keys.kind.is_empty() {
            member.keys.kind = Key::verbatim("gpu");
        }
    }
    if infers {
        // A name that says too little joins its one namesake that had a note.
        fill(members, Field::Architecture);
    }
}

/// The widest comes first.
#[derive(Clone, Copy)]
enum Field {
    Vendor,
    Type,
    Architecture,
}

impl Member {
    /// What namesakes must agree on to share a field, and that field's key and label. None if it shares nothing.
    fn share(&mut self, field: Field) -> Option<(Vec<Key>, &mut Key, &mut String)> {
        let Self { keys, label, .. } = self;
        let family = [keys.name, keys.vendor, keys.kind][..=field as usize].to_vec();
        match field {
            _ if label.is_group() => None,
            Field::Vendor => Some((family, &mut keys.vendor, &mut label.vendor)),
            Field::Type => Some((family, &mut keys.kind, &mut label.kind)),
            Field::Architecture if keys.generic => None,
            Field::Architecture => Some((family, &mut keys.architecture, &mut label.architecture)),
        }
    }
}

/// Fills in one field within each family whose stored members state only one value of it.
fn fill(members: &mut [Member], stored: usize, field: Field) {
    let mut stated: BTreeMap<_, BTreeMap<Key, String>> = BTreeMap::new();
    let known = members[..stored]
        .iter_mut()
        .flat_map(|own| own.share(field));
    for (family, key, label) in known.filter(|own| !own.1.is_empty()) {
        let values = stated.entry(family).or_default();
        values.entry(*key).or_insert_with(|| label.clone());
    }
    stated.retain(|_, values| values.len() == 1);
    let all = members.iter_mut().flat_map(|own| own.share(field));
    for (family, key, label) in all.filter(|own| own.1.is_empty()) {
        if let Some(found) = stated.get(&family).and_then(BTreeMap::first_key_value) {
            (*key, *label) = (*found.0, found.1.clone());
        }
    }
}
