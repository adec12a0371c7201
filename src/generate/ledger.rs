//! Who wrote each file of an output folder: by its banner, or by the list of those that have none, as JSON must not.
//!
//! A line of the list is `name:hash`. The list is committed, so anybody may have written it. A hash shows that its
//! writer knew the file's content; a name shows nothing.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::banner::{self, HEAD_BYTES};
use super::destination::Destination;
use crate::error::Result;
use crate::git::Git;
use crate::hash::StableHash;
use crate::project::{self, Reach};
use crate::{escape, naming, text};

/// Each file's hashes, by its name. It has several while `generate` is at work, and after a merge.
pub type Entries = BTreeMap<String, BTreeSet<String>>;

/// Starts the name of a set's list.
const LIST: &str = ".tunedb-";

pub fn list_name(set: &str) -> String {
    format!("{LIST}{}", naming::identifier(set, "template"))
}

pub fn hash(text: &str) -> String {
    banner::checksum(text).hex(16)
}

pub fn text(lists: &[&Entries]) -> String {
    let entries = lists.iter().copied().flatten();
    let lines = entries.flat_map(|(name, hashes)| hashes.iter().map(move |hash| (name, hash)));
    let lines = BTreeSet::from_iter(lines).into_iter();
    String::from_iter(lines.map(|(name, hash)| format!("{name}:{hash}\n")))
}

/// Who last wrote a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Tunedb,
    /// Somebody who edited what tunedb wrote.
    Editor,
    Stranger,
}

pub struct Ledger<'a> {
    pub entries: Entries,
    /// Whether each line is a file's only entry.
    pub is_tidy: bool,
    /// The sets whose files count as the output's own, as banners spell them.
    sets: BTreeSet<String>,
    destination: &'a Destination,
    /// The files that git could restore. Few runs need to ask.
    restorable: OnceCell<BTreeSet<String>>,
}

impl<'a> Ledger<'a> {
    pub fn read(destination: &'a Destination, set: &str) -> Result<Self> {
        let mut ledger = Self {
            entries: Entries::new(),
            is_tidy: false,
            sets: [escape::comment(set)].into(),
            destination,
            restorable: OnceCell::new(),
        };
        ledger.is_tidy = ledger.add_list(&list_name(set))? == ledger.entries.len();
        Ok(ledger)
    }

    /// Gives the number of its lines.
    fn add_list(&mut self, name: &str) -> Result<usize> {
        project::refuse_links(&self.destination.folder, name)?;
        let bytes = fs::read(self.destination.folder.join(name)).unwrap_or_default();
        let text = text::decode(&bytes);
        let lines = text.lines().filter_map(|line| line.split_once(':'));
        for (name, hash) in lines.filter(|line| naming::is_inside(line.0)) {
            let hashes = self.entries.entry(name.to_owned()).or_default();
            hashes.insert(hash.to_owned());
        }
        Ok(text.lines().count())
    }

    /// Takes over from the sets that the output had before, among the files of these `names`. Gives those sets' lists.
    pub fn inherit<'n>(&mut self, names: &'n [String]) -> Result<Vec<&'n String>> {
        let (mut lists, destination) = (Vec::new(), self.destination);
        for name in names {
            let head = self
                .destination
                .text(name, HEAD_BYTES as u64)
                .unwrap_or_default();
            let set = banner::set(&head, name).filter(|set| !destination.keeps(&list_name(set)));
            self.sets.extend(set.map(str::to_owned));
            let is_list = name
                .strip_prefix(LIST)
                .is_some_and(|set| list_name(set) == *name);
            if is_list && !destination.keeps(name) {
                self.add_list(name)?;
                self.is_tidy = false;
                lists.push(name);
            }
        }
        Ok(lists)
    }

    /// Who last wrote a file of the folder. Those of other sets are a stranger's.
    pub fn author(&self, name: &str) -> Author {
        let is_marked = || {
            let head = self
                .destination
                .text(name, HEAD_BYTES as u64)
                .unwrap_or_default();
            banner::set(&head, name).is_some_and(|set| self.sets.contains(set))
        };
        let is_own = self.entries.contains_key(name) || is_marked();
        let text = is_own
            .then(|| self.destination.text(name, u64::MAX))
            .flatten();
        text.map_or(Author::Stranger, |text| self.author_of(name, &text))
    }

    /// Who last wrote this text. Any set's banner counts.
    pub fn author_of(&self, name: &str, text: &str) -> Author {
        let is_marked = banner::is_marked(text);
        if self.vouches_for(name, text)
            || is_marked && (!banner::is_edited(text) || banner::has_conflict(text))
        {
            Author::Tunedb
        } else if is_marked || self.entries.contains_key(name) {
            Author::Editor
        } else {
            Author::Stranger
        }
    }

    /// Whether a file with this text is as tunedb wrote it, or as git merged two that tunedb wrote.
    fn vouches_for(&self, name: &str, text: &str) -> bool {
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
        let (folder, project) = (&self.destination.folder, &self.destination.project);
        self.restorable.get_or_init(|| match project.reach(folder) {
            Reach::Inside => Git::new(project, folder).unmodified().unwrap_or_default(),
            _ => BTreeSet::new(),
        })
    }
}
