//! What a lookup reads of a kernel, as Rust: its configurations, what they need, and each sheet's table of numbers.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::names::Names;
use crate::error::Result;
use crate::model::Value;
use crate::runtime::table::{Mark, Needs, Says};
use crate::select::{Arrays, KernelTable, Pools, Sheet, Table};

/// An array with more text than this gets a name, so that sheets can share it.
const WORTH_A_NAME: usize = 200;

pub struct Numbers<'a> {
    table: &'a Table,
    names: &'a Names,
    source: &'a KernelTable,
    /// The configurations' classes, by what the formulas make of a sheet's keys.
    classes: FxHashMap<Vec<bool>, String>,
    /// All that a lookup can give, sorted; and the same with the declared space.
    pub choices: Vec<&'a [Value]>,
    pub configs: Vec<&'a [Value]>,
    pub pools: Pools,
    /// The text of each `NUMBERS_n`.
    pub arrays: Vec<String>,
    known: FxHashMap<String, usize>,
}

/// An array's text.
pub fn array<N: itoa::Integer>(numbers: impl IntoIterator<Item = N>) -> String {
    let (mut text, mut buffer) = (String::from("&["), itoa::Buffer::new());
    for (index, number) in numbers.into_iter().enumerate() {
        text.push_str(match index {
            0 => "",
            _ if index % 64 == 0 => ",\n",
            _ => ",",
        });
        text.push_str(buffer.format(number));
    }
    text + "]"
}

impl<'a> Numbers<'a> {
    pub fn new(
        table: &'a Table,
        names: &'a Names,
        source: &'a KernelTable,
        space: &'a [Vec<Value>],
    ) -> Self {
        let mut configs = BTreeSet::new();
        for sheet in &source.sheets {
            let mut used = vec![false; sheet.configs.len()];
            let numbers = sheet
                .rows
                .iter()
                .flat_map(|row| row.candidates.iter().chain(&row.trials));
            numbers
                .chain(&sheet.frontier)
                .for_each(|&number| used[number as usize] = true);
            configs.extend(
                sheet
                    .configs
                    .iter()
                    .zip(used)
                    .filter(|(_, used)| *used)
                    .map(|(config, _)| &config[..]),
            );
        }
        let choices = configs.iter().copied().collect();
        configs.extend(space.iter().map(Vec::as_slice));
        Self {
            table,
            names,
            source,
            classes: FxHashMap::default(),
            choices,
            configs: configs.into_iter().collect(),
            pools: Pools::new(),
            arrays: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    pub fn shared(&mut self, numbers: Vec<u32>) -> String {
        let text = array(numbers);
        if text.len() <= WORTH_A_NAME {
            return text;
        }
        let index = *self.known.entry(text).or_insert_with_key(|text| {
            self.arrays.push(text.clone());
            self.arrays.len() - 1
        });
        format!("NUMBERS_{index}")
    }

    /// By name, since `generate --kernel` may leave this file behind while another kernel brings a feature.
    fn features(&self, bits: u32) -> String {
        let features = self.table.directory.features.iter().enumerate();
        let needed = features
            .filter(|(bit, _)| bits >> bit & 1 == 1)
            .map(|(_, name)| crate::escape::rust_string(name));
        match Vec::from_iter(needed) {
            names if names.is_empty() => "0".to_owned(),
            names => format!("places::features(&[{}])", names.join(", ")),
        }
    }

    fn key_tests(&self, sheet: &Sheet) -> Vec<bool> {
        self.source
            .kernel
            .formulas()
            .flat_map(|rule| rule.expr.key_tests(&sheet.keys))
            .collect()
    }

    fn marks(&self, marks: &[Mark]) -> String {
        let mark = |Mark(place, when, says): &Mark| {
            let says = match says {
                Says::Lacks(bits) => format!("Lacks({})", self.features(*bits)),
                other => format!("{other:?}"),
            };
            format!(
                "\n    table::Mark(At::{} as u16, {when}, table::Says::{says}),",
                self.names.places[usize::from(*place)]
            )
        };
        format!("&[{}]", String::from_iter(marks.iter().map(mark)))
    }

    /// The fields of a sheet's `Table` that are its own. `rows` is the name of its rows.
    pub fn fields(&mut self, sheet: &Sheet, rows: &str) -> String {
        let number = |config: &Vec<Value>| {
            self.configs
                .binary_search(&&config[..])
                .ok()
                .map(|at| at as u32)
        };
        let numbers = Vec::from_iter(sheet.configs.iter().map(number));
        let Arrays {
            places,
            rows: lists,
            trials,
            frontier,
            vetoes,
            hints,
            starts,
            varying,
            row_sizes,
        } = self.pools.pack(sheet, &numbers, self.table.trials > 0);
        // Places go by name too, so that a new device changes no line about the others.
        let places = match starts.len() {
            0 => format!("&places::of::<_, {}>({rows})", places.len()),
            _ => {
                let name =
                    |place: u16| format!("At::{} as u16,", self.names.places[usize::from(place)]);
                format!("&[{}]", String::from_iter(places.into_iter().map(name)))
            }
        };
        let fields = [
            ("places", places),
            ("rows", self.shared(lists)),
            ("trials", self.shared(trials)),
            ("frontier", frontier.to_string()),
            ("vetoes", self.marks(&vetoes)),
            ("hints", self.marks(&hints)),
            ("starts", self.shared(starts)),
            ("varying", array(varying)),
            ("classes", self.classes[&self.key_tests(sheet)].clone()),
            ("row_sizes", self.shared(row_sizes)),
        ];
        let set = fields.into_iter().filter(|(_, text)| text != "&[]");
        set.map(|(name, text)| format!("{name}: {text}, "))
            .collect()
    }

    /// Gives each configuration a class, and says for each of `sizes` of an element what each class needs. Each size
    /// comes with the sheets that are asked in it.
    pub fn classify(&mut self, sizes: &[(u64, Vec<&Sheet>)]) -> Result<Vec<String>> {
        let (mut classes, mut known) = (Vec::<Vec<Needs>>::new(), FxHashMap::default());
        for sheet in &self.source.sheets {
            let tests = self.key_tests(sheet);
            if self.classes.contains_key(&tests) {
                continue;
            }
            let mut numbers = Vec::new();
            for &config in &self.configs {
                let is_given = |other: &&Sheet| {
                    self.key_tests(other) == tests
                        && other.configs.iter().any(|known| known == config)
                };
                let needs = |(bytes, sheets): &(u64, Vec<&Sheet>)| match sheet.needs(config, *bytes)
                {
                    Err(_) if !sheets.iter().any(is_given) => Ok(Needs::default()),
                    needs => needs,
                };
                numbers.push(
                    *known
                        .entry(sizes.iter().map(needs).collect::<Result<Vec<_>>>()?)
                        .or_insert_with_key(|needs| {
                            classes.push(needs.clone());
                            classes.len() as u32 - 1
                        }),
                );
            }
            let text = self.shared(numbers);
            self.classes.insert(tests, text);
        }
        let list = |size: usize| {
            let needs = |class: &Vec<Needs>| {
                let Needs {
                    local_memory: [plain, with_async_mma],
                    work_group,
                    features,
                } = class[size];
                format!(
                    "needs({work_group},[{plain},{with_async_mma}],{}),",
                    self.features(features)
                )
            };
            classes.iter().map(needs).collect()
        };
        Ok((0..sizes.len()).map(list).collect())
    }
}
