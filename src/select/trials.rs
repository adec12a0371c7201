//! The whole configurations that are most worth timing on a device.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::evidence::Evidence;
use super::kernel_table::KernelTable;
use super::proposals::{Proposer, Subject};
use super::sheet::Sheet;
use super::space::Space;
use super::spread::Spread;
use super::veto::{Site, Vetoes};
use crate::devices::PlaceId;
use crate::model::{Run, Value, precision};
use crate::runtime::doubt::{Doubt, doubt_of_needs};
use crate::runtime::table::Question;

/// When a sheet's own measurements have nothing more to offer, those of this many others are asked.
const OTHER_SHEETS: usize = 2;
/// They are the most similar among this many on either side, and those with its keys in other precisions.
const NEIGHBOURS: usize = 128;

pub struct Planner<'a> {
    context: &'a Context<'a>,
    sheet: &'a Sheet,
    /// For the precision asked for, then any others in which a trial must keep to the constraints.
    vetoes: Vec<Vetoes<'a>>,
    /// The sheet's own evidence, then the most similar; each with a proposer for each part.
    sources: Vec<(&'a Evidence, Vec<OnceCell<Proposer<'a>>>)>,
    /// For each part.
    spreads: Vec<Spread<'a>>,
}

/// What a device has timed of one part.
#[derive(Default)]
struct Done<'a> {
    efficiencies: &'a [(u32, f32)],
    configs: Option<Space>,
}

impl Done<'_> {
    fn has(&self, config: &[Value]) -> bool {
        self.configs
            .as_ref()
            .is_some_and(|space| space.find(config).is_some())
    }
}

