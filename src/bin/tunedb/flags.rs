//! Flags that several commands share.

use clap::ValueEnum;
use tunedb::{Request, Scope, Table};

use crate::failure::{Result, refuse};
use crate::folder::Folder;
use crate::text;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TableFormat {
    Text,
    Csv,
    Json,
}

#[derive(clap::Args)]
pub struct Reporting {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

/// A device, a precision and a problem.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Device and problem")]
pub struct Where {
    /// The device's name, as any driver spells it
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// NVIDIA, AMD, Intel, a driver's spelling, or a PCI id
    #[arg(long)]
    vendor: Option<String>,
    /// GPU, CPU or accelerator
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Such as SM8.6, sm_86 or gfx1030
    #[arg(long)]
    architecture: Option<String>,
    /// Such as Vulkan, DX12, Metal, OpenCL or CUDA
    #[arg(long)]
    backend: Option<String>,
    /// f16, bf16, f32, f64, c32, c64, CLBlast's numbers, or any other name
    #[arg(long)]
    precision: Option<String>,
    /// Sizes, such as m=8,n=8
    #[arg(long, value_name = "AXIS=N,...")]
    size: Vec<String>,
    /// Keys, such as transposed=true
    #[arg(long, value_name = "NAME=VALUE,...")]
    key: Vec<String>,
}

/// Splits `a=1,b=[2,3]`. A comma starts a new pair only if a name and `=` follow.
pub fn assignments<'a>(flag: &str, texts: &'a [String]) -> Result<Vec<(&'a str, String)>> {
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for text in texts {
        let Some(found) = text::assignments(text) else {
            let remedy = format!("write {flag}name=value");
            return refuse(format!("cannot read `{text}`"), &remedy);
        };
        for (name, value) in found {
            if pairs.iter().any(|earlier| earlier.0 == name) {
                return refuse(format!("`{name}` is given twice"), "give it once");
            }
            pairs.push((name, value));
        }
    }
    Ok(pairs)
}

/// Hexadecimal after `0x` or with a letter in it, as drivers and `lspci` print it; else decimal, as wgpu does.
fn pci_id(text: &str) -> std::result::Result<u32, std::num::ParseIntError> {
    match text.trim().to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text
            .trim()
            .parse()
            .or_else(|_| u32::from_str_radix(text.trim(), 16)),
    }
}

type Setter = fn(Scope, &str) -> Scope;

impl Where {
    /// In the order given.
    pub fn sizes(&self) -> Result<Vec<(&str, u64)>> {
        let size = |(axis, text): (_, String)| match text.trim().parse() {
            Ok(size) => Ok((axis, size)),
            Err(_) => refuse(
                format!("size `{axis}` is `{text}`, not a whole number"),
                "write --size m=8,n=8",
            ),
        };
        let pairs = assignments("--size ", &self.size)?;
        pairs.into_iter().map(size).collect()
    }

    /// An empty flag, as from an unset shell variable, says nothing.
    pub fn scope(&self) -> Result<Scope> {
        let mut scope = Scope::new();
        for (flag, set) in self.names() {
            if let Some(text) = flag.as_ref().filter(|text| !text.trim().is_empty()) {
                scope = set(scope, text);
            }
        }
        for (name, value) in assignments("--key ", &self.key)? {
            scope = scope.key(name, &value);
        }
        for (axis, size) in self.sizes()? {
            scope = scope.size(axis, size);
        }
        Ok(scope)
    }

    fn names(&self) -> [(&Option<String>, Setter); 6] {
        [
            (&self.device, Scope::device),
            (&self.vendor, Scope::vendor),
            (&self.kind, Scope::device_type),
            (&self.architecture, Scope::architecture),
            (&self.backend, Scope::backend),
            (&self.precision, Scope::precision),
        ]
    }

    /// For bans, pins and removals, where an empty flag must not mean "everywhere".
    pub fn strict_scope(&self) -> Result<Scope> {
        let mut given = self.names().into_iter().flat_map(|(flag, _)| flag);
        if given.any(|text| text.trim().is_empty()) {
            return refuse(
                "a flag that narrows the scope is empty",
                "give it a value, or leave it out",
            );
        }
        self.scope()
    }
}

/// What `lookup` and `explain` ask.
#[derive(clap::Args)]
pub struct Question {
    /// The kernel's name
    kernel: String,
    #[command(flatten)]
    needs: Needs,
}

impl Question {
    /// The request, and the table that answers it.
    pub fn pose(&self, folder: &Folder) -> Result<(Request, Table)> {
        let request = self.needs.request(&self.kernel)?;
        let database = folder.open(std::slice::from_ref(&self.kernel))?;
        Ok((request, database.select()?))
    }
}

/// A device with its limits, and a problem.
#[derive(clap::Args, Default, PartialEq)]
pub struct Needs {
    /// Skip configurations whose work-group has more threads
    #[arg(long, value_name = "N")]
    max_work_group: Option<u64>,
    /// Skip configurations that need more local (shared) memory
    #[arg(long, value_name = "BYTES")]
    max_local_memory: Option<u64>,
    /// All the features that the device has, such as fma,avx512f; '' for none
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    features: Option<Vec<String>>,
    /// The device's PCI id, such as 0x2684
    #[arg(long, value_name = "ID", value_parser = pci_id)]
    device_id: Option<u32>,
    #[command(flatten)]
    place: Where,
}

impl Needs {
    pub fn request(&self, kernel: &str) -> Result<Request> {
        let mut request = Request::new(kernel).scope(self.place.scope()?);
        request = self.features.iter().fold(request, Request::features);
        request = self.device_id.into_iter().fold(request, Request::device_id);
        let (threads, bytes) = (self.max_work_group, self.max_local_memory);
        request = threads.into_iter().fold(request, Request::max_work_group);
        Ok(bytes.into_iter().fold(request, Request::max_local_memory))
    }
}
