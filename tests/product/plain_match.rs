//! The `rust-match` set. `model.rs` holds it against the lookup on random databases.

use std::fmt::Write;

use tunedb::{Database, Request};

use crate::common::{Project, assert_has, succeed};
use crate::generated::awkward;
use crate::sizes::with;

#[test]
fn a_small_table_is_a_short_match_that_constants_can_use() {
    let project = Project::with_csv(
        "kernel,device,TILE,time_ms\nblur,NVIDIA GeForce RTX 3060,32,0.25\nblur,NVIDIA GeForce RTX 3060,64,0.2
        blur,AMD Radeon RX 6600,16,0.36\nblur,AMD Radeon RX 6600,32,0.4",
    );
    project.ok("generate --template rust-match --out tuning");
    let text = project.read("tuning/mod.rs") + &project.read("tuning/blur.rs");
    assert!(text.lines().count() <= 120);
    assert_has(
        &text,
        &["    match device {\n", "_ => fit(Params { tile: 32 }),"],
    );
    project.write(
        "main.rs",
        "mod tuning; use tuning::{Device, Precision, blur::lookup};
        const _: () = assert!(lookup(Device::NVIDIA_SM8_6_DEFAULT, Precision::F32).params.tile == 64);
        fn main() {}",
    );
    succeed(&mut project.program("rustc", "--edition 2021 -D warnings main.rs"));
}

#[test]
fn awkward_names_and_types_stay_clean() {
    let project = awkward();
    project.import_csv("kernel,device,key.shape,A,time_ms\nj,X,\"é\"\"\\\",1,1\nj,X,b,2,1");
    project.ok("generate --template rust-match --out tuning");
    project.write(
        "lib.rs",
        r#"//! Tables.
        #![no_std]
        /// Tables.
        pub mod tuning;
        use tuning::{Device, Precision, j};
        const _: () = assert!(j::lookup(Device::DEFAULT, Precision::F32, j::Problem { shape: "é\"\\" }).params.a == 1);"#,
    );
    for edition in [2021, 2024] {
        let flags = format!(
            "--edition {edition} --crate-type lib --emit metadata -D warnings -D missing_docs -D clippy::pedantic lib.rs"
        );
        succeed(&mut project.program("clippy-driver", &flags));
    }
}

#[test]
fn ranges_end_where_the_tools_answer_changes() {
    let rows = "Radeon X,8,1,1\nRadeon X,8,2,1.1\nRadeon X,100,4,1\nRadeon X,100,2,1.1\nRadeon X,100,1,
        Radeon Y,30,8,1\nRadeon Y,30,2,1.1\nRadeon Y,900,16,1\nRadeon Y,900,2,1.2\nZ,60,32,1\nZ,60,2,3";
    for rule in ["log", "linear", "at-most", "at-least", "first"] {
        let project = with("device,size.m,A,time_ms", rows, "");
        project.prepend(
            "data/kernels/k.toml",
            &format!("match = {{ m = \"{rule}\" }}"),
        );
        project.ok("generate --template rust-match --out tuning");
        project.write(
            "main.rs",
            r#"mod tuning; use tuning::*;
            fn main() { for device in [Device::AMD_RADEON_X, Device::AMD_GPU_DEFAULT, Device::DEFAULT] { for m in 0..1100 {
                println!("{m} -DA={}", k::lookup(device, Precision::F32, k::Problem { m }).params.a);
            } } }"#,
        );
        succeed(&mut project.program("rustc", "--edition 2021 main.rs"));
        let table = Database::open(project.path("data"))
            .unwrap()
            .select()
            .unwrap();
        let mut expected = String::new();
        for device in ["Radeon X", "Radeon New", "Nobody"] {
            for m in 0..1100 {
                let request = Request::new("k")
                    .device(device)
                    .precision("f32")
                    .size("m", m);
                writeln!(
                    expected,
                    "{m} {}",
                    table.lookup(&request).unwrap().defines()
                )
                .unwrap();
            }
        }
        assert!(
            succeed(&mut project.program(project.path("main"), "")) == expected,
            "{rule}"
        );
    }
}

#[test]
fn what_a_match_cannot_express_is_refused_by_name() {
    let project = Project::with_csv("kernel,device,size.m,size.n,A,time_ms\nwide,X,1,2,1,1");
    project
        .import_csv("kernel,device,size.m,A,time_ms\nruled,X,4,2,1\nneedy,X,4,2,1\nplain,X,4,2,1");
    project.prepend(
        "data/kernels/ruled.toml",
        "constraints = [\"divides(A, size.m)\"]",
    );
    project.prepend("data/kernels/needy.toml", "requires = { avx2 = \"A > 1\" }");
    assert_has(
        &project.fails(2, "generate --template rust-match --out tuning"),
        &[
            "`wide`",
            "m, n",
            "`ruled`",
            "divides(A, size.m)",
            "`needy`",
            "requires features",
            "--kernel",
        ],
    );
    assert!(!project.path("tuning").exists());
    project.ok("generate --template rust-match --out tuning --kernel plain");
    assert_has(&project.read("tuning/mod.rs"), &["pub mod plain;"]);
}
