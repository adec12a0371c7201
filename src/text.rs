//! Small helpers for text that people wrote, or will read. The command includes this file too.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

/// Decodes a file: UTF-8, or UTF-16 by its byte-order mark. An invalid byte becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The line and column, both from 1, of a byte offset.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let column = before.chars().rev().take_while(|&c| c != '\n').count();
    (before.matches('\n').count() + 1, column + 1)
}

/// The name among `known` that `wrong` is most likely a misspelling of.
pub fn closest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let scored = known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&wrong, &name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score >= 0.8)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}

/// Renames each entry to the one name among `known` that differs from its own only in letter case.
pub fn respell<'a, T>(
    map: &mut BTreeMap<String, T>,
    known: impl Iterator<Item = &'a String> + Clone,
) {
    for name in Vec::from_iter(map.keys().cloned()) {
        let mut alike = known
            .clone()
            .filter(|known| known.eq_ignore_ascii_case(&name));
        if let (Some(spelling), None) = (alike.next(), alike.next())
            && !map.contains_key(spelling)
        {
            let value = map.remove(&name);
            map.extend(value.map(|value| (spelling.clone(), value)));
        }
    }
}

/// The `name=value` fields between commas. A value may hold commas, as in `[128,128]`.
pub fn fields(text: &str) -> Vec<(&str, String)> {
    let mut fields: Vec<(&str, String)> = Vec::new();
    for piece in text.split(',') {
        let named = piece.split_once('=').filter(|own| !own.0.trim().is_empty());
        match (named, fields.last_mut()) {
            (Some((name, value)), _) => fields.push((name.trim(), value.to_owned())),
            (None, Some((_, value))) => value.extend([",", piece]),
            (None, None) => {}
        }
    }
    fields
}

/// The same for what somebody typed, unless that starts without a name.
pub fn assignments(text: &str) -> Option<Vec<(&str, String)>> {
    let (name, _) = text.split_once('=')?;
    (!name.trim().is_empty() && !name.contains(',')).then(|| fields(text))
}

/// A remedy for an unknown name: the closest known one, or the list.
pub fn suggest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match closest(wrong, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none yet".to_owned(),
        None => format!("choose from: {}", some_of(&known, 20)),
    }
}

/// The first `most` items, and a count of the rest.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    let shown = Vec::from_iter(items.iter().take(most).map(AsRef::as_ref)).join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// `1 run`, `2 runs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// With at most four significant digits.
pub fn rounded(value: f64) -> String {
    format!("{value:.3e}").parse().unwrap_or(value).to_string()
}

/// `m=8 n=16`.
pub fn pairs(entries: impl IntoIterator<Item = (impl Display, impl Display)>) -> String {
    let entries = entries.into_iter();
    Vec::from_iter(entries.map(|(name, value)| format!("{name}={value}"))).join(" ")
}
