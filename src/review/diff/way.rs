//! All that one device's lookups read of two sheets, and which of it differs.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::probe::{ANOTHER, Probe};
use super::side::Side;
use crate::answer::Route;
use crate::devices::{Device, LEVELS, Level, Place, PlaceId};
use crate::model::{DeviceInfo, precision};
use crate::select::{Marking, PackedRow, Ruling};

/// A card or a group that either side has, or a name that its settings give, as both sides identify it.
pub struct Asker {
    pub own: Place,
    pub home: usize,
    pub places: [Option<PlaceId>; 2],
    pub devices: [Device; 2],
    /// The narrowest group that holds it.
    pub group: Option<PlaceId>,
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
                    own: place.clone(),
                    home,
                    places,
                    devices,
                    group: directory.groups_of(id).find(|&group| group != id),
                });
            }
        }
    }
    let known = BTreeSet::from_iter(all.iter().map(|asker| asker.own.label.name.clone()));
    for label in newly_named(sides)
        .iter()
        .filter(|label| !known.contains(&label.name))
    {
        let devices = sides
            .each_ref()
            .map(|side| side.table.directory.identify(&label.query()));
        all.push(Asker {
            own: Place::new(Level::Device, label, ""),
            home: 1,
            places: devices.map(|device| Some(device.steps().next()?.last)),
            devices,
            group: None,
        });
    }
    all
}

