//! Makes a database hold just what its sources do, beside the runs that were imported by hand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::import::{Imported, Importing, SkipReason, for_readers};
use super::import_request::Import;
use super::source_files::{SourceFiles, Tree, WorkTree};
use super::state::Edit;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::import::{Warning, read_files};
use crate::model::{Contents, Settings};
use crate::store::mirrored_file::{Changes, Line, Lists};
use crate::text;

/// How to [mirror](Edit::mirror) a database's sources. Each has its own options in `tunedb.toml`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Mirror {
    skip_bad: bool,
    on_progress: Option<fn(usize)>,
}

impl Mirror {
    /// A broken file stops it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to go on past broken files in every source. Such a file keeps the runs that it gave before.
    pub fn skip_bad(mut self, skip: bool) -> Self {
        self.skip_bad = skip;
        self
    }

    /// As [`Import::on_progress`].
    pub fn on_progress(mut self, notify: fn(usize)) -> Self {
        self.on_progress = Some(notify);
        self
    }
}

/// How the sources differed from what the database had of them. Files are named from the project's top.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Mirrored {
    /// The files that were read for the first time.
    pub new: Vec<String>,
    /// Those that were read again, since they or their source's options have changed, or their runs were removed.
    pub changed: Vec<String>,
    /// Those that are gone, or are in no source any more.
    pub deleted: Vec<String>,
    /// How many were not read again.
    pub unchanged: usize,
    /// How many runs went with the changed and the deleted files.
    pub removed: usize,
}

impl Edit {
    /// Imports the new and changed files of each `[[source]]` in `tunedb.toml`, and removes the runs that no file of a
    /// source gives any more. Runs that were imported by hand stay.
    ///
    /// # Errors
    ///
    /// If there is no source, one is missing or leads out of the project, or as for [`import`](Self::import).
    pub fn mirror(&mut self, how: &Mirror) -> Result<Imported> {
        let (contents, lists) = (
            self.whole_contents()?,
            Lists::load(self.transaction.files())?,
        );
        if contents.settings.sources.is_empty() && lists.lines().next().is_none() {
            return Err(Error::new("no files are named, and no source is listed")
                .in_file(&contents.settings.file)
                .with_remedy("run `tunedb update PATH`, or add a [[source]] entry with path = \"../results\""));
        }
        let work_tree = WorkTree::around(&self.root)?;
        let (contents, imported, lists) = mirror(&self.after, &self.root, &lists, &work_tree, how)?;
        self.adopt(Database::of(contents), None);
        self.lists = lists;
        Ok(imported)
    }
}

