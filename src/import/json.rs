//! What the JSON formats share.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{Input, json_text, log};
use crate::error::{Error, Result};
use crate::model::{Outcome, Type, Unit, Value};
use crate::text::position;

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|found| {
        let cut = found.is_syntax().then(|| ends_early(text)).flatten();
        cut.unwrap_or_else(|| error(&found, (1, 1)))
    })
}

/// Parses line `number` of a file that holds one document a line.
pub fn parse_line<'a, T: Deserialize<'a>>(line: &'a str, number: usize) -> Result<T> {
    serde_json::from_str(line).map_err(|found| error(&found, (number, 1)))
}

/// Parses `part` of `text` for `then`. The errors of both point into `text`.
pub fn within<'a, T: Deserialize<'a>, R>(
    text: &str,
    part: &'a RawValue,
    then: impl FnOnce(T) -> Result<R>,
) -> Result<R> {
    let start = || position(text, log::offset(text, part.get()));
    let parsed = serde_json::from_str(part.get()).map_err(|found| error(&found, start()))?;
    then(parsed).map_err(|error| error.at_line(start().0))
}

/// `start` is the line and column at which the parser began.
fn error(error: &serde_json::Error, start: (usize, usize)) -> Error {
    let message = error.to_string();
    let (message, _) = message.rsplit_once(" at line ").unwrap_or((&message, ""));
    let found = if error.is_eof() {
        Error::new("the JSON ends early: the file is cut off")
            .with_remedy("get a whole copy, or run the tuner again")
    } else if error.is_data() {
        Error::new(message)
    } else {
        Error::new(format!("invalid JSON: {message}"))
    };
    let (lines, column) = (error.line().saturating_sub(1), error.column().max(1));
    let indent = if lines == 0 { start.1 - 1 } else { 0 };
    found.at(start.0 + lines, indent + column)
}

/// A JSON file that was cut before it showed its format is broken, not foreign.
pub fn cut_off(input: &Input<'_>) -> Option<Error> {
    if !input.text.trim_start().starts_with('{') {
        return None;
    }
    ends_early(&json_text::quote_non_finite(input.text))
}

/// The error, if `text` is valid as far as it goes but does not go far enough.
pub fn ends_early(text: &str) -> Option<Error> {
    // The parser calls half a number invalid.
    serde_json::from_str::<IgnoredAny>(text.trim_end_matches(['.', 'e', 'E', '+', '-']))
        .err()
        .filter(serde_json::Error::is_eof)
        .map(|found| error(&found, (1, 1)))
}

/// A string, borrowed from the file where it has no escapes.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl AsRef<str> for Text<'_> {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// An object's fields in file order, repeats included.
pub struct Fields<'a, T>(pub Vec<(Text<'a>, T)>);

impl<T> Fields<'_, T> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), value))
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        let field = self.0.iter().find(|field| field.0.as_ref() == name);
        field.map(|field| &field.1)
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Fields<'a, T> {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        struct Collect<'a, T>(PhantomData<Fields<'a, T>>);
        impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for Collect<'a, T> {
            type Value = Fields<'a, T>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let fields = std::iter::from_fn(|| map.next_entry().transpose());
                fields.collect::<Result<_, _>>().map(Fields)
            }
        }
        parser.deserialize_map(Collect(PhantomData))
    }
}

/// Any JSON value as one value of ours. A list or an object becomes its text.
#[derive(Clone, Deserialize)]
#[serde(from = "Json")]
pub struct Scalar {
    pub value: Value,
    /// The type that JSON states where the value does not show it: `1.0` is a float, and `"1"` a string.
    pub stated: Option<Type>,
}

impl From<Json> for Scalar {
    fn from(json: Json) -> Self {
        let (value, stated) = match (&json, json.as_i64(), json.as_f64()) {
            (Json::Null, ..) => (Value::Absent, None),
            (Json::Bool(flag), ..) => (Value::Bool(*flag), None),
            (Json::String(text), ..) => (Value::from_text(text), Some(Type::String)),
            (_, Some(int), _) => (Value::Int(int), None),
            (.., Some(float)) if json.is_f64() => (Value::from_float(float), Some(Type::Float)),
            _ => (Value::from_text(&json.to_string()), Some(Type::String)),
        };
        Self { value, stated }
    }
}

impl Scalar {
    pub fn plain(value: Value) -> Self {
        let stated = None;
        Self { value, stated }
    }

    /// The value, with a number in quotes taken as the number.
    pub fn loose(&self) -> Value {
        match &self.value {
            Value::Text(text) => Value::from_loose_text(text),
            value => value.clone(),
        }
    }

    /// Tuners write a word, or nothing, where a run failed.
    pub fn outcome(&self, unit: Unit) -> Outcome {
        Outcome::timed(self.number(), unit)
    }

    /// NaN for anything but a number.
    pub fn number(&self) -> f64 {
        match self.loose() {
            Value::Int(int) => int as f64,
            Value::Float(float) => float,
            _ => f64::NAN,
        }
    }
}

impl Default for Scalar {
    fn default() -> Self {
        Self::plain(Value::Absent)
    }
}
