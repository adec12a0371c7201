//! Keeps an import from breaking programs: from taking a module away, or changing what a constant means.

use std::collections::BTreeSet;

use super::state::table_of;
use super::supersede::Arrival;
use crate::error::{Error, Result};
use crate::generate::constants;
use crate::model::Contents;

pub fn keep_meanings(before: &Contents, after: &Contents) -> Result<()> {
    let [old, new] = [before, after].map(|contents| {
        let kernels = contents.kernels.values();
        let strings = kernels.map(|kernel| (kernel, contents.strings(kernel)));
        constants(&contents.askable_precisions(), strings)
    });
    let changed = old
        .iter()
        .filter(|(path, meaning)| new.get(*path) != Some(meaning));
    let refusal = |(path, meaning): (&String, &String)| {
        // Names that clash go on with a hash, so the newcomer's starts as the old one does.
        let is_rival = |(other, value): &(&String, &String)| {
            other.starts_with(path.trim_end_matches('_'))
                && !old.values().any(|known| known == *value)
        };
        let newcomer = new
            .iter()
            .find(is_rival)
            .map_or("a new name".to_owned(), |(_, value)| format!("`{value}`"));
        let cause = format!(
            "{newcomer} is spelled so like the stored `{meaning}` that `{path}` would change its meaning in generated code"
        );
        Error::new(cause).with_remedy(format!(
            "write `{meaning}` in the file if they are the same, or else give it another name"
        ))
    };
    Error::check_all(changed.map(refusal).collect())
}

/// Refuses `new` runs that leave one of `kernels` without a row, if it had one.
pub fn keep_modules(
    before: &Contents,
    after: &Contents,
    mut kernels: BTreeSet<String>,
    new: &[Arrival],
) -> Result<()> {
    for (contents, has_module) in [(after, false), (before, true)] {
        if !kernels.is_empty() {
            let table = table_of(contents, Some(kernels.clone()))?;
            kernels.retain(|kernel| table.has_module(kernel) == has_module);
        }
    }
    let refusal = |kernel: &String| {
        let first = new.iter().find(|arrival| arrival.run.kernel == *kernel);
        Error::new(format!(
            "these runs leave kernel `{kernel}` no row, since all that was measured has failed or is ruled out"
        ))
        .in_file(first.map_or("", |arrival| &arrival.file))
        .with_remedy(format!(
            "`tunedb remove` the runs that are wrong, or give each parameter a `default` in {}",
            after.kernels[kernel].file
        ))
    };
    Error::check_all(kernels.iter().map(refusal).collect())
}
