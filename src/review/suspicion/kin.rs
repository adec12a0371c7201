//! Runs that are far from the card's other runs, or from its siblings': a wrong unit, size or card, or a debug build.

use std::collections::BTreeSet;

use crate::devices::Level;
use crate::model::Run;
use crate::review::finding::{Finding, location, run_name};
use crate::select::{Context, Evidence, KernelTable, LEAD, PartEvidence, Profile, Table};
use crate::text;

/// Throttling and another driver stay within this.
const OWN_FACTOR: f64 = 3.0;
/// Cards of one architecture stay within this, times the ratio of their compute units; or, if those are not known,
/// within the second.
const SIBLING_FACTORS: [f64; 2] = [4.0, 16.0];
/// One vendor's cards span a lot, but a wrong unit is a factor of 1,000.
const VENDOR_FACTOR: f64 = 300.0;
/// A ranking tells something if it has this many configurations, and its slowest quarter takes this much longer than
/// its fastest.
const RANKED: usize = 16;
const SPREAD: f64 = 1.5;
/// Noise does not turn a ranking round, as saving a rate for a time does, so less is enough for that.
const REVERSED_SPREAD: f64 = 1.15;
/// A run that agrees with none of this many siblings would not with the rest.
const MOST_SIBLINGS: usize = 32;

const REMEDY: &str = "check the time unit, the problem size, the card and the build, and remove the run if one is wrong";

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// A code and words, if `times` disagree. Each is one configuration's here, then elsewhere.
fn discord(mut times: Vec<[f64; 2]>, factor: f64) -> Option<(&'static str, String)> {
    times.first()?;
    let mut ratios = Vec::from_iter(times.iter().map(|[own, other]| own / other));
    ratios.sort_by(f64::total_cmp);
    // Three quarters must be off, since single timings are often disturbed.
    let (quarter, ratio) = (ratios.len() / 4, ratios[ratios.len() / 2]);
    if ratios[quarter] > factor || ratios[ratios.len() - 1 - quarter] < 1.0 / factor {
        return Some(("odd-scale", apart(ratio)));
    }
    // Noise can scramble a flat ranking, so both must have a clear one, of which the other shows next to nothing, or the reverse.
    let is_ignored = |by: usize| {
        times.sort_by(|a, b| a[by].total_cmp(&b[by]));
        let typical =
            |times: &[[f64; 2]], side: usize| median(times.iter().map(|time| time[side]).collect());
        let spread = |side| {
            typical(&times[times.len() - quarter..], side) / typical(&times[..quarter], side)
        };
        let (own, other) = (spread(by), spread(1 - by));
        own > SPREAD && other < own.powf(0.25) || own > REVERSED_SPREAD && other < own.powf(-0.5)
    };
    (4 * quarter >= RANKED && [0, 1].into_iter().all(is_ignored)).then(|| {
        (
            "odd-ranking",
            "its configurations rank quite differently from".to_owned(),
        )
    })
}

/// A code and words, if the fastest of `times` alone is far from what it was.
fn leap(times: &[[f64; 2]]) -> Option<(&'static str, String)> {
    let [own, other] = times.iter().min_by(|a, b| a[0].total_cmp(&b[0]))?;
    let usual = median(times.iter().map(|[own, other]| other / own).collect());
    let lead = other / own / usual.max(1.0);
    (lead > LEAD).then(|| {
        (
            "unrepeated-winner",
            format!("its winner is {lead:.0} times faster than in"),
        )
    })
}

fn apart(ratio: f64) -> String {
    let word = if ratio > 1.0 { "longer" } else { "shorter" };
    format!(
        "its times are {:.0} times {word} than",
        ratio.max(1.0 / ratio)
    )
}

/// The times of what worked in both. `number` gives a configuration's number in `other`.
fn shared(own: &Profile, other: &Profile, number: impl Fn(u32) -> Option<u32>) -> Vec<[f64; 2]> {
    let both = own
        .worked()
        .filter_map(|reading| Some([reading.time, other.reading(number(reading.config)?)?.time]));
    both.filter(|times| times[1].is_finite()).collect()
}

fn timed_runs<'a>(
    context: &Context<'a>,
    profile: &'a Profile,
) -> impl Iterator<Item = &'a Run> + use<'a> {
    let contents = context.contents;
    profile
        .runs
        .iter()
        .map(move |at| at.get(contents))
        .filter(|run| run.is_timed())
}

