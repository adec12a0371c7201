//! Finds the column that ranks a table's rows.

use super::cells;
use super::evidence::looks_measured;
use super::names::{self, Hint};
use super::survey::{Field, Survey};
use super::table::{Origin, Table};
use crate::model::{Role, Unit};

/// A column that may hold times. The least is the likeliest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    lacks_unit: bool,
    aside: u8,
    rank: usize,
    at: usize,
    subject: String,
}

/// 0 for the time of the kernel itself, more for a phase round it, and most for another program's.
fn aside(subject: &str) -> u8 {
    let phases =
        "total cpu host wall user system transfer copy memcpy h2d d2h setup init first batch";
    match subject {
        _ if names::is_reference(subject) => 4,
        _ if names::mentions(subject, phases) => 3,
        _ if names::mentions(
            subject,
            "kernel gpu device real exec execution compute computation run",
        ) =>
        {
            0
        }
        "" => 1,
        _ => 2,
    }
}

impl<'a> Survey<'a> {
    /// Gives the measure of `table` its role, unless a column has one already.
    pub fn choose_measure(&mut self, table: &Table) {
        let own = Vec::from_iter(
            (0..self.fields.len()).filter(|&at| table.find(self.fields[at].name).is_some()),
        );
        let fields = || own.iter().map(|&at| (at, &self.fields[at]));
        if fields().any(|(_, field)| field.role.as_ref().is_some_and(Role::is_measure)) {
            return;
        }
        let open =
            || fields().filter(|(_, field)| field.role.is_none() && field.origin == Origin::Row);
        let mut times = Vec::from_iter(open().filter_map(|(at, field)| self.candidate(at, field)));
        let is_standard = |time: &Candidate| names::standard(self.fields[time.at].name).is_some();
        if times.iter().any(is_standard) {
            times.retain(is_standard);
        }
        times.sort();
        let Some((best, others)) = times.split_first() else {
            let has_winners =
                fields().any(|(_, field)| field.any(|cell| cell.eq_ignore_ascii_case("winner")));
            let rates = open().filter(|(_, field)| field.hint == Hint::Rate && field.has_numbers());
            let rate = rates
                .min_by_key(|(_, field)| names::is_reference(field.name))
                .filter(|_| !has_winners);
            if let Some((at, _)) = rate {
                self.fields[at].guess(Role::Rate, "the highest would win");
            }
            return;
        };
        let role = Role::Time(
            self.unit(&self.fields[best.at])
                .unwrap_or(Unit::Milliseconds),
        );
        if others
            .iter()
            .chain([best])
            .all(|time| !time.lacks_unit && names::is_one_repeat(self.fields[time.at].name))
        {
            times.iter().for_each(|time| {
                self.fields[time.at].role = self.unit(&self.fields[time.at]).map(Role::Time)
            });
            return;
        }
        let is_statistic = |other: &Candidate| {
            other.subject == best.subject && (other.rank > best.rank || other.lacks_unit)
                || other.lacks_unit && other.subject.is_empty()
        };
        // The only time may be that of something else, such as the search.
        let could_rank = |field: &Field<'a>| {
            field.hint == Hint::Rate || field.hint == Hint::None && looks_measured(field)
        };
        let is_odd = best.aside > 1
            && fields().any(|(at, field)| {
                at != best.at && field.origin == Origin::Row && could_rank(field)
            });
        let field = &mut self.fields[best.at];
        if best.lacks_unit {
            field.guess(
                role,
                "it states no unit: time_ns, time_us, time_ms or time_s",
            );
        } else if is_odd && others.iter().all(is_statistic) {
            field.guess(role, "it may not be the kernel's time");
        } else if others.iter().all(is_statistic) {
            field.role = Some(role);
        } else {
            field.guess(role, "several columns give a time");
        }
    }

    fn candidate(&self, at: usize, field: &Field<'a>) -> Option<Candidate> {
        let is_time = |cell: &str| cells::number(cell).is_some() || cells::unit_of(cell).is_some();
        let (subject, rank) = match &field.hint {
            // `NS` with the values 2 and 4 is a parameter's name.
            Hint::Time { unit: Some(_), .. }
                if field.name.len() < 3
                    && names::is_constant_name(field.name)
                    && !field.has_fractions() =>
            {
                return None;
            }
            Hint::Time { unit: None, .. } if !field.any(is_time) || field.any(cells::is_moment) => {
                return None;
            }
            // A few round numbers beside measured ones are a setting, such as a time limit.
            Hint::Time { unit: None, .. }
                if !field.has_fractions()
                    && field.values().len() * 3 < self.sample(field).len()
                    && self
                        .fields
                        .iter()
                        .any(|other| other.hint == Hint::None && looks_measured(other)) =>
            {
                return None;
            }
            Hint::Time { subject, rank, .. } => (subject.clone(), *rank),
            Hint::None | Hint::Label(_)
                if field.has_numbers()
                    && field.all(|cell| cells::unit_of(cell).is_some() || cell == "-") =>
            {
                (names::words(field.name).join("_"), 0)
            }
            _ => return None,
        };
        Some(Candidate {
            lacks_unit: self.unit(field).is_none(),
            aside: aside(&subject),
            rank,
            at,
            subject,
        })
    }

    /// That of its name. A unit in a cell or in a column of units overrules it, so then any will do.
    fn unit(&self, field: &Field<'a>) -> Option<Unit> {
        if let Hint::Time {
            unit: Some(unit), ..
        } = field.hint
        {
            return Some(unit);
        }
        let is_stated = self
            .fields
            .iter()
            .any(|other| other.role == Some(Role::Unit))
            || field.all(|cell| cells::number(cell).is_none());
        is_stated.then_some(Unit::Milliseconds)
    }

    /// In a table without parameters, as in `n,naive_ms,tiled_ms`, each measure may be that of a variant.
    pub fn guess_variants(&mut self) {
        let is_guess = |field: &&Field<'a>| {
            !field.is_stated && field.role.as_ref().is_some_and(Role::is_measure)
        };
        let has_choice = |field: &Field<'a>| field.is_parameter() && field.varies();
        let is_melted = |field: &Field<'a>| matches!(field.role, Some(Role::Variant(..)));
        let Some(first) = self.fields.iter().find(is_guess).filter(|_| {
            !self
                .fields
                .iter()
                .any(|field| has_choice(field) || is_melted(field))
        }) else {
            return;
        };
        let is_rate = first.role == Some(Role::Rate);
        let mut variants: Vec<(usize, Option<Unit>, String)> = Vec::new();
        for (at, field) in self
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| !field.is_stated)
        {
            let is_subject =
                |word: &String| names::hint(word) != Hint::Rate && !names::lists("per s gb", word);
            let name = match self.candidate(at, field) {
                Some(time) if !is_rate => time.subject,
                _ if is_rate && field.hint == Hint::Rate && looks_measured(field) => {
                    Vec::from_iter(names::words(field.name).into_iter().filter(is_subject))
                        .join("_")
                }
                _ => continue,
            };
            let unit = (!is_rate).then(|| self.unit(field).unwrap_or(Unit::Milliseconds));
            if aside(&name) == 2 && variants.iter().all(|known| known.2 != name) {
                variants.push((at, unit, name));
            }
        }
        if variants.len() < 2 {
            return;
        }
        for field in self.fields.iter_mut().filter(|field| is_guess(&&**field)) {
            (field.role, field.doubt) = (Some(Role::Ignore), None);
        }
        for (at, unit, name) in variants {
            self.fields[at].guess(
                Role::Variant(unit, name),
                "each such column may be one variant",
            );
        }
    }
}
