//! Identifies a device as CLBlast does: by the exact spelling of its name.

use super::key::Key;
use super::locate::{find_card, fold_query, locate};
use super::names::architecture_key;
use super::places::{ARCHITECTURE, Device, Level, Places};
use super::query::Query;
use super::words::cut_name;

#[inline(never)]
pub fn identify(tree: &Places<'_>, query: &Query<'_>) -> Device {
    let mut asked = fold_query(tree, query);
    let specific = !asked.generic;
    // A vendor or an architecture is folded only if its spelling is unknown.
    let spelled = |level: Level, text: &str, folded: Key| {
        let key = Key::verbatim(text.trim_ascii());
        let known = tree.named(level, key.bytes()).count() > 0;
        if known && !key.is_empty() {
            key
        } else {
            folded
        }
    };
    let architecture = architecture_key(tree.rules, query.architecture, &asked.vendor);
    asked.architecture = spelled(Level::Architecture, query.architecture, architecture);
    asked.vendor = spelled(Level::Vendor, query.vendor, asked.vendor);
    asked.name = Key::verbatim(cut_name(query.name));

    let card = find_card(tree, &asked, &|stored| specific || !stored);
    let mut device = locate(tree, &asked, card, query);
    // CLBlast tries a card that is stored without an architecture after the architecture's fallback.
    let architecture = device.place(ARCHITECTURE);
    if architecture.is_some() && card.is_some_and(|card| tree.parent(card) != architecture) {
        device.put_architecture_first();
    }
    device
}
