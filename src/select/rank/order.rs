//! Turns the devices' ratings into one ranked list.

/// The weight of an estimate beside a measurement.
const ESTIMATE: f64 = 0.4;
/// The penalty on squared loss in a large space: a poor result on one device foretells others.
const CAUTION: f64 = 3.0;
/// How much a complement's own merit counts beside what it adds on the devices at hand.
const MERIT: f64 = 0.025;
/// What that grows by when all ratings are estimates, whose differences are mostly noise.
const BLIND_MERIT: f64 = 0.6;
/// How many candidates a program is expected to try.
const TRIED: usize = 3;

/// One device's view of the pool.
pub(super) struct Ballot {
    pub(super) weight: f64,
    /// How much caution applies, from 0 to 1.
    pub(super) caution: f64,
    pub(super) efficiency: Vec<f32>,
    /// Which efficiencies count as mere estimates.
    pub(super) guessed: Vec<bool>,
}

impl Ballot {
    /// What a result is worth among several tries. In a large space only those near the device's
    /// best count: the first choice is the safe one, so the others can be bold.
    fn prize(&self, efficiency: f32) -> f64 {
        let plain = f64::from(efficiency);
        let fourth = (plain * plain) * (plain * plain);
        plain + self.caution * (fourth * fourth / 8.0 - plain)
    }
}

/// Positions in the pool, best first, each with its expected efficiency. Ties go to the earlier position.
pub(super) fn order(ballots: &[Ballot], count: usize) -> Vec<(usize, f32)> {
    let expected = expected(ballots, count);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| expected[b].total_cmp(&expected[a]));
    let guesses = ballots.iter().flat_map(|b| &b.guessed).filter(|&&g| g);
    let blind = guesses.count() as f64 / (count * ballots.len()).max(1) as f64;
    let merit = MERIT + BLIND_MERIT * blind * blind;
    for place in 1..count.min(TRIED) {
        let gains = gains(ballots, &order[..place], count);
        let worth = |i: usize| gains[order[i]] + merit * expected[order[i]];
        let best = (place..count).fold(
            place,
            |best, i| if worth(i) > worth(best) { i } else { best },
        );
        order[place..=best].rotate_right(1);
    }
    order
        .into_iter()
        .map(|at| (at, expected[at] as f32))
        .collect()
}

/// Each candidate's weighted mean efficiency, less the penalty for large losses.
fn expected(ballots: &[Ballot], count: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); count];
    for ballot in ballots {
        let ratings = ballot.efficiency.iter().zip(&ballot.guessed);
        for ((sum, total), (&efficiency, &guessed)) in sums.iter_mut().zip(ratings) {
            let weight = ballot.weight * if guessed { ESTIMATE } else { 1.0 };
            let loss = 1.0 - f64::from(efficiency);
            *sum += weight * (loss + CAUTION * ballot.caution * loss * loss);
            *total += weight;
        }
    }
    // Rounded, so that the order of summing does not decide between equals.
    sums.into_iter()
        .map(|(sum, total)| f64::from((1.0 - sum / total) as f32))
        .collect()
}

/// What each candidate adds, on average, for a device that keeps the fastest of `chosen` and it.
fn gains(ballots: &[Ballot], chosen: &[usize], count: usize) -> Vec<f64> {
    let total: f64 = ballots.iter().map(|ballot| ballot.weight).sum();
    let mut gains = vec![0.0; count];
    for ballot in ballots {
        let share = ballot.weight / total;
        let reached = chosen
            .iter()
            .map(|&at| ballot.efficiency[at])
            .fold(0.0, f32::max);
        let reached = ballot.prize(reached);
        for (gain, &efficiency) in gains.iter_mut().zip(&ballot.efficiency) {
            *gain += share * (ballot.prize(efficiency) - reached).max(0.0);
        }
    }
    gains
}
