//! The commands that make one small change, and show what it does to the table.

use tunedb::{Edit, Error, Finding, NewParameter};

use crate::failure::Result;
use crate::flags::{Reporting, Where, assignments};
use crate::folder::Folder;
use crate::{diff_text, print};

#[derive(clap::Args)]
struct Trying {
    /// Show what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reporting: Reporting,
}

/// Commits an edit, unless this is a dry run. Either frees the lock, so that a slow reader of the output holds nobody up.
pub fn finish(edit: Edit, dry_run: bool) -> Result<()> {
    if !dry_run {
        // Freeing a large database takes a tenth of an import's time, and the process is about to end.
        std::mem::forget(edit.commit()?);
    }
    Ok(())
}

pub fn warn_of(faults: &[Error]) {
    for fault in faults {
        print::warning(format!("`generate` will fail: {fault}"));
    }
}

/// Makes a change that concerns one `kernel`, or all, and shows what it does to the table.
fn change(
    folder: &Folder,
    kernel: Option<&String>,
    Trying { dry_run, reporting }: &Trying,
    make: impl FnOnce(&mut Edit) -> Result<Vec<Finding>>,
) -> Result<()> {
    let mut edit = Edit::begin(folder.source(kernel.cloned().as_slice())?)?;
    make(&mut edit)?.iter().for_each(print::warning);
    let (diff, faults) = (edit.diff()?, edit.faults()?.to_vec());
    let mut files = edit.changed_settings();
    finish(edit, *dry_run)?;
    files.retain(|file| *dry_run || file.exists());
    let files = Vec::from_iter(files.iter().map(|file| file.to_string_lossy())).join(", ");
    if files.is_empty() {
        print::message("The database says so already");
    } else if *dry_run {
        print::message(format!("Dry run: would save {files}"));
    } else {
        print::message(format!("Saved {files}. Next: tunedb generate"));
    }
    warn_of(&faults);
    print::either(reporting.format, &diff, || diff_text::brief(&diff))
}

#[derive(clap::Args)]
pub struct BanArgs {
    /// The kernel's name
    kernel: String,
    /// A condition over the parameters
    #[arg(long = "where", value_name = "EXPR")]
    condition: String,
    /// Why, for whoever reads it next
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    trying: Trying,
    #[command(flatten)]
    place: Where,
}

pub fn ban(folder: &Folder, args: &BanArgs) -> Result<()> {
    change(folder, Some(&args.kernel), &args.trying, |edit| {
        let scope = args.place.strict_scope()?;
        Ok(edit.ban(&args.kernel, &args.condition, scope, &args.reason)?)
    })
}

#[derive(clap::Args)]
pub struct PinArgs {
    /// The kernel's name
    kernel: String,
    /// A value for every parameter
    #[arg(required = true, value_name = "NAME=VALUE")]
    params: Vec<String>,
    /// Why, for whoever reads it next
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    trying: Trying,
    #[command(flatten)]
    place: Where,
}

pub fn pin(folder: &Folder, args: &PinArgs) -> Result<()> {
    change(folder, Some(&args.kernel), &args.trying, |edit| {
        let (params, scope) = (assignments("", &args.params)?, args.place.strict_scope()?);
        Ok(edit.pin(&args.kernel, params, scope, &args.reason)?)
    })
}

#[derive(clap::Args)]
pub struct AddParameter {
    /// The kernel's name
    kernel: String,
    /// The new parameter's name
    name: String,
    /// The value that older runs get
    #[arg(
        long,
        value_name = "VALUE",
        required_unless_present = "optional",
        allow_negative_numbers = true
    )]
    default: Option<String>,
    /// Older runs go without it
    #[arg(long, conflicts_with = "default")]
    optional: bool,
    /// integer, bool, float or string [default: that of the value]
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// The part that it belongs to, if the kernel has parts
    #[arg(long)]
    part: Option<String>,
    #[command(flatten)]
    trying: Trying,
}

pub fn add_parameter(folder: &Folder, args: &AddParameter) -> Result<()> {
    let mut parameter = NewParameter::new(&args.name, args.default.as_deref().unwrap_or_default());
    if let Some(kind) = &args.kind {
        parameter = parameter.of_type(kind);
    }
    if let Some(part) = &args.part {
        parameter = parameter.part(part);
    }
    change(folder, Some(&args.kernel), &args.trying, |edit| {
        edit.add_parameter(&args.kernel, &parameter)?;
        Ok(Vec::new())
    })
}

#[derive(clap::Args)]
pub struct SetRevision {
    /// The kernel's name
    kernel: String,
    /// As `import --revision` gives it
    revision: String,
    #[command(flatten)]
    trying: Trying,
}

pub fn set_revision(folder: &Folder, args: &SetRevision) -> Result<()> {
    change(folder, Some(&args.kernel), &args.trying, |edit| {
        edit.set_revision(&args.kernel, &args.revision)?;
        Ok(Vec::new())
    })
}

#[derive(clap::Args)]
pub struct Alias {
    /// The other name
    alias: String,
    /// The name to show
    name: String,
    #[command(flatten)]
    trying: Trying,
}

pub fn alias(folder: &Folder, args: &Alias) -> Result<()> {
    change(folder, None, &args.trying, |edit| {
        edit.alias(&args.alias, &args.name)?;
        Ok(Vec::new())
    })
}

#[derive(clap::Args)]
pub struct RemoveParameter {
    /// The kernel's name
    kernel: String,
    /// The parameter's name
    name: String,
    /// The value that the kernel now has built in; only measurements at it count [default: each configuration's best]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    value: Option<String>,
    #[command(flatten)]
    trying: Trying,
}

pub fn remove_parameter(folder: &Folder, args: &RemoveParameter) -> Result<()> {
    let value = args.value.as_deref().unwrap_or_default();
    change(folder, Some(&args.kernel), &args.trying, |edit| {
        Ok(edit.remove_parameter(&args.kernel, &args.name, value)?)
    })
}

#[derive(clap::Subcommand)]
pub enum Rename {
    /// Rename a kernel
    Kernel(Names),
    /// Rename one of a kernel's parameters
    Parameter(Member),
    /// Rename one of a kernel's size axes
    Axis(Member),
}

#[derive(clap::Args)]
pub struct Names {
    /// Its name now
    old: String,
    /// The name to give it
    new: String,
    #[command(flatten)]
    trying: Trying,
}

#[derive(clap::Args)]
pub struct Member {
    /// The kernel's name
    kernel: String,
    #[command(flatten)]
    names: Names,
}

pub fn rename(folder: &Folder, args: &Rename) -> Result<()> {
    let (kernel, names) = match args {
        Rename::Kernel(names) => (&names.old, names),
        Rename::Parameter(member) | Rename::Axis(member) => (&member.kernel, &member.names),
    };
    change(folder, Some(kernel), &names.trying, |edit| {
        match args {
            Rename::Kernel(_) => edit.rename_kernel(kernel, &names.new),
            Rename::Parameter(_) => edit.rename_parameter(kernel, &names.old, &names.new),
            Rename::Axis(_) => edit.rename_axis(kernel, &names.old, &names.new),
        }?;
        Ok(Vec::new())
    })
}

pub fn reselect(folder: &Folder, reporting: &Reporting) -> Result<()> {
    let mut edit = Edit::begin(folder.source(&[])?)?;
    edit.reselect()?;
    let diff = edit.diff()?;
    edit.commit()?;
    print::message("No row is kept now. Next: tunedb generate");
    print::either(reporting.format, &diff, || diff_text::brief(&diff))
}
