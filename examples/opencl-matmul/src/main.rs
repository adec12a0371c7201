//! Multiplies two matrices with the configuration that the table has for this machine's device.

use opencl_matmul::bench::{Bench, Tiling};
use opencl_matmul::problem::Problem;
use opencl_matmul::{Result, device};

mod tuning {
    include!(concat!(env!("OUT_DIR"), "/tunedb.rs"));
}
use tuning::{Precision, Query, matmul};

fn main() -> Result<()> {
    let problem = Problem::from_arguments()?;
    let n = problem.size();
    let device = device::find()?;
    let about = device::describe(&device)?;
    let max_threads = device.max_work_group_size()?;
    let max_memory = device.local_mem_size()?;

    let first_that_fits = |query: Query| {
        matmul::candidates(
            query.identify(),
            Precision::F32,
            matmul::Problem { n: n.into() },
        )
        .find(|c| c.work_group_size() as usize <= max_threads && c.local_memory() <= max_memory)
        .ok_or("no configuration fits this device")
    };
    let query = Query::new(&about.name)
        .vendor(&about.vendor)
        .device_type(about.device_type)
        .architecture(&about.architecture)
        .backend("OpenCL");
    let chosen = first_that_fits(query)?;
    // A query that says nothing gets the global row.
    let fallback = first_that_fits(Query::default())?;

    println!("device:   {}", about.name);
    println!("limits:   {max_threads} threads, {max_memory} bytes of local memory");
    println!("level:    {}", chosen.level);
    let bench = Bench::new(&device, &problem)?;
    let time = measure(&bench, chosen.params)?;
    println!("chosen:   {}", summary(chosen.params, time, n));
    if fallback.params == chosen.params {
        println!("gain:     none; the global row has the same configuration");
    } else {
        let fallback_time = measure(&bench, fallback.params)?;
        println!("fallback: {}", summary(fallback.params, fallback_time, n));
        println!("gain:     {:.2}x over the global row", fallback_time / time);
    }
    Ok(())
}

fn measure(bench: &Bench, params: matmul::Params) -> Result<f64> {
    let matmul::Params {
        tile,
        rows,
        columns,
        ..
    } = params;
    bench.measure(
        &params.defines().to_string(),
        Tiling {
            tile,
            rows,
            columns,
        },
    )
}

fn summary(params: matmul::Params, time: f64, n: u32) -> String {
    let gflops = 2.0 * f64::from(n).powi(3) / time / 1e6;
    format!(
        "{}: {time:.4} ms, {gflops:.1} GFLOP/s, verified",
        params.defines()
    )
}
