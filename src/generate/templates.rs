//! A set of Tera templates: built in, or a user's folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tera::Tera;
use walkdir::WalkDir;

use super::sets::{BuiltIn, Loader};
use super::split::Pattern;
use crate::error::{Error, ErrorKind, Result};
use crate::project::{self, Project};
use crate::text;

/// If a set has this template, it gives each file's path. Where it gives nothing, the file is not made.
pub const PATH: &str = "_{path}.tera";

pub struct Templates {
    /// The built-in set's name, or the folder's.
    pub name: String,
    pub folder: Option<PathBuf>,
    /// Each template's path within the set, and its text.
    pub files: Vec<(String, String)>,
    pub built_in: &'static [BuiltIn],
}

impl Templates {
    /// `which` names one of `built_in`, or else a folder.
    pub fn load(which: &Path, built_in: &'static [BuiltIn]) -> Result<Self> {
        let Some(set) = built_in.iter().find(|set| which.as_os_str() == set.name) else {
            return Self::from_folder(which, &Project::around(which)?, built_in);
        };
        let files = set
            .files
            .iter()
            .map(|(path, text)| ((*path).to_owned(), text.replace("\r\n", "\n")));
        Ok(Self {
            name: set.name.to_owned(),
            folder: None,
            files: files.collect(),
            built_in,
        })
    }

    pub fn name_of(which: &Path) -> String {
        which.file_name().unwrap_or_default().display().to_string()
    }

    /// The folder's links may lead no further than `project`.
    pub fn from_folder(
        folder: &Path,
        project: &Project,
        built_in: &'static [BuiltIn],
    ) -> Result<Self> {
        let name = Self::name_of(folder);
        if !folder.is_dir() {
            let error = Error::not_found("neither a folder nor a built-in template")
                .in_file(folder.display());
            return Err(
                error.with_remedy(text::suggest(&name, built_in.iter().map(|set| set.name)))
            );
        }
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry =
                entry.map_err(|error| Error::io("list the folder", folder, error.into()))?;
            let path = entry.path();
            if path.extension() == Some("tera".as_ref()) && path.is_file() {
                let name = project::name_in(folder, path);
                project.check_links(folder, &name)?;
                let bytes = std::fs::read(path)
                    .map_err(|error| Error::io("read the template", path, error))?;
                files.push((name, text::decode(&bytes).replace("\r\n", "\n")));
            }
        }
        let templates = Self {
            name,
            folder: Some(folder.to_owned()),
            files,
            built_in,
        };
        if templates.outputs().next().is_none() {
            return Err(Error::new("the folder holds no template")
                .in_file(folder.display())
                .with_remedy("name a template after its output, with .tera added; `tunedb templates DIR` gives a start"));
        }
        Ok(templates)
    }

    /// Each template that makes files, with the pattern of their paths. One that starts with `_` is only included.
    pub(super) fn outputs(&self) -> impl Iterator<Item = (&str, Pattern<'_>)> {
        let names = self.files.iter().map(|(name, _)| name.as_str());
        let whole = names.filter(|name| {
            let name = name.rsplit('/').next().unwrap_or(name);
            // Other names with a leading dot are editors' scratch files.
            name == ".gitattributes.tera" || !name.starts_with(['_', '.'])
        });
        whole.filter_map(|name| Some((name, Pattern(name.strip_suffix(".tera")?))))
    }

    /// The placeholder in a template's name that stands for each file of some program's loader, and that loader.
    pub(super) fn loader_in(&self, pattern: Pattern<'_>) -> Option<(String, &'static Loader)> {
        let sets = self.built_in.iter();
        let mut loaders =
            sets.filter_map(|set| Some((format!("{}_file", set.name), set.loader.as_ref()?)));
        loaders.find(|(placeholder, _)| pattern.has(placeholder))
    }

    /// Whether some file is made from more than one kernel's rows.
    pub fn joins_kernels(&self) -> Result<bool> {
        let tera = self.compile()?;
        let joins = |(template, pattern): (&str, Pattern<'_>)| {
            let is_by_kernel = pattern.has("kernel") || self.loader_in(pattern).is_some();
            let is_of_all = |name: &&str| {
                matches!(*name, "kernels" | "devices") || *name == "rows" && !is_by_kernel
            };
            let read = self.variables(&tera, template);
            !is_by_kernel && pattern.splits_rows()
                || read.is_ok_and(|read| read.iter().any(is_of_all))
        };
        Ok(tera.contains_template(PATH) || self.outputs().any(joins))
    }

    pub(super) fn compile(&self) -> Result<Tera> {
        let mut tera = Tera::new();
        super::filters::register(&mut tera);
        tera.add_raw_templates(self.files.iter().map(|(name, text)| (name, text)))
            .map_err(|error| self.locate(&error))?;
        Ok(tera)
    }

    /// The variables that a template may read.
    pub(super) fn variables<'a>(&self, tera: &'a Tera, template: &str) -> Result<HashSet<&'a str>> {
        let mut read = tera
            .get_template_variables(template)
            .map_err(|error| self.locate(&error))?;
        // Tera takes a variable for the template's own once it is set anywhere, even in a branch that is not taken.
        let is_set = |name: &&str| {
            self.files
                .iter()
                .any(|(_, text)| text.contains(&format!("set {name} ")))
        };
        read.extend(["rows", "devices"].into_iter().filter(is_set));
        Ok(read)
    }

    pub(super) fn locate(&self, error: &tera::Error) -> Error {
        let folder = self
            .folder
            .clone()
            .unwrap_or_else(|| self.name.clone().into());
        let located = match error.kind() {
            tera::ErrorKind::SyntaxError(report) | tera::ErrorKind::RenderingError(report) => {
                Error::new(report.message())
                    .in_file(folder.join(report.filename()).display())
                    .at(report.span().start_line, report.span().start_col + 1)
            }
            _ => Error::new(error).in_file(folder.display()),
        };
        located
            .of_kind(ErrorKind::Template)
            .with_remedy("correct the template; it is Tera 2, with the context of docs/outputs.md")
    }
}
