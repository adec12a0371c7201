//! What the commands that change a database share: lock, try the change in memory, save, and show its effect.

use super::flags::{Reporting, Where};
use super::{Workspace, changes, print};
use crate::error::{Error, Result};
use crate::model::{Database, Kernel, Scope};
use crate::review::{State, diff};
use crate::store::{Files, Transaction, Wanted, kernel_file, overrides_file};
use crate::{open, select};

/// A database that is being edited.
pub struct Edit {
    pub transaction: Transaction,
    pub database: Database,
    /// The one kernel that the edit concerns, if it is only one.
    kernel: Option<String>,
}

impl Edit {
    pub fn begin(workspace: &Workspace, kernel: Option<&String>) -> Result<Self> {
        let transaction = workspace.write()?;
        let database = open::measured(
            transaction.files(),
            kernel.map_or(Wanted::All, |name| Wanted::Only(std::slice::from_ref(name))),
        )?;
        let kernel = kernel
            .map(|name| database.kernel(name).map(|kernel| kernel.name.clone()))
            .transpose()?;
        Ok(Self {
            transaction,
            database,
            kernel,
        })
    }

    pub fn kernel(&self) -> &Kernel {
        &self.database.kernels[self.kernel.as_deref().unwrap_or_default()]
    }

    /// The scope that the flags give an override of the kernel.
    pub fn scope(&self, place: &Where) -> Result<Scope> {
        let mut scope = place.strict_scope()?;
        self.kernel().respell(&mut scope.sizes, &mut scope.keys);
        Ok(scope)
    }

    /// Also gives the faults that would stop `generate`.
    pub fn state(&self, database: Database) -> Result<(State, Vec<Error>)> {
        let kernels = database
            .kernels
            .values()
            .filter(|kernel| self.kernel.as_ref().is_none_or(|name| *name == kernel.name));
        let (selection, mut errors) =
            select::select_leniently(&database, &kernels.collect::<Vec<_>>())?;
        errors.extend(selection.table.require_answers().err());
        Ok((
            State {
                database,
                selection,
            },
            errors,
        ))
    }

    /// The overrides with one more entry.
    pub fn with_entry(&self, entry: &str) -> Result<Database> {
        let (old, mut database) = (&self.database.overrides, self.database.clone());
        let text = if old.text.contains(entry) {
            old.text.clone()
        } else {
            format!(
                "{}{}{entry}",
                old.text,
                if old.text.ends_with('\n') || old.text.is_empty() {
                    ""
                } else {
                    "\n"
                }
            )
        };
        database.overrides = overrides_file::parse(&text, &old.file, &database.kernels)?;
        Ok(database)
    }

    pub fn with_kernel(&self, text: &str) -> Result<Database> {
        let mut database = self.database.clone();
        let kernel = kernel_file::parse(text, &self.kernel().file)?;
        database.kernels.insert(kernel.name.clone(), kernel);
        database.overrides = overrides_file::parse(
            &database.overrides.text,
            &database.overrides.file,
            &database.kernels,
        )?;
        Ok(database)
    }

    /// Saves one file, and shows what that does to the table.
    pub fn finish(
        self,
        (new, errors): (State, Vec<Error>),
        path: &str,
        text: &str,
        reporting: &Reporting,
    ) -> Result<()> {
        let diff = diff::diff(&self.state(self.database.clone())?.0, &new);
        self.transaction.put(path, text.as_bytes())?;
        self.transaction.commit()?;
        print::message(format!(
            "Saved {}. Next: tunedb generate",
            self.transaction.files().show(path)
        ));
        drop(self);
        errors
            .iter()
            .for_each(|error| print::warning(format!("`generate` will fail: {error}")));
        print::either(reporting.format, &diff, || {
            changes::text(&diff, changes::BRIEF)
        })
    }
}
