//! The rows that go into files: the table's own, or the answers for one device.

use std::collections::BTreeSet;

use crate::answer::{Params, Request, RowRef, Search};
use crate::devices::Level;
use crate::error::{ErrorKind, Result};
use crate::model::{Keys, precision};
use crate::parallel;
use crate::select::{KernelTable, Table};

/// A row in a file. For a device that was asked for, the problem may be another than the row was tuned for.
#[derive(Clone)]
pub struct Entry<'a> {
    pub row: RowRef<'a>,
    pub precision: String,
    pub keys: Vec<String>,
    pub size: Vec<u64>,
    pub params: Params,
    /// What a lookup says of it, for a device that was asked for.
    pub notes: Vec<String>,
}

impl<'a> From<RowRef<'a>> for Entry<'a> {
    fn from(row: RowRef<'a>) -> Self {
        Self {
            row,
            precision: row.sheet.precision.clone(),
            keys: row.sheet.keys.clone(),
            size: row.location().size.iter().map(|size| size.1).collect(),
            params: row.params(),
            notes: Vec::new(),
        }
    }
}

/// What a lookup gives the asked device at each problem that its vendor's devices were tuned for, or else any device.
///
/// The sizes, keys and precision that the request states replace those of the problems. A file is taken on trust, and
/// a configuration for other keys or another precision may compute wrong numbers. So such a problem gets no entry.
pub fn answers<'t>(
    table: &'t Table,
    source: &'t KernelTable,
    asked: &Request,
) -> Result<Vec<Entry<'t>>> {
    let (kernel, directory) = (&source.kernel, &table.directory);
    let mut scope = asked.scope.clone();
    kernel.respell(&mut scope.sizes, &mut scope.keys);
    if kernel
        .check_problem(&scope.sizes, &scope.keys, false)
        .is_err()
    {
        return Ok(Vec::new());
    }
    let device = directory.identify(&scope.device.query());
    let is_kin = |row: &RowRef<'_>| {
        let mut groups = device.steps().filter(|step| step.level <= Level::Vendor);
        groups.any(|step| directory.holds(step.first, row.row.place))
    };
    let tuned = table.rows_of(source).filter(|row| table.is_tuned(row.row));
    let (kin, others): (Vec<_>, Vec<_>) = tuned.partition(is_kin);
    let problem = |row: RowRef<'_>| {
        let Entry {
            precision,
            keys,
            size,
            ..
        } = row.into();
        let mut keys = Keys::from_iter(kernel.keys.keys().cloned().zip(keys));
        keys.extend(scope.keys.clone());
        let size = kernel
            .axes
            .iter()
            .zip(size)
            .map(|(axis, size)| scope.sizes.get(axis).copied().unwrap_or(size));
        let precision = if scope.precision.is_empty() {
            precision
        } else {
            precision::canonical(&scope.precision)
        };
        (precision, keys, Vec::from_iter(size))
    };
    let problems = BTreeSet::from_iter(
        if kin.is_empty() { others } else { kin }
            .into_iter()
            .map(problem),
    );
    let found = parallel::try_map(&Vec::from_iter(problems), |(precision, keys, size)| {
        let mut request = asked.clone();
        request.kernel.clone_from(&kernel.name);
        request.scope.precision.clone_from(precision);
        request.scope.keys.clone_from(keys);
        request.scope.sizes = kernel
            .axes
            .iter()
            .cloned()
            .zip(size.iter().copied())
            .collect();
        // A kernel without a formula cannot be held to a limit.
        request
            .max_local_memory
            .take_if(|_| kernel.local_memory.is_none());
        request
            .max_work_group
            .take_if(|_| kernel.work_group_size.is_none());
        let answer = match table.lookup(&request) {
            Err(error) if error.kind() == ErrorKind::NothingFits => return Ok(None),
            answer => answer?,
        };
        let row = Search::up_to(1, table, &request)?.first();
        let has_data =
            answer.keys_match && [precision, precision::ANY].contains(&&*answer.measured_precision);
        let has_features = asked.features.is_some()
            || answer.features.is_empty()
            || answer.level() == Level::Device;
        Ok((has_data && has_features).then(|| Entry {
            row,
            precision: precision.clone(),
            keys: kernel.key_values(keys),
            size: size.clone(),
            params: answer.params.clone(),
            notes: answer
                .notes
                .iter()
                .map(|note| format!("{}: {note}", kernel.name))
                .collect(),
        }))
    })?;
    Ok(found.into_iter().flatten().collect())
}
