//! Each of selection's decisions, on the smallest data that tells it from its neighbours.

use crate::common::{Project, assert_has};
use crate::dispatch::output_of;
use crate::sizes::with;

const PLAIN: &str = "kernel,device,T,time_ms\n";

#[test]
fn a_throttled_repeat_is_put_on_the_first_runs_scale() {
    let project = Project::with_csv(&format!(
        "{PLAIN}k,L4,8,3\nk,L4,16,1\nk,L4,32,1.3\nk,L4,64,2"
    ));
    project.import_csv(&format!("{PLAIN}k,L4,8,12\nk,L4,16,4\nk,L4,128,4.4"));
    assert_eq!(
        project.candidates("k --device L4")[..3],
        ["T=16", "T=128", "T=32"]
    );
    let runs = project.json("explain k --device L4")["runs"].clone();
    let mut scales = [0, 1].map(|run| runs[run]["scale"].as_f64().unwrap());
    scales.sort_by(f64::total_cmp);
    assert_eq!(scales, [0.25, 1.0]);
}

#[test]
fn one_file_under_two_spellings_counts_once() {
    let project = Project::new();
    project.write("a.csv", "kernel,TILE,time_ms\nk,16,1\nk,32,2\n");
    project.ok("import a.csv --device 'NVIDIA H200'");
    project.ok("import a.csv --device H200");
    let explained = project.json("explain k --device H200");
    assert_eq!(explained["runs"].as_array().unwrap().len(), 1);
    assert_has(&explained["excluded"].to_string(), &["under another name"]);
}

#[test]
fn a_removed_parameter_counts_at_its_best_across_runs_and_at_its_default_where_a_run_lacks_it() {
    let start = || {
        let project = Project::with_csv(&format!("{PLAIN}k,X,16,1\nk,X,32,2"));
        project.ok("add-parameter k U --default 1");
        project.import_csv("kernel,device,T,U,time_ms\nk,X,16,4,9\nk,X,32,4,1.5");
        project
    };
    for (flag, expected) in [("", "T=16"), ("--value 1", "T=16"), ("--value 4", "T=32")] {
        let project = start();
        project.ok(&format!("remove-parameter k U {flag}"));
        assert_eq!(project.candidates("k --device X")[0], expected, "{flag}");
    }
}

#[test]
fn a_ban_is_stored_as_typed_and_reaches_keys_without_rows_and_a_vendors_backend() {
    let project = with(
        "device,key.layout,T,time_ms",
        "Apple M2,row,16,1\nApple M2,row,32,2",
        "",
    );
    project.ok("ban k --where 'T < 32' --key layout=column --reason 'driver < 550'");
    project.ok("ban k --where 'T < 32' --vendor Apple --backend Vulkan --reason x");
    assert_has(
        &project.read("data/overrides.toml"),
        &["T < 32", "driver < 550"],
    );
    for (query, expected) in [
        ("layout=row", "T=16"),
        ("layout=column", "T=32"),
        ("layout=row --backend vulkan", "T=32"),
        ("layout=row --backend Metal", "T=16"),
    ] {
        assert_eq!(
            project.candidates(&format!("k --device 'Apple M3' --key {query}"))[0],
            expected,
            "{query}"
        );
    }
}

#[test]
fn generated_code_does_arithmetic_on_floats_and_takes_any_name() {
    let project = Project::new();
    project.write(
        "a.csv",
        "kernel,device,size.m,GAIN,fn,fn_mut,time_ms\nk,X,8,0.75,a,b,1\nk,X,8,0.25,a,b,2\n",
    );
    project
        .ok("import a.csv --column GAIN=parameter --column fn=parameter --column fn_mut=parameter");
    project.prepend(
        "data/kernels/k.toml",
        "constraints = ['max(GAIN, 0.1) * size.m < 9 / 2']",
    );
    project.prepend("data/tunedb.toml", "trials = 2");
    project.ok("generate");
    let body = "for m in [5, 8] { print!(\"{} \", k::lookup(Query::new(\"X\").identify(), Precision::F32, k::Problem { m }).params.gain); }";
    assert_eq!(output_of(&project, body), "0.75 0.25 ");
    assert_eq!(
        project.candidates("k --device X --size m=5")[0],
        "GAIN=0.75 fn=a fn_mut=b"
    );
}

