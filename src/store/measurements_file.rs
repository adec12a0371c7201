//! A device's `<kernel>.csv`: one measurement a line.
//!
//! The status comes last and is never empty, so a line that was cut cannot pass for a whole one.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Arc;

use csv::ByteRecord;
use rustc_hash::FxHashMap;

use super::layout::RUNS;
use super::records::{self, Writer, damaged};
use crate::error::{Error, Result};
use crate::escape;
use crate::model::{Cells, Kernel, Measurements, Outcome, Parameter, Run, Type, Unit, Value};

/// Fills in `runs`, each of which comes with the number of measurements that it should have.
pub fn parse(bytes: &[u8], file: &str, kernel: &Kernel, runs: &mut [(Run, usize)]) -> Result<()> {
    if parse_plain(bytes, kernel, runs).is_none() {
        parse_any(bytes, file, kernel, runs)?;
    }
    check_runs(bytes, file, runs)
}

/// Most files hold only small whole numbers, as they were written. This reads those several times faster than the
/// CSV reader, and leaves anything else to it, every error included.
fn parse_plain(bytes: &[u8], kernel: &Kernel, runs: &mut [(Run, usize)]) -> Option<()> {
    let (first, mut rest) = str::from_utf8(bytes).ok()?.split_once('\n')?;
    let columns = header(&first.trim_end().split(',').collect(), kernel).ok()?;
    if !columns
        .iter()
        .all(|parameter| parameter.kind.holds(&Value::Int(u32::MAX.into())))
    {
        return None;
    }
    let names: Vec<String> = columns
        .iter()
        .map(|parameter| parameter.name.clone())
        .collect();
    for (run, count) in runs {
        let count = (*count).min(rest.len() / (names.len() + 1));
        let (mut packed, mut outcomes) = (
            Vec::with_capacity(count * names.len()),
            Vec::with_capacity(count),
        );
        for _ in 0..count {
            let line = rest.strip_prefix(run.id.as_str())?.strip_prefix(',')?;
            let mut at = 0;
            for _ in 0..names.len() {
                let (start, mut number) = (at, 0u32);
                while let digit @ b'0'..=b'9' = *line.as_bytes().get(at)? {
                    (number, at) = (
                        number.wrapping_mul(10).wrapping_add((digit - b'0').into()),
                        at + 1,
                    );
                }
                let canonical = at == start + 1
                    || (at > start && at < start + 10 && line.as_bytes()[start] != b'0');
                (canonical && line.as_bytes()[at] == b',').then(|| packed.push(number))?;
                at += 1;
            }
            let comma = at + line.bytes().skip(at).position(|byte| byte == b',')?;
            let end = comma + line.bytes().skip(comma).position(|byte| byte == b'\n')?;
            outcomes.push(
                outcome(
                    &line[at..comma],
                    line[comma + 1..end].trim_end_matches('\r').as_bytes(),
                )
                .ok()?,
            );
            rest = &line[end + 1..];
        }
        run.measurements = Measurements::of_small_numbers(names.clone(), packed, outcomes);
    }
    rest.is_empty().then_some(())
}

fn outcome(time: &str, status: &[u8]) -> Result<Outcome> {
    match status {
        b"ok" => Ok(Outcome::timed(records::number(time)?, Unit::Milliseconds)),
        b"failed" => Ok(Outcome::Failed),
        b"winner" => Ok(Outcome::Winner),
        _ => Err(damaged(
            "the status is not ok, failed or winner; the line may be cut off",
        )),
    }
}

fn parse_any(bytes: &[u8], file: &str, kernel: &Kernel, runs: &mut [(Run, usize)]) -> Result<()> {
    let ids: FxHashMap<Vec<u8>, usize> = runs
        .iter()
        .enumerate()
        .map(|(at, (run, _))| (run.id.clone().into(), at))
        .collect();
    let mut columns: Option<Vec<Parameter>> = None;
    let mut values = Vec::new();
    let mut current = 0;
    records::read(bytes, file, |record| {
        let Some(columns) = &columns else {
            let found = header(record, kernel)?;
            let names: Vec<String> = found
                .iter()
                .map(|parameter| parameter.name.clone())
                .collect();
            runs.iter_mut()
                .for_each(|(run, _)| run.measurements = Measurements::new(names.clone()));
            columns = Some(found);
            return Ok(());
        };
        records::check_width(record, columns.len() + 3)?;
        if runs[current].0.id.as_bytes() != &record[0] {
            let unlisted = || {
                damaged(format!(
                    "run {} is not in {RUNS}",
                    String::from_utf8_lossy(&record[0])
                ))
            };
            current = *ids.get(&record[0]).ok_or_else(unlisted)?;
        }
        values.clear();
        for (parameter, cell) in columns.iter().zip(record.iter().skip(1)) {
            values.push(value(cell, parameter, kernel)?);
        }
        let outcome = outcome(
            records::text(&record[columns.len() + 1])?,
            &record[columns.len() + 2],
        )?;
        runs[current].0.measurements.push(&values, outcome);
        Ok(())
    })
}

