//! The arithmetic mean, which is none for no values, and the rounding of scores.

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let add = |(sum, count), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    (count > 0.0).then(|| sum / count)
}

/// To the four decimals that a score is printed with.
pub fn rounded(score: f64) -> f64 {
    (score * 1e4).round() / 1e4
}

pub fn rounded_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    mean(values).map(rounded)
}
