//! What the JSON formats share.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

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
pub fn error(error: &serde_json::Error, start: (usize, usize)) -> Error {
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(message, _)| message);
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

/// Hands an error to the parser, which adds the place.
pub fn here<E: de::Error>(error: Error) -> E {
    E::custom(error.cause())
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
#[derive(Clone, Default, PartialEq, serde::Deserialize)]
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

/// A whole number, even if it is written `128.0` or in quotes.
pub struct Whole(pub i64);

impl<'de> Deserialize<'de> for Whole {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(Self(0))
    }
}

impl Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number")
    }

    #[inline]
    fn visit_u64<E: de::Error>(self, int: u64) -> Result<Self, E> {
        i64::try_from(int)
            .map(Self)
            .or_else(|_| self.visit_str(&int.to_string()))
    }

    fn visit_i64<E>(self, int: i64) -> Result<Self, E> {
        Ok(Self(int))
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<Self, E> {
        self.visit_str(&float.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        match Value::from_loose_text(text) {
            Value::Int(int) => Ok(Self(int)),
            _ => Err(E::custom(format!("`{text}` is not a whole number"))),
        }
    }
}

/// Any JSON value as one value of ours. A list or an object becomes its text.
#[derive(Clone)]
pub struct Scalar {
    pub value: Value,
    /// The type that JSON states where the value does not show it: `1.0` is a float, and `"1"` a string.
    pub stated: Option<Type>,
}

impl Scalar {
    pub fn plain(value: Value) -> Self {
        Self {
            value,
            stated: None,
        }
    }

    fn text(text: &str) -> Self {
        Self {
            value: Value::from_text(text),
            stated: Some(Type::String),
        }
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

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Scalar;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Scalar, E> {
        Ok(Scalar::default())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Scalar, E> {
        Ok(Scalar::plain(Value::Bool(flag)))
    }

    fn visit_i64<E>(self, int: i64) -> Result<Scalar, E> {
        Ok(Scalar::plain(Value::Int(int)))
    }

    fn visit_u64<E>(self, int: u64) -> Result<Scalar, E> {
        Ok(match i64::try_from(int) {
            Ok(int) => Scalar::plain(Value::Int(int)),
            Err(_) => Scalar::text(&int.to_string()),
        })
    }

    fn visit_f64<E>(self, float: f64) -> Result<Scalar, E> {
        Ok(Scalar {
            value: Value::from_float(float),
            stated: Some(Type::Float),
        })
    }

    fn visit_str<E>(self, text: &str) -> Result<Scalar, E> {
        Ok(Scalar::text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Scalar, A::Error> {
        as_text(de::value::SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Scalar, A::Error> {
        as_text(de::value::MapAccessDeserializer::new(map))
    }
}

fn as_text<'de, D: Deserializer<'de>>(parser: D) -> Result<Scalar, D::Error> {
    serde_json::Value::deserialize(parser).map(|value| Scalar::text(&value.to_string()))
}
