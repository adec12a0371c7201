//! Finds the files in folders and archives. Archives are read in memory, so their paths and links lead nowhere.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use flate2::read::MultiGzDecoder;
use walkdir::{DirEntry, WalkDir};

use super::limits::{self, Amount, Budget, read_all, unreadable};
use super::{Input, Intake, Options, Shared};
use crate::error::{Error, ErrorKind, Result};
use crate::parallel;

/// An archive's files are parsed together once they add up to this much.
const BURST_BYTES: usize = 16 << 20;
const MOST_NESTED: usize = 4;
/// Enough of a file to tell what it is.
const HEAD_BYTES: u64 = 512;

/// Reads everything under `paths`. `progress` is called after each file, with the number of files.
pub fn read_paths(
    paths: &[PathBuf],
    options: &Options,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Intake> {
    let (mut files, mut errors, budget) = (Vec::new(), Vec::new(), Budget::default());
    for path in paths {
        if !path.is_dir() {
            files.push((path.clone(), true));
        } else if let Err(error) = walk(path, &mut files, &budget) {
            errors.push(error.in_file(path.display()));
        }
    }
    budget.check()?;
    let written = |path: &Path| {
        let modified = path.metadata().ok()?.modified().ok()?;
        Some(modified.duration_since(UNIX_EPOCH).ok()?.as_secs())
    };
    let mut intake = read_dated(&files, &open_file, &written, options, progress)?;
    intake.errors.splice(..0, errors);
    Ok(intake)
}

/// A file's content, and its length if that is known.
pub type Opened<'a> = (Box<dyn Read + 'a>, u64);

