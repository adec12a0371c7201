//! Reads single cells, as people and their programs spell them.

use super::decimals;
use super::names::{lists, mentions, words};
use crate::error::{Error, Result};
use crate::import::rows;
use crate::model::{Unit, Value};

/// What R, pandas, databases and spreadsheets write for an empty cell.
const MISSING: [&str; 8] = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"];

pub fn is_missing(cell: &str) -> bool {
    MISSING.contains(&cell)
}

fn is_one_of(cell: &str, words: &str) -> bool {
    words.split(' ').any(|word| cell.eq_ignore_ascii_case(word))
}

/// With either decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    let parsed = cell.parse().or_else(|_| cell.replace(',', ".").parse());
    parsed.ok().filter(|number: &f64| number.is_finite())
}

pub fn truth(cell: &str) -> Option<bool> {
    match status(cell) {
        _ if is_one_of(cell, "true t 1 1.0 yes y") => Some(true),
        _ if is_one_of(cell, "false f 0 0.0 no n") => Some(false),
        Some(Status::Ok) => Some(true),
        Some(Status::Failed) => Some(false),
        _ => None,
    }
}

/// How large an error the cell reports. A report in words, and a number that is not finite, are infinite.
pub fn error_size(cell: &str) -> f64 {
    let is_none = is_missing(cell)
        || is_one_of(cell, "false no none null -")
        || status(cell) == Some(Status::Ok);
    match cell.strip_suffix('%') {
        _ if is_none => 0.0,
        Some(percent) => {
            number(percent.trim()).map_or(f64::INFINITY, |percent| percent.abs() / 100.0)
        }
        None => number(cell).map_or(f64::INFINITY, f64::abs),
    }
}

/// Of two in one row, the later counts.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Status {
    /// The time tells.
    Unstated,
    /// `tunedb suggest` listed it. Without a time, nobody tried it.
    Suggested,
    Ok,
    Winner,
    Failed,
    Skipped,
}

/// None for words that say nothing of how a run went.
pub fn status(cell: &str) -> Option<Status> {
    if number(cell).is_some() {
        return None;
    }
    let good = "ok okay success successful succeeded passed pass complete completed done finished correct valid \
        verified match matched";
    let bad = "failed fail fails failure error err exception timeout timed invalid crash crashed oom wrong \
        incorrect mismatch mismatched exceeded killed aborted segfault";
    let untried = "skipped skip pruned running waiting pending";
    let first = || words(cell).into_iter().next().unwrap_or_default();
    if is_missing(cell) || cell == "-" {
        Some(Status::Unstated)
    } else if is_one_of(cell, "suggested") {
        Some(Status::Suggested)
    } else if is_one_of(cell, "winner") {
        Some(Status::Winner)
    } else if first() == "not" && mentions(cell, "verified checked run") {
        Some(Status::Unstated)
    } else if lists("no 0 without", &first()) {
        mentions(cell, "error errors mismatch mismatches").then_some(Status::Ok)
    } else if mentions(cell, bad)
        || cell.starts_with(['✗', '✘', '❌'])
        || first() == "not" && mentions(cell, good)
    {
        Some(Status::Failed)
    } else if lists(untried, &first()) {
        Some(Status::Skipped)
    } else {
        (is_one_of(cell, good) || cell.starts_with(['✓', '✔', '✅'])).then_some(Status::Ok)
    }
}

/// `1.5 ms` as its number and what follows.
pub fn split_unit(cell: &str) -> (&str, &str) {
    let end = cell
        .bytes()
        .position(|byte| !matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b',' | b'e' | b'E'));
    match end {
        Some(end @ 1..) if cell[..end].ends_with(|c: char| c.is_ascii_digit()) => {
            (&cell[..end], cell[end..].trim_start())
        }
        _ => (cell, ""),
    }
}

/// The unit of a time such as `1.5 ms`, or `1.5 ms ± 0.1`.
pub fn unit_of(cell: &str) -> Option<Unit> {
    rows::unit(split_unit(cell).1.split('±').next()?)
}

/// `about 0.4` or `ca. 12 ms`, but not a report such as `CUDA error 700`.
pub fn is_number_in_words(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic)
        && cell.contains(char::is_numeric)
        && status(cell).is_none()
}

