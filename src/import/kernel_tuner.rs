//! Kernel Tuner's cache file, and the list of results that `tune_kernel` returns.

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::json::{self, Fields, Scalar};
use super::objective::Objective;
use super::rows::{self, Sorter};
use super::{Draft, Format, Found, Input, Item, json_text, limits, log, plain};
use crate::error::{Error, Result};
use crate::model::{CUT_OFF, Outcome, Role, Unit, Value};

pub const FORMAT: Format = Format {
    name: "kernel-tuner",
    detect: |input| json_text::has_key(input.text, "tune_params_keys") || is_list(input),
    read: |input| match input.text.trim_start().starts_with('[') {
        true => read_list(input),
        false => read_cache(input),
    },
};

/// What the tuner adds to each entry beside `time` and the user's metrics.
#[rustfmt::skip]
const BOOKKEEPING: [&str; 7] = ["times", "compile_time", "verification_time", "benchmark_time", "strategy_time", "framework_time", "timestamp"];

/// Any list may have a `time`. One that names its kernel or device is somebody's own, and its unit unknown.
fn is_list(input: &Input<'_>) -> bool {
    first_entries(input.text).any(|names| {
        let has = |name| names.contains(&name);
        let is_bare = input.options.names_the_run() && !has("kernel") && !has("device");
        has("time") && (has("benchmark_time") || is_bare)
    })
}

/// If the text is a list of objects, the keys of each of the first ones. Some may be failures, which need no time.
fn first_entries(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let list = Some(text).filter(|text| json_text::is_list_of_objects(text));
    let tokens = json_text::tokens(list.unwrap_or_default());
    let starts = tokens.filter(|token| token.depth == 2 && token.text == "{");
    let keys = |start: json_text::Token<'_>| json_text::keys(&text[start.start..]).collect();
    starts.take(100).map(keys)
}

fn read_list(input: &Input<'_>) -> Result<Found> {
    let mut table = plain::json::table(input)?;
    table.tuner = "kernel-tuner";
    let is_result =
        |name: &str| ["time", "__error__"].contains(&name) || BOOKKEEPING.contains(&name);
    // An entry has its parameters first and its results after them, unless it was saved with sorted keys.
    let names = first_entries(input.text).find(|names| names.contains(&"time"));
    let names = names.unwrap_or_default();
    let parameters = &names[..names.iter().position(|name| is_result(name)).unwrap_or(0)];
    // Without the tuner's own fields, it may be anybody's list.
    let is_as_returned = !names.is_sorted()
        && parameters.iter().all(|name| log::is_word(name))
        && names.contains(&"benchmark_time");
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
    objective: Json,
    #[serde(default)]
    problem_size: Json,
    tune_params_keys: Vec<String>,
    #[serde(borrow)]
    cache: Fields<'a, &'a RawValue>,
}

fn read_cache(input: &Input<'_>) -> Result<Found> {
    let text = json_text::quote_non_finite(input.text);
    let closed = closed(&text);
    let text = closed.as_deref().unwrap_or(&text);
    let file: Cache<'_> = json::parse(text)?;
    let (kernel, names) = (file.kernel_name.unwrap_or_default(), file.tune_params_keys);
    limits::check_names(names.len(), "parameters")?;

    let mut template = Draft::new("kernel-tuner", &kernel);
    template.device.name = file.device_name.unwrap_or_default();
    // The items that are no numbers are expressions of the parameters, or `callable`.
    let size = |item: &Json| rows::size(&Scalar::from(item.clone()).loose()).map(Item::Size);
    template.unnamed = items(&file.problem_size).iter().filter_map(size).collect();
    let list = file.problem_size.as_array();
    template.is_reread = list.is_some_and(|list| list.iter().any(Json::is_string));
    if closed.is_some() {
        CUT_OFF.clone_into(&mut template.run.stage);
    }
    let objectives = Vec::from_iter(items(&file.objective).iter().filter_map(Json::as_str));
    let objective = Objective::of(&objectives, &mut template, input);
    let goal = objective.as_ref().map(|objective| objective.name);
    let goal = goal.or(objectives.first().copied());
    let mut sorter = Sorter::new(template)?;
    for (key, entry) in file.cache.iter() {
        json::within(text, entry, |entry: Fields<'_, &RawValue>| {
            let field = |name: &str| entry.get(name).map(|raw| json::parse::<Scalar>(raw.get()));
            let time = field("time").transpose()?;
            let time = time.map(|time| time.outcome(Unit::Milliseconds));
            let value = goal.and_then(field).transpose()?.map(|goal| goal.number());
            let outcome = match (time, value, &objective) {
                _ if entry.get("__error__").is_some_and(|e| e.get() != "null") => Outcome::Failed,
                (Some(Outcome::Failed), ..) => Outcome::Failed,
                (Some(time), _, None) => time,
                // Up to version 1.3.3, a failure stands under the objective's name: a word, or 1e20 with either sign.
                (_, Some(value), _) if value.is_nan() || value.abs() >= 1e20 => Outcome::Failed,
                (_, Some(value), Some(objective)) => objective.outcome(value),
                (_, _, None) => return Err(Error::new("the entry has no `time`")),
                (_, None, Some(objective)) => return Err(objective.lacking()),
            };
            let named: Option<Result<Vec<_>>> = names.iter().map(|name| field(name)).collect();
            let values = named.unwrap_or_else(|| split_key(key, names.len()))?;
            let row = names.iter().map(String::as_str).zip(&values);
            sorter.add(&kernel, row, outcome)
        })?;
    }
    Ok(sorter.found())
}

fn items(one_or_list: &Json) -> &[Json] {
    match one_or_list {
        Json::Array(list) => list,
        one => std::slice::from_ref(one),
    }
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
