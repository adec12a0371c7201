//! Finds the answers that change only for some limits, features, backends, sizes or borrowed sheets.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::limits::{Means, Probe, Split};
use super::side::Side;
use super::sizes::Grid;
use crate::answer::Route;
use crate::devices::{Device, LEVELS, Level, PlaceId};
use crate::model::precision;
use crate::parallel;
use crate::runtime::lookup::{Hit, Tier};
use crate::runtime::sizes::ratio;
use crate::select::{KernelTable, Marking, PackedRow, Ruling};

/// A lookup that finds nothing near reads every row on its way, which for this many takes as long as the rest of it.
const FEW_ROWS: usize = 48;
/// Reading this many candidates counts as one more lookup.
const FEW_CANDIDATES: usize = 32;
/// Stands for any backend, and any value of a key, that the tables do not name.
const ANOTHER: &str = "another";

/// A card or a group that either side has, as both sides identify it.
pub struct Asker {
    pub home: usize,
    pub places: [Option<PlaceId>; 2],
    devices: [Device; 2],
}

pub fn askers(sides: &[Side<'_>; 2]) -> Vec<Asker> {
    let mut all = Vec::new();
    for (home, side) in sides.iter().enumerate() {
        let directory = &side.table.directory;
        for ((id, place), &(there, device)) in directory.all().zip(&side.across) {
            if (place.is_card() || directory.is_group(id)) && (home == 1 || there.is_none()) {
                let (mut places, mut devices) = ([there; 2], [device; 2]);
                (places[home], devices[home]) = (Some(id), directory.identify(&place.query()));
                all.push(Asker {
                    home,
                    places,
                    devices,
                });
            }
        }
    }
    all
}

/// One pair of answers that an asker gets under one condition.
pub struct Found {
    pub split: Split,
    /// Of the sizes at which it does, the nearest to a tuned one.
    pub size: Vec<u64>,
    pub condition: Vec<String>,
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
    let mut seen = BTreeSet::new();
    asked.retain(|&(_, routes, precision, keys)| {
        let ways = routes.map(|route| (std::ptr::from_ref(route.sheet), route.from));
        let is_sized = |route: &Route<'_>| {
            route.source.kernel.local_memory.is_some() || !route.sheet.rules.on_sizes.is_empty()
        };
        let bytes = routes
            .iter()
            .any(is_sized)
            .then(|| precision::bytes(precision));
        let is_marked = |route: &Route<'_>| {
            route.sheet.keys != *keys && route.sheet.marks.iter().any(|mark| mark.ruling.is_veto())
        };
        let tested = routes.iter().any(is_marked).then(|| named.get(keys));
        seen.insert((ways, bytes, tested))
    });
    let probe = |(_, routes, precision, keys): (bool, _, &'a String, &Vec<String>)| {
        Probe::new(routes, precision, keys.clone())
    };
    asked.into_iter().map(probe).collect()
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// All that one asker's lookups read of the two sheets.
pub struct Way<'a> {
    pub probe: &'a Probe<'a>,
    pub asker: &'a Asker,
    /// Each place's rows, with the slot that leads there.
    blocks: [Vec<(usize, &'a [PackedRow])>; 2],
    marks: [Vec<&'a Marking>; 2],
    /// The sizes of the rows that differ, or of all if it is something else that does.
    anchors: Vec<&'a [u64]>,
}

impl<'a> Way<'a> {
    /// None if both sides have the same there.
    fn new(probe: &'a Probe<'a>, asker: &'a Asker) -> Option<Self> {
        let (mut blocks, mut marks) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        let [old, new] = [0, 1].map(|side| {
            let (
                Route {
                    table, sheet, from, ..
                },
                device,
            ) = (probe.routes[side], &asker.devices[side]);
            let needs = probe.question(side, device, &[]).needs;
            let list = |configs: &[u32]| {
                configs.iter().fold(0, |all, &config| {
                    let own = needs[config as usize];
                    let features = probe.shared_bits(side, own.features);
                    hash((
                        all,
                        probe.numbers[side][config as usize],
                        own.work_group,
                        own.local_memory,
                        features,
                    ))
                })
            };
            let set = |configs: &[u32]| {
                hash(BTreeSet::from_iter(
                    configs.iter().map(|&config| list(&[config])),
                ))
            };
            let (mut rows, mut vetoes, mut hints) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
            for (slot, step) in
                (0..LEVELS.len()).filter_map(|slot| Some((slot, device.step(slot)?)))
            {
                let backend = |place| &table.directory.get(place).backend;
                let own = sheet
                    .rows_of(step.first, step.last)
                    .chunk_by(|a, b| a.place == b.place);
                for block in own.filter(|_| step.level >= from) {
                    blocks[side].push((slot, block));
                    let place = hash((slot, backend(block[0].place)));
                    rows.extend(block.iter().map(|row| {
                        (
                            hash((place, row.between, list(&row.candidates))),
                            &row.size[..],
                        )
                    }));
                }
                let own =
                    &sheet.marks[sheet.marks.partition_point(|mark| mark.place < step.first)..];
                for mark in own.iter().take_while(|mark| mark.place <= step.last) {
                    let says = match &mark.ruling {
                        Ruling::Banned(configs) | Ruling::Ran(configs) => set(configs),
                        Ruling::Failed(size, configs) => hash((size, set(configs))),
                        Ruling::Rule(rule) => {
                            let rule = &sheet.rules.on_sizes[*rule as usize];
                            hash((rule.expr.text(), rule.is_ban))
                        }
                        Ruling::Winners => 0,
                        Ruling::Lacks(bits) => probe.shared_bits(side, *bits),
                    };
                    let all = if mark.ruling.is_veto() {
                        &mut vetoes
                    } else {
                        &mut hints
                    };
                    all.insert(hash((slot, backend(mark.place), &mark.conditions, says)));
                    marks[side].push(mark);
                }
            }
            let matching = Vec::from_iter(sheet.rules.matching.iter().map(|&rule| rule as u8));
            let everywhere = (
                vetoes,
                matching,
                device.hardware,
                sheet.backend(),
                sheet.keys == probe.keys,
            );
            (rows, hash(everywhere), hash((hints, list(&sheet.frontier))))
        });
        if old == new {
            return None;
        }
        let rows = [&old.0, &new.0].map(BTreeSet::from_iter);
        let mut anchors =
            BTreeSet::from_iter(rows[0].symmetric_difference(&rows[1]).map(|row| row.1));
        if anchors.is_empty() || old.1 != new.1 {
            anchors.extend(rows.iter().flatten().map(|row| row.1));
        }
        let anchors = Vec::from_iter(anchors);
        Some(Self {
            probe,
            asker,
            blocks,
            marks,
            anchors,
        })
    }

    /// No backend first, then those that its rows or marks name.
    fn backends(&self) -> Vec<&'a str> {
        let mut named = BTreeSet::new();
        for (side, route) in self.probe.routes.iter().enumerate() {
            let marks = self.marks[side].iter();
            let places = self.blocks[side].iter().map(|block| block.1[0].place);
            let places = places.chain(marks.clone().map(|mark| mark.place));
            named.extend(places.map(|place| &*route.table.directory.get(place).backend));
            let conditions = marks.flat_map(|mark| &mark.conditions);
            named.extend(
                conditions
                    .filter(|condition| condition.0 == 0)
                    .map(|condition| &*condition.1),
            );
        }
        named.insert("");
        let another = (named.len() > 1).then_some(ANOTHER);
        named.into_iter().chain(another).collect()
    }

    /// Sizes with one signature have the same answers: the same rows in the same order, under the same vetoes.
    fn signature(&self, size: &[u64], is_small: bool) -> u64 {
        hash([0, 1].map(|side| {
            let sheet = self.probe.routes[side].sheet;
            let (table, mut near) = (sheet.table(), Vec::new());
            for (_, rows) in self.blocks[side].iter().filter(|_| !size.is_empty()) {
                let block = table.block_from(rows[0].place);
                let all = table.starts[block] as usize..table.starts[block + 1] as usize;
                for row in all.filter(|_| is_small).map(Some).chain([None]) {
                    let (found, distance) = (table.near)(&table, block, row, size);
                    let (factors, flags) = (
                        distance.factors.map(f64::to_bits),
                        (distance.is_far, distance.is_between),
                    );
                    near.push((row.is_some(), factors, found, flags));
                }
            }
            near.sort_unstable();
            let configs = near.iter().flat_map(|near| &sheet.row(near.2).candidates);
            let configs = BTreeSet::from_iter(configs.chain(&sheet.frontier));
            let bytes = precision::bytes(self.probe.precision) as u8;
            let vetoes = self.marks[side]
                .iter()
                .fold(0, |all, mark| match &mark.ruling {
                    Ruling::Failed(at, _) => hash((all, at == size)),
                    Ruling::Rule(rule) => configs.iter().fold(all, |all, &&config| {
                        hash((all, table.size_rules.forbids(*rule, config, size, bytes)))
                    }),
                    _ => all,
                });
            near.iter()
                .fold(vetoes, |all, near| hash((all, near.2, near.3)))
        }))
    }

    /// What changes for the asker in another way than for its group, and whether `effort` was enough to find it all.
    fn search(&self, sides: &[Side<'_>; 2], effort: usize) -> (Vec<Found>, bool) {
        let (probe, directory) = (self.probe, &sides[self.asker.home].table.directory);
        let own = self.asker.places[self.asker.home].unwrap_or(directory.root());
        let group = directory.groups_of(own).find(|&group| group != own);
        let identify = |place, backend| {
            let query = directory.get(place).query().backend(backend);
            sides
                .each_ref()
                .map(|side| side.table.directory.identify(&query))
        };
        let backends = self.backends().into_iter();
        let backends = Vec::from_iter(backends.map(|name| {
            (
                name,
                identify(own, name),
                group.map(|group| identify(group, name)),
            )
        }));
        let blocks = Vec::from_iter(self.blocks.iter().flatten().map(|block| block.1));
        let rows = blocks.iter().map(|rows| rows.len()).sum::<usize>();
        let grid = Grid::new(probe.routes.map(|route| route.sheet), &blocks);

        let spent = Cell::new(0);
        let mut spend = |split: &Split| {
            let is_near = |hit: &Option<Hit>| hit.is_some_and(|hit| hit.tier == Tier::Nearest);
            let others = usize::from(!split.hits.iter().all(is_near)) * rows / FEW_ROWS;
            // Under a limit, a lookup reads all of a row's candidates.
            let listed = |side: usize| {
                Some(
                    probe.routes[side]
                        .sheet
                        .row(split.hits[side]?.row)
                        .candidates
                        .len(),
                )
            };
            let listed = (0..2).filter_map(listed).sum::<usize>() / FEW_CANDIDATES;
            spent.set(spent.get() + 1 + others + listed);
            spent.get() <= effort
        };
        let mut splits_at = |size: &[u64], under_limits: bool| {
            let mut all: Vec<(&str, Split)> = Vec::new();
            for &(backend, devices, group) in &backends {
                let mut splits = match under_limits {
                    true => probe.splits(devices, size, &mut spend),
                    false => vec![probe.ask(devices, size, Means::NOTHING)],
                };
                splits.retain(|split| {
                    let is_own = split
                        .hits
                        .iter()
                        .flatten()
                        .any(|hit| hit.level == Level::Device);
                    let is_groups = |group| probe.ask(group, size, split.stated).pair == split.pair;
                    let is_usual =
                        |(name, known): &(&str, Split)| name.is_empty() && known.covers(split);
                    split.pair[0] != split.pair[1]
                        && !all.iter().any(is_usual)
                        && (is_own || !group.is_some_and(is_groups))
                });
                all.extend(splits.into_iter().map(|split| (backend, split)));
            }
            all
        };
        // If the effort runs out, all sizes without limits matter more than a few under all limits.
        let (mut asked, mut kinds, mut numbers) =
            (BTreeMap::new(), Vec::new(), FxHashMap::default());
        let has_effort = || spent.get() <= effort;
        for size in grid.around(&self.anchors).take_while(|_| has_effort()) {
            asked.entry(size).or_insert_with_key(|size| {
                spent.set(spent.get() + 1);
                *numbers
                    .entry(self.signature(size, rows <= FEW_ROWS))
                    .or_insert_with(|| {
                        kinds.push((size.clone(), splits_at(size, false)));
                        kinds.len() - 1
                    })
            });
        }
        for (size, splits) in kinds.iter_mut().take_while(|_| has_effort()) {
            *splits = splits_at(size, true);
        }

        let mut found: BTreeMap<_, (Split, f64, Vec<Vec<u64>>)> = BTreeMap::new();
        for (size, &kind) in &asked {
            for (backend, split) in &kinds[kind].1 {
                let tuned = (0..2).filter_map(|side| {
                    Some(&probe.routes[side].sheet.row(split.hits[side]?.row).size)
                });
                let apart = tuned.flat_map(|tuned| tuned.iter().zip(size));
                let apart: f64 = apart.map(|(&tuned, &asked)| ratio(tuned, asked)).product();
                let name = (split.pair, *backend, probe.words(split));
                let (nearest, least, sizes) =
                    found.entry(name).or_insert((*split, apart, Vec::new()));
                sizes.push(size.clone());
                if apart < *least {
                    (*nearest, *least) = (*split, apart);
                    let last = sizes.len() - 1;
                    sizes.swap(0, last);
                }
            }
        }
        let axes = &probe.routes[1].source.kernel.axes;
        let found = found
            .into_iter()
            .map(|((_, backend, words), (split, _, sizes))| {
                let backend = match backend {
                    "" => None,
                    ANOTHER => Some("under other backends".to_owned()),
                    name => Some(format!("under {name}")),
                };
                Found {
                    split,
                    condition: [
                        grid.words(axes, &sizes, asked.keys()),
                        Vec::from_iter(backend),
                        words,
                    ]
                    .concat(),
                    size: sizes[0].clone(),
                }
            });
        (found.collect(), has_effort())
    }
}

/// What changes for each asker, and whether about `effort` pairs of lookups were enough to find it all.
pub fn search<'a>(
    sides: &[Side<'_>; 2],
    probes: &'a [Probe<'a>],
    askers: &'a [Asker],
    effort: usize,
) -> (Vec<(Way<'a>, Vec<Found>)>, bool) {
    let all = probes
        .iter()
        .flat_map(|probe| askers.iter().map(move |asker| (probe, asker)));
    let all = Vec::from_iter(all);
    let ways = parallel::map(&all, |&(probe, asker)| Way::new(probe, asker));
    let ways = Vec::from_iter(ways.into_iter().flatten());
    // Whoever borrows a sheet mostly meets the changes that its own precision has shown already.
    let weight = |way: &Way<'_>| {
        let sheet = way.probe.routes[1].sheet;
        if sheet.measured == way.probe.precision && sheet.keys == way.probe.keys {
            8
        } else {
            1
        }
    };
    let total: usize = ways.iter().map(weight).sum();
    let found = parallel::map(&ways, |way| way.search(sides, effort * weight(way) / total));
    let (found, are_whole): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    (
        ways.into_iter().zip(found).collect(),
        !are_whole.contains(&false),
    )
}
