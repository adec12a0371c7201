//! Looks at JSON without parsing it, since tuners write some that no parser takes.

use std::borrow::Cow;

/// A string with its quotes, a bare word or number, or one sign.
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// The brackets that are open after it.
    pub depth: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (bytes, mut end, mut depth) = (text.as_bytes(), 0, 0usize);
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b"{}[],:\"".contains(byte);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|b| !b.is_ascii_whitespace())?;
        end = start + 1;
        match bytes[start] {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' | b':' => {}
            b'"' => {
                while bytes.get(end).is_some_and(|&byte| byte != b'"') {
                    end += if bytes[end] == b'\\' { 2 } else { 1 };
                }
                end = bytes.len().min(end + 1);
            }
            _ => end += bytes[end..].iter().take_while(|b| !ends_word(b)).count(),
        }
        let text = &text[start..end];
        Some(Token { text, start, depth })
    })
}

/// The keys of the object that `text` starts with, as far as it goes.
pub fn keys(text: &str) -> impl Iterator<Item = &str> {
    let object = Some(text).filter(|text| text.trim_start().starts_with('{'));
    let mut previous = "";
    tokens(object.unwrap_or_default())
        .take_while(|token| token.depth > 0)
        .filter_map(move |token| {
            let key = std::mem::replace(&mut previous, token.text);
            (token.depth == 1 && token.text == ":").then(|| key.trim_matches('"'))
        })
}

pub fn is_list_of_objects(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('[');
    inside.is_some_and(|inside| inside.trim_start().starts_with('{'))
}

pub fn has_key(text: &str, key: &str) -> bool {
    // The search is many times faster than the scan, and rules out most files.
    text.trim_start().starts_with('{') && text.contains(key) && keys(text).any(|name| name == key)
}

/// Puts quotes round what Python and C print for an infinite or undefined number.
pub fn quote_non_finite(text: &str) -> Cow<'_, str> {
    const WORDS: [&str; 5] = ["Inf", "inf", "NaN", "nan", "1.#"];
    if !WORDS.iter().any(|word| text.contains(word)) {
        return Cow::Borrowed(text);
    }
    let (mut quoted, mut copied) = (String::new(), 0);
    for token in tokens(text) {
        let word = token.text.trim_start_matches('-');
        if WORDS.iter().any(|start| word.starts_with(start)) {
            quoted.extend([&text[copied..token.start], "\"", token.text, "\""]);
            copied = token.end();
        }
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(quoted + &text[copied..])
}

/// The lines of JSON Lines that are neither blank nor comments, with their numbers.
pub fn records(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let is_record =
        |line: &str| !(line.is_empty() || line.starts_with('#') || line.starts_with("//"));
    // What stands before a record and is no ASCII, as where files were joined, cannot be JSON.
    let is_foreign = |c: char| !c.is_ascii();
    let lines = text
        .lines()
        .map(move |line| line.trim_start_matches(is_foreign));
    lines.zip(1..).filter(move |line| is_record(line.0.trim()))
}
