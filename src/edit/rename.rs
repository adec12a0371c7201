//! Renames a kernel, a parameter or an axis, and removes a parameter. No stored run changes.

use std::collections::{BTreeMap, BTreeSet};

use super::state::Edit;
use crate::error::{Error, Result, refuse};
use crate::model::{Former, Kernel, Value};
use crate::naming::kernel_stem;
use crate::review::finding::Finding;
use crate::store::toml_rename::{self, Renaming};
use crate::text;

impl Edit {
    /// Gives a kernel another name. Tuner files with the old one still import, into this kernel.
    ///
    /// # Errors
    ///
    /// If the kernel is unknown, or another has or had such a name.
    pub fn rename_kernel(&mut self, kernel: &str, new: &str) -> Result<()> {
        let kernel = self.kernel(kernel)?;
        let mut others = self.after.contents.kernels_by_any_name();
        others.retain(|name, other| {
            other.name != kernel.name && kernel_stem(name) == kernel_stem(new)
        });
        let holder = others
            .pop_first()
            .map(|(_, other)| format!("kernel `{}`", other.name));
        check_free(&kernel.name, new, holder)?;
        let mut former = kernel.former.clone();
        former.names.retain(|name| name != new);
        former.names.push(kernel.name.clone());
        self.rename(&kernel, Renaming::Kernel(new), &former)
    }

    /// Gives a parameter another name, in expressions, bans and pins too. Tuner files with the old one still import.
    ///
    /// # Errors
    ///
    /// If the kernel or the parameter is unknown, or another parameter has or had that name.
    pub fn rename_parameter(&mut self, kernel: &str, old: &str, new: &str) -> Result<()> {
        let kernel = self.kernel(kernel)?;
        kernel.find_parameter(old)?;
        let (mut former, now) = (kernel.former.clone(), kernel.former.parameter(new));
        let is_taken =
            now != old && (kernel.parameter(now).is_some() || former.removed.contains_key(now));
        let holder = is_taken.then(|| format!("parameter `{now}`"));
        let bytes = (new == "bytes").then(|| "the size of an element".to_owned());
        check_free(old, new, holder.or(bytes))?;
        follow(&mut former.parameters, old, new);
        self.rename(&kernel, Renaming::Parameter(old, new), &former)
    }

    /// Gives a size axis another name, in expressions and pins too. Tuner files with the old one still import.
    ///
    /// # Errors
    ///
    /// If the kernel or the axis is unknown, or another axis or a key has or had that name.
    pub fn rename_axis(&mut self, kernel: &str, old: &str, new: &str) -> Result<()> {
        let kernel = self.kernel(kernel)?;
        let (mut named, mut former) =
            (BTreeMap::from([(old.to_owned(), 0)]), kernel.former.clone());
        kernel.respell(&mut named, &mut BTreeMap::new());
        kernel.check_problem(&named, &BTreeMap::new(), false)?;
        let old = named.keys().next().map_or(old, String::as_str);
        // Runs may state sizes that are no axes.
        let runs = self.after.contents.runs_of(&kernel.name);
        let mut names = BTreeSet::from_iter(runs.flat_map(|run| run.sizes.keys()));
        names.extend(kernel.axes.iter().chain(kernel.keys.keys()));
        names.retain(|name| *name != old && name.eq_ignore_ascii_case(kernel.former.axis(new)));
        let holder = names.first().map(|own| format!("the size or key `{own}`"));
        check_free(old, new, holder)?;
        follow(&mut former.axes, old, new);
        self.rename(&kernel, Renaming::Axis(old, new), &former)
    }

