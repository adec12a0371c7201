//! Checks a run against its kernel's file, and says what edit would let it in.

use crate::error::{Result, refuse};
use crate::import::Draft;
use crate::model::{Kernel, Parameter, Type};
use crate::store::toml_text::parameter_line;

/// The run's columns that are none of the kernel's parameters.
pub fn extra<'a>(kernel: &Kernel, draft: &'a Draft) -> impl Iterator<Item = &'a str> {
    let columns = draft.run.measurements.columns().iter().map(String::as_str);
    columns.filter(|name| kernel.parameter(name).is_none())
}

pub fn has_parameters(kernel: &Kernel, draft: &Draft) -> bool {
    extra(kernel, draft).next().is_none() && kernel.lacking(&draft.run).next().is_none()
}

/// `is_new` says that the kernel's file comes from this same import, so cannot be edited yet.
pub fn check(kernel: &Kernel, draft: &Draft, is_new: bool) -> Result<()> {
    let (run, name, file) = (&draft.run, &kernel.name, &kernel.file);
    let first = is_new.then_some("import the other files first, then ");
    let first = first.unwrap_or_default();
    if !has_parameters(kernel, draft) {
        return other_parameters(kernel, draft, first);
    }
    for (column, parameter) in run.measurements.columns().iter().enumerate() {
        let parameter = &kernel.parameters[kernel.find_parameter(parameter)?];
        if !parameter.values.is_empty() {
            (run.measurements.values(column))
                .try_for_each(|value| parameter.admit(&value, file))?;
        }
        let values = || run.measurements.extremes(column);
        if let Some(value) = values().find(|value| !parameter.kind.holds(value)) {
            let wider = Parameter {
                kind: values().fold(parameter.kind, |kind, value| kind.widened(&value)),
                ..parameter.clone()
            };
            let (own, kind, line) = (
                &parameter.name,
                parameter.kind.name(),
                parameter_line(&wider),
            );
            return refuse(
                format!("`{own}` is `{value}` here, but its type in kernel `{name}` is {kind}"),
                format!(
                    "correct the value, or {first}write `{line}` in {file}; that changes the generated type"
                ),
            );
        }
    }
    for (key, value) in &run.keys {
        let kind = match kernel.keys.get(key) {
            None => draft.shape.keys.get(key).copied().unwrap_or(Type::String),
            Some(Type::Bool) if value.parse::<bool>().is_err() => Type::String,
            Some(_) => continue,
        };
        let line = parameter_line(&Parameter::new(key, kind));
        return refuse(
            format!("kernel `{name}` has no key `{key}` that can be `{value}`"),
            format!("write `{line}` under [keys] in {file}; that changes the generated `Problem`"),
        );
    }
    if kernel.size_of(run).is_none() {
        let axes = kernel.axes.join(",");
        let has = Vec::from_iter(run.sizes.keys().map(String::as_str)).join(",");
        let has = if has.is_empty() { "no size" } else { &has };
        return refuse(
            format!("kernel `{name}` has the size axes {axes}, and this file has {has}"),
            format!("pass --size with a number for each of {axes}, or --kernel with another name"),
        );
    }
    Ok(())
}

fn other_parameters(kernel: &Kernel, draft: &Draft, first: &str) -> Result<()> {
    let (name, file) = (&kernel.name, &kernel.file);
    let extra = Vec::from_iter(extra(kernel, draft));
    let missing = Vec::from_iter(kernel.lacking(&draft.run));
    let mut cause = format!("kernel `{name}` has other parameters than this file");
    let mut edits = Vec::new();
    if let Some(example) = extra.first() {
        cause += &format!("\n  only in this file: {}", extra.join(", "));
        edits.push(format!(
            "run `tunedb add-parameter {name} {example} --default VALUE` or pass --ignore {example}"
        ));
    }
    if let Some(&example) = missing.first() {
        let names = Vec::from_iter(missing.iter().map(|own| own.name.as_str()));
        cause += &format!("\n  missing in this file: {}", names.join(", "));
        let line = parameter_line(&Parameter {
            optional: true,
            ..example.clone()
        });
        edits.push(format!("write `{line}` (or a `default`) in {file}"));
    }
    let (edits, rename) = (edits.join(", and "), "pass --kernel with a new name");
    let remedy = format!("if it is another kernel, {rename}; if it is the same, {first}{edits}");
    refuse(cause, remedy)
}
