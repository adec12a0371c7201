//! From a row back to its runs and source files.

use std::collections::BTreeMap;

use serde::Serialize;

use super::excluded::{Excluded, excluded};
use super::levels::{LevelTried, levels};
use crate::answer::{Answer, Params, Request, Search, stated};
use crate::devices::Level;
use crate::error::Result;
use crate::model::Value;
use crate::review::mean::rounded;
use crate::select::{RunRef, Table};

/// Why a request gets its answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// What a lookup gives.
    #[serde(flatten)]
    pub answer: Answer,
    /// A pin's reason.
    pub reason: Option<String>,
    /// The levels, in the order tried.
    pub levels: Vec<LevelTried>,
    /// The answer, then its runners-up.
    pub candidates: Vec<RatedParams>,
    /// The runs behind the row.
    pub runs: Vec<RunUsed>,
    /// What might have won, and was left out.
    pub excluded: Vec<Excluded>,
}

/// A candidate of an [`Explanation`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RatedParams {
    /// The configuration.
    pub params: Params,
    /// The level of its row.
    pub level: Level,
    /// How it did on those devices behind the answer that measured it.
    pub measured: Vec<Rating>,
}

/// How a configuration did on one device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rating {
    /// The device's name.
    pub device: String,
    /// The part that was timed, if the kernel has parts.
    pub part: Option<String>,
    /// Infinite if it failed, which is null in JSON.
    pub time_ms: f64,
    /// The device's best time over this one.
    pub efficiency: f64,
}

/// A run behind an answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunUsed {
    /// Its id.
    pub run: String,
    /// Its device.
    pub device: String,
    /// Its stage, for a tuner that works in several.
    pub stage: Option<String>,
    /// How many measurements it holds.
    pub measurements: usize,
    /// What its times were multiplied by, to put them on the scale of the device's fullest run.
    pub scale: f64,
    /// The name of the file that it came from.
    pub source: String,
    /// Where the database keeps it.
    pub folder: String,
}

impl Table {
    /// Why a request gets its answer: the levels tried, the runs behind the row, and what was left out.
    ///
    /// # Errors
    ///
    /// As for [`lookup`](Self::lookup).
    pub fn explain(&self, request: &Request) -> Result<Explanation> {
        let search = Search::new(self, request)?;
        let (first, directory) = (search.first(), &self.directory);
        let parts = Vec::from_iter(first.behind());

        let rate = |config: &[Value]| {
            let ratings = parts.iter().flat_map(|(part, profiles)| {
                let number = part.space.find(config);
                let name = first
                    .kernel()
                    .parts
                    .iter()
                    .find(|known| known.parameters == part.space.parameters());
                profiles.iter().filter_map(move |profile| {
                    let (time_ms, efficiency) =
                        (profile.reading(number?)?.time, profile.efficiency(number?)?);
                    Some(Rating {
                        device: directory.title(profile.place),
                        part: stated(&name?.name),
                        time_ms,
                        efficiency: rounded(efficiency),
                    })
                })
            });
            ratings.collect()
        };
        let candidates = search.found.iter().map(|(found, ..)| RatedParams {
            params: found.params(),
            level: found.place().level,
            measured: rate(found.config()),
        });
        let profiles = parts.iter().flat_map(|(_, profiles)| profiles);
        let runs = BTreeMap::from_iter(
            profiles.flat_map(|profile| profile.runs.iter().zip(&profile.scales)),
        );
        let source = |(at, &scale): (&RunRef, &f64)| {
            let (entry, run) = (&self.contents.devices[at.device], at.get(&self.contents));
            let (device, folder) = (entry.device.to_string(), entry.folder.clone());
            RunUsed {
                run: run.id.clone(),
                device,
                stage: stated(&run.stage),
                measurements: run.measurements.len(),
                scale,
                source: run.source.clone(),
                folder,
            }
        };

        Ok(Explanation {
            answer: search.answer(request, 0),
            reason: first.pin().map(|pin| pin.reason.clone()),
            levels: levels(&search),
            candidates: candidates.collect(),
            runs: runs.into_iter().map(source).collect(),
            excluded: excluded(&self.context(search.kernel()), &search)?,
        })
    }
}
