//! Which names find which device.

use insta::assert_snapshot;

use crate::common::Project;
use crate::fixtures::{THREE, table};

/// Each device gets its line's number as its only configuration.
pub fn with_devices(devices: &[&str]) -> Project {
    let rows: String = devices
        .iter()
        .zip(1..)
        .map(|(device, number)| format!("k,{device},{number},1\n"))
        .collect();
    Project::with_csv(&format!("kernel,device,architecture,A,time_ms\n{rows}"))
}

#[test]
fn drivers_spellings_find_one_card() {
    let project = with_devices(&[
        "GeForce GTX 1080,SM6.1",
        "AMD Radeon RX 6600,gfx1032",
        "Intel(R) Arc(TM) A770 Graphics,",
        "Intel(R) UHD Graphics 620,",
        "pthread-haswell-AMD EPYC,",
        "gfx906:sramecc+:xnack-,",
        "TITAN X (Pascal),",
    ]);
    for (query, number) in [
        ("'NVIDIA GeForce GTX 1080'", 1),
        (
            "'NVIDIA GeForce GTX 1080/PCIe/SSE2' --vendor 'NVIDIA Corporation' --architecture sm_61",
            1,
        ),
        (
            "'geforce  gtx-1080' --vendor 0x10de --architecture 6.1 --type DiscreteGpu",
            1,
        ),
        (
            "'AMD Radeon RX 6600 (radeonsi, navi23, LLVM 17.0.6, DRM 3.57, 6.8.0)'",
            2,
        ),
        (
            "'Radeon(TM) RX 6600 (RADV NAVI23)' --vendor 'Advanced Micro Devices, Inc.'",
            2,
        ),
        ("IntelRArcTMA770Graphics", 3),
        ("'Intel(R) Arc(tm) A770 Graphics (DG2)'", 3),
        ("'Mesa Intel(R) UHD Graphics 620 (KBL GT2)'", 4),
        ("'cpu-haswell-AMD EPYC' --vendor AuthenticAMD", 5),
        ("gfx906", 6),
        ("'NVIDIA TITAN X (Pascal)'", 7),
    ] {
        assert_eq!(
            project.lookup(&format!("k --device {query}")),
            format!("device: A={number}"),
            "{query}"
        );
    }
    for (other, level) in [
        ("'GeForce GTX 1080 Ti'", "architecture"),
        ("'GeForce GTX 1080 with Max-Q Design'", "architecture"),
        ("'AMD Radeon RX 6600 XT'", "architecture"),
        ("'TITAN X'", "vendor"),
        ("'GeForce GTX 1080' --architecture 8.6", "vendor"),
    ] {
        let answer = project.lookup(&format!("k --device {other}"));
        assert!(answer.starts_with(level), "{other}: {answer}");
    }
    assert!(
        project
            .lookup("k --device 'GeForce GTX 1080' --vendor Acme")
            .starts_with("global")
    );
}

#[test]
fn levels_widen_one_at_a_time() {
    let project = Project::with_csv(THREE);
    assert_eq!(
        project.lookup("k --device 'GeForce RTX 3080' --architecture sm_86"),
        "architecture: A=1"
    );
    assert_eq!(
        project.lookup("k --device gfx1030:xnack-"),
        "architecture: A=4"
    );
    assert_eq!(
        project.lookup("k --device 'GeForce RTX 5090' --architecture 12.0"),
        "vendor: A=1"
    );
    assert_eq!(project.lookup("k --vendor 0x1002"), "vendor: A=4");
    assert_eq!(
        project.lookup("k --vendor AuthenticAMD --type CPU"),
        "global: A=2"
    );
    assert_eq!(project.lookup("k"), "global: A=2");
}

#[test]
fn a_generic_name_neither_joins_nor_lends() {
    let project = with_devices(&[
        "QUALCOMM Adreno(TM),OpenCL C 3.0 Adreno(TM) 730",
        "QUALCOMM Adreno(TM),OpenCL C 3.0 Adreno(TM) 740",
        "AMD Radeon Graphics,gfx1035",
    ]);
    assert_eq!(
        project.lookup("k --device 'Adreno (TM) 740'"),
        "device: A=2"
    );
    assert_eq!(
        project.lookup(
            "k --device 'QUALCOMM Adreno(TM)' --architecture 'OpenCL C 3.0 Adreno(TM) 730'"
        ),
        "device: A=1"
    );
    for query in [
        "'QUALCOMM Adreno(TM)'",
        "'Adreno (TM) 830'",
        "'AMD Radeon(TM) Graphics'",
    ] {
        assert!(
            project
                .lookup(&format!("k --device {query}"))
                .starts_with("vendor"),
            "{query}"
        );
    }
    project.import_csv("kernel,device,A,time_ms\nk,AMD Radeon Graphics,9,1");
    assert_eq!(project.rows("list devices").len(), 4);
}

#[test]
fn a_device_without_an_architecture_joins_only_a_single_namesake() {
    let joined = with_devices(&["Tesla T4,7.5", "NVIDIA Tesla T4,"]);
    assert_eq!(joined.rows("list devices").len(), 1);

    let two = with_devices(&["GeForce GT 730,2.1", "GeForce GT 730,3.5"]);
    assert!(
        two.lookup("k --device 'GeForce GT 730'")
            .starts_with("vendor")
    );
    assert_eq!(
        two.lookup("k --device 'GeForce GT 730' --architecture 3.5"),
        "device: A=2"
    );
}

