//! The commands, each with an example. Their flags live beside their code.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::{
    check, clblast, diff, edit, evaluate, explain, generate, identify, import, list, lookup,
    remove, setup, table,
};

/// Keeps GPU kernel tuning results in git, and generates lookup tables with fallbacks for untuned devices
#[derive(Parser)]
#[command(
    name = "tunedb",
    version,
    after_help = "Example:
  tunedb init
  tunedb update results/

Exit status: 0 done, 1 a check or gate failed, 2 bad usage or bad input."
)]
pub struct Cli {
    /// The database folder [default: $TUNEDB_DIR, or the nearest data/ upwards]
    #[arg(long, global = true, value_name = "DIR")]
    pub db: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make an empty database, in data/ unless --db says otherwise
    #[command(after_help = "Example:\n  tunedb init --policy portable")]
    Init(setup::Init),
    /// Import, generate, and print what changed: the one command after tuning. Without paths, mirror the sources
    #[command(after_help = "Example:\n  tunedb update results.zip\n  tunedb update")]
    Update(import::Args),
    /// Add tuner files, folders and archives to the database
    #[command(
        after_help = "Example:\n  tunedb import ~/.triton/cache --device 'NVIDIA H200' --axes m,n,k"
    )]
    Import(import::Args),
    /// Write the outputs
    #[command(after_help = "Example:\n  tunedb generate --template markdown --out docs")]
    Generate(generate::Args),
    /// Show the parameters that a device gets
    #[command(
        after_help = "Example:\n  tunedb lookup xgemm --precision f32 --device 'GeForce GTX 1080' --max-work-group 256"
    )]
    Lookup(lookup::Args),
    /// Show what a device is taken for, by which rule, and which tuned devices it learns from
    #[command(after_help = "Example:\n  tunedb identify 'AMD Radeon Graphics (RADV GFX1201)'")]
    Identify(identify::Args),
    /// List the configurations that are most worth timing on a device, in place of a tuning run
    #[command(
        after_help = "Example:\n  tunedb suggest xgemm --precision f32 --device 'GeForce RTX 5090' --count 20 --format csv"
    )]
    Suggest(lookup::Suggest),
    /// Show every row
    #[command(after_help = "Example:\n  tunedb table xdot --format csv")]
    Table(table::Args),
    /// Show what the database holds, or what to tune next
    #[command(after_help = "Example:\n  tunedb list devices")]
    List(list::Args),
    /// Show why a device gets its row: the levels tried, the runs behind it, and what was left out
    #[command(after_help = "Example:\n  tunedb explain xdot --precision f32 --vendor NVIDIA")]
    Explain(explain::Args),
    /// Compare what devices resolve to in two git revisions or folders
    #[command(
        after_help = "Example:\n  tunedb diff origin/main --format markdown --fail-on-regression 10"
    )]
    Diff(diff::Args),
    /// List everything wrong or suspicious in the database
    #[command(after_help = "Example:\n  tunedb check --format json")]
    Check(check::Args),
    /// Score the fallbacks on devices that are left out
    #[command(
        after_help = "Example:\n  tunedb evaluate xgemm --sample 0.1 --seed 1 --leave-out vendor"
    )]
    Evaluate(evaluate::Args),
    /// Write one self-contained HTML page
    #[command(after_help = "Example:\n  tunedb report --out report.html")]
    Report(generate::Report),
    /// Keep configurations from being selected; their measurements stay
    #[command(
        after_help = "Example:\n  tunedb ban xgemm --where 'GEMMK == 1 && MWG != NWG' --vendor Intel --reason 'wrong results'"
    )]
    Ban(edit::BanArgs),
    /// Fix the configuration of a device, an architecture, a vendor or the global row
    #[command(
        after_help = "Example:\n  tunedb pin xdot WGS1=128 WGS2=64 --vendor Apple --reason 'larger groups hang the driver'"
    )]
    Pin(edit::PinArgs),
    /// Delete runs
    #[command(
        after_help = "Example:\n  tunedb remove --device 'NVIDIA H200' --kernel xdot --dry-run"
    )]
    Remove(remove::Args),
    /// Add a parameter to a kernel, with the value that older runs get
    #[command(after_help = "Example:\n  tunedb add-parameter xger UNROLL --default 1")]
    AddParameter(edit::AddParameter),
    /// Take a parameter out of a kernel; its measurements stay, and old tuner files still import
    #[command(after_help = "Example:\n  tunedb remove-parameter xger WPT --value 4")]
    RemoveParameter(edit::RemoveParameter),
    /// Rename a kernel, a parameter or an axis; old tuner files still import
    #[command(
        subcommand,
        after_help = "Example:\n  tunedb rename kernel xdot dot\n  tunedb rename parameter xger WPT PER_THREAD\n  tunedb rename axis matmul m rows"
    )]
    Rename(edit::Rename),
    /// Forget which rows were kept within noise, and choose each afresh
    #[command(after_help = "Example:\n  tunedb reselect")]
    Reselect(crate::flags::Reporting),
    /// Name a kernel's current revision; runs of others count only where there is no current one
    #[command(after_help = "Example:\n  tunedb set-revision xgemm 2")]
    SetRevision(edit::SetRevision),
    /// Say that two names mean one device
    #[command(
        after_help = "Example:\n  tunedb alias 'AMD Instinct MI325 OAM' 'AMD Instinct MI325X'"
    )]
    Alias(edit::Alias),
    /// Write a small database that holds only the table, and generates the same bytes
    #[command(after_help = "Example:\n  tunedb export my-crate/tuning")]
    Export(setup::Export),
    /// Copy built-in templates into a folder, as a start for your own
    #[command(after_help = "Example:\n  tunedb templates my-templates --template markdown")]
    Templates(setup::CopyTemplates),
    /// Stand in for CLBlast's database.py, with its flags
    #[command(after_help = "Example:\n  tunedb clblast build/ CLBlast/")]
    Clblast(clblast::Args),
    /// Print shell completions
    #[command(
        after_help = "Example:\n  tunedb completions bash > ~/.local/share/bash-completion/completions/tunedb"
    )]
    Completions(setup::Completions),
}
