//! Edits TOML files that people also edit, keeping their comments.

use toml_edit::{DocumentMut, Item, Table};

use super::kernel_file;
use crate::error::{Error, Result};
use crate::model::{Kernel, Parameter};

fn edited(text: &str, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(Error::new)?;
    change(&mut document)?;
    Ok(document.to_string())
}

/// Sets a text, keeping a comment that follows the old one.
fn set(item: &mut Item, text: &str) {
    let decor = item.as_value().map(|old| old.decor().clone());
    *item = toml_edit::value(text);
    if let (Some(decor), Some(value)) = (decor, item.as_value_mut()) {
        *value.decor_mut() = decor;
    }
}

/// `part` is ignored for a kernel without parts.
pub fn add_parameter(kernel: &Kernel, parameter: &Parameter, part: &str) -> Result<String> {
    edited(&kernel.text, |document| {
        let spec = kernel_file::parameter_spec(parameter)
            .parse()
            .map_err(Error::new)?;
        document["parameters"][&parameter.name] = Item::Value(spec);
        let members = document
            .get_mut("parts")
            .and_then(|parts| parts.as_table_like_mut()?.get_mut(part)?.as_array_mut());
        members
            .into_iter()
            .for_each(|members| members.push(&parameter.name));
        Ok(())
    })
}

pub fn set_revision(kernel: &Kernel, revision: &str) -> Result<String> {
    edited(&kernel.text, |document| {
        set(&mut document["revision"], revision);
        Ok(())
    })
}

pub fn add_alias(settings: &str, alias: &str, name: &str) -> Result<String> {
    edited(settings, |document| {
        set(
            &mut document
                .entry("aliases")
                .or_insert(Item::Table(Table::new()))[alias],
            name,
        );
        Ok(())
    })
}
