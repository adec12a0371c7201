//! Whom the page answers for: each known device, and an untuned device of each group or architecture.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::answer::Request;
use crate::devices::{
    Clue, Device, Key, Level, Place, PlaceId, Query, fold_architecture, fold_vendor,
};
use crate::model::{DeviceInfo, Scope};
use crate::select::Table;

/// Parts of a longer name are not tried, since their number grows with the square.
const MOST_WORDS: usize = 12;

#[derive(Serialize)]
pub struct Subject {
    /// No other subject has it.
    name: String,
    level: Level,
    /// Its vendor, type and architecture.
    group: String,
    /// Such as `Ampere`.
    generation: Option<String>,
    /// The names by which a lookup finds a device, or the products that the catalogue puts in an architecture.
    names: Vec<String>,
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
        let generation = table
            .directory
            .catalogue
            .generation(&maker, &fold_architecture(architecture, &maker));
        Self {
            generation: generation.map(str::to_owned),
            name: format!("untuned {}", format!("{vendor} {architecture}").trim()),
            level: Level::Architecture,
            group: format!("{vendor} {kind} {architecture}").trim().to_owned(),
            names: Vec::new(),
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

        let subject = |&(id, place): &(PlaceId, &Place)| {
            let own = (place.level == Level::Device).then_some(id);
            Subject {
                name: place.title(),
                level: place.level,
                names: own.map_or_else(Vec::new, |own| names_of(table, own)),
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
        add_products(table, &mut all);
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

/// A card's spellings, and those parts of them that a lookup still takes for it, so that the page need not fold names.
fn names_of(table: &Table, place: PlaceId) -> Vec<String> {
    let directory = &table.directory;
    let card = directory.get(directory.card_of(place));
    let (device, title) = (directory.identify(&card.query()), card.title());
    let mut names = BTreeSet::new();
    if !card.name_lacks_model() {
        names.extend(card.spellings.iter().cloned());
    }
    for name in card.spellings.iter().chain([&title]) {
        let words = Vec::from_iter(name.split_whitespace().take(MOST_WORDS));
        let ranges = (0..=words.len()).flat_map(|end| (0..end).map(move |start| start..end));
        let parts = ranges.map(|range| words[range].join(" "));
        names.extend(parts.filter(|part| {
            directory.identify(&Query::new(part).vendor(&card.label.vendor)) == device
        }));
    }
    Vec::from_iter(names)
}

/// Without case, spaces and punctuation, each with the vendor's usual name.
pub fn vendor_spellings(table: &Table) -> BTreeMap<String, &str> {
    let catalogue = &table.directory.catalogue;
    let rules = catalogue.folding.iter();
    let named = rules
        .filter(|rule| rule.clue == Clue::Vendor)
        .filter_map(|rule| Some((&rule.patterns, catalogue.vendors.get(&rule.vendor)?)));
    named
        .flat_map(|(patterns, vendor)| {
            let spellings = patterns.split(' ').flat_map(spell_out);
            spellings.map(|spelling| (spelling, vendor.as_str()))
        })
        .collect()
}

/// Lists the catalogue's products under their architectures, so that the page can find a name without folding it.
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
        // Exceptions and a policy without the catalogue lead a name elsewhere.
        let leads_there = |name: &String| {
            let device =
                directory.identify(&Query::new(&name.replace('#', "1")).vendor(&label.vendor));
            let groups = device.steps().filter(|step| step.level != Level::Device);
            groups.eq(new.device.steps()) && device.hardware == new.device.hardware
        };
        let names = Vec::from_iter(patterns.flat_map(spell_out).filter(leads_there));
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
            None if names.is_empty() => {}
            None => subjects.push(Subject { names, ..new }),
        }
    }
}

/// The names that a pattern stands for, if it leaves only digits open. Two or more stay `#`.
fn spell_out(pattern: &str) -> Vec<String> {
    let name = pattern.trim_matches(['*', '$', '.']);
    match name.matches(['#', '?', '*']).collect::<String>().as_str() {
        "#" => (0..10)
            .map(|digit| name.replace('#', &digit.to_string()))
            .collect(),
        open if open.contains(['?', '*']) => Vec::new(),
        _ => vec![name.to_owned()],
    }
}
