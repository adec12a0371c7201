//! Plain types: what a database holds, and the expressions in it.

mod contents;
mod declared;
mod device;
pub mod expr;
mod former;
mod hardware;
mod kernel;
mod measurements;
mod overrides;
mod parameter;

pub mod precision;
mod role;
mod run;
mod scope;
mod types;
mod value;

pub use contents::{Contents, DeviceRuns, Output, Settings, SourceEntry};
pub use declared::{MOST_COMBINATIONS, MOST_LISTED};
pub use device::DeviceInfo;
pub use former::Former;
pub use hardware::{Hardware, Ids};
pub use kernel::{Kernel, Part, Rule};
pub use measurements::{Cells, Measurements, Outcome, Unit};
pub use overrides::{Ban, Overrides, Pin};
pub use parameter::Parameter;
pub use role::Role;
pub use run::{ALL_STAGES, CUT_OFF, Filing, Kept, Keys, Run, Sizes, WHOLE, key_value};
pub use scope::Scope;
pub use types::Type;
pub use value::Value;

pub use crate::runtime::table::Match;
pub use crate::text::pairs;
