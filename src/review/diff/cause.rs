//! Why a row changed. A cause is named if it bears on the row itself, or if nothing else differs.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::differing_fields;
use super::side::{Side, Spot};
use crate::answer::{Route, RowRef};
use crate::devices::{Directory, PlaceId};
use crate::model::{Ban, Pin, Run};
use crate::select::{Context, Origin, Veto, Vetoes};
use crate::text;

/// What one side has, for one kernel, and the other lacks.
#[derive(Default)]
struct Extra<'a> {
    context: Option<Context<'a>>,
    /// By their addresses.
    overrides: BTreeSet<usize>,
    /// For each group, the places in it that those name.
    banned_below: BTreeMap<PlaceId, Vec<PlaceId>>,
}

#[derive(Default)]
pub struct Cause {
    /// For people. Empty if unknown.
    pub text: String,
    /// The files of the new runs among it.
    pub sources: Vec<String>,
    /// Whether nothing new forced the new answer, or ruled out the old.
    pub is_free: bool,
}

pub struct Causes<'a> {
    sides: &'a [Side<'a>; 2],
    /// The old side's, then the new side's.
    extras: [Extra<'a>; 2],
    policy: Option<String>,
    revision: Option<String>,
    /// Each kind of input that differs, apart from runs.
    others: Vec<String>,
    /// The runs that differ, anywhere in the kernel.
    runs: Vec<String>,
    /// Whether selection goes by the same measure on both sides, and no override is all that differs.
    is_same_contest: bool,
}

const BANS: [&str; 2] = ["lifted ban", "ban"];
const PINS: [&str; 2] = ["removed pin", "pin"];

fn address<T>(entry: &T) -> usize {
    std::ptr::from_ref(entry).addr()
}

fn of_ban(side: usize, ban: &Ban) -> String {
    format!(
        "override: {} `{}` ({})",
        BANS[side], ban.rule.expr, ban.reason
    )
}

fn of_pin(side: usize, pin: &Pin) -> String {
    format!("override: {} ({})", PINS[side], pin.reason)
}

impl<'a> Extra<'a> {
    fn new(side: &Side<'a>, kernel: &str) -> Self {
        let directory = &side.table.directory;
        let kernel = side.kernel(kernel).map_or(kernel, |kernel| &kernel.name);
        let mut extra = Self {
            context: side.kernel(kernel).map(|kernel| side.table.context(kernel)),
            ..Self::default()
        };
        for &ban in side.bans.get(kernel).into_iter().flatten() {
            extra.overrides.insert(address(ban));
            for place in directory.covered(&ban.scope) {
                directory
                    .lineage(place)
                    .skip(1)
                    .for_each(|group| extra.banned_below.entry(group).or_default().push(place));
            }
        }
        let pins = side.pins.get(kernel).into_iter().flatten();
        extra.overrides.extend(pins.map(|&pin| address(pin)));
        extra
    }

    /// What rules out the other side's answer at `place`, which is this side's. A group avoids what is ruled out on a
    /// device of its own.
    fn veto(&self, other: &RowRef<'_>, place: PlaceId, spot: &Spot<'_>) -> Option<Veto> {
        let context = self.context.as_ref()?;
        let vetoes = Vetoes::new(context, &spot.sheet.precision, &spot.sheet.keys);
        let below = self.banned_below.get(&place).into_iter().flatten().copied();
        vetoes
            .veto(
                &other.config_in(context.kernel),
                &vetoes.site(below.chain([place])),
                Some(spot.size),
            )
            .ok()?
    }
}

