//! The kernel configurations of vLLM and SGLang: a winner for each batch size, and the rest in the file's name.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::json::{self, Fields, Scalar};
use super::{Draft, Format, Found, Input, json_text, limits, log, rows, split_path, triton};
use crate::error::{Error, ErrorKind, Result};
use crate::hash::StableHash;
use crate::model::{Match, Outcome, Type, Value, WHOLE, pairs};
use crate::text;
use crate::vllm::layout::{self, TRITON_VERSION, USE_DEFAULT};
use crate::vllm::{memory, names};

pub const FORMAT: Format = Format {
    name: "vllm",
    detect: |input| {
        let is_batch_size = |key: &str| key.parse::<u64>().is_ok();
        let is_named = input.name().contains("device_name=");
        // Under such a name, what is no JSON is a download that failed.
        is_named
            && input.name().ends_with(".json")
            && !input.text.trim_start().starts_with(['{', '['])
            || (is_named || input.text.contains("\"BLOCK_SIZE_M\""))
                && json_text::keys(input.text).take(2).any(is_batch_size)
    },
    read: |input| read(input).map(Found::Runs),
};

/// Every vendor takes these, and a few entries lack them.
const USUAL: &str = "BLOCK_SIZE_M BLOCK_SIZE_N BLOCK_SIZE_K GROUP_SIZE_M num_warps";

/// Options that the shipped files have now and then, and the vendor that takes each.
const OCCASIONAL: [(&str, Type, &str); 6] = [
    ("num_ctas", Type::INTEGER, "NVIDIA"),
    ("num_stages", Type::INTEGER, "any"),
    ("SPLIT_K", Type::INTEGER, "any"),
    ("USE_TMA", Type::Bool, "NVIDIA"),
    ("grf_mode", Type::String, "Intel"),
    (USE_DEFAULT, Type::Bool, "any"),
];

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    let text = input.text;
    let body: Fields<'_, &RawValue> = json::parse(text)?;
    let mut template = read_name(input)?;
    describe_kernel(&mut template, input);
    if let Some(version) = body.get(TRITON_VERSION) {
        let version = json::within(text, version, |version: Scalar| Ok(version.value))?;
        template.note(TRITON_VERSION, limits::check_name(&version.to_string())?);
    }
    // Earlier releases did not name the file in each run.
    template.is_reread = true;
    layout::note_end(&mut template.run.header, text);
    // The version, which is no number, sorts first.
    let is_in_order = body
        .iter()
        .map(|(key, _)| key.parse::<u64>().ok())
        .is_sorted();
    // A file without a dtype is loaded for both half precisions.
    let is_half = template.run.precision.is_empty() && input.options.precision.is_empty();
    let (mut drafts, mut winners) = (Vec::new(), BTreeMap::new());
    for (position, (key, raw)) in body.iter().enumerate() {
        if key == TRITON_VERSION {
            continue;
        }
        let mut draft = template.clone();
        json::within(text, raw, |winner: Option<Fields<'_, Scalar>>| {
            let not_a_size = |_| Error::new(format!("`{key}` is not a batch size"));
            let size = key.parse().map_err(not_a_size)?;
            draft.run.sizes.insert("M".to_owned(), size);
            let row = add_winner(&mut draft, winner.as_ref())?;
            let names = Vec::from_iter(row.iter().map(|setting| setting.0));
            let before = &text[..log::offset(text, raw.get())];
            layout::note_entry(&mut draft.run.header, before, raw.get(), &names);
            winners.insert(size, pairs(BTreeMap::from_iter(row)));
            Ok(())
        })?;
        if !is_in_order {
            draft.note(layout::POSITION, &position.to_string());
        }
        if is_half {
            draft.run.precision = "f16".to_owned();
            input.begin_run()?;
            drafts.push(draft.clone());
            draft.run.precision = "bf16".to_owned();
        }
        input.begin_run()?;
        drafts.push(draft);
    }
    let whole = StableHash::new().text(&pairs(winners)).hex(8);
    for draft in &mut drafts {
        draft.note(WHOLE, &whole);
    }
    Ok(drafts)
}

