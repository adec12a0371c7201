//! Finds the flags that had no effect on an import.

use std::collections::BTreeSet;

use super::{Draft, Options, Warning};
use crate::error::{Error, Result};
use crate::model::{DeviceInfo, Kernel, Role};
use crate::text;

/// Those of the drafts' kernels that the database has.
fn kernels<'a>(drafts: &[Draft], options: &'a Options) -> impl Iterator<Item = &'a Kernel> {
    let names: BTreeSet<&String> = drafts.iter().map(|draft| &draft.run.kernel).collect();
    names
        .into_iter()
        .filter_map(|name| options.kernels.get(name))
}

/// Refuses a name in `--axes` that neither the input nor its kernel has.
pub fn check_axes(drafts: &[Draft], options: &Options) -> Result<()> {
    if options.axes.is_empty() || drafts.iter().any(|draft| draft.objection.is_some()) {
        return Ok(());
    }
    let runs = || drafts.iter().map(|draft| &draft.run);
    let own = runs().flat_map(|run| run.sizes.keys().chain(run.keys.keys()));
    let mut known: BTreeSet<&str> = own.map(String::as_str).collect();
    for kernel in kernels(drafts, options) {
        known.extend(
            kernel
                .axes
                .iter()
                .map(String::as_str)
                .chain(kernel.parameter_names()),
        );
    }
    let is_unknown = |axis: &&String| !known.iter().any(|name| name.eq_ignore_ascii_case(axis));
    let Some(axis) = options.axes.iter().find(is_unknown) else {
        return Ok(());
    };
    known.extend(
        runs()
            .flat_map(|run| run.measurements.columns())
            .map(String::as_str),
    );
    let remedy = text::closest(axis, known).map_or(
        format!("to give every run that size, pass --size {axis}=NUMBER"),
        |name| format!("did you mean `{name}`?"),
    );
    let cause = format!(
        "--axes names `{axis}`, which is no size or column of the input and no axis of its kernel"
    );
    Err(Error::new(cause).with_remedy(remedy))
}

/// `columns_met` are in lower case.
pub fn idle(drafts: &[Draft], options: &Options, columns_met: &BTreeSet<String>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |flag: &str, why: &str, remedy: &str| {
        warnings.push(Warning::new(
            "unused-flag",
            format!("{flag} has no effect: {why}"),
            remedy,
        ));
    };
    for kernel in kernels(drafts, options).filter(|_| !options.axes.is_empty()) {
        let given = options
            .axes
            .iter()
            .filter(|axis| !kernel.keys.contains_key(*axis));
        let lower = |axis: &String| axis.to_lowercase();
        if !given.map(lower).eq(kernel.axes.iter().map(lower)) {
            let why = format!(
                "kernel `{}` has the axes [{}]",
                kernel.name,
                kernel.axes.join(", ")
            );
            let is_parameter = |axis: &&String| {
                let mut names = kernel.parameter_names();
                names.any(|name| name.eq_ignore_ascii_case(axis))
            };
            let remedy = match options.axes.iter().find(is_parameter) {
                Some(axis) => format!(
                    "`{axis}` is one of its parameters; to make that an axis, run `tunedb remove {}`, and import all its files again with --axes",
                    kernel.name
                ),
                None => format!("they are set in {}", kernel.file),
            };
            warn("--axes", &why, &remedy);
        }
    }
    for (name, role) in &options.columns {
        match role {
            _ if columns_met.contains(&name.to_lowercase()) => {}
            Role::Ignore => warn(
                &format!("--ignore {name}"),
                "no file has that column or parameter",
                "check its spelling",
            ),
            _ => warn(
                &format!("--column {name}"),
                "no table has that column",
                "check its spelling",
            ),
        }
    }
    if options.device != DeviceInfo::default() && drafts.iter().all(|draft| draft.inherited) {
        warn(
            "the device",
            "the input holds only fallbacks",
            "leave it out",
        );
    }
    warnings
}