fn finding(
    context: &Context<'_>,
    (evidence, profile): (&Evidence, &Profile),
    (code, what): (&'static str, String),
    others: &str,
    runs: &[&Run],
) -> Finding {
    let (location, names) = (
        location(context, evidence, profile),
        Vec::from_iter(runs.iter().map(|run| run_name(run))),
    );
    Finding::new(
        code,
        format!(
            "{} on {}: {what} {others}",
            location.subject(),
            location.title
        ),
        format!("{REMEDY}; runs: {}", text::some_of(&names, 4)),
    )
    .doubting(runs.iter().copied())
}

/// What sets a profile apart from its own card's other runs, or else from all its siblings.
pub fn odd_one_out(
    context: &Context<'_>,
    evidence: &Evidence,
    part: &PartEvidence,
    profile: &Profile,
) -> Option<Finding> {
    let runs = Vec::from_iter(timed_runs(context, profile));
    let (first, directory) = (runs.first()?, context.directory);
    let report = |discord, others: &str, runs: &[&Run]| {
        Some(finding(context, (evidence, profile), discord, others, runs))
    };

    // Selection has put the card's runs on one scale, and noted how far they still differ.
    let scales = profile
        .runs
        .iter()
        .map(|at| at.get(context.contents))
        .zip(profile.scales.iter().copied());
    let scales = Vec::from_iter(scales.filter(|(run, _)| run.is_timed()));
    let strays = Vec::from_iter(scales.iter().filter_map(|&(run, own)| {
        let far = scales.iter().map(|other| other.1 / own);
        let far = Vec::from_iter(far.filter(|ratio| ratio.max(1.0 / ratio) > OWN_FACTOR));
        (2 * far.len() >= scales.len()).then(|| (run, far[0]))
    }));
    if let Some((_, ratio)) = strays.first() {
        let what = format!(
            "runs of one problem are {:.0} times apart",
            ratio.max(1.0 / ratio)
        );
        return report(
            ("odd-scale", what),
            "in their times",
            &Vec::from_iter(strays.iter().map(|stray| stray.0)),
        );
    }
    let repeated = || profile.worked().filter(|reading| reading.spread > 0.0);
    let scattered = repeated()
        .filter(|reading| f64::from(reading.spread) > SPREAD)
        .count();
    if scattered >= RANKED / 2 && 2 * scattered > repeated().count() {
        return report(
            (
                "odd-ranking",
                "runs of one problem rank its configurations".to_owned(),
            ),
            "quite differently",
            &runs,
        );
    }

    let units = |run: &Run| {
        run.header
            .get("device_compute_units")?
            .parse::<f64>()
            .ok()
            .filter(|&units| units >= 1.0)
    };
    for level in [Level::Architecture, Level::Vendor] {
        let Some(group) = directory
            .enclosing(profile.place, level)
            .filter(|&group| directory.is_group(group))
        else {
            continue;
        };
        let siblings = part.profiles_at(directory, group, &profile.size);
        let siblings = siblings.filter(|other| other.place != profile.place);
        let mut verdicts = siblings.filter_map(|other| {
            let run = timed_runs(context, other)
                .next()
                .filter(|run| run.sizes == first.sizes)?;
            let times = Some(shared(profile, other, Some)).filter(|times| !times.is_empty())?;
            let factor = match (level, units(first).zip(units(run))) {
                (Level::Vendor, _) => VENDOR_FACTOR,
                (_, Some((own, other))) => SIBLING_FACTORS[0] * (own / other).max(other / own),
                _ => SIBLING_FACTORS[1],
            };
            // Another architecture or compiler has other favourites.
            let is_alike = level == Level::Architecture && run.backend == first.backend;
            let discord =
                discord(times, factor).filter(|discord| is_alike || discord.0 == "odd-scale");
            Some(discord.map(|discord| (discord, other.place)))
        });
        if let Some(verdict) = verdicts.next() {
            let (discord, sibling) = verdict?;
            verdicts
                .take(MOST_SIBLINGS)
                .all(|verdict| verdict.is_some())
                .then_some(())?;
            return report(
                discord,
                &format!("those of {}", directory.title(sibling)),
                &runs,
            );
        }
    }
    None
}

/// Runs that are far from those whose place they take. The new table alone cannot show that.
pub fn against_replaced(old: &Table, new: &Table) -> Vec<Finding> {
    let mut findings = Vec::new();
    for source in new.kernels.iter().filter(|source| !source.kernel.score) {
        let is_alike = |before: &&KernelTable| {
            before
                .kernel
                .parameter_names()
                .eq(source.kernel.parameter_names())
                && before.kernel.axes == source.kernel.axes
        };
        let Some(before) = old.kernel(&source.kernel.name).filter(is_alike) else {
            continue;
        };
        let contexts = [old.context(&before.kernel), new.context(&source.kernel)];
        for evidence in source.evidence.iter() {
            let earlier = before.evidence.find(&evidence.precision, &evidence.keys);
            for (was, part) in earlier
                .into_iter()
                .flat_map(|earlier| earlier.parts.iter().zip(&evidence.parts))
            {
                let known = was
                    .profiles
                    .iter()
                    .flat_map(|profile| timed_runs(&contexts[0], profile));
                let known = BTreeSet::from_iter(known.map(|run| &run.id));
                findings.extend(part.profiles.iter().filter_map(|profile| {
                    let runs = Vec::from_iter(timed_runs(&contexts[1], profile));
                    let first = runs
                        .first()
                        .filter(|_| !runs.iter().any(|run| known.contains(&run.id)))?;
                    let place = old
                        .directory
                        .counterpart(new.directory.get(profile.place))?;
                    let other = was
                        .profiles_at(&old.directory, place, &profile.size)
                        .next()?;
                    let replaced = Vec::from_iter(timed_runs(&contexts[0], other));
                    replaced.first().filter(|run| {
                        (&run.sizes, &run.revision) == (&first.sizes, &first.revision)
                    })?;
                    let times = shared(profile, other, |config| {
                        was.space.find(&part.space.config(config))
                    });
                    let found = finding(
                        &contexts[1],
                        (evidence, profile),
                        discord(times.clone(), OWN_FACTOR).or_else(|| leap(&times))?,
                        "those that it replaces",
                        &runs,
                    );
                    Some(Finding {
                        replaced: replaced.iter().map(|run| run.id.clone()).collect(),
                        ..found
                    })
                }));
            }
        }
    }
    findings
}