/// Gives the settings that it added, in the file's order.
fn add_winner<'a>(
    draft: &mut Draft,
    winner: Option<&'a Fields<'_, Scalar>>,
) -> Result<Vec<(&'a str, Value)>> {
    let mut row = match winner {
        // Every number is an integer, however it is spelled.
        Some(winner) => Vec::from_iter(winner.iter().map(|(name, value)| (name, value.loose()))),
        None => vec![(USE_DEFAULT, Value::Bool(true))],
    };
    row.retain(|(_, value)| !value.is_absent());
    for name in USUAL.split(' ').chain(["num_stages"]) {
        match row.iter().find(|setting| setting.0 == name) {
            Some((_, value)) if rows::size(value).is_none() => {
                let cause = format!("`{name}` is `{value}`, and not a whole number");
                return Err(Error::new(cause));
            }
            None if draft.shape.local_memory.is_some() && name != "num_stages" => {
                draft
                    .shape
                    .edit()
                    .declare_optional(name, Type::INTEGER, "any");
            }
            _ => {}
        }
    }
    rows::push(&mut draft.run.measurements, &row, Outcome::Winner)?;
    Ok(row)
}

/// `3.5.1` for a file in SGLang's folder `triton_3_5_1`.
fn revision(path: &str) -> Option<String> {
    // The path may be `.` or the bare name, where the user stands in that folder.
    let path = std::path::absolute(path).ok()?.display().to_string();
    let version = split_path(split_path(&path).0).1.strip_prefix("triton_")?;
    let is_number = |number: &str| number.parse::<u32>().is_ok();
    version
        .split('_')
        .all(is_number)
        .then(|| version.replace('_', "."))
}

/// The kernel, the device and the problem.
fn read_name(input: &Input<'_>) -> Result<Draft> {
    let (stem, is_down) = names::split_down(input.name());
    let mut draft = Draft::new("vllm", "");
    draft.run.revision = revision(input.path).unwrap_or_default();
    let mut sizes = Vec::new();
    for (name, value) in text::fields(stem) {
        // lightllm, for one, has the same bodies under names such as `{K=512,N=2048}_NVIDIA_H200.json`.
        if !log::is_word(name) || value.contains(['{', '}', '=']) {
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
    let (run, shape) = (&mut draft.run, draft.shape.edit());
    for (axis, size) in sizes.iter().chain(&input.options.sizes) {
        let axis = axis.to_uppercase();
        if run.sizes.insert(axis.clone(), *size).is_none() && axis != "M" {
            shape.axes.push(axis);
        }
    }
    let (kernel, axes) = match Vec::from_iter(run.sizes.keys().map(String::as_str))[..] {
        ["E", "N"] if is_down => ("fused_moe_down", ["E", "N"]),
        ["E", "N"] => ("fused_moe", ["E", "N"]),
        ["K", "N"] => ("block_fp8", ["N", "K"]),
        [] if input.options.kernel.is_empty() => {
            let cause = "the file was renamed, and its name held the device and the problem";
            return Err(Error::new(cause).with_remedy(
                "restore the name, or pass --device NAME and --size E=8,N=3584 (block GEMM: N and K), \
                 with --precision DTYPE and --key block_shape=[128,128] if it had those; \
                 another kernel needs --kernel NAME",
            ));
        }
        _ => return Ok(draft),
    };
    (run.kernel, shape.axes) = (kernel.to_owned(), axes.map(str::to_owned).into());
    Ok(draft)
}

/// It is the same for every file, so that one more file seldom changes the generated type.
fn describe_kernel(draft: &mut Draft, input: &Input<'_>) {
    let (run, shape) = (&mut draft.run, draft.shape.edit());
    // The loader finds a file by its name, and in it the batch size with the least difference.
    let named = shape.axes.iter().map(|axis| (axis.clone(), Match::First));
    shape.matching = named.chain([("M".to_owned(), Match::Linear)]).collect();
    shape.axes.push("M".to_owned());
    shape.is_open = true;
    shape.keys.insert("block_shape".into(), Type::String);
    shape.keys.insert("per_channel_quant".into(), Type::Bool);
    // Another backend is another kernel, with other parameters. A kernel that has the key already keeps it.
    let is_triton = run.keys.get("backend").is_none_or(|own| own == "triton");
    let kernel = input.options.kernels.get(&run.kernel);
    if kernel.is_none_or(|kernel| !kernel.keys.contains_key("backend"))
        && let Some(backend) = run.keys.remove("backend").filter(|_| !is_triton)
    {
        run.kernel += &format!("_{backend}");
    }
    if is_triton {
        shape.local_memory = Some(memory::formula(&run.kernel));
        triton::config::declare_amd_options(shape);
        for (name, kind, vendor) in OCCASIONAL {
            shape.declare_optional(name, kind, vendor);
        }
    }
}
