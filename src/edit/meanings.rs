//! Keeps an import from changing what a constant of the generated code means.

use crate::error::{Error, Result};
use crate::generate::constants;
use crate::model::Contents;

pub fn keep_meanings(before: &Contents, after: &Contents) -> Result<()> {
    let [old, new] = [before, after].map(|contents| {
        let kernels = contents
            .kernels
            .values()
            .map(|kernel| (kernel, contents.strings(kernel)));
        constants(&contents.askable_precisions(), kernels)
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