#[test]
fn a_name_cut_at_fifty_characters_matches_the_full_one() {
    let full = "GeForce Some Very Long Product Name With Many Words In It";
    let project = Project::new();
    project.write("k.hpp", table(&[(full, 7), ("", 1)], 2));
    project.ok("import k.hpp");
    assert_eq!(
        project.lookup(&format!("k --device '{full}'")),
        "device: A=7"
    );

    project.import_csv(&format!(
        "kernel,precision,device,A,time_ms\nk,f32,{full},3,1"
    ));
    assert_eq!(project.rows("list devices").len(), 1);
    assert_eq!(
        project.lookup(&format!("k --device '{full}'")),
        "device: A=3"
    );
}

#[test]
fn a_long_name_is_not_cut_down_to_another_product() {
    let project =
        Project::with_csv("kernel,precision,device,A,time_ms\nk,f32,NVIDIA GeForce RTX 3070,3,1");
    // The fiftieth character ends the number.
    for (model, answer) in [("3070", "device: A=3"), ("3070 Ti", "architecture: A=3")] {
        let name = format!(
            "ANGLE (NVIDIA Corporation, NVIDIA GeForce RTX {model}/PCIe/SSE2, OpenGL 4.5.0)"
        );
        assert_eq!(project.lookup(&format!("k --device '{name}'")), answer);
    }
}

#[test]
fn the_clblast_policy_compares_names_exactly() {
    let project = Project::with_policy("clblast");
    project.import_csv(THREE);
    assert_eq!(
        project.lookup("k --device 'GeForce GTX 1080'"),
        "device: A=1"
    );
    assert_eq!(
        project.lookup("k --device 'NVIDIA GeForce GTX 1080' --architecture 6.1"),
        "architecture: A=1"
    );
}

#[test]
fn misspellings_get_a_suggestion() {
    let project = Project::with_csv(&THREE.replace("k,", "matmul,").replace(",A,", ",TILE,"));
    project.record(2, "lookup matmull");
    project.record(0, "lookup matmul --device 'GeForce GTX 1008' --format text");
    project.record(2, "remove --device 'GeFroce GTX 1080'");
    project.record(2, "ban matmul --where 'TILES > 1' --reason x");
    assert_snapshot!(project.transcript());
}

#[test]
fn an_alias_with_a_note_holds_for_that_product_alone() {
    let [desktop, laptop] =
        ["GFX1201", "RENOIR"].map(|note| format!("AMD Radeon Graphics (RADV {note})"));
    for (stored, laptop_gets) in [
        (vec![&desktop[..], &laptop], "device: A=2"),
        (vec![&desktop], "vendor: A=1"),
        (vec!["AMD Radeon RX 9070 XT"], "vendor: A=1"),
    ] {
        let lines = Vec::from_iter(stored.iter().map(|name| format!("{name},")));
        let project = with_devices(&Vec::from_iter(lines.iter().map(String::as_str)));
        project.ok(&format!("alias '{desktop}' 'AMD Radeon RX 9070 XT'"));
        let ask = |name: &str| project.lookup(&format!("k --device '{name}'"));
        assert_eq!(ask(&desktop), "device: A=1", "{stored:?}");
        assert_eq!(ask("AMD Radeon RX 9070 XT"), "device: A=1", "{stored:?}");
        assert_eq!(ask(&laptop), laptop_gets, "{stored:?}");
    }
}

#[test]
fn an_older_exports_cards_that_now_fold_alike_are_found() {
    for (vendor, [longer, plain]) in [
        (
            "NVIDIA",
            [
                "Microsoft Direct3D12 (NVIDIA GeForce RTX 3070 Ti)",
                "NVIDIA GeForce RTX 3070 Ti",
            ],
        ),
        ("ARM", ["Mali-G52 r1p0", "Mali-G52"]),
        ("Apple", ["Apple M1 (G13G B1)", "Apple M1"]),
    ] {
        let project = Project::bare();
        project.write(
            "data/tunedb.toml",
            "format = 1\nexported = true\npolicy = \"portable\"\n",
        );
        project.write(
            "data/kernels/k.toml",
            "name = \"k\"\n[parameters]\nA = \"integer\"\n",
        );
        project.write(
            "data/table/places.csv",
            format!(
                "precision,any
place,device,2,{vendor},GPU,,{longer},,{longer},Its Alias
place,device,2,{vendor},GPU,,{plain},,{plain}
place,vendor,3,{vendor},GPU,,,,{vendor}
place,global,65535,,,,,
end
"
            ),
        );
        project.write(
            "data/table/k.csv",
            "parameters,A
sheet,any,any,
config,1
config,2
row,0,,winner,0
row,1,,winner,1
row,2,,inherited,0
row,3,,inherited,0
end
",
        );
        for name in [longer, plain, "Its Alias"] {
            assert_eq!(
                project.lookup(&format!("k --device '{name}'")),
                "device: A=2",
                "{name}"
            );
        }
    }
}
