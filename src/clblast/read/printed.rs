//! A run as a CLBlast tuner printed it, which names neither its kernel nor its stage until it ends.

use super::section::{add_field, new_draft};
use crate::error::{Error, Result};
use crate::import::{Draft, Input, log, rows};
use crate::model::{CUT_OFF, DeviceInfo, Outcome, Value};

pub const SWITCH_POINT: &str = "XGEMM_MIN_INDIRECT_SIZE";

/// A parameter that gives a tuner away, its family and its kernel. The first that fits is right.
const TUNERS: [(&str, &str, &str); 16] = [
    ("COPY_DIMX", "copy", "CopyMatrixFast"),
    ("PAD_DIMX", "pad", "CopyPadMatrix"),
    ("TRA_DIM", "transpose", "TransposeMatrixFast"),
    ("PADTRA_TILE", "padtranspose", "TransposePadMatrix"),
    ("TMMWGSX", "invert", "TripleMatMul16Part1Lower"),
    ("MWG", "xgemm", "Xgemm"),
    ("WGD", "xgemm_direct", "XgemmDirectTN"),
    ("WPT1", "xgemv", "Xgemv"),
    ("WPT2", "xgemv_fast", "XgemvFast"),
    ("WPT3", "xgemv_fast_rot", "XgemvFastRot"),
    ("WGS", "xaxpy", "XaxpyFastest"),
    ("WPT", "xger", "Xger"),
    ("WGS1", "xdot_1", "Xdot"),
    ("WGS2", "xdot_2", "XdotEpilogue"),
    (SWITCH_POINT, "gemm_routine", "gemm_kernel_selection"),
    ("TRSV_BLOCK_SIZE", "trsv_routine", "trsv_routine"),
];

/// The options that describe the problem, and their names in the tuner's JSON.
const ARGUMENTS: [(&str, &str); 12] = [
    ("-m", "arg_m"),
    ("-n", "arg_n"),
    ("-k", "arg_k"),
    ("-alpha", "arg_alpha"),
    ("-beta", "arg_beta"),
    ("-batch_num", "arg_batch_count"),
    ("-channels", "arg_channels"),
    ("-height", "arg_height"),
    ("-width", "arg_width"),
    ("-kernelh", "arg_kernel_h"),
    ("-kernelw", "arg_kernel_w"),
    ("-num_kernels", "arg_num_kernels"),
];

pub type Settings<'a> = Vec<(&'a str, Value)>;

#[derive(Default)]
pub struct Printed<'a> {
    pub device: DeviceInfo,
    /// The text that lists the options.
    pub options: &'a str,
    /// Sizes that the options do not show.
    pub arguments: Vec<(&'static str, i64)>,
    pub rows: Vec<(Settings<'a>, Outcome)>,
    /// The tuner's choice. Only its `PRECISION` is needed.
    pub best: Settings<'a>,
    /// `xgemm_1_32`, from the name of the file that the tuner wrote.
    pub file_stem: &'a str,
    pub is_whole: bool,
}

impl Printed<'_> {
    fn option(&self, name: &str) -> Option<&str> {
        let mut words = self.options.split_whitespace();
        words.find(|word| *word == name).and(words.next())
    }

    fn first_value(&self, name: &str) -> Option<&Value> {
        let first_row = self.rows.first().into_iter().flat_map(|row| &row.0);
        let mut settings = first_row.chain(&self.best);
        Some(&settings.find(|setting| setting.0 == name)?.1)
    }

    /// The family with its stage, and the kernel.
    fn tuner(&self) -> (String, &'static str) {
        let found = TUNERS.iter().find(|it| self.first_value(it.0).is_some());
        let written = self.file_stem.rsplit_once('_').map_or("", |split| split.0);
        let fraction = self.option("-fraction").and_then(|text| text.parse().ok());
        let stage = if fraction > Some(1.0) { 2 } else { 1 };
        match found.map_or(("", ""), |tuner| (tuner.1, tuner.2)) {
            (family @ "trsv_routine", kernel) => (family.to_owned(), kernel),
            _ if written == "xconvgemm" || self.option("-channels").is_some() => {
                ("xconvgemm".to_owned(), "XconvgemmNormal")
            }
            (_, kernel) if !written.is_empty() => (written.to_owned(), kernel),
            ("xgemm", kernel) if self.first_value("GEMMK") == Some(&Value::Int(1)) => {
                (format!("xgemm_1{stage}"), kernel)
            }
            (family @ ("xgemm" | "xgemm_direct"), kernel) => (format!("{family}_{stage}"), kernel),
            (family, kernel) => (family.to_owned(), kernel),
        }
    }

    fn precision(&self, input: &Input<'_>) -> Result<String> {
        let written = self.file_stem.rsplit_once('_').map(|split| split.1);
        let flag = Some(input.options.precision.as_str()).filter(|flag| !flag.is_empty());
        let stated = self.option("-precision").or(written).or(flag);
        let listed = self.first_value("PRECISION").map(Value::to_string);
        stated.map(str::to_owned).or(listed).ok_or_else(|| {
            let remedy = "pass --precision, or copy the output from `Options given/available` on";
            Error::new("the output lacks the lines that give this run's precision")
                .with_remedy(remedy)
        })
    }

    pub fn draft(self, input: &Input<'_>) -> Result<Option<Draft>> {
        if self.rows.is_empty() {
            return Ok(None);
        }
        let (family, kernel) = self.tuner();
        let mut draft = new_draft("clblast-console", &family, kernel);
        (draft.device, draft.run.precision) = (self.device.clone(), self.precision(input)?);
        if !self.is_whole {
            draft.run.stage = CUT_OFF.to_owned();
        }
        draft.note("kernel", kernel);
        for (option, name) in ARGUMENTS {
            // The GEMM routine's tuner shows -1 for a size that it does not use.
            if let Some(value) = self.option(option).filter(|value| *value != "-1") {
                add_field(&mut draft, name, value);
            }
        }
        for (name, size) in &self.arguments {
            add_field(&mut draft, name, &size.to_string());
        }
        for (mut settings, outcome) in self.rows {
            settings.retain(|setting| setting.0 != "PRECISION");
            rows::push(&mut draft.run.measurements, &settings, outcome)?;
        }
        Ok(Some(draft))
    }
}

/// The middle of `clblast_xgemm_1_32.json`, if the tuner got as far as writing it.
pub fn file_stem(text: &str) -> &str {
    let name = log::after(text, " results to 'clblast_").and_then(|rest| rest.split_once(".json"));
    name.map_or("", |name| name.0)
}
