//! The CSV dialect of the store.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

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

/// Calls `visit` with the cells of each line, the header included. Its errors get the file and the line.
pub fn read(bytes: &[u8], file: &str, mut visit: impl FnMut(&[&str]) -> Result<()>) -> Result<()> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.has_headers(false).flexible(true).from_reader(bytes);
    let mut record = csv::ByteRecord::new();
    let unreadable = |error| damaged(error).in_file(file);
    while reader.read_byte_record(&mut record).map_err(unreadable)? {
        let cells = record
            .iter()
            .map(|cell| str::from_utf8(cell).map(escape::from_cell));
        let visited = match cells.collect::<Result<Vec<_>, _>>() {
            Ok(cells) => visit(&cells),
            Err(_) => Err(damaged("a cell is not UTF-8")),
        };
        visited.map_err(|error| {
            let rest = &bytes[record.position().map_or(0, csv::Position::byte) as usize..];
            // After a CRLF the reader stands on the line feed.
            let before = &bytes[..bytes.len() - rest.trim_ascii_start().len()];
            toml_file::conflict(&String::from_utf8_lossy(bytes))
                .map_or(error, |conflict| conflict.with_remedy(take_one_side(file)))
                .in_file(file)
                .at_line(before.split(|&byte| byte == b'\n').count())
        })?;
    }
    Ok(())
}

/// As [`read`], for the lines below a header, which `header` reads. They must be as wide as that.
pub fn read_below<H>(
    bytes: &[u8],
    file: &str,
    header: impl Fn(&[&str]) -> Result<H>,
    mut visit: impl FnMut(&H, &[&str]) -> Result<()>,
) -> Result<()> {
    let mut first = None;
    read(bytes, file, |cells| match &first {
        None => header(cells).map(|header| first = Some((header, cells.len()))),
        Some((header, width)) if cells.len() == *width => visit(header, cells),
        Some((_, width)) => Err(damaged(format!(
            "{} cells where the header has {width}; the line may be cut off",
            cells.len()
        ))),
    })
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

pub fn number<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| damaged(format!("`{text}` is not a number")))
}

/// Builds a file in memory, where writing cannot fail.
pub struct Writer(csv::Writer<Vec<u8>>);

impl Writer {
    pub fn new() -> Self {
        let mut builder = csv::WriterBuilder::new();
        Self(builder.flexible(true).from_writer(Vec::new()))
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
    const RESERVED: [char; 3] = ['%', ';', '='];
    let mut cell = String::new();
    for (name, value) in map {
        for (text, end) in [(name, '='), (&value.to_string(), ';')] {
            // Only these three are encoded, so that other scripts stay readable.
            for piece in text.split_inclusive(RESERVED) {
                let plain = piece.strip_suffix(RESERVED).unwrap_or(piece);
                cell.push_str(plain);
                cell.extend(piece[plain.len()..].bytes().map(percent_encode_byte));
            }
            cell.push(end);
        }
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
