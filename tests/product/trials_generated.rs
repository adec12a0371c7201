//! Trials in generated code.

use crate::common::{Project, assert_has, succeed};
use crate::trials::{suggest, tuned};

/// Generates the code, and gives what `body` prints.
fn run(project: &Project, body: &str) -> String {
    project.ok("generate");
    let head = "#[path = \"generated/mod.rs\"] mod tuning; use tuning::*;";
    project.write("main.rs", format!("{head} fn main() {{ {body} }}"));
    succeed(&mut project.program("rustc", "--edition 2024 main.rs -o main"));
    succeed(&mut project.program(project.path("main"), ""))
}

fn with_trials(project: Project) -> Project {
    project.prepend("data/tunedb.toml", "trials = 12");
    project
}

#[test]
fn generated_trials_are_the_suggested_ones_and_cost_nothing_unless_asked_for() {
    let project = tuned();
    project.ok("ban k --where 'B == 2' --vendor Intel --reason x");
    project.ok("generate");
    let plain = project.snapshot("generated");
    assert!(
        plain
            .values()
            .all(|text| !String::from_utf8_lossy(text).contains("fn trials"))
    );

    let project = with_trials(project);
    let printed = run(
        &project,
        r#"let limited = Query::new("Arc A770").max_work_group(32);
        for query in [Query::new("GeForce RTX 3070"), Query::new("Radeon RX 580"), Query::new("Other"), limited] {
            for trial in k::trials(query.identify(), Precision::F32) {
                assert!(trial.params.index().is_some());
                print!("{};", trial.params.defines().to_string().replace("-D", ""));
            }
            println!();
        }
        assert!(k::trials(limited.identify(), Precision::F32).all(|t| t.work_group_size() <= 32 && t.params.b != 2));
        let tuned = Query::new("Radeon RX 6800").identify();
        assert_eq!(k::trials(tuned, Precision::F32).next(), Some(k::lookup(tuned, Precision::F32)));"#,
    );
    let lists: Vec<Vec<&str>> = printed
        .lines()
        .map(|line| line.split_terminator(';').collect())
        .collect();
    for (device, list) in ["GeForce RTX 3070", "Radeon RX 580", "Other"]
        .iter()
        .zip(&lists)
    {
        assert_eq!(
            *list,
            suggest(&project, &format!("k --device '{device}' --count 12"))
        );
    }
    assert!(lists[3].len() >= 8, "{printed}");

    project.ok("export small");
    project.ok("--db small generate --template rust --out again");
    assert!(project.snapshot("again") == project.snapshot("generated"));
    assert_has(&project.fails(2, "--db small suggest k"), &["exported"]);
    project.write(
        "data/tunedb.toml",
        project.read("data/tunedb.toml").replace("= 12", "= 1200"),
    );
    assert_has(
        &project.fails(2, "generate"),
        &["tunedb.toml", "`trials` cannot be 1200"],
    );
}

#[test]
fn the_fastest_trial_is_saved_and_loaded_until_it_no_longer_fits() {
    let project = with_trials(tuned());
    let device = r#"let query = Query::new("GeForce RTX 3070"); let (device, f32) = (query.identify(), Precision::F32);"#;
    let line = run(
        &project,
        &format!(
            r#"{device}
            let mut times = [None, Some(f64::NAN), Some(3.0), Some(0.0), Some(2.0), Some(2.5), Some(1.0)].into_iter();
            let best = k::fastest(device, f32, 6, |_| times.next().unwrap()).unwrap();
            assert_eq!((best.params, times.len()), (k::trials(device, f32).nth(4).unwrap().params, 1));
            assert_eq!(k::fastest(device, f32, 99, |_| None), None);
            let line = k::save(&best).to_string();
            assert_eq!(k::load(&format!("{{line}}\r\n"), device, f32), Some(best));
            assert_eq!(k::load(&line, query.max_work_group(best.work_group_size() - 1).identify(), f32), None);
            for bad in ["", &line[..line.len() - 1], &line.replace("A=", "A=7"), &format!("{{line}} D=1"), &format!("x{{line}}")] {{
                assert_eq!(k::load(bad, device, f32), None);
            }}
            print!("{{line}}");"#
        ),
    );
    let load = format!("{device} print!(\"{{}}\", k::load({line:?}, device, f32).is_some());");
    let settings = Vec::from_iter(
        line.split(' ')
            .skip(2)
            .map(|pair| pair.replace('=', " == ")),
    );
    let overrides = project.read("data/overrides.toml");
    project.ok(&format!(
        "ban k --where '{}' --vendor NVIDIA --reason x",
        settings.join(" && ")
    ));
    assert_eq!(run(&project, &load), "false");
    project.write("data/overrides.toml", overrides);
    assert_eq!(run(&project, &load), "true");
    project.ok("set-revision k 2");
    assert_eq!(run(&project, &load), "false");
}

#[test]
fn awkward_kernels_stay_clean_and_their_trials_import() {
    let project = with_trials(Project::new());
    project.write(
        "in.csv",
        r#"kernel,device,precision,size.m,key.t,key.layout,type,alpha,flags,fast,opt,time_ms
        "a,b",X,f32,8,true,row,1,0.5,-O3,true,,1
        "a,b",X,f32,8,true,row,-2,1.0,"say ""=x""",false,3,2
        "a,b",X,f32,64,false,col,3,1.0,=y,false,3,2"#
            .replace("\n        ", "\n"),
    );
    project.ok("import in.csv --column type=parameter");
    let csv = run(
        &project,
        r#"let query = Query::new("=New, \"one\"").vendor_id(0x10de).backend("Vulkan");
        let (problem, mut csv) = (a_b::Problem { m: 9, t: true, layout: "row" }, String::new());
        let trials = a_b::trials(query.identify(), Precision::F32, problem).map(|trial| trial.params);
        a_b::write_csv(&mut csv, &query, Precision::F32, problem, trials.zip([Some(0.25), None])).unwrap();
        print!("{csv}");"#,
    );
    project.write("lib.rs", "//! A library.\n#![no_std]\n#[path = \"generated/mod.rs\"]\n/// The table.\npub mod tuning;\n");
    let lints = "--crate-type lib --emit metadata -D warnings -D missing_docs -D clippy::pedantic";
    succeed(&mut project.program("clippy-driver", &format!("--edition 2021 {lints} lib.rs")));
    succeed(&mut project.program(
        "rustfmt",
        "--edition 2021 --check generated/mod.rs generated/runtime.rs",
    ));

    let problem = "a,b --size m=9 --key t=true,layout=row";
    let device = format!("{problem} --device '=New, \"one\"'");
    project.import_csv(&csv);
    assert_eq!(
        project.lookup(&device),
        "device: alpha=0.5 fast=true flags=-O3 type=1"
    );
    assert_eq!(
        suggest(&project, &format!("{device} --count 2")),
        ["alpha=1.0 fast=false flags==y opt=3 type=3"]
    );
    let csv = project.ok(&format!(
        "suggest {problem} --device Z --count 2 --format csv"
    ));
    project.import_csv(&csv.replacen(",\n", ",2\n", 1).replacen(",\n", ",1\n", 1));
    assert_eq!(
        project.lookup(&format!("{problem} --device Z")),
        "device: alpha=1.0 fast=false flags=say \"=x\" opt=3 type=-2"
    );
}