    /// Takes a parameter out of a kernel. Its measurements stay stored, and tuner files that have it still import.
    ///
    /// With a `value`, which the kernel now has built in, only the measurements at that value count. With
    /// [`Value::Absent`], each configuration counts at its best value, and a warning says so if there were several.
    ///
    /// # Errors
    ///
    /// If the kernel or the parameter is unknown, no run has the value, or an expression or a part cannot do without it.
    pub fn remove_parameter(
        &mut self,
        kernel: &str,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<Vec<Finding>> {
        let kernel = self.kernel(kernel)?;
        let index = kernel.find_parameter(name)?;
        if kernel.parts.iter().any(|part| part.parameters == [index]) {
            return refuse(
                format!("`{name}` is the only parameter of its kernel or part"),
                "`tunedb remove KERNEL` removes a kernel",
            );
        }
        let parameter = &kernel.parameters[index];
        let mut seen = BTreeSet::new();
        for run in self.after.contents.runs_of(&kernel.name) {
            match run.measurements.column(name) {
                Some(column) => seen.extend(run.measurements.values(column)),
                None => _ = seen.insert(parameter.default.clone()),
            }
        }
        seen.remove(&Value::Absent);
        let listed = text::some_of(&Vec::from_iter(seen.iter().map(Value::to_string)), 8);
        let value = parameter.kind.accept(value.into());
        if !value.is_absent() && !seen.contains(&value) {
            return refuse(
                format!("no run has `{name}` = {value}"),
                format!("choose from: {listed}"),
            );
        }
        let mut former = kernel.former.clone();
        former.removed.insert(name.to_owned(), value.to_string());
        former.defaults.remove(name);
        if !parameter.default.is_absent() {
            former
                .defaults
                .insert(name.to_owned(), parameter.default.to_string());
        }
        let only = Some(&value)
            .filter(|value| !value.is_absent())
            .or(seen.first().filter(|_| seen.len() == 1));
        let number = match only {
            Some(Value::Int(number)) => Some(*number),
            Some(Value::Bool(flag)) => Some((*flag).into()),
            _ => None,
        };
        let is_needed = |error: Error| {
            let mut needed = Error::new(format!("an expression needs `{name}`: {}", error.cause()));
            if let Some((file, line)) = error.file().zip(error.line()) {
                needed = needed.in_file(file.display()).at_line(line);
            }
            needed.with_remedy(
                "take it out of the expression first; --value puts a whole number in its place",
            )
        };
        self.rename(&kernel, Renaming::Removal(name, number), &former)
            .map_err(is_needed)?;
        if only.is_some() || seen.is_empty() {
            return Ok(Vec::new());
        }
        let cause = format!(
            "`{name}` was measured at {listed}; each configuration now counts at the best of those"
        );
        let remedy = format!(
            "if the kernel has one of them built in, write that value under [former] in {}",
            kernel.file
        );
        Ok(vec![Finding::new("varied-parameter", cause, remedy)])
    }

    fn rename(&mut self, kernel: &Kernel, renaming: Renaming<'_>, former: &Former) -> Result<()> {
        let overrides = &self.after.contents.overrides.text;
        let overrides = toml_rename::in_overrides(overrides, &kernel.name, renaming)?;
        let text = toml_rename::in_kernel(kernel, renaming, former)?;
        self.rewrite(kernel, &text, Some(overrides))
    }
}

/// `holder` is whatever has or had the name `new`.
fn check_free(old: &str, new: &str, holder: Option<String>) -> Result<()> {
    let is_odd = |c: char| c.is_control() || c == '`';
    let cause = match holder {
        Some(holder) => format!("`{new}` stands, or stood, for {holder}"),
        None if new == old => format!("it is called `{new}` already"),
        None if new.is_empty() || new.trim() != new || new.contains(is_odd) => {
            format!("{new:?} cannot be a name")
        }
        None => return Ok(()),
    };
    refuse(cause, "choose another name")
}

/// Makes every former name of `old`, and `old` itself, lead to `new`.
fn follow(names: &mut BTreeMap<String, String>, old: &str, new: &str) {
    names
        .values_mut()
        .filter(|now| *now == old)
        .for_each(|now| new.clone_into(now));
    names.insert(old.to_owned(), new.to_owned());
    names.remove(new);
}
