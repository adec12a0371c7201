//! Checks a run against its kernel's file, and says what edit would let it in.

use crate::error::{Error, Result};
use crate::import::Draft;
use crate::model::{Kernel, Parameter, Type};
use crate::store::toml_text::parameter_line;

fn extra<'a>(kernel: &Kernel, draft: &'a Draft) -> Vec<&'a str> {
    draft
        .run
        .measurements
        .columns()
        .iter()
        .map(String::as_str)
        .filter(|name| kernel.parameter(name).is_none())
        .collect()
}

pub fn has_parameters(kernel: &Kernel, draft: &Draft) -> bool {
    extra(kernel, draft).is_empty() && kernel.lacking(&draft.run).next().is_none()
}

/// `is_new` says that the kernel's file comes from this same import, so cannot be edited yet.
pub fn check(kernel: &Kernel, draft: &Draft, is_new: bool) -> Result<()> {
    let (run, name, file) = (&draft.run, &kernel.name, &kernel.file);
    let first = if is_new {
        "import the other files first, then "
    } else {
        ""
    };
    if !has_parameters(kernel, draft) {
        return Err(other_parameters(kernel, draft, first));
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
            let cause = format!(
                "`{}` is `{value}` here, but its type in kernel `{name}` is {}",
                parameter.name,
                parameter.kind.name()
            );
            let line = parameter_line(&wider);
            let remedy = format!(
                "correct the value, or {first}write `{line}` in {file}; that changes the generated type"
            );
            return Err(Error::new(cause).with_remedy(remedy));
        }
    }
    for (key, value) in &run.keys {
        let kind = match kernel.keys.get(key) {
            None => draft.shape.keys.get(key).copied().unwrap_or(Type::String),
            Some(Type::Bool) if value.parse::<bool>().is_err() => Type::String,
            Some(_) => continue,
        };
        return Err(Error::new(format!(
            "kernel `{name}` has no key `{key}` that can be `{value}`"
        ))
        .with_remedy(format!(
            "write `{}` under [keys] in {file}; that changes the generated `Problem`",
            parameter_line(&Parameter::new(key, kind))
        )));
    }
    if kernel.size_of(run).is_none() {
        let axes = kernel.axes.join(",");
        let has: Vec<&str> = run.sizes.keys().map(String::as_str).collect();
        let has = if has.is_empty() {
            "no size".to_owned()
        } else {
            has.join(",")
        };
        return Err(Error::new(format!(
            "kernel `{name}` has the size axes {axes}, and this file has {has}"
        ))
        .with_remedy(format!(
            "pass --size with a number for each of {axes}, or --kernel with another name"
        )));
    }
    Ok(())
}

fn other_parameters(kernel: &Kernel, draft: &Draft, first: &str) -> Error {
    let name = &kernel.name;
    let extra = extra(kernel, draft);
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
        let names: Vec<&str> = missing
            .iter()
            .map(|parameter| parameter.name.as_str())
            .collect();
        cause += &format!("\n  missing in this file: {}", names.join(", "));
        let line = parameter_line(&Parameter {
            optional: true,
            ..example.clone()
        });
        edits.push(format!(
            "write `{line}` (or a `default`) in {}",
            kernel.file
        ));
    }
    Error::new(cause).with_remedy(format!(
        "if it is another kernel, pass --kernel with a new name; if it is the same, {first}{}",
        edits.join(", and ")
    ))
}
