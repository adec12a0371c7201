//! What an importer gets, and what it gives.

use std::collections::BTreeMap;

use super::limits;
use super::options::Options;
use super::shared::{Shared, Warning};
use crate::error::{Error, Result};
use crate::model::{DeviceInfo, Match, Parameter, Role, Run, Type, Value, key_value, precision};

/// The entry of a run's header that names the rate by which it is ranked. Its times are one over that rate.
pub const RATE: &str = "rate";

/// One tuner's file format.
pub struct Format {
    /// As `--from` takes it.
    pub name: &'static str,
    /// Whether the content is of this format, even if it is broken. Every file is asked, so this is quick.
    pub detect: fn(&Input<'_>) -> bool,
    /// No drafts means a file without results.
    pub read: fn(&Input<'_>) -> Result<Vec<Draft>>,
}

/// One file, unpacked and decoded.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// For messages. Folders and archives end in `/`.
    pub path: &'a str,
    pub text: &'a str,
    pub options: &'a Options,
    pub shared: &'a Shared,
}

impl<'a> Input<'a> {
    /// Without its text.
    pub fn new(path: &'a str, options: &'a Options, shared: &'a Shared) -> Self {
        Self {
            path,
            text: "",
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
    /// The format's files differ in their parameters, so one that some lack is optional.
    pub is_open: bool,
    /// How the tuner's own lookup matches each axis.
    pub matching: BTreeMap<String, Match>,
    /// A formula that the format's kernels are known to follow.
    pub local_memory: Option<&'static str>,
    /// The roles of columns that the kernel should remember.
    pub columns: BTreeMap<String, Role>,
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
    /// The file, for messages.
    pub path: String,
}

/// Names that tuners write when they do not know the device.
const USELESS_NAMES: [&str; 9] = [
    "", "x86_64", "amd64", "aarch64", "arm64", "i686", "unknown", "default", "none",
];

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

    /// Every text that would be stored.
    pub fn texts(&self) -> impl Iterator<Item = String> + '_ {
        let Run {
            header,
            measurements,
            ..
        } = &self.run;
        let header = header.iter().flat_map(|(name, value)| [name, value]);
        let values =
            (0..measurements.columns().len()).flat_map(|column| measurements.unusual(column));
        (self.labels().chain(header).cloned())
            .chain(values.map(|value| value.to_string()))
            .chain(self.unnamed.iter().map(Item::text))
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
        let no_device =
            !self.inherited && USELESS_NAMES.contains(&device.name.to_lowercase().as_str());
        require_names(no_device.then_some(&device.name), run.kernel.is_empty())?;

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
        run.measurements.tidy_columns();
        self.shape
            .declared
            .retain(|parameter| kept(&parameter.name));
        check_parameters(run)?;
        limits::check_names(run.sizes.len() + self.unnamed.len(), "sizes")?;
        limits::check_names(run.keys.len(), "keys")?;
        self.labels()
            .try_for_each(|label| limits::check_name(label).map(drop))?;
        input.path.clone_into(&mut self.path);
        Ok(self)
    }
}

/// The store holds one record a line, and git may rewrite line ends.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

fn require_names(useless_device: Option<&String>, no_kernel: bool) -> Result<()> {
    let device = useless_device.map(|name| match name.as_str() {
        "" => ("does not name its device".to_owned(), "--device NAME"),
        name => (
            format!("calls its device `{name}`, which names no product"),
            "--device NAME",
        ),
    });
    let kernel = no_kernel.then(|| ("does not name its kernel".to_owned(), "--kernel NAME"));
    let (causes, flags): (Vec<String>, Vec<&str>) = device.into_iter().chain(kernel).unzip();
    if causes.is_empty() {
        return Ok(());
    }
    Err(Error::new(format!("the file {}", causes.join(", and ")))
        .remedy(format!("pass {}", flags.join(" and "))))
}

fn check_parameters(run: &Run) -> Result<()> {
    let measurements = &run.measurements;
    if measurements.columns().is_empty() {
        return Err(Error::new("the measurements have no parameters").remedy(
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
        return Err(Error::new(format!("{name:?} cannot name a size or a key")).remedy("rename it"));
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
            .remedy("correct the file, or drop the parameter with --ignore"));
        }
    }
    Ok(())
}