impl<'a> Planner<'a> {
    pub fn new(
        context: &'a Context<'a>,
        table: &'a KernelTable,
        sheet: &'a Sheet,
        keys: &'a [String],
        precisions: Vec<&'a str>,
    ) -> Self {
        // Sheets with similar keys stand side by side, so a kernel with very many need not be read whole for each.
        let at = table.evidence_for(sheet).map_or(0, |own| own.number);
        let neighbours = table
            .evidence
            .iter()
            .skip(at.saturating_sub(NEIGHBOURS))
            .take(2 * NEIGHBOURS);
        let twins = table
            .by_precision()
            .filter_map(|sheets| table.evidence.find(&sheets[0].measured, &sheet.keys));
        let sources = BTreeMap::from_iter(
            neighbours
                .chain(twins)
                .map(|evidence| (evidence.number, evidence)),
        );
        let mut sources = Vec::from_iter(sources.into_values());
        sources.sort_by_cached_key(|evidence| {
            let keys = evidence.keys.iter().zip(&sheet.keys);
            let bytes = [&evidence.precision, &sheet.measured].map(|name| precision::bytes(name));
            let differing = keys.filter(|(a, b)| a != b).count();
            (
                differing,
                evidence.precision != sheet.measured,
                bytes[0].abs_diff(bytes[1]),
            )
        });
        let proposers = |evidence: &'a Evidence| {
            (
                evidence,
                evidence.parts.iter().map(|_| OnceCell::new()).collect(),
            )
        };
        let spread = |(index, part)| {
            let evidence = sources.first().map(|own| &own.parts[index]);
            Spread::new(context, part, precisions[0], evidence)
        };
        Self {
            context,
            sheet,
            spreads: context
                .kernel
                .parts
                .iter()
                .enumerate()
                .map(spread)
                .collect(),
            vetoes: precisions
                .into_iter()
                .map(|precision| Vetoes::new(context, precision, keys))
                .collect(),
            sources: sources
                .into_iter()
                .take(1 + OTHER_SHEETS)
                .map(proposers)
                .collect(),
        }
    }

    /// Up to `count` trials, beginning with `row`, the lookup's answer. They leave out what the place `own` has timed.
    ///
    /// Each trial takes the next configuration of every part, since the parts' times do not depend on each other.
    pub fn trials(
        &self,
        asked: &Question<'_>,
        row: &[Value],
        own: Option<PlaceId>,
        count: usize,
    ) -> Vec<Vec<Value>> {
        let parts = &self.context.kernel.parts;
        let sites = Vec::from_iter(
            self.vetoes
                .iter()
                .map(|vetoes| vetoes.site_of(asked.device)),
        );
        let suits = |config: &[Value]| self.suits(config, asked, &sites, row);
        let done = Vec::from_iter((0..parts.len()).map(|part| self.done(part, own, asked.size)));
        let list = |part: usize| {
            let proposed = self.part_trials(part, asked, row, &done[part], &suits, count);
            // Nothing says whether this device takes other devices' options.
            let is_open = |config: &[Value]| {
                !done[part].has(config)
                    && suits(config)
                    && self.context.widest(config) >= self.context.widest(row)
            };
            self.spreads[part].mix(row, proposed, &is_open, count)
        };
        let mut lists = Vec::from_iter((0..parts.len()).map(list).map(Vec::into_iter));
        let mut trials =
            Vec::from_iter((!done.iter().all(|done| done.has(row))).then(|| row.to_vec()));
        while lists.iter().any(|list| list.len() > 0) {
            let mut trial = row.to_vec();
            for (part, list) in parts.iter().zip(&mut lists) {
                let Some(next) = list.as_slice().first() else {
                    continue;
                };
                let mut joined = trial.clone();
                (part.parameters.iter()).for_each(|&index| joined[index].clone_from(&next[index]));
                // One that does not go with the others' waits for the next trial.
                if joined == *next || suits(&joined) {
                    trial = joined;
                    list.next();
                }
            }
            trials.push(trial);
        }
        trials.truncate(count);
        trials
    }

    fn done(&self, part: usize, own: Option<PlaceId>, size: &[u64]) -> Done<'a> {
        let (kernel, contents) = (self.context.kernel, self.context.contents);
        let profile = own.zip(self.sources.first()).and_then(|(own, source)| {
            source.0.parts[part]
                .profiles_at(self.context.directory, own, size)
                .next()
        });
        let Some(profile) = profile else {
            return Done::default();
        };
        let runs = profile.runs.iter().chain(&profile.other_problems);
        let runs: Vec<&Run> = runs
            .map(|at| at.get(contents))
            .filter(|run| run.is_timed())
            .collect();
        Done {
            efficiencies: &profile.voter.measured,
            configs: Some(Space::of(kernel, &kernel.parts[part], &runs).0),
        }
    }

    /// Each is `row` with one part changed.
    fn part_trials(
        &self,
        part: usize,
        asked: &Question<'_>,
        row: &[Value],
        done: &Done<'_>,
        suits: &impl Fn(&[Value]) -> bool,
        count: usize,
    ) -> Vec<Vec<Value>> {
        let mut trials: Vec<Vec<Value>> = Vec::new();
        for (evidence, proposers) in &self.sources {
            let own_space = &self.sources[0].0.parts[part].space;
            if trials.len() == count {
                break;
            }
            let evidence = &evidence.parts[part];
            let proposer = || {
                Proposer::new(
                    self.context,
                    &evidence.space,
                    evidence.profiles.iter().collect(),
                )
            };
            let proposer = proposers[part].get_or_init(proposer);
            let whole = |number: u32| {
                let mut config = row.to_vec();
                proposer.space.fill(number, &mut config);
                config
            };
            let listed: FxHashSet<u32> = trials
                .iter()
                .filter_map(|config| proposer.space.find(config))
                .collect();
            let verdicts = RefCell::new(FxHashMap::default());
            let allowed = |number: u32| {
                *verdicts.borrow_mut().entry(number).or_insert_with(|| {
                    let config = whole(number);
                    !listed.contains(&number) && !done.has(&config) && suits(&config)
                })
            };
            let renumbered = |&(number, efficiency): &(u32, f32)| {
                Some((proposer.space.find(&own_space.config(number))?, efficiency))
            };
            let subject = Subject {
                device: *asked.device,
                size: asked.size,
                measured: &Vec::from_iter(done.efficiencies.iter().filter_map(renumbered)),
                first: proposer.space.find(row),
            };
            let found = proposer.trials(&subject, &allowed, count - trials.len());
            trials.extend(found.into_iter().map(whole));
        }
        trials
    }

    /// Whether the device may run `config`. Unless told its features, it is taken to have those that `row` needs.
    fn suits(&self, config: &[Value], asked: &Question<'_>, sites: &[Site], row: &[Value]) -> bool {
        let needs = |config| {
            self.sheet
                .needs(config, asked.bytes.into())
                .unwrap_or_default()
        };
        let mut device = *asked.device;
        device.set_features(device.features().or(Some(needs(row).features)));
        let known = device
            .allowed_by(self.sheet.backend())
            .least(device.hardware);
        let mut vetoes = self.vetoes.iter().zip(sites);
        doubt_of_needs(&needs(config), known, &device) == Doubt::None
            && vetoes.all(|(vetoes, site)| {
                matches!(vetoes.veto(config, site, Some(asked.size)), Ok(None))
            })
    }
}
