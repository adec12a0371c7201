use wgpu::{AdapterInfo, Backend, DeviceType};
use wgpu_query::query;
use wgpu_query::tuning::{Level, Precision, xdot};

const NVIDIA: u32 = 0x10de;

fn look_up(name: &str, vendor: u32, device_type: DeviceType) -> xdot::Choice {
    let info = AdapterInfo {
        name: name.to_owned(),
        vendor,
        ..AdapterInfo::new(device_type, Backend::Vulkan)
    };
    xdot::lookup(query(&info).identify(), Precision::F64)
}

#[test]
fn a_card_tuned_under_another_spelling_gets_its_own_row() {
    let choice = look_up("NVIDIA GeForce GTX 1070", NVIDIA, DeviceType::DiscreteGpu);
    assert_eq!(choice.level, Level::Device);
    assert_eq!(choice.params.defines().to_string(), "-DWGS1=128 -DWGS2=512");
}

#[test]
fn the_id_gives_an_unknown_card_its_vendor() {
    let level = |vendor| look_up("Prototype", vendor, DeviceType::DiscreteGpu).level;
    assert_eq!((level(NVIDIA), level(0)), (Level::Vendor, Level::Global));
}

#[test]
fn a_cpu_does_not_get_its_vendors_gpu_row() {
    assert_eq!(
        look_up("Prototype", NVIDIA, DeviceType::Cpu).level,
        Level::Global
    );
}

#[test]
fn the_manual_shows_this_code() {
    let source = include_str!("../src/lib.rs");
    let function = &source[source.find("pub fn query").unwrap()..];
    assert!(include_str!("../../../docs/device-queries.md").contains(function));
}
