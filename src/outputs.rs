//! Decides which outputs a database has and where they go, and writes them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::atomic;
use crate::database::Database;
use crate::devices::Limits;
use crate::error::{Error, Result};
use crate::generate::{Destination, Plan, Rendering, Templates, render, stated_demand};
use crate::generator::Generator;
use crate::model::{Contents, Kernel, Output, Settings};
use crate::naming::kernel_stem;
use crate::project::{self, Project, Reach, resolve};
use crate::registry::TEMPLATES;
use crate::select::{KernelTable, Table};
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
        let mut all = Self {
            gaps: table.gaps(),
            ..Self::default()
        };
        for plan in plans {
            all.written.extend(plan.written().map(shown));
            all.removed.extend(plan.remove.iter().map(shown));
            all.unchanged += plan.fresh;
            all.written_by.extend(plan.written_by.clone());
            all.notes.extend(plan.notes.clone());
        }
        all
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
        let files = Vec::from_iter(files.map(|(name, text)| (folder.as_ref().join(name), text)));
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.exists()) {
            return Err(Error::new("the file exists already")
                .in_file(taken.display())
                .with_remedy("name another folder"));
        }
        atomic::write_each(&files).map(|()| files.len())
    }

    fn run(
        &self,
        source: &Source,
        apply: impl FnOnce(&mut [Plan], &Settings) -> Result<()>,
    ) -> Result<Generated> {
        // The lock is held to the end, so that these files cannot overwrite those of a later edit.
        let folder = source.read()?;
        let outline = Database::outline(&folder, source)?;
        let outputs = self.outputs(&source.root, &outline.settings)?;
        // A file that all kernels share must go on serving those that are there already.
        let (mut wider, mut staying) = (source.clone(), Vec::new());
        for (templates, out) in &outputs {
            let kernels = kernels_staying(&outline, out);
            if let Some(read) = &mut wider.kernels
                && templates.joins_kernels()?
            {
                read.extend(kernels.keys().map(|&name| name.clone()));
            }
            staying.push(kernels);
        }
        let table = Database::read(&folder, &wider)?.select()?;
        let mut plans = Vec::new();
        for (output, others) in outputs.iter().zip(staying) {
            let is_served = |own: &KernelTable| {
                outline.is_loaded(&own.kernel.name) || others.contains_key(&own.kernel.name)
            };
            let mut own = Cow::Borrowed(&table);
            if !table.kernels.iter().all(is_served) {
                own.to_mut().kernels.retain(is_served);
            }
            let how = Rendering {
                only: outline.only.as_ref(),
                others: &Vec::from_iter(others),
                ..self.rendering()
            };
            plans.push(self.plan_one(&own, output, how)?);
        }
        apply(&mut plans, &outline.settings)?;
        Ok(Generated::of(&table, &plans))
    }

    /// One for each output of the database at `root`.
    pub(crate) fn plan(&self, root: &Path, table: &Table) -> Result<Vec<Plan>> {
        let outputs = self.outputs(root, &table.contents.settings)?;
        let plans = outputs
            .iter()
            .map(|output| self.plan_one(table, output, self.rendering()));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        self.heed_objections(&plans).map(|()| plans)
    }

    fn heed_objections(&self, plans: &[Plan]) -> Result<()> {
        let objections = plans.iter().flat_map(|plan| &plan.objections);
        Error::check_all(objections.filter(|_| !self.force).cloned().collect())
    }

    fn plan_one(
        &self,
        table: &Table,
        (templates, out): &(Templates, Destination),
        how: Rendering<'_>,
    ) -> Result<Plan> {
        let rendered = render(table, templates, how)?;
        let (files, advice) = out.place(templates, rendered.files);
        let prune = table.contents.only.is_none() && self.asked.is_none();
        let mut plan = Plan::new(out, templates, files, prune)?;
        if plan.written().next().is_some() {
            plan.notes.extend(advice);
        }
        plan.notes.extend(rendered.notes);
        Ok(plan)
    }

    fn outputs(&self, root: &Path, settings: &Settings) -> Result<Vec<(Templates, Destination)>> {
        let listed =
            |out: &str| Destination::listed(resolve(root, out), root)?.beside(root, settings);
        let named = |out: &PathBuf| Destination::named(out.clone(), root)?.beside(root, settings);
        let set = |output: &Output| listed_templates(root, &output.template);
        match (&self.template, &self.out, settings.outputs.first()) {
            (None, None, _) if !settings.exported => {
                let output = |output: &Output| Ok((set(output)?, listed(&output.out)?));
                settings.outputs.iter().map(output).collect()
            }
            (None, Some(out), Some(first)) => Ok(vec![(set(first)?, named(out)?)]),
            (_, out, _) => {
                let templates = self.templates()?;
                let is_own =
                    |own: &&Output| Templates::name_of(own.template.as_ref()) == templates.name;
                let own = settings.outputs.iter().find(is_own);
                let usual = || listed(own.map_or(USUAL_OUT, |output| &output.out));
                Ok(vec![(templates, out.as_ref().map_or_else(usual, named)?)])
            }
        }
    }
}

/// The kernels that are not to be generated and have files in the folder, each with what its Rust module says it needs.
fn kernels_staying<'a>(outline: &'a Contents, out: &Destination) -> BTreeMap<&'a String, Limits> {
    let names = project::entries(&out.folder);
    let stems =
        BTreeSet::from_iter(names.filter_map(|name| Some(name.split('.').next()?.to_owned())));
    let staying = |(name, kernel): (&'a String, &Kernel)| {
        let stem = kernel_stem(name);
        (!outline.is_loaded(name) && stems.contains(&stem)).then(|| {
            let file = format!("details/{stem}.rs");
            let module = out.path(&file).ok().and_then(|_| out.text(&file, u64::MAX));
            (name, stated_demand(kernel, &module.unwrap_or_default()))
        })
    };
    outline.kernels.iter().filter_map(staying).collect()
}

/// The set that `tunedb.toml` names: a built-in one, or a folder of the project.
fn listed_templates(root: &Path, name: &str) -> Result<Templates> {
    if TEMPLATES.iter().any(|set| set.name == name) {
        return Templates::load(Path::new(name), TEMPLATES);
    }
    let project = Project::around(root)?;
    let folder = Path::new(".").join(resolve(root, name));
    if project.reach(&folder) != Reach::Inside {
        let error =
            Error::new("the template folder leads out of the project, into .git, or nowhere");
        let remedy = "move it into the project, or name it with --template";
        return Err(error.in_file(folder.display()).with_remedy(remedy));
    }
    Templates::from_folder(&folder, &project, TEMPLATES)
}
