//! Small inputs that several tests share.

use serde_json::json;

use crate::common::Project;

/// Two NVIDIA cards and one AMD card, which agree that `A=2` is a fair compromise.
pub const THREE: &str = "kernel,precision,device,architecture,A,time_ms
    k,f32,GeForce GTX 1080,6.1,1,1.0
    k,f32,GeForce GTX 1080,6.1,2,1.1
    k,f32,GeForce GTX 1080,6.1,4,3.0
    k,f32,NVIDIA GeForce RTX 3090,8.6,1,1.0
    k,f32,NVIDIA GeForce RTX 3090,8.6,2,1.2
    k,f32,NVIDIA GeForce RTX 3090,8.6,4,2.0
    k,f32,AMD Radeon RX 6800,gfx1030,1,9.0
    k,f32,AMD Radeon RX 6800,gfx1030,2,1.1
    k,f32,AMD Radeon RX 6800,gfx1030,4,1.0";

/// A file as CLBlast's tuners write it, for an NVIDIA GPU. Each result is `NAME=value ...` and a time.
pub fn tuner_json(family: &str, kernel: &str, device: &str, results: &[(&str, f64)]) -> String {
    let result = |(settings, time): &(&str, f64)| {
        let pairs = settings
            .split(' ')
            .map(|pair| pair.split_once('=').unwrap())
            .chain([("PRECISION", "32")]);
        let parameters: serde_json::Map<_, _> = pairs
            .map(|(name, value)| (name.to_owned(), json!(value.parse::<u32>().unwrap())))
            .collect();
        json!({ "kernel": kernel, "time": time, "parameters": parameters })
    };
    let file = json!({
        "kernel_family": family, "precision": "32", "best_kernel": kernel, "best_time": "1.00", "best_parameters": "unused",
        "arg_n": "1024", "clblast_device_type": "GPU", "clblast_device_vendor": "NVIDIA",
        "clblast_device_architecture": "SM6.1", "clblast_device_name": device, "device_compute_units": "20",
        "results": results.iter().map(result).collect::<Vec<_>>(),
    });
    serde_json::to_string_pretty(&file).unwrap()
}

pub fn import_tuner_json(
    project: &Project,
    family: &str,
    kernel: &str,
    device: &str,
    results: &[(&str, f64)],
) {
    project.write("tuned.json", tuner_json(family, kernel, device, results));
    project.ok("import tuned.json");
}

/// A table in CLBlast's present layout, of kernel `k` with the one parameter `A`. An empty name is the fallback.
pub fn table(nvidia_rows: &[(&str, u32)], global: u32) -> String {
    let row = |(name, value): &(&str, u32)| match *name {
        "" => format!("{{ kDeviceNameDefault, Params{{ {value}, 0 }} }},\n"),
        name => format!("{{ Name{{\"{name:50.50}\"}}, Params{{ {value}, 0 }} }},\n"),
    };
    let rows: String = nvidia_rows.iter().map(row).collect();
    format!(
        "const DatabaseEntry KSingle = {{ \"K\", Precision::kSingle, {{\"A\"}}, {{
            {{ kDeviceTypeGPU, \"NVIDIA\", {{ {{ \"default\", {{ {rows} }} }}, }} }},
            {{ kDeviceTypeAll, \"default\", {{ {{ \"default\", {{ {} }} }}, }} }},
        }} }};",
        row(&("", global))
    )
}

/// The path of the one file under `data/devices` that ends so.
pub fn device_file(project: &Project, slug: &str, name: &str) -> String {
    let paths = project.snapshot("data").into_keys();
    format!(
        "data/{}",
        paths
            .into_iter()
            .find(|path| path.contains(slug) && path.ends_with(name))
            .unwrap()
    )
}
