//! A run's configurations and what became of them, packed: a database holds millions.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::Value;
use crate::hash::StableHash;

/// Tuners mark failures with 1e20 or the largest float. No real time is near this many milliseconds.
const SENTINEL_MS: f64 = 1e9;

/// What became of one configuration in a run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// Milliseconds, or a score. Zero is kept, because only a kernel's file says whether it is a failure.
    Time(f64),
    /// It did not compile, did not run, or gave a wrong result.
    Failed,
    /// The tuner's choice, saved without a time.
    Winner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
}

impl Outcome {
    /// A negative, non-finite or sentinel time is a failure.
    pub(crate) fn timed(time: f64, unit: Unit) -> Self {
        // Moving the decimal point in the text adds no rounding, so every unit gives the same bytes.
        let shift = |places: i32| format!("{time}e{places}").parse().unwrap_or(f64::NAN);
        let ms = match unit {
            Unit::Nanoseconds => shift(-6),
            Unit::Microseconds => shift(-3),
            Unit::Milliseconds => time,
            Unit::Seconds => shift(3),
        };
        if (0.0..SENTINEL_MS).contains(&ms) {
            Self::Time(ms.abs())
        } else {
            Self::Failed
        }
    }

    fn bits(self) -> u64 {
        match self {
            Self::Time(ms) => ms.to_bits(),
            Self::Failed => u64::MAX,
            Self::Winner => u64::MAX - 1,
        }
    }
}

/// Packs values into four bytes: small whole numbers as themselves, others by their index here.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    others: Vec<Value>,
    known: FxHashMap<Value, u32>,
}

impl Cells {
    pub const FIRST_OTHER: u32 = 1 << 31;

    #[inline]
    pub fn pack(&mut self, value: &Value) -> u32 {
        match value {
            Value::Int(small @ 0..0x8000_0000) => *small as u32,
            other => self.pack_other(other),
        }
    }

    fn pack_other(&mut self, value: &Value) -> u32 {
        if let Some(&cell) = self.known.get(value) {
            return cell;
        }
        let cell = Self::FIRST_OTHER + self.others.len() as u32;
        self.others.push(value.clone());
        self.known.insert(value.clone(), cell);
        cell
    }

    pub fn unpack(&self, cell: u32) -> Value {
        match cell.checked_sub(Self::FIRST_OTHER) {
            None => Value::Int(cell.into()),
            Some(index) => self.others[index as usize].clone(),
        }
    }

    /// Orders two configurations by their values.
    #[inline]
    pub fn compare(&self, a: &[u32], b: &[u32]) -> Ordering {
        if self.others.is_empty() {
            return a.cmp(b);
        }
        let differing = a.iter().zip(b).find(|(a, b)| a != b);
        differing.map_or(Ordering::Equal, |(&a, &b)| {
            self.unpack(a).cmp(&self.unpack(b))
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Measurements {
    columns: Vec<String>,
    packed: Vec<u32>,
    cells: Cells,
    outcomes: Vec<Outcome>,
    /// For each, a number for the values that it had for parameters since removed. Empty if they do not differ.
    pub variants: Vec<u32>,
}

impl PartialEq for Measurements {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(&own, &theirs): (&u32, &u32)| match own.max(theirs) {
            ..Cells::FIRST_OTHER => own == theirs,
            _ => self.cells.unpack(own) == other.cells.unpack(theirs),
        };
        (&self.columns, &self.outcomes, &self.variants)
            == (&other.columns, &other.outcomes, &other.variants)
            && self.packed.iter().zip(&other.packed).all(is_same)
    }
}

impl Measurements {
    pub fn new(columns: Vec<String>) -> Self {
        Self {
            columns,
            ..Self::default()
        }
    }

    /// `packed` holds a value below 2^31 for each column of each outcome.
    pub fn of_small_numbers(
        columns: Vec<String>,
        packed: Vec<u32>,
        outcomes: Vec<Outcome>,
    ) -> Self {
        Self {
            columns,
            packed,
            outcomes,
            ..Self::default()
        }
    }

    /// Adds a measurement with one value a column.
    pub fn push<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>, outcome: Outcome) {
        let mut values = values.into_iter();
        let cells = self
            .columns
            .iter()
            .map(|_| self.cells.pack(values.next().unwrap_or(&Value::Absent)));
        self.packed.extend(cells);
        self.outcomes.push(outcome);
    }

    /// Adds a measurement by parameter names; a name that it lacks is absent.
    pub fn push_named<N: AsRef<str>>(&mut self, values: &[(N, Value)], outcome: Outcome) {
        let mut columns = self.columns.clone();
        for (name, _) in values {
            let name = name.as_ref();
            if !columns.iter().any(|column| column == name) {
                columns.push(name.to_owned());
            }
        }
        self.rearrange(columns);
        let value_of = |column: &String| {
            let found = values.iter().find(|(name, _)| name.as_ref() == column);
            found.map_or(&Value::Absent, |(_, value)| value)
        };
        let row = Vec::from_iter(self.columns.iter().map(value_of));
        self.push(row, outcome);
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    pub fn len(&self) -> usize {
        self.outcomes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.outcomes.is_empty()
    }

    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    pub fn variant(&self, row: usize) -> u32 {
        self.variants.get(row).copied().unwrap_or(0)
    }

    pub fn packed(&self, row: usize) -> &[u32] {
        &self.packed[row * self.columns.len()..][..self.columns.len()]
    }

    pub fn value(&self, row: usize, column: usize) -> Value {
        self.cells.unpack(self.packed(row)[column])
    }

    /// The values of one measurement, each with its column's name.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (&String, Value)> {
        let values = self.packed(row).iter().map(|&cell| self.cells.unpack(cell));
        self.columns.iter().zip(values)
    }

    fn cells_of(&self, column: usize) -> impl Iterator<Item = u32> {
        let from = self.packed.iter().copied().skip(column);
        from.step_by(self.columns.len())
    }

    /// The values of one column, top to bottom.
    pub fn values(&self, column: usize) -> impl Iterator<Item = Value> + '_ {
        self.cells_of(column).map(|cell| self.cells.unpack(cell))
    }

    /// The values of one column that are not small whole numbers. Most runs have none, and cost nothing.
    pub fn unusual(&self, column: usize) -> impl Iterator<Item = Value> + '_ {
        let cells = self
            .cells_of(column)
            .take_while(|_| !self.cells.others.is_empty());
        let others = cells.filter(|&cell| cell >= Cells::FIRST_OTHER);
        others.map(|cell| self.cells.unpack(cell))
    }

