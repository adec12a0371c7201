//! Compiles, checks and times one configuration of the kernel.

use std::time::{Duration, Instant};

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use crate::Result;
use crate::problem::Problem;

const SOURCE: &str = include_str!("matmul.cl");
/// Launches go on until both are reached, so that a GPU has time to raise its clock.
const LEAST_LAUNCHES: u32 = 5;
const LEAST_TIME: Duration = Duration::from_millis(200);

/// The parameters that decide how many threads to launch; `matmul.cl` explains them.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub tile: u32,
    pub rows: u32,
    pub columns: u32,
}

/// A problem, loaded onto a device.
pub struct Bench<'a> {
    problem: &'a Problem,
    a: Buffer<f32>,
    b: Buffer<f32>,
    queue: CommandQueue,
    context: Context,
}

impl<'a> Bench<'a> {
    pub fn new(device: &Device, problem: &'a Problem) -> Result<Self> {
        let context = Context::from_device(device)?;
        Ok(Self {
            problem,
            a: upload(&context, &problem.a)?,
            b: upload(&context, &problem.b)?,
            queue: CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?,
            context,
        })
    }

    /// The fastest launch, in milliseconds; an error if the kernel does not compile, run or multiply correctly.
    ///
    /// `defines` must state the same values as `tiling`, and a `DEPTH` that divides the tile.
    pub fn measure(&self, defines: &str, tiling: Tiling) -> Result<f64> {
        if !self.problem.n.is_multiple_of(tiling.tile) {
            return Err("the tile does not divide the matrix".into());
        }
        let program = Program::create_and_build_from_source(&self.context, SOURCE, defines)?;
        let kernel = Kernel::create(&program, "matmul")?;

        // An element that the kernel skips must not pass for a result.
        let mut product = vec![f32::NAN; self.problem.a.len()];
        let c = upload(&self.context, &product)?;
        self.launch(&kernel, tiling, &c)?;
        // SAFETY: the read blocks, and the buffer is as long as the slice.
        unsafe {
            self.queue
                .enqueue_read_buffer(&c, CL_BLOCKING, 0, &mut product, &[])
        }?;
        if !self.problem.is_product(&product) {
            return Err("the product is wrong".into());
        }

        let (start, mut launches, mut fastest) = (Instant::now(), 0, f64::INFINITY);
        while launches < LEAST_LAUNCHES || start.elapsed() < LEAST_TIME {
            fastest = fastest.min(self.launch(&kernel, tiling, &c)?);
            launches += 1;
        }
        Ok(fastest)
    }

    /// Milliseconds by the device's clock.
    fn launch(&self, kernel: &Kernel, tiling: Tiling, c: &Buffer<f32>) -> Result<f64> {
        let threads = |side: u32| [side / tiling.columns, side / tiling.rows].map(|n| n as usize);
        // SAFETY: the arguments have the kernel's types, and the work-groups cover the n x n buffers exactly.
        let event = unsafe {
            ExecuteKernel::new(kernel)
                .set_arg(&self.problem.n.cast_signed())
                .set_arg(&self.a)
                .set_arg(&self.b)
                .set_arg(c)
                .set_global_work_sizes(&threads(self.problem.n))
                .set_local_work_sizes(&threads(tiling.tile))
                .enqueue_nd_range(&self.queue)
        }?;
        event.wait()?;
        let nanoseconds = event.profiling_command_end()? - event.profiling_command_start()?;
        Ok(nanoseconds as f64 / 1e6)
    }
}

fn upload(context: &Context, values: &[f32]) -> Result<Buffer<f32>> {
    let source = values.as_ptr().cast_mut().cast();
    // SAFETY: with this flag the driver only reads the slice, and only during the call.
    Ok(unsafe { Buffer::create(context, CL_MEM_COPY_HOST_PTR, values.len(), source) }?)
}
