//! A database's tree of places, with the index that finds them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::catalogue::Catalogue;
use super::member::may_be_cut;
use super::place::Place;
use super::rule::NameRule;
use crate::model::{Scope, Settings};
use crate::runtime::clue::Rule;
use crate::runtime::hardware::{consult, other_name};
use crate::runtime::identify::cut_key;
use crate::runtime::key::Key;
use crate::runtime::locate::{UNSTATED, backend_of, fit};
use crate::runtime::names::{Folded, fold_backend, fold_type};
use crate::runtime::places::{BACKEND, Device, Level, PlaceId, Places};
use crate::runtime::query::{Limits, Query};

/// Places are numbered in 16 bits, and an export writes the largest number for "none".
pub const MOST_PLACES: usize = u16::MAX as usize - 1;

#[derive(Clone)]
pub struct Directory {
    pub rule: &'static dyn NameRule,
    pub catalogue: Arc<Catalogue>,
    /// The catalogue's rules for these places.
    rules: Vec<Rule>,
    pub places: Vec<Place>,
    /// For each of the database's devices: its card, or the group that it holds fallbacks for. An export has none.
    pub homes: Vec<PlaceId>,
    /// As [`Places`] has them.
    tree: Vec<(u16, Level, Vec<u8>)>,
    keys: Vec<(Vec<u8>, u16)>,
    /// What a query for each place finds.
    devices: Vec<OnceLock<Device>>,
    /// The features that kernels may need; at most 32.
    pub features: Vec<String>,
    /// The cards by their folded names, and the groups by the empty name. Scopes go by these under every rule.
    by_name: BTreeMap<Key, Vec<PlaceId>>,
}

impl Directory {
    /// Keys are folded here, never stored, so folding can improve without a migration.
    pub fn new(
        rule: &'static dyn NameRule,
        catalogue: Arc<Catalogue>,
        places: Vec<Place>,
        homes: Vec<PlaceId>,
    ) -> Self {
        let infers = rule.infers_architectures();
        let (mut index, mut tree) = (Vec::new(), Vec::new());
        let mut by_name: BTreeMap<Key, Vec<PlaceId>> = BTreeMap::new();
        for (id, place) in (0..).map(PlaceId).zip(&places) {
            let keys = rule.keys(place);
            let tag = match place.level {
                Level::Vendor => fold_type(&place.label.kind),
                Level::Architecture if infers => keys[0],
                _ if place.unstated => Key::verbatim(UNSTATED),
                _ => fold_backend(&place.backend),
            };
            let parent = place.parent.map_or(0, |parent| parent.0);
            tree.push((parent, place.level, tag.bytes().to_vec()));
            index.extend(keys.into_iter().map(|key| (key, id)));
            let mut names = Vec::from_iter((place.level != Level::Device).then_some(Key::EMPTY));
            for spelling in place.names() {
                let asked = Folded::of(&Query::new(spelling));
                names.push(asked.name);
                if infers && may_be_cut(spelling) {
                    index.push((cut_key(asked.name), id));
                }
                let name = other_name(&catalogue.folding, &asked);
                if infers && name.bytes().len() < asked.name.bytes().len() {
                    let shortest = other_name(&catalogue.folding, &Folded { name, ..asked });
                    index.push((shortest, id));
                    names.push(name);
                }
            }
            for name in names {
                let named = by_name.entry(name).or_default();
                named.extend((named.last() != Some(&id)).then_some(id));
            }
        }
        index.sort();
        index.dedup();
        let key = |(key, place): &(Key, PlaceId)| (key.bytes().to_vec(), place.0);
        let mut directory = Self {
            rule,
            rules: catalogue.folding.clone(),
            catalogue,
            devices: vec![OnceLock::new(); places.len()],
            places,
            homes,
            tree,
            keys: index.iter().map(key).collect(),
            features: Vec::new(),
            by_name,
        };
        if let Some(tuned) = directory.architectures() {
            let generations = directory.catalogue.generation_rules(&tuned);
            directory.rules.extend(directory.catalogue.placing.clone());
            directory.rules.extend(generations.into_iter().flatten());
        }
        directory
    }

