//! hyperfine's JSON, from `--export-json`, in the schemas of versions 1 and 2.
//!
//! A command may hold secrets and home folders, so its text is never stored. Where there are several, the plain words
//! in which they differ name them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::hash::StableHash;
use crate::import::json::{self, Scalar};
use crate::import::plain::{Origin, Table};
use crate::import::{COMMAND, Format, Found, Input, Options, json_text, private};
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

impl Entry {
    fn settings(&self) -> Vec<(String, String)> {
        let text =
            |(name, Setting::Second { value } | Setting::First(value)): (&String, &Setting)| {
                (name.clone(), value.value.to_string())
            };
        self.parameters.iter().map(text).collect()
    }

    fn words(&self) -> Vec<&str> {
        self.name
            .as_ref()
            .unwrap_or(&self.command)
            .split_whitespace()
            .collect()
    }
}

fn read(input: &Input<'_>) -> Result<Found> {
    let mut file: File = json::parse(&json_text::quote_non_finite(input.text))?;
    if let Some(version @ 3..) = file.schema_version {
        return Err(Error::new(format!(
            "this is schema {version} of hyperfine, and tunedb knows 1 and 2"
        ))
        .with_remedy("save the results as a table"));
    }
    if let [first, second, ..] = &file.results[..]
        && first.parameters.is_empty()
        && !second.parameters.is_empty()
    {
        let cause = format!(
            "{}: the command of --reference is left out, since it has no parameters",
            input.path
        );
        input.warn(
            "left-out",
            cause,
            "to make it a rival, time it as one more command",
        );
        file.results.remove(0);
    }
    let metric = file.primary_metric.as_deref().unwrap_or("time_wall_clock");
    let (column, role) = if metric.starts_with("time") {
        ("time_s", Role::Time(Unit::Seconds))
    } else {
        (metric, Role::Cost)
    };
    let mut table = Table::of(TUNER);
    table.is_reread = true;
    for (entry, template) in file.results.iter().zip(templates(&file.results)) {
        let median = entry
            .median
            .as_ref()
            .or(entry.summary.get(metric).map(|summary| &summary.median));
        let median =
            median.ok_or_else(|| Error::new(format!("a result has no median of `{metric}`")))?;
        let mut codes = entry
            .exit_codes
            .iter()
            .chain(entry.measurements.iter().map(|run| &run.exit_code));
        let status = if codes.any(|code| code.number() != 0.0) {
            "failed"
        } else {
            "ok"
        };
        let mut cells = entry.settings();
        cells.extend(
            [
                (TEMPLATE, template),
                (column, median.value.to_string()),
                (STATUS, status.to_owned()),
            ]
            .map(|(name, cell)| (name.to_owned(), cell)),
        );
        table.push_named(0, &cells)?;
    }
    table
        .columns
        .iter_mut()
        .for_each(|column| column.origin = Origin::Setting);
    table.preset(column, role)?;
    table.preset(STATUS, Role::Status)?;
    Ok(Found::Tables(vec![table]))
}

/// No parameter of hyperfine's can be named like these, which have spaces.
const TEMPLATE: &str = "whole command";
const STATUS: &str = "exit status";

/// Each command without what its parameters fill in. Files keep their names, and lose their folders.
fn templates(entries: &[Entry]) -> Vec<String> {
    // For each setting of the parameters, hyperfine runs every command in turn.
    let mut turns: BTreeMap<Vec<(String, String)>, usize> = BTreeMap::new();
    let mut turn = |entry: &Entry| {
        let count = turns.entry(entry.settings()).or_default();
        std::mem::replace(count, *count + 1)
    };
    let turns = Vec::from_iter(entries.iter().map(&mut turn));
    // A word that stays while the parameters change, as `python3` does, holds none of them.
    let mut steady: BTreeMap<usize, (usize, BTreeSet<&str>)> = BTreeMap::new();
    for (entry, turn) in entries.iter().zip(&turns) {
        let words = BTreeSet::from_iter(entry.words());
        let (count, steady) = steady.entry(*turn).or_insert_with(|| (0, words.clone()));
        *count += 1;
        steady.retain(|word| words.contains(word));
    }
    let template = |(entry, turn): (&Entry, &usize)| {
        let mut settings = entry.settings();
        settings.sort_by_key(|setting| std::cmp::Reverse(setting.1.len()));
        let (count, steady) = &steady[turn];
        let mut text = String::new();
        let words = entry.words();
        let is_filled = |word: &str| {
            settings
                .iter()
                .any(|setting| setting.1.split_whitespace().any(|part| word.contains(part)))
        };
        for word in words.iter().filter(|word| {
            !is_filled(word)
                || *count > 1
                    && steady.contains(**word)
                    && settings.iter().all(|setting| setting.1 != **word)
        }) {
            text.extend([
                word.trim_matches(['"', '\''])
                    .rsplit(['/', '\\'])
                    .next()
                    .unwrap_or_default(),
                " ",
            ]);
        }
        // What is left of a word such as `./tiled_16` still tells commands apart.
        for word in words
            .iter()
            .filter(|word| is_filled(word) && !(*count > 1 && steady.contains(**word)))
        {
            let parts = settings
                .iter()
                .flat_map(|setting| setting.1.split_whitespace());
            let rest = parts.fold((*word).to_owned(), |word, part| word.replace(part, ""));
            let rest = rest
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or_default()
                .replace(|c: char| c.is_ascii_digit(), "");
            text.extend([rest.trim_matches(|c: char| !c.is_alphanumeric()), " "]);
        }
        Vec::from_iter(text.split_whitespace()).join(" ")
    };
    entries.iter().zip(&turns).map(template).collect()
}

