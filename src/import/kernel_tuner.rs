//! Kernel Tuner's cache file, and the list of results that `tune_kernel` returns.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Fields, Scalar};
use super::objective::Objective;
use super::rows::{self, Sorter};
use super::{Draft, Format, Found, Input, Item, json_text, limits, plain};
use crate::error::{Error, Result};
use crate::model::{CUT_OFF, DeviceInfo, Outcome, Role, Unit, Value};

pub const FORMAT: Format = Format {
    name: "kernel-tuner",
    detect: |input| json_text::has_key(input.text, "tune_params_keys") || is_list(input),
    read: |input| {
        if input.text.trim_start().starts_with('[') {
            read_list(input)
        } else {
            read_cache(input).map(Found::Runs)
        }
    },
};

/// What the tuner adds to each entry beside `time` and the user's metrics.
#[rustfmt::skip]
const BOOKKEEPING: [&str; 7] = ["times", "compile_time", "verification_time", "benchmark_time", "strategy_time", "framework_time", "timestamp"];

/// Any list may have a `time`. One that names its kernel or device is somebody's own, and its unit unknown.
fn is_list(input: &Input<'_>) -> bool {
    plain::json::first_objects(input.text).any(|entry| {
        let has = |name: &str| json_text::keys(entry).any(|key| key == name);
        has("time")
            && (has("benchmark_time")
                || input.options.names_the_run() && !has("kernel") && !has("device"))
    })
}

fn read_list(input: &Input<'_>) -> Result<Found> {
    let mut table = plain::json::table(input)?;
    table.header = plain::Table::of("kernel-tuner").header;
    let is_result =
        |name: &str| ["time", "__error__"].contains(&name) || BOOKKEEPING.contains(&name);
    // An entry has its parameters first and its results after them, unless it was saved with sorted keys.
    let timed =
        plain::json::first_objects(input.text).map(|entry| Vec::from_iter(json_text::keys(entry)));
    let names = timed
        .into_iter()
        .find(|names| names.contains(&"time"))
        .unwrap_or_default();
    let is_macro = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let parameters = &names[..names.iter().position(|name| is_result(name)).unwrap_or(0)];
    // Without the tuner's own fields, it may be anybody's list.
    let is_as_returned =
        !names.is_sorted() && parameters.iter().all(is_macro) && names.contains(&"benchmark_time");
    for column in &mut table.columns {
        column.preset = Some(match column.name.as_str() {
            "time" => Role::Time(Unit::Milliseconds),
            "__error__" => Role::Error(0.0),
            name if is_result(name) => Role::Ignore,
            "PRECISION" | "kernel" | "device" => continue,
            _ if !is_as_returned || parameters.is_empty() => continue,
            name if parameters.contains(&name) => Role::Parameter(name.to_owned()),
            _ => Role::Ignore,
        });
    }
    Ok(Found::Tables(vec![table]))
}

#[derive(Deserialize)]
struct Cache<'a> {
    device_name: Option<String>,
    kernel_name: Option<String>,
    /// A name, or a list of them.
    #[serde(default)]
    objective: serde_json::Value,
    #[serde(default)]
    problem_size: serde_json::Value,
    tune_params_keys: Vec<String>,
    #[serde(borrow)]
    cache: Fields<'a, &'a RawValue>,
}

