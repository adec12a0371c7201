//! The list of formats, and how a file finds its own.

use std::borrow::Cow;

use super::{Draft, Format, Found, Input, benchmarks, json, katago, kernel_tuner, ktt, leela};
use super::{plain, t4, triton, vllm, wisdom};
use crate::clblast::read as clblast;
use crate::error::{Error, ErrorKind, Result};

/// The first that recognises a file reads it.
pub const FORMATS: &[Format] = &[
    clblast::tuner::FORMAT,
    clblast::database::FORMAT,
    kernel_tuner::FORMAT,
    t4::FORMAT,
    ktt::FORMAT,
    triton::cache::FORMAT,
    benchmarks::google::FORMAT,
    benchmarks::hyperfine::FORMAT,
    benchmarks::nvbench::FORMAT,
    vllm::FORMAT,
    wisdom::FORMAT,
    katago::FORMAT,
    plain::json::FORMAT,
    plain::csv::FORMAT,
    // These may lie anywhere in other text, so they come last.
    clblast::table::FORMAT,
    clblast::console::FORMAT,
    leela::log::FORMAT,
    leela::tuning::FORMAT,
    triton::printed::FORMAT,
    benchmarks::divan::FORMAT,
    plain::markdown::FORMAT,
];

/// None if the file is not tuner output.
pub fn read(input: &Input<'_>) -> Result<Option<Found>> {
    if input.text.is_empty() || input.options.format.is_none() && is_program_or_readme(input) {
        return Ok(None);
    }
    let text = &*unwrapped(input.text);
    let input = &Input { text, ..*input };
    let is_chosen = |format: &&Format| match input.options.format {
        Some(name) => name == format.name,
        None => (format.detect)(input),
    };
    let remedy = "correct the file, or leave it out with --skip-bad";
    let found = match FORMATS.iter().find(is_chosen) {
        Some(format) => Some((format.read)(input).map_err(|error| error.with_remedy(remedy))),
        None => plain::csv::read_unproven(input).or_else(|| json::cut_off(input).map(Err)),
    };
    match found.transpose()? {
        Some(Found::Runs(drafts)) => finish(drafts, input).map(|drafts| Some(Found::Runs(drafts))),
        tables => Ok(tables),
    }
}

/// Applies the flags to the drafts that have results, and counts them against the limits.
pub fn finish(mut drafts: Vec<Draft>, input: &Input<'_>) -> Result<Vec<Draft>> {
    drafts.retain(|draft| !draft.run.measurements.is_empty());
    let finish = |draft: Draft| {
        input.shared.budget.count_run(&draft.run.measurements)?;
        draft.finish(input)
    };
    let mut drafts = drafts.into_iter().map(finish).collect::<Result<Vec<_>>>()?;
    drafts.retain(|draft| !draft.run.measurements.is_empty());
    Ok(drafts)
}

/// Undoes old Macs' line ends, and a code fence round the whole file. Lines keep their numbers.
fn unwrapped(text: &str) -> Cow<'_, str> {
    if !text.contains('\n') && text.contains('\r') {
        return Cow::Owned(unwrapped(&text.replace('\r', "\n")).into_owned());
    }
    let fenced = text
        .strip_prefix("```")
        .and_then(|rest| rest.trim_end().strip_suffix("```"));
    let inside = fenced.and_then(|fenced| fenced.get(fenced.find('\n')?..));
    Cow::Borrowed(inside.unwrap_or(text))
}

/// Such files quote tuner output as examples, which are nobody's results.
fn is_program_or_readme(input: &Input<'_>) -> bool {
    let name = input.name();
    let endings = [".py", ".rs", ".sh", ".js", ".ipynb", ".tera"];
    endings.iter().any(|ending| name.ends_with(ending))
        || name.starts_with("README") && !input.is_named
}

pub fn unrecognised() -> Error {
    let names: Vec<&str> = FORMATS.iter().map(|format| format.name).collect();
    Error::new("not recognised as tuner output").of_kind(ErrorKind::Unrecognised).with_remedy(format!(
        "a table needs a column of times, such as time_ms (or --column NAME=time_ms); in a folder it also needs \
         a kernel or a device, as a column or as --kernel NAME and --device NAME; --from names a format: {}",
        names.join(", ")
    ))
}
