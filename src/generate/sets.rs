//! The sets of templates that come with tunedb.

use super::rust::matched;
use crate::answer::Request;
use crate::error::Result;
use crate::select::{KernelTable, Table};

/// Each file's path within its set, and its text.
macro_rules! embedded {
    ($set:literal: $($path:literal)*) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $set, "/", $path)))),*]
    };
}
pub(crate) use embedded;

/// A built-in set. What it adds to file names and to the context is there for users' own sets too.
pub struct BuiltIn {
    pub name: &'static str,
    pub files: &'static [(&'static str, &'static str)],
    /// What `{<name>_precision}` in a file's name runs through: each precision, and its spelling there.
    pub precisions: fn() -> Vec<(&'static str, &'static str)>,
    /// The variable of the set's name (with `_` for `-`), for one kernel's file in one precision or none.
    pub variable: Option<Variable>,
    /// For a program that finds its files by their names: what `{<name>_file}` in a template's name runs through.
    pub loader: Option<Loader>,
    /// Whether a file that starts so may be replaced, though tunedb did not write it. It is told the set in use.
    pub may_replace: fn(head: &str, set: &str) -> bool,
}

type Variable = fn(&Table, &KernelTable, Option<&str>) -> Result<tera::Value>;

pub struct Loader {
    pub files: Files,
    pub homes: &'static [Home],
}

/// One kernel's files, for all tuned devices or for the one that is asked for.
type Files = fn(&Table, &KernelTable, Option<&Request>) -> Result<Vec<File>>;

pub struct File {
    pub path: String,
    pub kernel: String,
    pub text: String,
    /// Whether it holds nothing but pins.
    pub is_pinned: bool,
    /// What lookups say of its rows.
    pub notes: Vec<String>,
}

/// Where in its own source tree the program looks for the files whose paths `start` so.
pub struct Home {
    pub start: &'static str,
    pub folder: &'static str,
    /// The variable that names a further folder for its other files, and that users may expect to find these too.
    pub elsewhere: Option<&'static str>,
}

pub const MARKDOWN: BuiltIn = BuiltIn {
    name: "markdown",
    files: embedded!("markdown": "devices.md.tera"),
    precisions: Vec::new,
    variable: None,
    loader: None,
    may_replace: |_, _| false,
};

pub const RUST: BuiltIn = BuiltIn {
    name: "rust",
    files: embedded!("rust": "mod.rs.tera" "places.rs.tera" "runtime.rs.tera" "{kernel}.rs.tera" "details/{kernel}.rs.tera" "details/.gitattributes.tera" "_trials.tera" "_host.tera"),
    ..MARKDOWN
};

pub const RUST_MATCH: BuiltIn = BuiltIn {
    name: "rust-match",
    files: embedded!("rust-match": "mod.rs.tera" "{kernel}.rs.tera"),
    variable: Some(matched),
    ..MARKDOWN
};
