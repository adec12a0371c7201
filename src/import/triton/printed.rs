//! The winners that Triton prints under `TRITON_PRINT_AUTOTUNING=1`. The seconds there are how long tuning took.

use super::config;
use crate::error::{Error, Result};
use crate::import::json::Scalar;
use crate::import::{Draft, Format, Found, Input, log};
use crate::model::{Outcome, Type, Value};

pub const FORMAT: Format = Format {
    name: "triton-log",
    detect: |input| {
        input.text.contains(START)
            && log::after(input.text, WINNER).is_some_and(|rest| !rest.starts_with('{'))
    },
    read: |input| read(input).map(Found::Runs),
};

const START: &str = "Triton autotuning for function ";
const WINNER: &str = "best config selected:";

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = log::plain(input.text)?;
    let mut drafts = Vec::new();
    for message in text.split(START).skip(1) {
        input.begin_run()?;
        drafts.push(winner(message, input).map_err(|error| log::at(error, &text, message))?);
    }
    Ok(drafts)
}

fn winner(message: &str, input: &Input<'_>) -> Result<Draft> {
    let broken = || {
        Error::new("Triton's message is cut off, or mixed with that of another process")
            .with_remedy("remove it, or tune again with one process to a log")
    };
    let kernel = message.split([',', ' ', '\r', '\n']).next();
    let (head, rest) = message.split_once(WINNER).ok_or_else(broken)?;
    let key = match log::after(head, "with key as") {
        Some(key) => {
            let inside = key.trim_end_matches(',').strip_prefix('(');
            let inside = inside.and_then(|key| key.strip_suffix(')'));
            items(inside.ok_or_else(broken)?).map(python).collect()
        }
        None => {
            let cause = "this Triton does not print the key, so a kernel's winners for all sizes and types are pooled";
            let remedy = "--size and --precision say what they were";
            // Without its path, it is said once for all files.
            Input { path: "", ..*input }.warn("pooled", cause, remedy);
            Vec::new()
        }
    };
    let mut settings = Vec::new();
    for item in items(rest.split_once(';').ok_or_else(broken)?.0) {
        let (name, value) = item.split_once(':').ok_or_else(broken)?;
        if !log::is_word(name) || value.trim().contains('\n') {
            return Err(broken());
        }
        settings.push((name, python(value.trim())));
    }
    let mut draft = config::draft(kernel.unwrap_or_default(), &key)?;
    let settings = settings.iter().map(|(name, value)| (*name, value));
    config::push(&mut draft, settings, Outcome::Winner)?;
    Ok(draft)
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    log::items(list, "([{", ")]}").filter(|item| !item.is_empty())
}

/// A value as Python prints it.
fn python(text: &str) -> Scalar {
    let value = match text {
        "None" => Value::Absent,
        _ => Value::from_loose_text(text.trim_matches('\'')),
    };
    let is_float = value.as_number().is_some() && text.contains('.');
    let stated = is_float.then_some(Type::Float);
    Scalar { value, stated }
}
