//! What a column of a table is for, as `--column` and a kernel's file spell it.

use std::fmt;

use super::{Kernel, Unit};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// One of [`Role::LABELS`].
    Label(&'static str),
    Time(Unit),
    /// Work per time, in any unit: the highest wins.
    Rate,
    /// Anything of which less is better, such as energy.
    Cost,
    /// The time of one variant, or without a unit its rate, in a table with such a column for each.
    Variant(Option<Unit>, String),
    /// The unit of the row's time.
    Unit,
    Status,
    /// False means that the run failed.
    Correct,
    /// A report, or a number over this tolerance, means that the run failed.
    Error(f64),
    /// The row's own tolerance for its errors.
    Tolerance,
    /// Free text. The run failed if it speaks of a failure.
    Note,
    /// Cards of one name differ in it.
    ComputeUnits,
    /// Sizes without names, as in `512x512`.
    Shape,
    /// These three carry the name that the column gets in the database.
    Size(String),
    Key(String),
    Parameter(String),
    /// A parameter whose values are text, even where they look like numbers.
    Text,
    Ignore,
}

const WORDS: [(&str, Role); 16] = [
    ("time_ns", Role::Time(Unit::Nanoseconds)),
    ("time_us", Role::Time(Unit::Microseconds)),
    ("time_ms", Role::Time(Unit::Milliseconds)),
    ("time_s", Role::Time(Unit::Seconds)),
    ("rate", Role::Rate),
    ("cost", Role::Cost),
    ("unit", Role::Unit),
    ("status", Role::Status),
    ("correct", Role::Correct),
    ("error", Role::Error(0.0)),
    ("tolerance", Role::Tolerance),
    ("note", Role::Note),
    ("compute_units", Role::ComputeUnits),
    ("shape", Role::Shape),
    ("text", Role::Text),
    ("ignore", Role::Ignore),
];

impl Role {
    /// The columns that say whose run a row belongs to.
    #[rustfmt::skip]
    pub const LABELS: [&str; 8] = ["kernel", "device", "vendor", "type", "architecture", "precision", "backend", "revision"];

    /// Reads the role of `column`. A size, key or parameter without a name of its own gets the column's.
    pub fn parse(column: &str, role: &str) -> Result<Self> {
        let tolerance = role
            .strip_prefix("error:")
            .and_then(|number| number.parse().ok());
        if let Some(tolerance) = tolerance.filter(|tolerance| (0.0..=f64::MAX).contains(tolerance))
        {
            return Ok(Self::Error(tolerance));
        }
        let (word, name) = role.split_once('.').unwrap_or((role, column));
        let (word, name) = (word.trim().to_lowercase(), name.trim().to_owned());
        let labels = Self::LABELS.map(|label| (label, Self::Label(label)));
        let mut plain = labels.into_iter().chain(WORDS);
        let found = match word.as_str() {
            _ if name.is_empty() => None,
            "size" => Some(Self::Size(name)),
            "key" => Some(Self::Key(name)),
            "parameter" => Some(Self::Parameter(name)),
            _ if role.contains('.') => match plain.find(|known| known.0 == word) {
                Some((_, Self::Time(unit))) => Some(Self::Variant(Some(unit), name)),
                Some((_, Self::Rate)) => Some(Self::Variant(None, name)),
                _ => None,
            },
            _ => plain.find(|known| known.0 == word).map(|known| known.1),
        };
        found.ok_or_else(|| {
            let named = ["size.NAME", "key.NAME", "parameter", "error:TOLERANCE"];
            let words = named.into_iter().chain(WORDS.map(|word| word.0));
            let all: Vec<&str> = words.chain(Self::LABELS).collect();
            Error::new(format!("column `{column}` cannot have the role `{role}`"))
                .with_remedy(format!("choose from: {}", all.join(", ")))
        })
    }

    /// Whether rows are ranked by it.
    pub fn is_measure(&self) -> bool {
        matches!(
            self,
            Self::Time(_) | Self::Rate | Self::Cost | Self::Variant(..)
        )
    }

    /// As short as it can be spelled for this column.
    pub fn for_column(&self, column: &str) -> String {
        match self {
            Self::Size(name) if name == column => "size".to_owned(),
            Self::Key(name) if name == column => "key".to_owned(),
            Self::Parameter(name) if name == column => "parameter".to_owned(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Label(label) => f.write_str(label),
            Self::Size(name) => write!(f, "size.{name}"),
            Self::Key(name) => write!(f, "key.{name}"),
            Self::Parameter(name) => write!(f, "parameter.{name}"),
            Self::Variant(unit, name) => {
                write!(f, "{}.{name}", unit.map_or(Self::Rate, Self::Time))
            }
            Self::Error(tolerance) if *tolerance > 0.0 => write!(f, "error:{tolerance:?}"),
            _ => {
                let word = WORDS.into_iter().find(|word| word.1 == *self);
                f.write_str(word.map_or("", |word| word.0))
            }
        }
    }
}

/// The header of a table in the plain input format, for runs that tunedb asks for.
impl Kernel {
    /// The columns that a run's rows share: [`Role::LABELS`], the axes, then the keys. A label whose name is a
    /// parameter's too can have none.
    pub fn run_columns(&self) -> Vec<Option<String>> {
        let mut roles = Vec::from(Role::LABELS.map(Role::Label));
        roles.extend(self.axes.iter().cloned().map(Role::Size));
        roles.extend(self.keys.keys().cloned().map(Role::Key));
        let names = roles.iter().map(Role::to_string);
        Vec::from_iter(names.map(|name| self.is_free(&name).then_some(name)))
    }

    /// Those of a timed run, and before the time a status, which tells a trial that nobody timed from a failure.
    pub fn trial_columns(&self) -> Vec<String> {
        let mut columns = self.timing_columns();
        let start = if self.is_free("status") { "" } else { "trial " };
        columns.insert(self.parameters.len(), format!("{start}status"));
        columns
    }

    /// The parameters, sorted, then the time.
    pub fn timing_columns(&self) -> Vec<String> {
        let names = self.parameter_names().chain(["time_ms"]);
        names.map(str::to_owned).collect()
    }

    fn is_free(&self, column: &str) -> bool {
        let mut names = self.parameter_names();
        !names.any(|taken| taken.eq_ignore_ascii_case(column))
    }
}
