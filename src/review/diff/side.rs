//! One of the two tables of a diff, and what it has that the other lacks.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::answer::{Location, Route, RowRef};
use crate::devices::{Device, PlaceId};
use crate::model::{Ban, Kernel, Pin, Run, Scope, pairs};
use crate::select::{KernelTable, Sheet, Table};

pub struct Side<'a> {
    pub table: &'a Table,
    pub cards: Vec<PlaceId>,
    /// For each place, the other side's place, and what the other side makes of a query for it.
    pub across: Vec<(Option<PlaceId>, Device)>,
    /// By every name that they have had, on either side.
    kernels: BTreeMap<&'a str, &'a Kernel>,
    /// Every run by its id, and whether it counts.
    pub runs: FxHashMap<&'a str, bool>,
    /// By kernel, the overrides that the other side lacks.
    pub bans: BTreeMap<&'a str, Vec<&'a Ban>>,
    pub pins: BTreeMap<&'a str, Vec<&'a Pin>>,
}

/// A place and a size in one sheet. It need not have a row.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub table: &'a Table,
    pub source: &'a KernelTable,
    pub sheet: &'a Sheet,
    pub place: PlaceId,
    pub size: &'a [u64],
}

impl Spot<'_> {
    pub fn location(&self) -> Location {
        Location::new(
            &self.source.kernel,
            &self.sheet.precision,
            &self.sheet.keys,
            self.table.directory.get(self.place),
            self.size,
        )
    }
}

