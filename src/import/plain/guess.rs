//! The likeliest role of a column that the user is asked about. It only ever fills in the advice.

use rustc_hash::FxHashMap;

use super::cells::{self, Status};
use super::names::{self, Hint};
use super::survey::{Field, Survey};
use super::table::Origin;
use crate::import::private;
use crate::model::Role;

impl<'a> Survey<'a> {
    /// Gives a role to each field that has none.
    pub fn guess_the_rest(&mut self) {
        // Sizes first, since the other guesses ask which rows are rivals.
        let mut open = self.those(|field| field.role.is_none());
        open.sort_by_key(|&at| *self.fields[at].hint != Hint::Size);
        for at in open {
            self.fields[at].role = self.guess_by_name(&self.fields[at]);
        }
        // A parameter has few values, and what follows from it as many or more.
        let mut open = self.those(|field| field.role.is_none());
        open.sort_by_cached_key(|&at| {
            let field = &self.fields[at];
            let is_result = names::leaning(field.name) == Hint::Result || field.has_fractions();
            (is_result, field.values.len())
        });
        for at in open {
            self.fields[at].role = Some(self.guess_by_rows(&self.fields[at]));
        }
        self.guess_unnamed_measure();
        self.compare_work();
    }

    /// None where only the other columns can tell.
    fn guess_by_name(&self, field: &Field<'a>) -> Option<Role> {
        let (parameter, key) = (field.as_parameter(), field.as_key());
        let (values, rows) = (field.values.len(), field.sample.len());
        let leaning = names::leaning(field.name);
        let (is_truth, has_numbers) = (field.all(cells::is_truth), field.has_numbers());
        let (is_measured, has_fractions) = (field.looks_measured(), field.has_fractions());
        let has_precision = self.has(|other| *other.role() == Role::Label("precision"));
        let has_size = self.has(|other| matches!(other.role(), Role::Size(_)));
        let is_round = has_fractions && !is_measured && values * 2 <= rows;
        let is_host = field.mentions("host hostname machine node server");
        let says_ok = || field.any(|cell| cells::status(cell) == Some(Status::Ok));
        let zeros = field.sample.iter().filter(|cell| **cell == "0").count();
        Some(match field.hint {
            _ if field.all(cells::is_element_type) => match leaning {
                Hint::Tuned if field.mentions("acc accum") => parameter,
                _ if has_precision || !self.options.precision.is_empty() => key,
                _ => Role::Label("precision"),
            },
            Hint::Label("device") if field.all(cells::is_index) => key,
            Hint::Label("architecture") => Role::Label("device"),
            Hint::Label("kernel") => parameter,
            Hint::Private if is_host && self.has(Field::is_device) => Role::Ignore,
            Hint::Private if is_host => Role::Label("device"),
            Hint::Private if field.mentions("command cmd") => parameter,
            Hint::Private if field.any(|cell| cell.contains(['/', '.', '\\'])) => key,
            Hint::ComputeUnits => key,
            // Most rows succeed, whichever of 0 and 1 says so.
            Hint::Status if is_truth && zeros * 2 >= rows => Role::Error(0.0),
            Hint::Status | Hint::Correct | Hint::Check if is_truth => Role::Correct,
            Hint::Status if has_numbers => Role::Error(0.0),
            Hint::Status | Hint::Correct | Hint::Check if says_ok() => Role::Status,
            Hint::Correct | Hint::Check if has_numbers => Role::Ignore,
            Hint::Status => Role::Note,
            Hint::Error => self.tolerance(field).map_or(Role::Ignore, Role::Error),
            _ if field.fails_every_row() => Role::Ignore,
            _ if field.any(cells::is_failure) => Role::Note,
            Hint::Size if field.mentions("bytes") && has_size && !self.is_new(field) => {
                Role::Ignore
            }
            Hint::Size => field.as_problem(),
            Hint::Problem => key,
            _ if field.any(private::is_private) && field.varies() => return None,
            _ if field.any(private::is_private) => Role::Ignore,
            Hint::Counter | Hint::RowNumber if field.counts() && self.has(Field::is_parameter) => {
                Role::Ignore
            }
            Hint::Result if is_round && !field.mentions("occupancy speedup") => key,
            Hint::None if field.looks_counted() && self.has_rivals() && leaning != Hint::Size => {
                Role::Ignore
            }
            Hint::Time { .. } | Hint::Rate | Hint::Result
                if has_numbers && !field.is_in_capitals() =>
            {
                Role::Ignore
            }
            _ if is_measured && values * 4 > rows.min(48) => Role::Ignore,
            _ if cells::may_be_versions(&field.values) && leaning != Hint::Result => Role::Text,
            Hint::Tuned if field.origin != Origin::Unnamed => parameter,
            _ if !field.varies() => return None,
            _ if leaning == Hint::Size && !has_fractions && self.is_new(field) => {
                field.as_problem()
            }
            _ if leaning == Hint::Problem => key,
            _ => return None,
        })
    }

