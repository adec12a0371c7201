//! The one error type: a kind, a file, a place in it, a cause and a remedy.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Fails with what went wrong, and what to do about it.
pub(crate) fn refuse<T>(cause: impl fmt::Display, remedy: impl fmt::Display) -> Result<T> {
    Err(Error::new(cause).with_remedy(remedy))
}

/// What went wrong, where, and what to do about it.
///
/// `Debug` prints the same text as `Display`, so a build script that returns it reads well.
#[derive(Clone)]
pub struct Error(Box<Details>);

/// The sort of an [`Error`], for programs. Messages are for people, and may be reworded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument, an input file, or a file that people edit is wrong.
    #[default]
    Invalid,
    /// There is no such database, revision, kernel, device or run.
    NotFound,
    /// The system refused to read or write. [`source`](std::error::Error::source) is its error.
    Io,
    /// A file that tunedb wrote is cut off, missing, or holds a merge conflict.
    Damaged,
    /// The database was written in a format that is newer than this release.
    NewerFormat,
    /// A file that was named for import is no tuner's output.
    Unrecognised,
    /// The request is sound, and no configuration meets its limits.
    NothingFits,
    /// Bans and constraints leave a kernel no configuration to choose.
    NothingLeft,
    /// A template does not compile or render.
    Template,
}

#[derive(Clone, Default)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    message: String,
    remedy: Option<String>,
    source: Option<Arc<io::Error>>,
    /// Further problems found in the same pass.
    others: Vec<Error>,
}

impl Error {
    /// What sort of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref().map(Path::new)
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// Each problem on its own. One pass over files reports all of their faults in one error.
    pub fn split(mut self) -> Vec<Error> {
        let others = std::mem::take(&mut self.0.others);
        std::iter::once(self).chain(others).collect()
    }

    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            ..Details::default()
        }))
    }

    pub(crate) fn not_found(message: impl fmt::Display) -> Self {
        Self::new(message).of_kind(ErrorKind::NotFound)
    }

    pub(crate) fn io(action: &str, path: &Path, error: io::Error) -> Self {
        use io::ErrorKind as Kind;
        let remedy = match error.kind() {
            Kind::NotFound => "check the path",
            Kind::PermissionDenied | Kind::ReadOnlyFilesystem => {
                "check the permissions, then run the command again"
            }
            Kind::StorageFull | Kind::QuotaExceeded | Kind::FileTooLarge => {
                "free some space, then run the command again"
            }
            _ => "remove the cause, then run the command again",
        };
        let found = Self::new(format!("cannot {action}: {error}"));
        found
            .caused_by(error)
            .in_file(path.display())
            .with_remedy(remedy)
    }

    /// Fails with all of `errors` at once, if there are any.
    pub(crate) fn check_all(errors: Vec<Error>) -> Result<()> {
        let mut all = errors.into_iter().flat_map(Error::split);
        let Some(mut first) = all.next() else {
            return Ok(());
        };
        first.0.others = all.collect();
        Err(first)
    }

    pub(crate) fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn caused_by(mut self, source: io::Error) -> Self {
        self.0.source = Some(Arc::new(source));
        self.of_kind(ErrorKind::Io)
    }

    /// Rewrites the message, and keeps everything else.
    pub(crate) fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// Names the file, unless a more exact caller already did.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Line 0 stands for what is no line of a file.
    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line = self.0.line.or((line > 0).then_some(line));
        self
    }

    pub(crate) fn at(mut self, line: usize, column: usize) -> Self {
        self.0.column = Some(column);
        self.at_line(line)
    }

    /// Points at a byte offset of `text`.
    pub(crate) fn at_offset(self, text: &str, offset: usize) -> Self {
        let (line, column) = crate::text::position(text, offset);
        self.at(line, column)
    }

    /// Adds a remedy, unless a more exact caller already did.
    pub(crate) fn with_remedy(mut self, remedy: impl fmt::Display) -> Self {
        self.0.remedy.get_or_insert_with(|| remedy.to_string());
        self
    }

    /// What went wrong, without the file, the line and the remedy.
    pub fn cause(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = &*self.0;
        if let Some(file) = &details.file {
            write!(f, "{file}: ")?;
        }
        match (details.line, details.column) {
            (Some(line), Some(column)) if details.file.is_some() => {
                write!(f, "line {line}, column {column}: ")?
            }
            (Some(line), _) => write!(f, "line {line}: ")?,
            (None, _) => {}
        }
        f.write_str(&details.message)?;
        if let Some(remedy) = &details.remedy {
            write!(f, "\n  help: {remedy}")?;
        }
        details
            .others
            .iter()
            .try_for_each(|other| write!(f, "\n{other}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}
