//! The pairs of sheets that a diff compares, with one set of numbers for both sides' configurations and features.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::side::Side;
use crate::answer::{Route, RowRef};
use crate::devices::{Device, Level};
use crate::model::precision;
use crate::runtime::key::id;
use crate::runtime::table::{Needs, Question};
use crate::select::{KernelTable, Origin, PackedRow};

/// Stands for any backend, and any value of a key, that the tables do not name.
pub const ANOTHER: &str = "another";

/// The sheets that answer for one precision and one value of each key, before and after.
pub struct Probe<'a> {
    pub routes: [Route<'a>; 2],
    pub precision: &'a str,
    pub keys: Vec<String>,
    /// Whether it only borrows what an earlier one reads, with the needs in the same order and under the same bans.
    pub is_echo: bool,
    /// Their ids, unless they are the sheet's own.
    other_keys: [Vec<u32>; 2],
    /// For each side's configurations, numbers that are equal where those are.
    pub numbers: [Vec<u32>; 2],
    needs: [&'a [Needs]; 2],
    /// The features that the kernel names on either side. Here, each is the bit of its position.
    pub features: Vec<&'a String>,
    /// For each side: each feature's bit here, and its bit in that side's lookups.
    bits: [Vec<(u64, u32)>; 2],
}

impl<'a> Probe<'a> {
    fn new(routes: [Route<'a>; 2], precision: &'a str, keys: Vec<String>, is_echo: bool) -> Self {
        let mut known = FxHashMap::default();
        let numbers = routes.map(|route| {
            let all = Vec::from_iter(0..route.sheet.configs.len() as u32);
            let row = PackedRow::new(route.table.directory.root(), &[], Origin::Measured, all);
            Vec::from_iter((0..row.candidates.len()).map(|rank| {
                let (found, next) = (route.row(&row), known.len() as u32);
                let config = RowRef { rank, ..found }.config_in(&routes[1].source.kernel);
                *known.entry(config).or_insert(next)
            }))
        });
        let required = routes
            .iter()
            .flat_map(|route| route.source.kernel.requires.keys());
        let features = Vec::from_iter(BTreeSet::from_iter(required));
        Self {
            routes,
            precision,
            other_keys: routes.map(|route| {
                let other = keys.iter().filter(|_| route.sheet.keys != keys);
                other.map(|key| id(key.as_bytes())).collect()
            }),
            keys,
            is_echo,
            numbers,
            needs: routes.map(|route| route.sheet.needs_in(precision)),
            bits: routes.map(|route| {
                let own = |name| route.table.directory.features.binary_search(name).ok();
                let names = features.iter().enumerate();
                Vec::from_iter(names.filter_map(|(bit, name)| Some((1 << bit, 1 << own(name)?))))
            }),
            features,
        }
    }

    pub fn shared_bits(&self, side: usize, own: u32) -> u64 {
        let set = self.bits[side].iter().filter(|bits| own & bits.1 != 0);
        set.map(|bits| bits.0).sum()
    }

    pub fn own_bits(&self, side: usize, shared: u64) -> u32 {
        let set = self.bits[side].iter().filter(|bits| shared & bits.0 != 0);
        set.map(|bits| bits.1).sum()
    }

    pub fn question<'q>(
        &'q self,
        side: usize,
        device: &'q Device,
        size: &'q [u64],
    ) -> Question<'q> {
        let Route { sheet, from, .. } = self.routes[side];
        Question {
            keys: &self.other_keys[side],
            ..sheet.question_in(self.precision, device, from, size)
        }
    }

    /// What each of a side's configurations needs.
    pub fn needs(&self, side: usize) -> &[Needs] {
        self.needs[side]
    }
}

/// Every precision and set of keys that leads somewhere else, the sheets' own first.
pub fn probes<'a>(sides: &[Side<'a>; 2], sources: [&'a KernelTable; 2]) -> Vec<Probe<'a>> {
    let sheets = || sources.iter().flat_map(|source| &source.sheets);
    let own = BTreeSet::from_iter(sheets().map(|sheet| sheet.keys.clone()));
    let mut named = BTreeSet::new();
    for sheet in sheets() {
        for mark in &sheet.marks {
            let mut keys = sheet.keys.clone();
            for (key, value) in mark.conditions.iter().filter(|condition| condition.0 > 0) {
                keys[*key as usize - 1].clone_from(value);
            }
            named.extend((keys != sheet.keys).then_some(keys));
        }
    }
    let mut all = Vec::from_iter(own.iter().chain(&named).cloned());
    for keys in &own {
        all.extend((0..keys.len()).map(|key| {
            let mut keys = keys.clone();
            keys[key] = match &*keys[key] {
                "true" => "false",
                "false" => "true",
                _ => ANOTHER,
            }
            .to_owned();
            keys
        }));
    }
    let precisions = BTreeSet::from_iter(sides.iter().flat_map(|side| &side.table.precisions));
    let mut asked = Vec::new();
    for keys in &all {
        for &precision in &precisions {
            let routes =
                [0, 1].map(|side| Route::new(sides[side].table, sources[side], precision, keys));
            if let [Some(old), Some(new)] = routes {
                let is_own = |route: Route<'_>| {
                    (&route.sheet.precision, &route.sheet.keys) == (precision, keys)
                };
                asked.push((!is_own(old) && !is_own(new), [old, new], precision, keys));
            }
        }
    }
    asked
        .sort_by_key(|(is_borrowed, _, precision, _)| (*is_borrowed, *precision == precision::ANY));
    let (mut seen, mut probes) = (BTreeMap::<_, BTreeSet<_>>::new(), Vec::new());
    for (_, routes, precision, keys) in asked {
        let is_sized = |route: &Route<'_>| {
            route
                .source
                .kernel
                .formulas()
                .any(|rule| !rule.expr.only_scales_with_bytes())
                || route
                    .sheet
                    .rules
                    .on_sizes
                    .iter()
                    .any(|rule| rule.expr.uses_bytes())
        };
        let is_marked = |route: &Route<'_>| {
            route.sheet.keys != *keys && route.sheet.marks.iter().any(|mark| mark.ruling.is_veto())
        };
        let (bytes, tested) = (
            precision::bytes(precision),
            routes.iter().any(is_marked).then(|| named.get(keys)),
        );
        let sheets = routes.map(|route| std::ptr::from_ref(route.sheet));
        let alike = seen
            .entry((
                sheets,
                routes.iter().any(is_sized).then_some(bytes),
                tested.flatten(),
            ))
            .or_default();
        let from = routes.map(|route| route.from);
        let is_echo = alike
            .iter()
            .any(|known: &([Level; 2], _, _)| known.0 == [Level::Device; 2] || known.0 == from);
        if alike.insert((from, bytes, tested.is_some())) {
            probes.push(Probe::new(routes, precision, keys.clone(), is_echo));
        }
    }
    probes
}
