//! Sorts a diff's changes into what people read: sections, a group for each device and cause, and lines.

use std::collections::{BTreeMap, BTreeSet};

use tunedb::{Change, Diff, Gate, Level, Location, Origin, Verdict};

use crate::diff_words::{Detail, details, group_by, subjects, tally, values};
use crate::print::{count, some_of};

/// A section of new or removed rows with more lines than this is summed up.
pub const NEW_LINES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Regression,
    Wide,
    Device,
    Architecture,
    Removed,
    New,
    Conditional,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Regression => "Regressions",
            Self::Wide => "Moved global and vendor rows",
            Self::Device => "Overwritten device rows",
            Self::Architecture => "Moved architecture rows",
            Self::Removed => "Removed rows",
            Self::New => "New rows",
            Self::Conditional => "Other answers that change",
        }
    }
}

pub struct Section<'a> {
    pub kind: Kind,
    /// Each is one move: the row that it is listed under, then the others that make it.
    moves: Vec<Vec<&'a Change>>,
}

/// The rows of one device or group of devices.
pub struct Group {
    pub title: String,
    /// What all its lines would say.
    pub shared: Vec<Detail>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub subject: String,
    pub values: String,
    pub details: Vec<Detail>,
}

fn holds(wide: &Location, narrow: &Location) -> bool {
    let fields = |at: &Location| {
        [
            at.device_type.clone(),
            at.vendor.clone(),
            at.architecture.clone(),
        ]
    };
    let mut pairs = fields(wide).into_iter().zip(fields(narrow));
    wide.level > narrow.level && pairs.all(|(wide, narrow)| wide.is_none() || wide == narrow)
}

/// Joins each fallback to the first narrower row within it that changes in the same way.
fn moves(mut alike: Vec<&Change>) -> Vec<Vec<&Change>> {
    alike.sort_by_key(|change| change.location.level);
    let mut moves: Vec<Vec<&Change>> = Vec::new();
    for change in alike {
        let within = |known: &&mut Vec<&Change>| holds(&change.location, &known[0].location);
        let narrower =
            (change.location.level != Level::Device).then(|| moves.iter_mut().find(within));
        match narrower.flatten() {
            Some(known) => known.push(change),
            None => moves.push(vec![change]),
        }
    }
    moves
}

/// Those that have changes, the most pressing first.
pub fn sections<'a>(diff: &'a Diff, gate: Option<&Gate<'a>>) -> Vec<Section<'a>> {
    let gated = gate.iter().flat_map(|gate| &gate.regressions);
    let gated = BTreeSet::from_iter(gated.map(|&change| std::ptr::from_ref(change)));
    let conditional = diff.conditional.as_ptr_range();
    let kind = |change: &Change| {
        let is_loss = matches!(
            change.effect.verdict,
            Verdict::Fails | Verdict::Slower | Verdict::Unanswered
        );
        // An override's row is new, but what it does is to move an answer.
        let overrides = matches!(change.origin, Origin::Pinned | Origin::Substitute)
            && !matches!(
                change.effect.verdict,
                Verdict::Same | Verdict::NoCounterpart
            );
        match change.location.level {
            _ if is_loss && !change.effect.voted && !change.unlikely
                || gated.contains(&std::ptr::from_ref(change)) =>
            {
                Kind::Regression
            }
            _ if conditional.contains(&std::ptr::from_ref(change)) => Kind::Conditional,
            _ if change.old.is_none() && !overrides => Kind::New,
            _ if change.new.is_none() && !overrides => Kind::Removed,
            Level::Device => Kind::Device,
            Level::Architecture => Kind::Architecture,
            _ => Kind::Wide,
        }
    };
    let alike = group_by(diff.changes.iter().chain(&diff.conditional), |change| {
        let kind = match kind(change) {
            Kind::Device | Kind::Architecture => Kind::Wide,
            kind => kind,
        };
        (kind, change.location.subject(), values(change))
    });
    let mut sections: BTreeMap<Kind, Vec<Vec<&Change>>> = BTreeMap::new();
    for mut rows in alike.into_iter().flat_map(moves) {
        let first = rows
            .iter()
            .map(|change| kind(change))
            .min()
            .unwrap_or(Kind::New);
        if first == Kind::Wide {
            rows.reverse();
        }
        sections.entry(first).or_default().push(rows);
    }
    Vec::from_iter(
        sections
            .into_iter()
            .map(|(kind, moves)| Section { kind, moves }),
    )
}

