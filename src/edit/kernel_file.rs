//! What an import writes into a kernel's file: all of it for a new kernel, and later what more its runs show.

use std::collections::{BTreeMap, BTreeSet};

use super::fit;
use crate::error::{Result, refuse};
use crate::import::Draft;
use crate::model::{Kernel, Parameter, Type, Value};
use crate::naming::kernel_stem;
use crate::registry::KERNEL_FILES;
use crate::store::layout::kernel_path;
use crate::store::{parse_kernel, toml_text};

/// The kernels' names, by the stems of their files.
pub fn stems(kernels: &BTreeMap<String, Kernel>) -> BTreeMap<String, String> {
    kernels
        .values()
        // Stored runs keep the files of a former name.
        .flat_map(|kernel| kernel.former.names.iter().chain([&kernel.name]))
        .map(|name| (kernel_stem(name), name.clone()))
        .collect()
}

/// A new kernel, which is added to the `stems`. `drafts` are all of it, sorted by path.
pub fn describe(drafts: &[&Draft], stems: &mut BTreeMap<String, String>) -> Result<Kernel> {
    let (name, shape) = (&drafts[0].run.kernel, &drafts[0].shape);
    let twin = stems.entry(kernel_stem(name)).or_insert(name.clone());
    if twin != name {
        return refuse(
            format!(
                "kernel `{name}` would share its file and its Rust module with kernel `{twin}`"
            ),
            format!("pass --kernel {twin} if they are one kernel, or --kernel with another name"),
        );
    }
    let axes = drafts.iter().map(|draft| &draft.shape.axes);
    let axes = axes.filter(|axes| !axes.is_empty()).min();
    let mut found = Kernel {
        name: name.clone(),
        axes: axes.cloned().unwrap_or_default(),
        matching: shape.matching.clone(),
        listed: shape.listed.clone(),
        ..Kernel::default()
    };
    for (key, &kind) in drafts.iter().flat_map(|draft| &draft.shape.keys) {
        let known = found.keys.entry(key.clone()).or_insert(kind);
        *known = if *known == kind { kind } else { Type::String };
    }
    let read = |text: &str, found: &Kernel| {
        parse_kernel(&toml_text::with_problem(text, found)?, &kernel_path(name))
    };
    if let Some((_, text)) = KERNEL_FILES.iter().find(|(known, _)| known == name) {
        let kernel = read(&text.replace("\r\n", "\n"), &found)?;
        // An old table may have today's parameters in a few rows only.
        let fits = |draft: &&Draft| fit::has_parameters(&kernel, draft);
        let mut files = drafts.chunk_by(|a, b| a.path == b.path);
        if files.any(|file| file.iter().all(fits)) {
            return Ok(kernel);
        }
    }
    found.parameters = parameters(drafts);
    found.settle()?;
    // The formula cannot be read if --ignore dropped one of its parameters.
    let with = |formula| read(&toml_text::kernel(&found, formula), &found);
    with(shape.local_memory).or_else(|_| with(None))
}

/// The values that decide a parameter's type; none if the run lacks it.
fn values<'a>(Draft { run, .. }: &'a Draft, name: &str) -> impl Iterator<Item = Value> + use<'a> {
    let column = run.measurements.column(name).into_iter();
    column.flat_map(|column| run.measurements.extremes(column))
}

/// The first file's parameters, and the optional ones of the others, with types that hold every value.
fn parameters(drafts: &[&Draft]) -> Vec<Parameter> {
    let first = drafts.iter().take_while(|own| own.path == drafts[0].path);
    let first = Vec::from_iter(first.map(|draft| &draft.run.measurements));
    let declared = || drafts.iter().flat_map(|draft| &draft.shape.declared);
    let mut names = BTreeSet::from_iter(first.iter().flat_map(|own| own.columns()));
    names.extend(declared().filter(|own| own.optional).map(|own| &own.name));

    let describe = |name: &String| {
        let stated = declared().filter(|parameter| parameter.name == *name);
        let stated = stated.cloned().reduce(|mut wider, other| {
            // Where files disagree, the wider type holds both.
            wider.optional |= other.optional;
            if wider.kind != Type::String && matches!(other.kind, Type::String | Type::Float) {
                wider.kind = other.kind;
            }
            wider
        });
        let all = || drafts.iter().flat_map(|draft| values(draft, name));
        let guess = || {
            all()
                .find(|value| !value.is_absent())
                .as_ref()
                .map_or(Type::INTEGER, Type::of)
        };
        let mut parameter = stated.unwrap_or_else(|| Parameter::new(name, guess()));
        // Another file that lacks the parameter is more likely of another kernel.
        parameter.optional |= first.iter().any(|own| own.column(name).is_none());
        for value in all() {
            parameter.optional |= value.is_absent();
            parameter.kind = parameter.kind.widened(&value);
        }
        parameter
    };
    names.into_iter().map(describe).collect()
}

/// The kernel with new roles of columns, rows to leave out and optional parameters, if its `drafts` bring any.
pub fn amended(kernel: &Kernel, drafts: &[&Draft]) -> Result<Option<Kernel>> {
    let optional = newly_optional(kernel, drafts);
    let mut roles = BTreeMap::from_iter(drafts.iter().flat_map(|draft| &draft.shape.columns));
    roles.retain(|&name, role| kernel.columns.get(name) != Some(role));
    let mut leave_out = BTreeSet::from_iter(drafts.iter().flat_map(|own| &own.shape.leave_out));
    leave_out.retain(|text| !kernel.leave_out.contains(text));
    if optional.is_empty() && roles.is_empty() && leave_out.is_empty() {
        return Ok(None);
    }
    let (roles, leave_out) = (Vec::from_iter(roles), Vec::from_iter(leave_out));
    let text = toml_text::with_learned(kernel, &optional, &roles, &leave_out)?;
    parse_kernel(&text, &kernel.file).map(Some)
}

/// The parameters that some of the kernel's runs have and others lack, where the format allows that.
fn newly_optional(kernel: &Kernel, drafts: &[&Draft]) -> Vec<Parameter> {
    let mut found = BTreeMap::new();
    for draft @ Draft { run, shape, .. } in drafts {
        let required = kernel.parameters.iter().filter(|own| own.is_required());
        let lacking = required.filter(|own| run.measurements.column(&own.name).is_none());
        for name in fit::extra(kernel, draft).chain(lacking.map(|own| &*own.name)) {
            // A format names the vendor of each option that it knows.
            let is_option = |known: &&Parameter| known.name == name && !known.vendor.is_empty();
            let declared = shape.declared.iter().find(is_option);
            if declared.is_none() && !shape.is_open {
                continue;
            }
            let parameter = found.entry(name).or_insert_with(|| {
                let own = kernel.parameter(name).map(|at| &kernel.parameters[at]);
                let kind = own.or(declared).map(|known| known.kind);
                let kind = kind.or(values(draft, name).next().as_ref().map(Type::of));
                Parameter {
                    optional: true,
                    vendor: declared.map_or(String::new(), |known| known.vendor.clone()),
                    ..Parameter::new(name, kind.unwrap_or(Type::INTEGER))
                }
            });
            parameter.kind =
                values(draft, name).fold(parameter.kind, |kind, own| kind.widened(&own));
        }
    }
    found.into_values().collect()
}
