//! Reads `tunedb.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::toml_file;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Hardware, Output, Settings, SourceEntry};
use crate::text;

/// The newest format. This release reads every one up to it, and a later release must too.
pub const FORMAT: u64 = 3;

#[derive(Deserialize)]
struct Version {
    format: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    policy: Option<Spanned<String>>,
    keep_within_percent: Option<Spanned<f64>>,
    #[serde(default)]
    notice: String,
    #[serde(default)]
    exported: bool,
    runners_up: Option<bool>,
    #[serde(default)]
    trials: usize,
    #[serde(default)]
    hardware: Vec<Spanned<Hardware>>,
    #[serde(default)]
    source: Vec<Spanned<toml::Table>>,
    #[serde(default)]
    output: Vec<Output>,
    #[serde(default)]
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
        return Err(Error::new(cause)
            .of_kind(kind)
            .in_file(file)
            .with_remedy(remedy));
    }
    let File {
        policy,
        keep_within_percent: keep,
        notice,
        exported,
        runners_up,
        trials,
        hardware,
        source,
        output,
        aliases,
        ..
    } = toml_file::parse(text, file)?;
    let Version { format } = version?;
    if let Some(keep) = &keep
        && !(0.0..100.0).contains(keep.get_ref())
    {
        return Err(
            Error::new(format!("`keep_within_percent` cannot be {keep}"))
                .in_file(file)
                .at_offset(text, keep.span().start)
                .with_remedy("give a number from 0 to below 100, such as 3"),
        );
    }
    if let Some(policy) = policy
        .as_ref()
        .filter(|policy| !policies.contains(&policy.get_ref().as_str()))
    {
        return Err(Error::new(format!("unknown value `{policy}`"))
            .in_file(file)
            .at_offset(text, policy.span().start)
            .with_remedy(text::suggest(policy.get_ref(), policies.iter().copied())));
    }
    for rule in &hardware {
        let located = |error: Error| error.in_file(file).at_offset(text, rule.span().start);
        rule.get_ref().check().map_err(located)?;
    }
    let source_at = |entry: Spanned<toml::Table>| {
        let line = text::position(text, entry.span().start).0;
        source_entry(entry.into_inner(), line).map_err(|error| error.in_file(file).at_line(line))
    };
    let settings = Settings {
        sources: source.into_iter().map(source_at).collect::<Result<_>>()?,
        hardware: hardware.into_iter().map(Spanned::into_inner).collect(),
        format,
        keep_within_percent: keep.map_or(0.0, Spanned::into_inner),
        policy: policy.map_or_else(|| policies[0].to_owned(), Spanned::into_inner),
        file: file.to_owned(),
        text: text.to_owned(),
        outputs: output,
        aliases,
        exported,
        omits_runners_up: runners_up == Some(false),
        trials,
        notice,
    };
    settings.check().map(|()| settings)
}

/// The options are checked by whatever imports, which a build script's tunedb cannot.
fn source_entry(mut fields: toml::Table, line: usize) -> Result<SourceEntry> {
    let Some(toml::Value::String(path)) = fields.remove("path") else {
        return Err(
            Error::new("the source has no `path`").with_remedy("write path = \"../results\"")
        );
    };
    let word = |value: &toml::Value| match value {
        toml::Value::String(text) => Ok(text.clone()),
        // 3.10 would become 3.1.
        toml::Value::Float(_) => Err(Error::new(
            "a number with a point cannot be an option's value",
        )
        .with_remedy("put it in double quotes")),
        other => toml_file::value(other).map(|value| value.to_string()),
    };
    let mut options = BTreeMap::new();
    for (name, value) in &fields {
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
