//! `import` and `update`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressStyle};

use super::flags::{Reporting, Where};
use super::import_summary::Summary;
use super::{Workspace, generate, print};
use crate::codegen::output::Plan;
use crate::error::{Error, Result};
use crate::import::{self, Batch, FORMATS, Options};
use crate::ingest::{self, Ingested};
use crate::model::{Database, Kernel, Parameter};
use crate::review::check::Finding;
use crate::review::{self, State, suspicion};
use crate::select::{self, Census, Context, Evidence};
use crate::store::{Wanted, kernel_path};
use crate::table::KernelTable;
use crate::{open, parallel, text};

/// More warnings than this are counted; `check` lists them all.
const WARNINGS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, and .zip, .tar.gz or .gz archives
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The format, where the content does not show it
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(FORMATS.iter().map(|format| format.name)))]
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
    /// Drops a column or parameter; may be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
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

fn read(args: &Args) -> Result<Batch> {
    let scope = args.place.scope()?;
    let mut seen = BTreeSet::new();
    if let Some(axis) = args.axes.iter().find(|axis| {
        axis.trim().is_empty() || axis.contains(char::is_control) || !seen.insert(*axis)
    }) {
        return Err(
            Error::new(format!("--axes has an empty or repeated name: {axis:?}"))
                .remedy("write --axes m,n,k"),
        );
    }
    let options = Options {
        format: FORMATS
            .iter()
            .map(|format| format.name)
            .find(|name| args.from.as_deref() == Some(name)),
        kernel: args.kernel.clone().unwrap_or_default(),
        revision: args.revision.clone().unwrap_or_default(),
        sizes: args.place.sizes()?,
        ignore: args.ignore.clone(),
        device: scope.device,
        backend: scope.backend,
        precision: scope.precision,
        keys: scope.keys,
    };
    // The bar draws only on a terminal.
    let style =
        ProgressStyle::with_template("Reading {bar:32} {pos}/{len} files").map_err(Error::new)?;
    let bar = ProgressBar::new(0).with_style(style);
    let batch = import::read_paths(&args.paths, &options, &|files| {
        bar.set_length(files as u64);
        bar.inc(1);
    });
    bar.finish_and_clear();
    Ok(batch)
}

/// `update` also generates, and shows what changed. Nothing is written unless all of it works.
pub fn run(workspace: &Workspace, args: &Args, update: bool) -> Result<()> {
    let Batch {
        drafts,
        foreign,
        empty,
        mut errors,
    } = read(args)?;
    if drafts.is_empty() && empty.is_empty() && errors.is_empty() {
        let paths: Vec<String> = args
            .paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        let found = format!(
            "no tuner output among {}",
            text::count(foreign.len(), "file")
        );
        return Err(Error::new(found)
            .in_file(text::some_of(&paths, 3))
            .remedy(import::unrecognised().advice().unwrap_or_default()));
    }
    let transaction = workspace.write()?;
    let mut database = open::measured(transaction.files(), Wanted::All)?;
    let before = update.then(|| database.clone());
    let mut ingested = ingest::ingest(&mut database, drafts, &args.axes);
    errors.append(&mut ingested.errors);
    let broken: Vec<String> = errors
        .iter()
        .filter_map(|error| Some(error.file()?.display().to_string()))
        .collect();
    if args.skip_bad {
        errors
            .iter()
            .for_each(|error| print::warning(format!("skipped {error}")));
    } else {
        Error::check_all(errors)?;
    }

    let mut summary = Summary::new(args.dry_run, &ingested, [foreign, empty, broken]);
    let mut plans = Vec::new();
    let database = if let Some(before) = before {
        // The old table may be what this import repairs, so its faults do not count.
        let (old, _) =
            select::select_leniently(&before, &before.kernels.values().collect::<Vec<_>>())?;
        let new = State {
            selection: open::select(transaction.files(), &database, Wanted::All)?,
            database,
        };
        let scan = |(table, evidence): (&KernelTable, &[Evidence])| {
            suspicion::scan(&new.context(&table.kernel), evidence, &|run| {
                ingested.added.contains(&run.id)
            })
        };
        summary.warnings = new.kernels().flat_map(scan).collect();
        summary.diff = Some(review::diff::diff(
            &State {
                database: before,
                selection: old,
            },
            &new,
        ));
        plans = generate::plan(workspace, &new.selection.table, None, None, true)?;
        summary.generated = (!plans.is_empty()).then(|| generate::Outcome::of(&plans));
        new.database
    } else {
        summary.warnings = suspicions(&database, &ingested)?;
        database
    };
    if !args.dry_run {
        ingested.changes.save(&database, &transaction)?;
        plans.iter().try_for_each(Plan::apply)?;
    }
    // A slow reader of the output must not hold the database up.
    drop(transaction);
    announce(workspace, &database, &ingested, &summary.warnings);
    // Freeing a large database takes a tenth of the import's time, and the process is about to end.
    std::mem::forget(database);
    print::either(args.reporting.format, &summary, || summary.text())
}

fn suspicions(database: &Database, ingested: &Ingested) -> Result<Vec<Finding>> {
    let policy = database.settings.policy;
    let census = Census::take(database, policy)?;
    let touched: BTreeSet<&String> = ingested.changes.devices.values().flatten().collect();
    let kernels: Vec<&Kernel> = touched
        .into_iter()
        .map(|name| &database.kernels[name])
        .collect();
    let findings = parallel::map(&kernels, |kernel| {
        let context = Context::new(database, &census, kernel, policy);
        suspicion::scan(&context, &Evidence::gather(&context, false), &|run| {
            ingested.added.contains(&run.id)
        })
    });
    Ok(findings.concat())
}

fn announce(workspace: &Workspace, database: &Database, ingested: &Ingested, warnings: &[Finding]) {
    for name in &ingested.changes.kernels {
        let (kernel, note) = (&database.kernels[name], &ingested.notes[name]);
        let typed = |parameter: &Parameter| {
            format!(
                "{} ({}{})",
                parameter.name,
                if parameter.optional { "optional " } else { "" },
                parameter.kind.name()
            )
        };
        let file = workspace.root.join(kernel_path(name));
        print::message(format!("New kernel {name}, in {}", file.display()));
        if !note.is_empty() {
            let parameters: Vec<String> = kernel.parameters.iter().map(typed).collect();
            print::message(format!(
                "  {}\n  types: {}",
                note.trim().replace('\n', "\n  "),
                parameters.join(", ")
            ));
        }
    }
    warnings
        .iter()
        .take(WARNINGS_SHOWN)
        .for_each(|finding| print::warning(print::finding(finding)));
    if warnings.len() > WARNINGS_SHOWN {
        print::warning(format!(
            "and {} more; `tunedb check` lists them all",
            warnings.len() - WARNINGS_SHOWN
        ));
    }
}
