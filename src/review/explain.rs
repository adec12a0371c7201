//! From a row back to its runs and source files.

use std::collections::BTreeSet;

use serde::Serialize;

use super::State;
use super::view::{self, Choice, Object, Spot};
use crate::error::Result;
use crate::model::{Kernel, Value, pairs};
use crate::runtime::{self, Level, NOWHERE};
use crate::select::{Context, Evidence, PartEvidence, Profile, RunRef, voters_at};
use crate::table::{Answer, KernelTable, Origin, Request};

/// How many of each device's fastest configurations are examined for having been left out.
const EXAMINED: usize = 5;

#[derive(Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub choice: Choice,
    /// A pin's reason.
    pub reason: Option<String>,
    pub levels: Vec<Step>,
    /// The answer, then its runners-up.
    pub candidates: Vec<Rated>,
    pub runs: Vec<Source>,
    pub excluded: Vec<Excluded>,
}

#[derive(Serialize)]
pub struct Step {
    pub level: &'static str,
    pub place: Option<String>,
    pub outcome: String,
}

#[derive(Serialize)]
pub struct Rated {
    pub params: Object,
    pub level: &'static str,
    /// On the devices behind the row that measured it.
    pub measured: Vec<Rating>,
}

#[derive(Serialize)]
pub struct Rating {
    pub device: String,
    pub part: Option<String>,
    /// Null if it failed.
    pub time_ms: f64,
    pub efficiency: f64,
}

#[derive(Serialize)]
pub struct Source {
    pub run: String,
    pub device: String,
    pub stage: Option<String>,
    pub measurements: usize,
    pub source: String,
    /// Where the database keeps it.
    pub folder: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Excluded {
    pub what: String,
    pub why: String,
}

/// One part's evidence, and the profiles behind the row in it.
struct Behind<'a> {
    name: &'a str,
    parameters: &'a [usize],
    evidence: &'a PartEvidence,
    profiles: Vec<&'a Profile>,
}

pub fn explain(state: &State, table: &KernelTable, request: &Request) -> Result<Explanation> {
    let (kernel, directory) = (&table.kernel, &state.selection.table.directory);
    let answer = state.selection.table.answer(table, request)?;
    let (first, context) = (&answer.candidates[0], state.context(kernel));
    let evidence =
        state
            .selection
            .evidence_for(&kernel.name, &answer.sheet.measured, &answer.sheet.keys);
    let parts = evidence
        .map(|evidence| behind(&context, evidence, first.row.place, &first.row.size))
        .unwrap_or_default();

    let rate = |config: &[Value]| {
        let ratings = parts.iter().flat_map(|part| {
            let number = part.evidence.space.find(config);
            part.profiles.iter().filter_map(move |profile| {
                let (time_ms, efficiency) =
                    (profile.reading(number?)?.time, profile.efficiency(number?)?);
                Some(Rating {
                    device: directory.get(profile.place).title(),
                    part: view::stated(part.name),
                    time_ms,
                    efficiency: (efficiency * 1e4).round() / 1e4,
                })
            })
        });
        ratings.collect()
    };
    let candidates = answer.candidates.iter().map(|found| Rated {
        params: view::params(kernel, found.config),
        level: found.level.as_str(),
        measured: rate(found.config),
    });
    let runs: BTreeSet<RunRef> = parts
        .iter()
        .flat_map(|part| &part.profiles)
        .flat_map(|profile| &profile.runs)
        .copied()
        .collect();
    let source = |at: RunRef| {
        let (entry, run) = (&state.database.devices[at.device], at.get(&state.database));
        let (device, folder) = (entry.device.to_string(), entry.folder.clone());
        Source {
            run: run.id.clone(),
            device,
            stage: view::stated(&run.stage),
            measurements: run.measurements.len(),
            source: run.source.clone(),
            folder,
        }
    };
    let pin = state.database.overrides.pin_of(&kernel.name, first.config);
    Ok(Explanation {
        choice: Choice::new(directory, kernel, &answer, first),
        reason: pin
            .filter(|_| first.row.origin == Origin::Pinned)
            .map(|pin| pin.reason.clone()),
        levels: levels(&context, &answer),
        candidates: candidates.collect(),
        runs: runs.into_iter().map(source).collect(),
        excluded: excluded(&context, &answer, evidence, &parts)?,
    })
}

fn behind<'a>(
    context: &Context<'a>,
    evidence: &'a Evidence,
    place: u16,
    size: &[u64],
) -> Vec<Behind<'a>> {
    let directory = context.directory;
    let part = |(part, evidence): (&'a crate::model::Part, &'a PartEvidence)| {
        let at = |place: u16| {
            let own = evidence.profiles_below(directory, place);
            let inherited = evidence
                .inherited
                .iter()
                .filter(|row| row.place == place && row.size == size);
            voters_at(own, size)
                .into_iter()
                .chain(inherited)
                .collect::<Vec<_>>()
        };
        // A part that the place lacks came from the next level.
        let profiles = directory
            .lineage(place)
            .map(at)
            .find(|profiles| !profiles.is_empty())
            .unwrap_or_default();
        Behind {
            name: &part.name,
            parameters: &part.parameters,
            evidence,
            profiles,
        }
    };
    context
        .kernel
        .parts
        .iter()
        .zip(&evidence.parts)
        .map(part)
        .collect()
}

