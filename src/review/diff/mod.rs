//! Compares what devices resolve to in two databases.

mod cause;
mod effect;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use effect::{Effect, Verdict};

use super::State;
use super::view::{self, Object, Spot};
use crate::model::{Kernel, Value, precision};
use crate::parallel;
use crate::runtime::{self, Level};
use crate::table::{Directory, KernelTable, Row, Sheet};

/// One table row that differs.
#[derive(Serialize)]
pub struct Change {
    #[serde(flatten)]
    pub spot: Spot,
    /// Null for a new row.
    pub old: Option<Object>,
    /// Null for a removed row.
    pub new: Option<Object>,
    /// What a lookup here gave and gives. For a new or removed row, one of them is a wider row's.
    pub resolved_old: Option<Object>,
    pub resolved_new: Option<Object>,
    pub origin: &'static str,
    /// The known devices that have no row of their own and get this one.
    pub affected: Vec<String>,
    pub cause: String,
    #[serde(flatten)]
    pub effect: Effect,
    #[serde(skip)]
    pub level: Level,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub devices_added: Vec<String>,
    pub devices_removed: Vec<String>,
    pub fallbacks_moved: usize,
    pub device_rows_changed: usize,
    pub rows_added: usize,
    pub rows_removed: usize,
}

#[derive(Serialize)]
pub struct Diff {
    pub summary: Summary,
    /// The riskiest first.
    pub changes: Vec<Change>,
}

impl Change {
    pub fn is_moved(&self) -> bool {
        self.old.is_some() && self.new.is_some()
    }

    /// Losses first, the largest leading. Then rows that existed before new ones, and among those: the unknown, what
    /// costs some device most, and the widest.
    fn risk(&self) -> impl Ord + use<> {
        let hundredths = |percent: f64| (percent.max(0.0) * 100.0) as i64;
        let effect = &self.effect;
        let loss = match effect.verdict {
            Verdict::Fails => i64::MAX,
            Verdict::Slower => hundredths(effect.time_change_percent.unwrap_or(0.0)),
            _ => 0,
        };
        let beyond_noise = effect.measured.iter().filter(|device| !device.within_noise);
        let worst = beyond_noise
            .map(|device| hundredths(device.time_change_percent))
            .max()
            .unwrap_or(0);
        let existing =
            self.old
                .is_some()
                .then_some((effect.verdict == Verdict::Unknown, worst, self.level));
        std::cmp::Reverse((loss, existing, self.level == Level::Device))
    }
}

/// A configuration, with all that it came from.
#[derive(Clone, Copy)]
struct Resolved<'a> {
    state: &'a State,
    kernel: &'a Kernel,
    sheet: &'a Sheet,
    row: &'a Row,
    config: &'a [Value],
}

impl Resolved<'_> {
    fn params(&self) -> Object {
        view::params(self.kernel, self.config)
    }

    fn same_as(&self, other: &Self) -> bool {
        let named = |side: &Self| {
            side.kernel
                .settings(side.config)
                .map(|(parameter, value)| (parameter.name.clone(), value.clone()))
                .collect::<Vec<_>>()
        };
        if self.kernel.parameters == other.kernel.parameters {
            self.config == other.config
        } else {
            named(self) == named(other)
        }
    }

    /// The same configuration in another version of the kernel.
    fn config_in(&self, kernel: &Kernel) -> Vec<Value> {
        let value = |parameter: &crate::model::Parameter| {
            self.kernel
                .parameter(&parameter.name)
                .map_or(&parameter.default, |at| &self.config[at])
                .clone()
        };
        kernel.parameters.iter().map(value).collect()
    }
}

/// One of the two databases, and how its places appear in the other.
struct Side<'a> {
    state: &'a State,
    cards: Vec<u16>,
    /// For each place, the other side's place, and what the other side makes of a query for it.
    across: Vec<(Option<u16>, runtime::Device)>,
}

impl<'a> Side<'a> {
    fn new(state: &'a State, other: &State) -> Self {
        let (own, other) = (
            &state.selection.table.directory,
            &other.selection.table.directory,
        );
        let across = own.all().map(|(place, _)| {
            (
                other.counterpart(own, place),
                runtime::identify(other, &own.query_for(place)),
            )
        });
        Self {
            state,
            cards: state.cards(),
            across: across.collect(),
        }
    }

