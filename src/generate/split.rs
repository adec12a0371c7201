//! Shares rows out among files, for a template whose name has a device, a size or a key.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::entries::{Entry, answers};
use crate::answer::{Request, RowRef};
use crate::error::Result;
use crate::model::{DeviceInfo, Keys, Scope, Sizes};
use crate::select::{KernelTable, Table};

/// The device that a file is for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FileDevice {
    pub name: String,
    vendor: String,
    r#type: String,
    architecture: String,
    pub backend: String,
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

    /// Some cards are told apart only by their architecture, or have rows for each backend.
    pub fn title(&self) -> String {
        let is_plain = self.name.contains(char::is_numeric);
        let architecture = if is_plain { "" } else { &self.architecture };
        format!("{} {architecture} {}", self.name, self.backend)
    }
}

/// What the placeholders of one file stand for, apart from the precision.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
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
    pub fn has(self, placeholder: &str) -> bool {
        self.names(placeholder).any(str::is_empty)
    }

    /// The rest of each placeholder that starts so.
    fn names(self, start: &str) -> impl Iterator<Item = &'a str> {
        let opened = self.0.split('{').skip(1);
        opened.filter_map(move |rest| rest.split_once('}')?.0.strip_prefix(start))
    }

    /// The path, with a word in place of each placeholder that has one.
    pub fn fill(self, word: impl Fn(&str) -> Option<String>) -> String {
        let mut pieces = self.0.split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |path, piece| {
            let placeholder = piece.split_once('}');
            let filled = placeholder.and_then(|(name, rest)| Some(word(name)? + rest));
            path + &filled.unwrap_or_else(|| format!("{{{piece}"))
        })
    }

    pub fn is_by_device(self) -> bool {
        self.has("device") || self.has("spelling")
    }

    pub fn splits_rows(self) -> bool {
        let mut named = self.names("size.").chain(self.names("key."));
        self.is_by_device() || self.has("keys") || named.next().is_some()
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
            let has_axis = |axis| kernel.axes.iter().any(|own| own == axis);
            let has_key = |key| kernel.keys.contains_key(key);
            if !self.names("size.").all(has_axis) || !self.names("key.").all(has_key) {
                continue;
            }
            let entries = match asked {
                Some(asked) => answers(table, source, asked)?,
                None => table.rows_of(source).map(Entry::from).collect(),
            };
            for entry in entries {
                let mut subject = Subject {
                    kernel: self.has("kernel").then_some(&kernel.name),
                    device: None,
                    size: Sizes::from_iter(kernel.axes.iter().cloned().zip(entry.size.clone())),
                    key: Keys::from_iter(kernel.keys.keys().cloned().zip(entry.keys.clone())),
                };
                let names = |start, name: &String| self.names(start).any(|own| own == name);
                subject.size.retain(|axis, _| names("size.", axis));
                subject
                    .key
                    .retain(|key, _| self.has("keys") || names("key.", key));
                let precision = self.has("precision").then(|| entry.precision.clone());
                for device in self.devices(entry.row, asked) {
                    subject.device = device;
                    let precisions = files.entry(subject.clone()).or_default();
                    let rows = precisions.entry(precision.clone()).or_default();
                    rows.push(entry.clone());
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
            Some(Scope {
                device, backend, ..
            }) => vec![Some(FileDevice::new(&device.name, device, backend, true))],
            None if !row.table.is_tuned(row.row) => Vec::new(),
            None if self.has("spelling") => {
                let card = row.table.directory.card_of(row.row.place);
                let names = BTreeSet::from_iter(&row.table.directory.get(card).spellings);
                names.into_iter().map(named).collect()
            }
            None => vec![named(&place.label.name)],
        }
    }
}
