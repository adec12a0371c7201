//! `diff`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use tunedb::{Database, Diff, Gate, Mirror};

use crate::diff_markdown::markdown;
use crate::diff_text::{Length, text};
use crate::failure::{Passed, Result, refuse};
use crate::folder::{self, Folder};
use crate::print;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// A git revision or a database folder
    old: String,
    /// The same [default: the working database]
    new: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List new and removed rows one by one, however many there are
    #[arg(long)]
    all: bool,
    /// Exit with 1 if a change is slower by more than this, leaves a device no answer, or brings a finding
    #[arg(long, value_name = "PERCENT")]
    fail_on_regression: Option<f64>,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    diff: &'a Diff,
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: &'a Option<Gate<'a>>,
}

fn database_folder(name: &str) -> Option<PathBuf> {
    let mut paths = [name.into(), Path::new(name).join(folder::USUAL)].into_iter();
    paths.find(|path| folder::is_database(path))
}

/// `name` is a database folder, a project that holds one, or a git revision.
fn side(folder: &Folder, name: Option<&str>, is_old: bool) -> Result<Database> {
    let mirror = Mirror::new().skip_bad(is_old);
    Ok(match (name.and_then(database_folder), name) {
        // A pull request could commit such a folder, and be compared with its own copy.
        (Some(_), Some(name)) if is_revision(folder, name) => {
            return refuse(
                format!("`{name}` is both a folder and a git revision"),
                &format!("write ./{name} for the folder, or delete it"),
            );
        }
        // A copy of a database's folder would take today's sources for its own.
        (Some(path), _) if is_old => Database::open(folder::source(&path))?,
        (Some(path), _) => mirror.open(folder::source(&path), None)?,
        (None, revision) => match (mirror.open(folder.source(&[])?, revision), revision) {
            // The past cannot be corrected, and the commit that mends a source needs its diff too.
            (Err(_), Some(revision)) if is_old => Database::open_at(folder.source(&[])?, revision)?,
            (opened, _) => opened?,
        },
    })
}

fn is_revision(folder: &Folder, name: &str) -> bool {
    folder
        .source(&[])
        .is_ok_and(|source| Database::open_at(source, name).is_ok())
}

pub fn run(folder: &Folder, args: &Args) -> Result<Passed> {
    if args
        .fail_on_regression
        .is_some_and(|percent| !(0.0..f64::INFINITY).contains(&percent))
    {
        return refuse(
            "--fail-on-regression needs a percentage",
            "give a number of 0 or more",
        );
    }
    let [old, new] = if args.new.is_none() && database_folder(&args.old).is_none() {
        Mirror::new().open_both(folder.source(&[])?, &args.old)?
    } else {
        let (old, new) = rayon::join(
            || side(folder, Some(&args.old), true),
            || side(folder, args.new.as_deref(), false),
        );
        [old?, new?]
    };
    let diff = old.diff(&new)?;
    // Freeing two large databases takes a while, and the process is about to end.
    std::mem::forget((old, new));
    let gate = args.fail_on_regression.map(|percent| diff.gate(percent));
    match args.format {
        Format::Json => print::json(&Output {
            diff: &diff,
            gate: &gate,
        }),
        Format::Markdown => print::raw(&markdown(&diff, gate.as_ref(), args.all)),
        Format::Text if args.all => print::text(&text(&diff, gate.as_ref(), Length::All)),
        Format::Text => print::text(&text(&diff, gate.as_ref(), Length::Usual)),
    }?;
    Ok(gate.is_none_or(|gate| gate.passes()))
}
