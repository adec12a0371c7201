//! Asks two sheets under every limit and every set of features that can make a difference.
//!
//! A lower limit only rules configurations out, so an answer holds for as long as it fits. The next limit worth asking
//! about is thus just below what one of the two answers needs.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::answer::{Route, RowRef};
use crate::devices::{Device, Limits};
use crate::runtime::doubt::Doubt;
use crate::runtime::key::id;
use crate::runtime::lookup::{Hit, lookup};
use crate::runtime::table::{Needs, Question};
use crate::select::{Origin, PackedRow, Ruling};

const UNSTATED: u32 = u32::MAX;
/// A stated limit overrules the catalogue's, so even one that rules nothing out may change an answer.
const AMPLE: u32 = u32::MAX - 1;

/// What a device states, or a configuration needs: threads, bytes, and a bit for each of [`Probe::features`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Means {
    limits: [u32; 2],
    features: Option<u64>,
}

/// A question that the two sides answer differently.
#[derive(Clone, Copy)]
pub struct Split {
    pub stated: Means,
    /// What it takes to run both answers.
    needed: Means,
    /// None if nothing fits.
    pub hits: [Option<Hit>; 2],
    /// The two configurations, by their [`Probe::numbers`].
    pub pair: [Option<u32>; 2],
}

/// The sheets that answer for one precision and one value of each key, before and after.
pub struct Probe<'a> {
    pub routes: [Route<'a>; 2],
    pub precision: &'a str,
    pub keys: Vec<String>,
    /// Their ids, unless they are the sheet's own.
    other_keys: [Vec<u32>; 2],
    /// For each side's configurations, numbers that are equal where those are.
    pub numbers: [Vec<u32>; 2],
    features: Vec<&'a String>,
    /// The features whose presence speaks against some group's row.
    lacked: u64,
    /// Below these limits, nothing fits on either side.
    least: [u32; 2],
}

impl Means {
    /// What most devices state.
    pub const NOTHING: Self = Self {
        limits: [UNSTATED; 2],
        features: None,
    };
}