/// Whether the old side's answer and the new side's are one configuration. A new parameter's default is no change.
pub fn is_same([old, new]: [Option<RowRef<'_>>; 2]) -> bool {
    old.zip(new)
        .is_some_and(|(old, new)| old.config_in(new.kernel()) == new.config())
}

/// An override without its line, so that one which only moved in its file is the same.
type Identity<'a> = (&'a str, String, String, &'a str);

fn only_in_first<'a, T>(
    sides: [&'a [T]; 2],
    identity: impl Fn(usize, &'a T) -> Identity<'a>,
) -> BTreeMap<&'a str, Vec<&'a T>> {
    let known = BTreeSet::from_iter(sides[1].iter().map(|entry| identity(1, entry)));
    let mut extra: BTreeMap<&str, Vec<&T>> = BTreeMap::new();
    for entry in sides[0] {
        let identity = identity(0, entry);
        if !known.contains(&identity) {
            extra.entry(identity.0).or_default().push(entry);
        }
    }
    extra
}

impl<'a> Side<'a> {
    pub fn new(table: &'a Table, other: &'a Table) -> Self {
        let across = table.directory.places.iter().map(|place| {
            (
                other.directory.counterpart(place),
                other.directory.identify(&place.query()),
            )
        });
        let contents = &table.contents;
        let mut runs =
            FxHashMap::from_iter(contents.runs().map(|(_, run)| (run.id.as_str(), true)));
        let evidence = table
            .kernels
            .iter()
            .flat_map(|source| source.evidence.iter());
        for (at, _) in evidence
            .flat_map(|evidence| &evidence.parts)
            .flat_map(|part| &part.aside)
        {
            runs.insert(&at.get(contents).id, false);
        }
        let mut kernels = contents.kernels_by_any_name();
        for theirs in other.contents.kernels.values() {
            if let Some(&ours) = theirs
                .former
                .names
                .iter()
                .find_map(|name| kernels.get(name.as_str()))
            {
                kernels.entry(&theirs.name).or_insert(ours);
            }
        }
        let sides = [contents, &other.contents];
        let pinned = |side: usize, pin: &Pin| {
            let kernel = sides[side].kernels.get(&pin.kernel);
            // A new parameter's default leaves a pin what it was.
            let set = kernel
                .into_iter()
                .flat_map(|kernel| kernel.settings(&pin.config));
            pairs(
                set.filter(|(p, value)| p.default != **value)
                    .map(|(p, value)| (&p.name, value)),
            )
        };
        Self {
            table,
            cards: table.cards(),
            across: across.collect(),
            kernels,
            runs,
            bans: only_in_first(sides.map(|side| &side.overrides.bans[..]), |_, ban| {
                (
                    &ban.kernel,
                    ban.rule.expr.text().to_owned(),
                    whom(&ban.scope),
                    &ban.reason,
                )
            }),
            pins: only_in_first(sides.map(|side| &side.overrides.pins[..]), |side, pin| {
                (
                    &pin.kernel,
                    pinned(side, pin),
                    whom(&pin.scope),
                    &pin.reason,
                )
            }),
        }
    }

    /// Whether `run`, which is this side's, counts here and not on the other side.
    pub fn alone_counts(&self, other: &Self, run: &Run) -> bool {
        let counts = |side: &Self| side.runs.get(run.id.as_str()) == Some(&true);
        counts(self) && !counts(other)
    }

    /// The other side's card for one of this side's, if it has runs there.
    pub fn card_across(&self, other: &Self, card: PlaceId) -> Option<PlaceId> {
        let there = self.across[card.index()].0;
        there.filter(|there| other.cards.binary_search(there).is_ok())
    }

    /// The cards that the other side does not have.
    pub fn only_here(&self, other: &Self) -> Vec<String> {
        let cards = self.cards.iter().copied();
        // An alias may have given one of its cards another name.
        let renamed = BTreeSet::from_iter(
            other
                .cards
                .iter()
                .filter_map(|&card| other.card_across(self, card)),
        );
        let cards = cards
            .filter(|card| self.card_across(other, *card).is_none() && !renamed.contains(card));
        cards.map(|card| self.table.directory.title(card)).collect()
    }

    /// Of the cards that both sides have: those with other results here, and the names that are new here.
    pub fn retuned(&self, other: &Self) -> (Vec<String>, Vec<String>) {
        let directory = &self.table.directory;
        let (mut cards, mut spellings) = (BTreeSet::new(), BTreeSet::new());
        for (entry, &card) in self.table.contents.devices.iter().zip(&directory.homes) {
            let Some(there) = self.card_across(other, card) else {
                continue;
            };
            // An export has no runs to compare with.
            let mut arrived = entry
                .runs
                .iter()
                .filter(|run| self.alone_counts(other, run))
                .peekable();
            if !other.runs.is_empty() && arrived.peek().is_some() {
                let theirs = other
                    .table
                    .contents
                    .devices
                    .iter()
                    .zip(&other.table.directory.homes);
                let theirs = Vec::from_iter(theirs.filter(|(_, home)| **home == there));
                let is_known = |run: &Run| {
                    let mut known = theirs
                        .iter()
                        .flat_map(|(entry, _)| entry.runs_of(&run.kernel));
                    known.any(|(_, known)| {
                        known.content() == run.content() && other.runs[known.id.as_str()]
                    })
                };
                cards.extend(arrived.any(|run| !is_known(run)).then_some(card));
                let (name, known) = (&entry.device.name, other.table.directory.get(there));
                if !known.spellings.contains(name) {
                    spellings.insert(format!("{name} (was {})", known.title()));
                }
            }
        }
        let titles = cards.into_iter().map(|card| directory.title(card));
        (titles.collect(), spellings.into_iter().collect())
    }

    /// The cards that get what the group at `spot` gets.
    pub fn riders(&self, spot: &Spot<'_>, route: &Route<'_>) -> Vec<String> {
        let directory = &self.table.directory;
        if !directory.is_group(spot.place) {
            return Vec::new();
        }
        let row = |place| route.answer(directory.device_at(place), spot.size).row;
        let own = row(spot.place);
        let below = self
            .cards
            .iter()
            .filter(|&&card| directory.holds(spot.place, card));
        let riding = below.filter(|&&card| std::ptr::eq(row(card), own));
        riding.map(|&card| directory.title(card)).collect()
    }

    pub fn kernel(&self, name: &str) -> Option<&'a Kernel> {
        self.kernels.get(name).copied()
    }
}

/// ` for Intel CPU f16`, or nothing for an override that holds everywhere.
pub fn whom(scope: &Scope) -> String {
    let device = &scope.device;
    let words = [
        &device.vendor,
        &device.kind,
        &device.architecture,
        &device.name,
        &scope.backend,
        &scope.precision,
        &pairs(&scope.sizes),
        &pairs(&scope.keys),
    ];
    let words = Vec::from_iter(
        words
            .map(String::as_str)
            .into_iter()
            .filter(|word| !word.is_empty()),
    );
    if words.is_empty() {
        String::new()
    } else {
        format!(" for {}", words.join(" "))
    }
}
