//! What one device's runs say about one part at one size.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::incumbent::winner_stands;
use super::rank::Voter;
use super::status::{Aside, Entry, RunRef, Status};
use crate::devices::PlaceId;
use crate::model::{Kernel, Outcome};

/// Neighbouring configurations differ by a few percent, so a lead like this is more often a kernel that did no work.
pub const LEAD: f64 = 4.0;
/// Several such kernels hide each other, but a switch that really helps also sets a group apart. And one other time
/// does not show what is usual. So those cases take this lead.
const GROUP_LEAD: f64 = 10.0;
/// A score this many points above the best counts as efficiency 0.
pub const SCORE_RANGE: f64 = 100.0;

/// What a device's runs say about one configuration.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub config: u32,
    /// How far apart the runs' times lie: 0 with a single run, and the slower over the faster with two. More runs
    /// share that gap among them, since their median is surer.
    pub spread: f32,
    /// The median over the runs, on one scale. Infinite if the configuration failed in any.
    pub time: f64,
}

impl Reading {
    pub fn failed(&self) -> bool {
        self.time.is_infinite()
    }
}

/// Times that a policy compares among themselves, with their configurations.
#[derive(Clone)]
pub struct Series {
    pub times: Vec<(u32, f64)>,
    /// Whether it is of the problem that decides the device's row.
    pub decides: bool,
}

/// How much of a tuning run a profile rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// A few timings, whose best need not be the device's.
    Short,
    /// A few timings that missed the good configurations. They have no say on fallbacks.
    Stray,
}

pub struct Profile {
    pub extent: Extent,
    pub place: PlaceId,
    pub size: Vec<u64>,
    /// The runs that count, and what the times of each were multiplied by.
    pub runs: Vec<RunRef>,
    pub scales: Vec<f64>,
    /// Timed runs of other problems than the one with the most measurements.
    pub other_problems: Vec<RunRef>,
    /// Sorted by configuration.
    pub readings: Vec<Reading>,
    /// The untimed winners, most frequent first.
    pub winners: Vec<u32>,
    pub series: Vec<Series>,
    /// Its winner, or else its fastest configuration.
    pub favourite: Option<u32>,
    /// The fastest configurations that are too far ahead to believe, until another run or device confirms them.
    pub doubted: Vec<u32>,
    /// The best time, and for scores the range over which efficiency falls to 0.
    best: (f64, Option<f64>),
    /// What it says in a vote: efficiencies, and the winners while they stand.
    pub voter: Voter,
}

impl Profile {
    pub fn reading(&self, config: u32) -> Option<&Reading> {
        self.readings
            .binary_search_by_key(&config, |reading| reading.config)
            .ok()
            .map(|at| &self.readings[at])
    }

    pub fn has_failed(&self, config: u32) -> bool {
        self.reading(config).is_some_and(Reading::failed)
    }

    /// The readings that are no failures.
    pub fn worked(&self) -> impl Iterator<Item = &Reading> {
        self.readings.iter().filter(|reading| !reading.failed())
    }

    /// The configurations that failed.
    pub fn failures(&self) -> impl Iterator<Item = u32> {
        let failed = self.readings.iter().filter(|reading| reading.failed());
        failed.map(|reading| reading.config)
    }

    /// Whether it tells the device's best time: it rests on a whole run, in which something worked.
    pub fn knows_best(&self) -> bool {
        self.extent == Extent::Whole && self.worked().next().is_some()
    }

    /// The best time over this configuration's; 0 if it failed, none if it was not measured.
    pub fn efficiency(&self, config: u32) -> Option<f64> {
        Some(efficiency(self.reading(config)?, self.best).into())
    }

    /// Whether an untimed winner is still the device's row.
    pub fn winner_stands(&self) -> bool {
        !self.voter.winners.is_empty()
    }

