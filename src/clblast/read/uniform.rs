//! A short cut for the usual tuner file, whose results differ from the first in their numbers alone.
//!
//! Comparing bytes is several times faster than parsing them. Any other file is left to the parser.

use super::section::Section;
use crate::import::{Draft, json, json_text};
use crate::model::{Measurements, Outcome, Unit};

/// The first result, as the text between its numbers.
struct Pattern<'a> {
    /// The text before each number, and the number's key.
    slots: Vec<(&'a str, &'a str)>,
    tail: &'a str,
    /// Where the result stands.
    span: std::ops::Range<usize>,
}

impl<'a> Pattern<'a> {
    fn of_first_result(text: &'a str) -> Option<Self> {
        let mut tokens = json_text::tokens(text);
        tokens.find(|token| token.depth == 1 && token.text == "\"results\"")?;
        let start = tokens.nth(2).filter(|token| token.text == "{")?.start;
        let (mut slots, mut key, mut copied) = (Vec::new(), "", start);
        for token in tokens {
            if token.depth == 2 {
                let (tail, span) = (&text[copied..token.end()], start..token.end());
                return Some(Self { slots, tail, span });
            } else if token.text.starts_with('"') {
                key = token.text.trim_matches('"');
            } else if token.text.starts_with(|c: char| c.is_ascii_digit()) && key != "PRECISION" {
                slots.push((&text[copied..token.start], key));
                copied = token.end();
            }
        }
        None
    }

    /// Reads one result, and adds its parameters to `values`. Gives its outcome and the text after it.
    fn read(&self, mut rest: &'a str, values: &mut Vec<u32>) -> Option<(Outcome, &'a str)> {
        let mut time = None;
        for (before, key) in &self.slots {
            rest = rest.strip_prefix(before)?;
            let length = rest
                .bytes()
                .position(|byte| !matches!(byte, b'0'..=b'9' | b'.'))?;
            let number;
            (number, rest) = rest.split_at(length);
            match *key {
                "time" => time = number.parse().ok(),
                _ => values.push(number.parse::<i32>().ok()?.unsigned_abs()),
            }
        }
        let outcome = Outcome::timed(time?, Unit::Milliseconds);
        Some((outcome, rest.strip_prefix(self.tail)?))
    }
}

pub fn read(text: &str) -> Option<Draft> {
    let pattern = Pattern::of_first_result(text)?;
    // The parser gets the header and the first result.
    let head = format!("{}]}}", &text[..pattern.span.end]);
    let section = Section::new(json::parse(&head).ok()?, &head).ok()?;
    let mut draft = section.drafts().ok()?.pop()?;
    let columns = draft.run.measurements.columns().to_vec();
    let keys = pattern.slots.iter().map(|slot| slot.1);
    if !keys.filter(|key| *key != "time").eq(&columns) {
        return None;
    }
    let (mut rest, mut values, mut outcomes) =
        (&text[pattern.span.start..], Vec::new(), Vec::new());
    let end = loop {
        let (outcome, after) = pattern.read(rest, &mut values)?;
        outcomes.push(outcome);
        match after.strip_prefix(',') {
            Some(next) => rest = next.trim_ascii_start(),
            None => break after.trim_ascii(),
        }
    };
    draft.run.measurements = Measurements::of_small_numbers(columns, values, outcomes);
    (end.strip_prefix(']')?.trim_ascii_start() == "}").then_some(draft)
}
