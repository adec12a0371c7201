//! What the rules make of each configuration of one part, worked out once for all rows.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::evidence::{Evidence, PartEvidence};
use super::profile::Profile;
use super::veto::{Facts, Site, Vetoes};
use crate::devices::Level;
use crate::error::Result;
use crate::model::Value;

pub struct Chooser<'a> {
    pub context: &'a Context<'a>,
    pub vetoes: &'a Vetoes<'a>,
    pub evidence: &'a PartEvidence,
    /// The numbers of the evidence and of the part.
    pub source: (usize, usize),
    /// For each configuration, its index in `facts`; 0 if it worked nowhere. Every vote reads this, so it is kept small.
    pub classes: Vec<u32>,
    /// Each with the [widest](Context::widest) level for it.
    pub facts: Vec<(Facts, Level)>,
}

impl<'a> Chooser<'a> {
    /// `vetoes` are of the precision to choose for, which need not be the one measured.
    pub fn new(vetoes: &'a Vetoes<'a>, evidence: &'a Evidence, part: usize) -> Result<Self> {
        let (context, source, evidence) = (
            vetoes.context,
            (evidence.number, part),
            &evidence.parts[part],
        );
        let mut classes = vec![0; evidence.space.count() as usize];
        let profiles = evidence.profiles.iter().chain(&evidence.inherited);
        profiles
            .flat_map(Profile::usable)
            .for_each(|number| classes[number as usize] = 1);

        let (mut facts, mut known) = (
            vec![(Facts::default(), Level::Global)],
            FxHashMap::default(),
        );
        let judge = vetoes.judge(evidence.space.parameters());
        let mut config = vec![Value::Absent; context.kernel.parameters.len()];
        for (number, class) in (0..).zip(&mut classes).filter(|(_, class)| **class != 0) {
            evidence.space.fill(number, &mut config);
            let found = (judge(&config)?, context.widest(&config));
            *class = *known.entry(found).or_insert_with_key(|found| {
                facts.push(found.clone());
                facts.len() as u32 - 1
            });
        }
        Ok(Self {
            context,
            vetoes,
            evidence,
            source,
            classes,
            facts,
        })
    }

    pub fn facts(&self, config: u32) -> &Facts {
        &self.facts[self.classes[config as usize] as usize].0
    }

    pub fn widest(&self, config: u32) -> Level {
        self.facts[self.classes[config as usize] as usize].1
    }

    /// Whether it worked somewhere, and nothing rules it out at `site`.
    pub fn allows(&self, config: u32, site: &Site) -> bool {
        self.classes[config as usize] != 0 && site.veto(self.facts(config)).is_none()
    }
}
