//! The kernel configurations of vLLM and SGLang: a winner for each batch size, and the rest in the file's name.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::json::{self, Fields, Scalar};
use super::{Draft, Format, Found, Input, Shape, json_text, limits, rows, triton};
use crate::error::{Error, ErrorKind, Result};
use crate::hash::StableHash;
use crate::model::{DeviceInfo, Match, Outcome, Parameter, Type, Value, WHOLE, pairs};
use crate::text;
use crate::vllm::layout::{self, TRITON_VERSION, USE_DEFAULT};
use crate::vllm::names::stem;

pub const FORMAT: Format = Format {
    name: "vllm",
    detect: |input| {
        let is_batch_size = |key: &str| key.parse::<u64>().is_ok();
        (input.text.contains("\"BLOCK_SIZE_M\"") || input.name().contains("device_name="))
            && json_text::keys(input.text).take(2).any(is_batch_size)
    },
    read: |input| read(input).map(Found::Runs),
};

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let body: Fields<'_, &RawValue> = json::parse(input.text)?;
    let mut template = describe(input)?;
    if let Some(version) = body.get(TRITON_VERSION) {
        let version = json::within(input.text, version, |version: Scalar| Ok(version.value))?;
        template.run.header.insert(
            TRITON_VERSION.to_owned(),
            limits::check_name(&version.to_string())?.to_owned(),
        );
    }
    // A file without a dtype is loaded for both.
    let is_half = template.run.precision.is_empty() && input.options.precision.is_empty();
    let precisions = if is_half {
        vec!["f16", "bf16"]
    } else {
        vec![template.run.precision.as_str()]
    };
    // Earlier releases did not name the file in each run.
    template.is_reread = true;
    let mut winners = BTreeMap::new();
    layout::note_end(&mut template.run.header, input.text);
    // The version, which is no number, sorts first.
    let is_in_order = body
        .iter()
        .is_sorted_by_key(|(key, _)| key.parse::<u64>().ok());
    let mut drafts = Vec::new();
    for (position, (key, raw)) in body
        .iter()
        .enumerate()
        .filter(|(_, (key, _))| *key != TRITON_VERSION)
    {
        json::within(input.text, raw, |winner: Option<Fields<'_, Scalar>>| {
            let mut draft = template.clone();
            let size = key
                .parse()
                .map_err(|_| Error::new(format!("`{key}` is not a batch size")))?;
            draft.run.sizes.insert("M".to_owned(), size);
            let row: Vec<(&str, Value)> = match &winner {
                // Every number is an integer, however it is spelled.
                Some(winner) => winner
                    .iter()
                    .map(|(name, value)| (name, value.loose()))
                    .filter(|setting| !setting.1.is_absent())
                    .collect(),
                None => vec![(USE_DEFAULT, Value::Bool(true))],
            };
            let is_number = |name: &str| USUAL.contains(&name) || name == "num_stages";
            if let Some((name, value)) = row
                .iter()
                .find(|(name, value)| is_number(name) && rows::size(value).is_none())
            {
                return Err(Error::new(format!(
                    "`{name}` is `{value}`, and not a whole number"
                )));
            }
            rows::push(&mut draft.run.measurements, &row, Outcome::Winner)?;
            let names = Vec::from_iter(row.iter().map(|setting| setting.0));
            let before = &input.text[..raw.get().as_ptr().addr() - input.text.as_ptr().addr()];
            layout::note_entry(&mut draft.run.header, before, raw.get(), &names);
            if !is_in_order {
                layout::note_position(&mut draft.run.header, position);
            }
            winners.insert(size, pairs(BTreeMap::from_iter(row.iter().cloned())));
            let is_triton = !draft.shape.declared.is_empty();
            let lacking = USUAL
                .iter()
                .filter(|name| is_triton && row.iter().all(|setting| setting.0 != **name));
            draft
                .shape
                .declared
                .extend(lacking.map(|name| rows::optional(name, "any")));
            for &precision in &precisions {
                precision.clone_into(&mut draft.run.precision);
                input.begin_run()?;
                drafts.push(draft.clone());
            }
            Ok(())
        })?;
    }
    let whole = StableHash::new().text(&pairs(winners)).hex(8);
    for draft in &mut drafts {
        draft.run.header.insert(WHOLE.to_owned(), whole.clone());
    }
    Ok(drafts)
}

/// Every vendor takes these, and a few entries lack them.
const USUAL: [&str; 5] = [
    "BLOCK_SIZE_M",
    "BLOCK_SIZE_N",
    "BLOCK_SIZE_K",
    "GROUP_SIZE_M",
    "num_warps",
];

/// An estimate of Triton's shared memory: one tile of each matrix for every stage that is loaded ahead. Asynchronous
/// products, which take tiles of 64 rows or more, hold on to one more.
const LOCAL_MEMORY: &str = "(BLOCK_SIZE_M + BLOCK_SIZE_N) * BLOCK_SIZE_K * bytes \
    * max(num_stages - 1 + async_mma * (BLOCK_SIZE_M >= 64), 0)";
/// The experts' kernel cuts `BLOCK_SIZE_K` down to a block of quantised weights, which has at most 128.
const EXPERTS_MEMORY: &str = "(BLOCK_SIZE_M + BLOCK_SIZE_N) \
    * max(min(BLOCK_SIZE_K, 128), BLOCK_SIZE_K * (key.block_shape == '')) * bytes \
    * max(num_stages - 1 + async_mma * (BLOCK_SIZE_M >= 64), 0)";

