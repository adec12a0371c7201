//! The columns of a kernel's tables. Their widths hardly depend on the values, so that a new row changes no other line.

use rustc_hash::FxHashSet;

use super::field::Field;
use crate::escape;
use crate::model::{Match, Type, Value};
use crate::select::KernelTable;

const VALUE_WIDTH: usize = 4;
const NARROWEST: usize = 2;
const WIDEST_SIZE: usize = 5;
const LONGEST_NAME: usize = 24;

pub struct Columns<'a> {
    axes: &'a [String],
    /// What stands around a row's values.
    brackets: [&'a str; 2],
    /// The axis along which equal neighbours share a line.
    pub along: usize,
    /// The width of each axis.
    size_widths: Vec<usize>,
    /// Each parameter's index, its field and its width.
    values: Vec<(usize, &'a Field, usize)>,
}

impl<'a> Columns<'a> {
    /// `order` gives the parameter of each column.
    pub fn new(
        source: &'a KernelTable,
        fields: &'a [Field],
        order: &[usize],
        brackets: [&'a str; 2],
    ) -> Self {
        let axes = &source.kernel.axes;
        let column = |&index: &usize| (index, &fields[index], width(source, &fields[index], index));
        let size_width = |axis: usize| {
            let rows = source.sheets.iter().flat_map(|sheet| &sheet.rows);
            let largest = rows.map(|row| row.size[axis]).max().unwrap_or(0);
            narrow(largest.to_string().len(), axes[axis].len(), WIDEST_SIZE)
        };
        Self {
            axes,
            brackets,
            size_widths: (0..axes.len()).map(size_width).collect(),
            along: along(source),
            values: order.iter().map(column).collect(),
        }
    }

    pub fn values(&self, config: &[Value]) -> String {
        let value = |&(index, field, width): &(usize, &Field, usize)| {
            format!("{:>width$}", field.literal(&config[index]))
        };
        [
            self.brackets[0],
            &Vec::from_iter(self.values.iter().map(value)).join(", "),
            self.brackets[1],
        ]
        .concat()
    }

    /// The sizes on all axes but the one that a line runs along.
    pub fn others<T>(&self, size: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        let sizes = size.into_iter().enumerate();
        sizes.filter(|size| size.0 != self.along).map(|size| size.1)
    }

    /// With a comma after them, if there are any.
    pub fn sizes(&self, size: &[u64]) -> String {
        let sizes = self
            .others(size.iter().zip(&self.size_widths))
            .map(|(size, width)| format!("{size:width$}"));
        match Vec::from_iter(sizes) {
            sizes if sizes.is_empty() => String::new(),
            sizes => format!("[{}], ", sizes.join(", ")),
        }
    }

    /// The names, to stand above the columns from the first one's start on. Long ones get a line each.
    pub fn header(&self) -> Vec<String> {
        let sizes = self.others(self.axes.iter().zip(self.size_widths.iter().copied()));
        let values = self
            .values
            .iter()
            .map(|(_, field, width)| (&field.name, *width));
        let along = self.axes.get(self.along).map(|axis| (axis, 1));
        let groups: [Vec<_>; 3] = [sizes.collect(), values.collect(), Vec::from_iter(along)];
        let (mut names, mut start) = (Vec::new(), 0);
        for (group, columns) in groups
            .iter()
            .enumerate()
            .filter(|group| !group.1.is_empty())
        {
            start += usize::from(group == 2);
            for &(name, width) in columns {
                names.push((escape::comment(name), start, width));
                start += width + ", ".len();
            }
            start += "][".len();
        }
        let fits = |(name, _, width): &(String, usize, usize)| name.len() <= *width;
        let (mut lines, mut line) = (Vec::new(), String::new());
        if self.axes.is_empty() || names[..names.len() - 1].iter().all(fits) {
            for (name, start, width) in names {
                line = format!("{line:start$}{name:>width$}");
            }
            return vec![line];
        }
        for (name, start, width) in names {
            let end = start + width - 1;
            lines.push(format!("{line:end$}{name}"));
            line = format!("{line:end$}|");
        }
        lines
    }
}

/// The width of the parameter at `index`.
fn width(source: &KernelTable, field: &Field, index: usize) -> usize {
    let (name, has_axes) = (field.name.len(), !source.kernel.axes.is_empty());
    let configs = source.sheets.iter().flat_map(|sheet| &sheet.configs);
    let values = configs.map(|config| &config[index]);
    let length = |value: &Value| field.literal(value).len();
    let content = match field.kind {
        // An option is mostly `None`.
        _ if field.is_option() && has_axes => VALUE_WIDTH,
        Type::Bool if !field.optional => "false".len(),
        kind if field.is_option() || matches!(kind, Type::String | Type::Float) => {
            let longest = FxHashSet::from_iter(values).into_iter().map(length).max();
            longest.unwrap_or(0).next_multiple_of(VALUE_WIDTH)
        }
        Type::Integer(_) | Type::Bool if has_axes => {
            let largest = values.filter(|value| !value.is_absent()).max();
            narrow(largest.map_or(0, length), name, VALUE_WIDTH)
        }
        _ => VALUE_WIDTH,
    };
    // Tables by size are long, and would be mostly spaces if names set the widths.
    content.max(if has_axes { 0 } else { name.min(LONGEST_NAME) })
}

/// Room for `digits`, and for a name that is short enough to stand above them.
fn narrow(digits: usize, name: usize, widest: usize) -> usize {
    let name = if name <= widest { name } else { 0 };
    digits.max(name).clamp(NARROWEST, widest)
}

/// The axis with the most distinct sizes, those that match first last.
fn along(source: &KernelTable) -> usize {
    let rank = |&axis: &usize| {
        let rows = source.sheets.iter().flat_map(|sheet| &sheet.rows);
        let sizes: FxHashSet<u64> = rows.map(|row| row.size[axis]).collect();
        let is_first = source.sheets[0].rules.matching[axis] == Match::First;
        (!is_first, sizes.len())
    };
    (0..source.kernel.axes.len()).max_by_key(rank).unwrap_or(0)
}
