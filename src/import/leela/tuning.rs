//! `leelaz_opencl_tuning`: one winner a line.

use super::kernel;
use crate::error::{Error, Result};
use crate::import::{Draft, Format, Found, Input, log, rows};
use crate::model::{DeviceInfo, Outcome};

pub const FORMAT: Format = Format {
    name: "leela",
    detect: |input| has_lines(input.text),
    read: |input| read(input).map(Found::Runs),
};

const KERNEL: &str = ";XgemmBatched";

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

pub fn has_lines(text: &str) -> bool {
    text.contains(KERNEL) && text.lines().any(|line| fields(line).is_some())
}

/// The fields after the version, which a prefix on the line may touch.
fn fields(line: &str) -> Option<impl Iterator<Item = &str>> {
    let (version, rest) = line.split_at(line.find(KERNEL)?);
    let is_versioned = version.ends_with(|c: char| c.is_ascii_digit());
    is_versioned.then(|| rest.split(';').skip(1).map(str::trim))
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = log::plain(input.text)?;
    let lines = text.lines().zip(1..);
    lines
        .filter_map(|(line, number)| Some((fields(line)?.collect::<Vec<_>>(), number)))
        .map(|(fields, number)| {
            input
                .begin_run()
                .and(winner(&fields))
                .map_err(|error| error.at_line(number))
        })
        .collect()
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
    let (device, clock) = split_device(device).ok_or_else(|| {
        Error::new("the device does not end in `@ <clock>MHz`: the line is cut off")
    })?;
    let mut draft = kernel::draft(device, precision);
    let run = &mut draft.run;
    run.header
        .insert("device_core_clock".to_owned(), clock.to_owned());
    for (axis, size) in [("m", m), ("n", n), ("k", k), ("batch", batch)] {
        let not_a_size = |_| Error::new(format!("{axis} is `{size}`, not a whole number"));
        run.sizes
            .insert(axis.to_owned(), size.parse().map_err(not_a_size)?);
    }
    let defines = defines.split_whitespace();
    let settings: Option<Vec<_>> = defines
        .map(|word| log::setting(word.strip_prefix("-D")?))
        .collect();
    let settings = settings
        .filter(|settings| kernel::is_complete(settings))
        .ok_or_else(|| {
            let names = kernel::PARAMETERS.join(" ");
            Error::new(format!("expected `-DNAME=number` for each of: {names}"))
        })?;
    rows::push(&mut run.measurements, &settings, Outcome::Winner)?;
    Ok(draft)
}

/// `OpenCL: NVIDIA Corporation GeForce GTX 1050 @ 1493MHz`. A CPU's name has an `@` of its own.
fn split_device(text: &str) -> Option<(DeviceInfo, &str)> {
    let text = text.strip_prefix("OpenCL:").unwrap_or(text).trim_start();
    let (text, clock) = text.strip_suffix("MHz")?.rsplit_once(" @ ")?;
    let split =
        |vendor: &&'static str| Some((*vendor, text.strip_prefix(vendor)?.strip_prefix(' ')?));
    let (vendor, name) = VENDORS.iter().find_map(split).unwrap_or(("", text));
    let device = DeviceInfo {
        vendor: vendor.to_owned(),
        name: name.to_owned(),
        ..DeviceInfo::default()
    };
    Some((device, clock))
}
