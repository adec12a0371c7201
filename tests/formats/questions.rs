//! An import does not guess. It stops once, and ends with the command that states its guesses.

use serde_json::json;

use crate::common::assert_has;
use crate::support::{Db, assert_refused, last_line, params};

pub const NAMED: [&str; 4] = ["--kernel", "k", "--device", "Card"];

/// The advised flags must be `advice`, and give `winner` for the `question`.
#[track_caller]
fn assert_advice(table: &str, advice: &str, question: &str, winner: &str) {
    let (db, added) = Db::advised("a.csv", table, &NAMED);
    assert_eq!(added, advice);
    let question = Vec::from_iter(question.split_whitespace());
    assert_eq!(db.winner("k", "Card", &question), params(winner));
}

#[track_caller]
fn assert_at_once(table: &str, winner: &str) {
    assert_eq!(
        Db::with("a.csv", table, &NAMED).winner("k", "Card", &[]),
        params(winner),
        "{table}"
    );
}

#[test]
fn one_message_has_every_doubt_and_the_kernel_remembers_the_answer() {
    let table = "Num Elements,fan,regs_used,Time\n1000,2,31,0.1\n1000,4,40,0.2\n64000,2,31,7.5\n64000,4,40,5.5\n";
    let db = Db::new();
    db.0.write("my sums.csv", table);
    let message = db.0.fails(2, "update 'my sums.csv' --db data");
    assert_has(
        &message,
        &[
            "Num Elements  1000, 64000",
            "size?",
            "regs_used",
            "does not name its device",
        ],
    );
    let command = r#"tunedb update "my sums.csv" --db data --kernel "my sums" --device NAME --axes "Num Elements" --column fan=parameter --column Time=time_ms"#;
    assert_eq!(last_line(&message), command);
    // The placeholder is no device.
    assert_has(
        &db.0.fails(2, &command[7..].replace('"', "'")),
        &["--device NAME"],
    );

    db.asks("my sums.csv", &NAMED);
    db.import("b.csv", table, &["--kernel", "k", "--device", "Other"]);
    assert_eq!(
        db.winner("k", "Other", &["--size", "Num Elements=64000"]),
        params("fan=4")
    );
}

#[test]
fn the_command_survives_any_name() {
    let table = "TILE,it's $HOME `x`,-odd,time_ms\n1,a,1,2\n1,b,1,1\n1,b,2,3\n";
    let (db, _) = Db::advised("a.csv", table, &NAMED);
    assert_eq!(
        db.winner("k", "Card", &[]),
        json!({"TILE": 1, "it's $HOME `x`": "b", "-odd": 1})
    );
}

#[test]
fn columns_of_the_problem_are_not_tuned() {
    let moe = "token,expert,topk,q_dtype_w,block_m,us\n16,8,2,torch.int8,32,41.0\n16,64,6,torch.int8,16,77.5\n16,64,6,torch.float8_e4m3fn,64,70.5\n";
    assert_advice(
        moe,
        "--axes token,expert,topk --column q_dtype_w=precision",
        "--size token=16,expert=64,topk=6 --precision int8",
        "block_m=16",
    );
    let shapes = "tile,matrix_size,median_ms\n8,512x512,2.0\n16,512x512,2.4\n8,768x768,7.9\n16,768x768,6.1\n";
    assert_advice(
        shapes,
        "--axes m,n --column matrix_size=shape",
        "--size m=768,n=768",
        "tile=16",
    );
    let inputs = "matrix,threads,ms\ncant,32,1.5\ncant,64,1.9\nweb,32,9.5\nweb,64,7.5\n";
    assert_advice(
        inputs,
        "--column matrix=key",
        "--key matrix=web",
        "threads=64",
    );
    let units = "cu_num,splitK,us\n80,8,10.4\n304,2,14.1\n";
    assert_advice(units, "--column cu_num=key", "--key cu_num=304", "splitK=2");
    // Only the rate shows that the two do different work.
    let work =
        "edge,BM,ms,gflops\nlow,16,1.5,100\nlow,32,2.0,75\nhigh,16,4.0,300\nhigh,32,3.0,400\n";
    assert_advice(work, "--column edge=key", "--key edge=high", "BM=32");
}

