//! vLLM's and SGLang's whole folders, against the rules of their own loaders.

use std::collections::BTreeMap;
use std::fs::File;

use serde_json::{Map, Value};
use tunedb::{Database, Request};

use crate::common::{assert_has, shared};
use crate::loaders::{SGLANG_GEMM, SGLANG_MOE, VLLM_GEMM, VLLM_MOE};
use crate::support::Db;

const VLLM: &str = "upstream/vllm-0.35.0.tar.gz";
const SGLANG: &str = "upstream/sglang-1.0.1.tar.gz";

/// Each file that the project can load, by its name without blanks. Of several, the one in the newest folder.
fn shipped(archive: &str) -> BTreeMap<String, Map<String, Value>> {
    let unzipped = flate2::read::GzDecoder::new(File::open(shared(archive)).unwrap());
    let mut files = BTreeMap::new();
    for entry in tar::Archive::new(unzipped).entries().unwrap() {
        let entry = entry.unwrap();
        let path = entry.path().unwrap().to_str().unwrap().replace(' ', "");
        if path.contains("device_name=") && !path.contains("device_name=,") {
            let mut body: Map<String, Value> =
                serde_json::from_reader(std::io::BufReader::new(entry)).unwrap();
            body.retain(|key, _| key != "triton_version");
            files.insert(path, body);
        }
    }
    // No version has a part of two digits, so the newest sorts last.
    let by_name = |(path, body): (String, _)| (path.rsplit('/').next().unwrap().to_owned(), body);
    files.into_iter().map(by_name).collect()
}

fn imported(archive: &str) -> Db {
    let db = Db::new();
    db.import_path(shared(archive), &[]);
    db
}

/// Files with winners that need more shared memory than their card has, and are passed over.
const UNFIT: [&str; 3] = [
    "E=128,N=8960,device_name=NVIDIA_H100_80GB_HBM3,dtype=bf16.json",
    "triton_3_1_0/E=8,N=8192,device_name=AMD_Instinct_MI300X,dtype=fp8_w8a8.json",
    "triton_3_1_0/E=8,N=8192,device_name=AMD_Instinct_MI325X,dtype=fp8_w8a8.json",
];

/// The device and the problem that a file's name states.
fn request(name: &str) -> Request {
    let stem = name.trim_end_matches(".json");
    let mut request = Request::new(match stem {
        _ if stem.starts_with("N=") => "block_fp8",
        _ if stem.ends_with("_down") => "fused_moe_down",
        _ if stem.ends_with("flydsl") => "fused_moe_flydsl",
        _ => "fused_moe",
    })
    .precision("bf16");
    let stem = stem.trim_end_matches("_down");
    for (field, value) in stem.split(',').filter_map(|field| field.split_once('=')) {
        request = match field {
            "device_name" => request.device(&value.replace('_', " ")),
            "dtype" => request.precision(value),
            "block_shape" => request.key(
                field,
                &stem[stem.find('[').unwrap()..=stem.find(']').unwrap()],
            ),
            "per_channel_quant" => request.key(field, value),
            "backend" => request,
            axis => request.size(axis, value.parse().unwrap()),
        };
    }
    request
}

#[test]
#[ignore = "needs ../shared"]
fn lookups_agree_with_each_projects_loader() {
    for archive in [VLLM, SGLANG] {
        let db = imported(archive);
        let table = Database::open(db.0.path("data")).unwrap().select().unwrap();
        let (mut asked, mut wrong) = (0, Vec::new());
        for (name, body) in shipped(archive) {
            for m in [
                1,
                3,
                7,
                20,
                56,
                100,
                192,
                700,
                1280,
                3000,
                4096,
                10_000,
                1 << 20,
            ] {
                // A tie goes to the earlier entry.
                let distance = |entry: &(&String, _)| entry.0.parse::<u64>().unwrap().abs_diff(m);
                let expected = body.iter().min_by_key(distance).unwrap().1;
                let answer = table.lookup(&request(&name).size("M", m)).unwrap();
                let found = match answer.params.get("use_default") {
                    Some(_) => Value::Null,
                    None => serde_json::to_value(&answer.params).unwrap(),
                };
                asked += 1;
                wrong.extend((found != *expected).then(|| format!("{name} at {m}")));
            }
        }
        assert!(asked > 7000);
        let unfit = [3, 7, 56].map(|m| format!("{} at {m}", UNFIT[0]));
        assert_eq!(wrong, if archive == VLLM { &unfit[..] } else { &[] });
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_files_come_back_byte_for_byte() {
    // The last are copies under the names that the loader asks for, without `dtype=bf16`.
    for (archive, set, homes, further) in [
        (
            VLLM,
            "vllm",
            [
                ("vllm/fused_moe", VLLM_MOE),
                ("vllm/quantization", VLLM_GEMM),
            ],
            2,
        ),
        (
            SGLANG,
            "sglang",
            [("sglang/moe", SGLANG_MOE), ("sglang/gemm", SGLANG_GEMM)],
            0,
        ),
    ] {
        let db = imported(archive);
        let unzipped = flate2::read::GzDecoder::new(File::open(shared(archive)).unwrap());
        tar::Archive::new(unzipped).unpack(db.0.path("in")).unwrap();
        for (folder, home) in homes {
            db.0.copy_from(db.0.path("in").join(folder), &format!("tree/{home}"));
            db.0.write(&format!("empty/{home}/README.txt"), "");
        }
        let before = db.0.snapshot("tree");
        let is_unfit = |name: &str| UNFIT.iter().any(|unfit| name.ends_with(unfit));
        let refusal =
            db.0.fails(2, &format!("generate --template {set} --out tree"));
        for name in before.keys().filter(|name| is_unfit(name)) {
            assert_has(&refusal, &[name]);
            std::fs::remove_file(db.0.path("tree").join(name)).unwrap();
        }
        for out in ["tree", "empty"] {
            db.0.ok(&format!("generate --template {set} --out {out}"));
            let mut written = db.0.snapshot(out);
            written.retain(|name, _| name.ends_with(".json"));
            for (name, bytes) in &before {
                let is_read = name.contains("device_name=") && !name.contains("device_name=,");
                // Six files have CRLF, which stays only where they already lie.
                let mut bytes = bytes.clone();
                bytes.retain(|&byte| byte != b'\r' || out == "tree");
                let is_same = written.remove(name) == Some(bytes);
                assert!(is_same != is_unfit(name) || !is_read, "{name}");
            }
            assert_eq!(written.len(), further, "{:#?}", written.keys());
        }
    }
}