/// The devices that an alias or a rule of hardware names on one side only.
fn newly_named(sides: &[Side<'_>; 2]) -> BTreeSet<DeviceInfo> {
    let mut named = BTreeSet::new();
    let [old, new] = sides.each_ref().map(|side| &side.table.contents.settings);
    for (here, there) in [(old, new), (new, old)] {
        let mut add = |name: &String, vendor: &str| {
            named.insert(DeviceInfo {
                name: name.clone(),
                vendor: vendor.to_owned(),
                ..DeviceInfo::default()
            })
        };
        for (alias, name) in here
            .aliases
            .iter()
            .filter(|own| there.aliases.get(own.0) != Some(own.1))
        {
            add(alias, "");
            add(name, "");
        }
        for rule in here
            .hardware
            .iter()
            .filter(|own| !there.hardware.contains(own))
        {
            rule.names
                .iter()
                .for_each(|name| _ = add(name, &rule.vendor));
        }
    }
    named
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The same on both sides for the same configurations with the same needs.
fn fingerprint(probe: &Probe<'_>, side: usize, configs: &[u32]) -> u64 {
    configs.iter().fold(0, |all, &config| {
        let (number, needs) = (
            probe.numbers[side][config as usize],
            probe.needs(side)[config as usize],
        );
        let features = probe.shared_bits(side, needs.features);
        hash((all, number, needs.work_group, needs.local_memory, features))
    })
}

/// One place's rows on one side.
pub struct Block<'a> {
    side: usize,
    pub rows: &'a [PackedRow],
    /// The slot that leads here, and the place's backend. They tell which of the other side's blocks it stands for.
    pub name: (usize, &'a str),
    /// Of each row, and of them all.
    prints: &'a (Vec<u64>, u64),
    /// Whether the asker's group has no way here.
    is_own: bool,
}

/// Each side's blocks' fingerprints, which all askers share.
pub type Prints = [BTreeMap<PlaceId, (Vec<u64>, u64)>; 2];

pub fn prints(probe: &Probe<'_>) -> Prints {
    [0, 1].map(|side| {
        let blocks = probe.routes[side]
            .sheet
            .rows
            .chunk_by(|a, b| a.place == b.place);
        let print = |row: &PackedRow| {
            hash((
                &row.size,
                row.between,
                fingerprint(probe, side, &row.candidates),
            ))
        };
        BTreeMap::from_iter(blocks.map(|rows| {
            let each = Vec::from_iter(rows.iter().map(print));
            (rows[0].place, (each.clone(), hash(each)))
        }))
    })
}

pub struct Way<'a> {
    pub probe: &'a Probe<'a>,
    pub asker: &'a Asker,
    pub blocks: Vec<Block<'a>>,
    pub marks: [Vec<&'a Marking>; 2],
    /// Whether something differs that bears on every row: a veto, a hint, the frontier, or the hardware.
    is_all_changed: bool,
    /// Whether the asker may take another candidate of a wider row than its group does under any limit.
    is_choosy: bool,
}

impl<'a> Way<'a> {
    /// None if both sides have the same there.
    pub fn new(probe: &'a Probe<'a>, prints: &'a Prints, asker: &'a Asker) -> Option<Self> {
        let directory = &probe.routes[asker.home].table.directory;
        let group = asker.group.map(|group| directory.device(group));
        let is_own = |slot: usize| {
            group.is_none_or(|group| group.place(slot) != asker.devices[asker.home].place(slot))
        };
        let has_async = |device: &Device| device.hardware.async_mma;
        let mut is_choosy =
            group.is_some_and(|group| has_async(&group) != has_async(&asker.devices[asker.home]));
        let (mut blocks, mut marks) = (Vec::new(), [Vec::new(), Vec::new()]);
        let [old, new] = [0, 1].map(|side| {
            let (
                Route {
                    table, sheet, from, ..
                },
                device,
            ) = (probe.routes[side], &asker.devices[side]);
            let backend = |place| &*table.directory.get(place).backend;
            let set = |configs: &[u32]| {
                let each = configs
                    .iter()
                    .map(|&config| fingerprint(probe, side, &[config]));
                each.fold(0, u64::wrapping_add)
            };
            let (mut rows, mut rulings) = (BTreeSet::new(), BTreeSet::new());
            for (slot, step) in
                (0..LEVELS.len()).filter_map(|slot| Some((slot, device.step(slot)?)))
            {
                for (&place, prints) in prints[side]
                    .range(step.first..=step.last)
                    .filter(|_| step.level >= from)
                {
                    let name = (slot, backend(place));
                    rows.insert((name, prints.1));
                    blocks.push(Block {
                        side,
                        rows: sheet.rows_of(place, place),
                        name,
                        prints,
                        is_own: is_own(slot),
                    });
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
                    let kind = std::mem::discriminant(&mark.ruling);
                    rulings.insert(hash((
                        slot,
                        backend(mark.place),
                        &mark.conditions,
                        kind,
                        says,
                    )));
                    is_choosy |= is_own(slot) && mark.ruling != Ruling::Winners;
                    marks[side].push(mark);
                }
            }
            let matching = Vec::from_iter(sheet.rules.matching.iter().map(|&rule| rule as u8));
            let frontier = fingerprint(probe, side, &sheet.frontier);
            let has_keys = sheet.keys == probe.keys;
            (
                rows,
                hash((
                    rulings,
                    matching,
                    device.hardware,
                    sheet.backend(),
                    has_keys,
                    frontier,
                )),
            )
        });
        // A borrower skips a card's own rows and failures, and so may lay open what the card's marks do to wider rows.
        let is_told = probe.is_echo
            && !(is_choosy && asker.places[asker.home].is_some_and(|own| !directory.is_group(own)));
        (old != new && !is_told).then_some(Self {
            probe,
            asker,
            blocks,
            marks,
            is_all_changed: old.1 != new.1,
            is_choosy,
        })
    }

    /// The rows that differ, each with its side and slot, but for those of which the asker's group has the same to tell.
    pub fn changed_rows(&self) -> Vec<(usize, usize, &'a PackedRow)> {
        let mut changed = Vec::new();
        for block in self
            .blocks
            .iter()
            .filter(|block| block.is_own || self.is_choosy)
        {
            let twin = self
                .blocks
                .iter()
                .find(|other| other.side != block.side && other.name == block.name);
            for (row, print) in block.rows.iter().zip(&block.prints.0) {
                let theirs = twin.and_then(|twin| {
                    let at = twin
                        .rows
                        .binary_search_by_key(&&row.size, |row| &row.size)
                        .ok()?;
                    Some(twin.prints.0[at])
                });
                // The new side speaks for a row that both have.
                if theirs.is_none_or(|theirs| {
                    block.side == 1 && (self.is_all_changed || theirs != *print)
                }) {
                    changed.push((block.side, block.name.0, row));
                }
            }
        }
        changed
    }

    /// No backend first, then those that its rows or marks name.
    pub fn backends(&self) -> Vec<&'a str> {
        let mut named = BTreeSet::from_iter(self.blocks.iter().map(|block| block.name.1));
        for (route, marks) in self.probe.routes.iter().zip(&self.marks) {
            named.extend(
                marks
                    .iter()
                    .map(|mark| &*route.table.directory.get(mark.place).backend),
            );
            let conditions = marks.iter().flat_map(|mark| &mark.conditions);
            named.extend(
                conditions
                    .filter(|condition| condition.0 == 0)
                    .map(|condition| &*condition.1),
            );
        }
        let another = (named.len() > 1).then_some(ANOTHER);
        named.into_iter().chain(another).collect()
    }

    /// The sets of features that some group on the way lacks.
    pub fn lacked(&self) -> Vec<u64> {
        let of_side = |side: usize| {
            self.marks[side]
                .iter()
                .filter_map(move |mark| match mark.ruling {
                    Ruling::Lacks(bits) => Some(self.probe.shared_bits(side, bits)),
                    _ => None,
                })
        };
        of_side(0).chain(of_side(1)).collect()
    }

    /// Sizes with one signature have the same answers: the same rows in the same order, under the same vetoes.
    /// Only a `deep` one tells the order of all rows, and not just of the nearest.
    pub fn signature(&self, size: &[u64], first_slot: usize, is_deep: bool) -> u64 {
        hash([0, 1].map(|side| {
            let sheet = self.probe.routes[side].sheet;
            let (table, mut near) = (sheet.table(), Vec::new());
            for own in self
                .blocks
                .iter()
                .filter(|own| own.side == side && own.name.0 >= first_slot && !size.is_empty())
            {
                let block = table.block_from(own.rows[0].place);
                let all = table.starts[block] as usize..table.starts[block + 1] as usize;
                for row in all.take_while(|_| is_deep).map(Some).chain([None]) {
                    let (found, distance) = (table.near)(&table, block, row, size);
                    let flags = (distance.is_far, distance.is_between);
                    near.push((
                        row.is_some(),
                        distance.factors.map(f64::to_bits),
                        found,
                        flags,
                    ));
                }
            }
            near.sort_unstable();
            let configs = near
                .iter()
                .flat_map(|near| &sheet.row(near.2).candidates)
                .chain(&sheet.frontier);
            let bytes = precision::bytes(self.probe.precision) as u8;
            let vetoes = self.marks[side]
                .iter()
                .fold(0, |all, mark| match &mark.ruling {
                    Ruling::Failed(at, _) if at == size => hash((all, mark.place, at)),
                    Ruling::Rule(rule) => {
                        BTreeSet::from_iter(configs.clone())
                            .iter()
                            .fold(all, |all, &&config| {
                                hash((all, table.size_rules.forbids(*rule, config, size, bytes)))
                            })
                    }
                    _ => all,
                });
            near.iter()
                .fold(vetoes, |all, near| hash((all, near.2, near.3)))
        }))
    }
}
