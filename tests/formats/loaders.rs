//! Generated files, found and read as vLLM 0.35 and SGLang 1.0 do it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::common::assert_has;
use crate::support::Db;

pub const VLLM_MOE: &str = "vllm/model_executor/layers/fused_moe/configs";
pub const VLLM_GEMM: &str = "vllm/model_executor/layers/quantization/utils/configs";
pub const SGLANG_MOE: &str = "python/sglang/srt/layers/moe/moe_runner/triton_utils/configs";
pub const SGLANG_GEMM: &str = "python/sglang/kernels/ops/gemm/configs";

/// The entry of the first of these files that exists. Any key but `dropped` must be a number, or the loader raises.
fn load(paths: impl IntoIterator<Item = PathBuf>, dropped: &str, m: u64) -> Option<Value> {
    let text = paths
        .into_iter()
        .find_map(|path| fs::read_to_string(path).ok())?;
    let body: Map<String, Value> = serde_json::from_str(&text).unwrap();
    let entries = body.into_iter().filter(|(key, _)| key != dropped);
    let nearest = entries.min_by_key(|(key, _)| key.parse::<u64>().unwrap().abs_diff(m));
    nearest.map(|entry| entry.1)
}

/// `get_moe_configs`, for E=8 and N=512. `rest` is the dtype and the block shape, if any.
fn vllm_moe(
    tree: &Path,
    tuned_folder: Option<&Path>,
    device: &str,
    rest: &str,
    m: u64,
) -> Option<Value> {
    let mut device = device.replace(' ', "_");
    if device.split('_').any(|word| word == "H200") {
        device = "NVIDIA_H200".into();
    }
    let name = format!("E=8,N=512,device_name={device}{rest}.json");
    let folders = tuned_folder
        .map(Path::to_owned)
        .into_iter()
        .chain([tree.join(VLLM_MOE)]);
    load(
        folders.map(|folder| folder.join(&name)),
        "triton_version",
        m,
    )
}

/// `get_w8a8_block_fp8_configs` of either project, for N=64 and K=32. No variable gives it another folder.
fn gemm(folder: &Path, device: &str, block_shape: &str) -> Option<Value> {
    let device = device.replace(' ', "_");
    let name =
        format!("N=64,K=32,device_name={device},dtype=fp8_w8a8,block_shape={block_shape}.json");
    load([folder.join(name)], "", 1)
}

/// SGLang's `get_moe_configs`: the folder of the installed Triton, and then the others from the newest on.
fn sglang_moe(folder: &Path, triton: &str, name: &str) -> Option<Value> {
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut folders = Vec::from_iter(names.filter(|name| name.starts_with("triton_")));
    let numbers = |name: &String| {
        Vec::from_iter(
            name.split('_')
                .skip(1)
                .map(|number| number.parse::<u32>().unwrap()),
        )
    };
    folders.sort_by_key(|name| std::cmp::Reverse(numbers(name)));
    folders.insert(0, format!("triton_{}", triton.replace('.', "_")));
    load(
        folders
            .iter()
            .map(|version| folder.join(version).join(name)),
        "",
        1,
    )
}

fn config(tile: u32) -> Value {
    json!({"BLOCK_SIZE_M": tile, "BLOCK_SIZE_N": 64, "BLOCK_SIZE_K": 128, "num_stages": 2})
}

fn file(tile: u32) -> String {
    json!({"triton_version": "3.5.0", "1": config(tile)}).to_string()
}

const GEMM: &str = "N=64,K=32,device_name=NVIDIA_L20,dtype=fp8_w8a8,block_shape=[128,128].json";

