//! Does the job of CLBlast's `database.py`, on CLBlast's own `database.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cpp::TEMPLATES;
use super::policy::Clblast;
use super::read::database_file::Sections;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::{Destination, Plan, Templates, render};
use crate::import::{self, Draft, Options};
use crate::model::{Contents, DeviceInfo, DeviceRuns, Kernel, Parameter, Part, Run, Type};
use crate::review::suspicion;
use crate::select::select;
use crate::{atomic, text};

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
        run(self)
    }
}

fn run(job: &ClblastScript) -> Result<ClblastLog> {
    if !job.root.join("include/clblast.h").is_file() {
        return Err(
            Error::new("not the root of CLBlast: include/clblast.h is missing")
                .in_file(job.root.display())
                .with_remedy("pass the folder of CLBlast's sources"),
        );
    }
    for name in [DATABASE, TABLES] {
        crate::project::refuse_links(&job.root, name)?;
    }
    let path = job.root.join(DATABASE);
    if !path.exists() {
        let error = Error::new(
            "the file is missing, and without it the tables would lose every other device",
        )
        .in_file(path.display());
        let remedy = format!(
            "download it from {DOWNLOAD}; to start afresh on purpose, write {{\"sections\": []}} there"
        );
        return Err(error.with_remedy(remedy));
    }
    let bytes = std::fs::read(&path).map_err(|error| Error::io("read the file", &path, error))?;
    let located = |error: Error| error.in_file(path.display());
    let mut sections = Sections::parse(&text::decode(&bytes)).map_err(located)?;
    drop(bytes);

    let mut log = ClblastLog::default();
    let drafts = read_source(&job.source, &mut log)?;
    let mut changed = !drafts.is_empty();
    let mut total = 0;
    for draft in &drafts {
        let added = sections
            .add(draft)
            .map_err(|error| error.in_file(&draft.path))?;
        log.details.push(format!(
            "{}: {}",
            draft.path,
            text::count(added, "new result")
        ));
        total += added;
    }
    log.steps.push(format!(
        "Read {}: {}",
        text::count(drafts.len(), "tuner file"),
        text::count(total, "new result")
    ));
    drop(drafts);
    if let Some(name) = &job.remove_device {
        log.steps.push(format!(
            "Removed {} of `{name}`",
            text::count(sections.remove_device(name)?, "section")
        ));
        changed = true;
    }
    if let Some((name, kernel, value)) = &job.add_parameter {
        log.steps.push(format!(
            "Added {name}={value} to {}",
            text::count(sections.add_parameter(name, kernel, *value)?, "section")
        ));
        changed = true;
    }

    let (json, drafts) = sections.finish().map_err(located)?;
    let contents = Arc::new(contents(drafts).map_err(located)?);
    let (table, errors) = select(&contents, &Clblast)?;
    Error::check_all(errors)?;
    for source in &table.kernels {
        let findings = suspicion::scan(&table.context(&source.kernel), &source.evidence, &|_| true)
            .into_iter();
        log.warnings.extend(
            findings
                .filter(|finding| finding.code == "several-problems")
                .map(|finding| finding.message),
        );
    }
    let templates = Templates::load(Path::new(TEMPLATES.name), &[TEMPLATES])?;
    let folder = job.root.join(TABLES);
    let plan = Plan::new(
        &Destination::named(folder.clone(), &job.root.join("scripts"))?,
        &templates,
        render(&table, &templates, Default::default())?.files,
        false,
    )?;
    Error::check_all(plan.objections.clone())?;
    if changed {
        atomic::write(&path, json.as_bytes())?;
    }
    plan.apply()?;
    log.steps.push(format!(
        "Wrote {} in {}; {} unchanged",
        text::count(plan.written().count(), "file"),
        folder.display(),
        plan.fresh
    ));
    Ok(log)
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
    let foreign = intake
        .errors
        .extract_if(.., |error| error.kind() == ErrorKind::Unrecognised);
    let mut skipped: Vec<String> = foreign
        .filter_map(|error| Some(error.file()?.display().to_string()))
        .collect();
    Error::check_all(intake.errors)?;
    skipped.extend(
        intake
            .drafts
            .extract_if(.., |draft| !draft.run.header.contains_key("kernel"))
            .map(|draft| draft.path),
    );
    skipped.dedup();
    log.warnings.extend(
        skipped
            .iter()
            .chain(&intake.empty)
            .map(|path| format!("{path}: holds no results of CLBlast's tuners; skipped")),
    );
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
            let lists: Vec<String> = lists.iter().map(|list| list.join(" ")).collect();
            return Err(Error::new(format!(
                "the sections of `{name}` differ in their parameters: {}",
                lists.join("; ")
            ))
            .with_remedy("give the older ones the new parameter with --add_tuning_parameter"));
        }
        let mut kernel = Kernel {
            name: name.clone(),
            score,
            ..Kernel::default()
        };
        kernel.parameters = names
            .iter()
            .map(|name| Parameter::new(name, Type::Integer("u64")))
            .collect();
        let part = |list: &Vec<String>| Part {
            name: list.join(" "),
            parameters: list
                .iter()
                .filter_map(|name| kernel.parameter(name))
                .collect(),
        };
        kernel.parts = lists.iter().map(part).collect();
        contents.kernels.insert(name, kernel);
    }
    if contents.kernels.is_empty() {
        return Err(Error::new("there are no results to make tables from")
            .with_remedy(format!("download the database from {DOWNLOAD}")));
    }
    Ok(contents)
}
