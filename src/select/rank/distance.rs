//! How far apart two configurations are.

use super::Grid;

/// What any change of a parameter costs: tuning spaces are rough, so no two values are alike.
const STEP: f32 = 0.3;
/// What each doubling adds.
const SLOPE: f32 = 0.3;
/// The most that one parameter can differ, and what two different strings do.
const FARTHEST: f32 = 1.5;

/// A distance that adds up the parameters, each by how much it matters.
pub(super) struct Metric {
    /// The parameters that count, and their weights.
    weights: Vec<(usize, f32)>,
}

/// Configurations as positions, one column a parameter so that distances vectorise.
pub(super) struct Points {
    pub(super) len: usize,
    columns: Vec<f32>,
}

impl Metric {
    pub(super) fn new(weights: Vec<(usize, f32)>) -> Self {
        Self { weights }
    }

    pub(super) fn place(&self, grid: &Grid, configs: &[u32]) -> Points {
        let mut columns = Vec::with_capacity(configs.len() * self.weights.len());
        for &(parameter, _) in &self.weights {
            let numbers = grid.numbers.get(parameter).map_or(&[][..], Vec::as_slice);
            columns.extend(configs.iter().map(|&config| {
                let code = grid.row(config).get(parameter).copied().unwrap_or(0);
                position(code, numbers.get(code as usize).copied().flatten())
            }));
        }
        Points {
            len: configs.len(),
            columns,
        }
    }

    /// Writes the distances from point `at` of `from` to the first `out.len()` points of `to`.
    pub(super) fn distances(&self, from: &Points, at: usize, to: &Points, out: &mut [f32]) {
        out.fill(0.0);
        for (column, &(_, weight)) in self.weights.iter().enumerate() {
            let here = from.columns[column * from.len + at];
            for (sum, there) in out.iter_mut().zip(&to.columns[column * to.len..]) {
                let gap = (here - there).abs();
                let apart = if gap > 0.0 { STEP + SLOPE * gap } else { 0.0 };
                *sum += weight * if apart < FARTHEST { apart } else { FARTHEST };
            }
        }
    }
}

/// A log scale through zero: 0, 1, 2, 4 and 8 lie one apart. Strings lie far from everything.
fn position(code: u32, number: Option<f64>) -> f32 {
    let Some(value) = number.filter(|value| value.is_finite()) else {
        return 2048.0 + 16.0 * code as f32;
    };
    let size = value.abs();
    // A float's bits are a piecewise-linear log2, the same on every platform.
    let log = if size < 1.0 {
        size
    } else {
        size.to_bits() as f64 / (1u64 << 52) as f64 - 1022.0
    };
    (if value < 0.0 { -log } else { log }) as f32
}
