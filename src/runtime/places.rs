//! The tree of places that rows belong to, and a device's way up through it.

use super::clue::Rule;
use super::key::id;
use super::query::Limits;
use super::{Bytes, Text};

/// How closely a row fits the device that was asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// The device's own row.
    Device,
    /// The fallback for its architecture.
    Architecture,
    /// The fallback for its vendor and device type.
    Vendor,
    /// The fallback for every device.
    Global,
}

impl Level {
    /// `device`, `architecture`, `vendor` or `global`.
    #[must_use]
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Architecture => "architecture",
            Self::Vendor => "vendor",
            Self::Global => "global",
        }
    }
}

impl core::fmt::Display for Level {
    #[inline]
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.pad(self.as_str())
    }
}

/// A place, by its number. A card's backends follow it; every other place follows all that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlaceId(pub u16);

/// The places: global, vendors, architectures, cards, and cards' backends.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    /// Each place's parent, its level, and its tag: a vendor's device type, an architecture's or a backend's name, or
    /// whether a card stated its architecture. The last is the global place.
    pub tree: &'a [(u16, Level, Bytes)],
    /// The keys that places go by, sorted.
    pub keys: &'a [(Bytes, u16)],
    /// The features that kernels may need, as they spell them.
    pub features: &'a [Text],
    pub rules: &'a [Rule],
}

impl<'a> Places<'a> {
    #[allow(clippy::cast_possible_truncation)]
    pub fn root(&self) -> PlaceId {
        PlaceId((self.tree.len() - 1) as u16)
    }

    pub fn parent(&self, place: PlaceId) -> Option<PlaceId> {
        (place != self.root()).then_some(PlaceId(self.tree[usize::from(place.0)].0))
    }

    pub fn level(&self, place: PlaceId) -> Level {
        self.tree[usize::from(place.0)].1
    }

    pub fn tag(&self, place: PlaceId) -> &'a [u8] {
        &self.tree[usize::from(place.0)].2
    }

    #[inline(never)]
    fn entries(&self, key: &[u8]) -> &'a [(Bytes, u16)] {
        let from = &self.keys[self.keys.partition_point(|entry| entry.0.iter().lt(key))..];
        &from[..from
            .iter()
            .take_while(|entry| entry.0.iter().eq(key))
            .count()]
    }

    /// The places of `level` that go by `key`.
    pub fn named(&'a self, level: Level, key: &[u8]) -> impl Iterator<Item = PlaceId> + use<'a> {
        let places = self.entries(key).iter().map(|entry| PlaceId(entry.1));
        places.filter(move |&place| self.level(place) == level)
    }

    /// The place of `level` that holds `place`, or is it.
    #[inline(never)]
    pub fn enclosing(&self, mut place: PlaceId, level: Level) -> Option<PlaceId> {
        while self.level(place) < level {
            place = self.parent(place)?;
        }
        (self.level(place) == level).then_some(place)
    }
}

/// Neighbouring places whose rows a lookup tries together: one place, or a card with all its backends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub first: PlaceId,
    pub last: PlaceId,
    pub level: Level,
    /// Whether it is not the device's own architecture, but another of the same generation.
    pub same_generation: bool,
}

// The slots of a device, in the order that a lookup tries them.
pub const BACKEND: usize = 0;
pub const CARD: usize = 1;
pub const ARCHITECTURE: usize = 2;
// Between these two: the nearest tuned architectures of the same generation.
pub const VENDOR: usize = 5;
pub const STEPS: usize = 7;
/// The level of each slot.
pub const LEVELS: [Level; STEPS] = [
    Level::Device,
    Level::Device,
    Level::Architecture,
    Level::Architecture,
    Level::Architecture,
    Level::Vendor,
    Level::Global,
];

/// An identified device. Identify once, and keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    /// The place in each slot. The last is the root.
    places: [PlaceId; STEPS],
    /// A bit for each slot that is filled.
    filled: u8,
    /// How many backends follow the card.
    backends: u8,
    /// Whether the card and the architecture have changed slots.
    architecture_first: bool,
    states_features: bool,
    features: u32,
    /// What the caller said.
    pub(crate) stated: Limits,
    /// What the catalogue knows.
    pub(crate) hardware: Limits,
    /// The ids of the backend that the caller named, and of a GPU's vendor; else 0.
    pub(crate) backend: u32,
    pub(crate) vendor: u32,
}

