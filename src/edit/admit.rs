//! Decides which files come in, and what their kernels' files then say.

use std::collections::BTreeMap;

use super::{fit, learn, new_kernel};
use crate::error::{Error, Result};
use crate::import::{COMMAND, COMPUTE_UNITS, Draft, RATE};
use crate::model::{Contents, DeviceInfo, Kernel, Run};
use crate::parallel;

/// The first fault of each file, by its path.
pub type Refused = BTreeMap<String, Error>;

/// The files that their readers object to, and those whose results could not be compared with the others.
pub fn objections<'a>(contents: &'a Contents, drafts: &[&'a Draft]) -> Refused {
    let mut refused = Refused::new();
    for draft in drafts {
        if let Some(error) = &draft.objection {
            refused.entry(draft.path.clone()).or_insert(error.clone());
        }
    }
    let stored = || contents.runs().map(|(device, run)| (device, &**run));
    for (entry, difference, remedy) in MUST_AGREE {
        let arriving = drafts.iter().map(|draft| &draft.run);
        if !stored()
            .map(|stored| stored.1)
            .chain(arriving)
            .any(|run| run.header.contains_key(entry))
        {
            continue;
        }
        // A run without a rate goes by time. The other entries may be unknown.
        let value = |run: &'a Run| {
            run.header
                .get(entry)
                .map(String::as_str)
                .or((entry == RATE).then_some("time"))
                .filter(|_| run.is_timed())
        };
        let mut values: BTreeMap<_, _> = stored()
            .filter_map(|(device, run)| Some((race(device, run), value(run)?)))
            .collect();
        for draft in drafts {
            let Some(own) = value(&draft.run).filter(|_| !refused.contains_key(&draft.path)) else {
                continue;
            };
            let other = *values.entry(race(&draft.device, &draft.run)).or_insert(own);
            if other != own {
                let cause = format!(
                    "other runs of `{}` on {} and the same problem {difference}: `{other}`, and here `{own}`",
                    draft.run.kernel, draft.device
                );
                refused.insert(draft.path.clone(), Error::new(cause).with_remedy(remedy));
            }
        }
    }
    refused
}

/// The entries of a run's header in which repeats agree, with what a difference means, and the remedy.
const MUST_AGREE: [(&str, &str, &str); 3] = [
    (
        RATE,
        "are ranked by something else",
        "use the same column for all, or `tunedb remove` the other runs first",
    ),
    (
        COMPUTE_UNITS,
        "have another count of compute units",
        "give this card a name of its own, with --device",
    ),
    (
        COMMAND,
        "timed another command, by its hash",
        "if the commands are rivals, `tunedb remove` the kernel and import all its files together; else pass --revision or another --kernel",
    ),
];

/// What runs have in common whose results are pooled.
fn race<'a>(device: &'a DeviceInfo, run: &'a Run) -> impl Ord + use<'a> {
    let labels = [
        &device.name,
        &run.kernel,
        &run.precision,
        &run.backend,
        &run.revision,
    ];
    (labels, &run.sizes, &run.keys)
}

/// The kernels that are new or changed. `drafts` are sorted by kernel and path; files that do not fit join `refused`.
pub fn kernels(
    known: &BTreeMap<String, Kernel>,
    drafts: &[&Draft],
    refused: &mut Refused,
) -> Vec<Kernel> {
    // A refused file must leave no trace, so the kernels are made again without it.
    loop {
        let before = refused.len();
        let left: Vec<&Draft> = drafts
            .iter()
            .copied()
            .filter(|draft| !refused.contains_key(&draft.path))
            .collect();
        let mut stems = new_kernel::stems(known);
        let mut changed = Vec::new();
        for drafts in left.chunk_by(|a, b| a.run.kernel == b.run.kernel) {
            let old = known.get(&drafts[0].run.kernel);
            let mut refuse = |draft: &Draft, error: Error| {
                _ = refused.entry(draft.path.clone()).or_insert(error)
            };
            let made: Result<Option<Kernel>> = match old {
                Some(old) => learn::amended(old, drafts),
                None => new_kernel::describe(drafts, &mut stems)
                    .and_then(|new| Ok(learn::amended(&new, drafts)?.or(Some(new)))),
            };
            let made = match made {
                Ok(made) => made,
                Err(error) => {
                    drafts.iter().for_each(|draft| refuse(draft, error.clone()));
                    continue;
                }
            };
            let check = |draft: &&Draft| {
                made.as_ref()
                    .or(old)
                    .map_or(Ok(()), |kernel| fit::check(kernel, draft, old.is_none()))
            };
            for (draft, fits) in drafts.iter().zip(parallel::map(drafts, check)) {
                fits.unwrap_or_else(|error| refuse(draft, error));
            }
            changed.extend(made);
        }
        if refused.len() == before {
            return changed;
        }
    }
}
