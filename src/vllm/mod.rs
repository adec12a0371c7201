//! The files that vLLM and SGLang load. `import/vllm.rs` reads them.

mod files;
pub mod layout;
pub mod memory;
pub mod names;
mod sets;

pub use sets::{SGLANG, VLLM};