    /// The configurations that worked, or won.
    pub fn usable(&self) -> impl Iterator<Item = u32> + '_ {
        self.worked()
            .map(|reading| reading.config)
            .chain(self.untimed())
    }

    /// What worked, fastest first. Ties go to the smaller values.
    pub fn fastest_first(&self) -> Vec<Reading> {
        let mut readings = Vec::from_iter(self.worked().copied());
        // Times are never negative, so their bits sort as they do.
        readings.sort_unstable_by_key(|reading| (reading.time.to_bits(), reading.config));
        readings
    }

    /// The fastest readings, if they are far ahead of all the rest, and by what factor.
    pub fn far_ahead(&self) -> Option<(Vec<Reading>, f64)> {
        // Scores have no ratios, and nearly every run has most of its times within the lead of its best.
        let near = self
            .worked()
            .filter(|reading| reading.time <= LEAD * self.best.0)
            .count();
        (self.best.1.is_none() && 2 * near <= self.worked().count()).then_some(())?;
        let mut timed = self.fastest_first();
        let lead = |ahead: usize| timed[ahead].time / timed[ahead - 1].time;
        let is_far = |&ahead: &usize| {
            lead(ahead)
                > if ahead == 1 && timed.len() > 2 {
                    LEAD
                } else {
                    GROUP_LEAD
                }
        };
        let ahead = (1..=timed.len() / 2).rfind(is_far)?;
        let lead = lead(ahead);
        timed.truncate(ahead);
        Some((timed, lead))
    }

    /// Has it vote as if it had never run `doubted`.
    pub fn doubt(&mut self, doubted: Vec<u32>) {
        let believed = self
            .readings
            .iter()
            .filter(|reading| !doubted.contains(&reading.config));
        self.voter.measured =
            efficiencies(&Vec::from_iter(believed.copied()), self.best.1.is_some());
        self.doubted = doubted;
    }

    /// This profile as if only the configurations that `keep` picks had been timed.
    pub fn thinned(&self, keep: impl Fn(u32) -> bool) -> Self {
        let readings = Vec::from_iter(
            self.readings
                .iter()
                .filter(|reading| keep(reading.config))
                .copied(),
        );
        let mut series = self.series.clone();
        for Series { times, .. } in &mut series {
            times.retain(|&(config, _)| keep(config) || self.voter.winners.contains(&config));
        }
        let mut thinned = Self {
            size: self.size.clone(),
            runs: Vec::new(),
            scales: Vec::new(),
            other_problems: Vec::new(),
            best: best(&readings, self.best.1.is_some()),
            readings,
            winners: self.winners.clone(),
            doubted: Vec::new(),
            series,
            voter: Voter {
                measured: Vec::new(),
                winners: self.voter.winners.clone(),
                ..self.voter
            },
            ..*self
        };
        thinned.doubt(self.doubted.clone());
        // A short run's best counts for less than 1, and beside a winner that stands for nothing.
        let most = self
            .voter
            .measured
            .iter()
            .map(|entry| entry.1)
            .reduce(f32::max);
        thinned
            .voter
            .measured
            .retain_mut(|entry| most.map(|most| entry.1 *= most).is_some());
        thinned
    }

    /// `entries` are of one place and size.
    pub fn new(kernel: &Kernel, place: PlaceId, entries: &[Entry<'_>]) -> Self {
        let counting = || entries.iter().filter(|entry| entry.counts());
        let others = entries
            .iter()
            .filter(|entry| entry.status == Status::Aside(Aside::OTHER_PROBLEM));
        let readings = readings(kernel, entries);
        let scale = |entry: &Entry<'_>| match entry.status {
            Status::Counts { scale, .. } => Some(scale),
            Status::Aside(_) => None,
        };
        let mut profile = Self {
            extent: Extent::Whole,
            favourite: None,
            place,
            size: entries[0].size.clone(),
            runs: counting().map(|entry| entry.at).collect(),
            scales: entries.iter().filter_map(scale).collect(),
            other_problems: others.map(|entry| entry.at).collect(),
            winners: winners(counting()),
            doubted: Vec::new(),
            best: best(&readings, kernel.score),
            series: Vec::new(),
            voter: Voter {
                weight: 1.0,
                measured: efficiencies(&readings, kernel.score),
                winners: Vec::new(),
            },
            readings,
        };
        if winner_stands(
            kernel,
            &profile,
            &Vec::from_iter(counting().map(|entry| entry.run)),
        ) {
            profile.voter.winners = profile.untimed().collect();
        }
        let fastest = profile
            .worked()
            .find(|reading| reading.time == profile.best.0)
            .map(|reading| reading.config);
        profile.favourite = profile.voter.winners.first().copied().or(fastest);
        profile
    }

    /// The winners that no run has timed.
    pub fn untimed(&self) -> impl Iterator<Item = u32> {
        self.winners
            .iter()
            .copied()
            .filter(|&winner| self.reading(winner).is_none())
    }
}

