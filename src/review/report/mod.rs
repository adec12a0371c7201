//! One HTML page about a database, which needs no network.
//!
//! Every answer and figure is worked out here and embedded as JSON, whose types `templates/report/data.js` restates.
//! The page's script only reads what is typed, filters, adds up and draws.

mod answers;
mod fallbacks;
mod folding;
pub mod gaps;
mod page;
mod pool;
mod reasons;
mod runs;
mod subjects;
