//! What to import, and how to read it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};
use crate::import::{self, FORMATS, Intake, Options, Warning};
use crate::model::{DeviceRuns, Kernel, Role, Scope, Settings};
use crate::{project, text};

/// Tuner files for [`Edit::import`](crate::Edit::import), and whatever they leave unsaid. What is set here replaces what a file says.
///
/// ```
/// use tunedb::{Database, Edit, Import};
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let folder = scratch.path();
/// Database::init(folder, "portable")?;
/// let mut edit = Edit::begin(folder)?;
/// let imported = edit.import(&Import::new(["examples/h200"]))?;
/// assert_eq!(imported.devices[0].device.as_deref(), Some("NVIDIA H200"));
/// edit.commit()?;
/// # Ok::<(), tunedb::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Import {
    paths: Vec<PathBuf>,
    pub(super) options: Options,
    format: Option<String>,
    encoding: Option<String>,
    pub(super) ignored: Vec<String>,
    /// Each column with its role, as typed.
    columns: Vec<(String, String)>,
    pub(super) skip_bad: bool,
    pub(super) replace: bool,
    pub(super) on_progress: fn(usize),
}

impl Options {
    pub(super) fn set_scope(&mut self, scope: Scope) {
        (self.device, self.backend) = (scope.device, scope.backend);
        (self.precision, self.keys) = (scope.precision, scope.keys);
        self.sizes = scope.sizes.into_iter().collect();
    }
}

