//! What a row records as it is chosen. `explain`, the diff, `check` and the report print this, and work nothing out.

use super::evidence::{Evidence, PartEvidence};
use super::incumbent::Claim;
use super::profile::Profile;
use super::veto::Veto;
use crate::model::Value;

#[derive(Clone, Default)]
pub struct Reasons {
    /// One for each part that anybody has tuned.
    pub parts: Vec<Basis>,
    /// What would have been ahead, or is a voter's best, and is ruled out. A part's has the other parameters absent.
    pub passed_over: Vec<(Vec<Value>, Veto)>,
    /// If the row's configuration stays as an incumbent: its claim, and what would be chosen without it.
    pub held: Option<(Claim, Vec<Value>)>,
    /// Which of the database's pins made it.
    pub pin: Option<usize>,
    /// The time to expect of each candidate of a part's row. It settles which go together.
    pub(super) costs: Vec<f64>,
}

/// Whose runs one part of a row rests on.
#[derive(Clone, Default)]
pub struct Basis {
    /// The numbers of the evidence and of the part.
    pub source: (usize, usize),
    /// Indexes of the devices' profiles, and of imported tables' fallbacks.
    pub profiles: Vec<u32>,
    pub inherited: Vec<u32>,
}

impl Basis {
    /// `evidence` is all of the kernel's.
    pub fn part<'a>(&self, evidence: &'a [Evidence]) -> &'a PartEvidence {
        &evidence[self.source.0].parts[self.source.1]
    }

    pub fn profiles<'a>(&'a self, evidence: &'a [Evidence]) -> impl Iterator<Item = &'a Profile> {
        let part = self.part(evidence);
        let devices = self.profiles.iter().map(|&at| &part.profiles[at as usize]);
        devices.chain(
            self.inherited
                .iter()
                .map(|&at| &part.inherited[at as usize]),
        )
    }
}
