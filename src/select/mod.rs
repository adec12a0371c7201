//! Runs to table. Pure: no files, no clock, and no dependence on threads. `docs/selection.md` has the rules.

mod chooser;
mod clblast;
mod context;
mod curation;
mod election;
mod evidence;
mod identity;
mod join;
mod kernel_table;
mod places;
mod profile;
mod rank;
mod sheet;
mod shortlist;
mod space;

use std::collections::BTreeSet;

pub use chooser::Chooser;
pub use context::Context;
pub use election::{Election, voters_at};
pub use evidence::{Evidence, PartEvidence, RunRef};
pub use identity::Census;
pub use profile::{Profile, Reading};

use crate::error::{Error, Result};
use crate::model::{Database, Kernel, Policy, precision};
use crate::parallel;
use crate::table::Table;

/// A table, with what it was made from.
pub struct Selection {
    pub table: Table,
    pub census: Census,
    /// For each of the table's kernels.
    pub evidence: Vec<Vec<Evidence>>,
}

/// Selects the rows of `kernels`, whose measurements must be loaded.
pub fn select(database: &Database, kernels: &[&Kernel]) -> Result<Selection> {
    let (selection, errors) = select_leniently(database, kernels)?;
    Error::check_all(errors).map(|()| selection)
}

/// Leaves out each kernel whose selection fails, and says why it did.
pub fn select_leniently(
    database: &Database,
    kernels: &[&Kernel],
) -> Result<(Selection, Vec<Error>)> {
    let policy = database.settings.policy;
    let census = Census::take(database, policy)?;
    let overrides = &database.overrides;
    let scopes = overrides
        .bans
        .iter()
        .map(|ban| &ban.scope)
        .chain(overrides.pins.iter().map(|pin| &pin.scope));
    let measured = database.precisions();
    let mut precisions: BTreeSet<&str> = measured.clone();
    precisions.extend(
        scopes
            .map(|scope| scope.precision.as_str())
            .filter(|name| !name.is_empty()),
    );
    precisions.extend(
        precision::STANDARD
            .map(|standard| standard.0)
            .into_iter()
            .chain([precision::ANY]),
    );
    let mut precisions: Vec<String> = precisions.into_iter().map(str::to_owned).collect();
    precisions.sort_by(|a, b| precision::order(a).cmp(&precision::order(b)));

    let results = parallel::map(kernels, |kernel| {
        let context = Context::new(database, &census, kernel, policy);
        let evidence = Evidence::gather(&context, policy == Policy::Clblast);
        kernel_table::build(&context, &evidence, &precisions, &measured)
            .map(|table| (table, evidence))
    });
    let settings = database.settings.clone();
    let mut table = Table {
        settings,
        directory: census.directory.clone(),
        precisions,
        kernels: Vec::new(),
    };
    let (mut evidence, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok((kernel, found)) => {
                table.kernels.push(kernel);
                evidence.push(found);
            }
            Err(error) => errors.push(error),
        }
    }
    Ok((
        Selection {
            table,
            census,
            evidence,
        },
        errors,
    ))
}

impl Selection {
    pub fn evidence_for(
        &self,
        kernel: &str,
        precision: &str,
        keys: &[String],
    ) -> Option<&Evidence> {
        let index = self
            .table
            .kernels
            .iter()
            .position(|table| table.kernel.name == kernel)?;
        self.evidence[index]
            .iter()
            .find(|evidence| evidence.precision == precision && evidence.keys == keys)
    }
}
