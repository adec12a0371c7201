//! The tables of a Markdown document.

use super::recognise::{Likeness, likeness};
use super::table::{Origin, Table};
use crate::error::{Error, Result};
use crate::import::{Format, Found, Input, limits};
use crate::text;

pub const FORMAT: Format = Format {
    name: "markdown",
    // Documents in a folder are about results more often than they are the results.
    detect: |input| {
        let names_its_runs = |names: &[String]| {
            ["kernel", "device"]
                .iter()
                .all(|label| names.iter().any(|name| name.eq_ignore_ascii_case(label)))
        };
        ["-|", "- |", "-:"]
            .iter()
            .any(|rule| input.text.contains(rule))
            && blocks(input).any(|block| input.is_named || names_its_runs(&block.names))
    },
    read,
};

struct Block<'a> {
    heading: &'a str,
    line: usize,
    names: Vec<String>,
    rows: Vec<&'a str>,
}

/// The tables that rank their rows. Those in code fences are examples.
fn blocks<'a>(input: &'a Input<'_>) -> impl Iterator<Item = Block<'a>> {
    let is_rule = |line: &str| {
        line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
    };
    let mut lines = input.text.lines().map(str::trim).zip(1..).peekable();
    let (mut heading, mut is_fenced) = ("", false);
    std::iter::from_fn(move || {
        loop {
            let (text, line) = lines.next()?;
            is_fenced ^= text.starts_with("```") || text.starts_with("~~~");
            if is_fenced || !text.contains('|') || lines.next_if(|next| is_rule(next.0)).is_none() {
                heading = if text.starts_with('#') && !is_fenced {
                    text.trim_matches(['#', ' '])
                } else {
                    heading
                };
                continue;
            }
            let rows = std::iter::from_fn(|| lines.next_if(|next| next.0.contains('|')))
                .map(|row| row.0)
                .collect();
            let names = cells(text);
            let listed = Vec::from_iter(names.iter().take(limits::NAMES).map(String::as_str));
            if likeness(&listed, input) != Likeness::None {
                return Some(Block {
                    heading,
                    line,
                    names,
                    rows,
                });
            }
        }
    })
}

/// Without the marks of bold, italic and code.
fn cells(line: &str) -> Vec<String> {
    let line = line.replace("\\|", "\0");
    let line = line.strip_prefix('|').unwrap_or(&line);
    let plain = |cell: &str| {
        let cell = cell
            .replace("**", "")
            .replace('`', "")
            .replace("\\_", "_")
            .replace('\0', "|");
        let cell = cell.trim();
        let inside = ["__", "*", "_"]
            .iter()
            .find_map(|mark| cell.strip_prefix(mark)?.strip_suffix(mark));
        inside.unwrap_or(cell).trim().to_owned()
    };
    line.strip_suffix('|')
        .unwrap_or(line)
        .split('|')
        .map(plain)
        .collect()
}

fn read(input: &Input<'_>) -> Result<Found> {
    limits::check_lines(input.text)?;
    let blocks = Vec::from_iter(blocks(input));
    let mut tables = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        input.shared.budget.rows_begun.spend(block.rows.len())?;
        input.begin_run()?;
        let mut table = Table::plain();
        (table.line, table.delimiter) = (block.line, Some(b'|'));
        let names = block.names.iter().map(|name| {
            if name.is_empty() {
                super::csv::UNNAMED
            } else {
                name
            }
        });
        let columns = table
            .header(names)
            .map_err(|error| error.at_line(block.line))?;
        // Several tables are seldom repeats. Their headings say how they differ.
        let is_alike = |other: &Block<'_>| other.heading == block.heading;
        let has_twin =
            at > 0 && is_alike(&blocks[at - 1]) || blocks.get(at + 1).is_some_and(is_alike);
        let title = if has_twin {
            format!("{} {}", block.heading, at + 1)
        } else {
            block.heading.to_owned()
        };
        let section = (blocks.len() > 1)
            .then(|| table.column("section"))
            .transpose()?;
        let mut above = Vec::new();
        for (row, line) in block.rows.iter().zip(block.line + 2..) {
            let mut cells = cells(row);
            // A value that stays is often written once, with blanks below it.
            for (cell, above) in cells
                .iter_mut()
                .zip(above)
                .take_while(|(cell, _)| cell.is_empty())
            {
                *cell = above;
            }
            above = cells.clone();
            if cells.len() != columns.len() {
                let cause = format!(
                    "the row has {}, and the header {}",
                    text::count(cells.len(), "cell"),
                    columns.len()
                );
                return Err(Error::new(cause)
                    .at_line(line)
                    .with_remedy("complete the row, and write a bar within a cell as \\|"));
            }
            table.begin_row(line)?;
            for (&column, cell) in columns.iter().zip(&cells) {
                table.set(
                    column,
                    if ["-", "–", "—"].contains(&cell.as_str()) {
                        ""
                    } else {
                        cell
                    },
                    None,
                );
            }
            if let Some(section) = section.filter(|section| !columns.contains(section)) {
                table.columns[section].origin = Origin::Context;
                table.set(section, title.trim(), None);
            }
        }
        tables.push(table);
    }
    if tables.is_empty() {
        return Err(Error::new("found no table with a time or a rate")
            .with_remedy("name its column, as in --column NAME=time_ms"));
    }
    Ok(Found::Tables(tables))
}
