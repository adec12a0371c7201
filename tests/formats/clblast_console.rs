use crate::support::{Db, assert_refused, assert_same, params};

pub const LOG: &str = "\
* Options given/available:
    -platform 0 [=default]
    -precision 64 (double)
    -m 512
    -fraction 1.00 [=default]

* Found 6 configuration(s)
* Parameters explored: WPT WGS1 WGS2

|   ID | total |          param |       compiles |         time |   GB/s |            status |
x------x-------x----------------x----------------x--------------x--------x-------------------x
|  ref |     - |              - |             OK |      0.01 ms |      - |      reference OK |
|    1 |     6 |    1    8    1 |   OK     90 ms |      0.20 ms |   49.0 |     results match |
|    2 |     6 |    1   16    1 |   OK     90 ms |      0.02 ms |      - | L2 error 3.10e+01 | <-- skipping
|    3 |     6 |    1   32    1 |   OK     90 ms |  error -54   |      - |   invalid config. | <-- skipping
|    4 |     6 |    1   64    1 |  compilation error:   -11     |      - |                 - | <-- skipping
|    5 |     6 |    216384    4 |   OK     90 ms |      0.19 ms |   51.0 |     results match |
|    6 |     6 |    4  128    1 |   OK     90 ms |      0.90 ms |   11.0 |     results match |
x------x-------x----------------x----------------x--------------x--------x-------------------x

* Best parameters: PRECISION=64 WGS1=16384 WGS2=4 WPT=2

* Writing a total of 3 results to 'clblast_xger_64.json'
* Completed tuning process
";

pub const DEVICE: [&str; 2] = ["--device", "Card"];
const F64: [&str; 2] = ["--precision", "f64"];

#[test]
fn the_fastest_row_wins_and_a_wrong_result_never_wins() {
    let db = Db::with("a.log", LOG, &DEVICE);
    assert_eq!(
        db.winner("xger", "Card", &F64),
        params("WGS1=16384 WGS2=4 WPT=2")
    );
    let records = db.records("xger.csv");
    assert_eq!(
        records
            .iter()
            .filter(|line| line.ends_with("failed"))
            .count(),
        3
    );
    assert_refused("a.log", LOG, &[], &["--device"]);
}

#[test]
fn a_run_that_was_cut_off_keeps_its_whole_rows() {
    // The next cell would have said that this time is of a wrong result.
    let db = Db::with("a.log", &LOG[..LOG.find("L2 error").unwrap()], &DEVICE);
    assert_eq!(
        db.winner("xger", "Card", &F64),
        params("WGS1=8 WGS2=1 WPT=1")
    );
    assert_eq!(db.records("xger.csv").len(), 1);
    assert!(db.records("runs.csv")[0].contains("cut-off"));
}

#[test]
fn colours_debug_lines_and_lost_line_ends_change_nothing() {
    let coloured = LOG
        .replace("OK", "\u{1b}[32mOK\u{1b}[0m")
        .replace("0.90", "^[[1m0.90^[[0m");
    let debug = LOG.replace("90 ms |", "90 ms |[DEBUG] Completed kernel in 7.00 ms\n");
    for text in [coloured, debug, LOG.replace('\n', " ")] {
        assert_same("a.log", LOG, text, &DEVICE);
    }
}

#[test]
fn an_excerpt_without_its_precision_asks_for_it() {
    let excerpt = &LOG[LOG.find("* Found").unwrap()..LOG.find("* Best").unwrap()];
    assert_refused("a.log", excerpt, &DEVICE, &["--precision"]);
}

#[test]
fn the_routine_tuners_tables_count() {
    let options = "* Options given/available:\n    -precision 64 (double)\n";
    let log = format!(
        "{options}* Testing the direct gemm routine for m=n=k
|  value |         time |
|     64 |      0.01 ms |
|   m=n=k ||    ms    |   GFLOPS   ||    ms    |  GFLOPS  ||  score   |
|      64 ||     0.30 |        1.0 ||     0.01 |     30.0 ||   25.003 |
|     128 ||     0.40 |        9.0 ||     0.50 |      8.0 ||    0.002 |
|     192 ||     0.50 |       20.0 ||     0.90 |     15.0 ||   25.001 |
* Writing a total of 3 results to 'clblast_gemm_routine_64.json'
{options}|  value |         time |
|      8 |  error -5    |
|     16 |      3.00 ms |
|     24 |      2.00 ms |
* Writing a total of 2 results to 'clblast_routine_xtrsv_64.json'"
    );
    let db = Db::with("a.log", log, &DEVICE);
    assert_eq!(
        db.winner("gemm_routine", "Card", &F64),
        params("XGEMM_MIN_INDIRECT_SIZE=128")
    );
    assert_eq!(
        db.winner("trsv_routine", "Card", &F64),
        params("TRSV_BLOCK_SIZE=24")
    );
}

#[test]
fn cltune_names_its_device() {
    let log = "[==========] Device name: 'Tahiti' (OpenCL 1.2)
[  WARNING ] Xaxpy;      0.1 ms;   WGS 64;    WPT 8;     VW 1;PRECISION 64;
[ RESULT   ] Xaxpy;      0.9 ms;   WGS 64;    WPT 1;     VW 1;PRECISION 64;
[ RESULT   ] Xaxpy;      0.4 ms;  WGS 128;    WPT 2;     VW 4;PRECISION 64;
[     BEST ] Xaxpy;      0.4 ms;  WGS 128;    WPT 2;     VW 4;PRECISION 64;";
    for log in [log, &log.replace("0.4", "0.0")] {
        let db = Db::with("a.log", log, &[]);
        assert_eq!(
            db.winner("xaxpy", "Tahiti", &F64),
            params("VW=4 WGS=128 WPT=2")
        );
    }
}