pub fn open_file<'a>(path: &Path) -> Result<Opened<'a>> {
    let file = File::open(path).map_err(|error| Error::io("open the file", path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    Ok((Box::new(file), size))
}

/// Reads files, wherever `open` finds them. Those that come with `true` must be tuner output.
pub fn read_files<'a>(
    files: &[(PathBuf, bool)],
    open: &(dyn Fn(&Path) -> Result<Opened<'a>> + Sync),
    options: &Options,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Intake> {
    // These are a repository's files, whose times only say when they were checked out.
    read_dated(files, open, &|_| None, options, progress)
}

fn read_dated<'a>(
    files: &[(PathBuf, bool)],
    open: &(dyn Fn(&Path) -> Result<Opened<'a>> + Sync),
    written: &(dyn Fn(&Path) -> Option<u64> + Sync),
    options: &Options,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Intake> {
    let (mut intake, shared) = (Intake::default(), Shared::default());
    shared.budget.spend(Amount::Files, files.len())?;
    let found = parallel::map(files, |(path, is_named)| {
        let name = path.to_string_lossy();
        let mut unpacker = Unpacker {
            input: Input::new("", options, &shared),
            intake: Intake::default(),
            waiting: Vec::new(),
            waiting_bytes: 0,
        };
        unpacker.input.is_named = *is_named;
        unpacker.input.written = written(path).unwrap_or(0);
        match open(path).and_then(|(mut file, size)| unpacker.unpack(&name, &mut file, size, 0)) {
            Ok(()) => unpacker.parse_waiting(),
            // Nothing counts of an archive that is broken.
            Err(error) => {
                unpacker.intake = Intake::default();
                unpacker.intake.errors.push(error.in_file(name));
            }
        }
        progress(files.len());
        unpacker.intake
    });
    shared.budget.check()?;
    found.into_iter().for_each(|found| intake.add(found));
    intake.finish(options, shared)
}

/// What macOS and git leave beside real files.
pub fn is_litter(name: &str) -> bool {
    name == "__MACOSX" || name == ".git" || name.starts_with("._")
}

/// Whether a walk for results looks at this entry.
pub fn is_wanted(entry: &DirEntry) -> bool {
    let database = entry.file_type().is_dir() && entry.path().join("tunedb.toml").exists();
    entry.depth() == 0 || !(database || is_litter(&entry.file_name().to_string_lossy()))
}

fn walk(folder: &Path, files: &mut Vec<(PathBuf, bool)>, budget: &Budget) -> Result<()> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(is_wanted) {
        budget.spend(Amount::Files, 1)?;
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push((entry.into_path(), false)),
            Ok(_) => {}
            // A link that loops or leads nowhere holds no results.
            Err(error) if error.path().is_none_or(Path::is_symlink) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                return Err(Error::io("list the folder", &path, error.into()));
            }
        }
    }
    Ok(())
}

enum Kind {
    Zip,
    Gzip,
    Tar,
    /// An Excel file from before 2007.
    Workbook,
    /// An archive that we cannot open.
    Other(&'static str),
    Binary,
    Text,
}

fn kind(head: &[u8], options: &Options) -> Kind {
    match head {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Kind::Zip,
        [0x1f, 0x8b, ..] => Kind::Gzip,
        _ if head.get(257..262) == Some(b"ustar") && head.contains(&0) => Kind::Tar,
        [b'7', b'z', 0xbc, 0xaf, ..] => Kind::Other("7z"),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => Kind::Other("RAR"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Kind::Other("xz"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Kind::Other("Zstandard"),
        [b'B', b'Z', b'h', _, 0x31, 0x41, ..] => Kind::Other("bzip2"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Kind::Workbook,
        // Some drivers end their strings with a zero byte, and tuners copy it. So a few are still text.
        _ if head.contains(&0) && options.decode(head).0.matches(|c| c < '\t').count() > 8 => {
            Kind::Binary
        }
        _ => Kind::Text,
    }
}

/// Unpacks one file on disk, within the limits.
struct Unpacker<'a> {
    /// What is known of the file or the member that is being read, but for its path and its text.
    input: Input<'a>,
    intake: Intake,
    /// Each file's path, when it was written, and its content.
    waiting: Vec<(String, u64, Vec<u8>)>,
    waiting_bytes: usize,
}

impl Unpacker<'_> {
    fn unpack(&mut self, path: &str, reader: &mut dyn Read, size: u64, depth: usize) -> Result<()> {
        self.input.shared.budget.check()?;
        limits::check(depth, MOST_NESTED, "archives within each other")?;
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        let mut start = reader.take(HEAD_BYTES);
        start.read_to_end(&mut head).map_err(unreadable)?;
        if self.input.is_named && head.is_empty() {
            let remedy = "run the tuner again, or get a whole copy";
            return Err(Error::new("the file is empty").with_remedy(remedy));
        }
        let mut whole = head.as_slice().chain(reader);
        let is_text = match kind(&head, self.input.options) {
            Kind::Gzip => return self.unpack(path, &mut MultiGzDecoder::new(whole), 0, depth + 1),
            Kind::Zip => return self.zip(path, read_all(whole, size)?, depth),
            Kind::Tar => return self.tar(path, &mut whole, depth),
            Kind::Workbook if path.to_lowercase().ends_with(".xls") => return self.workbook(path),
            Kind::Other(name) if self.input.is_named => {
                let how = "unpack it, and import the folder; .zip, .tar and .gz need no unpacking";
                return Err(Error::new(format!("cannot unpack {name} archives")).with_remedy(how));
            }
            kind => matches!(kind, Kind::Text),
        };
        // Weights and programs lie beside results. On disk they cost nothing, whatever their size.
        let mut bytes = Vec::new();
        if is_text || depth > 0 {
            bytes = read_all(whole, size)?;
        }
        if depth > 0 {
            self.spend(Amount::UnpackedBytes, bytes.len())?;
        }
        let bytes = if is_text { bytes } else { Vec::new() };
        self.waiting_bytes += bytes.len();
        self.waiting.push((path.into(), self.input.written, bytes));
        if self.waiting_bytes > BURST_BYTES {
            self.parse_waiting();
        }
        Ok(())
    }

    fn zip(&mut self, path: &str, bytes: Vec<u8>, depth: usize) -> Result<()> {
        self.spend(Amount::UnpackedBytes, bytes.len())?;
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        self.spend(Amount::Files, archive.len())?;
        let sheets = ["xl/workbook.xml", "content.xml"].map(|name| archive.index_for_name(name));
        if sheets.iter().any(Option::is_some) {
            return self.workbook(path);
        }
        for index in 0..archive.len() {
            let mut member = archive.by_index(index).map_err(unreadable)?;
            if member.is_file() {
                self.input.written = member.last_modified().map_or(0, zip_seconds);
                let (name, size) = (member.name_raw().to_vec(), member.size());
                self.member(path, &name, &mut member, size, depth)?;
            }
        }
        Ok(())
    }

    fn workbook(&mut self, path: &str) -> Result<()> {
        let error = Error::new("this is a spreadsheet").of_kind(ErrorKind::Unrecognised);
        let error = error.in_file(path).with_remedy("save it as CSV");
        self.intake.refuse(error, self.input.is_named);
        Ok(())
    }

    fn tar(&mut self, path: &str, reader: &mut dyn Read, depth: usize) -> Result<()> {
        // Raw entries, because the crate would read a long name of any size into memory.
        let mut archive = tar::Archive::new(reader);
        let mut long_name = None;
        for member in archive.entries().map_err(unreadable)?.raw(true) {
            let mut member = member.map_err(unreadable)?;
            let (kind, size) = (member.header().entry_type(), member.size());
            self.spend(Amount::Files, 1)?;
            limits::check_size(size)?;
            if kind.is_gnu_longname() || kind.is_pax_local_extensions() {
                self.spend(Amount::UnpackedBytes, size as usize)?;
                let record = read_all(member, size)?;
                long_name = tar_name(&record, kind.is_gnu_longname()).map(<[u8]>::to_vec);
                continue;
            }
            let name = long_name.take().unwrap_or(member.path_bytes().into());
            if kind.is_file() {
                self.input.written = member.header().mtime().unwrap_or(0);
                self.member(path, &name, &mut member, size, depth)?;
            }
            // The rest of a member must be unpacked to reach the next.
            let rest = std::io::copy(&mut member, &mut std::io::sink()).map_err(unreadable)?;
            self.spend(Amount::UnpackedBytes, rest as usize)?;
        }
        // The checksum of a .gz comes after the last member.
        read_all(archive.into_inner(), 0).map(drop)
    }

    fn member(
        &mut self,
        archive: &str,
        name: &[u8],
        reader: &mut dyn Read,
        size: u64,
        depth: usize,
    ) -> Result<()> {
        // An archive's members need not be tuner output, even if the user named the archive.
        self.input.is_named = false;
        let name = String::from_utf8_lossy(name);
        if name.split(['/', '\\']).any(is_litter) {
            return Ok(());
        }
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(1024))..];
        let path = format!("{archive}/{name}");
        let unpacked = self.unpack(&path, reader, size, depth + 1);
        unpacked.map_err(|error| error.in_file(path))
    }

    fn spend(&self, amount: Amount, count: usize) -> Result<()> {
        self.input.shared.budget.spend(amount, count)
    }

    fn parse_waiting(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let read = parallel::map(&waiting, |(path, written, bytes)| {
            let mut input = self.input;
            (input.path, input.written) = (path, *written);
            Intake::of_file(&input, bytes)
        });
        read.into_iter().for_each(|intake| self.intake.add(intake));
    }
}

/// The name that a GNU or pax record gives the next member.
fn tar_name(record: &[u8], is_gnu: bool) -> Option<&[u8]> {
    if is_gnu {
        return record.split(|&byte| byte == 0).next();
    }
    let mut fields = tar::PaxExtensions::new(record).map_while(|field| field.ok());
    let path = fields.find(|field| field.key_bytes() == b"path")?;
    Some(path.value_bytes())
}

/// A zip holds calendar dates. Only their differences matter.
fn zip_seconds(time: zip::DateTime) -> u64 {
    // Years are counted from March, so that a leap day comes last.
    let months = (u64::from(time.year()) * 12 + u64::from(time.month())).saturating_sub(3);
    let (year, month) = (months / 12, months % 12);
    let days = year * 365 + year / 4 + (153 * month + 2) / 5 + u64::from(time.day());
    ((days * 24 + u64::from(time.hour())) * 60 + u64::from(time.minute())) * 60
        + u64::from(time.second())
}
