//! Who a device is: the catalogue of hardware, and a database's tree of places. `runtime/` folds names and finds places.

mod aliases;
mod arrange;
mod catalogue;
mod census;
mod directory;
mod fold;
mod member;
mod place;
mod rule;
mod suggest;

pub use catalogue::built_in;
pub use census::take_census;
pub use directory::{Directory, MOST_PLACES};
pub use fold::{fold_architecture, fold_name, fold_vendor};
pub use place::Place;
pub use rule::{NameRule, architecture_label, vendor_label};
pub use suggest::{closest_device, unknown_device};

pub use crate::runtime::clue::{Clue, Rule};
pub use crate::runtime::hardware::{identify_hardware, recognise};
pub use crate::runtime::key::Key;
pub use crate::runtime::locate::fold_query;
pub use crate::runtime::names::{Folded, fold_backend, fold_type};
pub use crate::runtime::places::{BACKEND, Device, LEVELS, Level, PlaceId, Places, Step};
pub use crate::runtime::query::{Limits, Query};
pub use crate::runtime::words::{CUT_NAME, cut_name, starts_like};
