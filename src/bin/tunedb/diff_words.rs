//! The phrases of a diff, the same in text and in Markdown.

use std::collections::BTreeMap;

use clap::builder::styling::Style;
use tunedb::{Change, Diff, Finding, Gate, Level, Location, Origin, Params, Verdict};

use crate::print::{DIM, GREEN, RED, YELLOW, count, pairs, some_of};

/// A kernel's rows are counted, and not named, if they are for more problems than this.
const PROBLEMS_NAMED: usize = 12;

/// Something that is said of a row, with its colour on a terminal.
#[derive(Clone, PartialEq)]
pub struct Detail {
    pub text: String,
    pub style: Style,
}

impl Detail {
    pub fn plain(text: String) -> Self {
        Self {
            text,
            style: Style::new(),
        }
    }
}

const VERDICTS: [(Verdict, &str, Style); 8] = [
    (Verdict::Unanswered, "without an answer", RED),
    (Verdict::Fails, "failing", RED),
    (Verdict::Slower, "slower", RED),
    (Verdict::Outvoted, "better by the vote", DIM),
    (Verdict::Faster, "faster", GREEN),
    (Verdict::Fixes, "fixed", GREEN),
    (Verdict::WithinNoise, "within noise", DIM),
    (Verdict::Unknown, "unknown", YELLOW),
];

/// The lines that head a diff. Each list shows `names` devices at most, and `others` other changes follow.
pub fn headlines(diff: &Diff, names: usize, others: usize) -> Vec<String> {
    let summary = &diff.summary;
    let mut lines = Vec::new();
    for (list, noun, verb) in [
        (&summary.devices_added, "device", "added"),
        (&summary.devices_retuned, "device", "retuned"),
        (&summary.spellings_added, "spelling", "added"),
        (&summary.devices_removed, "device", "removed"),
    ] {
        if !list.is_empty() {
            lines.push(format!(
                "{} {verb}: {}",
                count(list.len(), noun),
                some_of(list, names)
            ));
        }
    }
    lines.extend(gains(diff, names));
    let tallies = Vec::from_iter(
        tally(&Vec::from_iter(&diff.changes))
            .into_iter()
            .map(|detail| detail.text),
    );
    if !tallies.is_empty() {
        lines.push(format!("Of the rows that existed: {}", tallies.join(", ")));
    }
    let is_unknown =
        |change: &Change| change.old.is_some() && change.effect.verdict == Verdict::Unknown;
    if let Some(last) = lines
        .last_mut()
        .filter(|_| diff.changes.iter().any(is_unknown))
    {
        *last += " (no device timed both)";
    }
    lines.extend(summary.other_changes.iter().take(others).cloned());
    if let Some(rest @ 1..) = summary.other_changes.len().checked_sub(others) {
        lines.push(format!(
            "and {rest} more such changes; `tunedb diff` lists them all"
        ));
    }

    let chores = group_by(diff.findings.iter().filter(|own| own.is_chore()), |own| {
        own.code
    });
    let chores = Vec::from_iter(
        chores
            .iter()
            .map(|all| format!("{} {}", all.len(), all[0].code)),
    );
    if !chores.is_empty() {
        lines.push(format!(
            "Chores, which `tunedb check` lists: {}",
            chores.join(", ")
        ));
    }

    let kinds = [
        (summary.fallbacks_moved, "fallback", "moved"),
        (summary.device_rows_changed, "device row", "changed"),
        (summary.rows_added, "row", "added"),
        (summary.rows_removed, "row", "removed"),
    ];
    let kinds = kinds.iter().filter(|kind| kind.0 > 0);
    let kinds = Vec::from_iter(
        kinds.map(|(number, noun, verb)| format!("{} {verb}", count(*number, noun))),
    );
    let first = match () {
        () if !kinds.is_empty() => kinds.join(", "),
        () if !diff.conditional.is_empty() => format!(
            "{} changed under some conditions",
            count(diff.conditional.len(), "answer")
        ),
        () if lines.is_empty() && diff.findings.is_empty() => "No changes".to_owned(),
        () => "No rows changed".to_owned(),
    };
    lines.insert(0, first);
    lines
}

/// The new findings that cast doubt on the data.
pub fn doubts(diff: &Diff) -> Vec<&Finding> {
    Vec::from_iter(diff.findings.iter().filter(|own| !own.is_chore()))
}

