//! Does the job of CLBlast's `database.py`, on CLBlast's own `database.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cpp::TEMPLATES;
use super::policy::Clblast;
use super::read::database::Sections;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::{Destination, Plan, Templates, render};
use crate::import::{self, Draft, Options};
use crate::model::{Contents, DeviceInfo, DeviceRuns, Kernel, Parameter, Part, Run, Type};
use crate::review::suspicion;
use crate::select::select;
use crate::text::{self, count};
use crate::{atomic, project};

const DATABASE: &str = "scripts/database/database.json";
const TABLES: &str = "src/database/kernels";
const DOWNLOAD: &str =
    "https://raw.githubusercontent.com/CNugteren/CLBlast-database/master/database.json";

/// Does the job of CLBlast's `database.py`: adds tuner files to its `database.json`, and writes its C++ tables.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClblastScript {
    source: PathBuf,
    root: PathBuf,
    remove_device: Option<String>,
    add_parameter: Option<(String, String, i64)>,
}

/// What a [`ClblastScript`] did, as lines for people.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClblastLog {
    /// One for each step.
    pub steps: Vec<String>,
    /// One for each tuner file.
    pub details: Vec<String>,
    /// Files that were skipped, and results that were set aside.
    pub warnings: Vec<String>,
}

impl ClblastScript {
    /// `source` is a folder of tuner files, and `root` holds CLBlast's sources.
    pub fn new(source: impl Into<PathBuf>, root: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            root: root.into(),
            remove_device: None,
            add_parameter: None,
        }
    }

    /// Drops every result of a device.
    pub fn remove_device(mut self, name: &str) -> Self {
        self.remove_device = Some(name.to_owned());
        self
    }

    /// Gives a new parameter to the stored results of a kernel, named as in `Xgemm`.
    pub fn add_parameter(mut self, name: &str, kernel: &str, value: i64) -> Self {
        self.add_parameter = Some((name.to_owned(), kernel.to_owned(), value));
        self
    }

    /// Writes nothing until everything has been computed.
    ///
    /// # Errors
    ///
    /// If `database.json` is missing, a file is broken, or a name is unknown.
    pub fn run(&self) -> Result<ClblastLog> {
        let (path, mut log) = (self.root.join(DATABASE), ClblastLog::default());
        let located = |error: Error| error.in_file(path.display());
        let mut sections = self.open(&path)?;
        let has_changed = self.edit(&mut sections, &mut log)?;
        let (json, drafts) = sections.finish().map_err(located)?;
        let (table, errors) = select(&Arc::new(contents(drafts).map_err(located)?), &Clblast)?;
        Error::check_all(errors)?;
        for source in &table.kernels {
            let context = table.context(&source.kernel);
            let mut found = suspicion::scan(&context, &source.evidence, &|_| true);
            found.retain(|finding| finding.code == "several-problems");
            log.warnings.extend(found.into_iter().map(|it| it.message));
        }
        let templates = Templates::load(Path::new(TEMPLATES.name), &[TEMPLATES])?;
        let folder = self.root.join(TABLES);
        let destination = Destination::named(folder.clone(), &self.root.join("scripts"))?;
        let files = render(&table, &templates, Default::default())?.files;
        let plan = Plan::new(&destination, &templates, files, false)?;
        Error::check_all(plan.objections.clone())?;
        if has_changed {
            atomic::write(&path, json.as_bytes())?;
        }
        plan.apply()?;
        let (files, folder) = (count(plan.written().count(), "file"), folder.display());
        let step = format!("Wrote {files} in {folder}; {} unchanged", plan.fresh);
        log.steps.push(step);
        Ok(log)
    }

    fn open(&self, path: &Path) -> Result<Sections> {
        if !self.root.join("include/clblast.h").is_file() {
            let error = Error::new("not the root of CLBlast: include/clblast.h is missing");
            let error = error.in_file(self.root.display());
            return Err(error.with_remedy("pass the folder of CLBlast's sources"));
        }
        project::refuse_links(&self.root, DATABASE)?;
        project::refuse_links(&self.root, TABLES)?;
        if !path.exists() {
            let cause =
                "the file is missing, and without it the tables would lose every other device";
            return Err(Error::new(cause).in_file(path.display()).with_remedy(format!(
                "download it from {DOWNLOAD}; to start afresh on purpose, write {{\"sections\": []}} there"
            )));
        }
        let bytes = std::fs::read(path).map_err(|error| Error::io("read the file", path, error))?;
        Sections::parse(&text::decode(&bytes)).map_err(|error| error.in_file(path.display()))
    }

    /// False if there was nothing to do.
    fn edit(&self, sections: &mut Sections, log: &mut ClblastLog) -> Result<bool> {
        let (drafts, mut total) = (read_source(&self.source, log)?, 0);
        for draft @ Draft { path, .. } in &drafts {
            let added = sections.add(draft).map_err(|error| error.in_file(path))?;
            log.details
                .push(format!("{path}: {}", count(added, "new result")));
            total += added;
        }
        let (files, total) = (
            count(drafts.len(), "tuner file"),
            count(total, "new result"),
        );
        log.steps.push(format!("Read {files}: {total}"));
        if let Some(name) = &self.remove_device {
            let removed = count(sections.remove_device(name)?, "section");
            log.steps.push(format!("Removed {removed} of `{name}`"));
        }
        if let Some((name, kernel, value)) = &self.add_parameter {
            let changed = count(sections.add_parameter(name, kernel, *value)?, "section");
            log.steps.push(format!("Added {name}={value} to {changed}"));
        }
        Ok(!drafts.is_empty() || self.remove_device.is_some() || self.add_parameter.is_some())
    }
}

