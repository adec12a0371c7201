//! `init`, `export`, `templates` and `completions`: commands that make something new.

use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::{Workspace, print};
use crate::codegen::Templates;
use crate::error::{Error, Result};
use crate::model::Policy;
use crate::store::{self, Wanted};
use crate::{atomic, text};

#[derive(clap::Args)]
pub struct Init {
    /// How rows are chosen
    #[arg(long, value_enum, default_value_t)]
    policy: Policy,
}

pub fn init(workspace: &Workspace, args: &Init) -> Result<()> {
    store::write::init(&workspace.root, args.policy)?;
    print::message(format!(
        "Made an empty database in {}. Next: tunedb update <tuner files>",
        workspace.root.display()
    ));
    Ok(())
}

#[derive(clap::Args)]
pub struct Export {
    /// A new folder, or an earlier export
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn export(workspace: &Workspace, args: &Export) -> Result<()> {
    let table = workspace.state(Wanted::All)?.selection.table;
    let bytes = store::write::export(&table, &args.folder)?;
    let kernels = text::count(table.kernels.len(), "kernel");
    print::message(format!(
        "Exported {kernels} to {}: {} KB",
        args.folder.display(),
        bytes.div_ceil(1000)
    ));
    Ok(())
}

#[derive(clap::Args)]
pub struct CopyTemplates {
    /// The folder to copy them into
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Which set
    #[arg(long, default_value = "rust", value_parser = Templates::BUILT_IN)]
    template: String,
}

pub fn templates(args: &CopyTemplates) -> Result<()> {
    let files = Templates::load(Path::new(&args.template), Path::new(""))?.files;
    if let Some(taken) = files
        .iter()
        .map(|(name, _)| args.folder.join(name))
        .find(|path| path.exists())
    {
        return Err(Error::new("the file exists already")
            .in_file(taken.display())
            .remedy("name another folder"));
    }
    files
        .iter()
        .try_for_each(|(name, text)| atomic::write(&args.folder.join(name), text.as_bytes()))?;
    let folder = Path::new(".").join(&args.folder);
    print::message(format!(
        "Copied {}. Next: tunedb generate --template {} --out DIR",
        text::count(files.len(), "template"),
        folder.display()
    ));
    Ok(())
}

#[derive(clap::Args)]
pub struct Completions {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub fn completions(args: &Completions) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut super::Cli::command(),
        "tunedb",
        &mut script,
    );
    print::raw(&String::from_utf8_lossy(&script))
}
