//! From a precision and keys to the sheet that answers.

use super::row::RowRef;
use crate::devices::{Device, Level};
use crate::runtime::keys::closest_keys;
use crate::runtime::lookup::Hit;
use crate::select::{KernelTable, PackedRow, Sheet, Table};

/// The sheet that lookups read for a precision and keys.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub table: &'a Table,
    pub source: &'a KernelTable,
    pub sheet: &'a Sheet,
    /// The narrowest level that counts in that precision.
    pub from: Level,
}

impl<'a> Route<'a> {
    pub fn new(
        table: &'a Table,
        source: &'a KernelTable,
        precision: &str,
        keys: &[String],
    ) -> Option<Self> {
        let (sheets, from) = table.route(source, precision)?;
        let sheet = &sheets[closest_keys(sheets, |sheet| &sheet.keys, keys).0];
        Some(Self {
            table,
            source,
            sheet,
            from,
        })
    }

    /// For the sheet's own precision and keys.
    pub fn to(table: &'a Table, source: &'a KernelTable, sheet: &'a Sheet) -> Self {
        Self {
            table,
            source,
            sheet,
            from: Level::Device,
        }
    }

    /// A row's own configuration.
    pub fn row(&self, row: &'a PackedRow) -> RowRef<'a> {
        RowRef {
            table: self.table,
            source: self.source,
            sheet: self.sheet,
            row,
            rank: 0,
        }
    }

    pub fn candidate(&self, hit: Hit) -> RowRef<'a> {
        RowRef {
            rank: hit.rank,
            ..self.row(self.sheet.row(hit.row))
        }
    }

    /// What a lookup gives, even if nothing fits.
    pub fn answer(&self, device: Device, size: &[u64]) -> RowRef<'a> {
        self.candidate(self.sheet.lookup(device, self.from, size))
    }
}
