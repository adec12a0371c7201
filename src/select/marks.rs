//! What a lookup must still know about places, once it has the question: which configurations are ruled out for whom,
//! and what is known to work.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::{Evidence, KernelEvidence, PartEvidence};
use super::sheet::{Origin, Sheet};
use super::veto::Vetoes;
use crate::devices::{Directory, Level, PlaceId, fold_backend};

use crate::model::precision;

/// A [`Mark`](crate::runtime::table::Mark) before it is packed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Marking {
    pub place: PlaceId,
    /// Each is 0 with a folded backend, or a key's index plus 1 with its value.
    pub conditions: Vec<(u32, String)>,
    pub ruling: Ruling,
}

/// As [`Says`](crate::runtime::table::Says).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ruling {
    Banned(Vec<u32>),
    Rule(u32),
    Failed(Vec<u64>, Vec<u32>),
    Ran(Vec<u32>),
    Winners,
    Lacks(u32),
}

impl Marking {
    pub fn new(place: PlaceId, ruling: Ruling) -> Self {
        Self {
            place,
            conditions: Vec::new(),
            ruling,
        }
    }
}

impl Ruling {
    /// Whether it is a ban or a constraint, which holds even for a device that has no rows.
    pub fn is_ban(&self) -> bool {
        matches!(self, Self::Banned(_) | Self::Rule(_))
    }

    pub fn is_veto(&self) -> bool {
        self.is_ban() || matches!(self, Self::Failed(..))
    }
}

pub fn mark(vetoes: &Vetoes<'_>, sheet: &mut Sheet, all: &KernelEvidence) {
    let mut marks = bans(vetoes, sheet);
    let any = Some(precision::ANY).filter(|any| sheet.measured == *any && sheet.precision != *any);
    for precision in any.into_iter().chain([&*sheet.precision]) {
        let own = all.find(precision, &sheet.keys).into_iter();
        marks.extend(own.flat_map(|own| failures(sheet, own)));
        // Keys at which nothing worked have no sheet of their own.
        for other in all
            .barren()
            .filter(|other| other.precision == precision && other.keys != sheet.keys)
        {
            marks.extend(failures(sheet, other).map(|mark| Marking {
                conditions: Vec::from_iter((1..).zip(other.keys.clone())),
                ..mark
            }));
        }
    }
    if let Some(own) = all.find(&sheet.measured, &sheet.keys) {
        marks.extend(tried(vetoes, sheet, own));
        marks.extend(lacking(vetoes, sheet, own));
    }
    sheet.marks = marks;
    sheet.settle_marks();
}

fn bans(vetoes: &Vetoes<'_>, sheet: &Sheet) -> Vec<Marking> {
    let context = vetoes.context;
    let constraints = sheet
        .rules
        .on_sizes
        .iter()
        .filter(|rule| !rule.is_ban)
        .count() as u32;
    let mut marks = Vec::from_iter(
        (0..constraints).map(|rule| Marking::new(context.directory.root(), Ruling::Rule(rule))),
    );
    let mut matching: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
    let judge = vetoes.judge(&vetoes.every_parameter);
    for (number, config) in (0..)
        .zip(&sheet.configs)
        .filter(|_| !context.bans.is_empty())
    {
        // A formula may have no value while a part is untuned, and nothing is generated then.
        for condition in judge(config)
            .map(|facts| facts.conditions)
            .unwrap_or_default()
        {
            matching.entry(condition).or_default().push(number);
        }
    }
    let mut rules = constraints..;
    for ((ban, places), condition) in context.bans.iter().zip(&vetoes.condition_of) {
        let rule = ban
            .rule
            .expr
            .uses_size()
            .then(|| rules.next())
            .flatten()
            .map(Ruling::Rule);
        let Some(ruling) = condition.and_then(|condition| {
            rule.or_else(|| matching.get(&condition).cloned().map(Ruling::Banned))
        }) else {
            continue;
        };
        // A ban on the sheet's own keys holds for whoever borrows the sheet, as it has shaped the rows.
        let is_borrowers = !context.applies(&ban.scope, vetoes.precision, vetoes.keys);
        let keys = (1..)
            .zip(context.kernel.keys.keys())
            .filter(|_| is_borrowers);
        let mut conditions = Vec::from_iter(
            keys.filter_map(|(index, key)| Some((index, ban.scope.keys.get(key)?.clone()))),
        );
        conditions.extend(
            Some((0, fold_backend(&ban.scope.backend).to_string()))
                .filter(|backend| !backend.1.is_empty()),
        );
        marks.extend(places.iter().map(|&place| Marking {
            place,
            conditions: conditions.clone(),
            ruling: ruling.clone(),
        }));
    }
    marks
}

/// For each configuration of a part, the sheet's configurations that have it.
fn wholes(sheet: &Sheet, part: &PartEvidence) -> BTreeMap<u32, Vec<u32>> {
    let mut wholes: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for (number, config) in (0..).zip(&sheet.configs) {
        if let Some(own) = part.space.find(config) {
            wholes.entry(own).or_default().push(number);
        }
    }
    wholes
}

