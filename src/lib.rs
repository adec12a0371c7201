//! Picks the best configuration of a compute kernel for any device, from a database of tuning results.
//!
//! The `tunedb` command imports autotuners' files into a database folder. This library is all that the command is made
//! of. Nothing in it prints, but for what [`Builder`] tells Cargo.
//!
//! ```
//! let table = tunedb::Database::open("data")?.select()?;
//! let answer = table.lookup(&tunedb::Request::new("xdot").device("GeForce GTX 1080").precision("f64"))?;
//! assert_eq!(format!("{} {}", answer.level(), answer.defines()), "device -DWGS1=128 -DWGS2=128");
//! # Ok::<(), tunedb::Error>(())
//! ```
//!
//! | Feature | Adds | Start at |
//! |---|---|---|
//! | none | Opening, listing, lookups, and rendering to memory | [`Database`], [`Builder`], [`Generator`] |
//! | `review` | Git revisions, diffs, checks, explanations, evaluation, the report | `Table::diff`, `check` |
//! | `import` | `review`, and all that writes: imports, bans, pins, outputs, exports | `Edit` |
//! | `cli`, the default | `import`, and the command | |
//!
//! # In a build script
//!
//! ```toml
//! [build-dependencies]
//! tunedb = { git = "<tunedb's URL>", rev = "<a commit>", default-features = false }
//! ```
//!
//! In `build.rs`:
//!
//! ```no_run
//! fn main() -> Result<(), tunedb::Error> {
//!     tunedb::Builder::new("data").generate()
//! }
//! ```
//!
//! In the program, where `xdot` is a kernel of the database:
//!
//! ```standalone_crate
//! # #[cfg(any())]
//! mod tuning {
//!     include!(concat!(env!("OUT_DIR"), "/tunedb.rs"));
//! }
//! # #[path = "../generated/mod.rs"]
//! # mod tuning;
//! use tuning::{Level, Precision, Query};
//!
//! fn main() {
//!     let device = Query::new("NVIDIA GeForce GTX 1080").identify();
//!     let choice = tuning::xdot::lookup(device, Precision::F64);
//!     assert_eq!((choice.params.wgs1, choice.level), (128, Level::Device));
//!     assert_eq!(choice.params.defines().to_string(), "-DWGS1=128 -DWGS2=128");
//! }
//! ```
//!
//! The generated code is `no_std`, never allocates, and depends on nothing, not even on this crate. A device that
//! nobody tuned gets the fallback for its architecture, for its vendor, or for all devices.

// The lower layers also serve the features, with which the default build checks them.
#![cfg_attr(not(feature = "import"), allow(dead_code, unused_imports))]

mod answer;
mod builder;
mod clblast;
mod database;
mod devices;
mod error;
pub mod escape;
mod export;
mod generate;
mod generator;
mod git;
mod hash;
mod listing;
mod model;
mod naming;
mod parallel;
mod project;
mod registry;
mod runtime;
mod select;
mod source;
mod store;
mod text;
mod vllm;

#[cfg(feature = "import")]
mod atomic;
#[cfg(feature = "import")]
mod edit;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "import")]
mod outputs;
#[cfg(feature = "review")]
mod review;

pub use answer::{Answer, Location, Params, Request, Row, Suggestions};
pub use builder::Builder;
pub use database::Database;
pub use devices::Level;
pub use error::{Error, ErrorKind};
pub use generator::Generator;
pub use listing::{DeviceSummary, KernelSummary, RunSummary};
pub use model::{Outcome, Scope, Value};
pub use select::{Origin, Table};
pub use source::Source;

#[cfg(feature = "review")]
pub use review::{
    check::check,
    diff::{Change, DeviceEffect, Diff, DiffSummary, Effect, Gate, Verdict},
    evaluate::{DeviceScore, Evaluation, Score, TrialScore},
    explain::{Excluded, Explanation, LevelTried, RatedParams, Rating, RunUsed},
    finding::{Finding, Findings},
    identify::{Identity, IdentityStep},
    report::gaps::{Gap, Gaps, Lack, Loss},
};

#[cfg(feature = "import")]
pub use {
    clblast::script::{ClblastLog, ClblastScript},
    edit::{
        Edit, Import, ImportOption, Imported, ImportedDevice, Mirror, Mirrored, NewKernel,
        NewParameter, NewRun, Removal, SkipReason, Skipped,
    },
    outputs::Generated,
};
