//! A table without its measurements.
