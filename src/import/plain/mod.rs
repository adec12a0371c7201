//! Tables of measurements, from anyone's own tuner or benchmark.
//!
//! 1. `csv`, `json`, `markdown` or a harness's reader fills a [`Table`].
//! 2. `judge` takes all the tables of an import together, and `kernels` sorts their rows by kernel.
//! 3. A `Survey` of each kernel's columns gives each a role. `columns` has the order of the steps: what the user or the
//!    kernel's file states, then `measure` and `evidence`, and for the rest a `guess`, which the user is asked about.
//! 4. `runs` makes the drafts, and `growth` looks in them for a size that passed for a parameter.

mod cells;
mod columns;
pub mod csv;
mod evidence;
mod growth;
mod guess;
pub mod json;
mod judge;
mod kernels;
pub mod markdown;
mod measure;
mod names;
mod outcome;
mod recognise;
mod runs;
mod survey;
mod table;

pub use cells::is_element_type;
pub use judge::{Round, judge};
pub use names::{Hint, hint};
pub use table::{Origin, Table};
