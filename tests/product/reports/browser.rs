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

/// As their tuners reported them.
const TUNED: &str = "GeForce GTX 1080
GeForce GTX TITAN X
NVIDIA GeForce RTX 3070
NVIDIA GeForce RTX 3070 Ti
NVIDIA H100
NVIDIA H100 PCIe
NVIDIA A100-SXM4-80GB
NVIDIA A100 PCIe
Tesla T4
AMD Radeon RX 6700 XT
AMD Radeon RX Vega 64
AMD Radeon Graphics (RADV RENOIR)
AMD Radeon Graphics (RADV GFX1201)
AMD Instinct MI300X
AMD Radeon R9 M370X Compute Engine
Tahiti
gfx906
AMD EPYC 7763 64-Core Processor
Intel(R) Arc(TM) A770 Graphics
Intel(R) UHD Graphics
Intel(R) UHD Graphics 620
Intel(R) Graphics (RPL-P)
Intel(R) Core(TM) i7-4790K CPU @ 4.00GHz
Intel(R) HD Graphics 5500 BroadWell U-Processor GT
Apple M1
Apple M2 Pro
Mali-G610 MC6 r0p0
Mali-G52
Adreno (TM) 740
Snapdragon 8 Gen 1
llvmpipe (LLVM 15.0.6, 256 bits)";

/// Other names for those, and names of other devices that are near them.
const OTHERS: &str = "H100
h100 pcie
H100 NVL
NVIDIA A100
NVIDIA A10
GeForce GTX 1080 Ti
GeForce GTX 1080 with Max-Q Design
geforce gtx 1080 max-q
GeForce GTX TITAN
GeForce GTX TITAN X (Black Edition)
NVIDIA GeForce RTX 3070 Laptop GPU
NVIDIA GeForce RTX 3070 (laptop)
AMD Radeon RX 6700
AMD Radeon RX 6700 XT (RADV NAVI22)
AMD Radeon RX 6700 XT (navi22, LLVM 15.0.6, DRM 3.48, 5.19.0-43-generic)
AMDRadeonRX6700XTnavi22LLVM1506DRM348519043generic
AMD Radeon RX Vega 56
AMD Radeon Graphics
AMD Radeon(TM) Graphics (RADV RENOIR)
AMD Radeon Graphics (radeonsi, gfx1201, LLVM 19.1.7, DRM 3.61)
AMD Radeon Graphics (RADV NAVI22)
AMD Instinct MI300X VF
AMD Instinct MI300A
AMD Radeon R9 M370X
gfx906:sramecc+:xnack-
gfx1100
pthread-znver3-AMD EPYC 7763 64-Core Processor
cpu-haswell-Intel(R) Core(TM) i7-4790K CPU @ 4.00GHz
Intel(R) Core(TM) i7-4790 CPU @ 3.60GHz
IntelRArcTMA770Graphics
Intel(R) Arc(TM) A770 Graphics (16GB)
Intel(R) Arc(tm) A770 Graphics (DG2)
Intel(R) Arc(TM) A770M Graphics
Mesa Intel(R) UHD Graphics 620 (KBL GT2)
IntelRUHDGraphics620KBLGT2
Intel(R) UHD Graphics 630
Mesa Intel(R) Graphics (ADL GT2)
Intel(R) HD Graphics 5500 BroadWell U-Processor GT2
Apple M1 (G13G B1)
Apple M1 Pro
Apple M3 Max
ANGLE (Apple, ANGLE Metal Renderer: Apple M2 Pro, Unspecified Version)
ANGLE (NVIDIA, Vulkan 1.3.277 (NVIDIA NVIDIA GeForce RTX 3070 (0x00002484)), NVIDIA)
Mali-G610 MC6 r0p1
Mali-G610
Mali-G610 MC4
Mali-G52 MC2 r1p0
Turnip Adreno (TM) 740
Adreno (TM) 730
ANGLE (NVIDIA Corporation, NVIDIA GeForce GTX 1080 Ti/PCIe/SSE2, OpenGL 4.5.0)
QUALCOMM Adreno(TM)
Snapdragon 8+ Gen 1
AMD Ryzen 7 5800X 8-Core Processor
Intel(R) Xeon(R) Platinum 8480+
llvmpipe (LLVM 17.0.1, 128 bits)
Acme Seven";

#[test]
#[ignore = "needs Chromium and the packages of tests/browser"]
fn the_page_takes_a_name_for_what_identify_takes_it_for() {
    let mut csv = "kernel,precision,device,A,time_ms\n".to_owned();
    for (a, name) in TUNED.lines().enumerate() {
        writeln!(csv, "blur,f32,\"{name}\",{a},1\nscan,f32,\"{name}\",{a},1").unwrap();
    }
    let project = Project::with_csv(&csv);
    project.ok("alias 'Acme Seven' 'Tesla T4'");
    let database = tunedb::Database::open(project.path("data")).unwrap();
    let table = database.select().unwrap();

    let dressed = |name: &str| {
        [
            name.to_owned(),
            name.to_lowercase(),
            name.replace(' ', "_"),
            format!("{name}/PCIe/SSE2"),
            format!("Microsoft Direct3D12 ({name})"),
            format!("zink Vulkan 1.3({name} (MESA_RADV))"),
            format!("ANGLE (Google, {name} (0x00000001) Direct3D11 vs_5_0 ps_5_0, D3D11)"),
        ]
    };
    let identified = |name: String| {
        let identity = table.identify(&tunedb::Request::new("").device(&name));
        serde_json::json!([name, identity.steps[0]])
    };
    let names = TUNED.lines().chain(OTHERS.lines()).flat_map(dressed);
    let all = serde_json::Value::from_iter(names.map(identified));
    project.write("identified.json", all.to_string());
    drive(&project, "spellings");
}
