//! Edits `database.json` as the script does, keeping every field and time that it does not understand.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::database;
use super::section::{Section, Stretch};
use crate::clblast::precisions::PRECISIONS;
use crate::error::{Error, Result};
use crate::import::Draft;
use crate::model::{Outcome, Value};
use crate::text;

#[derive(Serialize)]
#[serde(untagged)]
enum Field<'a> {
    Plain(&'a Json),
    Names(&'a [String]),
    Results(#[serde(serialize_with = "pairs")] &'a Stretch),
}

/// Each result as its values joined by commas, and its time.
fn pairs<S: Serializer>(stretch: &Stretch, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(stretch.results().map(|(values, time)| {
        let values: Vec<String> = values.iter().map(i64::to_string).collect();
        (values.join(","), time)
    }))
}

pub struct Sections {
    /// Each has exactly one stretch.
    all: Vec<Section>,
    /// The positions of each device's sections.
    by_device: FxHashMap<String, Vec<usize>>,
}

const DEVICE_NAME: &str = "clblast_device_name";

impl Section {
    fn text(&self, field: &str) -> &str {
        self.fields
            .get(field)
            .and_then(Json::as_str)
            .unwrap_or_default()
    }

    fn from_draft(Draft { device, run, .. }: &Draft) -> Result<Self> {
        let number = PRECISIONS
            .into_iter()
            .find(|standard| standard.0 == run.precision);
        let number = number.ok_or_else(|| {
            Error::new(format!("CLBlast has no precision `{}`", run.precision))
                .with_remedy("leave the file out")
        })?;
        let named = [
            ("kernel_family", run.kernel.as_str()),
            ("precision", number.1),
            (DEVICE_NAME, &device.name),
            ("clblast_device_vendor", &device.vendor),
            ("clblast_device_type", &device.kind),
            ("clblast_device_architecture", &device.architecture),
        ];
        let mut fields: BTreeMap<String, Json> = named
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value.into()))
            .collect();
        fields.extend(
            run.header
                .iter()
                .filter(|(name, _)| *name != "tuner")
                .map(|(name, value)| (name.clone(), value.as_str().into())),
        );
        fields.extend(
            run.sizes
                .iter()
                .map(|(axis, size)| (format!("arg_{axis}"), size.to_string().into())),
        );

        let measurements = &run.measurements;
        let mut stretch = Stretch {
            names: measurements.columns().to_vec(),
            ..Stretch::default()
        };
        for (row, outcome) in measurements.outcomes().iter().enumerate() {
            // The script divides by a section's best time, so a time of zero would stop it.
            let time = match *outcome {
                Outcome::Time(time) if time > 0.0 || run.kernel == "gemm_routine" => time,
                _ => continue,
            };
            for column in 0..stretch.names.len() {
                let Value::Int(value) = measurements.value(row, column) else {
                    return Err(uneven());
                };
                stretch.values.push(value);
            }
            stretch.times.push(time);
        }
        let stretches = vec![stretch];
        Ok(Self { fields, stretches })
    }
}

fn uneven() -> Error {
    Error::new("the results of one section differ in their parameters")
        .with_remedy("correct the file")
}

impl Sections {
    pub fn parse(text: &str) -> Result<Self> {
        let mut sections = Self {
            all: Vec::new(),
            by_device: FxHashMap::default(),
        };
        for section in database::parse(text)? {
            let [stretch] = &section.stretches[..] else {
                return Err(uneven());
            };
            if stretch.times.iter().any(|time| time.is_nan()) {
                let device = section.text(DEVICE_NAME);
                return Err(Error::new(format!("a time of `{device}` is not a number"))
                    .with_remedy("remove that result"));
            }
            sections.push(section);
        }
        Ok(sections)
    }

    fn push(&mut self, section: Section) {
        self.by_device
            .entry(section.text(DEVICE_NAME).to_owned())
            .or_default()
            .push(self.all.len());
        self.all.push(section);
    }

