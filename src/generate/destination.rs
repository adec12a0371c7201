//! An output folder, and what may be written there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::sets::Home;
use super::templates::Templates;
use crate::error::{Error, Result};
use crate::model::Settings;
use crate::project::{self, Project, Reach};

pub struct Destination {
    pub folder: PathBuf,
    pub project: Project,
    /// The database chose a folder outside its project. That takes a file of the same set there, as the user's consent.
    needs_consent: bool,
    /// The names of the database's sources that lie below the folder.
    sources: Vec<PathBuf>,
}

impl Destination {
    /// A folder that the user named, which may be anywhere.
    pub fn named(folder: PathBuf, database: &Path) -> Result<Self> {
        Ok(Self {
            folder,
            project: Project::around(database)?,
            needs_consent: false,
            sources: Vec::new(),
        })
    }

    /// A folder that the database's own files name.
    pub fn listed(folder: PathBuf, database: &Path) -> Result<Self> {
        let mut destination = Self::named(folder, database)?;
        match destination.project.reach(&destination.folder) {
            Reach::Inside => {}
            Reach::Outside => destination.needs_consent = true,
            Reach::Forbidden => {
                return Err(
                    Error::new("the output folder leads into .git, or cannot be followed")
                        .in_file(destination.folder.display())
                        .with_remedy(
                            "correct `out` in tunedb.toml or the link on its way, or pass --out",
                        ),
                );
            }
        }
        Ok(destination)
    }

    /// Keeps the output out of the sources of the database at `root`, which would read it back as results.
    pub fn beside(mut self, root: &Path, settings: &Settings) -> Result<Self> {
        for source in &settings.sources {
            let source = project::resolve(root, &source.path);
            if project::below(&source, &self.folder).is_some() {
                return Err(in_a_source(&self.folder));
            }
            self.sources.extend(project::below(&self.folder, &source));
        }
        Ok(self)
    }

    /// Goes on only if the folder is the project's, or one of `own` shows that the user has generated there before.
    pub fn check_consent(&self, mut own: impl Iterator<Item = String>) -> Result<()> {
        // The folder may be above the project, whose files prove nothing.
        let is_outside = |name| self.project.reach(&self.folder.join(name)) == Reach::Outside;
        if !self.needs_consent || own.any(is_outside) {
            return Ok(());
        }
        Err(Error::new("the output folder is outside the project, and holds no files of this template yet")
            .in_file(self.folder.display())
            .with_remedy("if you mean to write there, name it once with `tunedb generate --out`; if not, correct `out` in tunedb.toml or the link on its way"))
    }

    /// In the source tree of the program that loads them, puts each kind of file where that looks for it.
    ///
    /// Also says which files it will not find.
    pub fn place(
        &self,
        templates: &Templates,
        files: BTreeMap<String, String>,
    ) -> (BTreeMap<String, String>, Vec<String>) {
        let loader = templates
            .outputs()
            .find_map(|(_, pattern)| templates.loader_in(pattern));
        let homes = loader.map_or(&[][..], |(_, loader)| loader.homes);
        let ways = Vec::from_iter(homes.iter().map(|home| self.way_to(home)));
        let is_in_tree = ways.iter().any(Option::is_some);
        let (mut rest, mut placed, mut advice) = (files, BTreeMap::new(), Vec::new());
        for (
            Home {
                start,
                folder,
                elsewhere,
            },
            way,
        ) in homes.iter().zip(ways)
        {
            let own = Vec::from_iter(rest.extract_if(.., |name, _| name.starts_with(start)));
            match (way, elsewhere) {
                _ if own.is_empty() => {}
                (Some(way), _) => placed.extend(own.into_iter().map(|(name, text)| (format!("{way}{name}"), text))),
                _ if is_in_tree => advice.push(format!(
                    "the files `{start}...` are left out, since they belong in {folder}; generate into a folder above that too"
                )),
                (None, variable) => {
                    placed.extend(own);
                    advice.extend(variable.map(|variable| {
                        format!("the files `{start}...` are loaded only from {folder}, and not through {variable}; copy them there, or generate into that source tree")
                    }));
                }
            }
        }
        placed.append(&mut rest);
        (placed, advice)
    }

    /// The rest of the home's path with a `/` after each piece, if the folder lies on that path.
    fn way_to(&self, home: &Home) -> Option<String> {
        // Fewer pieces, such as `utils/configs`, could be anybody's.
        const TELLING: usize = 3;
        let pieces = Vec::from_iter(home.folder.split('/'));
        let end = PathBuf::from_iter(&pieces[pieces.len() - TELLING..]);
        let mut ways = (0..=pieces.len()).map(|first| {
            String::from_iter(pieces[first..].iter().map(|piece| format!("{piece}/")))
        });
        ways.find(|way| {
            self.folder
                .join(way)
                .canonicalize()
                .is_ok_and(|real| real.ends_with(&end))
        })
    }

    /// Where a generated file goes. Rendering has kept its name within the folder.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        if project::is_reserved(Path::new(name)) {
            return Err(Error::new("a template may not make a file of this name")
                .in_file(path.display())
                .with_remedy("rename the template, so that the path has no `.git` or `.pending`"));
        }
        if self
            .sources
            .iter()
            .any(|source| Path::new(name).starts_with(source))
        {
            return Err(in_a_source(&path));
        }
        project::refuse_links(&self.folder, name).map(|()| path)
    }
}

fn in_a_source(path: &Path) -> Error {
    Error::new("a folder cannot be both a source and an output")
        .in_file(path.display())
        .with_remedy("generate into another folder, or change the [[source]] in tunedb.toml")
}
