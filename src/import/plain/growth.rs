//! Finds a parameter that behaves like a size: the time grows with it several-fold, whatever the others are.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::names::{self, Hint};
use crate::import::{Draft, RATE};
use crate::model::{DeviceRuns, Outcome, Run};

/// A trend shows in this many rows of each run.
const ROWS_SAMPLED: usize = 5_000;

/// What is known of one parameter. A series is the times of the configurations that differ in it alone.
#[derive(Default)]
struct Trend {
    is_refuted: bool,
    /// The widest ratio of a series' largest value to its smallest. The rest is about the series that are so wide.
    span: f64,
    series: usize,
    steps: usize,
    least_growth: f64,
    largest: f64,
    has_company: bool,
}

/// Each of `suspects` that grows, with the least factor. A suspect comes with whether its role is only a guess.
///
/// `drafts` are all of one kernel. Its `stored` runs on the same devices count too.
pub fn growing(
    drafts: &[Draft],
    stored: &[DeviceRuns],
    suspects: &[(&str, bool)],
) -> Vec<(String, f64)> {
    let mut problems: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
    let problem = |name: &str, run: &Run, unnamed: String| {
        FxBuildHasher.hash_one((
            name,
            &run.kernel,
            &run.precision,
            &run.backend,
            &run.revision,
            &run.sizes,
            &run.keys,
            unnamed,
        ))
    };
    for Draft {
        device,
        run,
        unnamed,
        ..
    } in drafts
        .iter()
        .filter(|draft| !draft.run.header.contains_key(RATE))
    {
        let unnamed = unnamed.iter().map(|item| item.text() + " ").collect();
        problems
            .entry(problem(&device.name, run, unnamed))
            .or_default()
            .push(run);
    }
    for DeviceRuns { device, runs, .. } in stored {
        for run in runs.iter().filter(|run| {
            drafts
                .first()
                .is_some_and(|draft| draft.run.kernel == run.kernel)
        }) {
            problems
                .entry(problem(&device.name, run, String::new()))
                .and_modify(|runs| runs.push(run));
        }
    }
    let grows = |&(name, is_guess): &(&str, bool)| {
        let mut trend = Trend::default();
        for runs in problems.values() {
            trend.add(runs, name);
            if trend.is_refuted {
                return None;
            }
        }
        trend
            .is_telling(name, is_guess)
            .then(|| (name.to_owned(), trend.least_growth))
    };
    crate::parallel::map(suspects, grows)
        .into_iter()
        .flatten()
        .collect()
}

impl Trend {
    fn add(&mut self, runs: &[&Run], name: &str) {
        let columns = runs.iter().filter_map(|run| {
            run.measurements
                .column(name)
                .map(|at| run.measurements.values(at))
        });
        let mut values = columns
            .flatten()
            .filter_map(|value| value.as_number())
            .filter(|value| *value > 0.0);
        if values
            .next()
            .is_none_or(|first| values.all(|value| value == first))
        {
            return;
        }
        // Each timed row: the value, the time, and the other settings.
        let rows = || {
            runs.iter()
                .filter_map(|run| Some((&run.measurements, run.measurements.column(name)?)))
                .flat_map(|(rows, own)| {
                    rows.outcomes()
                        .iter()
                        .enumerate()
                        .take(ROWS_SAMPLED)
                        .filter_map(move |(row, outcome)| {
                            let Outcome::Time(time) = *outcome else {
                                return None;
                            };
                            let others = rows
                                .columns()
                                .iter()
                                .enumerate()
                                .filter(move |other| other.0 != own);
                            let others =
                                others.map(move |(at, other)| (other, rows.value(row, at)));
                            Some((
                                rows.value(row, own)
                                    .as_number()
                                    .filter(|value| *value > 0.0)?,
                                time,
                                others,
                            ))
                        })
                })
        };
        // A column that only follows this one, as bytes follow elements, must not part its series.
        let (mut seen, mut free, mut varying) = (
            FxHashMap::default(),
            FxHashSet::default(),
            FxHashMap::default(),
        );
        for (value, _, others) in rows() {
            for (other, setting) in others {
                if *seen
                    .entry((other, value.to_bits()))
                    .or_insert_with(|| setting.clone())
                    != setting
                {
                    free.insert(other);
                }
                self.has_company |=
                    *varying.entry(other).or_insert_with(|| setting.clone()) != setting;
            }
        }
        let mut series: FxHashMap<u64, Vec<(f64, f64)>> = FxHashMap::default();
        for (value, time, others) in rows() {
            let settings = others.filter(|other| free.contains(other.0));
            let key = settings.fold(0, |key: u64, setting| {
                FxBuildHasher.hash_one((key, setting))
            });
            series.entry(key).or_default().push((value, time));
        }
        for mut points in series.into_values() {
            points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            points.dedup_by_key(|point| point.0);
            if let [first, .., last] = points[..] {
                self.is_refuted |= last.1 < 0.9 * first.1;
                let (span, growth) = (last.0 / first.0, last.1 / first.1);
                if span > self.span {
                    (self.span, self.series, self.steps, self.least_growth) = (span, 0, 0, growth);
                }
                if span == self.span {
                    self.series += 1;
                    self.steps += points.len() - 1;
                    self.least_growth = self.least_growth.min(growth);
                    self.largest = self.largest.max(last.0);
                }
            }
        }
    }

    /// One slow configuration shows nothing, and a name that tuners use needs more against it.
    fn is_telling(&self, name: &str, is_guess: bool) -> bool {
        let is_like_a_parameter = names::hint(name) == Hint::Tuned
            || names::is_constant_name(name) && (self.largest <= 256.0 || !self.has_company);
        if is_guess && !is_like_a_parameter && self.largest > 8.0 {
            self.series > 0 && self.least_growth >= 2.5
        } else if is_like_a_parameter {
            self.series > 1 && self.has_company && self.least_growth >= 4.0 && self.span >= 4.0
        } else {
            self.steps > 1 && self.least_growth >= 2.5
        }
    }
}
