//! Ranks fallback configurations for a group of devices.
//!
//! The candidates are the members' fastest configurations. Each member rates every candidate: with
//! its measured efficiency, or else with an estimate from its own best configurations nearby, which
//! counts for less. The best mean rating wins, and the next two serve the members it serves worst.
//! The adviser turns the same ratings into a longer list, of trials.
//!
//! Floats meet only `+ - * /`, `sqrt` and comparisons, in a fixed order, so every platform agrees.

mod adviser;
mod distance;
mod estimate;
mod grid;
mod imagine;
mod importance;
mod order;
mod pool;
mod ranker;
#[cfg(test)]
mod tests;
mod voter;

pub use adviser::{Adviser, Client};
pub use grid::{Grid, scramble};
pub use ranker::Ranker;
pub use voter::{Say, Voter};
