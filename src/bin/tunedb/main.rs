//! The `tunedb` command: arguments and printing, on the library's public API alone.

mod args;
mod check;
mod clblast;
mod diff;
mod diff_groups;
mod diff_markdown;
mod diff_text;
mod diff_words;
mod edit;
mod evaluate;
mod explain;
mod failure;
mod flags;
mod folder;
mod generate;
mod identify;
mod import;
mod import_text;
mod list;
mod lookup;
mod print;
mod remove;
mod setup;
mod table;
#[allow(dead_code)]
#[path = "../../text.rs"]
mod text;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Cli, Command};
use failure::{Passed, Result};
use folder::Folder;

// With the system's allocator, a large database spends a quarter of its time in `malloc` and in page faults.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Cli { db, command } = Cli::parse();
    let error = match run(command, &Folder(db)) {
        Ok(passed) => return ExitCode::from(u8::from(!passed)),
        Err(error) => error,
    };
    let own = error.downcast_ref::<tunedb::Error>();
    match own {
        Some(own) => own.clone().split().iter().for_each(print::error),
        None => print::error(&error),
    }
    let is_unmet = own.is_some_and(|own| own.kind() == tunedb::ErrorKind::NothingFits);
    ExitCode::from(if is_unmet { 1 } else { 2 })
}

fn run(command: Command, folder: &Folder) -> Result<Passed> {
    match command {
        Command::Generate(args) => return generate::run(folder, &args),
        Command::Diff(args) => return diff::run(folder, &args),
        Command::Check(args) => return check::run(folder, &args),
        Command::Init(args) => setup::init(folder, &args),
        Command::Import(args) => import::run(folder, &args, false),
        Command::Update(args) => import::run(folder, &args, true),
        Command::Lookup(args) => lookup::run(folder, &args),
        Command::Identify(args) => identify::run(folder, &args),
        Command::Suggest(args) => lookup::suggest(folder, &args),
        Command::Table(args) => table::run(folder, &args),
        Command::List(args) => list::run(folder, &args),
        Command::Explain(args) => explain::run(folder, &args),
        Command::Evaluate(args) => evaluate::run(folder, &args),
        Command::Report(args) => generate::report(folder, &args),
        Command::Ban(args) => edit::ban(folder, &args),
        Command::Pin(args) => edit::pin(folder, &args),
        Command::Remove(args) => remove::run(folder, &args),
        Command::AddParameter(args) => edit::add_parameter(folder, &args),
        Command::RemoveParameter(args) => edit::remove_parameter(folder, &args),
        Command::Rename(args) => edit::rename(folder, &args),
        Command::Reselect(args) => edit::reselect(folder, &args),
        Command::SetRevision(args) => edit::set_revision(folder, &args),
        Command::Alias(args) => edit::alias(folder, &args),
        Command::Export(args) => setup::export(folder, &args),
        Command::Templates(args) => setup::templates(&args),
        Command::Clblast(args) => clblast::run(&args),
        Command::Completions(args) => setup::completions(&args, Cli::command()),
    }
    .map(|()| true)
}
