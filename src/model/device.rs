//! Devices, as tuners and users describe them.

use std::fmt;

use serde::Deserialize;

use crate::hash::StableHash;

/// A device exactly as a tuner or a user described it. Empty means not stated.
///
/// One without a name is a group of devices, and its runs are fallbacks inherited from an imported table.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeviceInfo {
    pub vendor: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub architecture: String,
    pub name: String,
}

impl DeviceInfo {
    pub fn is_group(&self) -> bool {
        self.name.is_empty()
    }

    /// Its name, and in brackets those of the `details` that are not empty.
    pub fn named(&self, details: &[&str]) -> String {
        match stated(details, ", ") {
            None => self.name.clone(),
            Some(details) => format!("{} ({details})", self.name),
        }
    }

    pub fn hash(&self) -> StableHash {
        let mut hash = StableHash::new();
        hash.text(&self.vendor)
            .text(&self.kind)
            .text(&self.architecture)
            .text(&self.name);
        hash
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_group() {
            return f.write_str(&self.named(&[&self.architecture]));
        }
        let group = stated(&[&self.vendor, &self.kind, &self.architecture], " ");
        write!(f, "fallbacks for {}", group.unwrap_or("all devices".into()))
    }
}

fn stated(words: &[&str], separator: &str) -> Option<String> {
    let words = Vec::from_iter(words.iter().copied().filter(|word| !word.is_empty()));
    (!words.is_empty()).then(|| words.join(separator))
}
