//! What a column is for, where its name and its values allow nothing else.

use std::collections::BTreeSet;

use super::cells::{self, Status};
use super::names::{self, Hint};
use super::survey::{Field, Survey};
use super::table::Origin;
use crate::import::{private, rows};
use crate::model::Role;

impl<'a> Survey<'a> {
    /// The error says why the user must be asked.
    pub fn evident(&self, field: &Field<'a>) -> Result<Role, &'static str> {
        let parameter = Ok(Role::Parameter(field.name.to_owned()));
        let ignored_if = |holds: bool, why| if holds { Ok(Role::Ignore) } else { Err(why) };
        let is_written_like_a_parameter =
            names::is_constant_name(field.name) && field.name.len() < 8;
        let standard = names::standard(field.name)
            .filter(|role| field.origin != Origin::Setting || *role == Role::Label("precision"));
        match (standard, &field.hint) {
            (Some(Role::Label(label)), _) => return self.label(field, label),
            (Some(role @ (Role::Size(_) | Role::Key(_))), _) => return Ok(role),
            (Some(Role::Status), _) if field.all(|cell| cells::status(cell).is_some()) => {
                return Ok(Role::Status);
            }
            (_, Hint::Tuned) if field.values().is_empty() => return parameter,
            (_, Hint::None) if field.values().is_empty() && field.is_own => return parameter,
            _ if field.values().is_empty() => return Ok(Role::Ignore),
            (_, Hint::Label(label)) if field.origin != Origin::Setting => {
                return self.label(field, label);
            }
            _ => {}
        }
        if field.all(|cell| rows::unit(cell).is_some())
            && names::mentions(field.name, "unit units timeunit")
        {
            return Ok(Role::Unit);
        }
        if field.all(cells::is_element_type)
            && !(field.is_own && names::leaning(field.name) == Hint::Tuned)
        {
            return Err("an element type belongs to the problem");
        }
        if field.origin == Origin::Context
            && !field.varies()
            && !matches!(field.hint, Hint::Size | Hint::Tuned)
        {
            return Ok(Role::Ignore);
        }
        if field.any(cells::is_moment) && field.all(|cell| cells::is_moment(cell) || cell.len() > 9)
        {
            return Ok(Role::Ignore);
        }
        let is_prose = matches!(field.hint, Hint::Remark | Hint::Tuned | Hint::Error)
            || field.hint.is_measure();
        // Nobody tunes over `PASS` and `FAIL`.
        if !is_prose
            && field.all(|cell| cells::status(cell).is_some())
            && field.any(|cell| cell != "-")
        {
            let fails_all = self
                .sample(field)
                .iter()
                .all(|cell| cells::status(cell) == Some(Status::Failed));
            return (!fails_all)
                .then_some(Role::Status)
                .ok_or("as a status, it would make every row a failure");
        }
        let speaks_of_failure = || field.any(|cell| cells::status(cell) == Some(Status::Failed));
        match field.hint {
            Hint::Remark | Hint::None if speaks_of_failure() => Err("some rows speak of a failure"),
            Hint::Remark => ignored_if(
                field.has_numbers() || !self.is_needed(field),
                "it tells some rows apart",
            ),
            Hint::Status => Err("as a status, a word that is not `ok` is a failure"),
            Hint::Correct if field.all(|cell| cells::truth(cell).is_some()) => Ok(Role::Correct),
            Hint::Correct | Hint::Check => Err("it may be a check of the result"),
            Hint::Error => self.error(field),
            Hint::Tolerance if field.has_numbers() => Ok(Role::Tolerance),
            Hint::ComputeUnits if !self.tells_apart(field, &self.groups(is_device)) => {
                Ok(Role::ComputeUnits)
            }
            Hint::ComputeUnits => Err("it tells two cards apart"),
            Hint::Private if matches!(field.origin, Origin::Row | Origin::Context) => {
                ignored_if(!self.is_needed(field), "it tells some rows apart")
            }
            Hint::RowNumber => ignored_if(
                field.values().len() > 1 && counts(field) && !self.is_needed(field),
                "it may number the rows",
            ),
            Hint::Counter | Hint::Circumstance if is_written_like_a_parameter => {
                Err("it may count repeats")
            }
            Hint::Counter => ignored_if(counts(field) || !field.varies(), "it may count repeats"),
            Hint::Circumstance => ignored_if(
                !field.varies() || !self.is_needed(field),
                "it may say how the benchmark ran",
            ),
            Hint::Result
                if field.is_own && is_written_like_a_parameter && !field.has_fractions() =>
            {
                parameter
            }
            Hint::Time { .. } | Hint::Rate | Hint::Result => {
                let is_list = field.all(|cell| cell.starts_with('['));
                let is_measured =
                    field.has_numbers() && !is_written_like_a_parameter && !self.is_needed(field);
                // A blur's `sigma` is round, and tells rows apart.
                let is_setting =
                    field.hint == Hint::Result && !looks_measured(field) && self.is_needed(field);
                ignored_if(
                    field.has_fractions() && !is_setting || is_list || is_measured,
                    "it is named like a result",
                )
            }
            // A table with `size.n` has said which its sizes are, so its `ROWS` of 2 to 8 are those of a tile.
            Hint::Size
                if field.is_own
                    && is_written_like_a_parameter
                    && field.name.len() > 1
                    && self
                        .fields
                        .iter()
                        .any(|other| other.name.starts_with("size."))
                    && field
                        .all(|cell| cells::number(cell).is_some_and(|number| number <= 64.0)) =>
            {
                parameter
            }
            Hint::Size => Err("it is named like a size"),
            Hint::Problem => Err("it is named like a property of the problem"),
            _ if field.any(private::is_private) => Err("it holds private text"),
            _ if looks_measured(field)
                || field.hint == Hint::None && self.looks_counted(field) && self.has_rivals() =>
            {
                Err("its values look measured")
            }
            _ if field.hint == Hint::None && field.varies() && field.all(is_input) => {
                Err("its values are named like inputs or jobs")
            }
            _ if cells::may_be_versions(field.values()) => {
                Err("as numbers, its values would lose a last zero")
            }
            Hint::Tuned if field.origin == Origin::Context && !field.varies() => {
                Err("it stands above the rows")
            }
            _ if field.origin == Origin::Unnamed && field.varies() => {
                Err("its values may be rivals, or separate jobs")
            }
            Hint::Tuned => parameter,
            Hint::None
                if field.is_own
                    && !is_written_like_a_parameter
                    && names::leaning(field.name) == Hint::Result
                    && field.has_numbers()
                    && !field.all(|cell| cell == "0" || cell == "1")
                    && !self.is_needed(field) =>
            {
                Err("it is named like a result")
            }
            Hint::None if field.is_own => parameter,
            _ => Err("nothing shows what it is"),
        }
    }

    fn label(&self, field: &Field<'a>, label: &'static str) -> Result<Role, &'static str> {
        let options = &self.question.options;
        let is_other_name =
            |other: &&Field<'a>| other.hint == Hint::Label("device") && !other.all(is_index);
        match label {
            "device" if !field.values().is_empty() && field.all(is_index) => {
                let is_named = self.fields.iter().any(|other| is_other_name(&other));
                (is_named || !field.varies())
                    .then_some(Role::Ignore)
                    .ok_or("it numbers several devices")
            }
            "device"
                if field.has_fractions() && field.all(|cell| cells::number(cell).is_some()) =>
            {
                Err("its values look measured")
            }
            "kernel" if field.varies() => Err("it may name the variants of one kernel"),
            "type"
                if options.device.kind.is_empty()
                    && !field.all(|cell| self.is_device_type(cell)) =>
            {
                Err("it is no type of device (GPU, CPU, accelerator)")
            }
            "architecture"
                if !self
                    .fields
                    .iter()
                    .any(|other| is_other_name(&other) || is_device(other))
                    && field.varies() =>
            {
                Err("it tells devices apart")
            }
            _ => Ok(Role::Label(label)),
        }
    }

