//! All that an import must ask, gathered so that it stops once, with the command that would answer it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Options, ages, split_path};
use crate::error::Error;
use crate::model::Role;
use crate::text;

/// A change to the flags.
#[derive(Clone, Debug)]
pub enum Change {
    Column(String, Role),
    /// A column of sizes or of shapes, with the names that `--axes` is to give its numbers.
    Axes(String, Role, Vec<String>),
    /// `--kernel`, `--device`, `--precision` or `--backend`. An empty value takes the flag away.
    Flag(&'static str, String),
    LeaveOut(String),
    Within(Duration),
}

/// A change, and the reason for it.
pub type Advice = (Change, String);

#[derive(Default)]
pub struct Question {
    /// The user's flags, with the changes so far.
    pub options: Options,
    /// The files that it is about.
    pub files: BTreeSet<String>,
    /// Each column's name, a few of its values, and its role.
    pub overview: Vec<[String; 3]>,
    /// Why each column that is in doubt is.
    doubts: BTreeMap<String, String>,
    /// The doubts that are about no one column.
    causes: Vec<String>,
}

/// What the advice calls a device that only the user can name. It is refused as a name.
pub const PLACEHOLDER: &str = "NAME";

/// A kernel without a name may as well have its file's.
pub fn kernel_for(path: &str) -> Advice {
    let stem = split_path(path).1.split('.').next();
    let stem = stem.filter(|stem| stem.starts_with(char::is_alphabetic));
    let change = Change::Flag("--kernel", stem.unwrap_or("kernel").to_owned());
    (change, "the input does not name its kernel".to_owned())
}

impl Question {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            ..Self::default()
        }
    }

    /// Whether a flag for this column is advice, and not the user's word.
    pub fn is_advised(&self, column: &str) -> bool {
        self.doubts.contains_key(column)
    }

    pub fn add<'a>(&mut self, advice: Vec<Advice>, files: impl IntoIterator<Item = &'a String>) {
        self.files.extend(files.into_iter().cloned());
        let (options, mut settled) = (&mut self.options, BTreeSet::new());
        for (change, why) in advice {
            if let Change::Column(column, role) | Change::Axes(column, role, _) = &change {
                // A flag holds for every kernel. Where their guesses differ, nothing is pooled if the problem has the column.
                let is_weak = matches!(role, Role::Ignore | Role::Parameter(_))
                    && options.role(column) != Some(&Role::Ignore);
                if settled.insert(column.clone()) || !is_weak {
                    self.doubts.insert(column.clone(), why);
                    change.apply(options);
                }
            } else {
                self.causes
                    .extend((!self.causes.contains(&why)).then_some(why));
                change.apply(options);
            }
        }
    }

    /// None if there is nothing to ask. `given` are the user's flags.
    pub fn error(&self, given: &Options) -> Option<Error> {
        let first = self.files.first()?;
        let files = match self.files.len() {
            1 => first.clone(),
            count => format!("{first} and {}", text::count(count - 1, "other file")),
        };
        let mut causes = self.causes.clone();
        let mut help = vec!["check the command below, and run it"];
        if !self.doubts.is_empty() {
            let names = Vec::from_iter(self.doubts.keys().map(|name| format!("`{name}`")));
            let names = text::some_of(&names, 5);
            causes.push(format!("cannot tell the role of {names}"));
            help = vec![
                "each role with a ? is a guess: correct the command below where one is wrong, and run it; the kernel remembers the answer",
                "a parameter is chosen by tunedb, a size (--axes) or a key is given by the caller, and rows that differ only in an ignored column are repeats",
            ];
        }
        if self.options.device.name == PLACEHOLDER {
            help.push("put the device's name in place of NAME");
        }
        let message = causes.join(";\n  ") + &self.table();
        let remedy = format!("{}\n{}", help.join("\n        "), self.command(given));
        Some(Error::new(message).in_file(files).with_remedy(remedy))
    }

    fn table(&self) -> String {
        if self.overview.is_empty() {
            return String::new();
        }
        let mut lines = vec![(["column", "values", "role"].map(str::to_owned), "")];
        for mut cells in self.overview.iter().cloned() {
            let why = self.doubts.get(&cells[0]);
            cells[2].extend(why.map(|_| '?'));
            lines.push((cells, why.map_or("", String::as_str)));
        }
        let widths = |at: usize| lines.iter().map(move |line| line.0[at].chars().count());
        let [a, b, c] = [0, 1, 2].map(|at| widths(at).fold(0, usize::max).min(72));
        let show = |([name, values, role], why): &([String; 3], &str)| {
            let line = format!("    {name:a$}  {values:b$}  {role:c$}  {why}");
            format!("\n{}", line.replace(char::is_control, " ").trim_end())
        };
        lines.iter().map(show).collect()
    }

    /// The flags that advice can change, with their values. Columns are in the order of the overview.
    fn flags(&self, options: &Options) -> Vec<(&'static str, String)> {
        let within = options.within.map(ages::show);
        let mut flags = vec![
            ("--kernel", options.kernel.clone()),
            ("--device", options.device.name.clone()),
            ("--precision", options.precision.clone()),
            ("--backend", options.backend.clone()),
            ("--axes", options.axes.join(",")),
            ("--within", within.unwrap_or_default()),
        ];
        flags.retain(|(_, value)| !value.is_empty());
        let shown = || self.overview.iter().map(|line| &line[0]);
        let mut columns = Vec::from_iter(&options.columns);
        columns.sort_by_cached_key(|column| shown().take_while(|name| *name != column.0).count());
        flags.extend(columns.into_iter().map(|(name, role)| match role {
            Role::Ignore => ("--ignore", name.clone()),
            role => ("--column", format!("{name}={}", role.for_column(name))),
        }));
        let expressions = options.leave_out.iter().cloned();
        flags.extend(expressions.map(|expression| ("--leave-out", expression)));
        flags
    }

    /// The user's command with the changes. Without one, as in a program, just those.
    fn command(&self, given: &Options) -> String {
        let (old, new) = (self.flags(given), self.flags(&self.options));
        let going = Vec::from_iter(old.iter().filter(|flag| !new.contains(flag)));
        let coming = new.iter().filter(|flag| !old.contains(flag));
        let coming = coming.map(|(flag, value)| {
            let space = if value.starts_with('-') { '=' } else { ' ' };
            format!("{flag}{space}{}", quoted(value))
        });
        if given.command.is_empty() {
            let without = |flag: &&(&str, _)| format!("and without the old {}", flag.0);
            let changes = Vec::from_iter(coming.chain(going.iter().map(without)));
            return format!("        with {}", changes.join(" "));
        }
        let end = given.command.iter().take_while(|word| *word != "--");
        let (words, paths) = given.command.split_at(end.count());
        let (mut words, mut line) = (words.iter().peekable(), Vec::new());
        while let Some(word) = words.next() {
            let next = words.peek().map_or("", |next| next);
            let (flag, value) = word.split_once('=').unwrap_or((word, next));
            let is_it = |(own, old): &&(&str, String)| {
                *own == flag && column_in(flag, old) == column_in(flag, value)
            };
            if !going.iter().any(is_it) {
                line.push(quoted(word).into_owned());
            } else if flag == word {
                words.next();
            }
        }
        line.extend(coming);
        line.extend(paths.iter().map(|word| quoted(word).into_owned()));
        line.join(" ")
    }
}

