//! When two descriptions mean one device.

use super::catalogue::built_in;
use super::fold::{fold_architecture, fold_name, fold_vendor};
use super::place::Place;
use crate::model::DeviceInfo;
use crate::naming;
use crate::runtime::clue::{Clue, rule_for};
use crate::runtime::hardware::identify_hardware;
use crate::runtime::key::Key;
use crate::runtime::names::Folded;
use crate::runtime::places::{Device, Level, Places};
use crate::runtime::query::Query;

/// The half of a policy that concerns names. Each method's default folds them.
pub trait NameRule: Sync {
    /// Names with equal keys are one name.
    fn name_key(&self, name: &str) -> Key {
        fold_name(name)
    }

    /// Settles how a stored device is shown, and the keys that it is filed under.
    fn settle(&self, label: &mut DeviceInfo, keys: &mut Folded) {
        label.vendor = vendor_label(&keys.vendor, &label.vendor);
        label.architecture = architecture_label(&keys.architecture, &label.architecture);
    }

    /// Whether a device that states no architecture takes that of its namesakes, or the catalogue's.
    fn infers_architectures(&self) -> bool {
        true
    }

    /// The keys by which [`Self::identify`] finds a place.
    fn keys(&self, place: &Place) -> Vec<Key> {
        let vendor = fold_vendor(&place.label.vendor);
        let name = |name: &String| Folded::of(&Query::new(name)).name;
        match place.level {
            Level::Vendor => vec![vendor],
            Level::Architecture => vec![fold_architecture(&place.label.architecture, &vendor)],
            _ => place.spellings.iter().map(name).collect(),
        }
    }

    fn identify(&self, tree: &Places<'_>, query: &Query<'_>) -> Device {
        identify_hardware(tree, query).0
    }

    /// The module of the runtime with a function `identify`, which is all it takes without rules about hardware.
    fn module(&self) -> &'static str {
        "identify"
    }
}

/// The usual spelling of a well-known vendor; else the one given.
pub fn vendor_label(key: &Key, spelled: &str) -> String {
    let usual = built_in().vendors.get(&key.to_string());
    match usual {
        None if key.is_empty() => String::new(),
        _ => usual.map_or(spelled, String::as_str).to_owned(),
    }
}

/// The usual spelling of an architecture; else the one given.
pub fn architecture_label(key: &Key, spelled: &str) -> String {
    let folded = key.to_string();
    let model = rule_for(&built_in().folding, Clue::Model, key);
    let is_code_name = model.is_some_and(|rule| rule.means.is_empty());
    if key.is(b"sm#") && folded.len() > 3 && folded.is_ascii() {
        format!(
            "SM{}.{}",
            &folded[2..folded.len() - 1],
            &folded[folded.len() - 1..]
        )
    } else if key.is(b"gfx#") || key.is_empty() {
        folded
    } else if fold_architecture(spelled, &Key::verbatim("-")).bytes() == key.bytes()
        && !is_code_name
    {
        spelled.to_owned()
    } else if let Some(model) = folded.strip_prefix("adreno") {
        format!("Adreno {model}")
    } else {
        naming::pascal_case(&folded)
    }
}
