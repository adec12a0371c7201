//! Whether a configuration may be given at a place. Whatever only a lookup can settle becomes a [mark](super::marks).

use rustc_hash::FxHashMap;

use super::context::Context;
use super::profile::Profile;
use crate::devices::{Device, PlaceId, fold_backend};
use crate::error::Result;
use crate::hash::StableHash;
use crate::model::expr::Inputs;
use crate::model::{Ban, Rule, Value, precision};
use crate::runtime::doubt::{Doubt, doubt_of_needs};
use crate::runtime::key::id;
use crate::runtime::table::Needs;

/// Why a configuration is ruled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Veto {
    /// By its index among the kernel's.
    Constraint(usize),
    Ban(usize),
    /// This parameter's value is no longer among those declared.
    Undeclared(usize),
    /// It failed on this device.
    Failure(PlaceId),
    /// Nobody has timed it on this card, and it needs more than the card has.
    Limit(PlaceId),
}

/// What the kernel's rules make of a configuration, or of some of its parameters, wherever it is asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Facts {
    pub needs: Needs,
    /// The conditions of bans that it meets, sorted.
    pub conditions: Vec<usize>,
    /// The same for configurations that fare alike under the rules that also read sizes or other parameters.
    open: u64,
    broken: Option<Veto>,
}

impl Facts {
    /// Whether this may be given wherever `other` may.
    pub fn covers(&self, other: &Self) -> bool {
        let mut conditions = self.conditions.iter();
        self.needs.is_within(&other.needs)
            && self.open == other.open
            && conditions.all(|condition| other.conditions.binary_search(condition).is_ok())
    }
}

/// Where a configuration is to be given.
#[derive(Default)]
pub struct Site {
    /// The bans that hold there, each after its condition; sorted.
    bans: Vec<(usize, usize)>,
    /// The card whose hardware it must fit.
    card: Option<(PlaceId, Device)>,
}

impl Site {
    /// Sites with the same conditions ban the same configurations.
    pub fn conditions(&self) -> Vec<usize> {
        self.bans.iter().map(|ban| ban.0).collect()
    }

    /// For all but the rules on sizes.
    pub fn veto(&self, facts: &Facts) -> Option<Veto> {
        let ban = |condition: &usize| {
            let first = self
                .bans
                .get(self.bans.partition_point(|ban| ban.0 < *condition))?;
            (first.0 == *condition).then_some(Veto::Ban(first.1))
        };
        let is_over = |(_, device): &(PlaceId, Device)| {
            doubt_of_needs(&facts.needs, device.hardware, device) == Doubt::Hardware
        };
        (facts.broken)
            .or_else(|| facts.conditions.iter().find_map(ban))
            .or_else(|| self.card.filter(is_over).map(|card| Veto::Limit(card.0)))
    }

    /// The same, for one part of a configuration that must also have worked wherever `profiles` timed it.
    pub fn veto_after(&self, facts: &Facts, config: u32, profiles: &[&Profile]) -> Option<Veto> {
        let failed = || profiles.iter().find(|profile| profile.has_failed(config));
        self.veto(facts)
            .or_else(|| Some(Veto::Failure(failed()?.place)))
    }
}

/// The constraints and bans for one precision and one value of each key.
pub struct Vetoes<'a> {
    pub context: &'a Context<'a>,
    pub precision: &'a str,
    pub keys: &'a [String],
    /// Bans often share their condition, which is then evaluated once.
    conditions: Vec<&'a Rule>,
    /// For each of the kernel's bans its condition, unless it is for another precision.
    pub condition_of: Vec<Option<usize>>,
    pub every_parameter: Vec<usize>,
}

