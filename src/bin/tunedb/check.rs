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
        let errors = errors.iter().map(|own| (paint(RED, "error:"), own));
        let warnings = warnings.iter().map(|own| (paint(YELLOW, "warning:"), own));
        let counts = [
            count(errors.len(), "error"),
            count(warnings.len(), "warning"),
        ]
        .join(", ");
        let lines = errors
            .chain(warnings)
            .map(|(label, own)| format!("{label} {own}\n"));
        String::from_iter(lines) + &counts + "\n"
    })?;
    Ok(errors.is_empty() && (warnings.is_empty() || !args.strict))
}
