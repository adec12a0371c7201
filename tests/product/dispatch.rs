//! Generated code as a kernel's maintainer builds on it.

use crate::common::{Project, assert_has, succeed};
use crate::fixtures::THREE;
use crate::sizes::with;

pub fn output_of(project: &Project, body: &str) -> String {
    project.write(
        "main.rs",
        format!("#[path = \"generated/mod.rs\"] mod tuning; use tuning::*; fn main() {{ {body} }}"),
    );
    succeed(&mut project.program("rustc", "--edition 2021 -D warnings main.rs"));
    succeed(&mut project.program(project.path("main"), ""))
}

#[test]
fn every_configuration_can_be_dispatched_matched_and_passed_to_wgsl() {
    let project = with(
        "device,TILE,acc,fast,waves,time_ms",
        "X,8,half,true,,1\nX,4,float,false,2,2\nX,2,half,true,,",
        "",
    );
    project.ok("generate");
    let body = r#"fn run<const TILE: u32, const FAST: bool>() -> String { format!("{TILE} {FAST}") }
        assert_eq!(k::lookup(Query::new("X").identify(), Precision::F32).params.index(), Some(1));
        for params in k::CONFIGURATIONS {
            let called = k::dispatch!(*params, const P: k::Params => run::<{ P.tile }, { P.fast }>());
            let acc = match params.acc { k::Acc::HALF => 16, _ => 32 };
            println!("{called} {acc} {:?}", Vec::from_iter(params.overrides()));
        }"#;
    assert_eq!(
        output_of(&project, body),
        "4 false 32 [(\"TILE\", 4.0), (\"fast\", 0.0), (\"waves\", 2.0)]\n8 true 16 [(\"TILE\", 8.0), (\"fast\", 1.0)]\n"
    );
}

#[test]
fn another_crate_dispatches_with_an_arm_for_each_variant() {
    let project = with(
        "device,TILE,isa,time_ms",
        "X,8,avx2,1\nY,32,avx512,1\nZ,2,neon,1\nW,1,,1\nV,4,sve,1",
        "",
    );
    project.ok("generate");
    project.write(
        "tables.rs",
        "#[path = \"generated/mod.rs\"] pub mod tuning;",
    );
    succeed(&mut project.program(
        "rustc",
        "--edition 2024 -D warnings --crate-type lib tables.rs",
    ));
    let rustc = |arms: &str| {
        project.write(
            "main.rs",
            format!(
                r#"use tables::tuning::k::{{CONFIGURATIONS, Isa, Params, dispatch}};
                struct Tile<const N: u32>;
                impl Tile<8> {{ fn avx2() -> u32 {{ 2 }} }}
                impl Tile<32> {{ fn avx512() -> u32 {{ 512 }} }}
                fn flag<const SET: bool>() -> bool {{ SET }}
                fn main() {{ for params in CONFIGURATIONS {{
                    let own = params.tile * 10;
                    let wide = dispatch!(params, const P: Params => flag::<{{ matches!(P.isa, Some(Isa::AVX512)) }}>());
                    let ran = dispatch!(params, const P: Params, match isa {{
                        Isa::AVX2 => Tile::<{{ P.tile }}>::avx2(),
                        Isa::AVX512 => Tile::<{{ P.tile }}>::avx512(),
                        {arms}
                    }});
                    print!("{{:?}} {{wide}} {{ran}};", params.isa);
                }} }}"#
            ),
        );
        let flags = "--edition 2021 -D warnings --extern tables=libtables.rlib main.rs";
        project.program("clippy-driver", flags)
    };
    succeed(&mut rustc(
        "Isa::NEON | Isa::SVE => own + P.tile, _ => continue,",
    ));
    assert_eq!(
        succeed(&mut project.program(project.path("main"), "")),
        r#"Some(Isa("neon")) false 22;Some(Isa("sve")) false 44;Some(Isa("avx2")) false 2;Some(Isa("avx512")) true 512;"#
    );
    for (arms, error) in [
        ("Isa::NEON => own", "no arm takes Isa::SVE"),
        ("Isa::NOEN => own, _ => 0", "NOEN"),
    ] {
        let output = rustc(arms).output().unwrap();
        assert_has(&String::from_utf8_lossy(&output.stderr), &[error]);
    }
}

