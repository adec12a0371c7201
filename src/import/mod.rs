//! Tuner files to runs. One file a format; none of them knows of the store.

mod clblast;
mod draft;
mod formats;
mod json;
mod json_text;
mod limits;
mod plain;
mod rows;
mod sources;

pub use clblast::database::sections as clblast_sections;
pub use draft::{Draft, Input, Options};
pub use formats::{FORMATS, Format, read as read_text};
pub use sources::{Batch, read_paths};
