//! CLBlast's formats.

pub mod tuner;
