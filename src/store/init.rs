//! Makes an empty database.

use std::path::Path;

use super::files::LOCK;
use super::layout::{GIT_IGNORE, NOT_IGNORED, OVERRIDES, SETTINGS};
use super::toml_text;
use crate::atomic;
use crate::error::{Error, Result};

const GIT_ATTRIBUTES: &str = "* text=auto eol=lf\n# Reviewers read `tunedb diff`, so measurements may stay folded.\n*.csv linguist-generated\n";

pub fn init(root: &Path, policy: &str, keep_within_percent: u32) -> Result<()> {
    if root.join(SETTINGS).exists() {
        let error = Error::new("there is a database here already").in_file(root.display());
        return Err(error.with_remedy("import into it, or name another folder with --db"));
    }
    std::fs::create_dir_all(root).map_err(|error| Error::io("make the folder", root, error))?;
    // The settings come last: until they exist, this is no database.
    let settings = toml_text::settings(policy, keep_within_percent);
    let files = [
        (LOCK, ""),
        (".gitattributes", GIT_ATTRIBUTES),
        (GIT_IGNORE, NOT_IGNORED),
        (OVERRIDES, toml_text::OVERRIDES),
        (SETTINGS, &settings),
    ];
    let mut missing = files
        .into_iter()
        .filter(|(name, _)| !root.join(name).exists());
    missing.try_for_each(|(name, text)| atomic::write(&root.join(name), text.as_bytes()))
}
