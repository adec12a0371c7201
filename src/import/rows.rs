//! Adds the measurements that a file gives by parameter name.

use std::collections::BTreeMap;

use super::json::Scalar;
use super::{Draft, Found, limits};
use crate::error::{Error, Result};
use crate::model::{Measurements, Outcome, Unit, Value, precision};

pub fn push<N: AsRef<str>>(
    measurements: &mut Measurements,
    row: &[(N, Value)],
    outcome: Outcome,
) -> Result<()> {
    let names = || row.iter().map(|(name, _)| name.as_ref());
    if names().eq(measurements.columns()) {
        measurements.push(row.iter().map(|(_, value)| value), outcome);
        return Ok(());
    }
    check_names(names())?;
    measurements.push_named(row, outcome);
    // Rows that name few of many parameters take far more room than their text.
    limits::Budget::default().count_run(measurements)?;
    limits::check_names(measurements.columns().len(), "parameters")
}

/// Refuses parameter names that one measurement cannot have.
pub fn check_names<'a>(names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut sorted = names.map(limits::check_name).collect::<Result<Vec<_>>>()?;
    limits::check_names(sorted.len(), "parameters")?;
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Error::new(format!("`{}` is given twice", pair[0]))),
        None => Ok(()),
    }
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
            draft.shape.edit().declare(name, kind);
        }
        values.push((name, scalar.value.clone()));
    }
    push(&mut draft.run.measurements, &values, outcome)
}

pub fn size(value: &Value) -> Option<u64> {
    match value {
        Value::Int(size) => u64::try_from(*size).ok(),
        _ => None,
    }
}

/// A unit of time, as any tuner spells or misspells it.
pub fn unit(name: &str) -> Option<Unit> {
    Some(match name.trim().to_lowercase().as_str() {
        "ns" | "nsec" | "nanosecond" | "nanos" | "nanoseconds" => Unit::Nanoseconds,
        "us" | "µs" | "μs" | "usec" | "usecs" | "micros" | "microseconds" => Unit::Microseconds,
        "ms" | "msec" | "msecs" | "millis" | "milliseconds" | "miliseconds" => Unit::Milliseconds,
        "s" | "sec" | "secs" | "second" | "seconds" => Unit::Seconds,
        _ => return None,
    })
}

pub fn known_unit(name: &str) -> Result<Unit> {
    unit(name).ok_or_else(|| {
        Error::new(format!("the unit of time is `{name}`"))
            .with_remedy("write nanoseconds, microseconds, milliseconds or seconds")
    })
}

/// Sorts a general tuner's results into runs, by kernel and by their parameter `PRECISION`.
pub struct Sorter {
    template: Draft,
    drafts: BTreeMap<(String, String), Draft>,
}

impl Sorter {
    pub fn new(template: Draft) -> Result<Self> {
        let Draft { device, run, .. } = &template;
        for text in run.header.values().chain([&device.name, &run.backend]) {
            limits::check_name(text)?;
        }
        limits::check_names(template.unnamed.len(), "sizes")?;
        let drafts = BTreeMap::new();
        Ok(Self { template, drafts })
    }

    pub fn add<'a>(
        &mut self,
        kernel: &str,
        row: impl Iterator<Item = (&'a str, &'a Scalar)>,
        outcome: Outcome,
    ) -> Result<()> {
        let (stated, row): (Vec<_>, Vec<_>) = row.partition(|(name, _)| *name == "PRECISION");
        let stated = stated.first().map(|(_, stated)| stated.value.to_string());
        let precision = precision::canonical(&stated.unwrap_or_default());
        let place = (limits::check_name(kernel)?.to_owned(), precision);
        let draft = self.drafts.entry(place).or_insert_with_key(|place| {
            let mut draft = self.template.clone();
            (draft.run.kernel, draft.run.precision) = place.clone();
            draft
        });
        push_typed(draft, row, outcome)
    }

    pub fn found(self) -> Found {
        Found::Runs(self.drafts.into_values().collect())
    }
}

/// One over a rate is in proportion to the time, which is all that efficiency needs. A sentinel is a failure.
pub fn rated(rate: f64) -> Outcome {
    let sentinels = [f64::from(i32::MAX), f64::from(u32::MAX)];
    if rate < 9e18 && !sentinels.contains(&rate) {
        Outcome::timed(1.0 / rate, Unit::Milliseconds)
    } else {
        Outcome::Failed
    }
}
