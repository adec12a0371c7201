//! The sizes at which an answer may turn, and words for a set of them.

use std::collections::BTreeSet;

use crate::model::Value;
use crate::model::expr::{Node, Operator};
use crate::runtime::sizes::{ALL_BUT_TUNED, NEAR_ENOUGH};
use crate::runtime::table::Match;
use crate::select::{PackedRow, Ruling, Sheet};

/// With more sizes than this in all, one axis varies at a time, by this many steps either way.
const WHOLE_GRID: usize = 10_000;
const STEPS: usize = 14;

/// For each axis, the sizes on both sides of every threshold, sorted.
pub struct Grid(Vec<Vec<u64>>);

impl Grid {
    /// `blocks` are the rows of each place that a device asks.
    pub fn new(sheets: [&Sheet; 2], blocks: &[&[PackedRow]]) -> Self {
        let axis = |axis: usize| {
            let of =
                |rows: &[PackedRow]| BTreeSet::from_iter(rows.iter().map(|row| row.size[axis]));
            let mut lists = Vec::from_iter(blocks.iter().map(|rows| of(rows)));
            let tuned = BTreeSet::from_iter(lists.iter().flatten().copied());
            lists.push(tuned.clone());
            let has = |rule| {
                sheets
                    .iter()
                    .any(|sheet| sheet.rules.matching[axis] == rule)
            };
            // Each lies between an integer and the next.
            let mut edges = Vec::new();
            for &size in &tuned {
                let above = size as f64 + 1.0;
                let factors = [NEAR_ENOUGH, ALL_BUT_TUNED].into_iter();
                edges.extend(factors.flat_map(|by| [above * by - 1.0, above / by - 1.001]));
            }
            for list in &lists {
                for (&low, &high) in list.iter().zip(list.iter().skip(1)) {
                    let (low, high) = (low as f64, high as f64);
                    edges.push(((low + 1.0) * (high + 1.0)).sqrt() - 1.0);
                    edges.extend(has(Match::Linear).then_some(low.midpoint(high)));
                }
            }
            let mut named = tuned.clone();
            for sheet in sheets {
                named.extend(named_by_rules(sheet, axis, &tuned));
            }
            let edges = edges.into_iter().map(|edge| edge as u64);
            let below = named.iter().map(|size| size.saturating_sub(1));
            let all = edges.chain(below).chain(named.iter().copied());
            let mut all = BTreeSet::from_iter(all.flat_map(|size| [size, size.saturating_add(1)]));
            all.insert(0);
            Vec::from_iter(all)
        };
        Self((0..sheets[1].rules.matching.len()).map(axis).collect())
    }

    /// The sizes to ask about, `anchors` first.
    pub fn around<'a>(&'a self, anchors: &'a [&[u64]]) -> impl Iterator<Item = Vec<u64>> {
        let count = self.0.iter().map(Vec::len).fold(1, usize::saturating_mul);
        let is_whole = count <= WHOLE_GRID;
        let whole = (0..if is_whole { count } else { 0 }).map(|mut number| {
            Vec::from_iter(self.0.iter().map(|sizes| {
                let size = sizes[number % sizes.len()];
                number /= sizes.len();
                size
            }))
        });
        let line = move |anchor: &'a &[u64], axis: usize| {
            let sizes = &self.0[axis];
            let at = sizes.partition_point(|&size| size < anchor[axis]);
            let near = &sizes[at.saturating_sub(STEPS)..sizes.len().min(at + STEPS)];
            let near = near.iter().chain(sizes.first()).chain(sizes.last());
            near.map(move |&size| [&anchor[..axis], &[size], &anchor[axis + 1..]].concat())
        };
        let lines = anchors.iter().filter(move |_| !is_whole);
        let lines = lines
            .flat_map(move |anchor| (0..anchor.len()).flat_map(move |axis| line(anchor, axis)));
        anchors
            .iter()
            .map(|size| size.to_vec())
            .chain(lines)
            .chain(whole)
    }

    /// `m < 16`, for the box around `sizes`. `asked` are all that were tried.
    pub fn words<'a>(
        &self,
        axes: &[String],
        sizes: &[Vec<u64>],
        asked: impl Iterator<Item = &'a Vec<u64>>,
    ) -> Vec<String> {
        let bounds = Vec::from_iter((0..axes.len()).map(|axis| {
            let all = || sizes.iter().map(|size| size[axis]);
            all().min().unwrap_or(0)..=all().max().unwrap_or(0)
        }));
        let bounded = axes.iter().zip(&bounds).zip(&self.0);
        let mut words = Vec::from_iter(bounded.filter_map(|((axis, bounds), all)| {
            let (low, high) = (*bounds.start(), *bounds.end());
            Some(match (low == 0, Some(&high) == all.last()) {
                (true, true) => return None,
                (true, _) => format!("{axis} < {}", high + 1),
                (_, true) => format!("{axis} >= {low}"),
                _ if low == high => format!("{axis} = {low}"),
                _ => format!("{low} <= {axis} <= {high}"),
            })
        }));
        let is_inside = |size: &&Vec<u64>| {
            bounds
                .iter()
                .zip(*size)
                .all(|(all, size)| all.contains(size))
        };
        if asked.filter(is_inside).count() > sizes.len() {
            words.insert(0, "at some sizes".to_owned());
        }
        words
    }
}

/// The sizes of failures, and the numbers that a constraint or a ban may hold a size against.
fn named_by_rules(sheet: &Sheet, axis: usize, tuned: &BTreeSet<u64>) -> BTreeSet<u64> {
    let mut named = BTreeSet::from_iter(sheet.marks.iter().filter_map(|mark| match &mark.ruling {
        Ruling::Failed(size, _) => Some(size[axis]),
        _ => None,
    }));
    let rules = sheet.rules.on_sizes.iter().map(|rule| &rule.expr);
    for rule in rules.filter(|rule| rule.has(|node| *node == Node::Size(axis))) {
        let (mut open, mut numbers) = (vec![&rule.root], BTreeSet::new());
        while let Some(node) = open.pop() {
            open.extend(node.operands());
            match node {
                Node::Number(number) => _ = numbers.insert(number.unsigned_abs()),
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
            let multiples = |size: &u64| {
                Vec::from_iter(
                    numbers
                        .iter()
                        .filter_map(|&by| size.checked_next_multiple_of(by)),
                )
            };
            named.extend(tuned.iter().flat_map(multiples));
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
    named
}
