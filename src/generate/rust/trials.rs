//! The variable `rust.trials`: what a kernel's module needs to time configurations.

use serde_json::{Value as Json, json};

use super::field::{Field, dispatched};
use super::names::Names;
use super::numbers::{Numbers, array};
use crate::error::Result;
use crate::escape::csv_line;
use crate::model::{MOST_COMBINATIONS, MOST_LISTED, Role, Value, precision};
use crate::select::{KernelTable, Sheet, Table};

/// None unless some are asked for, or a space is declared.
pub fn trials(
    table: &Table,
    names: &Names,
    KernelTable { kernel, sheets, .. }: &KernelTable,
    space: Option<&[Vec<Value>]>,
    numbers: &Numbers<'_>,
    fields: &[Field],
) -> Result<Option<Json>> {
    if table.trials == 0 && !kernel.declares_space() {
        return Ok(None);
    }
    let number = |config: &[Value]| numbers.configs.partition_point(|other| *other < config);
    let list = |space: &[Vec<Value>]| -> Result<Json> {
        let mut narrowed = Vec::new();
        let by_bytes = kernel.constraints.iter().any(|rule| rule.expr.uses_bytes());
        for name in table.precisions.iter().filter(|_| by_bytes) {
            let mut left = Vec::new();
            for config in space {
                if kernel.broken(config, name)?.is_none() {
                    left.push(number(config));
                }
            }
            if left.len() < space.len() {
                narrowed.push((names.precision(table, name), array(left)));
            }
        }
        Ok(json!({
            "count": space.len(),
            // Its configurations' numbers, and those that are left in each precision whose constraints leave fewer.
            "numbers": array(space.iter().map(|config| number(config))),
            "narrowed": narrowed,
            // What lookups can give, which may be far less to compile.
            "choice_count": numbers.choices.len(),
            "choices": array(numbers.choices.iter().map(|config| number(config))),
            "dispatched": dispatched(fields, &numbers.choices),
        }))
    };
    let shared = kernel.run_columns();
    let header = shared
        .iter()
        .flatten()
        .cloned()
        .chain(kernel.timing_columns());
    let is_any = |sheet: &Sheet| sheet.measured == precision::ANY && !sheet.is_untuned();
    Ok(Some(json!({
        // How many are stored for a device; 0 if there is only a declared space.
        "count": table.trials,
        "kernel": kernel.name,
        "revision": kernel.revision,
        "header": csv_line(&Vec::from_iter(header)),
        // Whether it has each of the labels.
        "labels": Vec::from_iter(shared[..Role::LABELS.len()].iter().map(Option::is_some)),
        // Whether runs that state no precision answer for all.
        "has_any": sheets.iter().any(is_any),
        "space": space.filter(|space| !space.is_empty()).map(list).transpose()?,
        // The limits, if the space is over them.
        "too_large": space.is_none().then_some([MOST_LISTED, MOST_COMBINATIONS]),
    })))
}
