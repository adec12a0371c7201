//! What places and precisions are called in generated code.

use std::collections::BTreeMap;

use super::constants::{precision_constants, upper};
use crate::devices::{Level, Place, starts_like};
use crate::naming;
use crate::select::Table;

/// The constants that stand for places and precisions.
pub struct Names {
    pub places: Vec<String>,
    pub precisions: Vec<String>,
}

impl Names {
    pub fn new(table: &Table) -> Self {
        let places = &table.directory.places;
        let unique = Vec::from_iter(places.iter().map(spelled_out));
        let plain = BTreeMap::from_iter(unique.iter().map(String::as_str).zip(places));
        Self {
            places: upper(unique.iter(), |unique| place_name(plain[unique])),
            precisions: precision_constants(&table.precisions),
        }
    }

    pub fn precision(&self, table: &Table, name: &str) -> &str {
        let index = table.precisions.iter().position(|known| known == name);
        index.map_or("ANY", |index| &self.precisions[index])
    }
}

/// Tells any two places apart.
fn spelled_out(Place { label, backend, .. }: &Place) -> String {
    format!("{} {backend}", label.hash().hex(16))
}

/// Made from the place alone, so that other devices do not change it.
fn place_name(place: &Place) -> String {
    let label = &place.label;
    let name = ["(R)", "(TM)", "(tm)"]
        .iter()
        .fold(label.name.clone(), |name, mark| name.replace(mark, " "));
    let words = match place.level {
        Level::Global => "default".to_owned(),
        Level::Vendor => format!("{} {} default", label.vendor, label.kind),
        Level::Architecture => format!("{} {} default", label.vendor, short(&label.architecture)),
        _ => {
            let vendor = Some(&*label.vendor).filter(|vendor| !starts_like(&name, vendor));
            let model = short(&label.architecture).trim_start_matches("Adreno");
            let model = if place.name_lacks_model() { model } else { "" };
            format!("{} {name} {model} {}", vendor.unwrap_or(""), place.backend)
        }
    };
    match naming::slug(&words.replace("(TM)", ""), "_") {
        slug if slug.starts_with(|c: char| c.is_ascii_alphabetic()) => slug,
        slug => format!("device_{slug}"),
    }
}

fn short(architecture: &str) -> &str {
    architecture
        .find("Adreno")
        .map_or(architecture, |at| &architecture[at..])
}

/// A name for a doc comment, which is Markdown and may hold code that `cargo test` runs.
pub fn doc_name(name: &str) -> String {
    let is_odd = |c: char| !c.is_ascii_alphanumeric() && !"_-. (),".contains(c);
    format!("`{}`", name.replace(is_odd, "?"))
}
