//! Bounds on what a stranger's files may cost. Each is far above real use.

use std::fmt::Display;
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, Result};
use crate::model::Measurements;

pub const FILE_BYTES: u64 = 256 << 20;
/// For formats that are read line by line. A JSON document may be one line of any length.
const LINE_BYTES: usize = 1 << 20;
/// Parameters, columns and the like. Every row pays for each.
pub const NAMES: usize = 256;
/// A name or a label. Every run of a file holds a copy.
pub const NAME_BYTES: usize = 4096;
const SPLIT: &str = "unpack or split the input, and import only the tuner files";

/// All that an import reads stays in memory until it is saved, so these count over all of its files.
#[derive(Clone, Copy)]
pub enum Amount {
    Files,
    UnpackedBytes,
    /// A reader spends these two as it goes, so that it stops in time.
    RunsBegun,
    RowsBegun,
    Runs,
    Measurements,
    Values,
}

/// In the order of [`Amount`].
const ALLOWED: [(usize, &str); 7] = [
    (200_000, "200,000 files"),
    (2 << 30, "2 GiB unpacked from archives"),
    (200_000, "200,000 runs"),
    (10_000_000, "10 million measurements"),
    (200_000, "200,000 runs"),
    (10_000_000, "10 million measurements"),
    (200_000_000, "200 million parameter values"),
];

#[derive(Default)]
pub struct Budget([AtomicUsize; ALLOWED.len()]);

impl Budget {
    pub fn spend(&self, amount: Amount, count: usize) -> Result<()> {
        self.0[amount as usize].fetch_add(count, Ordering::Relaxed);
        self.check()
    }

    pub fn count_run(&self, run: &Measurements) -> Result<()> {
        self.spend(Amount::Runs, 1)?;
        self.spend(Amount::Measurements, run.len())?;
        self.spend(Amount::Values, run.len() * run.columns().len())
    }

    /// Fails once any limit is passed. No one file is to blame for that.
    pub fn check(&self) -> Result<()> {
        for (spent, (most, what)) in self.0.iter().zip(ALLOWED) {
            if spent.load(Ordering::Relaxed) > most {
                let error = Error::new(format!("the import is over the limit of {what}"));
                return Err(error.with_remedy("import fewer files at a time"));
            }
        }
        Ok(())
    }
}

fn refuse_if(is_over: bool, limit: impl Display, unit: &str, remedy: &str) -> Result<()> {
    if is_over {
        return Err(Error::new(format!("over the limit of {limit} {unit}")).with_remedy(remedy));
    }
    Ok(())
}

/// A limit on the shape of one file, such as its columns.
pub fn check(count: usize, most: usize, unit: &str) -> Result<()> {
    refuse_if(count > most, most, unit, SPLIT)
}

pub fn check_names(count: usize, noun: &str) -> Result<()> {
    let remedy = "keep only what describes the tuning run";
    refuse_if(count > NAMES, NAMES, noun, remedy)
}

pub fn check_name(name: &str) -> Result<&str> {
    let is_long = name.len() > NAME_BYTES;
    refuse_if(is_long, NAME_BYTES, "bytes a name", "shorten it").map(|()| name)
}

pub fn check_size(bytes: u64) -> Result<()> {
    let is_large = bytes > FILE_BYTES;
    refuse_if(is_large, FILE_BYTES >> 20, "MiB a file, unpacked", SPLIT)
}

pub fn check_lines(text: &str) -> Result<()> {
    let is_long = |line: &str| line.len() > LINE_BYTES;
    text.lines().zip(1..).try_for_each(|(line, number)| {
        // Old Macs end their lines with a carriage return alone.
        let is_over = is_long(line) && line.split('\r').any(is_long);
        refuse_if(is_over, LINE_BYTES >> 20, "MiB a line", SPLIT).map_err(|e| e.at_line(number))
    })
}

pub fn unreadable(error: impl Display) -> Error {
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
