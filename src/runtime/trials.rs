//! Trials: the configurations that are most worth timing on a device. `docs/selection.md` has the method.

use super::choice::{Choice, ChoiceOf, Kernel, Search};
use super::clue::Rule;
use super::doubt::Doubt;
use super::lookup::{Candidates, Hit, lookup};
use super::names::Folded;
use super::params::{Parameters, Value};
use super::places::{BACKEND, Level};
use super::query::Query;
use super::table::{Question, Table};

/// What a kernel's module adds for its trials.
pub trait Tried: Kernel + Parameters {
    const NAME: &'static str;
    const REVISION: &'static str;
    /// The first line of a run in the plain input format.
    const HEADER: &'static str;
    /// Whether that has the kernel, device, vendor, type, architecture, precision, backend and revision.
    const LABELS: [bool; 8];
}

/// Fills `trials` with the lookup's answer, then each level's row with its trials, then the other candidates.
fn list_trials(table: &Table<'_>, asked: &Question<'_>, trials: &mut [Option<Hit>]) {
    let mut candidates = Candidates::new(table, asked);
    let worst = candidates.worst_doubt();
    let mut add = |mut hit: Hit, config: u32| {
        hit.judge(config, table, asked);
        hit.rank = 1;
        let mut slots = trials.iter_mut().filter(|_| hit.doubt <= worst);
        if let Some(free) = slots.find(|trial| trial.is_none_or(|trial| trial.config == config)) {
            free.get_or_insert(hit);
        }
    };
    add(candidates.first, candidates.first.config);
    for &hit in candidates.rows.iter().flatten() {
        add(hit, table.list(table.rows[hit.row])[1]);
        table
            .list(table.trials[hit.row])
            .iter()
            .for_each(|&config| add(hit, config));
    }
    while let Some(hit) = candidates.next(table, asked) {
        add(hit, hit.config);
    }
}

/// The table's configuration that `is_it`, if the device may run it.
fn find(table: &Table<'_>, asked: &Question<'_>, is_it: &dyn Fn(u32) -> bool) -> Option<Hit> {
    let candidates = table.rows.iter().flat_map(|&row| &table.list(row)[1..]);
    let others = table
        .trials
        .iter()
        .chain([&table.frontier])
        .flat_map(|&list| table.list(list));
    let config = *candidates.chain(others).find(|&&config| is_it(config))?;
    admitted(table, asked, config)
}

/// For what has run on the device, or is to be tried there: only vetoes and what the caller states speak against that.
pub fn admitted(table: &Table<'_>, asked: &Question<'_>, config: u32) -> Option<Hit> {
    let mut hit = lookup(table, asked);
    (hit.slot, hit.level, hit.rank) = (BACKEND, Level::Device, 1);
    hit.judge(config, table, asked);
    (hit.doubt == Doubt::None).then_some(hit)
}

impl<K: Tried, const AXES: usize, const KEYS: usize> Search<K, AXES, KEYS> {
    pub fn trials<const COUNT: usize>(
        self,
    ) -> impl Iterator<Item = ChoiceOf<K>> + use<K, AXES, KEYS, COUNT> {
        self.hits::<COUNT>().map(move |hit| self.choice(&hit))
    }

    pub fn hits<const COUNT: usize>(
        &self,
    ) -> impl Iterator<Item = Hit> + use<K, AXES, KEYS, COUNT> {
        let mut trials = [None; COUNT];
        list_trials(&self.sheet.table, &self.question(), &mut trials);
        trials.into_iter().flatten()
    }

    /// The fastest of `trials`, as the device's own row.
    pub fn fastest(
        &self,
        trials: impl Iterator<Item = ChoiceOf<K>>,
        mut time: impl FnMut(ChoiceOf<K>) -> Option<f64>,
    ) -> Option<ChoiceOf<K>> {
        let timed = trials
            .filter_map(|trial| Some(((trial.params, trial.needs), time(trial).filter(is_time)?)));
        let ((params, needs), _) = timed.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Choice {
            params,
            needs,
            level: Level::Device,
            fits: true,
            ..self.best()
        })
    }

    /// Only the table can vouch for a configuration, so the line is compared with the table's and never parsed.
    pub fn load(&self, line: &str) -> Option<ChoiceOf<K>> {
        let line = line.trim();
        let is_it = |config: u32| {
            let (mut rest, saved) = (
                Expected(line),
                Saved(K::listed(config), self.sheet.measured),
            );
            core::fmt::write(&mut rest, format_args!("{saved}")).is_ok() && rest.0.is_empty()
        };
        Some(self.choice(&find(&self.sheet.table, &self.question(), &is_it)?))
    }
}

