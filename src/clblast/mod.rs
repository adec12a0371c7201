//! All that is CLBlast's: its file formats, its kernels, its policy, its C++ tables and the replacement for its script.

pub mod cpp;
#[cfg(feature = "import")]
pub mod kernels;
pub mod policy;

#[cfg(feature = "import")]
pub mod read;
#[cfg(feature = "import")]
pub mod script;
