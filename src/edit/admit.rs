//! Decides which files come in, and what their kernels' files then say.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::imported::NewKernel;
use super::known::{Novelty, new_files};
use super::{fit, kernel_file};
use crate::error::{Error, Result};
use crate::import::{COMMAND, COMPUTE_UNITS, Draft, RATE};
use crate::model::{Contents, DeviceInfo, Kernel, Parameter, Run};
use crate::parallel;
use crate::store::parse_overrides;

/// The first fault of each file, by its path.
pub type Refused = BTreeMap<String, Error>;

/// Makes and amends kernels for the files that bring something new. Gives the new kernels, and the files that do not fit.
///
/// `drafts` are sorted by kernel and path.
pub fn admit(
    contents: &mut Contents,
    drafts: &[Draft],
    novelties: &[Novelty],
) -> Result<(Vec<NewKernel>, Refused)> {
    let (files, all) = (new_files(drafts, novelties), drafts.iter().zip(novelties));
    let all = all.filter(|(_, novelty)| **novelty != Novelty::StoredOtherwise);
    let mut drafts = Vec::from_iter(all.map(|own| own.0).filter(|own| files.contains(&own.path)));
    let (mut refused, mut new) = (objections(contents, &drafts), Vec::new());
    // A refused file must leave no trace, so the kernels are made again without it.
    let changed = loop {
        drafts.retain(|draft| !refused.contains_key(&draft.path));
        let before = refused.len();
        let changed = kernels(&contents.kernels, &drafts, &mut refused);
        if refused.len() == before {
            break changed;
        }
    };
    let count = changed.len();
    for (kernel, first) in changed {
        if !contents.kernels.contains_key(&kernel.name) {
            new.push(announce(&kernel, &first.shape.note));
        }
        contents.kernels.insert(kernel.name.clone(), kernel);
    }
    // Bans and pins know parameters by their place, which a new one shifts, and one may have been waiting for its kernel.
    if new.len() < count || !contents.overrides.strays.is_empty() {
        let old = &contents.overrides;
        contents.overrides = parse_overrides(&old.text, &old.file, &contents.kernels)?;
    }
    Ok((new, refused))
}

fn announce(kernel: &Kernel, note: &str) -> NewKernel {
    let typed = |p: &Parameter| {
        let optional = if p.optional { "optional " } else { "" };
        format!("{} ({optional}{})", p.name, p.kind.name())
    };
    let types = Vec::from_iter(kernel.parameters.iter().map(typed)).join(", ");
    let mut notes: Vec<String> = note.trim().lines().map(str::to_owned).collect();
    notes.extend((!notes.is_empty()).then(|| format!("types: {types}")));
    let (name, file) = (kernel.name.clone(), kernel.file.clone().into());
    NewKernel { name, file, notes }
}

/// The files that their readers object to, and those whose results could not be compared with the others.
fn objections<'a>(contents: &'a Contents, drafts: &[&'a Draft]) -> Refused {
    let mut refused = Refused::new();
    for draft in drafts {
        if let Some(error) = &draft.objection {
            refused.entry(draft.path.clone()).or_insert(error.clone());
        }
    }
    let kernels = BTreeSet::from_iter(drafts.iter().map(|draft| &draft.run.kernel));
    let stored = Vec::from_iter(
        contents
            .runs()
            .filter(|(_, run)| kernels.contains(&run.kernel)),
    );
    for (entry, difference, remedy) in MUST_AGREE {
        let has = |run: &Run| run.header.contains_key(entry);
        if !stored.iter().any(|own| has(own.1)) && !drafts.iter().any(|own| has(&own.run)) {
            continue;
        }
        // A run without a rate goes by time. The other entries may be unknown.
        let value = |run: &'a Run| {
            let stated = run.header.get(entry).map(String::as_str);
            stated
                .or((entry == RATE).then_some("time"))
                .filter(|_| run.is_timed())
        };
        let known = |&(device, run): &(_, &'a Arc<Run>)| Some((pool(device, run), value(run)?));
        let mut values = BTreeMap::from_iter(stored.iter().filter_map(known));
        for draft in drafts {
            let Some(own) = value(&draft.run).filter(|_| !refused.contains_key(&draft.path)) else {
                continue;
            };
            let other = *values.entry(pool(&draft.device, &draft.run)).or_insert(own);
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
fn pool<'a>(device: &'a DeviceInfo, run: &'a Run) -> impl Ord + use<'a> {
    let labels = [&run.kernel, &run.precision, &run.backend, &run.revision];
    (&device.name, labels, &run.sizes, &run.keys)
}

/// The kernels that are new or changed, each with its first draft. Files that do not fit join `refused`.
fn kernels<'a>(
    known: &BTreeMap<String, Kernel>,
    drafts: &[&'a Draft],
    refused: &mut Refused,
) -> Vec<(Kernel, &'a Draft)> {
    let (mut stems, mut changed) = (kernel_file::stems(known), Vec::new());
    for drafts in drafts.chunk_by(|a, b| a.run.kernel == b.run.kernel) {
        let old = known.get(&drafts[0].run.kernel);
        let made = match old {
            Some(old) => kernel_file::amended(old, drafts),
            None => kernel_file::describe(drafts, &mut stems)
                .and_then(|new| Ok(kernel_file::amended(&new, drafts)?.or(Some(new)))),
        };
        let check = |draft: &&Draft| {
            let kernel = made.as_ref().map_err(Error::clone)?.as_ref().or(old);
            kernel.map_or(Ok(()), |kernel| fit::check(kernel, draft, old.is_none()))
        };
        for (draft, fits) in drafts.iter().zip(parallel::map(drafts, check)) {
            if let Err(error) = fits {
                refused.entry(draft.path.clone()).or_insert(error);
            }
        }
        changed.extend(made.ok().flatten().map(|kernel| (kernel, drafts[0])));
    }
    changed
}
