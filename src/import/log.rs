//! Helpers for console output, which comes with colours, prefixes and other text round it.

use super::limits;
use crate::error::Result;
use crate::model::Value;

/// The text without colour codes, line for line.
pub fn plain(text: &str) -> Result<String> {
    limits::check_lines(text)?;
    let mut pieces = text.split('[');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let code = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        let is_colour = code.len() < piece.len() && code.starts_with('m');
        // A paste may drop the escape character, or show it as a sign.
        let escapes = ["\u{1b}", "^[", "\u{241b}", "\u{2190}", "\u{fffd}"];
        let escape = escapes.iter().find(|escape| plain.ends_with(**escape));
        if is_colour || escape.is_some() && code.starts_with(['m', 'K']) {
            plain.truncate(plain.len() - escape.map_or(0, |escape| escape.len()));
            plain.push_str(&code[1..]);
        } else {
            plain.extend(["[", piece]);
        }
    }
    // Web pages keep runs of spaces by making them unbreakable.
    Ok(plain.replace(['\u{a0}', '\0'], " "))
}

/// What follows `marker` on its line.
pub fn after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(marker)?;
    rest.split(['\n', '\r']).next().map(str::trim)
}

/// Whether a program printed `marker`. In its source, `\n"` follows.
pub fn has_printed(text: &str, marker: &str) -> bool {
    after(text, marker).is_some_and(|rest| !rest.contains("\\n\""))
}

/// Where `part`, a slice of `whole`, starts in it.
pub fn offset(whole: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(whole.as_ptr().addr())
}

/// `NAME=16`.
pub fn setting(word: &str) -> Option<(&str, Value)> {
    let (name, value) = word.split_once('=')?;
    Some((name, Value::Int(value.parse().ok()?)))
}
