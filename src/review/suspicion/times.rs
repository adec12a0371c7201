//! Times that are too good to be true, or are of several problems.

use std::collections::{BTreeMap, BTreeSet};

use super::kin::odd_one_out;
use crate::model::{Outcome, Run, Sizes, pairs};
use crate::review::finding::{Finding, config_of, location, run_name};
use crate::select::{Context, Evidence, LEAD, PartEvidence, Profile, Reading, RunRef, Vetoes};
use crate::text;

/// A data-centre GPU can be a hundred times faster than a phone's.
const PEER_LEAD: f64 = 200.0;
/// A matrix unit can be this far ahead of the same processor's vector code.
pub const EARNED_LEAD: f64 = 30.0;

/// Below this lead, a winner that failed elsewhere is no loss.
const MISSED_LEAD: f64 = 1.1;

struct Scan<'a> {
    context: &'a Context<'a>,
    evidence: &'a Evidence,
    part: &'a PartEvidence,
    concerns: &'a dyn Fn(&Run) -> bool,
}

pub fn odd_times(
    context: &Context<'_>,
    evidence: &Evidence,
    concerns: &dyn Fn(&Run) -> bool,
) -> Vec<Finding> {
    // Scores have no ratios.
    let (mut findings, has_times) = (Vec::new(), !context.kernel.score);
    for part in &evidence.parts {
        let scan = Scan {
            context,
            evidence,
            part,
            concerns,
        };
        let is_concerned = |profile: &&Profile| {
            scan.touches(&profile.runs) || scan.touches(&profile.other_problems)
        };
        for profile in part.profiles.iter().filter(is_concerned) {
            findings.extend(scan.problems(profile));
            if has_times {
                findings.extend(scan.lone_winner(profile));
                findings.extend(scan.unrepeated(profile));
                findings.extend(odd_one_out(context, evidence, part, profile));
            }
        }
        if has_times {
            findings.extend(scan.outrunners());
        }
    }
    findings
}

