//! What the report embeds, without a browser.

use serde_json::{Value, from_value};
use tunedb::{Database, Request};

use crate::common::{Project, assert_has, shared};

/// Timed devices with gaps, sizes, a pin, a disturbed run and markup in a name.
pub fn mixed() -> Project {
    let project = Project::with_csv(
        "kernel,precision,device,architecture,A,time_ms
        copy,f32,GeForce GTX 1080,6.1,1,1.0
        copy,f32,GeForce GTX 1080,6.1,2,1.1
        copy,f32,GeForce GTX 1080,6.1,4,3.0
        copy,f32,GeForce RTX 3080 Ti,8.6,1,1.0
        copy,f32,GeForce RTX 3080 Ti,8.6,2,1.2
        copy,f64,GeForce RTX 3080 Ti,8.6,1,3.0
        copy,f64,GeForce RTX 3080 Ti,8.6,2,2.0
        copy,f32,AMD Radeon RX 6800,gfx1030,1,9.0
        copy,f32,AMD Radeon RX 6800,gfx1030,2,1.1
        copy,f32,AMD Radeon RX 6800,gfx1030,4,1.0
        copy,f32,Copy <b>Cat</b>,,2,1.0
        gemm_routine,f32,AMD Radeon RX 6800,gfx1030,1,1.0
        gemm_routine,f32,AMD Radeon RX 6800,gfx1030,2,2.0",
    );
    project.write(
        "sized.csv",
        "kernel,precision,device,architecture,m,A,time_ms
matmul,f32,GeForce GTX 1080,6.1,8,1,1
matmul,f32,GeForce GTX 1080,6.1,8,2,2
matmul,f32,GeForce GTX 1080,6.1,512,1,9
matmul,f32,GeForce GTX 1080,6.1,512,2,5
",
    );
    project.ok("import sized.csv --axes m");
    project.write("noisy.csv", "A,time_ms\n1,9.0\n2,1.1\n4,0.01\n");
    project.ok("import noisy.csv --kernel copy --precision f32 --device 'AMD Radeon RX 6800' --architecture gfx1030");
    project.ok("pin gemm_routine A=2 --vendor AMD --reason hangs");
    project
}

/// No times. `Z` lacks a kernel on which the others agree, and one on which they do not.
pub fn winners() -> Project {
    let project = Project::new();
    for (kernel, values) in [
        ("Agreed", &[1, 1][..]),
        ("Base", &[1, 1, 1]),
        ("Varied", &[1, 2]),
    ] {
        let rows = Vec::from_iter(["X", "Y", "Z"].into_iter().zip(values.iter().copied()));
        let table = crate::fixtures::table(&rows, 1).replace("KSingle", &format!("{kernel}Single"));
        project.write(
            "table.hpp",
            table.replace("\"K\"", &format!("\"{kernel}\"")),
        );
        project.ok("import table.hpp");
    }
    project
}

struct Page(Value);

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn at<'a>(list: &'a Value, number: &Value) -> &'a Value {
    &list[number.as_u64().unwrap() as usize]
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Page {
    fn of(project: &Project) -> Self {
        let html = project.ok("report --out -");
        let data = html.split_once("application/json\">").unwrap().1;
        Self(serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap())
    }

    fn find(&self, list: &str, name: &str) -> (usize, &Value) {
        let mut all = items(&self.0[list]).iter().enumerate();
        all.find(|(_, item)| item["name"] == name).expect(name)
    }

    /// The first answer of each sheet: `f32 timed A=1: reasons`.
    fn answers(&self, kernel: &str, subject: &str) -> Vec<String> {
        let (kernel, subject) = (
            self.find("kernels", kernel).1,
            self.find("subjects", subject).0,
        );
        let line = |sheet: &Value| {
            let block = at(&kernel["blocks"], &sheet["blocks"][subject]);
            let answer = at(&kernel["answers"], &block[0][1]);
            let why = Vec::from_iter(
                items(&answer["why"])
                    .iter()
                    .map(|why| text(at(&kernel["texts"], why))),
            );
            let params = text(at(&kernel["texts"], &answer["params"]));
            format!(
                "{} {} {params}: {}",
                text(&sheet["precision"]),
                text(&answer["status"]),
                why.join("; ")
            )
        };
        items(&kernel["sheets"]).iter().map(line).collect()
    }
}

