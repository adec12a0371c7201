//! What a change gains or loses on the devices that measured both configurations.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::side::{Spot, is_same};
use crate::answer::RowRef;
use crate::devices::{Level, PlaceId, fold_backend};
use crate::model::{Outcome, Run, Value};
use crate::review::finding::config_of;
use crate::review::suspicion::EARNED_LEAD;
use crate::runtime::places::CARD;
use crate::select::{Duel, Evidence, Table, Timing, duel, mean_ratio, timings};

/// Timings of one configuration commonly differ by this much. Repeated runs may show more.
const NOISE_PERCENT: f64 = 3.0;

/// Whether a change is for the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The new configuration failed on a device where the old one worked.
    Fails,
    /// It is slower by more than the noise.
    Slower,
    /// No device measured both.
    Unknown,
    /// The two are as fast as each other, as far as the timings can tell.
    WithinNoise,
    /// It is faster by more than the noise.
    Faster,
    /// The old configuration failed on a device where the new one works.
    Fixes,
    /// A lookup gives what it gave: the row is new or gone, and a wider one is the same.
    Same,
    /// There is nothing on the other side to compare with.
    NoCounterpart,
    /// Something fitted, and now nothing does.
    Unanswered,
    /// It is slower on the devices that timed both, and better by the measure that selection goes by.
    Outvoted,
}

/// What a change does on one device that measured both configurations.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceEffect {
    /// The device's name.
    pub device: String,
    /// Infinite if the old configuration failed, which is null in JSON.
    pub old_time_ms: f64,
    /// The same for the new one.
    pub new_time_ms: f64,
    /// Positive is slower.
    pub time_change_percent: f64,
    /// Whether repeats on this device differ by as much.
    pub within_noise: bool,
}

/// What a change gains or loses.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// In a word.
    pub verdict: Verdict,
    /// The geometric mean over `measured`. Positive is slower.
    pub time_change_percent: Option<f64>,
    /// On each device that measured both configurations.
    pub measured: Vec<DeviceEffect>,
    /// Whether selection was free to keep the old answer, and chose this on the new results. That is no regression.
    pub voted: bool,
}

fn percent(ratio: f64) -> f64 {
    ((ratio - 1.0) * 10_000.0).round() / 100.0
}

