//! What tunedb comes with. The importers have their own list, in `import/formats.rs`.

use crate::generate::{BuiltIn, MARKDOWN, RUST, RUST_MATCH};
use crate::select::{Policy, Portable};
use crate::{clblast, vllm};

/// The default comes first.
pub const POLICIES: [&dyn Policy; 2] = [&Portable, &clblast::policy::Clblast];

pub const TEMPLATES: &[BuiltIn] = &[
    RUST,
    RUST_MATCH,
    clblast::cpp::TEMPLATES,
    MARKDOWN,
    vllm::VLLM,
    vllm::SGLANG,
];

/// The names and files of well-known kernels.
#[cfg(feature = "import")]
pub const KERNEL_FILES: &[(&str, &str)] = &clblast::kernels::KERNEL_FILES;

pub fn policy_names() -> Vec<&'static str> {
    POLICIES.map(Policy::name).into()
}

/// A name that the settings' reader has let through; the default for a database that is empty.
pub fn policy(name: &str) -> &'static dyn Policy {
    POLICIES
        .into_iter()
        .find(|policy| policy.name() == name)
        .unwrap_or(POLICIES[0])
}