/// Asks the library what the page's commands ask, for every `stride`th answer. Gives the number compared.
fn compare_with_lookups(project: &Project, Page(page): &Page, stride: usize) -> usize {
    let mut count = 0;
    let table = Database::open(project.path("data"))
        .unwrap()
        .select()
        .unwrap();
    let sheets = items(&page["kernels"]).iter().flat_map(|kernel| {
        items(&kernel["sheets"])
            .iter()
            .map(move |sheet| (kernel, sheet))
    });
    for (kernel, sheet) in sheets {
        let mut request = Request::new(text(&kernel["name"])).precision(text(&sheet["precision"]));
        for (name, value) in items(&sheet["keys"])
            .iter()
            .filter_map(|key| text(key).split_once('='))
        {
            request = request.key(name, value);
        }
        for (subject, block) in items(&page["subjects"]).iter().zip(items(&sheet["blocks"])) {
            let flags: Vec<(String, String)> = from_value(subject["flags"].clone()).unwrap();
            let request = flags
                .iter()
                .fold(request.clone(), |request, (flag, value)| {
                    match flag.as_str() {
                        "--device" => request.device(value),
                        "--vendor" => request.vendor(value),
                        "--type" => request.device_type(value),
                        "--architecture" => request.architecture(value),
                        _ => request.backend(value),
                    }
                });
            for pair in items(at(&kernel["blocks"], block)).iter().step_by(stride) {
                let sizes = items(&kernel["axes"])
                    .iter()
                    .zip(items(at(&kernel["sizes"], &pair[0])));
                let request = sizes.fold(request.clone(), |request, (axis, size)| {
                    request.size(text(axis), size.as_u64().unwrap())
                });
                let (shown, found) = (
                    at(&kernel["answers"], &pair[1]),
                    table.lookup(&request).unwrap(),
                );
                assert_eq!(
                    text(at(&kernel["texts"], &shown["params"])),
                    found.params.to_string(),
                    "{request:?}"
                );
                let why = Vec::from_iter(
                    items(&shown["why"])
                        .iter()
                        .map(|why| text(at(&kernel["texts"], why))),
                );
                assert!(
                    found.notes.iter().all(|note| why.contains(&note.as_str())),
                    "{request:?}"
                );
                count += 1;
            }
        }
    }
    count
}

#[test]
fn every_answer_is_the_lookups() {
    let project = mixed();
    project.import_csv("kernel,precision,device,backend,A,time_ms\ncopy,f32,Arc A770,Vulkan,4,1\ncopy,f64,Arc A770,OpenCL,1,1");
    project.prepend("data/kernels/copy.toml", "local_memory = \"A * 20000\"");
    project.ok("ban copy --where 'A == 2' --architecture SM8.9 --precision f32 --reason wrong");
    project.ok("ban matmul --where 'A == 1 && size.m < 16' --vendor Intel --reason wrong");
    let page = Page::of(&project);
    assert!(compare_with_lookups(&project, &page, 1) > 400);
    assert_has(
        &page.answers("copy", "Arc A770 (OpenCL)")[0],
        &["f32 backend A=4", "tuned under Vulkan"],
    );
}

#[test]
fn every_answer_is_the_lookups_under_clblasts_policy() {
    let project = Project::with_policy("clblast");
    project.import_csv(crate::fixtures::THREE);
    assert!(compare_with_lookups(&project, &Page::of(&project), 1) > 3);
}

#[test]
#[ignore = "needs ../shared"]
fn vllms_whole_folder_makes_a_small_and_true_page() {
    let project = Project::new();
    project.ok(&format!("import {}", shared("upstream/vllm-0.35.0.tar.gz")));
    let page = Page::of(&project);
    assert!(compare_with_lookups(&project, &page, 50) > 5_000);
    assert!(page.0.to_string().len() < 3_500_000);
}

#[test]
fn a_device_counts_as_tuned_only_where_its_own_row_answers() {
    let project = mixed();
    project.import_csv(
        "kernel,precision,device,A,time_ms\ncopy,f32,Zero,1,failed\ncopy,f32,Zero,8,failed",
    );
    project.ok("ban copy --where 'A == 2' --device 'Copy <b>Cat</b>' --precision f32 --reason 'wrong sums'");
    let page = Page::of(&project);
    assert_has(
        &page.answers("copy", "Zero")[0],
        &["f32 unusable", "2 configurations, failed on Zero"],
    );
    assert_has(
        &page.answers("copy", "Copy <b>Cat</b>")[0],
        &["f32 unusable", "A=2, banned by `A == 2`: wrong sums"],
    );
    let answers = page.answers("copy", "GeForce GTX 1080");
    assert!(
        answers[0].starts_with("f32 timed A=1") && answers[1].starts_with("f64 vendor A=2"),
        "{answers:?}"
    );
    assert_has(
        &page.answers("gemm_routine", "other AMD GPUs")[0],
        &["f32 pinned A=2", "hangs"],
    );
    assert!(!project.path("-").exists());
}

#[test]
fn of_two_repeats_only_the_doubted_one_is_marked_until_it_is_replaced() {
    let project = mixed();
    let sources = |keep: &dyn Fn(&Page, &Value) -> bool| {
        let page = Page::of(&project);
        let kernel = page.find("kernels", "copy").1;
        let runs = items(&kernel["runs"]).iter().filter(|run| keep(&page, run));
        Vec::from_iter(runs.map(|run| text(at(&kernel["texts"], &run["of"][4])).to_owned()))
    };
    let is_doubted = |page: &Page, run: &Value| {
        items(&page.0["findings"])
            .iter()
            .any(|finding| items(&finding["runs"]).contains(&run["id"]))
    };
    assert_eq!(sources(&is_doubted), ["noisy.csv"]);
    project.write("calm.csv", "A,time_ms\n1,9.0\n2,1.1\n4,1.05\n");
    project.ok("import calm.csv --replace --kernel copy --precision f32 --device 'AMD Radeon RX 6800' --architecture gfx1030");
    assert_eq!(sources(&is_doubted), [""; 0]);
    assert_eq!(
        sources(&|_, run| run["aside"] == "replaced by a later import").len(),
        2
    );
}

#[test]
fn an_empty_database_has_a_page() {
    assert_eq!(
        Page::of(&Project::new()).0["kernels"],
        Value::Array(Vec::new())
    );
}
