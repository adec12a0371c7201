//! What the user tells an import.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use crate::model::{DeviceInfo, DeviceRuns, Kernel, Keys, Role};

/// The flags of an import. Each that is set supplies or replaces what a file says.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub format: Option<&'static str>,
    /// Of files without a byte-order mark. The default is UTF-8.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub device: DeviceInfo,
    pub backend: String,
    pub kernel: String,
    pub revision: String,
    pub precision: String,
    pub sizes: Vec<(String, u64)>,
    pub keys: Keys,
    pub axes: Vec<String>,
    /// From `--column` and `--ignore`.
    pub columns: BTreeMap<String, Role>,
    /// Expressions that pick rows of tables.
    pub leave_out: Vec<String>,
    /// How much older than its kernel's newest a result may be.
    pub within: Option<Duration>,
    pub skip_bad: bool,
    /// The words of the command that these flags came from, if they came from one.
    pub command: Vec<String>,
    pub stored: Vec<DeviceRuns>,
    /// The database's kernels, which know their parameters and remember their columns.
    pub kernels: BTreeMap<String, Kernel>,
}

impl Options {
    pub fn role(&self, column: &str) -> Option<&Role> {
        by_name(&self.columns, column)
    }

    /// The role that some kernel remembers, for when a table's kernel is not known yet.
    pub fn remembered(&self, column: &str) -> Option<&Role> {
        let mut kernels = self.kernels.values();
        kernels.find_map(|kernel| by_name(&kernel.columns, column))
    }

    /// The database's kernel for a file that names this one. `--kernel` overrules the file.
    pub fn kernel_for(&self, name: &str) -> Option<&Kernel> {
        let flag = Some(self.kernel.as_str()).filter(|flag| !flag.is_empty());
        self.kernels.get(flag.unwrap_or(name))
    }

    /// The text, and whether it had an invalid byte, which is now U+FFFD.
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> (Cow<'a, str>, bool) {
        let (text, _, is_malformed) = self.encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
        (text, is_malformed)
    }

    /// Whether the flags show that the user expects results, also in a file that names no kernel and no device.
    pub fn names_the_run(&self) -> bool {
        self.format.is_some() || !self.kernel.is_empty() || !self.device.name.is_empty()
    }
}

/// Letter case counts only where it tells two names apart.
pub fn by_name<'a>(roles: &'a BTreeMap<String, Role>, column: &str) -> Option<&'a Role> {
    let is_alike = |(name, _): &(&String, _)| name.eq_ignore_ascii_case(column);
    let alike = || Some(roles.iter().find(is_alike)?.1);
    roles.get(column).or_else(alike)
}
