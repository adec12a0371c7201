//! Entry points for `fuzz/`. They exist only under `cargo fuzz`.

use std::sync::Mutex;

use crate::hash::StableHash;
use crate::import::{Input, Intake, Options, Shared};
use crate::model::expr::{Expr, Inputs};
use crate::model::{Contents, DeviceInfo, Parameter, Run, Type, Value};
use crate::store::{Memory, layout, save::save, toml_text};
use crate::{Database, Generator, Request, Source, edit, review, text};

/// The first line is the file's name. What imports must be stored, read back and generated.
pub fn import(bytes: &[u8]) {
    let text = text::decode(bytes);
    let (path, text) = text.split_once('\n').unwrap_or(("input", &text));
    let name = if path.len() % 2 == 0 { "X" } else { "" }.to_owned();
    let options = Options {
        kernel: name.clone(),
        device: DeviceInfo {
            name,
            ..DeviceInfo::default()
        },
        ..Options::default()
    };
    let shared = Shared::default();
    let input = Input {
        is_named: true,
        ..Input::new(path, &options, &shared)
    };
    let Ok(intake) = Intake::of_file(&input, text.as_bytes()).finish(&options, shared) else {
        return;
    };
    let mut contents = Contents::default();
    contents.settings.text = toml_text::settings("portable", 0);
    contents.overrides.text = toml_text::OVERRIDES.to_owned();
    let mut importing = edit::Importing::new(contents);
    let added = importing.add(intake, &edit::Import::new([""; 0]));
    added.expect("an empty database has no overrides");
    let contents = importing.contents;

    let files = Mutex::new(Memory::default());
    let put = |path: &str, bytes: Option<&[u8]>| {
        files
            .lock()
            .unwrap()
            .insert(path, bytes.unwrap_or_default());
        Ok(())
    };
    save(&Contents::default(), &contents, &put).expect("memory takes every file");
    let stored = Database::read(&*files.lock().unwrap(), &Source::new(""))
        .expect("what was imported must load");
    assert_eq!(stored.contents.runs().count(), contents.runs().count());
    for (device, run) in stored.contents.runs() {
        let mut again = Run::clone(run);
        again.seal(device);
        assert_eq!(again.id, run.id, "a run must come back as it went in");
    }
    use_up(&stored);
}

pub fn expression(bytes: &[u8]) {
    let kinds = [
        ("A", Type::INTEGER),
        ("B", Type::Integer("i64")),
        ("s", Type::String),
        ("f", Type::Float),
    ];
    let parameters = kinds.map(|(name, kind)| Parameter::new(name, kind));
    let config = ["0", "-9223372036854775808", "x", "0.5"].map(Value::from_text);
    let axes = ["m", "n"].map(str::to_owned);
    if let Ok(expr) = Expr::parse_with_sizes(&text::decode(bytes), &parameters, &axes) {
        _ = expr.evaluate_at(&config, 4, &[0, u64::MAX]);
        let inputs = Inputs {
            config: &config,
            ..Inputs::default()
        };
        expr.hash_settled(&[0, 2], &inputs, &mut StableHash::new());
    }
}

/// A database: files between zero bytes, each with its path as its first line.
pub fn store(bytes: &[u8]) {
    let mut files = Memory::default();
    // Without this file no database is used, and the fuzzer would seldom guess its name.
    files.insert(layout::OVERRIDES, b"");
    for file in bytes.split(|&byte| byte == 0) {
        let end = file
            .iter()
            .position(|&byte| byte == b'\n')
            .unwrap_or(file.len());
        files.insert(
            &String::from_utf8_lossy(&file[..end]),
            file.get(end + 1..).unwrap_or_default(),
        );
    }
    _ = review::check::check_files(
        &files,
        &Source::new(""),
        &|database, _| Ok(database.clone()),
    );
    if let Ok(database) = Database::read(&files, &Source::new("")) {
        use_up(&database);
    }
}

fn use_up(database: &Database) {
    let Ok(table) = database.select() else { return };
    for name in database.contents.kernels.keys() {
        _ = table.candidates(&Request::new(name));
    }
    _ = Generator::new().render(&table);
}
