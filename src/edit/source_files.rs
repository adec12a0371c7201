//! Finds the files of a database's sources.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::git::Git;
use crate::hash::StableHash;
use crate::import::{Opened, is_wanted, limits, open_file};
use crate::model::Settings;
use crate::parallel;
use crate::project::{self, Project, Reach};
use crate::store::is_database_path;
use crate::store::layout::SETTINGS;

/// Where the sources' files are. Nothing else in a mirror reads any, so they need not be those of the work tree.
pub trait Tree: Sync {
    /// The path of each file in a source, which may itself be one.
    fn files(&self, source: &Path) -> Result<Vec<PathBuf>>;
    fn open(&self, path: &Path) -> Result<Opened<'_>>;
    /// Those of these names, from the project's top, that a commit of the database would leave behind.
    fn ignored<'n>(&self, names: &[&'n str]) -> Vec<&'n str>;
}

/// The files on disk.
pub struct WorkTree {
    project: Project,
    /// The name of `tunedb.toml` from the project's top.
    settings: String,
}

impl WorkTree {
    pub fn around(root: &Path) -> Result<Self> {
        let project = Project::around(root)?;
        let settings = project.relative(root).unwrap_or_default().join(SETTINGS);
        let settings = project::slashed(&settings);
        Ok(Self { project, settings })
    }
}

impl Tree for WorkTree {
    fn files(&self, source: &Path) -> Result<Vec<PathBuf>> {
        Git::new(&self.project, source).require_checked_out(|_| true)?;
        if !source.exists() {
            // To take it for empty would cost all of its runs, for a slip of the pen.
            return Err(Error::not_found("the source is missing").in_file(source.display()).with_remedy(
                "correct its `path` in tunedb.toml; if all its files are gone, make the folder again, or delete the entry",
            ));
        }
        let (mut files, budget) = (Vec::new(), limits::Budget::default());
        let entries = WalkDir::new(source).follow_links(true).into_iter();
        for entry in entries.filter_entry(is_wanted) {
            budget
                .spend(limits::Amount::Files, 1)
                .map_err(|error| error.in_file(source.display()))?;
            let entry = match entry {
                Ok(entry) => entry,
                // A link that loops or leads nowhere holds no results.
                Err(error) if error.path().is_none_or(Path::is_symlink) => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(source).to_owned();
                    return Err(Error::io("read it", &path, error.into()));
                }
            };
            if entry.path_is_symlink() && entry.depth() > 0 {
                self.project
                    .check_links(source, &project::name_in(source, entry.path()))?;
            }
            if entry.file_type().is_file() {
                files.push(entry.into_path());
            }
        }
        Ok(files)
    }

    fn open(&self, path: &Path) -> Result<Opened<'_>> {
        open_file(path)
    }

    fn ignored<'n>(&self, names: &[&'n str]) -> Vec<&'n str> {
        let git = Git::new(&self.project, self.project.top());
        let mut ignored = git.would_ignore(names);
        // A database that is itself ignored reaches no other checkout.
        if !ignored.is_empty() && !git.would_ignore(&[&self.settings]).is_empty() {
            ignored.clear();
        }
        ignored
    }
}

/// One of the files of a source.
pub struct SourceFile {
    pub path: PathBuf,
    /// Its place among the settings' sources.
    pub source: usize,
    /// A hash of its content, and of the options that it is read with.
    content: u64,
}

/// The files of all sources.
pub struct SourceFiles {
    /// By their names from the project's top. A file in two sources belongs to the inner.
    pub by_name: BTreeMap<String, SourceFile>,
    /// Each source's name, place and path, the outer of two first.
    folders: Folders,
}

type Folders = BTreeMap<PathBuf, (usize, PathBuf)>;

impl SourceFiles {
    pub fn find(root: &Path, settings: &Settings, tree: &dyn Tree) -> Result<Self> {
        let (folders, mut by_name) = (folders(root, settings)?, BTreeMap::new());
        for (name, (source, folder)) in &folders {
            let mut options = StableHash::new();
            for (option, values) in &settings.sources[*source].options {
                options.text(option);
                values.iter().for_each(|value| _ = options.text(value));
            }
            let paths = tree.files(folder)?;
            let prints = parallel::try_map(&paths, |path| fingerprint(tree, path))?;
            for (path, print) in paths.into_iter().zip(prints) {
                let mut hash = StableHash::new();
                let content = hash.number(options.finish()).number(print).finish();
                let (name, source) = (join(name, folder, &path), *source);
                by_name.insert(
                    name,
                    SourceFile {
                        path,
                        source,
                        content,
                    },
                );
            }
        }
        Ok(Self { by_name, folders })
    }

