//! Every input format, through the command line.

#![cfg(feature = "cli")]

mod benchmarks;
mod clblast_console;
mod clblast_json;
mod clblast_tables;
#[path = "../common/mod.rs"]
mod common;
mod earlier_readings;
mod general_tuners;
mod home_made;
mod katago;
mod layouts;
mod leela;
mod loaders;
mod plain;
mod questions;
mod real_files;
mod repeats;
mod saved;
mod support;
mod triton;
mod upstream;
mod vllm;
mod vllm_template;
