//! From runs to a table, with no files, no clock, and no dependence on threads. `docs/selection.md` has the rules.
//!
//! Each decision has one home:
//!
//! | Does this run count, and how much? | `status` |
//! |---|---|
//! | May this configuration be given here? | `veto` |
//! | What is best where nobody measured? | `vote`, by the weights in `voters` and the arithmetic in `rank/` |
//! | Does the old row stay? | `incumbent` |
//! | What if nothing fits? | `frontier` |
//! | Why this answer? | `reasons`, which a row records as it is chosen |
//!
//! `passes` takes each kernel through them, and `pack` makes of a sheet what a lookup reads.

mod chooser;
mod context;
mod coverage;
mod duel;
mod evidence;
mod frontier;
mod incumbent;
mod join;
mod kernel_table;
mod marks;
mod notes;
mod pack;
mod part_rows;
mod passes;
mod pins;
mod policy;
mod portable;
mod profile;
mod proposals;
mod rank;
mod reasons;
mod replaced;
mod revision;
mod rules;
mod sheet;
mod size_index;
mod space;
mod spread;
mod start;
mod status;
mod stored_trials;
mod substitutes;
mod table;
mod trials;
mod vendors;
mod veto;
mod vote;
mod voters;

pub use chooser::Chooser;
pub use context::Context;
pub use duel::{Duel, Timing, duel, mean_ratio, timings};
pub use evidence::{Evidence, KernelEvidence, PartEvidence};
pub use frontier::{LEADERS, shortlist};
pub use incumbent::{Claim, is_kept};
pub use kernel_table::{KernelTable, StandIn};
pub use marks::{Marking, Ruling};
pub use notes::{notes, notes_for};
pub use pack::Pools;
pub use passes::select;
pub use policy::{Policy, Ranking, Tally};
pub use portable::Portable;
pub use profile::{LEAD, Profile, Reading, Series};
pub use proposals::{Proposer, Subject};
pub use revision::{revision_rank, shape};
pub use rules::{Rules, SizeRule, features};
pub use sheet::{Origin, PackedRow, Sheet};
pub use size_index::SizeIndex;
pub use space::Space;
pub use status::{Aside, Entry, RunRef, all_failed, time_of};
pub use table::Table;
pub use trials::Planner;
pub use veto::{Veto, Vetoes};
pub use vote::Vote;
