//! Reviewing a change.

use insta::assert_snapshot;

use crate::common::{Project, assert_has, show};
use crate::fixtures::THREE;

const ARRIVAL: &str = "kernel,precision,device,A,time_ms
    k,f32,Radeon Pro W1,1,9
    k,f32,Radeon Pro W1,2,9
    k,f32,Radeon Pro W1,4,1
    k,f32,Radeon Pro W2,1,9
    k,f32,Radeon Pro W2,2,9
    k,f32,Radeon Pro W2,4,1
    other,f32,Apple M1,1,1";

fn committed() -> Project {
    let project = Project::with_csv(THREE);
    project.import_csv("kernel,precision,device,A,time_ms\nother,f32,Apple M1,1,1");
    project.commit();
    project
}

#[test]
fn a_diff_lists_new_rows_and_moved_fallbacks_and_nothing_else() {
    let project = committed();
    project.import_csv(ARRIVAL);
    let status = project.git("status --porcelain");
    let diff = project.json("diff HEAD");
    let changes = diff["changes"].as_array().unwrap();
    assert_eq!(
        changes
            .iter()
            .map(|change| change["device"].as_str())
            .collect::<Vec<_>>(),
        [None, Some("Radeon Pro W1"), Some("Radeon Pro W2")]
    );

    let moved = &changes[0];
    assert_eq!(
        (
            moved["level"].as_str().unwrap(),
            show(&moved["old"]),
            show(&moved["new"])
        ),
        ("global", "A=2".into(), "A=4".into())
    );
    assert_eq!(moved["affected"], serde_json::json!(["Apple M1"]));
    assert_eq!(moved["cause"], "new run: Radeon Pro W1, Radeon Pro W2");
    let ratio: f64 = (3.0 / 1.1) * (2.0 / 1.2) * (1.0 / 1.1) / 81.0;
    assert!(
        (moved["time_change_percent"].as_f64().unwrap() - (ratio.powf(0.2) - 1.0) * 100.0).abs()
            < 0.05
    );
    assert!(changes[1]["old"].is_null());

    project.record(0, "diff HEAD");
    project.record(0, "diff HEAD --format markdown");
    assert_eq!(project.ok("diff HEAD HEAD"), "No changes\n");
    assert_eq!(project.git("status --porcelain"), status);
    assert_snapshot!(project.transcript());
}

#[test]
fn folders_and_early_revisions_compare_too() {
    let project = Project::bare();
    project.commit();
    project.ok("init");
    project.import_csv(THREE);
    assert_eq!(project.json("diff HEAD")["summary"]["rows_added"], 9);

    project.copy_from(project.path("data"), "old");
    project.ok("remove --vendor AMD");
    let diff = project.json("diff old data");
    assert_eq!(
        (
            &diff["summary"]["rows_removed"],
            &diff["summary"]["devices_removed"][0]
        ),
        (&3.into(), &"AMD Radeon RX 6800".into())
    );
    assert!(
        diff["changes"]
            .as_array()
            .unwrap()
            .iter()
            .all(|change| change["cause"] == "removed run: AMD Radeon RX 6800")
    );

    assert_has(
        &project.fails(2, "diff nowhere"),
        &["neither a database folder nor a git revision"],
    );
    project.fails(2, "diff -- --output=planted");
    assert!(!project.path("planted").exists() && !project.path("data/planted").exists());
}

#[test]
fn a_kernel_file_and_a_policy_are_named_as_causes() {
    let project = committed();
    project.prepend("data/kernels/k.toml", "constraints = [\"A != 4\"]");
    assert_eq!(
        project.json("diff HEAD")["changes"][0]["cause"],
        "kernel file"
    );

    let project = Project::with_csv("kernel,device,A,B,time_ms\nk,X,1,8,1\nk,Y,4,2,1");
    project.commit();
    project.write(
        "data/tunedb.toml",
        project
            .read("data/tunedb.toml")
            .replace("= \"portable\"", "= \"clblast\""),
    );
    assert_eq!(
        project.json("diff HEAD")["changes"][0]["cause"],
        "policy: portable to clblast"
    );
}

#[test]
fn the_gate_fails_on_a_loss_and_lists_what_it_cannot_judge() {
    let project = committed();
    project.ok("ban k --where 'A == 4' --vendor AMD --reason x");
    project.ok("pin other A=77 --reason x");
    project.record(1, "diff HEAD --fail-on-regression 5");
    assert_has(
        &project.ok("diff HEAD --fail-on-regression 15"),
        &["could not judge 1 change", "unknown"],
    );
    assert_snapshot!(project.transcript());
}

#[test]
fn a_small_change_is_marked_as_noise() {
    let project = Project::with_csv("kernel,device,A,time_ms\nk,X,1,1.00\nk,X,2,1.01");
    project.commit();
    project.ok("ban k --where 'A == 1' --reason x");
    assert_eq!(
        project.json("diff HEAD")["changes"][0]["verdict"],
        "within_noise"
    );
}

#[test]
fn markdown_fits_a_comment_however_large_the_change() {
    let project = Project::new();
    project.commit();
    let rows: String = (0..1500)
        .map(|size| format!("k,{},{size},1,1\n", "<a long name> ".repeat(10)))
        .collect();
    project.import_csv(&format!("kernel,device,size.m,A,time_ms\n{rows}"));
    let markdown = project.ok("diff HEAD --format markdown");
    assert!(markdown.len() < 65_536);
    let all = project.ok("diff HEAD --format markdown --all");
    assert!(all.len() < 65_536);
    assert_has(&markdown, &["3000 rows added", "m=0..1499 (1500 sizes)"]);
}