    /// The directory of an export.
    pub fn of_export(
        rule: &'static dyn NameRule,
        settings: &Settings,
        mut places: Vec<Place>,
    ) -> Self {
        let catalogue = Catalogue::with(&settings.hardware);
        if rule.infers_architectures() {
            // Before there was a catalogue, a generic name got no architecture from its note.
            let noted = |name: &String| stated(&catalogue, &Query::new(name)).architecture;
            for card in places.iter_mut().filter(|place| place.is_card()) {
                card.unstated |= card.label.architecture.is_empty()
                    && card.spellings.iter().any(|name| !noted(name).is_empty());
            }
            join_namesakes(&mut places);
        }
        Self::new(rule, catalogue, places, Vec::new())
    }

    /// The same directory for a table that has lost some places.
    pub fn with_places(&self, places: Vec<Place>) -> Self {
        Self {
            features: self.features.clone(),
            ..Self::new(self.rule, Arc::clone(&self.catalogue), places, Vec::new())
        }
    }

    /// The architectures that have a place; none if the policy has no use for the catalogue's.
    fn architectures(&self) -> Option<Vec<Key>> {
        let nodes = self.tree.iter().filter(|own| own.1 == Level::Architecture);
        let keys = nodes.map(|node| Key::verbatim(&node.2));
        self.rule.infers_architectures().then(|| keys.collect())
    }

    /// The rules that can change an answer, if no row needs more than `demand`.
    pub fn needed_rules(&self, demand: Limits, writes_runs: bool) -> Vec<Rule> {
        let (places, tuned) = (&self.places, self.architectures());
        self.catalogue
            .needed_rules(places, tuned.as_deref(), demand, writes_runs)
    }