impl<'a> Probe<'a> {
    pub fn new(routes: [Route<'a>; 2], precision: &'a str, keys: Vec<String>) -> Self {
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
            .flat_map(|route| &route.source.kernel.requires);
        let mut probe = Self {
            routes,
            precision,
            other_keys: routes.map(|route| {
                let other = keys.iter().filter(|_| route.sheet.keys != keys);
                other.map(|key| id(key.as_bytes())).collect()
            }),
            keys,
            numbers,
            features: Vec::from_iter(BTreeSet::from_iter(required.map(|(name, _)| name))),
            lacked: 0,
            least: [AMPLE; 2],
        };
        for (side, route) in routes.iter().enumerate() {
            let device = route
                .table
                .directory
                .device_at(route.table.directory.root());
            let needs = probe.question(side, &device, &[]).needs.iter();
            probe.least = needs.fold(probe.least, |[threads, bytes], needs| {
                let least = needs.local_memory[0]
                    .min(needs.local_memory[1])
                    .min(bytes.into());
                [threads.min(needs.work_group), least as u32]
            });
            for mark in &route.sheet.marks {
                if let Ruling::Lacks(bits) = mark.ruling {
                    probe.lacked |= probe.shared_bits(side, bits);
                }
            }
        }
        probe
    }

    /// Each feature's bit here, and in one side's lookups.
    fn bits(&self, side: usize) -> impl Iterator<Item = (u64, u32)> {
        let own = &self.routes[side].table.directory.features;
        let names = self.features.iter().enumerate();
        names.filter_map(|(bit, name)| Some((1 << bit, 1 << own.binary_search(name).ok()?)))
    }

    pub fn shared_bits(&self, side: usize, own: u32) -> u64 {
        let set = self.bits(side).filter(|bits| own & bits.1 != 0);
        set.map(|bits| bits.0).sum()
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

    pub fn ask(&self, devices: [Device; 2], size: &[u64], stated: Means) -> Split {
        let (mut limits, mut features) = ([0; 2], 0);
        let hits = [0, 1].map(|side| {
            let mut device = devices[side];
            device.stated = Limits::new(stated.limits[0], stated.limits[1]);
            device.set_features(stated.features.map(|shared| {
                let set = self.bits(side).filter(|bits| shared & bits.0 != 0);
                set.map(|bits| bits.1).sum()
            }));
            let asked = self.question(side, &device, size);
            let hit = lookup(&self.routes[side].sheet.table(), &asked);
            (hit.doubt < Doubt::Hardware).then(|| {
                let needs = &asked.needs[hit.config as usize];
                let amounts = amounts(needs, &device);
                limits = [0, 1].map(|which| amounts[which].max(limits[which]));
                features |= self.shared_bits(side, needs.features);
                hit
            })
        });
        Split {
            stated,
            needed: Means {
                limits,
                features: Some(features),
            },
            hits,
            pair: [0, 1].map(|side| Some(self.numbers[side][hits[side]?.config as usize])),
        }
    }

    /// Every way in which the answers differ, each under the most ample means. `spend` sees each question, and
    /// says whether there may be more.
    pub fn splits(
        &self,
        devices: [Device; 2],
        size: &[u64],
        spend: &mut dyn FnMut(&Split) -> bool,
    ) -> Vec<Split> {
        let known = [0, 1].map(|side| {
            let allowed = devices[side].allowed_by(self.routes[side].sheet.backend());
            allowed.least(devices[side].hardware)
        });
        let known = known[0].least(known[1]);
        let starts = |known: u32| &[UNSTATED, AMPLE][..1 + usize::from(known != UNSTATED)];
        let all = (0..self.features.len()).map(|bit| 1 << bit).sum();
        let (mut found, mut seen) = (Vec::<Split>::new(), FxHashSet::default());
        let mut open = VecDeque::new();
        for &features in &[None, Some(all)][..1 + usize::from(all != 0)] {
            for &threads in starts(known.work_group) {
                open.extend(starts(known.local_memory).iter().map(|&bytes| Means {
                    limits: [threads, bytes],
                    features,
                }));
            }
        }
        while let Some(stated) = open.pop_front() {
            if !seen.insert(stated) {
                continue;
            }
            let split = self.ask(devices, size, stated);
            let may_go_on = spend(&split);
            if split.pair[0] != split.pair[1] && !found.iter().any(|known| known.covers(&split)) {
                found.retain(|known| !split.covers(known));
                found.push(split);
            }
            if !may_go_on {
                break;
            }
            for which in (0..2).filter(|&which| split.needed.limits[which] > self.least[which]) {
                let mut lower = stated;
                lower.limits[which] = split.needed.limits[which] - 1;
                open.push_back(lower);
            }
            let has = stated.features.unwrap_or(0);
            let telling = has & (split.needed.features.unwrap_or(0) | self.lacked);
            let bits = (0..self.features.len()).map(|bit| 1 << bit);
            open.extend(bits.filter(|bit| telling & bit != 0).map(|bit| Means {
                features: Some(has & !bit),
                ..stated
            }));
        }
        found
    }

    /// What a device must state for `split` to hold, for people.
    pub fn words(&self, split: &Split) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(has) = split.stated.features {
            let telling = split.needed.features.unwrap_or(0) | self.lacked;
            for (word, bits) in [("with", has & telling), ("without", !has)] {
                let named = self.features.iter().enumerate();
                let named = named.filter(|(bit, _)| bits >> bit & 1 == 1);
                words.extend(named.map(|(_, name)| format!("{word} {name}")));
            }
            words.extend(words.is_empty().then(|| "with features stated".to_owned()));
        }
        for (which, unit) in ["threads", "bytes"].into_iter().enumerate() {
            let (least, most) = (split.needed.limits[which], split.stated.limits[which]);
            words.push(match most {
                UNSTATED => continue,
                AMPLE => format!("with at least {} {unit} stated", grouped(least)),
                _ if least == most => format!("up to {} {unit}", grouped(most)),
                _ => format!(
                    "up to {} {unit} (limits below {})",
                    grouped(least),
                    grouped(most + 1)
                ),
            });
        }
        words
    }
}

impl Split {
    /// Whether `other` is the same change, for a device that has no more.
    pub fn covers(&self, other: &Self) -> bool {
        let (own, theirs) = (self.stated, other.stated);
        let has_features = |own: u64| theirs.features.is_some_and(|theirs| theirs & !own == 0);
        self.pair == other.pair
            && (0..2).all(|which| own.limits[which] >= theirs.limits[which])
            && own.features.is_none_or(has_features)
    }
}

fn amounts(needs: &Needs, device: &Device) -> [u32; 2] {
    let bytes = needs.local_memory[usize::from(device.hardware.async_mma)];
    [needs.work_group, u32::try_from(bytes).unwrap_or(AMPLE)]
}

/// `1,024`.
fn grouped(number: u32) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
