//! Why each level answers, or does not.

use serde::Serialize;

use crate::answer::Search;
use crate::devices::{BACKEND, LEVELS, Level};
use crate::runtime::doubt::Doubt;
use crate::runtime::lookup::Candidates;

/// One level of an [`Explanation`](crate::Explanation).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LevelTried {
    /// Which.
    pub level: Level,
    /// The device or group at that level, if the database has it.
    pub place: Option<String>,
    /// For people: that it answers, or why not.
    pub outcome: String,
}

pub fn levels(search: &Search<'_>) -> Vec<LevelTried> {
    let (route, chosen, asked) = (search.route, search.found[0].2, search.question());
    let table = route.sheet.table();
    let candidates = Candidates::new(&table, &asked);
    let mut tried = Vec::new();
    for (index, level) in LEVELS.into_iter().enumerate() {
        let step = search.device.step(index);
        // Only some devices have rows for a backend, or in another architecture of their generation.
        if step.is_none() && (index == BACKEND || index > BACKEND + 1 && LEVELS[index - 1] == level)
        {
            continue;
        }
        let level = step.map_or(level, |step| step.level);
        let outcome = match candidates.rows[index] {
            _ if index == chosen.slot => "answers".to_owned(),
            _ if index > chosen.slot && !chosen.is_far => "not needed".to_owned(),
            _ if step.is_none() => "not in the database".to_owned(),
            _ if level < route.from => format!(
                "tuned in other precisions at most, and rows of this level do not carry over to {}",
                search.precision
            ),
            None => "no row for this kernel and precision".to_owned(),
            Some(mut hit) => match hit
                .turn_to(0, &table, &asked)
                .map_or(Doubt::None, |()| hit.doubt)
            {
                Doubt::None if hit.is_far => {
                    let row = route.candidate(hit);
                    format!("its nearest size, {}, is too far", row.location().problem())
                }
                Doubt::Narrow => {
                    "its row was chosen on devices that lack a feature of this one".to_owned()
                }
                Doubt::Untried => "its row is not known to work on this device".to_owned(),
                Doubt::Features => "its row needs features that were not stated".to_owned(),
                Doubt::Hardware => {
                    "its row needs more than such a device has, or its backend allows".to_owned()
                }
                Doubt::None | Doubt::Unfit | Doubt::Forbidden => {
                    "its candidates are ruled out or over the limits".to_owned()
                }
            },
        };
        tried.push(LevelTried {
            level,
            place: step.map(|step| route.table.directory.title(step.first)),
            outcome,
        });
    }
    tried
}
