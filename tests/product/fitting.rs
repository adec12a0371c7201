//! Limits and features: whatever fits is found, by the tool and by generated code alike.

use std::fmt::Write;

use proptest::prelude::*;
use tunedb::{Database, ErrorKind, Request};

use crate::common::{Project, assert_has, succeed};
use crate::sizes::{notes, with};

fn require(project: &Project, lines: &str) {
    let file = project.read("data/kernels/k.toml");
    project.write(
        "data/kernels/k.toml",
        format!("{file}\n[requires]\n{lines}\n"),
    );
}

#[test]
fn what_fits_is_found_at_another_size_and_in_another_group() {
    let project = with(
        "device,size.m,A,time_ms",
        "NVIDIA X,1,8,1\nNVIDIA X,4096,64,1\nNVIDIA X,4096,2,\nRadeon Y,4096,32,1\nRadeon Y,4096,2,9",
        "local_memory = 'A * 1024'",
    );
    let answer = |device: &str, limit: u32| {
        project.lookup(&format!(
            "k --device '{device}' --size m=4096 --max-local-memory {limit}"
        ))
    };
    assert_eq!(answer("NVIDIA X", 40_000), "device: A=8");
    assert_eq!(answer("NVIDIA Z", 4096), "global: A=2");
    // It failed on this device at m=4096, and is ruled out no further.
    let query = "k --device 'NVIDIA X' --max-local-memory 4096 --size";
    assert_eq!(project.lookup(&format!("{query} m=1")), "global: A=2");
    assert_has(
        &project.fails(1, &format!("lookup {query} m=4096")),
        &["fits"],
    );
}

#[test]
fn features_are_respected_and_not_assumed() {
    let project = with(
        "device,variant,time_ms",
        "X,avx_a,1\nX,avx_b,2\nX,avx_c,2\nX,fma_a,3\nX,plain,9",
        "",
    );
    require(
        &project,
        "avx512f = \"starts_with(variant, 'avx')\"\nfma = \"variant != 'plain'\"",
    );
    for (query, expected) in [
        ("--device X", "device: variant=avx_a"),
        ("--device X --features fma", "device: variant=fma_a"),
        ("--features FMA,AVX512F,sse", "global: variant=avx_a"),
        ("--features avx512f", "global: variant=plain"),
        ("--features ''", "global: variant=plain"),
        ("", "global: variant=plain"),
    ] {
        assert_eq!(project.lookup(&format!("k {query}")), expected, "{query}");
    }
    project.ok("ban k --where 'variant == \"plain\"' --reason slow");
    assert_has(&notes(&project, ""), &["needs avx512f, fma"]);
    assert_has(
        &project.fails(1, "lookup k --features sse"),
        &["avx512f, fma"],
    );
}

const DEVICES: [&str; 5] = ["NVIDIA A", "NVIDIA B", "Radeon C", "NVIDIA New", "Nobody"];
const FEATURES: [&[&str]; 3] = [&[], &["wide"], &["wide", "odd"]];

/// A device, two sizes, two parameters and a time.
type Measurement = (usize, u64, u64, u32, u32, u32);
/// A device, two sizes, two limits and the features; the last of each range is none.
type Question = (usize, u64, u64, u32, u32, usize);

/// What the kernel's file and the ban below say.
fn is_allowed((device, m, n, threads, bytes, features): Question, a: u32, b: u32) -> bool {
    let has = |feature| {
        FEATURES
            .get(features)
            .is_none_or(|all| all.contains(&feature))
    };
    (threads == 7 || a <= threads)
        && (bytes == 9 || a * b <= bytes * 3)
        && (a < 5 || has("wide"))
        && (b != 3 || has("odd"))
        && (b == 1 || n % u64::from(b) == 0)
        && !(DEVICES[device].starts_with("NVIDIA") && m < 20 && a * 2 > 8)
}