impl<'a> Vetoes<'a> {
    pub fn new(context: &'a Context<'a>, precision: &'a str, keys: &'a [String]) -> Self {
        let (mut conditions, mut numbers) = (Vec::new(), FxHashMap::default());
        let condition = |&(ban, _): &(&'a Ban, _)| {
            ["", precision]
                .contains(&&ban.scope.precision[..])
                .then(|| {
                    *numbers.entry(ban.rule.expr.text()).or_insert_with(|| {
                        conditions.push(&ban.rule);
                        conditions.len() - 1
                    })
                })
        };
        let condition_of = context.bans.iter().map(condition).collect();
        let every_parameter = (0..context.kernel.parameters.len()).collect();
        Self {
            context,
            precision,
            keys,
            conditions,
            condition_of,
            every_parameter,
        }
    }

    /// What the rules make of `config`, going by `parameters` alone.
    pub fn facts(&self, config: &[Value], parameters: &[usize]) -> Result<Facts> {
        self.judge(parameters)(config)
    }

    /// The same for many configurations.
    pub fn judge<'b>(&'b self, parameters: &'b [usize]) -> impl Fn(&[Value]) -> Result<Facts> + 'b {
        let (context, kernel, bytes) = (
            self.context,
            self.context.kernel,
            precision::bytes(self.precision),
        );
        let is_settled = |rule: &Rule| rule.expr.is_over(parameters);
        let constraints = Vec::from_iter(
            context
                .constraints
                .iter()
                .enumerate()
                .filter(|rule| is_settled(rule.1)),
        );
        let conditions = Vec::from_iter(
            self.conditions
                .iter()
                .copied()
                .enumerate()
                .filter(|rule| is_settled(rule.1)),
        );
        let all = context
            .constraints
            .iter()
            .chain(self.conditions.iter().copied())
            .chain(kernel.formulas());
        let open = Vec::from_iter(all.filter(|rule| !is_settled(rule)));
        let mut declared = parameters.to_vec();
        declared.retain(|&at| !kernel.parameters[at].values.is_empty());
        move |config| {
            let mut facts = Facts::default();
            if let Some(&at) =
                (declared.iter()).find(|&&at| !kernel.parameters[at].allows(&config[at]))
            {
                facts.broken = Some(Veto::Undeclared(at));
                return Ok(facts);
            }
            for (index, rule) in &constraints {
                if rule.evaluate(kernel, config, bytes)? == 0 {
                    return Ok(Facts {
                        broken: Some(Veto::Constraint(*index)),
                        ..facts
                    });
                }
            }
            for (index, rule) in &conditions {
                facts
                    .conditions
                    .extend((rule.evaluate(kernel, config, bytes)? != 0).then_some(*index));
            }
            let is_settled = |rule: &Rule| !open.iter().any(|&other| std::ptr::eq(other, rule));
            let inputs = Inputs {
                config,
                bytes,
                keys: self.keys,
                ..Inputs::default()
            };
            facts.needs = kernel.needs(inputs, &context.directory.features, &is_settled)?;
            for rule in &open {
                let mut hash = StableHash::new();
                rule.expr
                    .hash_settled(parameters, &inputs, hash.number(facts.open));
                facts.open = hash.finish();
            }
            Ok(facts)
        }
    }

    /// `places` each come with the id of the backend in use there.
    fn site_among(&self, places: impl Iterator<Item = (PlaceId, u32)>) -> Site {
        let mut bans = Vec::new();
        for (place, backend) in places.take(if self.conditions.is_empty() {
            0
        } else {
            usize::MAX
        }) {
            for &index in self.context.bans_at.get(&place).into_iter().flatten() {
                let scope = &self.context.bans[index].0.scope;
                let holds = [0, backend].contains(&id(fold_backend(&scope.backend).bytes()))
                    && self.context.applies(scope, self.precision, self.keys);
                bans.extend(
                    self.condition_of[index]
                        .filter(|_| holds)
                        .map(|condition| (condition, index)),
                );
            }
        }
        bans.sort_unstable();
        bans.dedup();
        Site { bans, card: None }
    }

