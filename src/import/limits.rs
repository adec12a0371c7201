//! Bounds on what a stranger's files may cost. Each is far above real use.

use std::io::Read;

use crate::error::{Error, Result};

pub const FILE_BYTES: u64 = 256 << 20;
pub const ARCHIVE_BYTES: u64 = 2 << 30;
pub const FILES: usize = 200_000;
pub const NESTING: usize = 4;
/// For formats that are read line by line. A JSON document may be one line of any length.
pub const LINE_BYTES: usize = 1 << 20;
/// Parameters, columns and the like. Every row pays for each.
pub const NAMES: usize = 256;

pub fn check_names(count: usize, noun: &str) -> Result<()> {
    if count > NAMES {
        return Err(Error::new(format!("over the limit of {NAMES} {noun}"))
            .remedy("keep only what describes the tuning run"));
    }
    Ok(())
}

/// A name or a label. Every run of a file holds a copy.
pub const NAME_BYTES: usize = 4096;

pub fn check_name(name: &str) -> Result<&str> {
    if name.len() > NAME_BYTES {
        return Err(
            Error::new(format!("over the limit of {NAME_BYTES} bytes a name")).remedy("shorten it"),
        );
    }
    Ok(name)
}

pub fn exceeded(what: String) -> Error {
    Error::new(format!("over the limit of {what}"))
        .remedy("unpack or split the input, and import only the tuner files")
}

pub fn check_size(bytes: u64) -> Result<()> {
    if bytes > FILE_BYTES {
        Err(exceeded(format!(
            "{} MiB a file, unpacked",
            FILE_BYTES >> 20
        )))
    } else {
        Ok(())
    }
}

pub fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot unpack: {error}"))
        .remedy("the file may be cut off or encrypted; get a whole copy")
}

/// Reads to the end, whatever size was `claimed`, but never far past the limit.
pub fn read_all(reader: impl Read, claimed: u64) -> Result<Vec<u8>> {
    check_size(claimed)?;
    let mut bytes = Vec::with_capacity(claimed as usize + 1);
    let mut reader = reader.take(FILE_BYTES);
    reader.read_to_end(&mut bytes).map_err(unreadable)?;
    let more = reader.into_inner().read(&mut [0]).map_err(unreadable)?;
    check_size((bytes.len() + more) as u64).map(|()| bytes)
}

pub fn check_lines(text: &str) -> Result<()> {
    // Old Macs end their lines with a carriage return alone.
    let is_long = |line: &str| line.len() > LINE_BYTES;
    match text
        .lines()
        .position(|line| is_long(line) && line.split('\r').any(is_long))
    {
        Some(at) => Err(exceeded(format!("{} MiB a line", LINE_BYTES >> 20)).at_line(at + 1)),
        None => Ok(()),
    }
}
