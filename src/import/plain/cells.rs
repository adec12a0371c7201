//! Reads single cells, as people and their programs spell them.

use super::names::{lists, mentions, words};
use crate::error::{Error, Result};
use crate::import::{private, question, rows};
use crate::model::Value;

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

pub fn is_number(cell: &str) -> bool {
    number(cell).is_some()
}

/// The same, with any unit after it.
pub fn quantity(cell: &str) -> Option<f64> {
    number(split_unit(cell).0)
}

/// Whether it has more digits than anyone would choose for a setting.
pub fn is_odd(cell: &str) -> bool {
    let digits = split_unit(cell).0.trim_matches(['0', '.', ',']).bytes();
    quantity(cell).is_some_and(|number| (number * 1024.0).fract() != 0.0)
        && digits.filter(u8::is_ascii_digit).count() > 2
}

/// The mark in a number such as `1.5` or `-1,5e-3`.
pub fn decimal_mark(cell: &str) -> Option<char> {
    let mark = cell.chars().find(|c| ['.', ','].contains(c));
    mark.filter(|_| is_number(cell))
}

/// Whether the mark could separate thousands, as in `1,234` and `12.345`.
pub fn could_be_thousands(cell: &str) -> bool {
    let (high, low) = cell.split_once(['.', ',']).unwrap_or_default();
    let mut digits = high.bytes().chain(low.bytes());
    let has_shape = (1..=3).contains(&high.len()) && low.len() == 3 && !high.starts_with('0');
    has_shape && digits.all(|byte| byte.is_ascii_digit())
}

pub fn ambiguous(cell: &str) -> Error {
    let cause =
        format!("`{cell}` is ambiguous: the mark may start the decimals or separate thousands");
    Error::new(cause).with_remedy(format!(
        "save numbers without thousands separators and with one kind of decimal mark; \
         if these are decimals, write `{cell}0`"
    ))
}

pub fn is_truth(cell: &str) -> bool {
    truth(cell).is_some()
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
    match cell.strip_suffix('%') {
        _ if is_missing(cell) || is_one_of(cell, "false no none null -") => 0.0,
        _ if status(cell) == Some(Status::Ok) => 0.0,
        Some(percent) => number(percent.trim()).map_or(f64::INFINITY, f64::abs) / 100.0,
        None => number(cell).map_or(f64::INFINITY, f64::abs),
    }
}

/// Of two in one row, the later counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    let good = "ok okay success successful succeeded passed pass complete completed done finished correct valid \
        verified match matched";
    let bad = "failed fail fails failure error err exception timeout timed invalid crash crashed oom wrong \
        incorrect mismatch mismatched exceeded killed aborted segfault";
    let untried = "skipped skip pruned running waiting pending";
    let starts = |list| words(cell).first().is_some_and(|first| lists(list, first));
    Some(match cell {
        _ if is_number(cell) => return None,
        _ if is_missing(cell) || cell == "-" => Status::Unstated,
        _ if is_one_of(cell, "suggested") => Status::Suggested,
        _ if is_one_of(cell, "winner") => Status::Winner,
        _ if starts("not") && mentions(cell, "verified checked run") => Status::Unstated,
        _ if starts("no 0 without") => {
            return mentions(cell, "error errors mismatch mismatches").then_some(Status::Ok);
        }
        _ if mentions(cell, bad) || cell.starts_with(['✗', '✘', '❌']) => Status::Failed,
        _ if starts("not") && mentions(cell, good) => Status::Failed,
        _ if starts(untried) => Status::Skipped,
        _ if is_one_of(cell, good) || cell.starts_with(['✓', '✔', '✅']) => Status::Ok,
        _ => return None,
    })
}

pub fn is_status(cell: &str) -> bool {
    status(cell).is_some()
}

pub fn is_failure(cell: &str) -> bool {
    status(cell) == Some(Status::Failed)
}

/// `1.5 ms` as its number and what follows.
pub fn split_unit(cell: &str) -> (&str, &str) {
    let is_part = |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b',' | b'e' | b'E');
    match cell.bytes().position(|byte| !is_part(byte)) {
        Some(end @ 1..) if cell[..end].ends_with(|c: char| c.is_ascii_digit()) => {
            (&cell[..end], cell[end..].trim_start())
        }
        _ => (cell, ""),
    }
}

/// Whether it is a time such as `1.5 ms`, or `1.5 ms ± 0.1`.
pub fn has_unit(cell: &str) -> bool {
    let unit = split_unit(cell).1.split('±').next();
    unit.is_some_and(|unit| !unit.is_empty() && rows::unit(unit).is_some())
}

/// `about 0.4` or `ca. 12 ms`, but not a report such as `CUDA error 700`.
pub fn is_number_in_words(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && cell.contains(char::is_numeric) && !is_status(cell)
}