fn read_cache(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = json_text::quote_non_finite(input.text);
    let closed = closed(&text);
    let is_open = closed.is_some();
    let text = closed.map_or(text, Cow::Owned);
    let file: Cache<'_> = json::parse(&text)?;
    limits::check_names(file.tune_params_keys.len(), "parameters")?;

    let device = DeviceInfo {
        name: file.device_name.unwrap_or_default(),
        ..DeviceInfo::default()
    };
    let mut template = Draft::new("kernel-tuner", "", device);
    let sizes = sizes(&file.problem_size);
    template.is_reread = file
        .problem_size
        .as_array()
        .is_some_and(|list| list.iter().any(serde_json::Value::is_string));
    template.unnamed = sizes.into_iter().map(Item::Size).collect();
    if is_open {
        CUT_OFF.clone_into(&mut template.run.stage);
    }
    let (kernel, names) = (file.kernel_name.unwrap_or_default(), file.tune_params_keys);
    let objectives = Vec::from_iter(
        items(&file.objective)
            .iter()
            .filter_map(serde_json::Value::as_str),
    );
    let objective = Objective::of(&objectives, &kernel, &mut template, input);
    let mut sorter = Sorter::new(template)?;
    for (key, entry) in &file.cache.0 {
        json::within(&text, entry, |entry: Fields<'_, &RawValue>| {
            let field = |name: &str| entry.get(name).map(|raw| json::parse::<Scalar>(raw.get()));
            let time = field("time")
                .transpose()?
                .map(|time| time.outcome(Unit::Milliseconds));
            let goal = objective
                .as_ref()
                .map(|objective| objective.name)
                .or(objectives.first().copied());
            let outcome = match (time, goal.and_then(field).transpose()?, &objective) {
                _ if entry
                    .get("__error__")
                    .is_some_and(|error| error.get() != "null") =>
                {
                    Outcome::Failed
                }
                (Some(Outcome::Failed), ..) => Outcome::Failed,
                (Some(time), _, None) => time,
                // Up to version 1.3.3, a failure stands under the objective's name.
                (_, Some(value), _) if is_failure(&value) => Outcome::Failed,
                (_, Some(value), Some(objective)) => objective.outcome(value.number()),
                (_, _, None) => return Err(Error::new("the entry has no `time`")),
                (_, None, Some(objective)) => return Err(objective.lacking()),
            };
            let named = names.iter().map(|name| field(name));
            let values = match named.collect::<Option<Result<Vec<Scalar>>>>() {
                Some(values) => values?,
                None => split_key(key.as_ref(), names.len())?,
            };
            sorter.add(
                &kernel,
                names.iter().map(String::as_str).zip(&values),
                outcome,
            )
        })?;
    }
    Ok(sorter.drafts())
}

/// A word, or 1e20 with either sign.
fn is_failure(objective: &Scalar) -> bool {
    objective.number().is_nan() || objective.number().abs() >= 1e20
}

/// The numbers of a `problem_size`. Its other items are expressions of the parameters, or `callable`.
fn sizes(problem_size: &serde_json::Value) -> Vec<u64> {
    let size = |size| rows::size(&Scalar::deserialize(size).ok()?.loose());
    items(problem_size).iter().filter_map(size).collect()
}

fn items(one_or_list: &serde_json::Value) -> &[serde_json::Value] {
    one_or_list
        .as_array()
        .map_or(std::slice::from_ref(one_or_list), Vec::as_slice)
}

/// For an entry that does not name its parameters: its key is their values, as Python prints them.
fn split_key(key: &str, count: usize) -> Result<Vec<Scalar>> {
    let value = |text: &str| Scalar::plain(Value::from_loose_text(text));
    let values: Vec<Scalar> = key.split(',').map(value).collect();
    if values.len() == count {
        return Ok(values);
    }
    Err(Error::new(format!(
        "the entry `{key}` does not have one value for each of `tune_params_keys`"
    )))
}

/// The whole entries of a cache that its tuner never closed, as valid JSON. None for any other.
fn closed(text: &str) -> Option<String> {
    let (mut in_cache, mut end) = (false, None);
    for token in json_text::tokens(text) {
        match (token.text, token.depth) {
            (_, 0) => return None,
            ("{" | "}", 2) | ("}", 1) if in_cache => end = Some((token.end(), token.depth)),
            (":" | ",", _) => {}
            (key, 1) => in_cache = key == "\"cache\"",
            _ => {}
        }
    }
    // A fault in the middle of the file can look like an end, and what follows it would be lost.
    json::ends_early(text)?;
    let (end, depth) = end.filter(|&(end, depth)| depth == 2 || text[end..].trim().is_empty())?;
    Some(text[..end].to_owned() + &"}".repeat(depth))
}
