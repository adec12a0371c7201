//! The JSON file that a CLBlast tuner writes, or CLTune before it.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::section::Section;
use crate::error::Result;
use crate::import::{Draft, Format, Found, Input, json, json_text};

pub const FORMAT: Format = Format {
    name: "clblast",
    detect: |input| {
        json_text::has_key(input.text, "kernel_family") && input.text.contains("\"results\"")
    },
    read: |input| read(input).map(Found::Runs),
};

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    if let Some(draft) = super::uniform::read(input.text) {
        return Ok(vec![draft]);
    }
    let parse = |text: &str| Section::new(json::parse(text)?, text);
    let section = parse(input.text).or_else(|_| {
        let escaped: String = input.text.split_inclusive('\n').map(escape).collect();
        parse(&json_text::quote_non_finite(&escaped))
    });
    section?.drafts()
}

/// The tuner prints a driver's strings as they come, one a line, quotes and backslashes included.
fn escape(line: &str) -> Cow<'_, str> {
    let escaped = || {
        let (key, rest) = line.split_once("\": \"")?;
        let value = rest.trim_end().strip_suffix("\",")?;
        let from_driver = key.contains("device") || key.contains("platform");
        let is_valid = || json::parse::<IgnoredAny>(&format!("{{{key}\": \"{value}\"}}")).is_ok();
        (from_driver && !is_valid())
            .then(|| format!("{key}\": {},\n", serde_json::Value::from(value)))
    };
    escaped().map_or(Cow::Borrowed(line), Cow::Owned)
}
