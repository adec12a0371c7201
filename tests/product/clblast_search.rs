//! Generated C++ tables, searched as CLBlast 1.7 searches them (`Database::Search` and `GetDeviceArchitecture`).

use std::collections::BTreeMap;

use tunedb::{Database, Level, Request};

use crate::common::Project;
use crate::public_data::with_clblasts_rows;

/// One table's rows by type, vendor, architecture and name. Of two with one name, CLBlast meets the first.
struct Table(BTreeMap<[String; 4], String>);

impl Table {
    fn read(text: &str) -> Self {
        let quoted = |line: &str| line.split('"').nth(1).unwrap().trim_end().to_owned();
        let header = text
            .lines()
            .find(|line| line.contains("Precision::k"))
            .unwrap();
        let names = Vec::from_iter(header.split('"').skip(3).step_by(2));
        let (mut rows, mut at) = (BTreeMap::new(), <[String; 4]>::default());
        for line in text.lines().map(str::trim) {
            if let Some(rest) = line.strip_prefix("kDeviceType") {
                (at[0], at[1]) = (rest.split(',').next().unwrap().to_lowercase(), quoted(line));
            } else if let Some((name, values)) = line.split_once("Params{ ") {
                at[3] = if name.contains("kDeviceNameDefault") {
                    "default".into()
                } else {
                    quoted(name)
                };
                let settings = names
                    .iter()
                    .zip(values.split([',', ' ']).filter(|value| !value.is_empty()));
                let settings =
                    Vec::from_iter(settings.map(|(name, value)| format!("{name}={value}")));
                rows.entry(at.clone()).or_insert(settings.join(" "));
            } else if line.starts_with("{ \"") {
                at[2] = quoted(line);
            }
        }
        Self(rows)
    }

    /// For a device as CLBlast has described it.
    fn search(&self, [kind, vendor, architecture, name]: [&str; 4]) -> &str {
        let (kind, name) = (kind.to_lowercase(), &name[..name.len().min(50)]);
        let vendors = [[kind.as_str(), vendor], ["all", "default"]].into_iter();
        let blocks = vendors.flat_map(|[kind, vendor]| {
            [architecture, "default"].map(|block| [kind, vendor, block])
        });
        let mut rows = blocks.flat_map(|[kind, vendor, block]| {
            [name, "default"].map(|name| [kind, vendor, block, name])
        });
        rows.find_map(|row| self.0.get(&row.map(str::to_owned)))
            .unwrap()
    }
}

