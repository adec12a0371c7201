//! All that bears on one kernel's rows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::policy::Policy;
use super::rules::{Rules, SizeRule};
use super::sheet::{Sheet, SheetBuilder};
use super::status::RunRef;
use crate::devices::{Directory, Level, PlaceId, fold_backend};
use crate::error::Result;
use crate::model::{Ban, Contents, Kernel, Parameter, Rule, Run, Scope, Value};

pub struct Context<'a> {
    pub contents: &'a Contents,
    pub directory: &'a Directory,
    pub kernel: &'a Kernel,
    pub policy: &'static dyn Policy,
    /// Those that the policy keeps to.
    pub constraints: &'a [Rule],
    /// Each with the places that it names, under whichever backend.
    pub bans: Vec<(&'a Ban, Vec<PlaceId>)>,
    /// The bans that name each place, as indexes.
    pub(super) bans_at: BTreeMap<PlaceId, Vec<usize>>,
    pub rules: Arc<Rules>,
    vendor_parameters: OnceLock<Vec<usize>>,
    space: OnceLock<Result<Vec<Vec<Value>>>>,
}

fn is_vendor_option(parameter: &Parameter) -> bool {
    parameter.optional
        && !parameter.vendor.is_empty()
        && !parameter.vendor.eq_ignore_ascii_case("any")
}

impl<'a> Context<'a> {
    pub fn new(
        contents: &'a Contents,
        directory: &'a Directory,
        kernel: &'a Kernel,
        policy: &'static dyn Policy,
    ) -> Self {
        let bans = contents
            .overrides
            .bans
            .iter()
            .filter(|ban| ban.kernel == kernel.name);
        let bans: Vec<_> = bans
            .map(|ban| (ban, directory.covered(&ban.scope.clone().backend(""))))
            .collect();
        let mut bans_at: BTreeMap<PlaceId, Vec<usize>> = BTreeMap::new();
        for (index, (_, places)) in bans.iter().enumerate() {
            places
                .iter()
                .for_each(|&place| bans_at.entry(place).or_default().push(index));
        }
        let constraints = if policy.is_careful() {
            &kernel.constraints[..]
        } else {
            &[]
        };
        let rules = constraints
            .iter()
            .map(|rule| (&rule.expr, false))
            .chain(bans.iter().map(|(ban, _)| (&ban.rule.expr, true)));
        let on_sizes = rules
            .filter(|(expr, _)| expr.uses_size())
            .map(|(expr, is_ban)| SizeRule {
                expr: expr.clone(),
                is_ban,
            });
        let runs = contents
            .devices
            .iter()
            .flat_map(|entry| entry.runs_of(&kernel.name));
        let backends = BTreeSet::from_iter(runs.map(|(_, run)| &run.backend));
        let mut backends = BTreeSet::from_iter(
            backends
                .into_iter()
                .map(|backend| fold_backend(backend).to_string()),
        );
        let backend = backends
            .pop_first()
            .filter(|_| backends.is_empty())
            .unwrap_or_default();
        Self {
            constraints,
            contents,
            directory,
            kernel,
            policy,
            rules: Arc::new(Rules::new(
                kernel,
                &directory.features,
                on_sizes.collect(),
                backend,
            )),
            bans,
            bans_at,
            vendor_parameters: OnceLock::new(),
            space: OnceLock::new(),
        }
    }

    /// The declared space; empty if it is too large to list.
    pub fn space(&self) -> Result<&[Vec<Value>]> {
        let list = || self.kernel.space().map(Option::unwrap_or_default);
        self.space
            .get_or_init(list)
            .as_deref()
            .map_err(Clone::clone)
    }

    /// Starts a sheet in which lookups mind nothing but the sizes.
    pub fn new_sheet(&self) -> SheetBuilder {
        SheetBuilder::new(Sheet {
            rules: Arc::new(Rules::none(self.kernel)),
            ..Sheet::default()
        })
    }

    pub fn runs(&self) -> impl Iterator<Item = (RunRef, &'a Run)> + '_ {
        let devices = self.contents.devices.iter().enumerate();
        devices.flat_map(|(device, entry)| {
            let runs = entry.runs_of(&self.kernel.name);
            runs.map(move |(index, run)| (RunRef { device, index }, run))
        })
    }

    /// Whether an override holds for a sheet.
    pub fn applies(&self, scope: &Scope, precision: &str, keys: &[String]) -> bool {
        let agrees = |(name, value): (&String, &String)| {
            scope.keys.get(name).is_none_or(|wanted| wanted == value)
        };
        (scope.precision.is_empty() || scope.precision == precision)
            && self.kernel.keys.keys().zip(keys).all(agrees)
    }

    /// `config` without the options that the kernel's file gives to one vendor.
    pub fn without_vendor_options(&self, mut config: Vec<Value>) -> Vec<Value> {
        let values = self.kernel.parameters.iter().zip(&mut config);
        values
            .filter(|(parameter, _)| is_vendor_option(parameter))
            .for_each(|(_, value)| *value = Value::Absent);
        config
    }

    /// Whether `config` sets a parameter that belongs to one vendor.
    pub fn is_one_vendors(&self, config: &[Value]) -> bool {
        self.policy.is_careful()
            && self
                .vendor_parameters()
                .iter()
                .any(|&index| !config[index].is_absent())
    }

    /// The parameters that belong to one vendor: by the kernel's file, or because no other vendor's runs set them.
    fn vendor_parameters(&self) -> &[usize] {
        self.vendor_parameters
            .get_or_init(|| self.find_vendor_parameters())
    }

    fn find_vendor_parameters(&self) -> Vec<usize> {
        let vendors = |keep: &dyn Fn(&Run) -> bool| {
            let homes = self
                .runs()
                .filter(|(_, run)| keep(run))
                .map(|(at, _)| self.directory.homes[at.device]);
            let vendors = homes.filter_map(|home| self.directory.enclosing(home, Level::Vendor));
            let known = vendors.filter(|&vendor| self.directory.is_group(vendor));
            known
                .map(|vendor| &self.directory.get(vendor).label.vendor)
                .collect::<BTreeSet<_>>()
                .len()
        };
        let optional = self
            .kernel
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| parameter.optional);
        let bound = optional.filter(|(_, parameter)| match parameter.vendor.as_str() {
            "" => {
                vendors(&|run| run.measurements.column(&parameter.name).is_some()) == 1
                    && vendors(&|_| true) > 1
            }
            _ => is_vendor_option(parameter),
        });
        bound.map(|(index, _)| index).collect()
    }
}
