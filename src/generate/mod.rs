//! From a table to a template context to files. `docs/outputs.md` has the context.

mod banner;
mod context;
#[cfg(feature = "import")]
mod destination;
mod entries;
mod filters;
mod job;
#[cfg(feature = "import")]
mod ledger;
#[cfg(feature = "import")]
mod plan;
mod render;
mod rust;
mod sets;
mod split;
mod templates;

pub(crate) use banner::version;
pub use job::Rendering;
pub use render::render;
#[cfg(feature = "review")]
pub use rust::constants;
pub(crate) use sets::{BuiltIn, File, Home, Loader, MARKDOWN, RUST, RUST_MATCH, embedded};
pub use templates::Templates;
#[cfg(feature = "import")]
pub use {destination::Destination, plan::Plan, rust::stated_demand};
pub(crate) use {entries::Entry, split::Pattern};
