//! Random kernels whose true times are known, the files that tuners would write of them, and random questions.

use std::fmt::Write;

const TUNED: [&str; 3] = ["NVIDIA A", "NVIDIA B", "Radeon C"];
const DEVICES: [&str; 6] = [
    "NVIDIA A",
    "NVIDIA B",
    "Radeon C",
    "NVIDIA New",
    "Radeon New",
    "Nobody",
];
const BACKENDS: [&str; 3] = ["", "Vulkan", "CUDA"];
const LAYOUTS: [&str; 3] = ["col", "row", "diagonal"];
const PRECISIONS: [&str; 3] = ["f32", "f64", "f16"];
const MATCHING: [&[&str]; 7] = [
    &[],
    &[],
    &["log"],
    &["at-most"],
    &["at-least"],
    &["log", "log"],
    &["first", "linear"],
];

/// A value for `A` and for `B`. In a run of one part, the other is 0.
pub type Config = [u64; 2];

/// An expression, and the same in Rust over a configuration, the size on `m`, and the bytes of an element.
pub type Rule = (&'static str, fn(Config, u64, u64) -> bool);

/// None rules out `A=1 B=1`, so a global row is always left. Those that name a size come last.
const CONSTRAINTS: [Rule; 4] = [
    ("A != 3", |[a, _], _, _| a != 3),
    ("A * B <= 12", |[a, b], _, _| a * b <= 12),
    ("A * bytes <= 24", |[a, _], _, bytes| a * bytes <= 24),
    ("size.m % B == 0", |[_, b], m, _| m % b == 0),
];
const BANS: [Rule; 5] = [
    ("A >= 4", |[a, _], _, _| a >= 4),
    ("B == 2", |[_, b], _, _| b == 2),
    ("A + B == 5", |[a, b], _, _| a + b == 5),
    ("B * bytes > 16", |[_, b], _, bytes| b * bytes > 16),
    ("size.m < 20 && A > 2", |[a, _], m, _| m < 20 && a > 2),
];

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }

    /// One of `all`, or more often nothing.
    fn seldom(&mut self, all: &[&'static str]) -> &'static str {
        if self.one_in(3) { self.pick(all) } else { "" }
    }
}

/// All that one device found for one problem and part.
pub struct Tuning {
    pub device: &'static str,
    pub backend: &'static str,
    pub precision: &'static str,
    pub layout: &'static str,
    pub size: Vec<u64>,
    pub part: usize,
    /// Each with the value of `U`, a parameter that is later removed, and its true time; none if it fails.
    pub times: Vec<(Config, u64, Option<f64>)>,
    pub winner: Option<Config>,
}

/// Empty fields are left open.
pub struct Scope {
    pub device: &'static str,
    pub vendor: &'static str,
    pub backend: &'static str,
    pub precision: &'static str,
    pub layout: &'static str,
}

#[derive(Debug)]
pub struct Question {
    pub device: &'static str,
    pub backend: &'static str,
    pub precision: &'static str,
    pub layout: &'static str,
    pub size: Vec<u64>,
    pub threads: Option<u64>,
    pub memory: Option<u64>,
    pub features: Option<&'static [&'static str]>,
}

pub struct Kernel {
    pub name: String,
    pub matching: &'static [&'static str],
    pub has_key: bool,
    pub parts: usize,
    is_renamed: bool,
    had_u: bool,
    pub constraints: Vec<Rule>,
    pub bans: Vec<(Rule, Scope)>,
    /// Each is for one device.
    pub pins: Vec<(Config, &'static str)>,
    pub tunings: Vec<Tuning>,
}

