//! The answer to a request. Its JSON keys are a promise.

use serde::Serialize;

use super::params::Params;
use super::request::Request;
use super::row::Location;
use super::search::Search;
use crate::devices::{Level, closest_device};
use crate::error::Result;
use crate::runtime::doubt::Doubt;
use crate::select::{Origin, Table};

/// A configuration for a [`Request`], and how sure it is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The configuration.
    pub params: Params,
    /// The row that it comes from, in the precision asked for.
    #[serde(flatten)]
    pub location: Location,
    /// How it got into that row.
    pub origin: Origin,
    /// Another precision than the one asked for, if that one has no data.
    pub measured_precision: String,
    /// False if no row has the keys asked for, so that the closest were taken.
    pub keys_match: bool,
    /// False if even this needs more than such hardware has, or than the backend allows. Do not run it then.
    pub fits: bool,
    /// Threads in a work-group, if the kernel has a formula for them.
    pub work_group_size: Option<u64>,
    /// Bytes of local (shared) memory, likewise.
    pub local_memory: Option<u64>,
    /// What a device needs to run it, if the kernel's file requires features.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// For people: whatever was borrowed from elsewhere.
    pub notes: Vec<String>,
    /// For people: a tuned device whose name the request may have misspelled.
    #[serde(skip)]
    pub hint: Option<String>,
}

impl Answer {
    /// How closely the row fits the device.
    pub fn level(&self) -> Level {
        self.location.level
    }

    /// The parameters as compiler options: `-DWGS1=128 -DWGS2=4`.
    pub fn defines(&self) -> String {
        self.params.defines()
    }
}

impl Table {
    /// The best configuration for a request: the same that generated code gives.
    ///
    /// # Errors
    ///
    /// If the kernel is unknown or has no rows, the request's problem is not the kernel's, or
    /// [nothing fits](crate::ErrorKind::NothingFits) its limits.
    pub fn lookup(&self, request: &Request) -> Result<Answer> {
        Ok(Search::up_to(1, self, request)?.answer(request, 0))
    }

    /// What [`lookup`](Self::lookup) gives, then its runners-up and the wider levels', best first.
    ///
    /// # Errors
    ///
    /// As for `lookup`.
    pub fn candidates(&self, request: &Request) -> Result<Vec<Answer>> {
        let search = Search::new(self, request)?;
        Ok((0..search.found.len())
            .map(|index| search.answer(request, index))
            .collect())
    }
}

impl Search<'_> {
    pub fn answer(&self, request: &Request, index: usize) -> Answer {
        let (row, needs, hit) = self.found[index];
        let (work_group_size, local_memory, features) = self.describe(&needs);
        let (measured, precision) = (&row.sheet.measured, &self.precision);
        Answer {
            params: row.params(),
            location: Location {
                precision: precision.clone(),
                ..row.location()
            },
            origin: self.origin(index),
            measured_precision: measured.clone(),
            keys_match: self.keys_match(),
            fits: hit.doubt < Doubt::Hardware,
            work_group_size,
            local_memory,
            features,
            notes: self.notes(&request.scope, index),
            hint: self.hint(row.table, &request.scope.device.name),
        }
    }

    pub fn origin(&self, index: usize) -> Origin {
        let (row, _, hit) = self.found[index];
        let may_stand_in = index == 0
            && hit.level > Level::Device
            && row.sheet.marks.iter().any(|mark| mark.ruling.is_veto());
        match row.rank {
            _ if may_stand_in && row.sheet.is_diverted(&self.question()) => Origin::Substitute,
            0 => row.row.origin,
            _ => Origin::RunnerUp,
        }
    }

    fn hint(&self, table: &Table, name: &str) -> Option<String> {
        let mut steps = self.device.steps();
        if name.is_empty() || steps.any(|step| step.level == Level::Device) {
            return None;
        }
        let cards = table
            .directory
            .places
            .iter()
            .filter(|place| place.is_card());
        Some(
            match closest_device(name, cards.map(|place| place.label.name.as_str()))? {
                similar if similar == name => {
                    format!("`{name}` does not single out a device; add --architecture or --vendor")
                }
                similar => format!("no tuned device is called `{name}`; did you mean `{similar}`?"),
            },
        )
    }
}
