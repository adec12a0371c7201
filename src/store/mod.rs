//! Reads and writes a database folder. `docs/database.md` has the format.

mod device_folder;
mod files;
#[cfg(feature = "review")]
pub mod git;
#[cfg(feature = "import")]
mod init;
mod kernel_file;
pub mod layout;
mod load;
mod measurements_file;

#[cfg(feature = "import")]
pub mod mirrored_file;
mod overrides_file;
pub mod records;
mod runs_file;
#[cfg(feature = "import")]
pub mod save;
pub mod settings_file;
mod toml_file;
#[cfg(feature = "import")]
pub mod toml_rename;
#[cfg(feature = "import")]
pub mod toml_text;
#[cfg(feature = "import")]
mod transaction;

pub use device_folder::require;
pub use files::{Files, Folder, is_database_path};
#[cfg(feature = "review")]
pub use git::Memory;
#[cfg(feature = "import")]
pub use init::init;
pub use kernel_file::parse as parse_kernel;
pub use load::{load, outline};
pub use overrides_file::{check_override, parse as parse_overrides};
#[cfg(feature = "import")]
pub use transaction::Transaction;
