//! A configuration with its parameters' names.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::model::{Kernel, Value};
use crate::runtime::params::{Value as Define, write_define};

/// The parameters that a configuration sets, sorted by name.
///
/// It shows as `WGS1=128 WGS2=4`, and serialises as a map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Params(Vec<(String, Value)>);

impl Params {
    pub(crate) fn new(kernel: &Kernel, config: &[Value]) -> Self {
        Self::of(
            kernel
                .settings(config)
                .map(|(p, value)| (&p.name, p.kind.present(value))),
        )
    }

    pub(crate) fn of<'a>(values: impl Iterator<Item = (&'a String, Value)>) -> Self {
        Self(
            values
                .filter(|(_, value)| !value.is_absent())
                .map(|(name, value)| (name.clone(), value))
                .collect(),
        )
    }

    /// A parameter's value; none if it is unknown, or optional and absent.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// As compiler options, the same as generated code gives: `-DWGS1=128 -DWGS2=4`.
    pub fn defines(&self) -> String {
        let mut out = String::new();
        for (index, (name, value)) in self.iter().enumerate() {
            let value = match value {
                Value::Bool(flag) => Ok(Define::Bool(*flag)),
                Value::Int(int) => Ok(Define::Int(*int)),
                Value::Float(float) => Ok(Define::Float(*float)),
                Value::Text(text) => Err(&**text),
                Value::Absent => continue,
            };
            _ = write_define(&mut out, index, name, value);
        }
        out
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = self.iter().map(|(name, value)| match value {
            // As in JSON, so that both formats of a command show the same digits.
            Value::Float(float) => (name, serde_json::Value::from(*float).to_string()),
            value => (name, value.to_string()),
        });
        f.pad(&crate::model::pairs(spelled))
    }
}

impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