impl Scan<'_> {
    fn run(&self, at: RunRef) -> &Run {
        at.get(self.context.contents)
    }

    fn touches(&self, runs: &[RunRef]) -> bool {
        runs.iter().any(|&at| (self.concerns)(self.run(at)))
    }

    fn finding(&self, code: &'static str, profile: &Profile, what: &str, remedy: &str) -> Finding {
        let location = location(self.context, self.evidence, profile);
        let runs = || profile.runs.iter().map(|&at| self.run(at));
        let names = Vec::from_iter(runs().map(run_name));
        Finding::new(
            code,
            format!("{} on {}: {what}", location.subject(), location.title),
            format!("{remedy}; runs: {}", text::some_of(&names, 4)),
        )
        .doubting(runs())
    }

    fn describe(&self, config: u32) -> String {
        self.context
            .kernel
            .describe(&self.part.space.config(config))
    }

    fn is_vetoed(&self, profile: &Profile, config: u32) -> bool {
        let Evidence {
            precision, keys, ..
        } = self.evidence;
        let (vetoes, space) = (Vetoes::new(self.context, precision, keys), &self.part.space);
        let facts = vetoes.facts(&space.config(config), space.parameters());
        facts.is_ok_and(|facts| vetoes.site([profile.place]).veto(&facts).is_some())
    }

    fn problems(&self, profile: &Profile) -> Option<Finding> {
        let others: BTreeSet<String> = profile
            .other_problems
            .iter()
            .map(|&at| format!("[{}]", pairs(&self.run(at).sizes)))
            .collect();
        let others: Vec<String> = others.into_iter().collect();
        let what = format!(
            "several problem sizes were timed; the one with the most measurements decides, and {} is set aside",
            text::some_of(&others, 3)
        );
        (!others.is_empty()).then(|| {
            self.finding(
                "several-problems",
                profile,
                &what,
                "to keep a row for each size, add `axes` to the kernel's file",
            )
            .doubting(profile.other_problems.iter().map(|&at| self.run(at)))
        })
    }

    /// A kernel that does nothing takes the same time at every size, and is far ahead on every device. This one wins
    /// on its device at very different times, or is about as fast on a device where it does not stand out.
    fn does_work(&self, profile: &Profile, &Reading { config, time, .. }: &Reading) -> bool {
        let time_on = |other: &Profile| Some(other.reading(config)?.time);
        let directory = self.context.directory;
        let own = self.part.profiles_below(directory, profile.place).iter();
        let times = own
            .filter(|other| other.favourite == Some(config))
            .filter_map(time_on);
        let confirms = |other: &Profile| {
            time_on(other).is_some_and(|theirs| theirs < 2.0 * time)
                && other.worked().count() > 1
                && other.far_ahead().is_none()
        };
        times.clone().fold(0.0, f64::max) > LEAD * times.fold(f64::INFINITY, f64::min)
            || self
                .part
                .profiles_at(directory, directory.root(), &profile.size)
                .any(confirms)
    }

    /// A winner far ahead of all the rest, alone or with a few others.
    fn lone_winner(&self, profile: &Profile) -> Option<Finding> {
        let (timed, lead) = profile.far_ahead()?;
        let ahead = timed.len();
        let suspects = timed
            .iter()
            .filter(|reading| !self.is_vetoed(profile, reading.config))
            .filter(|reading| lead > EARNED_LEAD || !self.does_work(profile, reading));
        let suspects: Vec<String> = suspects
            .map(|reading| {
                format!(
                    "{} ({} ms)",
                    self.describe(reading.config),
                    text::rounded(reading.time)
                )
            })
            .collect();

        let what = match (&suspects[..], ahead) {
            ([], _) => return None,
            ([winner], 1) => {
                format!("the winner {winner} is {lead:.0} times faster than its runner-up")
            }
            _ => format!(
                "{lead:.0} times faster than all the rest: {}",
                text::some_of(&suspects, 3)
            ),
        };
        let remedy = "check that it computes the right result, and ban it if not";
        let slowest = timed[ahead - 1].time;
        let runs = profile.runs.iter().zip(&profile.scales).filter_map(|(&at, scale)| {
            let is_ahead = |outcome: &Outcome| matches!(*outcome, Outcome::Time(time) if time > 0.0 && time * scale <= slowest);
            self.run(at).measurements.outcomes().iter().any(is_ahead).then(|| self.run(at))
        });
        Some(
            self.finding("lone-winner", profile, &what, remedy)
                .doubting(runs),
        )
    }

    /// A run's winner that other runs found far slower, or that failed in one and is missed.
    fn unrepeated(&self, profile: &Profile) -> Option<Finding> {
        let kernel = self.context.kernel;
        let doubted = |(&at, scale): (&RunRef, &f64)| {
            let measurements = &self.run(at).measurements;
            let times =
                measurements.outcomes().iter().enumerate().filter_map(
                    |(row, outcome)| match outcome {
                        Outcome::Time(time) if *time > 0.0 => Some((row, *time * scale)),
                        _ => None,
                    },
                );
            let (row, time) = times.min_by(|a, b| a.1.total_cmp(&b.1))?;
            let config = config_of(kernel, self.run(at), row);
            let reading = profile.reading(self.part.space.find(&config)?)?;
            let lead = f64::from(reading.spread).max(reading.time / time);
            let (verdict, remedy) = if reading.failed() {
                let is_missed = profile
                    .worked()
                    .all(|other| other.time > MISSED_LEAD * time);
                is_missed.then_some(("is passed over, since it also failed".to_owned(),
                    "if the failure is past, import the newer run with --replace, or remove the older; else ban it"))?
            } else {
                (lead > LEAD && reading.time > 2.0 * time).then_some((
                    format!("is {lead:.0} times faster than its own repeat"),
                    "tune again on an idle device, and remove the run that disagrees",
                ))?
            };
            let (winner, time) = (self.describe(reading.config), text::rounded(time));
            let what = format!("a run's winner {winner} ({time} ms) {verdict}");
            let finding = self.finding("unrepeated-winner", profile, &what, remedy);
            (!self.is_vetoed(profile, reading.config)).then(|| finding.doubting([self.run(at)]))
        };
        profile
            .runs
            .iter()
            .zip(&profile.scales)
            .filter(|_| profile.runs.len() > 1)
            .find_map(doubted)
    }

    /// Devices far faster than every other of their type, on one problem.
    fn outrunners(&self) -> Vec<Finding> {
        let mut races: BTreeMap<(&str, &Sizes), Vec<(f64, &Profile)>> = BTreeMap::new();
        for profile in &self.part.profiles {
            let best = profile
                .readings
                .iter()
                .map(|reading| reading.time)
                .fold(f64::INFINITY, f64::min);
            if let Some(run) = profile
                .runs
                .iter()
                .map(|&at| self.run(at))
                .find(|run| run.is_timed() && best.is_finite())
            {
                races
                    .entry((
                        &self.context.directory.get(profile.place).label.kind,
                        &run.sizes,
                    ))
                    .or_default()
                    .push((best, profile));
            }
        }
        let judge = |mut race: Vec<(f64, &Profile)>| {
            race.sort_by(|a, b| a.0.total_cmp(&b.0));
            let [(time, first), (next, second), ..] = race[..] else {
                return None;
            };
            let is_concerned = self.touches(&first.runs) || self.touches(&second.runs);
            (next > PEER_LEAD * time && is_concerned).then_some(())?;
            let what = format!(
                "the best time, {} ms, is {:.0} times faster than that of its fastest peer, {}",
                text::rounded(time),
                next / time,
                self.context.directory.title(second.place)
            );
            let remedy =
                "check the time unit and the problem size, and remove the run if they are wrong";
            Some(self.finding("faster-than-peers", first, &what, remedy))
        };
        races.into_values().filter_map(judge).collect()
    }
}
