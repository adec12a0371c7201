//! Compares two databases: their tables, their findings, and the template folders that their outputs name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::change::Diff;
use super::findings::brought;
use super::touched::touched;
use crate::database::Database;
use crate::error::Result;
use crate::generate::Templates;
use crate::project::{Project, Reach};
use crate::registry::TEMPLATES;
use crate::store::{self, Files};
use crate::text;

impl Database {
    /// As [`Table::diff`](crate::Table::diff), with the findings that `new` brings, and which of the outputs' own
    /// templates differ. Only the kernels that may differ are selected.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn diff(&self, new: &Database) -> Result<Diff> {
        let are_whole = self.contents.only.is_none() && new.contents.only.is_none();
        let only = if are_whole { touched(self, new)? } else { None };
        let select = |side: &Self| {
            let mut side = side.clone();
            if only.is_some() {
                Arc::make_mut(&mut side.contents).only.clone_from(&only);
            }
            side.select()
        };
        let (before, after) = rayon::join(|| select(self), || select(new));
        let (before, after) = (before?, after?);
        let (mut diff, findings) = rayon::join(|| before.diff(&after), || brought(&before, &after));
        diff.findings = findings?;
        let [old_sets, new_sets] = [self, new].map(|side| {
            BTreeSet::from_iter(
                side.contents
                    .settings
                    .outputs
                    .iter()
                    .map(|output| &output.template),
            )
        });
        for &name in old_sets.intersection(&new_sets) {
            // A copy of a database's folder may well have come without its templates.
            let Some(old) = self.templates(name) else {
                continue;
            };
            let new = new.templates(name).unwrap_or_default();
            let mut files = Vec::from_iter(BTreeSet::from_iter(old.keys().chain(new.keys())));
            files.retain(|&file| old.get(file) != new.get(file));
            if !files.is_empty() {
                let line = format!(
                    "Templates changed in `{name}`: {}",
                    text::some_of(&files, 8)
                );
                diff.summary.other_changes.insert(0, line);
            }
        }
        Ok(diff)
    }

    /// Each template's text by its path. None for a built-in set, and for a folder that `generate` could not read.
    fn templates(&self, name: &str) -> Option<BTreeMap<String, String>> {
        let (root, revision) = self.origin.as_ref()?;
        let (project, folder) = (Project::around(root).ok()?, root.join(name));
        if TEMPLATES.iter().any(|set| set.name == name) || project.reach(&folder) != Reach::Inside {
            return None;
        }
        let Some(revision) = revision else {
            let found = Templates::from_folder(&folder, &project, TEMPLATES).ok()?;
            return Some(found.files.into_iter().collect());
        };
        let files = store::git::read(&folder, revision).ok()?;
        let paths = files.paths().filter(|path| path.ends_with(".tera"));
        paths
            .map(|path| Some((path.clone(), files.text(path).ok()??)))
            .collect()
    }
}
