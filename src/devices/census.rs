//! Makes the directory of a database.

use std::collections::BTreeSet;

use super::aliases::Aliases;
use super::arrange::arrange;
use super::catalogue::Catalogue;
use super::directory::Directory;
use super::member::{Member, fill_gaps, join_cut_names};
use super::rule::NameRule;
use crate::error::Result;
use crate::model::{Contents, DeviceRuns};

/// Gives a place to every device with runs, and to whatever else a ban or a pin names.
pub fn take_census(contents: &Contents, rule: &'static dyn NameRule) -> Result<Directory> {
    let catalogue = &Catalogue::with(&contents.settings.hardware);
    let aliases = &Aliases::new(rule, catalogue, &contents.settings.aliases);
    let member = |entry: &DeviceRuns| {
        let backends = entry.runs.iter().map(|run| &run.backend);
        let backends = BTreeSet::from_iter(backends.filter(|name| !name.is_empty()));
        Member::new(
            aliases,
            &entry.device,
            backends.into_iter().cloned().collect(),
        )
    };
    let mut members: Vec<Member> = contents.devices.iter().map(member).collect();
    let stored = members.len();
    join_cut_names(rule, &mut members);
    fill_gaps(rule, catalogue, &mut members, stored);
    let directory = arrange(rule, catalogue, &members, stored)?;

    let bans = contents.overrides.bans.iter().map(|ban| (&ban.scope, true));
    let pins = contents
        .overrides
        .pins
        .iter()
        .map(|pin| (&pin.scope, false));
    for (scope, is_ban) in bans
        .chain(pins)
        .filter(|(scope, _)| !scope.is_every_device())
    {
        // A ban on a vendor holds for its devices of every type.
        let whole_vendor =
            is_ban && scope.device.is_group() && scope.device.architecture.is_empty();
        let kinds: &[&str] = match scope.device.kind.as_str() {
            "" if whole_vendor => &["GPU", "CPU", "accelerator"],
            _ => &[&scope.device.kind],
        };
        for scope in kinds.iter().map(|kind| scope.clone().device_type(kind)) {
            if directory.named(&scope).is_empty() {
                members.push(Member::new(aliases, &scope.device, [scope.backend].into()));
            }
        }
    }
    if members.len() == stored {
        return Ok(directory);
    }
    fill_gaps(rule, catalogue, &mut members, stored);
    arrange(rule, catalogue, &members, stored)
}
