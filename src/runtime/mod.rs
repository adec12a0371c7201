//! Name folding and lookup, compiled into the library and copied into generated code.
//!
//! These files use `core` alone, never allocate, and compile in editions 2021 and 2024. They import only through
//! `use super::*`, so that they can be joined into one module.

#![warn(clippy::pedantic)]

mod candidates;
#[allow(dead_code)] // Only generated code takes a PCI id as a number.
mod identify;
mod key;
mod lookup;
mod names;
mod vendors;

pub use candidates::*;
pub use identify::*;
pub use key::*;
pub use lookup::*;
pub use names::*;
pub use vendors::*;

/// The text of the files above.
pub const SOURCES: [&str; 6] = [
    include_str!("key.rs"),
    include_str!("vendors.rs"),
    include_str!("names.rs"),
    include_str!("identify.rs"),
    include_str!("lookup.rs"),
    include_str!("candidates.rs"),
];
