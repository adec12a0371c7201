//! A table as its file has it, before any column has a meaning.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::{self, Hint};
use crate::error::{Error, Result};
use crate::import::limits;
use crate::model::{Role, Type};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Row,
    /// The user chose its name for a benchmark's setting, so `kernel` or `type` means nothing special.
    Setting,
    /// The reader made its name up, so that is no evidence.
    Unnamed,
    /// It stands once, above the rows: a field of the JSON object that holds them.
    Context,
}

/// A column with more values is one of measurements, and looking each up would only cost time.
const MOST_KNOWN: usize = 1 << 14;
/// Room for as many parameters, sizes and keys as a run may have, and for as many other columns.
pub const MOST_COLUMNS: usize = 4 * limits::NAMES;

/// A value that recurs is held once, so it is judged and parsed once.
#[derive(Clone, Default)]
pub struct Column {
    pub name: String,
    pub hint: Hint,
    /// The role that the format gives it, unless the user or the kernel gives another.
    pub preset: Option<Role>,
    pub origin: Origin,
    /// The first is the empty cell.
    pub values: Vec<Arc<str>>,
    /// For each value, the type that JSON states where the value does not show it.
    pub stated: Vec<Option<Type>>,
    /// Indices into `values`. Rows past the end are empty.
    cells: Vec<u32>,
    known: FxHashMap<Arc<str>, u32>,
}

impl Column {
    fn new(name: &str, hint: Hint) -> Self {
        Self {
            name: name.to_owned(),
            hint,
            values: vec![Arc::default()],
            stated: vec![None],
            ..Self::default()
        }
    }

    pub fn index(&self, row: usize) -> usize {
        self.cells.get(row).map_or(0, |&index| index as usize)
    }

    pub fn cell(&self, row: usize) -> &str {
        &self.values[self.index(row)]
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|value| &**value)
    }

    fn set(&mut self, row: usize, text: &str, stated: Option<Type>) {
        if text.is_empty() {
            return;
        }
        let above = self.cells.last().copied();
        let above = above.filter(|&above| *self.values[above as usize] == *text);
        let known = above.or_else(|| self.known.get(text).copied());
        let index = known.unwrap_or_else(|| {
            let (text, index) = (Arc::<str>::from(text), self.values.len() as u32);
            if self.known.len() < MOST_KNOWN {
                self.known.insert(text.clone(), index);
            }
            self.values.push(text);
            self.stated.push(None);
            index
        });
        self.stated[index as usize] = self.stated[index as usize].or(stated);
        // This also drops an earlier value of the row, so a JSON row's own field overrules one above it.
        self.cells.resize(row, 0);
        self.cells.push(index);
    }
}

#[derive(Clone, Default)]
pub struct Table {
    /// The file, for messages.
    pub path: String,
    /// These two go into the runs' headers.
    pub tuner: &'static str,
    pub command: Option<String>,
    pub columns: Vec<Column>,
    /// The line of the header, and of each row; 0 for what is no line of a file.
    pub line: usize,
    pub lines: Vec<usize>,
    /// Only a file with a delimiter may have decimal commas.
    pub delimiter: Option<u8>,
    /// The cells are JSON's values, so their spelling needs no guess.
    pub is_typed: bool,
    /// Another tool laid it out, so `kernel` and `device` do not show that it was written for tunedb.
    pub is_foreign: bool,
    /// See [`Draft::is_reread`](crate::import::Draft::is_reread).
    pub is_reread: bool,
}

impl Table {
    /// The tuner of a table that somebody's own program wrote.
    pub const PLAIN: &str = "plain";

    pub fn new(tuner: &'static str) -> Self {
        Self {
            tuner,
            is_foreign: tuner != Self::PLAIN,
            ..Self::default()
        }
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.lines.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| &*column.name)
    }

    pub fn find(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The index of the column with this name, which is added if it is new.
    pub fn column(&mut self, name: &str) -> Result<usize> {
        if let Some(at) = self.names().position(|known| known == name) {
            return Ok(at);
        }
        limits::check(self.columns.len() + 1, MOST_COLUMNS, "columns")?;
        let name = limits::check_name(name)?;
        self.columns.push(Column::new(name, names::hint(name)));
        Ok(self.columns.len() - 1)
    }

    /// The indices of a header's columns. A name that comes again gets a number: `Noise (2)`.
    pub fn header<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for name in names {
            let mut column = self.column(name)?;
            if columns.contains(&column) {
                self.is_foreign = true;
                column = self.column(&format!("{name} ({})", columns.len() + 1))?;
            }
            columns.push(column);
        }
        Ok(columns)
    }

    /// Gives a harness's own columns their roles. All others are the user's settings.
    pub fn preset(&mut self, own: &[(&str, Role)]) -> Result<()> {
        for column in &mut self.columns {
            column.origin = Origin::Setting;
        }
        for (name, role) in own {
            let at = self.column(name)?;
            self.columns[at].preset = Some(role.clone());
        }
        Ok(())
    }

    /// Adds a row of empty cells, for [`set`](Self::set) to fill.
    pub fn begin_row(&mut self, line: usize) -> Result<()> {
        self.lines.push(line);
        // Rows that fill few of many columns take far more room than their text.
        let millions = (self.lines.len() * self.columns.len()).div_ceil(1_000_000);
        limits::check(millions, 200, "million cells a table").map_err(|error| error.at_line(line))
    }

    pub fn set(&mut self, column: usize, text: &str, stated: Option<Type>) {
        self.columns[column].set(self.lines.len() - 1, text, stated);
    }

    /// Adds a row that names its own columns.
    pub fn push_named(&mut self, line: usize, cells: &[(impl AsRef<str>, String)]) -> Result<()> {
        let columns = self.header(cells.iter().map(|cell| cell.0.as_ref()))?;
        self.begin_row(line)?;
        for (column, cell) in columns.into_iter().zip(cells) {
            self.set(column, &cell.1, None);
        }
        Ok(())
    }

    /// Some of the rows, without the columns that only others fill.
    pub fn select(&self, rows: &[usize]) -> Self {
        let select = |column: &Column| {
            let mut part = Column::new(&column.name, column.hint.clone());
            (part.preset, part.origin) = (column.preset.clone(), column.origin);
            for (at, &row) in rows.iter().enumerate() {
                part.set(at, column.cell(row), column.stated[column.index(row)]);
            }
            part.known = FxHashMap::default();
            // Rows that all failed still need the column of their times.
            (part.values.len() > 1 || part.hint.is_measure()).then_some(part)
        };
        Self {
            path: self.path.clone(),
            command: self.command.clone(),
            columns: self.columns.iter().filter_map(select).collect(),
            lines: rows.iter().map(|&row| self.lines[row]).collect(),
            ..*self
        }
    }

    /// Frees what only adding rows needs.
    pub fn close(&mut self, path: &str) {
        path.clone_into(&mut self.path);
        for column in &mut self.columns {
            column.known = FxHashMap::default();
        }
    }

    /// Points an error at the first line on which the column has this value.
    pub fn locate(&self, error: Error, column: &Column, value: usize) -> Error {
        let row = self.rows().find(|&row| column.index(row) == value);
        error.at_line(row.map_or(0, |row| self.lines[row]))
    }
}

/// For a row that is wider or narrower than its header.
pub fn misfit(cells: usize, width: usize) -> Error {
    let cells = crate::text::count(cells, "cell");
    Error::new(format!("the row has {cells}, and the header {width}"))
}
