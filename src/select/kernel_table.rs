//! One kernel's share of a table.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::evidence::{Evidence, KernelEvidence};
use super::sheet::Sheet;
use crate::devices::Level;
use crate::error::Error;
use crate::model::{Kernel, precision};

#[derive(Clone, Default)]
pub struct KernelTable {
    pub kernel: Kernel,
    /// Sorted by precision, then keys.
    pub sheets: Vec<Sheet>,
    /// The precisions without sheets of their own.
    pub stand_ins: Vec<StandIn>,
    /// For each string parameter, every value that a run has, so that new data never takes a constant away.
    pub strings: Vec<BTreeSet<String>>,
    /// The parts that nobody has tuned. Their parameters are absent from every row.
    pub untuned: Vec<String>,
    /// Precisions without data that no other's configurations suit. Lookups in the rest still work.
    pub unanswered: Vec<(String, Error)>,
    /// What the rows were chosen from. An export has none.
    pub evidence: Arc<KernelEvidence>,
}

/// A precision that is answered from another's sheets.
#[derive(Clone, Debug, PartialEq)]
pub struct StandIn {
    pub precision: String,
    pub source: String,
    /// Narrower levels do not carry over.
    pub from: Level,
}

impl KernelTable {
    /// Why no code can be generated for this kernel yet, if none can.
    pub fn gap(&self) -> Option<String> {
        let name = &self.kernel.name;
        if self.sheets.is_empty() {
            Some(format!("kernel `{name}` has no successful measurement"))
        } else {
            self.untuned
                .first()
                .map(|part| format!("no device has tuned part `{part}` of kernel `{name}`"))
        }
    }

    /// Adjacent sheets of one precision.
    pub fn by_precision(&self) -> impl Iterator<Item = &[Sheet]> {
        let mut rest = &self.sheets[..];
        std::iter::from_fn(move || {
            let precision = &rest.first()?.precision;
            rest.split_off(..rest.partition_point(|sheet| sheet.precision == *precision))
        })
    }

    pub fn sheets_of(&self, precision: &str) -> Option<&[Sheet]> {
        let order =
            |sheet: &Sheet| precision::order(&sheet.precision).cmp(&precision::order(precision));
        let from = &self.sheets[self.sheets.partition_point(|sheet| order(sheet).is_lt())..];
        let sheets = &from[..from.partition_point(|sheet| order(sheet).is_eq())];
        (!sheets.is_empty()).then_some(sheets)
    }

    /// The sheets that answer for a precision of the table, and the narrowest level that counts.
    pub fn route(&self, wanted: &str) -> Option<(&[Sheet], Level)> {
        if let Some(sheets) = self.sheets_of(wanted) {
            return Some((sheets, Level::Device));
        }
        let stand_in = self
            .stand_ins
            .iter()
            .find(|stand_in| stand_in.precision == wanted)?;
        Some((self.sheets_of(&stand_in.source)?, stand_in.from))
    }

    /// What a sheet's rows were chosen from.
    pub fn evidence_for(&self, sheet: &Sheet) -> Option<&Evidence> {
        self.evidence.find(&sheet.measured, &sheet.keys)
    }
}
