//! The report in a browser. `tests/browser/report.js` types and clicks; `.ci/run` installs what it needs.

use std::fmt::Write;

use super::page::{mixed, winners};
use crate::common::{Project, repo, shared, succeed};

fn drive(project: &Project, scenario: &str) {
    project.ok("report --out report.html");
    project.write("gaps.json", project.ok("list gaps --format json"));
    let mut node = project.program("node", "");
    succeed(node.args([&repo("tests/browser/report.js"), scenario, "report.html"]));
}

#[test]
#[ignore = "needs Chromium and the packages of tests/browser"]
fn a_reader_finds_devices_gaps_and_doubts() {
    let project = mixed();
    for scenario in ["devices", "untuned", "doubts"] {
        drive(&project, scenario);
    }
}

/// Cards whose names begin with one another. Two have `E=8`, and all have `E=64`. `A=4` wins from `M=64` on.
fn shaped() -> Project {
    let project = Project::new();
    for (device, file, experts) in [
        ("NVIDIA A100-SXM4-80GB", "ampere-results.csv", &[8, 64][..]),
        ("NVIDIA GeForce RTX 3080", "desktop.csv", &[64]),
        (
            "NVIDIA GeForce RTX 3080 Ti",
            "E=8,device_name=Ti.csv",
            &[8, 64],
        ),
        ("AMD Radeon RX 6800 XT", "navi.csv", &[64]),
    ] {
        let mut csv = "kernel,precision,device,E,N,M,A,time_ms\n".to_owned();
        for e in experts {
            for (n, m) in (1..=8).flat_map(|n| [1, 4, 64, 256].map(|m| (n * 128, m))) {
                let best = if m >= 64 {
                    4
                } else if *e == 8 {
                    1
                } else {
                    2
                };
                for a in [1, 2, 4] {
                    writeln!(
                        csv,
                        "moe,f32,{device},{e},{n},{m},{a},{}",
                        2 - u8::from(a == best)
                    )
                    .unwrap();
                }
            }
        }
        project.write(file, csv);
        project.ok(&format!("import {file} --axes E,N,M"));
    }
    project.prepend(
        "data/kernels/moe.toml",
        r#"match = { E = "first", N = "first" }"#,
    );
    project.import_csv("kernel,precision,device,A,time_ms\ncopy,f32,NVIDIA GeForce RTX 3080,1,1\ncopy,f32,NVIDIA GeForce RTX 3080,2,90\ncopy,f32,NVIDIA GeForce RTX 3080,4,91");
    project.import_csv("kernel,precision,device,A,time_ms\ncopy,f32,AMD Radeon(TM) RX 6800 XT,1,1");
    project
}

#[test]
#[ignore = "needs Chromium and the packages of tests/browser"]
fn sizes_are_drawn_and_one_filter_holds_for_every_view() {
    let project = shaped();
    for scenario in ["sizes", "filter", "history"] {
        drive(&project, scenario);
    }
    project.import_csv("kernel,precision,device,backend,A,time_ms\ncopy,f32,Arc A770,Vulkan,1,1\ncopy,f32,Arc A770,DX12,2,1\ncopy,f32,copy,,1,1");
    drive(&project, "names");
}

#[test]
#[ignore = "needs ../shared, Chromium and the packages of tests/browser"]
fn real_sizes_fit_a_screen() {
    for (path, scenario) in [
        ("upstream/vllm-0.35.0.tar.gz", "vllm"),
        ("shapes/triton-h100.csv.gz", "scattered"),
    ] {
        let project = Project::new();
        project.ok(&format!("import {}", shared(path)));
        drive(&project, scenario);
    }
}

#[test]
#[ignore = "needs Chromium and the packages of tests/browser"]
fn without_times_gaps_are_ranked_and_empty_views_say_why() {
    drive(&winners(), "winners");
}

#[test]
#[ignore = "needs Chromium and the packages of tests/browser"]
fn each_of_170_timed_devices_is_found_by_its_name() {
    let mut csv = "kernel,precision,vendor,device,A,time_ms\n".to_owned();
    for device in 0..170 {
        // Names begin with one another, and share words with the kernels'.
        let name = format!(
            "Card {}{}",
            device / 4,
            ["", " Ti", " Ti Routine", " Max"][device % 4]
        );
        let vendor = ["NVIDIA", "AMD", "Intel"][device / 4 % 3];
        for kernel in (0..16).filter(|kernel| (device + kernel) % 11 > 0) {
            for a in 0..4 {
                let time = 1 + (device + kernel + a) % 3;
                writeln!(csv, "max_routine_{kernel},f32,{vendor},{name},{a},{time}").unwrap();
            }
        }
    }
    drive(&Project::with_csv(&csv), "many");
}
