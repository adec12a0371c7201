//! Google Benchmark's JSON, from `--benchmark_out` or `--benchmark_format=json`.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::ids;
use crate::error::Result;
use crate::import::json::{self, Scalar};
use crate::import::plain::Table;
use crate::import::{Format, Found, Input, json_text, rows};
use crate::model::Value;

pub const FORMAT: Format = Format {
    name: TUNER,
    detect: |input| {
        input.text.contains("\"real_time\"") && json_text::has_key(input.text, "benchmarks")
    },
    read,
};

const TUNER: &str = "google-benchmark";

#[derive(Deserialize)]
struct File {
    benchmarks: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    run_name: Option<String>,
    aggregate_name: Option<String>,
    #[serde(default)]
    real_time: Scalar,
    time_unit: Option<String>,
    #[serde(default)]
    error_occurred: bool,
    #[serde(default)]
    skipped: bool,
    #[serde(skip)]
    line: usize,
}

/// What the library adds to a name about how it measured.
const METHODS: &str =
    "real_time manual_time process_time min_time min_warmup_time iterations repeats";
const AGGREGATES: [&str; 6] = ["mean", "median", "stddev", "cv", "BigO", "RMS"];

fn read(input: &Input<'_>) -> Result<Found> {
    let file: File = json::parse(&json_text::quote_non_finite(input.text))?;
    Ok(Found::Tables(vec![tabulate(file.benchmarks, input)?]))
}

fn tabulate(entries: Vec<Entry>, input: &Input<'_>) -> Result<Table> {
    let (mut table, mut repeated) = (Table::new(TUNER), FxHashSet::default());
    for entry in &entries {
        let name = entry.run_name.as_ref().unwrap_or(&entry.name);
        // Repetitions come before their aggregates, unless only the aggregates were reported.
        match entry.aggregate_name.as_deref() {
            None => _ = repeated.insert(name),
            Some("median") if !repeated.contains(name) => {}
            Some(_) => continue,
        }
        let status = match (entry.error_occurred, entry.skipped) {
            (true, _) => "failed",
            (_, true) => "skipped",
            _ => "",
        };
        let unit = entry.time_unit.as_deref().unwrap_or("ns");
        if !unit.is_empty() {
            rows::known_unit(unit).map_err(|error| error.at_line(entry.line))?;
        }
        let is_method = |part: &&str| {
            METHODS
                .split(' ')
                .any(|own| part.split(':').next() == Some(own))
        };
        let id = Vec::from_iter(name.split('/').filter(|part| !is_method(part))).join("/");
        let time = entry.real_time.value.to_string();
        let outcome = [
            ("real_time", &*time),
            ("time_unit", unit),
            ("status", status),
        ];
        ids::push(&mut table, &id, entry.line, &outcome, input.options)?;
    }
    Ok(table)
}

/// The library's CSV has the same ids, in its column `name`. Any other table stays as it is.
pub fn with_split_ids(table: Table, input: &Input<'_>) -> Result<Table> {
    let columns = ["name", "real_time", "time_unit", "error_occurred"].map(|name| table.find(name));
    let [Some(name), Some(time), Some(unit), error] = columns else {
        return Ok(table);
    };
    let entry = |row: usize| {
        let aggregate = name.cell(row).rsplit_once('_');
        let aggregate = aggregate.filter(|split| AGGREGATES.contains(&split.1));
        Entry {
            name: name.cell(row).to_owned(),
            run_name: aggregate.map(|split| split.0.to_owned()),
            aggregate_name: aggregate.map(|split| split.1.to_owned()),
            real_time: Scalar::plain(Value::from_text(time.cell(row))),
            time_unit: Some(unit.cell(row).to_owned()),
            error_occurred: error.is_some_and(|column| column.cell(row) == "true"),
            skipped: false,
            line: table.lines[row],
        }
    };
    tabulate(table.rows().map(entry).collect(), input)
}
