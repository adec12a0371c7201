//! Adds bans and pins.

use std::collections::BTreeMap;

use super::state::{Edit, select};
use crate::database::Database;
use crate::error::{Error, ErrorKind, Result};
use crate::model::expr::Expr;
use crate::model::{Ban, Kernel, Overrides, Pin, Rule, Scope, Value};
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
        let mut contents = self.contents();
        let kernel = self.after.contents.loaded_kernel(kernel)?;
        let overrides = &mut contents.overrides;
        let scope = settle(kernel, scope, true, reason)?;
        let rule = Rule {
            expr: Expr::parse_with_sizes(condition, &kernel.parameters, &kernel.axes)?,
            file: String::new(),
            line: 0,
        };
        let ban = Ban {
            kernel: kernel.name.clone(),
            rule,
            scope,
            reason: reason.to_owned(),
        };
        if !overrides.bans.iter().any(|known| known.is_like(&ban)) {
            append(overrides, &toml_text::ban(&ban), &contents.kernels)?;
        }

        let after = Database::of(contents);
        let (table, faults) = select(&after)?;
        // A ban may leave nothing to choose, but one that cannot be evaluated is a mistake.
        let is_mistake =
            |fault: &&Error| fault.line().is_some() && fault.kind() != ErrorKind::NotFound;
        if let Some(fault) = faults.iter().find(is_mistake) {
            return Err(Error::new(fault.cause()).with_remedy(fault.remedy().unwrap_or_default()));
        }
        let source = table.kernel(&kernel.name);
        let warnings = source.map(|source| unused_bans(&table.context(kernel), &source.evidence));
        self.adopt(after, Some((table, faults)));
        Ok(warnings.unwrap_or_default())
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
        let mut contents = self.contents();
        let kernel = self.after.contents.loaded_kernel(kernel)?;
        let overrides = &mut contents.overrides;
        let scope = settle(kernel, scope, false, reason)?;
        let mut values = Vec::new();
        for (name, value) in params {
            let parameter = &kernel.parameters[kernel.find_parameter(name.as_ref())?];
            values.push((parameter.name.clone(), parameter.kind.accept(value.into())));
        }
        let (config, reason) = (kernel.configuration(&values)?, reason.to_owned());
        let pin = Pin {
            kernel: kernel.name.clone(),
            config,
            scope,
            reason,
            line: 0,
        };
        // It takes the place of the earlier pins of its scope, which it would leave without effect.
        let earlier = overrides
            .pins
            .iter()
            .filter(|known| known.kernel == pin.kernel && known.scope == pin.scope);
        let earlier = Vec::from_iter(earlier);
        if !matches!(earlier[..], [known] if known.config == pin.config && known.reason == pin.reason)
        {
            let lines = Vec::from_iter(earlier.iter().map(|known| known.line));
            overrides.text = toml_text::without_pins(&overrides.text, &lines)?;
            append(overrides, &toml_text::pin(kernel, &pin), &contents.kernels)?;
        }
        let own = overrides
            .pins
            .iter()
            .rfind(|known| known.kernel == pin.kernel && known.scope == pin.scope);
        let line = own.map(|own| own.line);

        let after = Database::of(contents);
        let (table, faults) = select(&after)?;
        let source = table.kernel(&kernel.name);
        let warnings = source
            .map(|source| unused_pins(&table.context(kernel), source))
            .unwrap_or_default();
        if let Some(own) = warnings.iter().find(|finding| finding.line == line) {
            return Err(Error::new(&own.message)
                .with_remedy("pin a configuration that the constraints and bans allow"));
        }
        self.adopt(after, Some((table, faults)));
        Ok(warnings)
    }
}

/// The scope in the kernel's own spelling, if an override can have it.
fn settle(kernel: &Kernel, mut scope: Scope, is_ban: bool, reason: &str) -> Result<Scope> {
    kernel.respell(&mut scope.sizes, &mut scope.keys);
    check_override(kernel, &scope, is_ban, reason).map(|()| scope)
}

/// The file is read again, so that nothing is saved that could not be loaded.
fn append(
    overrides: &mut Overrides,
    entry: &str,
    kernels: &BTreeMap<String, Kernel>,
) -> Result<()> {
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
