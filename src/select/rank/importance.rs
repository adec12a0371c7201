//! How much each parameter matters to the time.

use super::grid::{Grid, scramble};
use super::voter::{Voter, clean};

/// Measurements looked at for each device.
const SAMPLE: usize = 256;
/// The most voters looked at.
const VOTERS: usize = 256;
/// The sum of all weights.
const TOTAL: f32 = 1.5;
/// The share dealt out evenly, because a parameter may matter only together with another.
const EVEN: f32 = 0.5;

/// The parameters that vary, each weighted by how far the mean efficiency moves with its value.
pub(super) fn weights(grid: &Grid, voters: &[&Voter]) -> Vec<(usize, f32)> {
    let varying: Vec<usize> = (0..grid.width.min(grid.numbers.len()))
        .filter(|&p| grid.numbers[p].len() > 1)
        .collect();
    let mut data: Vec<(&[u32], f64)> = Vec::new();
    let spread = voters
        .iter()
        .enumerate()
        .step_by(voters.len().div_ceil(VOTERS).max(1));
    for (salt, voter) in spread.filter(|v| v.1.is_timed()) {
        let start = data.len();
        data.extend(
            sample(&voter.measured, salt)
                .map(|(config, e)| (grid.row(config), f64::from(clean(e)))),
        );
        // Without its own mean, a device that is slow nearly everywhere looks like an effect.
        let own = &mut data[start..];
        let mean = own.iter().map(|m| m.1).sum::<f64>() / own.len() as f64;
        own.iter_mut().for_each(|m| m.1 -= mean);
    }
    let effects = effects(grid, &varying, &data);
    let sum: f32 = effects.iter().sum();
    let even = 1.0 / varying.len() as f32;
    let share = |effect: f32| {
        if sum > 1e-6 {
            (1.0 - EVEN) * effect / sum + EVEN * even
        } else {
            even
        }
    };
    varying
        .into_iter()
        .zip(effects)
        .map(|(p, effect)| (p, TOTAL * share(effect)))
        .collect()
}

/// One measurement from each stretch of the list: a fixed stride could share the grid's period.
fn sample(measured: &[(u32, f32)], salt: usize) -> impl Iterator<Item = (u32, f32)> {
    let (len, count) = (measured.len() as u64, measured.len().min(SAMPLE) as u64);
    (0..count).map(move |i| {
        let (start, end) = (i * len / count, (i + 1) * len / count);
        measured[(start + scramble(i + count * salt as u64) % (end - start)) as usize]
    })
}

/// For each parameter, the spread of its values' mean efficiencies.
fn effects(grid: &Grid, varying: &[usize], data: &[(&[u32], f64)]) -> Vec<f32> {
    if data.is_empty() {
        return vec![0.0; varying.len()];
    }
    // Counts start above zero, so that a value seen once shows little effect.
    let mut tallies: Vec<Vec<(f64, f64)>> = varying
        .iter()
        .map(|&p| vec![(0.0, 4.0); grid.numbers[p].len()])
        .collect();
    for (row, efficiency) in data {
        for (&p, tally) in varying.iter().zip(&mut tallies) {
            if let Some((sum, count)) = row.get(p).and_then(|&code| tally.get_mut(code as usize)) {
                *sum += efficiency;
                *count += 1.0;
            }
        }
    }
    let spread = |tally: &Vec<(f64, f64)>| {
        tally
            .iter()
            .map(|(sum, count)| sum * sum / count)
            .sum::<f64>()
            .sqrt() as f32
    };
    tallies.iter().map(spread).collect()
}
