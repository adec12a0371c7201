//! A scratch database to import text into.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Db(tempfile::TempDir);

impl Db {
    pub fn new() -> Self {
        let db = Self(tempfile::tempdir().unwrap());
        db.run(&["init"]).unwrap();
        db
    }

    /// A new database that holds one file.
    #[track_caller]
    pub fn with(name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Self {
        let db = Self::new();
        db.import(name, content, flags);
        db
    }

    /// Standard output, or for bad input the message.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tunedb"));
        let command = command.current_dir(self.0.path()).args(["--db", "db"]);
        let output = command.args(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        match output.status.code() {
            Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
            Some(2) => Err(message),
            status => panic!("status {status:?}: {message}"),
        }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn import_path(&self, path: impl AsRef<Path>, flags: &[&str]) {
        let path = path.as_ref().to_str().unwrap();
        if let Err(message) = self.run(&[&["import", path], flags].concat()) {
            panic!("{message}");
        }
    }

    #[track_caller]
    pub fn import(&self, name: &str, content: impl AsRef<[u8]>, flags: &[&str]) {
        self.write(name, content);
        self.import_path(name, flags);
    }

    #[track_caller]
    pub fn lookup(&self, kernel: &str, device: &str, flags: &[&str]) -> Value {
        let query = ["lookup", kernel, "--device", device, "--format", "json"];
        serde_json::from_str(&self.run(&[&query, flags].concat()).unwrap()).unwrap()
    }

    /// The device's own row.
    #[track_caller]
    pub fn winner(&self, kernel: &str, device: &str, flags: &[&str]) -> Value {
        let answer = self.lookup(kernel, device, flags);
        assert_eq!(answer["level"], "device", "{answer}");
        answer["params"].clone()
    }

    /// The text of each file in the database.
    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        let root = self.0.path().join("db");
        let read = |path: PathBuf| {
            let text = fs::read_to_string(&path).unwrap();
            (path.strip_prefix(&root).unwrap().to_owned(), text)
        };
        files_under(&root).into_iter().map(read).collect()
    }

    /// The lines below the header of every stored file with this name.
    pub fn records(&self, name: &str) -> Vec<String> {
        let files = self.files();
        let named = files.iter().filter(|(path, _)| path.ends_with(name));
        let lines = named.flat_map(|(_, text)| text.lines().skip(1));
        lines.map(str::to_owned).collect()
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).collect()
}

/// The import must fail, say each of `words`, and change nothing.
#[track_caller]
pub fn assert_refused(name: &str, content: impl AsRef<[u8]>, flags: &[&str], words: &[&str]) {
    let db = Db::new();
    let before = db.files();
    db.write(name, content);
    let message = db.run(&[&["import", name], flags].concat()).unwrap_err();
    for word in words {
        assert!(message.contains(word), "no `{word}` in: {message}");
    }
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
