//! The variable `rust.trials`: what a kernel's module needs to time configurations.

use serde::Serialize;

use super::field::{Field, dispatched};
use super::names::Names;
use super::numbers::{Numbers, array};
use crate::error::Result;
use crate::escape::csv_line;
use crate::model::{MOST_COMBINATIONS, MOST_LISTED, Role, Value, precision};
use crate::select::{KernelTable, Table};

#[derive(Serialize)]
pub struct Trials<'a> {
    /// How many are stored for a device; 0 if there is only a declared space.
    count: usize,
    kernel: &'a str,
    revision: &'a str,
    header: String,
    /// Whether it has each of the labels.
    labels: Vec<bool>,
    /// Whether runs that state no precision answer for all.
    has_any: bool,
    space: Option<Space<'a>>,
    /// The limits, if the space is over them.
    too_large: Option<[usize; 2]>,
}

#[derive(Serialize)]
struct Space<'a> {
    count: usize,
    /// Its configurations' numbers, and those that are left in each precision whose constraints leave fewer.
    numbers: String,
    narrowed: Vec<(&'a str, String)>,
    /// What lookups can give, which may be far less to compile.
    choice_count: usize,
    choices: String,
    dispatched: String,
}

impl<'a> Trials<'a> {
    /// None unless some are asked for, or a space is declared.
    pub fn new(
        table: &'a Table,
        names: &'a Names,
        source: &'a KernelTable,
        space: Option<&[Vec<Value>]>,
        Numbers {
            configs, choices, ..
        }: &Numbers<'_>,
        fields: &[Field],
    ) -> Result<Option<Self>> {
        let kernel = &source.kernel;
        if table.trials == 0 && !kernel.declares_space() {
            return Ok(None);
        }
        let number = |config: &[Value]| configs.partition_point(|other| *other < config);
        let list = |space: &[Vec<Value>]| -> Result<Space<'a>> {
            let mut narrowed = Vec::new();
            let by_bytes = kernel.constraints.iter().any(|rule| rule.expr.uses_bytes());
            for name in table.precisions.iter().filter(|_| by_bytes) {
                let mut left = Vec::new();
                for config in space {
                    left.extend(
                        kernel
                            .broken(config, name)?
                            .is_none()
                            .then(|| number(config)),
                    );
                }
                if left.len() < space.len() {
                    narrowed.push((names.precision(table, name), array(left)));
                }
            }
            Ok(Space {
                count: space.len(),
                numbers: array(space.iter().map(|config| number(config))),
                choice_count: choices.len(),
                choices: array(choices.iter().map(|config| number(config))),
                dispatched: dispatched(fields, choices),
                narrowed,
            })
        };
        let shared = kernel.run_columns();
        let mut sheets = source.sheets.iter();
        Ok(Some(Self {
            count: table.trials,
            kernel: &kernel.name,
            revision: &kernel.revision,
            labels: shared[..Role::LABELS.len()]
                .iter()
                .map(Option::is_some)
                .collect(),
            header: csv_line(&Vec::from_iter(
                shared.into_iter().flatten().chain(kernel.timing_columns()),
            )),
            has_any: sheets.any(|sheet| sheet.measured == precision::ANY && !sheet.is_untuned()),
            too_large: space.is_none().then_some([MOST_LISTED, MOST_COMBINATIONS]),
            space: space
                .filter(|space| !space.is_empty())
                .map(list)
                .transpose()?,
        }))
    }
}
