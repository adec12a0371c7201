//! Brings an output folder up to date, or says how it is not. It changes no file that is not as tunedb wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::banner::{self, HEAD_BYTES, head, mark};
use super::destination::Destination;
use super::ledger::{self, Entries, Ledger};
use super::templates::Templates;
use crate::error::{Error, Result};
use crate::{atomic, escape, project};

/// The differences between a folder and what it should hold.
#[derive(Default)]
pub struct Plan {
    write: Vec<(PathBuf, String)>,
    pub remove: Vec<PathBuf>,
    /// Files that are as they should be.
    pub fresh: usize,
    /// The other versions of tunedb that the files' banners name.
    pub written_by: BTreeSet<String>,
    /// For each file to write that holds somebody's own work, which only `--force` may cost.
    pub objections: Vec<Error>,
    /// What people should know: a sentence for each.
    pub notes: Vec<String>,
    /// Left by a killed process.
    unfinished: Vec<PathBuf>,
    /// The list of unmarked files: its path, its text while both the old and the new files may exist, and its last text.
    ledger: Option<(PathBuf, String, String)>,
}

/// Who last wrote a file.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    Tunedb,
    /// Somebody who edited what tunedb wrote.
    Editor,
    Stranger,
}

impl Plan {
    /// `prune` also finds the files that are no longer made.
    pub fn new(
        destination: &Destination,
        templates: &Templates,
        files: BTreeMap<String, String>,
        prune: bool,
    ) -> Result<Self> {
        let ledger = Ledger::read(destination, &templates.name)?;
        let folder = &destination.folder;
        let author_of = |name: &str| match own_text(folder, name, templates, &ledger) {
            Some(text) => author(name, &text, &ledger),
            None => Author::Stranger,
        };
        // Before the walk, which could otherwise be sent through the whole disk.
        let beside = fs::read_dir(folder).into_iter().flatten().flatten();
        let beside = beside.filter_map(|entry| entry.file_name().into_string().ok());
        let names = || files.keys().chain(ledger.entries.keys());
        let likely = names().cloned().chain(beside);
        destination.check_consent(likely.filter(|name| author_of(name) == Author::Tunedb))?;

        let mut plan = Self::default();
        let patterns = templates.outputs().map(|(_, pattern)| pattern);
        let depths = patterns
            .chain(names().map(String::as_str))
            .map(|name| name.split('/').count());
        let present = plan.survey(folder, depths.max().unwrap_or(1));
        let mut entries = ledger.entries.clone();
        entries.retain(|name, _| !prune && !files.contains_key(name));
        for name in present
            .iter()
            .filter(|name| prune && !files.contains_key(*name))
        {
            match author_of(name) {
                Author::Tunedb => plan.remove.push(folder.join(name)),
                Author::Editor => plan.notes.push(format!(
                    "{} is no longer generated, and stays because it was edited",
                    folder.join(name).display()
                )),
                Author::Stranger => {}
            }
        }

        let (version, mut restamp) = (banner::version(templates.built_in), Vec::new());
        for (name, text) in files {
            let path = destination.path(&name)?;
            let mark = mark(&templates.name, &name);
            if !head(&text).contains(&mark) {
                entries.insert(name.clone(), [ledger::hash(&text)].into());
            }
            let old = match fs::read(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                    plan.write.push((path, text));
                    continue;
                }
                old => old.map_err(|error| Error::io("read the file", &path, error))?,
            };
            let old = String::from_utf8_lossy(&old);
            // git may have checked the file out with CRLF.
            let plain = old.replace("\r\n", "\n");
            if old == text || plain == text {
                plan.fresh += 1;
                continue;
            }
            let stamp = banner::unstamp(&plain, &mark);
            if let Some((other, around)) = stamp.filter(|stamp| stamp.0 != Some(version)) {
                plan.written_by
                    .insert(escape::comment(other.unwrap_or("unknown")));
                if other.is_some()
                    && banner::unstamp(&text, &mark).is_some_and(|new| new.1 == around)
                {
                    restamp.push((path, text));
                    continue;
                }
            }
            let mut sets = templates.built_in.iter();
            let objection = match author(&name, &old, &ledger) {
                Author::Tunedb => None,
                Author::Editor => Some((
                    "the file was edited after tunedb wrote it",
                    "to keep the change, import the file, pin the row or change the template; `tunedb generate --force` overwrites it",
                )),
                Author::Stranger
                    if sets.any(|set| (set.may_replace)(head(&old), &templates.name)) =>
                {
                    None
                }
                Author::Stranger => Some((
                    "tunedb did not write this file, and will not replace it",
                    "delete it, or choose another output folder; `tunedb generate --force` overwrites it",
                )),
            };
            let located = |(cause, remedy)| {
                Error::new(cause)
                    .in_file(path.display())
                    .with_remedy(remedy)
            };
            plan.objections.extend(objection.map(located));
            plan.write.push((path, text));
        }
        // Two people with different versions must not rewrite each other's files for the banner alone.
        if plan.write.is_empty() {
            plan.fresh += restamp.len();
        } else {
            plan.write.extend(restamp);
        }
        plan.update(&ledger, &entries);
        Ok(plan)
    }

    /// The names of the folder's files. Notes the unfinished ones on the way.
    fn survey(&mut self, folder: &Path, depth: usize) -> Vec<String> {
        // The walk follows no link below the folder.
        let entries = WalkDir::new(folder)
            .max_depth(depth)
            .sort_by_file_name()
            .into_iter();
        let paths = entries
            .filter_entry(|entry| !project::is_reserved(entry.file_name().as_ref()))
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path);
        let whole: Vec<PathBuf>;
        (self.unfinished, whole) = paths.partition(|path| atomic::is_unfinished(path));
        whole
            .iter()
            .map(|path| project::name_in(folder, path))
            .collect()
    }

    /// Makes the list say `entries`.
    fn update(&mut self, ledger: &Ledger<'_>, entries: &Entries) {
        // A list with hashes of the older kind is not out of date for that alone.
        let is_settled = self.write.is_empty()
            && entries.keys().eq(ledger.entries.keys())
            && entries.keys().all(|name| {
                let text = fs::read_to_string(ledger.path.with_file_name(name));
                text.is_ok_and(|text| ledger.vouches_for(name, &text))
            });
        if ledger.is_tidy && (*entries == ledger.entries || is_settled) {
            return;
        }
        if entries.is_empty() {
            return self.remove.push(ledger.path.clone());
        }
        let interim = ledger::text(&[entries, &ledger.entries]);
        self.ledger = Some((ledger.path.clone(), interim, ledger::text(&[entries])));
    }

    /// The files that are missing or out of date.
    pub fn written(&self) -> impl Iterator<Item = &PathBuf> {
        let ledger = self.ledger.iter().map(|ledger| &ledger.0);
        self.write.iter().map(|(path, _)| path).chain(ledger)
    }

    pub fn apply(&self) -> Result<()> {
        self.unfinished
            .iter()
            .for_each(|path| _ = fs::remove_file(path));
        if let Some((path, interim, _)) = &self.ledger {
            atomic::write(path, interim.as_bytes())?;
        }
        for path in &self.remove {
            fs::remove_file(path)
                .map_err(|error| Error::io("delete the stale file", path, error))?;
        }
        atomic::write_each(&self.write)?;
        if let Some((path, _, text)) = &self.ledger {
            atomic::write(path, text.as_bytes())?;
        }
        // This fails, as it should, for a folder that still holds something.
        self.remove
            .iter()
            .filter_map(|path| path.parent())
            .for_each(|folder| _ = fs::remove_dir(folder));
        Ok(())
    }
}

fn author(name: &str, text: &str, ledger: &Ledger<'_>) -> Author {
    let is_marked = banner::is_marked(text);
    if ledger.vouches_for(name, text)
        || is_marked && (!banner::is_edited(text) || banner::has_conflict(text))
    {
        Author::Tunedb
    } else if is_marked || ledger.entries.contains_key(name) {
        Author::Editor
    } else {
        Author::Stranger
    }
}

/// A file's text, if its banner or the list says that this set wrote it.
fn own_text(
    folder: &Path,
    name: &str,
    templates: &Templates,
    ledger: &Ledger<'_>,
) -> Option<String> {
    let path = folder.join(name);
    // Reading a pipe, or past the stated length of one of the system's files, may never end.
    let length = path
        .symlink_metadata()
        .ok()
        .filter(|file| file.is_file())?
        .len();
    let read = |length: u64| {
        let mut bytes = Vec::new();
        fs::File::open(&path)
            .ok()?
            .take(length)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let is_own = ledger.entries.contains_key(name)
        || read(length.min(HEAD_BYTES as u64))?.contains(&mark(&templates.name, name));
    is_own.then(|| read(length))?
}
