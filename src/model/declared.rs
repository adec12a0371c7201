//! The space that a kernel's file declares: each parameter's values, and the default configuration.

use super::{Kernel, Parameter, Type, Value, precision};
use crate::error::Result;
use crate::hash::StableHash;

/// Generated code has an arm for each configuration of a space, and finding them tests each combination of values.
pub const MOST_LISTED: usize = 4096;
pub const MOST_COMBINATIONS: usize = 100_000;

impl Parameter {
    /// The values that it takes in the space; none if the file leaves that open.
    fn choices(&self) -> Vec<Value> {
        let mut choices = self.values.clone();
        if choices.is_empty() && self.kind == Type::Bool {
            choices = vec![false.into(), true.into()];
        }
        if !self.is_required() && !choices.contains(&self.default) {
            choices.insert(0, self.default.clone());
        }
        choices
    }
}

impl Kernel {
    /// What it is run with before anybody has tuned it, if the file says so of every parameter.
    pub fn default_config(&self) -> Option<Vec<Value>> {
        let config = self.configuration(&[]).ok()?;
        (!config.iter().all(Value::is_absent)).then_some(config)
    }

    /// Whether the file says which values there are.
    pub fn declares_space(&self) -> bool {
        let all = || self.parameters.iter();
        all().any(|p| !p.values.is_empty()) && all().all(|p| !p.choices().is_empty())
    }

    /// The declared combinations of `parameters`, with the others absent. If there are more than `most`, that many
    /// draws from them, which are the same everywhere. The flag says whether they are all.
    pub fn combinations(
        &self,
        parameters: &[usize],
        most: usize,
    ) -> (impl Iterator<Item = Vec<Value>> + use<>, bool) {
        let choices = |&index: &usize| (index, self.parameters[index].choices());
        let choices = Vec::from_iter(parameters.iter().map(choices));
        let count = (choices.iter()).fold(usize::from(self.declares_space()), |count, own| {
            count.saturating_mul(own.1.len())
        });
        let blank = vec![Value::Absent; self.parameters.len()];
        let combination = move |number: usize| {
            let (mut config, mut rest) = (blank.clone(), number as u64);
            for (index, values) in choices.iter().rev() {
                if count > most {
                    let mut hash = StableHash::new();
                    rest = hash.number(number as u64).number(*index as u64).finish();
                }
                config[*index].clone_from(&values[(rest % values.len() as u64) as usize]);
                rest /= values.len() as u64;
            }
            config
        };
        ((0..count.min(most)).map(combination), count <= most)
    }

    /// Every declared configuration that meets the constraints in some precision. None if there are too many to list.
    pub fn space(&self) -> Result<Option<Vec<Vec<Value>>>> {
        let (all, is_whole) = self.combinations(&self.listed_order(), MOST_COMBINATIONS);
        let by_bytes = self.constraints.iter().any(|rule| rule.expr.uses_bytes());
        let mut precisions = vec![precision::ANY];
        if by_bytes {
            precisions.push("u8");
            precisions.extend(precision::STANDARD.map(|standard| standard.0));
        }
        let mut space = Vec::new();
        for config in all.take_while(|_| is_whole) {
            for precision in &precisions {
                if self.broken(&config, precision)?.is_none() {
                    space.push(config);
                    break;
                }
            }
            if space.len() > MOST_LISTED {
                return Ok(None);
            }
        }
        Ok(is_whole.then_some(space))
    }
}
