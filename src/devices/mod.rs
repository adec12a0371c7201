//! Who a device is: folding its names, placing it by the catalogue, and finding it in the tree of places.
//!
//! The files that are named as sources below, and `identify.rs`, are also copied into generated code. They use `core`
//! alone, never allocate, and compile in editions 2021 and 2024.

mod arrange;
mod catalogue;
mod census;
mod clue;
mod directory;
mod features;
mod fold;
mod hardware;
#[allow(dead_code)] // Only generated code can do without the catalogue.
mod identify;
mod key;
mod locate;
mod member;
mod names;
mod place;
#[allow(dead_code)] // Only generated code takes a PCI id as a number.
mod query;
mod rule;
mod suggest;
mod tree;
mod words;

pub use catalogue::built_in;
pub use census::take_census;
pub use clue::{Clue, Rule};
pub use directory::{Directory, MOST_PLACES};
pub use fold::{fold_architecture, fold_name, fold_vendor};
pub use hardware::{identify_hardware, recognise};
pub use key::Key;
pub use locate::{find_card, fold_query, locate};
pub use names::{Folded, architecture_key, fold_backend, fold_type};
pub use place::Place;
pub use query::{Limits, Query};
pub use rule::{NameRule, architecture_label, vendor_label};
pub use suggest::{closest_device, unknown_device};
pub use tree::{
    ARCHITECTURE, BACKEND, Device, LEVELS, Level, PlaceId, STEPS, Step, Tree, enclosing, partition,
    places_named,
};
pub use words::{CUT_NAME, cut_name, starts_like};

/// What generated code needs under every policy.
pub const SOURCES: [&str; 7] = [
    include_str!("key.rs"),
    include_str!("clue.rs"),
    include_str!("words.rs"),
    include_str!("query.rs"),
    include_str!("names.rs"),
    include_str!("tree.rs"),
    include_str!("locate.rs"),
];
/// What it needs if a rule about hardware can matter.
pub const HARDWARE_SOURCE: &str = include_str!("hardware.rs");
/// What it needs if a kernel needs features.
pub const FEATURES_SOURCE: &str = include_str!("features.rs");
