//! Arranges devices into the tree of places, and gives each place its label.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::catalogue::Catalogue;
use super::directory::{Directory, MOST_PLACES};
use super::member::{Member, may_be_cut};
use super::place::Place;
use super::rule::NameRule;
use crate::error::{Error, Result};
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
    let mut add =
        |turns: &[Turn], level: Level, label: &DeviceInfo, backend: &str, spellings: &[&String]| {
            let new = Place {
                level,
                parent: None,
                label: label.clone(),
                backend: backend.to_owned(),
                spellings: Vec::new(),
                unstated: false,
            };
            let place = tree.entry(way(turns)).or_insert_with(|| new.clone());
            if preference(&new) < preference(place) {
                (place.label, place.backend) = (new.label, new.backend);
            }
            place.spellings.extend(spellings.iter().copied().cloned());
        };
    add(&[], Level::Global, &DeviceInfo::default(), "", &[]);
    let mut homes = Vec::new();
    for member in members {
        let Member {
            keys,
            label,
            stated,
            ..
        } = member;
        let (mut turns, mut shown) = (Vec::new(), DeviceInfo::default());
        if !label.is_group() || !keys.vendor.is_empty() || !keys.architecture.is_empty() {
            shown.vendor.clone_from(&label.vendor);
            shown.kind = keys.kind.to_string();
            if shown.kind.len() == "GPU".len() {
                shown.kind.make_ascii_uppercase();
            }
            turns.push(Turn::Vendor(keys.vendor, keys.kind));
            add(&turns, Level::Vendor, &shown, "", &[&stated.vendor]);
        }
        if !keys.architecture.is_empty() {
            shown.architecture.clone_from(&label.architecture);
            turns.push(Turn::Architecture(keys.architecture));
            add(
                &turns,
                Level::Architecture,
                &shown,
                "",
                &[&stated.architecture],
            );
        }
        if !label.is_group() {
            shown.name.clone_from(&label.name);
            turns.push(Turn::Device(keys.name));
            add(
                &turns,
                Level::Device,
                &shown,
                "",
                &Vec::from_iter(&member.spellings),
            );
            for backend in member
                .backends
                .iter()
                .filter(|backend| !fold_backend(backend).is_empty())
            {
                let turns = [&turns[..], &[Turn::Device(fold_backend(backend))]].concat();
                add(&turns, Level::Device, &shown, backend, &[]);
            }
        }
        homes.push(way(&turns));
    }
    for (_, home) in members
        .iter()
        .zip(&homes)
        .filter(|(member, _)| member.unstated)
    {
        tree.entry(home.clone())
            .and_modify(|card| card.unstated = true);
    }
    if tree.len() > MOST_PLACES {
        return Err(
            Error::new(format!("more than {MOST_PLACES} devices and groups"))
                .with_remedy("split the database"),
        );
    }

    let ids: BTreeMap<&[Turn], PlaceId> = tree
        .keys()
        .map(Vec::as_slice)
        .zip((0..u16::MAX).map(PlaceId))
        .collect();
    let finish = |(turns, place): (&Vec<Turn>, &Place)| {
        let turns = turns.strip_suffix(&[Turn::Fallback]).unwrap_or(turns);
        let mut place = place.clone();
        place.parent = turns.split_last().map(|(_, above)| ids[&way(above)[..]]);
        // Every place shows the spelling that the places above it chose.
        for above in (1..turns.len()).map(|depth| &tree[&way(&turns[..depth])]) {
            match above.level {
                Level::Vendor => place.label.vendor.clone_from(&above.label.vendor),
                Level::Architecture => place
                    .label
                    .architecture
                    .clone_from(&above.label.architecture),
                _ => place.label.name.clone_from(&above.label.name),
            }
        }
        place.spellings.sort();
        place.spellings.dedup();
        place
    };
    let homes = homes[..stored].iter().map(|home| ids[&home[..]]).collect();
    Ok(Directory::new(
        rule,
        Arc::clone(catalogue),
        tree.iter().map(finish).collect(),
        homes,
    ))
}

fn way(turns: &[Turn]) -> Vec<Turn> {
    let is_group = !matches!(turns.last(), Some(Turn::Device(_)));
    turns
        .iter()
        .cloned()
        .chain(is_group.then_some(Turn::Fallback))
        .collect()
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
