//! The sizes at which an answer may turn, and words for a set of them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::way::Way;
use crate::model::expr::{Node, Operator};
use crate::model::{Value, pairs};
use crate::runtime::places::CARD;
use crate::runtime::sizes::{ALL_BUT_TUNED, NEAR_ENOUGH};
use crate::runtime::table::Match;
use crate::select::{PackedRow, Ruling, Sheet};
use crate::text;

/// A size to ask about.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample<'a> {
    /// The rows of a device's earlier slots are taken not to serve it.
    pub first_slot: usize,
    pub size: Vec<u64>,
    /// The tuned size that it lies at or around, unless it is of the whole grid.
    pub tuned: Option<&'a [u64]>,
}

pub struct Thresholds<'a> {
    way: &'a Way<'a>,
    /// For each axis: the numbers that a constraint or a ban may hold a size against, those that it may divide it by,
    /// and the remainders that it may ask for.
    named: Vec<[BTreeSet<u64>; 3]>,
    /// For each axis, the sizes on both sides of every threshold, sorted.
    axes: OnceCell<Vec<Vec<u64>>>,
}

/// The last size before each point at which a row for `size` begins or ceases to count as near.
fn edges(size: u64) -> [u64; 4] {
    let above = size as f64 + 1.0;
    let [far, near] = [NEAR_ENOUGH, ALL_BUT_TUNED].map(|by| [above / by - 1.001, above * by - 1.0]);
    [far[0], near[0], near[1], far[1]].map(|edge| edge as u64)
}

impl<'a> Thresholds<'a> {
    pub fn new(way: &'a Way<'a>) -> Self {
        let sheets = way.probe.routes.map(|route| route.sheet);
        let named = |axis| {
            let [old, new] = sheets.map(|sheet| named_by_rules(sheet, axis));
            [0, 1, 2].map(|at| &old[at] | &new[at])
        };
        Self {
            way,
            named: (0..sheets[1].rules.matching.len()).map(named).collect(),
            axes: OnceCell::new(),
        }
    }

