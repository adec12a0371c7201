//! An entry of the hardware catalogue, as `tunedb.toml` and the built-in files write it.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::error::{Result, refuse};

/// More would make matching slow.
const MOST_STARS: usize = 2;

/// Which devices have an architecture, and what is known about it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hardware {
    /// Empty to say that these devices have no known one.
    pub architecture: String,
    #[serde(default)]
    pub vendor: String,
    #[serde(default, rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub generation: String,
    #[serde(default)]
    pub names: Vec<String>,
    #[serde(default)]
    pub except: Vec<String>,
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(default)]
    pub ids: Vec<Ids>,
    pub max_work_group: Option<u32>,
    pub max_local_memory: Option<u32>,
    pub async_mma: Option<bool>,
}

/// PCI device ids: `0x2504`, `"2504"` or `"2500-25ff"`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Ids(pub RangeInclusive<u16>);

impl TryFrom<toml::Value> for Ids {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let id = |text: &str| {
            let digits = text.trim().to_lowercase().replacen("0x", "", 1);
            u16::from_str_radix(&digits, 16).ok()
        };
        let (first, last) = match &value {
            toml::Value::Integer(id) => (u16::try_from(*id).ok(), u16::try_from(*id).ok()),
            toml::Value::String(text) => {
                let (first, last) = text.split_once('-').unwrap_or((text, text));
                (id(first), id(last))
            }
            _ => (None, None),
        };
        let range = first.zip(last).filter(|(first, last)| first <= last);
        range
            .map(|(first, last)| Self(first..=last))
            .ok_or_else(|| {
                "a device id is not like 0x2504, or a range not like \"2500-25ff\"".to_owned()
            })
    }
}

impl std::fmt::Display for Ids {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.0.start(), self.0.end()) {
            (first, last) if first == last => write!(f, "{first:04x}"),
            (first, last) => write!(f, "{first:04x}-{last:04x}"),
        }
    }
}

impl Hardware {
    pub fn check(&self) -> Result<()> {
        let limits = [self.max_work_group, self.max_local_memory];
        let has_clues = !(self.names.is_empty() && self.notes.is_empty() && self.ids.is_empty());
        let has_facts =
            !self.generation.is_empty() || limits != [None; 2] || self.async_mma.is_some();
        if !has_clues && !has_facts {
            return refuse("the rule names no devices", "add `names`, `notes` or `ids`");
        }
        if has_facts && self.architecture.trim().is_empty() {
            return refuse("a generation or a limit needs an architecture", "name one");
        }
        if !self.ids.is_empty() && self.vendor.trim().is_empty() {
            return refuse(
                "device ids mean nothing without their vendor",
                "add `vendor`",
            );
        }
        if !self.except.is_empty() && self.names.is_empty() {
            return refuse("`except` only narrows `names`", "add `names`");
        }
        if self.max_work_group == Some(0) {
            return refuse("`max_work_group` is 0", "give at least 1, or leave it out");
        }
        for pattern in self.names.iter().chain(&self.except).chain(&self.notes) {
            if !pattern.contains(char::is_alphanumeric) || pattern.matches('*').count() > MOST_STARS
            {
                return refuse(
                    format!("cannot use the pattern `{pattern}`"),
                    "write letters or digits, with # for any digit and at most two * for any text",
                );
            }
        }
        Ok(())
    }
}
