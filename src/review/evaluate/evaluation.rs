//! What an evaluation leaves out.

use super::by_device::{LeaveOut, Scorer, device_cases, row_cases};
use super::by_size::size_cases;
use super::by_trials::{TrialScore, curves, tally_curves};
use super::scores::{Score, tally};
use crate::database::Database;
use crate::devices::{Directory, Level, PlaceId, take_census, unknown_device};
use crate::error::{Error, Result};
use crate::model::{Contents, Scope};
use crate::parallel;
use crate::registry::POLICIES;
use crate::select::{Policy, Portable};

/// What [`Database::evaluate`] leaves out, and what it lets the rest know.
#[derive(Clone, Debug)]
#[must_use]
pub struct Evaluation {
    /// None for sizes.
    leave_out: Option<Level>,
    sample: f64,
    seeds: std::ops::Range<u64>,
    train_only: Vec<String>,
}

impl Evaluation {
    /// Leaves out one device, architecture or vendor at a time.
    pub fn new(leave_out: Level) -> Self {
        Self {
            leave_out: Some(leave_out),
            ..Self::of_sizes()
        }
    }

    /// Leaves out a fifth of the sizes at a time, and scores what lookups give there.
    pub fn of_sizes() -> Self {
        Self {
            leave_out: None,
            sample: 1.0,
            seeds: 0..1,
            train_only: Vec::new(),
        }
    }

    /// Lets the other devices keep each measurement with this probability, once for each seed.
    pub fn sample(mut self, fraction: f64, seeds: std::ops::Range<u64>) -> Self {
        (self.sample, self.seeds) = (fraction, seeds);
        self
    }

    /// Names a device that helps to choose, and is never scored.
    pub fn train_only(mut self, device: &str) -> Self {
        self.train_only.push(device.to_owned());
        self
    }
}

impl Database {
    /// Scores every policy's fallbacks on devices that were left out of choosing them, or the database's own policy
    /// on sizes that were.
    ///
    /// # Errors
    ///
    /// If the database is an export, the fraction is not above 0 and up to 1, or a device is unknown.
    pub fn evaluate(&self, evaluation: &Evaluation) -> Result<Vec<Score>> {
        let plan = Plan::new(&self.contents, evaluation)?;
        let cases = match evaluation.leave_out {
            None => size_cases(
                &self.contents,
                &plan.directory,
                &plan.seeds,
                &plan.train_only,
            )?,
            Some(level) => plan.leave_out(level, &POLICIES, &row_cases)?,
        };
        Ok(plan.tally(&cases, |name, cases| tally(&plan.directory, name, cases)))
    }

    /// Scores the first 1 to `count` of the trials that [`Table::suggest`](crate::Table::suggest) lists, on devices
    /// that were left out of choosing them.
    ///
    /// # Errors
    ///
    /// As for [`evaluate`](Self::evaluate), and if it is sizes that are left out.
    pub fn evaluate_trials(
        &self,
        evaluation: &Evaluation,
        count: usize,
    ) -> Result<Vec<TrialScore>> {
        let plan = Plan::new(&self.contents, evaluation)?;
        let level = evaluation
            .leave_out
            .ok_or_else(|| only_for_devices("--trials"))?;
        let curves = plan.leave_out(level, &[self.policy()], &|round| curves(round, count))?;
        Ok(plan.tally(&curves, tally_curves))
    }
}

fn only_for_devices(flag: &str) -> Error {
    Error::new(format!("{flag} applies only when devices are left out"))
        .with_remedy("leave it out, or pass another --leave-out")
}

/// An evaluation in the database's own terms.
struct Plan<'a> {
    contents: &'a Contents,
    directory: Directory,
    sample: f64,
    seeds: Vec<u64>,
    train_only: Vec<PlaceId>,
}

impl<'a> Plan<'a> {
    fn new(contents: &'a Contents, evaluation: &Evaluation) -> Result<Self> {
        let sample = evaluation.sample;
        if !(sample > 0.0 && sample <= 1.0) {
            return Err(Error::new(format!("--sample is {sample}"))
                .with_remedy("give a fraction above 0 and up to 1"));
        }
        if evaluation.leave_out.is_none() && sample < 1.0 {
            return Err(only_for_devices("--sample"));
        }
        contents.require_measurements()?;
        // All policies are scored on the same devices.
        let directory = take_census(contents, &Portable)?;
        let mut train_only = Vec::new();
        for name in &evaluation.train_only {
            let cards = directory.covered(&Scope::new().device(name));
            if cards.is_empty() {
                return Err(unknown_device(contents, name));
            }
            train_only.extend(cards);
        }
        Ok(Self {
            contents,
            directory,
            sample,
            seeds: evaluation.seeds.clone().collect(),
            train_only,
        })
    }

    /// Each kernel's cases.
    fn leave_out<T: Send>(
        &self,
        level: Level,
        policies: &[&'static dyn Policy],
        score: Scorer<'_, T>,
    ) -> Result<Vec<Vec<T>>> {
        let leave_out = LeaveOut {
            level,
            policies,
            sample: self.sample,
            seeds: &self.seeds,
            train_only: &self.train_only,
        };
        parallel::try_map(&self.contents.loaded_kernels(), |kernel| {
            device_cases(self.contents, &self.directory, kernel, &leave_out, score)
        })
    }

    /// Each kernel's scores, then those of all together.
    fn tally<T, S>(
        &self,
        cases: &[Vec<T>],
        tally: impl Fn(Option<&String>, &[&Vec<T>]) -> Vec<S>,
    ) -> Vec<S> {
        let each = self.contents.loaded_kernels().into_iter().zip(cases);
        let each = each.flat_map(|(kernel, cases)| tally(Some(&kernel.name), &[cases]));
        each.chain(tally(None, &Vec::from_iter(cases))).collect()
    }
}
