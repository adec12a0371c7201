//! One kernel's columns, over all the tables of an import.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cells;
use super::names::{self, Hint};
use super::table::{Column, Origin, Table};
use crate::import::Options;
use crate::import::question::Question;
use crate::model::{Kernel, Role};

/// How columns depend on each other shows in this many rows.
const ROWS_SAMPLED: usize = 20_000;

/// The columns of one name.
pub struct Field<'a> {
    pub name: &'a str,
    pub hint: &'a Hint,
    pub preset: Option<&'a Role>,
    pub origin: Origin,
    /// Every table that has it was written for tunedb.
    pub is_own: bool,
    /// Each once, without the empty cell.
    pub values: Vec<&'a str>,
    /// The cells of the sampled rows, which are the same rows for every field.
    pub sample: Vec<&'a str>,
    /// None while it is open.
    pub role: Option<Role>,
    /// A flag or the kernel's file gave the role.
    pub is_stated: bool,
    /// Why the role is only a guess.
    pub doubt: Option<String>,
}

impl<'a> Field<'a> {
    fn new(first: &'a Column, tables: &[&'a Table]) -> Self {
        let (mut values, mut sample, mut is_own) = (Vec::new(), Vec::new(), true);
        for table in tables {
            let column = table.find(&first.name);
            let rows = table.rows().take(ROWS_SAMPLED.div_ceil(tables.len()));
            sample.extend(rows.map(|row| column.map_or("", |column| column.cell(row))));
            if let Some(column) = column {
                let has = |label| table.names().any(|name| name.eq_ignore_ascii_case(label));
                is_own &= !table.is_foreign && has("kernel") && has("device");
                values.extend(column.texts().filter(|value| !cells::is_missing(value)));
            }
        }
        if tables.len() > 1 {
            let mut seen = FxHashSet::default();
            values.retain(|value| seen.insert(*value));
        }
        Self {
            name: &first.name,
            hint: &first.hint,
            preset: first.preset.as_ref(),
            origin: first.origin,
            is_own,
            values,
            sample,
            role: None,
            is_stated: false,
            doubt: None,
        }
    }

    pub fn all(&self, test: impl Fn(&str) -> bool) -> bool {
        self.values.iter().all(|value| test(value))
    }

    pub fn any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.values.iter().any(|value| test(value))
    }

    pub fn varies(&self) -> bool {
        self.values.len() > 1
    }

    pub fn has_numbers(&self) -> bool {
        self.any(|cell| cells::quantity(cell).is_some())
    }

    pub fn has_fractions(&self) -> bool {
        self.any(|cell| cells::quantity(cell).is_some_and(|number| number.fract() != 0.0))
    }

    /// Nobody tunes over 700.2 and 400.1: a parameter's values are round.
    pub fn looks_measured(&self) -> bool {
        let odd = self.values.iter().filter(|cell| cells::is_odd(cell));
        self.varies() && odd.count() * 2 >= self.values.len()
    }

    /// Whole numbers that are large, uneven and nearly all different, as a hardware counter's are.
    pub fn looks_counted(&self) -> bool {
        let numbers = self.values.iter().flat_map(|cell| cell.parse::<u64>());
        let uneven = numbers.filter(|number| *number > 100 && number % 10 != 0 && number % 16 != 0);
        uneven.count() * 2 > self.values.len().max(self.sample.len().min(40))
            && !self.mentions("id idx index solidx")
    }

    /// Whether the values are 0, 1, 2 and so on, or the same from 1.
    pub fn counts(&self) -> bool {
        let number = |cell: &&str| cells::number(cell).unwrap_or(f64::NAN);
        let mut numbers = Vec::from_iter(self.values.iter().map(number));
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        let counts_from = |first| (first..).map(f64::from).zip(&numbers).all(|(a, b)| a == *b);
        counts_from(0) || counts_from(1)
    }

    pub fn has_winners(&self) -> bool {
        self.any(|cell| cell.eq_ignore_ascii_case("winner"))
    }

    pub fn fails_every_row(&self) -> bool {
        self.sample.iter().all(|cell| cells::is_failure(cell))
    }

    /// Whether a word of its name is in the list.
    pub fn mentions(&self, list: &str) -> bool {
        names::mentions(self.name, list)
    }

    /// Kernels' parameters tend to be written like constants: `NS`, `REPEAT`.
    pub fn is_in_capitals(&self) -> bool {
        !self.name.contains(char::is_lowercase)
    }

    /// Whether it differs between some rows of one group.
    pub fn tells_apart(&self, groups: &[u64]) -> bool {
        let (mut cells, mut seen) = (groups.iter().zip(&self.sample), FxHashMap::default());
        cells.any(|(group, cell)| *seen.entry(group).or_insert(cell) != cell)
    }

    pub fn role(&self) -> &Role {
        self.role.as_ref().unwrap_or(&Role::Ignore)
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self.role(), Role::Parameter(_) | Role::Text)
    }

    /// Whether it says which run a row belongs to.
    pub fn is_of_the_run(&self) -> bool {
        use Role::{ComputeUnits, Key, Label, Shape, Size};
        matches!(
            self.role(),
            Label(_) | Size(_) | Shape | Key(_) | ComputeUnits
        )
    }

    pub fn is_device(&self) -> bool {
        let is_likely = self.role.is_none() && *self.hint == Hint::Label("device");
        is_likely || *self.role() == Role::Label("device")
    }

    pub fn as_parameter(&self) -> Role {
        Role::Parameter(self.name.to_owned())
    }

    pub fn as_key(&self) -> Role {
        Role::Key(self.name.to_owned())
    }

    /// A size where the values allow it, else a key.
    pub fn as_problem(&self) -> Role {
        let width = |cell: &str| cells::shape(cell).map(|shape| shape.len());
        let is_size = |cell: &str| cells::size("", cell, false).is_ok();
        match self.values.first().and_then(|first| width(first)) {
            Some(1) if self.all(is_size) => Role::Size(self.name.to_owned()),
            Some(first @ 2..) if self.all(|cell| width(cell) == Some(first)) => Role::Shape,
            _ => self.as_key(),
        }
    }

    pub fn guess(&mut self, role: Role, why: &str) {
        (self.role, self.doubt) = (Some(role), Some(why.to_owned()));
    }
}

