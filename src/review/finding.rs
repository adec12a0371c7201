//! Something that is wrong or suspicious.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use crate::answer::Location;
use crate::error::Error;
use crate::model::{Kernel, Parameter, Run, Value};
use crate::select::{Context, Evidence, Profile};

/// Something that is wrong or suspicious in a database. It shows as an [`Error`] does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of finding, for programs: `lone-winner`, `unused-override`.
    pub code: &'static str,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// The file at fault, if there is one.
    pub file: Option<String>,
    /// The line at fault, counted from 1.
    pub line: Option<usize>,
    /// The names of the tuner files whose runs are in doubt.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub sources: BTreeSet<String>,
    /// The ids of the runs that those are held against, if they took their place.
    #[serde(skip)]
    pub(crate) replaced: Vec<String>,
    /// The ids of the runs in doubt.
    #[serde(skip)]
    pub(crate) runs: Vec<String>,
}

impl Finding {
    /// Whether sound data brings such findings too: they tell of work to do, and doubt no result.
    pub fn is_chore(&self) -> bool {
        [
            "merged-spellings",
            "other-revision",
            "stale-fallback",
            "untuned",
        ]
        .contains(&self.code)
    }

    pub(crate) fn new(
        code: &'static str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            code,
            message: message.into(),
            remedy: remedy.into(),
            file: None,
            line: None,
            sources: BTreeSet::new(),
            replaced: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub(crate) fn doubting<'a>(self, runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let (runs, sources) = runs
            .into_iter()
            .map(|run| (run.id.clone(), run.source.clone()))
            .unzip();
        Self {
            sources,
            runs,
            ..self
        }
    }

    pub(crate) fn at(self, file: &str, line: usize) -> Self {
        Self {
            file: Some(file.to_owned()),
            line: Some(line),
            ..self
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut error = Error::new(&self.message);
        if !self.remedy.is_empty() {
            error = error.with_remedy(&self.remedy);
        }
        error = self.file.iter().fold(error, Error::in_file);
        self.line.into_iter().fold(error, Error::at_line).fmt(f)
    }
}

/// What [`check`](crate::check) found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// What is wrong.
    pub errors: Vec<Finding>,
    /// What may be.
    pub warnings: Vec<Finding>,
}

impl Findings {
    pub(crate) fn add_errors(&mut self, code: &'static str, errors: Vec<Error>) {
        let finding = |error: Error| Finding {
            file: error.file().map(|file| file.display().to_string()),
            line: error.line(),
            ..Finding::new(code, error.cause(), error.remedy().unwrap_or_default())
        };
        self.errors
            .extend(errors.into_iter().flat_map(Error::split).map(finding));
    }
}

/// Names a profile in a message.
pub fn location(context: &Context<'_>, evidence: &Evidence, profile: &Profile) -> Location {
    Location::new(
        context.kernel,
        &evidence.precision,
        &evidence.keys,
        context.directory.get(profile.place),
        &profile.size,
    )
}

/// The configuration of one of a run's measurements.
pub fn config_of(kernel: &Kernel, run: &Run, row: usize) -> Vec<Value> {
    let value = |parameter: &Parameter| match run.measurements.column(&parameter.name) {
        Some(column) => run.measurements.value(row, column),
        None => parameter.default.clone(),
    };
    kernel.parameters.iter().map(value).collect()
}

/// Names a run in a message.
pub fn run_name(run: &Run) -> String {
    format!("{} ({})", run.id, run.source)
}
