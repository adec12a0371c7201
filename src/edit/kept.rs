//! Notes the rows that an import leaves standing, and forgets them again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::state::Edit;
use super::supersede::Arrival;
use crate::answer::{Route, RowRef};
use crate::database::Database;
use crate::error::Result;
use crate::model::{Contents, Kept, Value};
use crate::parallel;
use crate::select::{KernelTable, Table, Vetoes, is_kept, notes};
use crate::store::save::migrate;

impl Edit {
    /// Forgets which rows were kept, so that each is the best by all the runs, whatever order those came in.
    ///
    /// It also packs each device's runs as a single import would have stored them.
    ///
    /// # Errors
    ///
    /// If the edit was begun with only some kernels.
    pub fn reselect(&mut self) -> Result<()> {
        let mut contents = self.whole_contents()?;
        for entry in &mut contents.devices {
            // What format 1 stored is packed already.
            if entry
                .runs
                .iter()
                .all(|run| run.filing.batches.iter().eq([""]) && run.filing.kept.is_empty())
            {
                continue;
            }
            for run in &mut entry.runs {
                let filing = &mut Arc::make_mut(run).filing;
                filing.batches.clear();
                filing.kept.clear();
            }
        }
        migrate(&mut contents)?;
        self.adopt(Database::of(contents), None);
        Ok(())
    }
}

/// The table of `kernels` without pins, which hide rows and do not move them.
fn table(
    contents: &Contents,
    kernels: &BTreeSet<String>,
    keep_within_percent: f64,
) -> Result<Table> {
    let mut contents = contents.clone();
    contents.only = Some(kernels.clone());
    contents.overrides.pins.clear();
    contents.settings.keep_within_percent = keep_within_percent;
    Ok(Database::of(contents).select_leniently()?.0)
}

/// Adds to `after` a note for each row that is to stay as it was in `before`. Gives how many there are, and
/// takes the kernels that it sees to have rows out of `unsure`.
pub fn note_kept_rows(
    before: &Database,
    after: &mut Contents,
    arrivals: &[Arrival],
    unsure: &mut BTreeSet<String>,
) -> Result<usize> {
    let percent = after.settings.keep_within_percent;
    // Notes go beside a new run, so that a branch writes none of another's files.
    let mut anchors: BTreeMap<&str, &str> = BTreeMap::new();
    for arrival in arrivals
        .iter()
        .filter(|arrival| arrival.is_new && percent > 0.0)
    {
        let anchor = anchors.entry(&arrival.kernel).or_insert(&arrival.id);
        *anchor = (*anchor).min(&arrival.id);
    }
    let timed = after.runs().filter(|(_, run)| run.is_timed());
    let timed = BTreeSet::from_iter(timed.map(|(_, run)| run.kernel.as_str()));
    anchors.retain(|kernel, _| {
        timed.contains(kernel) && before.contents.kernels.contains_key(*kernel)
    });
    if anchors.is_empty() {
        return Ok(0);
    }
    let kernels = anchors.keys().map(|&kernel| kernel.to_owned()).collect();
    let (old, best) = rayon::join(
        || table(&before.contents, &kernels, percent),
        || table(after, &kernels, 0.0),
    );
    let (old, mut best) = (old?, best?);
    unsure.retain(|kernel| !best.has_module(kernel));
    Arc::make_mut(&mut best.contents)
        .settings
        .keep_within_percent = percent;

    let found = parallel::try_map(&best.kernels, |source| standing(&old, &best, source))?;
    let count = found.iter().map(|found| found.0).sum();
    let anchored = best
        .kernels
        .iter()
        .map(|source| anchors[source.kernel.name.as_str()]);
    let mut by_anchor = BTreeMap::from_iter(anchored.zip(found));
    for run in after.devices.iter_mut().flat_map(|entry| &mut entry.runs) {
        if let Some((_, mut kept)) = by_anchor.remove(run.id.as_str()) {
            kept.sort();
            Arc::make_mut(run).filing.kept = kept;
        }
    }
    Ok(count)
}

/// How many of a kernel's rows stay, and the notes that this takes beyond those that there are.
///
/// `best` is the new table as it would be if no row were kept.
fn standing(old: &Table, best: &Table, source: &KernelTable) -> Result<(usize, Vec<Kept>)> {
    let (kernel, context) = (&source.kernel, best.context(&source.kernel));
    let noted = notes(&context);
    let steps = context
        .runs()
        .flat_map(|(_, run)| &run.filing.kept)
        .map(|kept| kept.step);
    let step = steps.max().unwrap_or(0).saturating_add(1);
    let mut had = BTreeMap::new();
    let places = Vec::from_iter(
        old.directory
            .places
            .iter()
            .map(|place| best.directory.counterpart(place)),
    );
    for row in old
        .kernel(&kernel.name)
        .into_iter()
        .flat_map(|source| old.rows_of(source))
    {
        let RowRef {
            sheet, row: packed, ..
        } = row;
        had.insert(
            (
                &sheet.precision,
                &sheet.keys,
                places[packed.place.index()],
                &packed.size,
            ),
            row,
        );
    }

    let (mut count, mut new) = (0, Vec::new());
    let vetoes = source
        .sheets
        .iter()
        .map(|sheet| Vetoes::new(&context, &sheet.precision, &sheet.keys));
    let vetoes = Vec::from_iter(vetoes);
    let rows = source
        .sheets
        .iter()
        .zip(&vetoes)
        .flat_map(|(sheet, vetoes)| sheet.rows.iter().map(move |row| (sheet, row, vetoes)));
    for (sheet, row, vetoes) in rows {
        let found = Route::to(best, source, sheet).row(row);
        let was = had.get(&(&sheet.precision, &sheet.keys, Some(row.place), &row.size));
        let (Some(was), Some(evidence)) = (
            was.map(|was| was.config_in(kernel)),
            source.evidence_for(sheet),
        ) else {
            continue;
        };
        let outcome = |config: Option<&Vec<Value>>| -> Result<Vec<Value>> {
            Ok(match config {
                Some(config) if is_kept(vetoes, sheet, evidence, row, config)? => config.clone(),
                _ => found.config().to_vec(),
            })
        };
        let wanted = outcome(Some(&was))?;
        let note = noted.get(&sheet.keys).and_then(|notes| {
            notes
                .get(&sheet.precision)?
                .get(&(row.place, row.size.clone()))
        });
        // An older note is never taken back, only outdone: that way an import changes no file that was there.
        if outcome(note)? != wanted {
            count += usize::from(wanted != found.config());
            let location = found.location();
            new.push(Kept {
                step,
                place: found.place().label.clone(),
                backend: found.place().backend.clone(),
                precision: location.precision,
                sizes: location.size.into_iter().collect(),
                keys: location.keys.into_iter().collect(),
                params: kernel
                    .settings(&wanted)
                    .map(|(p, value)| (p.name.clone(), value.clone()))
                    .collect(),
            });
        }
    }
    Ok((count, new))
}
