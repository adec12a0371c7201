//! Whom the page answers for: each known device, and an untuned device of each group or architecture.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::answer::Request;
use crate::devices::{Device, Key, Level, Place, PlaceId, fold_architecture, fold_vendor};
use crate::model::{DeviceInfo, Scope};
use crate::select::Table;

#[derive(Serialize)]
pub struct Subject {
    /// No other subject has it.
    name: String,
    level: Level,
    /// Its vendor, type and architecture.
    group: String,
    /// Such as `Ampere`.
    generation: Option<String>,
    /// A device's spellings, or the products that the catalogue puts in an architecture.
    names: Vec<String>,
    /// The folded names by which a lookup finds a device.
    keys: Vec<String>,
    /// Both are folded.
    vendor: String,
    architecture: String,
    /// What asks `tunedb lookup` the same question.
    flags: Vec<(&'static str, String)>,
    /// The number of the narrowest group that holds it.
    parent: Option<usize>,
    /// Those in which its card has a row of some kernel. It may not support the others.
    pub precisions: BTreeSet<String>,
    #[serde(skip)]
    pub scope: Scope,
    #[serde(skip)]
    pub device: Device,
    /// Where its own runs are. A group has none.
    #[serde(skip)]
    pub own: Option<PlaceId>,
}

impl Subject {
    fn new(table: &Table, label: &DeviceInfo, backend: &String) -> Self {
        let DeviceInfo {
            vendor,
            kind,
            architecture,
            name,
        } = label;
        let scope = Scope::new().device(name).vendor(vendor).device_type(kind);
        let scope = scope.architecture(architecture).backend(backend);
        let flags = [
            ("--device", name),
            ("--vendor", vendor),
            ("--type", kind),
            ("--architecture", architecture),
            ("--backend", backend),
        ];
        let stated = flags.into_iter().filter(|(_, value)| !value.is_empty());
        let request = Request::new("").scope(scope.clone());
        let maker = fold_vendor(vendor);
        let folded = fold_architecture(architecture, &maker);
        let generation = table.directory.catalogue.generation(&maker, &folded);
        Self {
            generation: generation.map(str::to_owned),
            name: format!("untuned {}", format!("{vendor} {architecture}").trim()),
            level: Level::Architecture,
            group: format!("{vendor} {kind} {architecture}").trim().to_owned(),
            names: Vec::new(),
            keys: Vec::new(),
            vendor: maker.to_string(),
            architecture: folded.to_string(),
            flags: stated.map(|(flag, value)| (flag, value.clone())).collect(),
            parent: None,
            precisions: BTreeSet::new(),
            device: request.with_query(|query| table.directory.identify(query)),
            scope,
            own: None,
        }
    }
}

pub struct Subjects {
    pub all: Vec<Subject>,
    pub numbers: BTreeMap<PlaceId, usize>,
}

impl Subjects {
    pub fn of(table: &Table) -> Self {
        let directory = &table.directory;
        let mut shown = BTreeSet::new();
        for (index, entry) in table.contents.devices.iter().enumerate() {
            shown.extend(
                entry
                    .runs
                    .iter()
                    .map(|run| directory.place_of(index, &run.backend)),
            );
        }
        // A card that only ran under backends is shown as those. One without runs may still have a pin or a ban.
        let split = BTreeSet::from_iter(shown.iter().map(|&place| directory.card_of(place)));
        let places = Vec::from_iter(directory.all().filter(|(id, place)| match place.level {
            Level::Device => shown.contains(id) || !split.contains(id),
            _ => directory.is_group(*id),
        }));
        let numbers = BTreeMap::from_iter(places.iter().map(|(id, _)| *id).zip(0..));

        let mut in_use = BTreeMap::<PlaceId, BTreeSet<&str>>::new();
        let rows = table
            .kernels
            .iter()
            .flat_map(|source| table.rows_of(source));
        for row in rows.filter(|row| table.is_tuned(row.row)) {
            in_use
                .entry(directory.card_of(row.row.place))
                .or_default()
                .insert(&row.sheet.measured);
        }

        let mut keys = BTreeMap::<PlaceId, Vec<String>>::new();
        for (key, place) in directory.tree().keys {
            keys.entry(PlaceId(*place))
                .or_default()
                .push(Key::verbatim(key).to_string());
        }

        let subject = |&(id, place): &(PlaceId, &Place)| {
            let own = (place.level == Level::Device).then_some(id);
            let card = own.map(|own| directory.card_of(own));
            Subject {
                name: place.title(),
                level: place.level,
                names: card.map_or_else(Vec::new, |card| directory.get(card).spellings.clone()),
                keys: card
                    .and_then(|card| keys.get(&card))
                    .cloned()
                    .unwrap_or_default(),
                parent: directory
                    .groups_of(id)
                    .find(|&group| group != id)
                    .map(|group| numbers[&group]),
                precisions: in_use
                    .get(&directory.card_of(id))
                    .into_iter()
                    .flatten()
                    .map(|&name| name.to_owned())
                    .collect(),
                own,
                ..Subject::new(table, &place.label, &place.backend)
            }
        };
        let mut all = Vec::from_iter(places.iter().map(subject));
        if directory.rule.infers_architectures() {
            add_products(table, &mut all);
        }
        let mut namesakes = BTreeMap::<String, usize>::new();
        for subject in &all {
            *namesakes.entry(subject.name.to_lowercase()).or_default() += 1;
        }
        for subject in &mut all {
            if namesakes[&subject.name.to_lowercase()] > 1 {
                subject.name = format!("{} ({})", subject.name, subject.group);
            }
        }
        Self { all, numbers }
    }
}

/// Gives each of the catalogue's architectures a subject, with the names of its products.
fn add_products(table: &Table, subjects: &mut Vec<Subject>) {
    let (directory, catalogue) = (&table.directory, &table.directory.catalogue);
    for (rule, patterns) in catalogue.names() {
        let Some(architecture) =
            catalogue.label(&Key::verbatim(&rule.vendor), &Key::verbatim(&rule.means))
        else {
            continue;
        };
        let label = DeviceInfo {
            vendor: catalogue
                .vendors
                .get(&rule.vendor)
                .cloned()
                .unwrap_or_default(),
            kind: rule.kind.to_uppercase(),
            architecture: architecture.to_owned(),
            name: String::new(),
        };
        let new = Subject::new(table, &label, &String::new());
        let names = Vec::from_iter(patterns.map(str::to_owned));
        let own = new
            .device
            .steps()
            .find(|step| step.level == Level::Architecture && !step.same_generation);
        let name = own.map_or_else(|| new.name.clone(), |step| directory.title(step.first));
        match subjects
            .iter_mut()
            .find(|known| known.name == name && known.device == new.device)
        {
            Some(known) => known.names.extend(names),

            None => subjects.push(Subject { names, ..new }),
        }
    }
}
