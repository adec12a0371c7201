//! The tree that divan prints. The way to a leaf is a benchmark's id.

use super::ids;
use crate::error::{Error, Result};
use crate::import::plain::Table;
use crate::import::{Format, Found, Input, log};

pub const FORMAT: Format = Format {
    name: "divan",
    detect: |input| {
        let signs = ["╰─", "│", "slowest"];
        signs.iter().all(|sign| input.text.contains(sign))
    },
    read,
};

fn read(input: &Input<'_>) -> Result<Found> {
    let text = log::plain(input.text)?;
    // The nodes above the current line, each with its indentation.
    let mut way: Vec<(usize, String)> = Vec::new();
    let mut table = Table::new("divan");
    for (line, number) in text.lines().zip(1..) {
        let Some((before, rest)) = line.split_once("├─ ").or(line.split_once("╰─ ")) else {
            continue;
        };
        // A log's prefix may differ in width from line to line.
        let indent = before.chars().rev().take_while(|c| "│ ".contains(*c));
        let indent = indent.count();
        let cells = Vec::from_iter(rest.split('│').map(str::trim));
        let [first, _, median, _, _, _] = cells[..] else {
            return Err(Error::new("the line does not have divan's six columns").at_line(number)
                .with_remedy("save what `cargo bench` prints without wrapping its lines; the file may be cut off"));
        };
        // The fastest time shares its cell with the name.
        let name = match median {
            "" => first.trim_end_matches("(ignored)"),
            _ => first.rsplitn(3, ' ').nth(2).unwrap_or_default(),
        };
        let threads = name.trim().strip_prefix("t=");
        let name = threads.map_or(name.trim().to_owned(), |count| format!("threads={count}"));
        way.retain(|node| node.0 < indent);
        way.push((indent, name));
        if let Some((time, unit)) = median.split_once(' ') {
            let time = match (unit, time.parse::<f64>()) {
                ("ps", Ok(_)) => format!("{time}e-3 ns"),
                ("m", Ok(minutes)) => format!("{} s", minutes * 60.0),
                _ => median.to_owned(),
            };
            input.begin_rows(way.len())?;
            let id = Vec::from_iter(way.iter().map(|node| &*node.1)).join("/");
            ids::push(&mut table, &id, number, &[("median", &time)], input.options)?;
        }
    }
    Ok(Found::Tables(vec![table]))
}
