//! `import` and `update`.

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressStyle};
use tunedb::{Edit, Import, SkipReason};

use crate::failure::Result;
use crate::flags::{Reporting, Where};
use crate::folder::Folder;
use crate::import_text::Output;
use crate::{generate, print};

/// More warnings than this are counted; `check` lists them all.
const WARNINGS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, and .zip, .tar.gz or .gz archives
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The format, where the content does not show it
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(Import::formats()))]
    from: Option<String>,
    /// Supplies or replaces the kernel's name, as the flags below do for their fields
    #[arg(long)]
    kernel: Option<String>,
    /// The revision of the kernel that was timed
    #[arg(long)]
    revision: Option<String>,
    /// Names the sizes that rows are looked up by, most important first
    #[arg(long, value_name = "m,n,k", value_delimiter = ',')]
    axes: Vec<String>,
    /// Says what a table's column is, as in gpu=device, Time=time_us, M=size.m or GFLOPS=rate; may be repeated
    #[arg(long, value_name = "NAME=ROLE", value_parser = name_and_role)]
    column: Vec<(String, String)>,
    /// The files' encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Drops a column or parameter; may be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Make these runs the current ones, in place of the stored runs of their device and problem
    #[arg(long)]
    replace: bool,
    /// Show what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Import the good files, and only warn of the broken ones
    #[arg(long)]
    skip_bad: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    place: Where,
}

fn name_and_role(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, role) = text
        .rsplit_once('=')
        .ok_or("write NAME=ROLE, as in Time=time_us")?;
    Ok((name.to_owned(), role.to_owned()))
}

/// It draws only on a terminal.
static PROGRESS: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("Reading {bar:32} {pos}/{len} files");
    ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
});

fn import(args: &Args) -> Result<Import> {
    let mut import = Import::new(&args.paths)
        .scope(args.place.scope()?)
        .axes(&args.axes)
        .ignore(&args.ignore)
        .replace(args.replace)
        .skip_bad(args.skip_bad);
    if let Some(from) = &args.from {
        import = import.format(from);
    }
    if let Some(kernel) = &args.kernel {
        import = import.kernel(kernel);
    }
    if let Some(revision) = &args.revision {
        import = import.revision(revision);
    }
    if let Some(encoding) = &args.encoding {
        import = import.encoding(encoding);
    }
    for (name, role) in &args.column {
        import = import.column(name, role);
    }
    for (axis, size) in args.place.sizes()? {
        import = import.size(&axis, size);
    }
    Ok(import.on_progress(|files| {
        PROGRESS.set_length(files as u64);
        PROGRESS.inc(1);
    }))
}

/// `update` also generates, and shows what changed. Nothing is written unless all of it works.
pub fn run(folder: &Folder, args: &Args, update: bool) -> Result<()> {
    let import = import(args)?;
    let mut edit = Edit::begin(folder.source(&[])?)?;
    let imported = edit.import(&import);
    PROGRESS.finish_and_clear();
    let imported = imported?;
    for skipped in &imported.skipped_files {
        if let SkipReason::Broken(error) | SkipReason::Unread(error) = &skipped.why {
            print::warning(format!("skipped {error}"));
        }
    }
    let generated = if update { edit.generate()? } else { None };
    let diff = update.then(|| edit.diff()).transpose()?;
    let output = Output {
        dry_run: args.dry_run,
        warnings: [imported.warnings.clone(), edit.warnings()?].concat(),
        imported,
        diff,
        generated,
    };
    let migrates = edit
        .changed_settings()
        .iter()
        .any(|file| file.ends_with("tunedb.toml"));
    // Either frees the lock, so that a slow reader of the output holds nobody up.
    if args.dry_run {
        drop(edit);
    } else {
        // Freeing a large database takes a tenth of the import's time, and the process is about to end.
        std::mem::forget(edit.commit()?);
    }

    if migrates && !args.dry_run {
        print::note("the database is now of format 3, which releases before this one cannot read");
    }
    if let Err(error) = folder.source(&[])?.require_not_ignored() {
        print::warning(error);
    }
    output.generated.iter().for_each(generate::remark);
    for kernel in &output.imported.new_kernels {
        print::message(format!(
            "New kernel {}, in {}",
            kernel.name,
            kernel.file.display()
        ));
        kernel
            .notes
            .iter()
            .for_each(|note| print::message(format!("  {note}")));
    }
    output
        .warnings
        .iter()
        .take(WARNINGS_SHOWN)
        .for_each(print::warning);
    if let Some(rest @ 1..) = output.warnings.len().checked_sub(WARNINGS_SHOWN) {
        print::warning(format!("and {rest} more; `tunedb check` lists them all"));
    }
    print::either(args.reporting.format, &output, || output.text())
}
