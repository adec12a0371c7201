//! The template context. Its names are a promise: add to them, and never change one.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Job, Templates, clblast, rust};
use crate::error::{Error, Result};
use crate::model::{Kernel, Typed, Value};
use crate::naming;
use crate::table::{KernelTable, Table};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Named<'a, T> {
    name: &'a str,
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
    level: &'a str,
    r#type: &'a str,
    vendor: &'a str,
    architecture: &'a str,
    device: &'a str,
    backend: &'a str,
    origin: &'a str,
    size: Vec<Named<'a, u64>>,
    keys: Vec<Named<'a, &'a str>>,
    params: Vec<Named<'a, Typed<'a>>>,
    values: BTreeMap<&'a str, Typed<'a>>,
    runners_up: Vec<Vec<Named<'a, Typed<'a>>>>,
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

/// What all files of one rendering share.
pub struct Shared<'a> {
    table: &'a Table,
    kernels: &'a [&'a KernelTable],
    templates: &'a Templates,
    common: tera::Context,
    rust: Option<rust::Names>,
    wants_rows: bool,
    wants_clblast: bool,
}

impl<'a> Shared<'a> {
    pub fn new(
        table: &'a Table,
        kernels: &'a [&'a KernelTable],
        templates: &'a Templates,
    ) -> Result<Self> {
        let mut common = tera::Context::new();
        common.insert_value("version", value(&VERSION)?);
        common.insert_value("policy", value(&table.settings.policy.name())?);
        common.insert_value("notice", value(&table.settings.notice)?);
        common.insert_value(
            "kernels",
            value(
                &kernels
                    .iter()
                    .map(|kernel| kernel_view(kernel))
                    .collect::<Vec<_>>(),
            )?,
        );
        if templates.mention("devices") {
            common.insert_value("devices", value(&devices(table, kernels))?);
        }
        let wants_clblast = templates.mention("clblast");
        if wants_clblast {
            Error::check_all(
                kernels
                    .iter()
                    .filter_map(|table| clblast::columns(table).err())
                    .collect(),
            )?;
        }
        let rust = templates.mention("rust").then(|| rust::Names::new(table));
        Ok(Self {
            table,
            kernels,
            templates,
            common,
            rust,
            wants_rows: templates.mention("rows"),
            wants_clblast,
        })
    }

    /// `modules` are the Rust files to put inline.
    pub fn context(
        &self,
        job: &Job<'_>,
        modules: &BTreeMap<String, String>,
    ) -> Result<tera::Context> {
        let mut context = self.common.clone();
        let banner = format!(
            "{}. Do not edit; `tunedb generate` writes it.",
            super::mark(&self.templates.name, &job.path)
        );
        context.insert_value("banner", value(&banner)?);
        if let Some(kernel) = job.kernel {
            context.insert_value("kernel", value(&kernel_view(kernel))?);
        }
        if let Some(precision) = job.precision {
            context.insert_value("precision", value(&precision)?);
        }
        if self.wants_rows {
            let kernels = job
                .kernel
                .as_ref()
                .map_or(self.kernels, std::slice::from_ref);
            let rows = kernels
                .iter()
                .flat_map(|kernel| rows(self.table, kernel, job.precision));
            context.insert_value("rows", value(&rows.collect::<Vec<_>>())?);
        }
        match (&self.rust, job.kernel) {
            (Some(names), Some(kernel)) => {
                context.insert_value("rust", value(&rust::module(self.table, names, kernel)?)?)
            }
            (Some(names), None) => context.insert_value(
                "rust",
                value(&rust::root(self.table, names, self.kernels, modules))?,
            ),
            (None, _) => {}
        }
        if let Some(kernel) = job.kernel.filter(|_| self.wants_clblast) {
            context.insert_value(
                "clblast",
                value(&clblast::family(self.table, kernel, job.precision)?)?,
            );
        }
        Ok(context)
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

fn params<'a>(kernel: &'a Kernel, config: &'a [Value]) -> Vec<Named<'a, Typed<'a>>> {
    kernel
        .typed(config)
        .map(|(name, value)| Named { name, value })
        .collect()
}

fn rows<'a>(
    table: &'a Table,
    source: &'a KernelTable,
    precision: Option<&str>,
) -> Vec<RowView<'a>> {
    let kernel = &source.kernel;
    let sheets = source
        .sheets
        .iter()
        .filter(|sheet| precision.is_none_or(|precision| precision == sheet.precision));
    let rows = sheets.flat_map(|sheet| sheet.rows.iter().map(move |row| (sheet, row)));
    rows.map(|(sheet, row)| {
        let place = table.directory.get(row.place);
        RowView {
            kernel: &kernel.name,
            precision: &sheet.precision,
            level: place.level.as_str(),
            r#type: &place.label.kind,
            vendor: &place.label.vendor,
            architecture: &place.label.architecture,
            device: &place.label.name,
            backend: &place.backend,
            origin: row.origin.name(),
            size: kernel
                .axes
                .iter()
                .zip(&row.size)
                .map(|(name, &value)| Named { name, value })
                .collect(),
            keys: kernel
                .keys
                .keys()
                .zip(&sheet.keys)
                .map(|(name, value)| Named {
                    name,
                    value: value.as_str(),
                })
                .collect(),
            params: params(kernel, sheet.chosen(row)),
            values: kernel.typed(sheet.chosen(row)).collect(),
            runners_up: row.candidates[1..]
                .iter()
                .map(|&config| params(kernel, &sheet.configs[config as usize]))
                .collect(),
        }
    })
    .collect()
}

fn devices<'a>(table: &'a Table, kernels: &[&'a KernelTable]) -> Vec<DeviceView<'a>> {
    let mut tuned: BTreeMap<u16, (BTreeSet<&str>, BTreeSet<&str>)> = BTreeMap::new();
    for kernel in kernels {
        for sheet in &kernel.sheets {
            for row in sheet.rows.iter().filter(|row| table.is_tuned(row)) {
                let (kernels, precisions) = tuned.entry(row.place).or_default();
                kernels.insert(&kernel.kernel.name);
                precisions.insert(&sheet.measured);
            }
        }
    }
    let view = |(place, (kernels, precisions)): (u16, (BTreeSet<&'a str>, BTreeSet<&str>))| {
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
