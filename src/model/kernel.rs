//! What a kernel's file says.

use std::collections::{BTreeMap, BTreeSet};

use super::expr::{Expr, Inputs};
use super::{Former, Keys, Match, Parameter, Role, Run, Sizes, Type, Value, pairs, precision};
use crate::error::{Error, Result, refuse};
use crate::runtime::table::Needs;
use crate::text;

/// Parameters that are tuned together. A kernel without parts has one, unnamed.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub name: String,
    pub parameters: Vec<usize>,
}

/// An expression, and where it was written.
#[derive(Clone, Debug)]
pub struct Rule {
    pub expr: Expr,
    pub file: String,
    pub line: usize,
}

impl Rule {
    pub fn new(expr: Expr, file: &str, line: usize) -> Self {
        let file = file.to_owned();
        Self { expr, file, line }
    }

    pub fn evaluate(&self, kernel: &Kernel, config: &[Value], bytes: u64) -> Result<i64> {
        self.evaluate_on(kernel, &Inputs::new(config, bytes, &[]))
    }

    fn evaluate_on(&self, kernel: &Kernel, inputs: &Inputs<'_>) -> Result<i64> {
        let remedy = "guard the expression, as in `B != 0 && A % B == 0`";
        let value = self.expr.evaluate_on(inputs);
        value.map_err(|error| {
            self.fault(error.cause(), kernel, inputs)
                .with_remedy(remedy)
        })
    }

    fn fault(&self, cause: &str, kernel: &Kernel, inputs: &Inputs<'_>) -> Error {
        let error = Error::new(format!("{cause}, with {}", kernel.describe(inputs.config)));
        error.in_file(&self.file).at_line(self.line)
    }
}

impl Match {
    /// As a kernel's file spells them.
    pub const NAMES: [(Self, &str); 5] = [
        (Self::Log, "log"),
        (Self::Linear, "linear"),
        (Self::First, "first"),
        (Self::AtMost, "at-most"),
        (Self::AtLeast, "at-least"),
    ];
}

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub name: String,
    /// Sorted by name. A configuration is one value for each.
    pub parameters: Vec<Parameter>,
    /// Their names in the order of the file.
    pub listed: Vec<String>,
    pub parts: Vec<Part>,
    pub stages: Vec<String>,
    pub axes: Vec<String>,
    /// The axes that do not match by [`Match::Log`].
    pub matching: BTreeMap<String, Match>,
    /// Each is a string or a bool.
    pub keys: BTreeMap<String, Type>,
    /// What imports were told about the columns of its tables.
    pub columns: BTreeMap<String, Role>,
    /// Expressions that pick the rows which imports leave out of its tables.
    pub leave_out: Vec<String>,
    pub constraints: Vec<Rule>,
    pub work_group_size: Option<Rule>,
    pub local_memory: Option<Rule>,
    /// Each feature that some configurations need, and which do.
    pub requires: BTreeMap<String, Rule>,
    pub revision: String,
    pub former: Former,
    /// Its times are scores: absolute, lower is better, and zero is possible.
    pub score: bool,
    /// The file's path, for messages, and its text.
    pub file: String,
    pub text: String,
}

impl Kernel {
    pub fn parameter(&self, name: &str) -> Option<usize> {
        self.parameter_names().position(|own| own == name)
    }