#[test]
fn vllm_finds_each_kind_of_file_in_its_own_folder() {
    let db = Db::with(GEMM, file(16), &[]);
    db.import("E=8,N=512,device_name=NVIDIA_H200_NVL.json", file(32), &[]);
    db.import(
        "E=8,N=512,device_name=NVIDIA_L20,dtype=bf16.json",
        file(64),
        &[],
    );
    for (tree, out) in [
        ("a", "a"),
        ("b", "b/vllm"),
        ("c", "c/vllm/model_executor/layers"),
    ] {
        for folder in [VLLM_MOE, VLLM_GEMM] {
            db.0.write(&format!("{tree}/{folder}/README"), "");
        }
        assert!(
            !db.0
                .fails(0, &format!("generate --template vllm --out {out}"))
                .contains("note")
        );
        let tree = db.0.path(tree);
        assert_eq!(
            gemm(&tree.join(VLLM_GEMM), "NVIDIA L20", "[128,128]"),
            Some(config(16))
        );
        assert_eq!(
            vllm_moe(&tree, None, "NVIDIA H200 NVL", "", 1),
            Some(config(32))
        );
        assert_eq!(vllm_moe(&tree, None, "NVIDIA L20", "", 1), Some(config(64)));
    }

    db.0.write(&format!("d/{VLLM_MOE}/README"), "");
    assert_has(
        &db.0
            .fails(0, &format!("generate --template vllm --out d/{VLLM_MOE}")),
        &["left out", VLLM_GEMM],
    );
    assert!(db.0.snapshot("d").keys().all(|name| !name.contains("K=32")));

    assert_has(
        &db.0.fails(0, "generate --template vllm --out mine"),
        &["not through VLLM_TUNED_CONFIG_FOLDER", VLLM_GEMM],
    );
    let mine = db.0.path("mine");
    assert_eq!(
        vllm_moe(&db.0.path("none"), Some(&mine), "NVIDIA L20", "", 1),
        Some(config(64))
    );
}

#[test]
fn sglang_finds_the_file_of_its_triton() {
    let name = "E=8,N=512,device_name=NVIDIA_H20,dtype=fp8_w8a8,block_shape=[128, 128].json";
    let db = Db::with(GEMM, file(16), &[]);
    db.import(&format!("in/triton_3_9_0/{name}"), file(32), &[]);
    db.import(&format!("in/triton_3_10_1/{name}"), file(64), &[]);
    let unversioned = "E=8,N=512,device_name=NVIDIA_L20.json";
    db.import(unversioned, file(128), &[]);
    db.0.ok("pin fused_moe BLOCK_SIZE_M=8 BLOCK_SIZE_N=64 BLOCK_SIZE_K=128 --device 'NVIDIA L20' --precision bf16 --size E=8,N=512,M=4096 --reason x");
    for folder in [SGLANG_MOE, SGLANG_GEMM] {
        db.0.write(&format!("tree/{folder}/README"), "");
    }
    db.0.ok("generate --template sglang --out tree");
    let moe = db.0.path("tree").join(SGLANG_MOE);
    for (triton, tile) in [("3.9.0", 32), ("3.10.1", 64), ("3.2.0", 64)] {
        assert_eq!(sglang_moe(&moe, triton, name), Some(config(tile)));
        assert_eq!(sglang_moe(&moe, triton, unversioned), Some(config(128)));
    }
    assert_eq!(
        gemm(
            &db.0.path("tree").join(SGLANG_GEMM),
            "NVIDIA L20",
            "[128, 128]"
        ),
        Some(config(16))
    );

    db.0.ok("generate --template sglang --out mine/configs --device 'NVIDIA H800'");
    assert_eq!(
        sglang_moe(
            &db.0.path("mine/configs"),
            "3.9.0",
            &name.replace("H20", "H800")
        ),
        Some(config(64))
    );
}