    /// OpenCL's, Vulkan's and wgpu's words, those of other processors, and those that the database has.
    fn is_device_type(&self, cell: &str) -> bool {
        let lower = cell.to_lowercase();
        let kinds = ["gpu", "cpu", "npu", "tpu", "dsp", "fpga", "accelerator"];
        kinds.iter().any(|kind| lower.ends_with(kind))
            || names::lists("default all other unknown", &lower)
            || self
                .question
                .options
                .stored
                .iter()
                .any(|stored| stored.device.kind == cell)
    }

    fn error(&self, field: &Field<'a>) -> Result<Role, &'static str> {
        let is_there = |hint: Hint| self.fields.iter().any(|other| other.hint == hint);
        let sizes = || {
            self.sample(field)
                .iter()
                .map(|cell| cells::error_size(cell))
        };
        let is_size = |cell: &str| cells::error_size(cell).is_finite();
        let is_count = names::mentions(
            field.name,
            "count num mismatch mismatches errors failures code exit exitcode returncode",
        );
        if field.any(|cell| cells::unit_of(cell).is_some()) {
            // It is the error of a mean time.
            Ok(Role::Ignore)
        } else if field.all(|cell| cells::error_size(cell) == 0.0 || !is_size(cell))
            || is_count && !field.has_fractions()
        {
            let is_switch = field.any(|cell| cell.eq_ignore_ascii_case("true"))
                && names::mentions(field.name, "check use on");
            let fails_all =
                sizes().all(|size| size > 0.0) && !field.all(|cell| cells::status(cell).is_some());
            (!is_switch && !fails_all)
                .then_some(Role::Error(0.0))
                .ok_or("it may report errors")
        } else if is_there(Hint::Tolerance) {
            Ok(Role::Error(0.0))
        } else if is_there(Hint::Correct) {
            // The table has applied its own tolerance.
            Ok(Role::Error(1e30))
        } else {
            Err("a row fails if its error is over the tolerance")
        }
    }

    /// Whole numbers that are large, uneven and nearly all different, as a hardware counter's are.
    pub fn looks_counted(&self, field: &Field<'a>) -> bool {
        let is_uneven = |cell: &&&str| {
            cell.parse::<u64>()
                .is_ok_and(|number| number > 100 && number % 10 != 0 && number % 16 != 0)
        };
        let uneven = field.values().iter().filter(is_uneven).count();
        uneven * 2 > field.values().len()
            && uneven * 2 > self.sample(field).len().min(40)
            && !names::mentions(field.name, "id idx index solidx")
    }

    /// Whether it differs between rows that no column which could be a setting tells apart.
    fn is_needed(&self, field: &Field<'a>) -> bool {
        let could_be_a_setting = |other: &Field<'a>| {
            other.is_parameter()
                || other.is_of_the_run()
                || matches!(
                    other.hint,
                    Hint::Tuned | Hint::Size | Hint::Problem | Hint::Label(_) | Hint::Counter
                )
                || other.hint == Hint::None && !looks_measured(other) && !self.looks_counted(other)
        };
        field.varies()
            && self.tells_apart(
                field,
                &self.groups(|other| other.name != field.name && could_be_a_setting(other)),
            )
    }
}

