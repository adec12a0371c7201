//! The one way from a folder to a table.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Error, Result, refuse};
use crate::model::Contents;
use crate::select::{Policy, Table, select};
use crate::source::Source;
use crate::store::{self, Files};
use crate::{export, registry};

/// A database as it was when it was opened: its kernels, devices, runs, bans and pins.
///
/// It holds no lock, and is cheap to clone.
#[derive(Clone, Default)]
pub struct Database {
    pub(crate) contents: Arc<Contents>,
    /// An export has its table in place of measurements.
    exported: Option<Table>,
    /// The folder and any git revision that it was read from, which is where its templates are found.
    pub(crate) origin: Option<(PathBuf, Option<String>)>,
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database")
            .field("settings", &self.contents.settings.file)
            .finish_non_exhaustive()
    }
}

impl Database {
    /// Reads a database folder or an export. It waits for any writer, and writes nothing itself.
    ///
    /// # Errors
    ///
    /// If the folder is no database, is of a newer format, or has faults. All of those are reported at once.
    pub fn open(source: impl Into<Source>) -> Result<Self> {
        let source = source.into();
        Self::read(&source.read()?, &source)
    }

    /// Reads what a git revision has where the folder is now. Before the database's first commit, that is an empty one.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), and if git cannot be run or does not know the revision.
    #[cfg(feature = "review")]
    pub fn open_at(source: impl Into<Source>, revision: &str) -> Result<Self> {
        let source = source.into();
        let files = store::git::read(&source.root, revision)?;
        Self::read_at(&files, source, revision)
    }

    #[cfg(feature = "review")]
    pub(crate) fn read_at(files: &store::Memory, source: Source, revision: &str) -> Result<Self> {
        if files.is_no_database() {
            return Ok(Self::default());
        }
        let mut database = Self::read(files, &source)?;
        database.origin = Some((source.root, Some(revision.to_owned())));
        // The past cannot be corrected, and the commit that corrects a misspelt kernel needs its diff too.
        let contents = Arc::make_mut(&mut database.contents);
        contents.overrides.strays.clear();
        Ok(database)
    }

    /// Makes an empty database, whose rows are chosen by the policy `portable` or `clblast`.
    ///
    /// # Errors
    ///
    /// If there is a database already, there is no such policy, or the folder cannot be written.
    #[cfg(feature = "import")]
    pub fn init(folder: impl AsRef<std::path::Path>, policy: &str) -> Result<()> {
        let names = registry::policy_names();
        if !names.contains(&policy) {
            return refuse(
                format!("unknown policy `{policy}`"),
                crate::text::suggest(policy, names),
            );
        }
        // A policy that copies another program's choices must not hold rows back.
        let is_careful = registry::policy(policy).is_careful();
        store::init(folder.as_ref(), policy, if is_careful { 3 } else { 0 })
    }

    /// Chooses every row. The result depends on the folder's content alone.
    ///
    /// # Errors
    ///
    /// If a ban or pin names no kernel of the database, bans and constraints leave a kernel no global row, or an
    /// expression overflows or divides by zero.
    pub fn select(&self) -> Result<Table> {
        Error::check_all(self.contents.overrides.stray_faults(&self.contents.kernels))?;
        let (table, faults) = self.select_leniently()?;
        Error::check_all(faults).map(|()| table)
    }

    pub(crate) fn read(files: &dyn Files, source: &Source) -> Result<Self> {
        let (database, faults) = Self::read_leniently(files, source)?;
        Error::check_all(faults).map(|()| database)
    }

    /// Only the files that people edit, which is quick however many runs there are.
    pub(crate) fn outline(files: &dyn Files, source: &Source) -> Result<Contents> {
        let (only, policies) = (source.kernels.as_deref(), registry::policy_names());
        let (contents, faults) = store::outline(files, only, &policies)?;
        Error::check_all(faults).map(|()| contents)
    }

    /// Reads what can be read, and lists the faults of the rest.
    pub(crate) fn read_leniently(files: &dyn Files, source: &Source) -> Result<(Self, Vec<Error>)> {
        let (contents, mut faults) =
            store::load(files, source.kernels.as_deref(), &registry::policy_names())?;
        let mut database = Self::of(contents);
        database.origin = Some((source.root.clone(), None));
        if database.contents.settings.exported {
            let table = export::read(files, database.contents.clone(), database.policy());
            database.exported = table.map_err(|fault| faults.push(fault)).ok();
        }
        Ok((database, faults))
    }

    /// Leaves out each kernel whose selection fails, and says why it did.
    pub(crate) fn select_leniently(&self) -> Result<(Table, Vec<Error>)> {
        match &self.exported {
            Some(table) => Ok((table.clone(), Vec::new())),
            None => select(&self.contents, self.policy()),
        }
    }

    pub(crate) fn policy(&self) -> &'static dyn Policy {
        registry::policy(&self.contents.settings.policy)
    }

    pub(crate) fn of(contents: Contents) -> Self {
        Self {
            contents: Arc::new(contents),
            exported: None,
            origin: None,
        }
    }
}
