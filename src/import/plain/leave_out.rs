//! Leaves out the rows that an expression picks, such as those of a reference library.

use super::cells;
use super::table::{Column, Table};
use crate::error::Result;
use crate::model::expr::Expr;
use crate::model::{Parameter, Type, Value};

/// The table without those rows. The expression names its columns as a ban names parameters.
pub fn apply(table: &Table, expression: &str) -> Result<Table> {
    let typed = |column: &Column| {
        if !expression.contains(&column.name) {
            return (Parameter::new(&column.name, Type::String), Vec::new());
        }
        let loose = |cell: &str| cells::value(cell, false).unwrap_or(Value::Absent);
        let mut values = Vec::from_iter(column.values.iter().map(|cell| loose(cell)));
        let filled = || values.iter().filter(|value| !value.is_absent());
        let first = filled().next().map_or(Type::String, Type::of);
        let kind = filled().fold(first, |kind, value| kind.widened(value));
        if kind == Type::String {
            values = column
                .values
                .iter()
                .map(|cell| Value::from_text(cell))
                .collect();
        }
        (Parameter::new(&column.name, kind), values)
    };
    let (parameters, values): (Vec<Parameter>, Vec<Vec<Value>>) =
        table.columns.iter().map(typed).unzip();
    let expression = Expr::parse(expression, &parameters, &[])?;
    let mut kept = Vec::new();
    for row in table.rows() {
        let value = |(column, values): (&Column, &Vec<Value>)| {
            values
                .get(column.index(row))
                .cloned()
                .unwrap_or(Value::Absent)
        };
        let cells = Vec::from_iter(table.columns.iter().zip(&values).map(value));
        if expression
            .evaluate_at(&cells, 0, &[])
            .map_err(|error| super::table::at_line(error, table.lines[row]))?
            == 0
        {
            kept.push(row);
        }
    }
    Ok(if kept.len() == table.lines.len() {
        table.clone()
    } else {
        table.select(&kept)
    })
}