pub fn is_device(field: &Field<'_>) -> bool {
    field.role == Some(Role::Label("device"))
        || field.role.is_none() && field.hint == Hint::Label("device")
}

/// `large`, `backward` or `web.mtx`.
pub fn is_input(cell: &str) -> bool {
    let is_ending = |ending: &str| ending.len() == 3 && ending.chars().all(char::is_lowercase);
    private::is_private(cell)
        || names::mentions(
            cell,
            "tiny small medium large huge random sorted fwd bwd forward backward encode decode prefill",
        )
        || cell
            .rsplit_once('.')
            .is_some_and(|(_, ending)| is_ending(ending))
}

/// `0` or `cuda:1`, and not `4090`.
pub fn is_index(cell: &str) -> bool {
    cell == "cuda"
        || cell
            .trim_start_matches("cuda:")
            .parse::<u8>()
            .is_ok_and(|index| index < 64)
}

/// Nobody tunes over 700.2 and 400.1: a parameter's values are round.
pub fn looks_measured(field: &Field<'_>) -> bool {
    let is_odd = |cell: &&&str| {
        let number = cells::split_unit(cell).0;
        let digits = number
            .trim_matches(['0', '.', ','])
            .bytes()
            .filter(u8::is_ascii_digit);
        cells::number(number).is_some_and(|number| (number * 1024.0).fract() != 0.0)
            && digits.count() > 2
    };
    field.varies() && field.values().iter().filter(is_odd).count() * 2 >= field.values().len()
}

/// Whether the values are 0, 1, 2 and so on, or the same from 1.
pub fn counts(field: &Field<'_>) -> bool {
    let whole = |cell: &&str| {
        cells::number(cell)
            .filter(|number| number.fract() == 0.0)
            .map(|number| number as i64)
    };
    let Some(numbers) = field
        .values()
        .iter()
        .map(whole)
        .collect::<Option<BTreeSet<i64>>>()
    else {
        return false;
    };
    let first = numbers.first().copied().unwrap_or(0);
    (0..=1).contains(&first)
        && numbers
            .iter()
            .copied()
            .eq(first..first + numbers.len() as i64)
}
