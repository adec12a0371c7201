//! From a folder to a table, whether the folder holds measurements or was exported.

use crate::error::{Error, Result};
use crate::model::{Database, Kernel};
use crate::select::{self, Selection};
use crate::store::{self, Files, Wanted};
use crate::table::Table;

pub fn kernels<'a>(database: &'a Database, wanted: Wanted<'_>) -> Result<Vec<&'a Kernel>> {
    let Wanted::Only(names) = wanted else {
        return Ok(database.kernels.values().collect());
    };
    let mut kernels: Vec<&Kernel> = names
        .iter()
        .map(|name| database.kernel(name))
        .collect::<Result<_>>()?;
    kernels.sort_by_key(|kernel| &kernel.name);
    kernels.dedup_by_key(|kernel| &kernel.name);
    Ok(kernels)
}

pub fn table(files: &dyn Files, wanted: Wanted<'_>) -> Result<Table> {
    let database = store::load(files, wanted)?;
    Ok(select(files, &database, wanted)?.table)
}

/// An exported database gives a table without evidence.
pub fn select(files: &dyn Files, database: &Database, wanted: Wanted<'_>) -> Result<Selection> {
    let kernels = kernels(database, wanted)?;
    if !database.settings.exported {
        return select::select(database, &kernels);
    }
    let table = store::export::read(files, database, &kernels)?;
    let census = select::Census {
        directory: table.directory.clone(),
        homes: Vec::new(),
    };
    Ok(Selection {
        evidence: kernels.iter().map(|_| Vec::new()).collect(),
        table,
        census,
    })
}

/// For commands that read or change measurements.
pub fn measured(files: &dyn Files, wanted: Wanted<'_>) -> Result<Database> {
    let database = store::load(files, wanted)?;
    if database.settings.exported {
        return Err(
            Error::new("this database was exported, and holds no measurements")
                .in_file(files.show(store::SETTINGS))
                .remedy("use the database that it was exported from"),
        );
    }
    Ok(database)
}
