//! Leela Zero and Lc0, which share a tuner.

mod devices;

pub mod log;
pub mod tuning;
