//! Compiles the kernel with some override constants, checks its result, and times it.

use std::{cell::RefCell, collections::HashMap, time::Instant};

use pollster::block_on;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::tuning::{self, Query, Trial, Tuner, matmul::Params};
use crate::{Result, problem::Problem};

pub struct Bench {
    pub info: wgpu::AdapterInfo,
    device: wgpu::Device,
    pub problem: Problem,
    queue: wgpu::Queue,
    shader: wgpu::ShaderModule,
    pipelines: RefCell<HashMap<Params, wgpu::ComputePipeline>>,
    /// A, B and C.
    matrices: [wgpu::Buffer; 3],
    readable: wgpu::Buffer,
}

impl Bench {
    pub fn new(problem: Problem) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        }))?;
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        }))?;
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Self {
            info: adapter.get_info(),
            shader: device.create_shader_module(wgpu::include_wgsl!("matmul.wgsl")),
            pipelines: RefCell::default(),
            matrices: [&problem.a, &problem.b, &problem.a].map(|bytes| buffer(bytes, storage)),
            readable: buffer(&problem.a, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            device,
            problem,
            queue,
        })
    }

    pub fn query(&self) -> Query<'_> {
        let limits = self.device.limits();
        crate::query(&self.info)
            .max_work_group(limits.max_compute_invocations_per_workgroup)
            .max_local_memory(limits.max_compute_workgroup_storage_size.into())
    }

    /// A sample is long enough that the wait for the queue counts for little.
    pub fn tuner(&self) -> Tuner<'_> {
        Tuner::new(self.query(), tuning::host!()).sample_ms(10.0)
    }

    /// wgpu panics on what a device refuses, which the harness records as a failure too.
    pub fn sample(&self, trial: Trial<Params>) -> Option<f64> {
        if trial.is_first {
            self.verify(trial.params).ok()?;
        }
        self.launch(trial.params, trial.repeats).ok()
    }

    /// The milliseconds that one product takes, of `count` in a row.
    pub fn launch(&self, params: Params, count: u32) -> Result<f64> {
        let (n, mut pipelines) = (self.problem.n, self.pipelines.borrow_mut());
        let pipeline = pipelines.entry(params).or_insert_with(|| {
            let descriptor = wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &self.shader,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &Vec::from_iter(params.overrides().chain([("N", n.into())])),
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            };
            self.device.create_compute_pipeline(&descriptor)
        });
        let entry = |binding: u32| wgpu::BindGroupEntry {
            binding,
            resource: self.matrices[binding as usize].as_entire_binding(),
        };
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[0, 1, 2].map(entry),
        });
        let (width, height) = (4 * params.x * params.vectors, params.y * params.rows);
        let total = self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            (0..count).for_each(|_| pass.dispatch_workgroups(n / width, n / height, 1));
        });
        Ok(total? / f64::from(count))
    }

    /// An error if the product is wrong.
    pub fn verify(&self, params: Params) -> Result<()> {
        self.submit(|encoder| encoder.clear_buffer(&self.matrices[2], 0, None))?;
        self.launch(params, 1)?;
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(&self.matrices[2], 0, &self.readable, 0, None);
            encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., drop);
        })?;
        let is_right = self
            .problem
            .is_product(&self.readable.get_mapped_range(..)?);
        self.readable.unmap();
        Ok(is_right.then_some(()).ok_or("the product is wrong")?)
    }

    /// The milliseconds from submitting some commands until they are done.
    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<f64> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        let (commands, start) = (encoder.finish(), Instant::now());
        self.queue.submit([commands]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }
}
