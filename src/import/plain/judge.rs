//! Reads all the tables of an import together.
//!
//! Where that takes a guess, the guess joins the question as a flag, and the tables are read again with it. So the
//! command that the question ends with raises no further one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::survey::{Field, Survey};
use super::table::{Table, at_line};
use super::{growth, kernels, leave_out, runs};
use crate::error::{Error, Result};
use crate::import::question::{Change, Question, kernel_for};
use crate::import::{Draft, Input, Shared, formats};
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
    /// Each change with its reason, and the files that it is for.
    advice: Vec<(Change, String)>,
    asked: BTreeSet<String>,
    overview: Vec<[String; 3]>,
    /// The benchmarks that tune nothing.
    bare: BTreeSet<String>,
}

pub fn judge(tables: &[Table], question: &mut Question) -> Result<Round> {
    let mut round = Round::of(tables, question)?;
    for _ in 0..MOST_ROUNDS {
        if round.advice.is_empty() {
            break;
        }
        question.add(round.advice, round.asked);
        round = Round::of(tables, question)?;
    }
    question.overview = std::mem::take(&mut round.overview);
    round
        .drafts
        .retain(|draft| !round.errors.contains_key(&draft.path));
    Ok(round)
}

impl Round {
    fn of(tables: &[Table], question: &Question) -> Result<Self> {
        let (options, mut round) = (&question.options, Self::default());
        let mut sorted = kernels::sort(tables, options);
        round.leave_out(&mut sorted, question)?;
        let others = Vec::from_iter(
            kernels::names(tables, options)
                .into_iter()
                .filter(|name| *name != options.kernel),
        );
        if !options.kernel.is_empty()
            && !others.is_empty()
            && others.len() < kernels::names(tables, options).len()
        {
            let cause = format!(
                "--kernel picks `{}`, so the rows of {} are left out",
                options.kernel,
                text::some_of(&others, 5)
            );
            Input::new("", options, &round.shared).warn(
                "left-out",
                cause,
                "without --kernel, each is imported",
            );
        }
        let is_unnamed =
            |table: &&Table| options.kernel.is_empty() && kernels::column(table, options).is_none();
        if let Some(table) = tables.iter().find(is_unnamed) {
            round.ask(tables.iter().filter(is_unnamed), [kernel_for(&table.path)]);
            return Ok(round);
        }
        let shares = Vec::from_iter(
            sorted
                .iter()
                .map(|(name, tables)| (name, Vec::from_iter(tables.iter().map(|table| &**table)))),
        );
        let mut surveys = Vec::from_iter(
            shares
                .iter()
                .map(|(name, tables)| Survey::new(tables, options.kernels.get(*name), question)),
        );
        surveys.iter_mut().for_each(Survey::settle);
        if round.advise_on_kernels(tables, &mut surveys, question) {
            return Ok(round);
        }
        let is_clear = surveys.iter().all(|survey| survey.advice().is_empty());
        for ((name, _), survey) in shares.iter().zip(&mut surveys) {
            if is_clear {
                round.read(name, survey);
            }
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
        round.shared.budget.check()?;
        round.drop_bare_benchmarks(tables, question);
        Ok(round)
    }

    fn ask<'a>(
        &mut self,
        tables: impl Iterator<Item = &'a Table>,
        advice: impl IntoIterator<Item = (Change, String)>,
    ) {
        let before = self.advice.len();
        self.advice.extend(advice);
        if self.advice.len() > before {
            self.asked.extend(tables.map(|table| table.path.clone()));
        }
    }

    /// An expression that the kernel remembers applies to the tables that have its columns. A flag must fit some table.
    fn leave_out(
        &mut self,
        sorted: &mut BTreeMap<String, Vec<Cow<'_, Table>>>,
        question: &Question,
    ) -> Result<()> {
        let options = &question.options;
        let mut faults: BTreeMap<&String, Option<Error>> = BTreeMap::new();
        for (name, tables) in sorted.iter_mut() {
            let remembered = options
                .kernels
                .get(name)
                .into_iter()
                .flat_map(|kernel| &kernel.leave_out);
            for expression in remembered.chain(&options.leave_out) {
                for table in tables.iter_mut() {
                    match leave_out::apply(table, expression) {
                        Ok(rest) => {
                            *table = Cow::Owned(rest);
                            faults.insert(expression, None);
                        }
                        Err(error) if error.line().is_some() => {
                            return Err(error.in_file(&table.path));
                        }
                        Err(error) => _ = faults.entry(expression).or_insert(Some(error)),
                    }
                }
            }
            tables.retain(|table| !table.lines.is_empty());
        }
        sorted.retain(|_, tables| !tables.is_empty());
        let fault = |expression| {
            faults.remove(expression).unwrap_or_else(|| {
                Some(
                    Error::new("the input has no table")
                        .with_remedy("use `tunedb ban` for a tuner's own files"),
                )
            })
        };
        let first = options.leave_out.iter().find_map(fault);
        first.map_or(Ok(()), |error| {
            Err(error.reworded(|cause| format!("--leave-out: {cause}")))
        })
    }

