//! A kernel's sheets as people read them: aligned rows, one a line.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::columns::Columns;
use super::names::Names;
use super::numbers::Numbers;
use crate::devices::{Level, PlaceId};
use crate::model::pairs;
use crate::select::{Origin, PackedRow, Sheet, Table};
use crate::{escape, naming};

/// The most sizes that share a line.
const SIZES: usize = 100;
/// Fewer lines than this are repeated, since a reader would rather see them than look them up.
const WORTH_SHARING: usize = 8;

#[derive(Serialize)]
pub struct SheetView<'a> {
    /// For constants' names, and for people.
    name: String,
    title: String,
    measured: &'a str,
    keys: &'a [String],
    /// The text of its rows.
    pub rows: String,
    /// What ties a lookup's numbers to those: the fields of its `Table`, and its `lines`.
    table: String,
    lines: [String; 2],
}

pub struct Sheets<'a> {
    pub table: &'a Table,
    pub names: &'a Names,
    pub columns: &'a Columns<'a>,
    pub key_names: Vec<&'a String>,
    pub numbers: Numbers<'a>,
    /// The first sheet in which a place has some lines.
    pub seen: FxHashMap<(PlaceId, String), String>,
}

fn note(row: &PackedRow) -> String {
    match row.origin {
        Origin::Measured | Origin::Winner => String::new(),
        origin => format!(" // {origin}"),
    }
}

impl<'a> Sheets<'a> {
    pub fn view(&mut self, sheet: &'a Sheet) -> SheetView<'a> {
        let mut name = self
            .names
            .precision(self.table, &sheet.precision)
            .to_owned();
        if !sheet.keys.is_empty() {
            let hash = naming::short_hash(&sheet.keys.join("\n"));
            name += &format!("_{}", hash.to_ascii_uppercase());
        }
        let keys = pairs(self.key_names.iter().zip(&sheet.keys));
        let mut title = format!("{} {keys}", sheet.precision).trim().to_owned();
        if sheet.measured != sheet.precision {
            title += &format!(", chosen from the measurements of {}", sheet.measured);
        }
        let mut values = vec![None; sheet.configs.len()];
        for row in &sheet.rows {
            values[row.candidates[0] as usize]
                .get_or_insert_with(|| self.columns.values(sheet.chosen(row)));
        }
        let values = Vec::from_iter(values.into_iter().map(Option::unwrap_or_default));
        let (rows, lines) = match sheet.rules.matching.len() {
            0 => (self.plain(sheet, &values), Default::default()),
            _ => self.by_size(sheet, &name, &values),
        };
        SheetView {
            title: escape::comment(&title),
            measured: self.names.precision(self.table, &sheet.measured),
            keys: &sheet.keys,
            rows,
            table: self.numbers.fields(sheet, &format!("ROWS_{name}")),
            lines: lines.map(|numbers| self.numbers.shared(numbers)),
            name,
        }
    }

    /// A line with the vendor and the type, if they are not those of the place before.
    fn heading(&self, place: PlaceId, previous: Option<PlaceId>) -> String {
        let directory = &self.table.directory;
        let vendor = |place: PlaceId| directory.enclosing(place, Level::Vendor);
        let heading = match vendor(place).map(|vendor| &directory.get(vendor).label) {
            _ if previous.map(vendor) == Some(vendor(place)) => return String::new(),
            Some(label) => escape::comment(format!("{} {}s", label.vendor, label.kind).trim()),
            None => "All other devices".to_owned(),
        };
        format!("\n    // {heading}")
    }

    fn plain(&self, sheet: &Sheet, values: &[String]) -> String {
        let (mut text, mut previous) = (String::new(), None);
        for row in &sheet.rows {
            let place = format!("{},", self.names.places[row.place.index()]);
            let (values, note) = (&values[row.candidates[0] as usize], note(row));
            text += &self.heading(row.place, previous.replace(row.place));
            text += &format!("\n    (At::{place:44} {values}),{note}");
        }
        text
    }

    /// A device shares its lines with the groups that have no other. Also gives which of these each block is, and
    /// which line each row.
    fn by_size(&mut self, sheet: &Sheet, name: &str, values: &[String]) -> (String, [Vec<u32>; 2]) {
        let (mut shares, mut blocks, mut rows) =
            (Vec::<(Vec<PlaceId>, String)>::new(), Vec::new(), Vec::new());
        for (number, block) in sheet.index.blocks.iter().enumerate() {
            let (text, lines) = self.lines(&sheet.rows[block.start..][..block.len], values);
            let order = sheet.index.order(number).iter();
            rows.extend(order.map(|row| lines[row - block.start]));
            match shares.last_mut() {
                Some((places, last))
                    if *last == text && self.table.directory.holds(block.place, places[0]) =>
                {
                    places.push(block.place)
                }
                _ => shares.push((vec![block.place], text)),
            }
            blocks.push(shares.len() as u32 - 1);
        }
        let (mut text, mut previous) = (String::new(), None);
        for (places, lines) in shares {
            let names = Vec::from_iter(places.iter().map(|at| &self.names.places[at.index()][..]));
            text += &self.heading(places[0], previous.replace(places[places.len() - 1]));
            text += &format!("\n    (&[At::{}], ", names.join(", At::"));
            let is_long = lines.matches('\n').count() >= WORTH_SHARING;
            text += &match is_long.then(|| {
                self.seen
                    .entry((places[0], lines.clone()))
                    .or_insert_with(|| name.to_owned())
            }) {
                Some(first) if first != name => {
                    format!("places::same_as(ROWS_{first}, At::{})),", names[0])
                }
                _ => format!("&[{lines}\n    ]),"),
            };
        }
        (text, [blocks, rows])
    }

    /// One place's lines, and the line of each row.
    fn lines(&self, rows: &[PackedRow], values: &[String]) -> (String, Vec<u32>) {
        let columns = self.columns;
        let others = |row: usize| columns.others(&rows[row].size);
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by(|&a, &b| others(a).cmp(others(b)));
        let alike = |&a: &usize, &b: &usize| {
            rows[a].candidates[0] == rows[b].candidates[0]
                && note(&rows[a]) == note(&rows[b])
                && others(a).eq(others(b))
        };
        let (mut text, mut lines) = (String::new(), vec![0; rows.len()]);
        for (line, shared) in (0..).zip(order.chunk_by(alike).flat_map(|run| run.chunks(SIZES))) {
            shared.iter().for_each(|&row| lines[row] = line);
            let first = &rows[shared[0]];
            let along = shared.iter().map(|&row| rows[row].size[columns.along]);
            let along = Vec::from_iter(along.map(|size| size.to_string())).join(", ");
            let (sizes, values) = (
                columns.sizes(&first.size),
                &values[first.candidates[0] as usize],
            );
            text += &format!("\n        ({sizes}{values}, &[{along}]),{}", note(first));
        }
        (text, lines)
    }
}
