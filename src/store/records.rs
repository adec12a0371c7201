//! The CSV dialect of the store.

use std::collections::BTreeMap;
use std::fmt::Display;

use csv::ByteRecord;

use super::{RESTORE, toml_file};
use crate::error::{Error, Result};
use crate::escape;

pub fn damaged(cause: impl Display) -> Error {
    Error::new(cause).remedy(RESTORE)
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
                .unwrap_or(error)
                .in_file(file)
                .at_line(line)
        })?;
    }
    Ok(())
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

/// Builds a file's bytes. Unlike `csv::Writer`, it cannot fail, and has a fast path for numbers.
#[derive(Default)]
pub struct Writer(pub String);

impl Writer {
    pub fn text(&mut self, text: &str) -> &mut Self {
        let cell = escape::cell(text);
        if cell.contains([',', '"', '\n', '\r']) {
            self.0.extend(["\"", &cell.replace('"', "\"\""), "\""]);
        } else {
            self.0.push_str(&cell);
        }
        self.0.push(',');
        self
    }

    pub fn small(&mut self, number: u32) {
        match number {
            0..10 => self.0.push(char::from(b'0' + number as u8)),
            _ => self.digits(number),
        }
        self.0.push(',');
    }

    fn digits(&mut self, number: u32) {
        if number >= 10 {
            self.digits(number / 10);
        }
        self.0.push(char::from(b'0' + (number % 10) as u8));
    }

    pub fn line<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) {
        cells
            .into_iter()
            .for_each(|cell| _ = self.text(cell.as_ref()));
        self.0.pop();
        self.0.push('\n');
    }
}

/// A map in one cell: `m=8;n=16`.
pub fn join_map(map: &BTreeMap<String, impl Display>) -> String {
    let quote = |text: &str| {
        text.replace('%', "%25")
            .replace(';', "%3B")
            .replace('=', "%3D")
    };
    let pairs = map
        .iter()
        .map(|(name, value)| format!("{}={}", quote(name), quote(&value.to_string())));
    pairs.collect::<Vec<_>>().join(";")
}

pub fn split_map<T>(
    cell: &str,
    parse: impl Fn(String) -> Result<T>,
) -> Result<BTreeMap<String, T>> {
    let unquote = |text: &str| {
        if text.contains('%') {
            text.replace("%3D", "=")
                .replace("%3B", ";")
                .replace("%25", "%")
        } else {
            text.to_owned()
        }
    };
    let pair = |pair: &str| {
        let (name, value) = pair
            .split_once('=')
            .ok_or_else(|| damaged(format!("`{pair}` is not `name=value`")))?;
        Ok((unquote(name), parse(unquote(value))?))
    };
    cell.split_terminator(';').map(pair).collect()
}