    pub fn find_parameter(&self, name: &str) -> Result<usize> {
        self.parameter(name).ok_or_else(|| {
            Error::new(format!("kernel `{}` has no parameter `{name}`", self.name))
                .with_remedy(text::suggest(name, self.parameter_names()))
        })
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|own| own.name.as_str())
    }

    /// The parameters' indexes in the order of the file, to whose end a new one goes.
    pub fn listed_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.parameters.len()).collect();
        let position = |name: &String| self.listed.iter().position(|listed| listed == name);
        order.sort_by_key(|&index| position(&self.parameters[index].name).unwrap_or(usize::MAX));
        order
    }

    /// Whether `run` tuned `part`.
    pub fn tunes(&self, run: &Run, part: &Part) -> bool {
        let mut names = part.parameters.iter().map(|&at| &self.parameters[at].name);
        self.parts.len() == 1 || names.any(|name| run.measurements.column(name).is_some())
    }

    /// The required parameters that some measurement of `run` has no value for.
    pub fn lacking<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = &'a Parameter> {
        let measurements = &run.measurements;
        let has_gaps = |name: &str| {
            let column = measurements.column(name);
            column.is_none_or(|at| measurements.unusual(at).any(|value| value.is_absent()))
        };
        let parts = self.parts.iter().filter(|part| self.tunes(run, part));
        parts
            .flat_map(|part| &part.parameters)
            .map(|&index| &self.parameters[index])
            .filter(move |parameter| parameter.is_required() && has_gaps(&parameter.name))
    }

    /// A value for each of the kernel's keys; one that is not given is empty, or false.
    pub fn key_values(&self, given: &Keys) -> Vec<String> {
        let unset = |kind: &Type| if *kind == Type::Bool { "false" } else { "" }.to_owned();
        self.keys
            .iter()
            .map(|(name, kind)| given.get(name).cloned().unwrap_or_else(|| unset(kind)))
            .collect()
    }

    /// Axes and keys may be typed in any letter case.
    pub fn respell(&self, sizes: &mut Sizes, keys: &mut Keys) {
        text::respell(sizes, self.axes.iter());
        text::respell(keys, self.keys.keys());
    }

    /// Refuses sizes and keys that the kernel does not have, and missing sizes if `whole`.
    pub fn check_problem(&self, sizes: &Sizes, keys: &Keys, whole: bool) -> Result<()> {
        let kernel = &self.name;
        let unknown = |noun: &str, name: &str, known: &mut dyn Iterator<Item = &String>| {
            let remedy = text::suggest(name, known.map(String::as_str));
            refuse(format!("kernel `{kernel}` has no {noun} `{name}`"), remedy)
        };
        if let Some(axis) = sizes.keys().find(|axis| !self.axes.contains(axis)) {
            return unknown("size axis", axis, &mut self.axes.iter());
        }
        if let Some(key) = keys.keys().find(|key| !self.keys.contains_key(*key)) {
            return unknown("key", key, &mut self.keys.keys());
        }
        let is_missing = |axis: &&String| whole && !sizes.contains_key(*axis);
        if let Some(axis) = self.axes.iter().find(is_missing) {
            let cause = format!("kernel `{kernel}` is tuned by size, and `{axis}` is missing");
            return refuse(cause, format!("pass --size {}=N", self.axes.join("=N,")));
        }
        Ok(())
    }

    /// The run's size on each axis, unless it lacks one.
    pub fn size_of(&self, run: &Run) -> Option<Vec<u64>> {
        self.axes
            .iter()
            .map(|axis| run.sizes.get(axis).copied())
            .collect()
    }

    /// The first constraint that `config` breaks.
    pub fn broken(&self, config: &[Value], precision: &str) -> Result<Option<&Rule>> {
        let every: Vec<usize> = (0..config.len()).collect();
        let index = self.first_broken(&every, config, precision)?;
        Ok(index.map(|index| &self.constraints[index]))
    }

    /// The index of the first constraint on `parameters` alone that `config` breaks.
    pub fn first_broken(
        &self,
        parameters: &[usize],
        config: &[Value],
        precision: &str,
    ) -> Result<Option<usize>> {
        for (index, rule) in self.constraints.iter().enumerate() {
            if rule.expr.is_over(parameters)
                && rule.evaluate(self, config, precision::bytes(precision))? == 0
            {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// The expressions for what a configuration needs of a device.
    pub fn formulas(&self) -> impl Iterator<Item = &Rule> {
        let amounts = self.work_group_size.iter().chain(&self.local_memory);
        amounts.chain(self.requires.values())
    }

    /// What a configuration needs of a device, by the formulas that `counts` picks. `features` are the database's, sorted.
    pub fn needs(
        &self,
        inputs: Inputs<'_>,
        features: &[String],
        counts: &dyn Fn(&Rule) -> bool,
    ) -> Result<Needs> {
        let amount = |rule: &Option<Rule>, most: u64, async_mma: bool| -> Result<u64> {
            let Some(rule) = rule.as_ref().filter(|rule| counts(rule)) else {
                return Ok(0);
            };
            let inputs = Inputs {
                async_mma,
                ..inputs
            };
            let amount = rule.evaluate_on(self, &inputs)?;
            let fitting = u64::try_from(amount).ok().filter(|amount| *amount <= most);
            fitting.ok_or_else(|| {
                let error = rule.fault(&format!("`{}` gives {amount}", rule.expr), self, &inputs);
                error.with_remedy("correct the formula")
            })
        };
        let mut needs = Needs {
            local_memory: [amount(&self.local_memory, u64::MAX, false)?; 2],
            work_group: amount(&self.work_group_size, u32::MAX.into(), false)? as u32,
            features: 0,
        };
        if self.local_memory.iter().any(|own| own.expr.uses_async_mma) {
            needs.local_memory[1] = amount(&self.local_memory, u64::MAX, true)?;
        }
        for (name, rule) in self.requires.iter().filter(|(_, rule)| counts(rule)) {
            if rule.evaluate_on(self, &inputs)? != 0 {
                needs.features |= features.binary_search(name).map_or(0, |at| 1 << at);
            }
        }
        Ok(needs)
    }

    /// The parameters that `config` sets, with their values.
    pub fn settings<'a>(
        &'a self,
        config: &'a [Value],
    ) -> impl Iterator<Item = (&'a Parameter, &'a Value)> {
        self.parameters
            .iter()
            .zip(config)
            .filter(|(_, value)| !value.is_absent())
    }

    /// A whole configuration from named values. Parameters that are not named get their default.
    pub fn configuration(&self, values: &[(String, Value)]) -> Result<Vec<Value>> {
        let mut config: Vec<Value> = self.parameters.iter().map(|p| p.default.clone()).collect();
        for (name, value) in values {
            let index = self.find_parameter(name)?;
            self.parameters[index].check_type(value, "correct the value")?;
            self.parameters[index].admit(value, &self.file)?;
            config[index] = value.clone();
        }
        let missing = self.parameters.iter().zip(&config);
        let missing = missing.filter(|(p, value)| value.is_absent() && !p.optional);
        let missing: Vec<&str> = missing.map(|(p, _)| p.name.as_str()).collect();
        if missing.is_empty() {
            return Ok(config);
        }
        refuse(
            format!("the pin lacks {}", missing.join(", ")),
            "a pin gives a value for every parameter",
        )
    }

    /// Gives a kernel without parts its one part, and refuses names and parts that contradict each other.
    pub fn settle(&mut self) -> Result<()> {
        let mut seen = BTreeSet::new();
        let mut names = self.axes.iter().chain(self.keys.keys());
        if let Some(twice) = names.find(|name| !seen.insert(*name)) {
            let cause = format!("`{twice}` is named twice among the axes and keys");
            return refuse(cause, "remove one");
        }
        if self.parts.is_empty() {
            self.parts.push(Part {
                name: String::new(),
                parameters: (0..self.parameters.len()).collect(),
            });
        }
        let remedy = "under [parts], list each parameter once, and at least one for each part";
        if let Some(part) = self.parts.iter().find(|part| part.parameters.is_empty()) {
            return refuse(format!("part `{}` is empty", part.name), remedy);
        }
        for (index, name) in self.parameter_names().enumerate() {
            let members = self.parts.iter().flat_map(|part| &part.parameters);
            let uses = members.filter(|&&member| member == index).count();
            if uses != 1 {
                return refuse(format!("parameter `{name}` is in {uses} parts"), remedy);
            }
        }
        Ok(())
    }

    /// `WGS1=128 WGS2=64`.
    pub fn describe(&self, config: &[Value]) -> String {
        pairs(self.settings(config).map(|(p, value)| (&p.name, value)))
    }
}
