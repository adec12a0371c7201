//! The tree of places and the rules that lead to them, as Rust items.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::names::Names;
use super::runtime::has_harness;
use crate::devices::{Clue, Level, Limits, Rule};
use crate::escape;
use crate::model::precision;
use crate::select::Table;

pub fn places(table: &Table, names: &Names, rules: &[Rule]) -> String {
    let (directory, tree) = (&table.directory, table.directory.tree());
    let (mut variants, mut nodes, mut keys) = (String::new(), String::new(), String::new());
    for ((id, place), name) in directory.all().zip(&names.places) {
        let parent = place
            .parent
            .map_or(name, |parent| &names.places[parent.index()]);
        _ = writeln!(
            variants,
            "    {:48} // {}",
            format!("{name},"),
            escape::comment(&place.title())
        );
        _ = writeln!(
            nodes,
            "    (At::{parent} as u16, Level::{:?}, b\"{}\"), // {name}",
            place.level,
            tree.tag(id).escape_ascii()
        );
    }
    for (key, place) in tree.keys {
        _ = writeln!(
            keys,
            "    (b\"{}\", At::{} as u16),",
            key.escape_ascii(),
            names.places[usize::from(*place)]
        );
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

/// The rules that can change an answer. Hardware that no configuration is too demanding for needs no limits.
pub fn rules(table: &Table) -> Vec<Rule> {
    let mut most = Limits::new(0, 0);
    for source in &table.kernels {
        let routes = table
            .precisions
            .iter()
            .filter_map(|name| Some((source.route(name)?.0, precision::bytes(name))));
        let routes = Vec::from_iter(routes);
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
        most.async_mma |= source
            .kernel
            .formulas()
            .any(|rule| rule.expr.uses_async_mma);
    }
    table.directory.needed_rules(most, has_harness(table))
}

fn rule_line(rule: &Rule) -> String {
    let Rule {
        clue,
        vendor,
        patterns,
        means,
        kind,
        limits,
        ..
    } = rule;
    let texts = [vendor, patterns, means].map(|text| escape::rust_string(text));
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

fn grouped(limit: u32) -> String {
    match limit {
        u32::MAX => "u32::MAX".to_owned(),
        0..10_000 => limit.to_string(),
        _ if limit < 1_000_000 => format!("{}_{:03}", limit / 1000, limit % 1000),
        _ => format!(
            "{}_{:03}_{:03}",
            limit / 1_000_000,
            limit / 1000 % 1000,
            limit % 1000
        ),
    }
}
