//! Writes an export.

use std::path::Path;

use crate::error::{Error, Result};
use crate::model::Value;
use crate::project;
use crate::select::{KernelTable, Ruling, Sheet, Table};
use crate::store::layout::{NO_PARENT, PLACES, SETTINGS, TABLE, kernel_path, rows_path};
use crate::store::records::Writer;
use crate::store::{Files, Transaction, settings_file, toml_text};

impl Table {
    /// Writes a small database that holds only this table and generates the same bytes. Returns its size in bytes.
    ///
    /// # Errors
    ///
    /// If the folder holds anything but an earlier export, or cannot be written.
    pub fn export(&self, folder: impl AsRef<Path>) -> Result<usize> {
        self.require_answers()?;
        let root = folder.as_ref();
        let settings = toml_text::exported(&self.contents.settings)?;
        let refusal = |cause: &str| {
            Error::new(cause)
                .in_file(root.display())
                .with_remedy("name a new folder")
        };
        if !root.join(SETTINGS).exists() {
            if project::entries(root).any(|name| !name.starts_with('.')) {
                return Err(refusal("the folder is not empty"));
            }
            crate::atomic::write(&root.join(SETTINGS), settings.as_bytes())?;
        }
        let transaction = Transaction::begin(root, &|| {})?;
        let old = transaction.files();
        let text = old.text(SETTINGS)?.unwrap_or_default();
        if !settings_file::is_exported(&text, &old.show(SETTINGS))? {
            let cause = "this database holds measurements, which an export would replace";
            return Err(refusal(cause));
        }
        for path in [
            old.entries("kernels", ".toml")?,
            old.entries(TABLE, ".csv")?,
        ]
        .concat()
        {
            transaction.put(&path, None)?;
        }
        let mut files = vec![
            (SETTINGS.to_owned(), settings.into()),
            (PLACES.to_owned(), places(self)),
        ];
        for own @ KernelTable { kernel, .. } in &self.with_trials()?.kernels {
            files.push((kernel_path(&kernel.name), kernel.text.clone().into()));
            files.push((rows_path(&kernel.name), rows(own)));
        }
        for (path, bytes) in &files {
            transaction.put(path, Some(bytes))?;
        }
        transaction.commit()?;
        Ok(files.iter().map(|(_, bytes)| bytes.len()).sum())
    }
}

fn spaced(numbers: &[impl ToString]) -> String {
    Vec::from_iter(numbers.iter().map(ToString::to_string)).join(" ")
}

/// The cells of a line that ends in a list.
fn with<'a>(start: &'a [&str], list: &'a [String]) -> impl Iterator<Item = &'a str> {
    start.iter().copied().chain(list.iter().map(String::as_str))
}

fn places(table: &Table) -> Vec<u8> {
    let mut out = Writer::new();
    for precision in &table.precisions {
        out.line(["precision", precision]);
    }
    for place in &table.directory.places {
        let (label, parent) = (
            &place.label,
            place.parent.map_or(NO_PARENT, |parent| parent.0),
        );
        let fields = [
            "place",
            place.level.as_str(),
            &parent.to_string(),
            &label.vendor,
            &label.kind,
            &label.architecture,
            &label.name,
            &place.backend,
        ];
        out.line(with(&fields, &place.spellings));
        if place.unstated {
            out.line(["unstated"]);
        }
    }
    out.line(["end"]);
    out.finish()
}

fn rows(table: &KernelTable) -> Vec<u8> {
    let (mut out, kernel) = (Writer::new(), &table.kernel);
    out.line(["parameters"].into_iter().chain(kernel.parameter_names()));
    for part in &table.untuned {
        out.line(["untuned", part]);
    }
    for (name, values) in kernel.parameter_names().zip(&table.strings) {
        for value in values {
            out.line(["string", name, value]);
        }
    }
    for own in &table.stand_ins {
        out.line(["stand-in", &own.precision, &own.source, own.from.as_str()]);
    }
    if let Some(Sheet { rules, .. }) = table.sheets.first() {
        for rule in &rules.on_sizes {
            let kind = if rule.is_ban { "ban" } else { "constraint" };
            out.line([kind, rule.expr.text()]);
        }
        if !rules.backend.is_empty() {
            out.line(["backend", &rules.backend]);
        }
    }
    for sheet in &table.sheets {
        write_sheet(sheet, &mut out);
    }
    out.line(["end"]);
    out.finish()
}

fn write_sheet(sheet: &Sheet, out: &mut Writer) {
    let frontier = spaced(&sheet.frontier);
    out.line(with(
        &["sheet", &sheet.precision, &sheet.measured, &frontier],
        &sheet.keys,
    ));
    for config in &sheet.configs {
        out.line(with(
            &["config"],
            &Vec::from_iter(config.iter().map(Value::to_string)),
        ));
    }
    for row in &sheet.rows {
        let (place, size) = (row.place.0.to_string(), spaced(&row.size));
        out.line([
            "row",
            &place,
            &size,
            row.origin.as_str(),
            &spaced(&row.candidates),
        ]);
        if !row.trials.is_empty() {
            out.line(["trials", &spaced(&row.trials)]);
        }
        if row.between > 0 {
            out.line(["between", &row.between.to_string()]);
        }
    }
    for mark in &sheet.marks {
        let (kind, fields) = match &mark.ruling {
            Ruling::Banned(configs) => ("banned", vec![spaced(configs)]),
            Ruling::Rule(rule) => ("holds", vec![rule.to_string()]),
            Ruling::Failed(size, configs) => ("failed", vec![spaced(configs), spaced(size)]),
            Ruling::Ran(configs) => ("known", vec![spaced(configs)]),
            Ruling::Lacks(features) => ("lacks", vec![features.to_string()]),
            // The rows tell that.
            Ruling::Winners => continue,
        };
        out.line(with(&[kind, &mark.place.0.to_string()], &fields));
        for (which, value) in &mark.conditions {
            out.line(["when", &which.to_string(), value]);
        }
    }
}
