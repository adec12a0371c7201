//! Compares a device's answers at one size under all limits and all sets of features.
//!
//! Less of either only rules configurations out. So a side's answers form a ladder, in the lookup's own order, on which
//! a device gets the first rung that fits. The next limit worth asking about is just below what one of two answers needs.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::probe::Probe;
use super::sizes::Sample;
use crate::devices::{Device, Limits};
use crate::runtime::doubt::Doubt;
use crate::runtime::lookup::{Hit, Tier, each_row};
use crate::select::shortlist;

const UNSTATED: u32 = u32::MAX;
/// A stated limit overrules the catalogue's, so even one that rules nothing out may change an answer.
const AMPLE: u32 = u32::MAX - 1;

/// What a device states, or a configuration needs: threads, bytes, and a bit for each of [`Probe::features`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Means {
    limits: [u32; 2],
    features: Option<u64>,
}

impl Means {
    fn is_within(&self, other: &Self) -> bool {
        let has_features = |theirs: u64| self.features.is_some_and(|own| own & !theirs == 0);
        self.limits[0] <= other.limits[0]
            && self.limits[1] <= other.limits[1]
            && other.features.is_none_or(has_features)
    }
}

#[derive(Clone, Copy)]
struct Rung {
    hit: Hit,
    /// Its configuration, by [`Probe::numbers`].
    number: u32,
    needs: Means,
}

/// A question that the two sides answer differently. So they do for any device that has less, and can still run both.
#[derive(Clone, Copy)]
pub struct Split {
    stated: Means,
    /// What it takes to run both answers.
    needed: Means,
    /// None if nothing fits.
    pub hits: [Option<Hit>; 2],
}

impl Split {
    /// Whether it takes a limit below a warp's threads, or below the local memory that Vulkan and WebGPU promise.
    pub fn is_unlikely(&self) -> bool {
        self.stated.limits[0] < 32 || self.stated.limits[1] < 16_384
    }
}

/// By the two configurations' numbers, each under the most ample means.
#[derive(Default)]
pub struct Splits(pub BTreeMap<[Option<u32>; 2], Vec<Split>>);

impl Splits {
    /// Whether one of these is the same change, for a device that has no less.
    pub fn covers(&self, pair: &[Option<u32>; 2], split: &Split) -> bool {
        let mut known = self.0.get(pair).into_iter().flatten();
        known.any(|known| split.stated.is_within(&known.stated))
    }
}

/// How far a sweep follows a lookup that finds nothing in the nearest rows, and reads all the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Nearest,
    /// Only if the nearest rows run out sooner on one side, or have nothing sure at all. A change in another row shows at that row's own size.
    Uneven,
    All,
}

/// One device of both sides.
pub struct Sweep<'a> {
    probe: &'a Probe<'a>,
    devices: [Device; 2],
    /// The sets of features that a group on its way lacks. A device that has one of a set avoids that group's rows.
    lacked: &'a [u64],
    /// What it may state that puts the configurations in another order, each with the limits that may then be lowered.
    starts: Vec<(Means, [bool; 2])>,
}

impl<'a> Sweep<'a> {
    pub fn new(probe: &'a Probe<'a>, devices: [Device; 2], lacked: &'a [u64]) -> Self {
        // Whether the catalogue or the backend rules anything out. If not, an unstated limit is as an ample one.
        let binds = [0, 1].map(|which| {
            (0..2).any(|side| {
                let allowed = devices[side].allowed_by(probe.routes[side].sheet.backend());
                let known = allowed.least(devices[side].hardware);
                let known = [known.work_group, known.local_memory][which];
                let mut configs = 0..probe.needs(side).len() as u32;
                known != UNSTATED
                    && configs.any(|config| {
                        needs(probe, side, &devices[side], config).limits[which] > known
                    })
            })
        });
        let all: u64 = (0..probe.features.len()).map(|bit| 1 << bit).sum();
        let mut sets = BTreeSet::from_iter((all != 0).then_some(all));
        for bits in lacked {
            sets.extend(Vec::from_iter(sets.iter().map(|set| set & !bits)));
        }
        let limits = |which: usize| &[UNSTATED, AMPLE][..1 + usize::from(binds[which])];
        let mut starts = Vec::new();
        for features in [None].into_iter().chain(sets.into_iter().rev().map(Some)) {
            for &threads in limits(0) {
                starts.extend(limits(1).iter().map(|&bytes| {
                    let limits = [threads, bytes];
                    let is_free = [0, 1].map(|which| limits[which] == AMPLE || !binds[which]);
                    (Means { limits, features }, is_free)
                }));
            }
        }
        Self {
            probe,
            devices,
            lacked,
            starts,
        }
    }

