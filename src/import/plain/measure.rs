//! Finds the column that ranks a table's rows.

use rustc_hash::FxHashSet;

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
    /// It seems to be how long the search took.
    is_search: bool,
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

fn is_rate(field: &Field<'_>) -> bool {
    *field.hint == Hint::Rate && field.has_numbers()
}

/// The numbers of the sampled rows, top to bottom.
fn numbers(field: &Field<'_>) -> Vec<f64> {
    Vec::from_iter(field.sample.iter().flat_map(|cell| cells::quantity(cell)))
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
        let is_standard =
            |time: &Candidate| !time.is_search && names::standard(name(time.at)).is_some();
        if times.iter().any(is_standard) {
            times.retain(is_standard);
        }
        times.sort();
        // What else could rank the rows. Rates come first, since it is known which way they do.
        let mut results = open;
        results.retain(|&at| is_rate(&self.fields[at]) || is_unknown_result(&self.fields[at]));
        results.sort_by_key(|&at| {
            let is_others = names::is_reference(name(at)) || names::is_first_attempt(name(at));
            (!is_rate(&self.fields[at]), is_others)
        });
        let (best, others) = match (times.split_first(), results.first()) {
            (Some((time, _)), Some(&at)) if time.is_search => {
                let why = format!(
                    "`{}` may time the whole search; the highest `rate` wins, or the lowest `cost`",
                    name(time.at)
                );
                let field = &mut self.fields[at];
                return field.guess(
                    if is_rate(field) {
                        Role::Rate
                    } else {
                        Role::Cost
                    },
                    &why,
                );
            }
            (Some(times), _) => times,
            (None, Some(&at))
                if is_rate(&self.fields[at])
                    && !self.has(|own| is_own(own) && own.has_winners()) =>
            {
                return self.fields[at].guess(Role::Rate, "the highest would win");
            }
            (None, _) => return,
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
            Hint::Time { .. } => !field.any(is_time) || field.any(cells::is_moment),
            _ => false,
        };
        let has_units =
            self.has(|other| *other.role() == Role::Unit) || !field.any(cells::is_number);
        let (lacks_unit, subject) = (unit.is_none() && !has_units, Subject::of(&name));
        (!is_no_time).then(|| Candidate {
            is_search: subject != Subject::Kernel && self.times_the_search(field, lacks_unit),
            lacks_unit,
            subject,
            rank,
            at,
            name,
        })
    }

    /// Whether a time is that of a search by its name, or by not depending on the configuration as a kernel's does.
    fn times_the_search(&self, field: &Field<'a>, lacks_unit: bool) -> bool {
        let (times, rows) = (numbers(field), field.sample.len());
        let problems = self
            .groups(|own| own.is_of_the_run() || matches!(own.hint, Hint::Size | Hint::Problem));
        let has_rivals = rows > 2 && FxHashSet::from_iter(&problems).len() * 2 <= rows;
        // A few round numbers are a time limit.
        let is_limit = lacks_unit && !field.has_fractions() && field.values.len() * 3 < rows;
        // A clock rises from row to row, by about its first reading. In a table sorted by time, the rates fall instead.
        let is_clock = matches!(times[..], [first, _, _, _, .., last] if last * 3.0 >= first * rows as f64)
            && times.is_sorted_by(|a, b| a < b)
            && !self.has(|own| is_rate(own) && numbers(own).is_sorted_by(|a, b| a >= b));
        field.mentions("search tune tuner autotune autotuning")
            || is_limit && self.has(Field::looks_measured)
            || has_rivals && (is_clock || !field.tells_apart(&problems))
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