/// The tuner files directly in `folder`.
fn read_source(folder: &Path, log: &mut ClblastLog) -> Result<Vec<Draft>> {
    let entries = std::fs::read_dir(folder);
    let mut paths: Vec<PathBuf> = entries
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(|error| Error::io("list the folder", folder, error))?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "json") && path.is_file());
    paths.sort();
    let mut intake = import::read_paths(&paths, &Options::default(), &|_| {})?;
    let is_foreign = |error: &mut Error| error.kind() == ErrorKind::Unrecognised;
    let foreign = intake.errors.extract_if(.., is_foreign);
    let mut skipped =
        Vec::from_iter(foreign.filter_map(|it| Some(it.file()?.display().to_string())));
    Error::check_all(intake.errors)?;
    let is_others = |draft: &mut Draft| !draft.run.header.contains_key("kernel");
    skipped.extend(intake.drafts.extract_if(.., is_others).map(|it| it.path));
    skipped.dedup();
    let warning = |path| format!("{path}: holds no results of CLBlast's tuners; skipped");
    log.warnings = skipped.iter().chain(&intake.empty).map(warning).collect();
    Ok(intake.drafts)
}

/// The sections as a database. They keep their order, since the script breaks ties by it.
fn contents(drafts: Vec<Draft>) -> Result<Contents> {
    let mut contents = Contents::default();
    let mut parts: BTreeMap<String, (BTreeSet<Vec<String>>, bool)> = BTreeMap::new();
    let mut devices: BTreeMap<DeviceInfo, Vec<Arc<Run>>> = BTreeMap::new();
    for draft in drafts {
        let (device, mut run) = (draft.device, draft.run);
        run.measurements.tidy_columns();
        let (lists, score) = parts.entry(run.kernel.clone()).or_default();
        lists.insert(run.measurements.columns().to_vec());
        *score |= run
            .header
            .get("kernel")
            .is_some_and(|name| name == "gemm_kernel_selection");
        devices.entry(device).or_default().push(Arc::new(run));
    }
    for (device, mut runs) in devices {
        runs.sort_by(|a, b| a.kernel.cmp(&b.kernel));
        contents.devices.push(DeviceRuns {
            device,
            folder: String::new(),
            runs,
        });
    }
    for (name, (lists, score)) in parts {
        let names: BTreeSet<&String> = lists.iter().flatten().collect();
        if names.len() != lists.iter().map(Vec::len).sum::<usize>() {
            let lists = Vec::from_iter(lists.iter().map(|list| list.join(" "))).join("; ");
            let cause = format!("the sections of `{name}` differ in their parameters: {lists}");
            let remedy = "give the older ones the new parameter with --add_tuning_parameter";
            return Err(Error::new(cause).with_remedy(remedy));
        }
        let parameter = |name: &&String| Parameter::new(name, Type::Integer("u64"));
        let index = |name: &String| names.range::<&String, _>(..name).count();
        let part = |list: &Vec<String>| Part {
            name: list.join(" "),
            parameters: list.iter().map(index).collect(),
        };
        let kernel = Kernel {
            name: name.clone(),
            score,
            parameters: names.iter().map(parameter).collect(),
            parts: lists.iter().map(part).collect(),
            ..Kernel::default()
        };
        contents.kernels.insert(name, kernel);
    }
    if contents.kernels.is_empty() {
        return Err(Error::new("there are no results to make tables from")
            .with_remedy(format!("download the database from {DOWNLOAD}")));
    }
    Ok(contents)
}
