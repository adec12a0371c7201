//! The likeliest role of a column that the user is asked about. It only ever fills in the advice.

use rustc_hash::FxHashMap;

use super::cells::{self, Status};
use super::evidence::{counts, is_device, is_index, is_input, looks_measured};
use super::names::{self, Hint};
use super::survey::{Field, Survey};
use super::table::Origin;
use crate::import::private;
use crate::model::Role;

/// A size where the values allow it, else a key.
pub fn of_the_problem(field: &Field<'_>) -> Role {
    let width = |cell: &str| cells::shape(cell).map(|shape| shape.len());
    match field.values().first().and_then(|first| width(first)) {
        Some(1) if field.all(|cell| cells::size("", cell, false).is_ok()) => {
            Role::Size(field.name.to_owned())
        }
        Some(first @ 2..) if field.all(|cell| width(cell) == Some(first)) => Role::Shape,
        _ => Role::Key(field.name.to_owned()),
    }
}

impl<'a> Survey<'a> {
    /// None where only the other columns can tell.
    pub fn guess_by_name(&self, field: &Field<'a>) -> Option<Role> {
        let (parameter, key) = (
            Role::Parameter(field.name.to_owned()),
            Role::Key(field.name.to_owned()),
        );
        let has = |role: Role| {
            self.fields
                .iter()
                .any(|other| other.role.as_ref() == Some(&role))
        };
        let leaning = names::leaning(field.name);
        let is_truth = field.all(|cell| cells::truth(cell).is_some());
        let has_device = self.fields.iter().any(is_device);
        Some(match field.hint {
            _ if field.all(cells::is_element_type) => match leaning {
                Hint::Tuned if names::mentions(field.name, "acc accum") => parameter,
                _ if has(Role::Label("precision"))
                    || !self.question.options.precision.is_empty() =>
                {
                    key
                }
                _ => Role::Label("precision"),
            },
            Hint::Label("device") if field.all(is_index) => key,
            Hint::Label("architecture") => Role::Label("device"),
            Hint::Label("kernel") => parameter,
            Hint::Private if names::mentions(field.name, "host hostname machine node server") => {
                if has_device {
                    Role::Ignore
                } else {
                    Role::Label("device")
                }
            }
            Hint::Private if names::mentions(field.name, "command cmd") => parameter,
            Hint::Private if field.any(|cell| cell.contains(['/', '.', '\\'])) => key,
            Hint::ComputeUnits => key,
            // Most rows succeed, whichever of 0 and 1 says so.
            Hint::Status if is_truth && field.any(|cell| cell == "0") => {
                let zeros = self
                    .sample(field)
                    .iter()
                    .filter(|cell| **cell == "0")
                    .count();
                if zeros * 2 >= self.sample(field).len() {
                    Role::Error(0.0)
                } else {
                    Role::Correct
                }
            }
            Hint::Status | Hint::Correct | Hint::Check if is_truth => Role::Correct,
            Hint::Status if field.has_numbers() => Role::Error(0.0),
            Hint::Status | Hint::Correct | Hint::Check
                if field.any(|cell| cells::status(cell) == Some(Status::Ok)) =>
            {
                Role::Status
            }
            Hint::Correct | Hint::Check if field.has_numbers() => Role::Ignore,
            Hint::Status => Role::Note,
            Hint::Error => self.tolerance(field).map_or(Role::Ignore, Role::Error),
            _ if self
                .sample(field)
                .iter()
                .all(|cell| cells::status(cell) == Some(Status::Failed)) =>
            {
                Role::Ignore
            }
            _ if field.any(|cell| cells::status(cell) == Some(Status::Failed)) => Role::Note,
            Hint::Size
                if names::mentions(field.name, "bytes")
                    && self
                        .fields
                        .iter()
                        .any(|other| matches!(other.role, Some(Role::Size(_))))
                    && !self.is_new(field) =>
            {
                Role::Ignore
            }
            Hint::Size => of_the_problem(field),
            Hint::Problem => key,
            _ if field.any(private::is_private) => {
                return (!field.varies()).then_some(Role::Ignore);
            }
            Hint::Counter | Hint::RowNumber
                if counts(field) && self.fields.iter().any(Field::is_parameter) =>
            {
                Role::Ignore
            }
            Hint::Result
                if !looks_measured(field)
                    && field.has_fractions()
                    && field.values().len() * 2 <= self.sample(field).len()
                    && !names::mentions(field.name, "occupancy speedup") =>
            {
                key
            }
            Hint::None
                if self.looks_counted(field) && self.has_rivals() && leaning != Hint::Size =>
            {
                Role::Ignore
            }
            Hint::Time { .. } | Hint::Rate | Hint::Result
                if field.has_numbers() && !names::is_constant_name(field.name) =>
            {
                Role::Ignore
            }
            _ if looks_measured(field)
                && field.values().len() * 4 > self.sample(field).len().min(48) =>
            {
                Role::Ignore
            }
            _ if cells::may_be_versions(field.values()) && leaning != Hint::Result => Role::Text,
            Hint::Tuned if field.origin != Origin::Unnamed => parameter,
            _ if leaning == Hint::Size
                && field.varies()
                && !field.has_fractions()
                && self.is_new(field) =>
            {
                of_the_problem(field)
            }
            _ if leaning == Hint::Problem && field.varies() => key,
            _ => return None,
        })
    }

