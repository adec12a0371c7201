//! Lets the devices and sizes that a device may resemble propose trials of one part.

use super::context::Context;
use super::profile::Profile;
use super::rank::{Adviser, Client};
use super::space::Space;
use super::voters::Voters;
use crate::devices::{Device, Level};

/// The most profiles that may propose.
const MOST_KIN: usize = 1024;

/// A far size is still a better guide than none.
const FARTHEST: f64 = 1e18;

/// A device at a size.
pub struct Subject<'a> {
    pub device: Device,
    pub size: &'a [u64],
    /// The efficiencies that it has measured there.
    pub measured: &'a [(u32, f32)],
    /// What it will time in any case.
    pub first: Option<u32>,
}

pub struct Proposer<'a> {
    context: &'a Context<'a>,
    pub space: &'a Space,
    voters: Voters<'a>,
    adviser: Adviser<'a>,
}

impl<'a> Proposer<'a> {
    /// `profiles` are sorted by place.
    pub fn new(context: &'a Context<'a>, space: &'a Space, profiles: Vec<&'a Profile>) -> Self {
        let adviser = Adviser::new(
            &space.grid,
            &Vec::from_iter(profiles.iter().map(|profile| &profile.voter)),
        );
        Self {
            context,
            space,
            voters: Voters::new(context.directory, profiles),
            adviser,
        }
    }

    /// Up to `count` of the `allowed` configurations, to follow the subject's first.
    pub fn trials(
        &self,
        subject: &Subject<'_>,
        allowed: &dyn Fn(u32) -> bool,
        count: usize,
    ) -> Vec<u32> {
        let takes = |voter: usize, config: u32| {
            let (directory, place) = (self.context.directory, self.voters.profiles[voter].place);
            let shares = |widest: Level| {
                let mut steps = subject.device.steps().filter(|step| step.level <= widest);
                widest == Level::Global || steps.any(|step| directory.holds(step.first, place))
            };
            allowed(config) && shares(self.context.widest(&self.space.config(config)))
        };
        let kin = self
            .voters
            .around(subject.size, FARTHEST)
            .kin(subject.device, None, MOST_KIN);
        let client = Client {
            kin: &Vec::from_iter(kin.iter().map(|say| (say.voter, say.weight))),
            measured: subject.measured,
            first: subject.first,
            takes: &takes,
        };
        self.adviser.trials(&client, count)
    }
}
