//! Finds a device's places in the table.

use super::*;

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

/// What a driver says about a device. Any field may be left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    pub(super) name: &'a str,
    pub(super) vendor: &'a str,
    pub(super) vendor_id: u32,
    pub(super) device_type: &'a str,
    pub(super) architecture: &'a str,
    pub(super) backend: &'a str,
}

impl<'a> Query<'a> {
    /// Starts from the device's name, as the driver spells it.
    #[must_use]
    pub fn new(name: &'a str) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    /// The vendor in any spelling: `NVIDIA Corporation`, `AuthenticAMD`, `0x10de`.
    #[must_use]
    pub const fn vendor(mut self, vendor: &'a str) -> Self {
        self.vendor = vendor;
        self
    }

    /// The vendor's PCI id.
    #[must_use]
    pub const fn vendor_id(mut self, id: u32) -> Self {
        self.vendor_id = id;
        self
    }

    /// `GPU`, `CPU` or `accelerator`; also `DiscreteGpu` and the like.
    #[must_use]
    pub const fn device_type(mut self, device_type: &'a str) -> Self {
        self.device_type = device_type;
        self
    }

    /// The architecture in any spelling: `8.6`, `sm_86`, `gfx906:xnack-`.
    #[must_use]
    pub const fn architecture(mut self, architecture: &'a str) -> Self {
        self.architecture = architecture;
        self
    }

    /// `Vulkan`, `DX12`, `Metal`, `OpenCL`, `CUDA` or another.
    #[must_use]
    pub const fn backend(mut self, backend: &'a str) -> Self {
        self.backend = backend;
        self
    }
}

/// Stands for a place that the table does not have.
pub const NOWHERE: u16 = u16::MAX;

/// An identified device. Identify once, and keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    pub(super) backend: u16,
    pub(super) card: u16,
    /// The last of the card's backends, which follow it in the directory.
    pub(super) last_backend: u16,
    pub(super) architecture: u16,
    /// CLBlast tries a device stored without an architecture after the architecture's fallback.
    pub(super) namesake: u16,
    pub(super) vendor: u16,
    pub(super) global: u16,
}

/// The tree of places that rows belong to: global, vendors, architectures, cards, backends.
pub trait Directory {
    /// Whether device names must match to the letter, as in CLBlast.
    fn exact(&self) -> bool;
    /// The root, which is the last place.
    fn global(&self) -> u16;
    /// A place's parent, its level, and its tag: a vendor's device type, or a backend.
    fn place(&self, place: u16) -> (u16, Level, &[u8]);
    /// Every key with the place that it names, sorted by key.
    fn entry(&self, index: usize) -> (&[u8], u16);
    fn entries(&self) -> usize;
}

/// The first index in `0..count` for which `before` is false.
#[inline]
pub fn partition(count: usize, before: impl Fn(usize) -> bool) -> usize {
    let (mut base, mut size) = (0, count);
    while size > 1 {
        let half = size / 2;
        base += half * usize::from(before(base + half));
        size -= half;
    }
    base + usize::from(count > 0 && before(base))
}

/// The entries of `key`.
#[inline(never)]
fn entries_of(directory: &impl Directory, key: &[u8]) -> core::ops::Range<usize> {
    let count = directory.entries();
    let first = partition(count, |index| directory.entry(index).0 < key);
    let end = (first..count).find(|&index| directory.entry(index).0 != key);
    first..end.unwrap_or(count)
}

/// The places of `level` that go by `key`.
fn places_named<'a, D: Directory>(
    directory: &'a D,
    level: Level,
    key: &[u8],
) -> impl Iterator<Item = u16> + use<'a, D> {
    let places = entries_of(directory, key).map(|index| directory.entry(index).1);
    places.filter(move |&place| directory.place(place).1 == level)
}

/// The place of `level` that holds `place`.
#[inline(never)]
pub fn enclosing(directory: &impl Directory, mut place: u16, level: Level) -> u16 {
    while place != NOWHERE {
        let (parent, found, _) = directory.place(place);
        if found >= level {
            return if found == level { place } else { NOWHERE };
        }
        place = parent;
    }
    NOWHERE
}

impl Device {
    /// A device of which only `place` is known.
    pub(super) fn at(directory: &impl Directory, place: u16) -> Self {
        let mut card = enclosing(directory, place, Level::Device);
        let mut backend = NOWHERE;
        let parent = directory.place(place).0;
        if card != NOWHERE && directory.place(parent).1 == Level::Device {
            (backend, card) = (card, parent);
        }
        let mut last_backend = card;
        while card != NOWHERE && directory.place(last_backend + 1).0 == card {
            last_backend += 1;
        }
        Self {
            backend,
            card,
            last_backend,
            architecture: enclosing(directory, place, Level::Architecture),
            namesake: NOWHERE,
            vendor: enclosing(directory, place, Level::Vendor),
            global: directory.global(),
        }
    }
}

pub fn device_at(directory: &impl Directory, place: u16) -> Device {
    Device::at(directory, place)
}

