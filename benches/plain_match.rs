//! Times `rust-match`'s lookup for the README's example against one written by hand. `generated.py` builds it.

#[path = "../generated/mod.rs"]
mod tuning;

use std::hint::black_box;
use std::time::Instant;

use tuning::Device::{self, *};
use tuning::{Precision, blur};

#[inline(never)]
fn generated(device: Device) -> u32 {
    blur::lookup(device, Precision::F32).params.tile
}

#[inline(never)]
fn by_hand(device: Device) -> u32 {
    match device {
        AMD_RADEON_RX_6600 | AMD_GFX1032_DEFAULT | AMD_GPU_DEFAULT => 16,
        NVIDIA_GEFORCE_RTX_3060 | NVIDIA_SM8_6_DEFAULT | NVIDIA_GPU_DEFAULT => 64,
        DEFAULT => 32,
    }
}

#[inline(never)]
fn seconds(lookup: fn(Device) -> u32) -> f64 {
    let devices = [AMD_RADEON_RX_6600, NVIDIA_SM8_6_DEFAULT, DEFAULT];
    let start = Instant::now();
    for device in (0..100_000).flat_map(|_| devices) {
        black_box(lookup(black_box(device)));
    }
    start.elapsed().as_secs_f64()
}

fn main() {
    let mut least = [f64::INFINITY; 2];
    for _ in 0..200 {
        least[0] = least[0].min(seconds(black_box(generated)));
        least[1] = least[1].min(seconds(black_box(by_hand)));
    }
    let what = "  a lookup, against a hand-written match";
    println!("{what:52}{:.2} x", least[0] / least[1]);
}
