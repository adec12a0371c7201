//! Adds bans and pins.

use super::state::Edit;
use crate::error::{Error, ErrorKind, Result, refuse};
use crate::model::expr::Expr;
use crate::model::{Ban, Contents, Kernel, Pin, Scope, Value};
use crate::review::check::{unused_bans, unused_pins};
use crate::review::finding::Finding;
use crate::store::{check_override, parse_overrides, toml_text};

impl Edit {
    /// Keeps the configurations that satisfy `condition` from being chosen within `scope`. Their measurements stay.
    ///
    /// Returns a warning for each of the kernel's bans that matches nothing.
    ///
    /// # Errors
    ///
    /// If the kernel is unknown, the reason is empty, or the condition cannot be read or evaluated.
    pub fn ban(
        &mut self,
        kernel: &str,
        condition: &str,
        scope: Scope,
        reason: &str,
    ) -> Result<Vec<Finding>> {
        let (mut contents, kernel) = (self.contents(), self.kernel(kernel)?);
        let scope = settle(&kernel, scope, true, reason)?;
        Expr::parse_with_sizes(condition, &kernel.parameters, &kernel.axes)?;
        let is_it = |ban: &Ban| {
            (&ban.kernel, ban.rule.expr.text()) == (&kernel.name, condition)
                && (&ban.scope, &*ban.reason) == (&scope, reason)
        };
        if !contents.overrides.bans.iter().any(is_it) {
            append(
                &mut contents,
                &toml_text::ban(&kernel, condition, &scope, reason),
            )?;
        }
        self.try_out(contents, |table, faults| {
            // A ban may leave nothing to choose, but one that cannot be evaluated is a mistake.
            let is_mistake =
                |own: &&Error| own.line().is_some() && own.kind() != ErrorKind::NotFound;
            if let Some(fault) = faults.iter().find(is_mistake) {
                return refuse(fault.cause(), fault.remedy().unwrap_or_default());
            }
            let source = table.kernel(&kernel.name);
            let warnings = source.map(|own| unused_bans(&table.context(&kernel), &own.evidence));
            Ok(warnings.unwrap_or_default())
        })
    }

    /// Fixes the configuration within `scope`. Text is read as its parameter's type. An earlier pin of that scope goes.
    ///
    /// Returns a warning for each of the kernel's other pins that matches nothing.
    ///
    /// # Errors
    ///
    /// If the kernel is unknown, the reason is empty, a parameter lacks a value, or a constraint or a ban rules the
    /// configuration out.
    pub fn pin(
        &mut self,
        kernel: &str,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value>)>,
        scope: Scope,
        reason: &str,
    ) -> Result<Vec<Finding>> {
        let (mut contents, kernel) = (self.contents(), self.kernel(kernel)?);
        let (scope, mut values) = (settle(&kernel, scope, false, reason)?, Vec::new());
        for (name, value) in params {
            let parameter = &kernel.parameters[kernel.find_parameter(name.as_ref())?];
            values.push((parameter.name.clone(), parameter.kind.accept(value.into())));
        }
        let config = kernel.configuration(&values)?;
        // It takes the place of the earlier pins of its scope, which it would leave without effect.
        let is_here = |pin: &&Pin| pin.kernel == kernel.name && pin.scope == scope;
        let earlier = Vec::from_iter(contents.overrides.pins.iter().filter(is_here));
        if !matches!(earlier[..], [known] if known.config == config && known.reason == reason) {
            let lines = Vec::from_iter(earlier.iter().map(|known| known.line));
            contents.overrides.text = toml_text::without_pins(&contents.overrides.text, &lines)?;
            append(
                &mut contents,
                &toml_text::pin(&kernel, &config, &scope, reason),
            )?;
        }
        let line = contents
            .overrides
            .pins
            .iter()
            .rfind(is_here)
            .map(|own| own.line);
        self.try_out(contents, |table, _| {
            let source = table.kernel(&kernel.name);
            let warnings = source.map(|source| unused_pins(&table.context(&kernel), source));
            let remedy = "pin a configuration that the constraints and bans allow";
            match warnings.iter().flatten().find(|own| own.line == line) {
                Some(own) => refuse(&own.message, remedy),
                None => Ok(warnings.unwrap_or_default()),
            }
        })
    }
}

/// The scope in the kernel's own spelling, if an override can have it.
fn settle(kernel: &Kernel, mut scope: Scope, is_ban: bool, reason: &str) -> Result<Scope> {
    kernel.respell(&mut scope.sizes, &mut scope.keys);
    check_override(kernel, &scope, is_ban, reason).map(|()| scope)
}

/// The file is read again, so that nothing is saved that could not be loaded.
fn append(contents: &mut Contents, entry: &str) -> Result<()> {
    let (overrides, kernels) = (&mut contents.overrides, &contents.kernels);
    if !overrides.text.is_empty() && !overrides.text.ends_with('\n') {
        overrides.text.push('\n');
    }
    overrides.text.push_str(entry);
    *overrides = parse_overrides(&overrides.text, &overrides.file, kernels).map_err(|error| {
        Error::new(format!("cannot add the entry: {}", error.cause()))
            .in_file(&overrides.file)
            .with_remedy(
                "write the file's entries as [[ban]] and [[pin]] tables, or add this one by hand",
            )
    })?;
    Ok(())
}
