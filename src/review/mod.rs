//! Questions about a database and its changes. Each gives typed results, and prints nothing.

pub mod check;
pub mod diff;
pub mod evaluate;
pub mod explain;
pub mod finding;
pub mod identify;
mod mean;
pub mod report;
pub mod stale;
pub mod suspicion;
