//! Finds a parameter that behaves like a size: the time grows with it several-fold, whatever the others are.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::names::Hint;
use super::survey::{Field, Survey};
use crate::import::{Draft, Item, RATE};
use crate::model::{Kernel, Measurements, Outcome, Role, Run, Value};
use crate::parallel;

/// A trend shows in this many rows of each run.
const ROWS_SAMPLED: usize = 5_000;

/// What is known of one parameter. A series is the times of the configurations that differ in it alone.
#[derive(Default)]
struct Trend {
    /// The widest ratio of a series' largest value to its smallest. The rest is about the series that are so wide.
    span: f64,
    series: usize,
    steps: usize,
    least_growth: f64,
    largest: f64,
    has_company: bool,
}

impl Survey<'_> {
    /// `drafts` are the kernel's. Its stored runs on the same devices count too.
    pub fn doubt_growing_parameters(&mut self, drafts: &[Draft]) {
        let mut problems: FxHashMap<u64, Vec<&Measurements>> = FxHashMap::default();
        let problem = |device: &str, run: &Run, unnamed: &[Item]| {
            let labels = [device, &run.precision, &run.backend, &run.revision];
            FxBuildHasher.hash_one((labels, &run.sizes, &run.keys, unnamed))
        };
        for draft in drafts
            .iter()
            .filter(|own| !own.run.header.contains_key(RATE))
        {
            let runs = problems.entry(problem(&draft.device.name, &draft.run, &draft.unnamed));
            runs.or_default().push(&draft.run.measurements);
        }
        for stored in &self.options.stored {
            for (_, run) in stored.runs_of(self.name) {
                let runs = problems.entry(problem(&stored.device.name, run, &[]));
                runs.and_modify(|runs| runs.push(&run.measurements));
            }
        }
        let is_guess = |field: &Field<'_>| self.question.is_advised(field.name);
        let mut stored = self.options.stored.iter();
        let has_runs = stored.any(|own| own.runs_of(self.name).next().is_some());
        // An import writes a kernel's file with its first runs, and gives a parameter no default and no list of values.
        let is_vouched_for = |kernel: &Kernel, name: &str| {
            let declared = kernel.parameter(name).map(|at| &kernel.parameters[at]);
            kernel.columns.contains_key(name)
                || declared.is_some_and(|own| {
                    !has_runs || !own.default.is_absent() || !own.values.is_empty()
                })
        };
        let suspects = self.those(|field| {
            let is_flagged = self.options.role(field.name).is_some() && !is_guess(field);
            field.is_parameter()
                && !is_flagged
                && !self
                    .kernel
                    .is_some_and(|own| is_vouched_for(own, field.name))
        });
        let growths = parallel::map(&suspects, |&at| {
            let (field, mut trend) = (&self.fields[at], Trend::default());
            let holds = problems.values().all(|runs| trend.add(runs, field.name));
            (holds && trend.is_telling(field, is_guess(field))).then_some((at, trend.least_growth))
        });
        for (at, growth) in growths.into_iter().flatten() {
            let field = &mut self.fields[at];
            let shape = field.preset.filter(|preset| **preset == Role::Shape);
            let why = format!("the time grows with it {growth:.0}-fold or more");
            field.guess(shape.cloned().unwrap_or(field.as_problem()), &why);
        }
    }
}

/// The timed rows in which a parameter is a positive number: that, the time, and the other settings.
fn points<'a>(
    run: &'a Measurements,
    name: &str,
) -> impl Iterator<Item = (f64, f64, impl Iterator<Item = (&'a String, Value)>)> {
    let own = run.column(name);
    (0..run.len().min(ROWS_SAMPLED)).filter_map(move |row| {
        let value = run.value(row, own?).as_number().filter(|own| *own > 0.0)?;
        let others = (0..run.columns().len()).filter(move |at| Some(*at) != own);
        let others = others.map(move |at| (&run.columns()[at], run.value(row, at)));
        match run.outcomes()[row] {
            Outcome::Time(time) => Some((value, time, others)),
            _ => None,
        }
    })
}

impl Trend {
    /// Adds the runs of one problem. False if the time falls with the parameter in some series.
    fn add(&mut self, runs: &[&Measurements], name: &str) -> bool {
        let rows = || runs.iter().flat_map(|run| points(run, name));
        let mut values = rows().map(|row| row.0);
        if values
            .next()
            .is_none_or(|first| values.all(|own| own == first))
        {
            return true;
        }
        // A column that only follows this one, as bytes follow elements, must not part its series.
        let (mut first, mut first_at) = (FxHashMap::default(), FxHashMap::default());
        let mut free = FxHashSet::default();
        for (value, _, others) in rows() {
            for (other, setting) in others {
                let at_value = first_at.entry((other, value.to_bits()));
                free.extend((*at_value.or_insert(setting.clone()) != setting).then_some(other));
                self.has_company |= *first.entry(other).or_insert(setting.clone()) != setting;
            }
        }
        let mut series: FxHashMap<u64, Vec<(f64, f64)>> = FxHashMap::default();
        for (value, time, others) in rows() {
            let settings = others.filter(|other| free.contains(other.0));
            let key = settings.fold(0, |key: u64, own| FxBuildHasher.hash_one((key, own)));
            series.entry(key).or_default().push((value, time));
        }
        for mut points in series.into_values() {
            points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            points.dedup_by_key(|point| point.0);
            if let [first, .., last] = points[..] {
                if last.1 < 0.9 * first.1 {
                    return false;
                }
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
        true
    }

    /// One slow configuration shows nothing, and a name that tuners use needs more against it.
    fn is_telling(&self, field: &Field<'_>, is_guess: bool) -> bool {
        let is_like_a_parameter = *field.hint == Hint::Tuned
            || field.is_in_capitals() && (self.largest <= 256.0 || !self.has_company);
        if is_guess && !is_like_a_parameter && self.largest > 8.0 {
            self.series > 0 && self.least_growth >= 2.5
        } else if is_like_a_parameter {
            self.series > 1 && self.has_company && self.least_growth >= 4.0 && self.span >= 4.0
        } else {
            self.steps > 1 && self.least_growth >= 2.5
        }
    }
}
