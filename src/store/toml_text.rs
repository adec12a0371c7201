//! Writes the TOML files that people also edit, keeping their comments.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table};

use super::settings_file::FORMAT;
use crate::error::{Error, Result};
use crate::model::{
    Ban, DeviceInfo, Hardware, Kernel, Match, Parameter, Pin, Role, Rule, Scope, Settings, Type,
    Value,
};

pub const OVERRIDES: &str =
    "# Bans and pins, as `tunedb ban` and `tunedb pin` add them. Delete an entry to undo it.\n";

/// The stored format spells strings in one way: in double quotes, with `\u` for control characters .
pub(super) fn string(text: &str) -> toml_edit::Value {
    let spell = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    let quoted = format!("\"{}\"", String::from_iter(text.chars().map(spell)));
    quoted.parse().unwrap_or_else(|_| text.into())
}

fn literal(kind: Type, value: &Value) -> toml_edit::Value {
    match value {
        value if kind == Type::String => string(&value.to_string()),
        Value::Bool(flag) => (*flag).into(),
        Value::Int(int) => (*int).into(),
        value => value
            .to_string()
            .parse()
            .unwrap_or_else(|_| string(&value.to_string())),
    }
}

/// The lines `name = value`.
fn lines<'a>(entries: impl IntoIterator<Item = (&'a str, toml_edit::Value)>) -> String {
    Table::from_iter(entries).to_string()
}

pub(super) fn edited(text: &str, change: impl FnOnce(&mut DocumentMut)) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(Error::new)?;
    change(&mut document);
    Ok(document.to_string())
}

/// Sets a value, keeping a comment that follows the old one.
fn set(item: &mut Item, value: impl Into<toml_edit::Value>) {
    let decor = item.as_value().map(|old| old.decor().clone());
    *item = toml_edit::value(value);
    if let (Some(decor), Some(value)) = (decor, item.as_value_mut()) {
        *value.decor_mut() = decor;
    }
}

pub fn settings(policy: &str, keep_within_percent: u32) -> String {
    format!(
        r#"# The version of this folder's format. Leave it as it is.
format = {FORMAT}

# How rows are chosen: "portable", or "clblast" for the rule of CLBlast's script.
policy = "{policy}"

# A row stays until its rival is faster by more than this, and by more than repeated runs differ. With 0, none stays.
keep_within_percent = {keep_within_percent}

# What `tunedb generate` writes. A template is "rust", "clblast", "markdown" or a folder.
# Paths start at this folder. Repeat the entry for more outputs; delete it if a build script generates.
[[output]]
template = "rust"
out = "../generated"

# Names that mean one device, as "other name" = "name to show".
[aliases]
"#
    )
}

/// The settings of an exported database. Aliases and overrides are in its table already.
pub fn exported(settings: &Settings) -> String {
    let fields = [
        // Format 2 changed only how runs are stored.
        ("format", 1.into()),
        ("exported", true.into()),
        ("policy", string(&settings.policy)),
        ("notice", string(&settings.notice)),
    ];
    let trials = (settings.trials > 0).then(|| ("trials", (settings.trials as i64).into()));
    format!(
        "# Written by `tunedb export`. It holds a table, and no measurements.\n{}{}",
        lines(fields.into_iter().chain(trials)),
        String::from_iter(settings.hardware.iter().map(hardware))
    )
}

fn hardware(rule: &Hardware) -> String {
    let ids: Vec<String> = rule.ids.iter().map(ToString::to_string).collect();
    let list = |texts: &[String]| Some(texts.iter().map(|text| string(text)).collect());
    let number = |limit: Option<u32>| limit.map(|limit| i64::from(limit).into());
    let fields = [
        ("architecture", Some(string(&rule.architecture))),
        ("vendor", Some(string(&rule.vendor))),
        ("type", Some(string(&rule.kind))),
        ("generation", Some(string(&rule.generation))),
        ("async_mma", rule.async_mma.map(Into::into)),
        ("names", list(&rule.names)),
        ("except", list(&rule.except)),
        ("notes", list(&rule.notes)),
        ("ids", list(&ids)),
        ("max_work_group", number(rule.max_work_group)),
        ("max_local_memory", number(rule.max_local_memory)),
    ];
    let given = fields
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    format!("\n[[hardware]]\n{}", lines(given))
}

pub fn with_format(settings: &Settings, format: u64) -> Result<String> {
    edited(&settings.text, |document| {
        set(&mut document["format"], format as i64)
    })
}

pub fn with_alias(settings: &Settings, alias: &str, name: &str) -> Result<String> {
    edited(&settings.text, |document| {
        let aliases = document
            .entry("aliases")
            .or_insert(Item::Table(Table::new()));
        set(&mut aliases[alias], name);
    })
}

