//! Asks git about a project.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::project::{Project, slashed};

/// git, for the files under one folder.
pub struct Git<'a> {
    work_tree: Option<&'a Path>,
    folder: &'a Path,
    /// The folder's path from where git runs.
    below: PathBuf,
}

impl<'a> Git<'a> {
    pub fn new(project: &'a Project, folder: &'a Path) -> Self {
        let work_tree = project.work_tree();
        let below = work_tree.and_then(|_| project.relative(folder));
        Self {
            work_tree,
            folder,
            below: below.unwrap_or_default(),
        }
    }

    /// The name in the folder of a path that git has listed. git may spell the folder itself in another way.
    pub fn name<'p>(&self, path: &'p str) -> &'p str {
        let pieces = path.splitn(self.below.iter().count() + 1, '/');
        pieces.last().unwrap_or(path)
    }

    /// What the command prints.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
        let failed = |error: std::io::Error| {
            Error::new(format!("cannot run git: {error}"))
                .caused_by(error)
                .with_remedy("install git")
        };
        let mut command = Command::new("git");
        if self.work_tree.is_some() {
            // A hook has these set, for the folder that it starts in and for a commit's temporary index.
            for variable in ["DIR", "COMMON_DIR", "WORK_TREE", "INDEX_FILE"] {
                command.env_remove(format!("GIT_{variable}"));
            }
        }
        // Below the top, committed files could pose as a bare repository, whose settings name programs to run.
        command
            .current_dir(self.work_tree.unwrap_or(self.folder))
            .args(["-c", "safe.bareRepository=explicit"])
            .args(["--literal-pathspecs", "--no-optional-locks"])
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().map_err(failed)?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // git answers while it reads, so one thread for both would deadlock.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output().map_err(failed)
        })?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(Error::not_found(complaint.trim())),
        }
    }

    /// The entries that a command lists for `name`, or for the whole folder if that is empty.
    pub fn list(&self, arguments: &[&str], name: &str) -> Result<Vec<String>> {
        let mut path = OsString::from("./");
        path.extend(self.below.iter().flat_map(|piece| [piece, "/".as_ref()]));
        path.push(name);
        let mut arguments: Vec<&OsStr> = arguments.iter().map(OsStr::new).collect();
        arguments.insert(1, "-z".as_ref());
        arguments.extend(["--".as_ref(), path.as_os_str()]);
        let listing = self.run(&arguments, b"")?;
        let listing = String::from_utf8_lossy(&listing);
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// A name of the folder, as git takes it.
    fn path(&self, name: &str) -> String {
        format!("./{}", slashed(&self.below.join(name)))
    }

    /// Whether a file or folder was made on this machine, so that no part of it came with a commit.
    pub fn is_local(&self, name: &str) -> Result<bool> {
        if self.work_tree.is_none() {
            return Ok(true);
        }
        // git must name it as untracked: under another spelling, or as a submodule, it would name nothing.
        let entries = self.list(&["ls-files", "-t", "--cached", "--others"], name)?;
        Ok(!entries.is_empty() && entries.iter().all(|entry| entry.starts_with("? ")))
    }

    /// The names of the files that `git add` would pass over.
    pub fn ignored(&self) -> Result<Vec<String>> {
        if self.work_tree.is_none() {
            return Ok(Vec::new());
        }
        let command = ["ls-files", "--others", "--ignored", "--exclude-standard"];
        let paths = self.list(&command, "")?;
        Ok(paths.iter().map(|path| self.name(path).into()).collect())
    }

    /// Those of these names that `git add` would pass over, whether or not there is such a file.
    pub fn would_ignore<'n>(&self, names: &[&'n str]) -> Vec<&'n str> {
        if self.work_tree.is_none() || names.is_empty() {
            return Vec::new();
        }

        let paths = String::from_iter(names.iter().map(|name| self.path(name) + "\0"));
        // This command takes no patterns, and fails where it has nothing to list.
        let command = ["--no-literal-pathspecs", "check-ignore", "-z", "--stdin"];
        let listing = self.run(&command, paths.as_bytes()).unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let ignored = BTreeSet::from_iter(listing.split('\0'));
        let is_ignored = |name: &&str| ignored.contains(&*self.path(name));
        names.iter().copied().filter(is_ignored).collect()
    }

    /// An error if a sparse checkout has left out a file that `matters`, which would look as if it had been deleted.
    pub fn require_checked_out(&self, matters: impl Fn(&str) -> bool) -> Result<()> {
        if !self.work_tree.is_some_and(may_be_sparse) {
            return Ok(());
        }
        let entries = self.list(&["ls-files", "-t"], "")?;
        let skipped = entries.iter().filter_map(|entry| entry.strip_prefix("S "));
        let mut names = skipped.map(|path| self.name(path));
        match names.find(|name| matters(name) && !self.folder.join(name).exists()) {
            None => Ok(()),
            Some(name) => Err(Error::new("the sparse checkout lacks this file, and tunedb needs all of its folder")
                .in_file(self.folder.join(name).display())
                .with_remedy(format!(
                    "run `git sparse-checkout add {}` at the top of the work tree, or `git sparse-checkout disable`",
                    self.below.display()
                ))),
        }
    }

    /// The names of the files that git could restore as they are.
    pub fn unmodified(&self) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        if self.work_tree.is_some() {
            // A modified file is listed twice: with `H`, and then with `C`.
            for entry in self.list(&["ls-files", "-v", "--cached", "--modified"], "")? {
                let name = self.name(entry.get(2..).unwrap_or_default());
                if entry.starts_with('H') {
                    names.insert(name.to_owned());
                } else {
                    names.remove(name);
                }
            }
        }
        Ok(names)
    }
}

/// Few checkouts are, and this spares the others a run of git for every lookup and build.
fn may_be_sparse(work_tree: &Path) -> bool {
    // In a linked work tree or a submodule, `.git` is a file that names the folder.
    let link = std::fs::read_to_string(work_tree.join(".git")).unwrap_or_default();
    let folder = link.strip_prefix("gitdir:").map_or(".git", str::trim);
    work_tree.join(folder).join("info/sparse-checkout").exists()
}