#[test]
fn a_file_goes_back_byte_for_byte_and_a_pin_changes_only_its_entry() {
    let texts = [
        "{\n  \"triton_version\": \"3.4.0\",\n  \"8\": {\n    \"num_warps\": 4,\n    \"BLOCK_SIZE_M\": 16\n  },\n  \"1\": {\"BLOCK_SIZE_M\": 32, \"num_warps\": 8}\n}",
        "{\"1\":{\"BLOCK_SIZE_M\":32,\"grf_mode\":\"256\"},\"2\":null,\"triton_version\":\"3.7.1\"}\n\n",
        "{\n\t\"1\": {\n\t\t\"BLOCK_SIZE_M\": 32\n\t}\n }\n",
    ];
    let name = |at: usize| format!("E=8,N={at},device_name=NVIDIA_L20,dtype=bf16.json");
    let db = Db::new();
    (0..3).for_each(|at| db.import(&name(at), texts[at], &[]));
    db.0.ok("generate --template vllm --out out");
    (0..3).for_each(|at| assert_eq!(db.0.read(&format!("out/{}", name(at))), texts[at]));

    db.0.ok("pin fused_moe BLOCK_SIZE_M=64 num_warps=4 --device 'NVIDIA L20' --precision bf16 --size E=8,N=0,M=8 --reason x");
    db.0.ok("generate --template vllm --out out");
    assert_eq!(
        db.0.read(&format!("out/{}", name(0))),
        texts[0].replace("16", "64")
    );
}

#[test]
fn an_asked_device_gets_only_what_is_known_to_be_right() {
    let fp8 = ",dtype=fp8_w8a8,block_shape=[128,128]";
    let mut with_tma = config(16);
    with_tma["USE_TMA"] = true.into();
    let db = Db::with(
        &format!("E=8,N=512,device_name=NVIDIA_H200{fp8}.json"),
        json!({"1": with_tma}).to_string(),
        &[],
    );
    db.import(
        "E=8,N=512,device_name=AMD_Instinct_MI355X,dtype=int4_w4a16,backend=flydsl.json",
        r#"{"1": {"tile_m": 16}}"#,
        &[],
    );
    let generate = |status, out: &str, flags: &str| {
        let said = db.0.fails(
            status,
            &format!("generate --template vllm --out {out} --device {flags}"),
        );
        (
            said,
            Vec::from_iter(
                db.0.snapshot(out)
                    .into_keys()
                    .filter(|name| name.ends_with(".json")),
            ),
        )
    };
    let loaded =
        |out: &str, device| vllm_moe(Path::new("none"), Some(&db.0.path(out)), device, fp8, 1);

    let (_, files) = generate(0, "l4", "'NVIDIA L4'");
    let lookup = "fused_moe --precision fp8_w8a8 --size E=8,N=512,M=1 --key 'block_shape=[128,128]' --device";
    for (device, has_tma) in [("H100", true), ("L4", false), ("B200", false)] {
        let params = db.0.lookup(&format!("{lookup} 'NVIDIA {device}'"));
        assert_eq!(params.contains("USE_TMA"), has_tma, "{device}: {params}");
    }
    assert_eq!(
        (files.len(), loaded("l4", "NVIDIA L4")),
        (1, Some(config(16)))
    );
    generate(0, "h100", "'NVIDIA H100'");
    assert_eq!(loaded("h100", "NVIDIA H100"), Some(with_tma));

    for (device, wanted) in [
        ("AMD Instinct MI350X", true),
        ("AMD Radeon RX 7900 XTX", false),
    ] {
        let files = generate(0, &device[4..7], &format!("'{device}'")).1;
        assert_eq!(files.iter().any(|name| name.contains("flydsl")), wanted);
    }
    for flags in [
        "--key 'block_shape=[32,32]'",
        "--precision int8_w8a8",
        "--precision bf16",
    ] {
        let (said, files) = generate(2, "none", &format!("'NVIDIA H200' {flags}"));
        assert!(said.contains("no file") && files.is_empty(), "{flags}");
    }

    let far = "'NVIDIA H100' --size E=512,N=512";
    let notes = db.0.json(&format!(
        "lookup fused_moe --precision fp8_w8a8 --key 'block_shape=[128,128]' --device {far},M=1"
    ))["notes"]
        .clone();
    assert_has(&generate(0, "far", far).0, &[notes[0].as_str().unwrap()]);
}
