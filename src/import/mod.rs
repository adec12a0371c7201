//! Tuner files to runs. One file a format; none of them knows of the store.

mod clblast;
mod draft;
mod formats;
mod json;
mod limits;
mod sources;

pub use draft::{Draft, Input, Options};
pub use formats::{FORMATS, Format};
pub use sources::{Batch, read_paths};
