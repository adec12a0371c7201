//! Bounds on what a stranger's files may cost. Each is far above real use.

use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Result};
use crate::model::Measurements;

pub const FILE_BYTES: u64 = 256 << 20;
pub const NESTING: usize = 4;
/// For formats that are read line by line. A JSON document may be one line of any length.
pub const LINE_BYTES: usize = 1 << 20;
/// Parameters, columns and the like. Every row pays for each.
pub const NAMES: usize = 256;

/// How much of something a whole import may have.
pub struct Allowance {
    used: AtomicU64,
    most: u64,
    name: &'static str,
}

impl Allowance {
    const fn new(most: u64, name: &'static str) -> Self {
        Self {
            used: AtomicU64::new(0),
            most,
            name,
        }
    }

    pub fn spend(&self, amount: usize) -> Result<()> {
        let before = self.used.fetch_add(amount as u64, Ordering::Relaxed);
        if before + amount as u64 <= self.most {
            return Ok(());
        }
        Err(
            Error::new(format!("the import is over the limit of {}", self.name))
                .with_remedy("import fewer files at a time"),
        )
    }
}

/// All that an import reads stays in memory until it is saved, so these count over all of its files.
pub struct Budget {
    pub files: Allowance,
    pub unpacked_bytes: Allowance,
    /// A reader that can make many runs of one file spends this as it goes, so that it stops in time.
    pub runs_begun: Allowance,
    /// Likewise for the rows of tables.
    pub rows_begun: Allowance,
    runs: Allowance,
    measurements: Allowance,
    values: Allowance,
}

impl Default for Budget {
    fn default() -> Self {
        let runs = || Allowance::new(200_000, "200,000 runs");
        let measurements = || Allowance::new(10_000_000, "10 million measurements");
        Self {
            files: Allowance::new(200_000, "200,000 files"),
            unpacked_bytes: Allowance::new(2 << 30, "2 GiB unpacked from archives"),
            runs_begun: runs(),
            rows_begun: measurements(),
            runs: runs(),
            measurements: measurements(),
            values: Allowance::new(200_000_000, "200 million parameter values"),
        }
    }
}

impl Budget {
    pub fn count_run(&self, measurements: &Measurements) -> Result<()> {
        self.runs.spend(1)?;
        self.measurements.spend(measurements.len())?;
        self.values
            .spend(measurements.len() * measurements.columns().len())
    }

    /// Fails once any limit is passed. No one file is to blame for that.
    pub fn check(&self) -> Result<()> {
        let all = [
            &self.files,
            &self.unpacked_bytes,
            &self.runs_begun,
            &self.rows_begun,
            &self.runs,
            &self.measurements,
            &self.values,
        ];
        all.into_iter().try_for_each(|allowance| allowance.spend(0))
    }
}

/// Rows that name few of many parameters take far more room than their text.
pub fn check_values(measurements: &Measurements) -> Result<()> {
    Budget::default().count_run(measurements)
}

pub fn check_names(count: usize, noun: &str) -> Result<()> {
    if count > NAMES {
        return Err(Error::new(format!("over the limit of {NAMES} {noun}"))
            .with_remedy("keep only what describes the tuning run"));
    }
    Ok(())
}

/// A table has room for as many parameters, sizes and keys as a run may have, and for as many other columns.
pub fn check_columns(count: usize) -> Result<()> {
    if count > 4 * NAMES {
        return Err(exceeded(format!("{} columns", 4 * NAMES)));
    }
    Ok(())
}

/// Rows that fill few of many columns take far more room than their text.
pub fn check_cells(count: usize) -> Result<()> {
    if count > 200_000_000 {
        return Err(exceeded("200 million cells a table".to_owned()));
    }
    Ok(())
}

pub fn check_tables(count: usize) -> Result<()> {
    if count > 10_000 {
        return Err(exceeded("10,000 different headers a file".to_owned()));
    }
    Ok(())
}

/// A name or a label. Every run of a file holds a copy.
pub const NAME_BYTES: usize = 4096;

pub fn check_name(name: &str) -> Result<&str> {
    if name.len() > NAME_BYTES {
        return Err(
            Error::new(format!("over the limit of {NAME_BYTES} bytes a name"))
                .with_remedy("shorten it"),
        );
    }
    Ok(name)
}

pub fn exceeded(what: String) -> Error {
    Error::new(format!("over the limit of {what}"))
        .with_remedy("unpack or split the input, and import only the tuner files")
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
        .with_remedy("the file may be cut off or encrypted; get a whole copy")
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
