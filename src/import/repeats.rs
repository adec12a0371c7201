//! Finds drafts that would be pooled as repeats of one measurement, and are none.

use std::collections::{BTreeMap, BTreeSet};

use super::question::{Change, PLACEHOLDER, Question, kernel_for};
use super::{Draft, ages};
use crate::devices::fold_name;
use crate::error::Error;
use crate::text;

/// Asks for the names that drafts lack, and against a flag that replaces several different ones.
pub fn check_names(drafts: &[Draft], question: &mut Question) {
    let paths = |is_it: &dyn Fn(&Draft) -> bool| {
        let chosen = drafts.iter().filter(|draft| is_it(draft));
        BTreeSet::from_iter(chosen.map(|draft| &draft.path))
    };
    let no_kernel = paths(&|draft| draft.run.kernel.is_empty());
    if let Some(first) = no_kernel.first() {
        question.add(vec![kernel_for(first)], no_kernel);
    }
    for (at, flag) in (0..).zip(["--device", "--precision", "--backend"]) {
        let names = BTreeSet::from_iter(drafts.iter().map(|draft| &draft.replaced[at]));
        let names = Vec::from_iter(names.into_iter().filter(|name| !name.is_empty()));
        // Spellings of one card are one device.
        let is_other = |pair: &[&String]| at > 0 || fold_name(pair[0]) != fold_name(pair[1]);
        if names.windows(2).any(is_other) {
            let (noun, names) = (&flag[2..], text::some_of(&names, 4));
            let why = format!(
                "{flag} would pool several {noun}s: {names}; leave it out, or import one at a time"
            );
            let files = paths(&|draft| !draft.replaced[at].is_empty());
            question.add(vec![(Change::Flag(flag, String::new()), why)], files);
        }
    }
    if let Some(mut why) = drafts.iter().find_map(Draft::why_no_device) {
        let is_named = |draft: &Draft| draft.why_no_device().is_none() && !draft.inherited;
        if drafts.iter().any(is_named) {
            why += ", while others do; import it on its own";
        }
        let advice = (Change::Flag("--device", PLACEHOLDER.to_owned()), why);
        let files = paths(&|draft| draft.why_no_device().is_some());
        question.add(vec![advice], files);
    }
}

/// A draft's kernel, and when its file was written.
pub fn dated(draft: &Draft) -> (&str, u64) {
    (&draft.run.kernel, draft.written)
}

/// Two cache entries for one problem are of two versions of the kernel's code, or of two devices.
pub fn check_versions(drafts: &mut [Draft], question: &mut Question) {
    let ages = ages::of(drafts, dated);
    let mut problems: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for at in (0..drafts.len()).filter(|&at| drafts[at].cache_entry.is_some()) {
        let run = &drafts[at].run;
        let problem = (&run.kernel, &run.precision, &run.sizes, &run.keys);
        problems.entry(problem).or_default().push(at);
    }
    // The age of the oldest file to keep, that of the newest to leave out, and each of those with its cause.
    let (mut kept, mut old, mut twins) = (0, u64::MAX, Vec::new());
    for mut alike in problems.into_values() {
        alike.sort_by_key(|&at| ages[at]);
        let newest = &drafts[alike[0]];
        let is_other = |at: &&usize| drafts[**at].cache_entry != newest.cache_entry;
        if let Some(&older) = alike.iter().find(is_other) {
            (kept, old) = (kept.max(ages[alike[0]]), old.min(ages[older]));
            let cause = format!(
                "{} has the same key, so the cache holds two versions of `{}`, or two devices",
                newest.path, newest.run.kernel
            );
            twins.push((older, cause));
        }
    }
    if let Some(((_, cause), age)) = twins.first().zip(ages::between(kept, old)) {
        let why = format!("{cause}; --within keeps the newer files");
        let files = twins.iter().map(|twin| &drafts[twin.0].path);
        return question.add(vec![(Change::Within(age), why)], files);
    }
    for (older, cause) in twins {
        let remedy = "name the folders of one version, or clear the cache and tune again";
        drafts[older].objection = Some(Error::new(cause).with_remedy(remedy));
    }
}