impl Import {
    /// Files, folders, and `.zip`, `.tar.gz` or `.gz` archives.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let paths = paths
            .into_iter()
            .map(|path| path.as_ref().to_owned())
            .collect();
        Self {
            paths,
            options: Options::default(),
            format: None,
            encoding: None,
            ignored: Vec::new(),
            columns: Vec::new(),
            skip_bad: false,
            replace: false,
            on_progress: |_| {},
        }
    }

    /// The names that [`format`](Self::format) takes.
    pub fn formats() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|format| format.name)
    }

    /// The format, where the content does not show it.
    pub fn format(mut self, name: &str) -> Self {
        self.format = Some(name.to_owned());
        self
    }

    /// The kernel's name.
    pub fn kernel(mut self, name: &str) -> Self {
        name.clone_into(&mut self.options.kernel);
        self
    }

    /// The revision of the kernel that was timed.
    pub fn revision(mut self, revision: &str) -> Self {
        revision.clone_into(&mut self.options.revision);
        self
    }

    /// The device, the precision and the problem.
    pub fn scope(mut self, scope: Scope) -> Self {
        self.options.set_scope(scope);
        self
    }

    /// One more size, after those of the scope. A new kernel's axes come in this order.
    pub fn size(mut self, axis: &str, size: u64) -> Self {
        self.options.sizes.retain(|(known, _)| known != axis);
        self.options.sizes.push((axis.to_owned(), size));
        self
    }

    /// Names the sizes that rows are looked up by: a table's columns, or sizes that a file gives without names.
    pub fn axes(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.axes = names.into_iter().map(Into::into).collect();
        self
    }

    /// Drops these columns or parameters.
    pub fn ignore(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.ignored = names.into_iter().map(Into::into).collect();
        self
    }

    /// Says what a table's column is for: `device`, `time_us`, `rate`, `size.m`, `parameter` and so on, as
    /// `--column` does. The kernel remembers it.
    pub fn column(mut self, name: &str, role: &str) -> Self {
        self.columns.push((name.trim().to_owned(), role.to_owned()));
        self
    }

    /// Leaves out the rows of tables for which an expression over their columns holds, such as `variant == "cublas"`.
    /// The kernel remembers it.
    pub fn leave_out(mut self, expression: &str) -> Self {
        self.options.leave_out.push(expression.to_owned());
        self
    }

    /// Takes only the results whose files are at most this much older than their kernel's newest. It is for folders
    /// that a tool never cleans, such as criterion's and Triton's, and does not apply to tables.
    pub fn within(mut self, age: Duration) -> Self {
        self.options.within = Some(age);
        self
    }

    /// The words of the command that this import stands for. If it must ask, its error ends with them, amended.
    pub fn command(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.command = words.into_iter().map(Into::into).collect();
        self
    }

    /// The encoding of files without a byte-order mark, such as `windows-1252`. The default is UTF-8.
    pub fn encoding(mut self, label: &str) -> Self {
        self.encoding = Some(label.to_owned());
        self
    }

    /// Whether to import the good files though others are broken. Those are then listed as skipped.
    pub fn skip_bad(mut self, skip: bool) -> Self {
        self.skip_bad = skip;
        self
    }

    /// Whether these runs take the place of the stored ones of their device and problem, timed ones too. Those stay stored.
    pub fn replace(mut self, replace: bool) -> Self {
        self.replace = replace;
        self
    }

    /// Is called after each file, from any thread, with the number of all files.
    pub fn on_progress(mut self, notify: fn(usize)) -> Self {
        self.on_progress = notify;
        self
    }

    pub(super) fn options(
        &self,
        kernels: BTreeMap<String, Kernel>,
        stored: &[DeviceRuns],
    ) -> Result<Options> {
        let mut seen = BTreeSet::new();
        if let Some(axis) = self.options.axes.iter().find(|axis| {
            axis.trim().is_empty() || axis.contains(char::is_control) || !seen.insert(*axis)
        }) {
            return Err(
                Error::new(format!("--axes has an empty or repeated name: {axis:?}"))
                    .with_remedy("write --axes m,n,k"),
            );
        }
        let known = |name: &String| {
            let unknown = || {
                Error::new(format!("unknown format `{name}`"))
                    .with_remedy(text::suggest(name, Self::formats()))
            };
            Self::formats()
                .find(|known| known == name)
                .ok_or_else(unknown)
        };
        let encoding = |label: &String| {
            encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Error::new(format!("unknown encoding `{label}`")).with_remedy(
                    "write a label such as utf-8, utf-16le, windows-1252, gbk or shift_jis",
                )
            })
        };
        let mut columns =
            BTreeMap::from_iter(self.ignored.iter().map(|name| (name.clone(), Role::Ignore)));
        for (name, role) in &self.columns {
            let role = Role::parse(name, role)?;
            if let Some(other) = columns
                .insert(name.clone(), role.clone())
                .filter(|other| *other != role)
            {
                return Err(Error::new(format!(
                    "column `{name}` is given two roles: {other} and {role}"
                ))
                .with_remedy("keep one"));
            }
        }
        Ok(Options {
            format: self.format.as_ref().map(known).transpose()?,
            encoding: self.encoding.as_ref().map(encoding).transpose()?,
            columns,
            kernels,
            stored: stored.to_vec(),
            skip_bad: self.skip_bad,
            ..self.options.clone()
        })
    }

    /// Runs that are imported by hand stay when their file changes, which in a source is seldom meant.
    pub(super) fn paths_in_sources(&self, root: &Path, settings: &Settings) -> Option<Warning> {
        let folders = Vec::from_iter(
            settings
                .sources
                .iter()
                .map(|source| project::resolve(root, &source.path)),
        );
        let is_in_one = |path: &&PathBuf| {
            folders
                .iter()
                .any(|folder| project::below(folder, path).is_some())
        };
        let path = self.paths.iter().find(is_in_one)?;
        Some(Warning::new(
            "source-by-hand",
            format!(
                "{} is in a source, and its runs now stay even if the files change or go",
                path.display()
            ),
            "`tunedb update` without paths mirrors the sources; `tunedb remove` takes these runs out again",
        ))
    }

    pub(super) fn read(
        &self,
        kernels: BTreeMap<String, Kernel>,
        stored: &[DeviceRuns],
    ) -> Result<Intake> {
        let mut intake = import::read_paths(
            &self.paths,
            &self.options(kernels, stored)?,
            &self.on_progress,
        )?;
        // With nothing else to import, these are what the user meant.
        if intake.drafts.is_empty() {
            intake.errors.append(&mut intake.unread);
        }
        if intake.drafts.is_empty() && intake.empty.is_empty() && intake.errors.is_empty() {
            let paths: Vec<String> = self
                .paths
                .iter()
                .map(|path| path.display().to_string())
                .collect();
            return Err(Error::new(format!(
                "no tuner output among {}",
                text::count(intake.foreign.len(), "file")
            ))
            .of_kind(ErrorKind::Unrecognised)
            .in_file(text::some_of(&paths, 3))
            .with_remedy(import::unrecognised().remedy().unwrap_or_default()));
        }
        Ok(intake)
    }
}
