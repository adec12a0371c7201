//! A database that is being changed: the lock, the state before and after, and the commit.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use crate::database::Database;
use crate::devices::take_census;
use crate::error::{Error, Result, refuse};
use crate::generate::Plan;
use crate::generator::Generator;
use crate::model::{Contents, DeviceRuns, Kernel, Run};
use crate::outputs::Generated;
use crate::parallel;
use crate::review::diff::{Diff, touched};
use crate::review::finding::Finding;
use crate::review::{stale, suspicion};
use crate::select::{Context, KernelEvidence, Table};
use crate::source::Source;
use crate::store::Transaction;
use crate::store::mirrored_file::Changes;
use crate::store::save::{changed_texts, save};

/// Changes to a database, made in memory and saved all at once or not at all.
///
/// Other readers and writers of the folder wait until it is committed or dropped, those of this process too. A change
/// that fails leaves the edit as it was.
///
/// ```
/// use std::time::Duration;
/// use tunedb::{Database, Edit, NewRun, Request, Scope};
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let folder = scratch.path();
/// Database::init(folder, "portable")?;
/// let mut run = NewRun::new("blur", Scope::new().device("NVIDIA H200").precision("f32"));
/// run.timed([("TILE", 8)], Duration::from_micros(130))?;
/// run.timed([("TILE", 16)], Duration::from_micros(90))?;
/// run.failed([("TILE", 32)])?;
///
/// let mut edit = Edit::begin(folder)?;
/// edit.add([run])?;
/// assert_eq!(edit.diff()?.summary.devices_added, ["NVIDIA H200"]);
/// let table = edit.commit()?.select()?;
/// assert_eq!(table.lookup(&Request::new("blur"))?.defines(), "-DTILE=16");
/// # Ok::<(), tunedb::Error>(())
/// ```
#[must_use = "an edit changes nothing until it is committed"]
pub struct Edit {
    pub(super) transaction: Transaction,
    pub(super) root: PathBuf,
    before: Database,
    pub(super) after: Database,
    /// What the commit does to the lists of the sources' files.
    pub(super) lists: Changes,
    /// The table of `after` with the faults that would stop `generate`, once somebody has needed them.
    selected: OnceCell<(Table, Vec<Error>)>,
    /// Whether the commit writes the outputs, and how, if that is worked out for `after`.
    generates: bool,
    plans: Option<Vec<Plan>>,
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit")
            .field("folder", &self.root)
            .finish_non_exhaustive()
    }
}

/// The table of the kernels that can be selected, and every fault that would stop `generate`.
fn select(database: &Database) -> Result<(Table, Vec<Error>)> {
    let (table, mut faults) = database.select_leniently()?;
    let contents = &table.contents;
    faults.extend(table.require_answers().err());
    faults.extend(contents.overrides.stray_faults(&contents.kernels));
    Ok((table, faults))
}

/// The table of some kernels, or of all, without those whose selection fails.
pub(super) fn table_of(contents: &Contents, only: Option<BTreeSet<String>>) -> Result<Table> {
    let database = Database::of(Contents {
        only,
        ..contents.clone()
    });
    Ok(database.select_leniently()?.0)
}

impl Edit {
    /// Locks a database and reads it. If the source names kernels, only their bans, pins and files can be changed.
    ///
    /// # Errors
    ///
    /// As for [`Database::open`], and if the database is an export or cannot be locked.
    pub fn begin(source: impl Into<Source>) -> Result<Self> {
        let source = source.into();
        let transaction = source.write()?;
        let before = Database::read(transaction.files(), &source)?;
        before.contents.require_measurements()?;
        Ok(Self {
            transaction,
            root: source.root,
            after: before.clone(),
            before,
            lists: Changes::new(),
            selected: OnceCell::new(),
            generates: false,
            plans: None,
        })
    }

    /// What the changes so far do to the table. A kernel with a [fault](Self::faults) counts as having no rows.
    ///
    /// Where new runs change a kernel's rows, its [conditional](Diff::conditional) answers are left to [`Database::diff`].
    ///
    /// # Errors
    ///
    /// If the database has more devices than tunedb can number.
    pub fn diff(&self) -> Result<Diff> {
        let only = match &self.before.contents.only {
            None => touched(&self.before, &self.after)?,
            only => only.clone(),
        };
        let before = table_of(&self.before.contents, only)?;
        Ok(before.diff_where(&self.selected()?.0, |rows| {
            rows.iter().all(|row| row.sources.is_empty())
        }))
    }

    /// What would stop `generate` after the changes so far, such as a ban that leaves a kernel nothing.
    ///
    /// # Errors
    ///
    /// As for [`diff`](Self::diff).
    pub fn faults(&self) -> Result<&[Error]> {
        Ok(&self.selected()?.1)
    }

