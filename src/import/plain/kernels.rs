//! Sorts the rows of tables by kernel, since the roles of the other columns depend on it, and leaves some out.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::cells;
use super::names::Hint;
use super::table::{Column, Origin, Table};
use crate::error::{Error, Result};
use crate::import::Options;
use crate::model::expr::Expr;
use crate::model::{Parameter, Role, Type, Value};
use crate::parallel;

/// Each kernel's rows.
pub type Sorted<'a> = BTreeMap<&'a str, Vec<Cow<'a, Table>>>;

/// The column that names each row's kernel.
pub fn column<'a>(table: &'a Table, options: &Options) -> Option<&'a Column> {
    const KERNEL: &Role = &Role::Label("kernel");
    // The least is the best reason.
    let reason = |column: &'a Column| match options.role(&column.name).or(column.preset.as_ref()) {
        Some(role) => (role == KERNEL).then_some((0, column)),
        None if column.origin == Origin::Setting => None,
        None if column.name.eq_ignore_ascii_case("kernel") => Some((1, column)),
        None if options.remembered(&column.name) == Some(KERNEL) => Some((2, column)),
        // A `kernelName` that varies may hold the variants of one kernel.
        None if column.values.len() != 2 => None,
        None => (column.hint == Hint::Label("kernel")).then_some((3, column)),
    };
    let found = table.columns.iter().filter_map(reason);
    found.min_by_key(|found| found.0).map(|found| found.1)
}

/// Every name in the tables' columns of kernels.
pub fn names<'a>(tables: &'a [Table], options: &Options) -> BTreeSet<&'a str> {
    let columns = tables.iter().filter_map(|table| column(table, options));
    columns.flat_map(|column| column.texts().skip(1)).collect()
}

/// `--kernel` picks one of the names, or else renames them.
pub fn sort<'a>(tables: &'a [Table], options: &'a Options) -> Result<Sorted<'a>> {
    let flag = options.kernel.as_str();
    let is_renamed = !flag.is_empty() && !names(tables, options).contains(flag);
    let mut sorted = Sorted::new();
    for table in tables {
        let Some(column) = column(table, options).filter(|_| !is_renamed) else {
            sorted.entry(flag).or_default().push(Cow::Borrowed(table));
            continue;
        };
        let mut shares: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for row in table.rows() {
            shares.entry(column.cell(row)).or_default().push(row);
        }
        let mut shares = Vec::from_iter(shares);
        shares.retain(|(name, _)| flag.is_empty() || ["", flag].contains(name));
        shares.sort_unstable();
        let parts = parallel::map(&shares, |(_, rows)| match rows.len() == table.lines.len() {
            true => Cow::Borrowed(table),
            false => Cow::Owned(table.select(rows)),
        });
        for ((name, _), part) in shares.into_iter().zip(parts) {
            let name = if name.is_empty() { flag } else { name };
            sorted.entry(name).or_default().push(part);
        }
    }
    leave_out(&mut sorted, options).map(|()| sorted)
}

/// An expression that the kernel remembers applies to the tables that have its columns. A flag must fit some table.
fn leave_out(sorted: &mut Sorted<'_>, options: &Options) -> Result<()> {
    let mut fits: BTreeMap<&String, Result<()>> = BTreeMap::new();
    for (name, tables) in sorted.iter_mut() {
        let remembered = options.kernels.get(*name).map(|kernel| &kernel.leave_out);
        for expression in remembered.into_iter().flatten().chain(&options.leave_out) {
            for table in tables.iter_mut() {
                match rows_left(table, expression) {
                    Ok(rows) => {
                        fits.insert(expression, Ok(()));
                        if rows.len() < table.lines.len() {
                            *table = Cow::Owned(table.select(&rows));
                        }
                    }
                    Err(error) if error.line().is_some() => return Err(error.in_file(&table.path)),
                    Err(error) => _ = fits.entry(expression).or_insert(Err(error)),
                }
            }
        }
        tables.retain(|table| !table.lines.is_empty());
    }
    sorted.retain(|_, tables| !tables.is_empty());
    options.leave_out.iter().try_for_each(|expression| {
        let error = Error::new("the input has no table");
        let error = error.with_remedy("use `tunedb ban` for a tuner's own files");
        let fit = fits.get(expression).cloned().unwrap_or(Err(error));
        fit.map_err(|error| error.reworded(|cause| format!("--leave-out: {cause}")))
    })
}

/// Those for which the expression does not hold. It names columns as a ban names parameters.
fn rows_left(table: &Table, expression: &str) -> Result<Vec<usize>> {
    let typed = |column: &Column| {
        let is_used = expression.contains(&column.name);
        let texts = || column.texts().take_while(|_| is_used);
        let loose = |cell| cells::value(cell, false).unwrap_or(Value::Absent);
        let mut values = Vec::from_iter(texts().map(loose));
        let filled = || values.iter().filter(|value| !value.is_absent());
        let first = filled().next().map_or(Type::String, Type::of);
        let kind = filled().fold(first, |kind, value| kind.widened(value));
        if kind == Type::String {
            values = texts().map(Value::from_text).collect();
        }
        (Parameter::new(&column.name, kind), values)
    };
    let (parameters, values): (Vec<_>, Vec<_>) = table.columns.iter().map(typed).unzip();
    let expression = Expr::parse(expression, &parameters, &[])?;
    let mut left = Vec::new();
    for row in table.rows() {
        let columns = table.columns.iter().zip(&values);
        let cells = columns.map(|(column, values)| values.get(column.index(row)).cloned());
        let cells = Vec::from_iter(cells.map(|cell| cell.unwrap_or(Value::Absent)));
        let holds = expression.evaluate_at(&cells, 0, &[]);
        if holds.map_err(|error| error.at_line(table.lines[row]))? == 0 {
            left.push(row);
        }
    }
    Ok(left)
}
