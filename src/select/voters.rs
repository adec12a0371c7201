//! Who has a say where nobody measured, and how much. A weight falls with the distance in size and in device, and
//! with how little a profile covers.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::profile::{Extent, Profile};
use super::rank::{Say, scramble};
use super::size_index::SizeIndex;
use crate::devices::{Device, Directory, Level, PlaceId, Step};
use crate::runtime::table::Match;

/// A profile votes on sizes whose factors, multiplied over all axes, are within this.
pub const REACH: f64 = 10.0;
/// How many of a device's sizes may vote, and how many profiles in all, unless more were tuned at the very size.
const MOST_VOTERS: usize = 40;
/// Times need fewer neighbours than winners do to even out their luck.
const MOST_TIMED_SIZES: usize = 16;
/// What the devices outside a group weigh together, beside one of its own; and how many are asked at least.
const OUTSIDE_WEIGHT: f64 = 0.5;
const OUTSIDERS: usize = 6;
/// The times of a profile this near are taken to hold at the size.
const PRESENT: f64 = 0.5;
/// What a device of another type counts, beside a stranger of the same type.
const OTHER_TYPE: f64 = 0.25;

pub struct Voters<'a> {
    directory: &'a Directory,
    /// Sorted by place.
    pub profiles: Vec<&'a Profile>,
    /// With every axis matched by ratio: how a lookup finds a row says nothing about what is similar.
    index: SizeIndex,
}

/// The profiles around one size.
pub struct Electorate<'a> {
    voters: &'a Voters<'a>,
    /// Sorted by place, and each place's nearest first. A say is a member if it is that nearest.
    near: Vec<Say>,
    heaviest: RefCell<FxHashMap<PlaceId, Rc<[Say]>>>,
}

impl<'a> Voters<'a> {
    pub fn new(directory: &'a Directory, profiles: Vec<&'a Profile>) -> Self {
        let axes = profiles.first().map_or(0, |profile| profile.size.len());
        Self {
            directory,
            index: SizeIndex::of(profiles.iter().copied(), &vec![Match::Log; axes]),
            profiles,
        }
    }

    /// `reach` bounds the product of a size's factors.
    pub fn around(&self, size: &[u64], reach: f64) -> Electorate<'_> {
        let (mut near, mut nearest) = (Vec::new(), Vec::<(f64, usize)>::new());
        for block in 0..self.index.blocks.len() {
            let order = self.index.order(block);
            let most = if self.profiles[order[0]].voter.is_timed() {
                MOST_TIMED_SIZES
            } else {
                MOST_VOTERS
            };
            let mut keep = |row: usize, factors: [f64; 4]| {
                let (entry, profile) = ((factors[3], order[row]), self.profiles[order[row]]);
                if profile.extent != Extent::Stray && entry.0 <= reach {
                    nearest.insert(nearest.partition_point(|other| *other < entry), entry);
                    nearest.truncate(most);
                }
                [
                    1.0,
                    1.0,
                    1.0,
                    nearest.get(most - 1).map_or(reach, |last| last.0),
                ]
            };
            match size {
                [] => _ = keep(0, [1.0; 4]),
                _ => self.index.sizes(block).search(size, &mut keep),
            }
            for (rank, (apart, voter)) in nearest.drain(..).enumerate() {
                let profile = self.profiles[voter];
                let nearness = 1.0 / apart;
                // A winner needs its neighbours to even out its luck. Times need them far less.
                let again = if profile.voter.is_timed() {
                    nearness
                } else {
                    1.0
                };
                near.push(Say {
                    voter,
                    weight: profile.voter.weight * nearness * again,
                    nearness,
                    is_member: rank == 0,
                });
            }
        }
        Electorate {
            voters: self,
            near,
            heaviest: RefCell::default(),
        }
    }
}

/// What a device counts, by the nearest step that it shares.
fn kinship(step: Step) -> f64 {
    match step.level {
        Level::Device => 16.0,
        Level::Architecture if step.same_generation => 6.0,
        Level::Architecture => 8.0,
        Level::Vendor => 4.0,
        Level::Global => 1.0,
    }
}

/// Cuts a list down to its `count` heaviest, in order. Among equals, that is a sample from all over the list.
fn keep_heaviest(says: &mut Vec<Say>, count: usize) {
    let key = |say: &Say| (!say.weight.to_bits(), scramble(say.voter as u64), say.voter);
    if says.len() > count {
        says.select_nth_unstable_by_key(count, key);
        says.truncate(count);
    }
    says.sort_unstable_by_key(key);
}

