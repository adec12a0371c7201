//! What CLBlast's tuners print.
//!
//! Tables are read cell by cell and not line by line: debug output splits rows, and pastes join them.

use super::cltune;
use super::printed::{self, Printed, SWITCH_POINT, Settings};
use crate::error::{Error, Result};
use crate::import::{Draft, Format, Found, Input, limits, log};
use crate::model::{Outcome, Unit, Value};

pub const FORMAT: Format = Format {
    name: "clblast-console",
    detect,
    read: |input| read(input).map(Found::Runs),
};

const OPTIONS: &str = "Options given/available:";
const PARAMETERS: &str = "Parameters explored:";
const FAILURES: &str = "skipping|L2 error|invalid config|compilation error|error code";
/// The characters that each parameter's value is given.
const WIDTH: usize = 5;

fn detect(input: &Input<'_>) -> bool {
    let text = input.text;
    log::has_printed(text, OPTIONS) && text.contains("-precision")
        || log::after(text, PARAMETERS).is_some_and(|line| !names(line).is_empty())
        || cltune::has_results(text)
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let whole = log::plain(input.text)?;
    let mut drafts = Vec::new();
    for section in whole.split(OPTIONS) {
        let mut tables = section.split(PARAMETERS);
        let mut options = tables.next().unwrap_or_default();
        let mut add = |run: Result<Printed<'_>>, place: &str| -> Result<()> {
            let draft = run.and_then(|run| run.draft(input));
            drafts.extend(draft.map_err(|error| log::at(error, &whole, place))?);
            Ok(())
        };
        if options.len() < section.len() {
            for table in tables {
                // A second table has lost its own options.
                let run = kernel_run(&whole, std::mem::take(&mut options), table);
                add(run, table)?;
            }
        } else if cltune::has_results(section) {
            for run in cltune::runs(section) {
                add(Ok(run), section)?;
            }
        } else {
            add(Ok(routine_run(section)), section)?;
        }
    }
    Ok(drafts)
}

fn names(line: &str) -> Vec<&str> {
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_uppercase())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    line.split_whitespace().take_while(is_name).collect()
}

/// The cells that have a bar on both sides, so are not cut.
fn cells(table: &str) -> Vec<&str> {
    let mut cells: Vec<&str> = table.split('|').skip(1).collect();
    cells.pop();
    cells
}

fn number(cell: &str) -> Option<i64> {
    // What lies between two lines is a prefix, even if it is a number.
    let is_one_line = !cell.contains(['\n', '\r']);
    cell.trim().parse().ok().filter(|_| is_one_line)
}

/// `0.25 ms`, perhaps after debug output.
fn time(cell: &str) -> Option<Outcome> {
    let mut words = cell.trim_end().strip_suffix("ms")?.split_whitespace();
    let figure = words.next_back()?.parse().ok()?;
    Some(Outcome::timed(figure, Unit::Milliseconds))
}

fn kernel_run<'a>(whole: &str, options: &'a str, table: &'a str) -> Result<Printed<'a>> {
    let names = names(table.lines().next().unwrap_or_default());
    limits::check_names(names.len(), "parameters")?;
    let best = log::after(table, "Best parameters:").unwrap_or_default();
    let best = best.split_whitespace().map_while(log::setting);
    let mut run = Printed {
        options,
        best: best.take(limits::NAMES).collect(),
        file_stem: printed::file_stem(table),
        ..Printed::default()
    };
    let cells = cells(table);
    let (mut rest, mut total) = (cells.as_slice(), 0);
    while let Some(start) = rest.windows(3).position(starts_row) {
        let (head, later) = rest[start..].split_at(3);
        let end = later.windows(3).position(starts_row).unwrap_or(later.len());
        let unreadable = |cause: String| log::at(Error::new(cause), whole, head[0]);
        total = number(head[1]).unwrap_or(0);
        rest = &later[end..];
        let Some(verdict) = verdict(&later[..end]) else {
            continue;
        };
        let settings = settings(&names, head[2]).ok_or_else(|| {
            let names = names.join(" ");
            unreadable(format!(
                "the row does not have one value for each of: {names}"
            ))
        })?;
        let outcome = verdict.ok_or_else(|| unreadable("the row's time is not a number".into()))?;
        run.rows.push((settings, outcome));
    }
    run.is_whole = i64::try_from(run.rows.len()).is_ok_and(|rows| rows >= total);
    Ok(run)
}

/// The row's number, the count of rows, and the parameters.
fn starts_row(cells: &[&str]) -> bool {
    let is_values = |cell: &str| {
        cell.chars()
            .all(|c| c.is_ascii_digit() || c.is_whitespace())
    };
    matches!(cells, [id, total, values]
        if number(id).is_some() && number(id) <= number(total) && is_values(values))
}

/// None for half a row, and `Some(None)` for a good row whose time cannot be read.
fn verdict(cells: &[&str]) -> Option<Option<Outcome>> {
    cells.iter().enumerate().find_map(|(at, cell)| {
        if FAILURES.split('|').any(|word| cell.contains(word)) {
            return Some(Some(Outcome::Failed));
        }
        // The rate lies between the time and the status.
        cell.contains("results match")
            .then(|| time(cells[at.checked_sub(2)?]))
    })
}

fn settings<'a>(names: &[&'a str], cell: &str) -> Option<Settings<'a>> {
    let mut values: Vec<&str> = cell.split_whitespace().collect();
    if values.len() < names.len() && cell.trim_end().len() == WIDTH * names.len() {
        // A value of five digits touches its neighbour.
        let value = |at: usize| cell.get(at * WIDTH..(at + 1) * WIDTH);
        values = (0..names.len()).map(value).collect::<Option<_>>()?;
    }
    let values = (values.len() == names.len()).then_some(values)?;
    let setting = |(name, value): (&&'a str, &str)| Some((*name, Value::Int(number(value)?)));
    names.iter().zip(values).map(setting).collect()
}

/// The tuners of whole routines: GEMM's switch point, and TRSV's block size.
fn routine_run(section: &str) -> Printed<'_> {
    let mut run = Printed {
        options: section.split('|').next().unwrap_or_default(),
        file_stem: printed::file_stem(section),
        is_whole: section.contains("Writing a total"),
        ..Printed::default()
    };
    let cells = cells(section);
    let mut add = |name, value, outcome| run.rows.push((vec![(name, Value::Int(value))], outcome));
    if section.contains("m=n=k") {
        let mut sizes = Vec::new();
        for row in cells.windows(9) {
            if let [size, "", _, _, "", _, _, "", score] = row
                && let (Some(size), Ok(score)) = (number(size), score.trim().parse())
            {
                add(
                    SWITCH_POINT,
                    size,
                    Outcome::timed(score, Unit::Milliseconds),
                );
                sizes.push(size);
            }
        }
        if let [from, second, .., last] = sizes[..] {
            let step = second.saturating_sub(from);
            let to = last.saturating_add(step);
            run.arguments = vec![("arg_from", from), ("arg_to", to), ("arg_step", step)];
        }
    } else if cells.iter().any(|cell| cell.trim() == "value") {
        for row in cells.windows(2) {
            let failed = row[1].contains("error").then_some(Outcome::Failed);
            if let (Some(size), Some(outcome)) = (number(row[0]), failed.or(time(row[1]))) {
                add("TRSV_BLOCK_SIZE", size, outcome);
            }
        }
        // The tuner has this size built in.
        run.arguments = vec![("arg_n", 1024)];
    }
    run
}
