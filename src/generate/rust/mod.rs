//! The variable `rust`: identifiers, expressions and rows, as the `rust` templates need them.

mod arms;
mod columns;
mod constants;
mod demand;
mod field;
mod formula;
mod module;
mod names;
mod numbers;
mod places;
mod root;
mod rows;
mod trials;

#[cfg(feature = "review")]
pub use constants::constants;

#[cfg(feature = "import")]
pub use demand::stated_demand;

pub use arms::matched;
pub use module::module;
pub use names::Names;
pub use root::{RUNTIME, root};