    pub fn tree(&self) -> Places<'_> {
        Places {
            tree: &self.tree,
            keys: &self.keys,
            features: &self.features,
            rules: &self.rules,
        }
    }

    pub fn root(&self) -> PlaceId {
        self.tree().root()
    }

    /// The place of `level` that holds `place`, or is it.
    pub fn enclosing(&self, place: PlaceId, level: Level) -> Option<PlaceId> {
        self.tree().enclosing(place, level)
    }

    /// A device of which only `place` is known.
    pub fn device_at(&self, place: PlaceId) -> Device {
        Device::at(&self.tree(), place)
    }

    /// The same, with all that the catalogue knows of it: its limits, and the others of its generation.
    pub fn device(&self, place: PlaceId) -> Device {
        *self.devices[place.index()].get_or_init(|| {
            let device = self.identify(&self.get(place).query());
            let is_it = place != self.root() && device.steps().any(|step| step.first == place);
            if is_it { device } else { self.device_at(place) }
        })
    }

    pub fn get(&self, place: PlaceId) -> &Place {
        &self.places[place.index()]
    }

    pub fn all(&self) -> impl Iterator<Item = (PlaceId, &Place)> {
        (0..u16::MAX).map(PlaceId).zip(&self.places)
    }

    pub fn title(&self, place: PlaceId) -> String {
        self.get(place).title()
    }

    /// `place`, then each place that holds it.
    pub fn lineage(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> + '_ {
        std::iter::successors(Some(place), |&place| self.get(place).parent)
    }

    /// The groups that hold `place` or are it, narrowest first.
    pub fn groups_of(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> + '_ {
        self.lineage(place).filter(|&place| self.is_group(place))
    }

    pub fn holds(&self, outer: PlaceId, place: PlaceId) -> bool {
        self.lineage(place).any(|ancestor| ancestor == outer)
    }

    /// The card of a backend's place; any other place itself.
    pub fn card_of(&self, place: PlaceId) -> PlaceId {
        let found = self.get(place);
        found
            .parent
            .filter(|_| !found.backend.is_empty())
            .unwrap_or(place)
    }

    /// Whether the place has a fallback row. Devices that name no vendor are no group.
    pub fn is_group(&self, place: PlaceId) -> bool {
        let place = self.get(place);
        place.level != Level::Device
            && !(place.level == Level::Vendor && place.label.vendor.is_empty())
    }

    /// The place of the runs that the database's `device`th device made under `backend`.
    pub fn place_of(&self, device: usize, backend: &str) -> PlaceId {
        let home = self.homes[device];
        backend_of(&self.tree(), home, backend).unwrap_or(home)
    }

    pub fn identify(&self, query: &Query<'_>) -> Device {
        self.rule.identify(&self.tree(), query)
    }

    /// The place here that stands for a place of another directory.
    pub fn counterpart(&self, other: &Place) -> Option<PlaceId> {
        let device = self.identify(&other.query());
        if !other.backend.is_empty() {
            return device.place(BACKEND);
        }
        // A query without a backend has no step for one.
        let mut steps = device.steps();
        steps
            .find(|step| step.level == other.level && !step.same_generation)
            .map(|step| step.first)
    }

    /// The places that a ban or a pin holds for: those it names, and the architectures of a generation that it names.
    pub fn covered(&self, scope: &Scope) -> Vec<PlaceId> {
        let mut places = self.named(scope);
        let asked = Folded::of(&scope.device.query());
        if scope.device.is_group()
            && !asked.architecture.is_empty()
            && self.rule.infers_architectures()
        {
            let groups = self.by_name.get(&Key::EMPTY).into_iter().flatten();
            for group in groups.map(|&group| self.get(group)) {
                let own = Folded::of(&group.label.query());
                if self.catalogue.is_generation_of(
                    &own.vendor,
                    &own.architecture,
                    &asked.architecture,
                ) {
                    let narrower = scope.clone().architecture(&group.label.architecture);
                    places.extend(self.named(&narrower));
                }
            }
            places.sort();
            places.dedup();
        }
        places
    }

    /// The places that a scope names: every one that fits all that it states.
    pub fn named(&self, scope: &Scope) -> Vec<PlaceId> {
        let asked = match scope.device.query() {
            query if self.rule.infers_architectures() => stated(&self.catalogue, &query),
            query => Folded::of(&query),
        };
        let level = match &scope.device {
            device if !device.name.is_empty() => Level::Device,
            device if !device.architecture.is_empty() => Level::Architecture,
            device if !device.vendor.is_empty() => Level::Vendor,
            _ => Level::Global,
        };
        let fits = |&place: &PlaceId| {
            let stored = Folded::of(&self.get(place).label.query());
            let has = |level: Level, key: &Key| match level {
                Level::Vendor => *key == stored.vendor,
                _ => *key == stored.architecture || (key.is_empty() && self.get(place).unstated),
            };
            let may_join = |_, stored: bool| stored || (level == Level::Device && !asked.generic);
            self.get(place).level == level
                && fit(&asked, stored.kind.bytes(), &has, &may_join).is_some()
        };
        let named = self.by_name.get(&asked.name).into_iter().flatten();
        let places = named.copied().filter(fits);
        if level != Level::Device || fold_backend(&scope.backend).is_empty() {
            return places.collect();
        }
        places
            .filter_map(|card| backend_of(&self.tree(), card, &scope.backend))
            .collect()
    }
}

/// An older export may hold cards whose names now fold alike, and a name that fits several finds none. Their times
/// are gone and cannot be pooled, so the card with the plainest name answers for all.
fn join_namesakes(places: &mut [Place]) {
    let mut cards = Vec::from_iter((0..places.len()).filter(|&at| places[at].is_card()));
    cards.sort_by_key(|&at| places[at].label.name.len());
    let mut plainest = BTreeMap::new();
    for at in cards {
        let name = Folded::of(&Query::new(&places[at].label.name)).name;
        let first = *plainest.entry((places[at].parent, name)).or_insert(at);
        let spellings = std::mem::take(&mut places[at].spellings);
        places[first].spellings.extend(spellings);
    }
}

/// A query folded, with the architecture that the note on a generic name states.
fn stated(catalogue: &Catalogue, query: &Query<'_>) -> Folded {
    let mut asked = Folded::of(query);
    consult(&catalogue.placing, &mut asked, 0);
    asked
}