    /// For what must be allowed at all of `places`.
    pub fn site(&self, places: impl IntoIterator<Item = PlaceId>) -> Site {
        let directory = self.context.directory;
        self.site_among(places.into_iter().flat_map(|place| {
            let backend = id(fold_backend(&directory.get(place).backend).bytes());
            directory.lineage(place).map(move |place| (place, backend))
        }))
    }

    /// For what a device gets although nobody has timed it there.
    pub fn untried_site(&self, place: PlaceId) -> Site {
        let (context, directory) = (self.context, self.context.directory);
        let is_held = context.policy.is_careful() && !directory.is_group(place);
        Site {
            card: is_held.then(|| (place, directory.device(place))),
            ..self.site([place])
        }
    }

    pub fn site_of(&self, device: &Device) -> Site {
        let backend = device.backend_or(id(self.context.rules.backend.as_bytes()));
        let own = device.steps().filter(|step| !step.same_generation);
        self.site_among(own.map(|step| (step.first, backend)))
    }

    /// For a whole configuration. Without `size`, the rules on sizes wait for the lookup.
    pub fn veto(
        &self,
        config: &[Value],
        site: &Site,
        size: Option<&[u64]>,
    ) -> Result<Option<Veto>> {
        let veto = site.veto(&self.facts(config, &self.every_parameter)?);
        Ok(veto.or_else(|| self.veto_at_size(config, site, size?)))
    }

    /// Whether a ban on `parameters` alone holds for `config` at `place`, even if it also breaks a constraint.
    pub fn is_banned(
        &self,
        config: &[Value],
        parameters: &[usize],
        place: PlaceId,
    ) -> Result<bool> {
        let rules = self
            .site([place])
            .bans
            .into_iter()
            .map(|(condition, _)| self.conditions[condition]);
        let holds = |rule: &Rule| {
            rule.evaluate(
                self.context.kernel,
                config,
                precision::bytes(self.precision),
            )
        };
        rules
            .filter(|rule| rule.expr.is_over(parameters))
            .try_fold(false, |any, rule| Ok(any || holds(rule)? != 0))
    }

    /// By the rules on sizes alone. One that overflows or divides by zero cannot vouch for the configuration.
    pub fn veto_at_size(&self, config: &[Value], site: &Site, size: &[u64]) -> Option<Veto> {
        let constraints = self.context.constraints.iter().enumerate();
        let constraints = constraints.map(|(index, rule)| (Veto::Constraint(index), rule, false));
        let bans = site
            .bans
            .iter()
            .map(|&(condition, ban)| (Veto::Ban(ban), self.conditions[condition], true));
        let forbids = |(_, rule, is_ban): &(Veto, &Rule, bool)| {
            let holds = || {
                rule.expr
                    .evaluate_at(config, precision::bytes(self.precision), size)
            };
            rule.expr.uses_size() && holds().map_or(true, |holds| (holds != 0) == *is_ban)
        };
        constraints.chain(bans).find(forbids).map(|found| found.0)
    }
}

impl Veto {
    /// For people.
    pub fn describe(self, context: &Context<'_>) -> String {
        let when = |rule: &Rule| {
            if rule.expr.uses_size() {
                " at this size"
            } else {
                ""
            }
        };
        match self {
            Self::Constraint(index) => {
                let rule = &context.constraints[index];
                format!("breaks the constraint `{}`{}", rule.expr, when(rule))
            }
            Self::Ban(index) => {
                let Ban { rule, reason, .. } = context.bans[index].0;
                format!("banned by `{}`{}: {reason}", rule.expr, when(rule))
            }
            Self::Undeclared(index) => {
                let name = &context.kernel.parameters[index].name;
                format!("its `{name}` is not among the declared values")
            }
            Self::Failure(place) => format!("failed on {}", context.directory.title(place)),
            Self::Limit(place) => {
                format!(
                    "needs more threads or local memory than {} has",
                    context.directory.title(place)
                )
            }
        }
    }
}
