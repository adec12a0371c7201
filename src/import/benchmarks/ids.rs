//! Benchmarks whose parameters are in their ids: `transpose/TILE=16/64`, `BM_sum<4>/simd/n:1024`.

use crate::error::{Error, Result};
use crate::import::Options;
use crate::import::plain::{self, Table};
use crate::model::Role;

pub struct Benchmark {
    pub id: String,
    /// 0 if it is not known.
    pub line: usize,
    /// The columns that say how it went, such as `time_ns` and `status`.
    pub outcome: Vec<(String, String)>,
}

/// The benchmark's name, and the columns that the rest of its id gives.
fn split(id: &str) -> (&str, Vec<(String, String)>) {
    let mut columns = Vec::new();
    let (first, rest) = id.split_once('/').unwrap_or((id, ""));
    let (name, rest) = match first
        .strip_suffix('>')
        .and_then(|first| first.split_once('<'))
    {
        Some((name, arguments)) => {
            let mut depth = 0;
            let is_between = |c| {
                depth += i32::from(c == '<') - i32::from(c == '>');
                c == ',' && depth == 0
            };
            let arguments = arguments
                .split(is_between)
                .map(|argument| argument.trim().to_owned());
            columns.extend((0..).map(|at| format!("template{at}")).zip(arguments));
            (name, rest)
        }
        None if settings(first).is_some() => ("", id),
        None => (first, rest),
    };
    let (mut sizes, mut inputs) = (0.., 0..);
    for (at, part) in rest
        .split('/')
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .enumerate()
    {
        let numbers = || part.split('x');
        if let Some(settings) = settings(part) {
            columns.extend(settings);
        } else if numbers().all(|number| number.parse::<u64>().is_ok()) {
            columns.extend(
                numbers()
                    .zip(&mut sizes)
                    .map(|(number, at)| (format!("size{at}"), number.to_owned())),
            );
        } else if at == 0 {
            // Harnesses put the function that is compared first, and its input after it.
            columns.push(("variant".to_owned(), part.to_owned()));
        } else {
            columns.extend(
                inputs
                    .next()
                    .map(|at| (format!("input{at}"), part.to_owned())),
            );
        }
    }
    (name, columns)
}

/// `BX=16,BY=4`, `BX=16 BY=4` or `n:64`.
fn settings(part: &str) -> Option<Vec<(String, String)>> {
    let part = part.replace(": ", ":").replace(" = ", "=");
    let setting = |word: &str| {
        let (name, value) = word.split_once(['=', ':'])?;
        (!name.is_empty() && !value.starts_with(':')).then(|| (name.to_owned(), value.to_owned()))
    };
    let words = || part.split([',', ' ', ';']).filter(|word| !word.is_empty());
    // `tiled TILE=16` has a variant as well.
    let variant = words()
        .next()
        .filter(|first| setting(first).is_none() && words().count() > 1);
    let settings: Vec<_> = words()
        .skip(variant.iter().count())
        .map(setting)
        .collect::<Option<_>>()?;
    let variant = variant.map(|word| ("variant".to_owned(), word.to_owned()));
    (!settings.is_empty()).then(|| variant.into_iter().chain(settings).collect())
}

/// Each name is a kernel. `--kernel` picks one of them, or else makes them all the variants of one.
pub fn table(
    tuner: &str,
    benchmarks: impl Iterator<Item = Benchmark>,
    options: &Options,
) -> Result<Table> {
    let mut table = Table::of(tuner);
    for Benchmark { id, line, outcome } in benchmarks {
        if id.contains(['{', '"']) {
            return Err(Error::new(format!(
                "the id `{id}` is JSON, whose fields may be parameters or part of the problem"
            ))
            .with_remedy("save the results as a table with a column for each field"));
        }
        let (name, mut cells) = split(&id);
        // A kernel keeps the columns that it has.
        let kernel = options.kernels.get(if options.kernel.is_empty() {
            name
        } else {
            &options.kernel
        });
        let is_taken = |column: &str| {
            options.role(column).is_some_and(|role| {
                column != "variant" || !matches!(role, Role::Parameter(_) | Role::Key(_))
            }) || kernel.is_some_and(|kernel| {
                kernel.parameter(column).is_some() || kernel.keys.contains_key(column)
            })
        };
        let is_type = |cell: &&mut (String, String)| {
            numbered(&cell.0).is_some() && plain::is_element_type(&cell.1) && !is_taken(&cell.0)
        };
        for (at, cell) in cells.iter_mut().filter(is_type).enumerate() {
            cell.0 = if at == 0 {
                ELEMENT.to_owned()
            } else {
                format!("{ELEMENT}{at}")
            };
        }
        cells.insert(0, (BENCHMARK.to_owned(), name.to_owned()));
        cells.retain(|cell| !cell.1.is_empty());
        cells.extend(outcome);
        table.push_named(line, &cells)?;
    }
    for column in &mut table.columns {
        column.preset = match numbered(&column.name) {
            _ if column.name == BENCHMARK => Some(Role::Label("kernel")),
            _ if column.name == ELEMENT => Some(Role::Label("precision")),
            Some("size") => Some(Role::Shape),
            Some("input" | ELEMENT) => Some(Role::Key(column.name.clone())),
            Some("template") => Some(Role::Parameter(column.name.clone())),
            _ => None,
        };
        // A word after the name may as well be a fixture's method, or an input.
        if column.name == "variant" {
            column.origin = plain::Origin::Unnamed;
        }
    }
    Ok(table)
}

const BENCHMARK: &str = "benchmark";
const ELEMENT: &str = "element";

/// The stem of a name that [`split`] made up.
fn numbered(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_made_up =
        stem != name && ["size", "input", "template", ELEMENT].contains(&stem) || name == "variant";
    is_made_up.then_some(stem)
}
