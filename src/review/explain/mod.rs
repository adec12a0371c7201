//! Why a request gets its answer.

mod excluded;
mod explanation;
mod levels;

pub use excluded::{Excluded, excluded};
pub use explanation::{Explanation, RatedParams, Rating, RunUsed};
pub use levels::LevelTried;