#[inline(never)]
pub fn identify(directory: &impl Directory, query: &Query<'_>) -> Device {
    let mut identity = Identity::of(query);
    let generic = identity.is_generic();
    let mut shortened = Key::EMPTY;
    if directory.exact() {
        keep_spelling(directory, query, &mut identity);
    } else if query.name.trim_ascii().len() > CUT_NAME {
        shortened = fold_name(cut_name(query.name));
    }
    let mut card = find_card(directory, &identity, generic);
    if card.is_none() && !shortened.is_empty() {
        identity.name = shortened;
        card = find_card(directory, &identity, generic);
    }
    let mut device = Device::at(directory, card.unwrap_or(directory.global()));
    add_groups(directory, &identity, &mut device);

    let backend = fold_backend(query.backend);
    if let Some(card) = card {
        let mut backends = card + 1..=device.last_backend;
        let own = backends.find(|&place| directory.place(place).2 == backend.bytes());
        device.backend = own.unwrap_or(NOWHERE);
        let borrowed = directory.place(card).0 != device.architecture;
        if directory.exact() && borrowed && device.architecture != NOWHERE {
            device.namesake = card;
            (device.card, device.backend) = (NOWHERE, NOWHERE);
        }
    }
    device
}

/// Under exact names, a vendor or architecture is folded only if its spelling is unknown.
fn keep_spelling(directory: &impl Directory, query: &Query<'_>, identity: &mut Identity) {
    identity.name = Key::verbatim(cut_name(query.name));
    identity.architecture = fold_architecture(query.architecture, &identity.vendor);
    let vendor = (Level::Vendor, query.vendor, &mut identity.vendor);
    let architecture = &mut identity.architecture;
    let architecture = (Level::Architecture, query.architecture, architecture);
    for (level, text, key) in [vendor, architecture] {
        let spelled = Key::verbatim(text.trim_ascii());
        let known = places_named(directory, level, spelled.bytes()).count() > 0;
        if known && !spelled.is_empty() {
            *key = spelled;
        }
    }
}

/// The card that fits best; none if two fit equally well.
fn find_card(directory: &impl Directory, identity: &Identity, generic: bool) -> Option<u16> {
    let is = |place: u16, level: Level, key: &Key| {
        places_named(directory, level, key.bytes()).any(|named| named == place)
    };
    let fit = |card: u16| {
        let vendor = enclosing(directory, card, Level::Vendor);
        let kind = directory.place(vendor).2;
        let same_vendor = is(vendor, Level::Vendor, &identity.vendor);
        let no_vendor = || identity.vendor.is_empty() || is(vendor, Level::Vendor, &Key::EMPTY);
        let architecture = enclosing(directory, card, Level::Architecture);
        let (stated, asked) = (architecture != NOWHERE, !identity.architecture.is_empty());
        let same_architecture = if stated {
            is(architecture, Level::Architecture, &identity.architecture)
        } else {
            !asked
        };
        let may_join = !generic || (directory.exact() && !stated);
        let fits = (same_vendor || no_vendor())
            && (identity.kind.is_empty() || identity.kind.bytes() == kind)
            && (same_architecture || (may_join && stated != asked));
        fits.then_some((same_vendor, kind == b"gpu", same_architecture))
    };
    let cards = places_named(directory, Level::Device, identity.name.bytes());
    let (mut best, mut best_fit) = (None, None);
    for card in cards {
        match fit(card) {
            found if found > best_fit => (best, best_fit) = (Some(card), found),
            found if found == best_fit => best = None,
            _ => {}
        }
    }
    best
}

/// Fills in the vendor and the architecture that the card, if any, did not bring.
fn add_groups(directory: &impl Directory, identity: &Identity, device: &mut Device) {
    let kind = match (device.vendor, identity.kind.bytes()) {
        (NOWHERE, []) => b"gpu",
        (NOWHERE, asked) => asked,
        (vendor, _) => directory.place(vendor).2,
    };
    let of_kind = |&vendor: &u16| directory.place(vendor).2 == kind;
    let mut nameless = places_named(directory, Level::Vendor, b"");
    let unknown = device.vendor == NOWHERE || nameless.any(|place| place == device.vendor);
    if unknown && !identity.vendor.is_empty() {
        let mut vendors = places_named(directory, Level::Vendor, identity.vendor.bytes());
        device.vendor = vendors.find(of_kind).unwrap_or(NOWHERE);
    }
    if device.architecture == NOWHERE {
        let known_vendor = device.vendor;
        let anyone = known_vendor == NOWHERE && identity.vendor.is_empty();
        let key = identity.architecture.bytes();
        let mut found = places_named(directory, Level::Architecture, key).filter(|&place| {
            let vendor = directory.place(place).0;
            vendor == known_vendor || (anyone && of_kind(&vendor))
        });
        match (found.next(), found.next()) {
            (Some(_), Some(_)) if anyone => {}
            (Some(place), _) => {
                device.architecture = place;
                device.vendor = directory.place(place).0;
            }
            (None, _) => {}
        }
    }
}
