//! The lists under `mirrored/`: which of the sources' files were read, and the runs that each gave.
//!
//! Each update adds a list of its own, so two branches write no common file. A line that is lost or damaged only makes
//! its file be read again.

use std::collections::{BTreeMap, BTreeSet};

use super::files::Files;
use super::layout::{MIRRORED, name_for};
use super::records::{self, Writer};
use crate::error::Result;
use crate::hash::StableHash;

const HEADER: [&str; 3] = ["file", "runs", "checksum"];
const GIT_ATTRIBUTES: &str = "# A line too many does no harm here, so git may keep those of both sides.\n*.csv merge=union\n";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    /// From the project's top. It is a folder, where several files make one run.
    pub file: String,
    pub runs: BTreeSet<String>,
    /// Of the runs, and of the content and the options that they were read from.
    checksum: String,
}

impl Line {
    pub fn new(content: u64, file: String, runs: BTreeSet<String>) -> Self {
        let checksum = checksum(&runs, content);
        Self {
            file,
            runs,
            checksum,
        }
    }

    /// Whether the line is whole, and was written for this content.
    pub fn fits(&self, content: u64) -> bool {
        self.checksum == checksum(&self.runs, content)
    }
}

fn checksum(runs: &BTreeSet<String>, content: u64) -> String {
    let mut hash = StableHash::new();
    runs.iter()
        .fold(hash.number(content), |hash, id| hash.text(id))
        .hex(12)
}

/// Each file's path, and its new bytes or none to delete it.
pub type Changes = Vec<(String, Option<Vec<u8>>)>;

/// By their paths.
#[derive(Default)]
pub struct Lists(BTreeMap<String, Vec<Line>>);

impl Lists {
    pub fn load(files: &dyn Files) -> Result<Self> {
        let mut lists = Self::default();
        for path in files.entries(MIRRORED, ".csv")? {
            let (bytes, mut lines) = (files.read(&path)?.unwrap_or_default(), Vec::new());
            let text = String::from_utf8_lossy(&bytes);
            records::read(text.as_bytes(), &files.show(&path), |cells| {
                if let [file, runs, checksum] = *cells
                    && cells != HEADER
                {
                    lines.push(Line {
                        file: file.to_owned(),
                        runs: runs.split_whitespace().map(str::to_owned).collect(),
                        checksum: checksum.to_owned(),
                    });
                }
                Ok(())
            })?;
            lists.0.insert(path, lines);
        }
        Ok(lists)
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.0.values().flatten()
    }

    /// What it takes for the lists to hold just these lines.
    pub fn changes(&self, wanted: &BTreeSet<&Line>) -> Changes {
        let mut changes = Changes::new();
        let mut new = wanted.clone();
        for (path, lines) in &self.0 {
            let left = Vec::from_iter(lines.iter().filter(|line| wanted.contains(line)));
            left.iter().for_each(|line| _ = new.remove(line));
            if left.len() < lines.len() || left.is_empty() {
                changes.push((path.clone(), (!left.is_empty()).then(|| write(left))));
            }
        }
        if !new.is_empty() {
            let bytes = write(new);
            let name = name_for(&bytes);
            changes.push((format!("{MIRRORED}/{name}.csv"), Some(bytes)));
        }
        if self.0.is_empty() != wanted.is_empty() {
            let text = self.0.is_empty().then(|| GIT_ATTRIBUTES.into());
            changes.push((format!("{MIRRORED}/.gitattributes"), text));
        }
        changes
    }
}

fn write<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.line(HEADER);
    for line in lines {
        let runs = Vec::from_iter(line.runs.iter().map(String::as_str)).join(" ");
        writer.line([&line.file, &runs, &line.checksum]);
    }
    writer.finish()
}
