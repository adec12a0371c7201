//! Reads `kernels/<name>.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::toml_file;
use crate::error::{Error, Result};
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
    let line = |span: std::ops::Range<usize>| text::position(text, span.start).0;
    if file.name.is_empty() || file.parameters.is_empty() {
        return Err(Error::new("a kernel needs a name and parameters")
            .with_remedy("add `name = \"...\"` and a [parameters] table"));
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
    if let Some(revision) = file.revision {
        kernel.revision = toml_file::value(revision.get_ref())
            .map_err(|e| e.at_line(line(revision.span())))?
            .to_string();
    }
    for (name, spec) in &file.parameters {
        kernel.parameters.push(
            parameter(name, spec.get_ref()).map_err(|error| error.at_line(line(spec.span())))?,
        );
    }
    kernel.listed = file.parameters.keys().cloned().collect();
    kernel
        .listed
        .sort_by_key(|name| file.parameters[name].span().start);
    for (name, kind) in &file.keys {
        let parsed = Type::parse(kind.get_ref())
            .ok()
            .filter(|kind| matches!(kind, Type::Bool | Type::String));
        let wrong = || {
            Error::new(format!("key `{name}` has no usable type"))
                .with_remedy("write \"string\" or \"bool\"")
        };
        kernel.keys.insert(
            name.clone(),
            parsed.ok_or_else(|| wrong().at_line(line(kind.span())))?,
        );
    }
    for (name, role) in &file.columns {
        let parsed = Role::parse(name, role.get_ref());
        let role = parsed.map_err(|error| error.at_line(line(role.span())))?;
        kernel.columns.insert(name.clone(), role);
    }
    for (axis, name) in &file.matching {
        let found = matching(&kernel, axis, name.get_ref());
        kernel
            .matching
            .extend([found.map_err(|error| error.at_line(line(name.span())))?]);
    }
    for (name, members) in &file.parts {
        let found: Result<Vec<usize>> = members
            .get_ref()
            .iter()
            .map(|member| kernel.find_parameter(member))
            .collect();
        let mut parameters = found.map_err(|error| error.at_line(line(members.span())))?;
        parameters.sort_unstable();
        kernel.parts.push(Part {
            name: name.clone(),
            parameters,
        });
    }
    kernel.settle()?;

    let located = |source: &Spanned<String>, expr: Result<Expr>| {
        let line = line(source.span());
        let expr = expr.map_err(|error| error.at_line(line))?;
        Ok(Rule {
            expr,
            file: path.to_owned(),
            line,
        })
    };
    let (parameters, axes) = (&kernel.parameters, &kernel.axes);
    let rule = |source: &Spanned<String>| {
        located(
            source,
            Expr::parse(
                source.get_ref(),
                parameters,
                &Vec::from_iter(kernel.keys.keys()),
            ),
        )
    };
    let constraint = |source: &Spanned<String>| {
        located(
            source,
            Expr::parse_with_sizes(source.get_ref(), parameters, axes),
        )
    };
    let constraints = file
        .constraints
        .iter()
        .map(constraint)
        .collect::<Result<_>>()?;
    let requirement = |(feature, source): (&String, &Spanned<String>)| {
        if feature.contains(',') || !feature.contains(char::is_alphanumeric) {
            let error = Error::new(format!("`{feature}` cannot name a feature"))
                .at_line(line(source.span()));
            return Err(
                error.with_remedy("give each feature a line, such as `avx512f = \"WIDTH == 16\"`")
            );
        }
        Ok((feature.clone(), rule(source)?))
    };
    let requires = file
        .requires
        .iter()
        .map(requirement)
        .collect::<Result<_>>()?;
    let work_group_size = file.work_group_size.as_ref().map(rule).transpose()?;
    let local_memory = file.local_memory.as_ref().map(rule).transpose()?;
    Ok(Kernel {
        constraints,
        work_group_size,
        local_memory,
        requires,
        ..kernel
    })
}

/// Reads one entry of `match`.
fn matching(kernel: &Kernel, axis: &str, name: &str) -> Result<(String, Match)> {
    let Some(axis) = kernel.axes.iter().find(|known| *known == axis) else {
        let known = kernel.axes.iter().map(String::as_str);
        return Err(Error::new(format!(
            "`match` names `{axis}`, which is not among the `axes`"
        ))
        .with_remedy(text::suggest(axis, known)));
    };
    let spelled = name.to_lowercase().replace(['_', ' '], "-");
    match Match::NAMES.iter().find(|known| known.1 == spelled) {
        Some(known) => Ok((axis.clone(), known.0)),
        None => Err(Error::new(format!("an axis cannot match by `{name}`"))
            .with_remedy(text::suggest(name, Match::NAMES.map(|known| known.1)))),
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
            "vendor" => value
                .as_str()
                .ok_or_else(usage)?
                .clone_into(&mut parameter.vendor),
            _ => {
                let remedy =
                    text::suggest(key, ["type", "optional", "values", "default", "vendor"]);
                return Err(Error::new(format!("unknown key `{key}`")).with_remedy(remedy));
            }
        }
    }
    parameter.kind = Type::parse(kind.ok_or_else(usage)?)?;
    parameter.check()?;
    Ok(parameter)
}