impl Electorate<'_> {
    pub fn profile(&self, say: &Say) -> &Profile {
        self.voters.profiles[say.voter]
    }

    /// The says of a group, or of a card's place and its backends.
    fn within(&self, step: Step) -> &[Say] {
        let (directory, place) = (self.voters.directory, |say: &Say| self.profile(say).place);
        // What a group holds comes right before it.
        let near = &self.near[..self.near.partition_point(|say| place(say) <= step.last)];
        &near[near.partition_point(|say| {
            place(say) < step.first && !directory.holds(step.first, place(say))
        })..]
    }

    /// The nearest profile of each device at or below `place`, if its times hold at this size.
    pub fn present(&self, place: PlaceId) -> impl Iterator<Item = &Profile> {
        let says = self.within(self.step_of(place)).iter();
        says.filter(|say| say.is_member && say.nearness >= PRESENT)
            .map(|say| self.profile(say))
    }

    fn step_of(&self, place: PlaceId) -> Step {
        Step {
            first: place,
            last: place,
            level: self.voters.directory.get(place).level,
            same_generation: false,
        }
    }

    /// The heaviest says on a device's way up, by how likely the device is to resemble each. Those of `skipped` are
    /// left out, and each step brings at most `most`.
    pub fn kin(&self, device: Device, skipped: Option<PlaceId>, most: usize) -> Vec<Say> {
        let (directory, steps) = (self.voters.directory, Vec::from_iter(device.steps()));
        let kind = |place: PlaceId| &directory.get(place).label.kind;
        let own_kind = kind(steps[0].first);
        let mut kin = Vec::new();
        for (at, &step) in steps.iter().enumerate() {
            let heaviest = Rc::clone(self.heaviest.borrow_mut().entry(step.first).or_insert_with(
                || {
                    let mut says = self.within(step).to_vec();
                    keep_heaviest(&mut says, most);
                    says.into()
                },
            ));
            let narrower = || steps[..at].iter().map(|step| step.first).chain(skipped);
            let is_new = |say: &&Say| {
                !narrower().any(|place| directory.holds(place, self.profile(say).place))
            };
            let new = Vec::from_iter(heaviest.iter().filter(is_new));
            // Many strangers must not drown a few siblings.
            let crowd = (new.iter().filter(|say| say.is_member).count().max(1) as f64).sqrt();
            kin.extend(new.into_iter().map(|say| {
                let is_alike = own_kind.is_empty() || own_kind == kind(self.profile(say).place);
                let weight =
                    say.weight * kinship(step) / crowd * if is_alike { 1.0 } else { OTHER_TYPE };
                Say {
                    weight,
                    is_member: false,
                    ..*say
                }
            }));
        }
        keep_heaviest(&mut kin, most);
        kin
    }

    /// Who votes on the row of `place`: for this very size if `is_exact`, and else for the sizes around it.
    pub fn says(&self, place: PlaceId, is_exact: bool) -> Vec<Say> {
        let directory = self.voters.directory;
        let voter = |say: &Say| &self.profile(say).voter;
        let mut says = Vec::new();
        for own in self
            .within(self.step_of(place))
            .chunk_by(|_, next| !next.is_member)
        {
            // Times at this very size leave nothing for a device's other sizes to add.
            let says_all = is_exact && own[0].nearness == 1.0 && voter(&own[0]).is_timed();
            says.extend(
                own[..if says_all { 1 } else { own.len() }]
                    .iter()
                    .map(|say| Say {
                        is_member: true,
                        ..*say
                    }),
            );
        }
        // A device of unknown type is taken for a GPU.
        let kind = |say: &Say| &directory.get(self.profile(say).place).label.kind;
        let is_gpu = |say: &Say| kind(say) == "GPU";
        if place == directory.root() && says.iter().any(is_gpu) {
            says.iter_mut()
                .filter(|say| !is_gpu(say))
                .for_each(|say| say.weight *= OTHER_TYPE);
        }
        let exact = says.iter().filter(|say| say.nearness == 1.0).count();
        if says.len() > MOST_VOTERS.max(exact) {
            keep_heaviest(&mut says, MOST_VOTERS.max(exact));
        }

        // A winner alone says little, and the fastest of very many may owe its lead to a quirk. So others are asked
        // too, but not beside a lone voter, which is its siblings' best guide.
        let need = |say: &Say| {
            if voter(say).is_timed() {
                voter(say).caution()
            } else {
                1.0
            }
        };
        let need = says.iter().map(need).fold(0.0, f64::max);
        if says.len() < 2 || need == 0.0 || place == directory.root() {
            return says;
        }
        let mut others = self.kin(directory.device(place), Some(place), MOST_VOTERS);
        others.retain(|say| kind(say) == &directory.get(place).label.kind);
        let total = |says: &[Say]| says.iter().map(|say| say.weight).sum::<f64>();
        let per_device = total(&says) / exact.max(1) as f64;
        others.truncate(says.len().max(OUTSIDERS));
        let share = OUTSIDE_WEIGHT * need * per_device / total(&others);
        says.extend(others.into_iter().map(|say| Say {
            weight: say.weight * share,
            ..say
        }));
        says
    }
}
