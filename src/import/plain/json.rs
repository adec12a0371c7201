//! A table as JSON: one object a measurement, in lines or in lists, at any depth.

use std::fmt::Write;

use serde_json::value::RawValue;

use super::names::{self, lists};
use super::recognise::{Likeness, likeness};
use super::table::{MOST_COLUMNS, Origin, Table};
use crate::error::{Error, Result};
use crate::import::json::{self, Fields, Scalar, Text};
use crate::import::json_text::{self, is_list_of_objects};
use crate::import::{Format, Found, Input, limits, log};
use crate::model::{Kernel, Role, Value};

pub const FORMAT: Format = Format {
    name: "jsonl",
    detect: |input| match likeness(&first_keys(input.text), input) {
        Likeness::Results => true,
        Likeness::Ranked => input.is_named,
        Likeness::None => false,
    },
    read: |input| Ok(Found::Tables(vec![table(input)?])),
};

const TOKENS_TRIED: usize = 20_000;
const DEEPEST: usize = 8;

/// Objects whose fields are named well enough without the object's own name.
const HOLDERS: &str = "config configuration cfg params parameters kwargs args meta metadata problem shape \
    metrics measurements result results stats statistics summary";

/// The keys at the start of a JSON text, at any depth.
fn first_keys(text: &str) -> Vec<&str> {
    let first = json_text::records(text).next();
    let start = first.map_or("", |first| text[log::offset(text, first.0)..].trim_start());
    let is_json = start.starts_with('{') || is_list_of_objects(start);
    let (mut keys, mut previous) = (Vec::new(), "");
    for token in json_text::tokens(start).take(if is_json { TOKENS_TRIED } else { 0 }) {
        let key = std::mem::replace(&mut previous, token.text).trim_matches('"');
        if token.text == ":" && keys.len() <= limits::NAMES && !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}

pub fn table(input: &Input<'_>) -> Result<Table> {
    let text = json_text::quote_non_finite(input.text);
    let mut reader = Reader {
        input,
        text: &text,
        table: Table::new(Table::PLAIN),
        cells: Vec::new(),
        columns: Vec::new(),
        lines: log::Lines::new(&text),
    };
    let (first, _) = json_text::records(&text).next().unwrap_or_default();
    let is_closed = || {
        json_text::tokens(first)
            .last()
            .is_some_and(|last| last.depth == 0)
    };
    if first.trim_start().starts_with('{') && is_closed() {
        for (line, number) in json_text::records(&text) {
            if !reader.add_flat(line)? {
                reader.rows(json::parse_line(line, number)?, 0, true)?;
            }
        }
    } else {
        reader.rows(json::parse(&text)?, 0, false)?;
    }
    let mut table = reader.table;
    (table.is_typed, table.line) = (true, table.lines.first().copied().unwrap_or(0));
    Ok(table)
}

type Object<'a> = Fields<'a, &'a RawValue>;

struct Reader<'a> {
    input: &'a Input<'a>,
    text: &'a str,
    table: Table,
    /// The fields of the objects that the reader is within, outermost first.
    cells: Vec<(String, Scalar, Origin)>,
    /// The columns of the last row, which are most often the next one's.
    columns: Vec<usize>,
    lines: log::Lines<'a>,
}

/// Whether there is a list of objects anywhere in it.
fn has_rows(value: &RawValue) -> bool {
    let mut previous = "";
    json_text::tokens(value.get())
        .any(|token| std::mem::replace(&mut previous, token.text) == "[" && token.text == "{")
}

/// `best_config` or `top_5` beside the rows repeats some of them.
fn is_digest(name: &str) -> bool {
    names::mentions(name, "best top fastest winner worst")
}

impl<'a> Reader<'a> {
    fn parse<T: serde::Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T> {
        json::within(self.text, value, Ok)
    }

    fn is_measure(&self, name: &str) -> bool {
        let options = self.input.options;
        let role = options.role(name).or(options.remembered(name));
        role.map_or_else(|| names::hint(name).is_measure(), Role::is_measure)
    }

