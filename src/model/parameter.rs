//! One tuning parameter of a kernel.

use super::{Type, Value};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub kind: Type,
    pub optional: bool,
    /// The value of runs that lack this parameter.
    pub default: Value,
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
            vendor: String::new(),
        }
    }

    /// Refuses fields that contradict each other.
    pub fn check(&self) -> Result<()> {
        let name = &self.name;
        if !self.kind.holds(&self.default) {
            return Err(
                Error::new(format!("the default of `{name}` is not of its type"))
                    .with_remedy("correct one of them"),
            );
        }
        if !self.vendor.is_empty() && !self.optional {
            return Err(Error::new(format!(
                "`{name}` belongs to one vendor but is not optional"
            ))
            .with_remedy("add `optional = true`"));
        }
        Ok(())
    }

    pub fn is_required(&self) -> bool {
        !self.optional && self.default.is_absent()
    }
}
