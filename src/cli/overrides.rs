//! `ban` and `pin`.

use super::editing::Edit;
use super::flags::{Reporting, Where, assignments};
use super::{Workspace, print};
use crate::error::{Error, Result};
use crate::expr::Expr;
use crate::model::{Ban, Pin, Rule};
use crate::review::check::overrides::{unused_bans, unused_pins};
use crate::store::{OVERRIDES, overrides_file};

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
    let (kernel, scope) = (edit.kernel(), edit.scope(&args.place)?);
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
    let (kernel, scope) = (edit.kernel(), edit.scope(&args.place)?);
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
