//! Constraints, resource formulas and bans: expressions over checked integers, and floats.

mod expression;
mod parse;
#[cfg(test)]
mod tests;
mod tree;

pub use expression::Expr;
pub use tree::{Inputs, Node, Operator};
