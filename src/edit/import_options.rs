//! The options of an import by name, for the command line and for `[[source]]` alike. A new one is one more entry here.

use std::collections::BTreeMap;

use super::import_request::Import;
use crate::error::{Error, Result};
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
    set: fn(Import, &str) -> Result<Import>,
}

type Setter = fn(Import, &str) -> Result<Import>;

const fn once(
    name: &'static str,
    value_name: &'static str,
    help: &'static str,
    set: Setter,
) -> ImportOption {
    ImportOption {
        name,
        value_name,
        repeats: false,
        help,
        set,
    }
}

const fn repeated(
    name: &'static str,
    value_name: &'static str,
    help: &'static str,
    set: Setter,
) -> ImportOption {
    ImportOption {
        repeats: true,
        ..once(name, value_name, help, set)
    }
}

impl Import {
    /// All that [`option`](Self::option) takes.
    pub const OPTIONS: &[ImportOption] = &[
        once(
            "from",
            "FORMAT",
            "The format, where the content does not show it",
            |import, name| Ok(import.format(name)),
        ),
        once(
            "kernel",
            "KERNEL",
            "Supplies or replaces the kernel's name, as the flags below do for their fields",
            |import, name| Ok(import.kernel(name)),
        ),
        once(
            "revision",
            "REVISION",
            "The revision of the kernel that was timed",
            |import, name| Ok(import.revision(name)),
        ),
        repeated(
            "axes",
            "m,n,k",
            "Names the sizes that rows are looked up by, most important first",
            |mut import, names| {
                import
                    .options
                    .axes
                    .extend(names.split(',').map(str::to_owned));
                Ok(import)
            },
        ),
        repeated(
            "column",
            "NAME=ROLE",
            "Says what a table's column is, as in gpu=device, Time=time_us, M=size.m or GFLOPS=rate; may be repeated",
            |import, text| {
                let (name, role) = text
                    .rsplit_once('=')
                    .ok_or_else(|| misspelt(text, "NAME=ROLE, as in Time=time_us"))?;
                Ok(import.column(name, role))
            },
        ),
        once(
            "encoding",
            "LABEL",
            "The files' encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]",
            |import, label| Ok(import.encoding(label)),
        ),
        repeated(
            "ignore",
            "COLUMN",
            "Drops a column or parameter; may be repeated",
            |mut import, name| {
                import.ignored.push(name.to_owned());
                Ok(import)
            },
        ),
        repeated(
            "leave-out",
            "EXPRESSION",
            "Leaves out a table's rows for which this holds, as in 'variant == \"cublas\"'; may be repeated",
            |import, text| Ok(import.leave_out(text)),
        ),
        once(
            "within",
            "AGE",
            "Takes only the results that are at most this much older than their kernel's newest, as in 90s, 30m, 2h or 7d",
            |import, text| {
                Ok(import.within(
                    crate::import::parse_age(text)
                        .ok_or_else(|| misspelt(text, "a whole number and s, m, h or d"))?,
                ))
            },
        ),
        once(
            "replace",
            "",
            "Make these runs the current ones, in place of the stored runs of their device and problem",
            |import, text| Ok(import.replace(switch(text)?)),
        ),
        once(
            "skip-bad",
            "",
            "Import the good files, and only warn of the broken ones",
            |import, text| Ok(import.skip_bad(switch(text)?)),
        ),
        once("device", "NAME", "", |import, name| {
            import.label(|options| &mut options.device.name, name)
        }),
        once("vendor", "VENDOR", "", |import, name| {
            import.label(|options| &mut options.device.vendor, name)
        }),
        once("type", "TYPE", "", |import, name| {
            import.label(|options| &mut options.device.kind, name)
        }),
        once("architecture", "ARCHITECTURE", "", |import, name| {
            import.label(|options| &mut options.device.architecture, name)
        }),
        once("backend", "BACKEND", "", |import, name| {
            import.label(|options| &mut options.backend, name)
        }),
        once("precision", "PRECISION", "", |import, name| {
            import.label(
                |options| &mut options.precision,
                &precision::canonical(name),
            )
        }),
        repeated("size", "AXIS=N,...", "", |import, text| {
            pairs(text)?
                .into_iter()
                .try_fold(import, |import, (axis, size)| {
                    let size = size
                        .trim()
                        .parse()
                        .map_err(|_| misspelt(text, "whole numbers, as in m=8,n=8"))?;
                    Ok(import.size(axis, size))
                })
        }),
        repeated("key", "NAME=VALUE,...", "", |mut import, text| {
            let keys = pairs(text)?
                .into_iter()
                .map(|(name, value)| (name.to_owned(), key_value(&value)));
            import.options.keys.extend(keys);
            Ok(import)
        }),
    ];

    /// Sets one of [`OPTIONS`](Self::OPTIONS) from text, as its flag does.
    ///
    /// # Errors
    ///
    /// If there is no such option, or the values do not suit it.
    pub fn option(self, name: &str, values: &[impl AsRef<str>]) -> Result<Self> {
        let Some(option) = Self::OPTIONS.iter().find(|option| option.name == name) else {
            let names = Self::OPTIONS.iter().map(|option| option.name);
            return Err(
                Error::new(format!("unknown key `{name}`")).with_remedy(text::suggest(name, names))
            );
        };
        if values.len() > 1 && !option.repeats {
            return Err(
                Error::new(format!("`{name}` takes a single value")).with_remedy("give one")
            );
        }
        let set = values
            .iter()
            .try_fold(self, |import, value| (option.set)(import, value.as_ref()));
        set.map_err(|error| error.reworded(|cause| format!("`{name}`: {cause}")))
    }

    /// With no paths, and the options of a source.
    pub(super) fn with_options(options: &BTreeMap<String, Vec<String>>) -> Result<Self> {
        let mut options = options.iter();
        options.try_fold(Self::new([""; 0]), |import, (name, values)| {
            import.option(name, values)
        })
    }

    fn label(
        mut self,
        field: fn(&mut crate::import::Options) -> &mut String,
        text: &str,
    ) -> Result<Self> {
        text.trim().clone_into(field(&mut self.options));
        Ok(self)
    }
}

fn misspelt(text: &str, wanted: &str) -> Error {
    Error::new(format!("cannot read `{text}`")).with_remedy(format!("write {wanted}"))
}

fn switch(text: &str) -> Result<bool> {
    text.parse().map_err(|_| misspelt(text, "true or false"))
}

fn pairs(text: &str) -> Result<Vec<(&str, String)>> {
    let pairs = text::fields(text);
    match text
        .split(',')
        .next()
        .is_some_and(|first| first.contains('='))
    {
        true => Ok(pairs),
        false => Err(misspelt(text, "name=value")),
    }
}
