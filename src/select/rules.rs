//! What a lookup must still evaluate: a kernel's formulas, and the constraints and bans that name sizes.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::model::expr::{Expr, Inputs};
use crate::model::{Kernel, Value};
use crate::runtime::table::{Match, Needs};

/// A lookup has a bit for each.
const MOST_FEATURES: usize = 32;

/// A constraint or a ban that names a size.
#[derive(Clone, Debug)]
pub struct SizeRule {
    pub expr: Expr,
    pub is_ban: bool,
}

impl SizeRule {
    /// A rule that overflows or divides by zero cannot vouch for the configuration, so it forbids it.
    pub fn forbids(&self, config: &[Value], bytes: u64, size: &[u64]) -> bool {
        let holds = self.expr.evaluate_at(config, bytes, size);
        holds.map_or(true, |holds| (holds != 0) == self.is_ban)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// For its formulas. It has none where the rows are only a part of a configuration.
    kernel: Kernel,
    features: Vec<String>,
    pub matching: Vec<Match>,
    /// The constraints, then the bans.
    pub on_sizes: Vec<SizeRule>,
    /// The backend that all the kernel's runs state, folded; else empty.
    pub backend: String,
}

impl Rules {
    /// Only how sizes match.
    pub fn none(kernel: &Kernel) -> Self {
        let rule = |axis| kernel.matching.get(axis).copied().unwrap_or(Match::Log);
        Self {
            matching: kernel.axes.iter().map(rule).collect(),
            ..Self::default()
        }
    }

    /// `features` are those of the whole database.
    pub fn new(
        kernel: &Kernel,
        features: &[String],
        on_sizes: Vec<SizeRule>,
        backend: String,
    ) -> Self {
        Self {
            kernel: kernel.clone(),
            features: features.to_vec(),
            on_sizes,
            backend,
            ..Self::none(kernel)
        }
    }

    pub fn needs(&self, config: &[Value], bytes: u64, keys: &[String]) -> Result<Needs> {
        self.kernel.needs(
            Inputs {
                config,
                bytes,
                keys,
                ..Inputs::default()
            },
            &self.features,
            &|_| true,
        )
    }
}

/// The features that any kernel may need, sorted.
pub fn features(kernels: &BTreeMap<String, Kernel>) -> Result<Vec<String>> {
    let mut features = Vec::new();
    for (name, rule) in kernels.values().flat_map(|kernel| &kernel.requires) {
        if let Err(at) = features.binary_search(name) {
            features.insert(at, name.clone());
        }
        if features.len() > MOST_FEATURES {
            let cause = format!("the kernels name more than {MOST_FEATURES} features");
            let error = Error::new(cause).in_file(&rule.file).at_line(rule.line);
            return Err(error.with_remedy("give one name to features that always come together"));
        }
    }
    Ok(features)
}
