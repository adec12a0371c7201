//! KataGo's OpenCL tuning file: one untimed winner for each of its kernels.

use super::{Draft, Format, Found, Input, limits, log, rows};
use crate::error::{Error, Result};
use crate::model::{Outcome, Type, Value};

pub const FORMAT: Format = Format {
    name: "katago",
    detect: |input| {
        let is_direct = |(line, _): (&str, usize)| line.starts_with("WGD=");
        version(input.text).is_some()
            && (input.text.contains("#canUseFP16") || value_lines(input.text).any(is_direct))
    },
    read: |input| read(input).map(Found::Runs),
};

/// The flags that say which half-precision modes work, by their place among the four.
const COMPUTE: usize = 1;
const TENSOR_CORES: usize = 2;
const TENSOR_CORES_1X1: usize = 3;

const XGEMM: &str = "MWG NWG KWG MDIMC NDIMC MDIMA NDIMB KWI VWM VWN STRM STRN SA SB";
const CONVOLUTION: &str = "INTILE_XSIZE INTILE_YSIZE OUTTILE_XSIZE OUTTILE_YSIZE transLocalSize0 \
    transLocalSize1 untransLocalSize0 untransLocalSize1 untransLocalSize2";

struct Section {
    name: &'static str,
    keys: &'static str,
    /// Keys that only some versions have.
    optional: &'static str,
    precision: &'static str,
    /// KataGo fills the section even where this flag says that the device cannot run it.
    needs: Option<usize>,
    /// KataGo tunes the section only for a transformer model, and writes defaults for any other.
    needs_heads: bool,
}

const fn section(name: &'static str, keys: &'static str) -> Section {
    Section {
        name,
        keys,
        optional: "",
        precision: "",
        needs: None,
        needs_heads: false,
    }
}

/// In file order. Labels are only comments, so a line is the first unread section whose keys it has.
#[rustfmt::skip]
const SECTIONS: [Section; 14] = [
    Section { precision: "f32", ..section("xgemm_direct", "WGD MDIMCD NDIMCD MDIMAD NDIMBD KWID VWMD VWND PADA PADB") },
    Section { precision: "f32", ..section("xgemm", XGEMM) },
    Section { precision: "f16", needs: Some(COMPUTE), ..section("xgemm16", XGEMM) },
    Section { precision: "f16", needs: Some(TENSOR_CORES),
        ..section("hgemm_wmma", "MWG NWG KWG MWAVE NWAVE MWARP NWARP VWM VWN SA SB") },
    Section { precision: "f16", needs: Some(TENSOR_CORES_1X1), optional: "PAD_ELTS_PER_THREAD PAD_ROWS_PER_THREAD",
        ..section("hgemm_wmma_nchw", "MWG NWG KWG MWAVE NWAVE MWARP NWARP VWM VWN SB") },
    Section { optional: "transLocalSize2", ..section("conv3x3", CONVOLUTION) },
    Section { optional: "transLocalSize2", ..section("conv5x5", CONVOLUTION) },
    section("gpool", "XYSTRIDE CHANNELSTRIDE BATCHSTRIDE"),
    section("transpose", "TILEDIM TILESTRIDE NCSTRIDE"),
    Section { needs_heads: true, optional: "Q_PER_THREAD USE_TILED_ATTN", ..section("transformer", "ATTN_BLOCK_Q ATTN_BLOCK_KV") },
    Section { needs_heads: true, ..section("transformer_rms_norm", "WG_C_SIZE WG_XY_SIZE C_PER_THREAD") },
    section("point_wise", "ELTS_PER_THREAD LOCAL_SIZE"),
    section("add_channel_biases_nchw", "XY_ELTS_PER_THREAD NC_ELTS_PER_THREAD"),
    section("spatial_rms_norm", "TILE_SIZE APPLY_ELTS_PER_THREAD"),
];

/// The fewest value lines that KataGo has written under each version.
fn fewest_lines(version: u32) -> usize {
    const BY_VERSION: [usize; 14] = [0, 2, 2, 3, 4, 5, 5, 6, 8, 12, 16, 16, 17, 21];
    BY_VERSION.get(version as usize).copied().unwrap_or(0)
}

