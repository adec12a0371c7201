//! All that an import must ask, gathered so that it stops once, with the command that would answer it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Options, ages};
use crate::error::Error;
use crate::model::Role;
use crate::text;

/// A change to the flags.
#[derive(Clone, Debug)]
pub enum Change {
    Column(String, Role),
    Axis(String),
    /// A column of shapes, with names for its sizes.
    Shape(String, Vec<String>),
    /// `--kernel`, `--device`, `--precision` or `--backend`. An empty value takes the flag away.
    Flag(&'static str, String),
    LeaveOut(String),
    Within(Duration),
}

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
pub fn kernel_for(path: &str) -> (Change, String) {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = name
        .split('.')
        .next()
        .filter(|stem| stem.starts_with(char::is_alphabetic));
    (
        Change::Flag("--kernel", stem.unwrap_or("kernel").to_owned()),
        "the input does not name its kernel".to_owned(),
    )
}

fn flags(options: &mut Options) -> [(&'static str, &mut String); 4] {
    [
        ("--kernel", &mut options.kernel),
        ("--device", &mut options.device.name),
        ("--precision", &mut options.precision),
        ("--backend", &mut options.backend),
    ]
}

impl Question {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            files: BTreeSet::new(),
            overview: Vec::new(),
            doubts: BTreeMap::new(),
            causes: Vec::new(),
        }
    }

    /// Whether a flag for this column is advice, and not the user's word.
    pub fn is_advised(&self, column: &str) -> bool {
        self.doubts.contains_key(column)
    }

    /// Each change comes with its reason.
    pub fn add(&mut self, advice: Vec<(Change, String)>, files: impl IntoIterator<Item = String>) {
        self.files.extend(files);
        let (options, mut settled) = (&mut self.options, BTreeSet::new());
        for (change, why) in advice {
            let (column, role, axes) = match change {
                Change::Column(column, role) => (column, Some(role), Vec::new()),
                Change::Shape(column, axes) => (column, Some(Role::Shape), axes),
                Change::Axis(column) => (column.clone(), None, vec![column]),
                other => {
                    match other {
                        Change::Flag(flag, value) => flags(options)
                            .into_iter()
                            .filter(|own| own.0 == flag)
                            .for_each(|own| own.1.clone_from(&value)),
                        Change::LeaveOut(expression)
                            if !options.leave_out.contains(&expression) =>
                        {
                            options.leave_out.push(expression)
                        }
                        Change::Within(age) => {
                            options.within =
                                Some(options.within.map_or(age, |other| other.min(age)))
                        }
                        _ => {}
                    }
                    self.causes
                        .extend((!self.causes.contains(&why)).then_some(why));
                    continue;
                }
            };
            // A flag holds for every kernel. Where their guesses differ, nothing is pooled if the problem has the column.
            let is_weak = matches!(role, Some(Role::Ignore | Role::Parameter(_)));
            if !settled.insert(column.clone())
                && is_weak
                && options.role(&column) != Some(&Role::Ignore)
            {
                continue;
            }
            options.axes.retain(|axis| {
                *axis != column && (role.is_none() || !axis.eq_ignore_ascii_case(&column))
            });
            options.axes.extend(axes);
            options.columns.remove(&column);
            options
                .columns
                .extend(role.map(|role| (column.clone(), role)));
            self.doubts.insert(column, why);
        }
    }

    /// None if there is nothing to ask. `given` are the user's flags.
    pub fn error(mut self, given: &Options) -> Option<Error> {
        let first = self.files.first()?;
        let files = match self.files.len() {
            1 => first.clone(),
            count => format!("{first} and {}", text::count(count - 1, "other file")),
        };
        let doubted = Vec::from_iter(self.doubts.keys().map(|name| format!("`{name}`")));
        let mut causes = std::mem::take(&mut self.causes);
        causes.extend(
            (!doubted.is_empty())
                .then(|| format!("cannot tell the role of {}", text::some_of(&doubted, 5))),
        );
        let mut help = vec!["check the command below, and run it"];
        if !doubted.is_empty() {
            help = vec![
                "each role with a ? is a guess: correct the command below where one is wrong, and run it; the kernel remembers the answer",
            ];
            help.push("a parameter is chosen by tunedb, a size (--axes) or a key is given by the caller, and rows that differ only in an ignored column are repeats");
        }
        if self.options.device.name == PLACEHOLDER {
            help.push("put the device's name in place of NAME");
        }
        let message = causes.join(";\n  ") + &self.table();
        let remedy = format!("{}\n{}", help.join("\n        "), self.command(given));
        Some(Error::new(message).in_file(files).with_remedy(remedy))
    }

