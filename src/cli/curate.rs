//! `ban`, `pin`, `remove`, `add-parameter`, `set-revision` and `alias`.

use serde_json::json;

use super::flags::{Reporting, Where, assignments};
use super::{Workspace, changes, list, print};
use crate::error::{Error, Result};
use crate::expr::Expr;
use crate::model::{Ban, Database, Kernel, Parameter, Pin, Rule, Type, Value};
use crate::removal::{self, Filter};
use crate::review::check::overrides::{unused_bans, unused_pins};
use crate::review::{State, diff};
use crate::store::{
    self, Files, OVERRIDES, SETTINGS, Transaction, Wanted, edit, kernel_file, overrides_file,
    settings_file,
};
use crate::{open, select, text};

/// A database that is being edited.
struct Edit {
    transaction: Transaction,
    database: Database,
    /// The one kernel that the edit concerns, if it is only one.
    kernel: Option<String>,
}

impl Edit {
    fn begin(workspace: &Workspace, kernel: Option<&String>) -> Result<Self> {
        let transaction = workspace.write()?;
        let database = open::measured(
            transaction.files(),
            kernel.map_or(Wanted::All, |name| Wanted::Only(std::slice::from_ref(name))),
        )?;
        let kernel = kernel
            .map(|name| database.kernel(name).map(|kernel| kernel.name.clone()))
            .transpose()?;
        Ok(Self {
            transaction,
            database,
            kernel,
        })
    }

    fn kernel(&self) -> &Kernel {
        &self.database.kernels[self.kernel.as_deref().unwrap_or_default()]
    }

    /// Also gives the faults that would stop `generate`.
    fn state(&self, database: Database) -> Result<(State, Vec<Error>)> {
        let kernels = database
            .kernels
            .values()
            .filter(|kernel| self.kernel.as_ref().is_none_or(|name| *name == kernel.name));
        let (selection, mut errors) =
            select::select_leniently(&database, &kernels.collect::<Vec<_>>())?;
        errors.extend(selection.table.require_answers().err());
        Ok((
            State {
                database,
                selection,
            },
            errors,
        ))
    }

    /// The overrides with one more entry.
    fn with_entry(&self, entry: &str) -> Result<Database> {
        let (old, mut database) = (&self.database.overrides, self.database.clone());
        let text = if old.text.contains(entry) {
            old.text.clone()
        } else {
            format!(
                "{}{}{entry}",
                old.text,
                if old.text.ends_with('\n') || old.text.is_empty() {
                    ""
                } else {
                    "\n"
                }
            )
        };
        database.overrides = overrides_file::parse(&text, &old.file, &database.kernels)?;
        Ok(database)
    }

    fn with_kernel(&self, text: &str) -> Result<Database> {
        let mut database = self.database.clone();
        let kernel = kernel_file::parse(text, &self.kernel().file)?;
        database.kernels.insert(kernel.name.clone(), kernel);
        database.overrides = overrides_file::parse(
            &database.overrides.text,
            &database.overrides.file,
            &database.kernels,
        )?;
        Ok(database)
    }

    /// Saves one file, and shows what that does to the table.
    fn finish(
        self,
        (new, errors): (State, Vec<Error>),
        path: &str,
        text: &str,
        reporting: &Reporting,
    ) -> Result<()> {
        let diff = diff::diff(&self.state(self.database.clone())?.0, &new);
        self.transaction.put(path, text.as_bytes())?;
        self.transaction.commit()?;
        print::message(format!(
            "Saved {}. Next: tunedb generate",
            self.transaction.files().show(path)
        ));
        drop(self);
        errors
            .iter()
            .for_each(|error| print::warning(format!("`generate` will fail: {error}")));
        print::either(reporting.format, &diff, || {
            changes::text(&diff, changes::BRIEF)
        })
    }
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
    reporting: Reporting,
    #[command(flatten)]
    place: Where,
}

