//! Settles what each of a kernel's columns is for, or advises what to say.

use std::collections::BTreeMap;

use super::names;
use super::survey::{Field, Survey};
use super::table::{Origin, Table};
use super::{cells, kernels};
use crate::import::log;
use crate::import::options::by_name;
use crate::import::question::{Advice, Change};
use crate::model::Role;
use crate::text;

impl<'a> Survey<'a> {
    /// Gives every field a role, with a doubt if it is a guess.
    pub fn settle(&mut self) {
        for at in 0..self.fields.len() {
            (self.fields[at].role, self.fields[at].is_stated) = self.stated(&self.fields[at]);
        }
        self.weigh(|field| {
            let has_times = field.origin == Origin::Row && field.any(cells::has_unit);
            !field.hint.is_measure() && !has_times
        });
        for table in self.tables.clone() {
            self.choose_measure(table);
        }
        self.weigh(|_| true);
        self.part_twins();
        self.guess_the_rest();
    }

    /// The role that a flag, the kernel or the format gives, and whether that is the user's word.
    fn stated(&self, field: &Field<'a>) -> (Option<Role>, bool) {
        let (options, name) = (self.options, field.name);
        let is_users = !self.question.is_advised(name);
        if let Some(role) = options.role(name) {
            return (Some(role.clone()), is_users);
        }
        // `n` beside `N` is another column.
        let is_it = |own: &&String| {
            *own == name || own.eq_ignore_ascii_case(name) && !self.are_beside(own, name)
        };
        if let Some(kernel) = self.kernel {
            let parameter = kernel.parameter(name).map(|_| field.as_parameter());
            let remembered = by_name(&kernel.columns, name).cloned();
            let axis = kernel.axes.iter().find(is_it).cloned().map(Role::Size);
            let key = kernel.keys.keys().find(is_it).cloned().map(Role::Key);
            if let Some(role) = parameter.or(remembered).or(axis).or(key) {
                return (Some(role), true);
            }
        }
        let is_size = || field.all(|cell| cells::shape(cell).is_none_or(|shape| shape.len() == 1));
        if let Some(axis) = options.axes.iter().find(is_it).filter(|_| is_size()) {
            return (Some(Role::Size(axis.clone())), is_users);
        }
        let is_kernels =
            |table: &&Table| kernels::column(table, options).is_some_and(|c| c.name == name);
        let role = match (field.preset, field.varies()) {
            // The manual offers --kernel as the way to make variants of a harness's benchmarks.
            (Some(Role::Label("kernel")), true) => Some(field.as_parameter()),
            (None, false) if self.tables.iter().any(is_kernels) => Some(Role::Label("kernel")),
            (preset, _) => preset.cloned(),
        };
        (role, false)
    }

    fn are_beside(&self, one: &str, other: &str) -> bool {
        let has_both = |table: &&Table| table.find(one).is_some() && table.find(other).is_some();
        self.tables.iter().any(has_both)
    }

    fn weigh(&mut self, is_due: impl Fn(&Field<'a>) -> bool) {
        for at in self.those(|field| field.role.is_none() && field.doubt.is_none() && is_due(field))
        {
            match self.evident(&self.fields[at]) {
                Ok(role) => self.fields[at].role = Some(role),
                Err(why) => self.fields[at].doubt = Some(why.to_owned()),
            }
        }
    }

    /// Of two columns with one label, size or key, the user's choice keeps it, or else the one with the standard name.
    fn part_twins(&mut self) {
        let strength = |at: usize| {
            let Field { name, values, .. } = &self.fields[at];
            let is_chosen = self.fields[at].is_stated || self.question.is_advised(name);
            let is_standard = names::standard(name).is_some();
            (is_chosen, is_standard, values.len(), usize::MAX - at)
        };
        let mut losers = Vec::new();
        for at in self.those(|field| field.is_of_the_run() && *field.role() != Role::Shape) {
            let Field { name, role, .. } = &self.fields[at];
            let twins = self.those(|other| other.role == *role && other.name != *name);
            let stronger = twins
                .into_iter()
                .filter(|&twin| strength(twin) > strength(at));
            let mut names = stronger.map(|twin| self.fields[twin].name);
            losers.extend(
                names
                    .find(|twin| self.are_beside(twin, name))
                    .map(|twin| (at, twin)),
            );
        }
        for (at, winner) in losers {
            let groups = self.groups(|other| other.name == winner);
            let field = &mut self.fields[at];
            (field.role, field.doubt) = (Some(Role::Ignore), None);
            if field.tells_apart(&groups) {
                let why = format!("`{winner}` has that role, and this tells more rows apart");
                field.guess(field.as_key(), &why);
            }
        }
    }

    /// The changes of flags that would state every guess.
    pub fn advice(&self) -> Vec<Advice> {
        let is_size = |field: &Field<'a>| matches!(field.role(), Role::Size(_) | Role::Shape);
        // --axes must name all the sizes, or it would take the others out of lookups.
        let has_sizes = self.has(|field| is_size(field) && field.doubt.is_none());
        let uses_axes =
            !self.options.axes.is_empty() || self.options.sizes.is_empty() && !has_sizes;
        let advice = |field: &Field<'a>| {
            let why = field.doubt.clone()?;
            let (name, role) = (field.name.to_owned(), field.role.clone()?);
            let axes = match role {
                Role::Size(_) if uses_axes && !name.contains(',') => vec![name.clone()],
                Role::Shape if uses_axes => self.names_for_shape(field),
                _ => return Some((Change::Column(name, role), why)),
            };
            Some((Change::Axes(name, role, axes), why))
        };
        let reference = self.fields.iter().find_map(|field| self.reference(field));
        let guesses = self.fields.iter().filter_map(advice);
        guesses.chain(reference.into_iter().flatten()).collect()
    }

