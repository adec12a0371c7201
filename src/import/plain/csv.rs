//! The plain input as a table, with commas, tabs or semicolons.

use csv::{ReaderBuilder, StringRecord};

use super::columns::{self, Role};
use super::decimals::{self, Evidence};
use super::runs::{self, Cell, Runs};
use crate::error::{Error, Result};
use crate::import::{Draft, Format, Input, limits};
use crate::text;

pub const FORMAT: Format = Format {
    name: "csv",
    detect: |input| Table::find(input).is_some(),
    read,
};

/// How many lines of text may stand above the header.
const TITLE_LINES: usize = 10;
const HEADER_BYTES: usize = 16 << 10;

struct Table<'a> {
    text: &'a str,
    /// The offset of the header.
    start: usize,
    delimiter: u8,
    names: Vec<String>,
}

impl<'a> Table<'a> {
    fn find(input: &Input<'a>) -> Option<Self> {
        let text = input.text;
        let lines = text.split_inclusive(['\n', '\r']).scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.len(), line))
        });
        let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || ",;".contains(c));
        let lines = lines.filter(|(_, line)| !is_blank(line));
        // JSON, or a document or program that quotes a table.
        let is_foreign = |line: &str| {
            line.trim_start().starts_with(['{', '[', '<']) && !line.contains(']')
                || ["```", "~~~", "\"\"\"", "{\""]
                    .iter()
                    .any(|sign| line.contains(sign))
                || line.len() > HEADER_BYTES
        };
        lines
            .take(TITLE_LINES + 1)
            .take_while(|(_, line)| !is_foreign(line))
            .filter(|(_, line)| line.to_ascii_lowercase().contains("time"))
            .flat_map(|(start, line)| [b',', b'\t', b';'].map(|mark| (start, line, mark)))
            .find_map(|(start, line, delimiter)| {
                let header = reader(line, delimiter).into_records().next()?.ok()?;
                let names: Vec<&str> = header.iter().map(str::trim).collect();
                (names.len() > 1 && columns::are_results(&names, input.options)).then(|| Self {
                    text,
                    start,
                    delimiter,
                    names: names.into_iter().map(str::to_owned).collect(),
                })
            })
    }

    fn place(&self, error: Error, offset: usize) -> Error {
        // The reader counts the line ends before a row as part of it.
        let rest = self.text.as_bytes().iter().skip(offset);
        let line_ends = rest.take_while(|byte| b"\r\n".contains(byte)).count();
        error.at_line(text::position(self.text, offset + line_ends).0)
    }

    /// Calls `visit` with each row of results and its offset.
    fn rows(&self, mut visit: impl FnMut(&StringRecord, usize) -> Result<()>) -> Result<()> {
        let mut reader = reader(&self.text[self.start..], self.delimiter);
        let mut record = StringRecord::new();
        let named = self.names.iter().rposition(|name| !name.is_empty());
        let width = named.map_or(0, |last| last + 1);
        while reader.read_record(&mut record).map_err(Error::new)? {
            let offset = self.start + record.position().map_or(0, |at| at.byte() as usize);
            // Files that were joined repeat their header.
            let cells = || {
                record
                    .iter()
                    .map(|cell| cell.trim_start_matches('\u{feff}').trim())
            };
            let is_comment = record.len() < width && record.as_slice().starts_with('#');
            if is_comment || cells().all(str::is_empty) || cells().eq(&self.names) {
                continue;
            }
            let fits = record.len() >= width && cells().skip(width).all(str::is_empty);
            let visited = if fits {
                visit(&record, offset)
            } else {
                Err(wrong_width(record.len(), width))
            };
            visited.map_err(|error| self.place(error, offset))?;
        }
        Ok(())
    }

    fn has_decimal_commas(&self, input: &Input<'_>) -> Result<bool> {
        let is_time = |name: &String| Role::of(name, input.options).is_time();
        let possible = self.delimiter != b',' || self.text.contains('"');
        let Some(time) = self.names.iter().position(is_time).filter(|_| possible) else {
            return Ok(false);
        };
        let mut evidence = Evidence::default();
        self.rows(|row, offset| evidence.add(row.get(time).unwrap_or_default().trim(), offset))?;
        evidence
            .is_comma(self.delimiter)
            .map_err(|(time, offset)| self.place(decimals::ambiguous(time), offset))
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    builder.from_reader(text.as_bytes())
}

fn wrong_width(cells: usize, columns: usize) -> Error {
    let cells_found = text::count(cells, "cell");
    let error = Error::new(format!(
        "the row has {cells_found}, and the header {columns}"
    ));
    error.remedy(if cells > columns {
        "put quotes round a value that holds the delimiter, such as a time with a decimal comma"
    } else {
        "complete or remove the row; the file may be cut off, or a quote left open"
    })
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    limits::check_lines(input.text)?;
    let table = Table::find(input).ok_or_else(runs::no_time_column)?;
    let mut runs = Runs::new(input.options, table.has_decimal_commas(input)?);
    let columns = add_columns(&table.names, &mut runs);
    let columns = columns.map_err(|error| table.place(error, table.start))?;
    table.rows(|row, _| {
        let cells = || columns.iter().zip(row.iter().map(str::trim));
        // pandas and R number the rows in a first column without a name.
        let mut later = cells().skip(1);
        if let Some((_, cell)) = later.find(|(at, cell)| at.is_none() && !cell.is_empty()) {
            return Err(
                Error::new(format!("`{cell}` is in a column without a name"))
                    .remedy("name the column in the header, or remove it"),
            );
        }
        runs.add_row(cells().filter_map(|(at, cell)| Some(((*at)?, Cell::Text(cell)))))
    })?;
    Ok(runs.finish())
}

/// The index of each column that has a name.
fn add_columns(names: &[String], runs: &mut Runs<'_>) -> Result<Vec<Option<usize>>> {
    let add = |name: &String| (!name.is_empty()).then(|| runs.column(name)).transpose();
    let columns = names.iter().map(add).collect::<Result<Vec<_>>>()?;
    runs.check_columns(&columns.iter().flatten().copied().collect::<Vec<_>>())?;
    runs.require_time().map(|()| columns)
}
