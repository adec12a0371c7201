//! What a column's name says of it.

use crate::import::Options;
use crate::model::Unit;

/// The columns that say whose run a row belongs to.
pub const LABELS: [&str; 8] = [
    "kernel",
    "device",
    "vendor",
    "type",
    "architecture",
    "precision",
    "backend",
    "revision",
];
pub const KERNEL: usize = 0;
pub const DEVICE: usize = 1;

#[derive(Clone, PartialEq)]
pub enum Role {
    /// An index into `LABELS`.
    Label(usize),
    Time(Unit),
    Status,
    Size(String),
    Key(String),
    Parameter,
    Ignored,
}

impl Role {
    pub fn of(name: &str, options: &Options) -> Self {
        let mut ignored = options.ignore.iter();
        if ignored.any(|ignored| ignored.eq_ignore_ascii_case(name)) {
            return Self::Ignored;
        }
        let lower = name.to_ascii_lowercase();
        if let Some(label) = LABELS.iter().position(|label| *label == lower) {
            return Self::Label(label);
        }
        // `size.M` keeps its capital; in `SIZE.M` the capitals are a style of heading.
        let after = |prefix| name.strip_prefix(prefix).or(lower.strip_prefix(prefix));
        match (lower.as_str(), after("size."), after("key.")) {
            ("time_ns", ..) => Self::Time(Unit::Nanoseconds),
            ("time_us", ..) => Self::Time(Unit::Microseconds),
            ("time_ms", ..) => Self::Time(Unit::Milliseconds),
            ("time_s", ..) => Self::Time(Unit::Seconds),
            ("status", ..) => Self::Status,
            // The row numbers of a table that went through pandas twice.
            ("unnamed: 0", ..) => Self::Ignored,
            (_, Some(axis), _) => Self::Size(axis.to_owned()),
            (_, _, Some(key)) => Self::Key(key.to_owned()),
            _ => Self::Parameter,
        }
    }

    pub fn is_time(&self) -> bool {
        matches!(self, Self::Time(_))
    }
}

/// Whether these are the columns of tuning results. Many other tables have a time.
pub fn are_results(names: &[&str], options: &Options) -> bool {
    let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    let told = options.format.is_some() || options.kernel.len() + options.device.name.len() > 0;
    if names.iter().any(|name| Role::of(name, options).is_time()) {
        return told || has("kernel") || has("device");
    }
    // A time without its unit deserves a message.
    let timed = |name: &&str| name.to_ascii_lowercase().starts_with("time");
    has("kernel") && has("device") && names.iter().any(timed)
}

/// For people: `time: time_ms; sizes: m, n; parameters: TILE`.
pub fn describe<'a>(columns: impl Iterator<Item = (&'a str, &'a Role)>) -> String {
    let titles = ["time", "sizes", "keys", "parameters", "ignored"];
    let mut groups: [Vec<&str>; 5] = Default::default();
    for (name, role) in columns.filter(|(name, _)| !name.is_empty()) {
        match role {
            Role::Time(_) => groups[0].push(name),
            Role::Size(axis) => groups[1].push(axis),
            Role::Key(key) => groups[2].push(key),
            Role::Parameter => groups[3].push(name),
            Role::Ignored => groups[4].push(name),
            Role::Label(_) | Role::Status => {}
        }
    }
    let groups = titles
        .iter()
        .zip(groups)
        .filter(|group| !group.1.is_empty());
    let groups = groups.map(|(title, names)| format!("{title}: {}", names.join(", ")));
    groups.collect::<Vec<_>>().join("; ")
}
