//! The rule of CLBlast's `database.py`. Where it ties, the first met wins, as in the script.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Profile;

/// A device's results over its sections, each configuration at its lowest time.
pub fn fastest_first(profile: &Profile) -> Vec<u32> {
    let deciding = profile.sections.iter().filter(|section| section.decides);
    let mut results: Vec<(u32, f64)> = deciding
        .flat_map(|section| &section.results)
        .copied()
        .collect();
    results.sort_by_key(|(_, time)| time.to_bits());
    let mut seen = FxHashSet::default();
    results
        .into_iter()
        .map(|(config, _)| config)
        .filter(|&config| seen.insert(config))
        .collect()
}

pub enum Verdict {
    /// Configurations that the sections share, best first.
    Shared(Vec<u32>),
    /// No two sections share any. These are their winners, whose least values make the row.
    Winners(Vec<u32>),
}

pub fn fallback(members: &[&Profile], score: bool, allowed: &dyn Fn(u32) -> bool) -> Verdict {
    let keep = |results: &[(u32, f64)]| {
        results
            .iter()
            .copied()
            .filter(|&(config, _)| allowed(config))
            .collect::<Vec<_>>()
    };
    let sections = members
        .iter()
        .flat_map(|profile| &profile.sections)
        .map(|section| keep(&section.results));
    let sections: Vec<Vec<(u32, f64)>> = sections.filter(|results| !results.is_empty()).collect();

    // For each configuration, the sections that have it and its sum of relative times.
    let mut tallies: FxHashMap<u32, (usize, f64)> = FxHashMap::default();
    let (mut met, mut winners) = (Vec::new(), Vec::new());
    for results in &sections {
        let best = results
            .iter()
            .map(|result| result.1)
            .fold(f64::INFINITY, f64::min);
        for &(config, time) in results {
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
            .map(|result| result.0)
            .collect();
    } else if wanted == 1 {
        return Verdict::Winners(winners);
    } else if wanted > 2 && shared_by(wanted - 1) > shared_by(wanted) {
        wanted -= 1;
    }
    met.retain(|config| tallies[config].0 == wanted);
    met.sort_by(|a, b| tallies[a].1.total_cmp(&tallies[b].1));
    Verdict::Shared(met)
}
