//! Tuning results in, lookup tables out.
#![allow(dead_code, unused_imports)]

mod atomic;
mod codegen;
mod error;
mod escape;
mod expr;
#[cfg(feature = "cli")]
mod import;
#[cfg(feature = "cli")]
mod ingest;
mod model;
mod naming;
mod open;
mod parallel;
mod runtime;
mod select;
mod store;
mod table;
mod text;

pub use codegen::Builder;
pub use error::Error;
