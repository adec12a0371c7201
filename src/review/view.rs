//! Rows as JSON shows them. The keys are a promise.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use crate::model::{Kernel, Value, pairs};
use crate::table::{Answer, Candidate, Directory, Place, Row, Sheet};

pub type Object = Map<String, Json>;

pub fn params(kernel: &Kernel, config: &[Value]) -> Object {
    kernel
        .typed(config)
        .map(|(name, value)| (name.to_owned(), json!(value)))
        .collect()
}

/// A value without JSON's quotes.
pub fn plain(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// `A=1 B=2`.
pub fn show(object: &Object) -> String {
    pairs(object.iter().map(|(name, value)| (name, plain(value))))
}

pub fn stated(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// Where a row stands. What does not apply is null.
#[derive(Clone, Serialize)]
pub struct Spot {
    pub kernel: String,
    pub precision: String,
    pub level: &'static str,
    pub r#type: Option<String>,
    pub vendor: Option<String>,
    pub architecture: Option<String>,
    pub device: Option<String>,
    pub backend: Option<String>,
    pub size: Option<Object>,
    pub key: Option<Object>,
    /// The place, for people.
    #[serde(skip)]
    pub title: String,
}

impl Spot {
    pub fn new(
        kernel: &Kernel,
        precision: &str,
        keys: &[String],
        place: &Place,
        size: &[u64],
    ) -> Self {
        let object = |object: Object| (!object.is_empty()).then_some(object);
        Self {
            kernel: kernel.name.clone(),
            precision: precision.to_owned(),
            level: place.level.as_str(),
            r#type: stated(&place.label.kind),
            vendor: stated(&place.label.vendor),
            architecture: stated(&place.label.architecture),
            device: stated(&place.label.name),
            backend: stated(&place.backend),
            size: object(
                kernel
                    .axes
                    .iter()
                    .cloned()
                    .zip(size.iter().map(|size| json!(size)))
                    .collect(),
            ),
            key: object(
                kernel
                    .keys
                    .keys()
                    .cloned()
                    .zip(keys.iter().map(|key| json!(key)))
                    .collect(),
            ),
            title: place.title(),
        }
    }

    pub fn of(directory: &Directory, kernel: &Kernel, sheet: &Sheet, row: &Row) -> Self {
        Self::new(
            kernel,
            &sheet.precision,
            &sheet.keys,
            directory.get(row.place),
            &row.size,
        )
    }

    /// The sizes and the keys that are set: `m=8 transposed=true`.
    pub fn problem(&self) -> String {
        let all = self
            .size
            .iter()
            .chain(&self.key)
            .flatten()
            .filter(|(_, value)| *value != "");
        show(
            &all.map(|(name, value)| (name.clone(), value.clone()))
                .collect(),
        )
    }

    /// `xgemm f32 m=8`.
    pub fn table(&self) -> String {
        format!("{} {} {}", self.kernel, self.precision, self.problem())
            .trim_end()
            .to_owned()
    }
}

#[derive(Serialize)]
pub struct RowView {
    #[serde(flatten)]
    pub spot: Spot,
    pub params: Object,
    pub origin: &'static str,
}

impl RowView {
    pub fn new(directory: &Directory, kernel: &Kernel, sheet: &Sheet, row: &Row) -> Self {
        Self {
            spot: Spot::of(directory, kernel, sheet, row),
            params: params(kernel, sheet.chosen(row)),
            origin: row.origin.name(),
        }
    }
}

/// One answer of `lookup`.
#[derive(Serialize)]
pub struct Choice {
    pub params: Object,
    #[serde(flatten)]
    pub spot: Spot,
    /// A runner-up's is `runner-up`.
    pub origin: &'static str,
    pub measured_precision: String,
    pub keys_match: bool,
    pub work_group_size: Option<u64>,
    pub local_memory: Option<u64>,
    pub notes: Vec<String>,
}

impl Choice {
    pub fn new(
        directory: &Directory,
        kernel: &Kernel,
        answer: &Answer<'_>,
        candidate: &Candidate<'_>,
    ) -> Self {
        let Answer {
            sheet,
            precision,
            keys_match,
            ..
        } = answer;
        let mut spot = Spot::of(directory, kernel, sheet, candidate.row);
        spot.precision.clone_from(precision);
        let mut notes = Vec::new();
        if answer.is_borrowed() {
            notes.push(format!(
                "nothing was measured in {precision}; this is a fallback from {}",
                sheet.measured
            ));
        }
        if !keys_match {
            notes.push(format!(
                "no row has the keys asked for; the closest are {}",
                pairs(kernel.keys.keys().zip(&sheet.keys))
            ));
        }
        Self {
            params: params(kernel, candidate.config),
            spot,
            origin: if candidate.rank == 0 {
                candidate.row.origin.name()
            } else {
                "runner-up"
            },
            measured_precision: sheet.measured.clone(),
            keys_match: *keys_match,
            work_group_size: candidate.demand.work_group_size,
            local_memory: candidate.demand.local_memory,
            notes,
        }
    }
}
