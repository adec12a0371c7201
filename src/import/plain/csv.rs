//! A table with commas, tabs or semicolons.

use csv::{ReaderBuilder, StringRecord};

use super::names::{self, Hint};
use super::recognise::{Likeness, likeness};
use super::{Table, cells};
use crate::error::{Error, ErrorKind, Result};
use crate::import::benchmarks::google;
use crate::import::{Format, Found, Input, limits};
use crate::{escape, text};

pub const FORMAT: Format = Format {
    name: "csv",
    detect: |input| find_header(input).is_some_and(|found| found.0 == Likeness::Results),
    read: |input| {
        let tables = tables(input)?
            .into_iter()
            .map(|table| google::with_split_ids(table, input.options));
        tables.collect::<Result<_>>().map(Found::Tables)
    },
};

/// What pandas calls a first column without a name.
pub const UNNAMED: &str = "Unnamed: 0";

/// How many lines of text may stand above the header.
const TITLE_LINES: usize = 10;
const HEADER_BYTES: usize = 16 << 10;

/// Of the first lines, the widest that could be a header: what it is like, its offset, and the delimiter.
fn find_header(input: &Input<'_>) -> Option<(Likeness, usize, u8)> {
    let lines = input
        .text
        .split_inclusive(['\n', '\r'])
        .scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.len(), line))
        });
    let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || ",;".contains(c));
    // JSON, or a document or program that quotes a table.
    let is_foreign = |line: &str| {
        line.trim_start().starts_with(['{', '[', '<']) && !line.contains(']')
            || ["```", "~~~", "\"\"\"", "{\""]
                .iter()
                .any(|sign| line.contains(sign))
            || line.len() > HEADER_BYTES
    };
    let lines = lines.filter(|(_, line)| !is_blank(line));
    let lines: Vec<_> = lines
        .take(TITLE_LINES + 2)
        .take_while(|(_, line)| !is_foreign(line))
        .collect();
    let mut found = Vec::new();
    for (at, &(start, line)) in lines.iter().enumerate().take(TITLE_LINES + 1) {
        for delimiter in [b',', b'\t', b';']
            .into_iter()
            .filter(|&mark| line.as_bytes().contains(&mark))
        {
            let record = |line| reader(line, delimiter).into_records().next()?.ok();
            let header = record(line).unwrap_or_default();
            let names: Vec<&str> = header
                .iter()
                .map(tidy)
                .filter(|name| !name.is_empty())
                .collect();
            // Prose and logs have commas too, and seldom as many in the next line.
            let is_table = is_named_so(input)
                || names.iter().any(|name| names::standard(name).is_some())
                || lines
                    .get(at + 1)
                    .and_then(|next| record(next.1))
                    .is_some_and(|next| next.len() >= names.len());
            if names.len() > 1 && is_table && has_no_numbers(&names) {
                found.push(((likeness(&names, input), names.len()), start, delimiter));
            }
        }
    }
    let best = found.into_iter().rev().max_by_key(|found| found.0)?;
    Some((best.0.0, best.1, best.2))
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
    let is_number = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) && cells::number(word).is_some()
    };
    !cells
        .iter()
        .any(|cell| cell.split([' ', ';', '\t']).any(is_number))
}

/// Whether a later row is the header of another file, which was joined to this one.
fn is_header(names: &[&str], table: &Table) -> bool {
    // A row's time is most often last.
    if names
        .iter()
        .rev()
        .any(|cell| cell.parse().is_ok_and(f64::is_finite))
    {
        return false;
    }
    let is_known = |name: &&&str| {
        table
            .columns
            .iter()
            .any(|column| column.name.eq_ignore_ascii_case(name))
    };
    let is_time = |name: &&str| {
        name.len() > 2 && matches!(names::hint(name), Hint::Time { unit: Some(_), .. })
    };
    has_no_numbers(names)
        && (names.iter().filter(is_known).count() > 1 || names.iter().any(is_time))
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    builder.from_reader(text.as_bytes())
}

