//! Decides which outputs a database has and where they go, and writes them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::atomic;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::generate::{Destination, Plan, Rendered, Templates, render_for};
use crate::generator::Generator;
use crate::model::Settings;
use crate::naming::kernel_stem;
use crate::project::{Project, Reach, resolve};
use crate::registry::TEMPLATES;
use crate::select::Table;
use crate::source::Source;

/// Where an output goes if nothing says.
const USUAL_OUT: &str = "../generated";

/// How the output folders differ, or differed, from what the database generates.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Generated {
    /// Files that were missing or out of date.
    pub written: Vec<String>,
    /// Files that tunedb wrote once, and no longer makes.
    pub removed: Vec<String>,
    /// How many were as they should be.
    pub unchanged: usize,
    /// The other [versions](Generator::version) that wrote some of the files, so that the data may not be why they differ.
    /// It is `unknown` for a banner that names none.
    pub written_by: BTreeSet<String>,
    /// Why some kernels are left out: a sentence for each.
    #[serde(skip)]
    pub gaps: Vec<String>,
    /// What else people should know about the files: a sentence for each.
    pub notes: Vec<String>,
}

impl Generated {
    pub(crate) fn of(table: &Table, plans: &[Plan]) -> Self {
        let shown = |path: &PathBuf| path.display().to_string();
        Self {
            written: plans.iter().flat_map(Plan::written).map(shown).collect(),
            removed: plans
                .iter()
                .flat_map(|plan| &plan.remove)
                .map(shown)
                .collect(),
            unchanged: plans.iter().map(|plan| plan.fresh).sum(),
            written_by: plans
                .iter()
                .flat_map(|plan| plan.written_by.clone())
                .collect(),
            gaps: table.gaps(),
            notes: plans.iter().flat_map(|plan| plan.notes.clone()).collect(),
        }
    }

    /// Whether nothing had to change.
    pub fn is_up_to_date(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }
}

impl Generator {
    /// The folder that [`write`](Self::write) and [`check`](Self::check) use, in place of those in `tunedb.toml`.
    /// Unlike those, it may be outside the project.
    pub fn out(mut self, folder: impl AsRef<Path>) -> Self {
        self.out = Some(folder.as_ref().to_owned());
        self
    }

    /// Whether [`write`](Self::write) replaces files that somebody edited, or that tunedb did not write.
    pub fn force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// Brings the outputs up to date. If the source names kernels, the other kernels' files stay as they are.
    ///
    /// # Errors
    ///
    /// If the database cannot be read or lists no output, rendering fails, a path or link leads out of the project, or
    /// a file is in the way that is not as tunedb wrote it.
    pub fn write(&self, source: impl Into<Source>) -> Result<Generated> {
        self.run(&source.into(), |plans, settings| {
            if plans.is_empty() {
                let error = Error::new("no output is listed").in_file(&settings.file);
                return Err(error.with_remedy("add an [[output]] entry, or pass --out"));
            }
            self.heed_objections(plans)?;
            plans.iter().try_for_each(Plan::apply)
        })
    }

    /// Says what [`write`](Self::write) would do, and writes nothing.
    ///
    /// # Errors
    ///
    /// As for `write`, but a file that is in the way only counts as out of date, and there need not be any output.
    pub fn check(&self, source: impl Into<Source>) -> Result<Generated> {
        self.run(&source.into(), |plans, _| {
            for plan in plans {
                plan.notes
                    .extend(plan.objections.iter().map(Error::to_string));
            }
            Ok(())
        })
    }

