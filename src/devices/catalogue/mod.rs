//! What is known about hardware: the TOML files beside this one, and users' entries, made into rules.

mod entries;
mod generations;
mod needed;
mod patterns;
mod vendor_file;

pub use entries::{Catalogue, built_in};