#[test]
fn a_backend_has_limits_that_only_a_cards_own_runs_under_it_overrule() {
    let rows = String::from_iter(
        [(8, 5), (16, 4), (32, 3), (48, 2), (96, 1)]
            .map(|(kb, time)| format!("GeForce RTX 3090,CUDA,{kb},{time}\n")),
    );
    let project = with(
        "device,backend,KB,time_ms",
        &rows,
        "local_memory = 'KB * 1024'",
    );
    for (query, expected) in [
        ("3060' --backend CUDA", 96),
        ("3060' --backend OpenCL", 48),
        ("3060' --backend WebGPU", 16),
        ("3090' --backend dx12", 32),
        ("3090' --backend dx12 --max-local-memory 50000", 48),
    ] {
        assert_eq!(
            project.candidates(&format!("k --device 'GeForce RTX {query}"))[0],
            format!("KB={expected}"),
            "{query}"
        );
    }

    // With no backend stated, it is the one that the kernel's runs share.
    let project = with(
        "device,backend,W,time_ms",
        "GeForce RTX 3090,OpenCL,1024,1\nGeForce RTX 3090,OpenCL,256,2\nRadeon VII,OpenCL,1024,1",
        "work_group_size = 'W'",
    );
    project.ok("export small");
    for database in ["data", "small"] {
        assert_eq!(
            project.candidates(&format!("k --device 'Radeon RX 6600' --db {database}"))[0],
            "W=256"
        );
        assert_eq!(
            project.lookup(&format!("k --device 'Radeon VII' --db {database}")),
            "device: W=1024"
        );
    }
}

#[test]
fn features_count_before_vendors() {
    let rows = "AMD Ryzen 9 7950X,avx512,0.9\nAMD Ryzen 9 7950X,avx2,1.5\nAMD Ryzen 9 7950X,plain,3
        AMD Ryzen 5 3600,avx2,2.6\nAMD Ryzen 5 3600,plain,9\nIntel Core i7-8700K,avx2,2.4\nIntel Core i7-8700K,plain,8";
    let project = with(
        "device,ISA,time_ms",
        rows,
        "requires = { avx2 = 'ISA == \"avx2\"', avx512f = 'ISA == \"avx512\"' }",
    );
    for (features, expected) in [
        ("avx2,avx512f", "global: ISA=avx512"),
        ("avx2", "vendor: ISA=avx2"),
        ("''", "vendor: ISA=plain"),
    ] {
        assert_eq!(
            project.lookup(&format!(
                "k --device 'Intel Xeon Gold 6338' --features {features}"
            )),
            expected
        );
    }
}

#[test]
fn a_winner_far_ahead_stays_out_of_fallbacks_until_a_run_or_a_device_confirms_it() {
    for confirming in [
        "GeForce RTX 3060,1024,0.0021\nk,GeForce RTX 3060,16,1.1",
        "Radeon RX 6600,1024,0.9\nk,Radeon RX 6600,32,1",
    ] {
        let rows = "Radeon RX 6600,16,1.1\nRadeon RX 6600,32,1\nGeForce RTX 3060,16,1.1\nGeForce RTX 3060,32,1.15\nGeForce RTX 3060,1024,0.002";
        let project = with("device,T,time_ms", rows, "");
        assert_eq!(
            project.lookup("k --device 'GeForce RTX 3060'"),
            "device: T=1024"
        );
        assert!(
            !project
                .candidates("k --device 'GeForce RTX 4090'")
                .contains(&"T=1024".to_owned())
        );
        project.import_csv(&format!("{PLAIN}k,{confirming}"));
        assert_eq!(
            project.lookup("k --device 'GeForce RTX 4090'"),
            "vendor: T=1024"
        );
    }
}

#[test]
fn a_similar_shape_comes_before_a_far_size_of_the_same_shape() {
    let rows = "X,8,1,1,1\nX,8,4096,64,1\nX,12,4096,2,1";
    let project = with(
        "device,size.e,size.m,A,time_ms",
        rows,
        "match = { e = 'first', m = 'linear' }\nwork_group_size = 'A'",
    );
    assert_eq!(
        project.candidates("k --size e=8,m=4096 --max-work-group 8")[0],
        "A=2"
    );
}

