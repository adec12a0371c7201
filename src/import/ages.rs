//! Tools that never clean their folder leave old results beside new ones. Only the files' times tell them apart.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Input;
use crate::text;

const UNITS: [(u64, char); 4] = [(86_400, 'd'), (3_600, 'h'), (60, 'm'), (1, 's')];

/// `90s`, `30m`, `2h` or `7d`.
pub fn parse(text: &str) -> Option<Duration> {
    let seconds = |(length, unit): (u64, char)| {
        text.strip_suffix(unit)?
            .parse::<u64>()
            .ok()?
            .checked_mul(length)
    };
    UNITS.into_iter().find_map(seconds).map(Duration::from_secs)
}

/// As `--within` takes it.
pub fn show(age: Duration) -> String {
    let (length, unit) = UNITS
        .into_iter()
        .find(|unit| age.as_secs().is_multiple_of(unit.0))
        .unwrap_or(UNITS[3]);
    format!("{}{unit}", age.as_secs() / length)
}

/// A round age that leaves out a file of the age `old`, and keeps one of the age `kept`.
pub fn between(kept: u64, old: u64) -> Option<Duration> {
    let below = old.checked_sub(1)?;
    let rounded = UNITS.map(|unit| below / unit.0 * unit.0);
    rounded
        .into_iter()
        .find(|age| *age >= kept && *age > 0)
        .map(Duration::from_secs)
}

/// The seconds between each item and the newest of its kernel.
pub fn of<'a>(items: impl Iterator<Item = (&'a str, u64)> + Clone) -> Vec<u64> {
    let mut newest: BTreeMap<&str, u64> = BTreeMap::new();
    for (kernel, written) in items.clone() {
        let newest = newest.entry(kernel).or_default();
        *newest = written.max(*newest);
    }
    items
        .map(|(kernel, written)| newest[kernel] - written)
        .collect()
}

/// Applies `--within`. `describe` gives an item's kernel, and when its file was written.
pub fn keep_recent<T>(items: &mut Vec<T>, describe: impl Fn(&T) -> (&str, u64), input: &Input<'_>) {
    let Some(within) = input.options.within else {
        return;
    };
    let (before, mut ages) = (items.len(), of(items.iter().map(&describe)).into_iter());
    items.retain(|_| ages.next().is_some_and(|age| age <= within.as_secs()));
    if items.len() < before {
        let cause = format!(
            "--within leaves out {}",
            text::count(before - items.len(), "older result")
        );
        input.warn(
            "left-out",
            cause,
            "if earlier imports stored them, pass --replace",
        );
    }
}
