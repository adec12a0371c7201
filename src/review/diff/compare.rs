//! Asks two tables the same questions.

use std::collections::{BTreeMap, BTreeSet};

use super::api::lost_constants;
use super::cause::Causes;
use super::change::{Change, Diff, DiffSummary};
use super::conditions::conditional;
use super::effect::{Verdict, judge};
use super::settings::other_changes;
use super::side::{Side, Spot, is_same};
use super::way::askers;
use crate::answer::{Route, RowRef};
use crate::devices::{Level, PlaceId};
use crate::model::precision;
use crate::parallel;
use crate::select::{KernelTable, Origin, Sheet, Table};

/// The old side's, then the new side's.
type Both<T> = [Option<T>; 2];

impl Table {
    /// What changes for devices if `new` takes this table's place.
    ///
    /// ```
    /// let table = tunedb::Database::open("data")?.select()?;
    /// let diff = tunedb::Database::default().select()?.diff(&table);
    /// assert_eq!(diff.summary.rows_added, table.rows().count());
    /// assert!(diff.gate(10.0).passes());
    /// # Ok::<(), tunedb::Error>(())
    /// ```
    pub fn diff(&self, new: &Table) -> Diff {
        self.diff_where(new, |_| true)
    }

    /// `wants_conditions` sees a kernel's changed rows, and says whether to look for its other changed answers.
    pub(crate) fn diff_where(&self, new: &Table, wants_conditions: fn(&[Change]) -> bool) -> Diff {
        let sides = [Side::new(self, new), Side::new(new, self)];
        let mut kernels: BTreeMap<&str, Both<&KernelTable>> = BTreeMap::new();
        for (index, side) in sides.iter().enumerate() {
            for source in &side.table.kernels {
                let name = source.kernel.name.as_str();
                let name = sides[1].kernel(name).map_or(name, |kernel| &kernel.name);
                kernels.entry(name).or_default()[index] = Some(source);
            }
        }
        // A kernel that one side has and did not select is not new, nor gone.
        for contents in [&self.contents, &new.contents] {
            kernels.retain(|name, _| {
                contents.is_loaded(name) || !contents.kernels.contains_key(*name)
            });
        }
        let (regrouped, askers) = (regrouped(&sides), askers(&sides));
        let found = parallel::map(&Vec::from_iter(kernels), |&(name, sources)| {
            let pair = Pair {
                sides: &sides,
                sources,
                causes: Causes::new(&sides, name),
            };
            let changes = pair.changes(&regrouped);
            let conditional = match sources {
                [Some(old), Some(new)] if pair.is_comparable() && wants_conditions(&changes) => {
                    conditional(&sides, [old, new], &askers, &pair.causes, &changes)
                }
                _ => Vec::new(),
            };
            (changes, conditional)
        });
        let (changes, conditional): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let [mut changes, mut conditional] =
            [changes, conditional].map(|all| Vec::from_iter(all.into_iter().flatten()));
        conditional.sort_by_cached_key(Change::risk);
        changes.sort_by_cached_key(Change::risk);

        let [old, new] = &sides;
        let count =
            |test: fn(&Change) -> bool| changes.iter().filter(|change| test(change)).count();
        let (devices_retuned, spellings_added) = new.retuned(old);
        let summary = DiffSummary {
            devices_added: new.only_here(old),
            devices_removed: old.only_here(new),
            devices_retuned,
            spellings_added,
            fallbacks_moved: count(|change| {
                change.is_moved() && change.location.level != Level::Device
            }),
            device_rows_changed: count(|change| {
                change.is_moved() && change.location.level == Level::Device
            }),
            rows_added: count(|change| change.old.is_none()),
            rows_removed: count(|change| change.new.is_none()),

            other_changes: [lost_constants(&sides), other_changes(&sides)].concat(),
        };
        Diff {
            summary,
            changes,
            conditional,
            findings: Vec::new(),
        }
    }
}

