//! One place of the tree, and what the tool needs of the `no_std` types beside it.

use std::cmp::Ordering;
use std::fmt;

use crate::model::DeviceInfo;
use crate::runtime::key::Key;
use crate::runtime::names::Folded;
use crate::runtime::places::{Level, PlaceId};
use crate::runtime::query::Query;

/// A card, a card under one backend, or a group of cards: whatever a row can belong to.
#[derive(Clone, Debug)]
pub struct Place {
    pub level: Level,
    pub parent: Option<PlaceId>,
    /// How to show it. Fields narrower than its level are empty.
    pub label: DeviceInfo,
    pub backend: String,
    /// Every way that its name, architecture or vendor was reported. A card's include its aliases.
    pub spellings: Vec<String>,
    /// Whether a card has its architecture from the catalogue, and no run stated one.
    pub unstated: bool,
}

impl Place {
    /// Without a parent or spellings yet.
    pub fn new(level: Level, label: &DeviceInfo, backend: &str) -> Self {
        Self {
            level,
            parent: None,
            label: label.clone(),
            backend: backend.to_owned(),
            spellings: Vec::new(),
            unstated: false,
        }
    }

    pub fn is_card(&self) -> bool {
        self.level == Level::Device && self.backend.is_empty()
    }

    /// A device's names; none for a group.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let is_device = self.level == Level::Device;
        self.spellings.iter().filter(move |_| is_device)
    }

    /// Whether it takes the architecture to tell this card from its namesakes.
    pub fn name_lacks_model(&self) -> bool {
        let name = &self.label.name;
        Folded::of(&Query::new(name)).generic && !name.contains(|c: char| c.is_ascii_digit())
    }

    /// The query that asks for this place.
    pub fn query(&self) -> Query<'_> {
        self.label.query().backend(&self.backend)
    }

    /// For people: `NVIDIA H200`, `NVIDIA SM9.0`, `other NVIDIA GPUs`.
    pub fn title(&self) -> String {
        let (label, kind) = (&self.label, &self.label.kind);
        let group = format!("{} {}", label.vendor, label.architecture);
        match self.level {
            Level::Global => "all other devices".to_owned(),
            Level::Vendor => format!("other {} {kind}s", label.vendor),
            Level::Architecture => format!("other {} {kind}s", group.trim()),
            _ => {
                let model = self.name_lacks_model().then_some(&*label.architecture);
                label.named(&[model.unwrap_or(""), &self.backend])
            }
        }
    }
}

impl DeviceInfo {
    pub fn query(&self) -> Query<'_> {
        Query::new(&self.name)
            .vendor(&self.vendor)
            .device_type(&self.kind)
            .architecture(&self.architecture)
    }
}

impl PlaceId {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl serde::Serialize for Level {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bytes().cmp(other.bytes())
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for Key {}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.bytes()))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
