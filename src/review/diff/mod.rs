//! Compares what devices get from two tables.

mod api;
mod cause;
mod change;
mod compare;
mod conditions;
mod databases;
mod effect;
mod findings;
mod gate;
mod limits;
mod probe;
mod settings;
mod side;
mod sizes;
mod touched;
mod way;

pub use change::{Change, Diff, DiffSummary};
pub use effect::{DeviceEffect, Effect, Verdict};
pub use gate::Gate;
pub use side::whom;
#[cfg(feature = "import")]
pub use touched::touched;