impl Change {
    fn apply(self, options: &mut Options) {
        match self {
            Self::Column(column, role) => {
                options
                    .axes
                    .retain(|axis| !axis.eq_ignore_ascii_case(&column));
                options.columns.insert(column, role);
            }
            Self::Axes(column, Role::Shape, axes) => {
                Self::Column(column, Role::Shape).apply(options);
                options.axes.extend(axes);
            }
            Self::Axes(column, _, axes) => {
                options.columns.remove(&column);
                options.axes.retain(|axis| *axis != column);
                options.axes.extend(axes);
            }
            Self::Flag("--kernel", value) => options.kernel = value,
            Self::Flag("--device", value) => options.device.name = value,
            Self::Flag("--precision", value) => options.precision = value,
            Self::Flag(_, value) => options.backend = value,
            Self::LeaveOut(expression) if options.leave_out.contains(&expression) => {}
            Self::LeaveOut(expression) => options.leave_out.push(expression),
            Self::Within(age) => options.within = Some(age.min(options.within.unwrap_or(age))),
        }
    }
}

/// The column that a flag is about, if it is one that may be given for several.
fn column_in<'a>(flag: &str, value: &'a str) -> Option<&'a str> {
    match flag {
        "--column" => Some(value.rsplit_once('=')?.0),
        "--ignore" => Some(value),
        _ => None,
    }
}

/// One word of a shell's command. Double quotes work on Windows too, so they are used where they are safe.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| {
        c.is_ascii_alphanumeric() || "_-./,=:+@".contains(c) || cfg!(windows) && c == '\\'
    };
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if cfg!(windows) || !word.contains(['"', '$', '`', '\\', '!']) {
        format!("\"{}\"", word.replace('"', "\\\"")).into()
    } else {
        format!("'{}'", word.replace('\'', "'\\''")).into()
    }
}
