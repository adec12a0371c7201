//! Properties of random databases. Each seed is a case.

use std::collections::BTreeSet;

use crate::common::{Project, show, succeed};

const DEVICES: [&str; 8] = [
    "GeForce GTX 1080,6.1,",
    "NVIDIA GeForce GTX 1080,,",
    "GeForce RTX 3090,sm_86,Vulkan",
    "GeForce RTX 3090,8.6,DX12",
    "Radeon RX 6800,gfx1030,",
    "Adreno (TM) 740,,",
    "Apple M1,,",
    "Nameless,,",
];
const HEADER: &str =
    "kernel,device,architecture,backend,precision,size.m,A,B,MODE,time_ms,status\n";

/// One file's rows for each device.
fn random_files(rng: &mut fastrand::Rng) -> Vec<Vec<String>> {
    let file = |device: &&str| {
        let row = |_| {
            let (precision, m, mode) = (
                ["f32", "f64"][rng.usize(..2)],
                [1, 60, 64, 4096][rng.usize(..4)],
                ["x", "=y", "z;%"][rng.usize(..3)],
            );
            let status = if rng.u8(..10) == 0 { "failed" } else { "ok" };
            format!(
                "k,{device},{precision},{m},{},{},{mode},{},{status}\n",
                1 << rng.u8(..5),
                rng.u8(..3),
                rng.u8(1..30)
            )
        };
        (0..24).map(row).collect()
    };
    DEVICES.iter().map(file).collect()
}

fn import(files: &[Vec<String>], batches: &[Vec<usize>], threads: &str) -> Project {
    let project = Project::new();
    for (number, rows) in files.iter().enumerate() {
        project.write(
            &format!("in/{number}.csv"),
            HEADER.to_owned() + &rows.concat(),
        );
    }
    for batch in batches {
        succeed(
            project
                .command("update")
                .args(batch.iter().map(|number| format!("in/{number}.csv")))
                .env("RAYON_NUM_THREADS", threads),
        );
    }
    project
}

fn random_project(seed: u64) -> (Project, Vec<String>) {
    let files = random_files(&mut fastrand::Rng::with_seed(seed));
    (
        import(&files, &[(0..files.len()).collect()], "2"),
        files.concat(),
    )
}

#[test]
fn order_repeats_and_threads_change_no_byte() {
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut files = random_files(&mut rng);
        let mut order: Vec<usize> = (0..files.len()).collect();
        let at_once = import(&files, &[order.clone()], "1");
        rng.shuffle(&mut order);
        files.iter_mut().for_each(|rows| rng.shuffle(rows));
        let batches: Vec<Vec<usize>> = order
            .chunks(3)
            .chain([&order[..4]])
            .map(<[usize]>::to_vec)
            .collect();
        let piecemeal = import(&files, &batches, "5");
        for folder in ["data", "generated"] {
            assert!(
                at_once.snapshot(folder) == piecemeal.snapshot(folder),
                "seed {seed}, {folder}"
            );
        }
    }
}

#[test]
fn the_store_gives_back_what_was_put_in() {
    for seed in 10..14 {
        let (project, rows) = random_project(seed);
        let stored: u64 = project
            .json("list runs")
            .as_array()
            .unwrap()
            .iter()
            .map(|run| run["measurements"].as_u64().unwrap())
            .sum();
        assert_eq!(stored, rows.len() as u64);
        // `update` generated from memory, and this reads from disk.
        project.ok("generate --check");
        // Adding and removing a run makes the store read and rewrite every file of a device.
        let before = project.snapshot("data");
        project.import_csv(&format!("{HEADER}k,{},c64,1,1,1,x,1,ok", DEVICES[0]));
        project.ok("remove --precision c64");
        assert!(project.snapshot("data") == before, "seed {seed}");
    }
}

#[test]
fn every_row_was_measured_and_worked() {
    for seed in 20..26 {
        let (project, rows) = random_project(seed);
        let cells = rows
            .iter()
            .map(|row| row.trim().split(',').collect::<Vec<_>>());
        let worked: BTreeSet<String> = cells
            .filter(|cells| cells[10] == "ok")
            .map(|cells| {
                format!(
                    "{} A={} B={} MODE={}",
                    cells[4], cells[6], cells[7], cells[8]
                )
            })
            .collect();
        for row in project.json("table").as_array().unwrap() {
            assert!(
                worked.contains(&format!(
                    "{} {}",
                    row["precision"].as_str().unwrap(),
                    show(&row["params"])
                )),
                "seed {seed}: {row}"
            );
        }
    }
}

#[test]
fn generated_lookups_equal_the_librarys() {
    for seed in 30..32 {
        let (project, _) = random_project(seed);
        project.prepend("data/kernels/k.toml", "work_group_size = \"A\"\nlocal_memory = \"A * B * bytes\"\nconstraints = [\"A * bytes <= 64\"]");
        project.ok("ban k --where 'A == 4' --vendor NVIDIA --reason x");
        project.ok("pin k A=3 B=1 MODE=w --vendor Intel --reason x");
        crate::generated::assert_agreement(&project, &[("k", "k")]);
    }
}
