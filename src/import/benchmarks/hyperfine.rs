//! hyperfine's JSON, from `--export-json`, in the schemas of versions 1 and 2.
//!
//! A command may hold secrets and home folders, so its text is never stored. Where there are several, the plain words
//! in which they differ name them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::hash::StableHash;
use crate::import::json::{self, Scalar};
use crate::import::plain::{self, Origin, Table};
use crate::import::{COMMAND, Format, Found, Input, Options, json_text, private, split_path};
use crate::model::{Role, Unit};

pub const FORMAT: Format = Format {
    name: TUNER,
    detect: |input| {
        let has = |key: &str| input.text.contains(key);
        has("\"command\"")
            && (has("\"median\"") && has("\"times\"") || has("\"primary_metric\""))
            && json_text::has_key(input.text, "results")
    },
    read,
};

const TUNER: &str = "hyperfine";

#[derive(Deserialize)]
struct File {
    schema_version: Option<u32>,
    /// What the user had the commands compared by.
    primary_metric: Option<String>,
    results: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    command: String,
    name: Option<String>,
    /// Seconds.
    median: Option<Scalar>,
    /// Null where a signal ended the command.
    #[serde(default)]
    exit_codes: Vec<Scalar>,
    #[serde(default)]
    measurements: Vec<Measurement>,
    #[serde(default)]
    summary: BTreeMap<String, Summary>,
    #[serde(default)]
    parameters: BTreeMap<String, Setting>,
}

#[derive(Deserialize)]
struct Measurement {
    #[serde(default)]
    exit_code: Scalar,
}

#[derive(Deserialize)]
struct Summary {
    median: Scalar,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Setting {
    Second { value: Scalar },
    First(Scalar),
}

/// No parameter of hyperfine's can be named like these, which have spaces.
const TEMPLATE: &str = "whole command";
const STATUS: &str = "exit status";

impl Entry {
    fn settings(&self) -> Vec<(&str, String)> {
        let text =
            |(Setting::Second { value } | Setting::First(value)): &Setting| value.value.to_string();
        let settings = self.parameters.iter();
        settings.map(|(name, own)| (&**name, text(own))).collect()
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let text = self.name.as_ref().unwrap_or(&self.command);
        text.split_whitespace()
    }

