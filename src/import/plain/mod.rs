//! The plain input, for anyone's own tuner.

mod columns;
pub mod csv;
mod decimals;
pub mod jsonl;
mod runs;
