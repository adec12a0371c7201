//! Holds the tool, an export and generated code against a naive model, on random databases that mix everything.

mod changes;
mod naive;
mod world;

use std::fmt::Write;

use tunedb::{Database, ErrorKind, Request, Table, Value};

use self::world::{Dice, Kernel, Question};
use crate::common::{Project, succeed};

const KERNELS: usize = 16;
const QUESTIONS: usize = 120;

/// A database of random kernels. Half of them have since been renamed, along with a parameter.
fn database(dice: &mut Dice, kernels: usize) -> (Project, Vec<Kernel>) {
    let project = Project::new();
    let settings = project.read("data/tunedb.toml");
    project.write(
        "data/tunedb.toml",
        settings.replace("keep_within_percent = 3", ""),
    );
    let kernels = Vec::from_iter((0..kernels).map(|number| Kernel::random(number, dice)));
    for kernel in &kernels {
        let (name, _) = kernel.first_names();
        project.write(&format!("data/kernels/{name}.toml"), kernel.file());
        for (number, csv) in kernel.tables(dice).iter().enumerate() {
            project.write(&format!("in/{name}-{number}.csv"), csv);
        }
    }
    project.ok("import in");
    for command in kernels.iter().flat_map(Kernel::edits) {
        project.ok(&command);
    }
    let overrides = String::from_iter(kernels.iter().map(Kernel::overrides));
    project.write("data/overrides.toml", overrides + "\n");
    (project, kernels)
}

fn request(kernel: &Kernel, asked: &Question) -> Request {
    let mut request = Request::new(&kernel.name)
        .device(asked.device)
        .backend(asked.backend)
        .precision(asked.precision);
    for (axis, size) in ["m", "n"].iter().zip(&asked.size) {
        request = request.size(axis, *size);
    }
    if kernel.has_key {
        request = request.key("layout", asked.layout);
    }
    request = asked
        .threads
        .into_iter()
        .fold(request, Request::max_work_group);
    request = asked
        .memory
        .into_iter()
        .fold(request, Request::max_local_memory);
    match asked.features {
        Some(features) => request.features(features.iter().copied()),
        None => request,
    }
}

/// A function that prints what generated code answers for a kernel.
fn asker(kernel: &Kernel) -> String {
    let sizes = ["m: size[0], ", "n: size[1], "][..kernel.matching.len()].concat();
    let (name, mut problem) = (
        &kernel.name,
        sizes + if kernel.has_key { "layout" } else { "" },
    );
    if !problem.is_empty() {
        problem = format!("{name}::Problem {{ {problem} }}");
    }
    format!(
        "|device, precision, size, layout| {{
            let mut all = {name}::candidates(device, precision, {problem}).peekable();
            let best = {name}::lookup(device, precision, {problem});
            assert_eq!(best.fits.then_some(&best), all.peek());
            all.for_each(|choice| print!(\"{{}} {{}};\", choice.level, choice.params.defines()));
        }},"
    )
}

type Found = ([u64; 2], Vec<u64>);

/// The candidates as generated code prints them, and the first one's values and size.
fn answers(table: &Table, request: &Request) -> (String, Option<Found>) {
    let found = table.candidates(request).unwrap_or_else(|error| {
        assert_eq!(error.kind(), ErrorKind::NothingFits, "{request:?}: {error}");
        Vec::new()
    });
    let mut line = String::new();
    for answer in &found {
        write!(line, "{} {};", answer.level(), answer.defines()).unwrap();
    }
    let first = found.first().map(|answer| {
        let value = |name| match answer.params.get(name) {
            Some(Value::Int(value)) => *value as u64,
            other => panic!("{name} is {other:?}"),
        };
        let size = answer.location.size.iter().map(|axis| axis.1).collect();
        ([value("A"), value("B")], size)
    });
    (line + "\n", first)
}

