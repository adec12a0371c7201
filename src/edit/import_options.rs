//! The options of an import by name, for the command line and for `[[source]]` alike.

use super::import_request::Import;
use crate::error::{Result, refuse};
use crate::import::parse_age;
use crate::model::{key_value, precision};
use crate::text;

/// One of [`Import::OPTIONS`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ImportOption {
    /// The flag without its dashes, which is also the key in `[[source]]`.
    pub name: &'static str,
    /// What stands for its value in a help text. It is empty for a switch, whose value is `true` or `false`.
    pub value_name: &'static str,
    /// Whether it may be given several times.
    pub repeats: bool,
    /// One line for people. It is empty for the options that describe a device or a problem, as other commands' do.
    pub help: &'static str,
}

impl ImportOption {
    const fn new(name: &'static str, value_name: &'static str) -> Self {
        Self {
            name,
            value_name,
            repeats: false,
            help: "",
        }
    }

    const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    const fn repeated(mut self) -> Self {
        self.repeats = true;
        self
    }
}

impl Import {
    /// All that [`option`](Self::option) takes.
    pub const OPTIONS: &[ImportOption] = &[
        ImportOption::new("from", "FORMAT")
            .help("The format, where the content does not show it"),
        ImportOption::new("kernel", "KERNEL")
            .help("Supplies or replaces the kernel's name, as the flags below do for their fields"),
        ImportOption::new("revision", "REVISION")
            .help("The revision of the kernel that was timed"),
        ImportOption::new("axes", "m,n,k")
            .repeated()
            .help("Names the sizes that rows are looked up by, most important first"),
        ImportOption::new("column", "NAME=ROLE")
            .repeated()
            .help("Says what a table's column is, as in gpu=device, Time=time_us, M=size.m or GFLOPS=rate; may be repeated"),
        ImportOption::new("encoding", "LABEL")
            .help("The files' encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]"),
        ImportOption::new("ignore", "COLUMN")
            .repeated()
            .help("Drops a column or parameter; may be repeated"),
        ImportOption::new("leave-out", "EXPRESSION")
            .repeated()
            .help("Leaves out a table's rows for which this holds, as in 'variant == \"cublas\"'; may be repeated"),
        ImportOption::new("within", "AGE")
            .help("Takes only the results that are at most this much older than their kernel's newest, as in 90s, 30m, 2h or 7d"),
        ImportOption::new("replace", "")
            .help("Make these runs the current ones, in place of the stored runs of their device and problem"),
        ImportOption::new("skip-bad", "")
            .help("Import the good files, and only warn of the broken ones"),
        ImportOption::new("device", "NAME"),
        ImportOption::new("vendor", "VENDOR"),
        ImportOption::new("type", "TYPE"),
        ImportOption::new("architecture", "ARCHITECTURE"),
        ImportOption::new("backend", "BACKEND"),
        ImportOption::new("precision", "PRECISION"),
        ImportOption::new("size", "AXIS=N,...").repeated(),
        ImportOption::new("key", "NAME=VALUE,...").repeated(),
    ];

    /// Sets one of [`OPTIONS`](Self::OPTIONS) from text, as its flag does.
    ///
    /// # Errors
    ///
    /// If there is no such option, or the values do not suit it.
    pub fn option(self, name: &str, values: &[impl AsRef<str>]) -> Result<Self> {
        let Some(option) = Self::OPTIONS.iter().find(|option| option.name == name) else {
            let names = Self::OPTIONS.iter().map(|option| option.name);
            return refuse(format!("unknown key `{name}`"), text::suggest(name, names));
        };
        if values.len() > 1 && !option.repeats {
            return refuse(format!("`{name}` takes a single value"), "give one");
        }
        values
            .iter()
            .map(AsRef::as_ref)
            .try_fold(self, |import, text| {
                let set = import.set(name, text);
                set.or_else(|wanted| {
                    refuse(
                        format!("`{name}`: cannot read `{text}`"),
                        format!("write {wanted}"),
                    )
                })
            })
    }

    /// The error says how to write the value.
    fn set(mut self, name: &str, text: &str) -> Result<Self, &'static str> {
        let (options, label) = (&mut self.options, text.trim().to_owned());
        let switch = || text.parse().or(Err("true or false"));
        let pairs = || text::assignments(text).ok_or("name=value");
        match name {
            "from" => self = self.format(text),
            "kernel" => self = self.kernel(text),
            "revision" => self = self.revision(text),
            "axes" => options.axes.extend(text.split(',').map(str::to_owned)),
            "column" => {
                let (name, role) = text
                    .rsplit_once('=')
                    .ok_or("NAME=ROLE, as in Time=time_us")?;
                self = self.column(name, role);
            }
            "encoding" => self = self.encoding(text),
            "ignore" => self.ignored.push(text.to_owned()),
            "leave-out" => self = self.leave_out(text),
            "within" => {
                self = self.within(parse_age(text).ok_or("a whole number and s, m, h or d")?)
            }
            "replace" => self.replace = switch()?,
            "skip-bad" => options.skip_bad = switch()?,
            "device" => options.device.name = label,
            "vendor" => options.device.vendor = label,
            "type" => options.device.kind = label,
            "architecture" => options.device.architecture = label,
            "backend" => options.backend = label,
            "precision" => options.precision = precision::canonical(text),
            "size" => {
                for (axis, size) in pairs()? {
                    let size = size.trim().parse();
                    self = self.size(axis, size.or(Err("whole numbers, as in m=8,n=8"))?);
                }
            }
            "key" => {
                for (name, value) in pairs()? {
                    options.keys.insert(name.to_owned(), key_value(&value));
                }
            }
            _ => unreachable!("a test sets each of the options"),
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::Import;

    #[test]
    fn each_option_takes_some_value() {
        for name in Import::OPTIONS.iter().map(|option| option.name) {
            let sets = |value| Import::new([""; 0]).option(name, &[value]).is_ok();
            assert!(["true", "a=1", "1s"].into_iter().any(sets), "{name}");
        }
    }
}