    fn table(&self) -> String {
        let line = |[name, values, role]: &[String; 3]| match self.doubts.get(name) {
            Some(why) => [
                name.clone(),
                values.clone(),
                format!("{role}?"),
                why.clone(),
            ],
            None => [name.clone(), values.clone(), role.clone(), String::new()],
        };
        let heading = ["column", "values", "role", ""].map(str::to_owned);
        let lines = Vec::from_iter(
            self.overview
                .first()
                .map(|_| heading)
                .into_iter()
                .chain(self.overview.iter().map(line)),
        );
        let width = |at: usize| {
            lines
                .iter()
                .map(|line| line[at].chars().count())
                .max()
                .unwrap_or(0)
                .min(72)
        };
        let [a, b, c] = [0, 1, 2].map(width);
        let show = |[name, values, role, why]: &[String; 4]| {
            let line = format!("    {name:a$}  {values:b$}  {role:c$}  {why}")
                .replace(char::is_control, " ");
            format!("\n{}", line.trim_end())
        };
        lines.iter().map(show).collect()
    }

    /// The user's command with the changes. Without one, as in a program, just those.
    fn command(&mut self, given: &Options) -> String {
        // Each flag that goes, with the start of its value; each that comes, with its value.
        let (mut going, mut coming) = (Vec::<(&str, String)>::new(), Vec::<(&str, String)>::new());
        let mut replace = |flag: &'static str, old: String, new: String| {
            if old != new {
                going.extend((!old.is_empty()).then(|| (flag, String::new())));
                coming.extend((!new.is_empty()).then_some((flag, new)));
            }
        };
        for ((flag, old), (_, new)) in flags(&mut given.clone())
            .into_iter()
            .zip(flags(&mut self.options))
        {
            replace(flag, old.clone(), new.clone());
        }
        let options = &self.options;
        replace("--axes", given.axes.join(","), options.axes.join(","));
        let [old, new] =
            [given, options].map(|options| options.within.map(ages::show).unwrap_or_default());
        replace("--within", old, new);
        let shown = self
            .overview
            .iter()
            .map(|line| &line[0])
            .filter(|name| self.doubts.contains_key(*name));
        let hidden = self
            .doubts
            .keys()
            .filter(|name| self.overview.iter().all(|line| line[0] != **name));
        for name in shown.chain(hidden) {
            going.extend(
                given
                    .columns
                    .contains_key(name)
                    .then(|| ("--column", format!("{name}="))),
            );
            coming.extend(options.columns.get(name).map(|role| match role {
                Role::Ignore => ("--ignore", name.clone()),
                role => ("--column", format!("{name}={}", role.for_column(name))),
            }));
        }
        coming.extend(
            options.leave_out[given.leave_out.len()..]
                .iter()
                .map(|expression| ("--leave-out", expression.clone())),
        );
        let spell = |(flag, value): &(&str, String)| {
            format!(
                "{flag}{}{}",
                if value.starts_with('-') { '=' } else { ' ' },
                quoted(value)
            )
        };
        let coming = coming.iter().map(spell);
        if given.command.is_empty() {
            let going = going
                .iter()
                .map(|(flag, _)| format!("and without the old {flag}"));
            return format!(
                "        with {}",
                Vec::from_iter(coming.chain(going)).join(" ")
            );
        }
        let end = given
            .command
            .iter()
            .position(|word| word == "--")
            .unwrap_or(given.command.len());
        let (mut words, mut line) = (given.command[..end].iter().peekable(), Vec::new());
        while let Some(word) = words.next() {
            let (flag, value) = word
                .split_once('=')
                .unwrap_or((word, words.peek().map_or("", |next| next)));
            if !going
                .iter()
                .any(|(own, start)| *own == flag && value.starts_with(start))
            {
                line.push(quoted(word).into_owned());
            } else if flag == word {
                words.next();
            }
        }
        line.extend(coming);
        line.extend(
            given.command[end..]
                .iter()
                .map(|word| quoted(word).into_owned()),
        );
        line.join(" ")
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