fn hold(seed: u64) {
    let mut dice = Dice(seed);
    let (project, kernels) = database(&mut dice, KERNELS);
    project.ok("generate");
    project.ok("export small");
    let open = |folder| {
        Database::open(project.path(folder))
            .unwrap()
            .select()
            .unwrap()
    };
    let (table, export) = (open("data"), open("small"));
    let (mut calls, mut expected, mut faults) = (String::new(), String::new(), Vec::new());
    for (number, kernel) in kernels.iter().enumerate() {
        for _ in 0..QUESTIONS {
            let asked = kernel.question(&mut dice);
            let (line, first) = answers(&table, &request(kernel, &asked));
            assert_eq!(answers(&export, &request(kernel, &asked)).0, line);
            if let Err(fault) = naive::judge(kernel, &asked, first) {
                faults.push(format!("{}: {fault}: {asked:?}: {line}", kernel.name));
            }
            let Question {
                device,
                backend,
                precision,
                layout,
                size,
                threads,
                memory,
                features,
            } = &asked;
            let features = features.map_or("None".to_owned(), |all| format!("Some(&{all:?})"));
            writeln!(calls, "({number}, [{device:?}, {backend:?}, {precision:?}, {layout:?}], &{size:?}, {threads:?}, {memory:?}, {features}),").unwrap();
            expected += &line;
        }
    }
    let shown = &faults[..faults.len().min(5)];
    assert!(
        faults.is_empty(),
        "seed {seed}, {} faults: {shown:#?}",
        faults.len()
    );

    let askers = String::from_iter(kernels.iter().map(asker));
    let program = format!(
        r#"#[path = "generated/mod.rs"] mod tuning; use tuning::*;
        #[allow(unused_variables)]
        static ASKERS: &[fn(Device, Precision, &[u64], &str)] = &[{askers}];
        static CALLS: &[(usize, [&str; 4], &[u64], Option<u32>, Option<u64>, Option<&[&str]>)] = &[{calls}];
        fn main() {{
            for &(kernel, [name, backend, precision, layout], size, threads, memory, features) in CALLS {{
                let query = threads.into_iter().fold(Query::new(name).backend(backend), Query::max_work_group);
                let query = memory.into_iter().fold(query, Query::max_local_memory);
                let device = features.into_iter().fold(query, Query::features).identify();
                ASKERS[kernel](device, Precision::from_name(precision).unwrap(), size, layout);
                println!();
            }}
        }}"#
    );
    project.write("ask.rs", program);
    succeed(&mut project.program("rustc", "--edition 2021 -D warnings ask.rs"));
    let printed = succeed(&mut project.program(project.path("ask"), ""));
    for ((printed, expected), call) in printed.lines().zip(expected.lines()).zip(calls.lines()) {
        assert_eq!(printed, expected, "seed {seed}: {call}");
    }
    assert_eq!(printed.lines().count(), KERNELS * QUESTIONS);
}

/// `MODEL_SEEDS=100` tries more.
#[test]
fn the_tool_an_export_and_generated_code_answer_as_the_model_says() {
    let seeds = std::env::var("MODEL_SEEDS").map_or(2, |count| count.parse().unwrap());
    (0..seeds).for_each(hold);
}

/// The `rust` set stands in for the tool here, since the test above holds it to that, and it can be asked at every size.
#[test]
fn a_plain_match_answers_as_the_lookup_does_at_every_size() {
    let seeds = std::env::var("MODEL_SEEDS").map_or(1, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (project, kernels) = database(&mut Dice(seed), KERNELS);
        let is_plain = |kernel: &&Kernel| {
            let rules = kernel
                .constraints
                .iter()
                .chain(kernel.bans.iter().map(|ban| &ban.0));
            kernel.matching.len() < 2 && rules.into_iter().all(|rule| !rule.0.contains("size."))
        };
        let (mut flags, mut checks) = (String::new(), String::new());
        for kernel in kernels.iter().filter(is_plain) {
            let name = &kernel.name;
            let size = if kernel.matching.is_empty() {
                ""
            } else {
                "m, "
            };
            let fields = [size, if kernel.has_key { "layout" } else { "" }].concat();
            let [plain, full] = ["plain", "full"].map(|set| match fields.is_empty() {
                true => String::new(),
                false => format!("{set}::{name}::Problem {{ {fields} }}"),
            });
            write!(flags, " --kernel {name}").unwrap();
            writeln!(checks, "let (a, b) = (plain::{name}::lookup(device.0, precision.0, {plain}), full::{name}::lookup(found, precision.1, {full}));
                assert_eq!((a.params.a, a.params.b, a.fits), (b.params.a, b.params.b, b.fits), \"{name} {{device:?}} {{precision:?}} {{layout}} {{m}}\");").unwrap();
        }
        assert!(flags.contains("--kernel"), "seed {seed}");
        project.ok(&format!("generate --out full {flags}"));
        project.ok(&format!(
            "generate --template rust-match --out plain {flags}"
        ));
        let listed = project.read("plain/mod.rs");
        let devices = [
            ("NVIDIA_A", "NVIDIA A", ""),
            ("NVIDIA_B_VULKAN", "NVIDIA B", "Vulkan"),
            ("AMD_RADEON_C", "Radeon C", ""),
            ("NVIDIA_GPU_DEFAULT", "NVIDIA Other", ""),
            ("DEFAULT", "Nobody", ""),
        ];
        let devices = devices
            .iter()
            .filter(|device| listed.contains(&format!(" {},", device.0)));
        let devices = Vec::from_iter(devices.map(|(variant, name, backend)| {
            format!("(plain::Device::{variant}, {name:?}, {backend:?}),")
        }));
        assert!(devices.len() >= 4, "{listed}");
        let precisions = ["F16", "F32", "F64", "ANY"]
            .map(|name| format!("(plain::Precision::{name}, full::Precision::{name}),"));
        project.write("ask.rs", format!(
            r#"mod full; mod plain;
            #[allow(unused_variables)]
            fn main() {{ for device in [{}] {{
                let found = full::Query::new(device.1).backend(device.2).identify();
                for precision in [{}] {{ for layout in ["row", "col", "diagonal", ""] {{
                    for m in (0..800).chain(2870..2900).chain((12..64).map(|bit| 1 << bit)).chain([u64::MAX]) {{ {checks} }}
                }} }}
            }} }}"#,
            devices.concat(), precisions.concat()
        ));
        succeed(&mut project.program("rustc", "--edition 2021 -D warnings ask.rs"));
        succeed(&mut project.program(project.path("ask"), ""));
    }
}