    fn directory(&self) -> &'a Directory {
        &self.state.selection.table.directory
    }

    fn kernel(&self, name: &str) -> Option<&'a KernelTable> {
        self.state.selection.table.kernel(name)
    }

    /// What this side gives for a row of the other.
    fn resolve(&self, other: &Side<'_>, row: &Resolved<'_>) -> Option<Resolved<'a>> {
        let table = self
            .kernel(&row.kernel.name)
            .filter(|table| table.kernel.axes == row.kernel.axes)?;
        let (sheets, from) = self
            .state
            .selection
            .table
            .route(table, &row.sheet.precision)?;
        let sheet = &sheets[crate::table::closest_sheet(sheets, &row.sheet.keys).0];
        let (found, config) = sheet.resolve(
            other.across[usize::from(row.row.place)].1,
            from,
            &row.row.size,
        );
        Some(Resolved {
            state: self.state,
            kernel: &table.kernel,
            sheet,
            row: found,
            config,
        })
    }

    /// Every row of a kernel, by a key that the two sides share. `place` gives a place's shared number.
    fn rows(
        &self,
        kernel: &str,
        place: impl Fn(u16) -> usize,
    ) -> BTreeMap<RowKey<'a>, Resolved<'a>> {
        let Some(table) = self.kernel(kernel) else {
            return BTreeMap::new();
        };
        let rows = table
            .sheets
            .iter()
            .flat_map(|sheet| sheet.rows.iter().map(move |row| (sheet, row)));
        rows.map(|(sheet, row)| {
            let key = (
                precision::order(&sheet.precision),
                &sheet.keys[..],
                place(row.place),
                &row.size[..],
            );
            (
                key,
                Resolved {
                    state: self.state,
                    kernel: &table.kernel,
                    sheet,
                    row,
                    config: sheet.chosen(row),
                },
            )
        })
        .collect()
    }

    fn riders(&self, resolved: &Resolved<'_>) -> Vec<String> {
        let (directory, Resolved { sheet, row, .. }) = (self.directory(), resolved);
        let below = self
            .cards
            .iter()
            .filter(|&&card| directory.is_group(row.place) && directory.holds(row.place, card));
        let riding = below.filter(|&&card| {
            std::ptr::eq(
                sheet
                    .resolve(directory.device_at(card), Level::Device, &row.size)
                    .0,
                *row,
            )
        });
        riding.map(|&card| directory.get(card).title()).collect()
    }

    /// The cards that the other side does not have.
    fn only_here(&self, other: &Side<'_>) -> Vec<String> {
        let gone = self.cards.iter().filter(|&&card| {
            self.across[usize::from(card)]
                .0
                .is_none_or(|there| !other.cards.contains(&there))
        });
        gone.map(|&card| self.directory().get(card).title())
            .collect()
    }
}

type RowKey<'a> = ((usize, &'a str), &'a [String], usize, &'a [u64]);

pub fn diff(old: &State, new: &State) -> Diff {
    let (old, new) = (Side::new(old, new), Side::new(new, old));
    // Where two old places became one, the one that the new place points back to keeps it.
    let shared = |place: u16| {
        let there = old.across[usize::from(place)].0.filter(|&there| {
            new.across[usize::from(there)]
                .0
                .is_none_or(|back| back == place)
        });
        there.map_or(new.across.len() + usize::from(place), usize::from)
    };
    let names: BTreeSet<&str> = [&old, &new]
        .iter()
        .flat_map(|side| &side.state.selection.table.kernels)
        .map(|table| table.kernel.name.as_str())
        .collect();
    let changes = parallel::map(&names.into_iter().collect::<Vec<_>>(), |name| {
        let (before, after) = (old.rows(name, shared), new.rows(name, usize::from));
        let causes = cause::Causes::new(old.state, new.state, name);
        let keys: BTreeSet<&RowKey<'_>> = before.keys().chain(after.keys()).collect();
        keys.into_iter()
            .filter_map(|key| {
                change(
                    &old,
                    &new,
                    before.get(key).copied(),
                    after.get(key).copied(),
                    &causes,
                )
            })
            .collect::<Vec<_>>()
    });
    let mut changes: Vec<Change> = changes.into_iter().flatten().collect();
    changes.sort_by_cached_key(Change::risk);
    let count = |test: fn(&Change) -> bool| changes.iter().filter(|change| test(change)).count();
    let summary = Summary {
        devices_added: new.only_here(&old),
        devices_removed: old.only_here(&new),
        fallbacks_moved: count(|change| change.is_moved() && change.level != Level::Device),
        device_rows_changed: count(|change| change.is_moved() && change.level == Level::Device),
        rows_added: count(|change| change.old.is_none()),
        rows_removed: count(|change| change.new.is_none()),
    };
    Diff { summary, changes }
}

fn change(
    old: &Side<'_>,
    new: &Side<'_>,
    before: Option<Resolved<'_>>,
    after: Option<Resolved<'_>>,
    causes: &cause::Causes<'_>,
) -> Option<Change> {
    if before
        .zip(after)
        .is_some_and(|(before, after)| before.same_as(&after))
    {
        return None;
    }
    let (side, row) = after
        .map(|row| (new, row))
        .or(before.map(|row| (old, row)))?;
    let was = before.or_else(|| old.resolve(new, &row));
    let is = after.or_else(|| new.resolve(old, &row));
    let place = side.directory().get(row.row.place);
    // A removed run takes its measurements along, so the old side is asked too.
    let witnesses = [after, before];
    Some(Change {
        spot: Spot::of(side.directory(), row.kernel, row.sheet, row.row),
        old: before.as_ref().map(Resolved::params),
        new: after.as_ref().map(Resolved::params),
        resolved_old: was.as_ref().map(Resolved::params),
        resolved_new: is.as_ref().map(Resolved::params),
        origin: row.row.origin.name(),
        affected: side.riders(&row),
        cause: causes.explain([before, after], [was, is]),
        effect: effect::judge(witnesses.iter().flatten(), was.zip(is)),
        level: place.level,
    })
}
