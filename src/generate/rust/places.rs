//! The tree of places and the rules that lead to them, as Rust items.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::names::Names;
use crate::devices::{Clue, Level, Limits, Rule};
use crate::escape;
use crate::model::precision;
use crate::select::Table;

pub fn places(table: &Table, names: &Names, rules: &[Rule]) -> String {
    let (directory, tree) = (&table.directory, table.directory.tree());
    let (mut variants, mut nodes, mut keys) = (String::new(), String::new(), String::new());
    for ((id, place), name) in directory.all().zip(&names.places) {
        let parent = &names.places[place.parent.unwrap_or(id).index()];
        let (variant, title) = (format!("{name},"), escape::comment(&place.title()));
        let (level, tag) = (place.level, tree.tag(id).escape_ascii());
        variants += &format!("    {variant:48} // {title}\n");
        nodes += &format!("    (At::{parent} as u16, Level::{level:?}, b\"{tag}\"), // {name}\n");
    }
    for (key, place) in tree.keys {
        let (key, name) = (key.escape_ascii(), &names.places[usize::from(*place)]);
        keys += &format!("    (b\"{key}\", At::{name} as u16),\n");
    }
    format!(
        "/// Every place that a row can belong to.\n#[derive(Clone, Copy)]\n#[repr(u16)]\n#[rustfmt::skip]\npub enum At {{\n{variants}}}\n\n\
         /// Each place's parent, its level, and its device type or backend.\n#[rustfmt::skip]\n\
         static TREE: &[(u16, Level, &[u8])] = &[\n{nodes}];\n\n\
         /// The folded names, sorted.\n#[rustfmt::skip]\nstatic KEYS: &[(&[u8], u16)] = &[\n{keys}];\n\n\
         /// The catalogue's rules that can matter here: a clue, a vendor, patterns, and what a match means.\n#[rustfmt::skip]\n\
         pub static RULES: &[Rule] = &[\n{}];",
        String::from_iter(rules.iter().map(rule_line))
    )
}

/// The most that a fallback needs. Hardware that offers as much needs no rule about its limits.
pub fn demand(table: &Table) -> Limits {
    let mut most = Limits::new(0, 0);
    for source in &table.kernels {
        let route = |name: &String| Some((source.route(name)?.0, precision::bytes(name)));
        let routes = Vec::from_iter(table.precisions.iter().filter_map(route));
        for sheet in &source.sheets {
            // Only a fallback is held to the limits, and the built-in ones are not for processors.
            let fallbacks = sheet.rows.iter().filter(|row| {
                let place = table.directory.get(row.place);
                place.level != Level::Device && place.label.kind != "CPU"
            });
            let configs = fallbacks
                .flat_map(|row| row.candidates.iter().chain(&row.trials))
                .chain(&sheet.frontier);
            let asked = routes
                .iter()
                .filter(|route| route.0[0].precision == sheet.precision);
            let bytes = asked.map(|route| route.1).max().unwrap_or(0);
            for &config in BTreeSet::from_iter(configs) {
                let needs = sheet
                    .needs(&sheet.configs[config as usize], bytes)
                    .unwrap_or_default();
                let memory = needs.local_memory[0].max(needs.local_memory[1]);
                most.work_group = most.work_group.max(needs.work_group);
                most.local_memory = most.local_memory.max(memory.try_into().unwrap_or(u32::MAX));
            }
        }
        let mut formulas = source.kernel.formulas();
        most.async_mma |= formulas.any(|rule| rule.expr.uses_async_mma);
    }
    most
}

fn rule_line(rule: &Rule) -> String {
    let (clue, kind, limits) = (&rule.clue, &rule.kind, &rule.limits);
    let texts = [&rule.vendor, &rule.patterns, &rule.means].map(|text| escape::rust_string(text));
    let mut line = format!("    rule(Clue::{clue:?}, {})", texts.join(", "));
    if kind != "gpu" && *clue > Clue::Spelling {
        _ = write!(line, ".kind({})", escape::rust_string(kind));
    }
    if *limits != Limits::NONE {
        let [threads, bytes] = [limits.work_group, limits.local_memory].map(grouped);
        _ = write!(line, ".limits({threads}, {bytes}, {})", limits.async_mma);
    }
    line + ",\n"
}

/// A literal that clippy finds readable.
fn grouped(limit: u32) -> String {
    match limit {
        u32::MAX => "u32::MAX".to_owned(),
        0..10_000 => limit.to_string(),
        _ => {
            let digits = limit.to_string();
            let groups = digits.as_bytes().rchunks(3).rev();
            Vec::from_iter(groups.map(String::from_utf8_lossy)).join("_")
        }
    }
}
