//! What an import prints.

use serde::Serialize;
use tunedb::{Diff, Finding, Generated, Imported, ImportedDevice};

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
        let (added, skipped) = (
            count(imported.added, "run"),
            count(imported.skipped, "file"),
        );
        let mut out = paint(
            BOLD,
            format!(
                "{verb} {added}; {} already known; {skipped} skipped",
                imported.known
            ),
        ) + "\n";
        let row = |device: &ImportedDevice| {
            let counts = [
                device.added,
                device.known,
                device.skipped,
                device.measurements,
            ];
            [device.title.clone()]
                .into_iter()
                .chain(counts.map(|count| count.to_string()))
                .collect()
        };
        if let Some(sources) = &imported.sources {
            let files = [
                ("new", &sources.new),
                ("changed", &sources.changed),
                ("deleted", &sources.deleted),
            ];
            for (what, files) in files.into_iter().filter(|(_, files)| !files.is_empty()) {
                out += &format!("  {what}: {}\n", some_of(files, 5));
            }
            out += &format!("  unchanged: {}\n", count(sources.unchanged, "file"));
            if sources.removed > 0 {
                out += &format!(
                    "  removed: {} that no file gives any more\n",
                    count(sources.removed, "run")
                );
            }
        }
        // A changed table has a line for every device, and news of few.
        let has_news =
            |device: &&ImportedDevice| self.diff.is_none() || device.added + device.skipped > 0;
        if self.diff.is_none() || imported.devices.iter().any(|device| has_news(&device)) {
            out += &print::columns(
                "  ",
                &["device", "added", "known", "skipped", "measurements"],
                imported.devices.iter().filter(has_news).map(row),
            );
        }
        if imported.replaced > 0 {
            out += &format!(
                "  replaced: {}, still stored\n",
                count(imported.replaced, "older run")
            );
        }
        if !imported.withdrawn.is_empty() {
            out += &format!("  withdrawn: {}\n", some_of(&imported.withdrawn, 20));
        }
        if imported.superseded > 0 {
            out += &format!(
                "  superseded by a later import: {}\n",
                count(imported.superseded, "known run")
            );
        }
        if imported.rows_kept > 0 {
            out += &format!(
                "  kept, with no rival clearly faster: {}\n",
                count(imported.rows_kept, "row")
            );
        }
        for alike in imported
            .skipped_files
            .chunk_by(|a, b| a.why.to_string() == b.why.to_string())
        {
            let files: Vec<String> = alike.iter().map(|skipped| skipped.file.clone()).collect();
            out += &format!("  skipped, {}: {}\n", alike[0].why, some_of(&files, 3));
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
