//! What might have been the answer, and why it is not.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::answer::{RowRef, Search};
use crate::devices::Level;
use crate::error::Result;
use crate::model::pairs;
use crate::review::finding::run_name;
use crate::runtime::lookup::Candidates;
use crate::select::{Aside, Claim, Context, Veto, Vetoes};
use crate::text;

/// Something that an answer does not rest on, for people.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Excluded {
    /// A configuration or a run.
    pub what: String,
    /// The ban, constraint, failure or revision that rules it out.
    pub why: String,
}

/// Sorted, without repeats.
pub fn excluded(context: &Context<'_>, search: &Search<'_>) -> Result<Vec<Excluded>> {
    let (first, sheet) = (search.first(), search.route.sheet);
    // The device may have lost its own row altogether, so that row's reasons count too.
    let own = search
        .device
        .steps()
        .filter(|step| step.level == Level::Device);
    let places = own.flat_map(|step| (step.first.0..=step.last.0).map(crate::devices::PlaceId));
    let lost = places
        .filter_map(|place| sheet.lost_at(place, &search.size))
        .map(|row| search.route.row(row));
    let mut found =
        BTreeSet::from_iter(lost.chain([first]).flat_map(|row| recorded(context, &row)));

    // What holds for this device and size alone was left to the lookup.
    let vetoes = Vetoes::new(context, &search.precision, &search.keys);
    let (site, asked) = (vetoes.site_of(&search.device), search.question());
    let rows = Candidates::new(&sheet.table(), &asked)
        .rows
        .into_iter()
        .flatten();
    for hit in
        rows.filter(|hit| hit.slot <= search.found[0].2.slot && first.source.untuned.is_empty())
    {
        for &number in &sheet.row(hit.row).candidates {
            let config = &sheet.configs[number as usize];
            let Some(veto) = vetoes.veto(config, &site, Some(&search.size))? else {
                break;
            };
            found.insert((context.kernel.describe(config), veto.describe(context)));
        }
    }
    Ok(found
        .into_iter()
        .map(|(what, why)| Excluded { what, why })
        .collect())
}

/// What selection noted as it chose a row.
fn recorded(context: &Context<'_>, row: &RowRef<'_>) -> Vec<(String, String)> {
    let (kernel, directory, reasons) = (context.kernel, context.directory, &row.row.reasons);
    let vetoed = reasons
        .passed_over
        .iter()
        .map(|(config, veto)| (kernel.describe(config), veto.describe(context)));
    let mut found = Vec::from_iter(vetoed);
    let rival = reasons
        .held
        .iter()
        .filter(|(_, rival)| rival != row.config());
    found.extend(rival.map(|(claim, rival)| {
        let why = match claim {
            Claim::Kept => "not clearly faster than the row, which an import kept; `tunedb reselect` chooses afresh",
            Claim::Untimed => "too few of the group's devices are timed to replace an imported table's fallback",
        };
        (kernel.describe(rival), why.to_owned())
    }));
    for (part, profiles) in row.behind() {
        for profile in profiles {
            let failed = profile.failures().count();
            found.extend((failed > 0).then(|| {
                (
                    text::count(failed, "configuration"),
                    Veto::Failure(profile.place).describe(context),
                )
            }));
            let why = || {
                format!(
                    "too far ahead on {} to believe, until another run or device confirms it",
                    directory.title(profile.place)
                )
            };
            let doubted = profile
                .doubted
                .iter()
                .filter(|_| profile.place != row.row.place);
            found.extend(
                doubted.map(|&config| (kernel.describe(&part.space.config(config)), why())),
            );
        }
        for &(at, aside) in &part.aside {
            let run = at.get(context.contents);
            if directory.holds(directory.card_of(row.row.place), directory.homes[at.device])
                && kernel.size_of(run).as_ref() == Some(&row.row.size)
            {
                let why = match aside {
                    Aside::OUTDATED => format!("{}, `{}`", aside.0, run.revision),
                    Aside::OTHER_PROBLEM => format!("timed another problem: {}", pairs(&run.sizes)),
                    _ => aside.0.to_owned(),
                };
                // A copy's file is listed among the runs that count.
                let name = if aside == Aside::COPIED {
                    run.id.clone()
                } else {
                    run_name(run)
                };
                found.push((format!("run {name}"), why));
            }
        }
    }
    found
}
