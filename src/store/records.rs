//! The CSV dialect of the store.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use csv::ByteRecord;
use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::layout::SHELVES;
use super::toml_file;
use crate::error::{Error, ErrorKind, Result};
use crate::escape;

pub fn damaged(cause: impl Display) -> Error {
    Error::new(cause)
        .of_kind(ErrorKind::Damaged)
        .with_remedy("restore the file from version control")
}

/// Calls `visit` with each record, the header included. Its errors get the file and the line.
pub fn read(
    bytes: &[u8],
    file: &str,
    mut visit: impl FnMut(&ByteRecord) -> Result<()>,
) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes);
    let mut record = ByteRecord::new();
    while reader
        .read_byte_record(&mut record)
        .map_err(|error| damaged(error).in_file(file))?
    {
        visit(&record).map_err(|error| {
            let start = record
                .position()
                .map_or(0, |position| position.byte() as usize);
            // After a CRLF the reader stands on the line feed.
            let start = start
                + bytes[start..]
                    .iter()
                    .take_while(|byte| b"\r\n".contains(byte))
                    .count();
            let line = bytes[..start].iter().filter(|&&byte| byte == b'\n').count() + 1;
            toml_file::conflict(&String::from_utf8_lossy(bytes))
                .map(|conflict| conflict.with_remedy(take_one_side(file)))
                .unwrap_or(error)
                .in_file(file)
                .at_line(line)
        })?;
    }
    Ok(())
}

/// Runs and their measurements are in several files, which must all come from the same side.
fn take_one_side(file: &str) -> String {
    let is_device = |folder: &&Path| {
        let shelf = folder.parent().and_then(Path::file_name);
        shelf.is_some_and(|shelf| SHELVES.iter().any(|name| shelf == *name))
    };
    let folder = Path::new(file).ancestors().find(is_device);
    format!(
        "take one side whole, with `git restore --source=HEAD --staged --worktree {}`, and import the other side's tuner files again",
        folder.unwrap_or(Path::new(file)).display()
    )
}

pub fn check_width(record: &ByteRecord, width: usize) -> Result<()> {
    if record.len() == width {
        return Ok(());
    }
    Err(damaged(format!(
        "{} cells where the header has {width}; the line may be cut off",
        record.len()
    )))
}

pub fn text(cell: &[u8]) -> Result<&str> {
    str::from_utf8(cell)
        .map(escape::from_cell)
        .map_err(|_| damaged("a cell is not UTF-8"))
}

pub fn number<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| damaged(format!("`{text}` is not a number")))
}

/// Builds a file in memory, where writing cannot fail.
pub struct Writer(csv::Writer<Vec<u8>>);

impl Writer {
    pub fn new() -> Self {
        Self(
            csv::WriterBuilder::new()
                .flexible(true)
                .from_writer(Vec::new()),
        )
    }

    pub fn line<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) {
        let cells = cells
            .into_iter()
            .map(|cell| escape::csv_cell(cell.as_ref()).into_owned());
        _ = self.0.write_record(cells);
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_inner().unwrap_or_default()
    }
}

/// A map in one cell: `m=8;n=16`.
pub fn join_map(map: &BTreeMap<String, impl Display>) -> String {
    let mut cell = String::new();
    let mut add = |text: &str, end: char| {
        for c in text.chars() {
            // Only these three are encoded, so that other scripts stay readable.
            match c {
                '%' | ';' | '=' => cell.push_str(percent_encode_byte(c as u8)),
                _ => cell.push(c),
            }
        }
        cell.push(end);
    };
    for (name, value) in map {
        add(name, '=');
        add(&value.to_string(), ';');
    }
    cell.pop();
    cell
}

pub fn split_map<T>(
    cell: &str,
    parse: impl Fn(String) -> Result<T>,
) -> Result<BTreeMap<String, T>> {
    let unquote = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pair = |pair: &str| {
        let (name, value) = pair
            .split_once('=')
            .ok_or_else(|| damaged(format!("`{pair}` is not `name=value`")))?;
        Ok((unquote(name), parse(unquote(value))?))
    };
    cell.split_terminator(';').map(pair).collect()
}