/// `spots` are the changed row on each side that has it, and `answers` what a lookup there gives under `backend`.
pub(super) fn judge(
    spots: [Option<Spot<'_>>; 2],
    answers: [Option<RowRef<'_>>; 2],
    backend: &str,
    voted: bool,
) -> Effect {
    let unmeasured = |verdict| Effect {
        verdict,
        time_change_percent: None,
        measured: Vec::new(),
        voted,
    };
    let [Some(old), Some(new)] = answers else {
        return unmeasured(Verdict::NoCounterpart);
    };
    if is_same(answers) {
        return unmeasured(Verdict::Same);
    }
    // Other backends' times count only where this one has none.
    let own_row = [new, old]
        .into_iter()
        .find(|row| row.place().level == Level::Device);
    let backend = Some(backend)
        .filter(|name| !name.is_empty())
        .or(own_row.map(|row| &*row.place().backend));
    // A removed run takes its measurements along, so the old side is asked too.
    let witness = spots.iter().rev().flatten().find_map(|spot| {
        let (kernel, directory) = (&spot.source.kernel, &spot.table.directory);
        let [old, new] = [old, new].map(|side| side.config_in(kernel));
        let evidence = spot.source.evidence_for(spot.sheet)?;
        // A card's runs may all be under backends.
        let card = directory
            .device_at(spot.place)
            .step(CARD)
            .filter(|_| directory.get(spot.place).is_card());
        let places = card.map_or(spot.place.0..=spot.place.0, |card| {
            card.first.0..=card.last.0
        });
        let at = |place| {
            timings(
                kernel,
                directory,
                evidence,
                (PlaceId(place), spot.size),
                [&old, &new],
            )
        };
        let mut found = Vec::from_iter(places.flat_map(at));
        found.retain(|timing| {
            !timing.both_worked()
                || on_one_scale(spot, evidence, timing, [&old, &new])
                    && !did_no_work(spot, evidence, timing, &old)
        });
        let is_under = |timing: &Timing| {
            backend.is_some_and(|name| {
                fold_backend(name) == fold_backend(&directory.get(timing.place).backend)
            })
        };
        if found.iter().any(is_under) {
            found.retain(is_under);
        }
        (!found.is_empty()).then_some((directory, found))
    });
    let Some((directory, timings)) = witness else {
        return unmeasured(Verdict::Unknown);
    };
    let failed = |side: usize| {
        timings
            .iter()
            .any(|timing| timing.times[side].is_infinite())
    };
    let verdict = match duel(&timings, NOISE_PERCENT) {
        _ if failed(1) => Verdict::Fails,
        _ if failed(0) => Verdict::Fixes,
        Some(Duel::Lost) if voted => Verdict::Outvoted,
        Some(Duel::Lost) => Verdict::Slower,
        Some(Duel::Won) => Verdict::Faster,
        _ => Verdict::WithinNoise,
    };
    let on_device = |timing: &Timing| DeviceEffect {
        device: directory.title(timing.place),
        old_time_ms: timing.times[0],
        new_time_ms: timing.times[1],
        time_change_percent: percent(timing.ratio),
        within_noise: duel(&[*timing], NOISE_PERCENT) == Some(Duel::Drawn),
    };
    Effect {
        verdict,
        time_change_percent: mean_ratio(&timings)
            .filter(|_| verdict != Verdict::Fixes)
            .map(percent),
        measured: timings.iter().map(on_device).collect(),
        voted,
    }
}

/// Whether the time of `config` is so far ahead of the device's others that nothing can be held against it.
fn did_no_work(spot: &Spot<'_>, evidence: &Evidence, timing: &Timing, config: &[Value]) -> bool {
    evidence.parts.iter().any(|part| {
        let profiles = part.witnesses(&spot.table.directory, timing.place, spot.size);
        let mut leads = profiles.iter().filter_map(|profile| profile.far_ahead());
        leads.any(|(ahead, lead)| {
            lead > EARNED_LEAD
                && ahead
                    .iter()
                    .any(|own| Some(own.config) == part.space.find(config))
        })
    })
}

/// Whether a device's two times come from one import, or from runs that are linked by configurations which they share.
fn on_one_scale(
    spot: &Spot<'_>,
    evidence: &Evidence,
    timing: &Timing,
    configs: [&[Value]; 2],
) -> bool {
    let (
        kernel,
        Table {
            contents,
            directory,
            ..
        },
    ) = (&spot.source.kernel, spot.table);
    evidence.parts.iter().all(|part| {
        let profiles = part.witnesses(directory, timing.place, spot.size);
        let runs = profiles
            .iter()
            .flat_map(|profile| &profile.runs)
            .map(|at| at.get(contents));
        let mut imports: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
        runs.for_each(|run| imports.entry(&run.filing.batches).or_default().push(run));
        let [old, new] = configs.map(|config| part.space.find(config));
        if imports.len() < 2 || old == new {
            return true;
        }
        let timed = |run: &&Run| {
            let rows = run.measurements.outcomes().iter().enumerate();
            let rows = rows.filter(|(_, outcome)| matches!(outcome, Outcome::Time(_)));
            Vec::from_iter(rows.map(|(row, _)| part.space.find(&config_of(kernel, run, row))))
        };
        let mut open = Vec::from_iter(
            imports
                .values()
                .map(|runs| BTreeSet::from_iter(runs.iter().flat_map(timed))),
        );
        let mut linked = BTreeSet::from([old]);
        while let Some(next) = open.iter().position(|timed| !timed.is_disjoint(&linked)) {
            linked.extend(open.swap_remove(next));
        }
        linked.contains(&new)
    })
}