const GROWING: [&str; 2] = [
    "kernel,device,load,TILE,time_ms\nk,X,1000,16,0.11\nk,X,1000,64,0.13\n",
    "kernel,device,load,TILE,time_ms\nk,X,8000,16,0.95\nk,X,8000,64,0.71\n",
];

#[test]
fn a_size_under_any_name_is_found_across_files_and_imports() {
    let db = Db::new();
    db.0.write("in/a.csv", GROWING[0]);
    db.0.write("in/b.csv", GROWING[1]);
    assert_eq!(
        last_line(&db.asks("in", &[])),
        "tunedb import in --axes load"
    );
    assert_eq!(
        db.winner("k", "X", &["--size", "load=8000"]),
        params("TILE=64")
    );

    let db = Db::with("a.csv", GROWING[0], &[]);
    db.0.write("b.csv", GROWING[1]);
    assert_has(
        &db.0.fails(2, "import b.csv"),
        &["grows", "`tunedb remove k`", "--column load=parameter"],
    );
    db.0.ok("import b.csv --column load=parameter");
    db.import("c.csv", GROWING[1].replace("8000", "9000"), &[]);
}

#[test]
fn a_parameter_that_is_only_slow_at_one_end_is_no_size() {
    let table = "kernel,device,fan,TILE,time_ms\nk,X,1,16,1\nk,X,8,16,9\nk,X,1,64,4\nk,X,8,64,2\n";
    assert_eq!(
        Db::with("a.csv", table, &[]).winner("k", "X", &[]),
        params("fan=1 TILE=16")
    );
    let tiles = "kernel,device,size.n,ROWS,time_ms\nk,X,512,2,3\nk,X,512,8,1\n";
    assert_eq!(
        Db::with("a.csv", tiles, &[]).winner("k", "X", &["--size", "n=512"]),
        params("ROWS=8")
    );
    assert_at_once("block_size,ms\n32,1\n128,4\n1024,30\n", "block_size=32");
}

#[test]
fn a_declared_parameter_is_no_size_however_the_time_grows() {
    let table = |device: &str| {
        format!("kernel,device,fan,time_ms\nk,{device},1,1\nk,{device},8,9\nk,{device},64,70\n")
    };
    assert_refused("a.csv", table("X"), &[], &["the time grows with it"]);
    let db = Db::new();
    let file = "name = 'k'\n[parameters]\nfan = { type = 'integer', values = [1, 8, 64] }\n";
    db.0.write("data/kernels/k.toml", file);
    for device in ["X", "Y"] {
        db.import("a.csv", table(device), &[]);
        assert_eq!(db.winner("k", device, &[]), params("fan=1"));
    }
}

#[test]
fn a_unit_is_read_from_its_column_or_its_cell() {
    assert_at_once(
        "TILE,real_time,time_unit\n16,940,us\n32,1.3,ms\n",
        "TILE=16",
    );
    assert_at_once(
        "TILE;real_time;time_unit\n16;940;us\n32;1,3;ms\n",
        "TILE=16",
    );
    assert_at_once(
        "TILE,Mean,Error\n16,940 µs,2 µs\n32,1.3ms,0.1 ms\n64,0.002 s,1 us\n",
        "TILE=16",
    );
    assert_refused(
        "a.csv",
        "TILE,time_ms\n16,940 cycles\n",
        &NAMED,
        &["line 2", "cycles"],
    );
    assert_advice(
        "TILE,throughput\n16,900 GB/s\n32,1.1 TB/s\n",
        "--column throughput=rate",
        "",
        "TILE=32",
    );
    assert_at_once(
        "tile,median_ms,q1_ms,q3_ms\n16,2.1,1.0,2.2\n64,1.4,1.3,2.6\n",
        "tile=64",
    );
}

