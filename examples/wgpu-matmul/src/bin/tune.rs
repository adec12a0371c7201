//! Times every configuration, and prints a file for `tunedb import`. Trials are chosen from such whole runs.

use wgpu_matmul::tuning::{Precision, matmul};
use wgpu_matmul::{Result, bench::Bench, problem::Problem};

fn main() -> Result<()> {
    let bench = Bench::new(Problem::from_arguments()?)?;
    let n = bench.problem.n.into();
    let sample = |trial| bench.sample(trial);
    matmul::tune(
        &bench.tuner(),
        Precision::F32,
        matmul::Problem { n },
        sample,
    );
    Ok(())
}
