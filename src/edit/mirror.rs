//! Makes a database hold just what its sources do, beside the runs that were imported by hand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::import::Importing;
use super::import_request::Import;
use super::imported::{Imported, Mirrored, SkipReason};
use super::source_files::{SourceFiles, Tree, WorkTree};
use super::state::Edit;
use super::supersede::Arrival;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::import::read_files;
use crate::model::{Contents, SourceEntry};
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

impl Edit {
    /// Imports the new and changed files of each `[[source]]` in `tunedb.toml`, and removes the runs that no file of a
    /// source gives any more. Runs that were imported by hand stay.
    ///
    /// # Errors
    ///
    /// If there is no source, one is missing or leads out of the project, or as for [`import`](Self::import).
    pub fn mirror(&mut self, how: &Mirror) -> Result<Imported> {
        let contents = self.whole_contents()?;
        let lists = Lists::load(self.transaction.files())?;
        if !has_sources(&contents, &lists) {
            return Err(Error::new("no files are named, and no source is listed")
                .in_file(&contents.settings.file)
                .with_remedy("run `tunedb update PATH`, or add a [[source]] entry with path = \"../results\""));
        }
        let work_tree = WorkTree::around(&self.root)?;
        let (contents, imported, lists) = mirror(&self.after, &self.root, &lists, &work_tree, how)?;
        self.adopt(contents);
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
    let located = |entry: &SourceEntry, error: Error| match error.file() {
        None => error.in_file(&settings.file).at_line(entry.line),
        Some(_) => error,
    };
    let import = |entry| import_of(entry, how).map_err(|error| located(entry, error));
    let imports = settings
        .sources
        .iter()
        .map(import)
        .collect::<Result<Vec<_>>>()?;
    let files = SourceFiles::find(root, settings, tree)?;
    let stored = FxHashSet::from_iter(before.contents.runs().map(|(_, run)| run.id.as_str()));
    let is_stored = |line: &Line| line.runs.iter().all(|id| stored.contains(id.as_str()));
    let is_current = |line: &&Line| line.fits(files.content(&line.file)) && is_stored(line);
    let (mut old, stale): (BTreeSet<&Line>, BTreeSet<&Line>) = lists.lines().partition(is_current);
    let settled = old.iter().flat_map(|line| files.under(&line.file));
    let settled = FxHashSet::from_iter(settled.map(|file| file.0));
    let fruitful = || stale.iter().filter(|line| !line.runs.is_empty());
    // A file that gave results must still be a tuner's, or they would go without a word.
    let expected = FxHashSet::from_iter(fruitful().map(|line| &line.file));

    let mut importing = Importing::new(Contents::clone(&before.contents));
    // The runs of each file that is read, and the smallest name that each run comes under.
    let (mut read, mut names) = (
        BTreeMap::<_, BTreeSet<_>>::new(),
        BTreeMap::<_, String>::new(),
    );
    for (source, import) in imports.iter().enumerate() {
        let own = files.by_name.iter().filter(|own| own.1.source == source);
        let (known, unread): (Vec<_>, Vec<_>) = own.partition(|(name, _)| settled.contains(name));
        if unread.is_empty() {
            continue;
        }
        let unread = unread
            .iter()
            .map(|(name, file)| (file.path.clone(), expected.contains(name)));
        let (unread, open) = (Vec::from_iter(unread), |path: &Path| tree.open(path));
        let options = import.options(&importing.contents);
        let intake = options.and_then(|own| read_files(&unread, &open, &own, &import.on_progress));
        let mut intake = intake.map_err(|error| located(&settings.sources[source], error))?;
        // An option may well be meant for the files that were not read.
        intake
            .warnings
            .retain(|own| known.is_empty() || own.code != "unused-flag");
        for draft in &mut intake.drafts {
            draft.run.filing.is_mirrored = true;
        }
        for path in intake
            .drafts
            .iter()
            .map(|own| &own.path)
            .chain(&intake.empty)
        {
            read.entry(files.owner(path)).or_default();
        }
        for Arrival { run, file, .. } in importing.add(intake, import)? {
            let ids = read.entry(files.owner(file)).or_default();
            ids.insert(run.id.clone());
            if names.get(&run.id).is_none_or(|known| run.source < *known) {
                names.insert(run.id.clone(), run.source.clone());
            }
        }
    }

    // A broken file keeps its old line, and so what it gave while it was whole. Each update names it again.
    let skipped = importing.imported.skipped_files.iter();
    let broken = skipped.filter(|skipped| matches!(skipped.why, SkipReason::Broken(_)));
    let mut broken = BTreeSet::from_iter(broken.map(|skipped| files.owner(&skipped.file)));
    // An archive with sound members does not count as broken.
    broken.retain(|file| read.get(file).is_none_or(BTreeSet::is_empty));
    read.retain(|file, _| !broken.contains(file));
    let line = |(file, runs): (String, _)| Line::new(files.content(&file), file, runs);
    let new = Vec::from_iter(read.into_iter().map(line));
    let missing = fruitful().filter(|line| is_stored(line) && files.is_missing(&line.file));
    // A file that git ignores is in nobody's checkout but its author's, so its absence shows nothing.
    let unknowable = tree.ignored(&Vec::from_iter(missing.map(|line| line.file.as_str())));
    let just_read = tree.ignored(&Vec::from_iter(new.iter().map(|line| line.file.as_str())));
    let remedy =
        "commit a source's files, with a `!` line in .gitignore; `tunedb remove` takes runs out";
    let mut warn =
        |cause, names| importing.warn(("ignored-source", cause), text::some_of(names, 3), remedy);
    warn(
        "missing, but ignored by git, so their runs stay",
        &unknowable,
    );
    warn(
        "ignored by git, so their runs will stay even if they are deleted",
        &just_read,
    );
    let held = BTreeSet::from_iter(broken.iter().map(String::as_str).chain(unknowable));
    old.extend(stale.iter().filter(|line| held.contains(&*line.file)));
    let wanted = BTreeSet::from_iter(old.iter().copied().chain(&new));

    let outlived = outlived(&importing.contents, &stale, &wanted);
    importing.warn(
        (
            "outlived-source",
            "no file gives these runs any more, but they were also imported by hand, so they stay",
        ),
        text::some_of(&outlived, 8),
        "`tunedb remove --run ID` takes one out",
    );

    let has = FxHashSet::from_iter(wanted.iter().map(|line| &line.file));
    let had = BTreeSet::from_iter(lists.lines().map(|line| line.file.clone()));
    let read = new.iter().map(|line| line.file.clone());
    let (changed, first_read) = read.partition(|name| had.contains(name));
    importing.imported.sources = Some(Mirrored {
        new: first_read,
        changed,
        deleted: had.into_iter().filter(|name| !has.contains(name)).collect(),
        unchanged: settled.len(),
        removed: sweep(&mut importing.contents, &old, &names),
    });
    let (contents, imported) = importing.finish(before, root)?;
    Ok((contents, imported, lists.changes(&wanted)))
}

/// The runs that `stale` lines list and no `wanted` one does, and that do not go with their files.
fn outlived(contents: &Contents, stale: &BTreeSet<&Line>, wanted: &BTreeSet<&Line>) -> Vec<String> {
    let [had, has] =
        [stale, wanted].map(|lines| FxHashSet::from_iter(lines.iter().flat_map(|line| &line.runs)));
    let runs = contents.runs().map(|(_, run)| run);
    let runs = runs
        .filter(|run| !run.filing.is_mirrored && had.contains(&run.id) && !has.contains(&run.id));
    Vec::from_iter(runs.map(|run| format!("{} ({})", run.id, run.source)))
}

/// Whether there is anything to mirror: a source, or the files of one that is gone.
pub fn has_sources(Contents { settings, .. }: &Contents, lists: &Lists) -> bool {
    !settings.exported && (!settings.sources.is_empty() || lists.lines().next().is_some())
}

/// With no paths, and the options of a source.
fn import_of(entry: &SourceEntry, how: &Mirror) -> Result<Import> {
    let mut import = Import::new([""; 0]);
    for (name, values) in &entry.options {
        import = import.option(name, values)?;
    }
    import.options.skip_bad |= how.skip_bad;
    import.on_progress = how.on_progress.unwrap_or(import.on_progress);
    Ok(import)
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
