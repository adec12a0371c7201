//! What to import, and how to read it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result, refuse};
use crate::import::{self, FORMATS, Intake, Options, Warning};
use crate::model::{Contents, Kernel, Parameter, Role, Scope, Settings, Type};
use crate::project::{below, resolve};
use crate::text;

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
        Self {
            paths: paths.into_iter().map(|path| path.as_ref().into()).collect(),
            options: Options::default(),
            format: None,
            encoding: None,
            ignored: Vec::new(),
            columns: Vec::new(),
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
        self.options.skip_bad = skip;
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

    /// What readers are told, for an import into `contents`.
    pub(super) fn options(&self, contents: &Contents) -> Result<Options> {
        let (mut options, mut seen) = (self.options.clone(), BTreeSet::new());
        for axis in &options.axes {
            if axis.trim().is_empty() || axis.contains(char::is_control) || !seen.insert(axis) {
                let cause = format!("--axes has an empty or repeated name: {axis:?}");
                return refuse(cause, "write --axes m,n,k");
            }
        }
        for name in &self.ignored {
            options.columns.insert(name.clone(), Role::Ignore);
        }
        for (name, role) in &self.columns {
            let role = Role::parse(name, role)?;
            let other = options.columns.entry(name.clone()).or_insert(role.clone());
            if *other != role {
                let cause = format!("column `{name}` is given two roles: {other} and {role}");
                return refuse(cause, "keep one");
            }
        }
        if let Some(name) = &self.format {
            options.format = Self::formats().find(|known| known == name);
            if options.format.is_none() {
                let remedy = text::suggest(name, Self::formats());
                return refuse(format!("unknown format `{name}`"), remedy);
            }
        }
        if let Some(label) = &self.encoding {
            options.encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
            if options.encoding.is_none() {
                let remedy =
                    "write a label such as utf-8, utf-16le, windows-1252, gbk or shift_jis";
                return refuse(format!("unknown encoding `{label}`"), remedy);
            }
        }
        for (name, kernel) in contents.kernels_by_any_name() {
            options.kernels.insert(name.to_owned(), with_former(kernel));
        }
        options.stored.clone_from(&contents.devices);
        Ok(options)
    }

    /// Runs that are imported by hand stay when their file changes, which in a source is seldom meant.
    pub(super) fn paths_in_sources(&self, root: &Path, settings: &Settings) -> Option<Warning> {
        let is_in_one = |path: &&PathBuf| {
            let mut folders = settings.sources.iter().map(|own| resolve(root, &own.path));
            folders.any(|folder| below(&folder, path).is_some())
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

    pub(super) fn read(&self, contents: &Contents) -> Result<Intake> {
        let options = self.options(contents)?;
        let mut intake = import::read_paths(&self.paths, &options, &self.on_progress)?;
        // With nothing else to import, these are what the user meant.
        if intake.drafts.is_empty() {
            intake.errors.append(&mut intake.unread);
        }
        if intake.drafts.is_empty() && intake.empty.is_empty() && intake.errors.is_empty() {
            let paths = Vec::from_iter(self.paths.iter().map(|path| path.to_string_lossy()));
            let files = text::count(intake.foreign.len(), "file");
            return Err(Error::new(format!("no tuner output among {files}"))
                .of_kind(ErrorKind::Unrecognised)
                .in_file(text::some_of(&paths, 3))
                .with_remedy(import::unrecognised().remedy().unwrap_or_default()));
        }
        Ok(intake)
    }
}

/// The kernel with its former parameters too, so that an old file is read as it was.
fn with_former(kernel: &Kernel) -> Kernel {
    let (mut wide, former) = (kernel.clone(), &kernel.former);
    for old in former.parameters.keys().chain(former.removed.keys()) {
        let now = kernel.parameter(former.parameter(old));
        let kind = now.map_or(Type::INTEGER, |now| kernel.parameters[now].kind);
        wide.parameters.push(Parameter::new(old, kind));
    }
    wide
}
