//! Makes the rows of one part, and packs rows into a sheet.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::election::Listed;
use super::{Chooser, Election, voters_at};
use crate::model::Value;
use crate::table::{Origin, Row, Sheet};

/// A sheet that rows can be added to.
#[derive(Default)]
pub struct Draft {
    pub sheet: Sheet,
    numbers: FxHashMap<Vec<Value>, u32>,
}

impl Draft {
    pub fn number(&mut self, config: Vec<Value>) -> u32 {
        let configs = &mut self.sheet.configs;
        *self.numbers.entry(config).or_insert_with_key(|config| {
            configs.push(config.clone());
            configs.len() as u32 - 1
        })
    }

    /// Adds a row, or replaces the one at its place and size.
    pub fn set(
        &mut self,
        place: u16,
        size: &[u64],
        origin: Origin,
        numbers: impl IntoIterator<Item = u32>,
    ) {
        let mut candidates = Vec::new();
        for number in numbers {
            if !candidates.contains(&number) {
                candidates.push(number);
            }
        }
        let row = Row {
            place,
            size: size.to_vec(),
            origin,
            candidates,
        };
        match self.sheet.row_at(place, size) {
            _ if row.candidates.is_empty() => {}
            Ok(at) => self.sheet.rows[at] = row,
            Err(at) => self.sheet.rows.insert(at, row),
        }
    }

    pub fn set_configs(
        &mut self,
        place: u16,
        size: &[u64],
        origin: Origin,
        configs: Vec<Vec<Value>>,
    ) {
        let numbers: Vec<u32> = configs
            .into_iter()
            .map(|config| self.number(config))
            .collect();
        self.set(place, size, origin, numbers);
    }
}

/// One part's rows at the levels that `wanted` picks. None if nothing is left for a global row.
pub fn part_rows(chooser: &Chooser<'_>, wanted: &dyn Fn(u16) -> bool) -> Option<Draft> {
    let (evidence, directory) = (chooser.evidence, chooser.context.directory);
    let mut fallbacks: BTreeMap<(u16, &[u64]), Listed> = BTreeMap::new();
    let mut sizes: BTreeMap<&[u64], BTreeSet<u16>> = BTreeMap::new();
    for profile in evidence.profiles.iter().chain(&evidence.inherited) {
        let groups = directory
            .lineage(profile.place)
            .filter(|&place| directory.is_group(place) && wanted(place));
        sizes.entry(&profile.size).or_default().extend(groups);
    }
    for (size, groups) in sizes {
        let election = Election::new(chooser, voters_at(&evidence.profiles, size));
        let inherited = |keep: &dyn Fn(u16) -> bool| -> Vec<u32> {
            let rows = evidence
                .inherited
                .iter()
                .filter(|row| keep(row.place) && row.size == size);
            rows.flat_map(|row| row.winners.iter().copied()).collect()
        };
        for group in groups {
            // A table may hold nothing but vendors' fallbacks; the global row is then one of those.
            let last_resort = || {
                (group == directory.root()).then(|| election.list(group, &inherited(&|_| true)))?
            };
            let listed = election
                .list(group, &inherited(&|place| place == group))
                .or_else(last_resort);
            fallbacks.extend(listed.map(|listed| ((group, size), listed)));
        }
    }
    // Another size's measured row is better for everyone else than one vendor's row with its parameters taken off.
    let is_global = |place: u16| place == directory.root();
    let stripped = |place: u16, listed: &Listed| {
        is_global(place)
            && listed.origin == Origin::Adapted
            && !chooser.vendor_parameters.is_empty()
    };
    if fallbacks
        .iter()
        .any(|(&(place, _), listed)| is_global(place) && !stripped(place, listed))
    {
        fallbacks.retain(|&(place, _), listed| !stripped(place, listed));
    }
    fallbacks
        .keys()
        .any(|&(place, _)| is_global(place))
        .then_some(())?;

    let mut draft = Draft::default();
    draft.sheet.has_floor = fallbacks
        .iter()
        .all(|(&(place, _), listed)| !is_global(place) || listed.has_floor);
    let mut numbers: FxHashMap<u32, u32> = FxHashMap::default();
    for profile in evidence
        .profiles
        .iter()
        .filter(|profile| wanted(profile.place))
    {
        let list = chooser.own_list(profile);
        let origin = if list
            .first()
            .is_some_and(|&first| profile.reading(first).is_some())
        {
            Origin::Measured
        } else {
            Origin::Winner
        };
        let number = |&config: &u32| {
            *numbers
                .entry(config)
                .or_insert_with(|| draft.number(evidence.space.config(config)))
        };
        let list: Vec<u32> = list.iter().map(number).collect();
        draft.set(profile.place, &profile.size, origin, list);
    }
    for ((place, size), listed) in fallbacks {
        draft.set_configs(place, size, listed.origin, listed.configs);
    }
    Some(draft)
}
