//! Reads `overrides.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::files::Files;
use super::layout::OVERRIDES;
use super::toml_file::{self, Lines};
use crate::devices::Folded;
use crate::error::{Error, ErrorKind, Result, refuse};
use crate::model::expr::Expr;
use crate::model::{Ban, Contents, DeviceInfo, Kernel, Overrides, Pin, Rule, Scope, Sizes};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    ban: Vec<Spanned<Entry>>,
    pin: Vec<Spanned<Entry>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    kernel: String,
    #[serde(rename = "where")]
    condition: Option<Spanned<String>>,
    params: Option<BTreeMap<String, toml::Value>>,
    reason: String,
    device: String,
    vendor: String,
    #[serde(rename = "type")]
    kind: String,
    architecture: String,
    backend: String,
    precision: Option<toml::Value>,
    size: Sizes,
    key: BTreeMap<String, toml::Value>,
}

/// `contents` has its settings and kernels so far.
pub fn load(files: &dyn Files, contents: &Contents) -> Result<Overrides> {
    let path = files.show(OVERRIDES);
    match files.text(OVERRIDES)? {
        Some(text) => parse(&text, &path, &contents.kernels),
        None if contents.settings.exported => parse("", &path, &contents.kernels),
        None => Err(Error::new("the file is missing, and with it any bans and pins")
            .of_kind(ErrorKind::Damaged)
            .in_file(path)
            .with_remedy("restore it from version control; if there are none, make it with a line of comment")),
    }
}

pub fn parse(text: &str, path: &str, kernels: &BTreeMap<String, Kernel>) -> Result<Overrides> {
    let file: File = toml_file::parse(text, path)?;
    let mut overrides = Overrides {
        file: path.to_owned(),
        text: text.to_owned(),
        ..Overrides::default()
    };
    let (lines, mut errors) = (Lines::new(text), Vec::new());
    for (entries, is_ban) in [(file.ban, true), (file.pin, false)] {
        for entry in entries {
            let added = lines.read(&entry, |entry, line| match kernels.get(&entry.kernel) {
                Some(kernel) => add(&mut overrides, entry, is_ban, kernel, line, &lines),
                None => {
                    overrides.strays.push((entry.kernel.clone(), line));
                    Ok(())
                }
            });
            errors.extend(added.err().map(|error| error.in_file(path)));
        }
    }
    Error::check_all(errors).map(|()| overrides)
}

fn add(
    overrides: &mut Overrides,
    entry: &Entry,
    is_ban: bool,
    of: &Kernel,
    line: usize,
    lines: &Lines,
) -> Result<()> {
    let mut scope = Scope {
        device: DeviceInfo {
            name: entry.device.clone(),
            vendor: entry.vendor.clone(),
            kind: entry.kind.clone(),
            architecture: entry.architecture.clone(),
        },
        backend: entry.backend.clone(),
        sizes: entry.size.clone(),
        ..Scope::default()
    };
    if let Some(name) = &entry.precision {
        scope = scope.precision(&toml_file::value(name)?.to_string());
    }
    for (name, value) in &entry.key {
        scope = scope.key(name, &toml_file::value(value)?.to_string());
    }
    let (kernel, reason) = (of.name.clone(), entry.reason.clone());
    check_override(of, &scope, is_ban, &reason)?;
    match (is_ban, &entry.condition, &entry.params) {
        (true, Some(condition), None) => {
            let rule = lines.read(condition, |text, line| {
                let expr = Expr::parse_with_sizes(text, &of.parameters, &of.axes)?;
                Ok(Rule::new(expr, &overrides.file, line))
            })?;
            overrides.bans.push(Ban {
                kernel,
                rule,
                scope,
                reason,
            });
        }
        (false, None, Some(params)) => {
            let value = |(name, value): (&String, _)| Ok((name.clone(), toml_file::value(value)?));
            let config =
                of.configuration(&params.iter().map(value).collect::<Result<Vec<_>>>()?)?;
            overrides.pins.push(Pin {
                kernel,
                config,
                scope,
                reason,
                line,
            });
        }
        _ => {
            let remedy = "give a ban `where = \"A > 1\"`, and a pin `params = { A = 1 }`";
            return refuse("the entry does not say what it bans or pins", remedy);
        }
    }
    Ok(())
}

/// Refuses an override that could not be honoured.
pub fn check_override(kernel: &Kernel, scope: &Scope, is_ban: bool, reason: &str) -> Result<()> {
    let device = &scope.device;
    if reason.trim().is_empty() {
        return refuse(
            "an override needs a reason",
            "say why, for whoever reads it next",
        );
    }
    if !is_ban && device.is_group() && !scope.backend.is_empty() {
        return refuse(
            "only a device's rows have a backend, so a group's cannot be pinned for one",
            "name the device too, or leave the backend out",
        );
    }
    let anyone = Folded::of(&device.query()).vendor.is_empty();
    if device.is_group() && anyone && device.architecture.is_empty() && !scope.is_every_device() {
        return refuse(
            "the scope names no vendor",
            "name a vendor, an architecture or a device",
        );
    }
    if scope.sizes.values().any(|&size| size > i64::MAX as u64) {
        return refuse("the size is too large for TOML", "give one below 2^63");
    }
    if is_ban && !scope.sizes.is_empty() {
        return refuse(
            "a ban holds at every size",
            "leave the size out, or pin another configuration at that size",
        );
    }
    if !scope.sizes.is_empty() || !scope.keys.is_empty() {
        kernel.check_problem(&scope.sizes, &scope.keys, !scope.sizes.is_empty())?;
    }
    Ok(())
}
