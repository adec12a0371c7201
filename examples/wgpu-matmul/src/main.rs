//! Multiplies two matrices. The first start times twenty configurations, and later ones use the fastest.

use std::fs;

use wgpu_matmul::tuning::{Precision, matmul};
use wgpu_matmul::{Result, bench::Bench, problem::Problem};

/// Its first line says what the choice in the second was made for.
const SAVED: &str = "choice.txt";

fn main() -> Result<()> {
    let bench = Bench::new(Problem::from_arguments()?)?;
    let (info, device, n) = (
        &bench.info,
        bench.query().identify(),
        bench.problem.n.into(),
    );
    let (precision, problem) = (Precision::F32, matmul::Problem { n });
    let row = matmul::lookup(device, precision, problem);
    eprintln!("device: {}\nlevel:  {}", info.name, row.level);

    let setting = format!(
        "{}, {} {}, n={n}\n",
        info.name, info.backend, info.driver_info
    );
    let saved = fs::read_to_string(SAVED).unwrap_or_default();
    let line = saved.strip_prefix(&setting).unwrap_or_default();
    let sample = |trial| bench.sample(trial);
    let choice = matmul::load(line, device, precision, problem)
        .or_else(|| matmul::tune_trials(&bench.tuner(), precision, problem, 20, sample))
        .ok_or("no configuration runs on this device")?;
    fs::write(SAVED, format!("{setting}{}\n", matmul::save(&choice)))?;

    bench.verify(choice.params)?;
    let time = bench.launch(choice.params, 5)?;
    eprintln!(
        "chosen: {}: {time:.3} ms, verified",
        choice.params.defines()
    );
    Ok(())
}
