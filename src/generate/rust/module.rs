//! The types and functions of one kernel's module.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::columns::Columns;
use super::demand::statement;
use super::field::{Field, cell_type, dispatched, fields};
use super::formula::Writer;
use super::names::{Names, doc_name};
use super::numbers::{Numbers, array};
use super::rows::Sheets;
use super::trials::trials;
use crate::devices::Level;
use crate::error::Result;
use crate::hash::StableHash;
use crate::model::{Kernel, Type, Value, precision};
use crate::naming;
use crate::select::{KernelTable, Sheet, Table};

#[derive(Serialize)]
pub struct ProblemField {
    doc: String,
    pub field: String,
    r#type: &'static str,
    /// An expression that reads it from `size` and `keys`.
    read: String,
}

/// The variable `rust` of a kernel's templates.
pub fn module(table: &Table, names: &Names, source: &KernelTable, inline: bool) -> Result<Json> {
    let (kernel, rules) = (&source.kernel, &source.sheets[0].rules);
    let order = kernel.listed_order();
    let (fields, problem) = (&fields(source, cell_type(source), &order), &problem(kernel));
    let kinds = Vec::from_iter(order.iter().map(|&index| fields[index].cell_type())).join(", ");
    let (cells, brackets) = match cell_type(source) {
        Some(cell) => (format!("[{cell}; {}]", fields.len()), ["[", "]"]),
        None if fields.len() == 1 => (format!("({kinds},)"), ["(", ",)"]),
        None => (format!("({kinds})"), ["(", ")"]),
    };
    let columns = Columns::new(source, fields, &order, brackets);
    let space = kernel.space()?;
    let mut sheets = Sheets {
        table,
        names,
        columns: &columns,
        key_names: kernel.keys.keys().collect(),
        numbers: Numbers::new(table, names, source, space.as_deref().unwrap_or_default()),
        seen: Default::default(),
    };
    let (routes, sizes) = routes(table, names, source);
    let needs = sheets.numbers.classify(&sizes)?;
    let mut groups = Vec::new();
    for own in source.by_precision() {
        let views = Vec::from_iter(own.iter().map(|sheet| sheets.view(sheet)));
        groups.push((names.precision(table, &own[0].precision), views));
    }
    let numbers = sheets.numbers;
    let trials = trials(table, names, source, space.as_deref(), &numbers, fields)?;
    let configuration = |config: &&[Value]| {
        let values = Vec::from_iter(order.iter().map(|&at| fields[at].literal(&config[at])));
        ["\n    ", brackets[0], &values.join(","), brackets[1], ","].concat()
    };

    let read = |field: &ProblemField| match field.r#type {
        "bool" => format!("runtime::keys::bool_key(problem.{})", field.field),
        _ => format!("problem.{}", field.field),
    };
    let (axes, keys) = problem.split_at(kernel.axes.len());
    let [size, key_list] = [axes, keys]
        .map(|fields| format!("[{}]", Vec::from_iter(fields.iter().map(read)).join(", ")));
    let mut search = format!("choice::Search::new(route(precision), device, {size})");
    search.extend((!keys.is_empty()).then(|| format!(".keys({key_list})")));
    let axes = Vec::from_iter(axes.iter().map(|axis| axis.field.clone()));
    let configurations: String = numbers.configs.iter().map(configuration).collect();
    // One crate may hold several tables, with kernels of one name.
    let mut hash = StableHash::new();
    hash.text(&format!("{inline} {} {configurations}", table.trials));
    for sheet in groups.iter().flat_map(|group| &group.1) {
        hash.text(&sheet.rows);
    }
    // A builder's outputs may differ in nothing but the other kernels or vendors. Committed files must not change with those.
    let others = table.kernels.iter().map(|other| &other.kernel.name);
    for name in others.chain(&names.places).filter(|_| inline) {
        hash.text(name);
    }
    let stem = naming::kernel_stem(&kernel.name);
    let group = |(precision, sheets)| json!({ "precision": precision, "sheets": sheets });
    let on_sizes = || rules.on_sizes.iter();
    let module = json!({
        // Whether the file in `details/` follows this one's text.
        "inline": inline,
    "demand": statement(table, source),
        "has_blanks": fields.iter().any(|field| field.may_be_blank),
        // Expressions for the size and the keys of `problem`, and for the `Search` of a function's arguments.
        "size": size,
        "keys": key_list,
        "search": search,
        // The type of a row's values, and the names to stand above them.
        "cells": cells,
        "header": columns.header(),
        "groups": Vec::from_iter(groups.into_iter().map(group)),
        "routes": routes,
        // The text of every configuration's values, and how many there are.
        "configurations": configurations,
        "count": numbers.configs.len(),
        // The name of `dispatch!` at the crate's root, and the arguments that define it.
        "exported": format!("tunedb_{stem}_{}", hash.hex(8)),
        "dispatched": dispatched(fields, &numbers.configs),
        // What all sheets share of their `Table`.
        "lists": array(numbers.pools.lists),
        "sizes": array(numbers.pools.sizes),
        "matching": Vec::from_iter(rules.matching.iter().map(|rule| format!("{rule:?}"))),
        "backend": source.sheets[0].backend(),
        "arrays": numbers.arrays,
        // For each size of an element, what each class needs.
        "needs": Vec::from_iter(sizes.iter().map(|size| size.0).zip(needs)),
        "has_threads": kernel.work_group_size.is_some(),
        "has_memory": kernel.local_memory.is_some(),
        "has_features": !kernel.requires.is_empty(),
        "size_rules": Writer::new(fields, &axes).write(on_sizes().map(|rule| &rule.expr.root)),
        "is_ban": Vec::from_iter(on_sizes().map(|rule| rule.is_ban)),
        "trials": trials,
    });
    Ok(with_types(module, kernel, fields, problem))
}