/// `float`, `torch.bfloat16`, `I32`, `uint8_t`, `fp8_e4m3`.
pub fn is_element_type(cell: &str) -> bool {
    let lower = cell.to_lowercase();
    let name = lower
        .rsplit(['.', ':'])
        .next()
        .unwrap_or_default()
        .trim_start_matches('_');
    let (letters, rest) = name.split_at(
        name.find(|c: char| c.is_ascii_digit())
            .unwrap_or(name.len()),
    );
    let bits = rest
        .split(|c: char| !c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    match bits {
        _ if name.contains(' ') => false,
        "" => lists(
            "float double half single int long short char unsigned",
            name,
        ),
        _ if letters.len() == 1 => lists("f i u c", letters) && lists("8 16 32 64 128", rest),
        _ => {
            lists(
                "fp bf tf float bfloat nv_bfloat int uint complex mxfp nvfp",
                letters,
            ) && lists("4 6 8 16 32 64 128", bits)
        }
    }
}

/// The numbers of `512x512`, `(8, 64)` or `512`.
pub fn shape(cell: &str) -> Option<Vec<u64>> {
    let list = cell
        .strip_prefix(['(', '['])
        .and_then(|rest| rest.strip_suffix([')', ']']));
    let marks: &[char] = if list.is_some() {
        &[',', 'x']
    } else {
        &['x', 'X', '×', '*']
    };
    let numbers = list.unwrap_or(cell).trim_end_matches(',').split(marks);
    numbers
        .map(|number| rows::size(&Value::from_loose_text(number)))
        .collect()
}

/// A date, a time of day, or the seconds since 1970 or their thousandths. A large parameter would be round.
pub fn is_moment(cell: &str) -> bool {
    let shape: String = cell
        .chars()
        .take(24)
        .map(|c| if c.is_ascii_digit() { '0' } else { c })
        .collect();
    let whole = cell.split('.').next().unwrap_or_default();
    let is_unix = [10, 13, 16, 19].contains(&whole.len())
        && whole
            .parse::<u64>()
            .is_ok_and(|number| number % 1024 != 0 && number % 1_000_000 != 0)
        && ("15".."20").contains(&&whole[..2]);
    is_unix
        || ["0000-00-00", "0000/00/00", "00:00:00"]
            .iter()
            .any(|start| shape.starts_with(start))
}

/// `128.0` is 128, and `TRUE` is true.
pub fn value(cell: &str, decimal_comma: bool) -> Result<Value> {
    if let Ok(int) = cell.parse() {
        return Ok(Value::Int(int));
    }
    if is_missing(cell) {
        return Ok(Value::Absent);
    }
    if cell.starts_with('#') && cell.ends_with(['!', '?']) {
        return Err(Error::new(format!("`{cell}` is a spreadsheet's error"))
            .with_remedy("correct the cell"));
    }
    match decimal_comma.then(|| decimals::mark(cell)).flatten() {
        Some(',') => Ok(Value::from_loose_text(&cell.replace(',', "."))),
        Some(_) if decimals::could_be_thousands(cell) => Err(decimals::ambiguous(cell)),
        _ => Ok(Value::from_loose_text(cell)),
    }
}

pub fn size(column: &str, cell: &str, decimal_comma: bool) -> Result<Option<u64>> {
    match rows::size(&value(cell, decimal_comma)?) {
        None if !cell.is_empty() => Err(Error::new(format!(
            "`{column}` is `{cell}`, and a size is a whole number from 0 up"
        ))
        .with_remedy(format!(
            "correct it, or match the column exactly with {}",
            flag(column, "key")
        ))),
        size => Ok(size),
    }
}

/// The flag that gives `column` a role, ready to paste into a shell.
pub fn flag(column: &str, role: &str) -> String {
    format!(
        "--column {}",
        crate::import::question::quoted(&format!("{column}={role}"))
    )
}

/// Whether a parameter's values are text: among words, `1.10` is not 1.1. An error comes with its value's index.
///
/// `is_number` is the user's or the kernel's word that cells which look like numbers are.
pub fn are_text<'a>(
    values: impl Iterator<Item = &'a str>,
    is_number: bool,
    decimal_comma: bool,
) -> Result<bool, (Error, usize)> {
    let (mut has_words, mut has_numbers, mut thousands) = (false, false, None);
    for (at, cell) in values.enumerate() {
        match value(cell, decimal_comma).map_err(|error| (error, at))? {
            Value::Text(_) if decimals::could_be_thousands(cell) => thousands = Some(cell),
            Value::Text(_) => has_words = true,
            Value::Int(_) | Value::Float(_) => {
                has_numbers = true;
                has_words |= !is_number && matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
            }
            _ => {}
        }
        if let Some(cell) = thousands.filter(|_| has_numbers) {
            return Err((decimals::ambiguous(cell), at));
        }
    }
    Ok(has_words)
}

/// `0.50` beside `0.25` was printed with two decimals. `1.10` is as likely a version, and so is `1.50` beside `1.9`.
pub fn may_be_versions(values: &[&str]) -> bool {
    let fraction = |cell: &&str| number(cell).is_some_and(|number| number.fract() != 0.0);
    let split = values
        .iter()
        .copied()
        .filter(fraction)
        .filter_map(|cell| cell.split_once(['.', ',']));
    let split = Vec::from_iter(
        split.filter(|(_, decimals)| decimals.bytes().all(|byte| byte.is_ascii_digit())),
    );
    let is_uneven = split
        .windows(2)
        .any(|pair| pair[0].1.len() != pair[1].1.len());
    let is_version = |(whole, decimals): &(&str, &str)| {
        is_uneven && decimals.ends_with('0')
            || matches!(decimals.as_bytes(), [b'1'..=b'4' | b'6'..=b'9', b'0'])
                && !whole.starts_with(['0', '-'])
    };
    split.iter().any(is_version) && values.iter().all(|cell| number(cell).is_some())
}