/// The new side's cards that were in another group before.
fn regrouped([old, new]: &[Side<'_>; 2]) -> Vec<PlaceId> {
    let moved = |&card: &PlaceId| {
        let was = new
            .card_across(old, card)
            .and_then(|card| old.table.directory.get(card).parent);
        was.is_some_and(|was| old.across[was.index()].0 != new.table.directory.get(card).parent)
    };
    new.cards.iter().copied().filter(moved).collect()
}

/// One kernel on both sides.
struct Pair<'a> {
    sides: &'a [Side<'a>; 2],
    sources: Both<&'a KernelTable>,
    causes: Causes<'a>,
}

impl<'a> Pair<'a> {
    fn changes(&self, regrouped: &[PlaceId]) -> Vec<Change> {
        let mut sheets: BTreeMap<_, Both<&Sheet>> = BTreeMap::new();
        for (side, source) in self.sources.iter().enumerate() {
            for sheet in source.iter().flat_map(|source| &source.sheets) {
                let name = (precision::order(&sheet.precision), &sheet.keys);
                sheets.entry(name).or_default()[side] = Some(sheet);
            }
        }
        // A place without a row gets what the next level gets, unless a ban names it or it has changed groups.
        let mut odd = BTreeMap::new();
        for (side, source) in self.sources.iter().enumerate() {
            let context = source.map(|source| self.sides[side].table.context(&source.kernel));
            let banned = context
                .iter()
                .flat_map(|context| &context.bans)
                .flat_map(|ban| &ban.1);
            for &place in banned.chain(regrouped.iter().filter(|_| side == 1)) {
                odd.insert(self.shared(side, place), (side, place));
            }
        }
        let sheets = sheets.into_values();
        sheets
            .flat_map(|sheets| self.in_sheet(sheets, &odd))
            .collect()
    }

    /// A number that a place has on both sides.
    fn shared(&self, side: usize, place: PlaceId) -> usize {
        let [old, new] = self.sides;
        if side == 1 {
            return place.index();
        }
        // Where two old places became one, the one that the new place points back to keeps it.
        let there = old.across[place.index()].0;
        let there =
            there.filter(|there| new.across[there.index()].0.is_none_or(|back| back == place));
        there.map_or(new.across.len() + place.index(), PlaceId::index)
    }

    fn in_sheet(
        &self,
        sheets: Both<&'a Sheet>,
        odd: &BTreeMap<usize, (usize, PlaceId)>,
    ) -> Vec<Change> {
        let routes = [0, 1].map(|side| {
            let wanted = sheets[1].or(sheets[0])?;
            Route::new(
                self.sides[side].table,
                self.sources[side]?,
                &wanted.precision,
                &wanted.keys,
            )
        });
        let spot = |side: usize, place, size| {
            let (table, source) = (self.sides[side].table, self.sources[side]?);
            Some(Spot {
                table,
                source,
                sheet: sheets[side]?,
                place,
                size,
            })
        };
        let mut rows: BTreeMap<(usize, &[u64]), Both<Spot<'_>>> = BTreeMap::new();
        let mut sizes: BTreeSet<&[u64]> = BTreeSet::new();
        for (side, sheet) in sheets.iter().enumerate() {
            for row in sheet.iter().flat_map(|sheet| &sheet.rows) {
                let name = (self.shared(side, row.place), &row.size[..]);
                rows.entry(name).or_default()[side] = spot(side, row.place, &row.size);
                sizes.extend((!odd.is_empty()).then_some(name.1));
            }
        }
        let mut changes = Vec::from_iter(
            rows.values()
                .filter_map(|&spots| self.change(routes, spots)),
        );

        if !self.is_comparable() {
            return changes;
        }
        for (&number, &(side, place)) in odd {
            let there = self.sides[side].across[place.index()].0;
            for &size in sizes
                .iter()
                .filter(|&&size| !rows.contains_key(&(number, size)))
            {
                let mut spots = [None, None];
                spots[side] = spot(side, place, size);
                spots[1 - side] = there.and_then(|there| spot(1 - side, there, size));
                changes.extend(self.without_row(routes, spots));
            }
        }
        changes
    }

