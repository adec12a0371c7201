//! Tunes the tutorial's kernel with the harness and with criterion, in one process. `harness.py` builds it.

use std::hint::black_box;
use std::time::Instant;

use tiles::tiled;
use tiles::tuning::multiply::{Params, Problem, SPACE, dispatch, tune};
use tiles::tuning::{Precision, Query, Tuner, cpu, host};

type Kernel = fn(usize, &[f32], &[f32], &mut [f32]);

const N: usize = 64;
const TRIES: usize = 5;

/// Both call through a pointer, so that they time the same machine code.
fn kernel(params: Params) -> Kernel {
    black_box(dispatch!(params, const P: Params => tiled::<{ P.mr }, { P.nr }> as Kernel))
}

fn main() {
    let a = Vec::from_iter((0..N * N).map(|i| (i % 7) as f32));
    let mut c = vec![0.0; N * N];
    let name = |params: Params| format!("MR={},NR={}", params.mr, params.nr);
    let tuner = Tuner::new(Query::cpu(cpu!()), host!());
    for _ in 0..TRIES {
        let start = Instant::now();
        let choice = tune(&tuner, Precision::F32, Problem { n: N as u64 }, |trial| {
            let kernel = kernel(trial.params);
            Some(trial.time(|| kernel(N, &a, &a, &mut c)))
        });
        let seconds = start.elapsed().as_secs_f64();
        println!("harness {seconds} {}", name(choice.unwrap().params));
    }
    let (mut criterion, start) = (criterion::Criterion::default(), Instant::now());
    for &params in SPACE {
        let kernel = kernel(params);
        criterion.bench_function(&name(params), |bencher| {
            bencher.iter(|| kernel(N, &a, &a, &mut c));
        });
    }
    println!("criterion {}", start.elapsed().as_secs_f64());
}
