//! The configurations that are most worth timing on a device.

use super::lookup::Answer;
use super::params::Params;
use super::request::Request;
use super::search::Search;
use crate::devices::{Level, PlaceId, fold_backend};
use crate::error::{Error, Result};
use crate::escape::csv_line;
use crate::model::{Kernel, Role, precision};
use crate::runtime::trials::chip;
use crate::select::{Origin, Planner, Table};

/// What [`Table::suggest`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestions {
    /// In the order in which to time them. None are left once the device has timed all that the database knows.
    pub answers: Vec<Answer>,
    /// The same in the plain input format, with the times left empty.
    pub csv: String,
}

impl Table {
    /// Up to `count` configurations to time on a device, in place of a tuning run. Any start of the list is a good
    /// list. It begins with what [`lookup`](Self::lookup) gives, and leaves out what the device has timed already.
    ///
    /// # Errors
    ///
    /// As for `lookup`, and if the database is an export.
    pub fn suggest(&self, request: &Request, count: usize) -> Result<Suggestions> {
        self.contents.require_measurements()?;
        let search = Search::new(self, request)?;
        let (source, sheet, kernel) = (search.route.source, search.route.sheet, search.kernel());
        if let Some(gap) = source.gap() {
            return Err(Error::not_found(gap).with_remedy("import a run that tunes it"));
        }
        let (context, own) = (self.context(kernel), search.own_place(request));
        // Times in another precision, or for other keys, leave this problem untimed.
        let is_same = search.keys_match()
            && [&search.precision[..], precision::ANY].contains(&&sheet.measured[..]);
        let planner = Planner::new(
            &context,
            source,
            sheet,
            &search.keys,
            vec![&search.precision],
        );
        let row = search.first().config();
        let trials = planner.trials(&search.question(), row, own.filter(|_| is_same), count);

        let found = || search.found.iter().map(|found| found.0);
        let fallback = found().position(|row| row.place().level > Level::Device);
        let model = Answer {
            origin: Origin::RunnerUp,
            notes: Vec::new(),
            ..search.answer(request, fallback.unwrap_or(0))
        };
        let mut answers = Vec::new();
        for config in &trials {
            let needs = sheet.needs(config, precision::bytes(&search.precision))?;
            let (work_group_size, local_memory, features) = search.describe(&needs);
            answers.push(match found().position(|row| row.config() == config) {
                Some(index) => search.answer(request, index),
                None => Answer {
                    params: Params::new(kernel, config),
                    work_group_size,
                    local_memory,
                    features,
                    ..model.clone()
                },
            });
        }
        let csv = csv(kernel, &search.labels(request, own), &answers);
        Ok(Suggestions { answers, csv })
    }
}

impl Search<'_> {
    /// Where the device's own runs are, if it has any under the backend asked for.
    fn own_place(&self, request: &Request) -> Option<PlaceId> {
        let (table, backend) = (self.route.table, &request.scope.backend);
        let steps = self
            .device
            .steps()
            .filter(|step| step.level == Level::Device);
        let mut places = steps
            .flat_map(|step| step.first.0..=step.last.0)
            .map(PlaceId);
        places.find(|&place| {
            let rows = self.route.sheet.rows_of(place, place);
            rows.iter().any(|row| table.is_tuned(row))
                && (backend.is_empty()
                    || fold_backend(backend) == fold_backend(&table.directory.get(place).backend))
        })
    }

    /// The columns that say whose run it is. They name a tuned device as its runs do, so that the new run joins those.
    fn labels(&self, request: &Request, own: Option<PlaceId>) -> Vec<(String, String)> {
        let (kernel, mut scope) = (self.kernel(), request.scope.clone());
        kernel.respell(&mut scope.sizes, &mut scope.keys);
        let (table, directory) = (self.route.table, &self.route.table.directory);
        let home = |place| {
            directory
                .homes
                .iter()
                .position(|&home| home == directory.card_of(place))
        };
        let device = own
            .and_then(home)
            .map_or(&scope.device, |at| &table.contents.devices[at].device);
        let backend = own.map_or(&scope.backend, |own| &directory.get(own).backend);
        // A precision with nothing but trials would lose the rows of `any`.
        let measured = &self.route.sheet.measured;
        let precision = if measured == precision::ANY && !self.route.sheet.is_untuned() {
            measured
        } else {
            &self.precision
        };
        let chip = request.with_query(|query| chip(directory.tree().rules, query));
        let name = match chip.filter(|_| own.is_none()) {
            Some(id) => format!("{} ({id:#06x})", device.name),
            None => device.name.clone(),
        };
        let cells = [
            &kernel.name,
            &name,
            &device.vendor,
            &device.kind,
            &device.architecture,
            precision,
            backend,
            &kernel.revision,
        ];
        let cells = cells.into_iter().cloned();
        let cells = cells
            .chain(self.size.iter().map(u64::to_string))
            .chain(kernel.key_values(&scope.keys));
        let labels = kernel.run_columns().into_iter().zip(cells).enumerate();
        let stated = labels.filter(|(at, (_, cell))| *at >= Role::LABELS.len() || !cell.is_empty());
        stated
            .filter_map(|(_, (name, cell))| Some((name?, cell)))
            .collect()
    }
}

fn csv(kernel: &Kernel, labels: &[(String, String)], answers: &[Answer]) -> String {
    let (names, cells): (Vec<String>, Vec<String>) = labels.iter().cloned().unzip();
    let row = |Answer { params, .. }: &Answer| {
        let value = |name: &str| {
            params
                .get(name)
                .map(ToString::to_string)
                .unwrap_or_default()
        };
        let values = kernel
            .parameter_names()
            .map(value)
            .chain(["suggested", ""].map(str::to_owned));
        cells.iter().cloned().chain(values).collect()
    };
    let lines = [[names, kernel.trial_columns()].concat()]
        .into_iter()
        .chain(answers.iter().map(row));
    lines.map(|cells| csv_line(&cells) + "\n").collect()
}
