//! Which files a set of templates makes.

use std::collections::BTreeMap;

use super::entries::Entry;
use super::split::{Pattern, Subject};
use super::templates::Templates;
use crate::answer::Request;
use crate::error::{Error, Result};
use crate::select::{KernelTable, Table};
use crate::{naming, parallel};

/// One file to render.
#[derive(Default)]
pub struct Job<'a> {
    pub template: &'a str,
    pub path: String,
    pub kernel: Option<&'a KernelTable>,
    pub precision: Option<String>,
    /// Only where the template's name shares the rows out by device, size or key.
    pub share: Option<Share<'a>>,
    /// Only where the template's name stands for a loader's files.
    pub text: Option<String>,
    /// What lookups say of its rows.
    pub notes: Vec<String>,
}

/// One file's share of the rows.
pub struct Share<'a> {
    pub subject: Subject<'a>,
    pub entries: Vec<Entry<'a>>,
    /// Those in which the subject has a file.
    pub precisions: Vec<String>,
}

/// A template is rendered once for each value of the placeholders in its name.
pub fn jobs<'a>(
    table: &'a Table,
    templates: &'a Templates,
    kernels: &[&'a KernelTable],
    asked: Option<&Request>,
) -> Result<Vec<Job<'a>>> {
    let mut jobs = Vec::new();
    for (template, pattern) in templates.outputs() {
        let job = |path, kernel, precision: Option<&str>| Job {
            template,
            path,
            kernel,
            precision: precision.map(str::to_owned),
            ..Job::default()
        };
        if let Some((placeholder, loader)) = templates.loader_in(pattern) {
            let files = parallel::try_map(kernels, |kernel| (loader.files)(table, kernel, asked))?;
            jobs.extend(files.into_iter().flatten().map(|file| Job {
                text: Some(file.text),
                notes: file.notes,
                ..job(
                    pattern.replace(&placeholder, &file.path),
                    table.kernel(&file.kernel),
                    None,
                )
            }));
        } else if Pattern(pattern).splits_rows() {
            for (subject, files) in Pattern(pattern).files(table, kernels, asked)? {
                let precisions: Vec<String> = files.keys().flatten().cloned().collect();
                let kernel = subject.kernel.and_then(|name| table.kernel(name));
                jobs.extend(files.into_iter().map(|(precision, entries)| {
                    Job {
                        notes: entries
                            .iter()
                            .flat_map(|entry| entry.notes.clone())
                            .collect(),
                        share: Some(Share {
                            subject: subject.clone(),
                            entries,
                            precisions: precisions.clone(),
                        }),
                        ..job(
                            Pattern(pattern).path(&subject, precision.as_deref()),
                            kernel,
                            precision.as_deref(),
                        )
                    }
                }));
            }
        } else if pattern.contains("{kernel}") {
            for &kernel in kernels {
                let subject = Subject {
                    kernel: Some(&kernel.kernel.name),
                    ..Subject::default()
                };
                jobs.extend(by_precision(templates, pattern, kernel).into_iter().map(
                    |(pattern, precision)| {
                        job(
                            Pattern(&pattern).path(&subject, precision),
                            Some(kernel),
                            precision,
                        )
                    },
                ));
            }
        } else {
            jobs.push(job(pattern.to_owned(), None, None));
        }
    }
    Ok(jobs)
}

/// The pattern for each of a kernel's files, with its precision.
fn by_precision<'a>(
    templates: &Templates,
    pattern: &str,
    kernel: &'a KernelTable,
) -> Vec<(String, Option<&'a str>)> {
    for set in templates.built_in {
        let (placeholder, precisions) = (format!("{{{}_precision}}", set.name), (set.precisions)());
        if !precisions.is_empty() && pattern.contains(&placeholder) {
            let spelled = |(name, spelled)| (pattern.replace(&placeholder, spelled), Some(name));
            return precisions.into_iter().map(spelled).collect();
        }
    }
    if !pattern.contains("{precision}") {
        return vec![(pattern.to_owned(), None)];
    }
    let precisions = kernel
        .by_precision()
        .map(|sheets| sheets[0].precision.as_str());
    precisions
        .map(|name| (pattern.to_owned(), Some(name)))
        .collect()
}

/// Refuses paths that lead out of the output folder, and two that are one file on some system.
pub fn check_paths(jobs: &[Job<'_>]) -> Result<()> {
    let mut paths = BTreeMap::new();
    for job in jobs {
        if !naming::is_inside(&job.path) || job.path.contains(char::is_control) {
            return Err(Error::new(format!(
                "`{}` would write {:?}, which is no path within the output folder",
                job.template, job.path
            ))
            .with_remedy("pass each name through the filter `file_name`"));
        }
        if let Some(other) = paths.insert(job.path.to_lowercase(), job) {
            let [first, second] = [other, job].map(|job| match job.kernel {
                Some(source) => format!("`{}` for kernel `{}`", job.template, source.kernel.name),
                None => format!("`{}`", job.template),
            });
            return Err(Error::new(format!(
                "{first} and {second} would both write {}",
                job.path
            ))
            .with_remedy(
                "rename a template, a kernel or a precision, or choose one kernel with --kernel",
            ));
        }
    }
    Ok(())
}
