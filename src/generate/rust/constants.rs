//! The public names that data gives to generated code. Programs use them, so their meanings must stay.

use std::collections::BTreeSet;

use crate::model::Kernel;
use crate::naming;

/// Type names that a kernel's module may use without a path. Any other it must spell with one.
const TAKEN: &str = "At Cells Choice Clone Copy Debug Defines Device Eq Found Hash Iterator Level None Option \
    Parameters Params PartialEq Precision Problem Route Row Self Some Typed Value";

/// A constant for each name, made from its `identifier`.
pub fn upper<'a>(
    names: impl Iterator<Item = &'a String>,
    identifier: impl Fn(&str) -> String,
) -> Vec<String> {
    let names = naming::distinct(names.map(String::as_str), identifier);
    names.iter().map(|name| name.to_ascii_uppercase()).collect()
}

pub fn precision_constants(precisions: &[String]) -> Vec<String> {
    let constant = |name: &str| match naming::identifier(name, "precision") {
        taken if taken == "all" || taken == "facts" => taken + "_",
        free => free,
    };
    upper(precisions.iter(), constant)
}

pub fn value_constants(values: &BTreeSet<String>) -> Vec<String> {
    upper(values.iter(), |value| naming::identifier(value, "value"))
}

/// Each parameter's field, and the name of its type, were it a string.
pub fn field_names(kernel: &Kernel) -> Vec<(String, String)> {
    let fields = naming::distinct(kernel.parameter_names(), |name| {
        naming::identifier(name, "param")
    });
    let type_name = |field: &str| match naming::pascal_case(field) {
        name if TAKEN.split(' ').any(|taken| taken == name) => name + "Text",
        name => name,
    };
    let types = naming::distinct(fields.iter().map(String::as_str), type_name);
    fields
        .into_iter()
        .zip(types.iter().map(|name| name.replace('_', "")))
        .collect()
}

/// Each module and constant by its path, with the name or the value that it stands for.
#[cfg(feature = "review")]
pub fn constants<'a>(
    precisions: &[String],
    kernels: impl Iterator<Item = (&'a Kernel, Vec<BTreeSet<String>>)>,
) -> std::collections::BTreeMap<String, String> {
    let paths = precision_constants(precisions)
        .into_iter()
        .map(|constant| format!("Precision::{constant}"));
    let mut all: Vec<(String, String)> = paths.zip(precisions.iter().cloned()).collect();
    for (kernel, strings) in kernels {
        let module = naming::kernel_stem(&kernel.name);
        for ((_, kind), values) in field_names(kernel).into_iter().zip(strings) {
            let paths = value_constants(&values).into_iter();
            all.extend(
                paths
                    .map(|constant| format!("{module}::{kind}::{constant}"))
                    .zip(values),
            );
        }
        all.push((module, kernel.name.clone()));
    }
    all.into_iter().collect()
}
