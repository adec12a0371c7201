//! Writes the TOML files that people also edit, keeping their comments.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, TableLike};

use super::settings_file::FORMAT;
use super::toml_file::Lines;
use crate::error::{Error, Result};
use crate::model::{DeviceInfo, Kernel, Match, Parameter, Role, Scope, Settings, Type, Value};

pub const OVERRIDES: &str =
    "# Bans and pins, as `tunedb ban` and `tunedb pin` add them. Delete an entry to undo it.\n";

/// The stored format spells strings in one way: in double quotes, with `\u` for control characters.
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
            .unwrap_or(literal(Type::String, value)),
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
    let mut value = value.into();
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

/// A table of the file, which is added if it is missing.
fn table<'a>(document: &'a mut DocumentMut, name: &str) -> &'a mut Item {
    document.entry(name).or_insert(toml_edit::table())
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
pub fn exported(settings: &Settings) -> Result<String> {
    let hardware = edited(&settings.text, |document| {
        document.retain(|key, _| key == "hardware");
        document.set_trailing("");
    })?;
    let fields = [
        // Format 2 changed only how runs are stored.
        ("format", 1.into()),
        ("exported", true.into()),
        ("policy", string(&settings.policy)),
        ("notice", string(&settings.notice)),
    ];
    let trials = (settings.trials > 0).then(|| ("trials", (settings.trials as i64).into()));
    let head = "# Written by `tunedb export`. It holds a table, and no measurements.\n";
    Ok([head, &lines(fields.into_iter().chain(trials)), &hardware].concat())
}

/// A file with one of its top keys set.
pub fn with_value(text: &str, key: &str, value: impl Into<toml_edit::Value>) -> Result<String> {
    edited(text, |document| set(&mut document[key], value))
}

pub fn with_alias(settings: &Settings, alias: &str, name: &str) -> Result<String> {
    edited(&settings.text, |document| {
        set(&mut table(document, "aliases")[alias], name)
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
        let value = |value| literal(parameter.kind, value);
        fields.insert("values", parameter.values.iter().map(value).collect());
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
    let line = lines([(parameter.name.as_str(), spec(parameter))]);
    line.trim_end().to_owned()
}

/// The file for a kernel that an import found: its parameters, and hints for the rest.
pub fn kernel(kernel: &Kernel, local_memory: Option<&str>) -> String {
    let parameters = kernel
        .listed_order()
        .into_iter()
        .map(|at| &kernel.parameters[at]);
    let formula = local_memory.map(|formula| lines([("local_memory", string(formula))]));
    [
        &lines([("name", string(&kernel.name))]),
        "\n# Expressions over the parameters and `bytes`, the size of one element:\n",
        "# constraints = [\"divides(A, B)\"]\n",
        "# work_group_size = \"A * B\"\n",
        formula
            .as_deref()
            .unwrap_or("# local_memory = \"A * bytes\"\n"),
        "\n[parameters]\n",
        &lines(parameters.map(|p| (p.name.as_str(), spec(p)))),
    ]
    .concat()
}

/// A kernel's file with the axes and keys of `kernel`. The axes follow the name.
pub fn with_problem(text: &str, kernel: &Kernel) -> Result<String> {
    edited(text, |document| {
        if !kernel.axes.is_empty() {
            set(&mut document["axes"], list(&kernel.axes));
        }
        for axis in &kernel.axes {
            if let Some(&rule) = kernel.matching.get(axis) {
                set(&mut document["match"][axis], Match::NAMES[rule as usize].1);
            }
        }
        let is_late = |key: &Key| !["name", "axes", "match"].contains(&key.get());
        document.sort_values_by(|a, _, b, _| is_late(a).cmp(&is_late(b)));
        for (name, kind) in &kernel.keys {
            set(&mut table(document, "keys")[name], kind.name());
        }
    })
}

pub(super) fn list<'a>(texts: impl IntoIterator<Item = &'a String>) -> Array {
    texts.into_iter().map(|text| string(text)).collect()
}

/// `part` is ignored for a kernel without parts.
pub fn with_parameter(kernel: &Kernel, parameter: &Parameter, part: &str) -> Result<String> {
    edited(&kernel.text, |document| {
        document["parameters"][&parameter.name] = Item::Value(spec(parameter));
        // If it was removed once, the runs that have it get it back.
        let former = document.get_mut("former").and_then(Item::as_table_like_mut);
        if let Some(removed) = former.and_then(|all| all.get_mut("removed")?.as_table_like_mut()) {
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
            set(&mut document["leave_out"], list(all));
        }
        for (name, key, value) in parameters.chain(roles) {
            set(&mut table(document, name)[key], value);
            document[name]
                .as_table_like_mut()
                .map(TableLike::sort_values);
        }
    })
}

/// An entry of `overrides.toml`, after an empty line.
pub fn ban(kernel: &Kernel, condition: &str, scope: &Scope, reason: &str) -> String {
    entry("ban", kernel, ("where", string(condition)), scope, reason)
}

pub fn pin(kernel: &Kernel, config: &[Value], scope: &Scope, reason: &str) -> String {
    let params = kernel.settings(config);
    let params = params.map(|(p, value)| (&p.name, literal(p.kind, value)));
    entry("pin", kernel, ("params", params.collect()), scope, reason)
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
    let pins = document.get("pin").and_then(Item::as_array_of_tables);
    let (starts, mut rows) = (Lines::new(text), Vec::from_iter(text.split_inclusive('\n')));
    for pin in pins.into_iter().flatten() {
        let first = starts.at(pin.span().unwrap_or_default().start);
        if lines.contains(&first) {
            // An empty line above it goes too.
            let above = first.checked_sub(2).filter(|&above| rows[above] == "\n");
            rows[above.unwrap_or(first - 1)..starts.at(end(pin))].fill("");
        }
    }
    Ok(rows.concat())
}

fn entry(
    table: &str,
    kernel: &Kernel,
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

    let names = names.into_iter().filter(|(_, text)| !text.is_empty());
    let maps = maps.into_iter().filter(|(_, map)| !map.is_empty());
    let mut fields = vec![("kernel", string(&kernel.name)), subject];
    fields.extend(names.map(|(key, text)| (key, string(text))));
    fields.extend(maps.map(|(key, map)| (key, map.into())));
    fields.push(("reason", string(reason)));
    format!("\n[[{table}]]\n{}", lines(fields))
}