#[test]
fn overrides_can_be_held_to_what_a_shader_declares() {
    let project = with("device,A,B,C,D,E,time_ms", "X,1,2,3,4,5,1", "");
    project.ok("generate");
    let body = r#"let wgsl = "override /* é */ A: u32; // override B\n/* /* */ override C; */ override DD; const D = 1;\noverride // x\nE=2;";
        print!("{:?}", Vec::from_iter(k::CONFIGURATIONS[0].overrides().declared_in(wgsl)));"#;
    assert_eq!(output_of(&project, body), r#"[("A", 1.0), ("E", 5.0)]"#);
}

#[test]
fn rows_follow_the_files_order_and_equal_ones_share_a_line() {
    let rows = "Radeon X,1,1,2,1\nRadeon X,2,1,2,1\nRadeon X,4,3,4,1\nRadeon X,8,1,2,1";
    let slower = String::from_iter([1, 2, 4, 8].map(|m| format!("\nRadeon X,{m},5,5,2")));
    let project = with("device,size.m,A,B,time_ms", &format!("{rows}{slower}"), "");
    let file = project
        .read("data/kernels/k.toml")
        .replace("A = \"integer\"\n", "");
    project.write("data/kernels/k.toml", file + "A = \"integer\"\n");
    project.ok("generate");
    let table = "    //     B   A     m
    // AMD GPUs
    (&[At::AMD_RADEON_X, At::AMD_GPU_DEFAULT, At::DEFAULT], &[
        ([ 2,  1], &[1, 2]),
        ([ 4,  3], &[4]),
        ([ 2,  1], &[8]),
    ]),";
    assert_has(&project.read("generated/k.rs"), &[table]);
}

#[test]
fn columns_of_every_type_are_aligned() {
    let rows = "X,8,row-major,true,0.5,true,1\nY,8,tiled,false,0.0625,,1\n";
    for (size, expected) in [
        (
            "L",
            [
                "(   8, Order::ROW_MAJOR,  true,      0.5,    1)),",
                "(   8,     Order::TILED, false,   0.0625,   __)),",
            ],
        ),
        (
            "size.m",
            [
                "((Order::ROW_MAJOR,  true,      0.5,    1), &[8]),",
                "((    Order::TILED, false,   0.0625,   __), &[8]),",
            ],
        ),
    ] {
        let project = with(
            &format!("device,{size},Order,a,gain,wide,time_ms"),
            rows,
            "",
        );
        project.ok("generate");
        assert_has(&project.read("generated/k.rs"), &expected);
    }
}

#[test]
fn a_long_block_that_two_precisions_share_stands_once() {
    let rows = (1..=9).map(|m| format!("X,f16,{m},{m},1\nX,bf16,{m},{m},1\n"));
    let project = with(
        "device,precision,size.m,A,time_ms",
        &String::from_iter(rows),
        "",
    );
    project.ok("generate");
    assert_eq!(
        project
            .read("generated/k.rs")
            .matches("([ 7], &[7]),")
            .count(),
        1
    );
    let body = "print!(\"{}\", k::lookup(Query::new(\"X\").identify(), Precision::BF16, k::Problem { m: 7 }).params.a);";
    assert_eq!(output_of(&project, body), "7");
}

#[test]
fn a_copied_template_decides_how_a_row_looks() {
    let project = Project::with_csv(THREE);
    project.ok("templates mine");
    let template = project.read("mine/{kernel}.rs.tera");
    project.write(
        "mine/{kernel}.rs.tera",
        template.replace(
            "sheet.rows",
            r#"sheet.rows | replace(from="(At::", to="/* row */ (At::")"#,
        ),
    );
    project.ok("generate --template mine --out generated");
    assert_has(
        &project.read("generated/k.rs"),
        &["/* row */ (At::DEFAULT,"],
    );
    assert_eq!(
        output_of(
            &project,
            "print!(\"{}\", k::lookup(Query::default().identify(), Precision::F32).params.a);"
        ),
        "2"
    );
}

#[test]
fn runners_up_can_be_left_out_and_unused_parts_always_are() {
    let project = Project::with_csv(THREE);
    project.prepend("data/tunedb.toml", "runners_up = false");
    project.ok("generate");
    let body = "for c in k::candidates(Query::new(\"Radeon RX 6800\").identify(), Precision::F32) { print!(\"{} {};\", c.level, c.params.a); }";
    assert_eq!(output_of(&project, body), "device 4;global 2;global 1;");
    assert_eq!(
        project.candidates("k --device 'Radeon RX 6800'"),
        ["A=4", "A=2", "A=1"]
    );
    assert!(!project.read("generated/runtime.rs").contains("BySize"));
}

#[test]
fn generating_one_kernel_keeps_the_others_working() {
    let project = Project::with_csv(THREE);
    project.import_csv(
        "kernel,device,precision,size.m,A,time_ms\nother,X,tf32,8,7,1\nother,X,f32,8,9,1",
    );
    project.ok("generate --kernel k");
    assert!(!project.read("generated/mod.rs").contains("other"));
    project.ok("generate");
    let before = project.read("generated/other.rs");
    project.import_csv("kernel,device,precision,size.m,A,time_ms\nother,Y,f32,8,1,1");
    project.import_csv("kernel,device,precision,A,time_ms\nk,Y,fp8,5,1");
    project.ok("generate --kernel k");
    assert_eq!(project.read("generated/other.rs"), before);
    let body = r#"let other = |precision| other::lookup(Query::new("X").identify(), precision, other::Problem { m: 8 }).params.a;
        print!("{} {} {}", k::lookup(Query::new("Y").identify(), Precision::FP8).params.a, other(Precision::TF32), other(Precision::FP8));"#;
    assert_eq!(output_of(&project, body), "5 7 9");
}

#[test]
fn new_data_keeps_each_constants_meaning_and_a_removal_says_what_goes() {
    let project = Project::with_csv(
        "kernel,device,precision,layout,time_ms\nk,X,fp8-e4m3,RowMajor,1\nk,Z,f32,col,1\nj,X,f32,col,1",
    );
    let before = project.snapshot("data");
    for (precision, layout, constant) in [
        ("f32", "row_major", "k::Layout::ROW_MAJOR"),
        ("f32", "row-major", "k::Layout::ROW_MAJOR"),
        ("fp8_e4m3", "col", "Precision::FP8_E4M3"),
    ] {
        project.write(
            "new.csv",
            format!("kernel,device,precision,layout,time_ms\nk,Y,{precision},{layout},1"),
        );
        assert_has(
            &project.fails(2, "import new.csv"),
            &[constant, "would change its meaning"],
        );
    }
    assert!(project.snapshot("data") == before);
    // This one takes a name with a hash, and leaves `COL` alone.
    project.import_csv("kernel,device,precision,layout,time_ms\nk,Y,f32,COL,1");
    assert_has(
        &project.ok("remove --device X"),
        &["loses Precision::FP8_E4M3, j, k::Layout::ROW_MAJOR"],
    );
    assert_has(
        &project.ok("remove --device Z"),
        &["k::Layout::COL now means `COL`, not `col`"],
    );
}
