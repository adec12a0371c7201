//! Sorts a kernel's runs into what may be compared: by precision, keys, part, device and size.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::context::Context;
use super::coverage::{discount_short, doubt_outliers};
use super::notes::{Notes, notes};
use super::profile::{Extent, Profile};
use super::size_index::{Block, SizeIndex};
use super::space::Space;
use super::status::{Aside, Entry, RunRef, Status, put_on_one_scale, set_aside};
use crate::devices::{Directory, PlaceId};
use crate::model::{Part, Run, precision};
use crate::parallel;

/// What is known for one precision and one value of each key.
pub struct Evidence {
    /// Its position among the kernel's.
    pub number: usize,
    pub precision: String,
    pub keys: Vec<String>,
    /// One for each of the kernel's parts.
    pub parts: Vec<PartEvidence>,
    /// The rows that are to stay, in every precision: one without data takes its rows from here.
    pub kept: Arc<Notes>,
}

/// All of one kernel's evidence.
#[derive(Default)]
pub struct KernelEvidence {
    /// Sorted by precision, then keys.
    all: Vec<Evidence>,
    /// The positions of that in which nothing worked.
    barren: Vec<usize>,
}

impl KernelEvidence {
    pub fn gather(context: &Context<'_>) -> Self {
        let all = Evidence::gather(context);
        let barren = all.iter().filter(|evidence| !evidence.is_usable());
        Self {
            barren: barren.map(|evidence| evidence.number).collect(),
            all,
        }
    }

    pub fn find(&self, precision: &str, keys: &[String]) -> Option<&Evidence> {
        let wanted = (precision::order(precision), keys);
        let found = self
            .all
            .binary_search_by(|own| (precision::order(&own.precision), &own.keys[..]).cmp(&wanted));
        Some(&self.all[found.ok()?])
    }

    pub fn barren(&self) -> impl Iterator<Item = &Evidence> {
        self.barren.iter().map(|&at| &self.all[at])
    }
}

impl std::ops::Deref for KernelEvidence {
    type Target = [Evidence];

    fn deref(&self) -> &[Evidence] {
        &self.all
    }
}

pub struct PartEvidence {
    pub space: Space,
    /// Sorted by place, then size.
    pub profiles: Vec<Profile>,
    /// The profiles' sizes.
    pub index: SizeIndex,
    /// The fallbacks of imported tables, each a group's profile of winners.
    pub inherited: Vec<Profile>,
    /// The runs that do not count.
    pub aside: Vec<(RunRef, Aside)>,
}

impl Evidence {
    /// Stands in while nothing has worked anywhere.
    pub fn none(context: &Context<'_>) -> Self {
        let (kernel, empty) = (context.kernel, |part| {
            PartEvidence::gather(context, part, &[])
        });
        Self {
            number: usize::MAX,
            precision: precision::ANY.to_owned(),
            keys: kernel.key_values(&Default::default()),
            parts: kernel.parts.iter().map(empty).collect(),
            kept: Arc::default(),
        }
    }

    pub fn is_usable(&self) -> bool {
        self.parts.iter().any(PartEvidence::is_usable)
    }

    pub fn gather(context: &Context<'_>) -> Vec<Self> {
        let kernel = context.kernel;
        let mut sheets: BTreeMap<_, Vec<(RunRef, &Run)>> = BTreeMap::new();
        for (at, run) in context
            .runs()
            .filter(|(_, run)| !run.measurements.is_empty() && kernel.size_of(run).is_some())
        {
            sheets
                .entry((
                    precision::order(&run.precision),
                    kernel.key_values(&run.keys),
                ))
                .or_default()
                .push((at, run));
        }
        let sheets: Vec<_> = sheets.into_iter().enumerate().collect();
        let kept = BTreeMap::from_iter(
            notes(context)
                .into_iter()
                .map(|(keys, notes)| (keys, Arc::new(notes))),
        );
        parallel::map(&sheets, |(number, (((_, precision), keys), runs))| Self {
            number: *number,
            precision: (*precision).to_owned(),
            keys: keys.clone(),
            kept: kept.get(keys).cloned().unwrap_or_default(),
            parts: kernel
                .parts
                .iter()
                .map(|part| PartEvidence::gather(context, part, runs))
                .collect(),
        })
    }
}

