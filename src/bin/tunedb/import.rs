//! `import` and `update`.

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};
use indicatif::{ProgressBar, ProgressStyle};
use tunedb::{Edit, Import, ImportOption, Mirror, SkipReason};

use crate::edit::finish;
use crate::failure::{Result, refuse};
use crate::flags::{Reporting, Where};
use crate::folder::Folder;
use crate::import_text::Output;
use crate::{generate, print};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, and .zip, .tar.gz or .gz archives
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
    /// Show what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    place: Where,
}

/// Those of the library's options that were given, each with its values.
struct Options(Vec<(&'static str, Vec<String>)>);

/// [`Where`] has the others.
fn own_options() -> impl Iterator<Item = &'static ImportOption> {
    Import::OPTIONS
        .iter()
        .filter(|option| !option.help.is_empty())
}

impl clap::Args for Options {
    fn augment_args(command: Command) -> Command {
        let flag = |option: &ImportOption| {
            let flag = Arg::new(option.name).long(option.name).help(option.help);
            match (option.value_name, option.repeats) {
                ("", _) => flag
                    .action(ArgAction::Set)
                    .num_args(0)
                    .default_missing_value("true"),
                (value, true) => flag.value_name(value).action(ArgAction::Append),
                (value, false) => flag.value_name(value),
            }
        };
        let formats = |flag: Arg| flag.value_parser(PossibleValuesParser::new(Import::formats()));
        command
            .args(own_options().map(flag))
            .mut_arg("from", formats)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        let values = |name| Some((name, matches.get_many(name)?.cloned().collect()));
        Ok(Self(
            own_options().filter_map(|own| values(own.name)).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

/// It draws only on a terminal.
static PROGRESS: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("Reading {bar:32} {pos}/{len} files");
    ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
});

fn progress(files: usize) {
    PROGRESS.set_length(files as u64);
    PROGRESS.inc(1);
}

/// None stands for the database's sources.
fn import(args: &Args, update: bool) -> Result<Option<Import>> {
    let Options(options) = &args.options;
    if args.paths.is_empty() && !update {
        let remedy = "run `tunedb import PATH`, or `tunedb update` to mirror the sources";
        return refuse("no files are named", remedy);
    }
    if args.paths.is_empty() {
        if args.place != Where::default() || options.iter().any(|own| own.0 != "skip-bad") {
            let remedy = "name a PATH, or write them in the [[source]] entry of tunedb.toml";
            return refuse("these flags need files to import", remedy);
        }
        return Ok(None);
    }
    let mut import = Import::new(&args.paths).scope(args.place.scope()?);
    for (name, values) in options {
        import = import.option(name, values)?;
    }
    for (axis, size) in args.place.sizes()? {
        import = import.size(axis, size);
    }
    let words = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let command = ["tunedb".to_owned()].into_iter().chain(words);
    Ok(Some(import.command(command).on_progress(progress)))
}

/// `update` also generates, and shows what changed. Nothing is written unless all of it works.
pub fn run(folder: &Folder, args: &Args, update: bool) -> Result<()> {
    let import = import(args, update)?;
    let mut edit = Edit::begin(folder.source(&[])?)?;
    let skip_bad = args.options.0.iter().any(|option| option.0 == "skip-bad");
    let imported = match import {
        Some(import) => edit.import(&import),
        None => edit.mirror(&Mirror::new().skip_bad(skip_bad).on_progress(progress)),
    };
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
    finish(edit, args.dry_run)?;

    if migrates && !args.dry_run {
        print::note("the database is now of format 3, which releases before this one cannot read");
    }
    if let Err(error) = folder.source(&[])?.require_not_ignored() {
        print::warning(error);
    }
    output.generated.iter().for_each(generate::remark);
    for kernel in &output.imported.new_kernels {
        let (name, file) = (&kernel.name, kernel.file.display());
        print::message(format!("New kernel {name}, in {file}"));
        for note in &kernel.notes {
            print::message(format!("  {note}"));
        }
    }
    print::first_few(&output.warnings, print::warning, "`tunedb check`");
    print::either(args.reporting.format, &output, || output.text())
}
