//! `remove`.

use serde_json::json;
use tunedb::{Edit, Removal};

use crate::diff_text;
use crate::edit::{finish, warn_of};
use crate::failure::Result;
use crate::flags::{Reporting, Where};
use crate::folder::Folder;
use crate::print::{self, BOLD, count, paint};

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
    /// Only the inherited fallbacks that `check` calls stale
    #[arg(long)]
    stale: bool,
    /// Show what would go, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    place: Where,
}

pub fn run(folder: &Folder, args: &Args) -> Result<()> {
    let mut removal = Removal::new()
        .scope(args.place.strict_scope()?)
        .inherited(args.inherited)
        .stale(args.stale);
    if let Some(kernel) = args.named.as_ref().or(args.kernel.as_ref()) {
        removal = removal.kernel(kernel);
    }
    if let Some(revision) = &args.revision {
        removal = removal.revision(revision);
    }
    for id in &args.run {
        removal = removal.run(id);
    }
    let mut edit = Edit::begin(folder.source(&[])?)?;
    let removed = edit.remove(&removal)?;
    let (diff, faults) = (edit.diff()?, edit.faults()?.to_vec());
    let files = edit.changed_settings();
    finish(edit, args.dry_run)?;
    for file in files {
        print::note(format!(
            "{} goes too, with anything that was written into it",
            file.display()
        ));
    }
    warn_of(&faults);
    let json = json!({ "dry_run": args.dry_run, "removed": removed, "summary": diff.summary, "changes": diff.changes, "conditional": diff.conditional });
    print::either(args.reporting.format, &json, || {
        let rows = removed.iter().map(|own| {
            let cells = [
                &own.id,
                &own.title,
                &own.kernel,
                &own.precision,
                &own.source,
            ];
            cells.map(String::clone).into()
        });
        let verb = if args.dry_run {
            "Dry run: would remove"
        } else {
            "Removed"
        };
        let heading = paint(BOLD, format!("{verb} {}", count(removed.len(), "run")));
        format!(
            "{heading}\n{}\n{}",
            print::columns("  ", &[""; 5], rows),
            diff_text::brief(&diff)
        )
    })
}
