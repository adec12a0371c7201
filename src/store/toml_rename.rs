//! Renames and removes a kernel's names in the files that people also edit, keeping their comments.

use toml_edit::{DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use super::toml_text::{edited, list, string};
use crate::error::Result;
use crate::model::{Former, Kernel};

/// What becomes of one name.
#[derive(Clone, Copy)]
pub enum Renaming<'a> {
    Kernel(&'a str),
    /// The old name, and the new.
    Parameter(&'a str, &'a str),
    Axis(&'a str, &'a str),
    /// A parameter, and the number that expressions get in its place.
    Removal(&'a str, Option<i64>),
}

/// The kernel's file, with `former` as its table of former names.
pub fn in_kernel(kernel: &Kernel, renaming: Renaming<'_>, former: &Former) -> Result<String> {
    edited(&kernel.text, |document| {
        for key in ["constraints", "work_group_size", "local_memory", "requires"] {
            renaming.in_expressions(document.get_mut(key));
        }
        let (names, table, old, new) = match renaming {
            Renaming::Kernel(new) => ("name", "", &*kernel.name, Some(new)),
            Renaming::Parameter(old, new) => ("parts", "parameters", old, Some(new)),
            Renaming::Removal(old, _) => ("parts", "parameters", old, None),
            Renaming::Axis(old, new) => ("axes", "match", old, Some(new)),
        };
        each_text(document.get_mut(names), &|text| {
            if text == old { new } else { Some(text) }.map(str::to_owned)
        });
        rename_key(document.get_mut(table), old, new);
        set_former(document, former);
    })
}

/// `overrides.toml`, with the entries of `kernel` brought up to date.
pub fn in_overrides(text: &str, kernel: &str, renaming: Renaming<'_>) -> Result<String> {
    edited(text, |document| {
        let entries = document.iter_mut().flat_map(|(_, list)| entries(list));
        for entry in entries.filter(|own| own.get("kernel").and_then(Item::as_str) == Some(kernel))
        {
            renaming.in_expressions(entry.get_mut("where"));
            match renaming {
                Renaming::Kernel(new) => each_text(entry.get_mut("kernel"), &|_| Some(new.into())),
                Renaming::Parameter(old, new) => {
                    rename_key(entry.get_mut("params"), old, Some(new))
                }
                Renaming::Removal(old, _) => rename_key(entry.get_mut("params"), old, None),
                Renaming::Axis(old, new) => rename_key(entry.get_mut("size"), old, Some(new)),
            }
        }
    })
}

/// The tables of a list, however it is written.
fn entries(list: &mut Item) -> Vec<&mut dyn TableLike> {
    match list {
        Item::ArrayOfTables(tables) => tables.iter_mut().map(|table| table as _).collect(),
        Item::Value(Value::Array(values)) => values
            .iter_mut()
            .filter_map(|value| Some(value.as_inline_table_mut()? as _))
            .collect(),
        _ => Vec::new(),
    }
}

/// Changes every text in `item`, and drops from lists those for which `change` gives none.
fn each_text(item: Option<&mut Item>, change: &dyn Fn(&str) -> Option<String>) {
    let replace = |value: &mut Value| {
        let Some(old) = value.as_str() else { return };
        if let Some(new) = change(old).filter(|new| new != old) {
            let decor = value.decor().clone();
            *value = new.into();
            *value.decor_mut() = decor;
        }
    };
    match item {
        Some(Item::Value(Value::Array(list))) => {
            list.retain(|value| value.as_str().is_none_or(|text| change(text).is_some()));
            list.iter_mut().for_each(replace);
        }
        Some(Item::Value(value @ Value::String(_))) => replace(value),
        Some(item) => {
            let values = item
                .as_table_like_mut()
                .into_iter()
                .flat_map(TableLike::iter_mut);
            values.for_each(|(_, item)| each_text(Some(item), change));
        }
        None => {}
    }
}

/// Without a new name, the entry goes.
fn rename_key(item: Option<&mut Item>, old: &str, new: Option<&str>) {
    let Some(item) = item else { return };
    if let Some(table) = item.as_table_like_mut()
        && let Some(decor) = table.key(old).map(|key| key.leaf_decor().clone())
    {
        if let (Some(value), Some(new)) = (table.remove(old), new) {
            table
                .entry_format(&Key::new(new).with_leaf_decor(decor))
                .or_insert(value);
            table.sort_values();
        }
        item.as_inline_table_mut().map(InlineTable::fmt);
    }
}

fn set_former(document: &mut DocumentMut, former: &Former) {
    if former.is_empty() {
        document.remove("former");
        return;
    }
    let table = document.entry("former").or_insert_with(|| {
        let mut table = Table::new();
        table
            .decor_mut()
            .set_prefix("\n# Stored runs and old tuner files use these names.\n");
        Item::Table(table)
    });
    table["names"] = match &former.names[..] {
        [] => Item::None,
        names => toml_edit::value(list(names)),
    };
    for (key, map) in [
        ("parameters", &former.parameters),
        ("axes", &former.axes),
        ("removed", &former.removed),
        ("defaults", &former.defaults),
    ] {
        let entries = map.iter().map(|(name, text)| (name, string(text)));
        table[key] = match map.is_empty() {
            true => Item::None,
            false => Item::Value(entries.collect()),
        };
    }
}

impl Renaming<'_> {
    fn in_expressions(self, item: Option<&mut Item>) {
        each_text(item, &|text| Some(self.in_expression(text)));
    }

    fn in_expression(self, text: &str) -> String {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let spelled = |name: &str| {
            let is_plain = name.chars().all(is_word) && !name.starts_with(char::is_numeric);
            if is_plain && !["true", "false"].contains(&name) {
                name.to_owned()
            } else {
                format!("`{name}`")
            }
        };
        let (mut out, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '`' | '"' | '\'' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let token;
            (token, rest) = rest.split_at(length);
            // A function, or the `size` before an axis, is no name of the kernel's.
            let is_name = first == '`'
                || is_word(first)
                    && !first.is_ascii_digit()
                    && !rest.trim_start().starts_with(['(', '.']);
            let (name, is_axis) = (token.trim_matches('`'), out.trim_end().ends_with('.'));
            out += &match self {
                _ if !is_name => token.to_owned(),
                Self::Axis(old, new) if is_axis && name.eq_ignore_ascii_case(old) => spelled(new),
                Self::Parameter(old, new) if !is_axis && name == old => spelled(new),
                Self::Removal(old, Some(number)) if !is_axis && name == old => number.to_string(),
                _ => token.to_owned(),
            };
        }
        out
    }
}