/// One for each different header: files that were joined have several.
fn tables(input: &Input<'_>) -> Result<Vec<Table>> {
    limits::check_lines(input.text)?;
    let (_, mut start, delimiter) = find_header(input).ok_or_else(|| {
        Error::new("found no header that names the columns")
            .with_remedy("start the table with a line such as `kernel,device,TILE,time_ms`")
    })?;
    input
        .shared
        .budget
        .rows_begun
        .spend(input.text.lines().count() - 1)?;
    let mut tables: Vec<Table> = Vec::new();
    let (bytes, mut line, mut counted) = (input.text.as_bytes(), 1, 0);
    let (mut rows, mut record) = (reader(&input.text[start..], delimiter), StringRecord::new());
    // The column at each place of the current header. A place without a name has none.
    let mut places: Vec<Option<usize>> = Vec::new();
    while rows.read_record(&mut record).map_err(Error::new)? {
        // The reader counts the line ends before a row as part of it.
        let offset = start + record.position().map_or(0, |at| at.byte() as usize);
        let offset = offset
            + bytes[offset..]
                .iter()
                .take_while(|byte| b"\r\n".contains(byte))
                .count();
        line += bytes[counted..offset]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        counted = offset;
        let tidied = Vec::from_iter(record.iter().map(tidy));
        let cells = || tidied.iter().copied();
        let is_comment = record.len() < places.len() && record.as_slice().starts_with('#');
        if is_comment || cells().all(str::is_empty) {
            continue;
        }
        let Some(table) = tables.last_mut().filter(|_| !places.is_empty()) else {
            places = begin(&mut tables, &tidied, line, delimiter)
                .map_err(|error| error.at_line(line))?;
            continue;
        };
        if is_header(&tidied, table) {
            // It is the start of a file, and is read as one.
            (start, rows) = (offset, reader(&input.text[offset..], delimiter));
            places.clear();
            continue;
        }
        let first = cells()
            .find(|cell| !cell.is_empty())
            .unwrap_or_default()
            .trim_end_matches(':');
        if ["total", "totals", "grand total"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word))
            && bytes[start + rows.position().byte() as usize..]
                .trim_ascii()
                .is_empty()
        {
            input.warn(
                "left-out",
                format!("{}: line {line}: the row of totals is left out", input.path),
                "",
            );
            continue;
        }
        check_row(&tidied, &places)
            .and_then(|()| table.begin_row(line))
            .map_err(|error| error.at_line(line))?;
        for (cell, column) in cells()
            .zip(&places)
            .filter_map(|(cell, place)| Some((cell, (*place)?)))
        {
            table.set(column, cell, None);
        }
    }
    Ok(tables)
}

/// Goes on with the last table if it has the same columns, and else begins one.
fn begin(
    tables: &mut Vec<Table>,
    header: &[&str],
    line: usize,
    delimiter: u8,
) -> Result<Vec<Option<usize>>> {
    let width = header
        .iter()
        .rposition(|name| !name.is_empty())
        .map_or(0, |last| last + 1);
    let mut header = header[..width].to_vec();
    header
        .iter_mut()
        .take(1)
        .filter(|name| name.is_empty())
        .for_each(|name| *name = UNNAMED);
    let names = || header.iter().copied().filter(|name| !name.is_empty());
    let is_same = |last: &mut Table| {
        last.columns.len() == names().count() && names().all(|name| last.find(name).is_some())
    };
    let mut table = tables.pop_if(is_same).unwrap_or_else(|| {
        let mut table = Table::plain();
        (table.line, table.delimiter, table.is_reread) =
            (line, Some(delimiter), !tables.is_empty());
        table
    });
    tables
        .iter_mut()
        .take(1)
        .for_each(|first| first.is_reread = true);
    table.is_reread |= !table.lines.is_empty();
    let mut columns = table.header(names())?.into_iter();
    tables.push(table);
    limits::check_tables(tables.len())?;
    Ok(header
        .iter()
        .map(|name| {
            if name.is_empty() {
                None
            } else {
                columns.next()
            }
        })
        .collect())
}

fn check_row(cells: &[&str], places: &[Option<usize>]) -> Result<()> {
    let width = places.len();
    if cells.len() < width || cells[width..].iter().any(|cell| !cell.is_empty()) {
        let found = text::count(cells.len(), "cell");
        let error = Error::new(format!("the row has {found}, and the header {width}"));
        return Err(error.with_remedy(if cells.len() > width {
            "put quotes round a value that holds the delimiter, such as a time with a decimal comma; \
             where files were joined, start the next header on its own line"
        } else {
            "complete or remove the row; the file may be cut off, or a quote left open"
        }));
    }
    match cells
        .iter()
        .zip(places)
        .find(|(cell, place)| place.is_none() && !cell.is_empty())
    {
        Some((cell, _)) => Err(
            Error::new(format!("`{cell}` is in a column without a name"))
                .with_remedy("name the column in the header, or remove it"),
        ),
        None => Ok(()),
    }
}

/// Reads a file that is named like a table, and does not show that it holds results. None for any other.
pub fn read_unproven(input: &Input<'_>) -> Option<Result<Found>> {
    // In a folder it may be any large data set.
    let is_ranked = find_header(input).is_some_and(|found| found.0 == Likeness::Ranked);
    let found = match is_named_so(input) {
        false if !(is_ranked && input.is_named) => return None,
        _ if is_ranked || input.is_named => (FORMAT.read)(input),
        _ => Err(Error::new("no column gives a time")
            .with_remedy("if it holds results, import it on its own")),
    };
    Some(match found {
        Ok(Found::Tables(tables)) if !input.is_named => Ok(Found::Unproven(tables)),
        other => other.map_err(|error| error.of_kind(ErrorKind::Unrecognised)),
    })
}
