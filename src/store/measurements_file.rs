//! A device's `<kernel>.csv`: one measurement a line.
//!
//! The status comes last and is never empty, so a line that was cut cannot pass for a whole one.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layout::RUNS;
use super::records::{self, Writer, damaged};
use crate::error::{Result, refuse};
use crate::escape;
use crate::model::{Cells, Kernel, Measurements, Outcome, Parameter, Run, Type, Unit, Value};

/// Fills in `runs`, each of which comes with the number of measurements that it should have.
pub fn parse(bytes: &[u8], file: &str, kernel: &Kernel, runs: &mut [(Run, usize)]) -> Result<()> {
    if parse_plain(bytes, kernel, runs).is_none() {
        for (run, _) in runs.iter_mut() {
            run.measurements = Measurements::default();
        }
        parse_any(bytes, file, kernel, runs)?;
    }
    check_runs(bytes, file, runs)
}

/// Most files hold only small whole numbers, as they were written. This reads those several times faster than the
/// CSV reader, and leaves anything else to it, every error included.
fn parse_plain(bytes: &[u8], kernel: &Kernel, runs: &mut [(Run, usize)]) -> Option<()> {
    let (first, mut rest) = str::from_utf8(bytes).ok()?.split_once('\n')?;
    let columns = header(
        &Vec::from_iter(first.trim_end().split(',').map(escape::from_cell)),
        kernel,
    )
    .ok()?;
    let largest = Value::from(u32::MAX);
    columns
        .iter()
        .all(|own| own.kind.holds(&largest))
        .then_some(())?;
    let names = names(&columns);
    for (run, count) in runs {
        let count = (*count).min(rest.len() / (names.len() + 1));
        let mut packed = Vec::with_capacity(count * names.len());
        let mut outcomes = Vec::with_capacity(count);
        for _ in 0..count {
            let line = rest.strip_prefix(run.id.as_str())?.strip_prefix(',')?;
            let mut at = 0;
            for _ in 0..names.len() {
                let (start, mut number) = (at, 0u32);
                while let digit @ b'0'..=b'9' = *line.as_bytes().get(at)? {
                    number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
                    at += 1;
                }
                let canonical = at == start + 1
                    || (at > start && at < start + 10 && line.as_bytes()[start] != b'0');
                (canonical && line.as_bytes()[at] == b',').then(|| packed.push(number))?;
                at += 1;
            }
            let comma = at + line.bytes().skip(at).position(|byte| byte == b',')?;
            let end = comma + line.bytes().skip(comma).position(|byte| byte == b'\n')?;
            let status = line[comma + 1..end].trim_end_matches('\r');
            outcomes.push(outcome(&line[at..comma], status).ok()?);
            rest = &line[end + 1..];
        }
        run.measurements = Measurements::of_small_numbers(names.clone(), packed, outcomes);
    }
    rest.is_empty().then_some(())
}

fn outcome(time: &str, status: &str) -> Result<Outcome> {
    match status {
        "ok" => Ok(Outcome::timed(records::number(time)?, Unit::Milliseconds)),
        "failed" => Ok(Outcome::Failed),
        "winner" => Ok(Outcome::Winner),
        _ => Err(damaged(
            "the status is not ok, failed or winner; the line may be cut off",
        )),
    }
}

fn parse_any(bytes: &[u8], file: &str, kernel: &Kernel, runs: &mut [(Run, usize)]) -> Result<()> {
    let ids = FxHashMap::from_iter(runs.iter().map(|(run, _)| run.id.clone()).zip(0..));
    let header = |cells: &[&str]| header(cells, kernel);
    records::read_below(bytes, file, header, |columns, cells| {
        let unlisted = || damaged(format!("run {} is not in {RUNS}", cells[0]));
        let at: usize = *ids.get(cells[0]).ok_or_else(unlisted)?;
        let measurements = &mut runs[at].0.measurements;
        if measurements.is_empty() {
            *measurements = Measurements::new(names(columns));
        }
        let values = columns
            .iter()
            .zip(&cells[1..])
            .map(|(own, cell)| value(cell, own, kernel));
        let values = values.collect::<Result<Vec<_>>>()?;
        measurements.push(
            &values,
            outcome(cells[values.len() + 1], cells[values.len() + 2])?,
        );
        Ok(())
    })
}

fn names(columns: &[Parameter]) -> Vec<String> {
    columns.iter().map(|own| own.name.clone()).collect()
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
fn header(cells: &[&str], kernel: &Kernel) -> Result<Vec<Parameter>> {
    let ["run", names @ .., "time_ms", "status"] = cells else {
        return Err(damaged(
            "the header is not `run,<parameters>,time_ms,status`",
        ));
    };
    if names.iter().collect::<BTreeSet<_>>().len() != names.len() {
        return Err(damaged("the header names a parameter twice"));
    }
    let parameter = |name: &&str| {
        let now = kernel.former.parameter(name);
        match kernel.parameter(now) {
            Some(index) => Ok(Parameter::new(name, kernel.parameters[index].kind)),
            None if kernel.former.removed.contains_key(now) => {
                Ok(Parameter::new(name, Type::String))
            }
            None => refuse(
                format!("`{name}` is not a parameter of the kernel"),
                format!("add it under [parameters] in {}", kernel.file),
            ),
        }
    };
    names.iter().map(parameter).collect()
}

fn value(cell: &str, parameter: &Parameter, Kernel { file, .. }: &Kernel) -> Result<Value> {
    let value = Value::from_text(cell);
    let remedy =
        format_args!("correct the type in {file}, or restore this file from version control");
    parameter.check_type(&value, remedy).map(|()| value)
}

/// Numbers need no quotes, so only the other values go through the CSV writer, each once a run.
pub fn write(runs: &[Arc<Run>]) -> Vec<u8> {
    let names = BTreeSet::from_iter(runs.iter().flat_map(|run| run.measurements.columns()));
    let parameters = Vec::from_iter(names.iter().map(|name| name.as_str()));
    let mut header = Writer::new();
    header.line([&["run"], &parameters[..], &["time_ms", "status"]].concat());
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
