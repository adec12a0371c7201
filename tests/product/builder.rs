//! `tunedb::Builder`, in real build scripts.

use std::process::Command;

use crate::common::{Project, assert_has, repo, succeed};
use crate::fixtures::THREE;

/// Cargo, with one target folder for all these crates, so that the library is built once.
pub fn cargo(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(crate::common::words(line)).env(
        "CARGO_TARGET_DIR",
        concat!(env!("CARGO_TARGET_TMPDIR"), "/consumers"),
    );
    command
}

/// Makes `project` a crate with the example's dependencies. Crates that share the target folder need different names.
pub fn write_manifest(project: &Project, name: &str) {
    for file in ["Cargo.toml", "Cargo.lock"] {
        let text = std::fs::read_to_string(repo(&format!("examples/build-script/{file}"))).unwrap();
        let text = text.replace("\"../..\"", &format!("{:?}", repo("")));
        project.write(
            file,
            text.replace("script-example", &format!("script-{name}")),
        );
    }
}

#[test]
fn the_example_builds_and_runs() {
    let output = succeed(
        cargo("run -q --locked -- 'NVIDIA GeForce GTX 1080'")
            .current_dir(repo("examples/build-script")),
    );
    assert_has(
        &output,
        &[
            "xdot, device row: -DWGS1=128 -DWGS2=128\n",
            "xgemm, vendor row: tiles of",
        ],
    );
}

#[test]
fn the_build_dependency_is_light() {
    let tree = succeed(
        cargo("tree --locked --no-default-features --edges normal,build --prefix none")
            .current_dir(repo("")),
    );
    let crates: std::collections::BTreeSet<&str> = tree
        .lines()
        .map(|line| line.trim_end_matches(" (*)"))
        .collect();
    assert!(crates.len() <= 35 && !tree.contains("clap"), "{tree}");
}

#[test]
fn a_builder_filters_watches_and_leaves_unchanged_files_alone() {
    let project = Project::with_csv(THREE);
    project.import_csv("kernel,device,A,time_ms\nother,X,1,1");
    write_manifest(&project, "test");
    project.write(
        "build.rs",
        r#"fn main() -> Result<(), tunedb::Error> {
            let builder = tunedb::Builder::new("data");
            let file = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("amd.rs");
            let stamp = || {
                builder.clone().kernels(["k"]).vendors(["amd"]).out_file("amd.rs").generate().unwrap();
                std::thread::sleep(std::time::Duration::from_millis(20));
                file.metadata().unwrap().modified().unwrap()
            };
            assert_eq!(stamp(), stamp());
            let code = std::fs::read_to_string(&file).unwrap();
            assert!(!code.contains("mod other") && !code.contains("RTX_3090"));
            for (wrong, cause) in [(builder.clone().kernels(["kk"]), "no kernel"), (builder.clone().vendors(["Acme"]), "no vendor"), (builder.clone().out_file("../x"), "OUT_DIR")] {
                assert!(wrong.generate().unwrap_err().to_string().contains(cause));
            }
            builder.clone().vendors(["amd"]).out_file("all.rs").generate()?;
            builder.clone().template("rust-match").generate()?;
            builder.template("markdown").generate()
        }"#,
    );
    project.write(
        "src/main.rs",
        r#"#![deny(warnings)]
        include!(concat!(env!("OUT_DIR"), "/amd.rs"));
        mod all { include!(concat!(env!("OUT_DIR"), "/all.rs")); }
        mod plain { include!(concat!(env!("OUT_DIR"), "/tunedb.rs")); }
        const _: () = assert!(plain::k::lookup(plain::Device::AMD_RADEON_RX_6800, plain::Precision::F32).params.a == 4);
        fn main() {
            assert!(all::k::dispatch!(all::k::CONFIGURATIONS[0], const P: all::k::Params => P.a > 0));
            assert!(include_str!(concat!(env!("OUT_DIR"), "/devices.md")).contains("GeForce"));
            for name in ["Radeon RX 6800", "GeForce GTX 1080"] {
                let choice = k::lookup(Query::new(name).identify(), Precision::F32);
                print!("{} {};", choice.level, choice.params.a);
            }
        }"#,
    );
    let before = project.snapshot("");
    let run = || succeed(cargo("run -q").current_dir(project.path("")));
    assert_eq!(run(), "device 4;global 2;");
    assert!(project.snapshot("") == before);
    project.ok("pin k A=8 --reason x");
    assert_eq!(run(), "device 4;global 8;");
}
