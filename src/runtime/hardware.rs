//! Identifies a device with the catalogue's help: its architecture, others of its generation, and its limits.

use super::clue::{Clue, Rule, cut_by, opening};
use super::identify::card_named;
use super::key::Key;
use super::locate::{find_card, fold_query, locate};
use super::names::{Folded, hexadecimal};
use super::places::{ARCHITECTURE, Device, Level, Places, VENDOR};
use super::query::Query;

/// Words before a chip's name or id in a note.
pub const DRIVERS: &[u8] = b"radeonsi radv nvk aco 0x0000 0x";
/// Words before a product's model.
pub const SERIES: &[u8] = b"geforce tesla grid radeon instinct";

/// Whether a rule is for devices of this vendor and type. Only a user's may also tell the vendor.
fn applies(rule: &Rule, asked: &Folded) -> bool {
    let (kind, vendor) = (rule.kind.as_bytes(), rule.vendor.as_bytes());
    let is_open = vendor.is_empty() || (asked.vendor.is_empty() && rule.clue == Clue::Word);
    let is_cpu = asked.kind.bytes() == b"cpu";
    (is_open || asked.vendor.equals(vendor))
        && (kind.is_empty() || asked.kind.is_empty() || (kind == b"cpu") == is_cpu)
}

/// The first rule that knows the device, and the architecture that it gives.
#[inline(never)]
pub fn recognise<'a>(rules: &'a [Rule], asked: &Folded, device_id: u32) -> Option<(&'a Rule, Key)> {
    // Older drivers give the chip in place of the product.
    let (note, chip) = (asked.note.after(DRIVERS), asked.name.after(DRIVERS));
    let id = if device_id == 0 {
        note
    } else {
        hexadecimal(device_id).after(DRIVERS)
    };
    let product = asked.name.after(SERIES);
    let mut openings = [0; 16];
    openings[Clue::Word as usize] = u64::MAX;
    openings[Clue::Note as usize] = opening(note.bytes()) | opening(chip.bytes());
    openings[Clue::Id as usize] = opening(id.bytes());
    openings[Clue::Product as usize] = opening(product.bytes());
    let may_match = |rule: &&Rule| rule.openings & openings[rule.clue as usize] != 0;
    let mut rules = rules
        .iter()
        .filter(may_match)
        .filter(|rule| applies(rule, asked));
    rules.find_map(|rule| {
        let patterns = rule.patterns.as_bytes();
        let length = match rule.clue {
            Clue::Word => asked.name.words().find_map(|word| word.matched(patterns)),
            Clue::Note if rule.means.as_bytes() == b"=" => {
                return Some((
                    rule,
                    Key::verbatim(&note.bytes()[..note.matched(patterns)?]),
                ));
            }
            Clue::Note => note.matched(patterns).or_else(|| chip.matched(patterns)),
            Clue::Id => id.matched(patterns),
            _ => product.matched(patterns),
        };
        length.map(|_| (rule, Key::verbatim(&rule.means)))
    })
}

/// As [`recognise`]. The note on a generic name is all that tells its product, so that counts as stated.
pub fn consult<'a>(
    rules: &'a [Rule],
    asked: &mut Folded,
    device_id: u32,
) -> Option<(&'a Rule, Key)> {
    let (rule, architecture) = recognise(rules, asked, device_id)?;
    if asked.generic && rule.clue == Clue::Note && asked.architecture.is_empty() {
        asked.architecture = architecture;
    }
    Some((rule, architecture))
}

/// The rule for an architecture, or for a generation stated in its place.
fn facts<'a>(rules: &'a [Rule], asked: &Folded) -> Option<&'a Rule> {
    asked.architecture.bytes().first()?;
    let opening = opening(asked.architecture.bytes());
    let first = rules.partition_point(|rule| rule.clue < Clue::Architecture);
    rules[first..].iter().find(|rule| {
        rule.openings & opening != 0
            && asked.architecture.is(rule.patterns.as_bytes())
            && applies(rule, asked)
    })
}

/// A name with an optional part also finds the card without it, and the other way round: such a card has the key `short?`.
pub fn other_name(rules: &[Rule], asked: &Folded) -> Key {
    let mut name = asked.name;
    if cut_by(rules, Clue::Optional, &asked.vendor, &mut name).is_empty() {
        name.push(b'?');
    }
    name
}

fn listed(rule: &Rule) -> impl Iterator<Item = &[u8]> {
    let keys = rule.means.as_bytes().split(|&byte| byte == b' ');
    keys.filter(|key| !key.is_empty())
}

/// Also gives what was made of the query in the end.
#[inline(never)]
pub fn identify_hardware(tree: &Places<'_>, query: &Query<'_>) -> (Device, Folded) {
    let (rules, mut asked) = (tree.rules, fold_query(tree, query));
    let stated = facts(rules, &asked);
    let is_settled = stated
        .is_some_and(|rule| rule.clue == Clue::Architecture && rule.kind.as_bytes() == b"gpu");
    let found = (!is_settled).then(|| consult(rules, &mut asked, query.device_id));
    let (rule, guess) = found.flatten().unzip();
    let guess = guess.unwrap_or(Key::EMPTY);
    let architectures = |key: &[u8]| tree.named(Level::Architecture, key);
    // A name narrows down a generation that was stated for an architecture.
    let generation = stated.filter(|rule| rule.clue == Clue::Generation);
    if generation.is_some_and(|rule| listed(rule).any(|key| key == guess.bytes()))
        && architectures(asked.architecture.bytes()).next().is_none()
    {
        asked.architecture = guess;
    }

    // A guess chooses among namesakes, but rules none of them out.
    let guessed = Folded {
        architecture: guess,
        ..asked
    };
    let may_choose = asked.architecture.is_empty() && !guess.is_empty();
    let card = may_choose
        .then(|| find_card(tree, &guessed, &|_| false))
        .flatten();
    let card = card
        .or_else(|| card_named(tree, &asked, query))
        .or_else(|| {
            let name = other_name(rules, &asked);
            find_card(tree, &Folded { name, ..asked }, &|_| !asked.generic)
        });

    let tag = |level| Some(Key::verbatim(tree.tag(tree.enclosing(card?, level)?)));
    if asked.architecture.is_empty() {
        asked.architecture = tag(Level::Architecture).unwrap_or(guess);
    }
    if let Some(rule) = rule.filter(|_| asked.vendor.is_empty()) {
        asked.vendor = Key::verbatim(&rule.vendor);
    }
    if asked.kind.is_empty() {
        // A user's rule for processors need not say that it is.
        let kind = rule.and_then(|rule| match rule.kind.as_bytes() {
            [] => Some(tree.tag(tree.parent(architectures(asked.architecture.bytes()).next()?)?)),
            kind => Some(kind),
        });

        asked.kind = tag(Level::Vendor).unwrap_or_else(|| Key::verbatim(kind.unwrap_or(b"")));
    }

    let mut device = locate(tree, &asked, card, query);
    let settled = stated.filter(|rule| is_settled && applies(rule, &asked));
    if let Some(rule) = settled.or_else(|| facts(rules, &asked)) {
        let (own, vendor) = (device.place(ARCHITECTURE), device.place(VENDOR));
        let others = listed(rule)
            .filter(|key| !asked.architecture.equals(key))
            .flat_map(architectures);
        let others = others.filter(|&place| Some(place) != own && tree.parent(place) == vendor);
        for (slot, place) in (ARCHITECTURE + 1..VENDOR).zip(others) {
            device.set(slot, Some(place));
        }
        device.hardware = rule.limits;
    }
    (device, asked)
}
