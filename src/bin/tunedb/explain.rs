//! `explain`.

use std::collections::BTreeSet;

use tunedb::{Excluded, Explanation, LevelTried, RatedParams, Rating, RunUsed};

use crate::failure::Result;
use crate::flags::{Question, Reporting};
use crate::folder::Folder;
use crate::print::{self, BOLD, columns, count, paint};
use crate::text::rounded;

/// Longer lists are counted. JSON has all.
const SHOWN: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Show every run and candidate
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    question: Question,
}

pub fn run(folder: &Folder, args: &Args) -> Result<()> {
    let (request, table) = args.question.pose(folder)?;
    let explanation = table.explain(&request)?;
    explanation.answer.hint.iter().for_each(print::note);
    print::either(args.reporting.format, &explanation, || {
        for_people(&explanation, if args.all { usize::MAX } else { SHOWN })
    })
}

fn evidence(rated: &RatedParams) -> String {
    let all = || rated.measured.iter();
    let Some(worst) = all().min_by(|a, b| a.efficiency.total_cmp(&b.efficiency)) else {
        return "not timed".to_owned();
    };
    let (least, device) = (worst.efficiency, &worst.device);
    let mean = all().map(|rating| rating.efficiency).sum::<f64>() / all().len() as f64;
    let devices = BTreeSet::from_iter(all().map(|rating| &rating.device)).len();
    if devices > 1 {
        return format!("efficiency {mean:.2} on {devices} devices; worst {least:.2}, {device}");
    }
    let time = |rating: &Rating| match rating.time_ms.is_finite() {
        true => format!("{} ms", rounded(rating.time_ms)),
        false => "failed".to_owned(),
    };
    let times = Vec::from_iter(all().map(time)).join(" + ");
    format!("efficiency {mean:.2}, {times} on {device}")
}

fn for_people(all: &Explanation, most: usize) -> String {
    let (answer, at) = (&all.answer, &all.answer.location);
    let mut out = format!("{}: {}\n", at.subject(), paint(BOLD, &answer.params));
    out += &format!("  level {}, the row of {}; ", at.level, at.title);
    out += &format!("origin: {}", answer.origin);
    out.extend(all.reason.iter().map(|reason| format!(" ({reason})")));
    out.extend(answer.notes.iter().map(|note| format!("\n  {note}")));
    out.push('\n');
    let mut section = |title: &str, mut rows: Vec<Vec<String>>| {
        let rest = rows.drain(most.min(rows.len())..).count();
        if let Some(width) = rows.first().map(Vec::len) {
            let rows = columns("  ", &vec![""; width], rows);
            out += &format!("\n{}\n{rows}", paint(BOLD, title));
            out.extend((rest > 0).then(|| format!("  and {rest} more; --all shows them\n")));
        }
    };
    let step = |step: &LevelTried| {
        let place = step.place.clone().unwrap_or_default();
        vec![step.level.to_string(), place, step.outcome.clone()]
    };
    section("Levels tried", all.levels.iter().map(step).collect());
    let rated =
        |own: &RatedParams| vec![own.params.to_string(), own.level.to_string(), evidence(own)];
    let candidates = all.candidates.iter().map(rated).collect();
    section("The answer and its runners-up", candidates);
    let run = |run: &RunUsed| {
        let size = count(run.measurements, "measurement");
        Vec::from([&run.run, &run.device, &run.source, &size].map(String::clone))
    };
    section("Runs behind the row", all.runs.iter().map(run).collect());
    let excluded = |excluded: &Excluded| vec![excluded.what.clone(), excluded.why.clone()];
    section("Excluded", all.excluded.iter().map(excluded).collect());
    out
}
