//! A diff for a pull request: what a reviewer must see, then the rest folded away.

use tunedb::{Diff, Gate, escape};

use crate::diff_groups::{Group, Kind, NEW_LINES, Section, fold_tail, height, sections, summary};
use crate::diff_words::{Detail, doubts, gate_verdict, headlines};
use crate::print::some_of;

/// A GitHub comment holds 65,536 characters. The rest is room for the text around the tables.
const BYTES: usize = 60_000;
/// The lines of each of the two tables that are not folded. With the headlines, they make fewer than 80.
const OPEN_LINES: usize = 22;
const OTHER_CHANGES: usize = 10;
const FINDINGS: usize = 8;
/// Longer text is cut, so that no name can crowd the rest out.
const CELL_BYTES: usize = 1_500;
const HEADLINE_BYTES: usize = 8_000;

/// Escaped, and cut to `most` bytes.
fn fit(text: &str, most: usize) -> String {
    let mut end = text.floor_char_boundary(most);
    loop {
        let escaped = escape::markdown(&text[..end]);
        if escaped.len() <= most {
            return escaped + if end < text.len() { "…" } else { "" };
        }
        end = text.floor_char_boundary(end / 2);
    }
}

fn rows(groups: &[Group]) -> Vec<String> {
    let cell = |text: &str| fit(text, CELL_BYTES);
    let joined = |details: &[Detail]| {
        cell(&Vec::from_iter(details.iter().map(|detail| &*detail.text)).join("; "))
    };
    let mut rows = Vec::new();
    for group in groups {
        rows.push(format!(
            "| **{}** | {} | |\n",
            cell(&group.title),
            joined(&group.shared)
        ));
        rows.extend(group.lines.iter().map(|line| {
            let values = cell(&line.values.replace(" -> ", " → "));
            format!(
                "| {} | {values} | {} |\n",
                cell(&line.subject),
                joined(&line.details)
            )
        }));
    }
    rows
}

fn bytes(rows: &[String]) -> usize {
    rows.iter().map(String::len).sum()
}

/// As many rows as fit into `room` bytes.
fn table(rows: &[String], room: usize) -> String {
    let mut out = "| Rows | Change | |\n|---|---|---|\n".to_owned();
    for (shown, row) in rows.iter().enumerate() {
        if out.len() + row.len() > room {
            return out
                + &format!(
                    "\n{} more are not shown; `tunedb diff --all` lists them all.\n",
                    rows.len() - shown
                );
        }
        out += row;
    }
    out
}

fn folded(title: &str, count: usize, table: &str) -> String {
    format!("\n<details><summary>{title} ({count})</summary>\n\n{table}\n</details>\n")
}

pub fn markdown(diff: &Diff, gate: Option<&Gate<'_>>, all: bool) -> String {
    let mut out = "### Tuning changes\n\n".to_owned();
    for line in headlines(diff, usize::MAX, OTHER_CHANGES)
        .iter()
        .chain(&gate.map(gate_verdict))
    {
        let room = HEADLINE_BYTES
            .min((BYTES / 2).saturating_sub(out.len()))
            .max(100);
        out += &format!("- {}\n", fit(line, room));
    }
    let room = |out: &String| BYTES.saturating_sub(out.len());

    let findings = doubts(diff);
    if !findings.is_empty() {
        out += "\n#### New findings\n\n| Files | Finding | |\n|---|---|---|\n";
    }
    for finding in findings.iter().take(FINDINGS) {
        let files = Vec::from_iter(finding.file.iter().chain(&finding.sources).cloned());
        let cells = [&some_of(&files, 3), &finding.message, &finding.remedy];
        out += &format!(
            "| {} |\n",
            cells.map(|text| fit(text, CELL_BYTES / 3)).join(" | ")
        );
    }
    if let Some(rest @ 1..) = findings.len().checked_sub(FINDINGS) {
        out += &format!("\n{rest} more are not shown; `tunedb diff` lists them all.\n");
    }

    let mut rest: Vec<Section<'_>> = Vec::new();
    for (index, section) in sections(diff, gate).into_iter().enumerate() {
        // Something must show, and a device's changed rows may be all there is.
        let leads = index == 0 && ![Kind::Removed, Kind::New].contains(&section.kind);
        if section.kind <= Kind::Wide || leads {
            let mut groups = section.within(OPEN_LINES);
            let is_whole = height(&groups) > groups.len();
            fold_tail(&mut groups, OPEN_LINES, usize::MAX);
            out += &format!(
                "\n#### {}\n\n{}",
                section.kind.title(),
                table(&rows(&groups), room(&out) / 2)
            );
            if is_whole {
                continue;
            }
        }
        rest.push(section);
    }
    rest.sort_by_key(|section| {
        (
            section.kind != Kind::Regression,
            section.kind != Kind::Device,
        )
    });
    let unjudged = gate.map_or(&[][..], |gate| &gate.unjudged);
    for (index, section) in rest.iter().enumerate() {
        // Each leaves room to those after it. Overwritten rows need it most, since the others can be summed up.
        let is_last = index + 1 == rest.len() && unjudged.is_empty();
        let sixths = match section.kind {
            _ if is_last => 6,
            Kind::Device => 5,
            _ => 3,
        };
        let room = room(&out) * sixths / 6;
        let most = if section.kind >= Kind::Removed && !all {
            NEW_LINES
        } else {
            usize::MAX
        };
        let mut lines = rows(&section.within(most));
        if bytes(&lines) > room && section.kind != Kind::Device {
            lines = rows(&section.summary());
        }
        out += &folded(section.kind.title(), section.rows(), &table(&lines, room));
    }
    if !unjudged.is_empty() {
        let lines = rows(&summary(unjudged.iter().copied()));
        out += &folded(
            "Could not be judged",
            unjudged.len(),
            &table(&lines, room(&out)),
        );
    }
    out
}
