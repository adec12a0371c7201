//! What a column is for, where its name and its values allow nothing else.

use super::cells;
use super::names::{self, Hint};
use super::survey::{Field, Survey};
use super::table::Origin;
use crate::import::{private, rows};
use crate::model::Role;

/// A role, or why the user must be asked.
type Verdict = Result<Role, &'static str>;

fn ignored_if(holds: bool, why: &'static str) -> Verdict {
    holds.then_some(Role::Ignore).ok_or(why)
}

impl<'a> Survey<'a> {
    /// The first rule that applies decides: a standard name, values that only one role has, and then any other name.
    pub fn evident(&self, field: &Field<'a>) -> Verdict {
        let is_setting = field.origin == Origin::Setting;
        let standard = names::standard(field.name);
        let standard = standard.filter(|role| !is_setting || *role == Role::Label("precision"));
        let is_empty = field.values.is_empty();
        let is_context = field.origin == Origin::Context && !field.varies();
        let is_prose = matches!(field.hint, Hint::Remark | Hint::Tuned | Hint::Error);
        let is_tuned = || field.is_own && names::leaning(field.name) == Hint::Tuned;
        let is_dated = |cell: &str| cells::is_moment(cell) || cell.len() > 9;
        let is_unit = |cell: &str| rows::unit(cell).is_some();
        match (standard, field.hint) {
            (Some(Role::Label(label)), _) => self.label(field, label),
            (Some(role @ (Role::Size(_) | Role::Key(_))), _) => Ok(role),
            (Some(Role::Status), _) if field.all(cells::is_status) => Ok(Role::Status),
            (_, Hint::Tuned) if is_empty => Ok(field.as_parameter()),
            (_, Hint::None) if is_empty && field.is_own => Ok(field.as_parameter()),
            _ if is_empty => Ok(Role::Ignore),
            (_, Hint::Label(label)) if !is_setting => self.label(field, label),
            _ if field.all(is_unit) && field.mentions("unit units timeunit") => Ok(Role::Unit),
            _ if field.all(cells::is_element_type) && !is_tuned() => {
                Err("an element type belongs to the problem")
            }
            _ if is_context && !matches!(field.hint, Hint::Size | Hint::Tuned) => Ok(Role::Ignore),
            _ if field.all(is_dated) && field.any(cells::is_moment) => Ok(Role::Ignore),
            _ if is_prose || field.hint.is_measure() => self.by_name(field),
            // Nobody tunes over `PASS` and `FAIL`.
            _ if field.all(cells::is_status) && field.any(|cell| cell != "-") => {
                let why = "as a status, it would make every row a failure";
                (!field.fails_every_row())
                    .then_some(Role::Status)
                    .ok_or(why)
            }
            _ => self.by_name(field),
        }
    }

    fn by_name(&self, field: &Field<'a>) -> Verdict {
        let is_constant = field.is_in_capitals() && field.name.len() < 8;
        let is_own_constant = field.is_own && is_constant;
        let is_needed = || self.is_needed(field);
        let is_small = |cell: &str| cells::number(cell).is_some_and(|number| number <= 64.0);
        match field.hint {
            Hint::Remark | Hint::None if field.any(cells::is_failure) => {
                Err("some rows speak of a failure")
            }
            Hint::Remark if field.has_numbers() => Ok(Role::Ignore),
            Hint::Remark => ignored_if(!is_needed(), "it tells some rows apart"),
            Hint::Private if matches!(field.origin, Origin::Row | Origin::Context) => {
                ignored_if(!is_needed(), "it tells some rows apart")
            }
            Hint::Status => Err("as a status, a word that is not `ok` is a failure"),
            Hint::Correct if field.all(cells::is_truth) => Ok(Role::Correct),
            Hint::Correct | Hint::Check => Err("it may be a check of the result"),
            Hint::Error => self.error(field),
            Hint::Tolerance if field.has_numbers() => Ok(Role::Tolerance),
            Hint::ComputeUnits if field.tells_apart(&self.groups(Field::is_device)) => {
                Err("it tells two cards apart")
            }
            Hint::ComputeUnits => Ok(Role::ComputeUnits),
            Hint::RowNumber if field.varies() && field.counts() && !is_needed() => Ok(Role::Ignore),
            Hint::RowNumber => Err("it may number the rows"),
            Hint::Counter | Hint::Circumstance if is_constant => Err("it may count repeats"),
            Hint::Counter => ignored_if(field.counts() || !field.varies(), "it may count repeats"),
            Hint::Circumstance => ignored_if(!is_needed(), "it may say how the benchmark ran"),
            Hint::Result if is_own_constant && !field.has_fractions() => Ok(field.as_parameter()),
            Hint::Time { .. } | Hint::Rate | Hint::Result => {
                // A blur's `sigma` is round, and tells rows apart.
                let is_setting =
                    *field.hint == Hint::Result && !field.looks_measured() && is_needed();
                let is_result = field.has_fractions() && !is_setting
                    || field.all(|cell| cell.starts_with('['))
                    || field.has_numbers() && !is_constant && !is_needed();
                ignored_if(is_result, "it is named like a result")
            }
            // A table with `size.n` has said which its sizes are, so its `ROWS` of 2 to 8 are those of a tile.
            Hint::Size if is_own_constant && field.name.len() > 1 && field.all(is_small) => {
                let has_sizes = self.has(|other| other.name.starts_with("size."));
                has_sizes
                    .then(|| field.as_parameter())
                    .ok_or("it is named like a size")
            }
            Hint::Size => Err("it is named like a size"),
            Hint::Problem => Err("it is named like a property of the problem"),
            _ => self.parameter(field, is_constant),
        }
    }

