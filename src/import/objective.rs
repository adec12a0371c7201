//! What a general tuner was told to optimise. Its files name that, and do not say in which direction.

use super::plain::{Hint, hint};
use super::question::Change;
use super::{Draft, Input, RATE, options, rows};
use crate::error::Error;
use crate::model::{Outcome, Role, Unit};

/// An objective other than the time.
pub struct Objective<'a> {
    pub name: &'a str,
    is_rate: bool,
}

impl<'a> Objective<'a> {
    /// None if the time counts. `names` are the file's objectives, and `template` is marked with what was chosen.
    pub fn of(
        names: &[&'a str],
        kernel: &str,
        template: &mut Draft,
        input: &Input<'a>,
    ) -> Option<Self> {
        let flags = input.options;
        let kernel = flags.kernels.get(if flags.kernel.is_empty() {
            kernel
        } else {
            &flags.kernel
        });
        let is_time = |name: &str| ["time", "TotalDuration"].contains(&name);
        let measure = |(name, role): (&'a String, &'a Role)| {
            role.is_measure().then_some((name.as_str(), role))
        };
        // The user may choose any metric, or the time.
        let flagged = flags
            .columns
            .iter()
            .filter_map(measure)
            .find(|(name, _)| input.text.contains(&format!("\"{name}\"")));
        let remembered = || {
            let columns = &kernel?.columns;
            names.iter().copied().chain(["time"]).find_map(|name| {
                Some((
                    name,
                    options::by_name(columns, name).filter(|role| role.is_measure())?,
                ))
            })
        };
        let (name, role) = match (flagged.or_else(remembered), names) {
            (Some((name, role)), _) => {
                template
                    .shape
                    .columns
                    .extend(input.role(name).map(|role| (name.to_owned(), role.clone())));
                (name, role.clone())
            }
            (None, []) => return None,
            (None, [name]) if is_time(name) => return None,
            // The directions that Kernel Tuner assumes.
            (None, [name]) if hint(name) == Hint::Rate || *name == "fitness" => (*name, Role::Rate),
            (None, [name]) if ["energy", "cost", "loss"].contains(name) => (*name, Role::Cost),
            (None, [name, ..]) => {
                let role = if hint(name) == Hint::Rate {
                    Role::Rate
                } else {
                    Role::Cost
                };
                let why = format!(
                    "the tuner optimised {}: the highest `rate` wins, or the lowest `cost`",
                    names.join(" and ")
                );
                template
                    .advice
                    .push((Change::Column((*name).to_owned(), role.clone()), why));
                (*name, role)
            }
        };
        if is_time(name) {
            return None;
        }
        template
            .run
            .header
            .insert(RATE.to_owned(), name.to_lowercase());
        Some(Self {
            name,
            is_rate: role == Role::Rate,
        })
    }

    pub fn lacking(&self) -> Error {
        Error::new(format!(
            "the entry lacks `{}`, which the tuner optimised",
            self.name
        ))
        .with_remedy("to rank the results by their time, pass --column time=time_ms")
    }

    pub fn outcome(&self, value: f64) -> Outcome {
        if self.is_rate {
            rows::rated(value)
        } else {
            Outcome::timed(value, Unit::Milliseconds)
        }
    }
}