    /// What looks wrong in the runs that were added, such as a winner far ahead of all the rest, and the inherited
    /// fallbacks that they show to be stale.
    ///
    /// # Errors
    ///
    /// As for [`diff`](Self::diff).
    pub fn warnings(&self) -> Result<Vec<Finding>> {
        let known = FxHashSet::from_iter(self.before.contents.runs().map(|(_, run)| &*run.id));
        let is_new = |run: &Run| !known.contains(run.id.as_str());
        let (contents, policy) = (&self.after.contents, self.after.policy());
        let added = contents.runs().filter(|(_, run)| is_new(run));
        let kernels: BTreeSet<&String> = added.map(|(_, run)| &run.kernel).collect();
        // Selecting is slow, and only an imported table's fallbacks can be stale.
        let is_inherited = |entry: &DeviceRuns| {
            entry.device.is_group() && entry.runs.iter().any(|run| kernels.contains(&run.kernel))
        };
        let mut stale = Vec::new();
        if contents.devices.iter().any(is_inherited)
            && contents.runs().any(|(_, run)| run.is_timed())
        {
            stale = stale::find(&self.selected()?.0);
            stale.retain(|row| kernels.contains(&row.kernel));
        }
        let directory = take_census(contents, policy)?;
        let table = self.selected.get().map(|(table, _)| table);
        let findings = parallel::map(&Vec::from_iter(kernels), |&name| {
            let context = Context::new(contents, &directory, &contents.kernels[name], policy);
            // Only the first pass of selection is needed, and it may have been made already.
            let evidence = match table.and_then(|table| table.kernel(name)) {
                Some(source) => source.evidence.clone(),
                None => KernelEvidence::gather(&context).into(),
            };
            suspicion::scan(&context, &evidence, &is_new)
        });
        Ok([stale::findings(&stale), findings.concat()].concat())
    }

    /// The hand-edited files that the commit will write or delete: kernels' files, `overrides.toml` and `tunedb.toml`.
    pub fn changed_settings(&self) -> Vec<PathBuf> {
        let changed = changed_texts(&self.before.contents, &self.after.contents);
        changed.map(|(path, _)| self.root.join(path)).collect()
    }

    /// Makes the commit also write the outputs that `tunedb.toml` lists. Says what that will do; none if it lists none.
    ///
    /// # Errors
    ///
    /// If there is a [fault](Self::faults), rendering fails, or a file is in the way that is not as tunedb wrote it.
    pub fn generate(&mut self) -> Result<Option<Generated>> {
        let (table, faults) = self.selected()?;
        Error::check_all(faults.clone())?;
        let plans = Generator::new().plan(&self.root, table)?;
        let generated = (!plans.is_empty()).then(|| Generated::of(table, &plans));
        (self.generates, self.plans) = (true, Some(plans));
        Ok(generated)
    }

    /// Saves the changes and frees the lock. Returns the database as it now is.
    ///
    /// # Errors
    ///
    /// If a file cannot be written. The folder then holds the database as it was, or all of the changes.
    pub fn commit(mut self) -> Result<Database> {
        if self.generates && self.plans.is_none() {
            self.generate()?;
        }
        let put = |path: &str, bytes: Option<&[u8]>| self.transaction.put(path, bytes);
        save(&self.before.contents, &self.after.contents, &put)?;
        for (path, bytes) in &self.lists {
            put(path, bytes.as_deref())?;
        }
        self.transaction.commit()?;
        self.plans.iter().flatten().try_for_each(Plan::apply)?;
        Ok(self.after)
    }

    pub(super) fn selected(&self) -> Result<&(Table, Vec<Error>)> {
        if let Some(selected) = self.selected.get() {
            return Ok(selected);
        }
        let selected = select(&self.after)?;
        Ok(self.selected.get_or_init(|| selected))
    }

    pub(super) fn kernel(&self, name: &str) -> Result<Kernel> {
        self.after.contents.loaded_kernel(name).cloned()
    }

    /// A copy to change, and then to [adopt](Self::adopt).
    pub(super) fn contents(&self) -> Contents {
        Contents::clone(&self.after.contents)
    }

    /// The same for a change of runs. It rewrites files that list every kernel's, so it needs them all.
    pub(super) fn whole_contents(&self) -> Result<Contents> {
        if self.after.contents.only.is_none() {
            return Ok(self.contents());
        }
        refuse(
            "runs cannot be changed while some kernels are left out",
            "begin the edit without `Source::kernels`",
        )
    }

    pub(super) fn adopt(&mut self, after: Contents) {
        (self.after, self.selected, self.plans) = (Database::of(after), OnceCell::new(), None);
    }

    /// Adopts the copy unless `judge` refuses its table and its faults.
    pub(super) fn try_out<T>(
        &mut self,
        after: Contents,
        judge: impl FnOnce(&Table, &[Error]) -> Result<T>,
    ) -> Result<T> {
        let after = Database::of(after);
        let selected = select(&after)?;
        let verdict = judge(&selected.0, &selected.1)?;
        (self.after, self.selected, self.plans) = (after, selected.into(), None);
        Ok(verdict)
    }
}
