//! `diff`.

use std::path::Path;

use clap::ValueEnum;
use serde::Serialize;

use super::print;
use super::workspace::{self, Workspace};
use super::{Passed, changes};
use crate::error::{Error, Result};
use crate::model::Database;
use crate::review::State;
use crate::review::diff::{Change, Diff, Verdict, diff};
use crate::select;
use crate::store::{SETTINGS, Wanted, git};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// A git revision or a database folder
    old: String,
    /// The same [default: the working database]
    new: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 if a change is slower by more than this, on average over the devices that measured it
    #[arg(long, value_name = "PERCENT")]
    fail_on_regression: Option<f64>,
}

#[derive(Serialize)]
pub struct Gate<'a> {
    pub percent: f64,
    pub regressions: Vec<&'a Change>,
    /// No device measured both configurations.
    pub unjudged: Vec<&'a Change>,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    diff: &'a Diff,
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: &'a Option<Gate<'a>>,
}

fn side(found: &(dyn Fn() -> Result<Workspace> + Sync), name: Option<&str>) -> Result<State> {
    let Some(name) = name else {
        return found()?.state(Wanted::All);
    };
    if let Some(root) = [Path::new(name).to_owned(), Path::new(name).join("data")]
        .into_iter()
        .find(|root| root.join(SETTINGS).is_file())
    {
        return Workspace { root }.state(Wanted::All);
    }
    let revision = git::read(&found()?.root, name)?;
    if revision.is_no_database() {
        let database = Database::default();
        return Ok(State {
            selection: select::select(&database, &[])?,
            database,
        });
    }
    workspace::state(revision, Wanted::All)
}

pub fn run(found: &(dyn Fn() -> Result<Workspace> + Sync), args: &Args) -> Result<Passed> {
    if args
        .fail_on_regression
        .is_some_and(|percent| !(0.0..f64::INFINITY).contains(&percent))
    {
        return Err(Error::new("--fail-on-regression needs a percentage")
            .remedy("give a number of 0 or more"));
    }
    let (old, new) = rayon::join(
        || side(found, Some(&args.old)),
        || side(found, args.new.as_deref()),
    );
    let diff = diff(&old?, &new?);
    let gate = args.fail_on_regression.map(|percent| Gate {
        percent,
        regressions: diff
            .changes
            .iter()
            .filter(|change| change.effect.regresses_by(percent))
            .collect(),
        unjudged: diff
            .changes
            .iter()
            .filter(|change| change.effect.verdict == Verdict::Unknown)
            .collect(),
    });
    match args.format {
        Format::Json => print::json(&Output {
            diff: &diff,
            gate: &gate,
        }),
        Format::Markdown => print::raw(&changes::markdown(&diff, gate.as_ref())),
        Format::Text => print::text(
            &(changes::text(&diff, usize::MAX)
                + &gate.as_ref().map(changes::gate_text).unwrap_or_default()),
        ),
    }?;
    Ok(gate.is_none_or(|gate| gate.regressions.is_empty()))
}
