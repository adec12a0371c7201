//! nvbench's JSON, from `--json`. Its axes are the columns of a table.

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::import::json::{self, Scalar};
use crate::import::plain::Table;
use crate::import::{Format, Found, Input, json_text};
use crate::model::{Role, Unit};

pub const FORMAT: Format = Format {
    name: "nvbench",
    detect: |input| {
        input.text.contains("\"axis_values\"") && json_text::has_key(input.text, "benchmarks")
    },
    read,
};

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    devices: Vec<Device>,
    benchmarks: Vec<Benchmark>,
}

#[derive(Deserialize)]
struct Device {
    id: i64,
    name: String,
}

#[derive(Deserialize)]
struct Benchmark {
    name: String,
    states: Option<Vec<State>>,
}

/// The writer leaves a list null until it has an item.
#[derive(Deserialize)]
struct State {
    device: Option<i64>,
    axis_values: Option<Vec<Named>>,
    summaries: Option<Vec<Summary>>,
    #[serde(default)]
    is_skipped: bool,
    #[serde(default)]
    skip_reason: String,
}

#[derive(Deserialize)]
struct Named {
    name: String,
    value: Scalar,
}

#[derive(Deserialize)]
struct Summary {
    tag: String,
    #[serde(default)]
    data: Vec<Named>,
}

/// Best to go by first. Each is in seconds.
const TIMES: [&str; 5] = [
    "nv/cold/time/gpu/median",
    "nv/cold/time/gpu/mean",
    "nv/cpu_only/time/cpu/median",
    "nv/cpu_only/time/cpu/mean",
    "nv/batch/time/gpu/mean",
];

/// Their names are none that an axis would have.
const OWN: [(&str, Role); 4] = [
    ("benchmark", Role::Label("kernel")),
    ("device name", Role::Label("device")),
    ("time (s)", Role::Time(Unit::Seconds)),
    ("skip status", Role::Status),
];

fn read(input: &Input<'_>) -> Result<Found> {
    let file: File = json::parse(&json_text::quote_non_finite(input.text))?;
    let mut table = Table::new("nvbench");
    for Benchmark { name, states } in &file.benchmarks {
        for state in states.iter().flatten() {
            let summaries = || state.summaries.iter().flatten();
            let summary = TIMES
                .iter()
                .find_map(|tag| summaries().find(|own| own.tag == *tag));
            let time = summary.and_then(|own| own.data.iter().find(|data| data.name == "value"));
            let status = match (state.is_skipped, time) {
                // An exception in the benchmark is reported as a skip too.
                (true, _) if state.skip_reason.starts_with("Unexpected error") => "failed",
                (true, _) => "skipped",
                (false, Some(_)) => "",
                (false, None) => {
                    return Err(Error::new(format!("a state of `{name}` has no time")));
                }
            };
            let device = file.devices.iter().find(|own| Some(own.id) == state.device);
            let device = device.map_or(String::new(), |device| device.name.clone());
            let time = time.map_or(String::new(), |time| time.value.value.to_string());
            let own = [name.clone(), device, time, status.to_owned()];
            let mut cells = Vec::from_iter(OWN.iter().map(|own| own.0).zip(own));
            for axis in state.axis_values.iter().flatten() {
                // CCCL marks its axes, as in `Elements{io}`.
                let name = axis.name.split('{').next().unwrap_or_default();
                cells.push((name, axis.value.value.to_string()));
            }
            input.begin_rows(1)?;
            table.push_named(0, &cells)?;
        }
    }
    table.preset(&OWN)?;
    Ok(Found::Tables(vec![table]))
}
