//! The tree that divan prints. The way to a leaf is a benchmark's id.

use super::ids::{self, Benchmark};
use crate::error::{Error, Result};
use crate::import::{Format, Found, Input, log};

pub const FORMAT: Format = Format {
    name: "divan",
    detect: |input| {
        ["╰─", "│", "slowest"]
            .iter()
            .all(|sign| input.text.contains(sign))
    },
    read,
};

fn read(input: &Input<'_>) -> Result<Found> {
    let text = log::plain(input.text)?;
    // The nodes above the current line, each with its indentation.
    let (mut way, mut benchmarks): (Vec<(usize, &str)>, _) = (Vec::new(), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let Some((before, rest)) = line.split_once("├─ ").or(line.split_once("╰─ ")) else {
            continue;
        };
        // A log's prefix may differ in width from line to line.
        let indent = before
            .chars()
            .rev()
            .take_while(|c| "│ ".contains(*c))
            .count();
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
        way.retain(|node| node.0 < indent);
        way.push((indent, name.trim()));
        if let Some((time, unit)) = median.split_once(' ') {
            let part = |name: &str| {
                name.strip_prefix("t=")
                    .map_or(name.to_owned(), |count| format!("threads={count}"))
            };
            let time = match (unit, time.parse::<f64>()) {
                ("ps", Ok(_)) => format!("{time}e-3 ns"),
                ("m", Ok(minutes)) => format!("{} s", minutes * 60.0),
                _ => median.to_owned(),
            };
            input.shared.budget.rows_begun.spend(way.len())?;
            benchmarks.push(Benchmark {
                id: Vec::from_iter(way.iter().map(|node| part(node.1))).join("/"),
                line: number,
                outcome: vec![("median".to_owned(), time)],
            });
        }
    }
    Ok(Found::Tables(vec![ids::table(
        "divan",
        benchmarks.into_iter(),
        input.options,
    )?]))
}
