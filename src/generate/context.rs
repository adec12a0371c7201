//! The template context. Its names are a promise: add to them, and never change one.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::banner;
use super::entries::Entry;
use super::job::{Job, Rendering, Share};
use super::rust;
use super::templates::Templates;
use crate::answer::{Params, RowRef};
use crate::devices::{Level, Place, PlaceId};
use crate::error::{Error, Result};
use crate::model::{Parameter, Value};
use crate::naming;
use crate::select::{KernelTable, Origin, Table};

const VERSION: u32 = 1;
/// The variables that cost next to nothing. Tera lists them for a template that misspells one.
const ALWAYS: [&str; 7] = [
    "version",
    "policy",
    "notice",
    "banner",
    "kernels",
    "kernel",
    "precision",
];

#[derive(Serialize)]
struct Named<T> {
    name: String,
    value: T,
}

#[derive(Serialize)]
struct RowView<'a> {
    kernel: &'a str,
    precision: String,
    level: Level,
    r#type: &'a str,
    vendor: &'a str,
    architecture: &'a str,
    device: &'a str,
    backend: &'a str,
    origin: Origin,
    size: Vec<Named<u64>>,
    keys: Vec<Named<String>>,
    params: Vec<Named<Value>>,
    values: Params,
    runners_up: Vec<Vec<Named<Value>>>,
}

fn value(view: &impl Serialize) -> Result<tera::Value> {
    tera::Value::try_from_serializable(view).map_err(Error::new)
}

/// Makes the context of each file of one rendering.
pub struct Variables<'a> {
    table: &'a Table,
    kernels: &'a [&'a KernelTable],
    templates: &'a Templates,
    rust: rust::Names,
    how: Rendering<'a>,
    /// The variable `kernels`.
    listed: Result<tera::Value>,
}

impl<'a> Variables<'a> {
    pub fn new(
        table: &'a Table,
        kernels: &'a [&'a KernelTable],
        templates: &'a Templates,
        how: Rendering<'a>,
    ) -> Self {
        Self {
            table,
            kernels,
            templates,
            rust: rust::Names::new(table),
            how,
            listed: value(&Vec::from_iter(kernels.iter().copied().map(kernel_view))),
        }
    }

    /// Of the other variables, only those that the template may `read` are made: they are large, or fail for some kernels.
    ///
    /// `modules` are the Rust files to put inline.
    pub fn context(
        &self,
        job: &Job<'_>,
        read: &HashSet<&str>,
        modules: &BTreeMap<String, String>,
    ) -> Result<tera::Context> {
        let (table, kernels, templates) = (self.table, self.kernels, self.templates);
        let mut context = tera::Context::new();
        for name in BTreeSet::from_iter(ALWAYS.into_iter().chain(read.iter().copied())) {
            if let Some(value) = job.share.as_ref().and_then(|share| of_share(name, share)) {
                context.insert_value(name.to_owned(), value?);
                continue;
            }
            let value = match (name, job.kernel, job.precision.as_deref()) {
                ("version", ..) => value(&VERSION),
                ("policy", ..) => value(&table.policy.name()),
                ("notice", ..) => value(&table.contents.settings.notice),
                ("banner", ..) => value(&banner::line(templates, &job.path)),
                ("path", ..) => value(&job.path),
                ("text", ..) if job.text.is_some() => value(&job.text),
                ("kernels", ..) => self.listed.clone(),
                ("kernel", Some(kernel), _) => value(&kernel_view(kernel)),
                ("precision", _, Some(precision)) => value(&precision),
                ("devices", ..) => value(&devices(table, kernels)),
                ("rows", kernel, precision) => {
                    let kernels = kernel.as_ref().map_or(kernels, std::slice::from_ref);
                    let rows = kernels.iter().flat_map(|kernel| table.rows_of(kernel));
                    let rows = rows.filter(|row| {
                        precision.is_none_or(|precision| precision == row.sheet.precision)
                    });
                    value(&Vec::from_iter(rows.map(|row| row_view(row.into()))))
                }
                ("rust", Some(kernel), _) => {
                    value(&rust::module(table, &self.rust, kernel, self.how.inline)?)
                }
                ("rust", None, _) => value(&rust::root(
                    table,
                    &self.rust,
                    kernels,
                    self.how.others,
                    modules,
                )),
                (name, kernel, precision) => {
                    let set = templates
                        .built_in
                        .iter()
                        .find(|set| set.name.replace('-', "_") == name);
                    let Some((variable, kernel)) = set.and_then(|set| set.variable).zip(kernel)
                    else {
                        continue;
                    };
                    variable(table, kernel, precision)
                }
            };
            context.insert_value(name.to_owned(), value?);
        }
        Ok(context)
    }
}

