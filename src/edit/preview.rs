//! A database as `update` would leave it, worked out in memory, so that raw files get their whole review.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::imported::Mirrored;
use super::mirror::{Mirror, has_sources, mirror};
use super::source_files::{Tree, WorkTree};
use crate::database::Database;
use crate::error::{Error, Result, refuse};
use crate::import::{Opened, is_litter};
use crate::model::Settings;
use crate::project::{self, Project, Reach};
use crate::review::check::check_with;
use crate::review::finding::Findings;
use crate::source::Source;
use crate::store::layout::SETTINGS;
use crate::store::mirrored_file::Lists;
use crate::store::{self, Files};

impl Mirror {
    /// Opens a database, in the work tree or at a git revision, as though its sources had been mirrored. Writes nothing.
    ///
    /// # Errors
    ///
    /// As for [`Database::open_at`] and [`Edit::mirror`](crate::Edit::mirror), but there need not be any source.
    pub fn open(&self, source: impl Into<Source>, revision: Option<&str>) -> Result<Database> {
        let source = source.into();
        let Some(revision) = revision else {
            let files = source.read()?;
            return Ok(self.apply(&Database::read(&files, &source)?, &files)?.0);
        };
        let files = store::git::read(&source.root, revision)?;
        let database = Database::read_at(&files, source, revision)?;
        Ok(self.apply(&database, &files)?.0)
    }

    /// The two sides of a review: a git revision, and the work tree. Devices that have not changed are read once.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), but a revision whose sources are broken is taken as it is stored.
    pub fn open_both(&self, source: impl Into<Source>, revision: &str) -> Result<[Database; 2]> {
        let source = source.into();
        let files = source.read()?;
        let new = Database::read(&files, &source)?;
        let devices = new.contents.devices.iter();
        let folders = devices.clone().map(|entry| &*entry.folder).collect();
        let (old_files, same) = store::git::read_beside(&source.root, revision, folders)?;
        let mut old = Database::read_at(&old_files, source, revision)?;
        let all = &mut Arc::make_mut(&mut old.contents).devices;
        all.extend(devices.filter(|own| same.contains(&*own.folder)).cloned());
        all.sort_by(|a, b| a.device.cmp(&b.device));
        // The past cannot be corrected, and the commit that mends a source needs its diff too.
        let mirrored = self.clone().skip_bad(true).apply(&old, &old_files);
        let old = mirrored.map_or(old, |old| old.0);
        Ok([old, self.apply(&new, &files)?.0])
    }

    /// As [`check`](crate::check), of the database that [`open`](Self::open) gives. A broken file is among the errors.
    ///
    /// # Errors
    ///
    /// As for `check`.
    pub fn check(&self, source: impl Into<Source>) -> Result<Findings> {
        check_with(&source.into(), &|database, files| {
            Ok(self.apply(database, files)?.0)
        })
    }

    /// The files of the sources that are new, changed or deleted since they were last mirrored.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn pending(&self, source: impl Into<Source>) -> Result<Vec<String>> {
        let source = Source {
            kernels: None,
            ..source.into()
        };
        let files = source.read()?;
        let outline = Database::outline(&files, &source)?;
        if !has_sources(&outline, &Lists::load(&files)?) {
            return Ok(Vec::new());
        }
        let (_, found) = self.apply(&Database::read(&files, &source)?, &files)?;
        Ok([found.new, found.changed, found.deleted].concat())
    }

    /// `files` are those that `database` was read from.
    fn apply(&self, database: &Database, files: &dyn Files) -> Result<(Database, Mirrored)> {
        let (contents, lists) = (&database.contents, Lists::load(files)?);
        let origin = database.origin.as_ref();
        let Some((root, revision)) = origin.filter(|_| has_sources(contents, &lists)) else {
            return Ok((database.clone(), Mirrored::default()));
        };
        if contents.only.is_some() {
            return refuse(
                "sources cannot be mirrored while some kernels are left out",
                "open the database without `Source::kernels`",
            );
        }
        let tree: &dyn Tree = match revision {
            Some(revision) => &Revision::read(root, &contents.settings, revision)?,
            None => &WorkTree::around(root)?,
        };
        let (contents, imported, _) = mirror(database, root, &lists, tree, self)?;
        let mut mirrored = Database::of(contents);
        mirrored.origin.clone_from(&database.origin);
        Ok((mirrored, imported.sources.unwrap_or_default()))
    }
}

/// The files of all sources at a git revision.
struct Revision {
    files: BTreeMap<PathBuf, Vec<u8>>,
    work_tree: WorkTree,
}

impl Revision {
    fn read(root: &Path, settings: &Settings, revision: &str) -> Result<Self> {
        let (project, mut files) = (Project::around(root)?, BTreeMap::new());
        let sources = settings
            .sources
            .iter()
            .map(|own| project::resolve(root, &own.path));
        // The mirror refuses the others, and says why.
        for source in sources.filter(|source| project.reach(source) == Reach::Inside) {
            let name = project::slashed(&project.relative(&source).unwrap_or_default());
            let found = store::git::read_part(project.top(), &name, revision, &|_| true)?;
            let paths = || found.paths().map(Path::new);
            let databases = paths().filter(|path| path.ends_with(SETTINGS));
            let databases = Vec::from_iter(databases.filter_map(Path::parent));
            for (key, path) in found.paths().zip(paths()) {
                let below = path.strip_prefix(&name).unwrap_or(path);
                let is_unwanted = below.iter().any(|own| is_litter(&own.to_string_lossy()))
                    || databases.iter().any(|folder| path.starts_with(folder));
                if !is_unwanted {
                    let whole = PathBuf::from_iter(source.iter().chain(below));
                    files.insert(whole, found.read(key)?.unwrap_or_default());
                }
            }
        }
        Ok(Self {
            files,
            work_tree: WorkTree::around(root)?,
        })
    }
}

impl Tree for Revision {
    fn files(&self, source: &Path) -> Result<Vec<PathBuf>> {
        let own = self.files.keys().filter(|path| path.starts_with(source));
        Ok(own.cloned().collect())
    }

    fn open(&self, path: &Path) -> Result<Opened<'_>> {
        let missing = || Error::not_found("the revision has no such file").in_file(path.display());
        let bytes = self.files.get(path).ok_or_else(missing)?;
        Ok((Box::new(&bytes[..]), bytes.len() as u64))
    }

    fn ignored<'n>(&self, names: &[&'n str]) -> Vec<&'n str> {
        self.work_tree.ignored(names)
    }
}
