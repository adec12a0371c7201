//! Renders a set of templates in memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::banner::{mark, seal};
use super::context::Variables;
use super::job::{Job, check_paths, jobs};
use super::split::Pattern;
use super::templates::Templates;
use crate::answer::Request;
use crate::error::{Error, Result};
use crate::parallel;
use crate::select::{KernelTable, Table};

/// If a set has this template, it gives each file's path. Where it gives nothing, the file is not made.
const PATH: &str = "_{path}.tera";

pub struct Rendered {
    /// Each file's text, by its path in the output folder.
    pub files: BTreeMap<String, String>,
    /// What lookups say of the rows in them, that of the most rows first.
    pub notes: Vec<String>,
}

/// Each file's text, by its path in the output folder. Kernels with a [gap](KernelTable::gap) are left out.
///
/// `inline` puts the Rust modules inside `mod.rs`.
pub fn render(
    table: &Table,
    templates: &Templates,
    inline: bool,
) -> Result<BTreeMap<String, String>> {
    Ok(render_for(table, templates, inline, None, None)?.files)
}

/// Like [`render`]. With `asked`, the files that go by device are made for that device alone, tuned or not.
/// With `only`, so are the files that go by kernel for those kernels alone.
pub fn render_for(
    table: &Table,
    templates: &Templates,
    inline: bool,
    asked: Option<&Request>,
    only: Option<&BTreeSet<String>>,
) -> Result<Rendered> {
    if asked.is_some_and(|asked| asked.scope.device.name.is_empty()) {
        return Err(
            Error::new("the device has no name for its files").with_remedy("pass --device NAME")
        );
    }
    if asked.is_some()
        && !templates.outputs().any(|(_, pattern)| {
            Pattern(pattern).is_by_device() || templates.loader_in(pattern).is_some()
        })
    {
        return Err(Error::new(format!(
            "the templates `{}` serve every device at once",
            templates.name
        ))
        .with_remedy(
            "leave out --device, or pass a --template whose files go by device, such as vllm",
        ));
    }
    table.require_answers()?;
    let table = &*table.with_trials()?;
    let tera = templates.compile()?;
    let kernels: Vec<&KernelTable> = table
        .kernels
        .iter()
        .filter(|kernel| kernel.gap().is_none())
        .collect();
    let variables = Variables::new(table, &kernels, templates, inline);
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
            text = seal(text, &mark(&templates.name, &job.path));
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
        return Err(Error::new(format!("the templates `{}` make no file for this device", templates.name))
            .with_remedy("check that a kernel has the axes that they and the flags name, that some device was tuned for those keys in that precision, and that something fits the limits"));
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
    let (mut files, mut errors) = (BTreeMap::new(), Vec::<Error>::new());
    for result in parallel::map(&jobs, |job| render(job, &BTreeMap::new())) {
        match result {
            Ok((path, text)) => _ = files.insert(path, text),
            // One fault shows in each file that is made from its kernel or its template.
            Err(error)
                if errors
                    .iter()
                    .any(|known| (known.file(), known.line()) == (error.file(), error.line())) => {}
            Err(error) => errors.push(error),
        }
    }
    Error::check_all(errors)?;
    for root in roots {
        let modules = files
            .extract_if(.., |path, _| path.ends_with(".rs"))
            .collect();
        files.extend([render(&root, &modules)?]);
    }
    Ok(Rendered { files, notes })
}