impl Section<'_> {
    pub fn rows(&self) -> usize {
        self.moves.iter().map(Vec::len).sum()
    }

    /// Every move, under its device and cause. A fallback has many causes, so its lines name them.
    pub fn groups(&self) -> Vec<Group> {
        let groups = group_by(&self.moves, |rows| {
            let is_device = rows[0].location.level == Level::Device;
            (&rows[0].location.title, is_device.then_some(&rows[0].cause))
        });
        groups.iter().map(|moves| group(moves)).collect()
    }

    /// No lines, and for each device or group of devices only which rows changed.
    pub fn summary<'a>(&'a self) -> Vec<Group> {
        let named = |rows: &'a [&'a Change]| {
            let others = rows[1..].iter().filter(|change| match self.kind {
                Kind::Regression => true,
                Kind::Wide => change.location.level >= Level::Vendor,
                _ => false,
            });
            rows[..1].iter().chain(others).copied()
        };
        summary(self.moves.iter().flat_map(|rows| named(rows)))
    }

    /// The groups, or the summary if those take more than `most` lines.
    pub fn within(&self, most: usize) -> Vec<Group> {
        Some(self.groups())
            .filter(|groups| height(groups) <= most)
            .unwrap_or_else(|| self.summary())
    }
}

pub fn height(groups: &[Group]) -> usize {
    groups.iter().map(|group| 1 + group.lines.len()).sum()
}

/// For each device or group of devices, which of its rows are among `changes`.
pub fn summary<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<Group> {
    let mut places = group_by(changes, |change| &change.location.title);
    places.sort_by_key(|rows| {
        (
            rows[0].location.level != Level::Device,
            std::cmp::Reverse(rows[0].location.level),
        )
    });
    let sum_up = |rows: Vec<&Change>| Group {
        title: rows[0].location.title.clone(),
        shared: [Detail::plain(format!(
            "{} ({})",
            count(
                rows.len(),
                if rows.iter().all(|row| row.condition.is_empty()) {
                    "row"
                } else {
                    "answer"
                }
            ),
            subjects(&rows)
        ))]
        .into_iter()
        .chain(tally(&rows))
        .collect(),
        lines: Vec::new(),
    };
    places.into_iter().map(sum_up).collect()
}

/// Puts all but the first `most - 1` groups into one, if there are more than `most`.
pub fn fold_tail(groups: &mut Vec<Group>, most: usize, names: usize) {
    if groups.len() > most {
        let titles = Vec::from_iter(groups.drain(most - 1..).map(|group| group.title));
        groups.push(Group {
            title: format!("{} more", titles.len()),
            shared: vec![Detail::plain(some_of(&titles, names))],
            lines: Vec::new(),
        });
    }
}

fn group(moves: &[&Vec<&Change>]) -> Group {
    let described = moves
        .iter()
        .map(|rows| (rows[0], values(rows[0]), details(rows)));
    let alike = group_by(described, |(change, values, details)| {
        (
            &change.location.kernel,
            values.clone(),
            Vec::from_iter(details.iter().map(|detail| detail.text.clone())),
        )
    });
    let line = |mut alike: Vec<(&Change, String, Vec<Detail>)>| {
        let subject = subjects(&Vec::from_iter(alike.iter().map(|row| row.0)));
        let (_, values, details) = alike.swap_remove(0);
        Line {
            subject,
            values,
            details,
        }
    };
    let mut lines: Vec<Line> = alike.into_iter().map(line).collect();
    let mut shared = lines[0].details.clone();
    shared
        .retain(|detail| lines.len() > 1 && lines.iter().all(|line| line.details.contains(detail)));
    for line in &mut lines {
        line.details.retain(|detail| !shared.contains(detail));
    }
    Group {
        title: moves[0][0].location.title.clone(),
        shared,
        lines,
    }
}
