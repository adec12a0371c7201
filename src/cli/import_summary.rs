//! What an import reports.

use serde::Serialize;

use super::{changes, generate, print};
use crate::ingest::Ingested;
use crate::review::check::Finding;
use crate::review::diff::Diff;
use crate::review::view;
use crate::text;

#[derive(Serialize)]
struct DeviceSummary {
    device: Option<String>,
    vendor: Option<String>,
    architecture: Option<String>,
    added: usize,
    known: usize,
    skipped: usize,
    measurements: usize,
    #[serde(skip)]
    title: String,
}

#[derive(Serialize)]
pub struct Summary {
    dry_run: bool,
    /// Runs.
    added: usize,
    known: usize,
    /// Files.
    skipped: usize,
    skipped_files: Vec<Skipped>,
    new_kernels: Vec<String>,
    devices: Vec<DeviceSummary>,
    pub warnings: Vec<Finding>,
    #[serde(flatten)]
    pub diff: Option<Diff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated: Option<generate::Outcome>,
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    why: &'static str,
}

const WHY_SKIPPED: [&str; 3] = ["not tuner output", "no results", "broken"];

impl Summary {
    pub fn new(dry_run: bool, ingested: &Ingested, skipped: [Vec<String>; 3]) -> Self {
        let devices = ingested
            .tallies
            .iter()
            .map(|(device, tally)| DeviceSummary {
                device: view::stated(&device.name),
                vendor: view::stated(&device.vendor),
                architecture: view::stated(&device.architecture),
                added: tally.added,
                known: tally.known,
                skipped: tally.skipped,
                measurements: tally.measurements,
                title: device.to_string(),
            });
        let devices: Vec<DeviceSummary> = devices.collect();
        let skipped = skipped
            .into_iter()
            .zip(WHY_SKIPPED)
            .flat_map(|(files, why)| files.into_iter().map(move |file| Skipped { file, why }));
        let skipped_files: Vec<Skipped> = skipped.collect();
        Self {
            dry_run,
            added: devices.iter().map(|device| device.added).sum(),
            known: devices.iter().map(|device| device.known).sum(),
            skipped: skipped_files.len(),
            skipped_files,
            new_kernels: ingested.changes.kernels.iter().cloned().collect(),
            devices,
            warnings: Vec::new(),
            diff: None,
            generated: None,
        }
    }

    pub fn text(&self) -> String {
        let (added, skipped) = (
            text::count(self.added, "run"),
            text::count(self.skipped, "file"),
        );
        let verb = if self.dry_run {
            "Dry run: would add"
        } else {
            "Added"
        };
        let mut out = print::paint(
            print::BOLD,
            format!(
                "{verb} {added}; {} already known; {skipped} skipped",
                self.known
            ),
        ) + "\n";
        let row = |device: &DeviceSummary| {
            let counts = [
                device.added,
                device.known,
                device.skipped,
                device.measurements,
            ]
            .map(|count| count.to_string());
            [device.title.clone()].into_iter().chain(counts).collect()
        };
        out += &print::columns(
            "  ",
            &["device", "added", "known", "skipped", "measurements"],
            self.devices.iter().map(row),
        );
        for why in WHY_SKIPPED {
            let files: Vec<&str> = self
                .skipped_files
                .iter()
                .filter(|skipped| skipped.why == why)
                .map(|skipped| skipped.file.as_str())
                .collect();
            if !files.is_empty() {
                out += &format!("  skipped, {why}: {}\n", text::some_of(&files, 3));
            }
        }
        if let Some(diff) = &self.diff {
            out += &format!("\n{}", changes::text(diff, changes::BRIEF));
        }
        if let Some(generated) = self.generated.as_ref().filter(|_| !self.dry_run) {
            out += &format!("\n{}", generated.summary());
        }
        out
    }
}
