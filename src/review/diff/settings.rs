//! What differs outside the rows, and may change an answer or a generated file all the same.

use std::collections::{BTreeMap, BTreeSet};

use super::side::{Side, whom};
use crate::model::{Kernel, Settings};
use crate::text;

/// The fields of a kernel's file that say something else. Comments and layout say nothing.
pub fn differing_fields(old: &Kernel, new: &Kernel) -> Vec<String> {
    if old.text == new.text {
        return Vec::new();
    }
    let [old, new] =
        [old, new].map(|kernel| toml::from_str::<toml::Table>(&kernel.text).unwrap_or_default());
    let names = BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter();
    names
        .filter(|&name| old.get(name) != new.get(name))
        .cloned()
        .collect()
}

/// A line for each, for people.
pub fn other_changes(sides: &[Side<'_>; 2]) -> Vec<String> {
    let [old, new] = sides.each_ref().map(|side| &side.table.contents);
    // An export has its settings and overrides in its rows.
    if old.settings.exported != new.settings.exported {
        return Vec::new();
    }
    // Before its first commit, a database has no settings to differ from.
    let mut lines = if old.settings.text.is_empty() || new.settings.text.is_empty() {
        Vec::new()
    } else {
        settings([&old.settings, &new.settings])
    };
    for (verb, here, there) in [("removed", old, &sides[1]), ("added", new, &sides[0])] {
        let names = Vec::from_iter(
            here.kernels
                .keys()
                .filter(|name| there.kernel(name).is_none()),
        );
        if !names.is_empty() {
            lines.push(format!(
                "{} {verb}: {}",
                text::count(names.len(), "kernel"),
                text::some_of(&names, 20)
            ));
        }
    }
    for (name, kernel) in &new.kernels {
        if let Some(old) = sides[0].kernel(name) {
            lines.extend(of_kernel(old, kernel));
        }
    }
    for (side, verb) in sides.iter().zip(["removed", "added"]) {
        for ban in side.bans.values().flatten() {
            let whom = whom(&ban.scope);
            lines.push(format!(
                "Ban {verb}: {} `{}`{whom} ({})",
                ban.kernel, ban.rule.expr, ban.reason
            ));
        }
        for pin in side.pins.values().flatten() {
            let config = side
                .kernel(&pin.kernel)
                .map(|kernel| kernel.describe(&pin.config));
            let (config, whom) = (config.unwrap_or_default(), whom(&pin.scope));
            lines.push(format!(
                "Pin {verb}: {} {config}{whom} ({})",
                pin.kernel, pin.reason
            ));
        }
    }
    lines.extend(borrowings(sides));
    lines
}

fn of_kernel(old: &Kernel, new: &Kernel) -> Vec<String> {
    let (name, former) = (&new.name, &new.former);
    let mut lines = Vec::from_iter(
        (old.name != *name).then(|| format!("Kernel renamed: {} to {name}", old.name)),
    );
    let parameters = old
        .parameter_names()
        .map(|was| ("Parameter", was, former.parameter(was)));
    for (noun, was, is) in parameters.chain(
        old.axes
            .iter()
            .map(|was| ("Axis", &**was, former.axis(was))),
    ) {
        if noun == "Parameter" && new.parameter(is).is_none() {
            lines.push(format!("Parameter removed from {name}: {was}"));
        } else if was != is {
            lines.push(format!("{noun} renamed in {name}: {was} to {is}"));
        }
    }
    let added = new.parameter_names().filter(|is| {
        old.parameter_names()
            .all(|was| former.parameter(was) != *is)
    });
    lines.extend(added.map(|is| format!("Parameter added to {name}: {is}")));
    let mut fields = differing_fields(old, new);
    fields.retain(|field| {
        lines.is_empty() || !["name", "parameters", "parts", "axes", "former"].contains(&&**field)
    });
    lines.extend(
        (!fields.is_empty())
            .then(|| format!("The file of kernel {name} changed: {}", fields.join(", "))),
    );
    lines
}

fn settings(sides: [&Settings; 2]) -> Vec<String> {
    let mut lines = Vec::new();
    let [old, new] = sides.map(|side| {
        [
            ("policy", side.policy.clone()),
            ("keep_within_percent", side.keep_within_percent.to_string()),
            ("runners_up", (!side.omits_runners_up).to_string()),
            ("trials", side.trials.to_string()),
            ("notice", side.notice.clone()),
        ]
    });
    for ((name, old), (_, new)) in old.iter().zip(&new).filter(|(old, new)| old != new) {
        lines.push(format!("Setting changed: {name}, from `{old}` to `{new}`"));
    }
    if sides[0].hardware != sides[1].hardware {
        lines.push("Setting changed: hardware".to_owned());
    }
    let [old, new] = sides.map(|side| {
        let outputs = side.outputs.iter().map(|output| {
            (
                "Output",
                format!("template `{}` into `{}`", output.template, output.out),
            )
        });
        let aliases = side
            .aliases
            .iter()
            .map(|(alias, name)| ("Alias", format!("`{alias}` for `{name}`")));
        BTreeSet::from_iter(outputs.chain(aliases))
    });
    for (verb, here, there) in [("removed", &old, &new), ("added", &new, &old)] {
        lines.extend(
            here.difference(there)
                .map(|(noun, what)| format!("{noun} {verb}: {what}")),
        );
    }
    lines
}

/// Precisions without data have no rows, so none shows that they now take another precision's.
fn borrowings([old, new]: &[Side<'_>; 2]) -> Vec<String> {
    let mut moved: BTreeMap<(&str, &str), [BTreeSet<&str>; 2]> = BTreeMap::new();
    for source in &new.table.kernels {
        let before = old
            .table
            .kernel(&source.kernel.name)
            .map_or(&[][..], |old| &old.stand_ins);
        for is in &source.stand_ins {
            if let Some(was) = before
                .iter()
                .find(|was| was.precision == is.precision && was.source != is.source)
            {
                let [precisions, kernels] = moved.entry((&was.source, &is.source)).or_default();
                precisions.insert(&is.precision);
                kernels.insert(&source.kernel.name);
            }
        }
    }
    let line = |((was, is), lists): ((&str, &str), [BTreeSet<&str>; 2])| {
        let [precisions, kernels] = lists.map(|list| text::some_of(&Vec::from_iter(list), 8));
        format!("Lookups in {precisions} now borrow from {is}, not {was}: {kernels}")
    };
    moved.into_iter().map(line).collect()
}
