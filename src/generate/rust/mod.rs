//! The variable `rust`: identifiers, expressions and rows, as the `rust` templates need them.

mod arms;
mod columns;
mod constants;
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

pub use arms::matched;
pub use module::module;
pub use names::Names;
pub use root::{RUNTIME, root};
