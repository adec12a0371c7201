//! Renders a set of templates in memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::banner::{mark, seal};
use super::context::Variables;
use super::job::{Job, Rendering, check_paths, jobs};
use super::templates::{PATH, Templates};
use crate::error::{Error, Result, refuse};
use crate::parallel;
use crate::select::Table;

pub struct Rendered {
    /// Each file's text, by its path in the output folder.
    pub files: BTreeMap<String, String>,
    /// What lookups say of the rows in them, that of the most rows first.
    pub notes: Vec<String>,
}

/// Kernels with a [gap](crate::select::KernelTable::gap) are left out.
pub fn render(table: &Table, templates: &Templates, how: Rendering<'_>) -> Result<Rendered> {
    let Rendering {
        inline,
        asked,
        only,
        ..
    } = how;
    let set = &templates.name;
    if asked.is_some_and(|asked| asked.scope.device.name.is_empty()) {
        return refuse("the device has no name for its files", "pass --device NAME");
    }
    let is_by_device = |(_, name)| templates.loader_in(name).is_some() || name.is_by_device();
    if asked.is_some() && !templates.outputs().any(is_by_device) {
        return refuse(
            format!("the templates `{set}` serve every device at once"),
            "leave out --device, or pass a --template whose files go by device, such as vllm",
        );
    }
    table.require_answers()?;
    let table = &*table.with_trials()?;
    let tera = templates.compile()?;
    let kernels = Vec::from_iter(table.kernels.iter().filter(|own| own.gap().is_none()));
    let variables = Variables::new(table, &kernels, templates, how);
    let text = |template: &str, job: &Job<'_>, modules: &BTreeMap<String, String>| {
        let read = templates.variables(&tera, template)?;
        let context = variables.context(job, &read, modules)?;
        tera.render(template, &context)
            .map_err(|error| templates.locate(&error))
    };
    let render = |job: &Job<'_>, modules: &BTreeMap<String, String>| {
        let mut text = text(job.template, job, modules)?;
        // Nobody edits what a build script writes.
        if !inline {
            text = seal(text, &mark(set, &job.path));
        }
        Ok::<_, Error>((job.path.clone(), text))
    };
    let mut jobs = jobs(table, templates, &kernels, asked)?;
    jobs.retain(|job| {
        only.zip(job.kernel)
            .is_none_or(|(only, own)| only.contains(&own.kernel.name))
    });
    jobs.retain(|job| !inline || !job.path.ends_with(".gitattributes"));
    if tera.contains_template(PATH) {
        let paths = parallel::try_map(&jobs, |job| text(PATH, job, &BTreeMap::new()))?;
        for (job, path) in jobs.iter_mut().zip(paths) {
            path.trim().clone_into(&mut job.path);
        }
        jobs.retain(|job| !job.path.is_empty());
    }
    check_paths(&jobs)?;
    if asked.is_some() && jobs.is_empty() {
        return refuse(
            format!("the templates `{set}` make no file for this device"),
            "check that a kernel has the axes that they and the flags name, that some device was tuned for those keys in that precision, and that something fits the limits",
        );
    }
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for note in jobs.iter().flat_map(|job| &job.notes) {
        *counts.entry(note).or_default() += 1;
    }
    let mut notes = Vec::from_iter(counts.keys().map(|&note| note.clone()));
    notes.sort_by_key(|note| Reverse(counts[note]));
    let (roots, jobs): (Vec<_>, Vec<_>) = jobs
        .into_iter()
        .partition(|job| inline && job.path == "mod.rs");
    let (mut files, mut errors) = (BTreeMap::new(), Vec::new());
    for result in parallel::map(&jobs, |job| render(job, &BTreeMap::new())) {
        files.extend(result.map_err(|error| errors.push(error)));
    }
    // One fault shows in each file that is made from its kernel or its template.
    let mut seen = BTreeSet::new();
    errors.retain(|error| seen.insert((error.file().map(ToOwned::to_owned), error.line())));
    Error::check_all(errors)?;
    for root in roots {
        let modules = files
            .extract_if(.., |path, _| path.ends_with(".rs"))
            .collect();
        files.extend([render(&root, &modules)?]);
    }
    Ok(Rendered { files, notes })
}
