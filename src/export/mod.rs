//! An exported database's `table/`: the rows and their candidates, without the measurements.
//!
//! Each line starts with its kind. A file ends in `end`, so that a cut one cannot pass for a smaller table.

mod read;
#[cfg(feature = "import")]
mod write;

pub use read::read;