/// `float`, `torch.bfloat16`, `I32`, `uint8_t`, `fp8_e4m3`.
pub fn is_element_type(cell: &str) -> bool {
    let lower = cell.to_lowercase();
    let name = lower.rsplit(['.', ':']).next().unwrap_or_default();
    let name = name.trim_start_matches('_');
    let rest = name.trim_start_matches(|c: char| !c.is_ascii_digit());
    let letters = &name[..name.len() - rest.len()];
    let families = "fp bf tf float bfloat nv_bfloat int uint complex mxfp nvfp";
    match rest.split(|c: char| !c.is_ascii_digit()).next() {
        _ if name.contains(' ') => false,
        None | Some("") => lists(
            "float double half single int long short char unsigned",
            name,
        ),
        _ if letters.len() == 1 => lists("f i u c", letters) && lists("8 16 32 64 128", rest),
        Some(bits) => lists(families, letters) && lists("4 6 8 16 32 64 128", bits),
    }
}

/// `large`, `backward` or `web.mtx`.
pub fn is_input(cell: &str) -> bool {
    let words =
        "tiny small medium large huge random sorted fwd bwd forward backward encode decode prefill";
    let (_, ending) = cell.rsplit_once('.').unwrap_or_default();
    let is_file = ending.len() == 3 && ending.chars().all(char::is_lowercase);
    is_file || private::is_private(cell) || mentions(cell, words)
}

/// A device's number: `0` or `cuda:1`, and not `4090`.
pub fn is_index(cell: &str) -> bool {
    cell == "cuda" || matches!(cell.trim_start_matches("cuda:").parse(), Ok(0u8..64))
}

/// The numbers of `512x512`, `(8, 64)` or `512`.
pub fn shape(cell: &str) -> Option<Vec<u64>> {
    let list = cell.strip_prefix(['(', '[']);
    let (numbers, marks) = match list.and_then(|rest| rest.strip_suffix([')', ']'])) {
        Some(inside) => (inside, ",x"),
        None => (cell, "xX×*"),
    };
    let numbers = numbers.trim_end_matches(',').split(|c| marks.contains(c));
    let size = |number| rows::size(&Value::from_loose_text(number));
    numbers.map(size).collect()
}

/// A date, a time of day, or the seconds since 1970 or their thousandths. A large parameter would be round.
pub fn is_moment(cell: &str) -> bool {
    let shape = cell.replace(|c: char| c.is_ascii_digit(), "0");
    let forms = ["0000-00-00", "0000/00/00", "00:00:00"];
    let whole = cell.split('.').next().unwrap_or_default();
    let is_uneven = |number: u64| !number.is_multiple_of(1024) && !number.is_multiple_of(1_000_000);
    let is_unix = [10, 13, 16, 19].contains(&whole.len())
        && whole.parse().is_ok_and(is_uneven)
        && ("15".."20").contains(&&whole[..2]);
    is_unix || forms.iter().any(|form| shape.starts_with(form))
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
        let cause = format!("`{cell}` is a spreadsheet's error");
        return Err(Error::new(cause).with_remedy("correct the cell"));
    }
    match decimal_comma.then(|| decimal_mark(cell)).flatten() {
        Some(',') => Ok(Value::from_loose_text(&cell.replace(',', "."))),
        Some(_) if could_be_thousands(cell) => Err(ambiguous(cell)),
        _ => Ok(Value::from_loose_text(cell)),
    }
}

pub fn size(column: &str, cell: &str, decimal_comma: bool) -> Result<Option<u64>> {
    let size = rows::size(&value(cell, decimal_comma)?);
    if size.is_some() || cell.is_empty() {
        return Ok(size);
    }
    let cause = format!("`{column}` is `{cell}`, and a size is a whole number from 0 up");
    let flag = flag(column, "key");
    let remedy = format!("correct it, or match the column exactly with {flag}");
    Err(Error::new(cause).with_remedy(remedy))
}

/// The flag that gives `column` a role, ready to paste into a shell.
pub fn flag(column: &str, role: &str) -> String {
    format!("--column {}", question::quoted(&format!("{column}={role}")))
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
            Value::Text(_) if could_be_thousands(cell) => thousands = Some(cell),
            Value::Text(_) => has_words = true,
            Value::Int(_) | Value::Float(_) => {
                has_numbers = true;
                has_words |= !is_number && matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
            }
            _ => {}
        }
        if let Some(cell) = thousands.filter(|_| has_numbers) {
            return Err((ambiguous(cell), at));
        }
    }
    Ok(has_words)
}

/// `0.50` beside `0.25` was printed with two decimals. `1.10` is as likely a version, and so is `1.50` beside `1.9`.
pub fn may_be_versions(values: &[&str]) -> bool {
    let is_fraction = |cell: &&&str| number(cell).is_some_and(|number| number.fract() != 0.0);
    let fractions = values.iter().filter(is_fraction);
    let mut split = Vec::from_iter(fractions.filter_map(|cell| cell.split_once(['.', ','])));
    split.retain(|(_, decimals)| decimals.bytes().all(|byte| byte.is_ascii_digit()));
    let is_uneven = split.iter().any(|own| own.1.len() != split[0].1.len());
    let is_version = |(whole, decimals): &(&str, &str)| {
        let is_tenth = matches!(decimals.as_bytes(), [b'1'..=b'4' | b'6'..=b'9', b'0']);
        is_uneven && decimals.ends_with('0') || is_tenth && !whole.starts_with(['0', '-'])
    };
    split.iter().any(is_version) && values.iter().all(|cell| is_number(cell))
}
