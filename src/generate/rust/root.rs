//! The files that all kernels' modules share.

use std::collections::BTreeMap;

use serde::Serialize;

use super::arms::askable;
use super::names::{Names, doc_name};
use super::places::{places, rules};
use super::runtime::{File, files, has_harness};
use crate::devices::Clue;
use crate::model::precision;
use crate::naming;
use crate::select::{KernelTable, Table};

#[derive(Serialize)]
pub struct Root<'a> {
    runtime: Vec<File>,
    /// An expression for the `Device` of `self`, a query.
    identify: String,
    has_axes: bool,
    harness: bool,
    features: Vec<String>,
    modules: Vec<Module>,
    precisions: Vec<Precision<'a>>,
    /// The items that describe the places.
    places: String,
    /// Those that a program can name.
    devices: Vec<Device<'a>>,
}

#[derive(Serialize)]
struct Device<'a> {
    doc: String,
    constant: &'a str,
}

#[derive(Serialize)]
struct Module {
    name: String,
    /// The kernel's name for a doc comment; empty for a private module.
    kernel: String,
    /// Its text, if it goes inline.
    source: String,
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
    inline: &BTreeMap<String, String>,
) -> Root<'a> {
    let module = |name: String, kernel: String| Module {
        source: [format!("{name}.rs"), format!("details/{name}.rs")]
            .iter()
            .filter_map(|path| inline.get(path).cloned())
            .collect(),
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
    let rules = rules(table);
    let has_hardware = rules.iter().any(|rule| rule.clue > Clue::Spelling);
    Root {
        runtime: files(table, has_hardware),
        identify: match has_hardware {
            true => "runtime::hardware::identify_hardware(&PLACES, &self).0".to_owned(),
            false => format!(
                "runtime::{}::identify(&PLACES, &self)",
                table.directory.rule.module()
            ),
        },
        has_axes: table
            .contents
            .kernels
            .values()
            .any(|kernel| !kernel.axes.is_empty()),
        harness: has_harness(table),
        features: table.directory.features.clone(),
        modules: private.into_iter().chain(public).collect(),
        precisions: table
            .precisions
            .iter()
            .zip(&names.precisions)
            .map(precision)
            .collect(),
        places: places(table, names, &rules),
        devices: Vec::from_iter(askable(table).map(|place| Device {
            doc: doc_name(&table.directory.title(place)),
            constant: &names.places[place.index()],
        })),
    }
}
