//! Runs that may not count: those in which nothing worked, and those of another revision.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Run;
use crate::review::finding::{Finding, run_name};
use crate::select::{Aside, Context, Evidence, RunRef, all_failed};
use crate::text;

/// One finding for each device that has runs in which nothing worked.
pub fn failed_runs(context: &Context<'_>, concerns: &dyn Fn(&Run) -> bool) -> Vec<Finding> {
    let failed = context.runs().filter(|(_, run)| {
        concerns(run) && !run.measurements.is_empty() && all_failed(context.kernel, run)
    });
    let finding = |runs: &[(RunRef, &Run)]| {
        let device = &context.contents.devices[runs[0].0.device].device;
        let names = Vec::from_iter(runs.iter().map(|(_, run)| run_name(run)));
        Finding::new(
            "all-failed",
            format!(
                "{} on {device}: everything failed in {}",
                context.kernel.name,
                text::count(runs.len(), "run")
            ),
            format!(
                "such a run is set aside where another worked; if its failures are real, ban those configurations; runs: {}",
                text::some_of(&names, 4)
            ),
        )
        .doubting(runs.iter().map(|(_, run)| *run))
    };
    Vec::from_iter(failed)
        .chunk_by(|a, b| a.0.device == b.0.device)
        .map(finding)
        .collect()
}

/// One finding for each revision that is not the kernel file's.
pub fn revisions(
    context: &Context<'_>,
    evidence: &[Evidence],
    concerns: &dyn Fn(&Run) -> bool,
) -> Vec<Finding> {
    let kernel = context.kernel;
    // Where every run has a revision and none is named, the latest of each problem counts, as is meant.
    if kernel.revision.is_empty() && context.runs().all(|(_, run)| !run.revision.is_empty()) {
        return Vec::new();
    }
    let outdated: BTreeSet<RunRef> = evidence
        .iter()
        .flat_map(|evidence| &evidence.parts)
        .flat_map(|part| &part.aside)
        .filter_map(|&(at, why)| (why == Aside::OUTDATED).then_some(at))
        .collect();
    let mut others: BTreeMap<&str, (BTreeSet<String>, usize, usize)> = BTreeMap::new();
    for (at, run) in context
        .runs()
        .filter(|(_, run)| run.revision != kernel.revision && concerns(run))
    {
        let (devices, runs, unused) = others.entry(&run.revision).or_default();
        devices.insert(context.contents.devices[at.device].device.to_string());
        *runs += 1;
        *unused += usize::from(outdated.contains(&at));
    }
    let name = |revision: &str| {
        if revision.is_empty() {
            "no revision".to_owned()
        } else {
            format!("revision `{revision}`")
        }
    };
    let finding = |(revision, (devices, runs, unused)): (
        &str,
        (BTreeSet<String>, usize, usize),
    )| {
        let devices = text::some_of(&devices.into_iter().collect::<Vec<_>>(), 5);
        let message = format!(
            "{}: {} with {} ({unused} set aside), where the kernel's file has {}: {devices}",
            kernel.name,
            text::count(runs, "run"),
            name(revision),
            name(&kernel.revision)
        );
        let remedy = format!(
            "such runs count only where a device and problem have no current one; `tunedb set-revision {} REVISION` names the current one",
            kernel.name
        );
        Finding::new("other-revision", message, remedy)
    };
    others.into_iter().map(finding).collect()
}
