//! `check`.

use super::flags::Reporting;
use super::print::{self, RED, YELLOW, paint};
use super::{Passed, Workspace};
use crate::error::Result;
use crate::review::check::check;
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// Exit with 1 for warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<Passed> {
    let findings = check(&workspace.read()?)?;
    let (errors, warnings) = (&findings.errors, &findings.warnings);
    print::either(args.reporting.format, &findings, || {
        let labelled = [
            (paint(RED, "error:"), errors),
            (paint(YELLOW, "warning:"), warnings),
        ];
        let lines = labelled.iter().flat_map(|(label, found)| {
            found
                .iter()
                .map(move |found| format!("{label} {}\n", print::finding(found)))
        });
        lines
            .chain([format!(
                "{}, {}\n",
                text::count(errors.len(), "error"),
                text::count(warnings.len(), "warning")
            )])
            .collect()
    })?;
    Ok(errors.is_empty() && (warnings.is_empty() || !args.strict))
}
