//! Tuner files to runs. One file a format; none of them knows of the store.

mod clblast;
mod draft;
mod formats;
mod json;
mod json_text;
mod katago;
mod kernel_tuner;
mod ktt;
mod leela;
mod limits;
mod log;
mod plain;
mod rows;
mod sources;
mod t4;
mod triton;
mod vllm;
mod wisdom;

pub use clblast::database::sections as clblast_sections;
pub use draft::{Draft, Input, Options};
#[cfg(fuzzing)]
pub use formats::read as read_text;
pub use formats::{FORMATS, Format, unrecognised};
pub use json::error as json_error;
pub use sources::{Batch, read_paths};
