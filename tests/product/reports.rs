//! `explain`, `evaluate`, `report`, and users' text in every output.

mod browser;
mod gaps;
mod page;

use insta::assert_snapshot;

use crate::common::{Project, assert_has, succeed};
use crate::fixtures::THREE;

#[test]
fn explain_leads_from_a_row_to_its_files() {
    let project = Project::with_csv(THREE);
    let explanation = project.json("explain k --device 'GeForce RTX 4090' --architecture 8.9");
    let outcomes: Vec<_> = explanation["levels"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["outcome"].as_str().unwrap())
        .collect();
    assert_eq!(
        outcomes,
        [
            "not in the database",
            "not in the database",
            "answers",
            "not needed"
        ]
    );
    assert_eq!(explanation["runs"].as_array().unwrap().len(), 2);
    project.record(0, "explain k --device 'GeForce GTX 1080'");
    assert_snapshot!(project.transcript());
}

#[test]
fn explain_shows_a_time_of_nanoseconds() {
    let project = Project::with_csv("kernel,device,A,time_ms\nk,X,1,0.0000123456");
    assert_has(&project.ok("explain k --device X"), &["0.00001235 ms on X"]);
}

fn score(project: &Project, flags: &str, level: &str, policy: &str) -> serde_json::Value {
    let scores = project.json(&format!("evaluate k {flags}"));
    scores["scores"]
        .as_array()
        .unwrap()
        .iter()
        .find(|score| score["level"] == level && score["policy"] == policy)
        .unwrap()
        .clone()
}

#[test]
fn evaluate_scores_the_row_that_a_device_would_get() {
    let project = Project::with_csv(THREE);
    // Without the Radeon the others choose A=1; without either GeForce, A=2.
    let global = score(&project, "", "global", "portable");
    assert!(
        (global["mean"].as_f64().unwrap() - (1.0 / 9.0 + 1.0 / 1.1 + 1.0 / 1.2) / 3.0).abs() < 1e-3
    );
    assert_eq!(global["worst_device"], "AMD Radeon RX 6800");
    assert_eq!(score(&project, "", "vendor", "clblast")["mean"], 1.0);
    // Without both GeForces the Radeon chooses A=4.
    let by_vendor = score(&project, "--leave-out vendor", "global", "portable");
    assert!(
        (by_vendor["mean"].as_f64().unwrap() - (1.0 / 9.0 + 1.0 / 3.0 + 1.0 / 2.0) / 3.0).abs()
            < 1e-3
    );
    assert_eq!(
        project.ok("evaluate --sample 0.5 --seed 3"),
        project.ok("evaluate --sample 0.5 --seed 3")
    );
}

#[test]
fn evaluate_counts_failed_and_unmeasured_rows_apart() {
    let project =
        Project::with_csv("kernel,device,A,time_ms,status\nk,X,1,1,ok\nk,Y,1,,failed\nk,Y,2,1,ok");
    let global = score(&project, "", "global", "portable");
    assert_eq!(
        [&global["cases"], &global["failed"], &global["unmeasured"]],
        [2, 1, 1]
    );
    assert_eq!([&global["mean"], &global["coverage"]], [0.0, 0.5]);
}

#[test]
fn names_stay_text_in_every_output() {
    let project = Project::new();
    project.commit();
    project.import_csv("kernel,device,A,time_ms\nk,<script>|=cmd,1,1\nk,@everyone,1,2\nk,=1+1,1,2");
    project.ok("report --out report.html");
    let page = project.read("report.html");
    assert!(
        page.contains("&lt;script&gt;|=cmd")
            && !page.contains("<script>|")
            && !page.contains("http")
    );

    project.ok("generate --template markdown --out docs");
    for markdown in [
        project.read("docs/devices.md"),
        project.ok("diff HEAD --format markdown"),
    ] {
        assert_has(&markdown, &["&lt;script&gt;\\|=cmd", "@&#8203;everyone"]);
    }
    assert_has(
        &project.ok("table --format csv"),
        &[",'@everyone,", ",'=1+1,"],
    );
}

#[test]
fn colour_follows_the_environment() {
    let project = Project::with_csv(THREE);
    let mut table = project.command("table");
    table.env("CLICOLOR_FORCE", "1");
    assert!(succeed(table.env_remove("NO_COLOR")).contains('\x1b'));
    assert!(!succeed(table.env("NO_COLOR", "1")).contains('\x1b'));
}
