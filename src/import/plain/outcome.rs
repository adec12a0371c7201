//! What became of a row: its time, or that it failed or was never timed.

use super::cells::{self, Status};
use super::table::Column;
use crate::error::{Error, Result};
use crate::import::rows;
use crate::model::{Outcome, Role, Unit};

/// A column that says whether its rows failed. Each of its values is read once.
pub enum Verdicts {
    Words(Vec<Status>),
    /// The size of each error, and the tolerance.
    Errors(Vec<f64>, f64),
}

impl Verdicts {
    /// None for a column with another role. An error comes with the index of its value.
    pub fn of(column: &Column, role: &Role) -> Result<Option<Self>, (Error, usize)> {
        let values = || column.values.iter().map(|value| &**value);
        let words = |read: &dyn Fn(&str) -> Status| Self::Words(values().map(read).collect());
        Ok(Some(match role {
            // Only the user can make a status of unknown words, and then no such row may win.
            Role::Status => words(&|cell| cells::status(cell).unwrap_or(Status::Failed)),
            Role::Note => words(&|cell| {
                cells::status(cell)
                    .filter(|status| *status == Status::Failed)
                    .unwrap_or(Status::Unstated)
            }),
            Role::Correct => {
                let is_unclear =
                    |cell: &str| cells::truth(cell).is_none() && cells::status(cell).is_none();
                if let Some(at) = values().position(is_unclear) {
                    let error = Error::new(format!("`{}` is `{}`", column.name, column.values[at]));
                    return Err((error.with_remedy("write `true` or `false`"), at));
                }
                words(&|cell| {
                    if cells::truth(cell) == Some(false) {
                        Status::Failed
                    } else {
                        Status::Unstated
                    }
                })
            }
            Role::Error(tolerance) => {
                // Among reports in words, `NaN` is how pandas writes that there is none.
                let is_numeric = values().any(|cell| cells::number(cell).is_some());
                let size = |cell: &str| {
                    if is_numeric && cell.eq_ignore_ascii_case("nan") {
                        f64::INFINITY
                    } else {
                        cells::error_size(cell)
                    }
                };
                Self::Errors(values().map(size).collect(), *tolerance)
            }
            _ => return Ok(None),
        }))
    }

    /// `stated` is the row's own tolerance.
    pub fn status(&self, value: usize, stated: Option<f64>) -> Status {
        match self {
            Self::Words(words) => words[value],
            Self::Errors(sizes, tolerance)
                if sizes[value] > stated.unwrap_or(0.0).max(*tolerance) =>
            {
                Status::Failed
            }
            Self::Errors(..) => Status::Unstated,
        }
    }
}

/// None for a row that was skipped, or that nobody timed. `unit` is the cell of the row's column of units.
pub fn outcome(
    status: Status,
    (role, cell): (&Role, &str),
    unit: &str,
    decimal_comma: bool,
) -> Result<Option<Outcome>> {
    let (text, suffix) = cells::split_unit(cell);
    // With both marks, as in `1,126.00`, nothing is in doubt.
    let is_grouped = text.split_once('.').is_some_and(|(whole, _)| {
        whole.contains(',') && whole.split(',').skip(1).all(|group| group.len() == 3)
    });
    let number = if is_grouped {
        text.replace(',', "").parse()
    } else if decimal_comma {
        text.replace(',', ".").parse::<f64>()
    } else {
        text.parse()
    };
    let not_a_number = || {
        Error::new(format!("`{cell}` is not a number")).with_remedy(
            "write it with no thousands separators, or set the row's status to `failed`",
        )
    };
    let number = match (status, number) {
        (Status::Skipped, _) => return Ok(None),
        (Status::Failed, _) => return Ok(Some(Outcome::Failed)),
        (Status::Winner, number) if !number.as_ref().is_ok_and(|number| number.is_finite()) => {
            return Ok(Some(Outcome::Winner));
        }
        (_, Ok(number)) => number,
        _ if rows::unit(cell.trim_matches(['(', ')', '[', ']'])).is_some() => {
            return Err(Error::new("this is a row of units")
                .with_remedy("remove it, and put the unit in the header, as in `time_ms`"));
        }
        // `~1.5` is a time that we would lose.
        _ if cell
            .chars()
            .find(|c| c.is_alphanumeric())
            .is_some_and(char::is_numeric) =>
        {
            return Err(not_a_number());
        }
        _ => {
            return match cells::status(cell) {
                Some(Status::Skipped) if status != Status::Ok => Ok(None),
                Some(Status::Unstated)
                    if status == Status::Suggested || matches!(role, Role::Variant(..)) =>
                {
                    Ok(None)
                }
                _ if status == Status::Ok && cell.is_empty() => {
                    Err(Error::new("the row succeeded, and has no time")
                        .with_remedy("fill it in, or set the row's status to `skipped`"))
                }
                _ if status == Status::Ok => Err(not_a_number()),
                _ => Ok(Some(Outcome::Failed)),
            };
        }
    };
    // People mark the best row with a star.
    let suffix = suffix
        .split('±')
        .next()
        .unwrap_or_default()
        .trim_end_matches(|c: char| !c.is_alphanumeric());
    Ok(Some(match role {
        Role::Time(own) | Role::Variant(Some(own), _) => {
            let stated = [suffix, unit].into_iter().find(|unit| !unit.is_empty());
            let unit = stated.map(|unit| rows::known_unit(unit.trim_end_matches("/op")));
            Outcome::timed(number, unit.transpose()?.unwrap_or(*own))
        }
        Role::Cost => Outcome::timed(number, Unit::Milliseconds),
        _ => rows::rated(
            number
                * scale(if suffix.is_empty() { unit } else { suffix }).ok_or_else(not_a_number)?,
        ),
    }))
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
