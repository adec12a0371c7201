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
        BTreeSet::from_iter(
            drafts
                .iter()
                .filter(|draft| is_it(draft))
                .map(|draft| draft.path.clone()),
        )
    };
    let no_kernel = paths(&|draft| draft.run.kernel.is_empty());
    if let Some(first) = no_kernel.first() {
        question.add(vec![kernel_for(first)], no_kernel.clone());
    }
    for (at, (flag, noun)) in [
        ("--device", "devices"),
        ("--precision", "precisions"),
        ("--backend", "backends"),
    ]
    .into_iter()
    .enumerate()
    {
        let names = BTreeSet::from_iter(
            drafts
                .iter()
                .map(|draft| &draft.replaced[at])
                .filter(|name| !name.is_empty()),
        );
        // Spellings of one card are one device.
        let is_other = |pair: &[&String]| at > 0 || fold_name(pair[0]) != fold_name(pair[1]);
        let names = Vec::from_iter(names);
        if names.windows(2).any(is_other) {
            let why = format!(
                "{flag} would pool several {noun}: {}; leave it out, or import one at a time",
                text::some_of(&names, 4)
            );
            question.add(
                vec![(Change::Flag(flag, String::new()), why)],
                paths(&|draft| !draft.replaced[at].is_empty()),
            );
        }
    }
    if let Some(why) = drafts.iter().find_map(Draft::why_no_device) {
        let why = match drafts
            .iter()
            .any(|draft| draft.why_no_device().is_none() && !draft.inherited)
        {
            true => format!("{why}, while others do; import it on its own"),
            false => why,
        };
        question.add(
            vec![(Change::Flag("--device", PLACEHOLDER.to_owned()), why)],
            paths(&|draft| draft.why_no_device().is_some()),
        );
    }
}

/// Two cache entries for one problem are of two versions of the kernel's code, or of two devices.
pub fn check_versions(drafts: &mut [Draft], question: &mut Question) {
    let ages = ages::of(
        drafts
            .iter()
            .map(|draft| (&*draft.run.kernel, draft.written)),
    );
    let mut problems: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (at, Draft { run, .. }) in drafts
        .iter()
        .enumerate()
        .filter(|(_, draft)| draft.cache_entry.is_some())
    {
        problems
            .entry((&run.kernel, &run.precision, &run.sizes, &run.keys))
            .or_default()
            .push(at);
    }
    let (mut kept, mut old, mut twins) = (0, u64::MAX, Vec::new());
    for mut alike in problems.into_values() {
        alike.sort_by_key(|&at| ages[at]);
        if let Some(&older) = alike
            .iter()
            .find(|&&at| drafts[at].cache_entry != drafts[alike[0]].cache_entry)
        {
            (kept, old) = (kept.max(ages[alike[0]]), old.min(ages[older]));
            twins.push((older, alike[0]));
        }
    }
    let cause = |&(older, newer): &(usize, usize)| {
        format!(
            "{} has the same key, so the cache holds two versions of `{}`, or two devices",
            drafts[newer].path, drafts[older].run.kernel
        )
    };
    match (twins.first(), ages::between(kept, old)) {
        (None, _) => {}
        (Some(first), Some(age)) => {
            let why = format!("{}; --within keeps the newer files", cause(first));
            question.add(
                vec![(Change::Within(age), why)],
                twins.iter().map(|twin| drafts[twin.0].path.clone()),
            );
        }
        _ => {
            let errors = Vec::from_iter(twins.iter().map(|twin| Error::new(cause(twin))));
            for (&(older, _), error) in twins.iter().zip(errors) {
                drafts[older].objection = Some(error.with_remedy(
                    "name the folders of one version, or clear the cache and tune again",
                ));
            }
        }
    }
}
