//! Finds the column that ranks a table's rows.

use super::cells;
use super::names::{self, Hint};
use super::survey::{Field, Survey};
use super::table::{Origin, Table};
use crate::model::{Role, Unit};

/// What a time is that of. The least is the likeliest to rank the rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Kernel,
    Unstated,
    Other,
    /// A step before or after the kernel, or all of them.
    Phase,
    /// Another program, which is there for comparison.
    Reference,
}

impl Subject {
    fn of(name: &str) -> Self {
        let phases =
            "total cpu host wall user system transfer copy memcpy h2d d2h setup init first batch";
        let kernel = "kernel gpu device real exec execution compute computation run";
        match name {
            _ if names::is_reference(name) => Self::Reference,
            _ if names::mentions(name, phases) => Self::Phase,
            _ if names::mentions(name, kernel) => Self::Kernel,
            "" => Self::Unstated,
            _ => Self::Other,
        }
    }
}

/// A column that may hold times. The least is the likeliest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    lacks_unit: bool,
    subject: Subject,
    rank: usize,
    at: usize,
    /// The words that name its subject.
    name: String,
}

/// Whether it is a measurement that its name does not explain.
fn is_unknown_result(field: &Field<'_>) -> bool {
    *field.hint == Hint::None && field.looks_measured()
}

