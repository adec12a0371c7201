//! The context's `rust`: names, types and table text, ready for the Rust templates.

mod formula;
mod module;
mod rows;

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

pub use module::module;

use crate::model::precision;
use crate::runtime::{self, Level};
use crate::table::{KernelTable, Place, Table};
use crate::{escape, naming};

/// How generated code stores rows. It builds on the runtime, and is compiled only there.
const STORAGE: &str = include_str!("storage.rs.in");

/// The constants that stand for places and precisions.
pub struct Names {
    places: Vec<String>,
    precisions: Vec<String>,
}

impl Names {
    pub fn new(table: &Table) -> Self {
        let upper = |names: Vec<String>| {
            names
                .into_iter()
                .map(|name| name.to_ascii_uppercase())
                .collect()
        };
        let places = &table.directory.places;
        let unique: Vec<String> = places
            .iter()
            .map(|place| format!("{:?}{}", place.label, place.backend))
            .collect();
        let plain: BTreeMap<&str, String> = unique
            .iter()
            .map(String::as_str)
            .zip(places.iter().map(place_name))
            .collect();
        let precision = |name: &str| match naming::identifier(name, "precision") {
            taken if taken == "all" || taken == "facts" => taken + "_",
            free => free,
        };
        Self {
            places: upper(naming::distinct(
                unique.iter().map(String::as_str),
                |unique| plain[unique].clone(),
            )),
            precisions: upper(naming::distinct(
                table.precisions.iter().map(String::as_str),
                precision,
            )),
        }
    }

    fn precision(&self, table: &Table, name: &str) -> &str {
        table
            .precisions
            .iter()
            .position(|known| known == name)
            .map_or("ANY", |index| &self.precisions[index])
    }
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
            let vendor = if runtime::starts_like(&name, &label.vendor) {
                ""
            } else {
                &label.vendor
            };
            let generic = place.name_lacks_model();
            let architecture = if generic {
                short(&label.architecture).trim_start_matches("Adreno")
            } else {
                ""
            };
            format!(
                "{vendor} {name} {} {}",
                architecture.replace("(TM)", ""),
                place.backend
            )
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
fn doc_name(name: &str) -> String {
    format!(
        "`{}`",
        name.replace(
            |c: char| !c.is_ascii_alphanumeric() && !"_-. ".contains(c),
            "?"
        )
    )
}

#[derive(Serialize)]
pub struct Root<'a> {
    runtime: String,
    modules: Vec<Module<'a>>,
    precisions: Vec<Precision<'a>>,
    /// The items that describe the places.
    places: String,
}

#[derive(Serialize)]
struct Module<'a> {
    name: String,
    /// The kernel's name for a doc comment; empty for a private module.
    kernel: String,
    /// Its text, if it goes inline.
    source: &'a str,
}

#[derive(Serialize)]
struct Precision<'a> {
    name: &'a str,
    doc: String,
    constant: &'a str,
    bytes: u64,
}

pub fn root<'a>(
    table: &'a Table,
    names: &'a Names,
    kernels: &[&KernelTable],
    inline: &'a BTreeMap<String, String>,
) -> Root<'a> {
    let module = |name: String, kernel: String| Module {
        source: inline.get(&format!("{name}.rs")).map_or("", String::as_str),
        name,
        kernel,
    };
    let private = ["places", "runtime"].map(|name| module(name.to_owned(), String::new()));
    let public = kernels.iter().map(|table| {
        module(
            naming::kernel_stem(&table.kernel.name),
            doc_name(&table.kernel.name),
        )
    });
    let precision = |(name, constant): (&'a String, &'a String)| Precision {
        name,
        doc: doc_name(name),
        constant,
        bytes: precision::bytes(name),
    };
    Root {
        runtime: runtime_text(),
        modules: private.into_iter().chain(public).collect(),
        precisions: table
            .precisions
            .iter()
            .zip(&names.precisions)
            .map(precision)
            .collect(),
        places: places(table, names),
    }
}

/// The runtime's files as one module. `include!` allows no inner doc comments.
fn runtime_text() -> String {
    let mut text = String::new();
    for source in runtime::SOURCES.into_iter().chain([STORAGE]) {
        for paragraph in source
            .replace("\r\n", "\n")
            .split("\n\n")
            .filter(|paragraph| *paragraph != "use super::*;")
        {
            text.extend([paragraph.trim_end().replace("//! ", "// ").as_str(), "\n\n"]);
        }
    }
    text.trim_end().to_owned()
}

fn places(table: &Table, names: &Names) -> String {
    let directory = &table.directory;
    let (mut variants, mut tree, mut keys) = (String::new(), String::new(), String::new());
    for ((place, name), tag) in directory
        .places
        .iter()
        .zip(&names.places)
        .zip(&directory.tags)
    {
        let parent = names.places.get(usize::from(place.parent)).unwrap_or(name);
        _ = writeln!(
            variants,
            "    {:48} // {}",
            format!("{name},"),
            escape::comment(&place.title())
        );
        _ = writeln!(
            tree,
            "    (At::{parent}, Level::{:?}, text({})), // {name}",
            place.level,
            byte_string(tag)
        );
    }
    for (key, place) in &directory.index {
        _ = writeln!(
            keys,
            "    (text({}), At::{}),",
            byte_string(key),
            names.places[usize::from(*place)]
        );
    }
    let tag_width = directory.tags.iter().map(Vec::len).max().unwrap_or(0);
    let key_width = directory
        .index
        .iter()
        .map(|(key, _)| key.len())
        .max()
        .unwrap_or(0);
    format!(
        "/// Whether device names must match to the letter.\npub const EXACT: bool = {};\n\n\
         /// Every place that a row can belong to.\n#[rustfmt::skip]\n#[derive(Clone, Copy)]\n#[repr(u16)]\npub enum At {{\n{variants}}}\n\n\
         /// Each place's parent, its level, and its device type or backend.\n#[rustfmt::skip]\n\
         pub static TREE: &[(At, Level, Text<{tag_width}>)] = &[\n{tree}];\n\n\
         /// The folded names, sorted.\n#[rustfmt::skip]\npub static KEYS: &[(Text<{key_width}>, At)] = &[\n{keys}];",
        directory.exact
    )
}

fn byte_string(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.escape_ascii())
}
