//! What an import prints.

use serde::Serialize;
use tunedb::{Diff, Finding, Generated, Imported, ImportedDevice, Skipped};

use crate::print::{self, BOLD, count, paint, some_of};
use crate::{diff_text, generate};

#[derive(Serialize)]
pub struct Output {
    pub dry_run: bool,
    #[serde(flatten)]
    pub imported: Imported,
    pub warnings: Vec<Finding>,
    #[serde(flatten)]
    pub diff: Option<Diff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated: Option<Generated>,
}

impl Output {
    pub fn text(&self) -> String {
        let imported = &self.imported;
        let verb = if self.dry_run {
            "Dry run: would add"
        } else {
            "Added"
        };
        let (added, known) = (count(imported.added, "run"), imported.known);
        let skipped = count(imported.skipped, "file");
        let heading = format!("{verb} {added}; {known} already known; {skipped} skipped");
        let mut out = paint(BOLD, heading) + "\n";
        if let Some(sources) = &imported.sources {
            out += &listed("new", &sources.new, 5);
            out += &listed("changed", &sources.changed, 5);
            out += &listed("deleted", &sources.deleted, 5);
            out += &format!("  unchanged: {}\n", count(sources.unchanged, "file"));
            let gone = " that no file gives any more";
            out += &counted("removed", sources.removed, "run", gone);
        }
        // A changed table has a line for every device, and news of few.
        let has_news = |own: &&ImportedDevice| self.diff.is_none() || own.added + own.skipped > 0;
        let row = |device: &ImportedDevice| {
            vec![
                ("device", device.title.clone()),
                ("added", device.added.to_string()),
                ("known", device.known.to_string()),
                ("skipped", device.skipped.to_string()),
                ("measurements", device.measurements.to_string()),
            ]
        };
        out += &print::headed("  ", imported.devices.iter().filter(has_news).map(row));
        out += &counted("replaced", imported.replaced, "older run", ", still stored");
        out += &listed("withdrawn", &imported.withdrawn, 20);
        let superseded = "superseded by a later import";
        out += &counted(superseded, imported.superseded, "known run", "");
        let kept = "kept, with no rival clearly faster";
        out += &counted(kept, imported.rows_kept, "row", "");
        let is_alike = |a: &Skipped, b: &Skipped| a.why.to_string() == b.why.to_string();
        for alike in imported.skipped_files.chunk_by(is_alike) {
            let files = Vec::from_iter(alike.iter().map(|skipped| skipped.file.clone()));
            out += &listed(&format!("skipped, {}", alike[0].why), &files, 3);
        }
        if let Some(diff) = &self.diff {
            out += &format!("\n{}", diff_text::brief(diff));
        }
        if let Some(generated) = self.generated.as_ref().filter(|_| !self.dry_run) {
            out += &format!("\n{}", generate::summary(generated));
        }
        out
    }
}

/// A line with the first `most` names, if there are any.
fn listed(what: &str, names: &[String], most: usize) -> String {
    match names {
        [] => String::new(),
        _ => format!("  {what}: {}\n", some_of(names, most)),
    }
}

/// A line with a count, unless that is 0.
fn counted(what: &str, number: usize, noun: &str, rest: &str) -> String {
    match number {
        0 => String::new(),
        _ => format!("  {what}: {}{rest}\n", count(number, noun)),
    }
}
