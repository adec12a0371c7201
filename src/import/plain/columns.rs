//! Settles what each of a kernel's columns is for, or advises what to say.

use std::collections::BTreeMap;

use super::guess;
use super::names::{self, Hint};
use super::survey::{Field, Survey};
use super::table::Origin;
use super::{cells, kernels};
use crate::import::options::by_name;
use crate::import::question::Change;
use crate::model::Role;
use crate::text;

/// What `runs` needs to know of a column.
pub struct Reading {
    pub role: Role,
    /// Of several measures in one table, the least counts.
    pub order: usize,
    pub is_stated: bool,
}

pub type Readings = BTreeMap<String, Reading>;

impl<'a> Survey<'a> {
    /// Gives every field a role, with a doubt if it is a guess.
    pub fn settle(&mut self) {
        for at in 0..self.fields.len() {
            (self.fields[at].role, self.fields[at].is_stated) = self.stated(&self.fields[at]);
        }
        let is_time = |field: &Field<'a>| {
            field.hint.is_measure()
                || field.origin == Origin::Row && field.any(|cell| cells::unit_of(cell).is_some())
        };
        self.weigh(|field| !is_time(field));
        for table in self.tables {
            self.choose_measure(table);
        }
        self.weigh(|_| true);
        self.part_twins();
        // Sizes first, since the other guesses ask which rows are rivals.
        for hint_first in [true, false] {
            for at in 0..self.fields.len() {
                if self.fields[at].role.is_none()
                    && (!hint_first || self.fields[at].hint == Hint::Size)
                {
                    self.fields[at].role = self.guess_by_name(&self.fields[at]);
                }
            }
        }
        // A parameter has few values, and what follows from it as many or more.
        let mut open =
            Vec::from_iter((0..self.fields.len()).filter(|&at| self.fields[at].role.is_none()));
        open.sort_by_key(|&at| {
            (
                names::leaning(self.fields[at].name) == Hint::Result
                    || self.fields[at].has_fractions(),
                self.fields[at].values().len(),
            )
        });
        for at in open {
            self.fields[at].role = Some(self.guess_by_rows(&self.fields[at]));
        }
        // An unknown column of numbers may be what the rows are ranked by.
        self.guess_unnamed_measure();
        self.compare_work();
    }

    /// The role that a flag, the kernel or the format gives, and whether that is the user's word.
    fn stated(&self, field: &Field<'a>) -> (Option<Role>, bool) {
        let (options, name) = (&self.question.options, field.name);
        let is_users = !self.question.is_advised(name);
        if let Some(role) = options.role(name) {
            return (Some(role.clone()), is_users);
        }
        let remembered = self
            .kernel
            .and_then(|kernel| by_name(&kernel.columns, name));
        if self
            .kernel
            .is_some_and(|kernel| kernel.parameter(name).is_some())
        {
            return (Some(Role::Parameter(name.to_owned())), true);
        }
        // `n` beside `N` is another column.
        let is_it = |own: &&String| {
            *own == name || own.eq_ignore_ascii_case(name) && !self.has_beside(own, name)
        };
        let known = self.kernel.and_then(|kernel| {
            let axis = || kernel.axes.iter().find(is_it).cloned().map(Role::Size);
            let key = || kernel.keys.keys().find(is_it).cloned().map(Role::Key);
            remembered.cloned().or_else(axis).or_else(key)
        });
        if known.is_some() {
            return (known, true);
        }
        let is_size = || field.all(|cell| cells::shape(cell).is_none_or(|shape| shape.len() == 1));
        if let Some(axis) = options.axes.iter().find(is_it).filter(|_| is_size()) {
            return (Some(Role::Size(axis.clone())), is_users);
        }
        let is_kernels = || {
            self.tables.iter().any(|table| {
                kernels::column(table, options).is_some_and(|column| column.name == name)
            })
        };
        let role = match field.preset {
            // The manual offers --kernel as the way to make variants of a harness's benchmarks.
            Some(Role::Label("kernel")) if field.varies() => Some(Role::Parameter(name.to_owned())),
            None if !field.varies() && is_kernels() => Some(Role::Label("kernel")),
            preset => preset.cloned(),
        };
        (role, false)
    }

    fn has_beside(&self, other: &str, name: &str) -> bool {
        self.tables
            .iter()
            .any(|table| table.find(other).is_some() && table.find(name).is_some())
    }

    fn weigh(&mut self, is_due: impl Fn(&Field<'a>) -> bool) {
        for at in 0..self.fields.len() {
            let field = &self.fields[at];
            if field.role.is_none() && field.doubt.is_none() && is_due(field) {
                match self.evident(field) {
                    Ok(role) => self.fields[at].role = Some(role),
                    Err(why) => self.fields[at].doubt = Some(why.to_owned()),
                }
            }
        }
    }

    /// Of two columns with one label, size or key, the user's choice keeps it, or else the one with the standard name.
    fn part_twins(&mut self) {
        let strength = |field: &Field<'a>| {
            (
                field.is_stated || self.question.is_advised(field.name),
                names::standard(field.name).is_some(),
                field.values().len(),
            )
        };
        let mut losers = Vec::new();
        for (at, field) in self
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| field.is_of_the_run() && field.role != Some(Role::Shape))
        {
            let beats = |&(other_at, other): &(usize, &Field<'a>)| {
                other.role == field.role
                    && (strength(other), at) > (strength(field), other_at)
                    && self.has_beside(other.name, field.name)
            };
            if let Some((_, winner)) = self.fields.iter().enumerate().find(beats) {
                let adds = self.tells_apart(field, &self.groups(|other| other.name == winner.name));
                losers.push((
                    at,
                    adds.then(|| {
                        format!(
                            "`{}` has that role, and this tells more rows apart",
                            winner.name
                        )
                    }),
                ));
            }
        }
        for (at, why) in losers {
            let field = &mut self.fields[at];
            field.role = Some(if why.is_some() {
                Role::Key(field.name.to_owned())
            } else {
                Role::Ignore
            });
            field.doubt = why;
        }
    }

    fn guess_unnamed_measure(&mut self) {
        if self.fields.iter().any(|field| {
            field.role.as_ref().is_some_and(Role::is_measure)
                || field.any(|cell| cell.eq_ignore_ascii_case("winner"))
        }) {
            return;
        }
        let by_word = |field: &Field<'a>| match field.name {
            _ if field.is_stated || !field.has_numbers() => None,
            name if names::mentions(name, "cycles cyc ticks cost")
                || names::lists("value objective", name) =>
            {
                Some(Role::Cost)
            }
            name if names::mentions(name, "speedup perf performance bw rate speed") => {
                Some(Role::Rate)
            }
            _ => None,
        };
        if let Some((at, role)) = self
            .fields
            .iter()
            .enumerate()
            .find_map(|(at, field)| Some((at, by_word(field)?)))
        {
            self.fields[at].guess(
                role,
                "no column gives a time; the highest `rate` wins, or the lowest `cost`",
            );
        }
    }

    /// The changes of flags that would state every guess, each with its reason.
    pub fn advice(&self) -> Vec<(Change, String)> {
        let options = &self.question.options;
        let is_size = |field: &&Field<'a>| matches!(field.role, Some(Role::Size(_) | Role::Shape));
        // --axes must name all the sizes, or it would take the others out of lookups.
        let uses_axes = !options.axes.is_empty()
            || options.sizes.is_empty()
                && self
                    .fields
                    .iter()
                    .filter(is_size)
                    .all(|field| field.doubt.is_some());
        let mut advice = Vec::new();
        for field in &self.fields {
            let (Some(role), Some(why)) = (&field.role, &field.doubt) else {
                continue;
            };
            let (name, role) = (field.name.to_owned(), role.clone());
            let change = match role {
                Role::Size(_) if uses_axes && !name.contains(',') => Change::Axis(name),
                Role::Shape if uses_axes => Change::Shape(name, self.names_for_shape(field)),
                role => Change::Column(name, role),
            };
            advice.push((change, why.clone()));
        }
        advice.extend(self.references());
        advice
    }

    /// None if --axes has names to spare.
    fn names_for_shape(&self, field: &Field<'a>) -> Vec<String> {
        let is_column = |axis: &str| {
            self.fields
                .iter()
                .any(|other| other.name.eq_ignore_ascii_case(axis))
        };
        let width = cells::shape(field.values()[0]).map_or(0, |shape| shape.len());
        let spare = self
            .question
            .options
            .axes
            .iter()
            .filter(|axis| !is_column(axis));
        let is_first = self
            .fields
            .iter()
            .find(|other| other.role == Some(Role::Shape))
            .is_some_and(|first| first.name == field.name);
        let usual = ["m", "n", "k"]
            .get(..width)
            .filter(|usual| is_first && !usual.iter().any(|axis| is_column(axis)));
        match usual {
            _ if is_first && spare.count() >= width => Vec::new(),
            Some(usual) => usual.iter().map(|axis| (*axis).to_owned()).collect(),
            None => (0..width)
                .map(|at| format!("{}{at}", names::words(field.name).join("_")))
                .collect(),
        }
    }

    /// A library that the kernel is compared with is seldom meant to win.
    fn references(&self) -> Vec<(Change, String)> {
        let mut advice = Vec::new();
        for field in self.fields.iter().filter(|field| {
            field.is_parameter() && !field.is_stated && (!field.is_own || field.doubt.is_some())
        }) {
            let values = field
                .values()
                .iter()
                .filter(|value| names::is_reference(value) && !value.contains(['"', '`']));
            let name = if field.name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                field.name.to_owned()
            } else {
                format!("`{}`", field.name)
            };
            let tests = Vec::from_iter(values.map(|value| format!("{name} == \"{value}\"")));
            if (1..field.values().len().min(8)).contains(&tests.len()) && self.has_rivals() {
                let why = format!(
                    "`{}` names a library that may be there only for comparison",
                    field.name
                );
                let role = field.role.clone().unwrap_or(Role::Ignore);
                advice.push((
                    Change::Column(field.name.to_owned(), role),
                    "some values name a library".to_owned(),
                ));
                advice.push((Change::LeaveOut(tests.join(" || ")), why));
                break;
            }
        }
        advice
    }

    /// A parameter that grows like a size becomes one.
    pub fn doubt_parameter(&mut self, name: &str, why: String) {
        let is_it = |field: &&mut Field<'a>| {
            matches!(&field.role, Some(Role::Parameter(own)) if own == name) || field.name == name
        };
        if let Some(field) = self.fields.iter_mut().find(is_it) {
            let role = field
                .preset
                .filter(|preset| **preset == Role::Shape)
                .cloned();
            field.guess(role.unwrap_or_else(|| guess::of_the_problem(field)), why);
        }
    }

    pub fn readings(&self) -> Readings {
        let reading = |field: &Field<'a>| {
            let is_flagged = self.question.options.role(field.name).is_some();
            let rank = if let Hint::Time { rank, .. } = field.hint {
                rank
            } else {
                0
            };
            Reading {
                role: field.role.clone().unwrap_or(Role::Ignore),
                order: if is_flagged { 0 } else { 1 + rank },
                is_stated: field.is_stated || is_flagged,
            }
        };
        self.fields
            .iter()
            .map(|field| (field.name.to_owned(), reading(field)))
            .collect()
    }

    /// Each column's name, a few of its values, and its role.
    pub fn overview(&self) -> Vec<[String; 3]> {
        let short = |value: &&str| match value.char_indices().nth(16) {
            Some((end, _)) => format!("{}...", &value[..end]),
            None => (*value).to_owned(),
        };
        let line = |field: &Field<'a>| {
            let count = if field
                .values()
                .iter()
                .take(3)
                .map(|value| value.len())
                .sum::<usize>()
                > 36
            {
                2
            } else {
                3
            };
            let values = Vec::from_iter(field.values().iter().take(count).map(short)).join(", ");
            let more = if field.values().len() > count {
                ", ..."
            } else {
                ""
            };
            let role = field.role.as_ref().map(|role| role.for_column(field.name));
            [
                field.name.to_owned(),
                values + more,
                role.unwrap_or_default(),
            ]
        };
        self.fields.iter().map(line).collect()
    }

    /// For people: `time: time_ms; sizes: m, n; parameters: TILE`.
    pub fn describe(&self) -> String {
        let mut groups: BTreeMap<(u8, &str), Vec<&str>> = BTreeMap::new();
        for field in &self.fields {
            let own = field.name;
            let (group, name) = match field.role.as_ref().unwrap_or(&Role::Ignore) {
                Role::Label(label)
                    if !own.eq_ignore_ascii_case(label) && field.preset.is_none() =>
                {
                    ((0, *label), own)
                }
                Role::Status if own != "status" => ((2, "failures"), own),
                Role::Label(_) | Role::Status => continue,
                Role::ComputeUnits => ((0, "compute units"), own),
                Role::Time(_) | Role::Variant(Some(_), _) => ((1, "time"), own),
                Role::Rate | Role::Variant(None, _) => ((1, "rate"), own),
                Role::Cost => ((1, "cost"), own),
                Role::Unit => ((1, "unit"), own),
                Role::Correct | Role::Error(_) | Role::Tolerance | Role::Note => {
                    ((2, "failures"), own)
                }
                Role::Shape => ((3, "sizes"), own),
                Role::Size(axis) => ((3, "sizes"), axis.as_str()),
                Role::Key(key) => ((4, "keys"), key.as_str()),
                Role::Parameter(name) => ((5, "parameters"), name.as_str()),
                Role::Text => ((5, "parameters"), own),
                Role::Ignore => ((6, "ignored"), own),
            };
            groups.entry(group).or_default().push(name);
        }
        let groups = groups
            .iter()
            .map(|((_, title), names)| format!("{title}: {}", text::some_of(names, 40)));
        groups.collect::<Vec<_>>().join("; ")
    }
}
