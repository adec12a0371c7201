//! Helpers for text, and above all for console output, which comes with colours, prefixes and other text round it.

use super::limits;
use crate::error::{Error, Result};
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

/// Counts lines as a reader goes forward through a text.
pub struct Lines<'a> {
    text: &'a str,
    counted: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let (counted, line) = (0, 1);
        Self {
            text,
            counted,
            line,
        }
    }

    /// The line on which `part`, a slice of the text, starts.
    pub fn of(&mut self, part: &str) -> usize {
        let offset = offset(self.text, part).max(self.counted);
        self.line += self.text[self.counted..offset].matches('\n').count();
        self.counted = offset;
        self.line
    }
}

/// Points an error at the line on which `part`, a slice of `whole`, starts.
pub fn at(error: Error, whole: &str, part: &str) -> Error {
    error.at_line(Lines::new(whole).of(part))
}

/// Splits at the commas that are outside the brackets `open` and `close`.
pub fn items<'a>(list: &'a str, open: &str, close: &str) -> impl Iterator<Item = &'a str> {
    let mut depth = 0;
    let items = list.split(move |c| {
        depth += i32::from(open.contains(c)) - i32::from(close.contains(c));
        c == ',' && depth == 0
    });
    items.map(str::trim)
}

/// Whether it has only letters, digits and underscores.
pub fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// `NAME=16`.
pub fn setting(word: &str) -> Option<(&str, Value)> {
    let (name, value) = word.split_once('=')?;
    Some((name, Value::Int(value.parse().ok()?)))
}