    /// The command without what its parameters fill in. Files keep their names, and lose their folders.
    ///
    /// A `steady` word stays while the parameters change, as `python3` does, so it holds none of them.
    fn template(&self, steady: &BTreeSet<&str>) -> String {
        let mut values = Vec::from_iter(self.settings().into_iter().map(|setting| setting.1));
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        let parts = || values.iter().flat_map(|value| value.split_whitespace());
        let (mut words, mut rests) = (Vec::new(), Vec::new());
        for word in self.words() {
            let (is_filled, is_steady) =
                (parts().any(|own| word.contains(own)), steady.contains(word));
            if !is_filled || is_steady && values.iter().all(|value| value != word) {
                words.push(split_path(word.trim_matches(['"', '\''])).1.to_owned());
            } else if !is_steady {
                // What is left of a word such as `./tiled_16` still tells commands apart.
                let rest = parts().fold(word.to_owned(), |word, part| word.replace(part, ""));
                let rest = split_path(&rest)
                    .1
                    .replace(|c: char| c.is_ascii_digit(), "");
                rests.push(rest.trim_matches(|c: char| !c.is_alphanumeric()).to_owned());
            }
        }
        words.append(&mut rests);
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }
}

fn read(input: &Input<'_>) -> Result<Found> {
    let mut file: File = json::parse(&json_text::quote_non_finite(input.text))?;
    if let Some(version @ 3..) = file.schema_version {
        let cause = format!("this is schema {version} of hyperfine, and tunedb knows 1 and 2");
        return Err(Error::new(cause).with_remedy("save the results as a table"));
    }
    if let [first, second, ..] = &file.results[..]
        && first.parameters.is_empty()
        && !second.parameters.is_empty()
    {
        let cause = "the command of --reference is left out, since it has no parameters";
        let remedy = "to make it a rival, time it as one more command";
        input.warn("left-out", cause, remedy);
        file.results.remove(0);
    }
    let metric = file.primary_metric.as_deref().unwrap_or("time_wall_clock");
    let (column, role) = match metric.starts_with("time") {
        true => ("time_s", Role::Time(Unit::Seconds)),
        false => (metric, Role::Cost),
    };
    let mut table = Table::new(TUNER);
    table.is_reread = true;
    for (entry, template) in file.results.iter().zip(templates(&file.results)) {
        let summary = entry.summary.get(metric).map(|summary| &summary.median);
        let Some(median) = entry.median.as_ref().or(summary) else {
            return Err(Error::new(format!("a result has no median of `{metric}`")));
        };
        let codes = entry.measurements.iter().map(|run| &run.exit_code);
        let has_failed = codes
            .chain(&entry.exit_codes)
            .any(|own| own.number() != 0.0);
        let mut cells = entry.settings();
        cells.extend([(TEMPLATE, template), (column, median.value.to_string())]);
        cells.push((STATUS, if has_failed { "failed" } else { "ok" }.to_owned()));
        table.push_named(0, &cells)?;
    }
    table.preset(&[(column, role), (STATUS, Role::Status)])?;
    Ok(Found::Tables(vec![table]))
}

fn templates(entries: &[Entry]) -> Vec<String> {
    // For each setting of the parameters, hyperfine runs every command in turn.
    let mut turns: BTreeMap<_, usize> = BTreeMap::new();
    let mut commands: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (at, entry) in entries.iter().enumerate() {
        let turn = turns.entry(entry.settings()).or_default();
        commands.entry(*turn).or_default().push(at);
        *turn += 1;
    }
    let mut templates = vec![String::new(); entries.len()];
    for alike in commands.into_values() {
        let words = alike
            .iter()
            .map(|&at| BTreeSet::from_iter(entries[at].words()));
        let steady = words.reduce(|a, b| &a & &b).filter(|_| alike.len() > 1);
        let steady = steady.unwrap_or_default();
        for at in alike {
            templates[at] = entries[at].template(&steady);
        }
    }
    templates
}

/// Up to four plain words that a template has beside the `common` ones.
fn label(template: &str, common: &[&str]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let mut own = Vec::new();
    for (word, before) in template
        .split(' ')
        .zip([""].into_iter().chain(template.split(' ')))
    {
        // What follows `--password` is one, however plain it looks.
        let is_secret = !before.contains('=') && private::is_private(&format!("{before}=x"));
        let is_shown = word.len() <= 24 && word.chars().all(is_plain) && !private::is_private(word);
        if is_shown && !is_secret && !common.contains(&word) && own.len() < 4 {
            own.push(word.trim_start_matches('-'));
        }
    }
    own.join(" ")
}

/// Gives hyperfine's tables a column `command` in place of the templates, if they differ or the kernel has one.
pub fn name_commands(tables: &mut [Table], options: &Options) -> Result<()> {
    let mut tables = Vec::from_iter(tables.iter_mut().filter(|table| table.tuner == TUNER));
    let columns = tables.iter().filter_map(|table| table.find(TEMPLATE));
    let templates = BTreeSet::from_iter(columns.flat_map(|column| column.values[1..].to_vec()));
    if let Some(kernel) = options
        .kernels
        .get(&options.kernel)
        .filter(|_| templates.len() == 1)
        && (kernel.parameter(COMMAND).is_some() || kernel.keys.contains_key(COMMAND))
    {
        return Err(Error::new(format!("kernel `{}` has several commands, and the input has one", options.kernel))
            .with_remedy("import the files of all its commands together, since each is named by how it differs from the others"));
    }
    let mut common = Vec::from_iter(templates.iter().take(1).flat_map(|first| first.split(' ')));
    common.retain(|word| {
        templates
            .iter()
            .all(|own| own.split(' ').any(|own| own == *word))
    });
    let mut users: BTreeMap<String, usize> = BTreeMap::new();
    for template in &templates {
        *users.entry(label(template, &common)).or_default() += 1;
    }
    let hash = |text: &str| StableHash::new().text(text).hex(6);
    let name = |template: &str| match label(template, &common) {
        label if users[&label] > 1 => format!("{label} #{}", hash(template)).trim().to_owned(),
        label if label.is_empty() => "default".to_owned(),
        label => label,
    };
    // Secrets change from run to run, and are no part of what was timed.
    let shared = Vec::from_iter(
        common
            .iter()
            .copied()
            .filter(|own| !private::is_private(own)),
    );
    for table in &mut tables {
        table.command = Some(hash(&shared.join(" ")));
        table
            .columns
            .retain(|column| column.name != TEMPLATE || templates.len() > 1);
        let suffix = table.find(COMMAND).map_or("", |_| "2");
        if let Some(column) = table.columns.iter_mut().find(|own| own.name == TEMPLATE) {
            column.name = format!("{COMMAND}{suffix}");
            (column.hint, column.origin) = (plain::hint(&column.name), Origin::Unnamed);
            for template in &mut column.values[1..] {
                *template = name(template).into();
            }
        }
    }
    Ok(())
}
