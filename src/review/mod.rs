//! Questions about a database and its changes. Each gives plain data, which the command line prints.

pub mod check;
pub mod diff;
pub mod evaluate;
pub mod explain;
pub mod report;
pub mod suspicion;
pub mod view;

use crate::model::{Database, Kernel};
use crate::select::{Context, Evidence, Selection};
use crate::table::KernelTable;

/// A database and what was selected from it.
pub struct State {
    pub database: Database,
    pub selection: Selection,
}

impl State {
    pub fn context<'a>(&'a self, kernel: &'a Kernel) -> Context<'a> {
        Context::new(
            &self.database,
            &self.selection.census,
            kernel,
            self.database.settings.policy,
        )
    }

    pub fn kernels(&self) -> impl Iterator<Item = (&KernelTable, &[Evidence])> {
        self.selection
            .table
            .kernels
            .iter()
            .zip(self.selection.evidence.iter().map(Vec::as_slice))
    }

    /// The cards that have runs. An exported database only knows which have rows.
    pub fn cards(&self) -> Vec<u16> {
        let (table, census) = (&self.selection.table, &self.selection.census);
        let rows = table
            .kernels
            .iter()
            .flat_map(|kernel| &kernel.sheets)
            .flat_map(|sheet| &sheet.rows);
        let mut cards: Vec<u16> = match &census.homes[..] {
            [] => rows
                .filter(|row| table.is_tuned(row))
                .map(|row| table.directory.card_of(row.place))
                .collect(),
            homes => homes
                .iter()
                .copied()
                .filter(|&home| table.directory.get(home).is_card())
                .collect(),
        };
        cards.sort_unstable();
        cards.dedup();
        cards
    }
}
