//! What the program and its tuner share.

pub mod bench;
pub mod problem;

pub mod tuning {
    include!(concat!(env!("OUT_DIR"), "/tunedb.rs"));
}

use tuning::Query;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Takes what `Adapter::get_info` returns.
pub fn query(info: &wgpu::AdapterInfo) -> Query<'_> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
    let device_type = match info.device_type {
        DiscreteGpu | IntegratedGpu | VirtualGpu => "GPU",
        Cpu => "CPU",
        Other => "",
    };
    Query::new(&info.name)
        .vendor_id(info.vendor)
        .device_id(info.device)
        .device_type(device_type)
        .backend(info.backend.to_str())
}

#[test]
fn the_manual_shows_this_code() {
    let source = include_str!("lib.rs");
    let function = &source[source.find("pub fn query").unwrap()..source.find("\n#[test]").unwrap()];
    assert!(include_str!("../../../docs/devices.md").contains(function));
}