#[test]
fn a_ban_on_a_group_without_a_row_is_a_change() {
    let project = committed();
    project.ok("ban k --where 'A == 2' --vendor Intel --type CPU --reason hangs");
    let changes = project.json("diff HEAD")["changes"].clone();
    assert_eq!(changes.as_array().unwrap().len(), 1);
    assert_eq!(show(&changes[0]["old"]), "A=2");
    assert!(
        project
            .lookup("k --vendor Intel --type CPU")
            .ends_with(&show(&changes[0]["new"]))
    );
    project.record(0, "diff HEAD");
    assert_snapshot!(project.transcript());
}

#[test]
fn only_what_bears_on_a_row_is_named_as_its_cause() {
    let project =
        Project::with_csv("kernel,device,size.m,A,time_ms\nk,X,8,1,1\nk,X,8,2,2\nk,Y,512,1,1");
    project.commit();
    project.prepend("data/kernels/k.toml", "work_group_size = \"A\"");
    project.ok("ban k --where 'A == 99' --reason x");
    project.import_csv("kernel,device,size.m,A,time_ms\nk,X,8,3,0.5\nk,Z,4096,1,1");
    for change in project.json("diff HEAD")["changes"].as_array().unwrap() {
        assert_eq!(
            change["cause"],
            if change["size"]["m"] == 8 {
                "new run: X"
            } else {
                "new run: Z"
            }
        );
    }

    // Either of two changes could have joined the devices.
    let project = Project::with_csv("kernel,device,A,time_ms\nk,X,1,2\nk,Y,2,1");
    project.commit();
    project.ok("alias Y X");
    let causes = || {
        Vec::from_iter(
            project.json("diff HEAD")["changes"]
                .as_array()
                .unwrap()
                .iter()
                .map(|change| change["cause"].clone()),
        )
    };
    assert!(causes().contains(&"alias".into()));
    project.prepend("data/kernels/k.toml", "stages = [\"1\"]");
    assert!(causes().iter().all(|cause| cause == ""));
}

#[test]
fn outputs_and_templates_are_changes_too() {
    let project = committed();
    project.write("mine/{kernel}.txt.tera", "one");
    project.write(
        "data/tunedb.toml",
        project
            .read("data/tunedb.toml")
            .replace("= \"rust\"", "= \"../mine\""),
    );
    project.record(0, "diff HEAD");
    project.commit();
    assert_eq!(project.ok("diff HEAD"), "No changes\n");
    project.write("mine/{kernel}.txt.tera", "two");
    project.record(0, "diff HEAD");
    project.commit();
    project.record(0, "diff HEAD^ HEAD");
    project.copy_from(project.path("data"), "main");
    project.record(2, "diff main");
    assert_snapshot!(project.transcript());
}

#[test]
fn the_number_of_trials_is_a_change() {
    let project = committed();
    project.prepend("data/tunedb.toml", "trials = 20");
    assert_has(
        &project.ok("diff HEAD"),
        &["Setting changed: trials, from `0` to `20`"],
    );
}

#[test]
fn one_move_at_four_levels_is_one_line_and_a_new_spelling_is_named() {
    let head = "kernel,device,architecture,A,time_ms\n";
    let project = Project::with_csv(&format!("{head}k,GeForce GTX 1080,6.1,1,2"));
    project.commit();
    project.import_csv(&format!("{head}k,NVIDIA GeForce GTX 1080,6.1,2,1"));
    assert_eq!(
        project.json("diff HEAD")["changes"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    project.record(0, "diff HEAD");
    assert_snapshot!(project.transcript());
}

#[test]
fn markdown_opens_with_every_device_and_puts_overwritten_rows_before_new_ones() {
    let rows = |devices: std::ops::Range<u32>, a: u32| {
        let rows = devices.flat_map(|device| {
            (0..30)
                .map(move |kernel| format!("k{kernel},GeForce N{device}x,{},winner\n", a + kernel))
        });
        "kernel,device,A,status\n".to_owned() + &String::from_iter(rows)
    };
    let project = Project::with_csv(&rows(0..20, 1));
    project.commit();
    project.import_csv(&rows(0..120, 2));
    let markdown = project.ok("diff HEAD --format markdown");
    let (open, folded) = markdown.split_once("<details").unwrap();
    assert!(open.lines().count() <= 80 && markdown.len() < 65_536);
    (0..120).for_each(|device| assert_has(open, &[&format!("N{device}x")]));
    assert_has(
        open,
        &[
            "20 devices retuned",
            "all other devices",
            "other NVIDIA GPUs",
            "k29",
        ],
    );
    assert!(folded.find("Overwritten device rows").unwrap() < folded.find("New rows").unwrap());
}

#[test]
fn another_answer_between_unchanged_rows_is_a_change() {
    let sizes = |time: f64| {
        let rows = [48, 192].map(|m| format!("k,X,{m},1,{time}\nk,X,{m},2,1\n"));
        format!(
            "kernel,device,size.m,A,time_ms\nk,X,96,1,1\nk,X,96,2,1.05\n{}",
            rows.concat()
        )
    };
    let project = Project::with_csv(&sizes(1.01));
    project.commit();
    let before = project.lookup("k --device X --size m=120");
    project.write("input.csv", sizes(3.0));
    project.ok("import input.csv --replace");
    assert_ne!(project.lookup("k --device X --size m=120"), before);
    assert_has(
        &project.ok("diff HEAD"),
        &["changed under some conditions", "at some sizes", "A 1 -> 2"],
    );
}
