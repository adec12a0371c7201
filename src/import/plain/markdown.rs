//! The tables of a Markdown document.

use super::csv::UNNAMED;
use super::recognise::{Likeness, likeness};
use super::table::{Origin, Table, misfit};
use crate::error::{Error, Result};
use crate::import::{Format, Found, Input, limits};

pub const FORMAT: Format = Format {
    name: "markdown",
    // Documents in a folder are about results more often than they are the results.
    detect: |input| {
        let is_results = |block: Block<'_>| {
            let has = |label| {
                block
                    .names
                    .iter()
                    .any(|own| own.eq_ignore_ascii_case(label))
            };
            input.is_named || has("kernel") && has("device")
        };
        let rules = ["-|", "- |", "-:"];
        rules.iter().any(|rule| input.text.contains(rule)) && blocks(input).any(is_results)
    },
    read,
};

struct Block<'a> {
    heading: &'a str,
    line: usize,
    names: Vec<String>,
    /// Each with its line.
    rows: Vec<(&'a str, usize)>,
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
                if text.starts_with('#') && !is_fenced {
                    heading = text.trim_matches(['#', ' ']);
                }
                continue;
            }
            let rows = std::iter::from_fn(|| lines.next_if(|next| next.0.contains('|'))).collect();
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
        let cell = cell.replace("**", "").replace('`', "");
        let cell = cell.replace("\\_", "_").replace('\0', "|");
        let inside = |mark| cell.trim().strip_prefix(mark)?.strip_suffix(mark);
        let inside = ["__", "*", "_"].into_iter().find_map(inside);
        inside.unwrap_or(&cell).trim().to_owned()
    };
    let line = line.strip_suffix('|').unwrap_or(line);
    line.split('|').map(plain).collect()
}

fn read(input: &Input<'_>) -> Result<Found> {
    limits::check_lines(input.text)?;
    let blocks = Vec::from_iter(blocks(input));
    let mut tables = Vec::new();
    // Several tables are seldom repeats. Their headings say how they differ.
    for alike in blocks.chunk_by(|a, b| a.heading == b.heading) {
        for block in alike {
            input.begin_rows(block.rows.len())?;
            input.begin_run()?;
            let section = match alike.len() {
                1 => block.heading.to_owned(),
                _ => format!("{} {}", block.heading, tables.len() + 1),
            };
            let table = block.table((blocks.len() > 1).then_some(section.trim()));
            tables.push(table.map_err(|error| error.at_line(block.line))?);
        }
    }
    if tables.is_empty() {
        return Err(Error::new("found no table with a time or a rate")
            .with_remedy("name its column, as in --column NAME=time_ms"));
    }
    Ok(Found::Tables(tables))
}

impl Block<'_> {
    fn table(&self, section: Option<&str>) -> Result<Table> {
        let mut table = Table::new(Table::PLAIN);
        (table.line, table.delimiter) = (self.line, Some(b'|'));
        let names = self.names.iter().map(String::as_str);
        let columns =
            table.header(names.map(|name| if name.is_empty() { UNNAMED } else { name }))?;
        let section = match section.filter(|_| table.find("section").is_none()) {
            Some(title) => Some((table.column("section")?, title)),
            None => None,
        };
        let mut above = Vec::new();
        for &(row, line) in &self.rows {
            let mut cells = cells(row);
            if cells.len() != columns.len() {
                let error = misfit(cells.len(), columns.len()).at_line(line);
                return Err(
                    error.with_remedy("complete the row, and write a bar within a cell as \\|")
                );
            }
            // A value that stays is often written once, with blanks below it.
            let blanks = cells.iter_mut().take_while(|cell| cell.is_empty());
            blanks.zip(above).for_each(|(cell, above)| *cell = above);
            table.begin_row(line)?;
            for (&column, cell) in columns.iter().zip(&cells) {
                let is_dash = ["-", "–", "—"].contains(&cell.as_str());
                table.set(column, if is_dash { "" } else { cell }, None);
            }
            if let Some((column, title)) = section {
                table.columns[column].origin = Origin::Context;
                table.set(column, title, None);
            }
            above = cells;
        }
        Ok(table)
    }
}
