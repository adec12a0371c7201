//! Everything wrong or suspicious in a database, at once.

mod constraints;
mod identities;
pub mod overrides;

use std::collections::BTreeMap;

use serde::Serialize;

use super::view::Spot;
use super::{State, suspicion};
use crate::error::{Error, Result};
use crate::select::{self, Context, Evidence, Profile};
use crate::store::{self, Files, Wanted};
use crate::table::KernelTable;
use crate::{open, parallel, text};

#[derive(Clone, Serialize)]
pub struct Finding {
    /// The kind of finding, for scripts.
    pub code: &'static str,
    pub message: String,
    pub remedy: String,
    pub file: Option<String>,
    pub line: Option<usize>,
}

impl Finding {
    pub fn new(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            remedy: remedy.into(),
            file: None,
            line: None,
        }
    }

    pub fn at(self, file: &str, line: usize) -> Self {
        Self {
            file: Some(file.to_owned()),
            line: Some(line),
            ..self
        }
    }

    pub fn of(code: &'static str, error: &Error) -> Self {
        let file = error.file().map(|file| file.display().to_string());
        Self {
            file,
            line: error.line(),
            ..Self::new(code, error.cause(), error.advice().unwrap_or_default())
        }
    }
}

#[derive(Default, Serialize)]
pub struct Findings {
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

impl Findings {
    fn add_errors(&mut self, code: &'static str, errors: Vec<Error>) {
        self.errors.extend(
            errors
                .into_iter()
                .flat_map(Error::split)
                .map(|error| Finding::of(code, &error)),
        );
    }
}

pub fn check(files: &dyn Files) -> Result<Findings> {
    let mut findings = Findings::default();
    let (database, damage) = match store::load_leniently(files, Wanted::All) {
        // A fault at a line is damage; a newer format is not this release's to judge.
        Err(error) if error.line().is_some() => (Default::default(), vec![error]),
        loaded => loaded?,
    };
    let is_whole = damage.is_empty();
    findings.add_errors("damaged-file", damage);
    if database.settings.exported {
        findings.add_errors(
            "damaged-file",
            open::select(files, &database, Wanted::All)
                .err()
                .into_iter()
                .collect(),
        );
        return Ok(findings);
    }
    let (selection, errors) =
        select::select_leniently(&database, &database.kernels.values().collect::<Vec<_>>())?;
    findings.add_errors("no-row", errors);
    findings.add_errors(
        "no-row",
        selection
            .table
            .require_answers()
            .err()
            .into_iter()
            .collect(),
    );
    let state = State {
        database,
        selection,
    };

    for found in parallel::map(
        &state.kernels().collect::<Vec<_>>(),
        |&(table, evidence)| check_kernel(&state, table, evidence),
    ) {
        findings.errors.extend(found.errors);
        findings.warnings.extend(found.warnings);
    }
    findings.warnings.extend(identities::scan(&state));
    let overrides = &state.database.overrides;
    for (kernel, line) in overrides.strays.iter().filter(|_| is_whole) {
        let remedy = text::suggest(kernel, state.database.kernels.keys().map(String::as_str));
        let message = format!("the override matches nothing: there is no kernel `{kernel}`");
        findings
            .errors
            .push(Finding::new("unused-override", message, remedy).at(&overrides.file, *line));
    }
    Ok(findings)
}

fn check_kernel(state: &State, table: &KernelTable, evidence: &[Evidence]) -> Findings {
    let (kernel, context) = (&table.kernel, state.context(&table.kernel));
    let mut findings = Findings {
        errors: Vec::new(),
        warnings: suspicion::scan(&context, evidence, &|_| true),
    };
    findings.warnings.extend(table.gap().map(|gap| {
        Finding::new(
            "untuned",
            gap,
            "until it is tuned, no code is generated for it",
        )
    }));
    let sizeless = context
        .runs()
        .filter(|(_, run)| kernel.size_of(run).is_none())
        .count();
    if sizeless > 0 {
        let message = format!(
            "{}: no query can reach {} without a size on every axis",
            kernel.name,
            text::count(sizeless, "run")
        );
        findings.warnings.push(Finding::new(
            "unreachable",
            message,
            "import them again with --size, or take the axis out of the kernel's file",
        ));
    }
    match constraints::scan(&context, table, evidence, &mut findings) {
        Ok(()) => findings
            .warnings
            .extend(overrides::unused_bans(&context, evidence)),
        Err(error) => findings.add_errors("broken-constraint", vec![error]),
    }
    findings.warnings.extend(rival_winners(&context, evidence));
    findings
        .errors
        .extend(overrides::unused_pins(&context, table));
    findings
}

fn spot(context: &Context<'_>, evidence: &Evidence, profile: &Profile) -> Spot {
    Spot::new(
        context.kernel,
        &evidence.precision,
        &evidence.keys,
        context.directory.get(profile.place),
        &profile.size,
    )
}

fn rival_winners(context: &Context<'_>, evidence: &[Evidence]) -> Vec<Finding> {
    let mut rivals: BTreeMap<u16, (usize, String)> = BTreeMap::new();
    for evidence in evidence {
        for part in &evidence.parts {
            for profile in part
                .profiles
                .iter()
                .chain(&part.inherited)
                .filter(|profile| profile.voter.winners.len() > 1)
            {
                let winners: Vec<String> = profile
                    .voter
                    .winners
                    .iter()
                    .take(2)
                    .map(|&winner| context.kernel.describe(&part.space.config(winner)))
                    .collect();
                let spot = spot(context, evidence, profile);
                let example = || {
                    format!(
                        "{} on {}: untimed winners conflict: {}",
                        spot.table(),
                        spot.title,
                        winners.join(" against ")
                    )
                };
                rivals
                    .entry(profile.place)
                    .or_insert_with(|| (0, example()))
                    .0 += 1;
            }
        }
    }
    let finding = |(count, example): (usize, String)| {
        let more = if count > 1 {
            format!(" (and {} more on this device)", count - 1)
        } else {
            String::new()
        };
        Finding::new(
            "winner-conflict",
            example + &more,
            "the most frequent is the row, then the smaller; a timed run would settle it",
        )
    };
    rivals.into_values().map(finding).collect()
}