pub struct Survey<'a> {
    /// The kernel's name, and its file if the database has one.
    pub name: &'a str,
    pub kernel: Option<&'a Kernel>,
    pub tables: Vec<&'a Table>,
    pub question: &'a Question,
    /// The question's flags, with the advice so far.
    pub options: &'a Options,
    pub fields: Vec<Field<'a>>,
}

impl<'a> Survey<'a> {
    pub fn new(name: &'a str, tables: Vec<&'a Table>, question: &'a Question) -> Self {
        let mut seen = FxHashSet::default();
        let columns = tables.iter().flat_map(|table| &table.columns);
        let firsts = columns.filter(|column| seen.insert(&column.name));
        Self {
            fields: firsts.map(|first| Field::new(first, &tables)).collect(),
            name,
            kernel: question.options.kernels.get(name),
            tables,
            question,
            options: &question.options,
        }
    }

    pub fn find(&self, test: impl Fn(&Field<'a>) -> bool) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| test(field))
    }

    pub fn has(&self, test: impl Fn(&Field<'a>) -> bool) -> bool {
        self.find(test).is_some()
    }

    /// The indices of the fields that pass, for a step that changes them.
    pub fn those(&self, test: impl Fn(&Field<'a>) -> bool) -> Vec<usize> {
        Vec::from_iter((0..self.fields.len()).filter(|&at| test(&self.fields[at])))
    }

    /// Whether the kernel's file has a parameter of this name.
    pub fn declares(&self, name: &str) -> bool {
        self.kernel.is_some_and(|own| own.parameter(name).is_some())
    }

    /// For each sampled row, a number that is the same where the chosen fields are.
    pub fn groups(&self, chosen: impl Fn(&Field<'a>) -> bool) -> Vec<u64> {
        let mut groups = vec![0; self.fields.first().map_or(0, |first| first.sample.len())];
        for field in self.fields.iter().filter(|field| chosen(field)) {
            for (group, cell) in groups.iter_mut().zip(&field.sample) {
                *group = FxBuildHasher.hash_one((*group, cell));
            }
        }
        groups
    }

    /// Whether problems tend to have several rows. A table of winners has one for each.
    pub fn has_rivals(&self) -> bool {
        let groups = self.groups(Field::is_of_the_run);
        FxHashSet::from_iter(&groups).len() * 3 <= groups.len() * 2
    }
}