/// The variables of a file that has a share of the rows.
fn of_share(name: &str, share: &Share<'_>) -> Option<Result<tera::Value>> {
    Some(match name {
        "device" => value(share.subject.device.as_ref()?),
        "size" => value(&share.subject.size),
        "key" => value(&share.subject.key),
        "precisions" => value(&share.precisions),
        "rows" => value(&Vec::from_iter(share.entries.iter().cloned().map(row_view))),
        _ => return None,
    })
}

fn kernel_view(table: &KernelTable) -> Json {
    let kernel = &table.kernel;
    let parameter =
        |p: &Parameter| json!({ "name": p.name, "type": p.kind.name(), "optional": p.optional });
    json!({
        "name": kernel.name,
        "module": naming::kernel_stem(&kernel.name),
        "parameters": Vec::from_iter(kernel.parameters.iter().map(parameter)),
        "axes": kernel.axes,
        "keys": Vec::from_iter(kernel.keys.keys()),
        "precisions": Vec::from_iter(table.by_precision().map(|sheets| &sheets[0].precision)),
    })
}

fn named<N: Into<String>, T>(entries: impl Iterator<Item = (N, T)>) -> Vec<Named<T>> {
    Vec::from_iter(entries.map(|(name, value)| Named {
        name: name.into(),
        value,
    }))
}

fn row_view(entry: Entry<'_>) -> RowView<'_> {
    let (row, kernel, place) = (entry.row, entry.row.kernel(), entry.row.place());
    let listed = |params: &Params| named(params.iter().map(|(name, value)| (name, value.clone())));
    let runners_up = (row.rank + 1..row.row.candidates.len()).map(|rank| RowRef { rank, ..row });
    RowView {
        kernel: &kernel.name,
        precision: entry.precision,
        level: place.level,
        r#type: &place.label.kind,
        vendor: &place.label.vendor,
        architecture: &place.label.architecture,
        device: &place.label.name,
        backend: &place.backend,
        origin: row.row.origin,
        size: named(kernel.axes.iter().zip(entry.size)),
        keys: named(kernel.keys.keys().zip(entry.keys)),
        params: listed(&entry.params),
        values: entry.params,
        runners_up: runners_up.map(|row| listed(&row.params())).collect(),
    }
}

fn devices(table: &Table, kernels: &[&KernelTable]) -> Vec<Json> {
    let mut tuned: BTreeMap<PlaceId, [BTreeSet<&String>; 2]> = BTreeMap::new();
    let rows = kernels.iter().flat_map(|kernel| table.rows_of(kernel));
    for row in rows.filter(|row| table.is_tuned(row.row)) {
        let [kernels, precisions] = tuned.entry(row.row.place).or_default();
        kernels.insert(&row.kernel().name);
        precisions.insert(&row.sheet.measured);
    }
    let view = |(place, [kernels, precisions]): (PlaceId, [BTreeSet<&String>; 2])| {
        let Place { label, backend, .. } = table.directory.get(place);
        let precisions = table
            .precisions
            .iter()
            .filter(|name| precisions.contains(name));
        json!({
            "name": label.name,
            "vendor": label.vendor,
            "type": label.kind,
            "architecture": label.architecture,
            "backend": backend,
            "kernels": kernels,
            "precisions": Vec::from_iter(precisions),
        })
    };
    tuned.into_iter().map(view).collect()
}
