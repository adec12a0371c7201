//! A scratch database to import text into.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::{BINARY, Project, assert_has, snapshot, succeed};

pub struct Db(pub Project);

/// A command line, with each word as it is.
fn line(words: &[&str], flags: &[&str]) -> String {
    words
        .iter()
        .chain(flags)
        .map(|word| format!("'{word}' "))
        .collect()
}

impl Db {
    pub fn new() -> Self {
        Self(Project::new())
    }

    /// A new database that holds one file.
    #[track_caller]
    pub fn with(name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Self {
        let db = Self::new();
        db.import(name, content, flags);
        db
    }

    #[track_caller]
    pub fn import_path(&self, path: impl AsRef<Path>, flags: &[&str]) {
        self.0
            .ok(&line(&["import", path.as_ref().to_str().unwrap()], flags));
    }

    #[track_caller]
    pub fn import(&self, name: &str, content: impl AsRef<[u8]>, flags: &[&str]) {
        self.0.write(name, content);
        self.import_path(name, flags);
    }

    /// Imports one file, and gives all that the import printed.
    #[track_caller]
    pub fn messages(&self, name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> String {
        self.0.write(name, content);
        self.0.fails(0, &line(&["import", name], flags))
    }

    /// Imports what is there. That must stop, and the command that it ends with must then work. Gives the message.
    #[track_caller]
    pub fn asks(&self, path: &str, flags: &[&str]) -> String {
        let before = self.files();
        let message = self.0.fails(2, &line(&["import", path], flags));
        assert_eq!(self.files(), before);
        let command = last_line(&message).strip_prefix("tunedb ").expect(&message);
        succeed(
            self.0
                .program("sh", "-c")
                .arg(format!("'{BINARY}' {command}")),
        );
        message
    }

    /// A new database that holds one file, which took the advised command. With that command's added flags.
    #[track_caller]
    pub fn advised(name: &str, content: &str, flags: &[&str]) -> (Self, String) {
        let db = Self::new();
        db.0.write(name, content);
        let message = db.asks(name, flags);
        let given = format!("tunedb import {name} {}", flags.join(" "));
        let added = last_line(&message)
            .trim_start_matches(given.trim())
            .trim()
            .to_owned();
        (db, added)
    }

    #[track_caller]
    pub fn lookup(&self, kernel: &str, device: &str, flags: &[&str]) -> Value {
        self.0
            .json(&line(&["lookup", kernel, "--device", device], flags))
    }

    /// The device's own row.
    #[track_caller]
    pub fn winner(&self, kernel: &str, device: &str, flags: &[&str]) -> Value {
        let answer = self.lookup(kernel, device, flags);
        assert_eq!(answer["level"], "device", "{answer}");
        answer["params"].clone()
    }

    /// The text of each file in the database.
    pub fn files(&self) -> BTreeMap<String, String> {
        let files = self.0.snapshot("data").into_iter();
        files
            .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
            .collect()
    }

    /// The lines below the header of every stored file with this name.
    pub fn records(&self, name: &str) -> Vec<String> {
        let files = self.files();
        let named = files
            .iter()
            .filter(|(path, _)| Path::new(path).ends_with(name));
        let lines = named.flat_map(|(_, text)| text.lines().skip(1));
        lines.map(str::to_owned).collect()
    }
}

pub fn last_line(text: &str) -> &str {
    text.lines().last().unwrap_or_default()
}

pub fn files_under(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let folder = folder.as_ref();
    snapshot(folder)
        .keys()
        .map(|name| folder.join(name))
        .collect()
}

/// The import must fail, say each of `words`, and change nothing.
#[track_caller]
pub fn assert_refused(name: &str, content: impl AsRef<[u8]>, flags: &[&str], words: &[&str]) {
    let db = Db::new();
    let before = db.files();
    db.0.write(name, content);
    assert_has(&db.0.fails(2, &line(&["import", name], flags)), words);
    assert_eq!(db.files(), before);
}

/// `edited`, under the same name and flags, must give the database that `clean` gives.
#[track_caller]
pub fn assert_same(name: &str, clean: &str, edited: impl AsRef<[u8]>, flags: &[&str]) {
    assert_ne!(
        clean.as_bytes(),
        edited.as_ref(),
        "the edit changed nothing"
    );
    let (clean, edited) = (Db::with(name, clean, flags), Db::with(name, edited, flags));
    assert_eq!(edited.files(), clean.files(), "{name}");
}

/// `A=1 B=2` as lookup's `params`.
pub fn params(settings: &str) -> Value {
    let setting = |word: &str| {
        let (name, value) = word.split_once('=').unwrap();
        (name.to_owned(), value.parse::<Value>().unwrap())
    };
    Value::Object(settings.split_whitespace().map(setting).collect())
}
