//! Puts each place's sizes into the order in which a lookup searches them.

use super::profile::Profile;
use crate::devices::PlaceId;
use crate::runtime::sizes::{SPLIT_AXES, Sizes, ratio, split_axis};
use crate::runtime::table::Match;

/// Times are taken to hold for sizes within this factor of their own.
const SAME_TIMES: f64 = 2.0;

/// One place's share of a list that is sorted by place.
#[derive(Clone, Debug)]
pub struct Block {
    pub place: PlaceId,
    pub start: usize,
    pub len: usize,
    /// A bit for each axis that splits its search tree.
    pub varying: u8,
}

/// Finds the nearest size in a list that is sorted by place.
#[derive(Clone, Debug, Default)]
pub struct SizeIndex {
    matching: Vec<Match>,
    pub blocks: Vec<Block>,
    /// The list's indexes, with each block's in the order of its search, and their sizes one after another.
    pub order: Vec<usize>,
    sizes: Vec<u64>,
    /// Where each of those sizes starts.
    offsets: Vec<u32>,
}

impl SizeIndex {
    pub fn new<'a>(list: impl Iterator<Item = (PlaceId, &'a [u64])>, matching: &[Match]) -> Self {
        let mut list: Vec<_> = list.enumerate().collect();
        let is_first = |axis: &usize| matching[*axis] == Match::First;
        let firsts = |size: &'a [u64]| (0..matching.len()).filter(is_first).map(|at| size[at]);
        let (mut blocks, mut start) = (Vec::new(), 0);
        for block in list.chunk_by_mut(|a, b| a.1.0 == b.1.0) {
            let varies =
                |&axis: &usize| block.iter().any(|row| row.1.1[axis] != block[0].1.1[axis]);
            let splits = (0..matching.len().min(SPLIT_AXES)).filter(|axis| !is_first(axis));
            let varying = splits.filter(varies).map(|axis| 1 << axis).sum();
            blocks.push(Block {
                place: block[0].1.0,
                start,
                len: block.len(),
                varying,
            });
            start += block.len();
            block.sort_by(|a, b| firsts(a.1.1).cmp(firsts(b.1.1)));
            block
                .chunk_by_mut(|a, b| firsts(a.1.1).eq(firsts(b.1.1)))
                .for_each(|rows| arrange(rows, varying, SPLIT_AXES - 1));
        }
        Self {
            matching: matching.to_vec(),
            blocks,
            offsets: (0..list.len())
                .map(|row| (row * matching.len()) as u32)
                .collect(),
            order: list.iter().map(|row| row.0).collect(),
            sizes: list.iter().flat_map(|row| row.1.1).copied().collect(),
        }
    }

    pub fn of<'a>(profiles: impl IntoIterator<Item = &'a Profile>, matching: &[Match]) -> Self {
        Self::new(
            profiles
                .into_iter()
                .map(|profile| (profile.place, &profile.size[..])),
            matching,
        )
    }

    /// Whether what was timed at `tuned` holds at `size`.
    pub fn is_near(&self, tuned: &[u64], size: &[u64]) -> bool {
        let mut axes = tuned.iter().zip(size).zip(&self.matching);
        axes.all(|((&tuned, &wanted), rule)| match rule {
            Match::First => tuned == wanted,
            Match::AtMost => tuned >= wanted,
            Match::AtLeast => tuned <= wanted,
            Match::Log | Match::Linear => ratio(tuned, wanted) <= SAME_TIMES,
        })
    }

    /// The first block of a place from `place` on; there may be none.
    pub fn block_from(&self, place: PlaceId) -> usize {
        self.blocks.partition_point(|block| block.place < place)
    }

    /// The list's indexes that belong to a block, in the order of its search.
    pub fn order(&self, block: usize) -> &[usize] {
        &self.order[self.blocks[block].start..][..self.blocks[block].len]
    }

    pub fn sizes(&self, block: usize) -> Sizes<'_> {
        let Block {
            start,
            len,
            varying,
            ..
        } = self.blocks[block];
        Sizes {
            rows: &self.offsets[start..][..len],
            sizes: &self.sizes,
            varying,
            matching: &self.matching,
        }
    }

    /// The position, in the order of its search, of a block's size that is nearest.
    pub fn nearest(&self, block: usize, size: &[u64]) -> usize {
        match self.blocks[block].len {
            1 => 0,
            _ => self.sizes(block).nearest(size),
        }
    }

    /// The list's index of that size.
    pub fn find(&self, block: usize, size: &[u64]) -> usize {
        self.order(block)[self.nearest(block, size)]
    }
}

/// Makes a k-d tree of `rows`.
fn arrange(rows: &mut [(usize, (PlaceId, &[u64]))], varying: u8, split_last: usize) {
    if rows.len() < 2 {
        return;
    }
    let axis = split_axis(varying, split_last);
    rows.sort_unstable_by_key(|&(index, (_, size))| (size[axis], index));
    let (below, rest) = rows.split_at_mut(rows.len() / 2);
    arrange(below, varying, axis);
    arrange(&mut rest[1..], varying, axis);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::runtime::table::Distance;

    fn config() -> Config {
        Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::with_cases(400)
        }
    }

    proptest! {
        #![proptest_config(config())]
        #[test]
        fn the_search_finds_what_a_scan_does(
            rules in prop::collection::vec(0..5usize, 1..11),
            sizes in prop::collection::vec(prop::collection::vec(0..9u64, 10), 1..60),
            asked in prop::collection::vec(0..90u64, 10),
        ) {
            let matching: Vec<Match> = rules.iter().map(|&rule| Match::NAMES[rule].0).collect();
            let square = |size: &Vec<u64>| size[..rules.len()].iter().map(|n| n * n).collect();
            let mut sizes: Vec<Vec<u64>> = sizes.iter().map(square).collect();
            sizes.sort();
            sizes.dedup();
            let asked = &asked[..rules.len()];
            let index = SizeIndex::new(sizes.iter().map(|size| (PlaceId(0), &size[..])), &matching);

            let mut left = sizes.clone();
            for axis in (0..rules.len()).filter(|&axis| matching[axis] == Match::First) {
                let factor = |size: &Vec<u64>| (ratio(size[axis], asked[axis]).to_bits(), size[axis]);
                let least = left.iter().map(factor).min();
                left.retain(|size| Some(factor(size)) == least);
            }
            let factors = |size: &&Vec<u64>| Distance::between(|axis| size[axis], asked, &matching).factors.map(f64::to_bits);
            prop_assert_eq!(Some(&sizes[index.find(0, asked)]), left.iter().min_by_key(factors));
        }
    }
}
