//! What the JSON formats share.

use serde::de::IgnoredAny;

use super::Input;
use crate::error::Error;

pub fn error(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(message, _)| message);
    let found = if error.is_eof() {
        Error::new("the JSON ends early: the file is cut off")
            .remedy("get a whole copy, or run the tuner again")
    } else {
        Error::new(format!("invalid JSON: {message}"))
    };
    found.at(error.line(), error.column())
}

/// A JSON file that was cut before it showed its format is broken, not foreign.
pub fn cut_off(input: &Input<'_>) -> Option<Error> {
    if !input.text.trim_start().starts_with('{') {
        return None;
    }
    serde_json::from_str::<IgnoredAny>(input.text)
        .err()
        .filter(serde_json::Error::is_eof)
        .map(|found| error(&found))
}
