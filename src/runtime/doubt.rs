//! Whether a configuration may be given to a device, and how sure it is to run there.

use super::places::{BACKEND, CARD, Device, Level, STEPS};
use super::query::Limits;
use super::table::{Mark, Needs, Question, Says, Table};

/// What speaks against a configuration. One with less against it always goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    /// It was chosen on devices that lack a feature which this one has.
    Narrow,
    /// The device is tuned, and this is not known to work on it.
    Untried,
    /// It needs features, and the caller did not say which the device has.
    Features,
    /// It needs more than hardware of this kind has, or than the backend allows.
    Hardware,
    /// It is over the caller's limits, or needs a feature that the caller did not list.
    Unfit,
    /// It is banned, breaks a constraint at this size, or failed on this very device and problem.
    Forbidden,
}

/// Whose row holds a configuration: the device's slot that led there, the place, and its level.
pub type Source = (usize, u16, Level);

#[inline(always)]
pub fn doubt(table: &Table<'_>, asked: &Question<'_>, config: u32, source: Source) -> Doubt {
    let (device, (slot, _, level)) = (asked.device, source);
    let is_own = level == Level::Device;
    if !table.vetoes.is_empty() && is_vetoed(table, asked, config, source) {
        return Doubt::Forbidden;
    }
    // A card's own row has run under the backend in use, unless the caller names another.
    let has_run = is_own && (slot == BACKEND || device.backend == 0);
    if has_run && device.stated == Limits::NONE && device.features().is_none() {
        return Doubt::None;
    }
    let known = match (has_run, is_own) {
        (true, _) => Limits::NONE,
        (_, true) => device.allowed_by(table.backend),
        _ => device.allowed_by(table.backend).least(device.hardware),
    };
    match doubt_of_needs(table.needs(config, asked), known, device) {
        Doubt::Features if is_own => Doubt::None,
        doubt if is_own || doubt == Doubt::Unfit || table.hints.is_empty() => doubt,
        doubt => with_hints(table, asked, config, source, doubt),
    }
}

/// What limits and features say. The caller knows the device better than a catalogue does, so `known` only fills gaps.
#[inline(always)]
pub fn doubt_of_needs(needs: &Needs, known: Limits, device: &Device) -> Doubt {
    let (stated, features) = (device.stated, device.features());
    let memory = needs.local_memory[usize::from(device.hardware.async_mma)];
    let is_over = |limits: Limits| {
        needs.work_group > limits.work_group
            || limits.local_memory != u32::MAX && memory > limits.local_memory.into()
    };
    if is_over(stated) || needs.features & !features.unwrap_or(!0) != 0 {
        Doubt::Unfit
    } else if is_over(stated.or(known)) {
        Doubt::Hardware
    } else if needs.features != 0 && features.is_none() {
        Doubt::Features
    } else {
        Doubt::None
    }
}

/// The marks of the places `first..=last`.
#[inline(never)]
fn marks_of(marks: &[Mark], first: u16, last: u16) -> &[Mark] {
    let marks = &marks[marks.partition_point(|mark| mark.0 < first)..];
    &marks[..marks.partition_point(|mark| mark.0 <= last)]
}

#[inline(never)]
fn holds(table: &Table<'_>, list: u32, config: u32) -> bool {
    table.list(list).binary_search(&config).is_ok()
}

#[inline(never)]
fn is_vetoed(table: &Table<'_>, asked: &Question<'_>, config: u32, source: Source) -> bool {
    let device = asked.device;
    let is_met = |condition: &[u32]| match condition[0] as usize {
        0 => condition[1] == device.backend_or(table.backend),
        key => asked.keys.get(key - 1) == Some(&condition[1]),
    };
    for slot in 0..STEPS {
        let Some(step) = device.step(slot).filter(|step| !step.same_generation) else {
            continue;
        };
        // A caller who names no backend may be under any of the card's.
        let last = if device.backend == 0 {
            step.last
        } else {
            step.first
        };
        let mut marks = marks_of(table.vetoes, step.first.0, last.0);
        while let [Mark(place, when, says), rest @ ..] = marks {
            marks = rest;
            let rules_out = match *says {
                Says::Rule(rule) => table
                    .size_rules
                    .forbids(rule, config, asked.size, asked.bytes),
                Says::Banned(list) => holds(table, list, config),
                Says::Failed(size, list) => {
                    // What worked under one backend is not taken back by a failure under another.
                    let is_here = match device.backend {
                        0 => source.2 != Level::Device || source.1 == *place,
                        _ => slot != CARD || device.place(BACKEND).is_none(),
                    };
                    let is_this_problem =
                        asked.from == Level::Device && (*when != 0 || asked.keys.is_empty());
                    is_here
                        && is_this_problem
                        && table.size(size).iter().eq(asked.size)
                        && holds(table, list, config)
                }
                _ => false,
            };
            if rules_out && table.list(*when).chunks(2).all(is_met) {
                return true;
            }
        }
    }
    false
}

/// `doubt`, in the light of what is known of the device, and of the group whose row holds the configuration.
#[inline(never)]
fn with_hints(
    table: &Table<'_>,
    asked: &Question<'_>,
    config: u32,
    source: Source,
    mut doubt: Doubt,
) -> Doubt {
    let (device, (_, group, level)) = (asked.device, source);
    let is_narrow = matches!(marks_of(table.hints, group, group),
        [Mark(_, _, Says::Lacks(bits))] if device.features().unwrap_or(0) & bits != 0);
    let own = device.steps().filter(|step| step.level == Level::Device);
    match own
        .flat_map(|step| marks_of(table.hints, step.first.0, step.last.0))
        .next()
    {
        // What ran in another precision may need too much in this one.
        Some(Mark(_, _, Says::Ran(list))) if asked.from == Level::Device => {
            doubt = match holds(table, *list, config) {
                true if doubt == Doubt::Features => Doubt::None,
                true => doubt,
                false => doubt.max(Doubt::Untried),
            };
        }
        Some(_) if level > Level::Vendor => doubt = doubt.max(Doubt::Untried),
        _ => {}
    }
    doubt.max(if is_narrow {
        Doubt::Narrow
    } else {
        Doubt::None
    })
}
