//! Everything wrong or suspicious in a database, at once.

mod constraints;
mod database;
mod edited;
mod identities;
mod overrides;

#[cfg(fuzzing)]
pub use database::check_files;
#[cfg(feature = "import")]
pub use database::check_with;
pub use database::{check, check_table};
#[cfg(feature = "import")]
pub use overrides::{unused_bans, unused_pins};