/// Adds what the templates need for a kernel's `Params` and `Problem`. `fields` are sorted by name.
pub fn with_types(
    mut all: Json,
    kernel: &Kernel,
    fields: &[Field],
    problem: &[ProblemField],
) -> Json {
    all["fields"] = json!(fields);
    all["columns"] = kernel
        .listed_order()
        .iter()
        .map(|&at| json!(fields[at]))
        .collect();
    all["has_float"] = json!(fields.iter().any(|field| field.kind == Type::Float));
    all["problem"] = json!(problem);
    // Whether `Problem` has a lifetime.
    all["borrows"] = json!(kernel.keys.values().any(|kind| *kind == Type::String));
    all
}

/// One for each precision, and each size of an element with the sheets that are asked in it.
fn routes<'a>(
    table: &Table,
    names: &Names,
    source: &'a KernelTable,
) -> (Vec<Json>, Vec<(u64, Vec<&'a Sheet>)>) {
    let mut sizes = std::collections::BTreeMap::<u64, Vec<&Sheet>>::new();
    let has_bytes = source.kernel.formulas().any(|rule| rule.expr.uses_bytes());
    let route = |name: &String| {
        let (sheets, from) = source
            .route(name)
            .unwrap_or((&source.sheets, Level::Global));
        // As in the tool, a question in no precision is one in the sheet's.
        let is_any = name == precision::ANY;
        let bytes = precision::bytes(if is_any { &sheets[0].precision } else { name });
        let needs = if has_bytes { bytes } else { 0 };
        sizes.entry(needs).or_default().extend(sheets);
        json!({
            "precision": names.precision(table, name),
            // The precision whose sheets answer, and the narrowest level that counts.
            "source": names.precision(table, &sheets[0].precision),
            "from": format!("{from:?}"),
            // The size of an element, and the same unless no formula reads it.
            "bytes": bytes,
            "needs": needs,
        })
    };
    let routes = table.precisions.iter().map(route).collect();
    (routes, sizes.into_iter().collect())
}

/// The axes, then the keys.
pub fn problem(kernel: &Kernel) -> Vec<ProblemField> {
    let names = || kernel.axes.iter().chain(kernel.keys.keys());
    let idents = naming::distinct(names().map(String::as_str), |name| {
        naming::identifier(name, "field")
    });
    let field = |(index, (name, field)): (usize, (&String, String))| {
        let key = index.saturating_sub(kernel.axes.len());
        let (r#type, read) = match kernel.keys.get(name) {
            None => ("u64", format!("size[{index}]")),
            Some(Type::Bool) => ("bool", format!("keys[{key}] == \"true\"")),
            Some(_) => ("&'a str", format!("keys[{key}]")),
        };
        ProblemField {
            doc: doc_name(name),
            field,
            r#type,
            read,
        }
    };
    names().zip(idents).enumerate().map(field).collect()
}