impl PartEvidence {
    fn gather(context: &Context<'_>, part: &Part, runs: &[(RunRef, &Run)]) -> Self {
        let kernel = context.kernel;
        let mut by_place: BTreeMap<PlaceId, Vec<Entry<'_>>> = BTreeMap::new();
        for &(at, run) in runs.iter().filter(|(_, run)| kernel.tunes(run, part)) {
            let entries = by_place
                .entry(context.directory.place_of(at.device, &run.backend))
                .or_default();
            entries.push(Entry::new(at, run, kernel.size_of(run).unwrap_or_default()));
        }
        let mut aside = Vec::new();
        for entries in by_place.values_mut() {
            set_aside(kernel, entries);
            // A policy may still have a use for the times of another problem.
            entries.retain(|entry| match entry.status {
                Status::Counts { .. } => true,
                Status::Aside(why) => {
                    aside.push((entry.at, why));
                    why == Aside::OTHER_PROBLEM
                }
            });
            entries.sort_by(|a, b| a.size.cmp(&b.size));
        }
        let current = Vec::from_iter(by_place.values().flatten().map(|entry| entry.run));
        let (space, numbers) = Space::of(kernel, part, &current);
        for (entry, configs) in by_place.values_mut().flatten().zip(numbers) {
            entry.configs = configs;
        }

        let (mut profiles, mut inherited) = (Vec::new(), Vec::new());
        for (place, mut entries) in by_place {
            let shelf = if context.directory.is_group(place) {
                &mut inherited
            } else {
                &mut profiles
            };
            for entries in entries.chunk_by_mut(|a, b| a.size == b.size) {
                put_on_one_scale(kernel, entries);
                let mut profile = Profile::new(kernel, place, entries);
                profile.series = context.policy.series(kernel, entries, &profile);
                shelf.push(profile);
            }
        }
        // A card has one vote, however many backends it was tuned under.
        let card = |profile: &Profile| context.directory.card_of(profile.place);
        for profiles in profiles.chunk_by_mut(|a, b| card(a) == card(b)) {
            let backends = profiles
                .iter()
                .map(|profile| profile.place)
                .collect::<BTreeSet<_>>()
                .len();
            profiles
                .iter_mut()
                .for_each(|profile| profile.voter.weight = 1.0 / backends as f64);
        }
        if context.policy.is_careful() {
            doubt_outliers(context, &mut profiles);
            discount_short(context, &space, &mut profiles);
        }
        Self {
            space,
            index: SizeIndex::of(&profiles, &context.rules.matching),
            profiles,
            inherited,
            aside,
        }
    }

    /// Whether anything worked anywhere.
    pub fn is_usable(&self) -> bool {
        self.profiles
            .iter()
            .chain(&self.inherited)
            .any(|profile| profile.usable().next().is_some())
    }

    /// The profiles of the devices in a group, or of a device's own place.
    pub fn profiles_below(&self, directory: &Directory, place: PlaceId) -> &[Profile] {
        if !directory.is_group(place) {
            return self.profiles_of(place);
        }
        // What a group holds comes right before it.
        let before = &self.profiles[..self
            .profiles
            .partition_point(|profile| profile.place < place)];
        &before[before.partition_point(|profile| !directory.holds(place, profile.place))..]
    }

    /// The profile of each device at or below `place` that was tuned at this very size.
    pub fn profiles_at<'a, 's>(
        &'a self,
        directory: &Directory,
        place: PlaceId,
        size: &'s [u64],
    ) -> impl Iterator<Item = &'a Profile> + use<'a, 's> {
        self.blocks_below(directory, place)
            .filter_map(move |block| {
                let Block { start, len, .. } = self.index.blocks[block];
                let own = &self.profiles[start..][..len];
                Some(
                    &own[own
                        .binary_search_by_key(&size, |profile| &profile.size)
                        .ok()?],
                )
            })
    }

    fn blocks_below(&self, directory: &Directory, place: PlaceId) -> Range<usize> {
        let below = self.profiles_below(directory, place);
        let block = |profile: &Profile| self.index.block_from(profile.place);
        let ends = below.first().zip(below.last());
        ends.map_or(0..0, |(first, last)| block(first)..block(last) + 1)
    }

    /// For each device at or below `place`, the profile whose times hold at `size`, if it has one.
    pub fn witnesses(&self, directory: &Directory, place: PlaceId, size: &[u64]) -> Vec<&Profile> {
        let blocks = self.blocks_below(directory, place);
        let nearest = blocks.map(|block| &self.profiles[self.index.find(block, size)]);
        nearest
            .filter(|profile| {
                profile.extent != Extent::Stray && self.index.is_near(&profile.size, size)
            })
            .collect()
    }

    fn profiles_of(&self, place: PlaceId) -> &[Profile] {
        let profiles = &self.profiles[..self.profiles.partition_point(|p| p.place <= place)];
        &profiles[profiles.partition_point(|p| p.place < place)..]
    }
}
