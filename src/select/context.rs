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
    options: OnceLock<Vec<Reach>>,
    space: OnceLock<Result<Vec<Vec<Value>>>>,
}

/// An optional parameter that not every device may take.
struct Reach {
    parameter: usize,
    /// Whether the kernel's file gives it to a vendor. Else the runs of one vendor alone set it.
    is_declared: bool,
    /// Whether it is declared, or other vendors were tuned without it.
    is_vendors: bool,
}

impl Reach {
    /// A switch that is on often stands for hardware that only some architectures have.
    fn widest(&self, config: &[Value]) -> Level {
        match config[self.parameter] {
            Value::Bool(true) => Level::Architecture,
            ref value if self.is_vendors && !value.is_absent() => Level::Vendor,
            _ => Level::Global,
        }
    }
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
            options: OnceLock::new(),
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

    /// The widest level whose rows may have `config`.
    pub fn widest(&self, config: &[Value]) -> Level {
        let options = self.options().iter().filter(|_| self.policy.is_careful());
        options
            .map(|option| option.widest(config))
            .min()
            .unwrap_or(Level::Global)
    }

    /// `config` for a row of `level`: without the switches and the declared options that do not reach so far.
    pub fn adapted(&self, mut config: Vec<Value>, level: Level) -> Vec<Value> {
        for option in self.options() {
            let widest = option.widest(&config);
            if widest < level && (option.is_declared || widest == Level::Architecture) {
                config[option.parameter] = Value::Absent;
            }
        }
        config
    }

    fn options(&self) -> &[Reach] {
        let vendors = |keep: &dyn Fn(&Run) -> bool| {
            let homes = self
                .runs()
                .filter(|(_, run)| keep(run))
                .map(|(at, _)| self.directory.homes[at.device]);
            let vendors = homes.filter_map(|home| self.directory.enclosing(home, Level::Vendor));
            let known = vendors.filter(|&vendor| self.directory.is_group(vendor));
            BTreeSet::from_iter(known.map(|vendor| &self.directory.get(vendor).label.vendor)).len()
        };
        let reach = |(parameter, own): (usize, &Parameter)| {
            let is_declared = !own.vendor.is_empty();
            let is_bound = own.optional
                && !own.vendor.eq_ignore_ascii_case("any")
                && (is_declared
                    || vendors(&|run| run.measurements.column(&own.name).is_some()) == 1);
            is_bound.then(|| Reach {
                parameter,
                is_declared,
                is_vendors: is_declared || vendors(&|_| true) > 1,
            })
        };
        self.options.get_or_init(|| {
            self.kernel
                .parameters
                .iter()
                .enumerate()
                .filter_map(reach)
                .collect()
        })
    }
}
