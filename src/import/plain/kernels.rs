//! Sorts the rows of tables by kernel. The roles of the other columns depend on that kernel.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::names::{self, Hint};
use super::table::{Column, Origin, Table};
use crate::import::Options;
use crate::model::Role;

/// The column that names each row's kernel.
pub fn column<'a>(table: &'a Table, options: &Options) -> Option<&'a Column> {
    let wanted = Some(&Role::Label("kernel"));
    let tests: [&dyn Fn(&Column) -> bool; 4] = [
        &|column| options.role(&column.name).or(column.preset.as_ref()) == wanted,
        &|column| column.name.eq_ignore_ascii_case("kernel"),
        &|column| options.remembered(&column.name) == wanted,
        // A `kernelName` that varies may hold the variants of one kernel.
        &|column| column.values.len() == 2 && names::hint(&column.name) == Hint::Label("kernel"),
    ];
    let is_free = |column: &&Column| match options.role(&column.name).or(column.preset.as_ref()) {
        None => column.origin != Origin::Setting,
        role => role == wanted,
    };
    tests.iter().find_map(|test| {
        table
            .columns
            .iter()
            .filter(is_free)
            .find(|column| test(column))
    })
}

/// Every name in the tables' columns of kernels.
pub fn names<'a>(tables: &'a [Table], options: &Options) -> BTreeSet<&'a str> {
    let columns = tables.iter().filter_map(|table| column(table, options));
    columns
        .flat_map(|column| &column.values[1..])
        .map(|name| &**name)
        .collect()
}

/// Each kernel's rows. `--kernel` picks one of the names, or else renames them.
pub fn sort<'a>(tables: &'a [Table], options: &Options) -> BTreeMap<String, Vec<Cow<'a, Table>>> {
    let is_renamed =
        !options.kernel.is_empty() && !names(tables, options).contains(&*options.kernel);
    let mut kernels: BTreeMap<String, Vec<Cow<'a, Table>>> = BTreeMap::new();
    for table in tables {
        let Some(column) = column(table, options).filter(|_| !is_renamed) else {
            kernels
                .entry(options.kernel.clone())
                .or_default()
                .push(Cow::Borrowed(table));
            continue;
        };
        let mut shares: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        table
            .rows()
            .for_each(|row| shares.entry(column.cell(row)).or_default().push(row));
        for (name, rows) in BTreeMap::from_iter(shares) {
            let name = if name.is_empty() {
                &*options.kernel
            } else {
                name
            };
            if options.kernel.is_empty() || options.kernel == name {
                let is_all = rows.len() == table.lines.len();
                let part = if is_all {
                    Cow::Borrowed(table)
                } else {
                    Cow::Owned(table.select(&rows))
                };
                kernels.entry(name.to_owned()).or_default().push(part);
            }
        }
    }
    kernels
}

pub fn is_first_attempt(name: &str) -> bool {
    names::mentions(name, "naive baseline basic simple")
}

/// Whether the names look like those of one kernel's variants: `naive` and `tiled`, or `gemm_v1` and `gemm_v2`.
pub fn are_variants(names: &BTreeSet<&str>) -> bool {
    let usual = "tiled tiling shared coalesced blocked blocking vectorized optimized opt v k";
    let first_words = BTreeSet::from_iter(
        names
            .iter()
            .map(|name| names::words(name).into_iter().next()),
    );
    first_words.len() == 1
        || names.iter().any(|name| {
            is_first_attempt(name)
                || names::mentions(name, usual)
                || names::is_reference(name)
                || name.parse::<u32>().is_ok()
        })
}