fn agree(matching: &str, measurements: &[Measurement], questions: &[Question]) {
    let row = |&(device, m, n, a, b, time): &Measurement| {
        format!(
            "{},{},{},{a},{b},{time}\n",
            DEVICES[device],
            m * m,
            n * n * n
        )
    };
    let head = format!(
        "match = {{ {matching} }}\nwork_group_size = 'A'\nlocal_memory = 'A * B'\nconstraints = ['B == 1 || size.n % B == 0']"
    );
    let project = with(
        "device,size.m,size.n,A,B,time_ms",
        &String::from_iter(measurements.iter().map(row)),
        &head,
    );
    require(&project, "wide = 'A >= 5'\nodd = 'B == 3'");
    project.ok("ban k --where 'size.m < 20 && A * 2 > 8' --vendor NVIDIA --reason x");
    project.ok("generate");
    project.ok("export small");
    let [table, export] = ["data", "small"].map(|folder| {
        Database::open(project.path(folder))
            .unwrap()
            .select()
            .unwrap()
    });

    let (mut calls, mut expected) = (String::new(), String::new());
    for &question in questions {
        let (device, m, n, threads, bytes, features) = question;
        let mut request = Request::new("k")
            .device(DEVICES[device])
            .size("m", m)
            .size("n", n);
        let mut query = format!("Query::new({:?})", DEVICES[device]);
        if threads < 7 {
            request = request.max_work_group(threads.into());
            write!(query, ".max_work_group({threads})").unwrap();
        }
        if bytes < 9 {
            request = request.max_local_memory((bytes * 3).into());
            write!(query, ".max_local_memory({})", bytes * 3).unwrap();
        }
        if let Some(features) = FEATURES.get(features) {
            request = request.features(features.iter().copied());
            write!(query, ".features(&{features:?})").unwrap();
        }
        writeln!(calls, "ask({query}, {m}, {n});").unwrap();
        let [answers, exported] = [&table, &export].map(|table| {
            let answers = table
                .candidates(&request)
                .inspect_err(|error| assert_eq!(error.kind(), ErrorKind::NothingFits));
            Vec::from_iter(
                answers
                    .into_iter()
                    .flatten()
                    .map(|answer| (answer.level(), answer.defines(), answer.location.problem())),
            )
        });
        assert_eq!(answers, exported);
        let allowed = measurements
            .iter()
            .filter(|row| is_allowed(question, row.3, row.4));
        let allowed = Vec::from_iter(allowed.map(|row| format!("-DA={} -DB={}", row.3, row.4)));
        assert_eq!(answers.is_empty(), allowed.is_empty(), "{question:?}");
        for (level, defines, size) in answers {
            assert!(allowed.contains(&defines), "{question:?} {defines}");
            write!(expected, "{level} {defines} {size};").unwrap();
        }
        expected.push('\n');
    }
    project.write("ask.rs", format!(
        r#"#[path = "generated/mod.rs"] mod tuning; use tuning::*;
        fn ask(query: Query, m: u64, n: u64) {{
            let all = || k::candidates(query.identify(), Precision::ANY, k::Problem {{ m, n }});
            let best = k::lookup(query.identify(), Precision::ANY, k::Problem {{ m, n }});
            assert_eq!(best.fits.then_some(best), all().next());
            all().for_each(|c| print!("{{}} {{}} m={{}} n={{}};", c.level, c.params.defines(), c.problem.m, c.problem.n));
            println!();
        }}
        fn main() {{ {calls} }}"#
    ));
    succeed(&mut project.program("rustc", "--edition 2021 -D warnings ask.rs"));
    assert_eq!(
        succeed(&mut project.program(project.path("ask"), "")),
        expected
    );
}

proptest! {
    #![proptest_config(crate::properties::config(12, 4))]
    #[test]
    fn generated_code_and_the_tool_find_what_fits_and_nothing_else(
        matching in prop::sample::select(&["", "m = 'first', n = 'linear'", "n = 'at-most'"][..]),
        measurements in prop::collection::vec((0..3usize, 1..7u64, 1..5u64, 1..7u32, 1..5u32, 1..99u32), 30..150),
        questions in prop::collection::vec((0..5usize, 0..200u64, 0..99u64, 1..8u32, 1..10u32, 0..4usize), 150),
    ) {
        agree(matching, &measurements, &questions);
    }
}
