//! The list by which `generate` knows its files that have no banner, as JSON must not.
//!
//! A line is `name:hash`. The list is committed, so anybody may have written it. A hash shows that its writer knew the
//! file's content; a name shows nothing.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use super::banner;
use super::destination::Destination;
use crate::error::Result;
use crate::git::Git;
use crate::hash::StableHash;
use crate::project::{self, Reach};
use crate::{naming, text};

/// Each file's hashes, by its name. It has several while `generate` is at work, and after a merge.
pub type Entries = BTreeMap<String, BTreeSet<String>>;

pub fn hash(text: &str) -> String {
    banner::checksum(text).hex(16)
}

pub fn text(lists: &[&Entries]) -> String {
    let entries = lists.iter().copied().flatten();
    let lines = entries.flat_map(|(name, hashes)| hashes.iter().map(move |hash| (name, hash)));
    let lines = BTreeSet::from_iter(lines).into_iter();
    lines
        .map(|(name, hash)| format!("{name}:{hash}\n"))
        .collect()
}

pub struct Ledger<'a> {
    pub path: PathBuf,
    pub entries: Entries,
    /// Whether each line is a file's only entry.
    pub is_tidy: bool,
    destination: &'a Destination,
    /// The files that git could restore. Few runs need to ask.
    restorable: OnceCell<BTreeSet<String>>,
}

impl<'a> Ledger<'a> {
    pub fn read(destination: &'a Destination, templates: &str) -> Result<Self> {
        let name = format!(".tunedb-{}", naming::identifier(templates, "template"));
        project::refuse_links(&destination.folder, &name)?;
        let path = destination.folder.join(name);
        let bytes = fs::read(&path).unwrap_or_default();
        let text = text::decode(&bytes);
        let mut entries = Entries::new();
        for (name, hash) in text.lines().filter_map(|line| line.split_once(':')) {
            if naming::is_inside(name) {
                entries
                    .entry(name.to_owned())
                    .or_default()
                    .insert(hash.to_owned());
            }
        }
        Ok(Self {
            path,
            is_tidy: text.lines().count() == entries.len(),
            entries,
            destination,
            restorable: OnceCell::new(),
        })
    }

    /// Whether a file with this text is as tunedb wrote it, or as git merged two that tunedb wrote.
    pub fn vouches_for(&self, name: &str, text: &str) -> bool {
        let Some(hashes) = self.entries.get(name) else {
            return false;
        };
        // Lists from before format 3 hash the white space too.
        let exact = || StableHash::new().text(&text.replace("\r\n", "\n")).hex(16);
        hashes.contains(&hash(text))
            || hashes.contains(&exact())
            || banner::has_conflict(text)
            || hashes.len() > 1 && self.restorable().contains(name)
    }

    fn restorable(&self) -> &BTreeSet<String> {
        let Destination {
            folder, project, ..
        } = self.destination;
        self.restorable.get_or_init(|| match project.reach(folder) {
            Reach::Inside => Git::new(project, folder).unmodified().unwrap_or_default(),
            _ => BTreeSet::new(),
        })
    }
}
