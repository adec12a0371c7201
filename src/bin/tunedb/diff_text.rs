//! A diff for a terminal.

use tunedb::{Diff, Gate};

use crate::diff_groups::{Group, Kind, NEW_LINES, fold_tail, sections, summary};
use crate::diff_words::{Detail, doubts, gate_verdict, headlines};
use crate::print::{self, BOLD, RED, paint};

/// How many lines a brief section takes at most.
const BRIEF_LINES: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// After a command that changes the database.
    Brief,
    /// Many new or removed rows are summed up.
    Usual,
    All,
}

fn painted(details: &[Detail]) -> String {
    Vec::from_iter(
        details
            .iter()
            .map(|detail| paint(detail.style, &detail.text)),
    )
    .join("; ")
}

fn show(group: &Group) -> String {
    let colon = if group.shared.is_empty() { "" } else { ": " };
    let lines = group.lines.iter().map(|line| {
        let gap = if line.details.is_empty() { "" } else { "  " };
        vec![
            line.subject.clone(),
            format!("{}{gap}{}", line.values, painted(&line.details)),
        ]
    });
    format!(
        "  {}{colon}{}\n{}",
        group.title,
        painted(&group.shared),
        print::columns("    ", &[""; 2], lines)
    )
}

pub fn brief(diff: &Diff) -> String {
    text(diff, None, Length::Brief)
}

pub fn text(diff: &Diff, gate: Option<&Gate<'_>>, length: Length) -> String {
    let listed = if length == Length::Brief {
        8
    } else {
        usize::MAX
    };
    let mut lines = headlines(diff, listed, listed);
    lines[0] = paint(BOLD, &lines[0]);
    let mut out = lines.join("\n") + "\n";
    let findings = doubts(diff);
    if !findings.is_empty() {
        out += &format!("\n{}\n", paint(RED, "New findings"));
    }
    for finding in findings {
        out += &format!("  {}\n", finding.to_string().replace('\n', "\n  "));
        if !finding.sources.is_empty() {
            out += &format!(
                "    in: {}\n",
                print::some_of(&Vec::from_iter(finding.sources.clone()), 8)
            );
        }
    }
    let mut summed_up = false;
    for section in sections(diff, gate) {
        // Nearly every moved row has runners-up that move with it.
        if section.kind == Kind::Conditional && length == Length::Brief && !diff.changes.is_empty()
        {
            continue;
        }
        let mut groups = section.within(match length {
            Length::Brief => BRIEF_LINES,
            Length::Usual if section.kind >= Kind::Removed => NEW_LINES,
            _ => usize::MAX,
        });
        summed_up |= groups[0].lines.is_empty();
        if length == Length::Brief {
            fold_tail(&mut groups, BRIEF_LINES, 3);
        }
        out += &format!("\n{}\n", paint(BOLD, section.kind.title()));
        out.extend(groups.iter().map(show));
    }
    if summed_up {
        out += match length {
            Length::Brief => "\n`tunedb diff HEAD --all` shows every row\n",
            _ => "\n--all shows every row\n",
        };
    }
    if let Some(gate) = gate {
        let style = if gate.passes() { BOLD } else { RED };
        out += &format!("\n{}\n", paint(style, gate_verdict(gate)));
        out.extend(
            summary(gate.regressions.iter().chain(&gate.unjudged).copied())
                .iter()
                .map(show),
        );
    }
    out
}
