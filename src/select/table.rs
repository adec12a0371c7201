//! What selection makes: every kernel's rows, and the places that they belong to.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::context::Context;
use super::kernel_table::KernelTable;
use super::policy::Policy;
use super::sheet::{Origin, PackedRow, Sheet};
use crate::devices::{Directory, Level, PlaceId};
use crate::error::{Error, Result};
use crate::model::{Contents, Kernel, precision};

/// The best configuration of each kernel for each device, and the fallbacks for all other devices.
///
/// [`Database::select`](crate::Database::select) makes it.
///
/// ```
/// let table = tunedb::Database::open("data")?.select()?;
/// let global = table.rows().find(|row| row.location.level == tunedb::Level::Global).unwrap();
/// assert_eq!(global.location.title, "all other devices");
/// # Ok::<(), tunedb::Error>(())
/// ```
#[derive(Clone)]
pub struct Table {
    pub(crate) contents: Arc<Contents>,
    pub(crate) policy: &'static dyn Policy,
    pub(crate) directory: Directory,
    /// Every precision that the database names, in their usual order.
    pub(crate) precisions: Vec<String>,
    /// Sorted by name.
    pub(crate) kernels: Vec<KernelTable>,
    /// How many trials its rows provide for.
    pub(crate) trials: usize,
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("kernels", &self.kernels.len())
            .finish_non_exhaustive()
    }
}

impl Table {
    /// Why no code can be generated for some kernels yet: a sentence for each.
    pub fn gaps(&self) -> Vec<String> {
        self.kernels.iter().filter_map(KernelTable::gap).collect()
    }

    /// Whether code can be generated for a kernel.
    #[cfg(feature = "import")]
    pub(crate) fn has_module(&self, kernel: &str) -> bool {
        (self.kernel(kernel)).is_some_and(|own| own.gap().is_none() && own.unanswered.is_empty())
    }

    /// Generated code answers in every precision, so it needs them all.
    pub(crate) fn require_answers(&self) -> Result<()> {
        let firsts = self
            .kernels
            .iter()
            .filter_map(|kernel| kernel.unanswered.first());
        Error::check_all(firsts.map(|(_, error)| error.clone()).collect())
    }

    /// Whether the row comes from a device's own runs.
    pub(crate) fn is_tuned(&self, row: &PackedRow) -> bool {
        self.directory.get(row.place).level == Level::Device && row.origin != Origin::Substitute
    }

    /// The cards that have runs, sorted. An export only knows which have rows.
    pub(crate) fn cards(&self) -> Vec<PlaceId> {
        let directory = &self.directory;
        let sheets = self.kernels.iter().flat_map(|kernel| &kernel.sheets);
        let cards: BTreeSet<PlaceId> = match &directory.homes[..] {
            [] => sheets
                .flat_map(|sheet| &sheet.rows)
                .filter(|row| self.is_tuned(row))
                .map(|row| directory.card_of(row.place))
                .collect(),
            homes => homes
                .iter()
                .copied()
                .filter(|&home| directory.get(home).is_card())
                .collect(),
        };
        cards.into_iter().collect()
    }

    pub(crate) fn kernel(&self, name: &str) -> Option<&KernelTable> {
        let index = self
            .kernels
            .binary_search_by_key(&name, |table| &table.kernel.name);
        Some(&self.kernels[index.ok()?])
    }

    pub(crate) fn context<'a>(&'a self, kernel: &'a Kernel) -> Context<'a> {
        Context::new(&self.contents, &self.directory, kernel, self.policy)
    }

    /// Like [`KernelTable::route`]. A precision that the database never names goes where the most similar one with an
    /// answer does.
    pub(crate) fn route<'a>(
        &self,
        table: &'a KernelTable,
        wanted: &str,
    ) -> Option<(&'a [Sheet], Level)> {
        let named = table.route(wanted);
        if named.is_some() || self.precisions.iter().any(|name| name == wanted) {
            return named;
        }
        let known = self.precisions.iter().map(String::as_str);
        let known = known.filter(|name| *name != precision::ANY && table.route(name).is_some());
        let (sheets, from) = table.route(precision::nearest(wanted, known)?)?;
        Some((
            sheets,
            from.max(self.policy.narrowest(&sheets[0].measured, wanted)),
        ))
    }
}