    fn failures(&self) -> impl Iterator<Item = &'a Vec<u64>> {
        self.way
            .marks
            .iter()
            .flatten()
            .filter_map(|mark| match &mark.ruling {
                Ruling::Failed(size, _) => Some(size),
                _ => None,
            })
    }

    /// The sizes at and beside which a rule may turn, near the `tuned` ones.
    fn of_rules(&self, axis: usize, tuned: &BTreeSet<u64>) -> impl Iterator<Item = u64> {
        let [numbers, divisors, remainders] = &self.named[axis];
        let multiples = tuned.iter().flat_map(|size| {
            divisors
                .iter()
                .filter_map(|&by| size.checked_next_multiple_of(by))
        });
        // A rule may ask for another remainder than none.
        let multiples = multiples.flat_map(|size| {
            remainders
                .iter()
                .chain(&[0])
                .map(move |&remainder| size.saturating_add(remainder))
        });
        let named = numbers.iter().copied().chain(multiples);
        named.flat_map(|size| [size.saturating_sub(1), size, size.saturating_add(1)])
    }

    fn axes(&self) -> &[Vec<u64>] {
        let axis = |axis: usize| {
            let of =
                |rows: &[PackedRow]| BTreeSet::from_iter(rows.iter().map(|row| row.size[axis]));
            let mut lists = Vec::from_iter(self.way.blocks.iter().map(|block| of(block.rows)));
            let tuned = BTreeSet::from_iter(lists.iter().flatten().copied());
            lists.push(tuned.clone());
            let is_linear = self
                .way
                .probe
                .routes
                .iter()
                .any(|route| route.sheet.rules.matching[axis] == Match::Linear);
            let mut last_before = Vec::from_iter(tuned.iter().flat_map(|&size| edges(size)));
            for list in &lists {
                for (&low, &high) in list.iter().zip(list.iter().skip(1)) {
                    last_before
                        .push((((low as f64 + 1.0) * (high as f64 + 1.0)).sqrt() - 1.0) as u64);
                    last_before.extend(is_linear.then_some(low.midpoint(high)));
                }
            }
            let exact = tuned
                .iter()
                .copied()
                .chain(self.failures().map(|size| size[axis]));
            last_before.extend(exact.flat_map(|size| [size.saturating_sub(1), size]));
            let both = last_before
                .into_iter()
                .flat_map(|size| [size, size.saturating_add(1)]);
            Vec::from_iter(BTreeSet::from_iter(
                both.chain(self.of_rules(axis, &tuned)).chain([0]),
            ))
        };
        self.axes
            .get_or_init(|| (0..self.named.len()).map(axis).collect())
    }

    /// How many sizes the [grid](Self::grid) has.
    pub fn count(&self) -> usize {
        self.axes()
            .iter()
            .map(Vec::len)
            .fold(1, usize::saturating_mul)
    }

    /// Every combination of the axes' thresholds.
    pub fn grid(&self) -> Vec<Sample<'a>> {
        let size = |mut number: usize| {
            Vec::from_iter(self.axes().iter().map(|sizes| {
                let size = sizes[number % sizes.len()];
                number /= sizes.len();
                size
            }))
        };
        (0..self.count())
            .map(|number| Sample {
                first_slot: 0,
                size: size(number),
                tuned: None,
            })
            .collect()
    }

    /// The size of each of `rows`, and along each axis those beyond each of its thresholds that it still serves.
    pub fn around(&self, rows: &[(usize, usize, &'a PackedRow)]) -> Vec<Sample<'a>> {
        let sample = |first_slot, size, tuned: &'a [u64]| Sample {
            first_slot,
            size,
            tuned: Some(tuned),
        };
        let mut all =
            BTreeSet::from_iter(self.failures().map(|size| sample(0, size.clone(), size)));
        let blocks = || self.way.blocks.iter();
        for &(side, slot, row) in rows {
            // A narrower row may serve these sizes and leave others to this one. A card's backends compete as equals.
            let first_slot = if slot > CARD && blocks().any(|block| block.name.0 < slot) {
                slot
            } else {
                0
            };
            let sheet = self.way.probe.routes[side].sheet;
            let block = sheet.index.block_from(row.place);
            for (axis, &tuned) in row.size.iter().enumerate() {
                let [far, near, above, beyond] = edges(tuned);
                let mut beside = BTreeSet::new();
                if first_slot == 0 {
                    beside.extend(
                        [0, far, near]
                            .into_iter()
                            .chain([tuned, above, beyond].map(|size| size.saturating_add(1))),
                    );
                }
                beside.extend(self.of_rules(axis, &BTreeSet::from([tuned])));
                let sizes = beside
                    .into_iter()
                    .map(|size| [&row.size[..axis], &[size], &row.size[axis + 1..]].concat());
                let served =
                    sizes.filter(|size| sheet.rows[sheet.index.find(block, size)].size == row.size);
                all.extend(served.map(|size| sample(first_slot, size, &row.size)));
            }
            all.insert(sample(first_slot, row.size.clone(), &row.size));
        }
        Vec::from_iter(all)
    }

    /// `m < 16` for the box around some of the grid; else `around m=8 n=64`, and what rules may have to do with it.
    pub fn words(&self, samples: &[&Sample<'_>]) -> Vec<String> {
        let axes = &self.way.probe.routes[1].source.kernel.axes;
        let tuned = BTreeSet::from_iter(samples.iter().filter_map(|sample| sample.tuned));
        let (mut words, mut inside) = (Vec::new(), 1);
        for (at, axis) in axes.iter().enumerate() {
            let all = || samples.iter().map(|sample| sample.size[at]);
            let (low, high) = (all().min().unwrap_or(0), all().max().unwrap_or(0));
            let (low, high) = if tuned.is_empty() {
                let grid = &self.axes()[at];
                // What recurs with a divisor goes on beyond the last of its multiples that was asked.
                let multiples = &self.named[at][1];
                let last_tuned = self
                    .way
                    .blocks
                    .iter()
                    .flat_map(|block| block.rows)
                    .map(|row| row.size[at])
                    .max();
                let recurs = !multiples.is_empty()
                    && Some(high) >= last_tuned
                    && self.named[at][0].range(high..).next().is_none();
                let high = Some(high).filter(|high| Some(high) != grid.last() && !recurs);
                inside *= grid.partition_point(|&size| high.is_none_or(|high| size <= high))
                    - grid.partition_point(|&size| size < low);
                (low, high)
            } else {
                let named = &self.named[at][0];
                let above = named
                    .range(high..)
                    .next()
                    .map(|&number| number - u64::from(number > high));
                (named.range(..=low).next_back().copied().unwrap_or(0), above)
            };
            words.push(match (low, high) {
                (0, None) => continue,
                (0, Some(high)) => format!("{axis} < {}", high.saturating_add(1)),
                (_, None) => format!("{axis} >= {low}"),
                (_, Some(high)) if low == high => format!("{axis} = {low}"),
                (_, Some(high)) => format!("{low} <= {axis} <= {high}"),
            });
        }
        if let Some(first) = tuned.first().filter(|first| !first.is_empty()) {
            let more = match tuned.len() - 1 {
                0 => String::new(),
                more => format!(" and {}", text::count(more, "more size")),
            };
            words.insert(
                0,
                format!("around {}{more}", pairs(axes.iter().zip(*first))),
            );
            let is_hidden = samples.iter().all(|sample| sample.first_slot > 0);
            words.extend(is_hidden.then(|| "where no narrower row serves".to_owned()));
        } else if inside > samples.len() {
            words.insert(0, "at some sizes".to_owned());
        }
        words
    }
}

fn named_by_rules(sheet: &Sheet, axis: usize) -> [BTreeSet<u64>; 3] {
    let [mut named, mut divisors, mut remainders] = [const { BTreeSet::new() }; 3];
    let rules = sheet.rules.on_sizes.iter().map(|rule| &rule.expr);
    for rule in rules.filter(|rule| rule.has(|node| *node == Node::Size(axis))) {
        let (mut open, mut numbers) = (vec![&rule.root], BTreeSet::new());
        while let Some(node) = open.pop() {
            open.extend(node.operands());
            match node {
                Node::Number(number) => _ = numbers.insert(number.unsigned_abs()),
                Node::Binary(..)
                    if node
                        .operands()
                        .iter()
                        .any(|own| matches!(own, Node::Binary(Operator::Remainder, ..))) =>
                {
                    remainders.extend(node.operands().iter().filter_map(|own| match own {
                        Node::Number(number) => Some(number.unsigned_abs()),
                        _ => None,
                    }));
                }
                Node::Parameter(at) => {
                    numbers.extend(sheet.configs.iter().filter_map(|config| match config[*at] {
                        Value::Int(value) => Some(value.unsigned_abs()),
                        _ => None,
                    }));
                }
                _ => {}
            }
        }
        let uses = |wanted: &[Operator]| {
            rule.has(|node| matches!(node, Node::Binary(operator, ..) if wanted.contains(operator)))
        };
        if uses(&[Operator::Remainder, Operator::Divides]) {
            divisors.extend(&numbers);
        }
        // Arithmetic may put a threshold anywhere.
        if uses(&[
            Operator::Multiply,
            Operator::Divide,
            Operator::Add,
            Operator::Subtract,
        ]) {
            named.extend((0..21).map(|power| 1 << power));
        }
        named.extend(numbers);
    }
    [named, divisors, remainders]
}
