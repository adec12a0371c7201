//! The matrices to multiply, and the check of a product.

use crate::Result;

/// Every tile divides this.
const SIZE_STEP: u32 = 128;
/// Keeps the kernel's indices within an `int`, and every sum exact.
const LARGEST_SIZE: u32 = 16384;

/// Two square matrices of small integers, whose product is exact in any order of summation.
pub struct Problem {
    pub(crate) n: u32,
    pub(crate) a: Vec<f32>,
    pub(crate) b: Vec<f32>,
}

impl Problem {
    /// Takes the size from the only argument; 512 without one.
    pub fn from_arguments() -> Result<Self> {
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        let n = match arguments.as_slice() {
            [] => Some(512),
            [size] => size.parse().ok(),
            _ => None,
        };
        let n = n.filter(|n| (1..=LARGEST_SIZE).contains(n) && n % SIZE_STEP == 0);
        let usage = format!("expected one size: a multiple of {SIZE_STEP}, up to {LARGEST_SIZE}");
        Ok(Self::new(n.ok_or(usage)?))
    }

    fn new(n: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut matrix = || (0..n * n).map(|_| f32::from(random.i8(-8..=8))).collect();
        let (a, b) = (matrix(), matrix());
        Self { n, a, b }
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> u32 {
        self.n
    }

    /// Freivalds' check, `c x = a (b x)` for a random `x`: n² steps, where a reference product takes n³.
    pub(crate) fn is_product(&self, c: &[f32]) -> bool {
        let mut random = fastrand::Rng::with_seed(2);
        let x: Vec<f64> = (0..self.n).map(|_| random.u16(1..).into()).collect();
        apply(c, &x) == apply(&self.a, &apply(&self.b, &x))
    }
}

fn apply(matrix: &[f32], vector: &[f64]) -> Vec<f64> {
    let dot = |row: &[f32]| row.iter().zip(vector).map(|(&m, v)| f64::from(m) * v).sum();
    matrix.chunks(vector.len()).map(dot).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_element_is_noticed() {
        let problem = Problem::new(8);
        let term = |at: usize, k: usize| problem.a[at / 8 * 8 + k] * problem.b[k * 8 + at % 8];
        let element = |at| (0..8).map(|k| term(at, k)).sum();
        let product: Vec<f32> = (0..64).map(element).collect();
        assert!(problem.is_product(&product));
        for at in 0..64 {
            for error in [1.0, f32::NAN] {
                let mut wrong = product.clone();
                wrong[at] += error;
                assert!(!problem.is_product(&wrong));
            }
        }
    }
}