/// The lines that are neither blank nor comments, with their numbers.
fn value_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let lines = text.lines().filter_map(|line| line.split('#').next());
    let lines = lines.map(str::trim).zip(1..);
    lines.filter(|(line, _)| !line.is_empty())
}

fn version(text: &str) -> Option<u32> {
    let (first, _) = value_lines(text).next()?;
    first.strip_prefix("VERSION=")?.parse().ok()
}

fn read(input: &Input<'_>) -> Result<Vec<Draft>> {
    limits::check_lines(input.text)?;
    let version =
        version(input.text).ok_or_else(|| Error::new("expected `VERSION=`").at_line(1))?;
    let lines: Vec<(&str, usize)> = value_lines(input.text).skip(1).collect();
    if lines.len() < fewest_lines(version) {
        let cause = format!("too few lines for version {version}: the file is cut off");
        let error = Error::new(cause).at_line(input.text.lines().count());
        return Err(error.with_remedy("get a whole copy"));
    }
    // The `canUse` flags come first. Older files have only `shouldUse`, in the same order.
    let flags = Vec::from_iter(lines.iter().map_while(|line| line.0.parse::<u8>().ok()));
    let template = describe(input.name(), version);
    let has_heads = template.run.sizes.contains_key("h")
        || input.options.sizes.iter().any(|size| size.0 == "h");
    let mut unread: Vec<&Section> = SECTIONS.iter().collect();
    let (mut drafts, mut previous) = (Vec::new(), "");
    for &(line, number) in &lines[flags.len()..] {
        let (section, settings) = identify(line, &mut unread).map_err(|e| e.at_line(number))?;
        // With no flag to ask, a mode that does not work shows as a copy of the line before.
        let works = |flag: usize| flags.get(flag).map_or(line != previous, |&flag| flag != 0);
        if section.needs.is_none_or(works) && (has_heads || !section.needs_heads) {
            let mut draft = template.clone();
            draft.run.kernel = format!("katago_{}", section.name);
            section.precision.clone_into(&mut draft.run.precision);
            let shape = draft.shape.edit();
            for name in section.optional.split_whitespace() {
                shape.declare_optional(name, Type::INTEGER, "any");
            }
            rows::push(&mut draft.run.measurements, &settings, Outcome::Winner)
                .map_err(|error| error.at_line(number))?;
            drafts.push(draft);
        }
        previous = line;
    }
    Ok(drafts)
}

fn identify<'a>(
    line: &'a str,
    unread: &mut Vec<&'static Section>,
) -> Result<(&'static Section, Vec<(&'a str, Value)>)> {
    let settings: Option<Vec<_>> = line.split_whitespace().map(log::setting).collect();
    let settings =
        settings.ok_or_else(|| Error::new("expected `NAME=number` throughout the line"))?;
    let has = |key: &str| settings.iter().any(|setting| setting.0 == key);
    let fits = |section: &&Section| section.keys.split_whitespace().all(has);
    let found = unread.iter().position(fits).ok_or_else(|| {
        Error::new("the line lacks keys, or is for a kernel of a newer KataGo")
            .with_remedy("get a whole copy, or remove the line")
    })?;
    Ok((unread.remove(found), settings))
}

/// What `tune11_gpuTeslaT4_x19_y19_c384_mv14.txt` says.
fn describe(file_name: &str, version: u32) -> Draft {
    let mut draft = Draft::new("katago", "");
    draft.note("version", &version.to_string());
    let rest = file_name.rsplit_once("_gpu").map_or("", |split| split.1);
    let Some((device, problem)) = rest.split_once('_') else {
        return draft;
    };
    // The earliest versions give the GPU's index.
    if device.parse::<u32>().is_err() {
        device.clone_into(&mut draft.device.name);
    }
    for word in problem.split(['_', '.', ' ', '(']) {
        let (name, number) = word.split_at(word.find(char::is_numeric).unwrap_or(0));
        match (name, number.parse::<u64>()) {
            ("x" | "y" | "c" | "m" | "h", Ok(size)) => {
                _ = draft.run.sizes.insert(name.into(), size)
            }
            ("mv", Ok(_)) => draft.note("model_version", number),
            _ => {}
        }
    }
    draft
}
