//! Every input format, through the command line.

#![cfg(feature = "cli")]

mod clblast_console;
mod clblast_json;
mod clblast_tables;
#[path = "../common/mod.rs"]
mod common;
mod general_tuners;
mod katago;
mod leela;
mod plain;
mod real_files;
mod saved;
mod support;
mod triton;
mod vllm;
