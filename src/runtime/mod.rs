//! From a driver's words to a configuration. The tool runs this code, and `generate` copies it file by file, so the two
//! cannot disagree.
//!
//! The files use `core` alone, never allocate, and compile with Rust 1.83 in editions 2021 and 2024. Generated code
//! has its own version of this one file, which lists only the modules that its tables need.

// Only generated code takes a PCI id as a number, or has a type for each kernel.
#![allow(dead_code)]

pub mod choice;
pub mod clue;
pub mod doubt;
pub mod exact;
pub mod hardware;
pub mod harness;
pub mod identify;
pub mod key;
pub mod keys;
pub mod locate;
pub mod lookup;
pub mod names;
pub mod params;
pub mod places;
pub mod query;
pub mod sizes;
pub mod table;
pub mod trials;
pub mod words;

/// What rules and places hold. Generated code has `&'static str` and `&'static [u8]`.
pub type Text = String;
pub type Bytes = Vec<u8>;
