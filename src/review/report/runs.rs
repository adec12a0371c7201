//! The runs, each with its file and the spread of its times.

use std::collections::BTreeMap;

use serde::Serialize;

use super::pool::Pool;
use super::subjects::Subjects;
use crate::model::pairs;
use crate::select::{KernelTable, RunRef, Table, time_of};
use crate::text;

#[derive(Serialize)]
pub struct RunLine {
    id: String,
    /// Its subject's number, then those of four texts: its precision, sizes, other labels and file.
    /// A folder of winners has many runs, so these go without names.
    of: [usize; 5],
    /// A winner has none.
    #[serde(flatten)]
    times: Option<Times>,
    /// Why it has no say.
    #[serde(skip_serializing_if = "Option::is_none")]
    aside: Option<&'static str>,
}

#[derive(Serialize)]
struct Times {
    worked: usize,
    failed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    best: Option<String>,
    /// The quartiles and the slowest time, over the best. Scores have no ratios.
    spread: Vec<f32>,
}

pub fn list(
    table: &Table,
    source: &KernelTable,
    subjects: &Subjects,
    texts: &mut Pool<String>,
) -> Vec<RunLine> {
    let kernel = &source.kernel;
    let mut aside = BTreeMap::<RunRef, &str>::new();
    for part in source.evidence.iter().flat_map(|evidence| &evidence.parts) {
        aside.extend(part.aside.iter().map(|&(at, why)| (at, why.0)));
    }
    let mut lines = Vec::new();
    for (at, run) in table.context(kernel).runs() {
        // An imported table's fallback may be for a group that no query reaches.
        let Some(&device) = subjects
            .numbers
            .get(&table.directory.place_of(at.device, &run.backend))
        else {
            continue;
        };
        let outcomes = run.measurements.outcomes().iter();
        let mut times = Vec::from_iter(outcomes.filter_map(|&outcome| time_of(kernel, outcome)));
        let count = times.len();
        times.retain(|time| time.is_finite());
        times.sort_by(f64::total_cmp);
        let ratio = |quarter: usize| {
            let ratio = times[(times.len() - 1) * quarter / 4] / times[0];
            ((ratio * 100.0).round() / 100.0).min(f32::MAX.into()) as f32
        };
        let mut labels = run.keys.clone();
        labels.extend(
            kernel
                .keys
                .keys()
                .cloned()
                .zip(kernel.key_values(&run.keys)),
        );
        let stated = [("stage", &run.stage), ("revision", &run.revision)];
        let labels = labels
            .iter()
            .map(|(name, value)| (name.as_str(), value))
            .chain(stated);
        let labels = pairs(labels.filter(|(_, value)| !value.is_empty()));
        let [precision, sizes, labels, file] = [
            run.precision.clone(),
            pairs(&run.sizes),
            labels,
            run.source.clone(),
        ]
        .map(|text| texts.number(text));
        let has_ratios = !kernel.score && !times.is_empty();
        lines.push(RunLine {
            id: run.id.clone(),
            of: [device, precision, sizes, labels, file],
            times: run.is_timed().then(|| Times {
                worked: times.len(),
                failed: count - times.len(),
                best: times.first().map(|&best| text::rounded(best)),
                spread: (1..=4).filter(|_| has_ratios).map(ratio).collect(),
            }),
            aside: aside.get(&at).copied(),
        });
    }
    lines
}
