use crate::support::{Db, assert_refused, assert_same, params};

pub const NAME: &str =
    "E=8,N=512,device_name=NVIDIA_Card_80GB,dtype=fp8_w8a8,block_shape=[128, 128].json";
pub const FILE: &str = r#"{"triton_version": "3.4.0",
"1": {"BLOCK_SIZE_M": 16, "num_warps": 4, "num_stages": 3},
"512": {"BLOCK_SIZE_M": 128, "num_warps": 8, "num_stages": 4}}"#;

const AMD_NAME: &str =
    "E=8,N=512,device_name=AMD_Instinct_Card,dtype=fp8_w8a8,block_shape=[128,128].json";
const AMD_FILE: &str =
    r#"{"1": {"BLOCK_SIZE_M": 32, "num_warps": 2, "waves_per_eu": 0, "kpack": 2}}"#;

fn query(size: &str) -> [&str; 6] {
    [
        "--precision",
        "fp8_w8a8",
        "--key",
        "block_shape=[128,128]",
        "--size",
        size,
    ]
}

#[test]
fn both_vendors_share_a_kernel_in_either_order() {
    let (db, reversed) = (Db::with(NAME, FILE, &[]), Db::with(AMD_NAME, AMD_FILE, &[]));
    db.import(AMD_NAME, AMD_FILE, &[]);
    reversed.import(NAME, FILE, &[]);
    assert_eq!(db.files(), reversed.files());

    let at = |device, size| db.winner("fused_moe", device, &query(size));
    assert_eq!(
        at("NVIDIA Card 80GB", "e=8,n=512,m=400"),
        params("BLOCK_SIZE_M=128 num_stages=4 num_warps=8")
    );
    assert_eq!(
        at("AMD Instinct Card", "e=8,n=512,m=1"),
        params("BLOCK_SIZE_M=32 kpack=2 num_warps=2 waves_per_eu=0")
    );
}

#[test]
fn the_spelling_of_a_number_does_not_change_its_type() {
    assert_same(
        NAME,
        FILE,
        FILE.replace("128", "128.0").replace("16", "\"16\""),
        &[],
    );
}

#[test]
fn the_name_tells_the_kernels_apart() {
    let db = Db::with("N=64,K=32,device_name=Card.json", FILE, &[]);
    db.import("E=8,N=64,device_name=Card_down (1).json", AMD_FILE, &[]);
    let tile = |kernel, size| {
        db.winner(kernel, "Card", &["--precision", "f16", "--size", size])["BLOCK_SIZE_M"].clone()
    };
    assert_eq!(tile("block_fp8", "n=64,k=32,m=1"), 16);
    assert_eq!(tile("fused_moe_down", "e=8,n=64,m=1"), 32);
}

#[test]
fn a_renamed_file_says_which_flags_make_up_for_its_name() {
    assert_refused(
        "a.json",
        FILE,
        &[],
        &["--device", "--size", "--precision", "--key"],
    );
    let flags = [&query("n=512,e=8")[..], &["--device", "NVIDIA Card 80GB"]].concat();
    let (renamed, named) = (Db::with("a.json", FILE, &flags), Db::with(NAME, FILE, &[]));
    for file in ["fused_moe.csv", "fused_moe.toml"] {
        assert_eq!(renamed.records(file), named.records(file));
    }
}