/// Options that the shipped files have now and then, and the vendor that takes each.
const OCCASIONAL: [(&str, Type, &str); 6] = [
    ("num_ctas", Type::INTEGER, "NVIDIA"),
    ("num_stages", Type::INTEGER, "any"),
    ("SPLIT_K", Type::INTEGER, "any"),
    ("USE_TMA", Type::Bool, "NVIDIA"),
    ("grf_mode", Type::String, "Intel"),
    (USE_DEFAULT, Type::Bool, "any"),
];

/// The same for every file, so that one more file seldom changes the generated type.
fn declare(shape: &mut Shape, local_memory: Option<&'static str>) {
    shape.is_open = true;
    shape.keys.insert("block_shape".to_owned(), Type::String);
    shape
        .keys
        .insert("per_channel_quant".to_owned(), Type::Bool);
    // Only Triton's kernels have a formula.
    if local_memory.is_some() {
        shape.local_memory = local_memory;
        shape.declared = triton::config::amd_options();
        let options = OCCASIONAL.map(|(name, kind, vendor)| Parameter {
            kind,
            ..rows::optional(name, vendor)
        });
        shape.declared.extend(options);
    }
}

/// `3.5.1` for a file in SGLang's folder `triton_3_5_1`.
fn revision(path: &str) -> Option<String> {
    // The path may be `.` or the bare name, where the user stands in that folder.
    let path = std::path::absolute(path)
        .ok()?
        .to_string_lossy()
        .into_owned();
    let version = path.rsplit(['/', '\\']).nth(1)?.strip_prefix("triton_")?;
    version
        .split('_')
        .all(|number| number.parse::<u32>().is_ok())
        .then(|| version.replace('_', "."))
}

fn describe(input: &Input<'_>) -> Result<Draft> {
    let stem = stem(input.name());
    let (stem, is_down) = stem
        .strip_suffix("_down")
        .map_or((stem, false), |stem| (stem, true));
    let mut draft = Draft::new("vllm", "", DeviceInfo::default());
    draft.run.revision = revision(input.path).unwrap_or_default();
    let mut sizes = Vec::new();
    for (name, value) in text::fields(stem) {
        // lightllm, for one, has the same bodies under names such as `{K=512,N=2048}_NVIDIA_H200.json`.
        if !name.chars().all(|c| c.is_alphanumeric() || c == '_') || value.contains(['{', '}', '='])
        {
            return Err(Error::new(format!("the file's name is not of vLLM's form: it has `{name}={value}`"))
                .with_remedy("rename it as in E=8,N=3584,device_name=NVIDIA_H200.json, or save its rows as a table"));
        }
        match (name, value.parse::<u64>()) {
            ("device_name", _) if value.is_empty() && input.options.device.name.is_empty() => {
                // SGLang ships two such files, which its own loader never finds.
                return Err(Error::new("the file's name gives no device")
                    .of_kind(ErrorKind::Unrecognised)
                    .with_remedy("import it on its own, with --device NAME"));
            }
            ("device_name", _) => draft.device.name = value.replace('_', " "),
            ("dtype", _) => draft.run.precision = value,
            (_, Ok(size)) => sizes.push((name.to_owned(), size)),
            // False is what a file without the field means.
            _ if value == "False" => {}
            _ => _ = draft.run.keys.insert(name.to_owned(), value),
        }
    }
    for (axis, size) in sizes.iter().chain(&input.options.sizes) {
        let axis = axis.to_uppercase();
        if draft.run.sizes.insert(axis.clone(), *size).is_none() && axis != "M" {
            draft.shape.axes.push(axis);
        }
    }
    let axes: Vec<&str> = draft.run.sizes.keys().map(String::as_str).collect();
    let known = match axes[..] {
        ["E", "N"] if is_down => Some(("fused_moe_down", ["E", "N"])),
        ["E", "N"] => Some(("fused_moe", ["E", "N"])),
        ["K", "N"] => Some(("block_fp8", ["N", "K"])),
        _ => None,
    };
    if let Some((kernel, axes)) = known {
        kernel.clone_into(&mut draft.run.kernel);
        draft.shape.axes = axes.map(str::to_owned).into();
    } else if axes.is_empty() && input.options.kernel.is_empty() {
        return Err(Error::new(
            "the file was renamed, and its name held the device and the problem",
        )
        .with_remedy(
            "restore the name, or pass --device NAME and --size E=8,N=3584 (block GEMM: N and K), \
             with --precision DTYPE and --key block_shape=[128,128] if it had those; \
             another kernel needs --kernel NAME",
        ));
    }
    // The loader finds a file by its name, and in it the batch size with the least difference.
    let named = draft
        .shape
        .axes
        .iter()
        .map(|axis| (axis.clone(), Match::First));
    draft.shape.matching = named.chain([("M".to_owned(), Match::Linear)]).collect();
    draft.shape.axes.push("M".to_owned());
    // Another backend is another kernel, with other parameters. A kernel that has the key already keeps it.
    let has_key = input
        .options
        .kernels
        .get(&draft.run.kernel)
        .is_some_and(|kernel| kernel.keys.contains_key("backend"));
    let is_triton = draft
        .run
        .keys
        .get("backend")
        .is_none_or(|backend| backend == "triton");
    if !has_key && let Some(backend) = draft.run.keys.remove("backend").filter(|_| !is_triton) {
        draft.run.kernel += &format!("_{backend}");
    }
    let is_experts = draft.run.kernel.starts_with("fused_moe");
    declare(
        &mut draft.shape,
        is_triton.then_some(if is_experts {
            EXPERTS_MEMORY
        } else {
            LOCAL_MEMORY
        }),
    );
    Ok(draft)
}
