//! The names under which the loaders look for a file.

use std::collections::BTreeSet;

use crate::model::{Kernel, Keys, Sizes, precision};
use crate::{naming, text};

/// A name without a dtype is loaded for all of these. The first that has rows gets the file.
pub const HALVES: [&str; 3] = ["bf16", "f16", precision::ANY];

#[derive(Clone, Copy, PartialEq)]
pub enum Project {
    Vllm,
    Sglang,
}

/// The name without `.json`, and without what a browser or a file manager adds to a second copy.
pub fn stem(name: &str) -> &str {
    let stem = name.rsplit_once(".json").map_or(name, |split| split.0);
    let copies = [" (", " - Copy", " copy"];
    let starts = copies.iter().filter_map(|mark| stem.find(mark));
    &stem[..starts.min().unwrap_or(stem.len())]
}

/// The stem without `_down`, and whether it had that.
pub fn split_down(name: &str) -> (&str, bool) {
    let rest = stem(name).strip_suffix("_down");
    (rest.unwrap_or(stem(name)), rest.is_some())
}

pub fn is_moe(kernel: &Kernel) -> bool {
    kernel.axes == ["E", "N", "M"]
}

pub fn is_gemm(kernel: &Kernel) -> bool {
    kernel.axes == ["N", "K", "M"]
}

/// The backend, if it is not Triton. Its kernel is named after it, and has other parameters.
pub fn backend(kernel: &Kernel) -> Option<&str> {
    let rest = |family| kernel.name.strip_prefix(family);
    let last = rest("fused_moe_")
        .or(rest("block_fp8_"))?
        .rsplit('_')
        .next();
    last.filter(|_| kernel.parameter("BLOCK_SIZE_M").is_none())
}

impl Project {
    /// The name that the loader takes a device by, if that is not its own.
    pub fn renames(self, kernel: &Kernel, device: &str) -> Option<&'static str> {
        let is_h200 = device.split([' ', '_']).any(|word| word == "H200");
        (self == Self::Vllm && is_moe(kernel) && backend(kernel).is_none() && is_h200)
            .then_some("NVIDIA H200")
    }

    pub fn file_name(
        self,
        kernel: &Kernel,
        device: &str,
        precision: &str,
        size: &Sizes,
        keys: &Keys,
    ) -> String {
        let size = |axis: &String| format!("{axis}={}", size[axis]);
        let mut fields = Vec::from_iter(kernel.axes[..2].iter().map(size));
        let field = |name: &str, value: &str| {
            format!("{}={}", naming::file_name(name), naming::file_name(value))
        };
        fields.push(field("device_name", device));
        match precision {
            "f32" => fields.push(field("dtype", "float32")),
            _ if HALVES.contains(&precision) => {}
            _ => fields.push(field("dtype", precision)),
        }
        for (name, value) in keys {
            match value.as_str() {
                "" | "false" => {}
                "true" => fields.push(field(name, "True")),
                // SGLang leaves a list as Python prints it.
                _ if self == Self::Sglang => fields.push(field(name, value).replace(',', ", ")),
                _ => fields.push(field(name, value)),
            }
        }
        fields.extend(backend(kernel).map(|backend| field("backend", backend)));
        let is_down = kernel.name.starts_with("fused_moe_down");
        let down = if is_down { "_down" } else { "" };
        format!("{}{down}.json", fields.join(","))
    }
}

/// Whether two names say the same, such as one with `dtype=bf16` and one without.
pub fn are_alike(one: &str, other: &str) -> bool {
    let said = |name| {
        let (stem, is_down) = split_down(name);
        let field = |(name, value): (&str, String)| match (name, value.as_str()) {
            ("dtype", _) => {
                Some(precision::canonical(&value)).filter(|name| !HALVES.contains(&name.as_str()))
            }
            ("backend", "triton") | (_, "False") => None,
            _ => Some(format!("{name}={value}")),
        };
        let fields = text::fields(stem).into_iter().filter_map(field);
        (BTreeSet::from_iter(fields), is_down)
    };
    said(one) == said(other)
}
