//! Small changes to the files that people also edit: a kernel's, and `tunedb.toml`.

use std::sync::Arc;

use super::state::Edit;
use crate::error::{Error, Result, refuse};
use crate::model::{Contents, Kernel, Parameter, Type, Value};
use crate::store::{parse_kernel, parse_overrides, toml_text};
use crate::text;

/// A parameter for [`Edit::add_parameter`].
#[derive(Clone, Debug)]
#[must_use]
pub struct NewParameter {
    name: String,
    default: Value,
    kind: Option<String>,
    part: Option<String>,
}

impl NewParameter {
    /// `default` is the value that older runs get. With [`Value::Absent`] they go without, and the parameter is optional.
    pub fn new(name: &str, default: impl Into<Value>) -> Self {
        Self {
            name: name.to_owned(),
            default: default.into(),
            kind: None,
            part: None,
        }
    }

    /// Its type as a kernel's file spells it, in place of that of the default: `integer`, `bool`, `float`, `string`.
    pub fn of_type(mut self, name: &str) -> Self {
        self.kind = Some(name.to_owned());
        self
    }

    /// The part that it belongs to, if the kernel has parts.
    pub fn part(mut self, name: &str) -> Self {
        self.part = Some(name.to_owned());
        self
    }
}

impl Edit {
    /// Adds a parameter to a kernel.
    ///
    /// # Errors
    ///
    /// If the kernel or the part is unknown, the name is taken, or the default is not of the type.
    pub fn add_parameter(&mut self, kernel: &str, new: &NewParameter) -> Result<()> {
        let kernel = self.kernel(kernel)?;
        let name = &kernel.name;
        let is_taken = kernel.parameter(&new.name).is_some()
            || kernel.former.parameters.contains_key(&new.name);
        if is_taken || new.name.is_empty() {
            let cause = format!("`{}` is no new parameter of kernel `{name}`", new.name);
            let error = Error::new(cause).in_file(&kernel.file);
            return Err(error.with_remedy("edit the file to change one"));
        }
        let parts = Vec::from_iter(kernel.parts.iter().map(|part| part.name.as_str()));
        let part = new.part.as_deref().or((parts.len() == 1).then(|| parts[0]));
        let Some(part) = part.filter(|part| parts.contains(part)) else {
            let remedy = text::suggest(part.unwrap_or_default(), parts);
            return refuse(
                format!("--part must name a part of kernel `{name}`"),
                remedy,
            );
        };
        let guessed = || Ok(Type::of(&Type::INTEGER.accept(new.default.clone())));
        let kind = new.kind.as_deref().map_or_else(guessed, Type::parse)?;
        let default = kind.accept(new.default.clone());
        let parameter = Parameter {
            optional: default.is_absent(),
            default,
            ..Parameter::new(&new.name, kind)
        };
        parameter.check()?;
        let text = toml_text::with_parameter(&kernel, &parameter, part)?;
        self.rewrite(&kernel, &text, None)
    }

    /// Gives a kernel's file a new text, perhaps `overrides.toml` too, and reads again all that depends on them.
    pub(super) fn rewrite(
        &mut self,
        old: &Kernel,
        text: &str,
        overrides: Option<String>,
    ) -> Result<()> {
        let mut contents = self.contents();
        let kernel = parse_kernel(text, &old.file)?;
        let has_changed = kernel.former != old.former;
        for entry in contents.devices.iter_mut().filter(|_| has_changed) {
            for run in entry.runs.iter_mut().filter(|run| run.kernel == old.name) {
                kernel.former.update(&kernel.name, Arc::make_mut(run));
            }
            entry.runs.sort_by(|a, b| a.order().cmp(&b.order()));
        }
        if let Some(only) = &mut contents.only {
            only.insert(kernel.name.clone());
        }
        contents.kernels.remove(&old.name);
        contents.kernels.insert(kernel.name.clone(), kernel);
        let text = overrides.as_ref().unwrap_or(&contents.overrides.text);
        contents.overrides = parse_overrides(text, &contents.overrides.file, &contents.kernels)?;
        if rules_with_bytes(&contents) != rules_with_bytes(&self.after.contents) {
            return Err(Error::new(
                "`bytes` would change its meaning between a parameter and the size of an element",
            )
            .in_file(&old.file)
            .with_remedy("give the parameter another name"));
        }
        self.adopt(contents);
        Ok(())
    }

    /// Names a kernel's current revision. Runs of another count only where a device and problem have no current one.
    ///
    /// # Errors
    ///
    /// If the kernel is unknown.
    pub fn set_revision(&mut self, kernel: &str, revision: &str) -> Result<()> {
        let kernel = self.kernel(kernel)?;
        let text = toml_text::with_value(&kernel.text, "revision", revision.trim())?;
        self.rewrite(&kernel, &text, None)
    }

    /// Says that `alias` is another name of the device `name`.
    ///
    /// # Errors
    ///
    /// If a name is empty.
    pub fn alias(&mut self, alias: &str, name: &str) -> Result<()> {
        let (alias, name) = (alias.trim(), name.trim());
        let mut contents = self.contents();
        let settings = &mut contents.settings;
        settings.text = toml_text::with_alias(settings, alias, name)?;
        settings.aliases.insert(alias.to_owned(), name.to_owned());
        settings.check()?;
        self.adopt(contents);
        Ok(())
    }
}

/// How many expressions read the size of an element. A parameter that is called `bytes` hides it.
fn rules_with_bytes(contents: &Contents) -> usize {
    let kernels = contents.kernels.values();
    let own = kernels.flat_map(|kernel| kernel.constraints.iter().chain(kernel.formulas()));
    let bans = contents.overrides.bans.iter().map(|ban| &ban.rule);
    own.chain(bans)
        .filter(|rule| rule.expr.uses_bytes())
        .count()
}
