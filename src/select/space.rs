//! Numbers the distinct configurations of one part, in ascending order of their values.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::rank::Grid;
use crate::model::{Cells, Kernel, Part, Run, Value};

pub struct Space {
    /// How many parameters the kernel has, and which of them are the part's.
    width: usize,
    parameters: Vec<usize>,
    /// For each of the part's parameters, its distinct values in ascending order.
    values: Vec<Vec<Value>>,
    pub grid: Grid,
}

impl Space {
    /// The space of `runs`, and for each run the number of each measurement's configuration.
    pub fn of(kernel: &Kernel, part: &Part, runs: &[&Run]) -> (Self, Vec<Vec<u32>>) {
        let width = part.parameters.len();
        let mut cells = Cells::default();
        let mut seen = Interner {
            width,
            packed: Vec::new(),
            numbers: HashTable::new(),
        };
        let mut config = vec![0; width];
        let mut numbers: Vec<Vec<u32>> = Vec::with_capacity(runs.len());
        for Run { measurements, .. } in runs {
            let parameters = part
                .parameters
                .iter()
                .map(|&index| &kernel.parameters[index]);
            let sources: Vec<_> = parameters
                .map(|p| (measurements.column(&p.name), cells.pack(&p.default)))
                .collect();
            let number = |row: usize| {
                let packed = measurements.packed(row);
                for (cell, &(column, default)) in config.iter_mut().zip(&sources) {
                    *cell = match column {
                        None => default,
                        Some(column) if packed[column] < Cells::FIRST_OTHER => packed[column],
                        Some(column) => match measurements.value(row, column) {
                            Value::Absent => default,
                            value => cells.pack(&value),
                        },
                    };
                }
                seen.intern(&config)
            };
            numbers.push((0..measurements.len()).map(number).collect());
        }

        let mut codes = seen.packed;
        let values: Vec<Vec<Value>> = (0..width)
            .map(|column| encode(&mut codes, column, width, &cells))
            .collect();
        let row = |number: u32| &codes[number as usize * width..][..width];
        let order = ascending(&codes, &values);
        let mut renumbered = vec![0; order.len()];
        let mut sorted = Vec::with_capacity(codes.len());
        for (new, &old) in (0..).zip(&order) {
            renumbered[old as usize] = new;
            sorted.extend_from_slice(row(old));
        }
        numbers
            .iter_mut()
            .flatten()
            .for_each(|number| *number = renumbered[*number as usize]);

        let grid = Grid {
            width,
            codes: sorted,
            numbers: values
                .iter()
                .map(|values| values.iter().map(Value::as_number).collect())
                .collect(),
        };
        (
            Self {
                width: kernel.parameters.len(),
                parameters: part.parameters.clone(),
                values,
                grid,
            },
            numbers,
        )
    }

    pub fn parameters(&self) -> &[usize] {
        &self.parameters
    }

    pub fn count(&self) -> u32 {
        (self.grid.codes.len() / self.grid.width) as u32
    }

    /// Each value's index among its parameter's.
    pub fn codes(&self, number: u32) -> &[u32] {
        &self.grid.codes[number as usize * self.grid.width..][..self.grid.width]
    }

    /// Sets the part's parameters in a whole configuration.
    pub fn fill(&self, number: u32, config: &mut [Value]) {
        for ((&index, values), &code) in self
            .parameters
            .iter()
            .zip(&self.values)
            .zip(self.codes(number))
        {
            config[index].clone_from(&values[code as usize]);
        }
    }

    /// A configuration in which the other parts' parameters are absent.
    pub fn config(&self, number: u32) -> Vec<Value> {
        let mut config = vec![Value::Absent; self.width];
        self.fill(number, &mut config);
        config
    }

    /// The number of this part of `config`, if any run has it.
    pub fn find(&self, config: &[Value]) -> Option<u32> {
        let code = |(&index, values): (&usize, &Vec<Value>)| {
            values
                .binary_search(&config[index])
                .ok()
                .map(|code| code as u32)
        };
        let codes: Vec<u32> = self
            .parameters
            .iter()
            .zip(&self.values)
            .map(code)
            .collect::<Option<_>>()?;
        let number = crate::runtime::sizes::partition(self.count() as usize, |number| {
            self.codes(number as u32) < &codes[..]
        }) as u32;
        (number < self.count() && self.codes(number) == codes).then_some(number)
    }

    /// How large the values are, each by its rank among the parameter's. It stands in for a missing formula.
    pub fn bulk(&self, number: u32) -> u64 {
        self.codes(number).iter().copied().map(u64::from).sum()
    }
}

/// The numbers of the rows of `codes`, sorted by row.
fn ascending(codes: &[u32], values: &[Vec<Value>]) -> Vec<u32> {
    // The first columns of a row, often all, fit in one word, which spares most comparisons a cache miss.
    let mut room = u64::BITS;
    let bits = values
        .iter()
        .map(|values| usize::BITS - values.len().saturating_sub(1).leading_zeros());
    let bits: Vec<u32> = bits
        .map_while(|bits| {
            room = room.checked_sub(bits)?;
            Some(bits)
        })
        .collect();
    let head = |row: &[u32]| {
        row.iter()
            .zip(&bits)
            .fold(0, |word, (&code, bits)| word << bits | u64::from(code))
    };
    let mut order: Vec<(u64, u32)> = codes.chunks(values.len()).map(head).zip(0..).collect();
    let row = |number: u32| &codes[number as usize * values.len()..][..values.len()];
    order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| row(a.1).cmp(row(b.1))));
    order.into_iter().map(|(_, number)| number).collect()
}

/// Replaces a column's packed values by their ranks, and returns the values in that order.
fn encode(packed: &mut [u32], column: usize, width: usize, cells: &Cells) -> Vec<Value> {
    let mut ranks: FxHashMap<u32, u32> = FxHashMap::default();
    packed
        .iter()
        .skip(column)
        .step_by(width)
        .for_each(|&cell| _ = ranks.entry(cell).or_default());
    let mut values: Vec<(Value, u32)> = ranks
        .keys()
        .map(|&cell| (cells.unpack(cell), cell))
        .collect();
    values.sort();
    ranks.extend(values.iter().map(|(_, cell)| *cell).zip(0..));
    packed
        .iter_mut()
        .skip(column)
        .step_by(width)
        .for_each(|cell| *cell = ranks[cell]);
    values.into_iter().map(|(value, _)| value).collect()
}

/// Numbers the distinct rows, which it keeps in one vector: a key of its own for each would triple the memory.
struct Interner {
    width: usize,
    packed: Vec<u32>,
    numbers: HashTable<u32>,
}

impl Interner {
    fn intern(&mut self, config: &[u32]) -> u32 {
        let row = |&number: &u32| &self.packed[number as usize * self.width..][..self.width];
        let (hash, next) = (FxBuildHasher.hash_one(config), self.numbers.len() as u32);
        let entry = self.numbers.entry(
            hash,
            |number| row(number) == config,
            |number| FxBuildHasher.hash_one(row(number)),
        );
        let number = *entry.or_insert(next).get();
        if number == next {
            self.packed.extend_from_slice(config);
        }
        number
    }
}
