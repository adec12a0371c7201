//! Writes an export.

use std::fs;
use std::path::Path;

use super::layout::{FOLDER, NO_PARENT, places_path, rows_path};
use crate::devices::Place;
use crate::error::{Error, Result};
use crate::model::Value;
use crate::select::{KernelTable, Marking, PackedRow, Ruling, StandIn, Table};
use crate::store::layout::{SETTINGS, kernel_path};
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
        let (root, settings) = (
            folder.as_ref(),
            toml_text::exported(&self.contents.settings),
        );
        let refusal = |cause: &str| {
            Error::new(cause)
                .in_file(root.display())
                .with_remedy("name a new folder")
        };
        if !root.join(SETTINGS).exists() {
            let mut entries = fs::read_dir(root).into_iter().flatten().flatten();
            if entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
                return Err(refusal("the folder is not empty"));
            }
            crate::atomic::write(&root.join(SETTINGS), settings.as_bytes())?;
        }
        let transaction = Transaction::begin(root, &|| {})?;
        let old = transaction.files();
        if !settings_file::is_exported(
            &old.text(SETTINGS)?.unwrap_or_default(),
            &old.show(SETTINGS),
        )? {
            return Err(refusal(
                "this database holds measurements, which an export would replace",
            ));
        }
        for folder in ["kernels", FOLDER] {
            for name in old
                .list(folder)?
                .iter()
                .filter(|name| name.ends_with(".toml") || name.ends_with(".csv"))
            {
                transaction.put(&format!("{folder}/{name}"), None)?;
            }
        }
        let mut files = files(self.with_trials()?.as_ref());
        let kernels = self.kernels.iter().map(|table| &table.kernel);
        files.extend(kernels.map(|kernel| (kernel_path(&kernel.name), kernel.text.clone().into())));
        files.push((SETTINGS.to_owned(), settings.into()));
        files
            .iter()
            .try_for_each(|(path, bytes)| transaction.put(path, Some(bytes)))?;
        transaction.commit()?;
        Ok(files.iter().map(|(_, bytes)| bytes.len()).sum())
    }
}

fn spaced(numbers: &[impl ToString]) -> String {
    numbers
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each file's path and bytes.
fn files(table: &Table) -> Vec<(String, Vec<u8>)> {
    let mut out = Writer::new();
    table
        .precisions
        .iter()
        .for_each(|precision| out.line(["precision", precision]));
    for Place {
        level,
        parent,
        label,
        backend,
        spellings,
        unstated,
    } in &table.directory.places
    {
        let parent = parent.map_or(NO_PARENT, |parent| parent.0).to_string();
        let fields = [
            "place",
            level.as_str(),
            &parent,
            &label.vendor,
            &label.kind,
            &label.architecture,
            &label.name,
            backend,
        ];
        out.line(
            fields
                .into_iter()
                .chain(spellings.iter().map(String::as_str)),
        );
        if *unstated {
            out.line(["unstated"]);
        }
    }
    out.line(["end"]);
    let kernels = table
        .kernels
        .iter()
        .map(|kernel| (rows_path(&kernel.kernel), write_kernel(kernel)));
    [(places_path(), out.finish())]
        .into_iter()
        .chain(kernels)
        .collect()
}

fn write_kernel(table: &KernelTable) -> Vec<u8> {
    let mut out = Writer::new();
    out.line(
        ["parameters"]
            .into_iter()
            .chain(table.kernel.parameter_names()),
    );
    table
        .untuned
        .iter()
        .for_each(|part| out.line(["untuned", part]));
    for (name, values) in table.kernel.parameter_names().zip(&table.strings) {
        values
            .iter()
            .for_each(|value| out.line(["string", name, value]));
    }
    for StandIn {
        precision,
        source,
        from,
    } in &table.stand_ins
    {
        out.line(["stand-in", precision, source, from.as_str()]);
    }
    for rule in table
        .sheets
        .iter()
        .take(1)
        .flat_map(|sheet| &sheet.rules.on_sizes)
    {
        out.line([
            if rule.is_ban { "ban" } else { "constraint" },
            rule.expr.text(),
        ]);
    }
    for sheet in table
        .sheets
        .iter()
        .take(1)
        .filter(|sheet| !sheet.rules.backend.is_empty())
    {
        out.line(["backend", &sheet.rules.backend]);
    }
    for sheet in &table.sheets {
        let fields = [
            "sheet",
            &sheet.precision,
            &sheet.measured,
            &spaced(&sheet.frontier),
        ];
        out.line(
            fields
                .into_iter()
                .chain(sheet.keys.iter().map(String::as_str)),
        );
        for config in &sheet.configs {
            out.line(
                ["config".to_owned()]
                    .into_iter()
                    .chain(config.iter().map(Value::to_string)),
            );
        }
        for PackedRow {
            place,
            size,
            origin,
            candidates,
            between,
            trials,
            reasons: _,
        } in &sheet.rows
        {
            out.line([
                "row",
                &place.0.to_string(),
                &spaced(size),
                origin.as_str(),
                &spaced(candidates),
            ]);
            if !trials.is_empty() {
                out.line(["trials", &spaced(trials)]);
            }
            if *between > 0 {
                out.line(["between", &between.to_string()]);
            }
        }
        for Marking {
            place,
            conditions,
            ruling,
        } in &sheet.marks
        {
            let fields = match ruling {
                Ruling::Banned(configs) => vec!["banned".to_owned(), spaced(configs)],
                Ruling::Rule(rule) => vec!["holds".to_owned(), rule.to_string()],
                Ruling::Failed(size, configs) => {
                    vec!["failed".to_owned(), spaced(configs), spaced(size)]
                }
                Ruling::Ran(configs) => vec!["known".to_owned(), spaced(configs)],
                Ruling::Lacks(features) => vec!["lacks".to_owned(), features.to_string()],
                // The rows tell that.
                Ruling::Winners => continue,
            };
            out.line(
                [&fields[0], &place.0.to_string()]
                    .into_iter()
                    .chain(&fields[1..]),
            );
            conditions
                .iter()
                .for_each(|(which, value)| out.line(["when", &which.to_string(), value]));
        }
    }
    out.line(["end"]);
    out.finish()
}