    /// By what the column adds to those before it and those that have their roles.
    pub fn guess_by_rows(&self, field: &Field<'a>) -> Role {
        let (parameter, key) = (
            Role::Parameter(field.name.to_owned()),
            Role::Key(field.name.to_owned()),
        );
        let leaning = names::leaning(field.name);
        let is_constant = names::is_constant_name(field.name) && !field.has_fractions();
        // What is named like a size and adds nothing to the others follows from them, as `bytes_moved` does.
        let is_result = (leaning == Hint::Result
            || leaning == Hint::Size && !self.is_new(field)
            || field.hint == Hint::Circumstance)
            && !is_constant;
        let is_number = field.all(|cell| cells::number(cells::split_unit(cell).0).is_some());
        if !field.varies() && !self.sample(field).contains(&"") {
            return if leaning == Hint::Tuned || is_constant && is_number {
                parameter
            } else {
                Role::Ignore
            };
        }
        if is_result
            && is_number
            && (field.has_fractions()
                || !names::mentions(field.name, "version grid blocks smem shmem shared lds"))
        {
            return Role::Ignore;
        }
        if self.is_new(field) {
            // A fixture's methods look like variants. Beside tuned parameters they are more likely separate jobs.
            let is_method = field.origin == Origin::Unnamed
                && self
                    .fields
                    .iter()
                    .any(|other| other.is_parameter() && other.varies());
            return if field.any(is_input)
                || is_method
                || !self.has_rivals() && leaning != Hint::Tuned
            {
                key
            } else {
                parameter
            };
        }
        let of_run = self.groups(Field::is_of_the_run);
        let follows_the_problem = self.has_rivals() && !self.tells_apart(field, &of_run);
        let follows_both = self.has_rivals()
            && is_number
            && self.tells_apart(field, &self.groups(Field::is_parameter))
            && leaning != Hint::Tuned;
        if is_result
            || follows_the_problem
            || follows_both
            || field.has_fractions() && is_number
            || field.any(private::is_private)
        {
            Role::Ignore
        } else {
            parameter
        }
    }

    /// Whether it tells apart rows that the columns with a role do not.
    fn is_new(&self, field: &Field<'a>) -> bool {
        self.tells_apart(
            field,
            &self.groups(|other| other.is_parameter() || other.is_of_the_run()),
        )
    }

    /// Well above the usual error, and at least what half precision needs. None if no row should fail by it.
    fn tolerance(&self, field: &Field<'a>) -> Option<f64> {
        let mut sizes = Vec::from_iter(
            self.sample(field)
                .iter()
                .map(|cell| cells::error_size(cell)),
        );
        sizes.sort_by(f64::total_cmp);
        let usual = *sizes
            .get(sizes.len().saturating_sub(1) / 2)
            .filter(|usual| usual.is_finite())?;
        let round = |size: f64| format!("{size:.0e}").parse().ok();
        // Where most rows are wrong, the least error is the better guide.
        let usual = if usual >= 1.0 && sizes[0] < 0.01 {
            sizes[0]
        } else {
            usual
        };
        round((usual * 20.0).max(0.01)).filter(|_| self.has_rivals())
    }

    /// A time multiplied by its FLOP/s is the work done. Where that differs between rivals and the quickest is not the
    /// most efficient, a parameter is part of the problem, or the rate is what counts.
    pub fn compare_work(&mut self) {
        let is_flops = |field: &Field<'a>| {
            field.hint == Hint::Rate
                && field.name.to_lowercase().contains("flop")
                && field.role == Some(Role::Ignore)
        };
        let is_time = |field: &Field<'a>| {
            matches!(field.role, Some(Role::Time(_)))
                && field.all(|cell| cells::unit_of(cell).is_none())
        };
        let (Some(rate), Some(time)) = (
            self.fields.iter().position(is_flops),
            self.fields.iter().position(is_time),
        ) else {
            return;
        };
        let numbers = |at: usize| {
            self.sample(&self.fields[at])
                .iter()
                .map(|cell| cells::number(cell).filter(|number| (1e-9..1e15).contains(number)))
        };
        let pairs = Vec::from_iter(
            numbers(time)
                .zip(numbers(rate))
                .map(|(time, rate)| time.zip(rate)),
        );
        let is_misleading = |also: &dyn Fn(&Field<'a>) -> bool| {
            let mut ends = FxHashMap::default();
            for (group, pair) in self
                .groups(|field| field.is_of_the_run() || also(field))
                .into_iter()
                .zip(&pairs)
            {
                let Some(pair) = *pair else { continue };
                let (quickest, best) = ends.entry(group).or_insert((pair, pair));
                *quickest = if pair.0 < quickest.0 { pair } else { *quickest };
                *best = if pair.1 > best.1 { pair } else { *best };
            }
            ends.values().any(|(quickest, best)| {
                best.0 * best.1 > 1.8 * quickest.0 * quickest.1 && best.1 > 1.1 * quickest.1
            })
        };
        if self
            .fields
            .iter()
            .any(|field| field.role == Some(Role::Unit))
            || !is_misleading(&|_| false)
        {
            return;
        }
        let is_suspect = |field: &Field<'a>| {
            field.is_parameter() && !field.is_stated && field.hint != Hint::Tuned
        };
        let suspects = (0..self.fields.len()).filter(|&at| is_suspect(&self.fields[at]));
        let culprits =
            suspects.filter(|&at| !is_misleading(&|field| field.name == self.fields[at].name));
        let why = format!(
            "by `{}`, the rows do different amounts of work",
            self.fields[rate].name
        );
        match culprits.min_by_key(|&at| self.fields[at].values().len()) {
            Some(at) => {
                let role = of_the_problem(&self.fields[at]);
                self.fields[at].guess(role, why);
            }
            None if self.fields[time].is_stated || self.fields[rate].is_stated => {}
            None => {
                self.fields[time].guess(Role::Ignore, why.clone());
                self.fields[rate].guess(Role::Rate, why);
            }
        }
    }
}
