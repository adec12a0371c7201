//! Every change to a database.

mod admit;
mod amend;
mod fit;
mod import;
mod import_options;
mod import_request;
mod ingest;
mod kept;
mod known;
mod learn;
mod meanings;
mod mirror;
mod new_kernel;
mod new_run;
mod overrides;
mod preview;
mod remove;
mod rename;
mod source_files;
mod state;
mod supersede;

pub use amend::NewParameter;
pub use import::{Imported, SkipReason, Skipped};
pub use import_options::ImportOption;
pub use import_request::Import;
#[cfg(fuzzing)]
pub use ingest::ingest;
pub use ingest::{ImportedDevice, NewKernel};
pub use mirror::{Mirror, Mirrored};
pub use new_run::NewRun;
pub use remove::Removal;
pub use state::Edit;
