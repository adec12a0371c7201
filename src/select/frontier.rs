//! Short lists in which whatever fits is found: a row's candidates, and the frontier of a whole sheet.

use std::collections::BTreeMap;

use super::chooser::Chooser;
use super::veto::Facts;
use crate::devices::Level;
use crate::model::Value;

/// A program may try this many and keep the fastest.
pub const LEADERS: usize = 3;

/// The first `leaders`, and each later one that none before it `covers`.
///
/// So under any limits and bans, the first candidate that is left is the best of the whole ranking that is.
pub fn shortlist<T>(
    ranking: impl IntoIterator<Item = T>,
    leaders: usize,
    covers: impl Fn(&T, &T) -> bool,
) -> Vec<T> {
    // Whatever a listed one covers, one of the few `least` does too.
    let (mut list, mut least) = (Vec::new(), Vec::<usize>::new());
    for item in ranking {
        let is_new = !least.iter().any(|&at| covers(&list[at], &item));
        if is_new {
            least.retain(|&at| !covers(&item, &list[at]));
            least.push(list.len());
        }
        if is_new || list.len() < leaders {
            list.push(item);
        }
    }
    list
}

/// A configuration, or some parts of one, on its way into a list.
#[derive(Clone, Default)]
pub struct Contender<C = Vec<Value>> {
    pub config: C,
    pub facts: Facts,
    /// Lower is better.
    pub cost: f64,
    /// Sorted; each a part, and a profile in which it failed or is doubted. It cannot stand in for others there.
    pub flaws: Vec<(usize, usize)>,
}

/// Stands for all the devices that do not take its options.
const OTHER_DEVICES: usize = usize::MAX;

impl<C> Contender<C> {
    pub fn covers(&self, other: &Self) -> bool {
        self.facts.covers(&other.facts)
            && self
                .flaws
                .iter()
                .all(|flaw| other.flaws.binary_search(flaw).is_ok())
    }
}

/// Those that no other covers, least demanding first.
pub fn least_demanding<C>(mut all: Vec<Contender<C>>) -> Vec<Contender<C>> {
    let key = |one: &Contender<C>| {
        (
            one.facts.needs,
            one.facts.conditions.len(),
            one.flaws.len(),
            one.cost.to_bits(),
        )
    };
    all.sort_by_key(key);
    shortlist(all, 0, Contender::covers)
}

/// One part's frontier, of all that worked anywhere. Where the needs are equal, the smallest values go first.
pub fn part_frontier(chooser: &Chooser<'_>) -> Vec<Contender> {
    let (space, part) = (&chooser.evidence.space, chooser.source.1);
    let mut flaws: BTreeMap<u32, Vec<(usize, usize)>> = BTreeMap::new();
    for (at, profile) in chooser.evidence.profiles.iter().enumerate() {
        for config in profile.failures().chain(profile.doubted.iter().copied()) {
            flaws.entry(config).or_default().push((part, at));
        }
    }
    // Of the many that are alike in all else, only the smallest can matter.
    let mut smallest = vec![None; chooser.facts.len()];
    let site = chooser.vetoes.site([chooser.context.directory.root()]);
    let mut configs =
        Vec::from_iter((0..space.count()).filter(|&config| chooser.allows(config, &site)));
    configs.retain(|&config| {
        let least = &mut smallest[chooser.classes[config as usize] as usize];
        let (is_flawed, entry) = (flaws.contains_key(&config), (space.bulk(config), config));
        if !is_flawed && least.is_none_or(|least| entry < least) {
            *least = Some(entry);
        }
        is_flawed
    });
    configs.extend(smallest.into_iter().flatten().map(|entry| entry.1));
    let contender = |config: u32| {
        let mut flaws = flaws.remove(&config).unwrap_or_default();
        flaws.extend((chooser.widest(config) < Level::Global).then_some((part, OTHER_DEVICES)));
        Contender {
            config,
            facts: chooser.facts(config).clone(),
            cost: space.bulk(config) as f64,
            flaws,
        }
    };
    let least = least_demanding(configs.into_iter().map(contender).collect()).into_iter();
    let spelled = |Contender {
                       config,
                       facts,
                       cost,
                       flaws,
                   }| {
        Contender {
            config: chooser.context.adapted(space.config(config), Level::Global),
            facts,
            cost,
            flaws,
        }
    };
    least.map(spelled).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn after_the_leaders_only_what_fits_a_new_limit_stays() {
        let ranking = [
            (256, 64),
            (512, 64),
            (256, 128),
            (128, 128),
            (512, 8),
            (256, 64),
            (64, 8),
            (64, 8),
        ];
        assert_eq!(
            super::shortlist(ranking, 2, |a, b| a.0 <= b.0 && a.1 <= b.1),
            [(256, 64), (512, 64), (128, 128), (512, 8), (64, 8)]
        );
    }
}
