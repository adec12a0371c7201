//! The types and functions of one kernel's module.

use serde::Serialize;

use super::columns::Columns;
use super::field::{Field, cell_type, dispatched, fields};
use super::formula::{Formula, Writer};

use super::names::{Names, doc_name};
use super::numbers::{Numbers, array};
use super::rows::{SheetView, Sheets};
use super::trials::Trials;
use crate::devices::Level;
use crate::error::{Error, Result};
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

#[derive(Serialize)]
struct Route<'a> {
    precision: &'a str,
    /// The precision whose sheets answer, and the narrowest level that counts.
    source: &'a str,
    from: String,
    /// The size of an element, and the same unless no formula reads it.
    bytes: u64,
    needs: u64,
}

#[derive(Serialize)]
struct Group<'a> {
    precision: &'a str,
    sheets: Vec<SheetView<'a>>,
}

#[derive(Serialize)]
struct Module<'a> {
    /// Whether the file in `details/` follows this one's text.
    inline: bool,
    /// Sorted by name, and in the order of the kernel's file.
    fields: &'a [Field],
    columns: Vec<&'a Field>,
    has_float: bool,
    has_blanks: bool,
    problem: &'a [ProblemField],
    /// Whether `Problem` has a lifetime.
    borrows: bool,
    /// Expressions for the size and the keys of `problem`, and for the `Search` of a function's arguments.
    size: &'a str,
    keys: &'a str,
    search: String,
    /// The type of a row's values, and the names to stand above them.
    cells: String,
    header: Vec<String>,
    groups: Vec<Group<'a>>,
    routes: Vec<Route<'a>>,
    /// The text of every configuration's values, and how many there are.
    configurations: String,
    count: usize,
    /// The name of `dispatch!` at the crate's root, and the arguments that define it.
    exported: String,
    dispatched: String,
    /// What all sheets share of their `Table`.
    lists: String,
    sizes: String,

    matching: Vec<String>,
    backend: u32,
    arrays: Vec<String>,
    /// For each size of an element, what each class needs.
    needs: Vec<(u64, String)>,
    has_threads: bool,
    has_memory: bool,
    has_features: bool,
    size_rules: Formula,
    is_ban: Vec<bool>,
    trials: Option<Trials<'a>>,
}

/// The variable `rust` of a kernel's templates.
pub fn module(
    table: &Table,
    names: &Names,
    source: &KernelTable,
    inline: bool,
) -> Result<tera::Value> {
    let (kernel, rules, order) = (
        &source.kernel,
        &source.sheets[0].rules,
        source.kernel.listed_order(),
    );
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
    let groups = Vec::from_iter(source.by_precision().map(|own| Group {
        precision: names.precision(table, &own[0].precision),
        sheets: own.iter().map(|sheet| sheets.view(sheet)).collect(),
    }));
    let numbers = sheets.numbers;
    let trials = Trials::new(table, names, source, space.as_deref(), &numbers, fields)?;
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
    let with_keys = if keys.is_empty() {
        String::new()
    } else {
        format!(".keys({key_list})")
    };
    let axes = Vec::from_iter(axes.iter().map(|axis| axis.field.clone()));
    let configurations: String = numbers.configs.iter().map(configuration).collect();
    // One crate may hold several tables, with kernels of one name.
    let mut hash = StableHash::new();
    hash.text(&format!("{inline} {} {configurations}", table.trials));
    for sheet in groups.iter().flat_map(|group| &group.sheets) {
        hash.text(&sheet.rows);
    }
    // A builder's outputs may differ in nothing but the other kernels or vendors. Committed files must not change with those.
    let others = table.kernels.iter().map(|other| &other.kernel.name);
    for name in others.chain(&names.places).filter(|_| inline) {
        hash.text(name);
    }
    let stem = naming::kernel_stem(&kernel.name);
    let module = Module {
        inline,
        fields,
        columns: order.iter().map(|&index| &fields[index]).collect(),
        has_float: fields.iter().any(|field| field.kind == Type::Float),
        has_blanks: fields.iter().any(|field| field.may_be_blank),
        problem,
        borrows: kernel.keys.values().any(|kind| *kind == Type::String),
        size: &size,
        keys: &key_list,
        search: format!("choice::Search::new(route(precision), device, {size}){with_keys}"),
        cells,
        header: columns.header(),
        groups,
        routes,
        configurations,
        exported: format!("tunedb_{stem}_{}", hash.hex(8)),
        dispatched: dispatched(fields, &numbers.configs),
        count: numbers.configs.len(),
        lists: array(numbers.pools.lists),
        sizes: array(numbers.pools.sizes),
        matching: rules
            .matching
            .iter()
            .map(|rule| format!("{rule:?}"))
            .collect(),
        backend: source.sheets[0].backend(),
        arrays: numbers.arrays,
        needs: sizes.iter().map(|size| size.0).zip(needs).collect(),
        has_threads: kernel.work_group_size.is_some(),
        has_memory: kernel.local_memory.is_some(),
        has_features: !kernel.requires.is_empty(),
        size_rules: Writer::new(fields, &axes)
            .write(rules.on_sizes.iter().map(|rule| &rule.expr.root)),
        is_ban: rules.on_sizes.iter().map(|rule| rule.is_ban).collect(),
        trials,
    };
    tera::Value::try_from_serializable(&module).map_err(Error::new)
}

/// One for each precision, and each size of an element with the sheets that are asked in it.
fn routes<'a>(
    table: &Table,
    names: &'a Names,
    source: &'a KernelTable,
) -> (Vec<Route<'a>>, Vec<(u64, Vec<&'a Sheet>)>) {
    let mut sizes = std::collections::BTreeMap::<u64, Vec<&Sheet>>::new();
    let has_bytes = source.kernel.formulas().any(|rule| rule.expr.uses_bytes());
    let route = |name: &String| {
        let (sheets, from) = source
            .route(name)
            .unwrap_or((&source.sheets, Level::Global));
        // As in the tool, a question in no precision is one in the sheet's.
        let bytes = precision::bytes(if name == precision::ANY {
            &sheets[0].precision
        } else {
            name
        });
        let needs = if has_bytes { bytes } else { 0 };
        sizes.entry(needs).or_default().extend(sheets);
        Route {
            precision: names.precision(table, name),
            source: names.precision(table, &sheets[0].precision),
            from: format!("{from:?}"),
            bytes,
            needs,
        }
    };
    (
        table.precisions.iter().map(route).collect(),
        sizes.into_iter().collect(),
    )
}

/// The axes, then the keys.
pub fn problem(kernel: &Kernel) -> Vec<ProblemField> {
    let names = || {
        kernel
            .axes
            .iter()
            .chain(kernel.keys.keys())
            .map(String::as_str)
    };
    let idents = naming::distinct(names(), |name| naming::identifier(name, "field"));
    let field = |(index, (name, field)): (usize, (&str, String))| {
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
