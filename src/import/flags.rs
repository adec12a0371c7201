//! Finds the flags that cannot apply to an import, or had no effect on it.

use std::collections::BTreeSet;

use super::{Draft, Input, Options};
use crate::error::{Error, Result};
use crate::model::{DeviceInfo, Kernel, Role};
use crate::text;

pub fn check(drafts: &[Draft], input: &Input<'_>) -> Result<()> {
    let options = input.options;
    let warn = |flag: &str, why: &str, remedy: &str| {
        let cause = format!("{flag} has no effect: {why}");
        input.warn("unused-flag", &cause, remedy);
    };
    if !options.axes.is_empty() {
        let names = BTreeSet::from_iter(drafts.iter().map(|draft| &draft.run.kernel));
        let kernels = Vec::from_iter(names.iter().filter_map(|name| options.kernels.get(*name)));
        check_axes(drafts, &kernels, options)?;
        for (why, remedy) in kernels.iter().filter_map(|own| other_axes(own, options)) {
            warn("--axes", &why, &remedy);
        }
    }
    let met = std::mem::take(&mut input.shared.notes().columns_met);
    for (name, role) in &options.columns {
        let (flag, why) = match role {
            _ if met.contains(&name.to_lowercase()) => continue,
            Role::Ignore => ("--ignore", "no file has that column or parameter"),
            _ => ("--column", "no table has that column"),
        };
        warn(&format!("{flag} {name}"), why, "check its spelling");
    }
    if options.device != DeviceInfo::default() && drafts.iter().all(|draft| draft.inherited) {
        let why = "the input holds only fallbacks";
        warn("the device", why, "leave it out");
    }
    Ok(())
}

/// Refuses a name in `--axes` that neither the input nor its kernel has.
fn check_axes(drafts: &[Draft], kernels: &[&Kernel], options: &Options) -> Result<()> {
    let runs = || drafts.iter().map(|draft| &draft.run);
    let own = runs().flat_map(|run| run.sizes.keys().chain(run.keys.keys()));
    let axes = kernels.iter().flat_map(|kernel| &kernel.axes);
    let mut known = BTreeSet::from_iter(own.chain(axes).map(String::as_str));
    known.extend(kernels.iter().flat_map(|kernel| kernel.parameter_names()));
    let is_unknown = |axis: &&String| !known.iter().any(|name| name.eq_ignore_ascii_case(axis));
    // A file's own fault explains more.
    let is_sound = drafts.iter().all(|draft| draft.objection.is_none());
    let Some(axis) = options.axes.iter().find(is_unknown).filter(|_| is_sound) else {
        return Ok(());
    };
    let parameters = runs().flat_map(|run| run.measurements.columns());
    known.extend(parameters.map(String::as_str));
    let remedy = match text::closest(axis, known) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("to give every run that size, pass --size {axis}=NUMBER"),
    };
    let cause = format!(
        "--axes names `{axis}`, which is no size or column of the input and no axis of its kernel"
    );
    Err(Error::new(cause).with_remedy(remedy))
}

/// The cause and the remedy, if a kernel that the database has goes by other axes than `--axes`.
fn other_axes(kernel: &Kernel, options: &Options) -> Option<(String, String)> {
    let Kernel { name, axes, .. } = kernel;
    let (given, lower) = (options.axes.iter(), |axis: &String| axis.to_lowercase());
    let sizes = given.filter(|axis| !kernel.keys.contains_key(*axis));
    if sizes.map(lower).eq(axes.iter().map(lower)) {
        return None;
    }
    let is_parameter = |axis: &&String| {
        let mut names = kernel.parameter_names();
        names.any(|name| name.eq_ignore_ascii_case(axis))
    };
    let remedy = match options.axes.iter().find(is_parameter) {
        Some(axis) => format!(
            "`{axis}` is one of its parameters; to make that an axis, run `tunedb remove {name}`, and import all its files again with --axes"
        ),
        None => format!("they are set in {}", kernel.file),
    };
    let why = format!("kernel `{name}` has the axes [{}]", axes.join(", "));
    Some((why, remedy))
}
