//! Arranges devices into the tree of places, and gives each place its label.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::catalogue::Catalogue;
use super::directory::{Directory, MOST_PLACES};
use super::member::{Member, may_be_cut};
use super::place::Place;
use super::rule::NameRule;
use crate::error::{Result, refuse};
use crate::model::DeviceInfo;
use crate::runtime::key::Key;
use crate::runtime::names::fold_backend;
use crate::runtime::places::{Level, PlaceId};

/// One turn on the way from the root to a place. They sort as places are numbered.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Vendor(Key, Key),
    Architecture(Key),
    /// A card, or a backend of one.
    Device(Key),
    /// Ends the way to a group, which comes after all that it holds, as its fallback is tried last.
    Fallback,
}

/// The first `stored` members are the database's devices.
pub fn arrange(
    rule: &'static dyn NameRule,
    catalogue: &Arc<Catalogue>,
    members: &[Member],
    stored: usize,
) -> Result<Directory> {
    let mut tree: BTreeMap<Vec<Turn>, Place> = BTreeMap::new();
    let mut add = |turns: &[Turn], new: Place, spellings: &[&String]| {
        let place = tree.entry(way(turns)).or_insert_with(|| new.clone());
        if preference(&new) < preference(place) {
            (place.label, place.backend) = (new.label, new.backend);
        }
        place.spellings.extend(spellings.iter().copied().cloned());
    };
    add(&[], Place::new(Level::Global, &Default::default(), ""), &[]);
    let mut homes = Vec::new();
    for member @ Member { keys, label, .. } in members {
        let (mut turns, mut shown) = (Vec::new(), DeviceInfo::default());
        if !label.is_group() || !keys.vendor.is_empty() || !keys.architecture.is_empty() {
            shown.vendor.clone_from(&label.vendor);
            shown.kind = keys.kind.to_string();
            if shown.kind.len() == "GPU".len() {
                shown.kind.make_ascii_uppercase();
            }
            turns.push(Turn::Vendor(keys.vendor, keys.kind));
            let place = Place::new(Level::Vendor, &shown, "");
            add(&turns, place, &[&member.stated.vendor]);
        }
        if !keys.architecture.is_empty() {
            shown.architecture.clone_from(&label.architecture);
            turns.push(Turn::Architecture(keys.architecture));
            let place = Place::new(Level::Architecture, &shown, "");
            add(&turns, place, &[&member.stated.architecture]);
        }
        if !label.is_group() {
            shown.name.clone_from(&label.name);
            turns.push(Turn::Device(keys.name));
            let place = |backend| Place::new(Level::Device, &shown, backend);
            add(&turns, place(""), &Vec::from_iter(&member.spellings));
            let backends = member.backends.iter().map(|own| (own, fold_backend(own)));
            for (backend, key) in backends.filter(|own| !own.1.is_empty()) {
                let turns = [&turns[..], &[Turn::Device(key)]].concat();
                add(&turns, place(backend), &[]);
            }
        }
        homes.push(way(&turns));
    }
    for (member, home) in members.iter().zip(&homes) {
        let card = tree.entry(home.clone());
        card.and_modify(|card| card.unstated |= member.unstated);
    }
    if tree.len() > MOST_PLACES {
        return refuse(
            format!("more than {MOST_PLACES} devices and groups"),
            "split the database",
        );
    }

    let ids = BTreeMap::from_iter(tree.keys().zip((0..u16::MAX).map(PlaceId)));
    let finish = |(turns, place): (&Vec<Turn>, &Place)| {
        let turns = turns.strip_suffix(&[Turn::Fallback]).unwrap_or(turns);
        let mut place = place.clone();
        place.parent = turns.split_last().map(|(_, above)| ids[&way(above)]);
        // Every place shows the spelling that the places above it chose.
        for above in (1..turns.len()).map(|depth| &tree[&way(&turns[..depth])]) {
            let (own, theirs) = (&mut place.label, &above.label);
            match above.level {
                Level::Vendor => own.vendor.clone_from(&theirs.vendor),
                Level::Architecture => own.architecture.clone_from(&theirs.architecture),
                _ => own.name.clone_from(&theirs.name),
            }
        }
        place.spellings.sort();
        place.spellings.dedup();
        place
    };
    let homes = homes[..stored].iter().map(|home| ids[home]).collect();
    let places = tree.iter().map(finish).collect();
    Ok(Directory::new(rule, Arc::clone(catalogue), places, homes))
}

fn way(turns: &[Turn]) -> Vec<Turn> {
    let is_group = !matches!(turns.last(), Some(Turn::Device(_)));
    [turns, is_group.then_some(Turn::Fallback).as_slice()].concat()
}

/// Of several spellings, the least is shown: one with spaces, not cut, with the least decoration.
fn preference(place: &Place) -> impl Ord + '_ {
    let name = &place.label.name;
    (
        !name.contains(' '),
        may_be_cut(name),
        name.len(),
        &place.label,
        &place.backend,
    )
}
