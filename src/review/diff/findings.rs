//! The findings that a change brings.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::review::check::check_table;
use crate::review::finding::{Finding, Findings};
use crate::review::suspicion::against_replaced;
use crate::select::Table;

fn all(table: &Table) -> Result<Vec<Finding>> {
    let mut findings = Findings::default();
    if !table.contents.settings.exported {
        check_table(table, &mut findings)?;
    }
    Ok([findings.errors, findings.warnings].concat())
}

pub fn brought(old: &Table, new: &Table) -> Result<Vec<Finding>> {
    let mut found = all(new)?;
    found.extend(against_replaced(old, new));
    if found.is_empty() {
        return Ok(found);
    }
    let before = all(old)?;
    let said = BTreeSet::from_iter(before.iter().map(|known| (known.code, &known.message)));
    let doubted = before
        .iter()
        .flat_map(|known| known.runs.iter().map(|run| (known.code, run)));
    let doubted = BTreeSet::from_iter(doubted);
    let stored = BTreeSet::from_iter(old.contents.runs().map(|(_, run)| &run.id));
    let adds_runs = new
        .contents
        .runs()
        .any(|(_, run)| !stored.contains(&run.id));
    found.retain(|finding| {
        // An old run that looks odd beside a new one is not the new one's fault.
        let is_news = |run: &String| {
            !(doubted.contains(&(finding.code, run)) || adds_runs && stored.contains(run))
        };
        // Whoever replaces a doubted run does well to differ from it.
        let is_remedy = |run: &String| doubted.iter().any(|known| known.1 == run);
        !said.contains(&(finding.code, &finding.message))
            && (finding.runs.is_empty() || finding.runs.iter().any(is_news))
            && !finding.replaced.iter().any(is_remedy)
    });
    found.sort_by_key(Finding::is_chore);
    Ok(found)
}
