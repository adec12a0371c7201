//! The types of parameters.

use super::Value;
use crate::error::{Error, Result};
use crate::text;

/// A parameter's type. An integer carries the name of its Rust type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Integer(&'static str),
    Bool,
    Float,
    String,
}

const INTEGERS: [(&str, i64, i64); 7] = [
    ("u8", 0, u8::MAX as i64),
    ("u16", 0, u16::MAX as i64),
    ("u32", 0, u32::MAX as i64),
    ("u64", 0, i64::MAX),
    ("usize", 0, u32::MAX as i64),
    ("i32", i32::MIN as i64, i32::MAX as i64),
    ("i64", i64::MIN, i64::MAX),
];

impl Type {
    pub const INTEGER: Self = Self::Integer("u32");

    pub fn parse(name: &str) -> Result<Self> {
        let others = [Self::Bool, Self::Float, Self::String];
        let all = || {
            INTEGERS
                .map(|integer| Self::Integer(integer.0))
                .into_iter()
                .chain(others)
        };
        let is_it = |kind: &Self| {
            kind.name().eq_ignore_ascii_case(name) || (*kind == Self::INTEGER && name == "u32")
        };
        all().find(is_it).ok_or_else(|| {
            Error::new(format!("unknown type `{name}`"))
                .with_remedy(text::suggest(name, all().map(Self::name)))
        })
    }

    /// As a kernel's file spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integer("u32") => "integer",
            Self::Integer(rust) => rust,
            Self::Bool => "bool",
            Self::Float => "float",
            Self::String => "string",
        }
    }

    pub fn holds(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Integer("u32"), Value::Int(int)) => u32::try_from(*int).is_ok(),
            (Self::Integer(rust), Value::Int(int)) => INTEGERS
                .iter()
                .any(|&(name, least, most)| name == rust && (least..=most).contains(int)),
            (Self::Bool, Value::Bool(_)) | (Self::Float, Value::Int(_) | Value::Float(_)) => true,
            (kind, value) => kind == Self::String || value.is_absent(),
        }
    }

    /// The narrowest usual type that holds both this type's values and `value`.
    pub fn widened(self, value: &Value) -> Self {
        let wider: &[Self] = match self {
            Self::Integer(_) => &[self, Self::INTEGER, Self::Integer("i64"), Self::Float],
            _ => &[self],
        };
        wider
            .iter()
            .copied()
            .find(|kind| kind.holds(value))
            .unwrap_or(Self::String)
    }

    /// A value that a caller gave for a parameter of this type. Text is read as a person would type it.
    pub fn accept(self, value: Value) -> Value {
        match value {
            Value::Text(text) if self != Self::String => Value::from_loose_text(&text),
            value => value.canonical(),
        }
    }

    /// A stored value as users see it: `1` is `1.0` for a float parameter, and text for a string parameter.
    pub fn present(self, value: &Value) -> Value {
        match (self, value) {
            (Self::Float, Value::Int(int)) => Value::Float(*int as f64),
            (Self::String, value) => Value::Text(value.to_string().into()),
            _ => value.clone(),
        }
    }

    pub fn of(value: &Value) -> Self {
        if matches!(value, Value::Bool(_)) {
            Self::Bool
        } else {
            Self::INTEGER.widened(value)
        }
    }
}
