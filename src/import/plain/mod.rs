//! Tables of measurements, from anyone's own tuner or benchmark.
//!
//! A reader fills a [`Table`]. `judge` takes all the tables of an import together: `kernels` sorts their rows by
//! kernel, `columns` settles what each column is for, and `runs` makes the drafts. What `evidence` cannot settle,
//! `guess` turns into advice.

mod cells;
mod columns;
pub mod csv;
mod decimals;
mod evidence;
mod growth;
mod guess;
pub mod json;
mod judge;
mod kernels;
mod leave_out;
pub mod markdown;
mod measure;
mod names;
mod outcome;
mod recognise;
mod runs;
mod survey;
mod table;

pub use cells::is_element_type;
pub use judge::judge;
pub use names::{Hint, hint};
pub use table::{Origin, Table};
