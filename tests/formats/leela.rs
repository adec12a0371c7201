use crate::support::{Db, assert_refused, assert_same};

const OTHERS: &str =
    "KWI=2 MDIMA=8 MDIMC=8 MWG=32 NDIMB=8 NDIMC=8 NWG=32 SA=0 SB=0 STRM=0 STRN=0 VWM=1 VWN=1";
const START: &str = "Started OpenCL SGEMM tuner.\nWill try 9 valid configurations.\n";
const DEVICES: &str = "\
Device name:   Intel(R) Core(TM) i5 CPU @ 2.00GHz
Device type:   CPU
Device vendor: Intel(R) Corporation
Device name:   Test 9000
Device type:   GPU
Device vendor: NVIDIA Corporation
Device cores:  20 CU
Device name:   Unused
Device vendor: ARM
Selected device: Test 9000
";

fn row(index: u32, kwg: u32, result: &str) -> String {
    format!("({index}/9) KWG={kwg} {OTHERS} {result}\n")
}

pub fn log() -> String {
    let rows = row(1, 16, "0.4000 ms (50.0 GFLOPS)") + &row(5, 32, "0.1000 ms (200.0 GFLOPS)");
    format!("Initializing OpenCL.\n{DEVICES}{START}{rows}")
}

pub fn tuning_file() -> String {
    let defines = format!(" KWG=64 {OTHERS}").replace(' ', " -D");
    format!(
        "0;XgemmBatched;64;16;64;16;{defines};OpenCL: GenuineIntel Xeon(R) CPU @ 2.00GHz @ 2000MHz\n\
         1;XgemmBatchedHalf;64;16;64;36;{defines} -DTCE=1;OpenCL: NVIDIA Corporation Test 9000 @ 900MHz\n"
    )
}

fn kwg(db: &Db, precision: &str) -> serde_json::Value {
    db.winner("xgemm_batched", "Test 9000", &["--precision", precision])["KWG"].clone()
}

#[test]
fn the_last_improvement_wins_on_the_selected_device() {
    let db = Db::with("a.log", log(), &[]);
    assert_eq!(kwg(&db, "f32"), 32);
    assert!(db.records("device.toml").concat().contains("GPU"));
    assert!(
        db.files()
            .values()
            .any(|text| text.contains("NVIDIA Corporation"))
    );
}

#[test]
fn microseconds_and_broken_lines_change_nothing() {
    let microseconds = log()
        .replace("0.4000 ms", "400.0 us")
        .replace("0.1000 ms", "100.0 us");
    let mid_token = log().replace("MWG=32", "MWG=3\n2");
    let prefixed = mid_token
        .lines()
        .map(|line| format!("leelaz> {line}\n"))
        .collect();
    for text in [
        microseconds,
        mid_token,
        prefixed,
        log().replace(" SA=", "\nSA="),
    ] {
        assert_same("a.log", &log(), text, &[]);
    }
}

#[test]
fn failures_and_half_rows_never_win() {
    let failed = format!(" (Failed) KWG=8 {OTHERS}\n");
    let wrong = row(6, 8, "0.0100 ms (2000.0 GFLOPS) Error: 81.6");
    for ending in [failed, wrong, row(6, 8, "0.0")] {
        assert_eq!(kwg(&Db::with("a.log", log() + &ending, &[]), "f32"), 32);
    }
    let garbled = log().replace("0.4000 ms", "0.4000 parsecs");
    assert_refused("a.log", garbled, &[], &["line 14"]);
}

#[test]
fn precision_autodetection_runs_single_then_half() {
    let half = START.to_owned() + &row(2, 64, "0.0500 ms (400.0 GFLOPS)");
    let first = log().replace("OpenCL.\n", "OpenCL (autodetecting precision).\n");
    let db = Db::with("a.log", first + &half, &[]);
    assert_eq!((kwg(&db, "f32"), kwg(&db, "f16")), (32.into(), 64.into()));

    let loaded = "Initializing OpenCL (autodetecting precision).\nLoaded existing SGEMM tuning.\n";
    let db = Db::with(
        "a.log",
        loaded.replace("Loaded", &format!("{DEVICES}Loaded")) + &half,
        &[],
    );
    assert!(db.records("runs.csv")[0].contains(",f16,"));
}

#[test]
fn tuning_files_and_logs_share_a_kernel_in_either_order() {
    let (first, second) = (
        Db::with("a.log", log(), &[]),
        Db::with("b", tuning_file(), &[]),
    );
    first.import("b", tuning_file(), &[]);
    second.import("a.log", log(), &[]);
    assert_eq!(first.files(), second.files());
    assert_eq!(
        (kwg(&first, "f32"), kwg(&first, "f16")),
        (32.into(), 64.into())
    );
    let cpu = first.winner(
        "xgemm_batched",
        "Xeon(R) CPU @ 2.00GHz",
        &["--precision", "f32"],
    );
    assert_eq!(cpu["KWG"], 64);
}

#[test]
fn a_tuning_line_that_was_cut_is_refused() {
    let file = tuning_file();
    assert_refused("b", &file[..file.len() - 12], &[], &["line 2", "cut off"]);
}
