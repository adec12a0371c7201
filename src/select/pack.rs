//! Packs a sheet into the numbers that a lookup reads. The tool borrows them, and `generate` prints them.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::marks::{Marking, Ruling};
use super::sheet::Sheet;
use crate::devices::{Device, Level};
use crate::model::precision;
use crate::runtime::key::id;
use crate::runtime::lookup::{Candidates, Hit, lookup};
use crate::runtime::sizes::near;
use crate::runtime::table::{Mark, Needs, Question, Says, SizeRules, Table};

/// Lists and sizes, each once. Several sheets may share them.
#[derive(Clone)]
pub struct Pools {
    pub lists: Vec<u32>,
    pub sizes: Vec<u64>,
    list_starts: FxHashMap<Vec<u32>, u32>,
    size_starts: FxHashMap<Vec<u64>, u32>,
}

/// A sheet's own share of a [`Table`].
#[derive(Clone, Default)]
pub struct Arrays {
    pub places: Vec<u16>,
    pub rows: Vec<u32>,
    pub trials: Vec<u32>,
    pub frontier: u32,
    pub vetoes: Vec<Mark>,
    pub hints: Vec<Mark>,
    pub starts: Vec<u32>,
    pub varying: Vec<u8>,
    pub row_sizes: Vec<u32>,
}

impl Pools {
    pub fn new() -> Self {
        let list_starts = FxHashMap::from_iter([(Vec::new(), 0)]);
        Self {
            lists: vec![0],
            sizes: Vec::new(),
            list_starts,
            size_starts: FxHashMap::default(),
        }
    }

    fn list(&mut self, list: Vec<u32>) -> u32 {
        *self.list_starts.entry(list).or_insert_with_key(|list| {
            self.lists.push(list.len() as u32);
            self.lists.extend(list);
            (self.lists.len() - list.len() - 1) as u32
        })
    }

    fn size(&mut self, size: &[u64]) -> u32 {
        *self.size_starts.entry(size.to_vec()).or_insert_with(|| {
            self.sizes.extend(size);
            (self.sizes.len() - size.len()) as u32
        })
    }

    /// `numbers` are those that the sheet's configurations are to have; none for one that no lookup can give.
    pub fn pack(&mut self, sheet: &Sheet, numbers: &[Option<u32>], has_trials: bool) -> Arrays {
        let renumbered = |list: &[u32]| {
            Vec::from_iter(list.iter().filter_map(|&number| numbers[number as usize]))
        };
        let mut arrays = Arrays {
            frontier: self.list(renumbered(&sheet.frontier)),
            ..Arrays::default()
        };
        let (blocks, has_axes) = (&sheet.index.blocks, !sheet.rules.matching.is_empty());
        arrays
            .places
            .extend(blocks.iter().map(|block| block.place.0));
        if has_axes {
            arrays.starts.extend(
                blocks
                    .iter()
                    .map(|block| block.start as u32)
                    .chain([sheet.rows.len() as u32]),
            );
            arrays
                .varying
                .extend(blocks.iter().map(|block| block.varying));
        }
        for row in (0..sheet.rows.len()).map(|row| sheet.row(row)) {
            let mut list = renumbered(&row.candidates);
            list.insert(0, row.between as u32);
            arrays.rows.push(self.list(list));
            arrays
                .trials
                .extend(has_trials.then(|| self.list(renumbered(&row.trials))));
            arrays
                .row_sizes
                .extend(has_axes.then(|| self.size(&row.size)));
        }
        for Marking {
            place,
            conditions,
            ruling,
        } in &sheet.marks
        {
            let mut set = |configs: &[u32]| {
                let mut configs = renumbered(configs);
                configs.sort_unstable();
                self.list(configs)
            };
            let says = match ruling {
                Ruling::Banned(configs) => Says::Banned(set(configs)),
                Ruling::Rule(rule) => Says::Rule(*rule),
                Ruling::Failed(size, configs) => {
                    let configs = set(configs);
                    Says::Failed(self.size(size), configs)
                }
                Ruling::Ran(configs) => Says::Ran(set(configs)),
                Ruling::Winners => Says::Winners,
                Ruling::Lacks(features) => Says::Lacks(*features),
            };
            let when = self.list(
                conditions
                    .iter()
                    .flat_map(|(which, value)| [*which, id(value.as_bytes())])
                    .collect(),
            );
            let marks = if ruling.is_veto() {
                &mut arrays.vetoes
            } else {
                &mut arrays.hints
            };
            marks.push(Mark(place.0, when, says));
        }
        arrays
    }
}

