//! Collects each device's rating of a group's candidates.

use std::sync::OnceLock;

use super::distance::{Metric, Points};
use super::estimate::{self, Surface};
use super::grid::Grid;
use super::order::{self, Ballot};
use super::voter::{Say, Voter};
use super::{importance, pool};

/// What is fitted once for a table.
pub struct Ranker<'a> {
    pub(super) grid: &'a Grid,
    pub(super) voters: Vec<&'a Voter>,
    pub(super) metric: Metric,
    /// Fitted on first use: a device that measured every candidate needs none.
    surfaces: Vec<OnceLock<Surface>>,
}

impl<'a> Ranker<'a> {
    /// Learns how much each parameter matters.
    pub fn new(grid: &'a Grid, voters: &[&'a Voter]) -> Self {
        Self {
            grid,
            voters: voters.to_vec(),
            metric: Metric::new(grid, &importance::weights(grid, voters)),
            surfaces: voters.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The whole pool without repeats: the best expected efficiency first, then the two that best complement those
    /// before them, then the rest by expected efficiency. It holds only `allowed` configurations that a member ran,
    /// and is empty only if there is none.
    pub fn rank(&self, says: &[Say], allowed: &dyn Fn(u32) -> bool) -> Vec<(u32, f32)> {
        let says = || {
            says.iter()
                .filter(|say| self.voters[say.voter].has_run_anything())
        };
        let members = says().filter(|say| say.is_member);
        let pool = pool::gather(
            &Vec::from_iter(members.map(|say| (self.voters[say.voter], say.weight))),
            allowed,
        );
        if pool.len() < 2 {
            return pool.into_iter().map(|config| (config, 1.0)).collect();
        }
        let points = self.metric.place(self.grid, &pool);
        let ballots =
            Vec::from_iter(says().map(|say| self.ballot(say.voter, say.weight, &pool, &points)));
        let order = order::order(&ballots, pool.len()).into_iter();
        order.map(|(at, expected)| (pool[at], expected)).collect()
    }

    /// Tuners exhaust a small space but for what the device cannot run, so the more of it a device
    /// measured, the worse a sign a gap is.
    fn chance_of_fitting(&self, voter: &Voter) -> f32 {
        let configs = self
            .grid
            .codes
            .len()
            .checked_div(self.grid.width)
            .unwrap_or(1);
        let covered = (voter.measured.len() as f64 / configs.max(1) as f64).min(1.0);
        (1.0 - covered * (1.0 - voter.caution())) as f32
    }

    /// One device's rating of every candidate.
    pub(super) fn ballot(
        &self,
        index: usize,
        weight: f64,
        pool: &[u32],
        points: &Points,
    ) -> Ballot {
        let voter = self.voters[index];
        let known: Vec<Option<f32>> = pool.iter().map(|&config| voter.known(config)).collect();
        let mut efficiency = if voter.is_timed() {
            let fit = || Surface::fit(self.grid, &self.metric, voter);
            let fits = self.chance_of_fitting(voter);
            let estimate = |at| {
                fits * self.surfaces[index]
                    .get_or_init(fit)
                    .at(&self.metric, points, at)
            };
            (0..pool.len())
                .map(|at| {
                    if known[at].is_some() {
                        0.0
                    } else {
                        estimate(at)
                    }
                })
                .collect()
        } else {
            estimate::near_winners(self.grid, &self.metric, voter, points)
        };
        for (rating, known) in efficiency.iter_mut().zip(&known) {
            *rating = known.unwrap_or(*rating);
        }
        // Discounting a winner's estimates would let a lone winner outvote a shared one.
        let guessed = known
            .iter()
            .map(|known| known.is_none() && voter.is_timed())
            .collect();
        Ballot {
            weight,
            caution: voter.caution(),
            efficiency,
            guessed,
        }
    }
}
