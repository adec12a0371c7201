//! What CLBlast's tuners printed until November 2017, when CLTune ran them.

use super::printed::{Printed, Settings};
use crate::import::{limits, log};
use crate::model::{DeviceInfo, Outcome, Unit, Value};

pub fn has_results(text: &str) -> bool {
    text.contains("[ RESULT ") && text.lines().any(|line| result(line).is_some())
}

/// `[ RESULT   ] Xdot;   0.3 ms;  WGS1 64;PRECISION 32;` as its tag, settings and time.
fn result(line: &str) -> Option<(&'static str, Settings<'_>, f64)> {
    let tags = ["RESULT ", "BEST ]", "FAILED ]", "WARNING ]"];
    let tagged = |tag| Some((tag, log::after(line, tag)?));
    let (tag, rest) = tags.into_iter().find_map(tagged)?;
    let mut fields = rest.strip_suffix(';')?.split(';').skip(1).map(str::trim);
    let time = fields.next()?.strip_suffix("ms")?.trim().parse().ok()?;
    let settings = fields.take(limits::NAMES + 1).map(|field| {
        let (name, value) = field.split_once(' ')?;
        Some((name, Value::Int(value.trim().parse().ok()?)))
    });
    Some((tag, settings.collect::<Option<_>>()?, time))
}

pub fn runs(section: &str) -> Vec<Printed<'_>> {
    let quoted = |label| {
        let line = limits::check_name(log::after(section, label)?).ok()?;
        line.split('\'').nth(1).map(str::to_owned)
    };
    let device = DeviceInfo {
        name: quoted("Device name:").unwrap_or_default(),
        vendor: quoted("Device vendor:").unwrap_or_default(),
        ..DeviceInfo::default()
    };
    let mut runs = Vec::new();
    let mut run = Printed {
        options: section.split("[==========]").next().unwrap_or_default(),
        ..Printed::default()
    };
    for (tag, settings, time) in section.lines().filter_map(result) {
        let timed = Outcome::timed(time, Unit::Milliseconds);
        match tag {
            "BEST ]" => {
                if time == 0.0 {
                    // With one decimal, a fast kernel shows no time at all.
                    run.rows = vec![(settings.clone(), Outcome::Winner)];
                }
                (run.best, run.is_whole) = (settings, true);
                runs.push(std::mem::take(&mut run));
            }
            "RESULT " if time == 0.0 => {}
            "RESULT " => run.rows.push((settings, timed)),
            _ => run.rows.push((settings, Outcome::Failed)),
        }
    }
    // The last line of a run that was cut off may lack settings.
    let width = run.rows.first().map_or(0, |row| row.0.len());
    run.rows.retain(|row| row.0.len() == width);
    runs.push(run);
    runs.iter_mut().for_each(|run| run.device = device.clone());
    runs
}
