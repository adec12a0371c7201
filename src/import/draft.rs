//! What an importer gets, and what it gives.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::options::Options;
use super::plain::Table;
use super::question::Change;
use super::shared::{Shared, Warning};
use super::{limits, private};
use crate::clblast::kernels::has_scores;
use crate::error::{Error, Result};
use crate::model::{
    DeviceInfo, Match, Measurements, Outcome, Parameter, Role, Run, Type, Value, key_value,
    precision,
};

/// The entry of a run's header that names what it is ranked by, if not a time. A rate is stored as one over it.
pub const RATE: &str = "rate";
/// The entry that tells a table's cards of one name apart.
pub const COMPUTE_UNITS: &str = "units";
/// The entry with a hash of the command that was timed.
pub const COMMAND: &str = "command";

/// What a file holds.
pub enum Found {
    /// None means a file without results.
    Runs(Vec<Draft>),
    /// Their columns are judged once every file is read.
    Tables(Vec<Table>),
    /// Tables in a folder that may be anything.
    Unproven(Vec<Table>),
}

/// One tuner's file format.
pub struct Format {
    /// As `--from` takes it.
    pub name: &'static str,
    /// Whether the content is of this format, even if it is broken. Every file is asked, so this is quick.
    pub detect: fn(&Input<'_>) -> bool,
    pub read: fn(&Input<'_>) -> Result<Found>,
}

/// One file, unpacked and decoded.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// For messages. Folders and archives end in `/`.
    pub path: &'a str,
    pub text: &'a str,
    /// The user named this very file, so it must be tuner output.
    pub is_named: bool,
    /// When it was written, in seconds.
    pub written: u64,
    pub options: &'a Options,
    pub shared: &'a Shared,
}

impl<'a> Input<'a> {
    /// Without its text.
    pub fn new(path: &'a str, options: &'a Options, shared: &'a Shared) -> Self {
        Self {
            path,
            text: "",
            is_named: false,
            written: 0,
            options,
            shared,
        }
    }

    pub fn warn(&self, code: &'static str, cause: impl Into<String>, remedy: impl Into<String>) {
        self.shared.warnings.add(Warning::new(code, cause, remedy));
    }

    /// A reader that can make many runs of one file calls this before each.
    pub fn begin_run(&self) -> Result<()> {
        self.shared.budget.runs_begun.spend(1)
    }

    /// The role that a flag gives to a column of this file. Asking notes that the flag had an effect.
    pub fn role(&self, column: &str) -> Option<&'a Role> {
        let role = self.options.role(column)?;
        self.shared.columns_met.add(column.to_lowercase());
        Some(role)
    }

    /// The file's name, without a `.gz`.
    pub fn name(&self) -> &str {
        let name = self.path.rsplit(['/', '\\']).next().unwrap_or_default();
        name.strip_suffix(".gz").unwrap_or(name)
    }
}

/// What a file shows of its kernel. It shapes the kernel's file, if the database has none yet.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// Those of the run's sizes that rows are looked up by, most important first.
    pub axes: Vec<String>,
    /// Keys that the format has, whether or not this run sets them.
    pub keys: BTreeMap<String, Type>,
    /// Parameters whose type the format states. The others get theirs from their values.
    pub declared: Vec<Parameter>,
    /// The parameters in the order of a table's columns.
    pub listed: Vec<String>,
    /// The format's files differ in their parameters, so one that some lack is optional.
    pub is_open: bool,
    /// How the tuner's own lookup matches each axis.
    pub matching: BTreeMap<String, Match>,
    /// A formula that the format's kernels are known to follow.
    pub local_memory: Option<&'static str>,
    /// The roles of columns that the kernel should remember.
    pub columns: BTreeMap<String, Role>,
    /// The expressions of `--leave-out`, which it should remember too.
    pub leave_out: Vec<String>,
    /// How the file was read; shown when its kernel is new.
    pub note: String,
}

impl Shape {
    /// The first value of a key gives it its type.
    pub fn add_key(&mut self, name: &str, value: &str) {
        let kind = value.parse::<bool>().map_or(Type::String, |_| Type::Bool);
        self.keys.entry(name.to_owned()).or_insert(kind);
    }
}

/// A part of a problem that a file gives without a name.
#[derive(Clone, Debug)]
pub enum Item {
    Size(u64),
    Key(String),
}

impl Item {
    pub fn text(&self) -> String {
        match self {
            Self::Size(size) => size.to_string(),
            Self::Key(text) => key_value(&one_line(text)),
        }
    }
}

