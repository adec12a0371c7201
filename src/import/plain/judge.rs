//! Reads all the tables of an import together.
//!
//! Where that takes a guess, the guess joins the question as a flag, and the tables are read again with it. So the
//! command that the question ends with raises no further one.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::survey::{Field, Survey};
use super::table::Table;
use super::{cells, kernels, names, runs};
use crate::error::{Error, Result};
use crate::import::question::{Advice, Change, Question, kernel_for};
use crate::import::{Draft, Input, Options, Shared};
use crate::model::Role;
use crate::{parallel, text};

const MOST_ROUNDS: usize = 12;

/// What the tables give under the question's flags.
#[derive(Default)]
pub struct Round {
    pub drafts: Vec<Draft>,
    /// The first fault of each file.
    pub errors: BTreeMap<String, Error>,
    pub shared: Shared,
    advice: Vec<Advice>,
    /// The files that the advice is for.
    asked: BTreeSet<String>,
    overview: Vec<[String; 3]>,
}

pub fn judge(tables: &[Table], question: &mut Question) -> Result<Round> {
    let mut round = Round::of(tables, question)?;
    for _ in 0..MOST_ROUNDS {
        if round.advice.is_empty() {
            break;
        }
        question.add(round.advice, &round.asked);
        round = Round::of(tables, question)?;
    }
    question.overview = std::mem::take(&mut round.overview);
    let errors = &round.errors;
    round.drafts.retain(|own| !errors.contains_key(&own.path));
    Ok(round)
}

impl Round {
    fn of(tables: &[Table], question: &Question) -> Result<Self> {
        let (options, mut round) = (&question.options, Self::default());
        let sorted = Vec::from_iter(kernels::sort(tables, options)?);
        let (flag, mut others) = (options.kernel.as_str(), kernels::names(tables, options));
        if others.remove(flag) && !others.is_empty() {
            let others = text::some_of(&Vec::from_iter(others), 5);
            let cause = format!("--kernel picks `{flag}`, so the rows of {others} are left out");
            let remedy = "without --kernel, each is imported";
            Input::new("", options, &round.shared).warn("left-out", &cause, remedy);
        }
        let is_unnamed =
            |table: &&Table| flag.is_empty() && kernels::column(table, options).is_none();
        if let Some(first) = tables.iter().find(is_unnamed) {
            let advice = vec![kernel_for(&first.path)];
            round.ask(tables.iter().filter(is_unnamed), advice);
            return Ok(round);
        }
        let mut surveys = parallel::map(&sorted, |(name, tables)| {
            let tables = tables.iter().map(AsRef::as_ref).collect();
            let mut survey = Survey::new(name, tables, question);
            survey.settle();
            survey
        });
        round.ask(tables, advise_on_kernels(tables, &mut surveys, question));
        if !round.advice.is_empty() {
            return Ok(round);
        }
        if surveys.iter().all(|survey| survey.advice().is_empty()) {
            round.read(&mut surveys, tables, options)?;
        }
        for survey in &surveys {
            round.ask(survey.tables.iter().copied(), survey.advice());
            for line in survey.overview() {
                // Of several kernels, the one with the most to show stands for all.
                match round.overview.iter_mut().find(|shown| shown[0] == line[0]) {
                    Some(shown) if shown[1].len() < line[1].len() => *shown = line,
                    Some(_) => {}
                    None => round.overview.push(line),
                }
            }
        }
        Ok(round)
    }

    fn ask<'a>(&mut self, tables: impl IntoIterator<Item = &'a Table>, advice: Vec<Advice>) {
        if !advice.is_empty() {
            self.advice.extend(advice);
            let paths = tables.into_iter().map(|table| table.path.clone());
            self.asked.extend(paths);
        }
    }

    /// Makes the drafts. They may cast new doubt on a column.
    fn read(
        &mut self,
        surveys: &mut [Survey<'_>],
        tables: &[Table],
        options: &Options,
    ) -> Result<()> {
        let read = |survey: &mut Survey<'_>| survey.read(&self.shared);
        let found: Vec<Read> = surveys.par_iter_mut().map(read).collect();
        self.shared.budget.check()?;
        let mut bare = Vec::new();
        for (survey, found) in surveys.iter().zip(found) {
            self.drafts.extend(found.drafts);
            for (path, error) in found.errors {
                self.errors.entry(path).or_insert(error);
            }
            bare.extend(found.has_bare.then_some(survey.name));
        }
        if bare.is_empty() {
            return Ok(());
        }
        // A harness's output often holds other benchmarks beside those that tune something.
        let cause = format!(
            "no tuning parameter in the ids of {}",
            text::some_of(&bare, 5)
        );
        let remedy = "write ids such as `TILE=16/64`; if a bare number is tuned, pass --column size0=parameter.NAME; \
            if the benchmarks are variants of one kernel, pass --kernel NAME";
        if self.drafts.is_empty() {
            let (path, error) = (&tables[0].path, Error::new(cause).with_remedy(remedy));
            self.errors.insert(path.clone(), error.in_file(path));
        } else {
            let cause = format!("{cause}, so they are left out");
            Input::new("", options, &self.shared).warn("left-out", &cause, remedy);
        }
        Ok(())
    }
}

