//! Bans and pins.

use std::collections::BTreeMap;

use super::{Kernel, Rule, Scope, Value};
use crate::error::Error;
use crate::text;

#[derive(Clone, Debug)]
pub struct Ban {
    pub kernel: String,
    pub rule: Rule,
    pub scope: Scope,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub kernel: String,
    pub config: Vec<Value>,
    pub scope: Scope,
    pub reason: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub bans: Vec<Ban>,
    pub pins: Vec<Pin>,
    /// The kernel and line of each entry whose kernel does not exist.
    pub strays: Vec<(String, usize)>,
    /// The file's path, for messages, and its text.
    pub file: String,
    pub text: String,
}

impl Overrides {
    /// No row may be served while there are any: the entry may be a misspelt ban of it.
    pub fn stray_faults(&self, kernels: &BTreeMap<String, Kernel>) -> Vec<Error> {
        let fault = |(kernel, line): &(String, usize)| {
            let known = kernels.keys().map(String::as_str);
            let remedy = text::closest(kernel, known).map_or_else(
                || "correct the name, or delete the entry".to_owned(),
                |name| format!("did you mean `{name}`?"),
            );
            Error::not_found(format!(
                "the override matches nothing: there is no kernel `{kernel}`"
            ))
            .in_file(&self.file)
            .at_line(*line)
            .with_remedy(remedy)
        };
        self.strays.iter().map(fault).collect()
    }
}
