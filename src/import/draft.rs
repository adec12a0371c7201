//! A run as a file gave it, and the flags applied to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::question::Advice;
use super::{Input, Options, limits, private};
use crate::clblast::kernels::has_scores;
use crate::error::{Error, Result};
use crate::model::{DeviceInfo, Match, Measurements, Outcome, Parameter, Role, Run, Type, Value};
use crate::model::{key_value, precision};

/// The entry of a run's header that names what it is ranked by, if not a time. A rate is stored as one over it.
pub const RATE: &str = "rate";
/// The entry that tells a table's cards of one name apart.
pub const COMPUTE_UNITS: &str = "units";
/// The entry with a hash of the command that was timed.
pub const COMMAND: &str = "command";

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
    /// A file's drafts share one shape, until one of them changes it.
    pub fn edit(self: &mut Arc<Self>) -> &mut Self {
        Arc::make_mut(self)
    }

    /// The first value of a key gives it its type.
    pub fn add_key(self: &mut Arc<Self>, name: &str, value: &str) {
        if !self.keys.contains_key(name) {
            let kind = value.parse::<bool>().map_or(Type::String, |_| Type::Bool);
            self.edit().keys.insert(name.to_owned(), kind);
        }
    }

    /// Notes the type that a file states. A string stays one.
    pub fn declare(&mut self, name: &str, kind: Type) {
        match self.declared.iter_mut().find(|known| known.name == name) {
            Some(known) if known.kind == Type::String => {}
            Some(known) => known.kind = kind,
            None => self.declared.push(Parameter::new(name, kind)),
        }
    }

    /// Declares a parameter that some devices or files lack. `vendor` is the one that takes it, or `any`.
    pub fn declare_optional(&mut self, name: &str, kind: Type, vendor: &str) {
        let mut parameter = Parameter::new(name, kind);
        (parameter.optional, parameter.vendor) = (true, vendor.to_owned());
        self.declared.push(parameter);
    }
}

/// A part of a problem that a file gives without a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    pub shape: Arc<Shape>,
    /// `--axes` or the kernel's file names them.
    pub unnamed: Vec<Item>,
    /// Whether the unnamed sizes are axes even without `--axes`.
    pub tuned_by_size: bool,
    /// A table's fallback row: `device` has no name, and says which group it is for.
    pub inherited: bool,
    /// The file is a table with every device of its kernel and precision, so one that it lacks was withdrawn.
    pub is_from_table: bool,
    /// The file is a table of somebody's own, which they may correct by hand.
    pub is_editable: bool,
    /// An earlier release read this file in another way, so the run may be stored under another id.
    pub is_reread: bool,
    /// Why the file is refused, unless the database has its runs already.
    pub objection: Option<Error>,
    /// The flags that the user must be asked about.
    pub advice: Vec<Advice>,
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
    let mut useless = "x86_64 amd64 aarch64 arm64 i686 unknown default none name".split(' ');
    name.is_empty() || useless.any(|useless| name.eq_ignore_ascii_case(useless))
}

impl Draft {
    pub fn new(tuner: &str, kernel: &str) -> Self {
        let mut draft = Self::default();
        draft.run.kernel = kernel.to_owned();
        draft.note("tuner", tuner);
        draft
    }

    /// Adds an entry to the run's header.
    pub fn note(&mut self, name: &str, value: &str) {
        self.run.header.insert(name.to_owned(), value.to_owned());
    }

    /// The names and labels that say what was run where.
    fn labels(&self) -> impl Iterator<Item = &String> {
        let Self { device, run, .. } = self;
        let of_device = [
            &device.name,
            &device.vendor,
            &device.kind,
            &device.architecture,
        ];
        let of_run = [&run.kernel, &run.precision, &run.backend, &run.revision];
        let labels = of_device.into_iter().chain(of_run).chain([&run.stage]);
        let keys = run.keys.iter().flat_map(|(name, value)| [name, value]);
        let names = run.sizes.keys().chain(run.measurements.columns());
        labels.chain(keys).chain(names)
    }

    /// The first text that would be stored and must not be, with the reason.
    pub fn unfit_text(&self) -> Option<(String, Error)> {
        let (header, measurements) = (&self.run.header, &self.run.measurements);
        let check = |text: &str, column| unfit(text, column).map(|error| (text.to_owned(), error));
        let header = header.iter().flat_map(|(name, value)| [name, value]);
        let mut names = self.labels().chain(header).chain(self.shape.columns.keys());
        let mut items = self.unnamed.iter().map(Item::text);
        let mut columns = measurements.columns().iter().enumerate();
        let in_column = |(at, name)| {
            let mut seen = FxHashSet::default();
            measurements.unusual(at).find_map(|value| match value {
                Value::Text(text) if seen.insert(text.clone()) => check(&text, Some(name)),
                _ => None,
            })
        };
        names
            .find_map(|text| check(text, None))
            .or_else(|| items.find_map(|text| check(&text, None)))
            .or_else(|| columns.find_map(in_column))
    }

    pub fn why_no_device(&self) -> Option<String> {
        let name = &self.device.name;
        (!self.inherited && is_useless(name)).then(|| match name.as_str() {
            "" => "the input does not name its device".to_owned(),
            _ => format!("the input calls its device `{name}`, which names no product"),
        })
    }