/// What one kernel's tables gave.
#[derive(Default)]
struct Read {
    drafts: Vec<Draft>,
    /// Each with its file.
    errors: Vec<(String, Error)>,
    /// A harness has it as a benchmark that tunes nothing.
    has_bare: bool,
}

impl Survey<'_> {
    fn read(&mut self, shared: &Shared) -> Read {
        let mut read = Read::default();
        let found = parallel::map(&self.tables, |table| runs::drafts(table, self, shared));
        for (Table { path, .. }, found) in self.tables.iter().zip(found) {
            match found {
                Ok(Some(drafts)) => read.drafts.extend(drafts),
                Ok(None) => read.has_bare = true,
                Err(error) => read.errors.push((path.clone(), error.in_file(path))),
            }
        }
        let note = self.describe();
        for file in read.drafts.chunk_by_mut(|a, b| a.path == b.path) {
            file[0].shape.edit().note.clone_from(&note);
        }
        let is_axis = |name| {
            self.options
                .axes
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        match self
            .find(|field| field.is_parameter() && is_axis(field.name) && self.declares(field.name))
        {
            Some(Field { name: axis, .. }) => {
                let (kernel, flag) = (self.name, cells::flag(axis, "parameter"));
                let error = Error::new(format!("`{axis}` is a parameter of kernel `{kernel}`, so it cannot be an axis")).with_remedy(format!(
                    "if it is a size, run `tunedb remove {kernel}` and import all its files again with --axes; if it is tuned, pass {flag} in place of --axes"
                ));
                read.errors.push((self.tables[0].path.clone(), error));
            }
            None => self.doubt_growing_parameters(&read.drafts),
        }
        read
    }
}

/// Whether the names in the column of kernels are to be taken in another way, or what is tuned if nothing seems to be.
fn advise_on_kernels(
    tables: &[Table],
    surveys: &mut [Survey<'_>],
    question: &Question,
) -> Vec<Advice> {
    let options = &question.options;
    let kernels = kernels::names(tables, options);
    let column = tables.iter().find_map(|own| kernels::column(own, options));
    let column = column.filter(|_| kernels.len() > 1);
    let is_column = |field: &Field<'_>| column.is_some_and(|column| column.name == field.name);
    let fields = || surveys.iter().flat_map(|survey| &survey.fields);
    let is_known = surveys.iter().any(|survey| survey.kernel.is_some());
    let mut parameters = fields().filter(|field| field.is_parameter() && !is_column(field));
    let is_tuned = is_known || parameters.any(|field| field.varies() || field.doubt.is_none());
    let are_variants = || column.is_some() && names::are_variants(&kernels);
    // A bare number in a benchmark's id is a size, and a backend no rival, unless nothing else is there to tune.
    let open = || fields().filter(|field| field.varies() && !field.is_stated);
    let number =
        open().find(|own| own.preset == Some(&Role::Shape) && !question.is_advised(own.name));
    let backend = open().find(|field| *field.role() == Role::Label("backend"));
    if let Some(field) = number.or(backend).filter(|_| !is_tuned && !are_variants()) {
        let change = Change::Column(field.name.to_owned(), field.as_parameter());
        let why = "nothing else is tuned; parameter.NAME names it";
        return vec![(change, why.to_owned())];
    }
    if let Some(column) = column {
        let (name, is_free) = (&column.name, column.preset.is_none());
        // Where the table is not written for tunedb, `naive` and `tiled` are more likely rivals than kernels.
        let is_strangers = !is_known && fields().all(|field| !field.is_own);
        let is_ladder = is_free && options.role(name).is_none() && names::is_ladder(&kernels);
        let are_rivals = is_strangers && is_ladder || !is_tuned && (is_free || are_variants());
        if are_rivals && options.kernel.is_empty() {
            let why = "these may be the variants of one kernel; as `kernel`, each is one";
            let change = Change::Column(name.clone(), Role::Parameter(name.clone()));
            let mut naming = kernel_for(&tables[0].path);
            naming.1 = "the variants need a name for their kernel".to_owned();
            return vec![(change, why.to_owned()), naming];
        }
        let is_pooled = fields().any(|field| is_column(field) && field.doubt.is_some());
        if is_tuned && is_pooled && !are_variants() {
            let some = text::some_of(&Vec::from_iter(kernels), 3);
            let why = format!("--kernel would pool the kernels in `{name}`: {some}");
            return vec![(Change::Flag("--kernel", String::new()), why)];
        }
    }
    if !is_tuned {
        surveys.iter_mut().for_each(Survey::guess_variants);
    }
    Vec::new()
}
