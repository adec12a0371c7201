//! Results that are stored as given, and look wrong. `check` lists them all, and `import` those that arrive.

mod kin;
mod runs;
mod scan;
mod times;
mod triton;

pub use kin::against_replaced;
pub use scan::scan;
pub use times::EARNED_LEAD;