/// What each new device gains, as a geometric mean over its rows that can be compared.
fn gains(diff: &Diff, names: usize) -> Option<String> {
    let new = diff
        .changes
        .iter()
        .filter(|change| change.old.is_none() && change.location.level == Level::Device);
    let gain = |rows: Vec<&Change>| {
        let percents = Vec::from_iter(rows.iter().filter_map(|row| row.effect.time_change_percent));
        percents.first()?;
        let same = rows
            .iter()
            .filter(|row| row.effect.verdict == Verdict::Same);
        let judged = percents.len() + same.count();
        let logs: f64 = percents
            .iter()
            .map(|percent| (percent / 100.0).max(-0.9999).ln_1p())
            .sum();
        let percent = (logs / judged as f64).exp_m1() * 100.0;
        Some(format!(
            "time {percent:+.1}% on {} ({})",
            rows[0].location.title,
            count(judged, "row")
        ))
    };
    let gains = Vec::from_iter(
        group_by(new, |change| &change.location.title)
            .into_iter()
            .filter_map(gain),
    );
    (!gains.is_empty()).then(|| {
        format!(
            "New rows against the fallbacks: {}",
            some_of(&gains, names.min(8))
        )
    })
}

pub fn gate_verdict(gate: &Gate<'_>) -> String {
    let findings = match gate.findings.len() {
        0 => String::new(),
        some => format!("{} against the data; ", count(some, "new finding")),
    };
    format!(
        "{findings}{} of more than {}%; could not judge {}",
        count(gate.regressions.len(), "regression"),
        gate.percent,
        count(gate.unjudged.len(), "change")
    )
}

/// How many of the rows that existed got each verdict.
pub fn tally(changes: &[&Change]) -> Vec<Detail> {
    let counted = |(verdict, word, style): (Verdict, &str, Style)| {
        let alike = changes
            .iter()
            .filter(|change| change.old.is_some() && change.effect.verdict == verdict);
        let number = alike.count();
        (number > 0).then(|| Detail {
            text: format!("{number} {word}"),
            style,
        })
    };
    VERDICTS.into_iter().filter_map(counted).collect()
}

/// Joins the names that have the same text after them: `a, b x` and `c y`.
fn share<'a>(named: impl IntoIterator<Item = (&'a str, String)>) -> Vec<String> {
    let join = |alike: Vec<(&str, String)>| {
        let names = Vec::from_iter(alike.iter().map(|named| named.0)).join(", ");
        format!("{names} {}", alike[0].1).trim_end().to_owned()
    };
    group_by(named, |named| named.1.clone())
        .into_iter()
        .map(join)
        .collect()
}

/// Names rows briefly: `copy, xdot f32, f64; mm f16 n=64 m=1..512 (10 sizes)`.
pub fn subjects(changes: &[&Change]) -> String {
    let mut rows = Vec::from_iter(changes.iter().map(|change| &change.location));
    rows.sort_by_key(|row| {
        (
            &row.kernel,
            row.precision.starts_with('c'),
            &row.precision,
            &row.keys,
            &row.size,
        )
    });
    rows.dedup_by_key(|row| (&row.kernel, &row.precision, &row.keys, &row.size));
    let of_kernel = |rows: &[&Location]| {
        let leading = |row: &Location| row.size.len().saturating_sub(1);
        let alike = rows.chunk_by(|a, b| {
            (&a.precision, &a.keys, &a.size[..leading(a)])
                == (&b.precision, &b.keys, &b.size[..leading(b)])
        });
        match share(alike.map(|rows| (&*rows[0].precision, problem(rows)))) {
            all if all.len() > PROBLEMS_NAMED => format!("at {}", count(rows.len(), "problem")),
            few => few.join(", "),
        }
    };
    let kernels = rows.chunk_by(|a, b| a.kernel == b.kernel);
    share(kernels.map(|rows| (&*rows[0].kernel, of_kernel(rows)))).join("; ")
}

/// `rows` differ on their last axis alone. Keys that are not set go unsaid.
fn problem(rows: &[&Location]) -> String {
    let mut all = Vec::from_iter(
        rows[0]
            .size
            .iter()
            .map(|(axis, size)| (axis, size.to_string())),
    );
    if let Some((_, last)) = all.last_mut() {
        let sizes = rows
            .iter()
            .filter_map(|row| Some(row.size.last()?.1.to_string()));
        *last = match &Vec::from_iter(sizes)[..] {
            all @ [first, _, _, _, .., last] => format!("{first}..{last} ({} sizes)", all.len()),
            few => few.join(","),
        };
    }
    let keys = rows[0]
        .keys
        .iter()
        .filter(|(_, value)| !["", "false"].contains(&value.as_str()));
    pairs(
        all.into_iter()
            .chain(keys.map(|(name, value)| (name, value.clone()))),
    )
}

