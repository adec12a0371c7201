//! Tools that never clean their folder leave old results beside new ones. Only the files' times tell them apart.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Input;
use crate::text;

const UNITS: [(u64, char); 4] = [(86_400, 'd'), (3_600, 'h'), (60, 'm'), (1, 's')];

/// `90s`, `30m`, `2h` or `7d`.
pub fn parse(text: &str) -> Option<Duration> {
    let (length, unit) = UNITS.into_iter().find(|unit| text.ends_with(unit.1))?;
    let count: u64 = text.strip_suffix(unit)?.parse().ok()?;
    count.checked_mul(length).map(Duration::from_secs)
}

/// As `--within` takes it.
pub fn show(age: Duration) -> String {
    let is_whole = |unit: &(u64, char)| age.as_secs().is_multiple_of(unit.0);
    let (length, unit) = UNITS.into_iter().find(is_whole).unwrap_or(UNITS[3]);
    format!("{}{unit}", age.as_secs() / length)
}

/// A round age that leaves out a file of the age `old`, and keeps one of the age `kept`.
pub fn between(kept: u64, old: u64) -> Option<Duration> {
    let below = old.checked_sub(1)?;
    let mut rounded = UNITS.iter().map(|unit| below / unit.0 * unit.0);
    let age = rounded.find(|age| *age >= kept && *age > 0)?;
    Some(Duration::from_secs(age))
}

/// The seconds between each item and the newest of its kernel. `dated` gives its kernel, and when it was written.
pub fn of<T>(items: &[T], dated: fn(&T) -> (&str, u64)) -> Vec<u64> {
    let mut newest: BTreeMap<&str, u64> = BTreeMap::new();
    for (kernel, written) in items.iter().map(dated) {
        let newest = newest.entry(kernel).or_default();
        *newest = written.max(*newest);
    }
    let age = |(kernel, written): (&str, u64)| newest[kernel] - written;
    items.iter().map(dated).map(age).collect()
}

/// Applies `--within`.
pub fn keep_recent<T>(items: &mut Vec<T>, dated: fn(&T) -> (&str, u64), input: &Input<'_>) {
    let Some(within) = input.options.within else {
        return;
    };
    let (before, mut ages) = (items.len(), of(items, dated).into_iter());
    items.retain(|_| ages.next().is_some_and(|age| age <= within.as_secs()));
    if items.len() < before {
        let count = text::count(before - items.len(), "older result");
        let remedy = "if earlier imports stored them, pass --replace";
        input.warn("left-out", &format!("--within leaves out {count}"), remedy);
    }
}
