//! The output of benchmark harnesses. Each is read into a table, so `--column` and `--axes` work on it.

pub mod criterion;
pub mod divan;
pub mod google;
pub mod hyperfine;
mod ids;
pub mod nvbench;
