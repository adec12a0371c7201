//! Stored configurations that break their kernel's constraints.

use std::collections::{BTreeMap, BTreeSet};

use crate::answer::Location;
use crate::devices::PlaceId;
use crate::error::Result;
use crate::model::{Rule, Value};
use crate::review::finding::{Finding, Findings, location};
use crate::select::{Context, Evidence, KernelTable, Origin, RunRef, Table, Veto, Vetoes};
use crate::text;

/// It is an error only where a lookup gives a configuration that breaks one, and that nobody timed.
pub fn scan(
    context: &Context<'_>,
    table: &Table,
    source: &KernelTable,
    findings: &mut Findings,
) -> Result<()> {
    let kernel = context.kernel;
    let mut report = |location: Location, what: &str, config: &[Value], rule: &Rule| {
        let message = format!(
            "{}, {}: the {what} {} breaks `{}`",
            location.subject(),
            location.title,
            kernel.describe(config),
            rule.expr
        );
        let finding =
            |remedy| Finding::new("broken-constraint", message, remedy).at(&rule.file, rule.line);
        if context.policy.is_careful() && what != "fallback" {
            let remedy = "lookups pass over it; to end this warning, ban it, remove its run, or correct the constraint";
            findings.warnings.push(finding(remedy));
        } else {
            findings
                .errors
                .push(finding("ban it, remove its run, or correct the constraint"));
        }
    };
    let mut timed: BTreeMap<usize, (usize, BTreeSet<RunRef>)> = BTreeMap::new();
    for evidence in source
        .evidence
        .iter()
        .filter(|_| !kernel.constraints.is_empty())
    {
        let Evidence {
            precision, keys, ..
        } = evidence;
        let vetoes = Vetoes::new(context, precision, keys);
        for (part, found) in kernel.parts.iter().zip(&evidence.parts) {
            let mut first_broken: BTreeMap<u32, Option<usize>> = BTreeMap::new();
            for profile in found.profiles.iter().chain(&found.inherited) {
                for number in profile.usable() {
                    let broken = match first_broken.get(&number) {
                        Some(known) => *known,
                        None => *first_broken.entry(number).or_insert(kernel.first_broken(
                            &part.parameters,
                            &found.space.config(number),
                            precision,
                        )?),
                    };
                    let Some(broken) = broken else { continue };
                    let config = found.space.config(number);
                    if profile.reading(number).is_some() {
                        let (count, runs) = timed.entry(broken).or_default();
                        *count += 1;
                        runs.extend(&profile.runs);
                    } else if !vetoes.is_banned(&config, &part.parameters, profile.place)? {
                        let what = if context.directory.is_group(profile.place) {
                            "inherited fallback"
                        } else {
                            "winner"
                        };
                        report(
                            location(context, evidence, profile),
                            what,
                            &config,
                            &kernel.constraints[broken],
                        );
                    }
                }
            }
        }
    }
    // A policy may put a row together that nobody ran.
    for row in table
        .rows_of(source)
        .filter(|row| row.row.origin == Origin::Adapted && source.untuned.is_empty())
    {
        if let Some(rule) = kernel.broken(row.config(), &row.sheet.precision)? {
            report(row.location(), "fallback", row.config(), rule);
        }
    }
    for (rule, (count, runs)) in timed
        .into_iter()
        .map(|(index, count)| (&kernel.constraints[index], count))
    {
        let message = format!(
            "{}: the constraint `{}` is broken by {}",
            kernel.name,
            rule.expr,
            text::count(count, "timed measurement")
        );
        findings.warnings.push(
            Finding::new(
                "broken-constraint",
                message,
                "the portable policy passes over them",
            )
            .doubting(runs.into_iter().map(|at| at.get(context.contents)))
            .at(&rule.file, rule.line),
        );
    }
    Ok(())
}

/// Untimed winners that their own card cannot run, which are more often copied from another card's file than tuned.
pub fn unfit_winners(context: &Context<'_>, source: &KernelTable) -> Vec<Finding> {
    type Unfit = (Vec<String>, Vec<RunRef>);
    // By file, so that a new file's finding does not repeat an old one's.
    let mut found: BTreeMap<(PlaceId, &str), Unfit> = BTreeMap::new();
    for sheet in &source.sheets {
        for row in sheet.rows.iter().chain(&sheet.lost) {
            let unfit = row
                .reasons
                .passed_over
                .iter()
                .filter(|(_, veto)| *veto == Veto::Limit(row.place));
            let location = || {
                Location::new(
                    context.kernel,
                    &sheet.precision,
                    &sheet.keys,
                    context.directory.get(row.place),
                    &row.size,
                )
            };
            for (config, _) in
                unfit.filter(|_| row.origin != Origin::Joined && sheet.precision == sheet.measured)
            {
                let profiles = row
                    .reasons
                    .parts
                    .iter()
                    .flat_map(|basis| basis.profiles(&source.evidence));
                let own = profiles.filter(|profile| profile.place == row.place);
                let own = Vec::from_iter(own.flat_map(|profile| &profile.runs));
                let file = own
                    .first()
                    .map_or("", |at| &at.get(context.contents).source);
                let (winners, runs) = found.entry((row.place, file)).or_default();
                runs.extend(own);
                winners.push(format!(
                    "{} has {}",
                    location().subject(),
                    context.kernel.describe(config)
                ));
            }
        }
    }
    let finding = |((place, _), (winners, runs)): (_, Unfit)| {
        let (title, count) = (
            context.directory.title(place),
            text::count(winners.len(), "untimed winner"),
        );
        let message = format!(
            "{title} has too few threads or too little local memory for {count}: {}",
            text::some_of(&winners, 2)
        );
        Finding::new(
            "unfit-winner",
            message,
            "lookups pass over them; tune on that card, or correct the kernel's formula or the [[hardware]] limits",
        )
        .doubting(runs.into_iter().map(|at| at.get(context.contents)))
    };
    found.into_iter().map(finding).collect()
}
