//! The entry point for build scripts.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::database::Database;
use crate::error::{Error, Result, refuse};
use crate::escape;
use crate::generate::render;
use crate::generator::Generator;
use crate::source::Source;

/// Generates code from a database, in a build script.
///
/// It reads the database without writing to it, writes only to `OUT_DIR`, and leaves a file that would not change
/// alone.
///
/// ```no_run
/// fn main() -> Result<(), tunedb::Error> {
///     tunedb::Builder::new("data").kernels(["xdot", "xgemm"]).generate()
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "a builder does nothing until `generate` is called"]
pub struct Builder {
    source: Source,
    vendors: Option<Vec<String>>,
    trials: Option<usize>,
    generator: Generator,
    out_file: Option<PathBuf>,
    rerun_if_changed: bool,
}

impl Builder {
    /// Starts from a database folder: one that `tunedb init` or `tunedb export` made.
    pub fn new(database: impl AsRef<Path>) -> Self {
        Self {
            source: Source::new(database),
            vendors: None,
            trials: None,
            generator: Generator::new(),
            out_file: None,
            rerun_if_changed: true,
        }
    }

    /// Generates only these kernels, and reads no others' measurements.
    pub fn kernels(mut self, kernels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.source = self.source.kernels(kernels);
        self
    }

    /// Keeps only these vendors' rows. Other devices get the global ones.
    pub fn vendors(mut self, vendors: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.vendors = Some(vendors.into_iter().map(|own| own.as_ref().into()).collect());
        self
    }

    /// Gives each kernel's module `trials`, with up to `count` configurations to time on a device, and `fastest`, `save`,
    /// `load` and `write_csv`. It takes the place of `trials` in `tunedb.toml`.
    pub fn trials(mut self, count: usize) -> Self {
        self.trials = Some(count);
        self
    }

    /// `rust` (the default), `rust-match`, `clblast`, `markdown`, or a folder of templates.
    pub fn template(mut self, template: impl AsRef<Path>) -> Self {
        self.generator = self.generator.template(template);
        self
    }

    /// Names the file in `OUT_DIR`, for a template that makes one. Rust goes to `tunedb.rs` unless told otherwise.
    pub fn out_file(mut self, file: impl AsRef<Path>) -> Self {
        self.out_file = Some(file.as_ref().to_owned());
        self
    }

    /// Whether to tell Cargo to watch the database and the templates; true unless told otherwise.
    ///
    /// Once told, Cargo no longer reruns the script for other changes in the package.
    pub fn rerun_if_changed(mut self, print: bool) -> Self {
        self.rerun_if_changed = print;
        self
    }

    /// Writes the code.
    ///
    /// # Errors
    ///
    /// If the database is missing or damaged, a kernel or vendor is unknown, bans and constraints leave a kernel no
    /// global row, a template fails, or `OUT_DIR` is not set or cannot be written.
    pub fn generate(&self) -> Result<(), Error> {
        let templates = self.generator.templates()?;
        let inputs = [&self.source.root].into_iter().chain(&templates.folder);
        for input in inputs.filter(|_| self.rerun_if_changed) {
            println!("cargo:rerun-if-changed={}", input.display());
        }
        let mut table = Database::open(self.source.clone())?.select()?;
        if let Some(count) = self.trials {
            let settings = &mut Arc::make_mut(&mut table.contents).settings;
            settings.trials = count;
            settings.check()?;
        }
        if let Some(vendors) = &self.vendors {
            // Trials learn from the other vendors too.
            table = table.with_trials()?.into_owned();
            table.keep_vendors(vendors)?;
        }
        for gap in table.gaps() {
            println!("cargo:warning={}, so it is left out", escape::comment(&gap));
        }
        let mut how = self.generator.rendering();
        how.inline = true;
        let files = render(&table, &templates, how)?.files;
        if self.out_file.is_some() && files.len() != 1 {
            return refuse(
                format!("template `{}` makes {} files", templates.name, files.len()),
                "leave `out_file` out; the files keep their names",
            );
        }
        for (name, text) in &files {
            let usual = Path::new(if name == "mod.rs" { "tunedb.rs" } else { name });
            let path = in_out_dir(self.out_file.as_deref().unwrap_or(usual))?;
            if fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
                // Cargo reruns a script that did not finish, so half a file does no harm here.
                let written = fs::create_dir_all(path.parent().unwrap_or(&path))
                    .and_then(|()| fs::write(&path, text));
                written.map_err(|error| Error::io("write the file", &path, error))?;
            }
        }
        Ok(())
    }
}

fn in_out_dir(file: &Path) -> Result<PathBuf> {
    let unset = || {
        Error::new("OUT_DIR is not set")
            .with_remedy("call this from a build script, or run `tunedb generate`")
    };
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(unset)?);
    let path = out_dir.join(file);
    if path
        .strip_prefix(&out_dir)
        .is_ok_and(|inside| inside.iter().all(|piece| piece != ".."))
    {
        return Ok(path);
    }
    Err(Error::new("a build script may write only to OUT_DIR")
        .in_file(file.display())
        .with_remedy("give `out_file` a plain name"))
}
