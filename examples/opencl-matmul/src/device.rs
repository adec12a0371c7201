//! Finds a device, and asks its driver what it is.

use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device, get_all_devices,
};

use crate::Result;

/// The first GPU, or else the first device.
pub fn find() -> Result<Device> {
    let ids = get_all_devices(CL_DEVICE_TYPE_ALL)
        .map_err(|error| format!("no OpenCL driver answers: {error}"))?;
    let devices = ids.into_iter().map(Device::new);
    let found = devices.min_by_key(|device| device_type(device).ok() != Some("GPU"));
    Ok(found.ok_or("no OpenCL device was found")?)
}

/// The tuner records these and the program asks with them, so the two cannot disagree.
pub struct Description {
    pub name: String,
    pub vendor: String,
    pub device_type: &'static str,
    /// Empty if the driver does not say.
    pub architecture: String,
}

/// Takes the driver's spellings as they are: tunedb folds them.
pub fn describe(device: &Device) -> Result<Description> {
    let extensions = device.extensions()?;
    let has = |wanted| extensions.split(' ').any(|name| name == wanted);
    let mut name = device.name()?;
    let mut architecture = String::new();
    if has("cl_nv_device_attribute_query") {
        let major = device.compute_capability_major_nv()?;
        let minor = device.compute_capability_minor_nv()?;
        architecture = format!("SM{major}.{minor}");
    } else if has("cl_amd_device_attribute_query") {
        // AMD gives the architecture as the name, and the product as the board's name.
        architecture.clone_from(&name);
        let board = device.board_name_amd().ok();
        name = board.filter(|board| !board.is_empty()).unwrap_or(name);
    } else if name.contains("Adreno") {
        // Adrenos share one name; the model is in the version.
        architecture = device.opencl_c_version()?;
    }
    Ok(Description {
        name,
        vendor: device.vendor()?,
        device_type: device_type(device)?,
        architecture,
    })
}

fn device_type(device: &Device) -> Result<&'static str> {
    Ok(match device.dev_type()? {
        bits if bits & CL_DEVICE_TYPE_GPU != 0 => "GPU",
        bits if bits & CL_DEVICE_TYPE_CPU != 0 => "CPU",
        _ => "accelerator",
    })
}
