//! Tuner files to runs. One file a format; none of them knows of the store.

mod ages;
mod benchmarks;
mod draft;
mod flags;
mod formats;
mod input;
mod intake;
pub mod json;
pub mod json_text;
mod katago;
mod kernel_tuner;
mod ktt;
mod leela;
pub mod limits;
pub mod log;
mod objective;
mod options;
mod plain;
mod private;
mod problem;
mod question;
mod repeats;
pub mod rows;

mod sources;
mod t4;
mod triton;
mod vllm;
mod wisdom;

pub use ages::parse as parse_age;
pub use draft::{COMMAND, COMPUTE_UNITS, Draft, Item, RATE, Shape};
pub use formats::{FORMATS, unrecognised};
pub use intake::Intake;
pub use options::Options;

pub use input::{Format, Found, Input, Shared, Warning, split_path};
pub use sources::{Opened, is_litter, is_wanted, open_file, read_files, read_paths};