impl Device {
    /// A device of which only `place` is known.
    pub(crate) fn at(tree: &Places<'_>, mut place: PlaceId) -> Self {
        let mut device = Self {
            places: [tree.root(); STEPS],
            filled: 1 << (STEPS - 1),
            backends: 0,
            architecture_first: false,
            states_features: false,
            features: 0,
            stated: Limits::NONE,
            hardware: Limits::NONE,
            backend: 0,
            vendor: 0,
        };
        while let Some(parent) = tree.parent(place) {
            let slot = match (tree.level(place), tree.level(parent)) {
                (Level::Device, Level::Device) => BACKEND,
                (Level::Device, _) => CARD,
                (Level::Architecture, _) => ARCHITECTURE,
                _ => VENDOR,
            };
            device.set(slot, Some(place));
            place = parent;
        }
        if let Some(card) = device.place(CARD) {
            let follows =
                |count: &u8| tree.parent(PlaceId(card.0 + u16::from(*count))) == Some(card);
            device.backends = (1..=u8::MAX).take_while(follows).last().unwrap_or(0);
        }
        device
    }

    /// The steps that a lookup takes, narrowest first. The last is the root.
    #[inline]
    pub(crate) fn steps(self) -> impl Iterator<Item = Step> {
        (0..STEPS).filter_map(move |slot| self.step(slot))
    }

    #[inline]
    pub(crate) fn step(&self, slot: usize) -> Option<Step> {
        let first = self.place(slot)?;
        let level = match slot {
            CARD if self.architecture_first => Level::Architecture,
            ARCHITECTURE if self.architecture_first => Level::Device,
            _ => LEVELS[slot],
        };
        let last = PlaceId(first.0 + u16::from(if slot == CARD { self.backends } else { 0 }));
        Some(Step {
            first,
            last,
            level,
            same_generation: (ARCHITECTURE + 1..VENDOR).contains(&slot),
        })
    }

    #[inline]
    pub(crate) fn place(&self, slot: usize) -> Option<PlaceId> {
        self.places
            .get(slot)
            .copied()
            .filter(|_| self.filled >> slot & 1 == 1)
    }

    pub(crate) fn set(&mut self, slot: usize, place: Option<PlaceId>) {
        self.places[slot] = place.unwrap_or(self.places[STEPS - 1]);
        self.filled = self.filled & !(1 << slot) | u8::from(place.is_some()) << slot;
    }

    /// Has the architecture's fallback tried before the card's own row, and no backend's at all.
    pub(crate) fn put_architecture_first(&mut self) {
        self.set(BACKEND, None);
        self.places.swap(CARD, ARCHITECTURE);
        (self.backends, self.architecture_first) = (0, true);
    }

    /// The backend in use: the caller's, or else that of a kernel's runs.
    #[inline]
    pub(crate) fn backend_or(&self, usual: u32) -> u32 {
        if self.backend == 0 {
            usual
        } else {
            self.backend
        }
    }

    /// What that backend allows, whatever the hardware has.
    #[inline]
    pub(crate) fn allowed_by(&self, usual: u32) -> Limits {
        const AMD: u32 = id(b"amd");
        const NVIDIA: u32 = id(b"nvidia");
        const DX12: u32 = id(b"dx12");
        const METAL: u32 = id(b"metal");
        const OPENCL: u32 = id(b"opencl");
        const VULKAN: u32 = id(b"vulkan");
        const WEBGPU: u32 = id(b"webgpu");
        match (self.backend_or(usual), self.vendor) {
            (DX12 | METAL, _) => Limits::new(1024, 32 * 1024),
            (WEBGPU, _) => Limits::new(256, 16 * 1024),
            (OPENCL | VULKAN, NVIDIA) => Limits::new(1024, 48 * 1024),
            (OPENCL, AMD) => Limits::new(256, u32::MAX),
            _ => Limits::NONE,
        }
    }

    /// A bit for each of the tree's features that the caller named; none if the caller gave no list.
    pub(crate) fn features(&self) -> Option<u32> {
        self.states_features.then_some(self.features)
    }

    pub(crate) fn set_features(&mut self, features: Option<u32>) {
        (self.states_features, self.features) = (features.is_some(), features.unwrap_or(0));
    }
}