/// A failure holds for its own device and problem, and no further. A pin there overrules it.
fn failures(sheet: &Sheet, evidence: &Evidence) -> impl Iterator<Item = Marking> + use<> {
    let mut failed: BTreeMap<(PlaceId, Vec<u64>), BTreeSet<u32>> = BTreeMap::new();
    for part in &evidence.parts {
        let mut wholes_of = None;
        for profile in &part.profiles {
            let row = sheet
                .row_at(profile.place, &profile.size)
                .ok()
                .map(|row| &sheet.rows[row]);
            let pinned = row
                .filter(|row| row.origin == Origin::Pinned)
                .map(|row| row.candidates[0]);
            for config in profile.failures() {
                let wholes = wholes_of
                    .get_or_insert_with(|| wholes(sheet, part))
                    .get(&config);
                for &number in wholes
                    .into_iter()
                    .flatten()
                    .filter(|&&number| Some(number) != pinned)
                {
                    failed
                        .entry((profile.place, profile.size.clone()))
                        .or_default()
                        .insert(number);
                }
            }
        }
    }
    failed.into_iter().map(|((place, size), configs)| {
        Marking::new(place, Ruling::Failed(size, Vec::from_iter(configs)))
    })
}

/// A tuned device may find a nearer size in a wider row. These say which of those it can trust.
fn tried(vetoes: &Vetoes<'_>, sheet: &Sheet, own: &Evidence) -> Vec<Marking> {
    let directory = vetoes.context.directory;
    let mut listed = BTreeMap::from([(directory.root(), BTreeSet::from_iter(&sheet.frontier))]);
    for row in sheet
        .rows
        .iter()
        .filter(|row| directory.is_group(row.place))
    {
        listed.entry(row.place).or_default().extend(&row.candidates);
    }
    let ran = |place: PlaceId| {
        let numbers = directory
            .groups_of(place)
            .filter_map(|group| listed.get(&group))
            .flatten();
        let has_worked = |number: &u32| {
            own.parts.iter().all(|part| {
                let (profiles, config) = (
                    part.profiles_below(directory, place),
                    part.space.find(&sheet.configs[*number as usize]),
                );
                let mut readings = profiles
                    .iter()
                    .filter_map(|profile| profile.reading(config?))
                    .peekable();
                // A part that the device never tuned comes from a wider row anyway.
                profiles.is_empty()
                    || readings.peek().is_some() && readings.all(|reading| !reading.failed())
            })
        };
        Vec::from_iter(
            BTreeSet::from_iter(numbers)
                .into_iter()
                .map(|&&number| number)
                .filter(has_worked),
        )
    };
    let mut marks = sheet.tunings(directory);
    for mark in marks
        .iter_mut()
        .filter(|_| sheet.precision == sheet.measured)
    {
        if let Ruling::Ran(configs) = &mut mark.ruling {
            *configs = ran(mark.place);
        }
    }
    marks
}

impl Sheet {
    /// Sorts the marks, and joins those that list configurations for one place and reason.
    pub fn settle_marks(&mut self) {
        self.marks.sort();
        self.marks
            .dedup_by(|next, kept| match (&next.ruling, &mut kept.ruling) {
                _ if (next.place, &next.conditions) != (kept.place, &kept.conditions) => false,
                (Ruling::Banned(more), Ruling::Banned(all))
                | (Ruling::Ran(more), Ruling::Ran(all)) => {
                    all.extend(more);
                    true
                }
                (next, kept) => next == kept,
            });
        for mark in &mut self.marks {
            if let Ruling::Banned(configs) | Ruling::Ran(configs) = &mut mark.ruling {
                configs.sort_unstable();
                configs.dedup();
            }
        }
        self.reindex();
    }

    /// What the rows of each device come from, if the kernel has axes. A timed device has run nothing so far.
    pub fn tunings(&self, directory: &Directory) -> Vec<Marking> {
        let blocks = self.rows.chunk_by(|a, b| a.place == b.place);
        let own = blocks.filter(|rows| {
            !rows[0].size.is_empty() && directory.get(rows[0].place).level == Level::Device
        });
        Vec::from_iter(own.filter_map(|rows| {
            let has = |origin: Origin| rows.iter().any(|row| row.origin == origin);
            let ruling = match has(Origin::Measured) {
                true => Ruling::Ran(Vec::new()),
                false => (has(Origin::Winner) || has(Origin::Joined)).then_some(Ruling::Winners)?,
            };
            Some(Marking::new(rows[0].place, ruling))
        }))
    }
}

/// The features that configurations of the sheet need, and that none of a group's devices has shown.
fn lacking(vetoes: &Vetoes<'_>, sheet: &Sheet, own: &Evidence) -> Vec<Marking> {
    let (directory, bytes) = (vetoes.context.directory, precision::bytes(vetoes.precision));
    let (mut shown, mut offered) = (BTreeMap::<PlaceId, u32>::new(), 0);
    for part in own
        .parts
        .iter()
        .filter(|_| !vetoes.context.kernel.requires.is_empty())
    {
        let features = |number: u32| {
            sheet
                .needs(&part.space.config(number), bytes)
                .map_or(0, |needs| needs.features)
        };
        let features = Vec::from_iter((0..part.space.count()).map(features));
        for profile in &part.profiles {
            let has = profile
                .usable()
                .fold(0, |all, number| all | features[number as usize]);
            directory
                .groups_of(profile.place)
                .for_each(|group| *shown.entry(group).or_default() |= has);
            offered |= has;
        }
    }
    // Whoever pins a group's row means it for all its devices.
    let is_pinned = |group: PlaceId| {
        sheet
            .rows_of(group, group)
            .iter()
            .any(|row| row.origin == Origin::Pinned)
    };
    shown.retain(|&group, shown| *shown != offered && !is_pinned(group));
    Vec::from_iter(
        shown
            .into_iter()
            .map(|(group, shown)| Marking::new(group, Ruling::Lacks(offered & !shown))),
    )
}