fn levels(context: &Context<'_>, answer: &Answer<'_>) -> Vec<Step> {
    let (directory, sheet, chosen) = (context.directory, answer.sheet, answer.candidates[0].row);
    let mut steps: Vec<Step> = Vec::new();
    let mut answered = false;
    for (index, (first, last, level)) in runtime::steps(answer.device).into_iter().enumerate() {
        // A backend's step and a namesake's exist only for some devices.
        if first == NOWHERE && level == Level::Device && index != 1 {
            continue;
        }
        let outcome = match runtime::row_among(sheet, first, last, &answer.size)
            .map(|row| &sheet.rows[row])
        {
            _ if answered => "not needed".to_owned(),
            _ if first == NOWHERE => "not in the database".to_owned(),
            _ if level < answer.from => format!(
                "tuned in other precisions at most, and rows of this level do not carry over to {}",
                answer.precision
            ),
            None => "no row for this kernel and precision".to_owned(),
            Some(row) if std::ptr::eq(row, chosen) => {
                answered = true;
                "answers".to_owned()
            }
            Some(row) if !runtime::is_within(&row.size, &answer.size, runtime::NEAR_ENOUGH) => {
                format!(
                    "its nearest size, {}, is too far",
                    Spot::of(directory, context.kernel, sheet, row).problem()
                )
            }
            Some(_) => "its candidates are banned or over the limits".to_owned(),
        };
        steps.push(Step {
            level: level.as_str(),
            place: (first != NOWHERE).then(|| directory.get(first).title()),
            outcome,
        });
    }
    steps
}

fn excluded(
    context: &Context<'_>,
    answer: &Answer<'_>,
    evidence: Option<&Evidence>,
    chosen: &[Behind<'_>],
) -> Result<Vec<Excluded>> {
    let (kernel, directory) = (context.kernel, context.directory);
    let narrowest = runtime::steps(answer.device)
        .into_iter()
        .map(|step| step.0)
        .find(|&place| place != NOWHERE)
        .unwrap_or(directory.root());
    // The device may have lost its own row altogether, so its runs are examined too.
    let own = evidence
        .map(|evidence| behind(context, evidence, narrowest, &answer.size))
        .unwrap_or_default();
    let mut found = BTreeSet::new();
    let mut add = |what: String, why: String| _ = found.insert(Excluded { what, why });
    for part in chosen.iter().chain(&own) {
        let run = |at: &RunRef| {
            format!(
                "run {} ({})",
                at.get(context.database).id,
                at.get(context.database).source
            )
        };
        for profile in &part.profiles {
            let title = directory.get(profile.place).title();
            let fastest = profile
                .fastest_first()
                .into_iter()
                .take(EXAMINED)
                .map(|reading| reading.config);
            for number in fastest.chain(profile.winners.iter().copied()) {
                let config = part.evidence.space.config(number);
                let failed_on = || {
                    part.profiles.iter().find(|other| {
                        other
                            .reading(number)
                            .is_some_and(|reading| reading.failed())
                    })
                };
                let why = obstacle(
                    context,
                    part.parameters,
                    &config,
                    [narrowest, profile.place],
                    answer,
                )?;
                let why = why.or_else(|| {
                    failed_on()
                        .map(|other| format!("failed on {}", directory.get(other.place).title()))
                });
                why.into_iter()
                    .for_each(|why| add(kernel.describe(&config), why));
            }
            match profile
                .readings
                .iter()
                .filter(|reading| reading.failed())
                .count()
            {
                0 => {}
                failed => add(
                    crate::text::count(failed, "configuration"),
                    format!("failed on {title}"),
                ),
            }
            for at in &profile.other_problems {
                add(
                    run(at),
                    format!(
                        "timed another problem: {}",
                        pairs(&at.get(context.database).sizes)
                    ),
                );
            }
        }
        for at in part.evidence.outdated.iter().filter(|at| {
            directory.holds(
                directory.card_of(answer.candidates[0].row.place),
                context.census.homes[at.device],
            )
        }) {
            add(
                run(at),
                format!(
                    "of another revision, `{}`",
                    at.get(context.database).revision
                ),
            );
        }
    }
    Ok(found.into_iter().collect())
}

/// The constraint or ban that rules out one part's `config`.
fn obstacle(
    context: &Context<'_>,
    parameters: &[usize],
    config: &[Value],
    places: [u16; 2],
    answer: &Answer<'_>,
) -> Result<Option<String>> {
    let (kernel, precision): (&Kernel, &str) = (context.kernel, &answer.precision);
    if let Some(index) = kernel
        .first_broken(parameters, config, precision)?
        .filter(|_| !context.directory.exact)
    {
        return Ok(Some(format!(
            "breaks the constraint `{}`",
            kernel.constraints[index].expr
        )));
    }
    for place in places {
        if let Some(ban) =
            context.ban_on_part(parameters, config, place, precision, &answer.sheet.keys)?
        {
            return Ok(Some(format!(
                "banned by `{}`: {}",
                ban.rule.expr, ban.reason
            )));
        }
    }
    Ok(None)
}
