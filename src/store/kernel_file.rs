//! Reads `kernels/<name>.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::toml_file::{self, Lines};
use crate::error::{Error, Result, refuse};
use crate::model::expr::Expr;
use crate::model::{Former, Kernel, Match, Parameter, Part, Role, Rule, Type};
use crate::text;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    name: String,
    revision: Option<Spanned<toml::Value>>,
    score: bool,
    former: Former,
    stages: Vec<String>,
    axes: Vec<String>,
    #[serde(rename = "match")]
    matching: BTreeMap<String, Spanned<String>>,
    constraints: Vec<Spanned<String>>,
    work_group_size: Option<Spanned<String>>,
    local_memory: Option<Spanned<String>>,
    requires: BTreeMap<String, Spanned<String>>,
    parameters: BTreeMap<String, Spanned<toml::Value>>,
    parts: BTreeMap<String, Spanned<Vec<String>>>,
    keys: BTreeMap<String, Spanned<String>>,
    columns: BTreeMap<String, Spanned<String>>,
    leave_out: Vec<String>,
}

pub fn parse(text: &str, path: &str) -> Result<Kernel> {
    let file: File = toml_file::parse(text, path)?;
    build(file, text, path).map_err(|error| error.in_file(path))
}

fn build(file: File, text: &str, path: &str) -> Result<Kernel> {
    let lines = Lines::new(text);
    if file.name.is_empty() || file.parameters.is_empty() {
        return refuse(
            "a kernel needs a name and parameters",
            "add `name = \"...\"` and a [parameters] table",
        );
    }
    let mut kernel = Kernel {
        name: file.name,
        stages: file.stages,
        axes: file.axes,
        score: file.score,
        leave_out: file.leave_out,
        former: file.former,
        file: path.to_owned(),
        text: text.to_owned(),
        ..Kernel::default()
    };
    if let Some(revision) = &file.revision {
        kernel.revision = lines
            .read(revision, |value, _| toml_file::value(value))?
            .to_string();
    }
    for (name, spec) in &file.parameters {
        kernel
            .parameters
            .push(lines.read(spec, |spec, _| parameter(name, spec))?);
        kernel.listed.push(name.clone());
    }
    kernel
        .listed
        .sort_by_key(|name| file.parameters[name].span().start);
    for (name, kind) in file.keys {
        let kind = lines.read(&kind, |kind, _| match Type::parse(kind) {
            Ok(kind @ (Type::Bool | Type::String)) => Ok(kind),
            _ => refuse(
                format!("key `{name}` has no usable type"),
                "write \"string\" or \"bool\"",
            ),
        })?;
        kernel.keys.insert(name, kind);
    }
    for (name, role) in file.columns {
        let role = lines.read(&role, |role, _| Role::parse(&name, role))?;
        kernel.columns.insert(name, role);
    }
    for (axis, name) in file.matching {
        let found = lines.read(&name, |name, _| matching(&kernel.axes, &axis, name))?;
        kernel.matching.insert(axis, found);
    }
    for (name, members) in file.parts {
        let find = |member: &String| kernel.find_parameter(member);
        let mut parameters: Vec<_> =
            lines.read(&members, |all, _| all.iter().map(find).collect())?;
        parameters.sort_unstable();
        kernel.parts.push(Part { name, parameters });
    }
    kernel.settle()?;

    let (parameters, keys) = (&kernel.parameters, Vec::from_iter(kernel.keys.keys()));
    let rule = |source: &Spanned<String>, parse: &dyn Fn(&str) -> Result<Expr>| {
        lines.read(source, |text, line| Ok(Rule::new(parse(text)?, path, line)))
    };
    let formula = |source| rule(source, &|text| Expr::parse(text, parameters, &keys));
    let on_sizes = |text: &str| Expr::parse_with_sizes(text, parameters, &kernel.axes);
    for source in &file.constraints {
        kernel.constraints.push(rule(source, &on_sizes)?);
    }
    for (feature, source) in &file.requires {
        if feature.contains(',') || !feature.contains(char::is_alphanumeric) {
            let remedy = "give each feature a line, such as `avx512f = \"WIDTH == 16\"`";
            return lines.read(source, |_, _| {
                refuse(format!("`{feature}` cannot name a feature"), remedy)
            });
        }
        kernel.requires.insert(feature.clone(), formula(source)?);
    }
    kernel.work_group_size = file.work_group_size.as_ref().map(formula).transpose()?;
    kernel.local_memory = file.local_memory.as_ref().map(formula).transpose()?;
    Ok(kernel)
}

/// Reads one entry of `match`.
fn matching(axes: &[String], axis: &String, name: &str) -> Result<Match> {
    if !axes.contains(axis) {
        let cause = format!("`match` names `{axis}`, which is not among the `axes`");
        return refuse(cause, text::suggest(axis, axes.iter().map(String::as_str)));
    }
    let spelled = name.to_lowercase().replace(['_', ' '], "-");
    match Match::NAMES.iter().find(|known| known.1 == spelled) {
        Some(known) => Ok(known.0),
        None => refuse(
            format!("an axis cannot match by `{name}`"),
            text::suggest(name, Match::NAMES.map(|known| known.1)),
        ),
    }
}

/// Reads `NAME = "integer"` or `NAME = { type = "integer", ... }`.
fn parameter(name: &str, spec: &toml::Value) -> Result<Parameter> {
    let usage = || {
        Error::new(format!("cannot read parameter `{name}`"))
        .with_remedy("write \"integer\", or { type = \"integer\", values = [1, 2], default = 1, optional = true, vendor = \"AMD\" }")
    };
    let kind = spec.get("type").unwrap_or(spec).as_str();
    let mut parameter = Parameter::new(name, Type::INTEGER);
    for (key, value) in spec.as_table().into_iter().flatten() {
        match key.as_str() {
            "type" => {}
            "optional" => parameter.optional = value.as_bool().ok_or_else(usage)?,
            "default" => parameter.default = toml_file::value(value)?,
            "values" => {
                let values = value.as_array().filter(|all| !all.is_empty());
                let values = values.ok_or_else(usage)?.iter().map(toml_file::value);
                parameter.values = values.collect::<Result<_>>()?;
            }
            "vendor" => parameter.vendor = value.as_str().ok_or_else(usage)?.to_owned(),
            _ => {
                let known = ["type", "optional", "values", "default", "vendor"];
                return refuse(format!("unknown key `{key}`"), text::suggest(key, known));
            }
        }
    }
    parameter.kind = Type::parse(kind.ok_or_else(usage)?)?;
    parameter.check()?;
    Ok(parameter)
}