    /// Whether the names in the column of kernels are to be taken in another way.
    fn advise_on_kernels(
        &mut self,
        tables: &[Table],
        surveys: &mut [Survey<'_>],
        question: &Question,
    ) -> bool {
        let options = &question.options;
        let names = kernels::names(tables, options);
        let column = tables
            .iter()
            .find_map(|table| kernels::column(table, options))
            .filter(|_| names.len() > 1);
        let has_choice = |survey: &Survey<'_>| {
            let is_other = |name: &str| column.is_none_or(|column| column.name != name);
            survey.kernel.is_some()
                || survey.fields.iter().any(|field| {
                    field.is_parameter()
                        && is_other(field.name)
                        && (field.varies() || field.doubt.is_none())
                })
        };
        let is_tuned = surveys.iter().any(has_choice);
        // Where the table is not written for tunedb, `naive` and `tiled` are more likely rivals than kernels.
        let is_strangers = |survey: &Survey<'_>| {
            survey.kernel.is_none() && survey.fields.iter().all(|field| !field.is_own)
        };
        let is_ladder = column
            .is_some_and(|column| column.preset.is_none() && options.role(&column.name).is_none())
            && names
                .iter()
                .filter(|name| kernels::is_first_attempt(name))
                .count()
                == 1
            && names.len() <= 12
            && surveys.iter().all(is_strangers);
        let is_pooled = |survey: &Survey<'_>| {
            survey.fields.iter().any(|field| {
                column.is_some_and(|column| column.name == field.name) && field.doubt.is_some()
            })
        };
        // A bare number in a benchmark's id is a size, and a backend no rival, unless nothing else is there to tune.
        let mut fields = surveys.iter().flat_map(|survey| &survey.fields);
        let number = fields.find(|field| {
            field.preset == Some(&Role::Shape)
                && field.varies()
                && !field.is_stated
                && !question.is_advised(field.name)
        });
        let mut fields = surveys.iter().flat_map(|survey| &survey.fields);
        let backend = fields.find(|field| {
            field.role == Some(Role::Label("backend")) && field.varies() && !field.is_stated
        });
        let advice = match (column, number.or(backend)) {
            (_, Some(field))
                if !is_tuned && (column.is_none() || !kernels::are_variants(&names)) =>
            {
                let role = Role::Parameter(field.name.to_owned());
                vec![(
                    Change::Column(field.name.to_owned(), role),
                    "nothing else is tuned; parameter.NAME names it".to_owned(),
                )]
            }
            (Some(column), _)
                if options.kernel.is_empty()
                    && (is_ladder
                        || !is_tuned
                            && (column.preset.is_none() || kernels::are_variants(&names))) =>
            {
                let role = Role::Parameter(column.name.clone());
                let why = "these may be the variants of one kernel; as `kernel`, each is one";
                vec![
                    (Change::Column(column.name.clone(), role), why.to_owned()),
                    (
                        kernel_for(&tables[0].path).0,
                        "the variants need a name for their kernel".to_owned(),
                    ),
                ]
            }
            (Some(column), _)
                if is_tuned && surveys.iter().any(is_pooled) && !kernels::are_variants(&names) =>
            {
                let some = text::some_of(&Vec::from_iter(names), 3);
                vec![(
                    Change::Flag("--kernel", String::new()),
                    format!(
                        "--kernel would pool the kernels in `{}`: {some}",
                        column.name
                    ),
                )]
            }
            _ => Vec::new(),
        };
        if advice.is_empty() && !is_tuned {
            surveys.iter_mut().for_each(Survey::guess_variants);
        }
        self.ask(tables.iter(), advice);
        !self.advice.is_empty()
    }

    /// Makes one kernel's drafts, and doubts a parameter that behaves like a size in them.
    fn read(&mut self, name: &str, survey: &mut Survey<'_>) {
        let (question, options, readings) =
            (survey.question, &survey.question.options, survey.readings());
        let shared = &self.shared;
        let read = |table: &&Table| {
            let input = Input::new(&table.path, options, shared);
            let mut drafts = runs::drafts(table, name, &readings, &input)?;
            if let Some(first) = drafts.first_mut() {
                let flagged = table
                    .names()
                    .into_iter()
                    .filter_map(|column| Some((column.to_owned(), input.role(column)?.clone())));
                first.shape.columns = flagged.collect();
                first.shape.leave_out.clone_from(&options.leave_out);
            }
            let is_bare = |draft: &Draft| {
                draft.run.measurements.columns().is_empty()
                    && table.is_foreign
                    && kernels::column(table, options).is_some()
            };
            if drafts.iter().any(is_bare) {
                return Ok(None);
            }
            let mut drafts = formats::finish(drafts, &input)?;
            drafts
                .iter_mut()
                .for_each(|draft| locate_unfit_text(draft, table));
            Ok(Some(drafts))
        };
        let mut drafts = Vec::new();
        for (table, found) in survey.tables.iter().zip(parallel::map(survey.tables, read)) {
            match found {
                Ok(Some(found)) => drafts.extend(found),
                Ok(None) => _ = self.bare.insert(name.to_owned()),
                Err::<_, Error>(error) => {
                    _ = self
                        .errors
                        .entry(table.path.clone())
                        .or_insert(error.in_file(&table.path))
                }
            }
        }
        let note = survey.describe();
        drafts
            .chunk_by_mut(|a, b| a.path == b.path)
            .for_each(|file| file[0].shape.note.clone_from(&note));

        let is_meant = |column: &str| {
            let is_remembered = survey
                .kernel
                .is_some_and(|kernel| kernel.columns.contains_key(column));
            is_remembered || options.role(column).is_some() && !question.is_advised(column)
        };
        let parameters = survey
            .fields
            .iter()
            .filter(|field| field.is_parameter() && !is_meant(field.name));
        let suspects =
            Vec::from_iter(parameters.map(|field| (field.name, question.is_advised(field.name))));
        let is_axis = |name: &str| {
            options
                .axes
                .iter()
                .any(|axis| axis.eq_ignore_ascii_case(name))
        };
        let mut parameters = survey.fields.iter().filter(|field| field.is_parameter());
        if let Some((kernel, Field { name: axis, .. })) =
            survey.kernel.zip(parameters.find(|field| {
                is_axis(field.name)
                    && survey
                        .kernel
                        .is_some_and(|kernel| kernel.parameter(field.name).is_some())
            }))
        {
            let error = Error::new(format!("`{axis}` is a parameter of kernel `{}`, so it cannot be an axis", kernel.name)).with_remedy(format!(
                "if it is a size, run `tunedb remove {}` and import all its files again with --axes; if it is tuned, pass {} in place of --axes",
                kernel.name, super::cells::flag(axis, "parameter")
            ));
            self.errors
                .entry(survey.tables[0].path.clone())
                .or_insert(error);
        } else {
            for (parameter, growth) in growth::growing(&drafts, &options.stored, &suspects) {
                survey.doubt_parameter(
                    &parameter,
                    format!("the time grows with it {growth:.0}-fold or more"),
                );
            }
        }
        self.drafts.extend(drafts);
    }

    /// A harness's output often holds other benchmarks beside those that tune something.
    fn drop_bare_benchmarks(&mut self, tables: &[Table], question: &Question) {
        if self.bare.is_empty() {
            return;
        }
        let cause = format!(
            "no tuning parameter in the ids of {}",
            text::some_of(&Vec::from_iter(&self.bare), 5)
        );
        let remedy = "write ids such as `TILE=16/64`; if a bare number is tuned, pass --column size0=parameter.NAME; \
            if the benchmarks are variants of one kernel, pass --kernel NAME";
        if self.drafts.is_empty() {
            self.errors.insert(
                tables[0].path.clone(),
                Error::new(cause)
                    .with_remedy(remedy)
                    .in_file(&tables[0].path),
            );
        } else {
            Input::new("", &question.options, &self.shared).warn(
                "left-out",
                format!("{cause}, so they are left out"),
                remedy,
            );
        }
    }
}

/// Points a draft's objection at the first cell that holds the text.
fn locate_unfit_text(draft: &mut Draft, table: &Table) {
    let Some((text, error)) = draft.objection.as_ref().and_then(|_| draft.unfit_text()) else {
        return;
    };
    let line = |column: &super::table::Column| {
        Some(
            table.line_of(
                column,
                column
                    .values
                    .iter()
                    .position(|value| value.contains(&text))?,
            ),
        )
    };
    draft.objection = Some(at_line(
        error,
        table.columns.iter().find_map(line).unwrap_or(table.line),
    ));
}
