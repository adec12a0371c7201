//! What became of a row: its time, or that it failed or was never timed.

use super::cells::{self, Status};
use super::names::Hint;
use super::survey::{Field, Survey};
use super::table::{Column, Table};
use crate::error::{Error, Result};
use crate::import::rows;
use crate::model::{Outcome, Role, Unit};

/// The columns that say whether rows failed. Each of their values is read once.
#[derive(Default)]
pub struct Verdicts<'a> {
    words: Vec<(&'a Column, Vec<Status>)>,
    /// The size of each error, and the tolerance.
    errors: Vec<(&'a Column, Vec<f64>, f64)>,
    tolerances: Option<&'a Column>,
}

impl<'a> Verdicts<'a> {
    pub fn of(
        table: &Table,
        columns: &[(&'a Column, &Field<'_>)],
        survey: &Survey<'_>,
    ) -> Result<Self> {
        let mut verdicts = Self::default();
        let failed_if = |holds| {
            if holds {
                Status::Failed
            } else {
                Status::Unstated
            }
        };
        for &(column, field) in columns {
            let name = field.name;
            // A kernel that has `correct` as a parameter keeps it, and a wrong result still must not win.
            let is_verdict = column.hint == Hint::Correct
                && survey.declares(name)
                && survey
                    .kernel
                    .is_some_and(|own| !own.columns.contains_key(name))
                && column
                    .preset
                    .as_ref()
                    .or(survey.options.role(name))
                    .is_none()
                && column.texts().skip(1).all(cells::is_truth);
            let read: &dyn Fn(&str) -> Status = match field.role() {
                role if is_verdict || *role == Role::Correct => {
                    let is_unclear = |cell| !cells::is_truth(cell) && !cells::is_status(cell);
                    if let Some(at) = column.texts().position(is_unclear) {
                        let error = Error::new(format!("`{name}` is `{}`", column.values[at]));
                        let error = error.with_remedy("write `true` or `false`");
                        return Err(table.locate(error, column, at));
                    }
                    &|cell| failed_if(cells::truth(cell) == Some(false))
                }
                // Only the user can make a status of unknown words, and then no such row may win.
                Role::Status => &|cell| cells::status(cell).unwrap_or(Status::Failed),
                Role::Note => &|cell| failed_if(cells::is_failure(cell)),
                Role::Error(tolerance) => {
                    // Among reports in words, `NaN` is how pandas writes that there is none.
                    let is_numeric = column.texts().any(cells::is_number);
                    let size = |cell: &str| match is_numeric && cell.eq_ignore_ascii_case("nan") {
                        true => f64::INFINITY,
                        false => cells::error_size(cell),
                    };
                    let sizes = column.texts().map(size).collect();
                    verdicts.errors.push((column, sizes, *tolerance));
                    continue;
                }
                Role::Tolerance => {
                    verdicts.tolerances.get_or_insert(column);
                    continue;
                }
                _ => continue,
            };
            let words = column.texts().map(read).collect();
            verdicts.words.push((column, words));
        }
        Ok(verdicts)
    }

    pub fn status(&self, row: usize) -> Status {
        let own = self.tolerances.and_then(|own| cells::number(own.cell(row)));
        let is_over = |(column, sizes, tolerance): &(&Column, Vec<f64>, f64)| {
            sizes[column.index(row)] > own.unwrap_or(0.0).max(*tolerance)
        };
        let failure = self.errors.iter().any(is_over).then_some(Status::Failed);
        let words = self.words.iter().map(|own| own.1[own.0.index(row)]);
        words.chain(failure).fold(Status::Unstated, Status::max)
    }
}

/// Whether the decimal mark of a table is a comma, as its times or its delimiter show.
pub fn has_decimal_commas<'a>(
    table: &Table,
    times: impl Iterator<Item = &'a Column>,
) -> Result<bool> {
    let Some(delimiter) = table.delimiter else {
        return Ok(false);
    };
    let (mut first, mut is_certain, mut has_whole_numbers) = (None, false, false);
    for (column, row) in times.flat_map(|column| table.rows().map(move |row| (column, row))) {
        let (time, line) = (cells::split_unit(column.cell(row)).0, table.lines[row]);
        let Some(mark) = cells::decimal_mark(time) else {
            has_whole_numbers |= time.parse::<u64>().is_ok_and(|time| time > 0);
            continue;
        };
        let (other, other_mark, _) = *first.get_or_insert((time, mark, line));
        if other_mark != mark {
            let cause = format!("the times `{other}` and `{time}` mix a point and a comma");
            let remedy = "save them with one kind of decimal mark, and no thousands separators";
            return Err(Error::new(cause).with_remedy(remedy).at_line(line));
        }
        is_certain = is_certain || !cells::could_be_thousands(time);
    }
    // Semicolons come with decimal commas, but `950` beside `1,234` reads well both ways.
    match (first, delimiter == b';') {
        (None, has_semicolons) => Ok(has_semicolons),
        (Some((_, mark, _)), _) if is_certain => Ok(mark == ','),
        (Some((_, ',', _)), true) if !has_whole_numbers => Ok(true),
        (Some((_, '.', _)), false) => Ok(false),
        (Some((time, _, line)), _) => Err(cells::ambiguous(time).at_line(line)),
    }
}