    /// Adds the rows in a list, or in an object: the object itself, unless it holds rows. An `item` is one of many.
    fn rows(&mut self, value: &'a RawValue, depth: usize, is_item: bool) -> Result<()> {
        if depth > DEEPEST {
            let cause = format!("the rows lie more than {DEEPEST} levels deep");
            return Err(Error::new(cause).with_remedy("save them as one list"));
        }
        if value.get().starts_with('[') {
            let mut items = self.parse::<Vec<&RawValue>>(value)?.into_iter();
            return items.try_for_each(|item| self.rows(item, depth + 1, true));
        }
        if self.add_flat(value.get())? {
            return Ok(());
        }
        let (fields, outer) = (self.parse::<Object<'a>>(value)?, self.cells.len());
        if depth == 0 && self.add_columns(&fields, value)? {
            return Ok(());
        }
        let holders = self.holders(&fields, is_item);
        for (name, value) in fields.iter() {
            let is_holder = holders.iter().any(|holder| holder.0 == name);
            if holders.is_empty() {
                self.flatten("", name, value, Origin::Row, depth)?;
            } else if !is_holder && !is_digest(name) && !is_list_of_objects(value.get()) {
                self.flatten("", name, value, Origin::Context, depth)?;
            }
        }
        if holders.is_empty() {
            self.add_row(value.get(), &[])?;
        }
        for (name, rows) in &holders {
            let inner = self.cells.len();
            if holders.len() > 1 {
                let mut column = "entry".to_owned();
                if self.cells.iter().any(|cell| cell.0 == column) {
                    column += &depth.to_string();
                }
                let name = Scalar::plain(Value::from_text(name));
                self.cells.push((column, name, Origin::Context));
            }
            self.rows(rows, depth + 1, false)?;
            self.cells.truncate(inner);
        }
        self.cells.truncate(outer);
        Ok(())
    }

    /// The fields of an object that hold rows. None if it is a row itself.
    fn holders<'f>(&self, fields: &'f Object<'a>, is_item: bool) -> Vec<(&'f str, &'a RawValue)> {
        if is_item && !fields.iter().any(|(_, value)| has_rows(value)) {
            return Vec::new();
        }
        let is_ranked = |key: &&str| self.is_measure(key) || *key == "status";
        let mut holders = Vec::from_iter(fields.iter().map(|(name, value)| (name, *value)));
        holders.retain(|(name, value)| {
            first_keys(value.get()).iter().any(is_ranked) && !is_digest(name)
        });
        // Objects are rows if they are all that there is, as in `{"naive": {..}, "tiled": {..}}`, or if they hold some.
        let first_key = |value: &'a RawValue| first_keys(value.get()).first().copied();
        let are_all = match &holders[..] {
            _ if is_item => false,
            [] => false,
            [(name, _)] => lists("results rows data runs benchmarks configs cache", name),
            [first, others @ ..] => others
                .iter()
                .all(|own| first_key(own.1) == first_key(first.1)),
        };
        // A list of samples beside their average is part of one row.
        let is_timed = is_item && fields.iter().any(|(name, _)| self.is_measure(name));
        let is_detail = |name: &str| is_timed && lists("samples times runs iterations", name);
        holders.retain(|(name, value)| (are_all || has_rows(value)) && !is_detail(name));
        holders
    }

