//! What tunedb makes of a device, and whose rows it gets.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::answer::{Request, stated};
use crate::devices::{
    Clue, Directory, Folded, Key, Level, PlaceId, Query, Step, architecture_label, fold_query,
    identify_hardware, vendor_label,
};
use crate::select::Table;

/// What [`Table::identify`] makes of a device. What is not known is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Identity {
    /// The name without case, punctuation, wrappers and drivers' notes. Names that fold alike are one name.
    pub folded_name: String,
    /// As tables show it.
    pub vendor: Option<String>,
    /// `GPU`, `CPU` or `accelerator`.
    #[serde(rename = "type")]
    pub device_type: String,
    /// Such as `SM8.6`.
    pub architecture: Option<String>,
    /// For people: where the architecture comes from, or why there is none.
    pub rule: String,
    /// Such as `Ampere`.
    pub generation: Option<String>,
    /// The most threads that the hardware allows in a work-group.
    pub max_work_group: Option<u32>,
    /// The most bytes of local (shared) memory, likewise.
    pub max_local_memory: Option<u32>,
    /// The rows that a lookup tries, in order.
    pub steps: Vec<IdentityStep>,
}

/// Rows that a device may get.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct IdentityStep {
    /// The level at which they answer.
    pub level: Level,
    /// Whether they are another architecture's, of the device's generation.
    pub same_generation: bool,
    /// Whose they are, for people.
    pub title: String,
    /// The tuned devices that they are learned from.
    pub devices: Vec<String>,
}

impl Table {
    /// Says what the device of a request is taken for, and why. The request's kernel and problem play no part.
    pub fn identify(&self, request: &Request) -> Identity {
        request.with_query(|query| self.identity(query))
    }

    fn identity(&self, query: &Query<'_>) -> Identity {
        let directory = &self.directory;
        let (catalogue, device) = (&directory.catalogue, directory.identify(query));
        let given = fold_query(&directory.tree(), query);
        let asked = if directory.rule.infers_architectures() {
            identify_hardware(&directory.tree(), query).1
        } else {
            given
        };
        let own = |level: Level| {
            let step = device
                .steps()
                .find(|step| step.level == level && !step.same_generation)?;
            Some(directory.get(step.first))
        };
        let group = own(Level::Vendor).map(|place| &place.label);
        let vendor = match group.filter(|group| !group.vendor.is_empty()) {
            Some(group) => group.vendor.clone(),
            None => match catalogue.vendors.get(&asked.vendor.to_string()) {
                Some(known) => known.clone(),
                None => vendor_label(&asked.vendor, query.vendor),
            },
        };
        let architecture = match catalogue.label(&asked.vendor, &asked.architecture) {
            Some(label) => label.to_owned(),
            None => match own(Level::Architecture).filter(|_| given.architecture.is_empty()) {
                Some(place) => place.label.architecture.clone(),
                None => architecture_label(&asked.architecture, query.architecture),
            },
        };
        let kind = asked.device_type().to_string();
        let card = device.steps().find(|step| step.level == Level::Device);
        let is_from_runs =
            card.is_some_and(|step| !directory.get(directory.card_of(step.first)).unstated);
        let tuned = directory
            .homes
            .iter()
            .map(|&home| directory.card_of(home))
            .collect();
        let limit = |limit: u32| (limit != u32::MAX).then_some(limit);
        Identity {
            folded_name: asked.name.to_string(),
            vendor: stated(&vendor),
            device_type: group.map_or_else(
                || {
                    if kind.len() == "GPU".len() {
                        kind.to_uppercase()
                    } else {
                        kind
                    }
                },
                |group| group.kind.clone(),
            ),
            architecture: stated(&architecture),
            rule: rule(directory, query, &given, &asked.architecture, is_from_runs),
            generation: catalogue
                .generation(&asked.vendor, &asked.architecture)
                .map(str::to_owned),
            max_work_group: limit(device.hardware.work_group),
            max_local_memory: limit(device.hardware.local_memory),
            steps: device
                .steps()
                .map(|step| describe(directory, &tuned, step))
                .collect(),
        }
    }
}

fn rule(
    directory: &Directory,
    query: &Query<'_>,
    stated: &Folded,
    found: &Key,
    is_from_runs: bool,
) -> String {
    let reason = directory.catalogue.reason(stated, query.device_id);
    let reason = reason
        .filter(|reason| reason.architecture == *found && directory.rule.infers_architectures());
    let text = match reason {
        _ if !found.is_empty() && stated.architecture == *found => {
            if query.architecture.is_empty() {
                "the name is the architecture"
            } else {
                "stated"
            }
        }
        _ if is_from_runs
            && !found.is_empty()
            && !stated.generic
            && stated.architecture.is_empty() =>
        {
            "stated by the device's runs"
        }
        Some(reason) => {
            let clue = match reason.clue {
                Clue::Note => "the driver's note matches",
                Clue::Id => "the device id is in",
                _ => "the name matches",
            };
            let source = if reason.is_users {
                "tunedb.toml"
            } else {
                "the built-in catalogue"
            };
            return format!("{clue} `{}` in {source}", reason.pattern);
        }
        None if !found.is_empty() => "that of the tuned device",
        None if !directory.rule.infers_architectures() => {
            "this policy takes only a stated architecture"
        }
        None if query.device_id != 0 && stated.vendor.is_empty() => {
            "a device id needs its --vendor"
        }
        None if stated.device_type().is(b"cpu") => {
            "there are no built-in rules for CPUs; add [[hardware]] to tunedb.toml"
        }
        None if stated.generic => {
            "many products share this name; give --device-id or --architecture"
        }
        None => {
            "no rule knows this device; give --device-id or --architecture, or add [[hardware]] to tunedb.toml"
        }
    };
    text.to_owned()
}

fn describe(directory: &Directory, tuned: &BTreeSet<PlaceId>, step: Step) -> IdentityStep {
    let is_behind = |card: &&PlaceId| {
        directory.get(**card).is_card() && directory.holds(directory.card_of(step.first), **card)
    };
    IdentityStep {
        level: step.level,
        same_generation: step.same_generation,
        title: directory.title(step.first),
        devices: tuned
            .iter()
            .filter(is_behind)
            .map(|&card| directory.title(card))
            .collect(),
    }
}
