//! Prints the tuned parameters for the device named on the command line.

mod tuning {
    include!(concat!(env!("OUT_DIR"), "/tunedb.rs"));
}

use tuning::{Precision, Query};

/// What wgpu allows unless a program asks for more.
const MAX_WORK_GROUP: u32 = 256;

fn main() {
    let name = std::env::args().nth(1).unwrap_or_default();
    let device = Query::new(&name).identify();

    let dot = tuning::xdot::lookup(device, Precision::F64);
    println!("xdot, {} row: {}", dot.level, dot.params.defines());

    let mut candidates = tuning::xgemm::candidates(device, Precision::F32);
    match candidates.find(|choice| choice.work_group_size() <= MAX_WORK_GROUP) {
        Some(gemm) => println!(
            "xgemm, {} row: tiles of {} by {}, {} threads, {} bytes of local memory",
            gemm.level,
            gemm.params.mwg,
            gemm.params.nwg,
            gemm.work_group_size(),
            gemm.local_memory()
        ),
        None => println!("xgemm: nothing fits {MAX_WORK_GROUP} threads"),
    }
}
