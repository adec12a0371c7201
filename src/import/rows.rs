//! Adds the measurements that a file gives by parameter name.

use super::json::Scalar;
use super::{Draft, limits};
use crate::error::{Error, Result};
use crate::model::{Measurements, Outcome, Parameter, Type, Value};

pub fn push<N: AsRef<str>>(
    measurements: &mut Measurements,
    row: &[(N, Value)],
    outcome: Outcome,
) -> Result<()> {
    let names = || row.iter().map(|(name, _)| name.as_ref());
    if !names().eq(measurements.columns()) {
        limits::check_names(row.len(), "parameters")?;
        let mut sorted: Vec<&str> = names().collect();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::new(format!("`{}` is given twice", pair[0])));
        }
    }
    measurements.push_named(row, outcome);
    limits::check_names(measurements.columns().len(), "parameters")
}

/// Like `push`, and keeps the types that JSON states.
pub fn push_typed<'a>(
    draft: &mut Draft,
    row: impl IntoIterator<Item = (&'a str, &'a Scalar)>,
    outcome: Outcome,
) -> Result<()> {
    let mut values = Vec::new();
    for (name, scalar) in row {
        limits::check_names(values.len(), "parameters")?;
        if let Some(kind) = scalar.stated {
            declare(&mut draft.shape.declared, name, kind);
        }
        values.push((name, scalar.value.clone()));
    }
    push(&mut draft.run.measurements, &values, outcome)
}

fn declare(declared: &mut Vec<Parameter>, name: &str, kind: Type) {
    match declared.iter_mut().find(|known| known.name == name) {
        Some(known) if known.kind == Type::String => {}
        Some(known) => known.kind = kind,
        None => declared.push(Parameter::new(name, kind)),
    }
}

/// An integer that some devices or files lack. `vendor` is the one that takes it, or `any`.
pub fn optional(name: &str, vendor: &str) -> Parameter {
    Parameter {
        optional: true,
        vendor: vendor.to_owned(),
        ..Parameter::new(name, Type::INTEGER)
    }
}

pub fn size(value: &Value) -> Option<u64> {
    match value {
        Value::Int(size) => u64::try_from(*size).ok(),
        _ => None,
    }
}
