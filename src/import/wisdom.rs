//! Kernel Launcher's wisdom file: a header line, then the best few results for each device and size.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::json::{self, Scalar};
use super::{Draft, Format, Found, Input, Item, json_text, limits, rows};
use crate::error::{Error, Result};
use crate::model::{Unit, Value};

pub const FORMAT: Format = Format {
    name: "wisdom",
    detect: |input| {
        let first = json_text::records(input.text).next();
        first.is_some_and(|(line, _)| json_text::has_key(line, "tunable_parameters"))
    },
    read: |input| read(input).map(Found::Runs),
};

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    key: String,
    tunable_parameters: Vec<String>,
}

#[derive(Deserialize)]
struct Record {
    config: Vec<Scalar>,
    problem_size: Vec<u64>,
    time: Scalar,
    #[serde(default)]
    environment: Environment,
}

/// The rest of it names the tuning host, so is not kept.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Environment {
    device_name: String,
    compute_capability: Scalar,
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    limits::check_lines(input.text)?;
    if input.name().ends_with(".backup") && input.options.format.is_none() {
        let cause = "left out, since Kernel Launcher replaced it by a newer file";
        input.warn("left-out", cause, "--from wisdom reads it");
        return Ok(Vec::new());
    }
    let mut lines = json_text::records(input.text);
    let Some((line, number)) = lines.next() else {
        return Ok(Vec::new());
    };
    let header: Header = json::parse_line(line, number)?;
    limits::check_name(&header.key).map_err(|error| error.at_line(number))?;
    let (kernel, precision) = header.key.rsplit_once('@').unwrap_or((&header.key, ""));
    let names = &header.tunable_parameters;
    let mut parsed = Vec::new();
    for (line, number) in lines {
        let record: Record = json::parse_line(&json_text::quote_non_finite(line), number)?;
        if record.config.len() != names.len() || record.problem_size.len() > 3 {
            let cause = "expected one value for each of `tunable_parameters`, and at most 3 sizes";
            return Err(Error::new(cause).at_line(number));
        }
        parsed.push((record, number));
    }
    let axes = parsed.iter().map(|(record, _)| record.problem_size.len());
    let (axes, mut drafts) = (axes.max().unwrap_or(0), BTreeMap::new());
    for (mut record, number) in parsed {
        // Kernel Launcher takes a missing dimension as 1.
        record.problem_size.resize(axes, 1);
        let architecture = match record.environment.compute_capability.loose() {
            Value::Int(digits @ 10..) => format!("SM{}.{}", digits / 10, digits % 10),
            _ => String::new(),
        };
        let device = (architecture, record.environment.device_name);
        let place = (device, record.problem_size);
        if !drafts.contains_key(&place) {
            input.begin_run()?;
        }
        let draft = drafts.entry(place).or_insert_with_key(|(device, sizes)| {
            let mut draft = Draft::new("wisdom", kernel);
            (draft.device.architecture, draft.device.name) = device.clone();
            precision.clone_into(&mut draft.run.precision);
            draft.unnamed = sizes.iter().copied().map(Item::Size).collect();
            draft.tuned_by_size = true;
            draft
        });
        let row = names.iter().map(String::as_str).zip(&record.config);
        rows::push_typed(draft, row, record.time.outcome(Unit::Milliseconds))
            .map_err(|error| error.at_line(number))?;
    }
    Ok(drafts.into_values().collect())
}
