//! The console log of Leela Zero or Lc0. It lists only the configurations that improved on the best so far.

use super::devices::Devices;
use super::tuning;
use crate::error::{Error, Result};
use crate::import::{Draft, Format, Found, Input, log, rows};
use crate::model::{CUT_OFF, Outcome, Value};

pub const FORMAT: Format = Format {
    name: "leela-log",
    detect,
    read: |input| read(input).map(Found::Runs),
};

const START: &str = "Started OpenCL SGEMM tuner";
const FIRST_SETTING: &str = "KWG=";
/// How many further lines a wrapper may break one row over.
const BREAKS: usize = 3;

fn detect(input: &Input<'_>) -> bool {
    let text = input.text;
    log::has_printed(text, START)
        || text.contains("GFLOPS)") && text.lines().any(|line| Row::parse(line).is_some())
        || log::has_printed(text, "Loaded existing SGEMM tuning") && !tuning::has_lines(text)
}

struct Row {
    /// Its place among the configurations that the run tries.
    index: Option<u64>,
    settings: Vec<(String, Value)>,
    outcome: Outcome,
    /// Time by rate: the size of the problem.
    megaflops: Option<f64>,
    /// Patched builds list wrong results too, with how wrong they are.
    error: f64,
}

impl Row {
    /// `(3/4980) KWG=32 ... VWN=1 0.1042 ms (181.2 GFLOPS)`.
    fn parse(line: &str) -> Option<Self> {
        let (before, rest) = line.split_at(line.find(FIRST_SETTING)?);
        let words: Vec<&str> = rest.split_whitespace().collect();
        let settings = words.iter().map_while(|word| log::setting(word));
        let settings = Vec::from_iter(settings.map(|(name, value)| (name.to_owned(), value)));
        let counter = before.rsplit_once('(').unwrap_or_default().1;
        let index = counter.split_once('/');
        let (outcome, rate) = match words[settings.len()..] {
            _ if before.contains("Failed") => (Outcome::Failed, None),
            [time, unit, rate, "GFLOPS)", ..] => (
                Outcome::timed(time.parse().ok()?, rows::unit(unit)?),
                rate.strip_prefix('(')?.parse::<f64>().ok(),
            ),
            _ => return None,
        };
        let error = log::after(rest, "Error:").and_then(|rest| rest.split_whitespace().next());
        // Two rows on one line would lose the second.
        let is_one_row = tuning::is_complete(&settings) && rest.matches(FIRST_SETTING).count() == 1;
        is_one_row.then(|| Self {
            index: index.and_then(|(index, _)| index.trim().parse().ok()),
            settings,
            outcome,
            megaflops: match (outcome, rate) {
                (Outcome::Time(ms), Some(rate)) => Some(ms * rate),
                _ => None,
            },
            error: error.map_or(0.0, |error| error.parse().unwrap_or(f64::NAN)),
        })
    }

    /// The row that starts on the first line, and how many lines it takes.
    fn parse_broken(lines: &[&str]) -> Option<(Self, usize)> {
        let first = *lines.first()?;
        let before = first.split(FIRST_SETTING).next()?;
        let prefix = before.rfind('(').unwrap_or(0);
        let ways = [(prefix, ""), (prefix, " "), (0, ""), (0, " ")];
        ways.into_iter().find_map(|(prefix, glue)| {
            let mut joined = String::new();
            (1..=BREAKS + 1).zip(lines).find_map(|(count, line)| {
                joined.extend([glue, line.get(prefix..).unwrap_or_default()]);
                Some((Self::parse(&joined)?, count))
            })
        })
    }
}

struct Search {
    draft: Draft,
    last_index: u64,
    megaflops: Vec<f64>,
}

impl Search {
    fn new(draft: Draft) -> Self {
        Self {
            draft,
            last_index: 0,
            megaflops: Vec::new(),
        }
    }

    fn add(&mut self, row: Row) -> Result<()> {
        let run = &mut self.draft.run;
        // The bounds that the tuner itself applies.
        let is_right = row.error < if run.precision == "f16" { 1e-1 } else { 1e-4 };
        let outcome = if is_right {
            row.outcome
        } else {
            Outcome::Failed
        };
        self.last_index = row.index.unwrap_or(self.last_index);
        self.megaflops.extend(row.megaflops);
        rows::push(&mut run.measurements, &row.settings, outcome)
    }

    /// The log gives no matrix size, yet times for different networks must not be compared.
    fn finish(mut self) -> Draft {
        self.megaflops.sort_by(f64::total_cmp);
        if let Some(median) = self.megaflops.get(self.megaflops.len() / 2) {
            // Both factors were rounded, so two digits are all that repeat.
            let size = format!("{median:.1e}").parse().map_or(0.0, f64::round);
            self.draft.run.sizes.insert("mflop".to_owned(), size as u64);
        }
        self.draft
    }
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = log::plain(input.text)?;
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let (mut devices, mut runs, mut next) = (Devices::default(), Vec::<Search>::new(), 0);
    while let Some(&line) = lines.get(next) {
        let rest = &lines[next..];
        next += 1;
        let has_settings = line.contains(") KWG=");
        let has_result = line.contains("GFLOPS)") && line.contains("VWN=");
        if !has_settings && !has_result {
            if line.contains(START) {
                runs.push(Search::new(devices.start_run(line)));
            }
            devices.follow(line);
        } else if let Some((row, count)) = Row::parse_broken(rest) {
            // An excerpt may lack the line that starts a run.
            let goes_on = |run: &Search| row.index.is_none_or(|index| index > run.last_index);
            if !runs.last().is_some_and(goes_on) {
                runs.push(Search::new(devices.start_run("")));
            }
            let added = runs.last_mut().map_or(Ok(()), |run| run.add(row));
            added.map_err(|error| error.at_line(next))?;
            next += count - 1;
        } else if let (1, false, Some(run)) = (rest.len(), has_result, runs.last_mut()) {
            CUT_OFF.clone_into(&mut run.draft.run.stage);
        } else {
            let error = Error::new("expected one result: all parameters, a time and a rate");
            let remedy = "restore the line as the tuner printed it, or remove it";
            return Err(error.at_line(next).with_remedy(remedy));
        }
    }
    Ok(runs.into_iter().map(Search::finish).collect())
}
