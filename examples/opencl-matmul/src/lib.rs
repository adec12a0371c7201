//! What the tuner and the program share.
//!
//! Nothing here uses the generated table, so the tuner builds before there is any measurement.

pub mod bench;
pub mod device;
pub mod problem;

/// Every error here ends up as a message.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
