//! What a lookup reads of a kernel, as Rust: its configurations, what they need, and each sheet's table of numbers.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use crate::error::Result;
use crate::model::Value;
use crate::runtime::table::{Mark, Needs, Says};
use crate::select::{KernelTable, Pools, Sheet, Table};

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
            let lists = sheet
                .rows
                .iter()
                .flat_map(|row| [&row.candidates, &row.trials]);
            let used = FxHashSet::from_iter(lists.flatten().chain(&sheet.frontier));
            configs.extend(used.iter().map(|&&at| &sheet.configs[at as usize][..]));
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
        let formulas = self.source.kernel.formulas();
        Vec::from_iter(formulas.flat_map(|rule| rule.expr.key_tests(&sheet.keys)))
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
        let number =
            |config: &Vec<Value>| Some(self.configs.binary_search(&&config[..]).ok()? as u32);
        let numbers = Vec::from_iter(sheet.configs.iter().map(number));
        let own = self.pools.pack(sheet, &numbers, self.table.trials > 0);
        // Places go by name too, so that a new device changes no line about the others.
        let name = |&place: &u16| format!("At::{} as u16,", self.names.places[usize::from(place)]);
        let places = match own.starts.len() {
            0 => format!("&places::of::<_, {}>({rows})", own.places.len()),
            _ => format!("&[{}]", String::from_iter(own.places.iter().map(name))),
        };
        let fields = [
            ("places", places),
            ("rows", self.shared(own.rows)),
            ("trials", self.shared(own.trials)),
            ("frontier", own.frontier.to_string()),
            ("vetoes", self.marks(&own.vetoes)),
            ("hints", self.marks(&own.hints)),
            ("starts", self.shared(own.starts)),
            ("varying", array(own.varying)),
            ("classes", self.classes[&self.key_tests(sheet)].clone()),
            ("row_sizes", self.shared(own.row_sizes)),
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
                let needs = sizes.iter().map(needs).collect::<Result<Vec<_>>>()?;
                numbers.push(*known.entry(needs).or_insert_with_key(|needs| {
                    classes.push(needs.clone());
                    classes.len() as u32 - 1
                }));
            }
            let text = self.shared(numbers);
            self.classes.insert(tests, text);
        }
        let list = |size: usize| {
            let needs = |class: &Vec<Needs>| {
                let (needs, features) = (class[size], self.features(class[size].features));
                let ([plain, with_async_mma], threads) = (needs.local_memory, needs.work_group);
                format!("needs({threads},[{plain},{with_async_mma}],{features}),")
            };
            classes.iter().map(needs).collect()
        };
        Ok((0..sizes.len()).map(list).collect())
    }
}
