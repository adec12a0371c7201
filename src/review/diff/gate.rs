//! Decides whether a diff may pass.

use serde::Serialize;

use super::change::{Change, Diff};
use super::effect::Verdict;
use crate::review::finding::Finding;

/// A [`Diff`], held against the slowdown that a project accepts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gate<'a> {
    /// The accepted slowdown.
    pub percent: f64,
    /// The changes that fail on a device, leave one no answer, or are slower than that on average.
    pub regressions: Vec<&'a Change>,
    /// The new findings that cast doubt on the data.
    pub findings: Vec<&'a Finding>,
    /// The changes of which no device measured both configurations.
    pub unjudged: Vec<&'a Change>,
}

impl Gate<'_> {
    /// Whether there are neither regressions nor findings.
    pub fn passes(&self) -> bool {
        self.regressions.is_empty() && self.findings.is_empty()
    }
}

impl Diff {
    /// Finds the changes that are slower by more than `percent`.
    pub fn gate(&self, percent: f64) -> Gate<'_> {
        let all = || {
            self.changes
                .iter()
                .chain(&self.conditional)
                .filter(|change| !change.unlikely)
        };
        let regresses = |change: &&Change| {
            let effect = &change.effect;
            let is_worse = matches!(effect.verdict, Verdict::Fails | Verdict::Unanswered)
                || effect.time_change_percent > Some(percent);
            is_worse && !effect.voted
        };
        // New results move many runners-up, and the row that they follow speaks for those.
        let is_unjudged = |change: &&Change| {
            change.effect.verdict == Verdict::Unknown
                && (change.condition.is_empty() || !change.effect.voted)
        };
        Gate {
            percent,
            regressions: all().filter(regresses).collect(),
            findings: Vec::from_iter(self.findings.iter().filter(|found| !found.is_chore())),
            unjudged: all().filter(is_unjudged).collect(),
        }
    }
}
