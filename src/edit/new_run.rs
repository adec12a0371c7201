//! Measurements that a tuner hands over in memory.

use std::time::Duration;

use super::import_request::Import;
use super::imported::Imported;
use super::state::Edit;
use crate::error::Result;
use crate::import::{Draft, Input, Intake, Options, Shared, rows};
use crate::model::{Outcome, Parameter, Scope, Type, Unit, Value};

/// One device's measurements of one kernel, precision and problem, for [`Edit::add`].
#[derive(Clone, Debug)]
#[must_use]
pub struct NewRun {
    draft: Draft,
    options: Options,
}

impl NewRun {
    /// The scope must name the device. If the kernel is new, the scope's sizes become its axes, in alphabetical order.
    pub fn new(kernel: &str, scope: Scope) -> Self {
        let mut options = Options::default();
        options.set_scope(scope);
        Self {
            draft: Draft::new("library", kernel),
            options,
        }
    }

    /// The revision of the kernel that was timed.
    pub fn revision(mut self, revision: &str) -> Self {
        revision.clone_into(&mut self.options.revision);
        self
    }

    /// Adds a configuration that ran. Repeats of one are pooled by their median.
    ///
    /// # Errors
    ///
    /// If a name is given twice or is too long, or there are too many.
    pub fn timed(
        &mut self,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value>)>,
        time: Duration,
    ) -> Result<()> {
        self.push(
            params,
            Outcome::timed(time.as_nanos() as f64, Unit::Nanoseconds),
        )
    }

    /// Adds a configuration that did not compile, did not run, or gave a wrong result.
    ///
    /// # Errors
    ///
    /// As for [`timed`](Self::timed).
    pub fn failed(
        &mut self,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value>)>,
    ) -> Result<()> {
        self.push(params, Outcome::Failed)
    }

    fn push(
        &mut self,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value>)>,
        outcome: Outcome,
    ) -> Result<()> {
        let declared = &mut self.draft.shape.edit().declared;
        let mut row = Vec::new();
        for (name, value) in params {
            let value = value.into();
            // The stored form of `2.0` or `"2"` no longer shows its type.
            if matches!(value, Value::Float(_) | Value::Text(_))
                && !declared.iter().any(|known| known.name == name.as_ref())
            {
                declared.push(Parameter::new(name.as_ref(), Type::of(&value)));
            }
            row.push((name, value.canonical()));
        }
        rows::push(&mut self.draft.run.measurements, &row, outcome)
    }
}

impl Edit {
    /// Adds runs from memory, as [`import`](Self::import) adds those of files.
    ///
    /// # Errors
    ///
    /// If a run has no device or no measurements, or its parameters or its problem are not its kernel's.
    pub fn add(&mut self, runs: impl IntoIterator<Item = NewRun>) -> Result<Imported> {
        let kernels = &self.after.contents.kernels;
        let finish = |NewRun { draft, options }: NewRun| {
            let mut draft = draft.finish(&Input::new("memory", &options, &Shared::default()))?;
            draft.require_names()?;
            if let Some(kernel) = kernels.get(&draft.run.kernel) {
                kernel.respell(&mut draft.run.sizes, &mut draft.run.keys);
            }
            Ok(draft)
        };
        let drafts = runs.into_iter().map(finish).collect::<Result<_>>()?;
        self.take(Intake::of(drafts), &Import::new([""; 0]))
    }
}
