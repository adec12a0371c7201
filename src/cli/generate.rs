//! `generate` and `report`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::flags::Reporting;
use super::{Passed, Workspace, print};
use crate::codegen::output::Plan;
use crate::codegen::{self, Templates};
use crate::error::{Error, Result};
use crate::review::{State, report};
use crate::store::{Files, SETTINGS, Wanted};
use crate::table::Table;
use crate::{atomic, open, text};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to [default: the outputs in tunedb.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// rust, clblast, markdown, or a folder of templates
    #[arg(long, value_name = "NAME|DIR")]
    template: Option<PathBuf>,
    /// Only this kernel, leaving the others' files as they are; may be repeated
    #[arg(long)]
    kernel: Vec<String>,
    /// Write nothing, and exit with 1 if a file is out of date
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    /// With `--check`, what would be.
    written: Vec<String>,
    removed: Vec<String>,
    unchanged: usize,
}

impl Outcome {
    pub fn of(plans: &[Plan]) -> Self {
        Self {
            written: plans
                .iter()
                .flat_map(|plan| &plan.write)
                .map(|(path, _)| path.display().to_string())
                .collect(),
            removed: plans
                .iter()
                .flat_map(|plan| &plan.remove)
                .map(|path| path.display().to_string())
                .collect(),
            unchanged: plans.iter().map(|plan| plan.fresh).sum(),
        }
    }

    pub fn summary(&self) -> String {
        let done = [("Wrote", &self.written), ("Removed", &self.removed)]
            .into_iter()
            .filter(|(_, paths)| !paths.is_empty());
        let done: String = done
            .map(|(verb, paths)| format!("{verb} {}\n", text::some_of(paths, 5)))
            .collect();
        if done.is_empty() {
            format!(
                "Up to date: {}\n",
                text::count(self.unchanged, "generated file")
            )
        } else {
            done
        }
    }
}

/// What the outputs need. `template` and `out` replace those of `tunedb.toml`.
pub fn plan(
    workspace: &Workspace,
    table: &Table,
    template: Option<&Path>,
    out: Option<&Path>,
    prune: bool,
) -> Result<Vec<Plan>> {
    let load = |name: &str| match Templates::BUILT_IN.contains(&name) {
        true => Templates::load(Path::new(name), Path::new("")),
        false => Templates::load(&Path::new(".").join(workspace.resolve(name)), Path::new("")),
    };
    let listed = &table.settings.outputs;
    let outputs: Vec<(Templates, PathBuf)> = match (template, out) {
        (None, None) if table.settings.exported => {
            vec![(load("rust")?, workspace.resolve("../generated"))]
        }
        (None, None) => listed
            .iter()
            .map(|output| Ok((load(&output.template)?, workspace.resolve(&output.out))))
            .collect::<Result<_>>()?,
        (None, Some(out)) => vec![(
            load(listed.first().map_or("rust", |output| &output.template))?,
            out.to_owned(),
        )],
        (Some(template), out) => {
            let templates = Templates::load(template, Path::new(""))?;
            let own = listed.iter().find(|output| {
                Path::new(&output.template).file_name() == Some(templates.name.as_ref())
            });
            let usual = || workspace.resolve(own.map_or("../generated", |output| &output.out));
            vec![(templates, out.map_or_else(usual, Path::to_owned))]
        }
    };
    for gap in table.kernels.iter().filter_map(|kernel| kernel.gap()) {
        print::warning(format!("{gap}, so it is left out"));
    }
    outputs
        .iter()
        .map(|(templates, out)| {
            Plan::new(
                out,
                templates,
                codegen::render(table, templates, false)?,
                prune,
            )
        })
        .collect()
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<Passed> {
    // Held to the end, so that these files cannot overwrite those of a later `update`.
    let files = workspace.read()?;
    let table = open::table(
        &files,
        if args.kernel.is_empty() {
            Wanted::All
        } else {
            Wanted::Only(&args.kernel)
        },
    )?;
    let plans = plan(
        workspace,
        &table,
        args.template.as_deref(),
        args.out.as_deref(),
        args.kernel.is_empty(),
    )?;
    if plans.is_empty() {
        let error = Error::new("no output is listed").in_file(files.show(SETTINGS));
        return Err(error.remedy("add an [[output]] entry, or pass --out"));
    }
    let outcome = Outcome::of(&plans);
    if args.check && !plans.iter().all(Plan::is_empty) {
        let stale = outcome
            .written
            .iter()
            .map(|path| format!("out of date: {path}\n"));
        let stale = stale.chain(
            outcome
                .removed
                .iter()
                .map(|path| format!("no longer generated: {path}\n")),
        );
        print::either(args.reporting.format, &outcome, || stale.collect())?;
        print::error(
            &Error::new("the generated files do not match the database")
                .remedy("run `tunedb generate`, and commit the result"),
        );
        return Ok(false);
    }
    if !args.check {
        plans.iter().try_for_each(Plan::apply)?;
    }
    print::either(args.reporting.format, &outcome, || outcome.summary()).map(|()| true)
}

#[derive(clap::Args)]
pub struct Report {
    /// The page to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn report(workspace: &Workspace, args: &Report) -> Result<()> {
    let files = workspace.read()?;
    let database = open::measured(&files, Wanted::All)?;
    let state = State {
        selection: open::select(&files, &database, Wanted::All)?,
        database,
    };
    atomic::write(&args.out, report::html(&state)?.as_bytes())?;
    print::message(format!("Wrote {}", args.out.display()));
    Ok(())
}
