//! Times generated lookups against a `HashMap`. `run.py` builds it, and feeds it `tunedb table --format csv`.

#[path = "../generated/mod.rs"]
mod tuning;

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

use tuning::{Precision, Query};

/// The least time for one item, in nanoseconds.
fn time<T, R>(items: &[T], work: impl Fn(&T) -> R) -> f64 {
    const ROUNDS: usize = 200;
    let attempt = |_| {
        let start = Instant::now();
        for item in (0..ROUNDS).flat_map(|_| items) {
            black_box(work(black_box(item)));
        }
        start.elapsed().as_secs_f64() * 1e9 / (ROUNDS * items.len()) as f64
    };
    (0..30).map(attempt).fold(f64::INFINITY, f64::min)
}

fn main() {
    let lines: Vec<String> = std::io::stdin().lines().map_while(Result::ok).collect();
    // A fallback row has no name, so it asks as an untuned device does.
    let queries: Vec<Query> = (lines.iter().skip(1))
        .map(|line| {
            let cells: Vec<&str> = line.split(',').collect();
            let query = Query::new(cells[6]).device_type(cells[3]);
            query.vendor(cells[4]).architecture(cells[5])
        })
        .collect();
    let devices: Vec<_> = queries.iter().map(|query| query.identify()).collect();
    let lookup = |&device: &_| tuning::xgemm::lookup(device, black_box(Precision::F32)).params;
    let map: HashMap<u32, _> = (0..).zip(devices.iter().map(lookup)).collect();
    let keys: Vec<u32> = (0..).take(devices.len()).collect();

    let (ours, theirs) = (
        time(&devices, lookup),
        time(&keys, |key| map.get(key).copied()),
    );
    let ratio = ours / theirs;
    println!(
        "{:52}{ratio:.2} x  {ours:.1} ns",
        "a lookup, against a HashMap get"
    );
    let identify = time(&queries, |query| query.identify());
    println!("{:52}{identify:.0} ns", "identify");
}