/// The name comes last, so that a file that was cut off lacks it.
pub fn device(device: &DeviceInfo) -> String {
    let fields = [
        ("vendor", &device.vendor),
        ("type", &device.kind),
        ("architecture", &device.architecture),
        ("name", &device.name),
    ];
    lines(fields.map(|(key, text)| (key, string(text))))
}

/// What follows `NAME = ` under `[parameters]`.
fn spec(parameter: &Parameter) -> toml_edit::Value {
    let kind = string(parameter.kind.name());
    let mut fields = InlineTable::from_iter([("type", kind.clone())]);
    fields.extend(parameter.optional.then_some(("optional", true)));
    if !parameter.values.is_empty() {
        let values = parameter.values.iter();
        fields.insert(
            "values",
            values.map(|value| literal(parameter.kind, value)).collect(),
        );
    }
    if !parameter.default.is_absent() {
        fields.insert("default", literal(parameter.kind, &parameter.default));
    }
    if !parameter.vendor.is_empty() {
        fields.insert("vendor", string(&parameter.vendor));
    }
    if fields.len() == 1 {
        kind
    } else {
        fields.into()
    }
}

/// Its line under `[parameters]`; a key's line under `[keys]` looks the same.
pub fn parameter_line(parameter: &Parameter) -> String {
    lines([(parameter.name.as_str(), spec(parameter))])
        .trim_end()
        .to_owned()
}

/// The file for a kernel that an import found: what measurements can show, and hints for the rest.
pub fn kernel(kernel: &Kernel) -> String {
    let head = [("name", string(&kernel.name))]
        .into_iter()
        .chain(kernel.score.then(|| ("score", true.into())));
    let parameters = kernel
        .listed_order()
        .into_iter()
        .map(|at| &kernel.parameters[at]);
    let parameters = parameters.map(|p| (p.name.as_str(), spec(p)));
    let formula = |key: &str, rule: &Option<Rule>, example: &str| match rule {
        Some(rule) => lines([(key, string(rule.expr.text()))]),
        None => format!("# {key} = \"{example}\"\n"),
    };
    [
        &lines(head),
        &axes(kernel),
        "\n# Expressions over the parameters and `bytes`, the size of one element:\n",
        "# constraints = [\"divides(A, B)\"]\n",
        &formula("work_group_size", &kernel.work_group_size, "A * B"),
        &formula("local_memory", &kernel.local_memory, "A * bytes"),
        "\n[parameters]\n",
        &lines(parameters),
        &keys(kernel),
    ]
    .concat()
}

/// What [`kernel`] wrote, with a formula in place of the example for `local_memory`.
pub fn with_local_memory(text: &str, formula: &str) -> String {
    text.replacen(
        "# local_memory = \"A * bytes\"\n",
        &lines([("local_memory", string(formula))]),
        1,
    )
}

/// A kernel's file that starts with its name, with the axes and keys of `kernel` added.
pub fn with_problem(text: &str, kernel: &Kernel) -> String {
    text.replacen('\n', &format!("\n{}", axes(kernel)), 1) + &keys(kernel)
}

fn axes(kernel: &Kernel) -> String {
    let axes = Array::from_iter(kernel.axes.iter().map(|axis| string(axis)));
    let name = |axis: &String| Some(Match::NAMES[*kernel.matching.get(axis)? as usize].1);
    let matching = InlineTable::from_iter(
        kernel
            .axes
            .iter()
            .filter_map(|axis| Some((axis, name(axis)?))),
    );
    let axes = (!axes.is_empty()).then(|| ("axes", axes.into()));
    lines(
        axes.into_iter()
            .chain((!matching.is_empty()).then(|| ("match", matching.into()))),
    )
}

fn keys(kernel: &Kernel) -> String {
    let keys = lines(
        kernel
            .keys
            .iter()
            .map(|(name, kind)| (name.as_str(), string(kind.name()))),
    );
    if keys.is_empty() {
        keys
    } else {
        format!("\n[keys]\n{keys}")
    }
}

/// `part` is ignored for a kernel without parts.
pub fn with_parameter(kernel: &Kernel, parameter: &Parameter, part: &str) -> Result<String> {
    edited(&kernel.text, |document| {
        document["parameters"][&parameter.name] = Item::Value(spec(parameter));
        // If it was removed once, the runs that have it get it back.
        if let Some(removed) = document.get_mut("former").and_then(|former| {
            former
                .as_table_like_mut()?
                .get_mut("removed")?
                .as_table_like_mut()
        }) {
            removed.remove(&parameter.name);
        }
        let parts = document.get_mut("parts").and_then(Item::as_table_like_mut);
        if let Some(members) = parts.and_then(|parts| parts.get_mut(part)?.as_array_mut()) {
            members.push(&parameter.name);
        }
    })
}