    /// A column that may be a parameter is one, unless something speaks against it.
    fn parameter(&self, field: &Field<'a>, is_constant: bool) -> Verdict {
        let is_unknown = *field.hint == Hint::None;
        let is_result = || {
            names::leaning(field.name) == Hint::Result
                && field.has_numbers()
                && !field.all(|cell| cell == "0" || cell == "1")
                && !self.is_needed(field)
        };
        Err(match field.hint {
            _ if field.any(private::is_private) => "it holds private text",
            _ if field.looks_measured() => "its values look measured",
            Hint::None if field.looks_counted() && self.has_rivals() => "its values look measured",
            _ if is_unknown && field.varies() && field.all(cells::is_input) => {
                "its values are named like inputs or jobs"
            }
            _ if cells::may_be_versions(&field.values) => {
                "as numbers, its values would lose a last zero"
            }
            Hint::Tuned if field.origin == Origin::Context && !field.varies() => {
                "it stands above the rows"
            }
            _ if field.origin == Origin::Unnamed && field.varies() => {
                "its values may be rivals, or separate jobs"
            }
            Hint::Tuned => return Ok(field.as_parameter()),
            _ if !is_unknown || !field.is_own => "nothing shows what it is",
            _ if !is_constant && is_result() => "it is named like a result",
            _ => return Ok(field.as_parameter()),
        })
    }

    fn label(&self, field: &Field<'a>, label: &'static str) -> Verdict {
        let is_name =
            |other: &Field<'a>| *other.hint == Hint::Label("device") && !other.all(cells::is_index);
        let is_type = |cell: &str| self.is_device_type(cell);
        match label {
            "device" if !field.values.is_empty() && field.all(cells::is_index) => {
                let is_idle = self.has(is_name) || !field.varies();
                ignored_if(is_idle, "it numbers several devices")
            }
            "device" if field.has_fractions() && field.all(cells::is_number) => {
                Err("its values look measured")
            }
            "kernel" if field.varies() => Err("it may name the variants of one kernel"),
            "type" if self.options.device.kind.is_empty() && !field.all(is_type) => {
                Err("it is no type of device (GPU, CPU, accelerator)")
            }
            "architecture"
                if field.varies() && !self.has(is_name) && !self.has(Field::is_device) =>
            {
                Err("it tells devices apart")
            }
            _ => Ok(Role::Label(label)),
        }
    }

    /// OpenCL's, Vulkan's and wgpu's words, those of other processors, and those that the database has.
    fn is_device_type(&self, cell: &str) -> bool {
        let (lower, mut stored) = (cell.to_lowercase(), self.options.stored.iter());
        let kinds = ["gpu", "cpu", "npu", "tpu", "dsp", "fpga", "accelerator"];
        kinds.iter().any(|kind| lower.ends_with(kind))
            || names::lists("default all other unknown", &lower)
            || stored.any(|stored| stored.device.kind == cell)
    }

    fn error(&self, field: &Field<'a>) -> Verdict {
        let counts = "count num mismatch mismatches errors failures code exit exitcode returncode";
        let is_report = |cell: &str| [0.0, f64::INFINITY].contains(&cells::error_size(cell));
        if field.any(cells::has_unit) {
            // It is the error of a mean time.
            Ok(Role::Ignore)
        } else if field.all(is_report) || field.mentions(counts) && !field.has_fractions() {
            let has_true = field.any(|cell| cell.eq_ignore_ascii_case("true"));
            let fails_all = field
                .sample
                .iter()
                .all(|cell| cells::error_size(cell) > 0.0);
            let is_odd = has_true && field.mentions("check use on")
                || fails_all && !field.all(cells::is_status);
            (!is_odd)
                .then_some(Role::Error(0.0))
                .ok_or("it may report errors")
        } else if self.has(|other| *other.hint == Hint::Tolerance) {
            Ok(Role::Error(0.0))
        } else if self.has(|other| *other.hint == Hint::Correct) {
            // The table has applied its own tolerance.
            Ok(Role::Error(1e30))
        } else {
            Err("a row fails if its error is over the tolerance")
        }
    }

    /// Whether it differs between rows that no column which could be a setting tells apart.
    fn is_needed(&self, field: &Field<'a>) -> bool {
        let could_be_a_setting = |other: &Field<'a>| match other.hint {
            _ if other.name == field.name => false,
            _ if other.is_parameter() || other.is_of_the_run() => true,
            Hint::Tuned | Hint::Size | Hint::Problem | Hint::Label(_) | Hint::Counter => true,
            Hint::None => !other.looks_measured() && !other.looks_counted(),
            _ => false,
        };
        field.varies() && field.tells_apart(&self.groups(could_be_a_setting))
    }
}
