//! From runs to a table, with no files, no clock, and no dependence on threads. `docs/selection.md` has the rules.
//!
//! Each kernel goes through four passes:
//!
//! 1. *Measure* (`evidence`, `counting`, `profile`, `space`) sorts the runs into what may be compared.
//! 2. *Rank* (`chooser`, `election`, `part_rows`, `join`) gives each device and group its candidates.
//! 3. *Override* (`kept`, `overrides`) holds rows still, and applies pins and bans.
//! 4. *Finish* (`finish`, `between`, `passes`) provides for the sizes, limits and precisions that nobody measured.
//!
//! Trials (`scout`, `trials`, `stored_trials`) are worked out from the same evidence, when they are asked for.

mod between;
mod calibrate;
mod chooser;
mod context;
mod counting;
mod duel;
mod election;
mod evidence;
mod finish;
mod join;
mod kept;
mod kernel_table;
mod notes;
mod overrides;
mod part_rows;
mod passes;
mod policy;
mod portable;
mod profile;
mod rank;
mod reader;
mod replaced;
mod rules;
mod scout;
mod sheet;
mod short;
mod shortlist;
mod size_index;
mod space;
mod stored_trials;
mod table;
mod trials;
mod vendors;
mod voters;

pub use chooser::Chooser;
pub use context::Context;
pub use counting::{Aside, all_failed, revision_rank, shape};
pub use duel::{Duel, Timing, duel, mean_ratio, timings};
pub use election::Election;
pub use evidence::{Evidence, PartEvidence};
pub use kept::stays;
pub use kernel_table::{KernelTable, StandIn};
pub use notes::notes;
pub use passes::select;
pub use policy::{Policy, Ranking, Vote};
pub use portable::Portable;
pub use profile::{Numbered, Profile, RunRef, Series, time_of};
pub use rules::{Rules, SizeRule, features};
pub use scout::{Scout, Subject};
pub use sheet::{Origin, PackedRow, Sheet};
pub use shortlist::LEADERS;
pub use size_index::SizeIndex;
pub use space::Space;
pub use table::Table;
pub use trials::Planner;
pub use voters::{index_of, voters};