#[test]
fn a_failure_under_any_heading_never_wins() {
    for (heading, good, bad) in [
        ("state", "COMPLETE", "FAIL"),
        ("how it went", "done", "timed out"),
        ("verify", "✅", "❌"),
        ("mismatch_count", "0", "18204"),
        ("exit_code", "0", "139"),
        ("max_abs_err", "0", "NaN"),
        ("oom", "False", "True"),
    ] {
        assert_at_once(
            &format!("TILE,ms,{heading}\n16,2,{good}\n32,1,{bad}\n"),
            "TILE=16",
        );
    }
    assert_advice(
        "TILE,ms,notes\n16,2,warm\n32,1,wrong result!\n",
        "--column notes=note",
        "",
        "TILE=16",
    );
    assert_advice(
        "TILE,ms,status\n16,2,0\n32,1,1\n64,3,0\n",
        "--column status=error",
        "",
        "TILE=16",
    );
    for sentinel in [
        "1.7976931348623157e308",
        "3.4028235e38",
        "2147483647",
        "-1",
        "inf",
    ] {
        assert_advice(
            &format!("TILE,gflops\n16,410.5\n32,{sentinel}\n"),
            "--column gflops=rate",
            "",
            "TILE=16",
        );
    }
}

#[test]
fn an_error_counts_over_a_stated_tolerance() {
    let table = "TILE,ms,max_err\n16,3,1e-6\n32,2,4e-4\n64,1,0.7\n";
    assert_advice(table, "--column max_err=error:0.01", "", "TILE=32");
    let strict = Db::with(
        "a.csv",
        table,
        &[&NAMED[..], &["--column", "max_err=error:1e-5"]].concat(),
    );
    assert_eq!(strict.winner("k", "Card", &[]), params("TILE=16"));
    assert_at_once(
        "TILE,ms,max_err,atol\n16,3,1e-6,1e-3\n32,2,4e-4,1e-3\n64,1,0.7,1e-3\n",
        "TILE=32",
    );
}

#[test]
fn a_device_index_gives_way_to_the_name() {
    let table = "Device,Device Name,Threads,GPU Time (sec)\n0,Card,64,0.003\n0,Card,256,0.002\n1,Other,64,0.001\n";
    let db = Db::with("a.csv", table, &["--kernel", "k"]);
    assert_eq!(db.winner("k", "Card", &[]), params("Threads=256"));
}

#[test]
fn a_reference_row_is_left_out_now_and_later() {
    let table = "kernel,N,time_ms\nnaive,512,9\ntiled,512,3\ncuBLAS,512,1\n";
    let (db, added) = Db::advised("gemm.csv", table, &["--device", "Card"]);
    assert_eq!(
        added,
        r#"--kernel gemm --axes N --column kernel=parameter --leave-out 'kernel == "cuBLAS"'"#
    );
    db.import("b.csv", table, &["--kernel", "gemm", "--device", "Other"]);
    for device in ["Card", "Other"] {
        assert_eq!(
            db.winner("gemm", device, &["--size", "N=512"]),
            json!({"kernel": "tiled"})
        );
    }
    let flags = [&NAMED[..], &["--leave-out", "TIEL > 16"]].concat();
    assert_refused(
        "a.csv",
        "TILE,ms\n16,2\n32,1\n",
        &flags,
        &["--leave-out", "did you mean `TILE`"],
    );
}

