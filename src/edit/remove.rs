//! Takes runs out of a database.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::state::Edit;
use crate::devices::{Directory, PlaceId, fold_backend, fold_type, take_census, unknown_device};
use crate::error::{Error, Result, refuse};
use crate::listing::RunSummary;
use crate::model::{Contents, Overrides, Run, Scope};
use crate::review::stale;
use crate::store::parse_overrides;
use crate::text;

const SHORTEST_ID: usize = 4;

/// Which runs [`Edit::remove`] takes out: those that fit all that is set.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Removal {
    kernel: Option<String>,
    scope: Scope,
    revision: Option<String>,
    runs: Vec<String>,
    inherited: bool,
    stale: bool,
}

impl Removal {
    /// Something must be set before it can be used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs of this kernel. With nothing else set, the kernel's file goes too.
    pub fn kernel(mut self, name: &str) -> Self {
        self.kernel = Some(name.to_owned());
        self
    }

    /// Runs of this device or group, precision and problem.
    pub fn scope(mut self, scope: Scope) -> Self {
        self.scope = scope;
        self
    }

    /// Runs of this revision; an empty one means those that state none.
    pub fn revision(mut self, revision: &str) -> Self {
        self.revision = Some(revision.to_owned());
        self
    }

    /// The run whose id starts so, besides any named before.
    pub fn run(mut self, id: &str) -> Self {
        self.runs.push(id.to_owned());
        self
    }

    /// Whether to take only the fallbacks that were inherited from imported tables.
    pub fn inherited(mut self, only: bool) -> Self {
        self.inherited = only;
        self
    }

    /// Whether to take only the inherited fallbacks that [`check`](crate::check) calls stale.
    pub fn stale(mut self, only: bool) -> Self {
        self.stale = only;
        self
    }

    fn fits(&self, run: &Run) -> bool {
        let (scope, backend) = (&self.scope, fold_backend(&run.backend));
        (scope.precision.is_empty() || run.precision == scope.precision)
            && (scope.backend.is_empty() || backend == fold_backend(&scope.backend))
            && is_within(&scope.sizes, &run.sizes)
            && is_within(&scope.keys, &run.keys)
            && self.revision.iter().all(|own| *own == run.revision)
            && (self.runs.is_empty() || self.runs.iter().any(|id| run.id.starts_with(id)))
    }
}

fn is_within<T: PartialEq>(part: &BTreeMap<String, T>, whole: &BTreeMap<String, T>) -> bool {
    part.iter().all(|(name, own)| whole.get(name) == Some(own))
}

impl Edit {
    /// Deletes runs, and returns them.
    ///
    /// # Errors
    ///
    /// If nothing is set, no run fits, or an id or a device's name fits several.
    pub fn remove(&mut self, removal: &Removal) -> Result<Vec<RunSummary>> {
        let mut contents = self.whole_contents()?;
        let mut rest = removal.clone();
        let kernel = rest.kernel.take().map(|name| self.kernel(&name));
        let (kernel, only_kernel) = (
            kernel.transpose()?.map(|own| own.name),
            rest == Removal::new(),
        );
        if only_kernel && kernel.is_none() {
            return refuse(
                "nothing says what to remove",
                "pass --device, --kernel, --precision, --run or --inherited",
            );
        }
        check_ids(&contents, &removal.runs)?;
        let directory = take_census(&contents, self.after.policy())?;
        let homes = homes_in(&contents, &directory, &removal.scope)?;

        let mut stale = BTreeSet::new();
        if removal.stale {
            let rows = stale::find(&self.selected()?.0);
            stale.extend(rows.into_iter().flat_map(|row| row.runs));
        }

        let goes = |run: &mut Arc<Run>| {
            kernel.as_ref().is_none_or(|name| run.kernel == *name)
                && removal.fits(run)
                && (!removal.stale || stale.contains(&run.id))
        };
        let mut removed = Vec::new();
        for (entry, home) in contents.devices.iter_mut().zip(&directory.homes) {
            if homes.contains(home) && (entry.device.is_group() || !removal.inherited) {
                let gone = entry.runs.extract_if(.., goes);
                removed.extend(gone.map(|run| RunSummary::new(&entry.device, &run)));
            }
        }
        contents.devices.retain(|entry| !entry.runs.is_empty());
        if let Some(kernel) = kernel.filter(|_| only_kernel) {
            contents.kernels.remove(&kernel);
            // Its bans and pins stay, for the files to be imported anew, and are faults until then.
            let Overrides { text, file, .. } = &contents.overrides;
            contents.overrides = parse_overrides(text, file, &contents.kernels)?;
        } else if removed.is_empty() && !self.transaction.recovered() {
            // After a recovery, this may be the repeat of a command that was killed, with nothing left to do.
            let name = &removal.scope.device.name;
            if !name.is_empty() && contents.runs().all(|(device, _)| device.name != *name) {
                return Err(unknown_device(&contents, name));
            }
            let error = Error::not_found("no run fits");
            return Err(error.with_remedy("`tunedb list runs` shows what there is"));
        }
        self.adopt(contents);
        Ok(removed)
    }
}

fn check_ids(contents: &Contents, ids: &[String]) -> Result<()> {
    for id in ids {
        let fitting = contents.runs().filter(|(_, run)| run.id.starts_with(id));
        if id.len() < SHORTEST_ID || fitting.count() > 1 {
            let remedy = "give more digits; `tunedb list runs` shows the ids";
            return refuse(format!("`{id}` does not single out a run"), remedy);
        }
    }
    Ok(())
}

/// The cards and groups whose runs the scope names.
fn homes_in(
    contents: &Contents,
    directory: &Directory,
    scope: &Scope,
) -> Result<BTreeSet<PlaceId>> {
    let mut places = directory.named(&scope.clone().backend(""));
    if !scope.device.is_group() && places.len() > 1 {
        // Deleting is for good, so of several only one that is spelled exactly so will do.
        let titles: Vec<String> = places.iter().map(|&place| directory.title(place)).collect();
        let stored = || contents.devices.iter().zip(&directory.homes);
        places.retain(|place| {
            stored().any(|(entry, home)| home == place && entry.device.name == scope.device.name)
        });
        if places.len() != 1 {
            return refuse(
                format!(
                    "the name fits several devices: {}",
                    text::some_of(&titles, 8)
                ),
                "add --architecture or --vendor",
            );
        }
    }
    let kind = fold_type(&scope.device.kind);
    let anywhere = scope.clone().device_type("").is_every_device();
    let is_named = |&home: &PlaceId| {
        (kind.is_empty() || fold_type(&directory.get(home).label.kind) == kind)
            && (anywhere || places.iter().any(|&place| directory.holds(place, home)))
    };
    Ok(directory.homes.iter().copied().filter(is_named).collect())
}
