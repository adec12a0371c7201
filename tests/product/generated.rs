//! Generated Rust: it compiles, it is clean, and it answers as `tunedb lookup` does.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;

use crate::common::{Project, assert_has, repo, succeed};
use crate::fixtures::THREE;

const AWKWARD: &str = r#"kernel,device,vendor,precision,backend,size.m,key.transposed,key.layout,WGS,wgs,fn,alpha,acc,flag,opt,neg,time_ms
    type,"a""b\c {{x}} */",Acme,f32,Vulkan,8,true,row,1,2,3,0.5,float,true,,-1,1
    type,"a""b\c {{x}} */",Acme,f32,DX12,8,true,row,4,2,3,3.14159,a b,true,,-1,1
    type,../..,Acme,fp8,,16,false,col,2,2,3,1.0,Self,false,3,2,1
    type,Ünï RLO code,Acme,f32,,4096,true,row,70000,2,3,1e-9,FLOAT,false,3,2,1"#;

pub fn awkward() -> Project {
    let project = Project::with_csv(&AWKWARD.replace("RLO", "\u{202e}"));
    project.import_csv(&THREE.replace("k,", "3d-conv,"));
    project.import_csv("kernel,device,Option,time_ms\nmod,X,some,1");
    let formulas = "work_group_size = \"max(WGS, wgs) + divides(2, opt)\"\nlocal_memory = \"(acc == 'float' && flag) * bytes * (WGS - 0) / 1\"";
    project.prepend("data/kernels/type_.toml", formulas);
    project.ok("ban 3d-conv --where 'A == 2' --vendor Intel --reason x");
    project
}

/// A question in the words of the command line, and in Rust.
fn question(
    row: &Value,
    module: &str,
    device: [&str; 5],
    precision: &str,
    scale: u64,
) -> (Vec<String>, String) {
    let mut flags = vec![
        row["kernel"].as_str().unwrap().to_owned(),
        format!("--precision={precision}"),
    ];
    let names = ["device", "vendor", "type", "architecture", "backend"];
    flags.extend(
        names
            .iter()
            .zip(device)
            .map(|(flag, value)| format!("--{flag}={value}")),
    );
    let mut fields = String::new();
    for (axis, size) in row["size"].as_object().into_iter().flatten() {
        flags.push(format!("--size={axis}={}", size.as_u64().unwrap() * scale));
        write!(fields, "{axis}: {size} * {scale}, ").unwrap();
    }
    for (key, value) in row["key"].as_object().into_iter().flatten() {
        let text = value.as_str().unwrap();
        flags.push(format!("--key={key}={text}"));
        write!(
            fields,
            "{key}: {}, ",
            text.parse::<bool>()
                .map_or(format!("{text:?}"), |flag| flag.to_string())
        )
        .unwrap();
    }
    let problem = if fields.is_empty() {
        fields
    } else {
        format!(", {module}::Problem {{ {fields} }}")
    };
    let [name, vendor, kind, architecture, backend] = device;
    let query = format!(
        "Query::new({name:?}).vendor({vendor:?}).device_type({kind:?}).architecture({architecture:?}).backend({backend:?})"
    );
    let arguments =
        format!("{query}.identify(), Precision::from_name({precision:?}).unwrap(){problem}");
    (flags, format!("ask!({module}, {arguments});\n"))
}