pub fn ban(workspace: &Workspace, args: &BanArgs) -> Result<()> {
    let edit = Edit::begin(workspace, Some(&args.kernel))?;
    let (kernel, scope) = (edit.kernel(), args.place.strict_scope()?);
    overrides_file::check(kernel, &scope, true, &args.reason)?;
    let rule = Rule {
        expr: Expr::parse(&args.condition, &kernel.parameters)?,
        file: String::new(),
        line: 0,
    };
    let ban = Ban {
        kernel: kernel.name.clone(),
        rule,
        scope,
        reason: args.reason.clone(),
    };
    let (new, errors) = edit.state(edit.with_entry(&overrides_file::ban_entry(&ban))?)?;
    // A ban may leave nothing to choose, but one that cannot be evaluated is a mistake.
    if let Some(error) = errors.iter().find(|error| error.line().is_some()) {
        return Err(Error::new(error.cause()).remedy(error.advice().unwrap_or_default()));
    }
    for (table, evidence) in new.kernels() {
        unused_bans(&new.context(&table.kernel), evidence)
            .iter()
            .for_each(|finding| print::warning(print::finding(finding)));
    }
    let text = new.database.overrides.text.clone();
    edit.finish((new, errors), OVERRIDES, &text, &args.reporting)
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
    reporting: Reporting,
    #[command(flatten)]
    place: Where,
}

pub fn pin(workspace: &Workspace, args: &PinArgs) -> Result<()> {
    let edit = Edit::begin(workspace, Some(&args.kernel))?;
    let (kernel, scope) = (edit.kernel(), args.place.strict_scope()?);
    overrides_file::check(kernel, &scope, false, &args.reason)?;
    let value = |(name, text): (String, String)| {
        let kind = kernel.parameters[kernel.find_parameter(&name)?].kind;
        Ok((name, kind.read(&text)))
    };
    let values: Vec<_> = assignments("", &args.params)?
        .into_iter()
        .map(value)
        .collect::<Result<_>>()?;
    let pin = Pin {
        kernel: kernel.name.clone(),
        config: overrides_file::configuration(kernel, &values)?,
        scope,
        reason: args.reason.clone(),
        line: 0,
    };
    let (new, errors) = edit.state(edit.with_entry(&overrides_file::pin_entry(kernel, &pin))?)?;
    let last = new
        .database
        .overrides
        .pins
        .iter()
        .rfind(|other| (&other.config, &other.scope) == (&pin.config, &pin.scope))
        .map(|pin| pin.line);
    for finding in new
        .kernels()
        .flat_map(|(table, _)| unused_pins(&new.context(&table.kernel), table))
    {
        if finding.line == last {
            return Err(Error::new(finding.message)
                .remedy("pin a configuration that the constraints and bans allow"));
        }
        print::warning(print::finding(&finding));
    }
    let text = new.database.overrides.text.clone();
    edit.finish((new, errors), OVERRIDES, &text, &args.reporting)
}

#[derive(clap::Args)]
pub struct Remove {
    /// Runs of this kernel. With nothing else, the kernel's file goes too
    #[arg(value_name = "KERNEL", conflicts_with = "kernel")]
    named: Option<String>,
    /// The same
    #[arg(long)]
    kernel: Option<String>,
    /// The run with this id, as `list runs` shows it; may be repeated
    #[arg(long, value_name = "ID")]
    run: Vec<String>,
    /// Runs of this revision; '' for those that state none
    #[arg(long)]
    revision: Option<String>,
    /// Only the fallbacks inherited from imported tables
    #[arg(long)]
    inherited: bool,
    /// Show what would go, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    place: Where,
}

