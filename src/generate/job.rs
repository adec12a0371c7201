//! Which files a set of templates makes, and their paths.

use std::collections::{BTreeMap, BTreeSet};

use super::entries::Entry;
use super::split::{Pattern, Subject};
use super::templates::Templates;
use crate::answer::Request;
use crate::devices::Limits;
use crate::error::{Result, refuse};
use crate::naming::{self, identifier};
use crate::parallel;
use crate::select::{KernelTable, Table};

/// Which files are made, and in which form. By default, all as they are committed.
#[derive(Clone, Copy, Default)]
pub struct Rendering<'a> {
    /// Puts the Rust modules inside `mod.rs`.
    pub inline: bool,
    /// The files that go by device are made for this device alone, tuned or not.
    pub asked: Option<&'a Request>,
    /// The files that go by kernel are made for these kernels alone.
    pub only: Option<&'a BTreeSet<String>>,
    /// Kernels that are not in the table, and whose Rust modules stay: each with the most that its fallbacks need.
    pub others: &'a [(&'a String, Limits)],
}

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
    /// A built-in set's own placeholder, and what that stands for.
    spelled: Option<(String, String)>,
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
        let mut add = |mut job: Job<'a>| {
            (job.template, job.path) = (template, pattern.fill(|name| job.word(name)));
            jobs.push(job);
        };
        if let Some((placeholder, loader)) = templates.loader_in(pattern) {
            let files = parallel::try_map(kernels, |kernel| (loader.files)(table, kernel, asked))?;
            for file in files.into_iter().flatten() {
                add(Job {
                    kernel: table.kernel(&file.kernel),
                    text: Some(file.text),
                    notes: file.notes,
                    spelled: Some((placeholder.clone(), file.path)),
                    ..Job::default()
                });
            }
        } else if pattern.splits_rows() {
            for (subject, files) in pattern.files(table, kernels, asked)? {
                let precisions = Vec::from_iter(files.keys().flatten().cloned());
                for (precision, entries) in files {
                    let notes = entries.iter().flat_map(|entry| entry.notes.clone());
                    add(Job {
                        kernel: subject.kernel.and_then(|name| table.kernel(name)),
                        precision,
                        notes: notes.collect(),
                        share: Some(Share {
                            subject: subject.clone(),
                            entries,
                            precisions: precisions.clone(),
                        }),
                        ..Job::default()
                    });
                }
            }
        } else if pattern.has("kernel") {
            let of_kernel = |kernel: &&'a KernelTable| by_precision(templates, pattern, kernel);
            kernels.iter().flat_map(of_kernel).for_each(add);
        } else {
            add(Job::default());
        }
    }
    Ok(jobs)
}

/// A kernel's files: one, or one for each precision.
fn by_precision<'a>(
    templates: &Templates,
    pattern: Pattern<'_>,
    kernel: &'a KernelTable,
) -> Vec<Job<'a>> {
    let job = |precision: Option<&str>, spelled| Job {
        kernel: Some(kernel),
        precision: precision.map(str::to_owned),
        spelled,
        ..Job::default()
    };
    for set in templates.built_in {
        let (placeholder, precisions) = (format!("{}_precision", set.name), (set.precisions)());
        if !precisions.is_empty() && pattern.has(&placeholder) {
            let spelled = |word: &str| Some((placeholder.clone(), word.to_owned()));
            return Vec::from_iter(
                precisions
                    .iter()
                    .map(|own| job(Some(own.0), spelled(own.1))),
            );
        }
    }
    if !pattern.has("precision") {
        return vec![job(None, None)];
    }
    let precisions = kernel.by_precision().map(|sheets| &sheets[0].precision);
    precisions.map(|name| job(Some(name), None)).collect()
}

impl Job<'_> {
    /// What a placeholder stands for. What users named becomes an identifier, which is safe on every system.
    fn word(&self, placeholder: &str) -> Option<String> {
        if let Some((_, word)) = self.spelled.as_ref().filter(|own| own.0 == placeholder) {
            return Some(word.clone());
        }
        let word = |text: &String| match text.as_str() {
            "" => "none".to_owned(),
            text => identifier(text, "x"),
        };
        let subject = self.share.as_ref().map(|share| &share.subject);
        let device = subject.and_then(|subject| subject.device.as_ref());
        Some(match (placeholder, placeholder.split_once('.')) {
            ("kernel", _) => naming::kernel_stem(&self.kernel?.kernel.name),
            ("precision", _) => identifier(self.precision.as_ref()?, "precision"),
            ("device", _) => word(&device?.title().trim().to_lowercase()),
            ("spelling", _) => {
                naming::file_name(format!("{} {}", device?.name, device?.backend).trim())
            }
            ("keys", _) => Vec::from_iter(subject?.key.values().map(word)).join("-"),
            (_, Some(("key", name))) => word(subject?.key.get(name)?),
            (_, Some(("size", axis))) => subject?.size.get(axis)?.to_string(),
            _ => return None,
        })
    }
}

/// Refuses paths that lead out of the output folder, and two that are one file on some system.
pub fn check_paths(jobs: &[Job<'_>]) -> Result<()> {
    let mut paths = BTreeMap::new();
    for job @ Job { template, path, .. } in jobs {
        if !naming::is_inside(path) || path.contains(char::is_control) {
            return refuse(
                format!(
                    "`{template}` would write {path:?}, which is no path within the output folder"
                ),
                "pass each name through the filter `file_name`",
            );
        }
        if let Some(other) = paths.insert(path.to_lowercase(), job) {
            let [first, second] = [other, job].map(|job| match job.kernel {
                Some(source) => format!("`{}` for kernel `{}`", job.template, source.kernel.name),
                None => format!("`{}`", job.template),
            });
            return refuse(
                format!("{first} and {second} would both write {path}"),
                "rename a template, a kernel or a precision, or choose one kernel with --kernel",
            );
        }
    }
    Ok(())
}
