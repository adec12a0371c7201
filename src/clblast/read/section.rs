//! The JSON object that is a tuner's whole file, or one section of `database.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::import::json::{self, Fields, Scalar, Text};
use crate::import::{Draft, limits, log, rows};
use crate::model::{Outcome, Unit, Value, precision};

/// The object as it was written.
#[derive(Deserialize)]
pub struct Written<'a> {
    #[serde(borrow)]
    results: Vec<Entry<'a>>,
    #[serde(default)]
    parameter_names: Vec<&'a str>,
    #[serde(flatten)]
    fields: BTreeMap<String, Json>,
}

/// An object, or in the short form a list of the first two fields: `["8,1,1", 0.5]`.
#[derive(Deserialize)]
#[serde(expecting = "a result with `time` and `parameters`")]
struct Entry<'a> {
    parameters: &'a RawValue,
    time: Scalar,
    #[serde(borrow, default)]
    kernel: Text<'a>,
}

/// It keeps all that `database.json` needs to be written back unchanged.
pub struct Section {
    /// All but `results` and `parameter_names`.
    pub fields: BTreeMap<String, Json>,
    /// Usually one. Only CLTune put several kernels in a file.
    pub stretches: Vec<Stretch>,
}

/// Neighbouring results that have the same kernel and parameters.
#[derive(Default)]
pub struct Stretch {
    pub kernel: String,
    pub names: Vec<String>,
    /// A value for each name, result after result.
    pub values: Vec<i64>,
    /// In milliseconds. A word in place of a time is NaN.
    pub times: Vec<f64>,
}

impl Stretch {
    pub fn new(kernel: &str, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            kernel: kernel.to_owned(),
            names: names.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    pub fn results(&self) -> impl Iterator<Item = (&[i64], f64)> {
        let values = self.values.chunks(self.names.len().max(1));
        values.zip(self.times.iter().copied())
    }
}

fn text_of(json: &Json) -> String {
    Scalar::from(json.clone()).value.to_string()
}

fn precision_of(json: &Json) -> String {
    precision::canonical(&Scalar::from(json.clone()).loose().to_string())
}

impl Section {
    /// `written` is from `text`.
    pub fn new(written: Written<'_>, text: &str) -> Result<Self> {
        let (fields, stretches) = (written.fields, Vec::new());
        limits::check_names(fields.len(), "fields")?;
        for (name, value) in fields.iter().filter(|field| !field.0.starts_with("best_")) {
            limits::check_name(name).and(limits::check_name(&text_of(value)))?;
        }
        let (mut section, names) = (Self { fields, stretches }, written.parameter_names);
        for entry in &written.results {
            let raw = entry.parameters;
            let added = match raw.get().starts_with('"') {
                true => section.add_short(entry, &names),
                false => json::within(text, raw, |settings| section.add_long(entry, settings)),
            };
            added.map_err(|error| log::at(error, text, raw.get()))?;
        }
        if section.stretches.is_empty() {
            section.stretches.push(Stretch::new("", names));
        }
        Ok(section)
    }

    fn add_short(&mut self, entry: &Entry<'_>, names: &[&str]) -> Result<()> {
        let list = entry.parameters.get().trim_matches('"');
        let values: Option<Vec<_>> = list.split(',').map(|it| it.trim().parse().ok()).collect();
        match values.filter(|values| values.len() == names.len()) {
            Some(values) => self.add(entry, names, &values),
            None => Err(Error::new(format!(
                "the result `{list}` is not one whole number for each of `parameter_names`"
            ))),
        }
    }

    fn add_long(&mut self, entry: &Entry<'_>, mut settings: Fields<'_, Scalar>) -> Result<()> {
        // CLTune wrote them in any order.
        settings.0.sort_by(|a, b| a.0.as_ref().cmp(b.0.as_ref()));
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (name, value) in settings.iter() {
            match (name, value.loose()) {
                ("PRECISION", Value::Int(stated)) => self.state_precision(stated)?,
                (_, Value::Int(value)) => {
                    names.push(name);
                    values.push(value);
                }
                (_, value) => return Err(Error::new(format!("`{value}` is not a whole number"))),
            }
        }
        if names.is_empty() {
            return Err(Error::new("the result has no parameters"));
        }
        self.add(entry, &names, &values)
    }

    fn state_precision(&mut self, stated: i64) -> Result<()> {
        let stated = Json::from(stated.to_string());
        let known = self.fields.entry("precision".to_owned());
        let known = known.or_insert_with(|| stated.clone());
        if *known == stated || precision_of(known) == precision_of(&stated) {
            return Ok(());
        }
        let (stated, known) = (text_of(&stated), text_of(known));
        Err(Error::new(format!(
            "precision {stated} contradicts the precision {known} stated earlier in the file"
        )))
    }

