//! A table as JSON: one object a measurement, in lines or in lists, at any depth.

use std::fmt::Write;

use serde_json::value::RawValue;

use super::names::{self, lists};
use super::recognise::{Likeness, likeness};
use super::table::{Origin, Table};
use crate::error::{Error, Result};
use crate::import::json::{self, Fields, Scalar};
use crate::import::{Format, Found, Input, json_text, limits, log};
use crate::model::Value;

pub const FORMAT: Format = Format {
    name: "jsonl",
    detect: |input| match likeness(&first_keys(input.text), input) {
        Likeness::Results => true,
        Likeness::Ranked => input.is_named,
        Likeness::None => false,
    },
    read: |input| Ok(Found::Tables(vec![table(input)?])),
};

/// The first objects may be failures, which need no time.
const OBJECTS_TRIED: usize = 100;
const TOKENS_TRIED: usize = 20_000;
const DEEPEST: usize = 8;

/// Objects whose fields are named well enough without the object's own name.
const HOLDERS: &str = "config configuration cfg params parameters kwargs args meta metadata problem shape \
    metrics measurements result results stats statistics summary";

/// The keys at the start of a JSON text, at any depth.
fn first_keys(text: &str) -> Vec<&str> {
    let start = json_text::records(text)
        .next()
        .map_or("", |first| &text[log::offset(text, first.0)..])
        .trim_start();
    let is_json = start.starts_with('{')
        || start
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_start().starts_with('{'));
    let (mut keys, mut previous) = (Vec::new(), "");
    for token in json_text::tokens(start).take(if is_json { TOKENS_TRIED } else { 0 }) {
        let key = std::mem::replace(&mut previous, token.text).trim_matches('"');
        if token.text == ":" && keys.len() <= limits::NAMES && !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}

/// If the text is a list of objects: the text from each of the first ones on.
pub fn first_objects(text: &str) -> impl Iterator<Item = &str> {
    let list = text
        .trim_start()
        .strip_prefix('[')
        .filter(|rest| rest.trim_start().starts_with('{'));
    let list = list.unwrap_or_default();
    let starts = json_text::tokens(list).filter(|token| token.depth == 1 && token.text == "{");
    starts
        .take(OBJECTS_TRIED)
        .map(move |token| &list[token.start..])
}

pub fn table(input: &Input<'_>) -> Result<Table> {
    let text = json_text::quote_non_finite(input.text);
    let mut reader = Reader {
        input,
        text: &text,
        table: Table::plain(),
        cells: Vec::new(),
        columns: Vec::new(),
        counted: (0, 1),
    };
    reader.table.is_typed = true;
    let first = json_text::records(&text)
        .next()
        .map_or("", |first| first.0.trim());
    let is_whole = |line: &str| {
        json_text::tokens(line)
            .last()
            .is_some_and(|last| last.depth == 0)
    };
    if first.starts_with('{') && is_whole(first) {
        for (line, number) in json_text::records(&text) {
            if !reader.add_flat(line)? {
                reader.rows(json::parse_line(line, number)?, 0, true)?;
            }
        }
    } else {
        reader.rows(json::parse(&text)?, 0, false)?;
    }
    reader.table.line = reader.table.lines.first().copied().unwrap_or(0);
    Ok(reader.table)
}

struct Reader<'a> {
    input: &'a Input<'a>,
    text: &'a str,
    table: Table,
    /// The fields of the objects that the reader is within, outermost first.
    cells: Vec<(String, Scalar, Origin)>,
    /// The columns of the last row, which are most often the next one's.
    columns: Vec<usize>,
    /// An offset, and its line.
    counted: (usize, usize),
}