#[allow(clippy::trivially_copy_pass_by_ref)]
pub fn is_time(time: &f64) -> bool {
    time.is_finite() && *time > 0.0
}

/// Takes only the text that it starts with.
struct Expected<'a>(&'a str);

impl core::fmt::Write for Expected<'_> {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.0 = self.0.strip_prefix(text).ok_or(core::fmt::Error)?;
        Ok(())
    }
}

/// Shows as one line: the kernel, its revision, the precision and the parameters.
pub struct Saved<K: Kernel>(pub K, pub K::Precision);

impl<K: Tried> core::fmt::Display for Saved<K> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{}", K::NAME.escape_debug())?;
        if !K::REVISION.is_empty() {
            write!(f, "@{}", K::REVISION.escape_debug())?;
        }
        write!(f, " {}", self.1.as_ref().escape_debug())?;
        K::NAMES.iter().try_for_each(|name| match self.0.get(name) {
            Some(Value::Str(text)) => write!(f, " {}={text:?}", name.escape_debug()),
            Some(number) => write!(f, " {}={number}", name.escape_debug()),
            None => Ok(()),
        })
    }
}

/// Whether a spreadsheet would take a cell for a formula, unless an apostrophe goes before it.
pub fn needs_guard(text: &str) -> bool {
    let is_number = || text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite);
    text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) && !is_number()
}

/// A cell and its comma.
pub fn write_cell(out: &mut dyn core::fmt::Write, text: &str) -> core::fmt::Result {
    let guard = if needs_guard(text) { "'" } else { "" };
    let quote = if text.contains([',', '"', '\n', '\r']) {
        "\""
    } else {
        ""
    };
    write!(out, "{quote}{guard}")?;
    for piece in text.split_inclusive('"') {
        write!(
            out,
            "{piece}{}",
            if piece.ends_with('"') { "\"" } else { "" }
        )?;
    }
    write!(out, "{quote},")
}

/// What a run's rows share, beside the device. It shows as the problem.
pub struct Labels<'a> {
    pub rules: &'a [Rule],
    pub precision: &'a str,
    pub size: &'a [u64],
    pub keys: &'a [&'a str],
}

impl core::fmt::Display for Labels<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, " {}", self.precision.escape_debug())?;
        self.size.iter().try_for_each(|size| write!(f, " {size}"))?;
        (self.keys.iter()).try_for_each(|key| write!(f, " {}", key.escape_debug()))
    }
}

/// The device's id, if that alone tells it from others of its name. A run gives it in brackets, as some drivers do.
pub fn chip(rules: &[Rule], query: &Query<'_>) -> Option<u32> {
    let asked = Folded::by(rules, query);
    let is_open = asked.generic && asked.note.is_empty() && asked.architecture.is_empty();
    let is_plain = !needs_guard(query.name) && !query.name.contains([',', '"', '\n', '\r']);
    Some(query.device_id).filter(|&id| id != 0 && is_open && is_plain)
}

pub fn write_csv<K: Tried>(
    out: &mut dyn core::fmt::Write,
    query: &Query<'_>,
    &Labels {
        rules,
        precision,
        size,
        keys,
    }: &Labels<'_>,
    timings: impl Iterator<Item = (K, Option<f64>)>,
) -> core::fmt::Result {
    let labels = [
        K::NAME,
        query.name,
        query.vendor,
        query.device_type,
        query.architecture,
        precision,
        query.backend,
        K::REVISION,
    ];
    let chip = chip(rules, query);
    writeln!(out, "{}", K::HEADER)?;
    for (params, time) in timings {
        for (at, text) in labels
            .into_iter()
            .enumerate()
            .filter(|label| K::LABELS[label.0])
        {
            match (at, text, query.vendor_id, chip) {
                (1, name, _, Some(id)) => write!(out, "{} ({id:#06x}),", name.trim())?,
                (2, "", id @ 1.., _) => write!(out, "{id:#x},")?,
                _ => write_cell(out, text)?,
            }
        }
        size.iter().try_for_each(|size| write!(out, "{size},"))?;
        keys.iter().try_for_each(|key| write_cell(out, key))?;
        for name in K::NAMES {
            match params.get(name) {
                Some(Value::Str(text)) => write_cell(out, text)?,
                Some(Value::Bool(flag)) => write!(out, "{flag},")?,
                Some(number) => write!(out, "{number},")?,
                None => out.write_str(",")?,
            }
        }
        match time.filter(is_time) {
            Some(time) => writeln!(out, "{time}")?,
            None => writeln!(out)?,
        }
    }
    Ok(())
}