/// Asks the code in `generated/` and the command line for every row of `kernels`, and for devices without rows.
pub fn assert_agreement(project: &Project, kernels: &[(&str, &str)]) {
    let mut questions = BTreeSet::new();
    for row in &project.rows("table") {
        let Some((_, module)) = kernels.iter().find(|(kernel, _)| row["kernel"] == *kernel) else {
            continue;
        };
        let device = ["device", "vendor", "type", "architecture", "backend"]
            .map(|field| row[field].as_str().unwrap_or_default());
        let precision = row["precision"].as_str().unwrap();
        questions.insert(question(row, module, device, precision, 1));
        if row["level"] == "global" {
            let strangers = [
                ["Unknown", "", "", "", ""],
                ["GeForce Unknown", "", "", "1.1", "Metal"],
                ["", "Intel", "", "", ""],
            ];
            questions.extend(strangers.map(|device| question(row, module, device, precision, 9)));
        } else if precision == "f32" {
            questions.insert(question(
                row,
                module,
                [device[0], "", "", "", ""],
                "bf16",
                9,
            ));
        }
    }
    let calls: String = questions.iter().map(|(_, call)| call.as_str()).collect();
    project.write(
        "ask.rs",
        format!(
            r#"#[path = "generated/mod.rs"] mod tuning;
            use tuning::*;
            macro_rules! ask {{ ($kernel:ident, $($argument:expr),*) => {{
                assert_eq!(Some($kernel::lookup($($argument),*)), $kernel::candidates($($argument),*).next());
                for choice in $kernel::candidates($($argument),*) {{ show(choice.level, choice.measured, choice.params); }}
                println!();
            }} }}
            fn show<P: Parameters>(level: Level, measured: Precision, params: P) {{
                print!("{{level}} {{measured}}");
                P::NAMES.iter().for_each(|name| params.get(name).into_iter().for_each(|value| print!(" {{name}}={{value}}")));
                print!(";");
            }}
            fn main() {{ {calls} }}"#
        ),
    );
    succeed(&mut project.program("rustc", "--edition 2024 ask.rs -o ask"));
    let answers = succeed(&mut project.program(project.path("ask"), ""));
    assert!(!questions.is_empty());
    assert_eq!(answers.lines().count(), questions.len());
    for ((flags, _), generated) in questions.iter().zip(answers.lines()) {
        let choices: Vec<Value> =
            serde_json::from_str(&succeed(project.command("lookup --all").args(flags))).unwrap();
        let describe = |choice: &Value| {
            let params = crate::common::show(&choice["params"])
                .replace("=true", "=1")
                .replace("=false", "=0");
            format!(
                "{} {} {params};",
                choice["level"].as_str().unwrap(),
                choice["measured_precision"].as_str().unwrap()
            )
        };
        let expected: String = choices.iter().map(describe).collect();
        assert_eq!(generated, expected, "{flags:?}");
    }
}

#[test]
fn generated_lookups_equal_the_command_lines_for_this_repositorys_data() {
    let project = Project::bare();
    project.copy_from(repo("data"), "data");
    project.ok("generate");
    let kernels = project.rows("list kernels");
    let names = kernels
        .iter()
        .map(|kernel| kernel["kernel"].as_str().unwrap());
    assert_agreement(
        &project,
        &names.map(|name| (name, name)).collect::<Vec<_>>(),
    );
}

fn assert_awkward_names_agree(template: &str) {
    let project = awkward();
    project.ok(&format!("generate --template '{template}' --out generated"));
    let kernels = [
        ("type", "type_"),
        ("3d-conv", "kernel_3d_conv"),
        ("mod", "mod_"),
    ];
    assert_agreement(&project, &kernels);
}

#[test]
fn generated_lookups_equal_the_command_lines_for_awkward_names() {
    assert_awkward_names_agree("rust");
}

/// Users keep such copies. The first release wrote this one, and it must never be refreshed.
#[test]
fn the_code_is_no_std_and_clean_in_both_editions() {
    let project = awkward();
    project.ok(&format!("update '{}'", repo("examples/h200")));
    project.write("lib.rs", "//! Uses nothing.\n#![no_std]\n#![forbid(unsafe_code)]\n#[path = \"generated/mod.rs\"]\nmod private;\n");
    project.write("public.rs", "//! Shows all.\n#![no_std]\n#![deny(missing_docs)]\n/// Tables.\n#[path = \"generated/mod.rs\"]\npub mod tuning;\n");
    for edition in ["2021", "2024"] {
        for root in ["lib.rs", "public.rs"] {
            succeed(&mut project.program("clippy-driver", &format!("--edition {edition} --crate-type lib --emit metadata -D warnings -W clippy::pedantic {root}")));
        }
        succeed(
            project
                .program("rustfmt", &format!("--edition {edition} --check"))
                .args(
                    project
                        .snapshot("generated")
                        .keys()
                        .filter(|name| name.ends_with(".rs"))
                        .map(|name| format!("generated/{name}")),
                ),
        );
    }
}

