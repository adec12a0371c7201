//! The rows of a table, with names in place of numbers. Their JSON keys are a promise.

use serde::{Serialize, Serializer};

use super::params::Params;
use crate::devices::{Level, Place};
use crate::model::{Kernel, Parameter, Pin, Value, pairs};
use crate::select::{KernelTable, Origin, PackedRow, PartEvidence, Profile, Sheet, Table};

pub fn stated(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

fn map_or_null<S: Serializer>(
    entries: &[(String, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match entries {
        [] => serializer.serialize_none(),
        _ => serializer.collect_map(entries.iter().map(|(name, value)| (name, value))),
    }
}

/// What a row is for: a kernel, a precision, a device or a group of devices, and a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The kernel's name.
    pub kernel: String,
    /// Such as `f32`.
    pub precision: String,
    /// Whether the row is one device's, or a fallback. The fields of narrower levels are none.
    pub level: Level,
    /// `GPU`, `CPU` or `accelerator`.
    #[serde(rename = "type")]
    pub device_type: Option<String>,
    /// Such as `NVIDIA`.
    pub vendor: Option<String>,
    /// Such as `SM9.0`.
    pub architecture: Option<String>,
    /// The device's name.
    pub device: Option<String>,
    /// Such as `Vulkan`, if the device's runs stated one.
    pub backend: Option<String>,
    /// The size that was tuned, on each of the kernel's axes in their order.
    #[serde(serialize_with = "map_or_null")]
    pub size: Vec<(String, u64)>,
    /// The value of each of the kernel's keys.
    #[serde(rename = "key", serialize_with = "map_or_null")]
    pub keys: Vec<(String, String)>,
    /// The device or the group, for people: `NVIDIA H200`, `other NVIDIA GPUs`.
    #[serde(skip)]
    pub title: String,
}

impl Location {
    pub(crate) fn new(
        kernel: &Kernel,
        precision: &str,
        keys: &[String],
        place: &Place,
        size: &[u64],
    ) -> Self {
        Self {
            kernel: kernel.name.clone(),
            precision: precision.to_owned(),
            level: place.level,
            device_type: stated(&place.label.kind),
            vendor: stated(&place.label.vendor),
            architecture: stated(&place.label.architecture),
            device: stated(&place.label.name),
            backend: stated(&place.backend),
            size: kernel
                .axes
                .iter()
                .cloned()
                .zip(size.iter().copied())
                .collect(),
            keys: kernel
                .keys
                .keys()
                .cloned()
                .zip(keys.iter().cloned())
                .collect(),
            title: place.title(),
        }
    }

    /// The sizes and the keys that are set, for people: `m=8 transposed=true`.
    pub fn problem(&self) -> String {
        let sizes = self
            .size
            .iter()
            .map(|(axis, size)| (axis, size.to_string()));
        let keys = self.keys.iter().map(|(name, value)| (name, value.clone()));
        pairs(sizes.chain(keys).filter(|(_, value)| !value.is_empty()))
    }

    /// All but the device, for people: `xgemm f32 m=8`.
    pub fn subject(&self) -> String {
        format!("{} {} {}", self.kernel, self.precision, self.problem())
            .trim_end()
            .to_owned()
    }
}

/// One row of a [`Table`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// What it is for.
    #[serde(flatten)]
    pub location: Location,
    /// Its configuration.
    pub params: Params,
    /// Where that comes from.
    pub origin: Origin,
}

/// One candidate of a packed row, with all that it takes to read it.
#[derive(Clone, Copy)]
pub struct RowRef<'a> {
    pub table: &'a Table,
    pub source: &'a KernelTable,
    pub sheet: &'a Sheet,
    pub row: &'a PackedRow,
    /// 0 for the row's own configuration.
    pub rank: usize,
}

impl<'a> RowRef<'a> {
    pub fn kernel(&self) -> &'a Kernel {
        &self.source.kernel
    }

    pub fn place(&self) -> &'a Place {
        self.table.directory.get(self.row.place)
    }

    pub fn config(&self) -> &'a [Value] {
        &self.sheet.configs[self.sheet.candidate(self.row, self.rank) as usize]
    }

    pub fn params(&self) -> Params {
        Params::new(self.kernel(), self.config())
    }

    /// Each part's evidence with the profiles that the row rests on. An export has none.
    pub fn behind(&self) -> impl Iterator<Item = (&'a PartEvidence, Vec<&'a Profile>)> + use<'a> {
        let evidence = &self.source.evidence[..];
        self.row
            .reasons
            .parts
            .iter()
            .map(|basis| (basis.part(evidence), basis.profiles(evidence).collect()))
    }

    /// The pin that gives this configuration.
    pub fn pin(&self) -> Option<&'a Pin> {
        let is_pinned = self.rank == 0 && self.row.origin == Origin::Pinned;
        let index = self.row.reasons.pin.filter(|_| is_pinned)?;
        self.table.contents.overrides.pins.get(index)
    }

    pub fn location(&self) -> Location {
        Location::new(
            self.kernel(),
            &self.sheet.precision,
            &self.sheet.keys,
            self.place(),
            &self.row.size,
        )
    }

    /// The configuration in another version of the kernel.
    pub fn config_in(&self, kernel: &Kernel) -> Vec<Value> {
        let value = |p: &Parameter| {
            let own = self.kernel();
            let renamed = || {
                own.parameter_names()
                    .position(|name| kernel.former.parameter(name) == p.name)
            };
            own.parameter(own.former.parameter(&p.name))
                .or_else(renamed)
                .map_or(&p.default, |at| &self.config()[at])
                .clone()
        };
        kernel.parameters.iter().map(value).collect()
    }
}

impl Table {
    /// Every row, by kernel, precision, keys, device and size. A fallback follows the devices that it covers.
    pub fn rows(&self) -> impl Iterator<Item = Row> + '_ {
        let rows = self.kernels.iter().flat_map(|source| self.rows_of(source));
        rows.map(|row| Row {
            location: row.location(),
            params: row.params(),
            origin: row.row.origin,
        })
    }

    pub(crate) fn rows_of<'a>(
        &'a self,
        source: &'a KernelTable,
    ) -> impl Iterator<Item = RowRef<'a>> {
        source.sheets.iter().flat_map(move |sheet| {
            sheet.listed().into_iter().map(move |row| RowRef {
                table: self,
                source,
                sheet,
                row,
                rank: 0,
            })
        })
    }
}
