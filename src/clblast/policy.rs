//! The rule of CLBlast's `database.py`. Where it ties, the first met wins, as in the script.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::devices::{Device, Folded, Key, Level, NameRule, Place, Places, Query};
use crate::devices::{cut_name, fold_architecture, fold_vendor, vendor_label};
use crate::model::{DeviceInfo, Kernel, Value};
use crate::runtime::exact::identify;
use crate::select::{Entry, Policy, Portable, Profile, Ranking, Series, Space, Tally};

pub struct Clblast;

/// CLBlast compares names letter by letter.
impl NameRule for Clblast {
    fn name_key(&self, name: &str) -> Key {
        Key::verbatim(cut_name(name))
    }

    fn settle(&self, label: &mut DeviceInfo, keys: &mut Folded) {
        if fold_vendor(&label.vendor).is_empty() {
            label.vendor = vendor_label(&keys.vendor, &label.vendor);
        }
        if fold_architecture(&label.architecture, &keys.vendor).is_empty() {
            label.architecture.clear();
        }
        keys.vendor = Key::verbatim(&label.vendor);
        keys.architecture = Key::verbatim(&label.architecture);
        keys.name = self.name_key(&label.name);
    }

    fn infers_architectures(&self) -> bool {
        false
    }

    fn keys(&self, place: &Place) -> Vec<Key> {
        let verbatim = |spelled| [Portable.keys(place), vec![Key::verbatim(spelled)]].concat();
        match place.level {
            Level::Vendor => verbatim(&place.label.vendor),
            Level::Architecture => verbatim(&place.label.architecture),
            _ => Vec::from_iter(place.spellings.iter().map(|name| self.name_key(name))),
        }
    }

    fn identify(&self, tree: &Places<'_>, query: &Query<'_>) -> Device {
        identify(tree, query)
    }

    fn module(&self) -> &'static str {
        "exact"
    }
}

impl Policy for Clblast {
    fn name(&self) -> &'static str {
        "clblast"
    }

    fn is_careful(&self) -> bool {
        false
    }

    /// A series is one section of `database.json`: the lowest times of the runs that share a header.
    fn series(&self, kernel: &Kernel, runs: &[Entry<'_>], profile: &Profile) -> Vec<Series> {
        let series = |times, decides| Series { times, decides };
        if let Some(&winner) = profile.voter.winners.first() {
            return vec![series(vec![(winner, 1.0)], false)];
        }
        let mut all: Vec<(Series, FxHashMap<u32, usize>)> = Vec::new();
        let mut indexes = FxHashMap::default();
        for entry @ Entry { at, run, .. } in runs.iter().filter(|entry| entry.run.is_timed()) {
            let section = (at.device, &run.sizes, &run.header);
            let index = *indexes.entry(section).or_insert(all.len());
            if index == all.len() {
                let empty = series(Vec::new(), profile.runs.contains(at));
                all.push((empty, FxHashMap::default()));
            }
            let (Series { times, .. }, positions) = &mut all[index];
            for ((config, _), time) in entry.times(kernel).filter(|(_, time)| time.is_finite()) {
                let at = *positions.entry(config).or_insert_with(|| {
                    times.push((config, time));
                    times.len() - 1
                });
                times[at].1 = times[at].1.min(time);
            }
        }
        all.into_iter().map(|(series, _)| series).collect()
    }

    /// Each configuration counts with its lowest time.
    fn rank_own(&self, profile: &Profile) -> Vec<u32> {
        if profile.winner_stands() {
            return Portable.rank_own(profile);
        }
        let deciding = profile.series.iter().filter(|series| series.decides);
        let mut times = Vec::from_iter(deciding.flat_map(|series| &series.times));
        times.sort_by_key(|(_, time)| time.to_bits());
        let (configs, mut seen) = (times.iter().map(|time| time.0), FxHashSet::default());
        configs.filter(|&config| seen.insert(config)).collect()
    }

    fn tally<'a>(&self, kernel: &'a Kernel, space: &'a Space, voters: &[&'a Profile]) -> Tally<'a> {
        let voters = voters.to_vec();
        Box::new(move |says, allowed| {
            // The script knows nothing of neighbours, in size or in the tree.
            let members = says.iter().filter(|it| it.is_member && it.nearness == 1.0);
            let series = members.flat_map(|say| &voters[say.voter].series);
            let mut sections = Vec::from_iter(series.map(|series| series.times.clone()));
            for times in &mut sections {
                times.retain(|time| allowed(time.0));
            }
            sections.retain(|times| !times.is_empty());
            fallback(&sections, kernel.score, space)
        })
    }

    fn model_for<'a>(&self, _: &'a str) -> &'a str {
        "f32"
    }

    fn carries_from(&self) -> Level {
        Level::Global
    }

    fn fills_precisions(&self) -> bool {
        true
    }
}

/// The configurations that most sections share, by their sum of relative times.
fn fallback(sections: &[Vec<(u32, f64)>], score: bool, space: &Space) -> Ranking {
    // For each configuration, how many sections have it, and that sum.
    let mut tallies: FxHashMap<u32, (usize, f64)> = FxHashMap::default();
    let (mut met, mut winners) = (Vec::new(), Vec::new());
    for times in sections {
        let best = times
            .iter()
            .fold(f64::INFINITY, |best, own| best.min(own.1));
        for &(config, time) in times {
            let tally = tallies.entry(config).or_default();
            met.extend((tally.0 == 0).then_some(config));
            winners.extend((time == best).then_some(config));
            tally.0 += 1;
            tally.1 += if score { time } else { time / best };
        }
    }
    let shared_by = |sections: usize| tallies.values().filter(|tally| tally.0 == sections).count();
    let mut wanted = tallies.values().map(|tally| tally.0).max().unwrap_or(0);
    if let Some(last) = sections.last().filter(|_| wanted == sections.len()) {
        met = last.iter().map(|time| time.0).collect();
    } else if wanted == 1 {
        // No two sections share any, so the script takes each parameter's least value among their winners.
        let least =
            |a: Vec<Value>, b: Vec<Value>| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect();
        let configs = winners.iter().map(|&winner| space.config(winner));
        return Ranking {
            configs: winners.iter().map(|&winner| (winner, 1.0)).collect(),
            composed: configs.reduce(least),
        };
    } else if wanted > 2 && shared_by(wanted - 1) > shared_by(wanted) {
        wanted -= 1;
    }
    met.retain(|config| tallies[config].0 == wanted);
    met.sort_by(|a, b| tallies[a].1.total_cmp(&tallies[b].1));
    let scored = |config: u32| (config, (wanted as f64 / tallies[&config].1) as f32);
    Ranking {
        configs: met.into_iter().map(scored).collect(),
        composed: None,
    }
}
