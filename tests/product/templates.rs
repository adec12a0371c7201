//! Users' own templates.

use crate::common::{Project, assert_has, repo};
use crate::fixtures::THREE;

#[test]
fn a_copy_of_a_built_in_set_generates_the_same() {
    let project = Project::with_csv(THREE);
    for name in ["rust", "clblast", "markdown"] {
        project.ok(&format!("templates mine/{name} --template {name}"));
        project.ok(&format!("generate --template {name} --out built-in"));
        project.ok(&format!("generate --template mine/{name} --out copied"));
    }
    assert_eq!(project.snapshot("built-in"), project.snapshot("copied"));
    assert_has(
        &project.fails(2, "templates mine/rust"),
        &["exists already"],
    );
}

#[test]
fn one_generate_writes_every_listed_output() {
    let project = Project::with_csv(THREE);
    project.copy_from(repo("examples/templates"), "templates");
    let outputs = "[[output]]\ntemplate = \"../templates/c-header\"\nout = \"../include\"\n[[output]]\ntemplate = \"markdown\"\nout = \"../generated\"\n";
    project.write(
        "data/tunedb.toml",
        project.read("data/tunedb.toml") + outputs,
    );
    project.ok("generate");
    assert_has(&project.read("include/k.h"), &["#define K_F32_A 2\n"]);
    assert_has(
        &project.read("generated/devices.md"),
        &["| NVIDIA | GPU | SM6.1 | GeForce GTX 1080 | f32 | all |"],
    );
    assert!(project.path("generated/k.rs").exists());
    project.ok("generate --check");
}

#[test]
fn filters_make_literals_and_change_case() {
    let project = Project::with_csv(
        "kernel,device,GAIN,ON,time_ms\nfastCopy 2d,\"a\"\"b\\c??/é\",2.5,true,1",
    );
    let template = "{{ version }}{% for row in rows %}{% if row.device %}
{{ row.device | rust_literal }} {{ row.device | c_literal }} {{ row.device | json_literal }}
{{ row.values.ON | c_literal }} {{ row.values.GAIN | rust_literal }} {{ row.values | json_literal }}
{{ row.kernel | snake_case }} {{ row.kernel | pascal_case }} {{ row.kernel | upper_snake_case }} {{ row.kernel | kebab_case }}{% endif %}{% endfor %}";
    project.write("mine/out.txt.tera", template);
    project.ok("generate --template mine --out out");
    let expected = r#"1
"a\"b\\c??/\u{e9}" "a\"b\\c\?\?/\303\251" "a\"b\\c??/é"
1 2.5 {"GAIN": 2.5, "ON": true}
fast_copy_2d FastCopy2d FAST_COPY_2D fast-copy-2d"#;
    assert_eq!(project.read("out/out.txt"), expected);
}

#[test]
fn files_without_a_banner_are_still_known() {
    let project = Project::with_csv("kernel,device,A,time_ms\na,X,1,1\nb,X,1,1");
    project.write("json/{kernel}.json.tera", "{{ rows | json_literal }}");
    project.write("out/c.json", "mine");
    project.ok("generate --template json --out out");
    project.ok("remove --kernel b");
    project.import_csv("kernel,device,A,time_ms\na,X,2,0.5");
    project.ok("generate --template json --out out");
    assert_eq!(
        project.snapshot("out").into_keys().collect::<Vec<_>>(),
        [".tunedb-json", "a.json", "c.json"]
    );
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&project.read("out/a.json")).unwrap()[0]["values"]
            ["A"],
        2
    );
}

#[test]
fn a_templates_error_gives_file_and_line() {
    let project = Project::with_csv(THREE);
    for fault in [
        "{{ kernels | }}",
        "{{ kernelz }}",
        "{{ policy | no_such_filter }}",
        "{{ kernels | c_literal }}",
    ] {
        project.write("mine/out.txt.tera", format!("one\ntwo\n{fault}\n"));
        let message = project.fails(2, "generate --template mine --out out");
        assert!(
            message.contains("out.txt.tera: line 3") || message.contains("out.txt.tera:3"),
            "{message}"
        );
    }
    assert!(!project.path("out").exists());
}

