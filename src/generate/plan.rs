//! Brings an output folder up to date, or says how it is not. It changes no file that is not as tunedb wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::banner::{self, head, mark};
use super::destination::Destination;
use super::ledger::{self, Author, Entries, Ledger};
use super::sets::BuiltIn;
use super::templates::Templates;
use crate::error::{Error, Result, refuse};
use crate::{atomic, escape, project};

/// How far below a folder the files of an output's former set are looked for.
const FORMER_DEPTH: usize = 4;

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
    /// The file that shields a set in the folder of another's output.
    shield: Option<(PathBuf, &'static str)>,
}

impl Plan {
    /// `prune` also finds the files that are no longer made.
    pub fn new(
        destination: &Destination,
        templates: &Templates,
        files: BTreeMap<String, String>,
        prune: bool,
    ) -> Result<Self> {
        let (folder, list) = (&destination.folder, ledger::list_name(&templates.name));
        let mut ledger = Ledger::read(destination, &templates.name)?;
        // Before the walk, which could otherwise be sent through the whole disk.
        let names = Vec::from_iter(files.keys().chain(ledger.entries.keys()).cloned());
        let likely = names.iter().cloned().chain(project::entries(folder));
        let mut own = likely
            .filter(|name| ledger.author(name) == Author::Tunedb)
            .peekable();
        // An output whose folder has none of its set's files may have had another set until now.
        let is_switched = own.peek().is_none() && prune && destination.lists(&list);
        destination.check_consent(own)?;

        let mut plan = Self {
            shield: destination.shield(&list),
            ..Self::default()
        };
        let patterns = templates.outputs().map(|(_, pattern)| pattern.0);
        let depths = patterns
            .chain(names.iter().map(String::as_str))
            .map(|name| name.split('/').count());
        let depth = depths.chain(is_switched.then_some(FORMER_DEPTH)).max();
        let present = plan.survey(folder, depth.unwrap_or(1));
        let lists = ledger.inherit(if is_switched { &present } else { &[] })?;
        let mut entries = ledger.entries.clone();
        entries.retain(|name, _| !prune && !files.contains_key(name));
        for name in present
            .iter()
            .filter(|name| prune && !files.contains_key(*name))
        {
            match ledger.author(name) {
                Author::Tunedb => plan.remove.push(folder.join(name)),
                Author::Editor => plan.notes.push(format!(
                    "{} is no longer generated, and stays because it was edited",
                    folder.join(name).display()
                )),
                Author::Stranger => {}
            }
        }
        plan.remove
            .extend(lists.iter().map(|name| folder.join(name)));

        let (version, mut restamp) = (banner::version(templates.built_in), Vec::new());
        for (name, text) in files {
            let path = destination.path(&name)?;
            let mark = mark(&templates.name, &name);
            if !head(&text).contains(&mark) {
                entries.insert(name.clone(), [ledger::hash(&text)].into());
            }
            let Some(old) = project::unless_missing(fs::read(&path), "read the file", &path)?
            else {
                plan.write.push((path, text));
                continue;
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

            let may_replace = |set: &BuiltIn| (set.may_replace)(head(&old), &templates.name);
            let objection = match ledger.author_of(&name, &old) {
                Author::Editor => refuse(
                    "the file was edited after tunedb wrote it",
                    "to keep the change, import the file, pin the row or change the template; `tunedb generate --force` overwrites it",
                ),
                Author::Stranger if !templates.built_in.iter().any(may_replace) => refuse(
                    "tunedb did not write this file, and will not replace it",
                    "delete it, or choose another output folder; `tunedb generate --force` overwrites it",
                ),
                _ => Ok(()),
            };
            plan.objections
                .extend(objection.err().map(|error| error.in_file(path.display())));
            plan.write.push((path, text));
        }
        // Two people with different versions must not rewrite each other's files for the banner alone.
        if plan.write.is_empty() {
            plan.fresh += restamp.len();
        } else {
            plan.write.extend(restamp);
        }
        plan.update(folder.join(list), &ledger, &entries);
        Ok(plan)
    }

    /// The names of the folder's files. Notes the unfinished ones on the way.
    fn survey(&mut self, folder: &Path, depth: usize) -> Vec<String> {
        // The walk follows no link below the folder.
        let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name();
        let paths = walk
            .into_iter()
            .filter_entry(|entry| !project::is_reserved(entry.file_name().as_ref()))
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path);
        let whole: Vec<PathBuf>;
        (self.unfinished, whole) = paths.partition(|path| atomic::is_unfinished(path));
        Vec::from_iter(whole.iter().map(|path| project::name_in(folder, path)))
    }

    /// Makes the list at `path` say `entries`.
    fn update(&mut self, path: PathBuf, ledger: &Ledger<'_>, entries: &Entries) {
        // A list with hashes of the older kind is not out of date for that alone.
        let is_settled = self.write.is_empty()
            && entries.keys().eq(ledger.entries.keys())
            && entries
                .keys()
                .all(|name| ledger.author(name) == Author::Tunedb);
        if ledger.is_tidy && (*entries == ledger.entries || is_settled) {
            return;
        }
        if entries.is_empty() {
            return self.remove.extend(path.exists().then_some(path));
        }
        let interim = ledger::text(&[entries, &ledger.entries]);
        self.ledger = Some((path, interim, ledger::text(&[entries])));
    }

    /// The files that are missing or out of date.
    pub fn written(&self) -> impl Iterator<Item = &PathBuf> {
        let ledger = self.ledger.iter().map(|ledger| &ledger.0);
        self.write.iter().map(|(path, _)| path).chain(ledger)
    }

    pub fn apply(&self) -> Result<()> {
        for path in &self.unfinished {
            _ = fs::remove_file(path);
        }
        if let Some((path, text)) = &self.shield {
            atomic::write(path, text.as_bytes())?;
        }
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
        for folder in self.remove.iter().filter_map(|path| path.parent()) {
            _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}
