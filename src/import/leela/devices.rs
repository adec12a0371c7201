//! Follows a log to know which device and precision each tuner run is for. The runs do not say.

use super::tuning;
use crate::import::{Draft, limits, log};

/// The lines that settle the precision of the runs after them.
const PRECISIONS: [(&str, &str); 6] = [
    ("(single precision)", "f32"),
    ("(half precision)", "f16"),
    ("Using OpenCL single precision", "f32"),
    ("Using OpenCL half precision", "f16"),
    ("Falling back to single precision", "f32"),
    ("OpenCL: using fp16/half", "f16"),
];

#[derive(Default)]
pub struct Devices<'a> {
    /// An empty run for each device that the log lists, and that device's platform.
    listed: Vec<(Draft, &'a str)>,
    /// The platform that was last listed or selected.
    platform: &'a str,
    /// The devices in use. The tuner takes them in turn.
    selected: Vec<Draft>,
    turns: usize,
    /// None while Leela Zero tries both: single precision on each device, then half.
    precision: Option<&'static str>,
}

impl<'a> Devices<'a> {
    pub fn follow(&mut self, line: &'a str) {
        if line.len() > limits::NAME_BYTES {
            return;
        }
        let after = |label| log::after(line, label);
        if let Some(mode) = after("Initializing OpenCL") {
            *self = Self::default();
            self.precision = Some("f32").filter(|_| !mode.contains("autodetect"));
        }
        if let Some((_, precision)) = PRECISIONS.iter().find(|(sign, _)| line.contains(sign)) {
            self.precision = Some(precision);
        } else if let Some(platform) = after("Platform name:").or(after("Selected platform:")) {
            self.platform = platform;
        } else if let Some(name) = after("Selected device:") {
            self.select(name);
        } else if let Some(name) = after("Device name:") {
            self.listed.truncate(limits::NAMES);
            self.listed.push((named(name), self.platform));
        } else if line.contains("Loaded existing SGEMM tuning") {
            self.turns += 1;
        } else if let Some((listed, _)) = self.listed.last_mut() {
            describe(listed, line);
        }
    }

    fn select(&mut self, name: &str) {
        if self.selected.iter().any(|draft| draft.device.name == name) {
            return;
        }
        if self.turns > 0 || self.selected.len() > limits::NAMES {
            (self.selected, self.turns) = (Vec::new(), 0);
        }
        let namesakes = self.listed.iter().filter(|own| own.0.device.name == name);
        let found = namesakes.min_by_key(|(_, platform)| *platform != self.platform);
        let draft = found.map_or(named(name), |found| found.0.clone());
        self.selected.push(draft);
    }

    /// An empty run for the device and precision whose turn it is.
    pub fn start_run(&mut self, start_line: &str) -> Draft {
        let count = self.selected.len().max(1);
        let mut draft = match (self.selected.get(self.turns % count), &self.listed[..]) {
            (Some(draft), _) | (None, [(draft, _)]) => draft.clone(),
            _ => named(""),
        };
        // Only Lc0 gives a batch size, and it has no half precision.
        let is_single = self.turns < count || start_line.contains("batch size");
        let in_turn = if is_single { "f32" } else { "f16" };
        draft.run.precision = self.precision.unwrap_or(in_turn).to_owned();
        self.turns += 1;
        draft
    }
}

fn named(name: &str) -> Draft {
    let mut draft = tuning::draft();
    draft.device.name = name.to_owned();
    draft
}

fn describe(draft: &mut Draft, line: &str) {
    let after = |label| log::after(line, label);
    let figure = |label| after(label)?.split_whitespace().next();
    if let Some(kind) = after("Device type:") {
        draft.device.kind = kind.replace("Accelerator", "accelerator");
    } else if let Some(vendor) = after("Device vendor:") {
        draft.device.vendor = vendor.to_owned();
    } else if let Some(driver) = after("Device driver:") {
        draft.note("driver", driver);
    } else if let Some(clock) = figure("Device speed:") {
        draft.note("device_core_clock", clock);
    } else if let Some(units) = figure("Device cores:") {
        draft.note("device_compute_units", units);
    }
}
