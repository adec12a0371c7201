//! Whether a configuration that was there first stays, though selection would now choose another.

use std::collections::BTreeSet;

use super::duel::{Duel, duel, timings};
use super::evidence::Evidence;
use super::notes::notes_for;
use super::profile::{Extent, Profile};
use super::sheet::{Origin, PackedRow, Sheet, SheetBuilder};
use super::veto::Vetoes;
use crate::devices::Directory;
use crate::error::Result;
use crate::model::{ALL_STAGES, CUT_OFF, Kernel, Run, Value};

/// Why a configuration is an incumbent. It loses its claim if anything vetoes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// A tuner chose it for a device, or an imported table for a group, by times that nobody has now.
    Untimed,
    /// It was the row before an import.
    Kept,
}

impl Claim {
    /// `heard` of the row's `devices` have timed the challenge, and `duel` is how the rival did on them.
    fn holds(self, heard: usize, devices: usize, duel: Option<Duel>) -> bool {
        // A few devices do not speak for the many.
        let has_quorum = heard > 0 && 2 * heard >= devices;
        match (self, duel) {
            (Self::Untimed, _) => !has_quorum,
            (Self::Kept, Some(Duel::Drawn)) => true,
            (Self::Kept, Some(Duel::Lost)) => has_quorum,
            (Self::Kept, Some(Duel::Won) | None) => false,
        }
    }
}

/// A device's untimed winner is challenged by a run that timed it, or by runs that cover all the kernel's stages.
pub fn winner_stands(kernel: &Kernel, profile: &Profile, runs: &[&Run]) -> bool {
    let Some(&winner) = profile
        .winners
        .iter()
        .find(|&&winner| !profile.has_failed(winner))
    else {
        return false;
    };
    let stages = || {
        runs.iter()
            .filter(|run| run.is_timed())
            .map(|run| run.stage.as_str())
    };
    let has_stage = |wanted: &str| stages().any(|stage| stage == wanted);
    let is_whole = match &kernel.stages[..] {
        [] => stages().any(|stage| stage != CUT_OFF),
        all => has_stage(ALL_STAGES) || all.iter().all(|stage| has_stage(stage)),
    };
    let is_heard =
        profile.reading(winner).is_some() || is_whole && profile.worked().next().is_some();
    Claim::Untimed.holds(is_heard.into(), 1, None)
}

/// An imported table's fallback is challenged by the group's wholly timed cards.
pub fn inherited_stands(directory: &Directory, members: &[&Profile]) -> bool {
    let cards = |keep: fn(&Profile) -> bool| {
        let kept = members.iter().filter(|member| keep(member));
        BTreeSet::from_iter(kept.map(|member| directory.card_of(member.place))).len()
    };
    let timed = cards(|member| member.extent == Extent::Whole && !member.readings.is_empty());
    Claim::Untimed.holds(timed, cards(|_| true), None)
}

/// Puts each configuration that an import left standing at the head of its row, while it may stay.
pub fn hold_kept(vetoes: &Vetoes<'_>, builder: &mut SheetBuilder, own: &Evidence) -> Result<()> {
    for ((place, size), config) in notes_for(&own.kept, &own.precision, vetoes.precision) {
        let Some(row) = builder
            .get(*place, size)
            .filter(|row| !row.candidates.is_empty())
        else {
            continue;
        };
        if is_kept(vetoes, &builder.sheet, own, row, config)? {
            let mut row = row.clone();
            row.reasons.held = Some((Claim::Kept, builder.sheet.chosen(&row).to_vec()));
            let follows = row.between == 0;
            row.put_first(builder.number(config.clone()));
            row.between *= usize::from(!follows);
            builder.set(row);
        }
    }
    Ok(())
}

/// Whether `config` holds out against what selection has put at the head of `row`.
pub fn is_kept(
    vetoes: &Vetoes<'_>,
    sheet: &Sheet,
    own: &Evidence,
    row: &PackedRow,
    config: &[Value],
) -> Result<bool> {
    let (context, directory) = (vetoes.context, vetoes.context.directory);
    let (place, size, rival) = (row.place, &row.size[..], sheet.chosen(row));
    // A winner or a table's fallback was not chosen by its time, so no noise moved it.
    if rival == config || !matches!(row.origin, Origin::Measured | Origin::Joined) {
        return Ok(false);
    }
    let mut devices = BTreeSet::new();
    for part in &own.parts {
        let (number, witnesses) = (
            part.space.find(config),
            part.witnesses(directory, place, size),
        );
        if number.is_some_and(|number| witnesses.iter().any(|witness| witness.has_failed(number))) {
            return Ok(false);
        }
        devices.extend(
            witnesses
                .iter()
                .filter(|witness| !witness.readings.is_empty())
                .map(|witness| witness.place),
        );
    }
    // A fallback must not come to suit fewer devices than its rival.
    let features = |config| {
        Ok::<_, crate::Error>(
            vetoes
                .facts(config, &vetoes.every_parameter)?
                .needs
                .features,
        )
    };
    if vetoes
        .veto(
            config,
            &vetoes.site(devices.iter().copied().chain([place])),
            Some(size),
        )?
        .is_some()
        || directory.is_group(place) && features(config)? & !features(rival)? != 0
        || context.widest(config) < context.widest(rival).min(directory.get(place).level)
    {
        return Ok(false);
    }
    let timings = timings(
        context.kernel,
        directory,
        own,
        (place, size),
        [config, rival],
    );
    let duel = duel(&timings, context.contents.settings.keep_within_percent);
    Ok(Claim::Kept.holds(timings.len(), devices.len(), duel))
}
