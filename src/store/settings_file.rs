//! `tunedb.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::toml_file;
use crate::error::{Error, Result};
use crate::model::{Output, Policy, Settings};

/// The format that this release writes. A later one must go on reading it.
pub const FORMAT: u64 = 1;

#[derive(Deserialize)]
struct Version {
    format: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    #[serde(default)]
    policy: Policy,
    #[serde(default)]
    notice: String,
    #[serde(default)]
    exported: bool,
    #[serde(default)]
    output: Vec<Output>,
    #[serde(default)]
    aliases: BTreeMap<String, String>,
}

pub fn parse(text: &str, file: &str) -> Result<Settings> {
    // The version first: a newer format may have keys that this release would call unknown.
    let version = toml_file::parse::<Version>(text, file);
    if let Ok(Version { format }) = version
        && format != FORMAT
    {
        let (cause, remedy) = if format > FORMAT {
            ("is newer than", "upgrade tunedb")
        } else {
            ("is not", "correct the number")
        };
        let release = env!("CARGO_PKG_VERSION");
        let cause = format!(
            "database format version {format} {cause} version {FORMAT}, which tunedb {release} reads"
        );
        return Err(Error::new(cause).in_file(file).remedy(remedy));
    }
    let File {
        policy,
        notice,
        exported,
        output,
        aliases,
        ..
    } = toml_file::parse(text, file)?;
    version?;
    if aliases
        .iter()
        .any(|(alias, name)| alias.trim().is_empty() || name.trim().is_empty())
    {
        return Err(Error::new("an alias has an empty name")
            .in_file(file)
            .remedy("write \"other name\" = \"name to show\""));
    }
    Ok(Settings {
        policy,
        outputs: output,
        aliases,
        exported,
        notice,
    })
}

pub fn template(policy: Policy) -> String {
    format!(
        r#"# The version of this folder's format. Leave it as it is.
format = {FORMAT}

# How rows are chosen: "portable", or "clblast" for the rule of CLBlast's script.
policy = "{}"

# What `tunedb generate` writes. A template is "rust", "clblast", "markdown" or a folder.
# Paths start at this folder. Repeat the entry for more outputs; delete it if a build script generates.
[[output]]
template = "rust"
out = "../generated"

# Names that mean one device, as "other name" = "name to show".
[aliases]
"#,
        policy.name()
    )
}

/// The settings of an exported database. Aliases and overrides are in its table already.
pub fn exported(settings: &Settings) -> String {
    format!(
        "# Written by `tunedb export`. It holds a table, and no measurements.\nformat = {FORMAT}\nexported = true\npolicy = \"{}\"\nnotice = {}\n",
        settings.policy.name(),
        crate::escape::toml_string(&settings.notice)
    )
}
