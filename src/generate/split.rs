//! Shares rows out among files, for a template whose name has a device, a size or a key.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::entries::{Entry, answers};
use crate::answer::{Request, RowRef};
use crate::error::Result;
use crate::model::{DeviceInfo, Keys, Sizes};
use crate::naming;
use crate::select::{KernelTable, Table};

/// The device that a file is for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FileDevice {
    pub name: String,
    vendor: String,
    r#type: String,
    architecture: String,
    backend: String,
    /// Whether `generate` was asked for this device.
    asked: bool,
}

impl FileDevice {
    fn new(name: &str, device: &DeviceInfo, backend: &str, asked: bool) -> Self {
        Self {
            name: name.to_owned(),
            vendor: device.vendor.clone(),
            r#type: device.kind.clone(),
            architecture: device.architecture.clone(),
            backend: backend.to_owned(),
            asked,
        }
    }
}

/// What the placeholders of one file stand for, apart from the precision.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject<'a> {
    pub kernel: Option<&'a str>,
    pub device: Option<FileDevice>,
    pub size: Sizes,
    pub key: Keys,
}

/// The rows of each file, by its subject and its precision.
pub type Files<'a> = BTreeMap<Subject<'a>, BTreeMap<Option<String>, Vec<Entry<'a>>>>;

/// A template's name, without `.tera`.
#[derive(Clone, Copy)]
pub struct Pattern<'a>(pub &'a str);

impl<'a> Pattern<'a> {
    fn has(self, placeholder: &str) -> bool {
        self.names(placeholder).any(str::is_empty)
    }

    /// The rest of each placeholder that starts so.
    fn names(self, start: &str) -> impl Iterator<Item = &'a str> {
        let opened = self.0.split('{').skip(1);
        opened.filter_map(move |rest| rest.split_once('}')?.0.strip_prefix(start))
    }

    pub fn is_by_device(self) -> bool {
        self.has("device") || self.has("spelling")
    }

    pub fn splits_rows(self) -> bool {
        self.is_by_device()
            || self.has("keys")
            || self
                .names("size.")
                .chain(self.names("key."))
                .next()
                .is_some()
    }

    /// With `asked`, a file by device is made for that device alone.
    pub fn files<'t>(
        self,
        table: &'t Table,
        kernels: &[&'t KernelTable],
        asked: Option<&Request>,
    ) -> Result<Files<'t>> {
        let asked = asked.filter(|_| self.is_by_device());
        let mut files = Files::new();
        for source in kernels {
            let kernel = &source.kernel;
            if !self
                .names("size.")
                .all(|axis| kernel.axes.iter().any(|own| own == axis))
                || !self.names("key.").all(|key| kernel.keys.contains_key(key))
            {
                continue;
            }
            let entries = match asked {
                Some(asked) => answers(table, source, asked)?,
                None => table.rows_of(source).map(Entry::from).collect(),
            };
            for entry in entries {
                let size = kernel.axes.iter().cloned().zip(entry.size.iter().copied());
                let key = kernel.keys.keys().cloned().zip(entry.keys.iter().cloned());
                let subject = Subject {
                    kernel: self.has("kernel").then_some(&kernel.name),
                    device: None,
                    size: size
                        .filter(|(axis, _)| self.has(&format!("size.{axis}")))
                        .collect(),
                    key: key
                        .filter(|(key, _)| self.has("keys") || self.has(&format!("key.{key}")))
                        .collect(),
                };
                let precision = self.has("precision").then(|| entry.precision.clone());
                for device in self.devices(entry.row, asked) {
                    let precisions = files
                        .entry(Subject {
                            device,
                            ..subject.clone()
                        })
                        .or_default();
                    precisions
                        .entry(precision.clone())
                        .or_default()
                        .push(entry.clone());
                }
            }
        }
        Ok(files)
    }

    /// One for each file that the row goes into.
    fn devices(self, row: RowRef<'_>, asked: Option<&Request>) -> Vec<Option<FileDevice>> {
        let place = row.place();
        let named =
            |name: &String| Some(FileDevice::new(name, &place.label, &place.backend, false));
        match asked.map(|asked| &asked.scope) {
            _ if !self.is_by_device() => vec![None],
            Some(scope) => vec![Some(FileDevice::new(
                &scope.device.name,
                &scope.device,
                &scope.backend,
                true,
            ))],
            None if !row.table.is_tuned(row.row) => Vec::new(),
            None if self.has("spelling") => {
                let card = row.table.directory.card_of(row.row.place);
                let names = BTreeSet::from_iter(&row.table.directory.get(card).spellings);
                names.into_iter().map(named).collect()
            }
            None => vec![named(&place.label.name)],
        }
    }

    /// The file's path. What users named becomes an identifier, which is safe on every system.
    pub fn path(self, subject: &Subject<'_>, precision: Option<&str>) -> String {
        let word = |text: &str| {
            if text.is_empty() {
                "none".to_owned()
            } else {
                naming::identifier(text, "x")
            }
        };
        let mut path = self.0.to_owned();
        let mut fill = |placeholder: &str, text: &str| {
            path = path.replace(&format!("{{{placeholder}}}"), text)
        };
        fill(
            "kernel",
            &naming::kernel_stem(subject.kernel.unwrap_or_default()),
        );
        fill(
            "precision",
            &naming::identifier(precision.unwrap_or_default(), "precision"),
        );
        if let Some(FileDevice {
            name,
            architecture,
            backend,
            ..
        }) = &subject.device
        {
            // Some cards are told apart only by their architecture, or have rows for each backend.
            let architecture = if name.contains(char::is_numeric) {
                ""
            } else {
                architecture
            };
            fill(
                "device",
                &word(
                    format!("{name} {architecture} {backend}")
                        .trim()
                        .to_lowercase()
                        .as_str(),
                ),
            );
            fill(
                "spelling",
                &naming::file_name(format!("{name} {backend}").trim()),
            );
        }
        for (axis, size) in &subject.size {
            fill(&format!("size.{axis}"), &size.to_string());
        }
        for (key, value) in &subject.key {
            fill(&format!("key.{key}"), &word(value));
        }
        fill(
            "keys",
            &Vec::from_iter(subject.key.values().map(|value| word(value))).join("-"),
        );
        path
    }
}