pub fn remove(workspace: &Workspace, args: &Remove) -> Result<()> {
    let edit = Edit::begin(workspace, None)?;
    let kernel = args
        .named
        .as_ref()
        .or(args.kernel.as_ref())
        .map(|name| edit.database.kernel(name))
        .transpose()?;
    let kernel = kernel.map(|kernel| kernel.name.clone()).unwrap_or_default();
    let filter = Filter {
        kernel,
        scope: args.place.strict_scope()?,
        revision: args.revision.clone(),
        runs: args.run.clone(),
        inherited: args.inherited,
    };
    let mut database = edit.database.clone();
    let (removed, changes) = removal::remove(&mut database, &filter)?;
    // With nothing left to do, this may be the repeat of a command that was killed.
    if removed.is_empty() && changes.kernels.is_empty() && !edit.transaction.recovered() {
        let name = &filter.scope.device.name;
        let unknown = !name.is_empty()
            && !database
                .devices
                .iter()
                .any(|entry| entry.device.name == *name);
        return Err(if unknown {
            database.unknown_device(name)
        } else {
            Error::new("no run fits").remedy("`tunedb list runs` shows what there is")
        });
    }
    if !args.dry_run {
        changes.save(&database, &edit.transaction)?;
    }
    database.devices.retain(|entry| !entry.runs.is_empty());
    let diff = diff::diff(
        &edit.state(edit.database.clone())?.0,
        &edit.state(database)?.0,
    );
    drop(edit);
    let runs: Vec<_> = removed
        .iter()
        .map(|(device, run)| list::run_json(device, run))
        .collect();
    print::either(
        args.reporting.format,
        &json!({ "dry_run": args.dry_run, "removed": runs, "summary": diff.summary, "changes": diff.changes }),
        || {
            let rows = removed.iter().map(|(device, run)| {
                vec![
                    run.id.clone(),
                    device.to_string(),
                    run.kernel.clone(),
                    run.precision.clone(),
                    run.source.clone(),
                ]
            });
            let verb = if args.dry_run {
                "Dry run: would remove"
            } else {
                "Removed"
            };
            let heading = print::paint(
                print::BOLD,
                format!("{verb} {}", text::count(removed.len(), "run")),
            );
            format!(
                "{heading}\n{}\n{}",
                print::columns("  ", &[""; 5], rows),
                changes::text(&diff, changes::BRIEF)
            )
        },
    )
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
    reporting: Reporting,
}

pub fn add_parameter(workspace: &Workspace, args: &AddParameter) -> Result<()> {
    let edit = Edit::begin(workspace, Some(&args.kernel))?;
    let kernel = edit.kernel();
    if kernel.parameter(&args.name).is_some() || args.name.is_empty() {
        return Err(Error::new(format!(
            "`{}` is no new parameter of kernel `{}`",
            args.name, kernel.name
        ))
        .in_file(&kernel.file)
        .remedy("edit the file to change one"));
    }
    let part = args.part.as_deref().unwrap_or(if kernel.parts.len() == 1 {
        &kernel.parts[0].name
    } else {
        ""
    });
    if !kernel.parts.iter().any(|known| known.name == part) {
        let parts = text::suggest(part, kernel.parts.iter().map(|part| part.name.as_str()));
        return Err(Error::new(format!(
            "--part must name a part of kernel `{}`",
            kernel.name
        ))
        .remedy(parts));
    }
    let text = args.default.as_deref().unwrap_or_default();
    let kind = args
        .kind
        .as_deref()
        .map_or_else(|| Ok(Type::of(&Value::from_loose_text(text))), Type::parse)?;
    let parameter = Parameter {
        optional: text.is_empty(),
        default: kind.read(text),
        ..Parameter::new(&args.name, kind)
    };
    save_kernel(
        edit::add_parameter(kernel, &parameter, part)?,
        edit,
        &args.reporting,
    )
}

fn save_kernel(text: String, edit: Edit, reporting: &Reporting) -> Result<()> {
    let (new, path) = (
        edit.state(edit.with_kernel(&text)?)?,
        store::kernel_path(&edit.kernel().name),
    );
    edit.finish(new, &path, &text, reporting)
}

#[derive(clap::Args)]
pub struct SetRevision {
    /// The kernel's name
    kernel: String,
    /// As `import --revision` gives it
    revision: String,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn set_revision(workspace: &Workspace, args: &SetRevision) -> Result<()> {
    let edit = Edit::begin(workspace, Some(&args.kernel))?;
    save_kernel(
        edit::set_revision(edit.kernel(), args.revision.trim())?,
        edit,
        &args.reporting,
    )
}

#[derive(clap::Args)]
pub struct Alias {
    /// The other name
    alias: String,
    /// The name to show
    name: String,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn alias(workspace: &Workspace, args: &Alias) -> Result<()> {
    let edit = Edit::begin(workspace, None)?;
    let files = edit.transaction.files();
    let text = edit::add_alias(
        &files.text(SETTINGS)?.unwrap_or_default(),
        args.alias.trim(),
        args.name.trim(),
    )?;
    let settings = settings_file::parse(&text, &files.show(SETTINGS))?;
    let new = edit.state(Database {
        settings,
        ..edit.database.clone()
    })?;
    edit.finish(new, SETTINGS, &text, &args.reporting)
}
