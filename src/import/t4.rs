//! T4, the results format that several tuners share. It names no kernel, and only KTT names the device.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Fields, Scalar, Text};
use super::objective::Objective;
use super::rows::{self, Sorter};
use super::{Draft, Format, Found, Input, json_text};
use crate::error::{Error, Result};
use crate::model::{DeviceInfo, Outcome, Unit};

pub const FORMAT: Format = Format {
    name: "t4",
    detect: |input| {
        input.text.contains("\"invalidity\"") && json_text::has_key(input.text, "results")
    },
    read: |input| read(input).map(Found::Runs),
};

#[derive(Deserialize)]
struct File<'a> {
    #[serde(default)]
    metadata: Metadata,
    #[serde(borrow)]
    results: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    timeunit: Option<String>,
    /// Outside the schema, so other writers may put anything here.
    #[serde(default)]
    device: serde_json::Value,
    #[serde(default)]
    compute_api: serde_json::Value,
}

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    configuration: Fields<'a, Scalar>,
    invalidity: Text<'a>,
    #[serde(default)]
    objectives: Vec<Text<'a>>,
    #[serde(default)]
    measurements: Vec<Measurement<'a>>,
}

#[derive(Deserialize)]
struct Measurement<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    #[serde(default)]
    value: Scalar,
    unit: Option<Text<'a>>,
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = json_text::quote_non_finite(input.text);
    let file: File<'_> = json::parse(&text)?;
    let file_unit = file.metadata.timeunit.unwrap_or_default();
    let mut template = Draft::new("t4", "", DeviceInfo::default());
    template.device.name = file.metadata.device.as_str().unwrap_or_default().to_owned();
    template.run.backend = file
        .metadata
        .compute_api
        .as_str()
        .unwrap_or_default()
        .to_owned();
    template.is_reread = !template.run.backend.is_empty();
    let first = file
        .results
        .first()
        .map(|first| json::within(&text, first, |entry: Entry<'_>| Ok(entry.objectives)));
    let objectives = first.transpose()?.unwrap_or_default();
    let objective = Objective::of(
        &Vec::from_iter(objectives.iter().map(Text::as_ref)),
        "",
        &mut template,
        input,
    );
    let mut sorter = Sorter::new(template)?;
    for entry in file.results {
        json::within(&text, entry, |entry: Entry<'_>| {
            sorter.add(
                "",
                entry.configuration.iter(),
                entry.outcome(&file_unit, objective.as_ref())?,
            )
        })?;
    }
    Ok(sorter.drafts())
}

impl Entry<'_> {
    fn outcome(&self, file_unit: &str, objective: Option<&Objective<'_>>) -> Result<Outcome> {
        // `correctness` is no guide: some writers set it to 1 whatever happened.
        if self.invalidity.0 != "correct" {
            return Ok(Outcome::Failed);
        }
        if let Some(objective) = objective {
            let found = self
                .measurements
                .iter()
                .find(|found| found.name.0 == objective.name);
            return found
                .map(|found| objective.outcome(found.value.number()))
                .ok_or_else(|| objective.lacking());
        }
        let is_time =
            |found: &&Measurement<'_>| ["time", "TotalDuration"].contains(&found.name.as_ref());
        let time = self.measurements.iter().find(is_time).ok_or_else(|| {
            Error::new("the result has no measurement named `time` or `TotalDuration`")
                .with_remedy("import the tuner's own file, or save the results with their time")
        })?;
        let own_unit = time
            .unit
            .as_ref()
            .map(Text::as_ref)
            .filter(|unit| !unit.is_empty());
        let unit = match own_unit.unwrap_or(file_unit) {
            // Kernel Tuner leaves the unit out, and always means this one.
            "" if time.name.0 == "time" => Unit::Milliseconds,
            unit => rows::known_unit(unit)?,
        };
        Ok(time.value.outcome(unit))
    }
}
