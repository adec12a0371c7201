//! The plain input as JSON Lines: one object a measurement.

use super::columns;
use super::runs::{Cell, Runs};
use crate::error::Result;
use crate::import::json::{self, Fields, Scalar};
use crate::import::{Draft, Format, Input, json_text, limits};

pub const FORMAT: Format = Format {
    name: "jsonl",
    detect,
    read,
};

/// The first lines may be failures, which need no time.
const LINES_TRIED: usize = 100;

fn detect(input: &Input<'_>) -> bool {
    json_text::records(input.text)
        .map(|(line, _)| line.trim())
        .take_while(|line| line.starts_with('{'))
        .take(LINES_TRIED)
        .any(|line| {
            let names: Vec<&str> = json_text::keys(line).take(limits::NAMES + 1).collect();
            columns::are_results(&names, input.options)
        })
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    limits::check_lines(input.text)?;
    let mut runs = Runs::new(input.options, false);
    let mut checked = Vec::new();
    for (line, number) in json_text::records(input.text) {
        let line = json_text::quote_non_finite(line);
        let Fields::<Scalar>(fields) = json::parse_line(&line, number)?;
        let mut add = || {
            let columns = fields.iter().map(|(name, _)| runs.column(name.as_ref()));
            let columns = columns.collect::<Result<Vec<_>>>()?;
            if columns != checked {
                runs.check_columns(&columns)?;
                checked = columns;
            }
            let cells = fields.iter().map(|(_, value)| Cell::Json(value));
            runs.add_row(checked.iter().copied().zip(cells))
        };
        add().map_err(|error| error.at_line(number))?;
    }
    runs.require_time().map_err(|error| error.at_line(1))?;
    Ok(runs.finish())
}