    /// The file of this name, or those in the folder of this name.
    pub fn under(&self, name: &str) -> impl Iterator<Item = (&String, &SourceFile)> {
        let file = self.by_name.get_key_value(name);
        let below = file.is_none().then(|| {
            let folder = format!("{name}/").trim_start_matches('/').to_owned();
            let below = self.by_name.range(folder.clone()..);
            below.take_while(move |(name, _)| name.starts_with(&folder))
        });
        file.into_iter().chain(below.into_iter().flatten())
    }

    /// A hash of all that is [`under`](Self::under) a name.
    pub fn content(&self, name: &str) -> u64 {
        let mut hash = StableHash::new();
        for (name, file) in self.under(name) {
            hash.text(name).number(file.content);
        }
        hash.finish()
    }

    /// The name of the file or folder that a reader's path is in, as that of an archive's member is in the archive.
    pub fn owner(&self, path: &str) -> String {
        let path = Path::new(path);
        let mut sources = self.folders.iter().rev();
        let Some((name, (_, folder))) = sources.find(|(_, (_, folder))| path.starts_with(folder))
        else {
            return String::new();
        };
        let name = join(name, folder, path);
        let mut above = name.match_indices('/').map(|(end, _)| &name[..end]);
        above
            .find(|above| self.by_name.contains_key(*above))
            .unwrap_or(&name)
            .to_owned()
    }

    /// Whether a source would have a file or folder of this name, and has none.
    pub fn is_missing(&self, name: &str) -> bool {
        let mut folders = self.folders.keys();
        self.under(name).next().is_none() && folders.any(|own| Path::new(name).starts_with(own))
    }
}

/// The name of `path`, which is in the `folder` of this `name`.
fn join(name: &Path, folder: &Path, path: &Path) -> String {
    project::slashed(&name.join(path.strip_prefix(folder).unwrap_or(path)))
}

fn folders(root: &Path, settings: &Settings) -> Result<Folders> {
    let project = Project::around(root)?;
    let mut folders = BTreeMap::new();
    for (source, entry) in settings.sources.iter().enumerate() {
        let path = project::resolve(root, &entry.path);
        let refusal = |cause: &str, remedy: &str| {
            let error = Error::new(format!("the source `{}` {cause}", entry.path));
            Err(error
                .in_file(&settings.file)
                .at_line(entry.line)
                .with_remedy(remedy))
        };
        let name = (project.reach(&path) == Reach::Inside).then(|| project.relative(&path));
        let Some(name) = name.flatten() else {
            return refusal(
                "leads out of the project, into .git, or nowhere",
                "move it into the project, or `tunedb import` it by hand",
            );
        };
        let inside = project::below(root, &path).map(|below| project::slashed(&below));
        if inside.is_some_and(|name| name.is_empty() || is_database_path(&name)) {
            return refusal(
                "is part of the database",
                "paths start at the database's folder, so write one such as \"../results\"",
            );
        }
        let mut outs = settings
            .outputs
            .iter()
            .map(|output| project::resolve(root, &output.out));
        if let Some(out) = outs.find(|out| project::below(&path, out).is_some()) {
            let cause = format!(
                "holds {}, and a folder cannot be both a source and an output",
                out.display()
            );
            return refusal(&cause, "generate into another folder");
        }
        if folders.insert(name, (source, path)).is_some() {
            return refusal("is listed twice", "keep one entry");
        }
    }
    Ok(folders)
}

/// Tells one content of a file from another, whatever line ends git has checked it out with.
fn fingerprint(tree: &dyn Tree, path: &Path) -> Result<u64> {
    let mut reader = BufReader::with_capacity(1 << 16, tree.open(path)?.0);
    let mut crc = crc32fast::Hasher::new();
    loop {
        let bytes = reader
            .fill_buf()
            .map_err(|error| Error::io("read the file", path, error))?;
        if bytes.is_empty() {
            return Ok(crc.finalize().into());
        }
        // Searching is many times faster than splitting.
        if bytes.contains(&b'\r') {
            let pieces = bytes.split(|&byte| byte == b'\r');
            pieces.for_each(|piece| crc.update(piece));
        } else {
            crc.update(bytes);
        }
        reader.consume(reader.buffer().len());
    }
}
