//! Notes the rows that an import leaves standing, and forgets them again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::state::{Edit, table_of};
use super::supersede::Arrival;
use crate::answer::Route;
use crate::error::Result;
use crate::model::{Contents, Kept, Run, Value};
use crate::parallel;
use crate::select::{KernelTable, Table, Vetoes, is_kept, notes, notes_for};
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
            let is_packed =
                |run: &Arc<Run>| run.filing.batches.iter().eq([""]) && run.filing.kept.is_empty();
            if entry.runs.iter().all(is_packed) {
                continue;
            }
            for run in &mut entry.runs {
                let filing = &mut Arc::make_mut(run).filing;
                filing.batches.clear();
                filing.kept.clear();
            }
        }
        migrate(&mut contents)?;
        self.adopt(contents);
        Ok(())
    }
}

/// Adds to `after` a note for each row that is to stay as it was in `before`, though `new` runs of its kernel came.
/// Gives how many there are, and takes the kernels that it sees to have rows out of `unsure`.
pub fn note_kept_rows(
    before: &Contents,
    after: &mut Contents,
    new: &[Arrival],
    unsure: &mut BTreeSet<String>,
) -> Result<usize> {
    let percent = after.settings.keep_within_percent;
    // Notes go beside a new run, so that a branch writes none of another's files.
    let mut anchors: BTreeMap<&str, &str> = BTreeMap::new();
    for Arrival { run, .. } in new.iter().filter(|_| percent > 0.0) {
        let anchor = anchors.entry(&run.kernel).or_insert(&run.id);
        *anchor = (*anchor).min(&run.id);
    }
    anchors.retain(|kernel, _| after.runs_of(kernel).any(Run::is_timed));
    if anchors.is_empty() {
        return Ok(0);
    }
    let table = |contents: &Contents, keep_within_percent| {
        let mut contents = contents.clone();
        // Pins hide rows, and do not move them.
        contents.overrides.pins.clear();
        contents.settings.keep_within_percent = keep_within_percent;
        table_of(
            &contents,
            Some(anchors.keys().map(|&own| own.into()).collect()),
        )
    };
    let (old, best) = rayon::join(|| table(before, percent), || table(after, 0.0));
    let (old, mut best) = (old?, best?);
    unsure.retain(|kernel| !best.has_module(kernel));
    Arc::make_mut(&mut best.contents)
        .settings
        .keep_within_percent = percent;

    let found = parallel::try_map(&best.kernels, |source| standing(&old, &best, source))?;
    let count = found.iter().map(|found| found.0).sum();
    let anchored = best.kernels.iter().map(|own| anchors[&*own.kernel.name]);
    let mut by_anchor = BTreeMap::from_iter(anchored.zip(found));
    for run in after.runs_mut() {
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
    let earlier = context.runs().flat_map(|(_, run)| &run.filing.kept);
    let step = earlier
        .map(|kept| kept.step)
        .max()
        .unwrap_or(0)
        .saturating_add(1);
    let places = old.directory.places.iter();
    let places = Vec::from_iter(places.map(|place| best.directory.counterpart(place)));
    let mut had = BTreeMap::new();
    for row in old
        .kernel(&kernel.name)
        .into_iter()
        .flat_map(|own| old.rows_of(own))
    {
        let (sheet, place) = (row.sheet, places[row.row.place.index()]);
        had.insert((&sheet.precision, &sheet.keys, place, &row.row.size), row);
    }

    let (mut count, mut new) = (0, Vec::new());
    for sheet in &source.sheets {
        let Some(evidence) = source.evidence_for(sheet) else {
            continue;
        };
        let vetoes = Vetoes::new(&context, &sheet.precision, &sheet.keys);
        let noted = noted
            .get(&sheet.keys)
            .map(|own| notes_for(own, &sheet.measured, &sheet.precision))
            .unwrap_or_default();
        for row in &sheet.rows {
            let Some(was) = had.get(&(&sheet.precision, &sheet.keys, Some(row.place), &row.size))
            else {
                continue;
            };
            let found = Route::to(best, source, sheet).row(row);
            let outcome = |config: Option<&Vec<Value>>| -> Result<Vec<Value>> {
                Ok(match config {
                    Some(own) if is_kept(&vetoes, sheet, evidence, row, own)? => own.clone(),
                    _ => found.config().to_vec(),
                })
            };
            let wanted = outcome(Some(&was.config_in(kernel)))?;
            // An older note is never taken back, only outdone: that way an import changes no file that was there.
            if outcome(noted.get(&(row.place, row.size.clone())).copied())? != wanted {
                count += usize::from(wanted != found.config());
                let (location, params) = (found.location(), kernel.settings(&wanted));
                new.push(Kept {
                    step,
                    place: found.place().label.clone(),
                    backend: found.place().backend.clone(),
                    precision: location.precision,
                    sizes: location.size.into_iter().collect(),
                    keys: location.keys.into_iter().collect(),
                    params: params
                        .map(|(p, own)| (p.name.clone(), own.clone()))
                        .collect(),
                });
            }
        }
    }
    Ok((count, new))
}
