//! Which kernels an edit can have changed, so that its diff need not select the others a second time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::database::Database;
use crate::devices::{Directory, take_census};
use crate::error::Result;
use crate::model::{Contents, DeviceInfo, Run};
use crate::select::Table;

/// The names of the kernels whose rows may differ between `before` and `after`; none if any kernel's may.
pub fn touched(before: &Database, after: &Table) -> Result<Option<BTreeSet<String>>> {
    let (old, new) = (&*before.contents, &*after.contents);
    if old.settings.text != new.settings.text
        || old.overrides.text != new.overrides.text
        || old.precisions() != new.precisions()
    {
        return Ok(None);
    }
    // One kernel's run can tell a card's architecture, and so move the card's rows for all.
    let directory = take_census(old, before.policy())?;
    let (was, is) = (homes(old, &directory), homes(new, &after.directory));
    let (old_places, new_places) = (labels(&directory), labels(&after.directory));
    let has_moved = |(device, home)| is.get(device).is_some_and(|now| now != home);
    if was.iter().any(has_moved) || !old_places.is_subset(&new_places) {
        return Ok(None);
    }
    let (old_runs, new_runs) = (runs(old), runs(new));
    let is_touched = |name: &&String| {
        let [old_text, new_text] =
            [old, new].map(|side| side.kernels.get(*name).map(|kernel| &kernel.text));
        // A ban or a pin may give a new place a row of its own.
        let is_overridden = new.overrides.bans.iter().any(|ban| ban.kernel == **name)
            || new.overrides.pins.iter().any(|pin| pin.kernel == **name);
        old_text != new_text
            || old_runs.get(name) != new_runs.get(name)
            || is_overridden && old_places != new_places
    };
    Ok(Some(
        old.kernels.keys().filter(is_touched).cloned().collect(),
    ))
}

fn homes<'a>(
    contents: &'a Contents,
    directory: &'a Directory,
) -> BTreeMap<&'a DeviceInfo, &'a DeviceInfo> {
    let devices = contents.devices.iter().map(|entry| &entry.device);
    devices
        .zip(
            directory
                .homes
                .iter()
                .map(|&home| &directory.get(home).label),
        )
        .collect()
}

fn labels(directory: &Directory) -> BTreeSet<(&DeviceInfo, &String)> {
    directory
        .all()
        .map(|(_, place)| (&place.label, &place.backend))
        .collect()
}

/// By kernel. An edit copies a run before it changes it, so one at the same address is as it was.
fn runs(contents: &Contents) -> BTreeMap<&String, Vec<*const Run>> {
    let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (_, run) in contents.runs() {
        runs.entry(&run.kernel).or_default().push(Arc::as_ptr(run));
    }
    runs
}
