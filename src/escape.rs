//! Keeps names as text in your own output. They come from strangers' files.
//!
//! ```
//! assert_eq!(tunedb::escape::markdown("a|b"), r"a\|b");
//! assert_eq!(tunedb::escape::csv_cell("=1+1"), "'=1+1");
//! ```

use std::borrow::Cow;
use std::fmt::Write;

use crate::runtime::trials::needs_guard;

pub(crate) fn rust_string(text: &str) -> String {
    format!("\"{}\"", ascii(text, "\\\""))
}

/// For a line comment. Compilers reject some invisible characters even there, and C joins lines at a backslash.
pub(crate) fn comment(text: &str) -> String {
    ascii(text, "")
        .replace("*/", "* /")
        .replace("/*", "/ *")
        .trim_end_matches(['\\', ' '])
        .to_owned()
}

/// Printable ASCII, with a backslash before each of `quoted`.
fn ascii(text: &str, quoted: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            _ if quoted.contains(c) => out.extend(['\\', c]),
            ' '..='~' => out.push(c),
            _ => out.extend(c.escape_unicode()),
        }
    }
    out
}

pub(crate) fn c_string(text: &str) -> String {
    c_bytes(text.as_bytes())
}

pub(crate) fn c_bytes(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    for &byte in bytes {
        match byte {
            // `??` starts a trigraph.
            b'"' | b'\\' | b'?' => out.extend(['\\', char::from(byte)]),
            b' '..=b'~' => out.push(char::from(byte)),
            // Octal, because a hexadecimal escape would swallow the next digit.
            _ => _ = write!(out, "\\{byte:03o}"),
        }
    }
    out + "\""
}

/// JSON that is safe inside an HTML `<script>` too.
pub(crate) fn json_string(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('<', "\\u003c")
}

pub(crate) fn html(text: &str) -> String {
    let mut bytes = Vec::new();
    _ = tera::escape_html(text, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Safe in a table cell on GitHub: no markup, no link, no mention.
pub fn markdown(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let chars: Vec<char> = text.chars().collect();
    for (index, &c) in chars.iter().enumerate() {
        let beside = |at: Option<usize>| {
            at.and_then(|at| chars.get(at))
                .is_some_and(|c| c.is_alphanumeric())
        };
        let in_word = beside(index.checked_sub(1)) && beside(Some(index + 1));
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            // GitHub finds mentions after it has read escapes, so only a zero-width space stops one.
            '@' => out.push_str("@&#8203;"),
            '#' => out.push_str("\\#&#8203;"),
            ':' if chars.get(index + 1) == Some(&'/') => out.push_str(":&#8203;"),
            '_' if in_word => out.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            _ if c.is_control() => out.push(' '),
            _ => out.push(c),
        }
    }
    out
}

/// A CSV cell that a spreadsheet will not run as a formula. It still needs a CSV writer's quotes.
pub fn csv_cell(text: &str) -> Cow<'_, str> {
    if needs_guard(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// A line of CSV without its end, with each cell as [`csv_cell`] makes it.
pub(crate) fn csv_line(cells: &[String]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    _ = writer.write_record(cells.iter().map(|cell| csv_cell(cell).into_owned()));
    let line = writer.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&line)
        .trim_end_matches('\n')
        .to_owned()
}

/// Undoes [`csv_cell`].
pub(crate) fn from_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}
