//! CLBlast's formats.

pub mod database;
mod section;
pub mod tuner;
