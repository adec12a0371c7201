//! The JSON output of KTT, the Kernel Tuning Toolkit.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Scalar, Text};
use super::rows::{self, Sorter};
use super::{Draft, Format, Found, Input, json_text};
use crate::error::Result;
use crate::model::{Outcome, Type};

pub const FORMAT: Format = Format {
    name: "ktt",
    detect: |input| {
        input.text.contains("\"KttVersion\"") && json_text::has_key(input.text, "Metadata")
            || input.text.contains("\"TotalDuration\"") && json_text::has_key(input.text, "Results")
    },
    read,
};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct File<'a> {
    #[serde(borrow)]
    metadata: &'a RawValue,
    results: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Metadata {
    device: String,
    platform: String,
    compute_api: String,
    ktt_version: String,
    time_unit: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Entry<'a> {
    #[serde(borrow, default)]
    kernel_name: Text<'a>,
    status: Text<'a>,
    total_duration: Scalar,
    configuration: Vec<Setting<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Setting<'a> {
    #[serde(borrow)]
    name: Text<'a>,
    value: Scalar,
    #[serde(default)]
    value_type: Text<'a>,
}

fn read(input: &Input<'_>) -> Result<Found> {
    let text = json_text::quote_non_finite(input.text);
    let file: File<'_> = json::parse(&text)?;
    let (unit, template) = json::within(&text, file.metadata, |metadata: Metadata| {
        Ok((rows::known_unit(&metadata.time_unit)?, describe(metadata)))
    })?;
    let mut sorter = Sorter::new(template)?;
    for entry in file.results {
        json::within(&text, entry, |mut entry: Entry<'_>| {
            // A failure has a duration of 0, or the duration of a wrong result.
            let outcome = match entry.status.as_ref() {
                "Ok" => entry.total_duration.outcome(unit),
                _ => Outcome::Failed,
            };
            for setting in &mut entry.configuration {
                if ["Double", "Float"].contains(&setting.value_type.as_ref()) {
                    setting.value.stated = Some(Type::Float);
                }
            }
            let settings = entry.configuration.iter();
            let row = settings.map(|setting| (setting.name.as_ref(), &setting.value));
            sorter.add(entry.kernel_name.as_ref(), row, outcome)
        })?;
    }
    Ok(sorter.found())
}

fn describe(metadata: Metadata) -> Draft {
    let mut draft = Draft::new("ktt", "");
    (draft.device.name, draft.run.backend) = (metadata.device, metadata.compute_api);
    draft.note("platform", &metadata.platform);
    draft.note("version", &metadata.ktt_version);
    draft.run.header.retain(|_, value| !value.is_empty());
    draft
}
