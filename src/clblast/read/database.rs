//! CLBlast's `database.json`. An edit does what the script does, and keeps every field and time that it does not understand.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::section::{ARCHITECTURE, NAME, Section, Stretch, TYPE, VENDOR};
use crate::clblast::cpp::PRECISIONS;
use crate::error::{Error, Result};
use crate::import::{Draft, Format, Found, json, json_text};
use crate::model::{Outcome, Value};
use crate::{parallel, text};

pub const FORMAT: Format = Format {
    name: "clblast-database",
    detect: |input| {
        json_text::has_key(input.text, "sections") && input.text.contains("\"kernel_family\"")
    },
    read: |input| drafts(parse(input.text)?).map(Found::Runs),
};

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    sections: Vec<&'a RawValue>,
}

fn parse(text: &str) -> Result<Vec<Section>> {
    let parse = |text: &str| {
        parallel::try_map(&json::parse::<File<'_>>(text)?.sections, |section| {
            json::within(text, section, |written| Section::new(written, text))
        })
    };
    parse(text).or_else(|_| parse(&json_text::quote_non_finite(text)))
}

/// One draft for each section that has results, in their order.
fn drafts(sections: Vec<Section>) -> Result<Vec<Draft>> {
    let drafts = parallel::try_map(&sections, Section::drafts)?;
    Ok(drafts.into_iter().flatten().collect())
}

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

#[derive(Default)]
pub struct Sections {
    /// Each has exactly one stretch.
    all: Vec<Section>,
    /// The positions of each device's sections.
    by_device: FxHashMap<String, Vec<usize>>,
}

impl Section {
    fn text(&self, field: &str) -> &str {
        self.fields.get(field).and_then(Json::as_str).unwrap_or("")
    }

    fn from_draft(Draft { device, run, .. }: &Draft) -> Result<Self> {
        let Some((_, number, _)) = PRECISIONS.iter().find(|own| own.0 == run.precision) else {
            let error = Error::new(format!("CLBlast has no precision `{}`", run.precision));
            return Err(error.with_remedy("leave the file out"));
        };
        let named = [
            ("kernel_family", run.kernel.as_str()),
            ("precision", number),
            (NAME, &device.name),
            (VENDOR, &device.vendor),
            (TYPE, &device.kind),
            (ARCHITECTURE, &device.architecture),
        ];
        let mut fields = BTreeMap::from(named.map(|(name, value)| (name.to_owned(), value.into())));
        for (name, value) in run.header.iter().filter(|(name, _)| *name != "tuner") {
            fields.insert(name.clone(), value.as_str().into());
        }
        for (axis, size) in &run.sizes {
            fields.insert(format!("arg_{axis}"), size.to_string().into());
        }
        let measurements = &run.measurements;
        let mut stretch = Stretch::new("", measurements.columns());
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
        let mut sections = Self::default();
        for section in parse(text)? {
            let [stretch] = &section.stretches[..] else {
                return Err(uneven());
            };
            if stretch.times.iter().any(|time| time.is_nan()) {
                let device = section.text(NAME);
                return Err(Error::new(format!("a time of `{device}` is not a number"))
                    .with_remedy("remove that result"));
            }
            sections.push(section);
        }
        Ok(sections)
    }

    fn push(&mut self, section: Section) {
        let positions = self.by_device.entry(section.text(NAME).to_owned());
        positions.or_default().push(self.all.len());
        self.all.push(section);
    }

    /// Merges a tuner file in, and returns how many of its configurations are new.
    pub fn add(&mut self, draft: &Draft) -> Result<usize> {
        let new = Section::from_draft(draft)?;
        let is_same = |at: &&usize| {
            let Section { fields, stretches } = &self.all[**at];
            let has = |(name, value)| fields.get(name) == Some(value);
            stretches[0].names == new.stretches[0].names && new.fields.iter().all(has)
        };
        let mut positions = self.by_device.get(new.text(NAME)).into_iter().flatten();
        let Some(&at) = positions.find(is_same) else {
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
        let Some(positions) = known.get(name) else {
            let known = BTreeSet::from_iter(known.keys().map(String::as_str));
            let error = Error::new(format!("the database has no device `{name}`"));
            return Err(error.with_remedy(text::suggest(name, known)));
        };
        self.all.retain(|section| section.text(NAME) != name);
        Ok(positions.len())
    }

    /// Returns how many sections lacked the parameter.
    pub fn add_parameter(&mut self, name: &str, kernel: &str, value: i64) -> Result<usize> {
        let kernels = BTreeSet::from_iter(self.all.iter().map(|section| section.text("kernel")));
        if !kernels.contains(kernel) {
            return Err(Error::new(format!("the database has no kernel `{kernel}`"))
                .with_remedy(text::suggest(kernel, kernels)));
        }
        let mut changed = 0;
        for section in self.all.iter_mut().filter(|it| it.text("kernel") == kernel) {
            let stretch = &mut section.stretches[0];
            if stretch.names.iter().any(|known| known == name) {
                continue;
            }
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
        let order = [VENDOR, TYPE, "precision", "kernel_family", "kernel"];
        let key = |section: &Section| order.map(|field| section.text(field).to_owned());
        self.all.sort_by_cached_key(key);
        Ok((self.text()?, drafts(self.all)?))
    }

    fn text(&self) -> Result<String> {
        let sections = self.all.iter().map(|Section { fields, stretches }| {
            let plain = fields.iter().map(|it| (&**it.0, Field::Plain(it.1)));
            let mut fields = BTreeMap::from_iter(plain);
            fields.insert("parameter_names", Field::Names(&stretches[0].names));
            fields.insert("results", Field::Results(&stretches[0]));
            fields
        });
        let file = BTreeMap::from([("sections", Vec::from_iter(sections))]);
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
