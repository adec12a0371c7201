//! Reads `tunedb.toml`.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;

use toml::Spanned;

use super::toml_file::{self, Lines};
use crate::error::{Error, ErrorKind, Result, refuse};
use crate::model::{Hardware, Output, Settings, SourceEntry};
use crate::text;

/// The newest format. This release reads every one up to it, and a later release must too.
pub const FORMAT: u64 = 3;

#[derive(Deserialize)]
struct Version {
    format: u64,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    format: u64,
    policy: Option<Spanned<String>>,
    keep_within_percent: Option<Spanned<f64>>,
    notice: String,
    exported: bool,
    runners_up: Option<bool>,
    trials: usize,
    hardware: Vec<Spanned<Hardware>>,
    source: Vec<Spanned<toml::Table>>,
    output: Vec<Output>,
    aliases: BTreeMap<String, String>,
}

/// `policies` are the names that a policy can have, the default first.
pub fn parse(text: &str, file: &str, policies: &[&str]) -> Result<Settings> {
    // The version first: a newer format may have keys that this release would call unknown.
    let version = toml_file::parse::<Version>(text, file);
    if let Ok(Version { format }) = version
        && !(1..=FORMAT).contains(&format)
    {
        let (kind, cause, remedy) = if format > FORMAT {
            (ErrorKind::NewerFormat, "is newer than", "upgrade tunedb")
        } else {
            (ErrorKind::Invalid, "is not", "correct the number")
        };
        let release = env!("CARGO_PKG_VERSION");
        let cause = format!(
            "database format version {format} {cause} version {FORMAT}, which tunedb {release} reads"
        );
        let error = Error::new(cause).of_kind(kind).in_file(file);
        return Err(error.with_remedy(remedy));
    }
    let read: File = toml_file::parse(text, file)?;
    version?;
    let at =
        |span: Range<usize>| move |error: Error| error.in_file(file).at_offset(text, span.start);
    if let Some(keep) = &read.keep_within_percent
        && !(0.0..100.0).contains(keep.get_ref())
    {
        let cause = format!("`keep_within_percent` cannot be {keep}");
        return refuse(cause, "give a number from 0 to below 100, such as 3")
            .map_err(at(keep.span()));
    }
    if let Some(policy) = &read.policy
        && !policies.contains(&policy.get_ref().as_str())
    {
        let remedy = text::suggest(policy.get_ref(), policies.iter().copied());
        return refuse(format!("unknown value `{policy}`"), remedy).map_err(at(policy.span()));
    }
    for rule in &read.hardware {
        rule.get_ref().check().map_err(at(rule.span()))?;
    }
    let lines = Lines::new(text);
    let sources = read
        .source
        .iter()
        .map(|entry| lines.read(entry, source_entry));
    let settings = Settings {
        sources: sources
            .collect::<Result<_>>()
            .map_err(|error| error.in_file(file))?,
        hardware: read.hardware.into_iter().map(Spanned::into_inner).collect(),
        format: read.format,
        keep_within_percent: read.keep_within_percent.map_or(0.0, Spanned::into_inner),
        policy: read.policy.map_or(policies[0].into(), Spanned::into_inner),
        file: file.to_owned(),
        text: text.to_owned(),
        outputs: read.output,
        aliases: read.aliases,
        exported: read.exported,
        omits_runners_up: read.runners_up == Some(false),
        trials: read.trials,
        notice: read.notice,
    };
    settings.check().map(|()| settings)
}

/// The options are checked by whatever imports, which a build script's tunedb cannot.
fn source_entry(fields: &toml::Table, line: usize) -> Result<SourceEntry> {
    let Some(path) = fields
        .get("path")
        .and_then(toml::Value::as_str)
        .map(str::to_owned)
    else {
        return refuse("the source has no `path`", "write path = \"../results\"");
    };
    let word = |value: &toml::Value| match value {
        toml::Value::String(text) => Ok(text.clone()),
        // 3.10 would become 3.1.
        toml::Value::Float(_) => refuse(
            "a number with a point cannot be an option's value",
            "put it in double quotes",
        ),
        other => toml_file::value(other).map(|value| value.to_string()),
    };
    let mut options = BTreeMap::new();
    for (name, value) in fields.iter().filter(|field| field.0 != "path") {
        let pair = |(name, value)| Ok(format!("{name}={}", word(value)?));
        let words: Result<Vec<String>> = match value {
            toml::Value::Array(items) => items.iter().map(word).collect(),
            toml::Value::Table(pairs) => pairs.iter().map(pair).collect(),
            single => [word(single)].into_iter().collect(),
        };
        options.insert(name.replace('_', "-"), words?);
    }
    Ok(SourceEntry {
        path,
        options,
        line,
    })
}

pub fn is_exported(text: &str, file: &str) -> Result<bool> {
    Ok(toml_file::parse::<File>(text, file)?.exported)
}
