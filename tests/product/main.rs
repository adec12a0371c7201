//! The product, driven as its users drive it.

#[path = "../common/mod.rs"]
mod common;

mod archives;
mod builder;
mod candidates;
mod check;
mod clblast;
mod clblast_search;
mod committing;
mod curation;
mod decisions;
mod diff;
mod dispatch;
mod edited_outputs;
mod fail_closed;
mod faults;
mod fitting;
mod fixtures;
mod generated;
mod hardware;
mod identity;
mod library;
mod merging;
mod model;
mod plain_match;
mod printing;
mod problems;
mod properties;
mod public_data;
mod releases;
mod renaming;
mod reports;
mod repository;
mod retuning;
mod selection;
mod shapes;
mod sizes;
mod sources;
mod store;
mod strangers;
mod templates;
mod trials;
mod trials_generated;
mod winners;