/// A sheet packed for the tool's own lookups, in which each configuration is a class of its own.
#[derive(Clone)]
pub struct Packed {
    pools: Pools,
    arrays: Arrays,
    classes: Vec<u32>,
    /// By the size of an element.
    needs: Vec<OnceLock<Vec<Needs>>>,
}

impl SizeRules for Sheet {
    fn forbids(&self, rule: u32, config: u32, size: &[u64], bytes: u8) -> bool {
        self.rules.on_sizes[rule as usize].forbids(
            &self.configs[config as usize],
            bytes.into(),
            size,
        )
    }
}

impl Sheet {
    fn packed(&self) -> &Packed {
        self.packed.get_or_init(|| {
            let (mut pools, classes) = (Pools::new(), Vec::from_iter(0..self.configs.len() as u32));
            let arrays = pools.pack(
                self,
                &Vec::from_iter(classes.iter().copied().map(Some)),
                false,
            );
            Packed {
                pools,
                arrays,
                classes,
                needs: vec![OnceLock::new(); precision::MOST_BYTES as usize + 1],
            }
        })
    }

    pub fn backend(&self) -> u32 {
        id(self.rules.backend.as_bytes())
    }

    pub fn table(&self) -> Table<'_> {
        let Packed {
            pools,
            arrays,
            classes,
            ..
        } = self.packed();
        Table {
            places: &arrays.places,
            rows: &arrays.rows,
            trials: &arrays.trials,
            frontier: arrays.frontier,
            vetoes: &arrays.vetoes,
            hints: &arrays.hints,
            starts: &arrays.starts,
            varying: &arrays.varying,
            row_sizes: &arrays.row_sizes,
            sizes: &pools.sizes,
            matching: &self.rules.matching,
            near: if self.rules.matching.is_empty() {
                Table::EMPTY.near
            } else {
                near
            },
            lists: &pools.lists,
            classes,
            size_rules: self,
            backend: self.backend(),
        }
    }

    /// A question in the sheet's own precision and keys.
    pub fn question<'a>(
        &'a self,
        device: &'a Device,
        from: Level,
        size: &'a [u64],
    ) -> Question<'a> {
        self.question_in(&self.precision, device, from, size)
    }

    /// What each configuration needs. A formula without a value counts as 0; whoever shows the configuration reports it.
    pub fn needs_in(&self, precision: &str) -> &[Needs] {
        let bytes = precision::bytes(precision);
        let needs = |config: &Vec<_>| self.needs(config, bytes).unwrap_or_default();
        self.packed().needs[bytes as usize].get_or_init(|| self.configs.iter().map(needs).collect())
    }

    pub fn question_in<'a>(
        &'a self,
        precision: &str,
        device: &'a Device,
        from: Level,
        size: &'a [u64],
    ) -> Question<'a> {
        Question {
            device,
            from,
            size,
            keys: &[],
            bytes: precision::bytes(precision) as u8,
            needs: self.needs_in(precision),
        }
    }

    /// What a device gets, in the sheet's own precision and keys.
    pub fn lookup(&self, device: Device, from: Level, size: &[u64]) -> Hit {
        lookup(&self.table(), &self.question(&device, from, size))
    }

    pub fn candidates<'a>(&'a self, asked: &'a Question<'_>) -> impl Iterator<Item = Hit> {
        let table = self.table();
        let mut candidates = Candidates::new(&table, asked);
        std::iter::from_fn(move || candidates.next(&table, asked))
    }
}
