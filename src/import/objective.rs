//! What a general tuner was told to optimise. Its files name that, and do not say in which direction.

use super::options::by_name;
use super::plain::{Hint, hint};
use super::question::Change;
use super::{Draft, Input, RATE, rows};
use crate::error::Error;
use crate::model::{Outcome, Role, Unit};

/// An objective other than the time.
pub struct Objective<'a> {
    pub name: &'a str,
    is_rate: bool,
}

pub fn is_time(name: &str) -> bool {
    ["time", "TotalDuration"].contains(&name)
}

impl<'a> Objective<'a> {
    /// None if the time counts. `names` are the file's objectives, and `template` is marked with what was chosen.
    pub fn of(names: &[&'a str], template: &mut Draft, input: &Input<'a>) -> Option<Self> {
        // The user may choose any metric, or the time.
        let flags = input.options.columns.iter();
        let flags = flags.map(|(name, role)| (name.as_str(), role));
        let kernel = input.options.kernel_for(&template.run.kernel);
        let remembered = |name: &&'a str| Some((*name, by_name(&kernel?.columns, name)?));
        let chosen = flags
            .filter(|(name, _)| input.text.contains(&format!("\"{name}\"")))
            .chain(names.iter().chain(&["time"]).filter_map(remembered))
            .find(|(_, role)| role.is_measure());
        let (name, is_rate) = match (chosen, names) {
            (Some((name, role)), _) => {
                let flag = input.role(name).map(|role| (name.to_owned(), role.clone()));
                template.shape.edit().columns.extend(flag);
                (name, *role == Role::Rate)
            }
            (None, []) => return None,
            // The directions that Kernel Tuner assumes.
            (None, &[name]) if hint(name) == Hint::Rate || name == "fitness" => (name, true),
            (None, &[name]) if ["energy", "cost", "loss"].contains(&name) => (name, false),
            (None, &[name]) if is_time(name) => return None,
            (None, &[name, ..]) => {
                let is_rate = hint(name) == Hint::Rate;
                let role = if is_rate { Role::Rate } else { Role::Cost };
                let why = format!(
                    "the tuner optimised {}: the highest `rate` wins, or the lowest `cost`",
                    names.join(" and ")
                );
                template.advice = vec![(Change::Column(name.to_owned(), role), why)];
                (name, is_rate)
            }
        };
        if is_time(name) {
            return None;
        }
        template.note(RATE, &name.to_lowercase());
        Some(Self { name, is_rate })
    }

    pub fn lacking(&self) -> Error {
        let name = self.name;
        let cause = format!("the entry lacks `{name}`, which the tuner optimised");
        let remedy = "to rank the results by their time, pass --column time=time_ms";
        Error::new(cause).with_remedy(remedy)
    }

    pub fn outcome(&self, value: f64) -> Outcome {
        if self.is_rate {
            rows::rated(value)
        } else {
            Outcome::timed(value, Unit::Milliseconds)
        }
    }
}
