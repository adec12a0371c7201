//! `list gaps`, which the report's Tune next also shows.

use serde_json::{Value, json};

use super::page::{mixed, winners};
use crate::common::{Project, assert_has, shared, show};

/// Each gap as `device precision sizes`, in the order of the list.
fn gaps(project: &Project, kernel: &str) -> Vec<String> {
    let line = |gap: &Value| {
        let mut words = ["device", "precision"]
            .map(|key| gap[key].as_str().unwrap().to_owned())
            .to_vec();
        let lacks = gap["lacks"].as_array().unwrap().iter();
        words.extend(lacks.map(|lack| show(&lack["size"])));
        words.join(" ").trim().to_owned()
    };
    let listed = project.json(&format!("list gaps --kernel {kernel}"));
    listed.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn gaps_are_in_precisions_that_a_device_uses_and_name_its_sizes() {
    let project = mixed();
    project.import_csv("kernel,precision,device,architecture,m,A,time_ms\nmatmul,f32,GeForce RTX 3080 Ti,8.6,10,1,1");
    assert_eq!(gaps(&project, "copy"), [""; 0]);
    assert_eq!(
        gaps(&project, "matmul"),
        [
            "Copy <b>Cat</b> f32 m=8 m=10 m=512",
            "GeForce RTX 3080 Ti f32 m=512"
        ]
    );
    assert_has(&project.ok("list gaps --kernel copy"), &["No gaps"]);
    assert_has(&project.fails(2, "list gaps --kernel cpy"), &["copy"]);
}

#[test]
fn without_times_a_gap_weighs_more_where_devices_disagree() {
    let listed = winners().json("list gaps");
    let facts = |gap: &Value| json!([gap["device"], gap["kernel"], gap["weight"], gap["loss"]]);
    let loss = |differing: f64| json!({"level": "vendor", "percent": null, "differing_percent": differing, "devices": 2});
    assert_eq!(
        Vec::from_iter(listed.as_array().unwrap().iter().map(facts)),
        [
            json!(["Z", "varied", 500_000, loss(50.0)]),
            json!(["Z", "agreed", 0, loss(0.0)])
        ]
    );
}

#[test]
fn a_loss_says_how_few_devices_it_rests_on() {
    let project = Project::with_csv(
        "kernel,vendor,device,A,time_ms
        k,NVIDIA,X,1,1
        k,NVIDIA,X,2,4
        k,NVIDIA,Y,1,2
        k,NVIDIA,Y,2,1
        base,NVIDIA,Z,1,1",
    );
    assert_has(
        &project.ok("list gaps --kernel k"),
        &["Z ", "loses 25%, judged on only 2 devices"],
    );
    assert_has(&project.ok("list gaps --kernel base"), &["loss unknown"]);
}

#[test]
fn one_vendors_kernel_is_no_gap_for_the_others() {
    let project = Project::with_csv(
        "kernel,vendor,device,A,time_ms
        own,AMD,A1,1,1
        both,AMD,A2,1,1
        both,NVIDIA,N,1,1
        base,Intel,I,1,1",
    );
    assert_eq!(gaps(&project, "own"), ["A2 any"]);
    let mut lacking = gaps(&project, "both");
    lacking.sort();
    assert_eq!(lacking, ["A1 any", "I any"]);
    let notes = project.run("list gaps --kernel own").err;
    assert_has(&notes, &["own: only AMD devices"]);
}

#[test]
fn a_kernel_for_processors_is_no_gap_for_a_gpu() {
    let project = Project::with_csv(
        "kernel,type,vendor,device,A,time_ms\nk,CPU,AMD,C1,1,1\nk,CPU,Intel,C2,1,1\nbase,GPU,AMD,G,1,1\nbase,CPU,ARM,C3,1,1",
    );
    assert_eq!(gaps(&project, "k"), ["C3 any"]);
}

#[test]
fn a_sample_of_many_sizes_still_finds_the_gap() {
    let project = Project::new();
    let rows = (1..=600).flat_map(|m| ["X", "Y"].map(|device| format!("k,{device},{m},1,1\n")));
    let large = (1..=9).map(|m| format!("k,X,{m}00000,1,1\n"));
    project.import_csv(&format!(
        "kernel,device,size.m,A,time_ms\n{}",
        String::from_iter(rows.chain(large))
    ));
    let listed = project.run("list gaps");
    assert_has(&listed.out, &["Y ", "m=100000"]);
    assert_has(&listed.err, &["k: only a sample"]);
}

#[test]
fn what_nobody_tuned_is_no_gap() {
    let project = Project::with_csv(
        "kernel,precision,vendor,device,A,time_ms\nbase,f32,NVIDIA,X,1,1\nbase,f32,NVIDIA,Y,1,1",
    );
    project.write("table.hpp", crate::fixtures::table(&[("", 2)], 1));
    project.ok("import table.hpp");
    assert_eq!(gaps(&project, "k"), [""; 0]);
    project.ok("pin k A=4 --device X --vendor NVIDIA --precision f32 --reason guess");
    assert_eq!(gaps(&project, "k"), [""; 0]);
}

#[test]
fn a_kernel_in_another_precision_is_a_gap_unless_that_is_a_special_one() {
    let project = Project::with_csv(
        "kernel,precision,device,A,time_ms\nbase,f32,X,1,1\nhalf,f16,Y,1,1\nsmall,fp8,Y,1,1",
    );
    assert_eq!(gaps(&project, "half"), ["X f16"]);
    assert_eq!(gaps(&project, "small"), [""; 0]);
}

#[test]
#[ignore = "needs ../shared"]
fn vllms_gaps_name_shapes_and_keep_to_the_vendor() {
    let project = Project::new();
    project.ok(&format!("import {}", shared("upstream/vllm-0.35.0.tar.gz")));
    let lacking = gaps(&project, "fused_moe");
    let has = |device: &str| {
        let mut own = lacking
            .iter()
            .filter(|gap| gap.starts_with(&format!("{device} bf16 ")));
        own.any(|gap| gap.contains("E=8 N=1792"))
    };
    assert!(has("NVIDIA B200") && !has("NVIDIA H200"), "{lacking:?}");
    let lacking = gaps(&project, "fused_moe_flydsl");
    assert!(
        !lacking.is_empty() && lacking.iter().all(|gap| gap.contains("Radeon")),
        "{lacking:?}"
    );
}
