//! Finds the places of a folded query.

use super::key::{Key, id};
use super::names::{Folded, fold_backend};
use super::places::{ARCHITECTURE, BACKEND, CARD, Device, Level, PlaceId, Places, VENDOR};
use super::query::Query;

/// The tag of a card whose architecture no run stated, so that a query may state any.
pub const UNSTATED: &[u8] = b"?";

/// A vendor's id that neither a rule nor a place knows says nothing, so the name must tell the vendor.
pub fn fold_query(tree: &Places<'_>, query: &Query<'_>) -> Folded {
    let mut asked = Folded::by(tree.rules, query);
    let vendor = asked.vendor.bytes();
    if asked.vendor.is(b"0x") && tree.named(Level::Vendor, vendor).next().is_none() {
        asked = Folded::by(tree.rules, &query.vendor("").vendor_id(0));
        for (key, place) in tree.keys {
            let starts_name = !key.is_empty() && asked.name.bytes().starts_with(key);
            if asked.vendor.is_empty()
                && starts_name
                && tree.level(PlaceId(*place)) == Level::Vendor
            {
                asked.vendor = Key::verbatim(key);
            }
        }
    }
    asked
}

/// Whether a stored device of type `kind` may be the one asked about, and if so how well it fits: more is better.
///
/// `has` says whether its vendor or architecture goes by a key; one that it does not state goes by the empty key.
/// Where only one side states a field, `may_join` decides, and is told whether that side is the stored one.
pub fn fit(
    asked: &Folded,
    kind: &[u8],
    has: &dyn Fn(Level, &Key) -> bool,
    may_join: &dyn Fn(Level, bool) -> bool,
) -> Option<(bool, bool, bool)> {
    let is_same = |level: Level, key: &Key| {
        if has(level, key) {
            return Some(true);
        }
        let stored = !has(level, &Key::EMPTY);
        (stored == key.is_empty() && may_join(level, stored)).then_some(false)
    };
    if !asked.kind.is_empty() && asked.kind.bytes() != kind {
        return None;
    }
    let vendor = is_same(Level::Vendor, &asked.vendor)?;
    let architecture = is_same(Level::Architecture, &asked.architecture)?;
    Some((vendor, kind == b"gpu", architecture))
}

/// The card that fits best; none if two fit equally well.
///
/// Where only one side states an architecture, `may_join` decides, as for [`fit`].
pub fn find_card(
    tree: &Places<'_>,
    asked: &Folded,
    may_join: &dyn Fn(bool) -> bool,
) -> Option<PlaceId> {
    let (mut best, mut best_fit) = (None, None);
    for card in tree.named(Level::Device, asked.name.bytes()) {
        let unstated = tree.tag(card) == UNSTATED;
        let has = |level: Level, key: &Key| match tree.enclosing(card, level) {
            _ if unstated && level == Level::Architecture && key.is_empty() => true,
            Some(group) => tree.named(level, key.bytes()).any(|named| named == group),
            None => key.is_empty(),
        };
        let kind = tree.tag(tree.enclosing(card, Level::Vendor)?);
        match fit(asked, kind, &has, &|level, stored| {
            level == Level::Vendor || unstated || may_join(stored)
        }) {
            found if found > best_fit => (best, best_fit) = (Some(card), found),
            found if found == best_fit => best = None,
            _ => {}
        }
    }
    best
}

/// The place of `card` under one backend.
pub fn backend_of(tree: &Places<'_>, card: PlaceId, backend: &str) -> Option<PlaceId> {
    let backend = fold_backend(backend);
    let after = (card.0 + 1..tree.root().0).map(PlaceId);
    let mut backends = after.take_while(|&place| tree.parent(place) == Some(card));
    backends.find(|&place| tree.tag(place) == backend.bytes())
}

/// The steps of `card`, with the vendor and the architecture that it, or its absence, leaves open.
pub fn locate(
    tree: &Places<'_>,
    asked: &Folded,
    card: Option<PlaceId>,
    query: &Query<'_>,
) -> Device {
    let mut device = Device::at(tree, card.unwrap_or(tree.root()));
    let own = device
        .place(CARD)
        .and_then(|card| backend_of(tree, card, query.backend));
    device.set(BACKEND, own);

    let kind = asked.device_type();
    let kind = device
        .place(VENDOR)
        .map_or(kind.bytes(), |vendor| tree.tag(vendor));
    let of_kind = |vendor: &PlaceId| tree.tag(*vendor) == kind;
    let is_nameless = |vendor: PlaceId| tree.named(Level::Vendor, b"").any(|place| place == vendor);
    if !asked.vendor.is_empty() && device.place(VENDOR).is_none_or(is_nameless) {
        device.set(
            VENDOR,
            tree.named(Level::Vendor, asked.vendor.bytes())
                .find(of_kind),
        );
    }
    if device.place(ARCHITECTURE).is_none() || card.is_some_and(|card| tree.tag(card) == UNSTATED) {
        let vendor = device.place(VENDOR);
        let anyone = vendor.is_none() && asked.vendor.is_empty();
        let named = tree.named(Level::Architecture, asked.architecture.bytes());
        let mut found = named.filter(|&place| {
            let parent = tree.parent(place);
            parent == vendor || (anyone && parent.as_ref().is_some_and(of_kind))
        });
        // Without a vendor, an architecture that two vendors use says nothing.
        if let Some(place) = found.next().filter(|_| !anyone || found.next().is_none()) {
            device.set(ARCHITECTURE, Some(place));
            device.set(VENDOR, tree.parent(place));
        }
    }
    (device.stated, device.backend) = (query.limits, id(fold_backend(query.backend).bytes()));
    if kind == b"gpu" {
        // A card's runs may know the vendor that its name does not tell.
        let group = device.place(VENDOR).filter(|_| asked.vendor.is_empty());
        let known = group.and_then(|group| tree.keys.iter().find(|entry| entry.1 == group.0));
        device.vendor = id(known.map_or(asked.vendor.bytes(), |entry| &entry.0));
    }
    device.set_features(query.features.map(|named| feature_bits(tree, named)));
    device
}

/// Names that no kernel needs are passed over.
fn feature_bits(tree: &Places<'_>, named: &[&str]) -> u32 {
    let mut bits = 0;
    for (index, feature) in tree.features.iter().enumerate() {
        let feature = Key::squash(feature);
        bits |= u32::from(
            named
                .iter()
                .any(|name| Key::squash(name).equals(feature.bytes())),
        ) << index;
    }
    bits
}
