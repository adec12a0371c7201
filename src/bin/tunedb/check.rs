//! `check`.

use crate::failure::{Passed, Result};
use crate::flags::Reporting;
use crate::folder::Folder;
use crate::print::{self, RED, YELLOW, count, paint};

#[derive(clap::Args)]
pub struct Args {
    /// Exit with 1 for warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(folder: &Folder, args: &Args) -> Result<Passed> {
    let findings = tunedb::Mirror::new().check(folder.source(&[])?)?;
    let (errors, warnings) = (&findings.errors, &findings.warnings);
    print::either(args.reporting.format, &findings, || {
        let labelled = [
            (paint(RED, "error:"), errors),
            (paint(YELLOW, "warning:"), warnings),
        ];
        let lines = labelled
            .iter()
            .flat_map(|(label, found)| found.iter().map(move |found| format!("{label} {found}\n")));
        lines
            .chain([format!(
                "{}, {}\n",
                count(errors.len(), "error"),
                count(warnings.len(), "warning")
            )])
            .collect()
    })?;
    Ok(errors.is_empty() && (warnings.is_empty() || !args.strict))
}
