//! Untimed winners that Triton would refuse to compile, so that no tuner can have chosen them.

use crate::devices::fold_vendor;
use crate::model::{Outcome, Parameter, Run, Value};
use crate::review::finding::{Finding, config_of, run_name};
use crate::select::{Context, RunRef};
use crate::text;

/// Starts the name of a tile's side, for which a kernel has no default.
const BLOCK: &str = "BLOCK_SIZE";
/// Triton takes a name that is nearly one of these for an argument that the kernel lacks.
const OPTIONS: [&str; 3] = ["num_warps", "num_stages", "num_ctas"];

/// What a parameter must be, if its value is not that.
fn fault(name: &str, value: i64) -> Option<&'static str> {
    let is_power = value > 0 && value.count_ones() == 1;
    match name {
        "num_warps" => (!is_power || value > 32).then_some("a power of two up to 32"),
        "num_stages" => (value < 0).then_some("0 or more"),
        "GROUP_SIZE_M" | "num_ctas" => (value < 1).then_some("1 or more"),
        // A block is the length of a `tl.arange`.
        _ => (name.starts_with(BLOCK) && !is_power).then_some("a power of two"),
    }
}

/// Why Triton would refuse one of a run's untimed winners.
fn invalid(context: &Context<'_>, at: RunRef, run: &Run) -> Option<String> {
    let (kernel, measurements) = (context.kernel, &run.measurements);
    kernel.parameter("num_warps")?;
    let directory = context.directory;
    let vendor = &directory.get(directory.homes[at.device]).label.vendor;
    let winners = measurements.outcomes().iter().enumerate();
    let mut winners = winners.filter(|(_, outcome)| **outcome == Outcome::Winner);
    winners.find_map(|(row, _)| {
        let config = config_of(kernel, run, row);
        let (set, unset): (Vec<_>, Vec<_>) = kernel
            .parameters
            .iter()
            .zip(&config)
            .partition(|own| !own.1.is_absent());
        let has_blocks = set.iter().any(|own| own.0.name.starts_with(BLOCK));
        let lacking = unset
            .iter()
            .find(|own| has_blocks && own.0.name.starts_with(BLOCK));
        let lacking = lacking.map(|own| format!("it has no {}", own.0.name));
        lacking.or_else(|| {
            set.iter().find_map(
                |(
                    Parameter {
                        name,
                        vendor: owner,
                        ..
                    },
                    value,
                )| {
                    let is_foreign = [owner, vendor]
                        .iter()
                        .all(|name| !name.is_empty() && *name != "any")
                        && fold_vendor(owner) != fold_vendor(vendor);
                    let meant = OPTIONS
                        .iter()
                        .find(|option| strsim::levenshtein(option, name) == 1);
                    match (value, meant) {
                        _ if is_foreign => Some(format!("{name} is for {owner} devices")),
                        (_, Some(meant)) => Some(format!("{name} is not {meant}")),
                        (Value::Int(value), _) => {
                            Some(format!("{name}={value} is not {}", fault(name, *value)?))
                        }
                        _ => None,
                    }
                },
            )
        })
    })
}

/// One finding for each file. A kernel with `num_warps` is taken for Triton's.
pub fn invalid_winners(context: &Context<'_>, concerns: &dyn Fn(&Run) -> bool) -> Vec<Finding> {
    let runs = context.runs().filter(|(_, run)| concerns(run));
    let mut found =
        Vec::from_iter(runs.filter_map(|(at, run)| {
            Some(((at.device, &run.source), invalid(context, at, run)?, run))
        }));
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
