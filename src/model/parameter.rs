//! One tuning parameter of a kernel.

use std::fmt::Display;

use super::{Type, Value};
use crate::error::{Result, refuse};

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub kind: Type,
    pub optional: bool,
    /// The value before any tuning, and of runs that lack this parameter.
    pub default: Value,
    /// The only values that it may have. If empty, any of its type.
    pub values: Vec<Value>,
    /// The one vendor whose devices take it, or `any`. If empty, the measurements decide.
    pub vendor: String,
}

impl Parameter {
    pub fn new(name: &str, kind: Type) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            optional: false,
            default: Value::Absent,
            values: Vec::new(),
            vendor: String::new(),
        }
    }

    /// Refuses fields that contradict each other.
    pub fn check(&self) -> Result<()> {
        let name = &self.name;
        if !self.kind.holds(&self.default) {
            return refuse(
                format!("the default of `{name}` is not of its type"),
                "correct one of them",
            );
        }
        for (index, value) in self.values.iter().enumerate() {
            let fault = match () {
                () if value.is_absent() || !self.kind.holds(value) => "is not of its type",
                () if self.values[..index].contains(value) => "is listed twice",
                () => continue,
            };
            return refuse(
                format!("the value `{value}` of `{name}` {fault}"),
                "correct its `values`",
            );
        }
        self.admit(&self.default, "this file")?;
        if !self.vendor.is_empty() && !self.optional {
            return refuse(
                format!("`{name}` belongs to one vendor but is not optional"),
                "add `optional = true`",
            );
        }
        Ok(())
    }

    /// Refuses a value of another type.
    pub fn check_type(&self, value: &Value, remedy: impl Display) -> Result<()> {
        let (name, kind) = (&self.name, self.kind.name());
        match self.kind.holds(value) {
            true => Ok(()),
            false => refuse(
                format!("`{name}` is of type {kind}, which `{value}` is not"),
                remedy,
            ),
        }
    }

    pub fn allows(&self, value: &Value) -> bool {
        self.values.is_empty() || value.is_absent() || self.values.contains(value)
    }

    /// Refuses a value that is not declared in `file`, and names the nearest that is.
    pub fn admit(&self, value: &Value, file: &str) -> Result<()> {
        if self.allows(value) {
            return Ok(());
        }
        let distance = |known: &&Value| match (known.as_number(), value.as_number()) {
            (Some(a), Some(b)) => (a - b).abs(),
            _ => strsim::levenshtein(&known.to_string(), &value.to_string().to_lowercase()) as f64,
        };
        let nearest = (self.values.iter()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        refuse(
            format!(
                "`{}` cannot be `{value}`; the nearest declared value is `{}`",
                self.name,
                nearest.unwrap_or(value)
            ),
            format!("correct it, or add it to the `values` in {file}"),
        )
    }

    pub fn is_required(&self) -> bool {
        !self.optional && self.default.is_absent()
    }
}
