//! Runs every check.

use std::collections::{BTreeMap, BTreeSet};

use super::{constraints, edited, identities, overrides};
use crate::database::Database;
use crate::devices::PlaceId;
use crate::error::Result;
use crate::review::finding::{Finding, Findings, location};
use crate::review::{stale, suspicion};
use crate::select::{Aside, Context, Evidence, KernelTable, Profile, Table};
use crate::source::Source;
use crate::store::Files;
use crate::{parallel, text};

/// Everything wrong or suspicious in a database, at once. It goes on past damaged files.
///
/// ```
/// let findings = tunedb::check("data")?;
/// assert!(findings.errors.is_empty(), "{}", findings.errors[0]);
/// # Ok::<(), tunedb::Error>(())
/// ```
///
/// # Errors
///
/// Only if there is no database, it cannot be read, or it is of a newer format.
pub fn check(source: impl Into<Source>) -> Result<Findings> {
    check_with(&source.into(), &|database, _| Ok(database.clone()))
}

/// Gives the database that is to be checked, for the one that was read from some files.
type Mirroring<'a> = &'a dyn Fn(&Database, &dyn Files) -> Result<Database>;

pub fn check_with(source: &Source, mirror: Mirroring<'_>) -> Result<Findings> {
    let folder = source.read()?;
    let mut findings = check_files(&folder, source, mirror)?;
    findings.add_errors(
        "ignored",
        Vec::from_iter(folder.require_not_ignored().err()),
    );
    Ok(findings)
}

pub fn check_files(files: &dyn Files, source: &Source, mirror: Mirroring<'_>) -> Result<Findings> {
    let mut findings = Findings::default();
    let (mut database, damage) = match Database::read_leniently(files, source) {
        Err(error) if error.line().is_some() => (Database::default(), vec![error]),
        read => read?,
    };
    let is_whole = damage.is_empty();
    findings.add_errors("damaged-file", damage);
    if database.contents.settings.exported {
        return Ok(findings);
    }
    match is_whole.then(|| mirror(&database, files)) {
        Some(Ok(mirrored)) => database = mirrored,
        Some(Err(error)) => findings.add_errors("broken-source", vec![error]),
        None => {}
    }
    let (table, faults) = database.select_leniently()?;
    findings.add_errors("no-row", faults);
    check_table(&table, &mut findings)?;
    // What a damaged file held would be missed here once more.
    if is_whole {
        let contents = &table.contents;
        findings.add_errors(
            "unused-override",
            contents.overrides.stray_faults(&contents.kernels),
        );
        findings.errors.extend(edited::runs(files, contents));
        findings
            .warnings
            .extend(edited::cut_overrides(&contents.overrides));
    }
    Ok(findings)
}

/// The checks that need no files.
pub fn check_table(table: &Table, findings: &mut Findings) -> Result<()> {
    findings.add_errors("no-row", Vec::from_iter(table.require_answers().err()));
    for found in parallel::map(&table.kernels, |source| check_kernel(table, source)) {
        findings.errors.extend(found.errors);
        findings.warnings.extend(found.warnings);
    }
    let stale = stale::find(table);
    findings.warnings.extend(stale::findings(&stale));
    findings.warnings.extend(identities::scan(table));
    Ok(())
}

fn check_kernel(table: &Table, source: &KernelTable) -> Findings {
    let (kernel, evidence, context) = (
        &source.kernel,
        &source.evidence,
        table.context(&source.kernel),
    );
    let mut findings = Findings {
        errors: Vec::new(),
        warnings: suspicion::scan(&context, evidence, &|_| true),
    };
    findings.warnings.extend(source.gap().map(|gap| {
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
    match constraints::scan(&context, table, source, &mut findings) {
        Ok(()) => findings
            .warnings
            .extend(overrides::unused_bans(&context, evidence)),
        Err(error) => findings.add_errors("broken-constraint", vec![error]),
    }
    findings
        .warnings
        .extend(constraints::unfit_winners(&context, source));
    findings.warnings.extend(rival_winners(&context, evidence));
    findings.warnings.extend(rival_files(&context, evidence));
    findings
        .errors
        .extend(overrides::unused_pins(&context, source));
    findings
}

fn rival_files(context: &Context<'_>, evidence: &[Evidence]) -> Vec<Finding> {
    let aside = evidence
        .iter()
        .flat_map(|evidence| &evidence.parts)
        .flat_map(|part| &part.aside);
    let outdone = aside.filter(|(_, why)| *why == Aside::OUTDONE);
    let files = outdone.map(|(at, _)| &context.contents.devices[at.device].runs[at.index].source);
    let finding = |file| {
        Finding::new(
            "winner-conflict",
            format!(
                "{file}: untimed winners conflict: of two files for this device and shape, neither is the newer"
            ),
            "the one with more batch sizes counts, then that with smaller values; import the right one again with --replace",
        )
    };
    BTreeSet::from_iter(files)
        .into_iter()
        .map(finding)
        .collect()
}

fn rival_winners(context: &Context<'_>, evidence: &[Evidence]) -> Vec<Finding> {
    let mut rivals: BTreeMap<PlaceId, (Vec<&Profile>, String)> = BTreeMap::new();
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
                let location = location(context, evidence, profile);
                let example = || {
                    format!(
                        "{} on {}: untimed winners conflict: {}",
                        location.subject(),
                        location.title,
                        winners.join(" against ")
                    )
                };
                rivals
                    .entry(profile.place)
                    .or_insert_with(|| (Vec::new(), example()))
                    .0
                    .push(profile);
            }
        }
    }
    let finding = |(profiles, example): (Vec<&Profile>, String)| {
        let (count, runs) = (
            profiles.len(),
            profiles.iter().flat_map(|profile| &profile.runs),
        );
        let more = if count > 1 {
            format!(" (and {} more on this device)", count - 1)
        } else {
            String::new()
        };
        Finding::new(
            "winner-conflict",
            example + &more,
            "the most frequent is the row, then the smaller; import the right one again with --replace, or a timed run",
        ).doubting(runs.map(|at| at.get(context.contents)))
    };
    rivals.into_values().map(finding).collect()
}
