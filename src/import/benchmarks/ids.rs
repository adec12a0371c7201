//! Benchmarks whose parameters are in their ids: `transpose/TILE=16/64`, `BM_sum<4>/simd/n:1024`.

use crate::error::{Error, Result};
use crate::import::plain::{self, Origin, Table};
use crate::import::{Options, log};
use crate::model::Role;

/// Each column's name, and a cell.
type Cells = Vec<(String, String)>;

const BENCHMARK: &str = "benchmark";
const ELEMENT: &str = "element";
const VARIANT: &str = "variant";

/// The benchmark's name, and the columns that the rest of its id gives.
fn split(id: &str) -> (&str, Cells) {
    let mut cells = Cells::new();
    let (first, rest) = id.split_once('/').unwrap_or((id, ""));
    let (name, rest) = match first.strip_suffix('>').and_then(|own| own.split_once('<')) {
        Some((name, arguments)) => {
            let arguments = log::items(arguments, "<", ">").map(str::to_owned);
            cells.extend((0..).map(|at| format!("template{at}")).zip(arguments));
            (name, rest)
        }
        None if settings(first).is_some() => ("", id),
        None => (first, rest),
    };
    let mut sizes = (0..).map(|at| format!("size{at}"));
    let mut inputs = (0..).map(|at| format!("input{at}"));
    let parts = rest.split('/').map(str::trim).filter(|own| !own.is_empty());
    for (at, part) in parts.enumerate() {
        if let Some(settings) = settings(part) {
            cells.extend(settings);
        } else if part.split('x').all(|number| number.parse::<u64>().is_ok()) {
            let numbers = part.split('x').zip(&mut sizes);
            cells.extend(numbers.map(|(number, name)| (name, number.to_owned())));
        } else if at == 0 {
            // Harnesses put the function that is compared first, and its input after it.
            cells.push((VARIANT.to_owned(), part.to_owned()));
        } else {
            cells.extend(inputs.next().map(|name| (name, part.to_owned())));
        }
    }
    (name, cells)
}

/// `BX=16,BY=4`, `BX=16 BY=4` or `n:64`.
fn settings(part: &str) -> Option<Cells> {
    let part = part.replace(": ", ":").replace(" = ", "=");
    let words = Vec::from_iter(part.split([',', ' ', ';']).filter(|word| !word.is_empty()));
    let setting = |(at, word): (usize, &&str)| match word.split_once(['=', ':']) {
        Some((name, value)) if !name.is_empty() && !value.starts_with(':') => {
            Some((name.to_owned(), value.to_owned()))
        }
        // `tiled TILE=16` has a variant as well.
        _ => (at == 0 && words.len() > 1).then(|| (VARIANT.to_owned(), (*word).to_owned())),
    };
    let settings: Option<Cells> = words.iter().enumerate().map(setting).collect();
    settings.filter(|settings| !settings.is_empty())
}

/// Adds a benchmark's row. `outcome` has the cells that say how it went, and `line` is 0 if it is not known.
///
/// Each name is a kernel. `--kernel` picks one of them, or else makes them all the variants of one.
pub fn push(
    table: &mut Table,
    id: &str,
    line: usize,
    outcome: &[(&str, &str)],
    options: &Options,
) -> Result<()> {
    if id.contains(['{', '"']) {
        let cause =
            format!("the id `{id}` is JSON, whose fields may be parameters or part of the problem");
        let remedy = "save the results as a table with a column for each field";
        return Err(Error::new(cause).with_remedy(remedy));
    }
    let (name, mut cells) = split(id);
    // A kernel keeps the columns that it has.
    let kernel = options.kernel_for(name);
    let is_taken = |column: &str| {
        let is_flagged = match options.role(column) {
            Some(Role::Parameter(_) | Role::Key(_)) => column != VARIANT,
            role => role.is_some(),
        };
        is_flagged
            || kernel
                .is_some_and(|own| own.parameter(column).is_some() || own.keys.contains_key(column))
    };
    let is_type = |cell: &&mut (String, String)| {
        numbered(&cell.0).is_some() && plain::is_element_type(&cell.1) && !is_taken(&cell.0)
    };
    for (at, cell) in cells.iter_mut().filter(is_type).enumerate() {
        cell.0 = ELEMENT.to_owned();
        cell.0.extend((at > 0).then(|| at.to_string()));
    }
    cells.insert(0, (BENCHMARK.to_owned(), name.to_owned()));
    cells.retain(|cell| !cell.1.is_empty());
    cells.extend(outcome.iter().map(|cell| (cell.0.into(), cell.1.into())));
    let known = table.columns.len();
    table.push_named(line, &cells)?;
    for column in &mut table.columns[known..] {
        column.preset = match (column.name.as_str(), numbered(&column.name)) {
            (BENCHMARK, _) => Some(Role::Label("kernel")),
            (ELEMENT, _) => Some(Role::Label("precision")),
            (_, Some("size")) => Some(Role::Shape),
            (name, Some("input" | ELEMENT)) => Some(Role::Key(name.to_owned())),
            (name, Some("template")) => Some(Role::Parameter(name.to_owned())),
            _ => None,
        };
        // A word after the name may as well be a fixture's method, or an input.
        if column.name == VARIANT {
            column.origin = Origin::Unnamed;
        }
    }
    Ok(())
}

/// The stem of a name that [`split`] made up.
fn numbered(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_made_up = stem != name && ["size", "input", "template", ELEMENT].contains(&stem);
    (is_made_up || name == VARIANT).then_some(stem)
}
