use super::grid::scramble;
use super::pool::POOL;
use super::{Grid, Ranker, Say, Voter};

/// Every combination of `width` parameters that each take 1, 2, 4, ... (`values` of them).
fn grid(width: u32, values: u32) -> Grid {
    let digits = |config: u32| {
        (0..width)
            .rev()
            .map(move |p| config / values.pow(p) % values)
    };
    Grid {
        width: width as usize,
        codes: (0..values.pow(width)).flat_map(digits).collect(),
        numbers: vec![(0..values).map(|v| Some(f64::from(1 << v))).collect(); width as usize],
    }
}

fn timed(efficiencies: &[f32]) -> Voter {
    Voter {
        weight: 1.0,
        measured: (0..).zip(efficiencies.iter().copied()).collect(),
        winners: vec![],
    }
}

fn won(winners: &[u32]) -> Voter {
    Voter {
        weight: 1.0,
        measured: vec![],
        winners: winners.to_vec(),
    }
}

/// Ranks for the first `members` voters, inside the group of all.
fn rank(grid: &Grid, voters: &[Voter], members: usize, allowed: &dyn Fn(u32) -> bool) -> Vec<u32> {
    let outsiders = (voters.len() - members) as f64;
    let say = |voter: usize| Say {
        voter,
        weight: if voter < members {
            voters[voter].weight
        } else {
            0.5 / outsiders
        },
        nearness: 1.0,
        is_member: voter < members,
    };
    let says = Vec::from_iter((0..voters.len()).map(say));
    let ranking = Ranker::new(grid, &voters.iter().collect::<Vec<_>>()).rank(&says, allowed);
    ranking.into_iter().map(|entry| entry.0).collect()
}

#[test]
fn a_small_measured_space_goes_by_the_mean() {
    for seed in 0..200 {
        let draw = |i: u64| (1 + scramble(seed * 100 + i) % 64) as f32 / 64.0;
        let device = |d: u64| timed(&(0..9).map(|c| draw(d * 9 + c)).collect::<Vec<_>>());
        let voters: Vec<Voter> = (0..3).map(device).collect();
        let sum = |c: usize| voters[..3].iter().map(|v| v.measured[c].1).sum::<f32>();
        let best = (0..9).fold(0, |best, c| if sum(c) > sum(best) { c } else { best });
        assert_eq!(
            rank(&grid(2, 3), &voters, 3, &|_| true)[0],
            best as u32,
            "seed {seed}"
        );
    }
}

#[test]
fn the_next_two_complement_the_first() {
    let voters = [
        timed(&[0.8, 0.79, 1.0, 0.2, 0.1]),
        timed(&[0.8, 0.79, 0.3, 1.0, 0.1]),
    ];
    assert_eq!(rank(&grid(1, 5), &voters, 2, &|_| true), [0, 2, 3, 1, 4]);
}

#[test]
fn a_winner_that_most_share_wins() {
    for seed in 0..200 {
        let draw = |i: u64| won(&[(scramble(seed * 100 + i) % 216) as u32]);
        let voters = [0, 1, 0, 2, 0, 3, 4, 5].map(draw);
        assert_eq!(
            rank(&grid(3, 6), &voters, 5, &|_| true)[0],
            voters[0].winners[0]
        );
    }
}

#[test]
fn the_central_winner_wins() {
    let voters = [won(&[0]), won(&[2]), won(&[5])];
    assert_eq!(rank(&grid(1, 6), &voters, 3, &|_| true)[0], 2);
}

#[test]
fn a_lone_device_keeps_its_winner() {
    assert_eq!(rank(&grid(1, 6), &[won(&[4, 1])], 1, &|_| true), [4, 1]);
    let partial = Voter {
        winners: vec![5],
        ..timed(&[1.0, 0.5])
    };
    assert_eq!(rank(&grid(1, 6), &[partial], 1, &|_| true), [5, 0, 1]);
}

#[test]
fn devices_that_share_nothing_meet_where_both_are_fast() {
    let sampled = |measured: &[(u32, f32)]| Voter {
        measured: measured.to_vec(),
        ..won(&[])
    };
    let voters = [
        sampled(&[(0, 1.0), (4, 0.95), (6, 0.9)]),
        sampled(&[(1, 0.1), (5, 1.0), (7, 0.3)]),
    ];
    assert_eq!(rank(&grid(1, 8), &voters, 2, &|_| true)[0], 5);
}

#[test]
fn the_pool_is_capped_and_drawn_from_what_is_allowed() {
    let voters = [timed(
        &(0..1000)
            .map(|c| 1.0 / (1.0 + c as f32))
            .collect::<Vec<_>>(),
    )];
    let best: Vec<u32> = (0..POOL as u32).collect();
    assert_eq!(rank(&grid(3, 10), &voters, 1, &|_| true), best);
    assert_eq!(rank(&grid(3, 10), &voters, 1, &|c| c >= 998), [998, 999]);
}

#[test]
fn odd_input_still_gets_an_answer() {
    let odd = Voter {
        weight: f64::NAN,
        ..timed(&[f32::NAN, -1.0, f32::INFINITY, 0.5])
    };
    let voters = [odd, won(&[u32::MAX]), won(&[]), timed(&[0.0])];
    let strings = Grid {
        width: 2,
        codes: vec![0, 9, 1],
        numbers: vec![vec![None, Some(f64::NAN)]],
    };
    for grid in [grid(0, 1), grid(1, 2), strings] {
        let mut ranked = rank(&grid, &voters, 4, &|_| true);
        ranked.sort_unstable();
        assert_eq!(ranked, [2, 3, u32::MAX]);
        assert!(Ranker::new(&grid, &[]).rank(&[], &|_| true).is_empty());
    }
}
