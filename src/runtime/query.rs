//! What a driver says about a device.

/// The most threads in a work-group, and the most bytes of local memory. `u32::MAX` is no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    pub work_group: u32,
    pub local_memory: u32,
    /// Whether matrices are multiplied straight from local memory, which makes some kernels need more of it.
    pub async_mma: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self::NONE
    }
}

impl Limits {
    pub const NONE: Self = Self::new(u32::MAX, u32::MAX);

    pub const fn new(work_group: u32, local_memory: u32) -> Self {
        Self {
            work_group,
            local_memory,
            async_mma: false,
        }
    }

    #[inline]
    pub fn least(self, other: Self) -> Self {
        Self::new(
            self.work_group.min(other.work_group),
            self.local_memory.min(other.local_memory),
        )
    }

    /// These limits, and `other`'s where there is none.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        let either = |own: u32, other: u32| if own == u32::MAX { other } else { own };
        Self::new(
            either(self.work_group, other.work_group),
            either(self.local_memory, other.local_memory),
        )
    }
}

/// What a driver says about a device. Any field may be left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    pub(crate) name: &'a str,
    pub(crate) vendor: &'a str,
    pub(crate) vendor_id: u32,
    pub(crate) device_id: u32,
    pub(crate) device_type: &'a str,
    pub(crate) architecture: &'a str,
    pub(crate) backend: &'a str,
    pub(crate) limits: Limits,
    pub(crate) features: Option<&'a [&'a str]>,
}

impl<'a> Query<'a> {
    /// Starts from the device's name, as the driver spells it.
    #[must_use]
    pub fn new(name: &'a str) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    /// This program's own processor, with its features: `Query::cpu(cpu!())`.
    #[must_use]
    pub fn cpu((name, features): (&'a str, &'a [&'a str])) -> Self {
        Self::new(name).device_type("CPU").features(features)
    }

    /// The vendor in any spelling: `NVIDIA Corporation`, `AuthenticAMD`, `0x10de`.
    #[must_use]
    pub const fn vendor(mut self, vendor: &'a str) -> Self {
        self.vendor = vendor;
        self
    }

    /// The vendor's PCI id.
    #[must_use]
    pub const fn vendor_id(mut self, id: u32) -> Self {
        self.vendor_id = id;
        self
    }

    /// The device's PCI id, which tells the chip where the name does not. 0 stands for none.
    #[must_use]
    pub const fn device_id(mut self, id: u32) -> Self {
        self.device_id = id;
        self
    }

    /// `GPU`, `CPU` or `accelerator`; also `DiscreteGpu` and the like.
    #[must_use]
    pub const fn device_type(mut self, device_type: &'a str) -> Self {
        self.device_type = device_type;
        self
    }

    /// The architecture in any spelling: `8.6`, `sm_86`, `gfx906:xnack-`.
    #[must_use]
    pub const fn architecture(mut self, architecture: &'a str) -> Self {
        self.architecture = architecture;
        self
    }

    /// `Vulkan`, `DX12`, `Metal`, `OpenCL`, `CUDA` or another.
    #[must_use]
    pub const fn backend(mut self, backend: &'a str) -> Self {
        self.backend = backend;
        self
    }

    /// The most threads that a work-group may have.
    #[must_use]
    pub const fn max_work_group(mut self, threads: u32) -> Self {
        self.limits.work_group = threads;
        self
    }

    /// The most local (shared) memory that a work-group may use.
    #[must_use]
    pub fn max_local_memory(mut self, bytes: u64) -> Self {
        self.limits.local_memory = u32::try_from(bytes).unwrap_or(u32::MAX);
        self
    }

    /// All the features that the device has, such as `avx512f` or `shader-f16`. An empty list says that it has none.
    #[must_use]
    pub const fn features(mut self, features: &'a [&'a str]) -> Self {
        self.features = Some(features);
        self
    }
}
