//! Parses hand-edited TOML, with errors that say where and suggest a spelling.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::error::{Error, ErrorKind, Result, refuse};
use crate::model::Value;
use crate::text;

/// An invalid byte may stand in a comment. In a name it would make a ban or an alias miss without a word.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let read = |line: &str| line.parse::<toml::Table>().ok();
    let is_garbled = |line: &str| {
        let clean = line.replace(char::REPLACEMENT_CHARACTER, "");
        clean != line && read(line).is_none_or(|table| Some(table) != read(&clean))
    };
    let garbled = is_malformed.then(|| text.lines().position(is_garbled));
    let Some(index) = garbled.flatten() else {
        return Ok(text);
    };
    let error = Error::new(format!(
        "the line has a byte that is not valid {}",
        encoding.name()
    ));
    Err(error
        .at_line(index + 1)
        .with_remedy("save the file as UTF-8"))
}

/// Where a file's lines start.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at + 1).collect())
    }

    /// The line of a byte, from 1.
    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset) + 1
    }

    /// Reads an entry, which is told its line. An error gets that line too.
    pub fn read<T, R>(
        &self,
        entry: &Spanned<T>,
        read: impl FnOnce(&T, usize) -> Result<R>,
    ) -> Result<R> {
        let line = self.at(entry.span().start);
        read(entry.get_ref(), line).map_err(|error| error.at_line(line))
    }
}

pub fn parse<T: DeserializeOwned>(text: &str, file: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        if let Some(conflict) = conflict(text) {
            return conflict
                .in_file(file)
                .with_remedy("keep the lines that should hold, and delete the markers");
        }
        // serde words these as: unknown field `x`, expected one of `a`, `b`
        let message = error.message().trim();
        let mut quoted = message.split('`').skip(1).step_by(2);
        let unknown = ["unknown field", "unknown variant"]
            .iter()
            .position(|start| message.starts_with(start));
        let found = match (unknown, quoted.next()) {
            (Some(kind), Some(name)) => {
                Error::new(format!("unknown {} `{name}`", ["key", "value"][kind]))
                    .with_remedy(text::suggest(name, quoted))
            }
            _ => Error::new(message).with_remedy(
                "correct the file; TOML needs plain spaces, and straight double quotes around text",
            ),
        };
        found
            .in_file(file)
            .at_offset(text, error.span().map_or(0, |span| span.start))
    })
}

/// The error for the first merge-conflict marker in `text`.
pub fn conflict(text: &str) -> Option<Error> {
    let markers = ["<<<<<<<", ">>>>>>>", "======="];
    let is_marker = |line: &str| markers.iter().any(|marker| line.starts_with(marker));
    let error = Error::new("merge-conflict marker").of_kind(ErrorKind::Damaged);
    Some(error.at_line(text.lines().position(is_marker)? + 1))
}

pub fn value(value: &toml::Value) -> Result<Value> {
    match value {
        toml::Value::String(text) => Ok(Value::from_text(text)),
        toml::Value::Integer(int) => Ok(Value::Int(*int)),
        toml::Value::Float(float) => Ok(Value::from_float(*float)),
        toml::Value::Boolean(flag) => Ok(Value::Bool(*flag)),
        other => refuse(
            format!("found {}, not a single value", other.type_str()),
            "write a number, true, false, or text in double quotes",
        ),
    }
}
