//! All that one import read, and the steps that need every file at once.

use std::collections::BTreeSet;

use super::benchmarks::criterion::{self, Halves};
use super::benchmarks::hyperfine;
use super::plain::{self, Table};
use super::{
    Draft, Found, Input, Options, Question, Shared, Warning, ages, flags, formats, problem, repeats,
};
use crate::error::{Error, ErrorKind, Result};

#[derive(Default)]
pub struct Intake {
    pub drafts: Vec<Draft>,
    /// Files that are not tuner output.
    pub foreign: Vec<String>,
    /// Tuner files without results.
    pub empty: Vec<String>,
    /// Files in a folder that may hold results and cannot be read as they are. They do not stop the import.
    pub unread: Vec<Error>,
    pub errors: Vec<Error>,
    pub warnings: BTreeSet<Warning>,
    halves: Halves,
    tables: Vec<Table>,
    unproven: Vec<Table>,
}

impl Intake {
    pub fn of(drafts: Vec<Draft>) -> Self {
        Self {
            drafts,
            ..Self::default()
        }
    }

    pub fn add(&mut self, other: Intake) {
        self.drafts.extend(other.drafts);
        self.foreign.extend(other.foreign);
        self.empty.extend(other.empty);
        self.unread.extend(other.unread);
        self.errors.extend(other.errors);
        self.halves.extend(other.halves);
        self.tables.extend(other.tables);
        self.unproven.extend(other.unproven);
    }

    /// Reads one file, whose text `input` does not have yet.
    pub fn of_file(input: &Input<'_>, bytes: &[u8]) -> Self {
        let mut intake = Self::default();
        if input.shared.budget.check().is_err() {
            return intake;
        }
        let (text, is_malformed) = input.options.decode(bytes);
        if let Err(error) = intake.read(&Input {
            text: &text,
            ..*input
        }) {
            intake.refuse(error.in_file(input.path), input.is_named);
        }
        intake
            .drafts
            .iter_mut()
            .for_each(|draft| draft.is_reread |= is_malformed);
        for table in intake.tables.iter_mut().chain(&mut intake.unproven) {
            table.close(input.path);
            table.is_reread |= is_malformed;
        }
        intake
    }

    fn read(&mut self, input: &Input<'_>) -> Result<()> {
        let path = input.path;
        if let Some(half) = criterion::half(input) {
            self.halves
                .push((criterion::parent(path).to_owned(), half?));
            return Ok(());
        }
        match formats::read(input)? {
            Some(Found::Runs(drafts)) if drafts.is_empty() => self.empty.push(path.to_owned()),
            Some(Found::Runs(drafts)) => self.drafts = drafts,
            Some(Found::Tables(tables)) => self.tables = tables,
            Some(Found::Unproven(tables)) => self.unproven = tables,
            None if input.is_named => self.errors.push(formats::unrecognised().in_file(path)),
            None => self.foreign.push(path.to_owned()),
        }
        Ok(())
    }

    pub fn refuse(&mut self, error: Error, named: bool) {
        if error.kind() == ErrorKind::Unrecognised && !named {
            self.unread.push(error);
        } else {
            self.errors.push(error);
        }
    }

