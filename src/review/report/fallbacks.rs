//! How well each fallback suits the tuned devices of its group.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::subjects::Subjects;
use crate::answer::{Route, RowRef};
use crate::devices::{Level, PlaceId};
use crate::review::mean::mean;
use crate::select::{KernelTable, Origin, Profile, Sheet, Table};

/// Each has a figure for every device of its group, so a kernel with many sizes only shows its worst.
const MOST_FALLBACKS: usize = 500;

/// The sheets with data of their own. The rest repeat these for other precisions.
pub fn measured(source: &KernelTable) -> impl Iterator<Item = &Sheet> {
    source
        .sheets
        .iter()
        .filter(|sheet| sheet.precision == sheet.measured)
}

/// Rounded so that 0 stays for a failure.
pub fn percent(efficiency: f64) -> u8 {
    ((efficiency * 100.0).round() as u8).max(u8::from(efficiency > 0.0))
}

/// One device's profiles at a size, each with the number that a configuration has in its part.
#[derive(Default)]
pub struct Witness<'a> {
    pub parts: Vec<(&'a Profile, Option<u32>)>,
}

impl Witness<'_> {
    /// The mean over the parts, if all were timed. A failure of one is a failure of all.
    pub fn efficiency(&self) -> Option<f64> {
        let each = || {
            self.parts
                .iter()
                .map(|(profile, number)| profile.efficiency((*number)?))
        };
        if each().any(|efficiency| efficiency == Some(0.0)) {
            return Some(0.0);
        }
        mean(each().collect::<Option<Vec<_>>>()?)
    }
}

/// The devices at or below a row's place that can speak of its configuration, at its size.
pub fn witnesses<'a>(row: &RowRef<'a>) -> BTreeMap<PlaceId, Witness<'a>> {
    let mut found = BTreeMap::<_, Witness<'a>>::new();
    let evidence = row.source.evidence_for(row.sheet);
    for part in evidence.iter().flat_map(|evidence| &evidence.parts) {
        let number = part.space.find(row.config());
        for profile in part.witnesses(&row.table.directory, row.row.place, &row.row.size) {
            let witness = found.entry(profile.place).or_default();
            witness.parts.push((profile, number));
        }
    }
    found
}

#[derive(Serialize)]
pub struct Fallback {
    sheet: usize,
    group: usize,
    size: Vec<u64>,
    params: String,
    pinned: bool,
    /// Each device that timed it, with its efficiency in percent; worst first.
    timed: Vec<(usize, u8)>,
    untimed: usize,
}

/// What the fallbacks of one level cost, judged on groups of two or more: a lone device's is its own row.
pub struct Cost {
    /// One minus the mean efficiency.
    pub loss: Option<f64>,
    /// The share of the parameters in which a device's own row differs. It needs no times.
    pub distance: f64,
    /// How many the loss rests on, or else the distance.
    pub devices: usize,
}

/// The timed fallbacks, worst first, and the cost at each level.
pub fn rate(
    table: &Table,
    source: &KernelTable,
    subjects: &Subjects,
) -> (Vec<Fallback>, BTreeMap<Level, Cost>) {
    let mut fallbacks = Vec::new();
    let mut samples = BTreeMap::<Level, [Vec<(usize, f64)>; 2]>::new();
    for (index, sheet) in measured(source).enumerate() {
        for packed in sheet
            .rows
            .iter()
            .filter(|row| table.directory.is_group(row.place))
        {
            let row = Route::to(table, source, sheet).row(packed);
            let witnesses = witnesses(&row);
            let timed = witnesses.iter().filter_map(|(place, witness)| {
                Some((subjects.numbers[place], witness.efficiency()?))
            });
            let mut timed = Vec::from_iter(timed);
            timed.sort_by(|a, b| a.1.total_cmp(&b.1));

            let [losses, distances] = samples.entry(row.place().level).or_default();
            if timed.len() > 1 {
                losses.extend(
                    timed
                        .iter()
                        .map(|&(device, efficiency)| (device, 1.0 - efficiency)),
                );
            }
            if witnesses.len() > 1 {
                distances.extend(witnesses.iter().filter_map(|(place, witness)| {
                    Some((subjects.numbers[place], distance(&row, witness.parts[0].0)?))
                }));
            }
            // A group of one that gets its own best says nothing.
            if timed.len() > 1 || timed.iter().any(|(_, efficiency)| *efficiency < 1.0) {
                fallbacks.push(Fallback {
                    sheet: index,
                    group: subjects.numbers[&packed.place],
                    size: packed.size.clone(),
                    params: row.params().to_string(),
                    pinned: packed.origin == Origin::Pinned,
                    untimed: witnesses.len() - timed.len(),
                    timed: timed
                        .into_iter()
                        .map(|(device, efficiency)| (device, percent(efficiency)))
                        .collect(),
                });
            }
        }
    }
    fallbacks.sort_by_key(|fallback| fallback.timed[0].1);
    fallbacks.truncate(MOST_FALLBACKS);
    let costs = samples
        .into_iter()
        .filter_map(|(level, [losses, distances])| {
            let judges = if losses.is_empty() {
                &distances
            } else {
                &losses
            };
            let cost = Cost {
                loss: mean(losses.iter().map(|sample| sample.1)),
                distance: mean(distances.iter().map(|sample| sample.1))?,
                devices: BTreeSet::from_iter(judges.iter().map(|sample| sample.0)).len(),
            };
            Some((level, cost))
        });
    (fallbacks, costs.collect())
}

fn distance(fallback: &RowRef<'_>, profile: &Profile) -> Option<f64> {
    let sheet = fallback.sheet;
    let own = sheet.chosen(&sheet.rows[sheet.row_at(profile.place, &profile.size).ok()?]);
    mean(
        own.iter()
            .zip(fallback.config())
            .map(|(a, b)| f64::from(u8::from(a != b))),
    )
}