impl<'a> Survey<'a> {
    /// Gives the measure of `table` its role, unless a column has one already.
    pub fn choose_measure(&mut self, table: &Table) {
        let is_own = |field: &Field<'a>| table.find(field.name).is_some();
        if self.has(|field| field.role().is_measure() && is_own(field)) {
            return;
        }
        let in_rows = |field: &Field<'a>| field.origin == Origin::Row && is_own(field);
        let open = self.those(|field| field.role.is_none() && in_rows(field));
        let mut times = Vec::from_iter(open.iter().filter_map(|&at| self.candidate(at)));
        let name = |at: usize| self.fields[at].name;
        let is_standard = |time: &Candidate| names::standard(name(time.at)).is_some();
        if times.iter().any(is_standard) {
            times.retain(is_standard);
        }
        times.sort();
        let Some((best, others)) = times.split_first() else {
            let is_rate = |field: &Field<'a>| *field.hint == Hint::Rate && field.has_numbers();
            let rates = open.into_iter().filter(|&at| is_rate(&self.fields[at]));
            if let Some(at) = rates.min_by_key(|&at| names::is_reference(name(at)))
                && !self.has(|field| is_own(field) && field.has_winners())
            {
                self.fields[at].guess(Role::Rate, "the highest would win");
            }
            return;
        };
        let is_repeat = |time: &Candidate| !time.lacks_unit && names::is_one_repeat(name(time.at));
        if times.iter().all(is_repeat) {
            for time in &times {
                self.fields[time.at].role = Some(Role::Time(self.fields[time.at].unit()));
            }
            return;
        }
        let is_statistic = |other: &Candidate| {
            other.name == best.name && (other.rank > best.rank || other.lacks_unit)
                || other.lacks_unit && other.name.is_empty()
        };
        let could_rank = |field: &Field<'a>| {
            let is_other = field.name != name(best.at) && in_rows(field);
            is_other && (*field.hint == Hint::Rate || is_unknown_result(field))
        };
        let doubt = if best.lacks_unit {
            Some("it states no unit: time_ns, time_us, time_ms or time_s")
        } else if !others.iter().all(is_statistic) {
            Some("several columns give a time")
        } else {
            let is_odd = best.subject >= Subject::Other && self.has(could_rank);
            is_odd.then_some("it may not be the kernel's time")
        };
        let field = &mut self.fields[best.at];
        field.role = Some(Role::Time(field.unit()));
        field.doubt = doubt.map(str::to_owned).or(field.doubt.take());
    }

    fn candidate(&self, at: usize) -> Option<Candidate> {
        let field = &self.fields[at];
        let is_time = |cell: &str| cells::is_number(cell) || cells::has_unit(cell);
        let has_units = || field.all(|cell| cells::has_unit(cell) || cell == "-");
        let (name, rank, unit) = match field.hint {
            Hint::Time {
                subject,
                rank,
                unit,
            } => (subject.clone(), *rank, *unit),
            Hint::None | Hint::Label(_) if field.has_numbers() && has_units() => {
                (names::words(field.name).join("_"), 0, None)
            }
            _ => return None,
        };
        let is_no_time = match field.hint {
            // `NS` with the values 2 and 4 is a parameter's name.
            _ if unit.is_some() => {
                field.name.len() < 3 && field.is_in_capitals() && !field.has_fractions()
            }
            Hint::Time { .. } => {
                // A few round numbers beside measured ones are a setting, such as a time limit.
                let is_round =
                    !field.has_fractions() && field.values.len() * 3 < field.sample.len();
                !field.any(is_time)
                    || field.any(cells::is_moment)
                    || is_round && self.has(is_unknown_result)
            }
            _ => false,
        };
        let has_units =
            self.has(|other| *other.role() == Role::Unit) || !field.any(cells::is_number);
        (!is_no_time).then(|| Candidate {
            lacks_unit: unit.is_none() && !has_units,
            subject: Subject::of(&name),
            rank,
            at,
            name,
        })
    }

    /// Where no column gives a time, an unknown column of numbers may be what the rows are ranked by.
    pub fn guess_unnamed_measure(&mut self) {
        if self.has(|field| field.role().is_measure()) || self.has(Field::has_winners) {
            return;
        }
        for field in &mut self.fields {
            let role = match field.name {
                _ if field.is_stated || !field.has_numbers() => continue,
                "value" | "objective" => Role::Cost,
                _ if field.mentions("cycles cyc ticks cost") => Role::Cost,
                _ if field.mentions("speedup perf performance bw rate speed") => Role::Rate,
                _ => continue,
            };
            let why = "no column gives a time; the highest `rate` wins, or the lowest `cost`";
            return field.guess(role, why);
        }
    }

    /// In a table without parameters, as in `n,naive_ms,tiled_ms`, each measure may be that of a variant.
    pub fn guess_variants(&mut self) {
        let guesses = self.those(|field| !field.is_stated && field.role().is_measure());
        let has_choice = self.has(|field| field.is_parameter() && field.varies())
            || self.has(|field| matches!(field.role(), Role::Variant(..)));
        if guesses.is_empty() || has_choice {
            return;
        }
        let is_rate = *self.fields[guesses[0]].role() == Role::Rate;
        let mut variants: Vec<(usize, String)> = Vec::new();
        for at in self.those(|field| !field.is_stated) {
            let field = &self.fields[at];
            let name = match self.candidate(at) {
                Some(time) if !is_rate => time.name,
                _ if is_rate && *field.hint == Hint::Rate && field.looks_measured() => {
                    let mut words = names::words(field.name);
                    words.retain(|word| {
                        names::hint(word) != Hint::Rate && !names::lists("per s gb", word)
                    });
                    words.join("_")
                }
                _ => continue,
            };
            if Subject::of(&name) == Subject::Other && variants.iter().all(|own| own.1 != name) {
                variants.push((at, name));
            }
        }
        if variants.len() < 2 {
            return;
        }
        for at in guesses {
            (self.fields[at].role, self.fields[at].doubt) = (Some(Role::Ignore), None);
        }
        for (at, name) in variants {
            let role = Role::Variant((!is_rate).then_some(self.fields[at].unit()), name);
            self.fields[at].guess(role, "each such column may be one variant");
        }
    }
}

impl Field<'_> {
    /// That of its name. A unit in a cell or in a column of units overrules it, so without one any will do.
    fn unit(&self) -> Unit {
        match self.hint {
            Hint::Time {
                unit: Some(unit), ..
            } => *unit,
            _ => Unit::Milliseconds,
        }
    }
}
