//! What a kernel, its parameters and its axes used to be called.
//!
//! The store keeps runs as they were reported, and they get today's names when they are read. So a rename changes no
//! run's id and no file of measurements, and merges with a branch that imported under the old name.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::{Measurements, Run, Value};
use crate::error::Error;
use crate::runtime::key::id;

/// The table `[former]` of a kernel's file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Former {
    /// The kernel's own.
    pub names: Vec<String>,
    /// Each with today's name.
    pub parameters: BTreeMap<String, String>,
    pub axes: BTreeMap<String, String>,
    /// Parameters that are gone, each with the one value that the kernel now has built in, or nothing.
    pub removed: BTreeMap<String, String>,
    /// The defaults that those had, at which runs without them were measured.
    pub defaults: BTreeMap<String, String>,
}

impl Former {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Today's name for any name of a parameter.
    pub fn parameter<'a>(&'a self, name: &'a str) -> &'a str {
        self.parameters.get(name).map_or(name, String::as_str)
    }

    pub fn axis<'a>(&'a self, name: &'a str) -> &'a str {
        let mut axes = self.axes.iter();
        axes.find(|(old, _)| old.eq_ignore_ascii_case(name))
            .map_or(name, |(_, new)| new)
    }

    /// The error for a run that has one parameter or axis under two of its names.
    pub fn clash(&self, run: &Run) -> Option<Error> {
        let columns = run.measurements.columns().iter();
        let parameters = columns.map(|name| (name, self.parameter(name), true));
        let axes = run.sizes.keys().map(|name| (name, self.axis(name), false));
        let mut seen = BTreeMap::new();
        parameters
            .chain(axes)
            .find_map(|(name, now, is_parameter)| {
                let other = seen.insert((now, is_parameter), name)?;
                let old = if other == now { name } else { other };
                let error = Error::new(format!(
                    "`{old}` was renamed `{now}`, and this file has both `{other}` and `{name}`"
                ));
                Some(error.with_remedy(format!("pass --ignore {old}")))
            })
    }

    /// Puts a run of the kernel that is now called `kernel` into today's terms.
    pub fn update(&self, kernel: &str, run: &mut Run) {
        if run.reported.is_some() {
            *run = run.as_reported();
        }
        let is_old =
            |name: &String| self.parameters.contains_key(name) || self.removed.contains_key(name);
        let has_old_columns =
            !self.defaults.is_empty() || run.measurements.columns().iter().any(is_old);
        if run.kernel == kernel
            && !has_old_columns
            && run.sizes.keys().all(|axis| self.axis(axis) == axis)
        {
            return;
        }
        run.reported = Some(Arc::new(run.clone()));
        kernel.clone_into(&mut run.kernel);
        run.sizes = run
            .sizes
            .iter()
            .map(|(axis, &size)| (self.axis(axis).to_owned(), size))
            .collect();
        if has_old_columns {
            run.measurements = self.measurements(&run.measurements);
        }
    }

    fn measurements(&self, old: &Measurements) -> Measurements {
        let name = |column: usize| self.parameter(&old.columns()[column]);
        let (gone, left): (Vec<usize>, Vec<usize>) =
            (0..old.columns().len()).partition(|&column| self.removed.contains_key(name(column)));
        let removed = |row: usize, (parameter, fixed): (&String, &String)| {
            let column = gone.iter().find(|&&column| name(column) == parameter);
            let default =
                || Value::from_text(self.defaults.get(parameter).map_or("", String::as_str));
            let value = column
                .map(|&column| old.value(row, column))
                .filter(|value| !value.is_absent());
            let value = value.unwrap_or_else(default).to_string();
            match fixed.as_str() {
                "" => Some(value),
                fixed => ["", fixed].contains(&value.as_str()).then(String::new),
            }
        };
        let mut new = Measurements::new(left.iter().map(|&at| name(at).to_owned()).collect());
        for row in 0..old.len() {
            // What was measured at another value than the one now built in does not count.
            let values = self.removed.iter().map(|entry| removed(row, entry));
            if let Some(values) = values.collect::<Option<Vec<_>>>() {
                let kept = Vec::from_iter(left.iter().map(|&column| old.value(row, column)));
                new.push(&kept, old.outcomes()[row]);
                new.variants.push(id(values.join("\n").as_bytes()));
            }
        }
        if !new.is_empty() {
            new.tidy_columns();
        }
        new
    }
}
