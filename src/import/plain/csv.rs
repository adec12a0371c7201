//! A table with commas, tabs or semicolons.

use csv::{ReaderBuilder, StringRecord};

use super::cells;
use super::names::{self, Hint};
use super::recognise::{Likeness, likeness};
use super::table::{Table, misfit};
use crate::error::{Error, ErrorKind, Result};
use crate::escape;
use crate::import::benchmarks::google;
use crate::import::{Format, Found, Input, limits, log};

pub const FORMAT: Format = Format {
    name: "csv",
    detect: |input| find_header(input).is_some_and(|found| found.0 == Likeness::Results),
    read,
};

/// What pandas calls a first column without a name.
pub const UNNAMED: &str = "Unnamed: 0";

/// How many lines of text may stand above the header.
const TITLE_LINES: usize = 10;
const HEADER_BYTES: usize = 16 << 10;

/// Of the first lines, the widest that could be a header: what it is like, its offset, and the delimiter.
fn find_header(input: &Input<'_>) -> Option<(Likeness, usize, u8)> {
    let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || ",;".contains(c));
    // JSON, or a document or program that quotes a table.
    let is_foreign = |line: &str| {
        let signs = ["```", "~~~", "\"\"\"", "{\""];
        line.trim_start().starts_with(['{', '[', '<']) && !line.contains(']')
            || signs.iter().any(|sign| line.contains(sign))
            || line.len() > HEADER_BYTES
    };
    let lines = input.text.split_inclusive(['\n', '\r']);
    let lines = lines.filter(|line| !is_blank(line)).take(TITLE_LINES + 2);
    let lines = Vec::from_iter(lines.take_while(|line| !is_foreign(line)));
    let mut found = Vec::new();
    for (at, line) in lines.iter().enumerate().take(TITLE_LINES + 1) {
        for delimiter in ",\t;".bytes().filter(|own| line.as_bytes().contains(own)) {
            let record = |line| reader(line, delimiter).into_records().next()?.ok();
            let header = record(line).unwrap_or_default();
            let names = Vec::from_iter(header.iter().map(tidy).filter(|name| !name.is_empty()));
            // Prose and logs have commas too, and seldom as many in the next line.
            let next = lines.get(at + 1).and_then(|next| record(next));
            let is_table = is_named_so(input)
                || names.iter().any(|name| names::standard(name).is_some())
                || next.is_some_and(|next| next.len() >= names.len());
            if names.len() > 1 && is_table && has_no_numbers(&names) {
                found.push((likeness(&names, input), names.len(), line, delimiter));
            }
        }
    }
    let (likeness, _, line, delimiter) =
        found.into_iter().rev().max_by_key(|own| (own.0, own.1))?;
    Some((likeness, log::offset(input.text, line), delimiter))
}

fn is_named_so(input: &Input<'_>) -> bool {
    let name = input.name().to_lowercase();
    name.ends_with(".csv") || name.ends_with(".tsv") || input.options.format == Some("csv")
}

fn tidy(cell: &str) -> &str {
    let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) {
        return cell;
    }
    let cell = cell.trim();
    // An apostrophe that opens no quotation keeps a spreadsheet from taking text for a formula.
    let text = escape::from_cell(cell);
    let is_guarded =
        text.len() < cell.len() && !text.ends_with('\'') && escape::csv_cell(text) == cell;
    if is_guarded { text } else { cell }
}

fn has_no_numbers(cells: &[&str]) -> bool {
    let mut words = cells.iter().flat_map(|cell| cell.split([' ', ';', '\t']));
    !words.any(|word| word.starts_with(|c: char| c.is_ascii_digit()) && cells::is_number(word))
}

/// Whether a later row is the header of another file, which was joined to this one.
fn is_header(names: &[&str], table: &Table) -> bool {
    let is_number = |cell: &&str| cell.parse().is_ok_and(f64::is_finite);
    let is_known = |name: &&&str| table.names().any(|own| own.eq_ignore_ascii_case(name));
    let is_time = |name: &&str| {
        name.len() > 2 && matches!(names::hint(name), Hint::Time { unit: Some(_), .. })
    };
    // A row's time is most often last.
    !names.iter().rev().any(is_number)
        && has_no_numbers(names)
        && (names.iter().filter(is_known).count() > 1 || names.iter().any(is_time))
}

fn is_total(cells: &[&str]) -> bool {
    let first = cells.iter().find(|cell| !cell.is_empty());
    let first = first.map(|cell| cell.trim_end_matches(':').to_lowercase());
    matches!(first.as_deref(), Some("total" | "totals" | "grand total"))
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true);
    builder.delimiter(delimiter).from_reader(text.as_bytes())
}

