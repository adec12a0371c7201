//! The template context. Its names are a promise: add to them, and never change one.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use super::banner;
use super::entries::Entry;
use super::job::{Job, Share};
use super::rust;
use super::templates::Templates;
use crate::answer::{Params, RowRef};
use crate::devices::{Level, PlaceId};
use crate::error::{Error, Result};
use crate::model::Value;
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
struct ParameterView<'a> {
    name: &'a str,
    r#type: &'a str,
    optional: bool,
}

#[derive(Serialize)]
struct KernelView<'a> {
    name: &'a str,
    module: String,
    parameters: Vec<ParameterView<'a>>,
    axes: &'a [String],
    keys: Vec<&'a String>,
    precisions: Vec<&'a str>,
}

#[derive(Serialize)]
struct RowView<'a> {
    kernel: &'a str,
    precision: &'a str,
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

#[derive(Serialize)]
struct DeviceView<'a> {
    name: &'a str,
    vendor: &'a str,
    r#type: &'a str,
    architecture: &'a str,
    backend: &'a str,
    kernels: Vec<&'a str>,
    precisions: Vec<&'a str>,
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
    /// Whether all Rust goes into one file.
    inline: bool,
    /// The variable `kernels`.
    listed: Result<tera::Value>,
}

impl<'a> Variables<'a> {
    pub fn new(
        table: &'a Table,
        kernels: &'a [&'a KernelTable],
        templates: &'a Templates,
        inline: bool,
    ) -> Self {
        Self {
            table,
            kernels,
            templates,
            rust: rust::Names::new(table),

            inline,
            listed: value(&Vec::from_iter(
                kernels.iter().map(|kernel| kernel_view(kernel)),
            )),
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
        let Self {
            table,
            kernels,
            templates,
            ..
        } = *self;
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
                ("banner", ..) => value(&banner::line(
                    &banner::mark(&templates.name, &job.path),
                    templates.built_in,
                )),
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
                    value(&Vec::from_iter(rows.map(row_view)))
                }
                ("rust", Some(kernel), _) => rust::module(table, &self.rust, kernel, self.inline),
                ("rust", None, _) => value(&rust::root(table, &self.rust, kernels, modules)),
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
        "rows" => value(&Vec::from_iter(share.entries.iter().map(entry_view))),
        _ => return None,
    })
}

fn entry_view<'a>(entry: &'a Entry<'_>) -> RowView<'a> {
    let kernel = entry.row.kernel();
    RowView {
        precision: &entry.precision,
        size: named(kernel.axes.iter().zip(entry.size.iter().copied())),
        keys: named(kernel.keys.keys().zip(entry.keys.iter().cloned())),
        params: named(
            entry
                .params
                .iter()
                .map(|(name, value)| (name, value.clone())),
        ),
        values: entry.params.clone(),
        ..row_view(entry.row)
    }
}

fn kernel_view(table: &KernelTable) -> KernelView<'_> {
    let kernel = &table.kernel;
    KernelView {
        name: &kernel.name,
        module: naming::kernel_stem(&kernel.name),
        parameters: kernel
            .parameters
            .iter()
            .map(|p| ParameterView {
                name: &p.name,
                r#type: p.kind.name(),
                optional: p.optional,
            })
            .collect(),
        axes: &kernel.axes,
        keys: kernel.keys.keys().collect(),
        precisions: table
            .by_precision()
            .map(|sheets| sheets[0].precision.as_str())
            .collect(),
    }
}

fn named<N: Into<String>, T>(entries: impl IntoIterator<Item = (N, T)>) -> Vec<Named<T>> {
    entries
        .into_iter()
        .map(|(name, value)| Named {
            name: name.into(),
            value,
        })
        .collect()
}

fn row_view(row: RowRef<'_>) -> RowView<'_> {
    let (place, location) = (row.place(), row.location());
    let params = |rank: usize| {
        named(
            RowRef { rank, ..row }
                .params()
                .iter()
                .map(|(name, value)| (name, value.clone())),
        )
    };
    RowView {
        kernel: &row.kernel().name,
        precision: &row.sheet.precision,
        level: place.level,
        r#type: &place.label.kind,
        vendor: &place.label.vendor,
        architecture: &place.label.architecture,
        device: &place.label.name,
        backend: &place.backend,
        origin: row.row.origin,
        size: named(location.size),
        keys: named(location.keys),
        params: params(row.rank),
        values: row.params(),
        runners_up: (row.rank + 1..row.row.candidates.len())
            .map(params)
            .collect(),
    }
}

fn devices<'a>(table: &'a Table, kernels: &[&'a KernelTable]) -> Vec<DeviceView<'a>> {
    let mut tuned: BTreeMap<PlaceId, (BTreeSet<&str>, BTreeSet<&str>)> = BTreeMap::new();
    for kernel in kernels {
        for sheet in &kernel.sheets {
            for row in sheet.rows.iter().filter(|row| table.is_tuned(row)) {
                let (kernels, precisions) = tuned.entry(row.place).or_default();
                kernels.insert(&kernel.kernel.name);
                precisions.insert(&sheet.measured);
            }
        }
    }
    let view = |(place, (kernels, precisions)): (PlaceId, (BTreeSet<&'a str>, BTreeSet<&str>))| {
        let place = table.directory.get(place);
        DeviceView {
            name: &place.label.name,
            vendor: &place.label.vendor,
            r#type: &place.label.kind,
            architecture: &place.label.architecture,
            backend: &place.backend,
            kernels: kernels.into_iter().collect(),
            precisions: table
                .precisions
                .iter()
                .map(String::as_str)
                .filter(|name| precisions.contains(name))
                .collect(),
        }
    };
    tuned.into_iter().map(view).collect()
}