    /// The cells of a list, or as pandas writes a column, of an object by row numbers.
    fn column(&self, value: &'a RawValue) -> Option<Vec<Scalar>> {
        match value.get().as_bytes().first()? {
            b'[' if !is_list_of_objects(value.get()) => self.parse(value).ok(),
            b'{' => {
                let cell = |(row, cell): (Text<'_>, _)| row.0.parse::<u64>().ok().map(|_| cell);
                let numbered: Fields<'a, Scalar> = self.parse(value).ok()?;
                numbered.0.into_iter().map(cell).collect()
            }
            _ => None,
        }
    }

    /// Reads an object that has a field for each column. False for any other.
    fn add_columns(&mut self, fields: &Object<'a>, object: &RawValue) -> Result<bool> {
        let column = |(name, value): (_, &&'a RawValue)| Some((name, self.column(value)?));
        let mut columns = Vec::from_iter(fields.iter().filter_map(column));
        let measure = columns.iter().find(|(name, _)| self.is_measure(name));
        let length = measure.map(|(_, cells)| cells.len());
        columns.retain(|(_, cells)| Some(cells.len()) == length);
        if columns.iter().all(|(name, _)| self.is_measure(name)) {
            return Ok(false);
        }
        for (name, value) in fields.iter() {
            if columns.iter().all(|column| column.0 != name) && !is_digest(name) {
                self.flatten("", name, value, Origin::Context, 0)?;
            }
        }
        for row in 0..length.unwrap_or(0) {
            let own = columns
                .iter()
                .map(|(name, cells)| (Text((*name).into()), cells[row].clone()));
            self.add_row(object.get(), &Vec::from_iter(own))?;
        }
        self.cells.clear();
        Ok(true)
    }

    /// `{"config": {"BM": 64}, "timing": {"median_ms": 2}}` has the columns `BM` and `timing.median_ms`.
    fn flatten(
        &mut self,
        parent: &str,
        name: &str,
        value: &'a RawValue,
        origin: Origin,
        depth: usize,
    ) -> Result<()> {
        let is_free = || self.cells.iter().all(|cell| cell.0 != name);
        let name = match parent.is_empty() || lists(HOLDERS, parent) && is_free() {
            true => name.to_owned(),
            false => format!("{parent}.{name}"),
        };
        let options = self.input.options;
        let has_it = |kernel: &Kernel| kernel.parameter(&name).is_some();
        let is_kept_whole =
            || options.role(&name).is_some() || options.kernels.values().any(has_it);
        if value.get().starts_with('{') && depth < DEEPEST && !is_kept_whole() {
            for (inner, value) in self.parse::<Object<'a>>(value)?.iter() {
                self.flatten(&name, inner, value, origin, depth + 1)?;
            }
            return Ok(());
        }
        limits::check(self.cells.len(), MOST_COLUMNS, "columns")?;
        self.cells.push((name, self.parse(value)?, origin));
        Ok(())
    }

    /// Most rows hold nothing but values, and are parsed once. False for any other, and for one with a fault.
    fn add_flat(&mut self, object: &'a str) -> Result<bool> {
        let mut inside = object.trim_start().bytes().skip(1);
        let is_flat = !inside.any(|byte| byte == b'{' || byte == b'[');
        match is_flat.then(|| serde_json::from_str(object)) {
            Some(Ok(Fields(own))) => self.add_row(object, &own).map(|()| true),
            _ => Ok(false),
        }
    }

    /// The row has the fields that are gathered, and its `own`.
    fn add_row(&mut self, object: &str, own: &[(Text<'_>, Scalar)]) -> Result<()> {
        let (line, table) = (self.lines.of(object), &mut self.table);
        self.input.begin_rows(1)?;
        table.begin_row(line)?;
        self.columns
            .resize(self.cells.len() + own.len(), usize::MAX);
        let gathered = self.cells.iter().map(|cell| (&*cell.0, &cell.1, cell.2));
        let own = own.iter().map(|cell| (&*cell.0.0, &cell.1, Origin::Row));
        let mut text = String::new();
        for ((name, scalar, origin), at) in gathered.chain(own).zip(&mut self.columns) {
            if table.columns.get(*at).is_none_or(|own| own.name != name) {
                *at = table.column(name).map_err(|error| error.at_line(line))?;
            }
            text.clear();
            _ = write!(text, "{}", scalar.value);
            table.columns[*at].origin = origin;
            table.set(*at, &text, scalar.stated);
        }
        Ok(())
    }
}