/// A run as a file gave it, before it has met the database.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub device: DeviceInfo,
    pub run: Run,
    pub shape: Shape,
    /// `--axes` or the kernel's file names them.
    pub unnamed: Vec<Item>,
    /// Whether the unnamed sizes are axes even without `--axes`.
    pub tuned_by_size: bool,
    /// A table's fallback row: `device` has no name, and says which group it is for.
    pub inherited: bool,
    /// The file is a table with every device of its kernel and precision, so one that it lacks was withdrawn.
    pub is_from_table: bool,
    /// An earlier release read this file in another way, so the run may be stored under another id.
    pub is_reread: bool,
    /// Why the file is refused, unless the database has its runs already.
    pub objection: Option<Error>,
    /// The flags that the user must be asked about, each with its reason.
    pub advice: Vec<(Change, String)>,
    /// The device, precision and backend that the file gave, where a flag took their place.
    pub replaced: [String; 3],
    /// The folder that a cache keeps for this problem and this version of the kernel.
    pub cache_entry: Option<String>,
    /// The file, for messages, and when it was written.
    pub path: String,
    pub written: u64,
}

/// Whether it is a name that tuners write when they do not know the device, or the advice's placeholder.
fn is_useless(name: &str) -> bool {
    let useless = [
        "", "x86_64", "amd64", "aarch64", "arm64", "i686", "unknown", "default", "none", "name",
    ];
    useless
        .iter()
        .any(|useless| name.eq_ignore_ascii_case(useless))
}

impl Draft {
    /// `tuner` goes into the run's header.
    pub fn new(tuner: &str, kernel: &str, device: DeviceInfo) -> Self {
        let header = BTreeMap::from([("tuner".to_owned(), tuner.to_owned())]);
        Self {
            device,
            run: Run {
                kernel: kernel.to_owned(),
                header,
                ..Run::default()
            },
            ..Self::default()
        }
    }

    /// The names and labels that say what was run where.
    fn labels(&self) -> impl Iterator<Item = &String> {
        let Self { device, run, .. } = self;
        let labels = [
            &device.name,
            &device.vendor,
            &device.kind,
            &device.architecture,
            &run.kernel,
            &run.precision,
            &run.backend,
            &run.revision,
            &run.stage,
        ];
        let keys = run.keys.iter().flat_map(|(name, value)| [name, value]);
        labels
            .into_iter()
            .chain(keys)
            .chain(run.sizes.keys())
            .chain(run.measurements.columns())
    }

    /// The first text that would be stored and must not be, with the reason.
    pub fn unfit_text(&self) -> Option<(String, Error)> {
        let Run {
            header,
            measurements,
            ..
        } = &self.run;
        let header = header.iter().flat_map(|(name, value)| [name, value]);
        let mut names = self.labels().chain(header).chain(self.shape.columns.keys());
        let check = |text: &str, column| Some((text.to_owned(), unfit(text, column)?));
        let in_column = |(at, name)| {
            let mut seen = FxHashSet::default();
            measurements.unusual(at).find_map(|value| match value {
                Value::Text(text) if seen.insert(text.clone()) => check(&text, Some(name)),
                _ => None,
            })
        };
        let in_key = || {
            self.unnamed
                .iter()
                .find_map(|item| check(&item.text(), None))
        };
        names
            .find_map(|text| check(text, None))
            .or_else(in_key)
            .or_else(|| {
                measurements
                    .columns()
                    .iter()
                    .enumerate()
                    .find_map(in_column)
            })
    }

    pub fn why_no_device(&self) -> Option<String> {
        (!self.inherited && is_useless(&self.device.name)).then(|| {
            match self.device.name.as_str() {
                "" => "the input does not name its device".to_owned(),
                name => format!("the input calls its device `{name}`, which names no product"),
            }
        })
    }

    /// For a run that comes from no file, so that no flags can be advised.
    pub fn require_names(&self) -> Result<()> {
        let no_kernel = self
            .run
            .kernel
            .is_empty()
            .then(|| "the input does not name its kernel".to_owned());
        self.why_no_device().or(no_kernel).map_or(Ok(()), |cause| {
            Err(Error::new(cause).with_remedy("give it a name"))
        })
    }

    /// A time of zero was too short to measure. It says neither that the configuration won nor that it failed.
    fn leave_out_zeros(&mut self, input: &Input<'_>) {
        let (name, old) = (&self.run.kernel, &self.run.measurements);
        let is_zero = |row: &usize| old.outcomes()[*row] == Outcome::Time(0.0);
        let zeros = (0..old.len()).filter(is_zero).count();
        let has_scores = || {
            input
                .options
                .kernels
                .get(name)
                .map_or_else(|| has_scores(name), |kernel| kernel.score)
        };
        if zeros == 0 || has_scores() {
            return;
        }
        let mut kept = Measurements::new(old.columns().to_vec());
        for row in (0..old.len()).filter(|row| !is_zero(row)) {
            kept.push(
                &Vec::from_iter((0..old.columns().len()).map(|column| old.value(row, column))),
                old.outcomes()[row],
            );
        }
        let cause = format!(
            "{}: times of zero are left out of `{name}`, since they were too short to measure",
            input.path
        );
        input.warn(
            "zero-time",
            cause,
            "save the times with more digits, or time a larger problem",
        );
        (self.run.measurements, self.is_reread) = (kept, true);
    }