    /// Copies the templates into a folder, as a start for your own. Returns how many there are.
    ///
    /// # Errors
    ///
    /// If one of the files exists already, or cannot be written.
    pub fn copy_templates(&self, folder: impl AsRef<Path>) -> Result<usize> {
        let files = self.templates()?.files.into_iter();
        let files: Vec<(PathBuf, String)> = files
            .map(|(name, text)| (folder.as_ref().join(name), text))
            .collect();
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.exists()) {
            return Err(Error::new("the file exists already")
                .in_file(taken.display())
                .with_remedy("name another folder"));
        }
        files
            .iter()
            .try_for_each(|(path, text)| atomic::write(path, text.as_bytes()))?;
        Ok(files.len())
    }

    fn run(
        &self,
        source: &Source,
        apply: impl FnOnce(&mut [Plan], &Settings) -> Result<()>,
    ) -> Result<Generated> {
        // The lock is held to the end, so that these files cannot overwrite those of a later edit.
        let folder = source.read()?;
        let table = Database::read(&folder, source)?.select()?;
        let plan = |(templates, out): &(Templates, Destination)| {
            // The files that all kernels share must go on serving those that are there already.
            let (contents, present) = (&table.contents, stems_in(&out.folder));
            let is_there =
                |name: &&String| contents.is_loaded(name) || present.contains(&kernel_stem(name));
            let kernels: Vec<&String> = contents.kernels.keys().filter(is_there).collect();
            let only = contents.only.as_ref();
            if only.is_none_or(|only| only.len() == kernels.len()) {
                return self.plan_one(&table, templates, out, None);
            }
            let wider = Database::read(&folder, &source.clone().kernels(kernels))?.select()?;
            self.plan_one(&wider, templates, out, only)
        };
        let outputs = self.outputs(&source.root, &table.contents.settings)?;
        let mut plans = outputs.iter().map(plan).collect::<Result<Vec<_>>>()?;
        apply(&mut plans, &table.contents.settings)?;
        Ok(Generated::of(&table, &plans))
    }

    /// One for each output of the database at `root`.
    pub(crate) fn plan(&self, root: &Path, table: &Table) -> Result<Vec<Plan>> {
        let outputs = self.outputs(root, &table.contents.settings)?;
        let plans = outputs
            .iter()
            .map(|(templates, out)| self.plan_one(table, templates, out, None));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        self.heed_objections(&plans).map(|()| plans)
    }

    fn heed_objections(&self, plans: &[Plan]) -> Result<()> {
        let objections = plans.iter().flat_map(|plan| &plan.objections);
        Error::check_all(objections.filter(|_| !self.force).cloned().collect())
    }

    /// With `only`, the other kernels' files stay as they are.
    fn plan_one(
        &self,
        table: &Table,
        templates: &Templates,
        out: &Destination,
        only: Option<&BTreeSet<String>>,
    ) -> Result<Plan> {
        let Rendered { files, notes } =
            render_for(table, templates, false, self.asked.as_ref(), only)?;
        let (files, advice) = out.place(templates, files);
        let prune = table.contents.only.is_none() && self.asked.is_none();
        let mut plan = Plan::new(out, templates, files, prune)?;
        if plan.written().next().is_some() {
            plan.notes.extend(advice);
        }
        plan.notes.extend(notes);
        Ok(plan)
    }

    fn outputs(&self, root: &Path, settings: &Settings) -> Result<Vec<(Templates, Destination)>> {
        let listed =
            |out: &str| Destination::listed(resolve(root, out), root)?.beside(root, settings);
        let named = |out: &PathBuf| Destination::named(out.clone(), root)?.beside(root, settings);
        Ok(match (&self.template, &self.out) {
            (None, None) if !settings.exported => {
                let outputs = settings.outputs.iter();
                outputs
                    .map(|output| {
                        Ok((
                            listed_templates(root, &output.template)?,
                            listed(&output.out)?,
                        ))
                    })
                    .collect::<Result<_>>()?
            }
            (None, Some(out)) if !settings.outputs.is_empty() => {
                vec![(
                    listed_templates(root, &settings.outputs[0].template)?,
                    named(out)?,
                )]
            }
            (_, out) => {
                let templates = self.templates()?;
                let own = settings.outputs.iter().find(|output| {
                    Path::new(&output.template).file_name() == Some(templates.name.as_ref())
                });
                let usual = || listed(own.map_or(USUAL_OUT, |output| &output.out));
                vec![(templates, out.as_ref().map_or_else(usual, named)?)]
            }
        })
    }
}

/// The names of a folder's entries, each up to its first dot.
fn stems_in(folder: &Path) -> BTreeSet<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let stem =
        |entry: std::fs::DirEntry| Some(entry.file_name().to_str()?.split('.').next()?.to_owned());
    entries.filter_map(stem).collect()
}

/// The set that `tunedb.toml` names: a built-in one, or a folder of the project.
fn listed_templates(root: &Path, name: &str) -> Result<Templates> {
    if TEMPLATES.iter().any(|set| set.name == name) {
        return Templates::load(Path::new(name), TEMPLATES);
    }
    let (project, folder) = (
        Project::around(root)?,
        Path::new(".").join(resolve(root, name)),
    );
    if project.reach(&folder) != Reach::Inside {
        return Err(Error::new(
            "the template folder leads out of the project, into .git, or nowhere",
        )
        .in_file(folder.display())
        .with_remedy("move it into the project, or name it with --template"));
    }
    Templates::from_folder(&folder, &project, TEMPLATES)
}
