//! Triton's autotune cache: `<kernel>.autotune.json`, one file for each key.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::config;
use crate::error::{Error, Result};
use crate::import::json::{self, Fields, Scalar};
use crate::import::{Draft, Format, Found, Input, json_text, private};
use crate::model::{Outcome, Unit};

pub const FORMAT: Format = Format {
    name: "triton",
    detect: |input| json_text::has_key(input.text, "configs_timings"),
    read: |input| read(input).map(Found::Runs),
};

#[derive(Deserialize)]
struct File<'a> {
    key: Vec<Scalar>,
    #[serde(borrow)]
    configs_timings: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Config<'a> {
    #[serde(borrow)]
    kwargs: Fields<'a, Scalar>,
    #[serde(flatten)]
    options: Fields<'a, Scalar>,
}

/// The median comes first, then two percentiles.
#[derive(Deserialize)]
#[serde(untagged)]
enum Timing {
    Quantiles(Vec<Scalar>),
    Single(Scalar),
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = json_text::quote_non_finite(input.text);
    let file: File<'_> = json::parse(&text)?;
    let (kernel, _) = input.name().split_once(".autotune").unwrap_or_default();
    let mut draft = config::draft(kernel, &file.key)?;
    draft.cache_entry = input.path.rsplit(['/', '\\']).nth(1).map(str::to_owned);
    let mut overrides = Vec::new();
    for pair in file.configs_timings {
        json::within(&text, pair, |(config, timing): (Config<'_>, Timing)| {
            let path = config.options.get("ir_override");
            overrides.extend(path.map(|path| path.value.to_string()));
            let median = match &timing {
                Timing::Quantiles(times) => times.first(),
                Timing::Single(time) => Some(time),
            };
            let outcome = median.map_or(Outcome::Failed, |time| time.outcome(Unit::Milliseconds));
            let settings = config.kwargs.iter().chain(config.options.iter());
            config::push(&mut draft, settings, outcome)
        })?;
    }
    if !private::stay_apart(&overrides) {
        let cause = "two files of `ir_override` have one name, and their folders are not stored";
        return Err(Error::new(cause).with_remedy("give them different names"));
    }
    Ok(vec![draft])
}