/// `before`, the database at `root`, as it is once it mirrors the files in `tree`; and how its `lists` then change.
pub fn mirror(
    before: &Database,
    root: &Path,
    lists: &Lists,
    tree: &dyn Tree,
    how: &Mirror,
) -> Result<(Contents, Imported, Changes)> {
    let settings = &before.contents.settings;
    let imports = imports(settings, how)?;
    let files = SourceFiles::find(root, settings, tree)?;
    let stored = FxHashSet::from_iter(before.contents.runs().map(|(_, run)| run.id.as_str()));
    let is_stored = |line: &Line| line.runs.iter().all(|id| stored.contains(id.as_str()));
    let (current, stale): (BTreeSet<&Line>, BTreeSet<&Line>) = lists
        .lines()
        .partition(|line| line.fits(files.content(&line.file)) && is_stored(line));

    let mut importing = Importing::new(Contents::clone(&before.contents));
    let mut reading = Reading::default();
    let settled = FxHashSet::from_iter(
        current
            .iter()
            .flat_map(|line| files.under(&line.file))
            .map(|file| file.0),
    );
    let fruitful = FxHashSet::from_iter(
        stale
            .iter()
            .filter(|line| !line.runs.is_empty())
            .map(|line| &line.file),
    );
    for (source, import) in imports.iter().enumerate() {
        let own = files
            .by_name
            .iter()
            .filter(|(_, file)| file.source == source);
        let (old, unread): (Vec<_>, Vec<_>) = own.partition(|(name, _)| settled.contains(name));
        // A file that gave results must still be a tuner's, or they would go without a word.
        let unread = Vec::from_iter(
            unread
                .into_iter()
                .map(|(name, file)| (file.path.clone(), fruitful.contains(name))),
        );
        if unread.is_empty() {
            continue;
        }
        let located = |error: Error| match error.file() {
            None => error
                .in_file(&settings.file)
                .at_line(settings.sources[source].line),
            Some(_) => error,
        };
        let options = import
            .options(
                for_readers(&importing.contents),
                &importing.contents.devices,
            )
            .map_err(located)?;
        let mut intake = read_files(
            &unread,
            &|path| tree.open(path),
            &options,
            &import.on_progress,
        )
        .map_err(located)?;
        // An option may well be meant for the files that were not read.
        intake
            .warnings
            .retain(|warning| old.is_empty() || warning.code != "unused-flag");
        for draft in &mut intake.drafts {
            draft.run.filing.is_mirrored = true;
            reading.runs.entry(files.owner(&draft.path)).or_default();
        }
        for path in &intake.empty {
            reading.runs.entry(files.owner(path)).or_default();
        }
        for arrival in importing.add(intake, import)? {
            reading.add(files.owner(&arrival.file), &arrival.id, &arrival.source);
        }
    }

    // A broken file keeps its old line, and so what it gave while it was whole. Each update names it again.
    let broken = importing
        .skipped
        .iter()
        .filter(|skipped| matches!(skipped.why, SkipReason::Broken(_)));
    let mut broken = BTreeSet::from_iter(broken.map(|skipped| files.owner(&skipped.file)));
    // An archive with sound members does not count as broken.
    broken.retain(|file| reading.runs.get(file).is_none_or(BTreeSet::is_empty));
    reading.runs.retain(|file, _| !broken.contains(file));
    let line = |(file, runs): (String, _)| Line::new(files.content(&file), file, runs);
    let new = Vec::from_iter(reading.runs.into_iter().map(line));
    let is_gone = |line: &&&Line| files.under(&line.file).next().is_none();
    let missing = stale
        .iter()
        .filter(is_gone)
        .filter(|line| !line.runs.is_empty() && is_stored(line));
    let missing = Vec::from_iter(
        missing
            .map(|line| line.file.as_str())
            .filter(|name| files.is_in_a_source(name)),
    );
    // A file that git ignores is in nobody's checkout but its author's, so its absence shows nothing.
    let unknowable = tree.ignored(&missing);
    let just_read = tree.ignored(&Vec::from_iter(new.iter().map(|line| line.file.as_str())));
    for (names, cause) in [
        (
            &unknowable,
            "missing, but ignored by git, so their runs stay",
        ),
        (
            &just_read,
            "ignored by git, so their runs will stay even if they are deleted",
        ),
    ] {
        importing.warnings.extend((!names.is_empty()).then(|| {
            let remedy = "commit a source's files, with a `!` line in .gitignore; `tunedb remove` takes runs out";
            Warning::new("ignored-source", format!("{cause}: {}", text::some_of(names, 3)), remedy)
        }));
    }
    let held = BTreeSet::from_iter(broken.iter().map(String::as_str).chain(unknowable));
    let held = stale
        .iter()
        .filter(|line| held.contains(line.file.as_str()));
    let old = BTreeSet::from_iter(current.iter().chain(held).copied());
    let wanted = BTreeSet::from_iter(old.iter().copied().chain(&new));

    let names = |lines: &mut dyn Iterator<Item = &Line>| {
        BTreeSet::from_iter(lines.map(|line| line.file.clone()))
    };
    let (had, has) = (
        names(&mut lists.lines()),
        names(&mut wanted.iter().copied()),
    );
    let (changed, first_read) = names(&mut new.iter())
        .into_iter()
        .partition(|name| had.contains(name));
    let mirrored = Mirrored {
        new: first_read,
        changed,
        deleted: had.difference(&has).cloned().collect(),
        unchanged: settled.len(),
        removed: sweep(&mut importing.contents, &old, &reading.names),
    };
    let (contents, mut imported) = importing.finish(before, root)?;
    imported.sources = Some(mirrored);
    Ok((contents, imported, lists.changes(&wanted)))
}

/// One for each source.
fn imports(settings: &Settings, how: &Mirror) -> Result<Vec<Import>> {
    let imports = settings.sources.iter().map(|entry| {
        let located = |error: Error| error.in_file(&settings.file).at_line(entry.line);
        let mut import = Import::with_options(&entry.options).map_err(located)?;
        import.skip_bad |= how.skip_bad;
        Ok(how
            .on_progress
            .into_iter()
            .fold(import, Import::on_progress))
    });
    imports.collect()
}

/// Removes the mirrored runs that no `old` line has and that were not just read, and counts them.
///
/// `names` has those that were read, each with the name of its file, which may have been another until now.
fn sweep(
    contents: &mut Contents,
    old: &BTreeSet<&Line>,
    names: &BTreeMap<String, String>,
) -> usize {
    let listed = FxHashSet::from_iter(old.iter().flat_map(|line| &line.runs));
    let mut removed = 0;
    for entry in &mut contents.devices {
        entry.runs.retain_mut(|run| {
            if !run.filing.is_mirrored || listed.contains(&run.id) {
                return true;
            }
            match names.get(&run.id) {
                Some(name) if *name != run.source => Arc::make_mut(run).source.clone_from(name),
                Some(_) => {}
                None => removed += 1,
            }
            names.contains_key(&run.id)
        });
    }
    contents.devices.retain(|entry| !entry.runs.is_empty());
    removed
}

/// What the files that were read have given.
#[derive(Default)]
struct Reading {
    /// Each file's runs.
    runs: BTreeMap<String, BTreeSet<String>>,
    /// The smallest name that each run came under.
    names: BTreeMap<String, String>,
}

impl Reading {
    fn add(&mut self, file: String, id: &str, name: &str) {
        self.runs.entry(file).or_default().insert(id.to_owned());
        if self.names.get(id).is_none_or(|known| name < known.as_str()) {
            self.names.insert(id.to_owned(), name.to_owned());
        }
    }
}
