//! Kernels whose files declare their values and defaults.

use std::collections::BTreeSet;

use crate::common::{Project, assert_has};
use crate::dispatch::output_of;
use crate::trials::suggest;

pub const TILES: &str = r#"A = { type = "integer", values = [1, 2, 4, 8], default = 2 }
B = { type = "integer", values = [1, 2, 4, 8], default = 1 }"#;

pub fn declared(head: &str, parameters: &str) -> Project {
    let project = Project::new();
    let file = format!("name = \"k\"\n{head}\n[parameters]\n{parameters}\n");
    project.write("data/kernels/k.toml", file);
    project
}

#[test]
fn the_default_answers_until_something_is_measured_and_where_nothing_else_fits() {
    let project = declared("work_group_size = \"A * B\"", TILES);
    let answer = project.json("lookup k --device X");
    assert_eq!(answer["origin"], "default");
    assert_has(&answer["notes"].to_string(), &["nobody has measured"]);
    for command in ["check", "explain k", "report --out r.html", "export small"] {
        project.ok(command);
    }
    assert_eq!(project.json("--db small lookup k")["params"]["A"], 2);

    project.import_csv("kernel,device,A,B,time_ms\nk,X,8,8,1\nk,X,4,8,2");
    assert_eq!(project.json("lookup k")["params"]["A"], 8);
    assert_eq!(
        project.json("lookup k --max-work-group 4")["params"]["A"],
        2
    );

    // A value that the kernel no longer takes leaves the table, and its runs stay.
    let file = project.read("data/kernels/k.toml");
    project.write("data/kernels/k.toml", file.replacen("4, 8", "4", 1));
    assert_eq!(project.json("lookup k --device X")["params"]["A"], 4);
    assert_has(&project.ok("explain k --device X"), &["declared values"]);
}

#[test]
fn a_part_that_nobody_tuned_keeps_its_default() {
    let head = "axes = [\"n\"]\nparts = { One = [\"A\"], Two = [\"B\"] }";
    let project = declared(head, TILES);
    project.ok("generate");
    project.import_csv("kernel,device,size.n,A,time_ms\nk,X,64,8,1\nk,X,64,4,2");
    for device in ["X", "Y"] {
        let answer = project.json(&format!("lookup k --device {device} --size n=64"));
        assert_eq!(answer["params"], serde_json::json!({"A": 8, "B": 1}));
    }
}

#[test]
fn an_undeclared_value_is_refused_with_its_line_and_the_nearest() {
    let isa = r#"ISA = { type = "string", values = ["plain", "avx2", "avx512"] }"#;
    let project = declared("", &format!("{isa}\n{TILES}"));
    let head = "kernel,device,ISA,A,time_ms\nk,X,avx2,1,1\n";
    for (row, nearest) in [("avx512f,1", "`avx512`"), ("plain,7", "`8`")] {
        project.write("a.csv", format!("{head}k,X,{row},2\n"));
        assert_has(
            &project.fails(2, "import a.csv"),
            &["a.csv", "line 3", nearest],
        );
    }
    let refusal = project.fails(2, "pin k ISA=avx A=1 --reason x");
    assert_has(&refusal, &["`avx2`"]);
    for (line, fault) in [
        ("values = [1, 1]", "twice"),
        ("values = [1, \"x\"]", "not of its type"),
        ("values = [1, 2], default = 3", "nearest"),
        ("values = []", "cannot read"),
    ] {
        let project = declared("", &format!("A = {{ type = \"integer\", {line} }}"));
        assert_has(&project.fails(2, "generate"), &["k.toml", "line 4", fault]);
    }
}

#[test]
fn an_import_that_would_leave_no_row_is_refused_and_columns_keep_their_order() {
    let project = Project::with_csv("kernel,device,Z,A,time_ms\nk,X,1,1,0.2\nk,X,2,1,failed");
    let file = project.read("data/kernels/k.toml");
    assert_has(&file, &["Z = \"integer\"\nA = \"integer\""]);
    project.write(
        "b.csv",
        "kernel,device,Z,A,time_ms\nk,X,1,1,failed\nk,X,2,1,0.3",
    );
    assert_has(&project.fails(2, "import b.csv"), &["b.csv", "no row"]);
}

#[test]
fn suggestions_spread_over_the_space_and_take_up_what_others_liked() {
    let project = declared("", TILES);
    let list = suggest(&project, "k --device X --count 99");
    assert_eq!((&list[0][..], list.len()), ("A=2 B=1", 16));
    // The first four try every value of both.
    let values = list[..4].iter().flat_map(|config| config.split(' '));
    assert_eq!(BTreeSet::from_iter(values).len(), 8, "{list:?}");
    let csv = project.ok("suggest k --device X --precision f64 --format csv");
    assert_has(&csv, &["k,X,f64,2,1,"]);

    project.import_csv("kernel,device,A,B,time_ms\nk,Y,8,8,1\nk,Y,8,4,1.1\nk,Y,8,2,9");
    let list = suggest(&project, "k --device X --count 99");
    assert_eq!(BTreeSet::from_iter(&list).len(), 16);
    assert_eq!(list[..2], ["A=8 B=8", "A=8 B=4"]);
    assert!(!list[2].contains("A=8"), "{list:?}");
    assert_eq!(suggest(&project, "k --device X --count 5"), list[..5]);
    assert_eq!(suggest(&project, "k --device Y --count 99").len(), 13);
}

#[test]
fn the_space_is_dispatched_over_unless_it_is_too_large_to_list() {
    let project = declared("constraints = [\"A * B <= 4\"]", TILES);
    project.ok("generate");
    let body = r#"for params in k::SPACE {
        k::dispatch!(*params, const P: k::Params => print!("{}{} ", P.a, P.b)) }
        let params = k::lookup(Query::new("").identify(), Precision::F32).params;
        // Nothing but the default is compiled here.
        k::dispatch_choice!(params, const P: k::Params => { const { assert!(P.a == 2) }; });"#;
    assert_eq!(output_of(&project, body), "11 12 14 21 22 41 ");

    let values = "{ type = \"integer\", values = [1, 2, 3, 4, 5, 6, 7, 8], default = 1 }";
    let lines = String::from_iter((0..30).map(|at| format!("P{at} = {values}\n")));
    let project = declared("constraints = [\"P0 <= P1\"]", &lines);
    project.ok("generate");
    let details = project.read("generated/details/k.rs");
    assert_has(&details, &["SPACE holds at most 4096"]);
    assert_eq!(BTreeSet::from_iter(suggest(&project, "k")).len(), 20);
}
