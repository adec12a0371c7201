//! Every change to a database.

mod admit;
mod amend;
mod corrections;
mod fit;
mod import;
mod import_options;
mod import_request;
mod imported;
mod kept;
mod kernel_file;
mod known;
mod meanings;
mod mirror;
mod new_run;
mod overrides;
mod preview;
mod remove;
mod rename;
mod source_files;
mod state;
mod supersede;

pub use amend::NewParameter;
#[cfg(fuzzing)]
pub use import::Importing;
pub use import_options::ImportOption;
pub use import_request::Import;
pub use imported::{Imported, ImportedDevice, Mirrored, NewKernel, SkipReason, Skipped};
pub use mirror::Mirror;
pub use new_run::NewRun;
pub use remove::Removal;
pub use state::Edit;