/// Gives hyperfine's tables a column `command` in place of the templates, if they differ or the kernel has one.
pub fn name_commands(tables: &mut [Table], options: &Options) -> Result<()> {
    let is_ours = |table: &Table| table.header[0].1 == TUNER;
    let all = tables
        .iter()
        .filter(|table| is_ours(table))
        .filter_map(|table| table.find(TEMPLATE));
    let templates = BTreeSet::from_iter(all.flat_map(|column| column.values[1..].iter().cloned()));
    let words = |template: &str| Vec::from_iter(template.split(' ').map(str::to_owned));
    let mut common = templates
        .first()
        .map(|first| words(first))
        .unwrap_or_default();
    templates
        .iter()
        .for_each(|template| common.retain(|word| template.split(' ').any(|own| own == word)));
    let hash = |text: &str, digits| StableHash::new().text(text).hex(digits);
    let label = |template: &str| {
        let words = words(template);
        // What follows `--password` is one, however plain it looks.
        let is_secret = |at: usize| {
            at > 0
                && !words[at - 1].contains('=')
                && private::is_private(&format!("{}=x", words[at - 1]))
        };
        let is_plain = |word: &str| {
            word.len() <= 24
                && word
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
                && !private::is_private(word)
        };
        let own = (0..words.len())
            .filter(|&at| !common.contains(&words[at]) && is_plain(&words[at]) && !is_secret(at));
        Vec::from_iter(own.map(|at| words[at].trim_start_matches('-')).take(4)).join(" ")
    };
    let mut users: BTreeMap<String, usize> = BTreeMap::new();
    templates
        .iter()
        .for_each(|template| *users.entry(label(template)).or_default() += 1);
    let name = |template: &str| match label(template) {
        label if users.get(&label) > Some(&1) => {
            format!("{label} #{}", hash(template, 6)).trim().to_owned()
        }
        label if label.is_empty() => "default".to_owned(),
        label => label,
    };
    let has_command = options.kernels.get(&options.kernel).is_some_and(|kernel| {
        kernel.parameter(COMMAND).is_some() || kernel.keys.contains_key(COMMAND)
    });
    if has_command && templates.len() == 1 {
        return Err(Error::new(format!("kernel `{}` has several commands, and the input has one", options.kernel))
            .with_remedy("import the files of all its commands together, since each is named by how it differs from the others"));
    }
    for table in tables.iter_mut().filter(|table| is_ours(table)) {
        // Secrets change from run to run, and are no part of what was timed.
        let shared = Vec::from_iter(
            common
                .iter()
                .filter(|word| !private::is_private(word))
                .map(String::as_str),
        );
        table.header.push((COMMAND, hash(&shared.join(" "), 6)));
        if templates.len() < 2 {
            table.columns.retain(|column| column.name != TEMPLATE);
        }
        let is_taken = table.find(COMMAND).is_some();
        for column in table
            .columns
            .iter_mut()
            .filter(|column| column.name == TEMPLATE)
        {
            (column.name, column.origin) = (
                format!("{COMMAND}{}", if is_taken { "2" } else { "" }),
                Origin::Unnamed,
            );
            column.values = column
                .values
                .iter()
                .map(|template| {
                    if template.is_empty() {
                        template.clone()
                    } else {
                        name(template).into()
                    }
                })
                .collect();
        }
    }
    Ok(())
}
