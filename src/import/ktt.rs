//! The JSON output of KTT, the Kernel Tuning Toolkit.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Scalar, Text};
use super::rows::{self, Sorter};
use super::{Draft, Format, Found, Input, json_text};
use crate::error::Result;
use crate::model::{DeviceInfo, Outcome, Type};

pub const FORMAT: Format = Format {
    name: "ktt",
    detect: |input| {
        input.text.contains("\"KttVersion\"") && json_text::has_key(input.text, "Metadata")
            || input.text.contains("\"TotalDuration\"") && json_text::has_key(input.text, "Results")
    },
    read: |input| read(input).map(Found::Runs),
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

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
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
            let row = entry
                .configuration
                .iter()
                .map(|s| (s.name.as_ref(), &s.value));
            sorter.add(entry.kernel_name.as_ref(), row, outcome)
        })?;
    }
    Ok(sorter.drafts())
}

fn describe(metadata: Metadata) -> Draft {
    let device = DeviceInfo {
        name: metadata.device,
        ..DeviceInfo::default()
    };
    let mut draft = Draft::new("ktt", "", device);
    draft.run.backend = metadata.compute_api;
    let header = [
        ("platform", metadata.platform),
        ("version", metadata.ktt_version),
    ];
    let stated = header.into_iter().filter(|(_, value)| !value.is_empty());
    draft
        .run
        .header
        .extend(stated.map(|(name, value)| (name.to_owned(), value)));
    draft
}