    /// Applies the flags, and refuses what cannot be stored.
    pub fn finish(mut self, input: &Input<'_>) -> Result<Self> {
        let (options, run, device) = (input.options, &mut self.run, &mut self.device);
        let unset = DeviceInfo::default();
        let flags = if self.inherited {
            &unset
        } else {
            &options.device
        };
        let own_precision =
            Some(precision::canonical(&run.precision)).filter(|own| own != precision::ANY);
        let own = [
            (
                Some(device.name.clone()).filter(|own| !is_useless(own)),
                &flags.name,
            ),
            (own_precision, &options.precision),
            (Some(run.backend.to_lowercase()), &options.backend),
        ];
        self.replaced = own.map(|(own, flag)| own.filter(|_| !flag.is_empty()).unwrap_or_default());
        for (field, flag) in [
            (&mut device.name, &flags.name),
            (&mut device.vendor, &flags.vendor),
            (&mut device.kind, &flags.kind),
            (&mut device.architecture, &flags.architecture),
            (&mut run.backend, &options.backend),
            (&mut run.kernel, &options.kernel),
            (&mut run.revision, &options.revision),
            (&mut run.precision, &options.precision),
        ] {
            *field = one_line(if flag.is_empty() { field } else { flag });
        }
        run.precision = precision::canonical(&run.precision);
        run.stage = one_line(&run.stage);
        run.source = one_line(input.name());
        run.keys.extend(options.keys.clone());
        run.keys = run
            .keys
            .iter()
            .map(|(name, value)| (one_line(name), key_value(&one_line(value))))
            .collect();
        for (name, value) in &run.keys {
            self.shape.add_key(name, value);
        }
        run.keys.retain(|_, value| !value.is_empty());
        if run.header.iter().any(|(name, value)| {
            name.contains(char::is_control) || value.contains(char::is_control)
        }) {
            run.header = run
                .header
                .iter()
                .map(|(name, value)| (one_line(name), one_line(value)))
                .collect();
        }
        run.header.retain(|_, value| !private::is_private(value));
        if !options.sizes.is_empty() {
            self.unnamed.retain(|item| matches!(item, Item::Key(_)));
        }
        for (axis, size) in &options.sizes {
            let own = run.sizes.keys().find(|own| own.eq_ignore_ascii_case(axis));
            let axis = own.unwrap_or(axis).clone();
            if run.sizes.insert(axis.clone(), *size).is_none() {
                self.shape.axes.push(axis);
            }
        }
        let kept =
            |name: &str| options.role(name) != Some(&Role::Ignore) || input.role(name).is_none();
        run.measurements.retain_columns(kept);
        self.leave_out_zeros(input);
        let run = &mut self.run;
        run.measurements.tidy_columns();
        self.shape
            .declared
            .retain(|parameter| kept(&parameter.name));
        if !run.measurements.is_empty() {
            check_parameters(run)?;
        }
        limits::check_names(run.sizes.len() + self.unnamed.len(), "sizes")?;
        limits::check_names(run.keys.len(), "keys")?;
        self.labels()
            .try_for_each(|label| limits::check_name(label).map(drop))?;
        (self.path, self.written) = (input.path.to_owned(), input.written);
        self.objection = self
            .unfit_text()
            .map(|unfit| unfit.1)
            .or(self.objection.take());
        Ok(self)
    }
}

/// Why a text must not be stored, if it must not. A parameter's value comes with its name.
pub fn unfit(text: &str, parameter: Option<&String>) -> Option<Error> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        let cause = format!("`{text}` has a byte that is not valid in the file's encoding");
        return Some(Error::new(cause).with_remedy("pass --encoding LABEL, such as windows-1252, gbk or shift_jis, or save the file as UTF-8"));
    }
    private::is_private(text).then(|| {
        let remedy = parameter.map_or("give it another name".to_owned(), |name| {
            format!("shorten it in the file, or pass --ignore {name}")
        });
        Error::new(format!("`{text}` looks private, and would be stored")).with_remedy(remedy)
    })
}

/// The store holds one record a line, and git may rewrite line ends.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

fn check_parameters(run: &Run) -> Result<()> {
    let measurements = &run.measurements;
    if measurements.columns().is_empty() {
        return Err(Error::new("the measurements have no parameters").with_remedy(
            "add a column for each parameter; --column NAME=parameter keeps one that was left out",
        ));
    }
    let odd = |text: &str| text.is_empty() || text.contains(char::is_control);
    if let Some(name) = run
        .sizes
        .keys()
        .chain(run.keys.keys())
        .find(|name| odd(name))
    {
        return Err(
            Error::new(format!("{name:?} cannot name a size or a key")).with_remedy("rename it")
        );
    }
    for (column, name) in measurements.columns().iter().enumerate() {
        if odd(name)
            || measurements
                .unusual(column)
                .any(|value| matches!(&value, Value::Text(text) if odd(text)))
        {
            return Err(Error::new(format!(
                "parameter {name:?} has no name, or a line break in its name or a value"
            ))
            .with_remedy("correct the file, or drop the parameter with --ignore"));
        }
    }
    Ok(())
}
