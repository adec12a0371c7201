//! Where a database is, and how much of it to read.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::store::Folder;

/// Where a database is, and how much of it to read. A path converts into one.
///
/// ```
/// use tunedb::{Database, Source};
///
/// let table = Database::open(Source::new("data").kernels(["xdot"]))?.select()?;
/// assert!(table.rows().all(|row| row.location.kernel == "xdot"));
/// # Ok::<(), tunedb::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    pub(crate) root: PathBuf,
    pub(crate) kernels: Option<Vec<String>>,
    pub(crate) on_wait: fn(&Path),
}

impl Source {
    /// A folder that `tunedb init` or `tunedb export` made.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self {
            root: folder.as_ref().to_owned(),
            kernels: None,
            on_wait: |_| {},
        }
    }

    /// Reads only these kernels' measurements, which is quicker in a large database.
    pub fn kernels(mut self, kernels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.kernels = Some(
            kernels
                .into_iter()
                .map(|name| name.as_ref().to_owned())
                .collect(),
        );
        self
    }

    /// Is called with the folder before tunedb waits for another process that has locked it.
    pub fn on_wait(mut self, notify: fn(&Path)) -> Self {
        self.on_wait = notify;
        self
    }

    /// Makes sure that a commit would hold all of the database. [`check`](crate::check) does this too.
    ///
    /// # Errors
    ///
    /// If git ignores some of its files, or there is no database.
    #[cfg(feature = "review")]
    pub fn require_not_ignored(&self) -> Result<()> {
        self.read()?.require_not_ignored()
    }

    /// No writer changes the folder while the result exists.
    pub(crate) fn read(&self) -> Result<Folder> {
        Folder::open(&self.root, &|| (self.on_wait)(&self.root))
    }

    #[cfg(feature = "import")]
    pub(crate) fn write(&self) -> Result<crate::store::Transaction> {
        crate::store::Transaction::begin(&self.root, &|| (self.on_wait)(&self.root))
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(folder: P) -> Self {
        Self::new(folder)
    }
}
