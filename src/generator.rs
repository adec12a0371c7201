//! Generates code and documents from a table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::answer::Request;
use crate::error::Result;
use crate::generate::{Rendering, Templates, render, version};
use crate::registry::TEMPLATES;
use crate::select::Table;

/// Renders a set of templates. A build script wants [`Builder`](crate::Builder) instead.
///
/// ```
/// let table = tunedb::Database::open("data")?.select()?;
/// let files = tunedb::Generator::new().template("markdown").render(&table)?;
/// assert!(files["devices.md"].contains("NVIDIA"));
/// # Ok::<(), tunedb::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Generator {
    pub(crate) template: Option<PathBuf>,
    pub(crate) out: Option<PathBuf>,
    pub(crate) force: bool,
    pub(crate) asked: Option<Request>,
}

impl Generator {
    /// Renders Rust, or writes the outputs that `tunedb.toml` lists.
    pub fn new() -> Self {
        Self::default()
    }

    /// The names of the built-in sets of templates.
    pub fn built_in() -> Vec<&'static str> {
        TEMPLATES.iter().map(|set| set.name).collect()
    }

    /// The version that banners name: the release, and a hash of the built-in templates and the runtime.
    pub fn version() -> &'static str {
        version(TEMPLATES)
    }

    /// `rust`, `rust-match`, `clblast`, `markdown`, `vllm`, `sglang`, or a folder of templates.
    pub fn template(mut self, template: impl AsRef<Path>) -> Self {
        self.template = Some(template.as_ref().to_owned());
        self
    }

    /// Makes the files that go by device, such as `vllm`'s, for one device alone, tuned or not. They hold what a lookup
    /// with this request gives for each kernel, so its own kernel is not read. Other devices' files stay as they are.
    pub fn for_device(mut self, request: Request) -> Self {
        self.asked = Some(request);
        self
    }

    /// Each file's text, by its path in the output folder. Kernels with a [gap](Table::gaps) are left out.
    ///
    /// # Errors
    ///
    /// If a template is missing or fails, or a kernel has no answer in some precision.
    pub fn render(&self, table: &Table) -> Result<BTreeMap<String, String>> {
        Ok(render(table, &self.templates()?, self.rendering())?.files)
    }

    pub(crate) fn rendering(&self) -> Rendering<'_> {
        Rendering {
            asked: self.asked.as_ref(),
            ..Rendering::default()
        }
    }

    pub(crate) fn templates(&self) -> Result<Templates> {
        Templates::load(
            self.template.as_deref().unwrap_or(Path::new("rust")),
            TEMPLATES,
        )
    }
}