fn usable(rules: &'static [Rule], matching: &[&str]) -> &'static [Rule] {
    &rules[..rules.len() - usize::from(matching.is_empty())]
}

pub fn ban(matching: &[&str], has_key: bool, dice: &mut Dice) -> (Rule, Scope) {
    let (device, vendor) = dice.pick(&[
        ("", ""),
        ("", "NVIDIA"),
        ("", "AMD"),
        (TUNED[0], ""),
        (DEVICES[4], ""),
    ]);
    let scope = Scope {
        device,
        vendor,
        backend: dice.seldom(&BACKENDS),
        precision: dice.seldom(&PRECISIONS),
        layout: if has_key { dice.seldom(&LAYOUTS) } else { "" },
    };
    (dice.pick(usable(&BANS, matching)), scope)
}

impl Kernel {
    pub fn random(number: usize, dice: &mut Dice) -> Self {
        let matching = dice.pick(&MATCHING);
        let (has_key, parts) = (dice.one_in(2), 1 + usize::from(dice.one_in(3)));
        let mut kernel = Self {
            name: format!("k{number}"),
            matching,
            has_key,
            parts,
            is_renamed: dice.one_in(2),
            had_u: parts == 1 && dice.one_in(3),
            constraints: Vec::from_iter(
                usable(&CONSTRAINTS, matching)
                    .iter()
                    .copied()
                    .filter(|_| dice.one_in(3)),
            ),
            bans: Vec::from_iter((0..dice.below(4)).map(|_| ban(matching, has_key, dice))),
            pins: Vec::from_iter(
                dice.one_in(3)
                    .then(|| ([dice.pick(&[1, 2, 8]), 1], dice.pick(&DEVICES[..4]))),
            ),
            tunings: Vec::new(),
        };
        let backends = dice.pick(&[&BACKENDS[..1], &BACKENDS[1..2], &BACKENDS]);
        for _ in 0..4 + dice.below(20) {
            let asked = Question {
                device: dice.pick(&TUNED),
                backend: dice.pick(backends),
                precision: dice.pick(&["f32", "f32", "f64"]),
                layout: if has_key {
                    dice.pick(&LAYOUTS[..2])
                } else {
                    ""
                },
                size: Vec::from_iter(matching.iter().map(|_| dice.pick(&[2, 12, 16, 60, 720]))),
                ..kernel.question(dice)
            };
            for part in 0..parts {
                if !dice.one_in(6) {
                    kernel.tune(&asked, part, dice);
                }
                // Some device has run the least of all in every sheet.
                let base = Question {
                    device: "Base",
                    backend: backends[0],
                    size: asked.size.clone(),
                    ..asked
                };
                if dice.one_in(4)
                    || !kernel
                        .tunings
                        .iter()
                        .any(|t| t.device == "Base" && t.is_in(&base) && t.part == part)
                {
                    kernel.tune(&base, part, dice);
                }
            }
        }
        kernel
    }

    fn tune(&mut self, at: &Question, part: usize, dice: &mut Dice) {
        let is_known = |t: &Tuning| {
            t.is_in(at)
                && (t.device, t.backend, &t.size, t.part) == (at.device, at.backend, &at.size, part)
        };
        if self.tunings.iter().any(is_known) {
            return;
        }
        let all = (1..=8).flat_map(|a| (1..=4).map(move |b| [a, b]));
        let mut all = Vec::from_iter(all.map(|mut config| {
            config[1 - part] *= u64::from(self.parts == 1);
            config
        }));
        all.sort_unstable();
        all.dedup();
        let (is_base, rarity) = (at.device == "Base", 1 + dice.below(all.len() / 4));
        let winner = (!is_base && dice.one_in(6)).then(|| dice.pick(&all));
        let mut times = Vec::new();
        for (index, &config) in all.iter().enumerate().filter(|_| winner.is_none()) {
            for u in 1..=1 + u64::from(self.had_u) {
                let is_least = is_base && index == 0;
                let time =
                    (is_least || !dice.one_in(5)).then(|| 1.0 + dice.below(1_000_000) as f64 / 1e5);
                times.extend((is_least || dice.one_in(rarity)).then_some((config, u, time)));
            }
        }
        self.tunings.push(Tuning {
            device: at.device,
            backend: at.backend,
            precision: at.precision,
            layout: at.layout,
            size: at.size.clone(),
            part,
            times,
            winner,
        });
    }

    /// Half of them ask what some device was tuned for.
    pub fn question(&self, dice: &mut Dice) -> Question {
        let asked = Question {
            device: dice.pick(&DEVICES),
            backend: dice.pick(&BACKENDS),
            precision: dice.pick(&PRECISIONS),
            layout: if self.has_key {
                dice.pick(&LAYOUTS)
            } else {
                ""
            },
            size: Vec::from_iter(
                self.matching
                    .iter()
                    .map(|_| dice.pick(&[0, 2, 7, 12, 13, 18, 60, 300, 9000])),
            ),
            threads: dice.one_in(3).then(|| dice.below(12) as u64),
            memory: dice.one_in(3).then(|| dice.below(64) as u64),
            features: dice.pick(&[
                None,
                None,
                Some(&[][..]),
                Some(&["wide"][..]),
                Some(&["wide", "odd"][..]),
            ]),
        };
        if self.tunings.is_empty() || dice.one_in(2) {
            return asked;
        }
        let tuning = &self.tunings[dice.below(self.tunings.len())];
        Question {
            device: tuning.device,
            backend: if dice.one_in(5) {
                asked.backend
            } else {
                tuning.backend
            },
            precision: tuning.precision,
            layout: tuning.layout,
            size: if dice.one_in(4) {
                asked.size.clone()
            } else {
                tuning.size.clone()
            },
            ..asked
        }
    }

    /// What the kernel and its parameter `A` are called when they are tuned.
    pub fn first_names(&self) -> (String, &'static str) {
        match self.is_renamed {
            true => (format!("old_{}", self.name), "OLD"),
            false => (self.name.clone(), "A"),
        }
    }

    pub fn file(&self) -> String {
        let (name, a) = self.first_names();
        let axes = &["m", "n"][..self.matching.len()];
        let matching = Vec::from_iter(
            axes.iter()
                .zip(self.matching)
                .map(|(axis, rule)| format!("{axis} = '{rule}'")),
        );
        let constraints = Vec::from_iter(self.constraints.iter().map(|rule| rule.0));
        let text = format!(
            "axes = {axes:?}\nmatch = {{ {} }}\nconstraints = {constraints:?}\n{}\
             work_group_size = 'A * B'\nlocal_memory = 'B * bytes + 32 / max(A, 1)'\n\
             [requires]\nwide = 'A >= 6'\nodd = 'B == 3'\n[parameters]\nA = 'integer'\nB = 'integer'\n{}{}",
            matching.join(", "),
            if self.has_key {
                "keys = { layout = 'string' }\n"
            } else {
                ""
            },
            if self.had_u { "U = 'integer'\n" } else { "" },
            if self.parts == 2 {
                "[parts]\nP = ['A']\nQ = ['B']\n"
            } else {
                ""
            },
        );
        format!("name = '{name}'\n{}", text.replace('A', a))
    }

    /// A file for each run. Some tunings take two runs, of which the second had a slower or faster clock.
    pub fn tables(&self, dice: &mut Dice) -> Vec<String> {
        let (name, a) = self.first_names();
        let mut tables = Vec::new();
        for t in self
            .tunings
            .iter()
            .filter(|t| t.winner.is_some() || !t.times.is_empty())
        {
            let sizes = ["size.m", "size.n"]
                .into_iter()
                .zip(t.size.iter().map(u64::to_string));
            let labels = [
                ("kernel", &*name),
                ("device", t.device),
                ("backend", t.backend),
                ("precision", t.precision),
                ("key.layout", t.layout),
            ];
            let labels = labels
                .map(|(column, cell)| (column, cell.to_owned()))
                .into_iter()
                .chain(sizes);
            let labels = Vec::from_iter(labels.filter(|label| !label.1.is_empty()));
            let mut write = |rows: Vec<(Config, u64, String, &str)>| {
                let mut text = String::new();
                for (config, u, time, status) in rows {
                    let values = [
                        (a, config[0]),
                        ("B", config[1]),
                        ("U", u * u64::from(self.had_u)),
                    ];
                    let values = values
                        .into_iter()
                        .filter(|value| value.1 > 0)
                        .map(|(name, value)| (name, value.to_string()));
                    let cells = labels
                        .iter()
                        .cloned()
                        .chain(values)
                        .chain([("time_ms", time), ("status", status.to_owned())]);
                    let (header, cells): (Vec<_>, Vec<_>) = cells.unzip();
                    if text.is_empty() {
                        writeln!(text, "{}", header.join(",")).unwrap();
                    }
                    writeln!(text, "{}", cells.join(",")).unwrap();
                }
                tables.push(text);
            };
            if let Some(winner) = t.winner {
                write(vec![(winner, 1, String::new(), "winner")]);
                continue;
            }
            let shared = t.times.iter().position(|time| time.2.is_some());
            let runs = if shared.is_some() && self.parts == 1 {
                1 + dice.below(2)
            } else {
                1
            };
            let homes = Vec::from_iter(t.times.iter().map(|_| dice.below(runs + 1)));
            for run in 0..runs {
                let clock = if run == 0 {
                    1.0
                } else {
                    dice.pick(&[0.5, 3.5])
                };
                let is_in =
                    |at: &usize| Some(*at) == shared || homes[*at] == run || homes[*at] == runs;
                let row = |at: usize| match t.times[at] {
                    (config, u, Some(time)) => (config, u, (time * clock).to_string(), "ok"),
                    (config, u, None) => (config, u, String::new(), "failed"),
                };
                write((0..t.times.len()).filter(is_in).map(row).collect());
            }
        }
        tables
    }

    pub fn edits(&self) -> Vec<String> {
        let (name, (first, _)) = (&self.name, self.first_names());
        let edits = [
            (self.is_renamed, format!("rename parameter {first} OLD A")),
            (self.is_renamed, format!("rename kernel {first} {name}")),
            (self.had_u, format!("remove-parameter {name} U")),
        ];
        edits
            .into_iter()
            .filter(|edit| edit.0)
            .map(|edit| edit.1)
            .collect()
    }

    pub fn overrides(&self) -> String {
        let mut text = String::new();
        for ((rule, _), scope) in &self.bans {
            writeln!(
                text,
                "[[ban]]\nkernel = '{}'\nwhere = '{rule}'\nreason = 'x'",
                self.name
            )
            .unwrap();
            let fields = [
                ("device", scope.device),
                ("vendor", scope.vendor),
                ("backend", scope.backend),
                ("precision", scope.precision),
                ("key.layout", scope.layout),
            ];
            for (field, value) in fields.into_iter().filter(|field| !field.1.is_empty()) {
                writeln!(text, "{field} = '{value}'").unwrap();
            }
        }
        for ([a, b], device) in &self.pins {
            let params = format!("params = {{ A = {a}, B = {b} }}");
            writeln!(
                text,
                "[[pin]]\nkernel = '{}'\n{params}\ndevice = '{device}'\nreason = 'x'",
                self.name
            )
            .unwrap();
        }
        text
    }
}

impl Tuning {
    /// Whether it is of the precision and the key that are asked for.
    pub fn is_in(&self, asked: &Question) -> bool {
        (self.precision, self.layout) == (asked.precision, asked.layout)
    }
}