    /// By what the column adds to those before it and those that have their roles.
    fn guess_by_rows(&self, field: &Field<'a>) -> Role {
        let (leaning, is_new) = (names::leaning(field.name), self.is_new(field));
        let (is_tuned, has_rivals) = (leaning == Hint::Tuned, self.has_rivals());
        let is_number = field.all(|cell| cells::quantity(cell).is_some());
        let is_fraction = is_number && field.has_fractions();
        let is_constant = field.is_in_capitals() && !field.has_fractions();
        // What is named like a size and adds nothing to the others follows from them, as `bytes_moved` does.
        let is_derived = leaning == Hint::Result || leaning == Hint::Size && !is_new;
        let is_result = (is_derived || *field.hint == Hint::Circumstance) && !is_constant;
        let may_be_set =
            !is_fraction && field.mentions("version grid blocks smem shmem shared lds");
        let is_ignored = if !field.varies() && !field.sample.contains(&"") {
            !(is_tuned || is_constant && is_number)
        } else if is_result && is_number && !may_be_set {
            true
        } else if is_new {
            // A fixture's methods look like variants. Beside tuned parameters they are more likely separate jobs.
            let is_method = field.origin == Origin::Unnamed
                && self.has(|other| other.is_parameter() && other.varies());
            if field.any(cells::is_input) || is_method || !has_rivals && !is_tuned {
                return field.as_key();
            }
            false
        } else {
            let follows_the_problem = !field.tells_apart(&self.groups(Field::is_of_the_run));
            let follows_both =
                is_number && !is_tuned && field.tells_apart(&self.groups(Field::is_parameter));
            let follows = has_rivals && (follows_the_problem || follows_both);
            is_result || follows || is_fraction || field.any(private::is_private)
        };
        if is_ignored {
            Role::Ignore
        } else {
            field.as_parameter()
        }
    }

    /// Whether it tells apart rows that the columns with a role do not.
    fn is_new(&self, field: &Field<'a>) -> bool {
        field.tells_apart(&self.groups(|other| other.is_parameter() || other.is_of_the_run()))
    }

    /// Well above the usual error, and at least what half precision needs. None if no row should fail by it.
    fn tolerance(&self, field: &Field<'a>) -> Option<f64> {
        let mut sizes = Vec::from_iter(field.sample.iter().map(|cell| cells::error_size(cell)));
        sizes.sort_by(f64::total_cmp);
        let (least, median) = (*sizes.first()?, sizes[(sizes.len() - 1) / 2]);
        // Where most rows are wrong, the least error is the better guide.
        let is_wrong = median >= 1.0 && least < 0.01;
        let usual = if is_wrong { least } else { median };
        let round = format!("{:.0e}", (usual * 20.0).max(0.01)).parse().ok();
        round.filter(|_| median.is_finite() && self.has_rivals())
    }

    /// A time multiplied by its FLOP/s is the work done. Where that differs between rivals and the quickest is not the
    /// most efficient, a parameter is part of the problem, or the rate is what counts.
    fn compare_work(&mut self) {
        let is_flops = |field: &Field<'a>| {
            *field.hint == Hint::Rate && field.name.to_lowercase().contains("flop")
        };
        let rates = self.those(|field| is_flops(field) && *field.role() == Role::Ignore);
        let Some(&rate) = rates.first() else { return };
        let times = self
            .those(|field| matches!(field.role(), Role::Time(_)) && !field.any(cells::has_unit));
        let Some(&time) = times.first() else { return };
        let number = |at: usize, row: usize| {
            cells::number(self.fields[at].sample[row])
                .filter(|number| (1e-9..1e15).contains(number))
        };
        // `problem` is one more column that rivals would agree in.
        let is_misleading = |problem: Option<&str>| {
            let groups = self.groups(|field| field.is_of_the_run() || Some(field.name) == problem);
            let mut ends = FxHashMap::default();
            for (row, group) in groups.into_iter().enumerate() {
                if let Some(pair) = number(time, row).zip(number(rate, row)) {
                    let (quickest, best) = ends.entry(group).or_insert((pair, pair));
                    *quickest = if pair.0 < quickest.0 { pair } else { *quickest };
                    *best = if pair.1 > best.1 { pair } else { *best };
                }
            }
            ends.values().any(|(quickest, best)| {
                best.0 * best.1 > 1.8 * quickest.0 * quickest.1 && best.1 > 1.1 * quickest.1
            })
        };
        if self.has(|field| *field.role() == Role::Unit) || !is_misleading(None) {
            return;
        }
        let culprits = self.those(|field| {
            let is_suspect = field.is_parameter() && !field.is_stated && *field.hint != Hint::Tuned;
            is_suspect && !is_misleading(Some(field.name))
        });
        let fields = &mut self.fields;
        let why = format!(
            "by `{}`, the rows do different amounts of work",
            fields[rate].name
        );
        if let Some(&at) = culprits.iter().min_by_key(|&&at| fields[at].values.len()) {
            let role = fields[at].as_problem();
            fields[at].guess(role, &why);
        } else if !fields[time].is_stated && !fields[rate].is_stated {
            fields[time].guess(Role::Ignore, &why);
            fields[rate].guess(Role::Rate, &why);
        }
    }
}