fn holds_objects(value: &RawValue) -> bool {
    value
        .get()
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// Whether there is a list of objects anywhere in it.
fn has_rows(value: &RawValue) -> bool {
    let mut previous = "";
    json_text::tokens(value.get())
        .any(|token| std::mem::replace(&mut previous, token.text) == "[" && token.text == "{")
}

impl<'a> Reader<'a> {
    fn parse<T: serde::Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T> {
        json::within(self.text, value, Ok)
    }

    fn is_measure(&self, name: &str) -> bool {
        let options = self.input.options;
        options
            .role(name)
            .or(options.remembered(name))
            .map_or_else(|| names::hint(name).is_measure(), |role| role.is_measure())
    }

    fn is_ranked(&self, value: &RawValue) -> bool {
        first_keys(value.get())
            .iter()
            .any(|key| self.is_measure(key) || *key == "status")
    }

    /// Adds the rows in a list, or in an object: the object itself, unless it holds rows. An `item` is one of many.
    fn rows(&mut self, value: &'a RawValue, depth: usize, is_item: bool) -> Result<()> {
        if depth > DEEPEST {
            return Err(
                Error::new(format!("the rows lie more than {DEEPEST} levels deep"))
                    .with_remedy("save them as one list"),
            );
        }
        if value.get().starts_with('[') {
            let items: Vec<&RawValue> = self.parse(value)?;
            return items
                .into_iter()
                .try_for_each(|item| self.rows(item, depth + 1, true));
        }
        if self.add_flat(value.get())? {
            return Ok(());
        }
        let fields: Fields<'a, &'a RawValue> = self.parse(value)?;
        if depth == 0
            && fields
                .iter()
                .any(|(_, value)| value.get().starts_with(['[', '{']))
            && self.add_columns(&fields, value)?
        {
            return Ok(());
        }
        let is_nested = |value: &RawValue| value.get().starts_with('{') || holds_objects(value);
        let mut holders = Vec::new();
        let is_row = !fields.iter().any(|(_, value)| is_nested(value))
            || is_item && !fields.iter().any(|(_, value)| has_rows(value));
        if !is_row {
            let nested = fields.iter().filter(|(name, value)| {
                is_nested(value) && !is_digest(name) && self.is_ranked(value)
            });
            holders.extend(nested.map(|(name, value)| (name, *value)));
            // Objects are rows if they are all that there is, as in `{"naive": {..}, "tiled": {..}}`, or if they hold some.
            let is_map = !is_item
                && holders.len() > 1
                && holders.windows(2).all(|pair| {
                    first_keys(pair[0].1.get()).first() == first_keys(pair[1].1.get()).first()
                });
            let is_whole = !is_item
                && holders.len() == 1
                && lists(
                    "results rows data runs benchmarks configs cache",
                    holders[0].0,
                );
            // A list of samples beside their average is part of one row.
            let is_timed = is_item && fields.iter().any(|(name, _)| self.is_measure(name));
            let is_detail = |name: &str| is_timed && lists("samples times runs iterations", name);
            holders.retain(|(name, value)| {
                (is_map || is_whole || has_rows(value)) && !is_detail(name)
            });
        }
        let (outer, origin) = (
            self.cells.len(),
            if holders.is_empty() {
                Origin::Row
            } else {
                Origin::Context
            },
        );
        for (name, value) in fields
            .iter()
            .filter(|(name, _)| holders.iter().all(|holder| holder.0 != *name))
        {
            if holders.is_empty() || !is_digest(name) && !holds_objects(value) {
                self.flatten("", name, value, origin, depth)?;
            }
        }
        if holders.is_empty() {
            self.add_row(value.get(), &Fields(Vec::new()))?;
        }
        for (name, rows) in &holders {
            let inner = self.cells.len();
            if holders.len() > 1 {
                let column = if self.cells.iter().any(|cell| cell.0 == "entry") {
                    format!("entry{depth}")
                } else {
                    "entry".to_owned()
                };
                self.cells.push((
                    column,
                    Scalar::plain(Value::from_text(name)),
                    Origin::Context,
                ));
            }
            self.rows(rows, depth + 1, false)?;
            self.cells.truncate(inner);
        }
        self.cells.truncate(outer);
        Ok(())
    }

    /// Reads an object that has a list for each column, or as pandas writes it, an object by row numbers. False for any other.
    fn add_columns(
        &mut self,
        fields: &Fields<'a, &'a RawValue>,
        object: &RawValue,
    ) -> Result<bool> {
        let cells = |value: &'a RawValue| match value.get().as_bytes().first() {
            Some(b'[') if !holds_objects(value) => self.parse::<Vec<Scalar>>(value).ok(),
            Some(b'{') => {
                let numbered = self.parse::<Fields<'a, Scalar>>(value).ok()?.0.into_iter();
                numbered
                    .map(|(row, cell)| row.0.parse::<u64>().ok().map(|_| cell))
                    .collect()
            }
            _ => None,
        };
        let Some(length) = fields
            .iter()
            .filter(|(name, _)| self.is_measure(name))
            .find_map(|(_, value)| Some(cells(value)?.len()))
        else {
            return Ok(false);
        };
        let columns = Vec::from_iter(fields.iter().map(|(name, value)| {
            (
                name,
                *value,
                cells(value).filter(|cells| cells.len() == length),
            )
        }));
        if !columns
            .iter()
            .any(|(name, _, cells)| cells.is_some() && !self.is_measure(name))
        {
            return Ok(false);
        }
        for (name, value, _) in columns
            .iter()
            .filter(|(name, _, cells)| cells.is_none() && !is_digest(name))
        {
            self.flatten("", name, value, Origin::Context, 0)?;
        }
        let outer = self.cells.len();
        for row in 0..length {
            let own = columns.iter().filter_map(|(name, _, cells)| {
                Some((
                    (*name).to_owned(),
                    cells.as_ref()?[row].clone(),
                    Origin::Row,
                ))
            });
            self.cells.extend(own);
            self.add_row(object.get(), &Fields(Vec::new()))?;
            self.cells.truncate(outer);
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
        let is_bare = parent.is_empty()
            || lists(HOLDERS, parent) && self.cells.iter().all(|cell| cell.0 != name);
        let name = if is_bare {
            name.to_owned()
        } else {
            format!("{parent}.{name}")
        };
        let options = self.input.options;
        let is_kept_whole = || {
            options.role(&name).is_some()
                || options
                    .kernels
                    .values()
                    .any(|kernel| kernel.parameter(&name).is_some())
        };
        if value.get().starts_with('{') && depth < DEEPEST && !is_kept_whole() {
            let fields: Fields<'a, &'a RawValue> = self.parse(value)?;
            return fields.iter().try_for_each(|(inner, value)| {
                self.flatten(&name, inner, value, origin, depth + 1)
            });
        }
        limits::check_columns(self.cells.len())?;
        let scalar = self.parse(value)?;
        self.cells.push((name, scalar, origin));
        Ok(())
    }

    /// Most rows hold nothing but values, and are parsed once. False for any other, and for one with a fault.
    fn add_flat(&mut self, object: &'a str) -> Result<bool> {
        let is_flat = !object
            .trim_start()
            .bytes()
            .skip(1)
            .any(|byte| byte == b'{' || byte == b'[');
        match is_flat.then(|| serde_json::from_str(object)) {
            Some(Ok(fields)) => self.add_row(object, &fields).map(|()| true),
            _ => Ok(false),
        }
    }

    /// The row has the fields that are gathered, and its `own`.
    fn add_row(&mut self, object: &str, own: &Fields<'_, Scalar>) -> Result<()> {
        let offset = log::offset(self.text, object).max(self.counted.0);
        let line = self.counted.1 + self.text[self.counted.0..offset].matches('\n').count();
        self.counted = (offset, line);
        self.input.shared.budget.rows_begun.spend(1)?;
        self.table
            .begin_row(line)
            .map_err(|error| error.at_line(line))?;
        self.columns
            .resize(self.cells.len() + own.0.len(), usize::MAX);
        let gathered = self
            .cells
            .iter()
            .map(|(name, scalar, origin)| (name.as_str(), scalar, *origin));
        let cells = gathered.chain(own.iter().map(|(name, scalar)| (name, scalar, Origin::Row)));
        let mut text = String::new();
        for ((name, scalar, origin), column) in cells.zip(&mut self.columns) {
            if self
                .table
                .columns
                .get(*column)
                .is_none_or(|known| known.name != name)
            {
                *column = self
                    .table
                    .column(name)
                    .map_err(|error| error.at_line(line))?;
            }
            text.clear();
            _ = write!(text, "{}", scalar.value);
            self.table.columns[*column].origin = origin;
            self.table.set(*column, &text, scalar.stated);
        }
        Ok(())
    }
}

/// `best_config` or `top_5` beside the rows repeats some of them.
fn is_digest(name: &str) -> bool {
    names::mentions(name, "best top fastest winner worst")
}
