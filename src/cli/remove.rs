//! `remove`.

use serde_json::json;

use super::editing::Edit;
use super::flags::{Reporting, Where};
use super::{Workspace, changes, list, print};
use crate::error::{Error, Result};
use crate::removal::{self, Filter};
use crate::review::diff;
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// Runs of this kernel. With nothing else, the kernel's file goes too
    #[arg(value_name = "KERNEL", conflicts_with = "kernel")]
    named: Option<String>,
    /// The same
    #[arg(long)]
    kernel: Option<String>,
    /// The run with this id, as `list runs` shows it; may be repeated
    #[arg(long, value_name = "ID")]
    run: Vec<String>,
    /// Runs of this revision; '' for those that state none
    #[arg(long)]
    revision: Option<String>,
    /// Only the fallbacks inherited from imported tables
    #[arg(long)]
    inherited: bool,
    /// Show what would go, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    place: Where,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let edit = Edit::begin(workspace, None)?;
    let kernel = args
        .named
        .as_ref()
        .or(args.kernel.as_ref())
        .map(|name| edit.database.kernel(name))
        .transpose()?;
    let kernel = kernel.map(|kernel| kernel.name.clone()).unwrap_or_default();
    let filter = Filter {
        kernel,
        scope: args.place.strict_scope()?,
        revision: args.revision.clone(),
        runs: args.run.clone(),
        inherited: args.inherited,
    };
    let mut database = edit.database.clone();
    let (removed, changes) = removal::remove(&mut database, &filter)?;
    // With nothing left to do, this may be the repeat of a command that was killed.
    if removed.is_empty() && changes.kernels.is_empty() && !edit.transaction.recovered() {
        let name = &filter.scope.device.name;
        let unknown = !name.is_empty()
            && !database
                .devices
                .iter()
                .any(|entry| entry.device.name == *name);
        return Err(if unknown {
            database.unknown_device(name)
        } else {
            Error::new("no run fits").remedy("`tunedb list runs` shows what there is")
        });
    }
    if !args.dry_run {
        changes.save(&database, &edit.transaction)?;
    }
    database.devices.retain(|entry| !entry.runs.is_empty());
    let diff = diff::diff(
        &edit.state(edit.database.clone())?.0,
        &edit.state(database)?.0,
    );
    drop(edit);
    let runs: Vec<_> = removed
        .iter()
        .map(|(device, run)| list::run_json(device, run))
        .collect();
    print::either(
        args.reporting.format,
        &json!({ "dry_run": args.dry_run, "removed": runs, "summary": diff.summary, "changes": diff.changes }),
        || {
            let rows = removed.iter().map(|(device, run)| {
                vec![
                    run.id.clone(),
                    device.to_string(),
                    run.kernel.clone(),
                    run.precision.clone(),
                    run.source.clone(),
                ]
            });
            let verb = if args.dry_run {
                "Dry run: would remove"
            } else {
                "Removed"
            };
            let heading = print::paint(
                print::BOLD,
                format!("{verb} {}", text::count(removed.len(), "run")),
            );
            format!(
                "{heading}\n{}\n{}",
                print::columns("  ", &[""; 5], rows),
                changes::text(&diff, changes::BRIEF)
            )
        },
    )
}
