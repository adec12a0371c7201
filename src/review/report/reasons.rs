//! Says in words where an answer comes from.

use std::collections::{BTreeMap, BTreeSet};

use super::fallbacks::{percent, witnesses};
use crate::answer::{RowRef, Search};
use crate::devices::Level;
use crate::review::explain::excluded;
use crate::review::mean::mean;
use crate::select::{Context, Origin};
use crate::text;

const MOST_CAUSES: usize = 3;

/// Whose row it is and what speaks for it, and whether nothing was timed faster there.
pub fn reasons(row: &RowRef<'_>) -> (Vec<String>, bool) {
    let (kernel, contents, origin) = (row.kernel(), &row.table.contents, row.row.origin);
    let witnesses = witnesses(row);
    let efficiencies = Vec::from_iter(
        witnesses
            .values()
            .filter_map(|witness| witness.efficiency()),
    );
    let efficiency = mean(efficiencies.iter().copied());
    let parts = || witnesses.values().flat_map(|witness| &witness.parts);
    let (title, is_group) = (row.place().title(), row.place().level != Level::Device);

    let mut why = vec![match origin {
        Origin::Pinned if row.rank == 0 => {
            format!(
                "pinned for {title}: {}",
                row.pin().map_or("", |pin| &pin.reason)
            )
        }
        Origin::Substitute => format!("the row of {title}"),
        _ if row.rank > 0 => format!("a runner-up in the row of {title}"),
        Origin::Default => "a default that nobody has measured".to_owned(),
        Origin::Inherited => format!("an imported table's fallback for {title}"),
        _ if is_group => format!(
            "the fallback for {title}, from {}",
            text::count(witnesses.len(), "tuned device")
        ),
        Origin::Winner => {
            let runs = parts().flat_map(|(profile, _)| &profile.runs);
            let sources = BTreeSet::from_iter(runs.map(|at| &at.get(contents).source));
            format!(
                "a tuner's choice without a time, from {}",
                text::some_of(&Vec::from_iter(sources), 2)
            )
        }
        _ => {
            let timed = parts().map(|(profile, _)| profile.readings.len()).sum();
            format!("chosen from {}", text::count(timed, "timed configuration"))
        }
    }];
    let time = parts().map(|(profile, number)| Some(profile.reading((*number)?)?.time));
    why.extend(match (efficiency, time.sum::<Option<f64>>()) {
        // That a lone device's best is best for it says nothing about others.
        (Some(1.0), _) if is_group && witnesses.len() == 1 => None,
        (Some(mean), _) if is_group => Some(format!(
            "{}% of the best on the {} that timed it",
            percent(mean),
            efficiencies.len()
        )),
        (Some(_), Some(time)) if kernel.score => Some(format!("score {}", text::rounded(time))),
        (Some(1.0), Some(time)) => Some(format!("the fastest, at {} ms", text::rounded(time))),
        (Some(0.0), _) => Some("it failed on this device".to_owned()),
        (Some(share), Some(time)) => Some(format!(
            "{} ms, which is {}% of the best",
            text::rounded(time),
            percent(share)
        )),
        _ => None,
    });
    (why, efficiency.is_none_or(|efficiency| efficiency >= 1.0))
}

/// What might have won instead, with an example for each of the first few causes. `tunedb explain` lists it all.
pub fn left_out(
    context: &Context<'_>,
    search: &Search<'_>,
) -> impl Iterator<Item = String> + use<> {
    let mut causes = BTreeMap::new();
    for excluded in excluded(context, search).unwrap_or_default() {
        causes.entry(excluded.why).or_insert(excluded.what);
    }
    let line = |(why, what)| format!("left out: {what}, {why}");
    causes.into_iter().take(MOST_CAUSES).map(line)
}
