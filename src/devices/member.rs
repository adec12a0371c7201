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
        let Folded { name, note, .. } = Folded::of(&Query::new(&self.stated.name));
        let found = [
            self.keys,
            Folded {
                name,
                note,
                ..self.keys
            },
        ]
        .map(|keys| recognise(&catalogue.placing, &keys, 0));
        let Some((rule, architecture)) = found[0].or(found[1]) else {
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
    for member in members
        .iter()
        .filter(|member| member.label.name.len() > CUT_NAME)
    {
        let cut = rule.name_key(cut_name(&member.label.name));
        full.entry(cut).or_default().insert(member.keys.name);
    }
    for member in members
        .iter_mut()
        .filter(|member| may_be_cut(&member.label.name))
    {
        let names = full.get(&member.keys.name).filter(|names| names.len() == 1);
        member.keys.name = names
            .and_then(BTreeSet::first)
            .copied()
            .unwrap_or(member.keys.name);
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
    let of_name = |member: &Member, wider: [Key; 2]| {
        (!member.label.is_group()).then_some((member.keys.name, wider))
    };
    fill(
        members,
        stored,
        |member| of_name(member, [Key::EMPTY; 2]),
        |member| (&mut member.keys.vendor, &mut member.label.vendor),
    );
    fill(
        members,
        stored,
        |member| of_name(member, [member.keys.vendor, Key::EMPTY]),
        |member| (&mut member.keys.kind, &mut member.label.kind),
    );
    let infers = rule.infers_architectures();
    let share_architectures = |members: &mut [Member]| {
        fill(
            members,
            stored,
            |member| {
                of_name(member, [member.keys.vendor, member.keys.kind])
                    .filter(|_| !member.keys.generic)
            },
            |member| {
                (
                    &mut member.keys.architecture,
                    &mut member.label.architecture,
                )
            },
        );
    };
    for member in members.iter_mut() {
        let by_pocl = |name: &String| name.starts_with("pthread-") || name.starts_with("cpu-");
        let is_cpu = member.spellings.iter().any(by_pocl) || (infers && member.keys.is_processor());
        if is_cpu && member.keys.kind.is_empty() {
            member.keys.kind = Key::verbatim("cpu");
        }
    }
    if infers {
        share_architectures(members);
        members
            .iter_mut()
            .for_each(|member| member.look_up(catalogue));
    }
    for member in members
        .iter_mut()
        .filter(|member| member.keys.kind.is_empty())
    {
        member.keys.kind = Key::verbatim("gpu");
    }
    if infers {
        // A name that says too little joins its one namesake that had a note.
        share_architectures(members);
    }
}

/// Fills in one `field`, as key and label, within each `family` whose stored members state only one value of it.
fn fill<F: Ord>(
    members: &mut [Member],
    stored: usize,
    family: impl Fn(&Member) -> Option<F>,
    field: fn(&mut Member) -> (&mut Key, &mut String),
) {
    let mut stated: BTreeMap<F, BTreeMap<Key, String>> = BTreeMap::new();
    for member in &mut members[..stored] {
        if let (Some(family), (key, label)) = (family(member), field(member))
            && !key.is_empty()
        {
            stated
                .entry(family)
                .or_default()
                .entry(*key)
                .or_insert_with(|| label.clone());
        }
    }
    for member in members {
        let agreed = family(member)
            .and_then(|family| stated.get(&family))
            .filter(|values| values.len() == 1);
        if let (Some(found), (key, label)) =
            (agreed.and_then(BTreeMap::first_key_value), field(member))
            && key.is_empty()
        {
            (*key, *label) = (*found.0, found.1.clone());
        }
    }
}
