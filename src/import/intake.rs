//! All that one import read, and the steps that need every file at once.

use std::collections::BTreeSet;
use std::mem::take;

use super::benchmarks::{criterion, hyperfine};
use super::plain::{self, Round, Table};
use super::question::Question;
use super::{Draft, Found, Input, Options, Shared, Warning};
use super::{ages, flags, formats, problem, repeats};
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
    criterion: criterion::Folders,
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
        self.criterion.merge(other.criterion);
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
        let text = &*text;
        if let Err(error) = intake.read(&Input { text, ..*input }) {
            intake.refuse(error.in_file(input.path), input.is_named);
        }
        for draft in &mut intake.drafts {
            draft.is_reread |= is_malformed;
        }
        for table in intake.tables.iter_mut().chain(&mut intake.unproven) {
            table.close(input.path);
            table.is_reread |= is_malformed;
        }
        intake
    }

    fn read(&mut self, input: &Input<'_>) -> Result<()> {
        if self.criterion.read(input)? {
            return Ok(());
        }
        let path = input.path.to_owned();
        match formats::read(input)? {
            Some(Found::Runs(drafts)) if drafts.is_empty() => self.empty.push(path),
            Some(Found::Runs(drafts)) => self.drafts = drafts,
            Some(Found::Tables(tables)) => self.tables = tables,
            Some(Found::Unproven(tables)) => self.unproven = tables,
            None if input.is_named => return Err(formats::unrecognised()),
            None => self.foreign.push(path),
        }
        Ok(())
    }

    pub fn refuse(&mut self, error: Error, is_named: bool) {
        if error.kind() == ErrorKind::Unrecognised && !is_named {
            self.unread.push(error);
        } else {
            self.errors.push(error);
        }
    }

    /// Fails with a question, or with an error about the flags, for which no file is to blame.
    pub fn finish(mut self, options: &Options, shared: Shared) -> Result<Self> {
        let input = &Input::new("", options, &shared);
        let mut question = Question::new(options);
        self.read_criterion(&shared, &mut question);
        ages::keep_recent(&mut self.drafts, repeats::dated, input);
        if self.drafts.is_empty() && self.tables.is_empty() {
            self.tables = take(&mut self.unproven);
        }
        let error = Error::new("the table may hold results");
        let error = error.with_remedy("if so, import it on its own");
        self.unread.extend(in_each(&paths(&self.unproven), &error));
        hyperfine::name_commands(&mut self.tables, options)?;
        let mut round = self.judge(&mut question)?;
        while options.skip_bad && !question.files.is_empty() {
            self.skip(&question.files);
            question = Question::new(options);
            round = self.judge(&mut question)?;
        }
        let mut empty = paths(&take(&mut self.tables));
        let read = self.drafts.iter().map(|draft| &draft.path);
        for path in read.chain(round.errors.keys()) {
            empty.remove(path);
        }
        self.empty.extend(empty);
        self.errors.extend(round.errors.into_values());
        if let Some(error) = question.error(options) {
            let objection = |draft: &Draft| Some(draft.objection.clone()?.in_file(&draft.path));
            self.errors.extend(self.drafts.iter().find_map(objection));
            self.errors.push(error);
            Error::check_all(take(&mut self.errors))?;
        }
        let of_tables = take(&mut *round.shared.notes());
        shared.notes().columns_met.extend(of_tables.columns_met);
        // A file that failed may be the one that a flag was meant for.
        if self.errors.is_empty() && !self.drafts.is_empty() {
            flags::check(&self.drafts, input)?;
        }
        self.warnings = of_tables.warnings;
        self.warnings.append(&mut shared.notes().warnings);
        Ok(self)
    }

    /// Adds the tables' drafts to the others, and puts all that is in doubt into the question.
    fn judge(&mut self, question: &mut Question) -> Result<Round> {
        let mut round = plain::judge(&self.tables, question)?;
        let drafts = &mut self.drafts;
        drafts.append(&mut round.drafts);
        drafts.sort_by(|a, b| a.run.kernel.cmp(&b.run.kernel));
        for drafts in drafts.chunk_by_mut(|a, b| a.run.kernel == b.run.kernel) {
            problem::name(drafts, &Input::new("", &question.options, &round.shared));
        }
        repeats::check_names(drafts, question);
        repeats::check_versions(drafts, question);
        for draft in drafts.iter().filter(|draft| !draft.advice.is_empty()) {
            question.add(draft.advice.clone(), [&draft.path]);
        }
        Ok(round)
    }

    /// Leaves out the files in question, so that the others can be judged without them.
    fn skip(&mut self, files: &BTreeSet<String>) {
        let error = Error::new("it takes a guess to read it")
            .with_remedy("import it without --skip-bad to see the question");
        self.errors.extend(in_each(files, &error));
        let stale = files | &paths(&self.tables);
        self.drafts.retain(|draft| !stale.contains(&draft.path));
        self.tables.retain(|table| !files.contains(&table.path));
    }

    fn read_criterion(&mut self, shared: &Shared, question: &mut Question) {
        let Some((root, is_part)) = self.criterion.extent() else {
            return;
        };
        self.foreign.retain(|path| !is_part(path));
        self.unproven.retain(|table| !is_part(&table.path));
        let path = |error: &Error| Some(error.file()?.to_string_lossy().into_owned());
        let is_other = |error: &Error| path(error).is_none_or(|path| !is_part(&path));
        self.unread.retain(is_other);
        match self.criterion.table(root, shared, question) {
            Ok(table) => self.tables.push(table),
            Err(error) => self.errors.push(error.in_file(root)),
        }
    }
}

fn paths(tables: &[Table]) -> BTreeSet<String> {
    tables.iter().map(|table| table.path.clone()).collect()
}

fn in_each(files: &BTreeSet<String>, error: &Error) -> impl Iterator<Item = Error> {
    files.iter().map(|file| error.clone().in_file(file))
}