/// Adds or replaces parameters and the roles of columns. They are sorted, so that the order of imports does not show.
pub fn with_learned(
    kernel: &Kernel,
    parameters: &[Parameter],
    roles: &[(&String, &Role)],
    leave_out: &[&String],
) -> Result<String> {
    let parameters = parameters.iter().map(|p| ("parameters", &p.name, spec(p)));
    let roles = roles
        .iter()
        .map(|&(name, role)| ("columns", name, string(&role.for_column(name))));
    edited(&kernel.text, |document| {
        if !leave_out.is_empty() {
            let all = kernel.leave_out.iter().chain(leave_out.iter().copied());
            set(
                &mut document["leave_out"],
                toml_edit::Array::from_iter(all.map(|text| string(text))),
            );
        }
        for (table, name, mut value) in parameters.chain(roles) {
            let table = document.entry(table).or_insert(Item::Table(Table::new()));
            if let Some(old) = table.get(name).and_then(Item::as_value) {
                *value.decor_mut() = old.decor().clone();
            }
            table[name] = Item::Value(value);
            if let Some(table) = table.as_table_like_mut() {
                table.sort_values();
            }
        }
    })
}

pub fn with_revision(kernel: &Kernel, revision: &str) -> Result<String> {
    edited(&kernel.text, |document| {
        set(&mut document["revision"], revision)
    })
}

pub fn ban(ban: &Ban) -> String {
    entry(
        "ban",
        &ban.kernel,
        ("where", string(ban.rule.expr.text())),
        &ban.scope,
        &ban.reason,
    )
}

pub fn pin(kernel: &Kernel, pin: &Pin) -> String {
    let params = kernel
        .settings(&pin.config)
        .map(|(p, value)| (&p.name, literal(p.kind, value)));
    entry(
        "pin",
        &pin.kernel,
        ("params", InlineTable::from_iter(params).into()),
        &pin.scope,
        &pin.reason,
    )
}

/// `overrides.toml` without the pins that start on `lines`. The comments around them stay.
pub fn without_pins(text: &str, lines: &[usize]) -> Result<String> {
    fn end(table: &Table) -> usize {
        let ends = table.iter().filter_map(|(_, item)| {
            item.as_table()
                .map(end)
                .or(item.span().map(|span| span.end))
        });
        ends.max().unwrap_or(0)
    }
    let document = toml_edit::Document::parse(text).map_err(Error::new)?;
    let starts = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at + 1));
    let pins = document
        .get("pin")
        .and_then(Item::as_array_of_tables)
        .into_iter()
        .flatten();
    let (mut out, mut from) = (String::new(), 0);
    for (start, pin) in pins.filter_map(|pin| Some((pin.span()?.start, pin))) {
        if lines.contains(&(starts.partition_point(|&line| line <= start) + 1)) {
            let before = &text[from..start];
            out += before
                .strip_suffix('\n')
                .filter(|rest| rest.is_empty() || rest.ends_with('\n'))
                .unwrap_or(before);
            from = starts
                .get(starts.partition_point(|&line| line <= end(pin)))
                .map_or(text.len(), |&next| next);
        }
    }
    Ok(out + &text[from..])
}

/// One entry of `overrides.toml`, after an empty line.
fn entry(
    table: &str,
    kernel: &str,
    subject: (&str, toml_edit::Value),
    scope: &Scope,
    reason: &str,
) -> String {
    let device = &scope.device;
    let names = [
        ("device", &device.name),
        ("vendor", &device.vendor),
        ("type", &device.kind),
        ("architecture", &device.architecture),
        ("backend", &scope.backend),
        ("precision", &scope.precision),
    ];
    let sizes = scope.sizes.iter().map(|(axis, &size)| (axis, size as i64));
    let keys = scope.keys.iter().map(|(name, value)| (name, string(value)));
    let maps = [
        ("size", InlineTable::from_iter(sizes)),
        ("key", InlineTable::from_iter(keys)),
    ];

    let mut fields = vec![("kernel", string(kernel)), subject];
    fields.extend(
        names
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(key, text)| (*key, string(text))),
    );
    fields.extend(
        maps.into_iter()
            .filter(|(_, map)| !map.is_empty())
            .map(|(key, map)| (key, map.into())),
    );
    fields.push(("reason", string(reason)));
    format!("\n[[{table}]]\n{}", lines(fields))
}
