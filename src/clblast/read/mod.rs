//! CLBlast's formats.

mod cltune;
pub mod console;
mod cpp;
pub mod database;

mod printed;
mod section;
pub mod table;
pub mod tuner;
mod uniform;
