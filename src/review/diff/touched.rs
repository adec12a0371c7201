//! Which kernels a change can have touched, so that its diff need not select the others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::database::Database;
use crate::devices::{Directory, Level, take_census};
use crate::error::Result;
use crate::model::{Contents, DeviceInfo, Run};

/// The names of the kernels whose rows may differ between `before` and `after`; none if any kernel's may.
pub fn touched(before: &Database, after: &Database) -> Result<Option<BTreeSet<String>>> {
    let (old, new) = (&*before.contents, &*after.contents);
    if old.settings.text != new.settings.text
        || old.settings.exported
        || old.askable_precisions() != new.askable_precisions()
        || old.precisions() != new.precisions()
    {
        return Ok(None);
    }
    // One kernel's run can tell a card's architecture, and so move the card's rows for all.
    let (directory, later) = (
        take_census(old, before.policy())?,
        take_census(new, after.policy())?,
    );
    let (was, is) = (homes(old, &directory), homes(new, &later));
    let (old_places, new_places) = (labels(&directory), labels(&later));
    // A new architecture may take another's turn among those of its generation.
    let architectures = |directory: &Directory| {
        directory
            .all()
            .filter(|(_, place)| place.level == Level::Architecture)
            .count()
    };
    let has_moved = |(device, home)| is.get(device).is_some_and(|now| now != home);
    if was.iter().any(has_moved)
        || !old_places.is_subset(&new_places)
        || architectures(&directory) != architectures(&later)
    {
        return Ok(None);
    }
    let (old_runs, new_runs) = (runs(old), runs(new));
    let is_touched = |name: &&String| {
        let [old_text, new_text] =
            [old, new].map(|side| side.kernels.get(*name).map(|kernel| &kernel.text));
        let [was, is] = [old, new].map(|side| {
            let bans = side
                .overrides
                .bans
                .iter()
                .filter(|ban| ban.kernel == **name);
            let pins = side
                .overrides
                .pins
                .iter()
                .filter(|pin| pin.kernel == **name);
            (
                Vec::from_iter(bans.map(|ban| (ban.rule.expr.text(), &ban.scope, &ban.reason))),
                Vec::from_iter(pins.map(|pin| (&pin.config, &pin.scope, &pin.reason))),
            )
        });
        // A ban or a pin may give a new place a row of its own.
        let is_overridden = !is.0.is_empty() || !is.1.is_empty();
        let [old_runs, new_runs] =
            [&old_runs, &new_runs].map(|runs| runs.get(name).map_or(&[][..], Vec::as_slice));
        old_text != new_text
            || was != is
            || is_overridden && old_places != new_places
            || old_runs.len() != new_runs.len()
            || !old_runs
                .iter()
                .zip(new_runs)
                .all(|(old, new)| is_same(old, new))
    };
    Ok(Some(
        old.kernels
            .keys()
            .chain(new.kernels.keys())
            .filter(is_touched)
            .cloned()
            .collect(),
    ))
}

/// An id is not enough: a run may have been edited by hand.
fn is_same(old: &Arc<Run>, new: &Arc<Run>) -> bool {
    Arc::ptr_eq(old, new)
        || (&old.id, &old.filing, &old.stage, &old.revision)
            == (&new.id, &new.filing, &new.stage, &new.revision)
            && old.content() == new.content()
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

fn runs(contents: &Contents) -> BTreeMap<&String, Vec<&Arc<Run>>> {
    let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (_, run) in contents.runs() {
        runs.entry(&run.kernel).or_default().push(run);
    }
    runs
}