#[test]
fn file_names_go_by_device_key_and_axis() {
    let project = Project::with_csv(
        "kernel,device,size.m,size.n,key.layout,T,time_ms\n\
         a,Card 1,1,8,row,1,1\na,Card 1,1,9,row,2,1\na,Card 1,2,8,../col,3,1\na,Card/2,1,8,row,4,1",
    );
    project.import_csv("kernel,device,T,time_ms\nb,Card 1,5,1");
    let values = "{% for row in rows %}{{ row.values.T }}{% endfor %}";
    project.write("t/{device}/{key.layout}-{size.m}.tera", values);
    project.write(
        "t/{device}.txt.tera",
        format!("{{{{ device.name }}}} {values}"),
    );
    let rendered = || {
        let table = tunedb::Database::open(project.path("data"))
            .unwrap()
            .select()
            .unwrap();
        let files = tunedb::Generator::new()
            .template(project.path("t"))
            .render(&table);
        files
            .map(|files| Vec::from_iter(files.iter().map(|(path, text)| format!("{path}: {text}"))))
    };
    assert_eq!(
        rendered().unwrap(),
        [
            "card_1.txt: Card 1 3125",
            "card_1/col-2: 3",
            "card_1/row-1: 12",
            "card_2.txt: Card/2 4",
            "card_2/row-1: 4"
        ]
    );

    project.write(
        "t/_{path}.tera",
        "{% if size.m == 2 %}{{ key.layout | file_name }}/{{ path }}{% endif %}",
    );
    assert_eq!(rendered().unwrap(), ["_._col/card_1/col-2: 3"]);
    project.write(
        "t/_{path}.tera",
        "{% if size.m == 2 %}{{ key.layout }}{% endif %}",
    );
    assert_has(
        &rendered().unwrap_err().to_string(),
        &["../col", "file_name"],
    );
}

#[test]
fn an_output_that_gets_another_template_loses_the_old_ones_files() {
    let project = Project::with_csv(THREE);
    project.write("json/deep/{kernel}.json.tera", "{{ rows | json_literal }}");
    project.write("generated/mine.rs", "mine");
    for name in ["rust", "rust-match", "../json", "clblast", "rust"] {
        let output = format!("[[output]]\ntemplate = '{name}'\nout = '../generated'");
        project.write("data/tunedb.toml", format!("format = 3\n{output}"));
        project.fails(1, "generate --check");
        project.ok("generate");
        project.ok("generate --check");
        project.write("fresh/mine.rs", "mine");
        project.ok("generate --out fresh");
        assert_eq!(project.snapshot("generated"), project.snapshot("fresh"));
        std::fs::remove_dir_all(project.path("fresh")).unwrap();
    }
}

#[test]
fn a_new_output_spares_what_was_edited_listed_or_generated_by_hand() {
    let project = Project::with_csv(THREE);
    let list = |names: [&str; 2]| {
        let output = |name| format!("[[output]]\ntemplate = '{name}'\nout = '../generated'\n");
        let outputs = names.map(output).concat();
        project.write("data/tunedb.toml", format!("format = 3\n{outputs}"));
        project.fails(0, "generate")
    };
    project.write("json/{kernel}.json.tera", "{{ rows | json_literal }}");
    project.ok("generate --template json");
    list(["rust", "markdown"]);
    let edited = project.read("generated/k.rs") + "// mine";
    project.write("generated/k.rs", edited);
    assert_has(&list(["clblast", "markdown"]), &["k.rs", "was edited"]);
    for name in ["k.json", "devices.md", "k.rs", "k/k.hpp", "places.rs"] {
        let path = project.path(&format!("generated/{name}"));
        assert_eq!(path.exists(), name != "places.rs", "{name}");
    }
}

#[test]
fn one_kernels_own_files_need_no_other_kernel() {
    let project = Project::with_csv("kernel,device,A,time_ms\na,X,1,1\nb,Y,2,1");
    project.write("own/{kernel}.txt.tera", "{{ rows | length }}");
    project.write("all/{kernel}.txt.tera", "{{ devices | length }}");
    let kernel = project.read("data/kernels/b.toml");
    project.write(
        "data/kernels/b.toml",
        format!("work_group_size = 'A * 512'\n{kernel}"),
    );
    for set in ["own", "all", "rust"] {
        let generate = format!("generate --template {set} --out out/{set}");
        project.ok(&generate);
        project.ok(&format!("{generate} --kernel a --check"));
    }
    let mut names = project.snapshot("data").into_keys();
    let measurements = names.find(|name| name.ends_with("/b.csv")).unwrap();
    project.write(&format!("data/{measurements}"), "not read");
    project.ok("generate --template own --out out/own --kernel a --check");
    project.ok("generate --template rust --out out/rust --kernel a --check");
    assert_has(&project.read("out/rust/places.rs"), &[".limits("]);
    project.fails(2, "generate --template all --out out/all --kernel a");
}
