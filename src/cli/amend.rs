//! `add-parameter`, `set-revision` and `alias`: small edits of the files that people also edit.

use super::Workspace;
use super::editing::Edit;
use super::flags::Reporting;
use crate::error::{Error, Result};
use crate::model::{Database, Parameter, Type, Value};
use crate::store::{self, Files, SETTINGS, edit, settings_file};
use crate::text;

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
