//! Kernels whose names and parameters change.

use insta::assert_snapshot;

use crate::common::{Project, assert_has};

const SIZED: &str = "kernel,device,size.m,A,AB,time_ms\nk,X,8,1,1,1\nk,X,8,2,1,2\nk,X,8,2,4,0.5\nk,X,64,1,4,1\nk,X,64,2,1,3\n";

fn curated() -> Project {
    let project = Project::with_csv(SIZED);
    project.prepend("data/kernels/k.toml", "constraints = [\"A <= AB * 2\", \"A < size.m\"] # Keep this remark.\nmatch = { m = \"linear\" }");
    project.ok("ban k --where '`A` == 1 && size.m < 9' --vendor Intel --reason x");
    project.ok("pin k A=1 AB=1 --vendor Apple --size m=64 --reason x");
    project.commit();
    project
}

#[test]
fn renames_change_no_row_and_no_run_and_old_files_are_known() {
    let project = curated();
    let runs = project.snapshot("data/devices");
    for line in [
        "rename parameter k A TILE",
        "rename axis k M rows",
        "rename kernel k blur",
        "rename kernel blur Blur",
    ] {
        assert_eq!(
            project.json(line)["changes"],
            serde_json::json!([]),
            "{line}"
        );
    }
    assert_eq!(
        project.lookup("Blur --device X --size rows=8"),
        "device: AB=4 TILE=2"
    );
    assert_eq!(
        project.lookup("Blur --vendor Apple --size rows=64"),
        "vendor: AB=1 TILE=1"
    );
    let today = SIZED
        .replace("size.m,A,", "size.rows,TILE,")
        .replace("k,", "Blur,");
    for file in [SIZED, &today] {
        assert_has(
            &project.import_csv(file),
            &["Added 0 runs; 2 already known"],
        );
    }
    assert_eq!(project.snapshot("data/devices"), runs);
    project.record(0, "diff HEAD");
    project.record(2, "lookup k");
    assert_snapshot!(
        project.transcript()
            + &project.read("data/kernels/blur.toml")
            + &project.read("data/overrides.toml")
    );

    // Runs under all three names end up side by side.
    project.import_csv("kernel,device,size.m,A,AB,time_ms\nk,X,512,2,2,1\nblur,X,1024,1,2,1");
    project.import_csv("kernel,device,size.rows,TILE,AB,time_ms\nBlur,X,2048,2,8,1");
    let rows = project.ok("table");
    project.ok("reselect");
    assert_eq!(project.ok("table"), rows);
    assert_eq!(
        project.lookup("Blur --device X --size rows=512"),
        "device: AB=2 TILE=2"
    );
    project.ok("check");
}

#[test]
fn renaming_back_restores_the_rows_and_a_taken_name_is_refused() {
    let project = curated();
    let rows = project.ok("table");
    project.ok("rename parameter k A 'tile size'");
    project.import_csv("kernel,device,A,time_ms\nother,X,1,1");
    for line in [
        "rename parameter k AB A",
        "rename parameter k AB 'tile size'",
        "rename parameter k AB bytes",
        "rename parameter k nothing X",
        "rename axis k n o",
        "rename axis k m ''",
        "rename kernel k Other",
        "add-parameter k A --default 1",
    ] {
        project.fails(2, line);
    }
    project.ok("rename parameter k 'tile size' A");
    assert_eq!(project.ok("table k"), rows);
}

#[test]
fn a_kept_row_outlives_a_rename_and_a_new_parameter() {
    let project = Project::with_csv("kernel,device,size.m,A,time_ms\nk,X,8,1,1\nk,X,8,2,1.01");
    project.import_csv("kernel,device,size.m,A,time_ms\nk,X,8,1,1.02\nk,X,8,2,0.99");
    project.ok("pin k A=2 --vendor Apple --reason x");
    for line in [
        "rename parameter k A B",
        "rename axis k m n",
        "add-parameter k UNROLL --default 1",
    ] {
        assert_eq!(
            project.json(line)["changes"],
            serde_json::json!([]),
            "{line}"
        );
    }
    assert_eq!(
        project.lookup("k --device X --size n=8"),
        "device: B=1 UNROLL=1"
    );
}

#[test]
fn a_removed_parameter_counts_at_its_best_or_at_the_value_built_in() {
    let project = Project::with_csv(SIZED);
    let rows = project.ok("table");
    assert_has(
        &project.fails(0, "remove-parameter k AB"),
        &["warning", "measured at 1, 4", "No rows changed"],
    );
    assert_eq!(project.lookup("k --device X --size m=8"), "device: A=2");
    assert_has(&project.import_csv(SIZED), &["Added 0 runs"]);
    assert_has(
        &project.fails(2, "remove-parameter k A"),
        &["only parameter"],
    );
    project.ok("add-parameter k AB --default 1");
    assert_eq!(project.ok("table"), rows);

    let project = curated();
    assert_has(
        &project.fails(2, "remove-parameter k AB"),
        &["k.toml: line 1", "an expression needs `AB`"],
    );
    assert_has(
        &project.fails(2, "remove-parameter k AB --value 3"),
        &["choose from: 1, 4"],
    );
    project.ok("remove-parameter k AB --value 1");
    assert_eq!(
        [8, 64].map(|m| project.lookup(&format!("k --device X --size m={m}"))),
        ["device: A=1", "device: A=2"]
    );
    assert_has(&project.read("data/kernels/k.toml"), &["\"A <= 1 * 2\""]);
    assert_has(&project.import_csv(SIZED), &["Added 0 runs"]);
    project.import_csv("kernel,device,size.m,A,time_ms\nk,Y,8,2,1");
    project.ok("check");
}

#[test]
fn pinning_again_replaces_the_pin() {
    let project = Project::with_csv("kernel,device,A,time_ms\nk,X,1,1\nk,X,2,2");
    project.ok("pin k A=2 --vendor Apple --reason x");
    for a in [1, 2, 1] {
        project.ok(&format!("pin k A={a} --reason x"));
        assert_eq!(project.lookup("k"), format!("global: A={a}"));
    }
    assert_eq!(
        project
            .read("data/overrides.toml")
            .matches("[[pin]]")
            .count(),
        2
    );
    project.ok("check");
}

#[test]
fn a_file_with_two_names_of_one_parameter_or_axis_is_refused() {
    let project = Project::with_csv(SIZED);
    project.ok("rename parameter k A B");
    project.ok("rename parameter k B C");
    project.ok("rename axis k m rows");
    for (columns, both) in [
        ("size.rows,A,B", "`A` and `B`"),
        ("size.m,size.rows,C", "`m` and `rows`"),
    ] {
        project.write(
            "r.csv",
            format!("kernel,device,{columns},AB,time_ms\nk,X,16,2,4,1,1\n"),
        );
        assert_has(&project.fails(2, "import r.csv"), &["was renamed", both]);
    }
}

#[test]
fn no_edit_changes_what_bytes_means() {
    let project = Project::with_csv(SIZED);
    project.prepend("data/kernels/k.toml", "local_memory = \"A * bytes\"");
    assert_has(
        &project.fails(2, "add-parameter k bytes --default 1"),
        &["would change its meaning"],
    );

    let project = Project::new();
    project.write(
        "r.csv",
        "kernel,device,A,bytes,time_ms\nk,X,1,1,1\nk,X,2,2,2\n",
    );
    project.ok("import r.csv --column bytes=parameter");
    project.ok("ban k --where 'bytes == 2' --reason x");
    assert_has(
        &project.fails(2, "remove-parameter k bytes"),
        &["would change its meaning"],
    );
}
