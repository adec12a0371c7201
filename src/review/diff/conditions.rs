//! Finds the answers that change only for some limits, features, backends, sizes or borrowed sheets.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::Causes;
use super::change::Change;
use super::effect::{Verdict, judge};
use super::limits::{Depth, Split, Splits, Sweep};
use super::probe::{ANOTHER, probes};
use super::side::{Side, Spot};
use super::sizes::{Sample, Thresholds};
use super::way::{Asker, Way, prints};
use crate::answer::{Location, Route, RowRef};
use crate::devices::{Level, Place};
use crate::parallel;
use crate::runtime::sizes::ratio;
use crate::select::{KernelTable, Origin};

/// Up to this many sizes, summed over a kernel's askers, every combination of thresholds is asked.
const WHOLE_GRID: usize = 100_000;
/// With no more rows than this on a device's way, the order of them all is followed from size to size.
const FEW_ROWS: usize = 48;

/// One pair of answers that an asker gets under one condition.
struct Found {
    pair: [Option<u32>; 2],
    split: Split,
    /// Of the sizes at which it does, the nearest to a tuned one.
    size: Vec<u64>,
    backend: String,
    condition: Vec<String>,
}

/// The changed answers of one kernel that its changed `rows` do not tell.
pub fn conditional<'a>(
    sides: &[Side<'a>; 2],
    sources: [&'a KernelTable; 2],
    askers: &[Asker],
    causes: &Causes<'_>,
    rows: &[Change],
) -> Vec<Change> {
    if sources[0].kernel.keys.len() != sources[1].kernel.keys.len() {
        return Vec::new();
    }
    let probes = probes(sides, sources);
    let prints = parallel::map(&probes, prints);
    let ways = parallel::map(
        &Vec::from_iter(probes.iter().zip(&prints)),
        |(probe, prints)| {
            Vec::from_iter(
                askers
                    .iter()
                    .filter_map(|asker| Way::new(probe, prints, asker)),
            )
        },
    );
    let ways = Vec::from_iter(ways.into_iter().flatten());
    let mut room = Some(WHOLE_GRID);
    let is_whole = ways.iter().all(|way| {
        room =
            room.and_then(|room| room.checked_sub(Thresholds::new(way).count().saturating_sub(1)));
        room.is_some()
    });
    let found = parallel::map(&ways, |way| search(way, is_whole));

    // Whoever borrows a sheet mostly meets the changes that its own precision has shown already.
    let (mut firsts, mut news) = (FxHashMap::default(), Vec::new());
    for (way, found) in ways.iter().zip(&found) {
        let sheets = way
            .probe
            .routes
            .map(|route| std::ptr::from_ref(route.sheet));
        news.extend(found.iter().filter_map(|found| {
            let first = firsts
                .entry((sheets, std::ptr::from_ref(way.asker), found.pair))
                .or_insert(way.probe);
            std::ptr::eq(*first, way.probe).then_some((way, found))
        }));
    }
    let told = rows.iter().map(|row| {
        (
            name(&row.location),
            [row.resolved_old.clone(), row.resolved_new.clone()],
        )
    });
    let told = FxHashSet::from_iter(told);
    let changes = parallel::map(&news, |&(Way { probe, asker, .. }, found)| {
        let answers =
            [0, 1].map(|side| Some(probe.routes[side].candidate(found.split.hits[side]?)));
        let params = answers.map(|answer| answer.as_ref().map(RowRef::params));
        let spots = [0, 1].map(|side| {
            let Route {
                table,
                source,
                sheet,
                ..
            } = probe.routes[side];
            Some(Spot {
                table,
                source,
                sheet,
                place: asker.places[side]?,
                size: &found.size,
            })
        });
        let spot = spots[asker.home]?;
        // A row's change stands for the sizes around it, and for whoever borrows it.
        for answer in answers.iter().flatten() {
            let own = Spot {
                size: &answer.row.size,
                ..spot
            };
            let is_told = |at: Location| told.contains(&(name(&at), params.clone()));
            if is_told(answer.location()) || is_told(own.location()) {
                return None;
            }
        }
        let cause = causes.explain(spots, answers);
        let mut effect = judge(spots, answers, &found.backend, cause.is_free);
        if answers[1].is_none() {
            effect.verdict = Verdict::Unanswered;
        }
        let [old, new] = params;
        let row = answers[1].filter(|answer| answer.rank == 0);
        Some(Change {
            location: Location::new(
                &sources[1].kernel,
                probe.precision,
                &probe.keys,
                &asker.own,
                &[],
            ),
            condition: found.condition.join(", "),
            unlikely: found.split.is_unlikely(),
            resolved_old: old.clone(),
            resolved_new: new.clone(),
            old,
            new,
            origin: row.map_or(Origin::RunnerUp, |answer| answer.row.origin),
            affected: Vec::new(),
            cause: cause.text,
            sources: cause.sources,
            effect,
        })
    });
    changes.into_iter().flatten().collect()
}

fn name(at: &Location) -> (String, String) {
    (at.title.clone(), at.subject())
}

/// What changes for an asker in another way than for its group: on the whole grid, or around each changed row.
fn search(way: &Way<'_>, is_whole: bool) -> Vec<Found> {
    let (probe, asker, lacked) = (way.probe, way.asker, way.lacked());
    let thresholds = Thresholds::new(way);
    let sizes = if is_whole {
        thresholds.grid()
    } else {
        thresholds.around(&way.changed_rows())
    };
    if sizes.is_empty() {
        return Vec::new();
    }
    let sweep = |place: &Place, backend| {
        let query = place.query().backend(backend);
        Sweep::new(
            probe,
            probe
                .routes
                .map(|route| route.table.directory.identify(&query)),
            &lacked,
        )
    };
    let directory = &probe.routes[asker.home].table.directory;
    let sweeps = Vec::from_iter(way.backends().into_iter().map(|backend| {
        let group = asker
            .group
            .map(|group| sweep(directory.get(group), backend));
        (backend, sweep(&asker.own, backend), group)
    }));
    let splits_at = |at: &Sample<'_>, depth: Depth| {
        let (mut all, mut usual) = (Vec::new(), Splits::default());
        for (backend, own, group) in &sweeps {
            let (splits, mut wider) = (own.splits(at, depth), None);
            for (pair, splits) in &splits.0 {
                for split in splits.iter().filter(|split| !usual.covers(pair, split)) {
                    let is_own = split
                        .hits
                        .iter()
                        .flatten()
                        .any(|hit| hit.level == Level::Device);
                    let is_groups = |group: &Sweep<'_>| {
                        wider
                            .get_or_insert_with(|| group.splits(at, depth))
                            .covers(pair, split)
                    };
                    if is_own || !group.as_ref().is_some_and(is_groups) {
                        all.push(((*pair, *backend, own.words(split)), *split));
                    }
                }
            }
            if backend.is_empty() {
                usual = splits;
            }
        }
        all
    };

    let is_deep = way
        .blocks
        .iter()
        .map(|block| block.rows.len())
        .sum::<usize>()
        <= FEW_ROWS;
    let first = sizes
        .iter()
        .min_by_key(|sample| sample.tuned.is_some_and(|tuned| tuned != sample.size));
    let depth = |sample: &Sample<'_>| match sample.tuned {
        // One size is enough to show what happens below all rows' needs.
        _ if is_deep || Some(sample) == first => Depth::All,
        Some(tuned) if sample.size != tuned => Depth::Nearest,
        _ => Depth::Uneven,
    };
    let signatures = parallel::map(&sizes, |sample| {
        way.signature(&sample.size, sample.first_slot, is_deep)
    });
    let mut alike: BTreeMap<u64, Vec<&Sample<'_>>> = BTreeMap::new();
    for (sample, signature) in sizes.iter().zip(signatures) {
        alike.entry(signature).or_default().push(sample);
    }
    let alike = Vec::from_iter(alike.into_values());
    let splits = parallel::map(&alike, |samples| {
        let deepest = samples
            .iter()
            .max_by_key(|sample| depth(sample))
            .unwrap_or(&samples[0]);
        splits_at(deepest, depth(deepest))
    });
    type Seen<'a> = Vec<(&'a Split, &'a Sample<'a>)>;
    let mut found: BTreeMap<_, Seen<'_>> = BTreeMap::new();
    for (samples, splits) in alike.iter().zip(&splits) {
        for (name, split) in splits {
            found
                .entry(name)
                .or_default()
                .extend(samples.iter().map(|&sample| (split, sample)));
        }
    }
    let describe = |((pair, backend, words), all): (&(_, &str, Vec<String>), Seen<'_>)| {
        let (split, Sample { size, .. }) =
            all.iter().min_by_key(|(split, Sample { size, .. })| {
                let tuned = (0..2).filter_map(|side| {
                    Some(&probe.routes[side].sheet.row(split.hits[side]?.row).size)
                });
                let apart = tuned.flat_map(|tuned| tuned.iter().zip(size));
                (
                    apart
                        .map(|(&tuned, &asked)| ratio(tuned, asked))
                        .product::<f64>()
                        .to_bits(),
                    size,
                )
            })?;
        let mut condition = thresholds.words(&Vec::from_iter(all.iter().map(|found| found.1)));
        condition.extend(match *backend {
            "" => None,
            ANOTHER => Some("under other backends".to_owned()),
            name => Some(format!("under {name}")),
        });
        condition.extend_from_slice(words);
        Some(Found {
            pair: *pair,
            split: **split,
            size: size.clone(),
            backend: (*backend).to_owned(),
            condition,
        })
    };
    found.into_iter().filter_map(describe).collect()
}
