//! The files that all kernels' modules share. They carry those files of `src/runtime/` that a table needs, as they are.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::arms::askable;
use super::demand::{demand, greater};
use super::names::{Names, doc_name};
use super::places::places;
use crate::devices::{Clue, Limits, PlaceId};
use crate::model::{Kernel, precision};
use crate::naming::kernel_stem;
use crate::select::{KernelTable, Table};

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../runtime/", $name, ".rs")))),*] };
}

pub const RUNTIME: [(&str, &str); 19] = files!(
    "key" "clue" "words" "query" "names" "places" "locate" "identify" "exact" "hardware"
    "table" "doubt" "lookup" "choice" "params" "keys" "sizes" "trials" "harness"
);

/// The variable `rust` of the other templates. It also serves the modules of `others`, each with its demand.
///
/// `inline` has the files whose text goes into `mod.rs`.
pub fn root(
    table: &Table,
    names: &Names,
    kernels: &[&KernelTable],
    others: &[(&String, Limits)],
    inline: &BTreeMap<String, String>,
) -> Json {
    let directory = &table.directory;
    let any = |has: fn(&Kernel) -> bool| table.contents.kernels.values().any(has);
    let has_axes = any(|kernel| !kernel.axes.is_empty());
    let has_harness = table.trials > 0 || any(Kernel::declares_space);
    let own = kernels
        .iter()
        .map(|own| (&own.kernel.name, demand(table, own)));
    let demands = BTreeMap::from_iter(others.iter().copied().chain(own));
    let most = demands.values().copied().fold(Limits::new(0, 0), greater);
    let rules = directory.needed_rules(most, has_harness);
    let has_hardware = rules.iter().any(|rule| rule.clue > Clue::Spelling);
    let runtime = RUNTIME.into_iter().filter(|&(name, _)| match name {
        "identify" | "exact" => name == directory.rule.module(),
        "hardware" => has_hardware,
        "keys" => any(|kernel| !kernel.keys.is_empty()),
        "sizes" => has_axes,
        "trials" | "harness" => has_harness,
        _ => true,
    });
    // Git may have checked the files out with other line ends.
    let runtime =
        runtime.map(|(name, text)| json!({ "name": name, "text": text.replace("\r\n", "\n") }));

    // `kernel` is its name for a doc comment, and empty for a private module.
    let module = |name: &str, kernel: &str| {
        let paths = [format!("{name}.rs"), format!("details/{name}.rs")];
        let source = String::from_iter(paths.iter().filter_map(|path| inline.get(path).cloned()));
        json!({ "name": name, "kernel": kernel, "source": source })
    };
    let mut modules = vec![module("places", ""), module("runtime", "")];
    for name in demands.keys() {
        modules.push(module(&kernel_stem(name), &doc_name(name)));
    }
    let precision = |(name, constant): (&String, &String)| {
        let (doc, bytes) = (doc_name(name), precision::bytes(name));
        json!({ "name": name, "doc": doc, "constant": constant, "bytes": bytes })
    };
    let device = |place: PlaceId| {
        let (doc, constant) = (
            doc_name(&directory.title(place)),
            &names.places[place.index()],
        );
        json!({ "doc": doc, "constant": constant })
    };
    json!({
        "runtime": Vec::from_iter(runtime),
        // An expression for the `Device` of `self`, a query.
        "identify": match has_hardware {
            true => "runtime::hardware::identify_hardware(&PLACES, &self).0".to_owned(),
            false => format!("runtime::{}::identify(&PLACES, &self)", directory.rule.module()),
        },
        "has_axes": has_axes,
        "harness": has_harness,
        "features": directory.features,
        "modules": modules,
        "precisions": Vec::from_iter(table.precisions.iter().zip(&names.precisions).map(precision)),
        // The items that describe the places, and those that a program can name.
        "places": places(table, names, &rules),
        "devices": Vec::from_iter(askable(table).map(device)),
    })
}
