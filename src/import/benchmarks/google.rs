//! Google Benchmark's JSON, from `--benchmark_out` or `--benchmark_format=json`.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::ids::{self, Benchmark};
use crate::error::Result;
use crate::import::json::{self, Scalar};
use crate::import::plain::Table;
use crate::import::{Format, Found, Input, Options, json_text, rows};

pub const FORMAT: Format = Format {
    name: "google-benchmark",
    detect: |input| {
        input.text.contains("\"real_time\"") && json_text::has_key(input.text, "benchmarks")
    },
    read,
};

#[derive(Deserialize)]
struct File {
    benchmarks: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    run_name: Option<String>,
    aggregate_name: Option<String>,
    real_time: Option<Scalar>,
    time_unit: Option<String>,
    #[serde(default)]
    error_occurred: bool,
    #[serde(default)]
    skipped: bool,
}

/// What the library adds to a name about how it measured.
const METHODS: [&str; 7] = [
    "real_time",
    "manual_time",
    "process_time",
    "min_time",
    "min_warmup_time",
    "iterations",
    "repeats",
];

fn read(input: &Input<'_>) -> Result<Found> {
    let file: File = json::parse(&json_text::quote_non_finite(input.text))?;
    let (mut benchmarks, mut repeated) = (Vec::new(), FxHashSet::default());
    for entry in &file.benchmarks {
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
        rows::known_unit(unit)?;
        let time = entry.real_time.clone().unwrap_or_default().value;
        benchmarks.push(Benchmark {
            id: without_methods(name),
            line: 0,
            outcome: vec![
                ("real_time".to_owned(), time.to_string()),
                ("time_unit".to_owned(), unit.to_owned()),
                ("status".to_owned(), status.to_owned()),
            ],
        });
    }
    let table = ids::table("google-benchmark", benchmarks.into_iter(), input.options)?;
    Ok(Found::Tables(vec![table]))
}

fn without_methods(name: &str) -> String {
    let is_method = |part: &&str| METHODS.contains(&part.split(':').next().unwrap_or_default());
    Vec::from_iter(name.split('/').filter(|part| !is_method(part))).join("/")
}

/// The library's CSV has the same ids, in its column `name`. Any other table stays as it is.
pub fn with_split_ids(table: Table, options: &Options) -> Result<Table> {
    let [Some(name), Some(time), Some(unit)] =
        ["name", "real_time", "time_unit"].map(|name| table.find(name))
    else {
        return Ok(table);
    };
    let aggregate = |row: usize| {
        name.cell(row)
            .rsplit_once('_')
            .filter(|split| ["mean", "median", "stddev", "cv", "BigO", "RMS"].contains(&split.1))
    };
    let repeated = FxHashSet::from_iter(
        table
            .rows()
            .filter(|&row| aggregate(row).is_none())
            .map(|row| name.cell(row)),
    );
    let benchmark = |row: usize| {
        let id = match aggregate(row) {
            None => name.cell(row),
            Some((id, "median")) if !repeated.contains(id) => id,
            Some(_) => return None,
        };
        let has_failed = table
            .find("error_occurred")
            .is_some_and(|column| column.cell(row) == "true");
        let cells = [
            ("real_time", time.cell(row)),
            ("time_unit", unit.cell(row)),
            ("status", if has_failed { "failed" } else { "" }),
        ];
        let outcome = cells
            .map(|(name, cell)| (name.to_owned(), cell.to_owned()))
            .into();
        Some(Benchmark {
            id: without_methods(id),
            line: table.lines[row],
            outcome,
        })
    };
    ids::table(
        "google-benchmark",
        table.rows().filter_map(benchmark),
        options,
    )
}
