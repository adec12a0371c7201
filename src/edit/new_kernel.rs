//! Writes the file of a kernel that the database has not met.

use std::collections::{BTreeMap, BTreeSet};

use super::fit;
use crate::error::{Error, Result};
use crate::import::Draft;
use crate::model::{Kernel, Parameter, Type};
use crate::naming::kernel_stem;
use crate::registry::KERNEL_FILES;
use crate::store::layout::kernel_path;
use crate::store::{parse_kernel, toml_text};

/// The kernels' names, by the stems of their files.
pub fn stems(kernels: &BTreeMap<String, Kernel>) -> BTreeMap<String, String> {
    kernels
        .values()
        // Stored runs keep the files of a former name.
        .flat_map(|kernel| kernel.former.names.iter().chain([&kernel.name]))
        .map(|name| (kernel_stem(name), name.clone()))
        .collect()
}

/// `drafts` are all of one kernel, sorted by path. It is added to the `stems`.
pub fn describe(drafts: &[&Draft], stems: &mut BTreeMap<String, String>) -> Result<Kernel> {
    let name = &drafts[0].run.kernel;
    let twin = stems
        .entry(kernel_stem(name))
        .or_insert_with(|| name.clone());
    if twin != name {
        return Err(Error::new(format!(
            "kernel `{name}` would share its file and its Rust module with kernel `{twin}`"
        ))
        .with_remedy(format!(
            "pass --kernel {twin} if they are one kernel, or --kernel with another name"
        )));
    }
    let axes: Vec<String> = drafts
        .iter()
        .map(|draft| &draft.shape.axes)
        .filter(|axes| !axes.is_empty())
        .min()
        .cloned()
        .unwrap_or_default();
    let mut matching = drafts[0].shape.matching.clone();
    matching.retain(|axis, _| axes.contains(axis));
    let mut keys = BTreeMap::new();
    for (key, &kind) in drafts.iter().flat_map(|draft| &draft.shape.keys) {
        keys.entry(key.clone())
            .and_modify(|old| *old = if *old == kind { kind } else { Type::String })
            .or_insert(kind);
    }
    let mut found = Kernel {
        name: name.clone(),
        file: kernel_path(name),
        axes,
        matching,
        keys,
        ..Kernel::default()
    };
    if let Some((_, text)) = KERNEL_FILES.iter().find(|(known, _)| known == name) {
        let kernel = parse_kernel(
            &toml_text::with_problem(&text.replace("\r\n", "\n"), &found),
            &found.file,
        )?;
        // An old table may have today's parameters in a few rows only.
        let fits = |draft: &&Draft| fit::has_parameters(&kernel, draft);
        let mut files = drafts.chunk_by(|a, b| a.path == b.path);
        if files.any(|file| file.iter().all(fits)) {
            return Ok(kernel);
        }
    }
    found.parameters = parameters(drafts);
    found.listed.clone_from(&drafts[0].shape.listed);
    found.settle()?;
    let text = toml_text::kernel(&found);
    // The formula takes the place of the example. It cannot if --ignore dropped one of its parameters.
    let formula = drafts[0]
        .shape
        .local_memory
        .map(|formula| toml_text::with_local_memory(&text, formula));
    let with_formula = formula.and_then(|text| parse_kernel(&text, &found.file).ok());
    with_formula.map_or_else(|| parse_kernel(&text, &found.file), Ok)
}

/// The first file's parameters, and the optional ones of the others, with types that hold every value.
fn parameters(drafts: &[&Draft]) -> Vec<Parameter> {
    let first_file = drafts
        .iter()
        .take_while(|draft| draft.path == drafts[0].path);
    let declared = || drafts.iter().flat_map(|draft| &draft.shape.declared);
    let mut names: BTreeSet<&String> = first_file
        .clone()
        .flat_map(|draft| draft.run.measurements.columns())
        .collect();
    names.extend(
        declared()
            .filter(|parameter| parameter.optional)
            .map(|parameter| &parameter.name),
    );

    let describe = |name: &String| {
        let stated = declared().filter(|parameter| parameter.name == *name);
        let mut parameter = stated.cloned().reduce(|mut wider, other| {
            // Where files disagree, the wider type holds both.
            wider.optional |= other.optional;
            if wider.kind != Type::String && matches!(other.kind, Type::String | Type::Float) {
                wider.kind = other.kind;
            }
            wider
        });
        let mut has_gaps = false;
        for Draft { run, path, .. } in drafts {
            let Some(column) = run.measurements.column(name) else {
                // Another file that lacks the parameter is more likely of another kernel.
                has_gaps |= *path == drafts[0].path;
                continue;
            };
            for value in run.measurements.extremes(column) {
                if value.is_absent() {
                    has_gaps = true;
                } else {
                    let parameter =
                        parameter.get_or_insert_with(|| Parameter::new(name, Type::of(&value)));
                    parameter.kind = parameter.kind.widened(&value);
                }
            }
        }
        let mut parameter = parameter.unwrap_or_else(|| Parameter::new(name, Type::INTEGER));
        parameter.optional |= has_gaps;
        parameter
    };
    names.into_iter().map(describe).collect()
}
