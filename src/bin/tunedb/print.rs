//! Results to standard output, messages to standard error. Colour follows the terminal and `NO_COLOR`.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use tabwriter::TabWriter;

use crate::failure::{Result, refuse};
use crate::flags::Format;
pub use crate::text::{count, pairs, some_of};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// Without the control characters that would steer a terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

/// Lets no control character through but the codes of [`paint`]: names come from strangers' files.
fn tame(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = printable(pieces.next().unwrap_or_default());
    let codes = ["[0m", "[1m", "[2m", "[31m", "[32m", "[33m"];
    let is_ours = |piece: &str| codes.iter().any(|code| piece.starts_with(code));
    pieces.fold(first, |text, piece| {
        text + if is_ours(piece) { "\x1b" } else { "\u{fffd}" } + &printable(piece)
    })
}

fn write(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        // `| head` has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => refuse(
            format!("standard output: cannot write: {error}"),
            "remove the cause, then run the command again",
        ),
        _ => Ok(()),
    }
}

pub fn text(text: &str) -> Result<()> {
    let text = tame(text);
    if anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never {
        // In one piece: the stream would write what lies between two codes at a time.
        return raw(&anstream::adapter::strip_str(&text).to_string());
    }
    write(anstream::stdout().lock(), text.as_bytes())
}

/// For formats with escaping of their own.
pub fn raw(text: &str) -> Result<()> {
    write(std::io::stdout().lock(), text.as_bytes())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    raw(&(serde_json::to_string_pretty(value)? + "\n"))
}

pub fn either(
    format: Format,
    value: &impl Serialize,
    for_people: impl FnOnce() -> String,
) -> Result<()> {
    match format {
        Format::Json => json(value),
        Format::Text => text(&for_people()),
    }
}

pub fn message(message: impl Display) {
    // There is nowhere to report a failure to write a message.
    _ = write(
        anstream::stderr().lock(),
        tame(&format!("{message}\n")).as_bytes(),
    );
}

pub fn note(note: impl Display) {
    message(format!("{} {note}", paint(BOLD, "note:")));
}

pub fn warning(warning: impl Display) {
    message(format!("{} {warning}", paint(YELLOW, "warning:")));
}

pub fn error(error: impl Display) {
    message(format!("{} {error}", paint(RED, "error:")));
}

/// Says the first few of many messages, and `where_all` to find the rest.
pub fn first_few(all: &[impl Display], say: fn(String), where_all: &str) {
    const SHOWN: usize = 20;
    all.iter().take(SHOWN).for_each(|one| say(one.to_string()));
    if let Some(rest @ 1..) = all.len().checked_sub(SHOWN) {
        say(format!("and {rest} more; {where_all} lists them all"));
    }
}

/// As [`columns`], for cells that each come with their heading.
pub fn headed<'a>(indent: &str, rows: impl Iterator<Item = Vec<(&'a str, String)>>) -> String {
    let rows = rows.map(|row| row.into_iter().unzip());
    let (headings, rows): (Vec<Vec<_>>, Vec<_>) = rows.unzip();
    columns(indent, headings.first().map_or(&[], Vec::as_slice), rows)
}

/// Aligns cells under their headings, and leaves out a column that is empty throughout.
pub fn columns(
    indent: &str,
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut rows: Vec<Vec<String>> = rows.into_iter().collect();
    let used = |&column: &usize| rows.iter().any(|row| !row[column].is_empty());
    let used: Vec<usize> = (0..headings.len()).filter(used).collect();
    if !rows.is_empty() && headings.iter().any(|heading| !heading.is_empty()) {
        rows.insert(
            0,
            headings.iter().map(|heading| paint(DIM, heading)).collect(),
        );
    }
    let mut writer = TabWriter::new(Vec::new()).minwidth(0).ansi(true);
    for row in &rows {
        let cells: Vec<String> = used.iter().map(|&column| tame(&row[column])).collect();
        _ = writeln!(writer, "{}", cells.join("\t"));
    }
    let aligned = writer.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&aligned)
        .lines()
        .flat_map(|line| [indent, line.trim_end(), "\n"])
        .collect()
}