/// A configuration with its removed values, a time, and a weight.
type Sample = ((u32, u32), f64, f64);

/// `samples` are of one configuration, fastest first. One failure spoils them all.
fn median(samples: &[Sample]) -> f64 {
    let (slowest, half) = (
        samples[samples.len() - 1].1,
        samples.iter().map(|sample| sample.2).sum::<f64>() / 2.0,
    );
    let mut below = 0.0;
    for (at, &(_, time, weight)) in samples.iter().enumerate().filter(|_| slowest.is_finite()) {
        below += weight;
        if below >= half {
            return if below == half {
                f64::midpoint(time, samples[at + 1].1)
            } else {
                time
            };
        }
    }
    slowest
}

fn readings(kernel: &Kernel, entries: &[Entry<'_>]) -> Vec<Reading> {
    let order = |sample: &Sample| (sample.0, sample.1.to_bits());
    let mut all: Vec<Sample> = Vec::new();
    for entry in entries {
        let Status::Counts { weight, scale } = entry.status else {
            continue;
        };
        let mut own = Vec::from_iter(
            entry
                .times(kernel)
                .map(|(config, time)| (config, time * scale, weight)),
        );
        own.sort_by_key(order);
        // A run that varied several parts at once shows each at its best.
        let is_joint = kernel
            .parts
            .iter()
            .filter(|part| kernel.tunes(entry.run, part))
            .count()
            > 1;
        let once = |repeats: &[Sample]| {
            (
                repeats[0].0,
                if is_joint {
                    repeats[0].1
                } else {
                    median(repeats)
                },
                weight,
            )
        };
        all.extend(own.chunk_by(|a, b| a.0 == b.0).map(once));
    }
    all.sort_by_key(order);
    let reading = |samples: &[Sample]| {
        let gaps = samples.len() - 1;
        let ratio = 1.0 + (samples[gaps].1 / samples[0].1 - 1.0) / gaps as f64;
        let spread = if ratio.is_finite() { ratio as f32 } else { 0.0 };
        Reading {
            config: samples[0].0.0,
            spread,
            time: median(samples),
        }
    };
    // A configuration counts with the removed values that suited it best.
    let at_its_best = |samples: &[Sample]| {
        let variants = samples.chunk_by(|a, b| a.0 == b.0).map(reading);
        variants.min_by(|a, b| a.time.total_cmp(&b.time))
    };
    let mut readings = Vec::with_capacity(all.len());
    readings.extend(all.chunk_by(|a, b| a.0.0 == b.0.0).filter_map(at_its_best));
    readings
}

fn best(readings: &[Reading], is_score: bool) -> (f64, Option<f64>) {
    let times = || {
        readings
            .iter()
            .map(|reading| reading.time)
            .filter(|time| time.is_finite())
    };
    let best = times().fold(f64::INFINITY, f64::min);
    (
        best,
        is_score.then(|| times().fold(SCORE_RANGE, |range, time| range.max(time - best))),
    )
}

/// Zero is kept for failures.
fn efficiency(reading: &Reading, (best, range): (f64, Option<f64>)) -> f32 {
    let share = range.map_or(best / reading.time, |range| {
        1.0 - (reading.time - best) / range
    });
    if reading.failed() {
        0.0
    } else {
        share.max(1e-6) as f32
    }
}

fn efficiencies(readings: &[Reading], is_score: bool) -> Vec<(u32, f32)> {
    let best = best(readings, is_score);
    Vec::from_iter(
        readings
            .iter()
            .map(|reading| (reading.config, efficiency(reading, best))),
    )
}

fn winners<'a>(entries: impl Iterator<Item = &'a Entry<'a>>) -> Vec<u32> {
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    for Entry { run, configs, .. } in entries {
        let outcomes = configs.iter().zip(run.measurements.outcomes());
        for (config, _) in outcomes.filter(|(_, outcome)| **outcome == Outcome::Winner) {
            *counts.entry(*config).or_default() += 1;
        }
    }
    let mut winners: Vec<u32> = counts.keys().copied().collect();
    winners.sort_by_key(|winner| Reverse(counts[winner]));
    winners
}
