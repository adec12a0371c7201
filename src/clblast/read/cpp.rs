//! As much of C++ as a table needs: nested braces of strings, names and numbers.

use crate::error::{Error, Result};

/// A table is eight braces deep.
const DEPTH: usize = 16;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub offset: usize,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let flattened = is_flattened(text);
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            comment_length(rest, flattened)
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else {
            let length = match first {
                '"' => string_length(rest),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            tokens.push(Token {
                text: &rest[..length],
                offset: text.len() - rest.len(),
            });
            length
        };
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Pasting can lose the line ends, and a `//` comment then seems to run to the end of the file.
fn is_flattened(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let table = line.split_once("Precision").map_or("", |split| split.1);
        let (_, comment) = table.split_once("//").unwrap_or_default();
        comment.contains("kDeviceType")
    })
}

fn comment_length(rest: &str, flattened: bool) -> usize {
    let is_code = |text: &str| text.starts_with("const ") || text.starts_with("kDeviceType");
    let ends =
        |&(at, c): &(usize, char)| c == '\n' || c == '\r' || flattened && is_code(&rest[at..]);
    rest.char_indices()
        .find(ends)
        .map_or(rest.len(), |(at, _)| at)
}

/// A string that is never closed ends with its line.
fn string_length(rest: &str) -> usize {
    let mut escaped = false;
    let end = rest.bytes().skip(1).position(|byte| {
        let ends = byte == b'\n' || byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    });
    end.map_or(rest.len(), |end| end + 2)
}

fn unescape(mut text: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, rest)) = text.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let (digits, radix, most) = rest
            .strip_prefix('x')
            .map_or((rest, 8, 3), |hex| (hex, 16, 2));
        let count = digits
            .chars()
            .take(most)
            .take_while(|c| c.is_digit(radix))
            .count();
        let literal = usize::from(rest.starts_with('\\'));
        text = match u8::from_str_radix(&digits[..count], radix) {
            Ok(byte) => {
                bytes.push(byte);
                &digits[count..]
            }
            Err(_) => {
                bytes.extend(&rest.as_bytes()[..literal]);
                &rest[literal..]
            }
        };
    }
    bytes.extend(text.as_bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

pub enum Item<'a> {
    Text(String),
    /// Without its namespace.
    Name(&'a str),
    Number(i64),
    /// A type's name before the brace is dropped.
    List(Vec<Node<'a>>),
}

pub struct Node<'a> {
    pub item: Item<'a>,
    pub offset: usize,
}

pub struct Parser<'t, 'a> {
    pub text: &'a str,
    pub rest: &'t [Token<'a>],
}

impl<'a> Parser<'_, 'a> {
    fn take(&mut self, sign: &str) -> bool {
        let found = self.rest.first().is_some_and(|token| token.text == sign);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn next(&mut self) -> Result<Token<'a>> {
        let Some((token, rest)) = self.rest.split_first() else {
            return Err(Error::new("the table ends early: the file is cut off")
                .at_offset(self.text, self.text.trim_end().len())
                .with_remedy("get a whole copy"));
        };
        self.rest = rest;
        Ok(*token)
    }

    fn unexpected(&self, token: Token<'_>, wanted: &str) -> Error {
        let found: String = token.text.trim_end().chars().take(60).collect();
        Error::new(format!("expected {wanted}, found `{found}`")).at_offset(self.text, token.offset)
    }

    pub fn node(&mut self, depth: usize) -> Result<Node<'a>> {
        let mut token = self.next()?;
        while self.take(":") && self.take(":") {
            token = self.next()?;
        }
        let quoted = token
            .text
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'));
        let item = if let Some(text) = quoted {
            Item::Text(unescape(text))
        } else if token.text.starts_with(|c: char| c.is_ascii_digit()) {
            Item::Number(self.product(token)?)
        } else if token.text == "{" || token.text.starts_with(is_word) && self.take("{") {
            if depth > DEPTH {
                return Err(self.unexpected(token, "fewer braces within each other"));
            }
            Item::List(self.list(depth + 1)?)
        } else if token.text.starts_with(is_word) {
            Item::Name(token.text)
        } else {
            return Err(self.unexpected(token, "a string, a number or `{`"));
        };
        let offset = token.offset;
        Ok(Node { item, offset })
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Node<'a>>> {
        let mut nodes = Vec::new();
        while !self.take("}") {
            nodes.push(self.node(depth)?);
            if self.take("}") {
                break;
            }
            let token = self.next()?;
            if token.text != "," {
                return Err(self.unexpected(token, "`,` or `}`"));
            }
        }
        Ok(nodes)
    }

    /// `1280*1280*1280`.
    fn product(&mut self, mut token: Token<'a>) -> Result<i64> {
        let mut product = 1i64;
        loop {
            let digits = token.text.trim_end_matches(['u', 'U', 'l', 'L']);
            let is_octal = digits.len() > 1 && digits.starts_with('0');
            let factor = digits.parse().ok().filter(|_| !is_octal);
            product = factor
                .and_then(|factor| product.checked_mul(factor))
                .ok_or_else(|| self.unexpected(token, "a decimal number that fits 64 bits"))?;
            if !self.take("*") {
                return Ok(product);
            }
            token = self.next()?;
        }
    }
}