    /// For a run that comes from no file, so that no flags can be advised.
    pub fn require_names(&self) -> Result<()> {
        let cause = match self.why_no_device() {
            Some(cause) => cause,
            None if self.run.kernel.is_empty() => "the input does not name its kernel".to_owned(),
            None => return Ok(()),
        };
        Err(Error::new(cause).with_remedy("give it a name"))
    }

    /// Applies the flags, and refuses what cannot be stored.
    pub fn finish(mut self, input: &Input<'_>) -> Result<Self> {
        self.set_labels(input.options);
        self.set_problem(input.options);
        let header = &mut self.run.header;
        let has_break = |text: &String| text.contains(char::is_control);
        if header.keys().chain(header.values()).any(has_break) {
            let entry = |(name, value): (&String, &String)| (one_line(name), one_line(value));
            *header = header.iter().map(entry).collect();
        }
        header.retain(|_, value| !private::is_private(value));
        if !input.options.columns.is_empty() {
            let is_ignored = |name: &str| input.options.role(name) == Some(&Role::Ignore);
            let is_kept = |name: &str| !is_ignored(name) || input.role(name).is_none();
            self.run.measurements.retain_columns(is_kept);
            self.shape.edit().declared.retain(|own| is_kept(&own.name));
        }
        self.leave_out_zeros(input);
        self.run.measurements.tidy_columns();
        if !self.run.measurements.is_empty() {
            check_parameters(&self.run)?;
        }
        limits::check_names(self.run.sizes.len() + self.unnamed.len(), "sizes")?;
        limits::check_names(self.run.keys.len(), "keys")?;
        for label in self.labels() {
            limits::check_name(label)?;
        }
        self.run.source = one_line(input.name());
        (self.path, self.written) = (input.path.to_owned(), input.written);
        if let Some((_, error)) = self.unfit_text() {
            self.objection = Some(error);
        }
        Ok(self)
    }

    fn set_labels(&mut self, options: &Options) {
        let (run, device, unset) = (&mut self.run, &mut self.device, DeviceInfo::default());
        let flags = Some(&options.device).filter(|_| !self.inherited);
        let flags = flags.unwrap_or(&unset);
        if !flags.name.is_empty() && !is_useless(&device.name) {
            self.replaced[0] = device.name.clone();
        }
        if !options.precision.is_empty() && precision::canonical(&run.precision) != precision::ANY {
            self.replaced[1] = precision::canonical(&run.precision);
        }
        if !options.backend.is_empty() {
            self.replaced[2] = run.backend.to_lowercase();
        }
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
    }

    fn set_problem(&mut self, options: &Options) {
        let run = &mut self.run;
        let key = |(name, value): (&String, &String)| (one_line(name), key_value(&one_line(value)));
        run.keys = run.keys.iter().chain(&options.keys).map(key).collect();
        for (name, value) in &run.keys {
            self.shape.add_key(name, value);
        }
        run.keys.retain(|_, value| !value.is_empty());
        for (axis, size) in &options.sizes {
            self.unnamed.retain(|item| matches!(item, Item::Key(_)));
            let own = run.sizes.keys().find(|own| own.eq_ignore_ascii_case(axis));
            let axis = own.unwrap_or(axis).clone();
            if run.sizes.insert(axis.clone(), *size).is_none() {
                self.shape.edit().axes.push(axis);
            }
        }
    }

    /// A time of zero was too short to measure. It says neither that the configuration won nor that it failed.
    fn leave_out_zeros(&mut self, input: &Input<'_>) {
        const ZERO: Outcome = Outcome::Time(0.0);
        let (name, old) = (&self.run.kernel, &self.run.measurements);
        let kernel = input.options.kernels.get(name);
        if !old.outcomes().contains(&ZERO) || kernel.map_or(has_scores(name), |own| own.score) {
            return;
        }
        let mut kept = Measurements::new(old.columns().to_vec());
        for row in (0..old.len()).filter(|&row| old.outcomes()[row] != ZERO) {
            let values = (0..old.columns().len()).map(|column| old.value(row, column));
            kept.push(&Vec::from_iter(values), old.outcomes()[row]);
        }
        let cause =
            format!("times of zero are left out of `{name}`, since they were too short to measure");
        let remedy = "save the times with more digits, or time a larger problem";
        input.warn("zero-time", &cause, remedy);
        (self.run.measurements, self.is_reread) = (kept, true);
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
    let is_odd = |text: &str| text.is_empty() || text.contains(char::is_control);
    let mut names = run.sizes.keys().chain(run.keys.keys());
    if let Some(name) = names.find(|name| is_odd(name)) {
        let cause = format!("{name:?} cannot name a size or a key");
        return Err(Error::new(cause).with_remedy("rename it"));
    }
    for (column, name) in measurements.columns().iter().enumerate() {
        let mut values = measurements.unusual(column);
        if is_odd(name) || values.any(|value| matches!(&value, Value::Text(text) if is_odd(text))) {
            let cause =
                format!("parameter {name:?} has no name, or a line break in its name or a value");
            let remedy = "correct the file, or drop the parameter with --ignore";
            return Err(Error::new(cause).with_remedy(remedy));
        }
    }
    Ok(())
}
