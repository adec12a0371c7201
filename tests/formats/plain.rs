use serde_json::json;

use crate::support::{Db, assert_refused, assert_same};

pub const CSV: &str = "\
kernel,device,size.m,key.flip,TILE,SCALE,FAST,MODE,time_ms,status
mm,Card,64,true,128,0.5,true,row,1.25,ok
mm,Card,64,true,256,1.5,false,col,0.75,ok
mm,Card,64,true,512,1.5,false,col,0.01,failed
mm,Card,64,false,32,2.5,true,row,9.5,ok
mm,Card,4096,true,64,0.5,true,row,80,ok
";

pub fn json_lines() -> String {
    let mut lines = CSV.lines().map(|line| line.split(','));
    let names: Vec<&str> = lines.next().unwrap().collect();
    let object = |cells: std::str::Split<'_, char>| {
        let value = |cell: &str| cell.parse().unwrap_or_else(|_| json!(cell));
        let fields = names
            .iter()
            .map(|name| (*name).to_owned())
            .zip(cells.map(value));
        format!("{}\n", serde_json::Value::Object(fields.collect()))
    };
    lines.map(object).collect()
}

#[test]
fn each_size_and_key_has_a_typed_winner() {
    let db = Db::with("a.csv", CSV, &[]);
    let at = |size, key| db.winner("mm", "Card", &["--size", size, "--key", key]);
    assert_eq!(
        at("m=64", "flip=true"),
        json!({"TILE": 256, "SCALE": 1.5, "FAST": false, "MODE": "col"})
    );
    assert_eq!(at("m=64", "flip=false")["TILE"], 32);
    assert_eq!(at("m=4000", "flip=true")["TILE"], 64);
}

#[test]
fn tables_as_people_save_them_give_the_same() {
    let (header, rows) = CSV.split_once('\n').unwrap();
    let numbered = rows
        .lines()
        .enumerate()
        .map(|(at, row)| format!("{at},{row}\n"));
    let variants = [
        json_lines(),
        format!("# Monday\n{}", json_lines()),
        format!("```csv\n{CSV}```\n"),
        CSV.replace(',', "\t"),
        CSV.replace(',', ";"),
        format!(
            "{}\n{}",
            header.replace(',', ";"),
            rows.replace(',', ";").replace('.', ",")
        ),
        CSV.replace("kernel,device,size.m", "Kernel,DEVICE,SIZE.M")
            .replace("time_ms", "Time_MS"),
        format!(
            "Results of Monday,,,\n\n{}",
            CSV.replace("ok\n", "ok\n,,,,\n\n")
        ),
        CSV.replace("128", "128.0")
            .replace("4096", "4096.0")
            .replace("true", "TRUE"),
        CSV.replace(',', ", ").replace('\n', ",\r"),
        CSV.replace("1.25", "\"1.25\"")
            .replace("failed\n", &format!("failed\n{header}\n")),
        format!(",{header}\n{}", numbered.collect::<String>()),
    ];
    for text in variants {
        assert_same("a.csv", CSV, text, &[]);
    }
}

fn times(delimiter: &str, unit: &str, first: &str, second: &str) -> String {
    let text = format!("kernel|device|T|{unit}\nk|Card|1|{first}\nk|Card|2|{second}\n");
    text.replace('|', delimiter)
}

#[test]
fn every_unit_gives_the_same_times() {
    let clean = times(",", "time_ms", "1.1", "0.007");
    for (unit, first, second) in [
        ("time_s", "0.0011", "7e-6"),
        ("time_us", "1100", "7"),
        ("time_ns", "1100000", "7000"),
    ] {
        assert_same("a.csv", &clean, times(",", unit, first, second), &[]);
    }
}

#[test]
fn a_mark_that_may_separate_thousands_is_settled_or_refused() {
    let clean = times(",", "time_us", "1.234", "0.5");
    assert_same("a.csv", &clean, times(";", "time_us", "1,234", "0,5"), &[]);
    assert_same(
        "a.csv",
        &clean,
        times(",", "time_us", "\"1,234\"", "\"0,5\""),
        &[],
    );
    for (delimiter, first, second, cause) in [
        (",", "950", "\"1,234\"", "ambiguous"),
        ("\t", "950", "1,234", "ambiguous"),
        (";", "950", "1,234", "ambiguous"),
        (";", "950", "1.234", "ambiguous"),
        (";", "9,5", "1.234", "mix"),
        (";", "9,5", "1.234,5", "not a number"),
        (",", "950", "1,234", "5 cells"),
        (",", "950", "~12", "not a number"),
    ] {
        assert_refused(
            "a.csv",
            times(delimiter, "time_us", first, second),
            &[],
            &["line 3", cause],
        );
    }
}

#[test]
fn no_failure_wins() {
    for failure in ["", "0", "-1", "nan", "inf", "1e20", "error"] {
        let db = Db::with("a.csv", times(",", "time_ms", failure, "5"), &[]);
        assert_eq!(db.winner("k", "Card", &[])["T"], 2, "{failure}");
    }
}

#[test]
fn faults_are_refused_with_their_line() {
    for (old, new, words) in [
        ("0.75", "soon", ["line 3", "soon"]),
        ("failed", "maybe", ["--column status=status", "maybe"]),
        ("128", "\"1,024\"", ["line 3", "1,024"]),
        ("256", "#REF!", ["line 3", "#REF!"]),
        ("4096", "-1", ["line 6", "size.m"]),
        ("Card,4096", ",4096", ["line 6", "--device"]),
        (",80,ok", "", ["line 6", "cut off"]),
        ("MODE", "time_s", ["several columns give a time", "time_s"]),
        ("time_ms", "time", ["no unit", "--column time=time_ms"]),
    ] {
        assert_refused(
            "a.csv",
            CSV.replace(old, new).replace('\n', "\r\n"),
            &[],
            &words,
        );
    }
    assert_refused(
        "a.jsonl",
        json_lines().replace("\"TILE\":32", "\"TILE\""),
        &[],
        &["line 4"],
    );
}

#[test]
fn flags_stand_in_for_columns() {
    let bare = "TILE,note,time_ms\n1,first,2\n2,second,1\n";
    assert_refused("a.csv", bare, &[], &["--kernel", "--device"]);
    let db = Db::with(
        "a.csv",
        bare,
        &["--kernel", "k", "--device", "Card", "--ignore", "note"],
    );
    assert_eq!(db.winner("k", "Card", &[]), json!({"TILE": 2}));
}

#[test]
fn an_empty_column_is_an_optional_parameter() {
    let empty = "kernel,device,T,U,time_ms\nk,Card,1,,2\n";
    assert_same("a.csv", empty, empty.replace(",,", ",NA,"), &[]);
    let db = Db::with("a.csv", empty, &[]);
    db.import("b.csv", "kernel,device,T,U,time_ms\nk,Other,1,4,2\n", &[]);
    assert_eq!(db.winner("k", "Card", &[]), json!({"T": 1}));
    assert_eq!(db.winner("k", "Other", &[]), json!({"T": 1, "U": 4}));
}

#[test]
fn an_empty_flag_leaves_what_the_file_says() {
    let csv = "kernel,device,precision,backend,A,time_ms\nk,X,f32,CUDA,1,2\nk,X,f64,CUDA,2,1\n";
    let flags = ["--precision", "", "--device", " ", "--backend", ""];
    assert_eq!(
        Db::with("r.csv", csv, &flags).files(),
        Db::with("r.csv", csv, &[]).files()
    );
}