/// None for a row that was skipped, or that nobody timed. `unit` is the cell of the row's column of units.
pub fn outcome(
    status: Status,
    role: &Role,
    cell: &str,
    unit: &str,
    decimal_comma: bool,
) -> Result<Option<Outcome>> {
    let (text, suffix) = cells::split_unit(cell);
    // With both marks, as in `1,126.00`, nothing is in doubt.
    let is_grouped = text.split_once('.').is_some_and(|(whole, _)| {
        whole.contains(',') && whole.split(',').skip(1).all(|group| group.len() == 3)
    });
    let number = match (is_grouped, decimal_comma) {
        (true, _) => text.replace(',', "").parse().ok(),
        (_, true) => text.replace(',', ".").parse().ok(),
        _ => text.parse().ok(),
    };
    let number = match (status, number) {
        (Status::Skipped, _) => return Ok(None),
        (Status::Failed, _) => return Ok(Some(Outcome::Failed)),
        (Status::Winner, _) if !number.is_some_and(f64::is_finite) => {
            return Ok(Some(Outcome::Winner));
        }
        (_, Some(number)) => number,
        (_, None) => return untimed(status, role, cell),
    };
    // People mark the best row with a star.
    let (suffix, _) = suffix.split_once('±').unwrap_or((suffix, ""));
    let suffix = suffix.trim_end_matches(|c: char| !c.is_alphanumeric());
    let unit = if suffix.is_empty() { unit } else { suffix };
    Ok(Some(match role {
        Role::Time(own) | Role::Variant(Some(own), _) => match unit {
            "" => Outcome::timed(number, *own),
            _ => Outcome::timed(number, rows::known_unit(unit.trim_end_matches("/op"))?),
        },
        Role::Cost => Outcome::timed(number, Unit::Milliseconds),
        _ => rows::rated(number * scale(unit).ok_or_else(|| not_a_number(cell))?),
    }))
}

/// For a cell of a measure that is no number.
fn untimed(status: Status, role: &Role, cell: &str) -> Result<Option<Outcome>> {
    let may_be_empty = status == Status::Suggested || matches!(role, Role::Variant(..));
    let first = cell.chars().find(|c| c.is_alphanumeric());
    match cells::status(cell) {
        _ if rows::unit(cell.trim_matches(['(', ')', '[', ']'])).is_some() => {
            let remedy = "remove it, and put the unit in the header, as in `time_ms`";
            Err(Error::new("this is a row of units").with_remedy(remedy))
        }
        // `~1.5` is a time that we would lose.
        _ if first.is_some_and(char::is_numeric) => Err(not_a_number(cell)),
        Some(Status::Skipped) if status != Status::Ok => Ok(None),
        Some(Status::Unstated) if may_be_empty => Ok(None),
        _ if status != Status::Ok => Ok(Some(Outcome::Failed)),
        _ if cell.is_empty() => Err(Error::new("the row succeeded, and has no time")
            .with_remedy("fill it in, or set the row's status to `skipped`")),
        _ => Err(not_a_number(cell)),
    }
}

fn not_a_number(cell: &str) -> Error {
    Error::new(format!("`{cell}` is not a number"))
        .with_remedy("write it with no thousands separators, or set the row's status to `failed`")
}

/// What the unit of a rate, such as `GB/s` or `TFLOPS`, multiplies it by. Rates are kept in the usual thousand millions.
fn scale(unit: &str) -> Option<f64> {
    let power = match unit.as_bytes() {
        [] | [b'x'] => return Some(1.0),
        [b'k' | b'K', _, ..] => -2,
        [b'M', _, ..] => -1,
        [b'G', _, ..] => 0,
        [b'T', _, ..] => 1,
        [b'P', _, ..] => 2,
        [first, ..] if first.is_ascii_alphabetic() => -3,
        _ => return None,
    };
    Some(1000f64.powi(power))
}