    /// Fails with a question, or with an error about the flags, for which no file is to blame.
    pub fn finish(mut self, options: &Options, shared: Shared) -> Result<Self> {
        let input = Input::new("", options, &shared);
        let mut question = Question::new(options);
        self.read_criterion(&input, &mut question);
        ages::keep_recent(
            &mut self.drafts,
            |draft| (&draft.run.kernel, draft.written),
            &input,
        );
        let (mut tables, unproven) = (
            std::mem::take(&mut self.tables),
            std::mem::take(&mut self.unproven),
        );
        if self.drafts.is_empty() && tables.is_empty() {
            tables = unproven;
        } else {
            let unread = |path| {
                Error::new("the table may hold results")
                    .in_file(path)
                    .with_remedy("if so, import it on its own")
            };
            self.unread.extend(
                BTreeSet::from_iter(unproven.iter().map(|table| &table.path))
                    .into_iter()
                    .map(unread),
            );
        }
        hyperfine::name_commands(&mut tables, options)?;
        let mut columns_met = BTreeSet::new();
        // With --skip-bad, the files in question are left out, and the others judged without them.
        loop {
            let mut round = plain::judge(&tables, &mut question)?;
            self.drafts.append(&mut round.drafts);
            self.name_problems(&Input::new("", &question.options, &round.shared));
            repeats::check_names(&self.drafts, &mut question);
            repeats::check_versions(&mut self.drafts, &mut question);
            for draft in self.drafts.iter().filter(|draft| !draft.advice.is_empty()) {
                question.add(draft.advice.clone(), [draft.path.clone()]);
            }
            let asked = question.files.clone();
            let Some(error) = question.error(options) else {
                let mut empty = BTreeSet::from_iter(tables.iter().map(|table| &table.path));
                for path in self
                    .drafts
                    .iter()
                    .map(|draft| &draft.path)
                    .chain(round.errors.keys())
                {
                    empty.remove(path);
                }
                self.empty.extend(empty.into_iter().cloned());
                self.errors.extend(round.errors.into_values());
                self.warnings = round.shared.warnings.into_set();
                columns_met.append(&mut round.shared.columns_met.into_set());
                break;
            };
            if !options.skip_bad {
                let objections = self
                    .drafts
                    .iter()
                    .filter_map(|draft| Some(draft.objection.clone()?.in_file(&draft.path)))
                    .take(1);
                let faults = self
                    .errors
                    .into_iter()
                    .chain(round.errors.into_values())
                    .chain(objections);
                return Error::check_all(faults.chain([error]).collect()).map(|()| Self::default());
            }
            let skipped = |path| {
                Error::new("it takes a guess to read it")
                    .in_file(path)
                    .with_remedy("import it without --skip-bad to see the question")
            };
            self.errors.extend(asked.iter().map(skipped));
            let of_tables = BTreeSet::from_iter(tables.iter().map(|table| table.path.clone()));
            self.drafts
                .retain(|draft| !asked.contains(&draft.path) && !of_tables.contains(&draft.path));
            tables.retain(|table| !asked.contains(&table.path));
            question = Question::new(options);
        }
        self.warnings.append(&mut shared.warnings.into_set());
        // A file that failed may be the one that a flag was meant for.
        if self.errors.is_empty() && !self.drafts.is_empty() {
            flags::check_axes(&self.drafts, options)?;
            columns_met.append(&mut shared.columns_met.into_set());
            self.warnings
                .extend(flags::idle(&self.drafts, options, &columns_met));
        }
        Ok(self)
    }

    fn name_problems(&mut self, input: &Input<'_>) {
        self.drafts.sort_by(|a, b| a.run.kernel.cmp(&b.run.kernel));
        for drafts in self
            .drafts
            .chunk_by_mut(|a, b| a.run.kernel == b.run.kernel)
        {
            problem::name(drafts, input);
        }
    }

    fn read_criterion(&mut self, input: &Input<'_>, question: &mut Question) {
        let Some((first, _)) = self.halves.first() else {
            return;
        };
        // The reports and raw samples beside the estimates belong to them.
        let folders: BTreeSet<&str> = self
            .halves
            .iter()
            .map(|half| criterion::parent(&half.0))
            .collect();
        let is_other = |path: &str| !folders.contains(criterion::parent(criterion::parent(path)));
        self.foreign.retain(|path| is_other(path));
        self.unproven.retain(|table| is_other(&table.path));
        self.unread.retain(|error| {
            error
                .file()
                .is_none_or(|path| is_other(&path.to_string_lossy()))
        });
        let root = std::iter::successors(Some(first.as_str()), |folder| {
            (!folder.is_empty()).then(|| criterion::parent(folder))
        })
        .find(|root| folders.iter().all(|folder| folder.starts_with(root)));
        let input = &Input {
            path: root.filter(|root| !root.is_empty()).unwrap_or("criterion"),
            ..*input
        };
        match criterion::table(&self.halves, input, question) {
            Ok(mut table) => {
                table.close(input.path);
                self.tables.push(table);
            }
            Err(error) => self.errors.push(error.in_file(input.path)),
        }
    }
}