#[test]
fn every_tuned_device_finds_its_row() {
    // How some tuner described each device, and how CLBlast does.
    let devices = [
        (
            "Intel(R) Arc(TM) A770 Graphics,,,",
            ["GPU", "Intel", "", "Intel(R) Arc(TM) A770 Graphics"],
        ),
        (
            "Intel(R) Arc(TM) A750 Graphics,Intel(R) Corporation,GPU,Xe-HPG",
            ["GPU", "Intel", "", "Intel(R) Arc(TM) A750 Graphics"],
        ),
        ("Apple M1,,,", ["GPU", "Apple", "", "Apple M1"]),
        ("Mali-G76,ARM,GPU,", ["GPU", "ARM", "", "Mali-G76"]),
        (
            "NVIDIA GeForce RTX 3060,,,",
            ["GPU", "NVIDIA", "SM8.6", "NVIDIA GeForce RTX 3060"],
        ),
        (
            "NVIDIA GeForce RTX 3090,NVIDIA Corporation,GPU,sm_86",
            ["GPU", "NVIDIA", "SM8.6", "NVIDIA GeForce RTX 3090"],
        ),
        (
            "AMD Radeon RX 6800 XT,,,",
            ["GPU", "AMD", "gfx1030", "AMD Radeon RX 6800 XT"],
        ),
        // Mesa has no extension that tells the architecture.
        (
            "AMD Radeon RX 6900 XT,AMD,GPU,",
            ["GPU", "AMD", "", "AMD Radeon RX 6900 XT"],
        ),
        (
            "Radeon RX Vega,AMD,GPU,gfx900",
            ["GPU", "AMD", "Vega", "Radeon RX Vega"],
        ),
        (
            "AMD Radeon Graphics,AMD,GPU,gfx1035",
            ["GPU", "AMD", "gfx1035", "AMD Radeon Graphics"],
        ),
        (
            "AMD Radeon Graphics,AMD,GPU,gfx1103",
            ["GPU", "AMD", "gfx1103", "AMD Radeon Graphics"],
        ),
        (
            "QUALCOMM Adreno(TM),QUALCOMM,GPU,OpenCL C 2.0 Adreno(TM) 640",
            [
                "GPU",
                "QUALCOMM",
                "OpenCL C 2.0 Adreno(TM) 640",
                "QUALCOMM Adreno(TM)",
            ],
        ),
        (
            "QUALCOMM Adreno(TM) 750,,,",
            [
                "GPU",
                "QUALCOMM",
                "OpenCL C 3.0 Adreno(TM) 750",
                "QUALCOMM Adreno(TM) 750",
            ],
        ),
        (
            "pthread-AMD EPYC 7763 64-Core Processor,,CPU,",
            ["CPU", "AuthenticAMD", "", "AMD EPYC 7763 64-Core Processor"],
        ),
    ];
    let row = |(at, (device, _)): (usize, &(&str, _))| format!("k,f32,{device},{},1\n", at + 1);
    let rows = String::from_iter(devices.iter().enumerate().map(row));
    let project = Project::with_csv(&format!(
        "kernel,precision,device,vendor,type,architecture,A,time_ms\n{rows}"
    ));
    project.ok("generate --template clblast --out out");
    let table = Table::read(&project.read("out/k/k_32.hpp"));
    for (at, (_, asked)) in devices.into_iter().enumerate() {
        assert_eq!(table.search(asked), format!("A={}", at + 1), "{asked:?}");
    }
    let has_architectures = |vendor: &str| ["AMD", "NVIDIA", "QUALCOMM"].contains(&vendor);
    assert!(
        table
            .0
            .keys()
            .all(|row| row[2] == "default" || has_architectures(&row[1]))
    );
    let untuned = project.lookup("k --precision f32 --device 'NVIDIA GeForce RTX 3070'");
    assert_eq!(
        untuned,
        format!(
            "architecture: {}",
            table.search(["GPU", "NVIDIA", "SM8.6", "NVIDIA GeForce RTX 3070"])
        )
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_device_of_clblasts_tables_finds_its_row() {
    for policy in ["portable", "clblast"] {
        let (project, rows) = with_clblasts_rows(policy);
        project.ok("generate --template clblast --out out");
        let selected = Database::open(project.path("data"))
            .unwrap()
            .select()
            .unwrap();
        let (mut tables, mut asked, mut hidden) = (BTreeMap::new(), 0, Vec::new());
        for row in rows.iter().filter(|row| row["device"] != "default") {
            let [kernel, precision] = ["kernel", "precision"].map(|field| &row[field]);
            let path = format!("out/{kernel}/{kernel}_{precision}.hpp");
            let table = tables
                .entry(path)
                .or_insert_with_key(|path| Table::read(&project.read(path)));
            let device = ["type", "vendor", "architecture", "device"].map(|field| {
                if row[field] == "default" {
                    ""
                } else {
                    &row[field]
                }
            });
            let request = Request::new(kernel)
                .precision(precision)
                .device_type(device[0])
                .vendor(device[1]);
            let answer = selected
                .lookup(&request.architecture(device[2]).device(device[3]))
                .unwrap();
            asked += usize::from(answer.level() == Level::Device);
            if answer.level() == Level::Device && table.search(device) != answer.params.to_string()
            {
                hidden.push(format!("{kernel} {precision} {device:?}"));
            }
        }
        assert!(asked > 8700, "{asked}");
        assert!(
            hidden.is_empty(),
            "{policy}: {} of {asked}: {:#?}",
            hidden.len(),
            &hidden[..hidden.len().min(30)]
        );
    }
}