#[test]
fn a_strangers_kernels_are_variants_if_one_is_naive() {
    let table = "kernel,n,bytes_moved,block,ms\nnaive,64,512,16,2.5\ntiled,64,512,16,1.5\nnaive,128,1024,16,8.5\ntiled,128,1024,16,9.5\n";
    let (db, added) = Db::advised("mm.csv", table, &["--device", "Card"]);
    assert_eq!(
        added,
        "--kernel mm --axes n --column kernel=parameter --ignore bytes_moved"
    );
    assert_eq!(
        db.winner("mm", "Card", &["--size", "n=64"]),
        params(r#"block=16 kernel="tiled""#)
    );
    let others = table.replace("naive", "blur").replace("tiled", "scan");
    let (_, command) = Db::advised("a.csv", &others, &NAMED);
    assert_eq!(
        command,
        "tunedb import a.csv --device Card --axes n --ignore bytes_moved"
    );
}

#[test]
fn what_only_looks_like_bookkeeping_is_not_pooled() {
    let counted =
        "file,TOT_CYC,L1_DCM\njit,9546,223\nplain,5194,214\njit,9547,218\nplain,5199,229\n";
    assert_advice(
        counted,
        "--column file=parameter --column TOT_CYC=cost --ignore L1_DCM",
        "",
        r#"file="plain""#,
    );
    let blurs = "sigma,TILE,ms\n0.5,16,1\n0.5,32,2\n1.5,16,4\n1.5,32,3\n";
    assert_advice(blurs, "--column sigma=key", "--key sigma=1.5", "TILE=32");
    assert_advice(
        "log_level,TILE,ms\nerror,16,1\nerror,32,2\n",
        "--ignore log_level",
        "",
        "TILE=16",
    );
    assert_advice(
        "backend,ms\nopenmp,2.5\ncuda,1.5\n",
        "--column backend=parameter",
        "",
        r#"backend="cuda""#,
    );
    let passes = "kernel,device,pass_kind,TILE,time_ms\nk,X,forward,16,1\nk,X,backward,16,2\n";
    assert_eq!(
        Db::advised("a.csv", passes, &[]).1,
        "--column pass_kind=key"
    );
}

#[test]
fn a_column_for_each_repeat_gives_their_median() {
    let table = "MWG,Run1 (ms),Run2 (ms),Run3 (ms)\n16,1.5,9,9\n32,2.5,2,3\n";
    assert_at_once(table, "MWG=32");
    let flags = [
        &NAMED[..],
        &["--column", "a=time_ms", "--column", "b=time_ms"],
    ]
    .concat();
    assert_refused("a.csv", "MWG,a,b\n16,1,2\n", &flags, &["both `a` and `b`"]);
}

#[test]
fn optunas_duration_is_not_what_it_minimised() {
    let table = "number,value,duration,params_BM,state\n0,2.53,0 days 00:00:01,16,COMPLETE\n1,0.1,0 days 00:00:00,32,FAIL\n2,1.71,0 days 00:00:02,64,COMPLETE\n";
    assert_advice(table, "--column value=cost", "", "params_BM=64");
}

#[test]
fn the_duration_of_the_search_never_ranks_the_rows() {
    let table = |name: &str, search: &str, times: [f64; 8]| {
        let results = [2.531, 1.712, 3.104, 2.207, 4.913, 2.871, 1.954, 3.333];
        let row = |at: usize| format!("{},{},{}\n", 1 << at, times[at], results[at]);
        format!("TILE,{search},{name}\n") + &String::from_iter((0..8).map(row))
    };
    let named = [9.5, 30.1, 12.2, 8.4, 17.3, 11.9, 25.6, 14.7];
    let clock = [3.1, 5.9, 9.4, 12.2, 16.8, 19.5, 22.3, 26.4];
    let limit = [30.0, 30.0, 30.0, 30.0, 60.0, 60.0, 60.0, 60.0];
    for (search, times) in [
        ("search_time_s", named),
        ("elapsed_sec", clock),
        ("time_s", [412.5; 8]),
        ("duration", limit),
    ] {
        for (name, role, winner) in [
            ("measurement", "cost", "TILE=2"),
            ("time", "time_ms", "TILE=2"),
            ("gflops", "rate", "TILE=16"),
        ] {
            let (db, added) = Db::advised("a.csv", &table(name, search, times), &NAMED);
            assert_has(&added, &[&format!("--column {name}={role}")]);
            assert_eq!(db.winner("k", "Card", &[]), params(winner), "{search}");
        }
    }
    // A search may be the kernel, and a table may be sorted by its times.
    assert_at_once("TILE,search_ms\n8,2.5\n16,1.5\n", "TILE=16");
    assert_at_once(
        "TILE,elapsed_ms,gflops\n8,1,60\n4,2,30\n2,3,20\n1,4,15\n9,6,10\n",
        "TILE=8",
    );
}

#[test]
fn a_column_for_each_variant_is_one_parameter() {
    let table =
        "n,naive_ms,tiled_ms,cublas_ms\n64,0.1,0.2,0.05\n4096,90.5,30.5,9.5\n8192,,200.5,70.5\n";
    let advice = "--axes n --column naive_ms=time_ms.naive --column tiled_ms=time_ms.tiled";
    assert_advice(table, advice, "--size n=64", r#"variant="naive""#);
    assert_advice(table, advice, "--size n=4096", r#"variant="tiled""#);
}

#[test]
fn skip_bad_leaves_out_only_the_files_in_question() {
    let db = Db::new();
    db.0.write("in/good.csv", GROWING[0]);
    db.0.write("in/odd.csv", "kernel,device,M,TILE,time_ms\nmm,X,8,16,1\n");
    assert_has(
        &db.0.fails(0, "import in --skip-bad"),
        &["Added 1 run", "odd.csv"],
    );
}

#[test]
fn nothing_private_is_stored() {
    let table = "kernel,device,machine,username,path,TILE,time_ms\nk,X,node7,someone,/home/someone/a.bin,16,1\n";
    let inputs = "kernel,device,path,TILE,time_ms\nm,X,/home/someone/in/a.mtx,16,1\nm,X,/home/someone/in/b.mtx,16,2\n";
    let db = Db::with("a.csv", table, &[]);
    db.0.write("b.csv", inputs);
    db.asks("b.csv", &[]);
    db.winner("m", "X", &["--key", "path=b.mtx"]);
    let cache = crate::triton::FILE.replace(
        "null}, [0.4",
        r#"null, "ir_override": "/home/someone/ir/fast.ttgir"}, [0.4"#,
    );
    db.import(crate::triton::NAME, cache, &crate::triton::FLAGS);
    let commands = r#"{"results": [
        {"command": "API_TOKEN=abc-1 /home/someone/rows --password hunter2", "median": 2, "times": []},
        {"command": "API_TOKEN=abc-2 /home/someone/tiles --password hunter3", "median": 1, "times": []}]}"#;
    db.0.write("c.json", commands);
    db.asks("c.json", &["--kernel", "h", "--device", "X"]);
    assert_eq!(db.winner("h", "X", &[]), json!({"command": "tiles"}));
    let stored = Vec::from_iter(db.files().into_values()).concat();
    assert!(stored.contains("fast.ttgir"));
    for private in ["someone", "node7", "abc-", "hunter"] {
        assert!(!stored.contains(private), "{private}");
    }
    let flags = [&NAMED[..], &["--column", "flags=parameter"]].concat();
    assert_refused(
        "a.csv",
        "flags,ms\n-O2,2\n-I/home/someone,1\n",
        &flags,
        &["line 3", "private", "--ignore flags"],
    );
}

#[test]
fn a_time_of_zero_and_an_untimed_trial_are_no_failures() {
    let db = Db::new();
    assert_has(
        &db.messages("a.csv", "TILE,time_ms\n16,0.02\n64,0.00\n", &NAMED),
        &["warning", "zero"],
    );
    db.import(
        "b.csv",
        "TILE,status,time_ms\n16,suggested,0.02\n64,suggested,\n8,suggested,failed\n",
        &NAMED,
    );
    assert_eq!(db.records("k.csv").len(), 3);
    db.import("c.csv", "TILE,time_us\n16,20\n64,4\n", &NAMED);
    assert_eq!(db.winner("k", "Card", &[]), params("TILE=64"));
}
