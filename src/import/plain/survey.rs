//! One kernel's columns, over all the tables of an import.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cells;
use super::names::{self, Hint};
use super::table::{Column, Origin, Table};
use crate::import::Question;
use crate::model::{Kernel, Role};

/// How columns depend on each other shows in this many rows.
const ROWS_SAMPLED: usize = 20_000;

/// The columns of one name.
pub struct Field<'a> {
    pub name: &'a str,
    pub hint: Hint,
    pub preset: Option<&'a Role>,
    pub origin: Origin,
    /// Every table that has it was written for tunedb.
    pub is_own: bool,
    /// None while it is open.
    pub role: Option<Role>,
    /// A flag or the kernel's file gave the role.
    pub is_stated: bool,
    /// Why the role is only a guess.
    pub doubt: Option<String>,
    parts: Vec<&'a Column>,
    values: OnceCell<Vec<&'a str>>,
    sample: OnceCell<Vec<&'a str>>,
}

impl<'a> Field<'a> {
    /// Each once, without the empty cell.
    pub fn values(&self) -> &[&'a str] {
        self.values.get_or_init(|| {
            let mut seen = FxHashSet::default();
            let all = self
                .parts
                .iter()
                .flat_map(|column| &column.values)
                .map(|value| &**value);
            let is_one_table = self.parts.len() == 1;
            all.filter(|value| !cells::is_missing(value) && (is_one_table || seen.insert(*value)))
                .collect()
        })
    }

    pub fn all(&self, test: impl Fn(&str) -> bool) -> bool {
        self.values().iter().all(|value| test(value))
    }

    pub fn any(&self, test: impl Fn(&str) -> bool) -> bool {
        self.values().iter().any(|value| test(value))
    }

    pub fn varies(&self) -> bool {
        self.values().len() > 1
    }

    pub fn has_numbers(&self) -> bool {
        self.any(|cell| cells::number(cells::split_unit(cell).0).is_some())
    }

    pub fn has_fractions(&self) -> bool {
        self.any(|cell| {
            cells::number(cells::split_unit(cell).0).is_some_and(|number| number.fract() != 0.0)
        })
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self.role, Some(Role::Parameter(_) | Role::Text))
    }

    /// Whether it says which run a row belongs to.
    pub fn is_of_the_run(&self) -> bool {
        matches!(
            self.role,
            Some(Role::Label(_) | Role::Size(_) | Role::Shape | Role::Key(_) | Role::ComputeUnits)
        )
    }

    pub fn guess(&mut self, role: Role, why: impl Into<String>) {
        (self.role, self.doubt) = (Some(role), Some(why.into()));
    }
}

pub struct Survey<'a> {
    pub tables: &'a [&'a Table],
    pub kernel: Option<&'a Kernel>,
    /// The flags, with the advice so far.
    pub question: &'a Question,
    pub fields: Vec<Field<'a>>,
}

impl<'a> Survey<'a> {
    pub fn new(
        tables: &'a [&'a Table],
        kernel: Option<&'a Kernel>,
        question: &'a Question,
    ) -> Self {
        let (mut fields, mut places) = (Vec::<Field<'a>>::new(), FxHashMap::default());
        for table in tables {
            let has = |name: &str| {
                table
                    .names()
                    .iter()
                    .any(|own| own.eq_ignore_ascii_case(name))
            };
            let is_own = !table.is_foreign && has("kernel") && has("device");
            for column in &table.columns {
                let at = *places.entry(&column.name).or_insert_with(|| {
                    fields.push(Field {
                        name: &column.name,
                        hint: names::hint(&column.name),
                        preset: column.preset.as_ref(),
                        origin: column.origin,
                        is_own,
                        role: None,
                        is_stated: false,
                        doubt: None,
                        parts: Vec::new(),
                        values: OnceCell::new(),
                        sample: OnceCell::new(),
                    });
                    fields.len() - 1
                });
                fields[at].is_own &= is_own;
                fields[at].parts.push(column);
            }
        }
        Self {
            tables,
            kernel,
            question,
            fields,
        }
    }

    /// The cells of the sampled rows, which are the same rows for every field.
    pub fn sample<'b>(&self, field: &'b Field<'a>) -> &'b [&'a str] {
        field.sample.get_or_init(|| {
            let share = ROWS_SAMPLED.div_ceil(self.tables.len());
            let cells = |table: &&'a Table| {
                let column = table.find(field.name);
                table
                    .rows()
                    .take(share)
                    .map(move |row| column.map_or("", |column| column.cell(row)))
            };
            self.tables.iter().flat_map(cells).collect()
        })
    }

    /// For each sampled row, a number that is the same where the chosen fields are.
    pub fn groups(&self, chosen: impl Fn(&Field<'a>) -> bool) -> Vec<u64> {
        let mut groups = vec![
            0;
            self.fields
                .first()
                .map_or(0, |first| self.sample(first).len())
        ];
        for field in self.fields.iter().filter(|field| chosen(field)) {
            for (group, cell) in groups.iter_mut().zip(self.sample(field)) {
                *group = FxBuildHasher.hash_one((*group, cell));
            }
        }
        groups
    }

    /// Whether `field` differs between some rows of one group.
    pub fn tells_apart(&self, field: &Field<'a>, groups: &[u64]) -> bool {
        let mut seen = FxHashMap::default();
        let mut cells = groups.iter().zip(self.sample(field));
        cells.any(|(group, cell)| *seen.entry(group).or_insert(cell) != cell)
    }

    /// Whether problems tend to have several rows. A table of winners has one for each.
    pub fn has_rivals(&self) -> bool {
        let groups = self.groups(Field::is_of_the_run);
        FxHashSet::from_iter(&groups).len() * 3 <= groups.len() * 2
    }
}