    /// None if --axes has names to spare.
    fn names_for_shape(&self, field: &Field<'a>) -> Vec<String> {
        let is_free = |axis: &str| !self.has(|other| other.name.eq_ignore_ascii_case(axis));
        let width = cells::shape(field.values[0]).map_or(0, |shape| shape.len());
        let first = self.find(|other| *other.role() == Role::Shape);
        let is_first = first.is_some_and(|first| first.name == field.name);
        let spare = self.options.axes.iter().filter(|axis| is_free(axis));
        let stem = names::words(field.name).join("_");
        match ["m", "n", "k"].map(str::to_owned).get(..width) {
            _ if is_first && spare.count() >= width => Vec::new(),
            Some(usual) if is_first && usual.iter().all(|axis| is_free(axis)) => usual.to_vec(),
            _ => (0..width).map(|at| format!("{stem}{at}")).collect(),
        }
    }

    /// A library that the kernel is compared with is seldom meant to win.
    fn reference(&self, field: &Field<'a>) -> Option<[Advice; 2]> {
        if !field.is_parameter() || field.is_stated || field.is_own && field.doubt.is_none() {
            return None;
        }
        let (name, values) = (field.name, field.values.iter());
        let libraries =
            values.filter(|value| names::is_reference(value) && !value.contains(['"', '`']));
        let quote = if log::is_word(name) { "" } else { "`" };
        let tests =
            Vec::from_iter(libraries.map(|value| format!("{quote}{name}{quote} == \"{value}\"")));
        let is_telling = (1..field.values.len().min(8)).contains(&tests.len()) && self.has_rivals();
        let why = format!("`{name}` names a library that may be there only for comparison");
        let keep = Change::Column(name.to_owned(), field.role().clone());
        is_telling.then_some([
            (keep, "some values name a library".to_owned()),
            (Change::LeaveOut(tests.join(" || ")), why),
        ])
    }

    /// Each column's name, a few of its values, and its role.
    pub fn overview(&self) -> Vec<[String; 3]> {
        let short = |value: &&str| match value.char_indices().nth(16) {
            Some((end, _)) => format!("{}...", &value[..end]),
            None => (*value).to_owned(),
        };
        let line = |field: &Field<'a>| {
            let width: usize = field.values.iter().take(3).map(|value| value.len()).sum();
            let count = if width > 36 { 2 } else { 3 };
            let mut values = Vec::from_iter(field.values.iter().take(count).map(short));
            values.extend(field.values.get(count).map(|_| "...".to_owned()));
            let role = field.role().for_column(field.name);
            [field.name.to_owned(), values.join(", "), role]
        };
        self.fields.iter().map(line).collect()
    }

    /// For people: `time: time_ms; sizes: m, n; parameters: TILE`.
    pub fn describe(&self) -> String {
        let mut groups: BTreeMap<(u8, &str), Vec<&str>> = BTreeMap::new();
        for field in &self.fields {
            let own = field.name;
            let (rank, title, name) = match field.role() {
                Role::Label(_) if field.preset.is_some() => continue,
                Role::Label(label) if own.eq_ignore_ascii_case(label) => continue,
                Role::Status if own == "status" => continue,
                Role::Label(label) => (0, *label, own),
                Role::ComputeUnits => (0, "compute units", own),
                Role::Time(_) | Role::Variant(Some(_), _) => (1, "time", own),
                Role::Rate | Role::Variant(None, _) => (1, "rate", own),
                Role::Cost => (1, "cost", own),
                Role::Unit => (1, "unit", own),
                Role::Status | Role::Correct | Role::Note => (2, "failures", own),
                Role::Error(_) | Role::Tolerance => (2, "failures", own),
                Role::Shape => (3, "sizes", own),
                Role::Size(axis) => (3, "sizes", axis.as_str()),
                Role::Key(key) => (4, "keys", key.as_str()),
                Role::Parameter(name) => (5, "parameters", name.as_str()),
                Role::Text => (5, "parameters", own),
                Role::Ignore => (6, "ignored", own),
            };
            groups.entry((rank, title)).or_default().push(name);
        }
        let show =
            |((_, title), names): (_, Vec<_>)| format!("{title}: {}", text::some_of(&names, 40));
        Vec::from_iter(groups.into_iter().map(show)).join("; ")
    }
}