    fn add(&mut self, entry: &Entry<'_>, names: &[&str], values: &[i64]) -> Result<()> {
        let goes_on = |last: &mut Stretch| last.kernel == entry.kernel.0 && last.names == names;
        let mut stretch = match self.stretches.pop_if(goes_on) {
            Some(last) => last,
            None => {
                rows::check_names(names.iter().copied())?;
                Stretch::new(&entry.kernel.0, names.iter().copied())
            }
        };
        stretch.values.extend(values);
        stretch.times.push(entry.time.number());
        self.stretches.push(stretch);
        Ok(())
    }

    /// One draft for each kernel that the results name.
    pub fn drafts(&self) -> Result<Vec<Draft>> {
        let (mut kernels, mut drafts, mut row) = (Vec::new(), Vec::new(), Vec::new());
        for stretch in self.stretches.iter().filter(|it| !it.times.is_empty()) {
            let at = kernels
                .iter()
                .take_while(|it| **it != &stretch.kernel)
                .count();
            if at == kernels.len() {
                limits::check_names(at + 1, "kernels")?;
                kernels.push(&stretch.kernel);
                drafts.push(self.empty_draft(&stretch.kernel));
            }
            for (values, time) in stretch.results() {
                row.clear();
                row.extend(stretch.names.iter().zip(values.iter().map(|&it| it.into())));
                let outcome = Outcome::timed(time, Unit::Milliseconds);
                rows::push(&mut drafts[at].run.measurements, &row, outcome)?;
            }
        }
        Ok(drafts)
    }

    fn empty_draft(&self, kernel: &str) -> Draft {
        let field = |name: &str| self.fields.get(name).map(text_of);
        let mut draft = new_draft(
            "clblast",
            &field("kernel_family").unwrap_or_default(),
            kernel,
        );
        draft.run.precision = precision_of(self.fields.get("precision").unwrap_or_default());
        // CLTune's files have only the driver's own words.
        let identity = |name, raw| field(name).or(field(raw)).unwrap_or_default();
        draft.device.vendor = identity(VENDOR, "device_vendor");
        draft.device.kind = identity(TYPE, "device_type");
        draft.device.architecture = identity(ARCHITECTURE, "device_architecture");
        draft.device.name = identity(NAME, "device");
        let taken = [
            "kernel_family",
            "precision",
            VENDOR,
            TYPE,
            ARCHITECTURE,
            NAME,
        ];
        for (name, value) in &self.fields {
            if !name.starts_with("best_") && !taken.contains(&name.as_str()) {
                add_field(&mut draft, name, &text_of(value));
            }
        }
        if !kernel.is_empty() {
            draft.note("kernel", kernel);
        }
        draft
    }
}

pub const VENDOR: &str = "clblast_device_vendor";
pub const TYPE: &str = "clblast_device_type";
pub const ARCHITECTURE: &str = "clblast_device_architecture";
pub const NAME: &str = "clblast_device_name";

/// The family `xgemm_11` is stage 11 of tunedb's kernel `xgemm`. `kernel` is CLBlast's name for the code that ran.
pub fn new_draft(tuner: &str, family: &str, kernel: &str) -> Draft {
    let is_numbered = |(_, stage): &(&str, &str)| stage.parse::<u32>().is_ok();
    let split = family.rsplit_once('_').filter(is_numbered);
    let (family, stage) = match (split.unwrap_or((family, "")), kernel) {
        // Until 2016 these were stages of xgemv.
        (("xgemv", _), "XgemvFast") => ("xgemv_fast", ""),
        (("xgemv", _), "XgemvFastRot") => ("xgemv_fast_rot", ""),
        (split, _) => split,
    };
    let mut draft = Draft::new(tuner, family);
    draft.run.stage = stage.to_owned();
    draft
}

/// Files a top-level field under the run's sizes or its header.
pub fn add_field(draft: &mut Draft, name: &str, value: &str) {
    match (name.strip_prefix("arg_"), value, value.parse()) {
        // CLBlast's script respells these, so that old and new runs compare equal.
        (Some("alpha" | "beta"), "2.00", _) => draft.note(name, "2.000000"),
        (Some("alpha" | "beta"), "2.00+0.50i", _) => draft.note(name, "2+0.5i"),
        (Some("alpha" | "beta") | None, ..) | (.., Err(_)) => draft.note(name, value),
        (Some(axis), _, Ok(size)) => _ = draft.run.sizes.insert(axis.to_owned(), size),
    }
}
