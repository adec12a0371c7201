//! Gives each fallback its trials, for generated code. Nothing else needs them, so they are made only when it is.

use std::borrow::Cow;

use super::context::Context;
use super::kernel_table::KernelTable;
use super::marks::mark;
use super::sheet::{Sheet, SheetBuilder};
use super::table::Table;
use super::trials::Planner;
use super::veto::Vetoes;
use crate::devices::Level;
use crate::error::{Error, Result};
use crate::parallel;

impl Table {
    /// This table with as many trials as its settings ask for.
    pub(crate) fn with_trials(&self) -> Result<Cow<'_, Self>> {
        let count = self.contents.settings.trials;
        if count == self.trials {
            return Ok(Cow::Borrowed(self));
        }
        if self.contents.settings.exported {
            let error = Error::new(format!(
                "this export holds {} trials, not {count}",
                self.trials
            ));
            let remedy = format!(
                "set `trials = {count}` in the database that it was exported from, and export it again"
            );
            return Err(error
                .in_file(&self.contents.settings.file)
                .with_remedy(remedy));
        }
        let mut table = self.clone();
        table.trials = count;
        for (source, kernel) in self.kernels.iter().zip(&mut table.kernels) {
            let context = self.context(&source.kernel);
            if source.gap().is_none() {
                kernel.sheets = parallel::try_map(&source.sheets, |sheet| {
                    add_trials(&context, source, sheet, count)
                })?;
            }
        }
        Ok(Cow::Owned(table))
    }
}

fn add_trials(
    context: &Context<'_>,
    table: &KernelTable,
    sheet: &Sheet,
    count: usize,
) -> Result<Sheet> {
    let directory = context.directory;
    let borrowers = table
        .stand_ins
        .iter()
        .filter(|other| other.source == sheet.precision);
    let precisions = [&sheet.precision]
        .into_iter()
        .chain(borrowers.map(|other| &other.precision));
    let planner = Planner::new(
        context,
        table,
        sheet,
        &sheet.keys,
        precisions.map(String::as_str).collect(),
    );
    // A device's limits and features will rule some out.
    let count = count
        * (1 + usize::from(context.kernel.formulas().count() + context.rules.on_sizes.len() > 0));
    let mut builder = SheetBuilder::new(sheet.clone());
    let mut lists = Vec::new();
    for row in &sheet.rows {
        let mut list = Vec::new();
        if directory.is_group(row.place) {
            let mut device = directory.device(row.place);
            device.set_features(Some(!0));
            let asked = sheet.question(&device, Level::Architecture, &row.size);
            let trials = planner.trials(&asked, sheet.chosen(row), None, count);
            list.extend(
                trials
                    .into_iter()
                    .skip(1)
                    .map(|config| builder.number(config)),
            );
        }
        lists.push(list);
    }
    let mut with_trials = builder.finish();
    for (row, list) in with_trials.rows.iter_mut().zip(lists) {
        row.trials = list;
    }
    mark(
        &Vetoes::new(context, &sheet.precision, &sheet.keys),
        &mut with_trials,
        &table.evidence,
    );
    Ok(with_trials)
}
