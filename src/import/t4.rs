//! T4, the results format that several tuners share. It names no kernel, and only KTT names the device.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Fields, Scalar, Text};
use super::objective::{Objective, is_time};
use super::rows::{self, Sorter};
use super::{Draft, Format, Found, Input, json_text};
use crate::error::{Error, Result};
use crate::model::{Outcome, Unit};

pub const FORMAT: Format = Format {
    name: "t4",
    detect: |input| {
        input.text.contains("\"invalidity\"") && json_text::has_key(input.text, "results")
    },
    read,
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

fn read(input: &Input<'_>) -> Result<Found> {
    let text = json_text::quote_non_finite(input.text);
    let File { metadata, results } = json::parse(&text)?;
    let file_unit = metadata.timeunit.unwrap_or_default();
    let mut template = Draft::new("t4", "");
    template.device.name = metadata.device.as_str().unwrap_or_default().to_owned();
    template.run.backend = metadata.compute_api.as_str().unwrap_or_default().to_owned();
    template.is_reread = !template.run.backend.is_empty();
    let names = match results.first() {
        Some(first) => json::within(&text, first, |entry: Entry<'_>| Ok(entry.objectives))?,
        None => Vec::new(),
    };
    let names = Vec::from_iter(names.iter().map(Text::as_ref));
    let objective = Objective::of(&names, &mut template, input);
    let mut sorter = Sorter::new(template)?;
    for entry in results {
        json::within(&text, entry, |entry: Entry<'_>| {
            let outcome = entry.outcome(&file_unit, objective.as_ref())?;
            sorter.add("", entry.configuration.iter(), outcome)
        })?;
    }
    Ok(sorter.found())
}

impl Entry<'_> {
    fn outcome(&self, file_unit: &str, objective: Option<&Objective<'_>>) -> Result<Outcome> {
        // `correctness` is no guide: some writers set it to 1 whatever happened.
        if self.invalidity.0 != "correct" {
            return Ok(Outcome::Failed);
        }
        let mut measurements = self.measurements.iter();
        if let Some(objective) = objective {
            let found = measurements.find(|found| found.name.0 == objective.name);
            let found = found.ok_or_else(|| objective.lacking())?;
            return Ok(objective.outcome(found.value.number()));
        }
        let Some(time) = measurements.find(|found| is_time(&found.name.0)) else {
            let cause = "the result has no measurement named `time` or `TotalDuration`";
            let remedy = "import the tuner's own file, or save the results with their time";
            return Err(Error::new(cause).with_remedy(remedy));
        };
        let unit = match (time.unit.as_ref().map_or("", Text::as_ref), file_unit) {
            // Kernel Tuner leaves the unit out, and always means this one.
            ("", "") if time.name.0 == "time" => Unit::Milliseconds,
            ("", unit) | (unit, _) => rows::known_unit(unit)?,
        };
        Ok(time.value.outcome(unit))
    }
}
