//! The tree of places and the rules that lead to them, as Rust items.

use std::fmt::Write;

use super::names::Names;
use crate::devices::{Clue, Limits, Rule};
use crate::escape;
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