    /// Values that stand for a whole column in matters of type: its largest small number, and all the others.
    pub fn extremes(&self, column: usize) -> impl Iterator<Item = Value> + '_ {
        let small = self
            .cells_of(column)
            .filter(|&cell| cell < Cells::FIRST_OTHER);
        let largest = small.max().map(Value::from);
        largest.into_iter().chain(self.unusual(column))
    }

    /// Keeps the columns for which `keep` holds.
    pub fn retain_columns(&mut self, keep: impl Fn(&str) -> bool) {
        let kept = self.columns.iter().filter(|column| keep(column));
        self.rearrange(kept.cloned().collect());
    }

    fn rearrange(&mut self, columns: Vec<String>) {
        if columns == self.columns {
            return;
        }
        let sources: Vec<Option<usize>> = columns.iter().map(|name| self.column(name)).collect();
        let absent = if sources.contains(&None) && !self.is_empty() {
            self.cells.pack(&Value::Absent)
        } else {
            0
        };
        let mut packed = Vec::with_capacity(self.len() * columns.len());
        for row in 0..self.len() {
            let old = self.packed(row);
            packed.extend(sources.iter().map(|at| at.map_or(absent, |at| old[at])));
        }
        (self.columns, self.packed) = (columns, packed);
    }

    /// Sorts the columns by name, and drops those that are empty throughout.
    pub fn tidy_columns(&mut self) {
        self.packed.shrink_to_fit();
        self.outcomes.shrink_to_fit();
        if self.cells.others.is_empty() && !self.is_empty() && self.columns.is_sorted() {
            return;
        }
        let used = |column: &usize| self.values(*column).any(|value| !value.is_absent());
        let mut columns: Vec<String> = (0..self.columns.len())
            .filter(used)
            .map(|c| self.columns[c].clone())
            .collect();
        columns.sort();
        self.rearrange(columns);
    }

    /// The one order in which the store holds these measurements, whatever order a file had.
    pub fn canonicalise(&mut self) {
        self.tidy_columns();
        let rows = (0..self.len()).map(|row| (self.packed(row), self.outcomes[row]));
        let mut rows = Vec::from_iter(rows);
        rows.sort_unstable_by(|a, b| {
            let by_values = self.cells.compare(a.0, b.0);
            by_values.then_with(|| a.1.bits().cmp(&b.1.bits()))
        });
        let (packed, outcomes): (Vec<&[u32]>, _) = rows.into_iter().unzip();
        (self.packed, self.outcomes) = (packed.concat(), outcomes);
    }

    pub fn hash_into(&self, hash: &mut StableHash) {
        hash.number(self.columns.len() as u64);
        self.columns.iter().for_each(|column| _ = hash.text(column));
        for (row, outcome) in self.outcomes.iter().enumerate() {
            for &cell in self.packed(row) {
                match cell {
                    ..Cells::FIRST_OTHER => hash.number(cell.into()),
                    _ => hash
                        .number(u64::MAX)
                        .text(&self.cells.unpack(cell).to_string()),
                };
            }
            hash.number(outcome.bits());
        }
    }
}
