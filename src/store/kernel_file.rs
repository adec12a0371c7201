//! `kernels/<name>.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::Deserialize;
use toml::Spanned;

use super::toml_file;
use crate::error::{Error, Result};
use crate::escape::{toml_key, toml_string};
use crate::expr::{Expr, Node};
use crate::model::{Kernel, Parameter, Part, Rule, Type, Value};
use crate::text;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    name: String,
    revision: Option<Spanned<toml::Value>>,
    score: bool,
    stages: Vec<String>,
    axes: Vec<String>,
    constraints: Vec<Spanned<String>>,
    work_group_size: Option<Spanned<String>>,
    local_memory: Option<Spanned<String>>,
    parameters: BTreeMap<String, Spanned<toml::Value>>,
    parts: BTreeMap<String, Spanned<Vec<String>>>,
    keys: BTreeMap<String, Spanned<String>>,
}

pub fn parse(text: &str, path: &str) -> Result<Kernel> {
    let file: File = toml_file::parse(text, path)?;
    build(file, text, path).map_err(|error| error.in_file(path))
}

fn build(file: File, text: &str, path: &str) -> Result<Kernel> {
    let line = |span: std::ops::Range<usize>| text::position(text, span.start).0;
    if file.name.is_empty() || file.parameters.is_empty() {
        return Err(Error::new("a kernel needs a name and parameters")
            .remedy("add `name = \"...\"` and a [parameters] table"));
    }
    let mut kernel = Kernel {
        name: file.name,
        stages: file.stages,
        axes: file.axes,
        score: file.score,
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
    for (name, kind) in &file.keys {
        let parsed = Type::parse(kind.get_ref())
            .ok()
            .filter(|kind| matches!(kind, Type::Bool | Type::String));
        let wrong = || {
            Error::new(format!("key `{name}` has no usable type"))
                .remedy("write \"string\" or \"bool\"")
        };
        kernel.keys.insert(
            name.clone(),
            parsed.ok_or_else(|| wrong().at_line(line(kind.span())))?,
        );
    }
    let mut seen = BTreeSet::new();
    if let Some(twice) = kernel
        .axes
        .iter()
        .chain(kernel.keys.keys())
        .find(|name| !seen.insert(*name))
    {
        return Err(
            Error::new(format!("`{twice}` is named twice among the axes and keys"))
                .remedy("remove one"),
        );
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
    settle_parts(&mut kernel)?;

    let rule = |source: &Spanned<String>| {
        let line = line(source.span());
        let expr = Expr::parse(source.get_ref(), &kernel.parameters)
            .map_err(|error| error.at_line(line))?;
        Ok(Rule {
            expr,
            file: path.to_owned(),
            line,
        })
    };
    let formula = |source: &Spanned<String>| {
        let rule: Rule = rule(source)?;
        let float = |node: &Node| matches!(node, Node::Compare(at, ..) if kernel.parameters[*at].kind == Type::Float);
        if rule.expr.has(float) {
            let error = Error::new("a resource formula cannot use a float parameter");
            return Err(error
                .at_line(rule.line)
                .remedy("use integer, bool and string parameters"));
        }
        Ok(rule)
    };
    let constraints = file.constraints.iter().map(rule).collect::<Result<_>>()?;
    let work_group_size = file.work_group_size.as_ref().map(formula).transpose()?;
    let local_memory = file.local_memory.as_ref().map(formula).transpose()?;
    Ok(Kernel {
        constraints,
        work_group_size,
        local_memory,
        ..kernel
    })
}

fn settle_parts(kernel: &mut Kernel) -> Result<()> {
    if kernel.parts.is_empty() {
        kernel.parts.push(Part {
            name: String::new(),
            parameters: (0..kernel.parameters.len()).collect(),
        });
    }
    let remedy = "under [parts], list each parameter once, and at least one for each part";
    if let Some(part) = kernel.parts.iter().find(|part| part.parameters.is_empty()) {
        return Err(Error::new(format!("part `{}` is empty", part.name)).remedy(remedy));
    }
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        let uses = kernel
            .parts
            .iter()
            .flat_map(|part| &part.parameters)
            .filter(|&&member| member == index)
            .count();
        if uses != 1 {
            return Err(
                Error::new(format!("parameter `{}` is in {uses} parts", parameter.name))
                    .remedy(remedy),
            );
        }
    }
    Ok(())
}

/// Reads `NAME = "integer"` or `NAME = { type = "integer", ... }`.
fn parameter(name: &str, spec: &toml::Value) -> Result<Parameter> {
    let usage = || {
        Error::new(format!("cannot read parameter `{name}`"))
        .remedy("write \"integer\", or { type = \"integer\", optional = true, default = 0, vendor = \"AMD\" }")
    };
    let kind = spec.get("type").unwrap_or(spec).as_str();
    let mut parameter = Parameter::new(name, Type::INTEGER);
    for (key, value) in spec.as_table().into_iter().flatten() {
        match key.as_str() {
            "type" => {}
            "optional" => parameter.optional = value.as_bool().ok_or_else(usage)?,
            "default" => parameter.default = toml_file::value(value)?,
            "vendor" => value
                .as_str()
                .ok_or_else(usage)?
                .clone_into(&mut parameter.vendor),
            _ => {
                let remedy = text::suggest(key, ["type", "optional", "default", "vendor"]);
                return Err(Error::new(format!("unknown key `{key}`")).remedy(remedy));
            }
        }
    }
    parameter.kind = Type::parse(kind.ok_or_else(usage)?)?;
    if !parameter.kind.holds(&parameter.default) {
        return Err(
            Error::new(format!("the default of `{name}` is not of its type"))
                .remedy("correct one of them"),
        );
    }
    if !parameter.vendor.is_empty() && !parameter.optional {
        return Err(Error::new(format!(
            "`{name}` belongs to one vendor but is not optional"
        ))
        .remedy("add `optional = true`"));
    }
    Ok(parameter)
}

pub fn literal(kind: Type, value: &Value) -> String {
    if kind == Type::String {
        toml_string(&value.to_string())
    } else {
        value.to_string()
    }
}

/// What follows `NAME = ` under `[parameters]`.
pub fn parameter_spec(parameter: &Parameter) -> String {
    let mut fields = vec![format!("type = \"{}\"", parameter.kind.name())];
    fields.extend(parameter.optional.then(|| "optional = true".to_owned()));
    if !parameter.default.is_absent() {
        fields.push(format!(
            "default = {}",
            literal(parameter.kind, &parameter.default)
        ));
    }
    if !parameter.vendor.is_empty() {
        fields.push(format!("vendor = {}", toml_string(&parameter.vendor)));
    }
    if fields.len() == 1 {
        format!("\"{}\"", parameter.kind.name())
    } else {
        format!("{{ {} }}", fields.join(", "))
    }
}

pub fn parameter_line(parameter: &Parameter) -> String {
    format!(
        "{} = {}",
        toml_key(&parameter.name),
        parameter_spec(parameter)
    )
}

pub fn list(names: &[String]) -> String {
    format!(
        "[{}]",
        names
            .iter()
            .map(|name| toml_string(name))
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// The file for a kernel that an import found: what measurements can show, and hints for the rest.
pub fn template(kernel: &Kernel) -> String {
    let mut text = format!("name = {}\n", toml_string(&kernel.name));
    if kernel.score {
        text += "score = true\n";
    }
    if !kernel.axes.is_empty() {
        _ = writeln!(text, "axes = {}", list(&kernel.axes));
    }
    text += "\n# Expressions over the parameters and `bytes`, the size of one element:\n";
    text += "# constraints = [\"divides(A, B)\"]\n# work_group_size = \"A * B\"\n# local_memory = \"A * bytes\"\n";
    text += "\n[parameters]\n";
    kernel
        .parameters
        .iter()
        .for_each(|parameter| _ = writeln!(text, "{}", parameter_line(parameter)));
    if !kernel.keys.is_empty() {
        text += "\n[keys]\n";
        kernel.keys.iter().for_each(|(name, kind)| {
            _ = writeln!(text, "{} = \"{}\"", toml_key(name), kind.name())
        });
    }
    text
}
