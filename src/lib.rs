//! Tuning results in, lookup tables out.
#![allow(dead_code, unused_imports)]

mod atomic;
mod error;
mod escape;
mod expr;
#[cfg(feature = "cli")]
mod import;
#[cfg(feature = "cli")]
mod ingest;
mod model;
mod naming;
mod parallel;
mod runtime;
mod store;
mod text;

pub use error::Error;
