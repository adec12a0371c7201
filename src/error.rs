//! The one error type: a file, a place in it, a cause and a remedy.

use std::fmt;
use std::path::Path;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
///
/// `Debug` prints the same text as `Display`, so a build script that returns it reads well.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Default)]
struct Details {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    cause: String,
    remedy: Option<String>,
    /// The input was fine, and the answer is no.
    unmet: bool,
    /// Further problems found in the same pass.
    others: Vec<Error>,
}

impl Error {
    /// The file at fault, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref().map(Path::new)
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            cause: cause.to_string(),
            ..Details::default()
        }))
    }

    pub(crate) fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        use std::io::ErrorKind as Kind;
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
        Self::new(format!("cannot {action}: {error}"))
            .in_file(path.display())
            .remedy(remedy)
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

    /// Each problem on its own.
    pub(crate) fn split(mut self) -> Vec<Error> {
        let others = std::mem::take(&mut self.0.others);
        std::iter::once(self).chain(others).collect()
    }

    /// Names the file, unless a more exact caller already did.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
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
    pub(crate) fn remedy(mut self, remedy: impl fmt::Display) -> Self {
        self.0.remedy.get_or_insert_with(|| remedy.to_string());
        self
    }

    /// Marks a demand that cannot be met, as opposed to bad input.
    pub(crate) fn unmet(mut self) -> Self {
        self.0.unmet = true;
        self
    }

    pub(crate) fn is_unmet(&self) -> bool {
        self.0.unmet
    }

    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }

    pub(crate) fn advice(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details {
            file,
            line,
            column,
            cause,
            remedy,
            others,
            ..
        } = &*self.0;
        match (file, line, column) {
            (Some(file), Some(line), Some(column)) => {
                write!(f, "{file}: line {line}, column {column}: ")?
            }
            (Some(file), Some(line), None) => write!(f, "{file}: line {line}: ")?,
            (Some(file), None, _) => write!(f, "{file}: ")?,
            (None, Some(line), _) => write!(f, "line {line}: ")?,
            (None, None, _) => {}
        }
        f.write_str(cause)?;
        if let Some(remedy) = remedy {
            write!(f, "\n  help: {remedy}")?;
        }
        others.iter().try_for_each(|other| write!(f, "\n{other}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