/// Only the parameters that differ, unless a device or a problem is new or gone.
pub fn values(change: &Change) -> String {
    match &*change.condition {
        "" => moved(change),
        condition => format!("{condition}: {}", moved(change)),
    }
}

fn moved(change: &Change) -> String {
    let show = |params: &Params, name: &str| {
        params
            .get(name)
            .map_or("none".to_owned(), ToString::to_string)
    };
    let is_tuned =
        change.old.is_none() && !matches!(change.origin, Origin::Pinned | Origin::Substitute);
    match (&change.resolved_old, &change.resolved_new) {
        (Some(old), Some(new)) if !is_tuned && change.effect.verdict != Verdict::Same => {
            let names = old
                .iter()
                .chain(new.iter().filter(|(name, _)| old.get(name).is_none()));
            let moved = names.filter(|(name, _)| old.get(name) != new.get(name));
            Vec::from_iter(
                moved.map(|(name, _)| format!("{name} {} -> {}", show(old, name), show(new, name))),
            )
            .join(", ")
        }
        (old, new) => new
            .as_ref()
            .or(old.as_ref())
            .map(Params::to_string)
            .unwrap_or_default(),
    }
}

fn effect(change: &Change) -> Option<Detail> {
    let effect = &change.effect;
    let worst = effect
        .measured
        .iter()
        .max_by(|a, b| a.time_change_percent.total_cmp(&b.time_change_percent));
    let devices = match (&effect.measured[..], worst) {
        ([only], _) if only.device == change.location.title => String::new(),
        ([only], _) => format!(" on {}", only.device),
        (all, Some(worst)) if worst.time_change_percent > 0.0 && !worst.within_noise => {
            format!(
                " on {} ({:+.1}% on {})",
                count(all.len(), "device"),
                worst.time_change_percent,
                worst.device
            )
        }
        (all, _) => format!(" on {}", count(all.len(), "device")),
    };
    let known = VERDICTS.into_iter().find(|known| known.0 == effect.verdict);
    let text = match effect.verdict {
        Verdict::Fails => format!("fails on {}", worst?.device),
        Verdict::Fixes => "the old one failed on a device".to_owned(),
        Verdict::Unknown => change.old.as_ref().map(|_| "unknown".to_owned())?,
        Verdict::Unanswered => "no answer is left".to_owned(),
        Verdict::NoCounterpart if !change.condition.is_empty() => "had no answer".to_owned(),
        Verdict::Same => "same as the fallback".to_owned(),
        _ => format!(
            "{}: time {:+.1}%{devices}",
            known?.1, effect.time_change_percent?
        ),
    };
    Some(Detail {
        text,
        style: known.map_or(DIM, |known| known.2),
    })
}

/// What there is to say of one move. `rows` are the row that it is listed under, then the others that make it.
pub fn details(rows: &[&Change]) -> Vec<Detail> {
    let first = rows[0];
    let others = Vec::from_iter(rows[1..].iter().map(|change| match effect(change) {
        Some(own) if change.effect.verdict != first.effect.verdict && change.old.is_some() => {
            format!("{} ({})", change.location.title, own.text)
        }
        _ => change.location.title.clone(),
    }));
    let riders = Vec::from_iter(rows.iter().flat_map(|change| change.affected.clone()));
    // The group's title has named the device.
    let cause = first
        .cause
        .strip_suffix(&format!(": {}", first.location.title));
    let files = match first.location.level {
        Level::Device => String::new(),
        _ if first.sources.is_empty() || first.old.is_none() => String::new(),
        _ => format!(" ({})", some_of(&first.sources, 2)),
    };
    let remarks = [
        (first.origin == Origin::Pinned && first.new.is_some()).then(|| "pinned".to_owned()),
        (!first.cause.is_empty()).then(|| cause.unwrap_or(&first.cause).to_owned() + &files),
        (!others.is_empty()).then(|| format!("also for {}", others.join(", "))),
        (!riders.is_empty()).then(|| format!("including {}", some_of(&riders, 3))),
    ];
    let remarks = remarks
        .into_iter()
        .flatten()
        .map(|text| Detail { text, style: DIM });
    effect(first).into_iter().chain(remarks).collect()
}

/// Groups `items` by `key`, in the order in which each key first appears.
pub fn group_by<T, K: Ord>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut indexes) = (Vec::<Vec<T>>::new(), BTreeMap::new());
    for item in items {
        let index = *indexes.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(item);
    }
    groups
}