#[test]
fn parameters_reach_the_code_with_their_types() {
    let project = awkward();
    project.ok("generate");
    let program = |body: &str| {
        let start = r#"let device = Query::new("a\"b\\c {{x}} */").vendor_id(0).backend("vulkan").identify();
            let choice = type_::lookup(device, Precision::F32, type_::Problem { m: 10, layout: "row", transposed: true });"#;
        project.write("main.rs", format!("#[path = \"generated/mod.rs\"] mod tuning; use tuning::*; fn main() {{ {start} {body} }}"));
        crate::common::run(&mut project.program("rustc", "--edition 2021 main.rs"))
    };
    let compiled = program(
        r#"let p = choice.params;
        let typed: (u32, u32, f64, type_::Acc, bool, Option<u32>, i64) = (p.wgs, p.fn_, p.alpha, p.acc, p.flag, p.opt, p.neg);
        assert_eq!(typed, (2, 3, 0.5, type_::Acc::FLOAT, true, None, -1));
        assert_eq!((choice.level, choice.problem.m, choice.keys_match), (Level::Device, 8, true));
        assert_eq!((choice.work_group_size(), choice.local_memory()), (3, 4));
        assert!(std::mem::size_of::<Device>() <= 56);
        println!("{}", p.defines());"#,
    );
    assert_eq!(compiled.status, 0, "{}", compiled.err);
    assert_eq!(
        succeed(&mut project.program(project.path("main"), "")),
        "-DWGS=1 -Dacc=float -Dalpha=0.5 -Dflag=1 -Dfn=3 -Dneg=-1 -Dwgs=2\n"
    );
    assert_has(
        &program("let _ = type_::Params { wgs: 1, ..choice.params };").err,
        &["private"],
    );
}

#[test]
fn a_new_device_adds_lines_and_changes_no_other_devices_row() {
    let project = Project::with_csv(THREE);
    project.ok("generate");
    let before = project.read("generated/k.rs");
    project.import_csv("kernel,precision,device,architecture,A,time_ms\nk,f32,AMD A Very Long Name That Sorts Before All The Others Do,gfx1000,100000,1");
    project.ok("generate");
    let after = project.read("generated/k.rs");
    let rows: Vec<&str> = before
        .lines()
        .filter(|line| line.contains("(At::") && !line.contains("DEFAULT"))
        .collect();
    assert_eq!(rows.len(), 3);
    assert_has(&after, &rows);
}

#[test]
fn generate_removes_its_own_stale_files_and_touches_no_other() {
    let project = Project::with_csv(THREE);
    project.import_csv("kernel,device,A,time_ms\nold,X,1,1");
    assert_has(
        &project.fails(1, "generate --check"),
        &["out of date: generated/k.rs", "tunedb generate"],
    );
    assert!(!project.path("generated").exists());
    project.ok("generate");
    project.write("generated/copy_of_old.rs", project.read("generated/old.rs"));
    project.write("generated/mine.rs", "// Mine.");
    project.ok("remove --kernel old");
    assert_has(
        &project.fails(1, "generate --check"),
        &["no longer generated: generated/old.rs"],
    );
    project.ok("generate");
    assert_eq!(
        project
            .snapshot("generated")
            .into_keys()
            .collect::<Vec<_>>(),
        [
            "copy_of_old.rs",
            "details/.gitattributes",
            "details/k.rs",
            "k.rs",
            "mine.rs",
            "mod.rs",
            "places.rs",
            "runtime.rs"
        ]
    );

    project.import_csv("kernel,device,A,time_ms\nmine,X,1,1");
    assert_has(
        &project.fails(2, "generate"),
        &["mine.rs", "did not write this file"],
    );
    assert_eq!(project.read("generated/mine.rs"), "// Mine.");
}