fn check_runs(bytes: &[u8], file: &str, runs: &mut [(Run, usize)]) -> Result<()> {
    for (run, expected) in runs {
        let found = run.measurements.len();
        if found != *expected {
            let cause = format!(
                "run {} has {found} measurements where {RUNS} says {expected}; a file may be cut off",
                run.id
            );
            return Err(damaged(cause)
                .in_file(file)
                .at_line(bytes.trim_ascii_end().split(|&byte| byte == b'\n').count()));
        }
        run.measurements.tidy_columns();
    }
    Ok(())
}

/// Each column's type, under the name that the file has for it.
fn header(record: &ByteRecord, kernel: &Kernel) -> Result<Vec<Parameter>> {
    let cells: Vec<&str> = record.iter().map(records::text).collect::<Result<_>>()?;
    let ["run", names @ .., "time_ms", "status"] = &cells[..] else {
        return Err(damaged(
            "the header is not `run,<parameters>,time_ms,status`",
        ));
    };
    if names.iter().collect::<BTreeSet<_>>().len() != names.len() {
        return Err(damaged("the header names a parameter twice"));
    }
    let parameter = |name: &&str| {
        let unknown = || {
            Error::new(format!("`{name}` is not a parameter of the kernel"))
                .with_remedy(format!("add it under [parameters] in {}", kernel.file))
        };
        let now = kernel.former.parameter(name);
        let kind = kernel
            .parameter(now)
            .map(|index| kernel.parameters[index].kind);
        let kind = kind.or(kernel
            .former
            .removed
            .contains_key(now)
            .then_some(Type::String));
        Ok(Parameter::new(name, kind.ok_or_else(unknown)?))
    };
    names.iter().map(parameter).collect()
}

fn value(cell: &[u8], parameter: &Parameter, kernel: &Kernel) -> Result<Value> {
    let value = Value::from_text(records::text(cell)?);
    if parameter.kind.holds(&value) {
        return Ok(value);
    }
    Err(Error::new(format!(
        "`{}` is of type {}, which `{value}` is not",
        parameter.name,
        parameter.kind.name()
    ))
    .with_remedy(format!(
        "correct the type in {}, or restore this file from version control",
        kernel.file
    )))
}

/// Numbers need no quotes, so only the other values go through the CSV writer, each once a run.
pub fn write(runs: &[Arc<Run>]) -> Vec<u8> {
    let names: BTreeSet<&String> = runs
        .iter()
        .flat_map(|run| run.measurements.columns())
        .collect();
    let mut header = Writer::new();
    let parameters = names.iter().map(|name| name.as_str());
    header.line(
        ["run"]
            .into_iter()
            .chain(parameters)
            .chain(["time_ms", "status"]),
    );
    let (mut out, mut digits) = (header.finish(), itoa::Buffer::new());
    for run in runs {
        let measurements = &run.measurements;
        let columns = Vec::from_iter(names.iter().map(|name| measurements.column(name)));
        let mut quoted = FxHashMap::default();
        for (row, outcome) in measurements.outcomes().iter().enumerate() {
            out.extend(run.id.as_bytes());
            let packed = measurements.packed(row);
            for &column in &columns {
                out.push(b',');
                let Some(column) = column else { continue };
                let text = || match measurements.value(row, column) {
                    Value::Absent => String::new(),
                    value => escape::csv_line(&[value.to_string()]),
                };
                match packed[column] {
                    digit @ ..10 => out.push(b'0' + digit as u8),
                    number @ ..Cells::FIRST_OTHER => out.extend(digits.format(number).as_bytes()),
                    other => out.extend(quoted.entry(other).or_insert_with(text).as_bytes()),
                }
            }
            match outcome {
                Outcome::Time(ms) => _ = writeln!(out, ",{ms},ok"),
                Outcome::Failed => out.extend(b",,failed\n"),
                Outcome::Winner => out.extend(b",,winner\n"),
            }
        }
    }
    out
}
