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
        let spelled = match place.level {
            Level::Vendor => &place.label.vendor,
            Level::Architecture => &place.label.architecture,
            _ => {
                return place
                    .spellings
                    .iter()
                    .map(|name| self.name_key(name))
                    .collect();
            }
        };
        [Portable.keys(place), vec![Key::verbatim(spelled)]].concat()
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
        if let Some(&winner) = profile.voter.winners.first() {
            return vec![Series {
                times: vec![(winner, 1.0)],
                decides: false,
            }];
        }
        let mut all: Vec<(Series, FxHashMap<u32, usize>)> = Vec::new();
        let mut indexes = FxHashMap::default();
        for entry in runs.iter().filter(|entry| entry.run.is_timed()) {
            let Entry { at, run, .. } = entry;
            let index = *indexes
                .entry((at.device, &run.sizes, &run.header))
                .or_insert_with(|| {
                    all.push((
                        Series {
                            times: Vec::new(),
                            decides: profile.runs.contains(at),
                        },
                        FxHashMap::default(),
                    ));
                    all.len() - 1
                });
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
        let mut times: Vec<(u32, f64)> =
            deciding.flat_map(|series| &series.times).copied().collect();
        times.sort_by_key(|(_, time)| time.to_bits());
        let mut seen = FxHashSet::default();
        times
            .into_iter()
            .map(|(config, _)| config)
            .filter(|&config| seen.insert(config))
            .collect()
    }

    fn tally<'a>(&self, kernel: &'a Kernel, space: &'a Space, voters: &[&'a Profile]) -> Tally<'a> {
        let voters = voters.to_vec();
        Box::new(move |says, allowed| {
            // The script knows nothing of neighbours, in size or in the tree.
            let members = says
                .iter()
                .filter(|say| say.is_member && say.nearness == 1.0);
            let series = members.flat_map(|say| &voters[say.voter].series);
            let kept = series.map(|series| {
                Vec::from_iter(series.times.iter().copied().filter(|time| allowed(time.0)))
            });
            fallback(
                &Vec::from_iter(kept.filter(|times| !times.is_empty())),
                kernel.score,
                space,
            )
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
            .map(|time| time.1)
            .fold(f64::INFINITY, f64::min);
        for &(config, time) in times {
            let tally = tallies.entry(config).or_default();
            met.extend((tally.0 == 0).then_some(config));
            winners.extend((time == best).then_some(config));
            *tally = (
                tally.0 + 1,
                tally.1 + if score { time } else { time / best },
            );
        }
    }
    let shared_by = |sections: usize| tallies.values().filter(|tally| tally.0 == sections).count();
    let mut wanted = tallies.values().map(|tally| tally.0).max().unwrap_or(0);
    if wanted == sections.len() {
        met = sections
            .last()
            .into_iter()
            .flatten()
            .map(|time| time.0)
            .collect();
    } else if wanted == 1 {
        // No two sections share any, so the script takes each parameter's least value among their winners.
        let least =
            |a: Vec<Value>, b: Vec<Value>| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect();
        let composed = winners
            .iter()
            .map(|&winner| space.config(winner))
            .reduce(least);
        return Ranking {
            configs: winners.into_iter().map(|winner| (winner, 1.0)).collect(),
            composed,
        };
    } else if wanted > 2 && shared_by(wanted - 1) > shared_by(wanted) {
        wanted -= 1;
    }
    met.retain(|config| tallies[config].0 == wanted);
    met.sort_by(|a, b| tallies[a].1.total_cmp(&tallies[b].1));
    Ranking {
        configs: met
            .iter()
            .map(|config| (*config, (wanted as f64 / tallies[config].1) as f32))
            .collect(),
        composed: None,
    }
}
