//! Identifies a device by its folded names.

use super::key::Key;
use super::locate::{find_card, fold_query, locate};
use super::names::Folded;
use super::places::{Device, PlaceId, Places};
use super::query::Query;
use super::words::{CUT_NAME, cut_name, read_name};

/// Only a card whose name may have been cut has this key. Cut at that length, `RTX 3070 Ti` may read `RTX 3070`.
pub fn cut_key(mut name: Key) -> Key {
    name.push(b'~');
    name
}

/// The card of the whole name, or of the name as an imported table cut it.
pub fn card_named(tree: &Places<'_>, asked: &Folded, query: &Query<'_>) -> Option<PlaceId> {
    let find = |name| find_card(tree, &Folded { name, ..*asked }, &|_| !asked.generic);
    let is_long = query.name.trim_ascii().len() > CUT_NAME;
    let cut = || is_long.then(|| read_name(tree.rules, cut_name(query.name)).product);
    find(asked.name).or_else(|| find(cut_key(cut()?)))
}

/// For a table to which no rule about hardware can matter.
#[inline(never)]
pub fn identify(tree: &Places<'_>, query: &Query<'_>) -> Device {
    let asked = fold_query(tree, query);
    locate(tree, &asked, card_named(tree, &asked, query), query)
}
