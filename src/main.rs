//! The tunedb command.
fn main() {}
