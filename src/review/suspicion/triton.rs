//! Untimed winners that Triton would refuse to compile, so that no tuner can have chosen them.

use crate::model::{Outcome, Run, Value};
use crate::review::finding::{Finding, run_name};
use crate::select::Context;
use crate::text;

/// What a parameter must be, if its value is not that.
fn fault(name: &str, value: i64) -> Option<&'static str> {
    let is_power = value > 0 && value.count_ones() == 1;
    match name {
        "num_warps" => (!is_power || value > 32).then_some("a power of two up to 32"),
        "num_stages" => (value < 0).then_some("0 or more"),
        "GROUP_SIZE_M" | "num_ctas" => (value < 1).then_some("1 or more"),
        // A block is the length of a `tl.arange`.
        _ => (name.starts_with("BLOCK_SIZE") && !is_power).then_some("a power of two"),
    }
}

/// One finding for each file. A kernel with `num_warps` is taken for Triton's.
pub fn invalid_winners(context: &Context<'_>, concerns: &dyn Fn(&Run) -> bool) -> Vec<Finding> {
    let invalid = |run: &Run| {
        let measurements = &run.measurements;
        measurements.column("num_warps")?;
        let winners = measurements.outcomes().iter().enumerate();
        let mut winners = winners.filter(|(_, outcome)| **outcome == Outcome::Winner);
        winners.find_map(|(row, _)| {
            let mut columns = measurements.columns().iter().enumerate();
            columns.find_map(|(column, name)| match measurements.value(row, column) {
                Value::Int(value) => Some(format!("{name}={value} is not {}", fault(name, value)?)),
                _ => None,
            })
        })
    };
    let runs = context.runs().filter(|(_, run)| concerns(run));
    let mut found = Vec::from_iter(
        runs.filter_map(|(at, run)| Some(((at.device, &run.source), invalid(run)?, run))),
    );
    found.sort_by_key(|found| found.0);
    Vec::from_iter(found.chunk_by(|a, b| a.0 == b.0).map(|found| {
        let ((device, _), fault, first) = &found[0];
        let message = format!(
            "{} on {}: Triton cannot compile {}: {fault}",
            context.kernel.name,
            context.contents.devices[*device].device,
            text::count(found.len(), "untimed winner")
        );
        let remedy = format!(
            "correct the file, or ban the configuration; first run: {}",
            run_name(first)
        );
        Finding::new("invalid-winner", message, remedy).doubting(found.iter().map(|found| found.2))
    }))
}