    /// Whether a size means the same on both sides.
    fn is_comparable(&self) -> bool {
        let [Some(old), Some(new)] = self.sources.map(|source| Some(&source?.kernel)) else {
            return false;
        };
        let is_same = |(was, is): (&String, &String)| {
            new.former.axis(was) == is || old.former.axis(is) == was
        };
        old.axes.len() == new.axes.len() && old.axes.iter().zip(&new.axes).all(is_same)
    }

    /// What each side's lookup gives for a spot of the side `home`.
    fn answers(&self, routes: Both<Route<'a>>, home: usize, spot: &Spot<'_>) -> Both<RowRef<'a>> {
        [0, 1].map(|side| {
            let device = if side == home {
                spot.table.directory.device_at(spot.place)
            } else {
                self.is_comparable()
                    .then_some(self.sides[home].across[spot.place.index()].1)?
            };
            Some(routes[side]?.answer(device, spot.size))
        })
    }

    /// `spots` are the row on each side that has it.
    fn change(&self, routes: Both<Route<'a>>, spots: Both<Spot<'a>>) -> Option<Change> {
        let home = usize::from(spots[1].is_some());
        let mut answers = self.answers(routes, home, &spots[home]?);
        if let [Some(old), Some(_)] = spots {
            answers[0] = self.answers([routes[0], None], 0, &old)[0];
            if is_same(answers) {
                return None;
            }
        }
        // Rows that are borrowed from another precision are news only where they answer differently.
        let sheet = spots[home]?.sheet;
        if sheet.measured != sheet.precision && is_same(answers) {
            return None;
        }
        self.describe(routes, spots, answers)
    }

    /// A change at a place that has no row, unless some row's change tells it.
    fn without_row(&self, routes: Both<Route<'a>>, spots: Both<Spot<'a>>) -> Option<Change> {
        let home = usize::from(spots[1].is_some());
        let spot = spots[home]?;
        let answers = self.answers(routes, home, &spot);
        let level = spot.table.directory.get(spot.place).level;
        if is_same(answers)
            || answers
                .iter()
                .flatten()
                .any(|answer| answer.place().level == level)
        {
            return None;
        }
        let wider = Spot {
            place: spot.table.directory.get(spot.place).parent?,
            ..spot
        };
        let wider = self.answers(routes, home, &wider);
        if [0, 1]
            .into_iter()
            .all(|side| is_same([answers[side], wider[side]]))
        {
            return None;
        }
        let change = self.describe(routes, spots, answers)?;
        Some(Change {
            old: change.resolved_old.clone(),
            new: change.resolved_new.clone(),
            origin: answers[1]
                .filter(|answer| answer.rank == 0)
                .map_or(Origin::Substitute, |answer| answer.row.origin),
            ..change
        })
    }

    fn describe(
        &self,
        routes: Both<Route<'a>>,
        spots: Both<Spot<'a>>,
        answers: Both<RowRef<'a>>,
    ) -> Option<Change> {
        let home = usize::from(spots[1].is_some());
        let spot = spots[home]?;
        let [resolved_old, resolved_new] =
            answers.map(|answer| answer.as_ref().map(RowRef::params));
        let cause = self.causes.explain(spots, answers);
        // Only a vote can prefer what some device is slower with.
        let is_voted = |answer: RowRef<'_>| {
            !answer.table.is_tuned(answer.row)
                && ![Origin::Pinned, Origin::Inherited].contains(&answer.row.origin)
        };
        let voted = cause.is_free
            && spot.table.directory.is_group(spot.place)
            && answers[1].is_some_and(is_voted);
        let mut effect = judge(spots, answers, "", voted);
        // A kernel that stays is still asked for, unlike one whose file is gone.
        if answers[0].is_some() && self.sources[1].is_some_and(|source| source.sheets.is_empty()) {
            effect.verdict = Verdict::Unanswered;
        }
        Some(Change {
            location: spot.location(),
            condition: String::new(),
            unlikely: false,
            old: spots[0].and(resolved_old.clone()),
            new: spots[1].and(resolved_new.clone()),
            resolved_old,
            resolved_new,
            origin: answers[home]?.row.origin,
            affected: self.sides[home].riders(&spot, &routes[home]?),
            cause: cause.text,
            sources: cause.sources,
            effect,
        })
    }
}