    /// Merges a tuner file in, and returns how many of its configurations are new.
    pub fn add(&mut self, draft: &Draft) -> Result<usize> {
        let new = Section::from_draft(draft)?;
        let same = |at: &&usize| {
            self.all[**at].stretches[0].names == new.stretches[0].names
                && new
                    .fields
                    .iter()
                    .all(|(name, value)| self.all[**at].fields.get(name) == Some(value))
        };
        let Some(&at) = self
            .by_device
            .get(new.text(DEVICE_NAME))
            .and_then(|positions| positions.iter().find(same))
        else {
            let added = new.stretches[0].times.len();
            if added > 0 {
                self.push(new);
            }
            return Ok(added);
        };
        let stretch = &mut self.all[at].stretches[0];
        let before = stretch.times.len();
        let known = stretch.results().map(|(values, _)| values.to_vec());
        let mut positions: FxHashMap<Vec<i64>, usize> = known.zip(0..).collect();
        for (values, time) in new.stretches[0].results() {
            let at = *positions.entry(values.to_vec()).or_insert_with(|| {
                stretch.values.extend(values);
                stretch.times.push(time);
                stretch.times.len() - 1
            });
            stretch.times[at] = stretch.times[at].min(time);
        }
        Ok(stretch.times.len() - before)
    }

    /// Returns how many sections went. Nothing can be added afterwards.
    pub fn remove_device(&mut self, name: &str) -> Result<usize> {
        let known = std::mem::take(&mut self.by_device);
        match self
            .all
            .extract_if(.., |section| section.text(DEVICE_NAME) == name)
            .count()
        {
            0 => {
                let known: BTreeSet<&str> = known.keys().map(String::as_str).collect();
                Err(Error::new(format!("the database has no device `{name}`"))
                    .with_remedy(text::suggest(name, known)))
            }
            removed => Ok(removed),
        }
    }

    /// Returns how many sections lacked the parameter.
    pub fn add_parameter(&mut self, name: &str, kernel: &str, value: i64) -> Result<usize> {
        let kernels: BTreeSet<&str> = self
            .all
            .iter()
            .map(|section| section.text("kernel"))
            .collect();
        if !kernels.contains(kernel) {
            return Err(Error::new(format!("the database has no kernel `{kernel}`"))
                .with_remedy(text::suggest(kernel, kernels)));
        }
        let mut changed = 0;
        for section in &mut self.all {
            if section.text("kernel") != kernel
                || section.stretches[0].names.iter().any(|known| known == name)
            {
                continue;
            }
            let stretch = &mut section.stretches[0];
            let at = stretch.names.partition_point(|known| known.as_str() < name);
            let widened = |(old, _): (&[i64], f64)| [&old[..at], &[value], &old[at..]].concat();
            stretch.values = stretch.results().flat_map(widened).collect();
            stretch.names.insert(at, name.to_owned());
            changed += 1;
        }
        Ok(changed)
    }

    /// The file's new text, and its sections as runs in that order.
    pub fn finish(mut self) -> Result<(String, Vec<Draft>)> {
        // The script's order and layout, so that switching between the two rewrites no line.
        let order = [
            "clblast_device_vendor",
            "clblast_device_type",
            "precision",
            "kernel_family",
            "kernel",
        ];
        self.all.sort_by(|a, b| {
            order
                .map(|field| a.text(field))
                .cmp(&order.map(|field| b.text(field)))
        });
        Ok((self.text()?, database::drafts(self.all)?))
    }

    fn text(&self) -> Result<String> {
        let sections = self.all.iter().map(|section| {
            let plain = section
                .fields
                .iter()
                .map(|(name, value)| (name.as_str(), Field::Plain(value)));
            plain
                .chain([
                    ("parameter_names", Field::Names(&section.stretches[0].names)),
                    ("results", Field::Results(&section.stretches[0])),
                ])
                .collect()
        });
        let file: BTreeMap<&str, Vec<BTreeMap<&str, Field<'_>>>> =
            [("sections", sections.collect())].into();
        let text = serde_json::to_string_pretty(&file).map_err(Error::new)?;
        if text.is_ascii() {
            return Ok(text);
        }
        // Python reads the file in the system's encoding.
        let mut ascii = String::with_capacity(text.len());
        for unit in text.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
                _ => _ = write!(ascii, "\\u{unit:04x}"),
            }
        }
        Ok(ascii)
    }
}
