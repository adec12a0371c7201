//! Which files a set of templates makes.

use std::collections::BTreeMap;

use super::entries::Entry;
use super::split::{Pattern, Subject};
use super::templates::Templates;
use crate::answer::Request;
use crate::error::{Error, Result};
use crate::naming;
use crate::select::{KernelTable, Table};

/// One file to render.
pub struct Job<'a> {
    pub template: &'a str,
    pub path: String,
    pub kernel: Option<&'a KernelTable>,
    pub precision: Option<String>,
    /// Only where the template's name shares the rows out by device, size or key.
    pub share: Option<Share<'a>>,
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
        if Pattern(pattern).splits_rows() {
            for (subject, files) in Pattern(pattern).files(table, kernels, asked)? {
                let precisions: Vec<String> = files.keys().flatten().cloned().collect();
                jobs.extend(files.into_iter().map(|(precision, entries)| Job {
                    template,
                    path: Pattern(pattern).path(&subject, precision.as_deref()),
                    kernel: subject.kernel.and_then(|name| table.kernel(name)),
                    precision,
                    share: Some(Share {
                        subject: subject.clone(),
                        entries,
                        precisions: precisions.clone(),
                    }),
                }));
            }
            continue;
        }
        let mut add = |path: String, kernel, precision: Option<&str>| {
            jobs.push(Job {
                template,
                path,
                kernel,
                precision: precision.map(str::to_owned),
                share: None,
            })
        };
        if !pattern.contains("{kernel}") {
            add(pattern.to_owned(), None, None);
            continue;
        }
        let mut placeholders = templates
            .built_in
            .iter()
            .map(|set| (format!("{{{}_precision}}", set.name), (set.precisions)()));
        let fixed = placeholders.find(|(placeholder, precisions)| {
            !precisions.is_empty() && pattern.contains(placeholder)
        });
        for &kernel in kernels {
            let path = pattern.replace("{kernel}", &naming::kernel_stem(&kernel.kernel.name));
            if let Some((placeholder, precisions)) = &fixed {
                for &(name, spelled) in precisions {
                    add(path.replace(placeholder, spelled), Some(kernel), Some(name));
                }
            } else if path.contains("{precision}") {
                for name in kernel
                    .by_precision()
                    .map(|sheets| sheets[0].precision.as_str())
                {
                    add(
                        path.replace("{precision}", &naming::identifier(name, "precision")),
                        Some(kernel),
                        Some(name),
                    );
                }
            } else {
                add(path, Some(kernel), None);
            }
        }
    }
    Ok(jobs)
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
            .remedy("pass each name through the filter `file_name`"));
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
            .remedy(
                "rename a template, a kernel or a precision, or choose one kernel with --kernel",
            ));
        }
    }
    Ok(())
}
