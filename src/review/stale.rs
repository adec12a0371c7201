//! Fallbacks of imported tables that measurements have overtaken.

use super::finding::Finding;
use crate::select::{Claim, Duel, Table, duel, mean_ratio, timings};
use crate::text;

/// A table's fallback was chosen on devices that are not timed here, so a small loss on those that are is no reason.
const STALE_PERCENT: f64 = 10.0;

pub struct Stale {
    pub kernel: String,
    /// For people: the row, and what it loses.
    text: String,
    /// The ids of the runs that hold it, and of those that would take their place.
    pub runs: Vec<String>,
}

/// The inherited rows whose timed devices are clearly faster with the row that would take their place.
pub fn find(table: &Table) -> Vec<Stale> {
    let rows = table
        .kernels
        .iter()
        .flat_map(|source| table.rows_of(source));
    Vec::from_iter(
        rows.filter(|row| row.sheet.precision == row.sheet.measured)
            .filter_map(|row| {
                let (kernel, sheet, place, size) =
                    (row.kernel(), row.sheet, row.row.place, &row.row.size);
                let (_, successor) = row
                    .row
                    .reasons
                    .held
                    .as_ref()
                    .filter(|held| held.0 == Claim::Untimed)?;
                let evidence = row.source.evidence_for(sheet)?;
                let timings = timings(
                    kernel,
                    &table.directory,
                    evidence,
                    (place, size),
                    [row.config(), successor],
                );
                (duel(&timings, STALE_PERCENT)? == Duel::Won).then_some(())?;
                let profiles = row
                    .behind()
                    .flat_map(|(_, profiles)| profiles)
                    .filter(|profile| profile.place == place);
                let runs = profiles
                    .flat_map(|profile| &profile.runs)
                    .map(|at| at.get(&table.contents));
                let location = row.location();
                Some(Stale {
                    kernel: kernel.name.clone(),
                    text: format!(
                        "{}, {}: {:.0}% slower, timed on {} of {}",
                        location.subject(),
                        location.title,
                        (1.0 / mean_ratio(&timings)? - 1.0) * 100.0,
                        timings.len(),
                        text::count(
                            evidence.parts[0]
                                .witnesses(&table.directory, place, size)
                                .len()
                                .max(timings.len()),
                            "device"
                        )
                    ),
                    runs: runs
                        .flat_map(|run| run.filing.supersedes.iter().chain([&run.id]))
                        .cloned()
                        .collect(),
                })
            }),
    )
}

/// One for each kernel.
pub fn findings(stale: &[Stale]) -> Vec<Finding> {
    let finding = |rows: &[Stale]| {
        let lines = String::from_iter(rows.iter().map(|row| format!("\n  {}", row.text)));
        Finding::new(
            "stale-fallback",
            format!(
                "{}: inherited fallbacks are slower than what would be chosen without them{lines}",
                rows[0].kernel
            ),
            format!(
                "`tunedb remove --stale --kernel {}` drops just these; without --kernel, every kernel's",
                rows[0].kernel
            ),
        )
    };
    stale
        .chunk_by(|a, b| a.kernel == b.kernel)
        .map(finding)
        .collect()
}