#[test]
fn a_lucky_winner_keeps_its_own_size_and_gives_way_to_its_neighbours_at_others() {
    let rows =
        [(10, 8), (12, 8), (14, 64), (16, 8), (18, 8)].map(|(e, a)| format!("X,{e},{a},winner\n"));
    let project = with(
        "device,size.e,A,status",
        &rows.concat(),
        "match = { e = 'first' }",
    );
    assert_eq!(
        [14, 15].map(|e| project.lookup(&format!("k --device X --size e={e}"))),
        ["device: A=64", "device: A=8"]
    );
    assert_eq!(project.lookup("k --size e=14"), "global: A=8");
}

#[test]
fn names_tell_processors_and_lose_what_is_not_the_chip() {
    let project = Project::new();
    let identity = |name: &str| project.json(&format!("identify --device '{name}'"));
    for name in [
        "AMD Ryzen 7 9700X 8-Core Processor",
        "AMD Ryzen 7 7840U w/ Radeon 780M Graphics",
        "AMD EPYC 9654",
        "13th Gen Intel(R) Core(TM) i9-13900K",
        "Intel(R) Core(TM) Ultra 7 155H",
        "Intel(R) Xeon(R) Platinum 8480+",
        "Intel(R) N100 CPU @ 0.80GHz",
        "Neoverse-V2",
        "ARM Cortex-A76",
    ] {
        assert_eq!(identity(name)["type"], "CPU", "{name}");
    }
    for name in [
        "AMD Ryzen 9 7950X 16-Core Processor (RADV RAPHAEL_MENDOCINO)",
        "Intel(R) Xeon(R) Processor Graphics P630",
        "Apple M2",
        "PowerVR Rogue GE8320",
    ] {
        assert_eq!(identity(name)["type"], "GPU", "{name}");
    }
    let is_same = |a, b| identity(a)["folded_name"] == identity(b)["folded_name"];
    assert!(
        is_same("AMD Instinct MI300X VF", "AMD_Instinct_MI300X")
            && is_same("AMD Instinct MI300X OAM", "Instinct MI300X")
    );
    assert!(is_same(
        "cpu-skylake-avx512-Intel(R) Xeon(R) Gold 6230",
        "Intel Xeon Gold 6230"
    ));
    assert!(is_same(
        "Intel(R) Arc(TM) 140T GPU (16GB)",
        "Intel(R) Arc(TM) 140T GPU (8GB)"
    ));
    assert!(!is_same("Snapdragon 8+ Gen 1", "Snapdragon 8 Gen 1"));
}

#[test]
fn results_without_a_name_answer_for_their_generation() {
    let project = Project::with_csv(&format!("{PLAIN}k,RTX 3060,16,2\nk,RTX 3060,32,1"));
    project.import_csv(
        "kernel,device,vendor,architecture,T,time_ms\nk,,nvidia,lovelace,16,1\nk,,nvidia,lovelace,32,2",
    );
    for query in [
        "--vendor nvidia --architecture lovelace",
        "--device 'RTX 4070'",
    ] {
        assert_eq!(project.candidates(&format!("k {query}"))[0], "T=16");
    }
}

#[test]
fn ratios_that_disagree_correct_nothing() {
    let project = Project::with_csv(&format!(
        "{PLAIN}k,L4,8,1.3\nk,L4,16,6\nk,L4,32,0.5\nk,L4,4,9"
    ));
    project.import_csv(&format!("{PLAIN}k,L4,8,1\nk,L4,16,2\nk,L4,64,0.4"));
    assert_eq!(project.candidates("k --device L4")[0], "T=64");
}

#[test]
fn pocls_name_meets_the_one_that_clblast_stores() {
    let project = Project::new();
    let folded = |name: &str| project.json(&format!("identify '{name}'"))["folded_name"].clone();
    for name in [
        "skylake-avx512-AMD EPYC",
        "alderlake-12th Gen Intel(R) Core(TM) i7-1260P",
        "x86-64-Common KVM processor",
        "cortex-a72",
    ] {
        assert_eq!(folded(name), folded(&format!("pthread-{name}")));
    }
    assert_eq!(folded("znver3-AMD EPYC 7763"), folded("AMD EPYC 7763"));
    assert_ne!(folded("znver3-AMD EPYC"), folded("haswell-AMD EPYC"));
    assert_eq!(folded("mali-G52"), folded("Mali-G52"));
}
