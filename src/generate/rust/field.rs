//! A kernel's parameters, as the fields of its `Params`.

use serde::Serialize;

use super::constants::{field_names, value_constants};
use super::names::doc_name;
use crate::model::{Parameter, Type, Value};
use crate::select::KernelTable;

/// A constant for the largest `u32`.
const ABSENT: &str = "__";

#[derive(Clone, Serialize)]
pub struct Field {
    pub name: String,
    doc: String,
    pub field: String,
    /// With its `Option`, if it has one.
    pub r#type: String,
    /// The type of a string parameter, and each of its values; else empty.
    pub string_type: String,
    pub strings: Vec<Constant>,
    /// An expression that reads it from `cells`, a row's values.
    pub from_cells: String,
    /// An expression that makes an `Option<Value>` of it.
    to_value: String,
    pub optional: bool,
    #[serde(skip)]
    pub kind: Type,
    /// Whether a row holds it as a plain number (a bool as 0 or 1), or [`ABSENT`]. That keeps the columns narrow and aligned.
    pub may_be_blank: bool,
}

#[derive(Clone, Serialize)]
pub struct Constant {
    value: String,
    doc: String,
    constant: String,
}

/// Sorted by name. `columns` are the parameters in the order of a row's values.
pub fn fields(source: &KernelTable, cell: Option<&str>, columns: &[usize]) -> Vec<Field> {
    let kernel = &source.kernel;
    let field = |(index, (field, type_name)): (usize, (String, String))| {
        let parameter = &kernel.parameters[index];
        let string_type = if parameter.kind == Type::String {
            type_name
        } else {
            String::new()
        };
        let (plain, wrapped) = match parameter.kind {
            Type::Integer("i64") => ("i64", "Value::Int(value)"),
            Type::Integer(rust @ ("u64" | "usize")) => (rust, "Value::Int(value as i64)"),
            Type::Integer(rust) => (rust, "Value::Int(value.into())"),
            Type::Bool => ("bool", "Value::Bool(value)"),
            Type::Float => ("f64", "Value::Float(value)"),
            Type::String => (string_type.as_str(), "Value::Str(value.as_str())"),
        };
        let column = columns.iter().position(|&at| at == index).unwrap_or(index);
        let mut configs = source.sheets.iter().flat_map(|sheet| &sheet.configs);
        let mut values = source.strings[index].clone();
        // An export that somebody edited may hold values that it does not list.
        if parameter.kind == Type::String {
            let held = configs.clone().map(|config| &config[index]);
            values.extend(held.filter(|v| !v.is_absent()).map(Value::to_string));
        }
        let constants = value_constants(&values);
        let constant = |(value, constant): (&String, String)| Constant {
            value: value.clone(),
            doc: doc_name(value),
            constant,
        };
        let may_be_blank = parameter.optional
            && [Type::INTEGER, Type::Bool].contains(&parameter.kind)
            && configs.all(|config| config[index] != Value::from(u32::MAX));
        Field {
            may_be_blank,
            name: parameter.name.clone(),
            doc: doc_name(&parameter.name),
            r#type: if parameter.optional {
                format!("Option<{plain}>")
            } else {
                plain.to_owned()
            },
            strings: values.iter().zip(constants).map(constant).collect(),
            from_cells: match cell {
                Some("u32") => format!("cells[{column}]"),
                Some(_) => format!("cells[{column}] as u32"),
                None if may_be_blank => format!(
                    "if cells.{column} == {ABSENT} {{ None }} else {{ Some(cells.{column}{}) }}",
                    if plain == "bool" { " == 1" } else { "" }
                ),
                None => format!("cells.{column}"),
            },
            to_value: match wrapped.strip_suffix("(value)") {
                _ if !parameter.optional => format!(
                    "Some({})",
                    wrapped.replace("value", &format!("self.{field}"))
                ),
                Some(variant) => format!("self.{field}.map({variant})"),
                None => format!("self.{field}.map(|value| {wrapped})"),
            },
            optional: parameter.optional,
            kind: parameter.kind,
            string_type,
            field,
        }
    };
    field_names(kernel)
        .into_iter()
        .enumerate()
        .map(field)
        .collect()
}

impl Field {
    /// Whether a row holds it as an `Option`.
    pub fn is_option(&self) -> bool {
        self.optional && !self.may_be_blank
    }

    pub fn cell_type(&self) -> &str {
        if self.may_be_blank {
            "u32"
        } else {
            &self.r#type
        }
    }

    /// The name of a string's constant, or `None`.
    pub fn constant(&self, value: &Value) -> &str {
        let text = value.to_string();
        match self
            .strings
            .binary_search_by(|known| known.value.cmp(&text))
        {
            Ok(at) if !value.is_absent() => &self.strings[at].constant,
            _ => "None",
        }
    }

    /// A value as a row spells it.
    pub fn literal(&self, value: &Value) -> String {
        let mut text = value.to_string();
        match self.kind {
            _ if value.is_absent() => {
                return if self.may_be_blank { ABSENT } else { "None" }.to_owned();
            }
            Type::Bool if self.may_be_blank => text = u8::from(text == "true").to_string(),
            Type::Float if matches!(value, Value::Int(_)) => text.push_str(".0"),
            Type::String => text = format!("{}::{}", self.string_type, self.constant(value)),
            _ => {}
        }
        if self.is_option() {
            format!("Some({text})")
        } else {
            text
        }
    }
}

/// The element type, if rows can be arrays: they are smaller, and compile faster.
pub fn cell_type(source: &KernelTable) -> Option<&'static str> {
    let is_plain = |parameter: &Parameter| parameter.kind == Type::INTEGER && !parameter.optional;
    let configs = source.sheets.iter().flat_map(|sheet| &sheet.configs);
    let is_array = source.kernel.parameters.iter().all(is_plain);
    is_array.then(|| match configs.flatten().max() {
        Some(Value::Int(..=0xff)) => "u8",
        Some(Value::Int(..=0xffff)) => "u16",
        _ => "u32",
    })
}

/// What the runtime's `dispatcher!` must know of a list of configurations: its indices, and each one's strings.
pub fn dispatched(fields: &[Field], configs: &[&[Value]]) -> String {
    let list =
        |item: &dyn Fn(usize) -> String| Vec::from_iter((0..configs.len()).map(item)).join(" ");
    let mut text = format!("[{}]", list(&|at| at.to_string()));
    for (index, field) in fields.iter().enumerate() {
        if field.kind == Type::String {
            let values = list(&|at| format!("{at} {}", field.constant(&configs[at][index])));
            text += &format!(" {} {} [{values}]", field.field, field.string_type);
        }
    }
    text
}
