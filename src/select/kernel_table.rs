//! Makes one kernel's sheets, and finds an answer for each precision that has none.

use std::collections::BTreeSet;

use super::curation::{apply_bans, apply_pins, nothing_left};
use super::sheet::{Draft, part_rows};
use super::{Chooser, Context, Evidence, PartEvidence, join};
use crate::error::Result;
use crate::model::{Policy, Type, precision};
use crate::parallel;
use crate::runtime::Level;
use crate::table::{KernelTable, Sheet, StandIn};

/// `precisions` are all that can be asked for; `measured` are those that some kernel has runs in.
pub fn build(
    context: &Context<'_>,
    evidence: &[Evidence],
    precisions: &[String],
    measured: &BTreeSet<&str>,
) -> Result<KernelTable> {
    let kernel = context.kernel;
    let usable: Vec<&Evidence> = evidence
        .iter()
        .filter(|evidence| evidence.parts.iter().any(PartEvidence::is_usable))
        .collect();
    let mut sheets =
        parallel::try_map(&usable, |own| sheet(context, &usable, own, &own.precision))?;

    let mut stand_ins = Vec::new();
    let (mut again, mut unanswered) = (Vec::new(), Vec::new());
    for wanted in precisions
        .iter()
        .filter(|wanted| !usable.iter().any(|evidence| evidence.precision == **wanted))
    {
        let Some(source) = nearest(context.policy, wanted, &usable) else {
            break;
        };
        // CLBlast's tables spell out a row for every precision that any kernel has.
        let spelled_out = context.policy == Policy::Clblast
            && measured.contains(wanted.as_str())
            && source != precision::ANY;
        let mut own = spelled_out && wanted != precision::ANY;
        for sheet in sheets
            .iter()
            .filter(|sheet| sheet.precision == source && wanted != precision::ANY)
        {
            own = own || !carries_over(context, sheet, wanted)?;
        }
        if own {
            let sources = usable
                .iter()
                .filter(|evidence| evidence.precision == source);
            match sources
                .map(|evidence| sheet(context, &usable, evidence, wanted))
                .collect::<Result<Vec<_>>>()
            {
                Ok(found) => again.extend(found),
                Err(error) => unanswered.push((wanted.clone(), error)),
            }
        } else {
            let from = StandIn::narrowest(context.policy, source, wanted);
            stand_ins.push(StandIn {
                precision: wanted.clone(),
                source: source.to_owned(),
                from,
            });
        }
    }
    sheets.extend(again);
    sheets.sort_by(|a, b| {
        (precision::order(&a.precision), &a.keys).cmp(&(precision::order(&b.precision), &b.keys))
    });

    let untuned = kernel.parts.iter().enumerate().filter(|(index, _)| {
        !usable
            .iter()
            .any(|evidence| evidence.parts[*index].is_usable())
    });
    let untuned = untuned.map(|(_, part)| part.name.clone()).collect();
    Ok(KernelTable {
        kernel: kernel.clone(),
        strings: strings(context, &sheets),
        sheets,
        stand_ins,
        untuned,
        unanswered,
    })
}

fn nearest<'a>(policy: Policy, wanted: &str, evidence: &[&'a Evidence]) -> Option<&'a str> {
    let known = || evidence.iter().map(|evidence| evidence.precision.as_str());
    precision::nearest(
        if policy == Policy::Clblast && !known().any(|name| name == wanted) {
            "f32"
        } else {
            wanted
        },
        known(),
    )
}

/// Whether `sheet` can answer for `wanted` as it is.
fn carries_over(context: &Context<'_>, sheet: &Sheet, wanted: &str) -> Result<bool> {
    let (kernel, overrides) = (context.kernel, &context.database.overrides);
    let pinned = overrides
        .pins
        .iter()
        .any(|pin| pin.kernel == kernel.name && pin.scope.precision == wanted);
    if pinned
        || context
            .bans_for(wanted, &sheet.keys)
            .any(|(ban, _)| ban.scope.precision == wanted || ban.rule.expr.uses_bytes())
    {
        return Ok(false);
    }
    if context.policy == Policy::Portable
        && kernel.constraints.iter().any(|rule| rule.expr.uses_bytes())
    {
        for config in &sheet.configs {
            if kernel.broken(config, wanted)?.is_some() {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The sheet for `precision`, from `own`, and from the nearest of `all` for a part that `own` lacks.
fn sheet(
    context: &Context<'_>,
    all: &[&Evidence],
    own: &Evidence,
    precision: &str,
) -> Result<Sheet> {
    let (kernel, directory, keys) = (context.kernel, context.directory, &own.keys);
    let no_global_row = || nothing_left(context, precision, "the global row");
    let mut parts = Vec::new();
    for (index, part) in kernel.parts.iter().enumerate() {
        let having: Vec<&Evidence> = all
            .iter()
            .copied()
            .filter(|evidence| evidence.parts[index].is_usable())
            .collect();
        let source = nearest(context.policy, &own.precision, &having);
        let differences = |evidence: &&Evidence| {
            evidence
                .keys
                .iter()
                .zip(keys)
                .filter(|(a, b)| a != b)
                .count()
        };
        let donors = having
            .into_iter()
            .filter(|evidence| Some(evidence.precision.as_str()) == source);
        let Some(donor) = donors.min_by_key(differences) else {
            continue;
        };
        let from = match donor.precision == precision {
            true if donor.keys == *keys => Level::Device,
            true => Level::Architecture,
            false => StandIn::narrowest(context.policy, &donor.precision, precision),
        };
        let chooser = Chooser::new(context, part, &donor.parts[index], precision, keys)?;
        parts.push((
            part,
            part_rows(&chooser, &|place| directory.get(place).level >= from)
                .ok_or_else(no_global_row)?,
        ));
    }
    let mut draft: Draft = match parts.pop_if(|_| kernel.parts.len() == 1) {
        Some((_, only)) => only,
        None => join::join(
            context,
            &parts
                .into_iter()
                .map(|(part, draft)| (part, draft.sheet))
                .collect::<Vec<_>>(),
            precision,
            keys,
        )?,
    };
    if draft
        .sheet
        .rows
        .last()
        .is_none_or(|row| row.place != directory.root())
    {
        return Err(no_global_row());
    }
    apply_pins(context, &mut draft, precision, keys)?;
    apply_bans(context, &mut draft, precision, keys)?;
    Ok(Sheet {
        precision: precision.to_owned(),
        measured: own.precision.clone(),
        keys: keys.clone(),
        ..draft.sheet
    })
}

fn strings(context: &Context<'_>, sheets: &[Sheet]) -> Vec<BTreeSet<String>> {
    let mut strings = vec![BTreeSet::new(); context.kernel.parameters.len()];
    for (index, parameter) in context
        .kernel
        .parameters
        .iter()
        .enumerate()
        .filter(|(_, parameter)| parameter.kind == Type::String)
    {
        let mut values: BTreeSet<_> = sheets
            .iter()
            .flat_map(|sheet| &sheet.configs)
            .map(|config| config[index].clone())
            .collect();
        for (_, run) in context.runs() {
            values.extend(
                run.measurements
                    .column(&parameter.name)
                    .into_iter()
                    .flat_map(|column| run.measurements.values(column)),
            );
        }
        strings[index] = values
            .iter()
            .filter(|value| !value.is_absent())
            .map(ToString::to_string)
            .collect();
    }
    strings
}