impl<'a> Causes<'a> {
    pub fn new(sides: &'a [Side<'a>; 2], kernel: &str) -> Self {
        let [old, new] = sides.each_ref().map(|side| &side.table.contents.settings);
        let [from, to] = sides.each_ref().map(|side| side.table.policy.name());
        let kernels = sides[0].kernel(kernel).zip(sides[1].kernel(kernel));
        let mut causes = Self {
            sides,
            extras: sides.each_ref().map(|side| Extra::new(side, kernel)),
            policy: kernels
                .filter(|_| from != to)
                .map(|_| format!("policy: {from} to {to}")),
            revision: kernels
                .filter(|(old, new)| old.revision != new.revision)
                .map(|(_, new)| format!("kernel file: revision `{}`", new.revision)),
            others: Vec::new(),
            runs: Vec::new(),
            is_same_contest: false,
        };
        let runs = |side: usize| {
            let runs = causes.extras[side].context.iter().flat_map(Context::runs);
            runs.map(move |(at, run)| (side, sides[side].table.directory.homes[at.device], run))
        };
        let differing = causes.of_runs(runs(0).chain(runs(1)), false);
        let kept = |side| runs(side).flat_map(|(.., run)| &run.filing.kept);
        let overrides = Vec::from_iter([0, 1].into_iter().flat_map(|side| {
            let bans = sides[side].bans.get(kernel).into_iter().flatten();
            let pins = sides[side].pins.get(kernel).into_iter().flatten();
            bans.map(move |ban| of_ban(side, ban))
                .chain(pins.map(move |pin| of_pin(side, pin)))
        }));
        let named = |differs: bool, name: &str| differs.then(|| name.to_owned());
        let others = [
            causes.policy.clone(),
            named(old.aliases != new.aliases, "alias"),
            named(old.hardware != new.hardware, "hardware rule"),
            named(
                kernels.is_some_and(|(old, new)| !differing_fields(old, new).is_empty()),
                "kernel file",
            ),
            named(
                kernels.is_some() && old.keep_within_percent != new.keep_within_percent,
                "keep_within_percent",
            ),
            named(differing.is_empty() && kept(0).ne(kept(1)), "reselect"),
            match &overrides[..] {
                [only] => Some(only.clone()),
                all => named(!all.is_empty(), "overrides"),
            },
        ];
        let is_formula =
            |field: &String| ["work_group_size", "local_memory", "requires"].contains(&&**field);
        causes.is_same_contest = causes.policy.is_none()
            && old.hardware == new.hardware
            && kernels.is_some_and(|(old, new)| !differing_fields(old, new).iter().any(is_formula))
            && (!differing.is_empty() || overrides.is_empty());
        (causes.runs, causes.others) = (differing, others.into_iter().flatten().collect());
        causes
    }

    /// Names those of `runs` that count on their own side alone. Each comes with its side and its device's place.
    ///
    /// Unless `all_bear` on the row, it is not known which of several devices did it.
    fn of_runs<'r>(
        &self,
        runs: impl Iterator<Item = (usize, PlaceId, &'r Run)>,
        all_bear: bool,
    ) -> Vec<String> {
        let mut found: BTreeMap<(usize, &str), BTreeSet<PlaceId>> = BTreeMap::new();
        let mut revised = false;
        for (side, home, run) in runs {
            let other = &self.sides[1 - side];
            let what = match (side, other.runs.contains_key(run.id.as_str())) {
                _ if !self.sides[side].alone_counts(other, run) => continue,
                (0, false) => "removed run",
                (_, false) => "new run",
                _ if self.revision.is_some() => {
                    revised = true;
                    continue;
                }
                // Whatever took its place is named.
                (0, true) => continue,
                (_, true) => "earlier run counts again",
            };
            found.entry((side, what)).or_default().insert(home);
        }
        let name = |((side, what), homes): ((usize, &str), BTreeSet<PlaceId>)| {
            let directory = &self.sides[side].table.directory;
            let titles = BTreeSet::from_iter(homes.into_iter().map(|home| whose(directory, home)));
            match Vec::from_iter(titles) {
                titles if titles.len() > 1 && !all_bear => format!("{what} elsewhere"),
                titles => format!("{what}: {}", text::some_of(&titles, 3)),
            }
        };
        let revision = self.revision.clone().filter(|_| revised);
        revision
            .into_iter()
            .chain(found.into_iter().map(name))
            .collect()
    }

    /// `spots` are the row on each side that has it, and `answers` what a lookup there gives.
    pub fn explain(&self, spots: [Option<Spot<'_>>; 2], answers: [Option<RowRef<'_>>; 2]) -> Cause {
        let home = usize::from(spots[1].is_some());
        let Some(spot) = spots[home] else {
            return Cause::default();
        };
        // What forces a side's answer, or rules out the other's.
        let forced = |side: usize| {
            let extra = &self.extras[side];
            let pin = answers[side].and_then(|answer| answer.pin());
            let pin = pin.filter(|&pin| extra.overrides.contains(&address(pin)));
            pin.map(|pin| of_pin(side, pin)).or_else(|| {
                let other = answers[1 - side]?;
                let place = match spots[side] {
                    Some(spot) => spot.place,
                    None => {
                        self.sides[home].across[spot.place.index()]
                            .1
                            .steps()
                            .next()?
                            .first
                    }
                };
                let context = extra.context.as_ref()?;
                match extra.veto(&other, place, &spot)? {
                    Veto::Ban(index) => {
                        let ban = Some(context.bans[index].0)
                            .filter(|&ban| extra.overrides.contains(&address(ban)));
                        ban.map(|ban| of_ban(side, ban))
                    }
                    Veto::Constraint(index) => {
                        let mut theirs = other.kernel().constraints.iter();
                        let is_new = theirs
                            .all(|rule| rule.expr.root != context.constraints[index].expr.root);
                        (is_new && self.policy.is_none()).then(|| "kernel file".to_owned())
                    }
                    Veto::Failure(_) | Veto::Limit(_) | Veto::Undeclared(_) => None,
                }
            })
        };
        if let Some(cause) = forced(1) {
            return Cause {
                text: cause,
                ..Cause::default()
            };
        }
        let voting = [0, 1].into_iter().flat_map(|side| {
            let runs = spots[side]
                .map(|spot| runs_behind(&spot, answers[side]))
                .unwrap_or_default();
            runs.into_iter().map(move |(home, run)| (side, home, run))
        });
        let voting = Vec::from_iter(voting);
        let arrived = |run: &&Run| self.sides[1].alone_counts(&self.sides[0], run);
        let cause = |text, runs: &mut dyn Iterator<Item = &Run>| Cause {
            text,
            sources: Vec::from_iter(BTreeSet::from_iter(
                runs.filter(arrived).map(|run| run.source.clone()),
            )),
            is_free: self.is_same_contest,
        };
        let mut causes = Vec::from_iter(
            forced(0)
                .into_iter()
                .chain(self.of_runs(voting.iter().copied(), true)),
        );
        if !causes.is_empty() {
            causes.splice(..0, self.policy.clone());
            return cause(
                causes.join("; "),
                &mut voting.iter().filter(|run| run.0 == 1).map(|run| run.2),
            );
        }
        // Small groups lean on wider ones, and parts and precisions borrow. A device's own row does neither.
        let is_own = |answer: &RowRef<'_>| {
            answer.table.is_tuned(answer.row) && answer.row.origin != Origin::Joined
        };
        let far_runs = !self.runs.is_empty() && !answers.iter().flatten().all(is_own);
        match (&self.others[..], far_runs) {
            ([], true) => {
                let runs = self.extras[1]
                    .context
                    .iter()
                    .flat_map(Context::runs)
                    .map(|(_, run)| run);
                cause(
                    self.runs.join("; "),
                    &mut runs.filter(|run| run.precision == spot.sheet.measured),
                )
            }
            ([only], false) => cause(only.clone(), &mut std::iter::empty()),
            _ => cause(String::new(), &mut std::iter::empty()),
        }
    }
}

