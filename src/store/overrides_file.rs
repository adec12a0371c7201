//! Reads `overrides.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::files::Files;
use super::layout::OVERRIDES;
use super::toml_file;
use crate::devices::Folded;
use crate::error::{Error, ErrorKind, Result};
use crate::model::expr::Expr;
use crate::model::{
    Ban, Contents, DeviceInfo, Kernel, Overrides, Pin, Rule, Scope, Sizes, key_value, precision,
};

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
    let line_feeds: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| line_feeds.partition_point(|&at| at < offset) + 1;
    let mut errors = Vec::new();
    for (entry, is_ban) in file
        .ban
        .iter()
        .map(|ban| (ban, true))
        .chain(file.pin.iter().map(|pin| (pin, false)))
    {
        let line = line_at(entry.span().start);
        let entry = entry.get_ref();
        match kernels.get(&entry.kernel) {
            None => overrides.strays.push((entry.kernel.clone(), line)),
            Some(kernel) => {
                let added = add(&mut overrides, entry, is_ban, kernel, line, &line_at);
                errors.extend(added.err().map(|error| error.in_file(path).at_line(line)));
            }
        }
    }
    Error::check_all(errors).map(|()| overrides)
}

fn add(
    overrides: &mut Overrides,
    entry: &Entry,
    is_ban: bool,
    kernel: &Kernel,
    line: usize,
    line_at: &dyn Fn(usize) -> usize,
) -> Result<()> {
    let text_of = |value: &toml::Value| toml_file::value(value).map(|value| value.to_string());
    let keys = entry
        .key
        .iter()
        .map(|(name, value)| Ok((name.clone(), key_value(&text_of(value)?))));
    let scope = Scope {
        device: DeviceInfo {
            name: entry.device.clone(),
            vendor: entry.vendor.clone(),
            kind: entry.kind.clone(),
            architecture: entry.architecture.clone(),
        },
        backend: entry.backend.clone(),
        precision: entry
            .precision
            .as_ref()
            .map(text_of)
            .transpose()?
            .map(|p| precision::canonical(&p))
            .unwrap_or_default(),
        sizes: entry.size.clone(),
        keys: keys.collect::<Result<_>>()?,
    };
    let (name, reason) = (kernel.name.clone(), entry.reason.clone());
    check_override(kernel, &scope, is_ban, &reason)?;
    match (is_ban, &entry.condition, &entry.params) {
        (true, Some(condition), None) => {
            let line = line_at(condition.span().start);
            let expr =
                Expr::parse_with_sizes(condition.get_ref(), &kernel.parameters, &kernel.axes)
                    .map_err(|error| error.at_line(line))?;
            let rule = Rule {
                expr,
                file: overrides.file.clone(),
                line,
            };
            overrides.bans.push(Ban {
                kernel: name,
                rule,
                scope,
                reason,
            });
        }
        (false, None, Some(params)) => {
            let values = params
                .iter()
                .map(|(name, value)| Ok((name.clone(), toml_file::value(value)?)));
            let config = kernel.configuration(&values.collect::<Result<Vec<_>>>()?)?;
            overrides.pins.push(Pin {
                kernel: name,
                config,
                scope,
                reason,
                line,
            });
        }
        _ => {
            let remedy = "give a ban `where = \"A > 1\"`, and a pin `params = { A = 1 }`";
            return Err(
                Error::new("the entry does not say what it bans or pins").with_remedy(remedy)
            );
        }
    }
    Ok(())
}

/// Refuses an override that could not be honoured.
pub fn check_override(kernel: &Kernel, scope: &Scope, is_ban: bool, reason: &str) -> Result<()> {
    let refuse = |cause: &str, remedy: &str| Err(Error::new(cause).with_remedy(remedy));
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
    if scope
        .sizes
        .values()
        .any(|&size| i64::try_from(size).is_err())
    {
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
