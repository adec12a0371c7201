//! `leelaz_opencl_tuning`: one winner a line.

use crate::error::{Error, Result};
use crate::import::{Draft, Format, Found, Input, log, rows};
use crate::model::{Outcome, Type, Value};

pub const FORMAT: Format = Format {
    name: "leela",
    detect: |input| has_lines(input.text),
    read: |input| read(input).map(Found::Runs),
};

const KERNEL: &str = ";XgemmBatched";

/// Every version has these.
const PARAMETERS: &str = "KWG KWI MDIMA MDIMC MWG NDIMB NDIMC NWG SA SB STRM STRN VWM VWN";

/// Nothing marks where the vendor ends and the name starts. Longer spellings come first.
const VENDORS: [&str; 16] = [
    "NVIDIA Corporation",
    "NVIDIA",
    "Advanced Micro Devices, Inc.",
    "AuthenticAMD",
    "AMD",
    "Intel(R) Corporation",
    "Intel Corporation",
    "Intel Inc.",
    "GenuineIntel",
    "Intel",
    "Apple",
    "ARM",
    "QUALCOMM",
    "Imagination Technologies",
    "Mesa",
    "X.Org",
];

pub fn is_complete(settings: &[(impl AsRef<str>, Value)]) -> bool {
    let has = |name: &str| settings.iter().any(|setting| setting.0.as_ref() == name);
    PARAMETERS.split(' ').all(has)
}

/// An empty run of the one kernel that the tuner knows.
pub fn draft() -> Draft {
    let mut draft = Draft::new("leela", "xgemm_batched");
    // Only later versions of Leela Zero can use tensor cores.
    let shape = draft.shape.edit();
    shape.declare_optional("TCE", Type::INTEGER, "");
    draft
}

pub fn has_lines(text: &str) -> bool {
    text.contains(KERNEL) && text.lines().any(|line| fields(line).is_some())
}

/// The fields after the version, which a prefix on the line may touch.
fn fields(line: &str) -> Option<Vec<&str>> {
    let (version, rest) = line.split_at(line.find(KERNEL)?);
    let is_versioned = version.ends_with(|c: char| c.is_ascii_digit());
    is_versioned.then(|| rest.split(';').skip(1).map(str::trim).collect())
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = log::plain(input.text)?;
    let mut drafts = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        if let Some(fields) = fields(line) {
            input.begin_run()?;
            drafts.push(winner(&fields).map_err(|error| error.at_line(number))?);
        }
    }
    Ok(drafts)
}

fn winner(fields: &[&str]) -> Result<Draft> {
    let &[kernel, m, n, k, batch, defines, device] = fields else {
        let count = fields.len() + 1;
        return Err(Error::new(format!("the line has {count} fields, not 8")));
    };
    let precision = match kernel {
        "XgemmBatched" => "f32",
        "XgemmBatchedHalf" => "f16",
        _ => return Err(Error::new(format!("unknown kernel `{kernel}`"))),
    };
    let (vendor, name, clock) = split_device(device).ok_or_else(|| {
        Error::new("the device does not end in `@ <clock>MHz`: the line is cut off")
    })?;
    let mut draft = draft();
    (draft.device.vendor, draft.device.name) = (vendor.to_owned(), name.to_owned());
    draft.run.precision = precision.to_owned();
    draft.note("device_core_clock", clock);
    for (axis, size) in [("m", m), ("n", n), ("k", k), ("batch", batch)] {
        let not_a_size = |_| Error::new(format!("{axis} is `{size}`, not a whole number"));
        let size = size.parse().map_err(not_a_size)?;
        draft.run.sizes.insert(axis.to_owned(), size);
    }
    let setting = |word| log::setting(str::strip_prefix(word, "-D")?);
    let settings: Option<Vec<_>> = defines.split_whitespace().map(setting).collect();
    let Some(settings) = settings.filter(|settings| is_complete(settings)) else {
        let cause = format!("expected `-DNAME=number` for each of: {PARAMETERS}");
        return Err(Error::new(cause));
    };
    rows::push(&mut draft.run.measurements, &settings, Outcome::Winner)?;
    Ok(draft)
}

/// The vendor, name and clock in `OpenCL: NVIDIA Corporation GeForce GTX 1050 @ 1493MHz`. A CPU's name has an `@` too.
fn split_device(text: &str) -> Option<(&str, &str, &str)> {
    let text = text.strip_prefix("OpenCL:").unwrap_or(text).trim_start();
    let (text, clock) = text.strip_suffix("MHz")?.rsplit_once(" @ ")?;
    let split = |vendor| Some((vendor, text.strip_prefix(vendor)?.strip_prefix(' ')?));
    let (vendor, name) = VENDORS.into_iter().find_map(split).unwrap_or(("", text));
    Some((vendor, name, clock))
}