    /// Every way in which the answers differ.
    pub fn splits(&self, at: &Sample<'_>, depth: Depth) -> Splits {
        let mut found = Splits::default();
        for &(start, is_free) in &self.starts {
            let mut ladders = [0, 1].map(|side| self.ladder(side, at, start, None));
            let is_served = |side: usize, by: usize| {
                let fits = |rung: &Rung| {
                    ladders[by]
                        .iter()
                        .rev()
                        .any(|other| other.needs.is_within(&rung.needs))
                };
                ladders[side].iter().all(fits)
            };
            let is_unsure = ladders[0].is_empty() && at.first_slot == 0;
            let is_uneven = || is_unsure || !is_served(0, 1) || !is_served(1, 0);
            if depth == Depth::All || depth == Depth::Uneven && is_uneven() {
                ladders = [0, 1].map(|side| self.ladder(side, at, start, Some(&ladders[side])));
            }
            self.descend(&ladders, start, is_free, &mut found);
        }
        found
            .0
            .retain(|pair, _| depth > Depth::Nearest || !pair.contains(&None));
        found
    }

    /// What the nearest rows have that is sure to run. Given that as `sure`, all that a lookup may give.
    fn ladder(
        &self,
        side: usize,
        at: &Sample<'_>,
        start: Means,
        sure: Option<&[Rung]>,
    ) -> Vec<Rung> {
        let (probe, mut device) = (self.probe, self.devices[side]);
        device.stated = Limits::new(start.limits[0], start.limits[1]);
        device.set_features(start.features.map(|shared| probe.own_bits(side, shared)));
        let (sheet, asked) = (
            probe.routes[side].sheet,
            probe.question(side, &device, &at.size),
        );
        // To a device that lists no features, none is ruled out.
        let needs = |config| Means {
            features: start
                .features
                .and(needs(probe, side, &device, config).features),
            ..needs(probe, side, &device, config)
        };
        let (table, mut rows, mut hits) = (sheet.table(), Vec::new(), Vec::new());
        each_row(&table, &asked, Tier::Nearest, &mut |row| rows.push(row));
        if let Some(sure) = sure {
            rows.extend(rows.last().map(|global| global.frontier()));
            let is_open = |config| {
                !sure
                    .iter()
                    .rev()
                    .any(|rung| rung.needs.is_within(&needs(config)))
            };
            let is_open = Vec::from_iter((0..sheet.configs.len() as u32).map(is_open));
            // What speaks against a configuration is the same in all of a block's rows, so the first of them will do.
            let mut firsts: FxHashMap<(usize, u32), Hit> = FxHashMap::default();
            each_row(&table, &asked, Tier::Other, &mut |row| {
                for &config in sheet
                    .row(row.row)
                    .candidates
                    .iter()
                    .filter(|&&config| is_open[config as usize])
                {
                    let first = firsts.entry((row.block, config)).or_insert(row);
                    if row < *first {
                        *first = row;
                    }
                }
            });
            rows.extend(
                FxHashMap::from_iter(firsts.into_values().map(|row| (row.row, row))).into_values(),
            );
        }
        rows.retain(|row| row.slot >= at.first_slot);
        let worst = sure.map_or(Doubt::None, |_| Doubt::Features);
        rows.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        for row in rows {
            row.each(&table, &asked, &mut |hit| {
                hits.extend((hit.doubt <= worst).then_some(*hit));
            });
        }
        hits.sort_by_key(|hit| hit.doubt);
        let rungs = hits.into_iter().map(|hit| Rung {
            hit,
            number: probe.numbers[side][hit.config as usize],
            needs: needs(hit.config),
        });
        shortlist(rungs, 0, |earlier, later| {
            earlier.needs.is_within(&later.needs)
        })
    }