/// A table for each different header: files that were joined have several.
fn read(input: &Input<'_>) -> Result<Found> {
    let text = input.text;
    limits::check_lines(text)?;
    let (_, mut start, delimiter) = find_header(input).ok_or_else(|| {
        Error::new("found no header that names the columns")
            .with_remedy("start the table with a line such as `kernel,device,TILE,time_ms`")
    })?;
    input.begin_rows(text.lines().count() - 1)?;
    let (mut tables, mut lines) = (Vec::<Table>::new(), log::Lines::new(text));
    let (mut rows, mut record) = (reader(&text[start..], delimiter), StringRecord::new());
    // The column at each place of the current header. A place without a name has none.
    let mut places: Vec<Option<usize>> = Vec::new();
    while rows.read_record(&mut record).map_err(Error::new)? {
        // The reader counts the line ends before a row as part of it.
        let rest = &text[start + record.position().map_or(0, |at| at.byte() as usize)..];
        let rest = rest.trim_start_matches(['\r', '\n']);
        let line = lines.of(rest);
        let cells = Vec::from_iter(record.iter().map(tidy));
        let is_comment = record.len() < places.len() && record.as_slice().starts_with('#');
        let is_last = text[start + rows.position().byte() as usize..]
            .trim_ascii()
            .is_empty();
        match tables.last_mut().filter(|_| !places.is_empty()) {
            _ if is_comment || cells.iter().all(|cell| cell.is_empty()) => {}
            None => {
                places = begin(&mut tables, cells, line, delimiter).map_err(|e| e.at_line(line))?
            }
            Some(table) if is_header(&cells, table) => {
                // It is the start of a file, and is read as one.
                (start, rows) = (log::offset(text, rest), reader(rest, delimiter));
                places.clear();
            }
            Some(_) if is_last && is_total(&cells) => {
                let cause = format!("line {line}: the row of totals is left out");
                input.warn("left-out", &cause, "");
            }
            Some(table) => add_row(table, &cells, &places, line).map_err(|e| e.at_line(line))?,
        }
    }
    let split = |table| google::with_split_ids(table, input);
    let tables: Result<_> = tables.into_iter().map(split).collect();
    tables.map(Found::Tables)
}

/// Goes on with the last table if it has the same columns, and else begins one. Gives the header's places.
fn begin(
    tables: &mut Vec<Table>,
    mut header: Vec<&str>,
    line: usize,
    delimiter: u8,
) -> Result<Vec<Option<usize>>> {
    while header.pop_if(|name| name.is_empty()).is_some() {}
    if let [first @ "", ..] = &mut header[..] {
        *first = UNNAMED;
    }
    let names = || header.iter().copied().filter(|name| !name.is_empty());
    let is_same = |last: &mut Table| {
        last.columns.len() == names().count() && names().all(|name| last.find(name).is_some())
    };
    let mut table = tables.pop_if(is_same).unwrap_or_else(|| {
        let mut table = Table::new(Table::PLAIN);
        (table.line, table.delimiter) = (line, Some(delimiter));
        table
    });
    // Earlier releases read joined files in another way.
    table.is_reread |= !tables.is_empty() || !table.lines.is_empty();
    if let Some(first) = tables.first_mut() {
        first.is_reread = true;
    }
    let mut columns = table.header(names())?.into_iter();
    tables.push(table);
    limits::check(tables.len(), 10_000, "different headers a file")?;
    let place = |name: &&str| (!name.is_empty()).then(|| columns.next()).flatten();
    Ok(header.iter().map(place).collect())
}

fn add_row(table: &mut Table, cells: &[&str], places: &[Option<usize>], line: usize) -> Result<()> {
    let width = places.len();
    if cells.len() < width || cells[width..].iter().any(|cell| !cell.is_empty()) {
        return Err(misfit(cells.len(), width).with_remedy(if cells.len() > width {
            "put quotes round a value that holds the delimiter, such as a time with a decimal comma; \
             where files were joined, start the next header on its own line"
        } else {
            "complete or remove the row; the file may be cut off, or a quote left open"
        }));
    }
    table.begin_row(line)?;
    for (cell, place) in cells.iter().zip(places) {
        if let Some(column) = place {
            table.set(*column, cell, None);
        } else if !cell.is_empty() {
            let error = Error::new(format!("`{cell}` is in a column without a name"));
            return Err(error.with_remedy("name the column in the header, or remove it"));
        }
    }
    Ok(())
}

/// Reads a file that is named like a table, and does not show that it holds results. None for any other.
pub fn read_unproven(input: &Input<'_>) -> Option<Result<Found>> {
    // In a folder it may be any large data set.
    let is_ranked = find_header(input).is_some_and(|found| found.0 == Likeness::Ranked);
    let found = match is_named_so(input) {
        false if !(is_ranked && input.is_named) => return None,
        _ if is_ranked || input.is_named => read(input),
        _ => Err(Error::new("no column gives a time")
            .with_remedy("if it holds results, import it on its own")),
    };
    Some(match found {
        Ok(Found::Tables(tables)) if !input.is_named => Ok(Found::Unproven(tables)),
        other => other.map_err(|error| error.of_kind(ErrorKind::Unrecognised)),
    })
}
