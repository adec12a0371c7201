//! The built-in files, one for each vendor. Lists of text are patterns, as `docs/devices.md` describes them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::patterns::compile;
use crate::model::Hardware;
use crate::runtime::clue::{Clue, Rule};
use crate::runtime::key::Key;

const FILES: [&str; 6] = [
    include_str!("nvidia.toml"),
    include_str!("amd.toml"),
    include_str!("intel.toml"),
    include_str!("qualcomm.toml"),
    include_str!("arm.toml"),
    include_str!("apple.toml"),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VendorFile {
    /// As it is shown.
    pub vendor: String,
    ids: Vec<u32>,
    spellings: Vec<String>,
    /// Words in a device's name that give the vendor away.
    brands: Vec<String>,
    /// Where a note starts, if it has no brackets.
    tails: Vec<String>,
    /// The end of a name that some drivers leave out.
    optional: Vec<String>,
    /// Names that many products share.
    generic: Vec<String>,
    /// Whether each note on a generic name stands for a product, and not only for an architecture.
    noted: bool,
    /// Names that are architectures.
    models: Vec<String>,
    /// The name that all of those go by, if there is one.
    models_go_by: String,
    /// More architectures that give the vendor away.
    architectures: Vec<String>,
    /// Architectures that are filed under another.
    synonyms: BTreeMap<String, String>,
    /// Notes that are architectures.
    pub spelled_notes: Vec<String>,
    /// What holds for an entry that gives no limit of its own.
    pub max_work_group: Option<u32>,
    pub max_local_memory: Option<u32>,
    /// Other names for a generation, such as WebGPU's.
    pub generations: BTreeMap<String, Vec<String>>,
    /// Within a generation, the commonest architecture comes first, and neighbours are most alike.
    pub hardware: Vec<Hardware>,
    /// Generations in which each model is an architecture: their patterns, in the same order.
    pub series: BTreeMap<String, Vec<String>>,
}

pub fn vendor_files() -> Vec<VendorFile> {
    #[derive(Deserialize)]
    struct Others {
        other: Vec<VendorFile>,
    }
    const TESTED: &str = "the built-in catalogue is valid";
    let others: Others = toml::from_str(include_str!("others.toml")).expect(TESTED);
    let files = FILES.map(|text| toml::from_str(text).expect(TESTED));
    files.into_iter().chain(others.other).collect()
}

impl VendorFile {
    pub fn key(&self) -> String {
        Key::squash(self.vendor.split(' ').next().unwrap_or_default()).to_string()
    }

    /// The rules that fold names, vendors and architectures.
    pub fn folding_rules(&self) -> Vec<Rule> {
        let vendor = self.key();
        let rule = |clue, patterns: &[String], means: &str| {
            let patterns = patterns.iter().map(|pattern| compile(pattern));
            Rule::new(clue, &vendor, patterns, &means.to_lowercase())
        };
        let ids = self.ids.iter().map(|id| format!("{id:#06x}$"));
        let synonyms = (self.synonyms.iter())
            .map(|(name, usual)| rule(Clue::Spelling, &[format!("{name}$")], usual));

        let mut spelled = [&self.architectures[..], &self.models].concat();
        let entries =
            (self.hardware.iter()).flat_map(|entry| [&entry.architecture, &entry.generation]);
        for name in entries.chain(self.generations.values().flatten()) {
            let is_listed = |pattern: &String| Key::squash(name).is(compile(pattern).as_bytes());
            if !name.is_empty() && !spelled.iter().any(is_listed) {
                spelled.push(format!("{name}$"));
            }
        }
        let rules = [
            rule(
                Clue::Vendor,
                &[self.spellings.clone(), ids.collect()].concat(),
                "",
            ),
            rule(Clue::Brand, &self.brands, ""),
            rule(Clue::Tail, &self.tails, ""),
            rule(Clue::Optional, &self.optional, ""),
            rule(
                Clue::Generic,
                &self.generic,
                if self.noted { "+" } else { "" },
            ),
            rule(Clue::Model, &self.models, &self.models_go_by),
        ];
        let last = rule(Clue::Spelling, &spelled, "");
        rules
            .into_iter()
            .chain(synonyms)
            .chain([last])
            .flatten()
            .collect()
    }
}