    /// Takes ever more away from `start`, and notes where the ladders part.
    fn descend(
        &self,
        ladders: &[Vec<Rung>; 2],
        start: Means,
        is_free: [bool; 2],
        found: &mut Splits,
    ) {
        let ends = ladders[0].iter().rev().zip(ladders[1].iter().rev());
        let shared = ends
            .take_while(|(old, new)| (old.number, old.needs) == (new.number, new.needs))
            .count();
        let avoided = |has: u64| self.lacked.iter().map(move |bits| has & bits != 0);
        let (mut open, mut seen) = (VecDeque::from([(start, [0; 2])]), FxHashSet::default());
        while let Some((stated, from)) = open.pop_front() {
            let rest = [0, 1].map(|side| {
                let rest = &ladders[side][from[side]..];
                &rest[rest
                    .iter()
                    .take_while(|rung| !rung.needs.is_within(&stated))
                    .count()..]
            });
            if rest[0].len() == rest[1].len() && rest[0].len() <= shared {
                continue;
            }
            let rungs = rest.map(<[Rung]>::first);
            let all = || rungs.iter().flatten().map(|rung| rung.needs);
            let needed = Means {
                limits: [0, 1]
                    .map(|which| all().map(|needs| needs.limits[which]).max().unwrap_or(0)),
                features: Some(all().fold(0, |all, needs| all | needs.features.unwrap_or(0))),
            };
            let pair = rungs.map(|rung| Some(rung?.number));
            let split = Split {
                stated,
                needed,
                hits: rungs.map(|rung| Some(rung?.hit)),
            };
            if pair[0] != pair[1] && !found.covers(&pair, &split) {
                let known = found.0.entry(pair).or_default();
                known.retain(|known| !known.stated.is_within(&stated));
                known.push(split);
            }

            let lower = (0..2).filter(|&which| is_free[which]).filter_map(|which| {
                let mut lower = stated;
                lower.limits[which] = needed.limits[which].checked_sub(1)?;
                Some(lower)
            });
            let fewer = (0..self.probe.features.len()).filter_map(|bit| {
                let has = stated
                    .features
                    .filter(|_| needed.features.unwrap_or(0) >> bit & 1 == 1)?;
                let left = has & !(1 << bit);
                // Else the order changes, and another start leads there.
                avoided(left).eq(avoided(has)).then_some(Means {
                    features: Some(left),
                    ..stated
                })
            });
            let at = [0, 1].map(|side| ladders[side].len() - rest[side].len());
            open.extend(
                lower
                    .chain(fewer)
                    .filter(|less| seen.insert(*less))
                    .map(|less| (less, at)),
            );
        }
    }

    /// What a device must state for `split` to hold, for people.
    pub fn words(&self, split: &Split) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(has) = split.stated.features {
            let telling = self
                .lacked
                .iter()
                .fold(split.needed.features.unwrap_or(0), |all, bits| all | bits);
            for (word, bits) in [("with", has & telling), ("without", !has)] {
                let named = self.probe.features.iter().enumerate();
                let named = named.filter(|(bit, _)| bits >> bit & 1 == 1);
                words.extend(named.map(|(_, name)| format!("{word} {name}")));
            }
            words.extend(words.is_empty().then(|| "with features stated".to_owned()));
        }
        for (which, unit) in ["thread", "byte"].into_iter().enumerate() {
            let (least, most) = (split.needed.limits[which], split.stated.limits[which]);
            let needed = format!(
                "{} {unit}{}",
                grouped(least),
                if least == 1 { "" } else { "s" }
            );
            words.push(match most {
                UNSTATED => continue,
                AMPLE => format!("with at least {needed} stated"),
                _ if least == most => format!("up to {needed}"),
                _ => format!("up to {needed} (limits below {})", grouped(most + 1)),
            });
        }
        words
    }
}

fn needs(probe: &Probe<'_>, side: usize, device: &Device, config: u32) -> Means {
    let needs = &probe.needs(side)[config as usize];
    let bytes = needs.local_memory[usize::from(device.hardware.async_mma)];
    Means {
        limits: [needs.work_group, u32::try_from(bytes).unwrap_or(UNSTATED)],
        features: Some(probe.shared_bits(side, needs.features)),
    }
}

/// `1,024`.
fn grouped(number: u32) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