fn whose(directory: &Directory, home: PlaceId) -> String {
    if directory.is_group(home) {
        "an imported table".to_owned()
    } else {
        directory.title(home)
    }
}

/// The runs that have a say in the row at `spot`, or else in the `answer` there, each with its device's place.
fn runs_behind<'a>(spot: &Spot<'a>, answer: Option<RowRef<'a>>) -> Vec<(PlaceId, &'a Run)> {
    let (contents, directory, sheet) = (&spot.table.contents, &spot.table.directory, spot.sheet);
    let row = sheet
        .row_at(spot.place, spot.size)
        .ok()
        .map(|row| &sheet.rows[row]);
    let row = row.or_else(|| sheet.lost_at(spot.place, spot.size));
    let row = row.map(|row| Route::to(spot.table, spot.source, sheet).row(row));
    let row = row.or(answer);
    let profiles = row
        .iter()
        .flat_map(RowRef::behind)
        .flat_map(|(_, profiles)| profiles);
    // While a table's fallback stands, no device has a say.
    let is_inherited = row.is_some_and(|row| row.row.origin == Origin::Inherited);
    let runs = profiles
        .filter(|profile| !is_inherited || directory.is_group(profile.place))
        .flat_map(|profile| &profile.runs);
    runs.map(|at| (directory.homes[at.device], at.get(contents)))
        .collect()
}
